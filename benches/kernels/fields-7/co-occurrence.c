// Imaging: contrast, energy and homogeneity of pairs of grey levels, in four directions.
//
// mini: height=13 width=19
// large: height=400 width=560

#include <stdint.h>
#include <string.h>

#define LEVELS 32

static const int offset[4][2] = {{0, 1}, {1, 1}, {1, 0}, {1, -1}};

void co_occurrence(int height, int width, const uint8_t image[height][width],
                   double contrast[4], double energy[4], double homogeneity[4]) {
  int pairs[LEVELS][LEVELS];
  for (int d = 0; d < 4; d++) {
    int dy = offset[d][0], dx = offset[d][1];
    memset(pairs, 0, sizeof pairs);
    for (int y = 0; y < height - 1; y++)
      for (int x = 1; x < width - 1; x++)
        pairs[image[y][x] >> 3][image[y + dy][x + dx] >> 3]++;

    double total = 2.0 * (height - 1) * (width - 2);
    contrast[d] = energy[d] = homogeneity[d] = 0;
    for (int i = 0; i < LEVELS; i++) {
      for (int j = 0; j < LEVELS; j++) {
        double p = (pairs[i][j] + pairs[j][i]) / total;
        contrast[d] += p * (i - j) * (i - j);
        energy[d] += p * p;
        homogeneity[d] += p / (1 + (i - j) * (i - j));
      }
    }
  }
}
