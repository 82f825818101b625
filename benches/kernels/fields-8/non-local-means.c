// Imaging: averages each pixel with those nearby whose surrounding patches look like its own.
//
// mini: height=11 width=13 reach=2
// large: height=64 width=80 reach=3
// inputs: strength=25 image=90..170

#include <math.h>
#include <stdint.h>

void non_local_means(int height, int width, int reach, float strength,
                     const uint8_t image[height][width], float clean[height][width]) {
  int border = reach + 1;
  float falloff = 1 / (9 * strength * strength);
  for (int y = border; y < height - border; y++) {
    for (int x = border; x < width - border; x++) {
      float sum = 0, weights = 0;
      for (int v = y - reach; v <= y + reach; v++) {
        for (int u = x - reach; u <= x + reach; u++) {
          int distance = 0;
          for (int j = -1; j <= 1; j++) {
            for (int i = -1; i <= 1; i++) {
              int d = image[y + j][x + i] - image[v + j][u + i];
              distance += d * d;
            }
          }
          float w = expf(-distance * falloff);
          sum += w * image[v][u];
          weights += w;
        }
      }
      clean[y][x] = sum / weights;
    }
  }
}
