// The lower triangle of C = beta C + alpha A A'.
//
// mini: m=20 n=30
// small: m=60 n=80
// medium: m=200 n=240
// large: m=1000 n=1200
// inputs: alpha=1.5 beta=1.2
// shapes: C[n][n] A[n][m]

#include <stddef.h>

void kernel_syrk(size_t n, size_t m, double alpha, double beta, double *C, double *A) {
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j <= i; j++)
      C[i * n + j] *= beta;
    for (size_t k = 0; k < m; k++)
      for (size_t j = 0; j <= i; j++)
        C[i * n + j] += alpha * A[i * m + k] * A[j * m + k];
  }
}
