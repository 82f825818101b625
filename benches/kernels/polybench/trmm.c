// B = alpha A' B, where A is unit lower triangular.
//
// mini: m=20 n=30
// small: m=60 n=80
// medium: m=200 n=240
// large: m=1000 n=1200
// inputs: alpha=1.5

void kernel_trmm(int m, int n, double alpha, double A[m][m], double B[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < m; k++)
        B[i][j] += A[k][i] * B[k][j];
      B[i][j] = alpha * B[i][j];
    }
}
