// A 5x5 blur of an 8-bit image, with the edge pixels repeated outside it.
//
// mini: height=9 width=21
// small: height=37 width=150
// medium: height=480 width=640
// large: height=3000 width=4000

#include <stdint.h>

static const int weights[5][5] = {
    {1, 4, 7, 4, 1}, {4, 16, 26, 16, 4}, {7, 26, 41, 26, 7}, {4, 16, 26, 16, 4}, {1, 4, 7, 4, 1}};

static inline int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }

void gaussian(int height, int width, const uint8_t src[height][width], uint8_t dst[height][width]) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int sum = 0;
      for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
          sum += weights[dy + 2][dx + 2] *
                 src[clamp(y + dy, 0, height - 1)][clamp(x + dx, 0, width - 1)];
      dst[y][x] = (uint8_t)(sum / 273);
    }
}
