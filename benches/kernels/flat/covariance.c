// The covariance of each pair of columns.
//
// mini: m=28 n=32
// small: m=80 n=100
// medium: m=240 n=260
// large: m=1200 n=1400
// inputs: float_n=n
// shapes: data[n][m] cov[m][m] mean[m]

#include <stddef.h>

void kernel_covariance(size_t m, size_t n, double float_n, double *data, double *cov,
                       double *mean) {
  for (size_t j = 0; j < m; j++) {
    mean[j] = 0.0;
    for (size_t i = 0; i < n; i++)
      mean[j] += data[i * m + j];
    mean[j] /= float_n;
  }
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++)
      data[i * m + j] -= mean[j];
  for (size_t i = 0; i < m; i++)
    for (size_t j = i; j < m; j++) {
      cov[i * m + j] = 0.0;
      for (size_t k = 0; k < n; k++)
        cov[i * m + j] += data[k * m + i] * data[k * m + j];
      cov[i * m + j] /= (float_n - 1.0);
      cov[j * m + i] = cov[i * m + j];
    }
}
