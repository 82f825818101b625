// Statistics: fits a line around each point of a series, with tricube weights, as LOESS does.
//
// mini: n=41 reach=5
// large: n=10000 reach=60
// shapes: y[n] fitted[n]

#include <math.h>

static inline double cube(double x) { return x * x * x; }

void local_regression(int n, int reach, const double *y, double *fitted) {
  for (int i = 0; i < n; i++) {
    int first = i > reach ? i - reach : 0, last = i + reach < n ? i + reach : n - 1;
    double sw = 0, sx = 0, sy = 0, sxx = 0, sxy = 0;
    for (int j = first; j <= last; j++) {
      double x = (double)(j - i) / (reach + 1);
      double w = cube(1 - cube(fabs(x)));
      sw += w;
      sx += w * x;
      sy += w * y[j];
      sxx += w * x * x;
      sxy += w * x * y[j];
    }
    fitted[i] = (sxx * sy - sx * sxy) / (sw * sxx - sx * sx);
  }
}
