// Multiplies each row of a three-dimensional array by a matrix.
//
// mini: nq=8 nr=10 np=12
// small: nq=20 nr=25 np=30
// medium: nq=40 nr=50 np=60
// large: nq=140 nr=150 np=160
// shapes: A[nr][nq][np] C4[np][np] sum[np]

#include <stddef.h>

void kernel_doitgen(size_t nr, size_t nq, size_t np, double *A, double *C4, double *sum) {
  for (size_t r = 0; r < nr; r++)
    for (size_t q = 0; q < nq; q++) {
      for (size_t p = 0; p < np; p++) {
        sum[p] = 0.0;
        for (size_t s = 0; s < np; s++)
          sum[p] += A[(r * nq + q) * np + s] * C4[s * np + p];
      }
      for (size_t p = 0; p < np; p++)
        A[(r * nq + q) * np + p] = sum[p];
    }
}
