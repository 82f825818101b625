// Imaging: equalises the histogram of each tile, with a limit on the gain in contrast.
//
// mini: height=21 width=37 tile=16 limit=2
// large: height=600 width=800 tile=64 limit=20
// shapes: in[height][width] out[height][width]

#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

void equalise_tiles(int height, int width, int tile, int limit, const uint8_t *in, uint8_t *out) {
  for (int top = 0; top < height; top += tile) {
    for (int left = 0; left < width; left += tile) {
      int bottom = MIN(top + tile, height), right = MIN(left + tile, width);
      int hist[256] = {0};
      for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
          hist[in[y * width + x]]++;

      int excess = 0;
      for (int v = 0; v < 256; v++) {
        if (hist[v] > limit) {
          excess += hist[v] - limit;
          hist[v] = limit;
        }
      }

      uint8_t map[256];
      int area = (bottom - top) * (right - left), below = 0;
      for (int v = 0; v < 256; v++) {
        below += hist[v] + excess / 256 + (v < excess % 256);
        map[v] = below * 255 / area;
      }
      for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
          out[y * width + x] = map[in[y * width + x]];
    }
  }
}
