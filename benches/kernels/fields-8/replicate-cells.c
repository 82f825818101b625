// Array languages: repeats each cell along the middle axis of an array, as APL's replicate does.
//
// mini: outer=3 n=11 inner=5 most=3
// large: outer=128 n=1500 inner=6 most=3
// inputs: times=0..most+1
// shapes: times[n] source[outer][n][inner] result[outer*n*most*inner] shape[3]

#include <stddef.h>
#include <stdint.h>

void replicate_cells(size_t outer, size_t n, size_t inner, const uint8_t *times,
                     const int32_t *source, int32_t *result, int64_t *shape) {
  size_t total = 0;
  for (size_t i = 0; i < n; i++)
    total += times[i];
  shape[0] = outer;
  shape[1] = total;
  shape[2] = inner;
  for (size_t o = 0; o < outer; o++) {
    int32_t *to = result + o * total * inner;
    for (size_t i = 0; i < n; i++) {
      const int32_t *cell = source + (o * n + i) * inner;
      for (int copy = times[i]; copy > 0; copy--)
        for (size_t k = 0; k < inner; k++)
          *to++ = cell[k];
    }
  }
}
