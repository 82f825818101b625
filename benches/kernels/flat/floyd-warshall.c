// The shortest path between each pair of vertices.
//
// mini: n=60
// small: n=180
// medium: n=500
// large: n=2800
// inputs: path=1..1000
// shapes: path[n][n]

#include <stddef.h>

void kernel_floyd_warshall(size_t n, int *path) {
  for (size_t k = 0; k < n; k++)
    for (size_t i = 0; i < n; i++)
      for (size_t j = 0; j < n; j++)
        path[i * n + j] = path[i * n + j] < path[i * n + k] + path[k * n + j] ?
            path[i * n + j] : path[i * n + k] + path[k * n + j];
}
