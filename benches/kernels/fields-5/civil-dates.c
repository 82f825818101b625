// Queries: extracts the year, month and hour from a column of Unix timestamps.
//
// mini: n=83
// large: n=400000
// inputs: seconds=0..4000000000
// shapes: seconds[n] year[n] month[n] hour[n]

#include <stddef.h>
#include <stdint.h>

void civil_dates(size_t n, const int64_t *seconds, int16_t *year, uint8_t *month, uint8_t *hour) {
  for (size_t i = 0; i < n; i++) {
    int days = (int)(seconds[i] / 86400) + 719468; // since 1 March of the year 0
    int century = (4 * days + 3) / 146097;
    days -= 146097 * century / 4;
    int years = (4 * days + 3) / 1461;
    days -= 1461 * years / 4;
    int m = (5 * days + 2) / 153;
    year[i] = 100 * century + years + (m >= 10);
    month[i] = m < 10 ? m + 3 : m - 9;
    hour[i] = seconds[i] % 86400 / 3600;
  }
}
