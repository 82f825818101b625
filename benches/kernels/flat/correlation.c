// The correlation of each pair of columns.
//
// mini: m=28 n=32
// small: m=80 n=100
// medium: m=240 n=260
// large: m=1200 n=1400
// inputs: float_n=n
// shapes: data[n][m] corr[m][m] mean[m] stddev[m]

#include <math.h>
#include <stddef.h>

void kernel_correlation(size_t m, size_t n, double float_n, double *data, double *corr,
                        double *mean, double *stddev) {
  double eps = 0.1;
  for (size_t j = 0; j < m; j++) {
    mean[j] = 0.0;
    for (size_t i = 0; i < n; i++)
      mean[j] += data[i * m + j];
    mean[j] /= float_n;
  }
  for (size_t j = 0; j < m; j++) {
    stddev[j] = 0.0;
    for (size_t i = 0; i < n; i++)
      stddev[j] += (data[i * m + j] - mean[j]) * (data[i * m + j] - mean[j]);
    stddev[j] /= float_n;
    stddev[j] = sqrt(stddev[j]);
    stddev[j] = stddev[j] <= eps ? 1.0 : stddev[j];
  }
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++) {
      data[i * m + j] -= mean[j];
      data[i * m + j] /= sqrt(float_n) * stddev[j];
    }
  for (size_t i = 0; i < m - 1; i++) {
    corr[i * m + i] = 1.0;
    for (size_t j = i + 1; j < m; j++) {
      corr[i * m + j] = 0.0;
      for (size_t k = 0; k < n; k++)
        corr[i * m + j] += (data[k * m + i] * data[k * m + j]);
      corr[j * m + i] = corr[i * m + j];
    }
  }
  corr[(m - 1) * m + m - 1] = 1.0;
}
