// Factors A = L L' in place.
//
// mini: n=40
// small: n=120
// medium: n=400
// large: n=2000
// inputs: A=dominant
// shapes: A[n][n]

#include <math.h>
#include <stddef.h>

void kernel_cholesky(size_t n, double *A) {
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < i; j++) {
      for (size_t k = 0; k < j; k++)
        A[i * n + j] -= A[i * n + k] * A[j * n + k];
      A[i * n + j] /= A[j * n + j];
    }
    for (size_t k = 0; k < i; k++)
      A[i * n + i] -= A[i * n + k] * A[i * n + k];
    A[i * n + i] = sqrt(A[i * n + i]);
  }
}
