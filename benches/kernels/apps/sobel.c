// The strength of the edges in an 8-bit image.
//
// mini: height=9 width=21
// small: height=37 width=150
// medium: height=480 width=640
// large: height=3000 width=4000
// shapes: src[height][width] dst[height][width]

#include <stdint.h>
#include <stdlib.h>

void sobel(int height, int width, const uint8_t *src, uint8_t *dst) {
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++) {
      int gx = src[(y - 1) * width + x + 1] - src[(y - 1) * width + x - 1] +
               2 * (src[y * width + x + 1] - src[y * width + x - 1]) +
               src[(y + 1) * width + x + 1] - src[(y + 1) * width + x - 1];
      int gy = src[(y + 1) * width + x - 1] - src[(y - 1) * width + x - 1] +
               2 * (src[(y + 1) * width + x] - src[(y - 1) * width + x]) +
               src[(y + 1) * width + x + 1] - src[(y - 1) * width + x + 1];
      int strength = abs(gx) + abs(gy);
      dst[y * width + x] = strength > 255 ? 255 : strength;
    }
}
