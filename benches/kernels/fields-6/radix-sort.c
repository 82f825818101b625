// Databases: sorts keys and their row numbers, a byte at a time.
//
// mini: n=93
// large: n=60000
// inputs: key=0..2000000000
// shapes: key[n] row[n] spare_key[n] spare_row[n]

#include <stdint.h>
#include <string.h>

static void pass(int n, int shift, const uint32_t *key, const uint32_t *row, uint32_t *to_key,
                 uint32_t *to_row) {
  uint32_t start[256];
  memset(start, 0, sizeof start);
  for (int i = 0; i < n; i++)
    start[key[i] >> shift & 255]++;
  uint32_t total = 0;
  for (int b = 0; b < 256; b++) {
    uint32_t count = start[b];
    start[b] = total;
    total += count;
  }
  for (int i = 0; i < n; i++) {
    uint32_t at = start[key[i] >> shift & 255]++;
    to_key[at] = key[i];
    to_row[at] = row[i];
  }
}

void radix_sort(int n, uint32_t *key, uint32_t *row, uint32_t *spare_key, uint32_t *spare_row) {
  for (int i = 0; i < n; i++)
    row[i] = i;
  for (int shift = 0; shift < 32; shift += 16) {
    pass(n, shift, key, row, spare_key, spare_row);
    pass(n, shift + 8, spare_key, spare_row, key, row);
  }
}
