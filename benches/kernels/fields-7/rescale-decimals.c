// Databases: multiplies two nullable decimal columns, rounding to even and flagging overflow.
//
// mini: rows=45
// large: rows=200000
// inputs: amount=-900000000..900000000 rate=1..30000
// shapes: amount[rows] rate[rows] amount_valid[rows] rate_valid[rows] out[rows] valid[rows]
// shapes: overflows[1]

#include <stddef.h>
#include <stdint.h>

#define SCALE 10000
#define LARGEST 1999999999

static int64_t round_to_even(int64_t scaled) {
  int64_t magnitude = scaled < 0 ? -scaled : scaled;
  int64_t whole = magnitude / SCALE, rest = magnitude % SCALE;
  if (rest > SCALE / 2 || (rest == SCALE / 2 && (whole & 1)))
    whole++;
  return scaled < 0 ? -whole : whole;
}

void rescale_decimals(size_t rows, const int64_t *amount, const int32_t *rate,
                      const uint8_t *amount_valid, const uint8_t *rate_valid, int64_t *out,
                      uint8_t *valid, int *overflows) {
  int too_large = 0;
  for (size_t r = 0; r < rows; r++) {
    out[r] = 0;
    valid[r] = 0;
    if (!amount_valid[r] || !rate_valid[r])
      continue;
    int64_t product = round_to_even(amount[r] * rate[r]);
    if (product > LARGEST || product < -LARGEST) {
      too_large++;
    } else {
      out[r] = product;
      valid[r] = 1;
    }
  }
  *overflows = too_large;
}
