// The lower triangle of C = beta C + alpha (A B' + B A').
//
// mini: m=20 n=30
// small: m=60 n=80
// medium: m=200 n=240
// large: m=1000 n=1200
// inputs: alpha=1.5 beta=1.2

void kernel_syr2k(int n, int m, double alpha, double beta, double C[n][n], double A[n][m],
                  double B[n][m]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++)
      C[i][j] *= beta;
    for (int k = 0; k < m; k++)
      for (int j = 0; j <= i; j++)
        C[i][j] += A[j][k] * alpha * B[i][k] + B[j][k] * alpha * A[i][k];
  }
}
