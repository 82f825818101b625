// The largest value in each 2x2 window.
//
// mini: channels=2 h=5 w=9
// small: channels=5 h=17 w=35
// medium: channels=32 h=56 w=56
// large: channels=256 h=112 w=112

#include <math.h>

void max_pool(int channels, int h, int w, const float in[channels][2 * h][2 * w],
              float out[channels][h][w]) {
  for (int c = 0; c < channels; c++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float best = -INFINITY;
        for (int dy = 0; dy < 2; dy++)
          for (int dx = 0; dx < 2; dx++) {
            float v = in[c][2 * y + dy][2 * x + dx];
            best = v > best ? v : best;
          }
        out[c][y][x] = best;
      }
}
