// Finance: each person's income tax in cents, from bands with rates in basis points.
//
// mini: people=53 bands=4
// large: people=80000 bands=7
// inputs: income=0..30000000 dependants=0..5 width=1000000..6000000 rate=1000..4500
// shapes: income[people] dependants[people] width[bands] rate[bands] tax[people] revenue[1]

#include <stdint.h>

void tax_brackets(int people, int bands, const int64_t *income, const uint8_t *dependants,
                  const int64_t *width, const int32_t *rate, int64_t *tax, int64_t *revenue) {
  int64_t total = 0;
  for (int i = 0; i < people; i++) {
    int64_t left = income[i] - 1200000 - 250000 * dependants[i];
    int64_t owed = 0;
    for (int b = 0; b < bands && left > 0; b++) {
      int64_t slice = b == bands - 1 || left < width[b] ? left : width[b];
      owed += slice * rate[b];
      left -= slice;
    }
    tax[i] = (owed + 5000) / 10000;
    total += tax[i];
  }
  revenue[0] = total;
}
