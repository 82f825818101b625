// Sparse algebra: sorts a list of entries into compressed columns, by counting.
//
// mini: n=13 entries=71
// large: n=20000 entries=300000
// inputs: row=0..n column=0..n
// shapes: row[entries] column[entries] value[entries] start[n+1] index[entries] sorted[entries]

#include <stddef.h>
#include <stdint.h>

void compress_columns(size_t n, size_t entries, const uint32_t *row, const uint32_t *column,
                      const float *value, uint32_t *start, uint32_t *index, float *sorted) {
  for (size_t j = 0; j <= n; j++)
    start[j] = 0;
  for (size_t e = 0; e < entries; e++)
    start[column[e]]++;
  for (size_t j = 1; j <= n; j++)
    start[j] += start[j - 1];
  for (size_t e = entries; e-- > 0;) {
    uint32_t place = --start[column[e]];
    index[place] = row[e];
    sorted[place] = value[e];
  }
}
