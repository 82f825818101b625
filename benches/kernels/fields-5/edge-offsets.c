// Video: adds an offset to each sample by whether it is a valley, a corner or a peak, as SAO does.
//
// mini: rows=2 columns=3 size=7
// large: rows=22 columns=40 size=32
// inputs: direction=0..4 offset=-7..8
// shapes: src[rows*size+2][columns*size+2] direction[rows][columns] offset[rows][columns][5]
// shapes: dst[rows*size][columns*size]

#include <stdint.h>

static inline int sign(int x) { return (x > 0) - (x < 0); }
static inline uint8_t clip_pixel(int x) { return x < 0 ? 0 : x > 255 ? 255 : x; }

void edge_offsets(int rows, int columns, int size, const uint8_t *src, const uint8_t *direction,
                  const int8_t *offset, uint8_t *dst) {
  int width = columns * size, stride = width + 2;
  int steps[4] = {1, stride, stride + 1, stride - 1};
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++) {
      int step = steps[direction[r * columns + c]];
      const int8_t *table = offset + 5 * (r * columns + c);
      const uint8_t *s = src + (r * size + 1) * stride + c * size + 1;
      uint8_t *d = dst + r * size * width + c * size;
      for (int y = 0; y < size; y++, s += stride, d += width)
        for (int x = 0; x < size; x++)
          d[x] = clip_pixel(s[x] + table[2 + sign(s[x] - s[x - step]) + sign(s[x] - s[x + step])]);
    }
}
