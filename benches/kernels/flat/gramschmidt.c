// Factors A = Q R by the modified Gram-Schmidt process. With more columns than rows, the last
// columns of Q are normalised rounding errors.
//
// mini: m=20 n=30
// small: m=60 n=80
// medium: m=200 n=240
// large: m=1000 n=1200
// inputs: A=dominant
// unstable: Q
// shapes: A[m][n] R[n][n] Q[m][n]

#include <math.h>
#include <stddef.h>

void kernel_gramschmidt(size_t m, size_t n, double *A, double *R, double *Q) {
  double nrm;
  for (size_t k = 0; k < n; k++) {
    nrm = 0.0;
    for (size_t i = 0; i < m; i++)
      nrm += A[i * n + k] * A[i * n + k];
    R[k * n + k] = sqrt(nrm);
    for (size_t i = 0; i < m; i++)
      Q[i * n + k] = A[i * n + k] / R[k * n + k];
    for (size_t j = k + 1; j < n; j++) {
      R[k * n + j] = 0.0;
      for (size_t i = 0; i < m; i++)
        R[k * n + j] += Q[i * n + k] * A[i * n + j];
      for (size_t i = 0; i < m; i++)
        A[i * n + j] = A[i * n + j] - Q[i * n + k] * R[k * n + j];
    }
  }
}
