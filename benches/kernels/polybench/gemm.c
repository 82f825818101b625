// C = beta C + alpha A B.
//
// mini: ni=20 nj=25 nk=30
// small: ni=60 nj=70 nk=80
// medium: ni=200 nj=220 nk=240
// large: ni=1000 nj=1100 nk=1200
// inputs: alpha=1.5 beta=1.2

void kernel_gemm(int ni, int nj, int nk, double alpha, double beta, double C[ni][nj],
                 double A[ni][nk], double B[nk][nj]) {
  for (int i = 0; i < ni; i++) {
    for (int j = 0; j < nj; j++)
      C[i][j] *= beta;
    for (int k = 0; k < nk; k++)
      for (int j = 0; j < nj; j++)
        C[i][j] += alpha * A[i][k] * B[k][j];
  }
}
