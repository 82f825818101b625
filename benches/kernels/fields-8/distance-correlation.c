// Statistics: the distance correlation of two samples, from doubly centred distances.
//
// mini: n=29
// large: n=1900
// inputs: x=signed y=0..3

#include <math.h>

static void mean_distances(int n, const double v[n], double row[n], double *grand) {
  *grand = 0;
  for (int i = 0; i < n; i++) {
    row[i] = 0;
    for (int j = 0; j < n; j++)
      row[i] += fabs(v[i] - v[j]);
    row[i] /= n;
    *grand += row[i] / n;
  }
}

void distance_correlation(int n, const double x[n], const double y[n], double result[1]) {
  double row_x[n], row_y[n], all_x, all_y;
  mean_distances(n, x, row_x, &all_x);
  mean_distances(n, y, row_y, &all_y);
  double xy = 0, xx = 0, yy = 0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      double a = fabs(x[i] - x[j]) - row_x[i] - row_x[j] + all_x;
      double b = fabs(y[i] - y[j]) - row_y[i] - row_y[j] + all_y;
      xy += a * b;
      xx += a * a;
      yy += b * b;
    }
  }
  result[0] = xx * yy > 0 ? sqrt(xy / sqrt(xx * yy)) : 0;
}
