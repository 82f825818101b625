// Geometry: the place of each box's centre along Hilbert's curve, for packing an R-tree.
//
// mini: n=43 order=16
// large: n=60000 order=16
// inputs: box=0..65536
// shapes: box[n][4] key[n]

#include <stddef.h>
#include <stdint.h>

static uint32_t curve_index(uint32_t x, uint32_t y, int order) {
  uint32_t index = 0;
  for (int bit = order - 1; bit >= 0; bit--) {
    uint32_t right = x >> bit & 1, top = y >> bit & 1;
    index = index << 2 | ((3 * right) ^ top);
    if (!top) {
      uint32_t old = x;
      x = right ? ~y : y;
      y = right ? ~old : old;
    }
  }
  return index;
}

void hilbert_keys(size_t n, int order, const uint16_t *box, uint32_t *key) {
  for (size_t i = 0; i < n; i++, box += 4)
    key[i] = curve_index((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, order);
}
