// Hydrology: the steepest way down from each cell of a terrain, and how many cells drain into it.
//
// mini: rows=9 columns=13
// large: rows=240 columns=320
// inputs: height=200..900

#include <stdint.h>

static const int DX[8] = {1, 1, 0, -1, -1, -1, 0, 1};
static const int DY[8] = {0, 1, 1, 1, 0, -1, -1, -1};

void flow_directions(int rows, int columns, const int16_t height[rows][columns],
                     uint8_t direction[rows][columns], uint8_t inflows[rows][columns]) {
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++)
      direction[y][x] = inflows[y][x] = 0;
  for (int y = 1; y < rows - 1; y++) {
    for (int x = 1; x < columns - 1; x++) {
      int steepest = 0, way = -1;
      for (int k = 0; k < 8; k++) {
        int drop = height[y][x] - height[y + DY[k]][x + DX[k]];
        int slope = drop * (k % 2 ? 181 : 256); // A diagonal step is longer by the root of 2.
        if (slope > steepest) {
          steepest = slope;
          way = k;
        }
      }
      if (way >= 0) {
        direction[y][x] = 1 << way;
        inflows[y + DY[way]][x + DX[way]]++;
      }
    }
  }
}
