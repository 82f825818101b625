// G = (A B) (C D).
//
// mini: ni=16 nj=18 nk=20 nl=22 nm=24
// small: ni=40 nj=50 nk=60 nl=70 nm=80
// medium: ni=180 nj=190 nk=200 nl=210 nm=220
// large: ni=800 nj=900 nk=1000 nl=1100 nm=1200
// shapes: E[ni][nj] A[ni][nk] B[nk][nj] F[nj][nl] C[nj][nm] D[nm][nl] G[ni][nl]

#include <stddef.h>

void kernel_3mm(size_t ni, size_t nj, size_t nk, size_t nl, size_t nm, double *E, double *A,
                double *B, double *F, double *C, double *D, double *G) {
  for (size_t i = 0; i < ni; i++)
    for (size_t j = 0; j < nj; j++) {
      E[i * nj + j] = 0.0;
      for (size_t k = 0; k < nk; ++k)
        E[i * nj + j] += A[i * nk + k] * B[k * nj + j];
    }
  for (size_t i = 0; i < nj; i++)
    for (size_t j = 0; j < nl; j++) {
      F[i * nl + j] = 0.0;
      for (size_t k = 0; k < nm; ++k)
        F[i * nl + j] += C[i * nm + k] * D[k * nl + j];
    }
  for (size_t i = 0; i < ni; i++)
    for (size_t j = 0; j < nl; j++) {
      G[i * nl + j] = 0.0;
      for (size_t k = 0; k < nj; ++k)
        G[i * nl + j] += E[i * nj + k] * F[k * nl + j];
    }
}
