// The shortest path of two edges between each pair of vertices.
//
// mini: n=19
// small: n=70
// medium: n=300
// large: n=1000
// shapes: dist[n][n] next[n][n]

#include <math.h>

void min_plus(int n, const float *dist, float *next) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float best = INFINITY;
      for (int k = 0; k < n; k++) {
        float through = dist[i * n + k] + dist[k * n + j];
        if (through < best)
          best = through;
      }
      next[i * n + j] = best;
    }
}
