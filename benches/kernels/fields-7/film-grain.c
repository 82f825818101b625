// Video decoding: shapes noise into film grain, and adds it with a strength set by brightness.
//
// mini: height=9 width=23
// large: height=270 width=480
// inputs: tap=-12..13 noise=-256..256 luma=0..1024
// shapes: tap[12] strength[256] noise[height][width] grain[height][width] luma[height][width]

#include <stdint.h>

static inline int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }

void film_grain(int height, int width, const int8_t *tap, const uint8_t *strength,
                const int16_t *noise, int16_t *grain, uint16_t *luma) {
  for (int i = 0; i < height * width; i++)
    grain[i] = noise[i];
  for (int y = 2; y < height; y++) {
    for (int x = 2; x < width - 2; x++) {
      int16_t *g = grain + y * width + x;
      int sum = tap[10] * g[-2] + tap[11] * g[-1];
      for (int row = 0; row < 2; row++)
        for (int column = 0; column < 5; column++)
          sum += tap[5 * row + column] * g[(row - 2) * width + column - 2];
      *g = clamp(*g + ((sum + 64) >> 7), -512, 511);
    }
  }
  for (int i = 0; i < height * width; i++)
    luma[i] = clamp(luma[i] + ((strength[luma[i] >> 2] * grain[i] + 1024) >> 11), 64, 940);
}
