// Codecs: replaces each byte of a block by its rank in a list of the most recently seen.
//
// mini: blocks=3 n=53
// large: blocks=8 n=16000
// inputs: in=0..24
// shapes: in[blocks][n] out[blocks][n]

#include <stddef.h>
#include <stdint.h>

void move_to_front(size_t blocks, size_t n, const uint8_t *in, uint8_t *out) {
  for (size_t b = 0; b < blocks; b++) {
    uint8_t recent[256];
    for (int i = 0; i < 256; i++)
      recent[i] = i;
    for (size_t i = 0; i < n; i++) {
      uint8_t symbol = *in++;
      int rank = 0;
      while (recent[rank] != symbol)
        rank++;
      *out++ = rank;
      for (; rank > 0; rank--)
        recent[rank] = recent[rank - 1];
      recent[0] = symbol;
    }
  }
}
