// Geometry: thins a scan in millimetres, always taking the point farthest from those taken.
//
// mini: n=59 samples=7
// large: n=8192 samples=256
// inputs: point=-10000..10000

#include <limits.h>
#include <stdint.h>

void farthest_points(int n, int samples, const int16_t point[n][3], int nearest[n],
                     int chosen[samples]) {
  for (int i = 0; i < n; i++)
    nearest[i] = INT_MAX;
  int next = 0;
  for (int s = 0; s < samples; s++) {
    int last = chosen[s] = next, farthest = -1;
    for (int i = 0; i < n; i++) {
      int dx = point[i][0] - point[last][0];
      int dy = point[i][1] - point[last][1];
      int dz = point[i][2] - point[last][2];
      int d = dx * dx + dy * dy + dz * dz;
      if (d < nearest[i])
        nearest[i] = d;
      if (nearest[i] > farthest) {
        farthest = nearest[i];
        next = i;
      }
    }
  }
}
