// D = beta D + alpha A B C.
//
// mini: ni=16 nj=18 nk=22 nl=24
// small: ni=40 nj=50 nk=70 nl=80
// medium: ni=180 nj=190 nk=210 nl=220
// large: ni=800 nj=900 nk=1100 nl=1200
// inputs: alpha=1.5 beta=1.2
// shapes: tmp[ni][nj] A[ni][nk] B[nk][nj] C[nj][nl] D[ni][nl]

#include <stddef.h>

void kernel_2mm(size_t ni, size_t nj, size_t nk, size_t nl, double alpha, double beta, double *tmp,
                double *A, double *B, double *C, double *D) {
  for (size_t i = 0; i < ni; i++)
    for (size_t j = 0; j < nj; j++) {
      tmp[i * nj + j] = 0.0;
      for (size_t k = 0; k < nk; ++k)
        tmp[i * nj + j] += alpha * A[i * nk + k] * B[k * nj + j];
    }
  for (size_t i = 0; i < ni; i++)
    for (size_t j = 0; j < nl; j++) {
      D[i * nl + j] *= beta;
      for (size_t k = 0; k < nj; ++k)
        D[i * nl + j] += tmp[i * nj + k] * C[k * nl + j];
    }
}
