// B = alpha A' B, where A is unit lower triangular.
//
// mini: m=20 n=30
// small: m=60 n=80
// medium: m=200 n=240
// large: m=1000 n=1200
// inputs: alpha=1.5
// shapes: A[m][m] B[m][n]

#include <stddef.h>

void kernel_trmm(size_t m, size_t n, double alpha, double *A, double *B) {
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++) {
      for (size_t k = i + 1; k < m; k++)
        B[i * n + j] += A[k * m + i] * B[k * n + j];
      B[i * n + j] = alpha * B[i * n + j];
    }
}
