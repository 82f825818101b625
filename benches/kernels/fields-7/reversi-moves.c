// Games: the legal moves in Reversi positions held as bitboards, and a score from mobility.
//
// mini: boards=13
// large: boards=24000
// inputs: black=0..4294967296 filled=0..4294967296
// shapes: black[boards][2] filled[boards][2] moves[boards] score[boards]

#include <stdint.h>

#define INNER 0x7e7e7e7e7e7e7e7eu
#define CORNERS 0x8100000000000081u

static const int stride[4] = {1, 7, 8, 9};

static uint64_t legal(uint64_t own, uint64_t other) {
  uint64_t found = 0;
  for (int d = 0; d < 4; d++) {
    int s = stride[d];
    uint64_t path = s == 8 ? other : other & INNER;
    uint64_t up = own << s & path, down = own >> s & path;
    for (int step = 0; step < 5; step++) {
      up |= up << s & path;
      down |= down >> s & path;
    }
    found |= up << s | down >> s;
  }
  return found & ~(own | other);
}

void reversi_moves(int boards, const uint32_t *black, const uint32_t *filled, uint64_t *moves,
                   int *score) {
  for (int b = 0; b < boards; b++) {
    uint64_t discs = (uint64_t)filled[2 * b + 1] << 32 | filled[2 * b];
    uint64_t own = discs & ((uint64_t)black[2 * b + 1] << 32 | black[2 * b]), other = discs ^ own;
    moves[b] = legal(own, other);
    score[b] = __builtin_popcountll(moves[b]) - __builtin_popcountll(legal(other, own)) +
               8 * (__builtin_popcountll(own & CORNERS) - __builtin_popcountll(other & CORNERS));
  }
}
