// Queries: the rows that no other row beats in every column, by a nested loop over a window.
//
// mini: n=47 d=3
// large: n=8000 d=5
// inputs: value=0..100000
// shapes: value[n][d] window[n] count[1]

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static bool dominates(const int32_t *a, const int32_t *b, size_t d) {
  bool better = false;
  for (size_t k = 0; k < d; k++) {
    if (a[k] > b[k])
      return false;
    better |= a[k] < b[k];
  }
  return better;
}

void skyline(size_t n, size_t d, const int32_t *value, uint32_t *window, uint32_t *count) {
  size_t size = 0;
  for (size_t i = 0; i < n; i++) {
    size_t j = 0;
    while (j < size && !dominates(value + window[j] * d, value + i * d, d))
      j++;
    if (j < size)
      continue;
    size_t kept = 0;
    for (j = 0; j < size; j++)
      if (!dominates(value + i * d, value + window[j] * d, d))
        window[kept++] = window[j];
    window[kept] = i;
    size = kept + 1;
  }
  *count = size;
}
