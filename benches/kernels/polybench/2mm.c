// D = beta D + alpha A B C.
//
// mini: ni=16 nj=18 nk=22 nl=24
// small: ni=40 nj=50 nk=70 nl=80
// medium: ni=180 nj=190 nk=210 nl=220
// large: ni=800 nj=900 nk=1100 nl=1200
// inputs: alpha=1.5 beta=1.2

void kernel_2mm(int ni, int nj, int nk, int nl, double alpha, double beta, double tmp[ni][nj],
                double A[ni][nk], double B[nk][nj], double C[nj][nl], double D[ni][nl]) {
  for (int i = 0; i < ni; i++)
    for (int j = 0; j < nj; j++) {
      tmp[i][j] = 0.0;
      for (int k = 0; k < nk; ++k)
        tmp[i][j] += alpha * A[i][k] * B[k][j];
    }
  for (int i = 0; i < ni; i++)
    for (int j = 0; j < nl; j++) {
      D[i][j] *= beta;
      for (int k = 0; k < nj; ++k)
        D[i][j] += tmp[i][k] * C[k][j];
    }
}
