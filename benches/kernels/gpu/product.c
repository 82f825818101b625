// The product of two square matrices in single precision: 2 n^3 operations, as in cuBLAS's sgemm.
//
// mini: n=64
// small: n=256
// medium: n=1024
// large: n=4096

void product(int n, float C[n][n], const float A[n][n], const float B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      C[i][j] = 0;
      for (int k = 0; k < n; k++)
        C[i][j] += A[i][k] * B[k][j];
    }
}
