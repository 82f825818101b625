// y = A' (A x).
//
// mini: m=38 n=42
// small: m=116 n=124
// medium: m=390 n=410
// large: m=1900 n=2100
// shapes: A[m][n] x[n] y[n] tmp[m]

#include <stddef.h>

void kernel_atax(size_t m, size_t n, double *A, double *x, double *y, double *tmp) {
  for (size_t i = 0; i < n; i++)
    y[i] = 0;
  for (size_t i = 0; i < m; i++) {
    tmp[i] = 0.0;
    for (size_t j = 0; j < n; j++)
      tmp[i] = tmp[i] + A[i * n + j] * x[j];
    for (size_t j = 0; j < n; j++)
      y[j] = y[j] + A[i * n + j] * tmp[i];
  }
}
