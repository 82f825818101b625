// Graphics: packs each 4 by 4 block of a grey texture as two ends and sixteen 3-bit steps.
//
// mini: rows=3 columns=5
// large: rows=128 columns=192
// shapes: texel[4*rows][4*columns] block[rows][columns]

#include <stdint.h>

void compress_texture(int rows, int columns, const uint8_t *texel, uint64_t *block) {
  int stride = 4 * columns;
  for (int by = 0; by < rows; by++) {
    for (int bx = 0; bx < columns; bx++) {
      const uint8_t *src = texel + 4 * by * stride + 4 * bx;
      int low = 255, high = 0;
      for (int y = 0; y < 4; y++) {
        for (int x = 0; x < 4; x++) {
          int v = src[y * stride + x];
          if (v < low)
            low = v;
          if (v > high)
            high = v;
        }
      }
      uint64_t bits = high | low << 8;
      int range = high - low;
      if (range > 0) {
        for (int i = 0; i < 16; i++) {
          int step = ((src[i / 4 * stride + i % 4] - low) * 7 + range / 2) / range;
          bits |= (uint64_t)step << (16 + 3 * i);
        }
      }
      block[by * columns + bx] = bits;
    }
  }
}
