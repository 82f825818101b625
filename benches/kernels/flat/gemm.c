// C = beta C + alpha A B.
//
// mini: ni=20 nj=25 nk=30
// small: ni=60 nj=70 nk=80
// medium: ni=200 nj=220 nk=240
// large: ni=1000 nj=1100 nk=1200
// inputs: alpha=1.5 beta=1.2
// shapes: C[ni][nj] A[ni][nk] B[nk][nj]

#include <stddef.h>

void kernel_gemm(size_t ni, size_t nj, size_t nk, double alpha, double beta, double *C, double *A,
                 double *B) {
  for (size_t i = 0; i < ni; i++) {
    for (size_t j = 0; j < nj; j++)
      C[i * nj + j] *= beta;
    for (size_t k = 0; k < nk; k++)
      for (size_t j = 0; j < nj; j++)
        C[i * nj + j] += alpha * A[i * nk + k] * B[k * nj + j];
  }
}
