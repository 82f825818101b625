// Graphics: the share of light that reaches each pixel, from a disc of taps in a shadow map.
//
// mini: pixels=45 size=17 taps=5
// large: pixels=100000 size=512 taps=16
// inputs: texel=0..size depth=0..65536 map=0..65536 disc=-4..5 bias=40

#include <stdint.h>

static inline int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

void soft_shadows(int pixels, int size, int taps, int bias, const int16_t texel[pixels][2],
                  const uint16_t depth[pixels], const uint16_t map[size][size],
                  const int8_t disc[taps][2], float light[pixels]) {
  for (int p = 0; p < pixels; p++) {
    int lit = 0;
    for (int t = 0; t < taps; t++) {
      int u = clamp(texel[p][0] + disc[t][0], 0, size - 1);
      int v = clamp(texel[p][1] + disc[t][1], 0, size - 1);
      if (depth[p] - bias <= map[v][u])
        lit++;
    }
    light[p] = (float)lit / taps;
  }
}
