// Chip design: runs test patterns, 64 to a word, through layers of gates, and counts the ones
// that each gate gives, from which its switching power is estimated.
//
// mini: depth=3 width=7 words=5
// large: depth=20 width=200 words=250
// inputs: kind=0..4 wire=0..width pattern=0..18446744073709551615

#include <stdint.h>

enum { AND, OR, XOR, NAND };

static uint64_t gate(int kind, uint64_t a, uint64_t b) {
  switch (kind) {
  case AND: return a & b;
  case OR: return a | b;
  case XOR: return a ^ b;
  default: return ~(a & b);
  }
}

void gate_activity(int depth, int width, int words, const uint8_t kind[depth][width],
                   const int wire[depth][width][2], const uint64_t pattern[words][width],
                   int ones[depth][width]) {
  uint64_t net[depth + 1][width];
  for (int d = 0; d < depth; d++)
    for (int g = 0; g < width; g++)
      ones[d][g] = 0;
  for (int w = 0; w < words; w++) {
    for (int g = 0; g < width; g++)
      net[0][g] = pattern[w][g];
    for (int d = 0; d < depth; d++) {
      for (int g = 0; g < width; g++) {
        net[d + 1][g] = gate(kind[d][g], net[d][wire[d][g][0]], net[d][wire[d][g][1]]);
        ones[d][g] += __builtin_popcountll(net[d + 1][g]);
      }
    }
  }
}
