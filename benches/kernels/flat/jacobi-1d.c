// A 3-point stencil.
//
// mini: tsteps=20 n=30
// small: tsteps=40 n=120
// medium: tsteps=100 n=400
// large: tsteps=500 n=2000
// shapes: A[n] B[n]

#include <stddef.h>

void kernel_jacobi_1d(size_t tsteps, size_t n, double *A, double *B) {
  for (size_t t = 0; t < tsteps; t++) {
    for (size_t i = 1; i < n - 1; i++)
      B[i] = 0.33333 * (A[i - 1] + A[i] + A[i + 1]);
    for (size_t i = 1; i < n - 1; i++)
      A[i] = 0.33333 * (B[i - 1] + B[i] + B[i + 1]);
  }
}
