// A 5-point stencil.
//
// mini: tsteps=20 n=30
// small: tsteps=40 n=90
// medium: tsteps=100 n=250
// large: tsteps=500 n=1300
// shapes: A[n][n] B[n][n]

#include <stddef.h>

void kernel_jacobi_2d(size_t tsteps, size_t n, double *A, double *B) {
  for (size_t t = 0; t < tsteps; t++) {
    for (size_t i = 1; i < n - 1; i++)
      for (size_t j = 1; j < n - 1; j++)
        B[i * n + j] = 0.2 * (A[i * n + j] + A[i * n + j - 1] + A[i * n + 1 + j] +
            A[(1 + i) * n + j] + A[(i - 1) * n + j]);
    for (size_t i = 1; i < n - 1; i++)
      for (size_t j = 1; j < n - 1; j++)
        A[i * n + j] = 0.2 * (B[i * n + j] + B[i * n + j - 1] + B[i * n + 1 + j] +
            B[(1 + i) * n + j] + B[(i - 1) * n + j]);
  }
}
