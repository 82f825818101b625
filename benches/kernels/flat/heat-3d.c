// The heat equation: a 7-point stencil.
//
// mini: tsteps=20 n=10
// small: tsteps=40 n=20
// medium: tsteps=100 n=40
// large: tsteps=500 n=120
// shapes: A[n][n][n] B[n][n][n]

#include <stddef.h>

void kernel_heat_3d(size_t tsteps, size_t n, double *A, double *B) {
  for (size_t t = 1; t <= tsteps; t++) {
    for (size_t i = 1; i < n - 1; i++)
      for (size_t j = 1; j < n - 1; j++)
        for (size_t k = 1; k < n - 1; k++)
          B[(i * n + j) * n + k] = 0.125 * (A[((i + 1) * n + j) * n + k] -
              2.0 * A[(i * n + j) * n + k] + A[((i - 1) * n + j) * n + k]) +
                       0.125 * (A[(i * n + j + 1) * n + k] - 2.0 * A[(i * n + j) * n + k] +
                           A[(i * n + j - 1) * n + k]) +
                       0.125 * (A[(i * n + j) * n + k + 1] - 2.0 * A[(i * n + j) * n + k] +
                           A[(i * n + j) * n + k - 1]) +
                       A[(i * n + j) * n + k];
    for (size_t i = 1; i < n - 1; i++)
      for (size_t j = 1; j < n - 1; j++)
        for (size_t k = 1; k < n - 1; k++)
          A[(i * n + j) * n + k] = 0.125 * (B[((i + 1) * n + j) * n + k] -
              2.0 * B[(i * n + j) * n + k] + B[((i - 1) * n + j) * n + k]) +
                       0.125 * (B[(i * n + j + 1) * n + k] - 2.0 * B[(i * n + j) * n + k] +
                           B[(i * n + j - 1) * n + k]) +
                       0.125 * (B[(i * n + j) * n + k + 1] - 2.0 * B[(i * n + j) * n + k] +
                           B[(i * n + j) * n + k - 1]) +
                       B[(i * n + j) * n + k];
  }
}
