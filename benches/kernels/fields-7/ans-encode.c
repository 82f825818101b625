// Compression: codes symbols with asymmetric numeral systems, four states taking turns.
//
// mini: n=75
// large: n=220000
// inputs: symbol=0..32 frequency=8..129
// shapes: symbol[n] frequency[32] out[n] state[4] written[1]

#include <stdint.h>

#define SYMBOLS 32
#define SCALE_BITS 12

void ans_encode(int n, const uint8_t *symbol, const uint16_t *frequency, uint16_t *out,
                uint32_t *state, int *written) {
  uint32_t start[SYMBOLS], below = 0;
  for (int s = 0; s < SYMBOLS; s++) {
    start[s] = below;
    below += frequency[s];
  }
  for (int k = 0; k < 4; k++)
    state[k] = 1u << 16;
  uint16_t *next = out + n;
  for (int i = n - 1; i >= 0; i--) {
    uint32_t x = state[i & 3], f = frequency[symbol[i]];
    if (x >= f << (32 - SCALE_BITS)) {
      *--next = (uint16_t)x;
      x >>= 16;
    }
    state[i & 3] = (x / f << SCALE_BITS) + x % f + start[symbol[i]];
  }
  *written = out + n - next;
}
