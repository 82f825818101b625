// Imaging: peels a binary image towards its skeleton, as Zhang and Suen do.
//
// mini: h=11 w=21 rounds=2
// large: h=300 w=400 rounds=2
// inputs: image=0..2
// shapes: image[h][w] marked[h][w]

#include <stdint.h>

void skeleton(int h, int w, int rounds, uint8_t *image, uint8_t *marked) {
  for (int pass = 0; pass < 2 * rounds; pass++) {
    for (int y = 1; y < h - 1; y++) {
      const uint8_t *up = image + (y - 1) * w, *row = up + w, *down = row + w;
      for (int x = 1; x < w - 1; x++) {
        int p[8] = {up[x],   up[x + 1],   row[x + 1], down[x + 1],
                    down[x], down[x - 1], row[x - 1], up[x - 1]};
        int set = 0, rises = 0;
        for (int k = 0; k < 8; k++) {
          set += p[k];
          rises += !p[k] && p[(k + 1) % 8];
        }
        int inner = pass % 2 ? p[0] && p[6] && (p[2] || p[4]) : p[2] && p[4] && (p[0] || p[6]);
        marked[y * w + x] = set >= 2 && set <= 6 && rises == 1 && !inner;
      }
    }
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        if (marked[y * w + x])
          image[y * w + x] = 0;
  }
}
