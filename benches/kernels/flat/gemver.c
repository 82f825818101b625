// A rank-2 update of A, then x += beta A' y + z and w += alpha A x.
//
// mini: n=40
// small: n=120
// medium: n=400
// large: n=2000
// inputs: alpha=1.5 beta=1.2
// shapes: A[n][n] u1[n] v1[n] u2[n] v2[n] w[n] x[n] y[n] z[n]

#include <stddef.h>

void kernel_gemver(size_t n, double alpha, double beta, double *A, double *u1, double *v1,
                   double *u2, double *v2, double *w, double *x, double *y, double *z) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      A[i * n + j] = A[i * n + j] + u1[i] * v1[j] + u2[i] * v2[j];
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      x[i] = x[i] + beta * A[j * n + i] * y[j];
  for (size_t i = 0; i < n; i++)
    x[i] = x[i] + z[i];
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      w[i] = w[i] + alpha * A[i * n + j] * x[j];
}
