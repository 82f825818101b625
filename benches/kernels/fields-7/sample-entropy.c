// Signals: the sample entropy of heartbeat intervals, from pairs of runs that stay close.
//
// mini: records=3 n=41 run=2 tolerance=60
// large: records=3 n=500 run=2 tolerance=25
// inputs: interval=650..1050
// shapes: interval[records][n] entropy[records]

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

void sample_entropy(int records, int n, int run, int tolerance, const int16_t *interval,
                    double *entropy) {
  for (int r = 0; r < records; r++) {
    const int16_t *x = interval + r * n;
    long alike = 0, still_alike = 0;
    for (int i = 0; i < n - run; i++) {
      for (int j = i + 1; j < n - run; j++) {
        int k = 0;
        while (k <= run && abs(x[i + k] - x[j + k]) <= tolerance)
          k++;
        if (k >= run)
          alike++;
        if (k > run)
          still_alike++;
      }
    }
    entropy[r] = still_alike ? log((double)alike / still_alike) : 0;
  }
}
