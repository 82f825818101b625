// Solves A x = b by LU factorisation and two substitutions.
//
// mini: n=40
// small: n=120
// medium: n=400
// large: n=2000
// inputs: A=dominant
// shapes: A[n][n] b[n] x[n] y[n]

#include <stddef.h>

void kernel_ludcmp(size_t n, double *A, double *b, double *x, double *y) {
  double w;
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < i; j++) {
      w = A[i * n + j];
      for (size_t k = 0; k < j; k++)
        w -= A[i * n + k] * A[k * n + j];
      A[i * n + j] = w / A[j * n + j];
    }
    for (size_t j = i; j < n; j++) {
      w = A[i * n + j];
      for (size_t k = 0; k < i; k++)
        w -= A[i * n + k] * A[k * n + j];
      A[i * n + j] = w;
    }
  }
  for (size_t i = 0; i < n; i++) {
    w = b[i];
    for (size_t j = 0; j < i; j++)
      w -= A[i * n + j] * y[j];
    y[i] = w;
  }
  for (size_t i = n; i-- > 0;) {
    w = y[i];
    for (size_t j = i + 1; j < n; j++)
      w -= A[i * n + j] * x[j];
    x[i] = w / A[i * n + i];
  }
}
