// C = beta C + alpha A B, where A is symmetric and stored below its diagonal.
//
// mini: m=20 n=30
// small: m=60 n=80
// medium: m=200 n=240
// large: m=1000 n=1200
// inputs: alpha=1.5 beta=1.2
// shapes: C[m][n] A[m][m] B[m][n]

#include <stddef.h>

void kernel_symm(size_t m, size_t n, double alpha, double beta, double *C, double *A, double *B) {
  double temp2;
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++) {
      temp2 = 0;
      for (size_t k = 0; k < i; k++) {
        C[k * n + j] += alpha * B[i * n + j] * A[i * m + k];
        temp2 += B[k * n + j] * A[i * m + k];
      }
      C[i * n + j] = beta * C[i * n + j] + alpha * B[i * n + j] * A[i * m + i] + alpha * temp2;
    }
}
