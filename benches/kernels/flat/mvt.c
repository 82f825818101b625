// x1 += A y_1 and x2 += A' y_2.
//
// mini: n=40
// small: n=120
// medium: n=400
// large: n=2000
// shapes: x1[n] x2[n] y_1[n] y_2[n] A[n][n]

#include <stddef.h>

void kernel_mvt(size_t n, double *x1, double *x2, double *y_1, double *y_2, double *A) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      x1[i] = x1[i] + A[i * n + j] * y_1[j];
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      x2[i] = x2[i] + A[j * n + i] * y_2[j];
}
