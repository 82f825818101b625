// Graphs: counts the triangles at each vertex of a graph whose adjacency rows are bit sets.
//
// mini: words=2 n=64
// large: words=16 n=512
// inputs: adjacent=0..4294967296
// shapes: adjacent[n][words] triangles[n]

#include <stdint.h>

static inline int ones(uint32_t v) {
  v -= v >> 1 & 0x55555555;
  v = (v & 0x33333333) + (v >> 2 & 0x33333333);
  return ((v + (v >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

void count_triangles(int words, int n, const uint32_t *adjacent, int64_t *triangles) {
  for (int u = 0; u < n; u++) {
    const uint32_t *mine = adjacent + u * words;
    int64_t shared = 0;
    for (int v = 0; v < n; v++) {
      if (v == u || !(mine[v / 32] >> v % 32 & 1))
        continue;
      for (int w = 0; w < words; w++)
        shared += ones(mine[w] & adjacent[v * words + w]);
    }
    triangles[u] = shared / 2;
  }
}
