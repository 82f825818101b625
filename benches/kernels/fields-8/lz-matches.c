// Compression: parses bytes greedily into runs of literals and copies, with a table of hashes.
//
// mini: n=151
// large: n=600000
// inputs: text=97..101
// shapes: text[n] literals[n] length[n] distance[n] count[1]

#include <stdint.h>

enum { HASH_BITS = 12, MIN_MATCH = 4, MAX_MATCH = 258, WINDOW = 32768 };

static uint32_t hash4(const uint8_t *p) {
  uint32_t word = p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24;
  return word * 2654435761u >> (32 - HASH_BITS);
}

void lz_matches(int n, const uint8_t *text, int *literals, uint16_t *length, uint16_t *distance,
                int *count) {
  int seen[1 << HASH_BITS];
  for (int h = 0; h < 1 << HASH_BITS; h++)
    seen[h] = -1;
  int at = 0, anchor = 0, copies = 0;
  while (at + MIN_MATCH <= n) {
    uint32_t h = hash4(text + at);
    int from = seen[h], run = 0;
    seen[h] = at;
    if (from >= 0 && at - from <= WINDOW)
      while (run < MAX_MATCH && at + run < n && text[from + run] == text[at + run])
        run++;
    if (run < MIN_MATCH) {
      at++;
      continue;
    }
    literals[copies] = at - anchor;
    length[copies] = run;
    distance[copies++] = at - from;
    anchor = at += run;
  }
  *count = copies;
}
