// y = alpha A x + beta B x.
//
// mini: n=30
// small: n=90
// medium: n=250
// large: n=1300
// inputs: alpha=1.5 beta=1.2

void kernel_gesummv(int n, double alpha, double beta, double A[n][n], double B[n][n], double tmp[n],
                    double x[n], double y[n]) {
  for (int i = 0; i < n; i++) {
    tmp[i] = 0.0;
    y[i] = 0.0;
    for (int j = 0; j < n; j++) {
      tmp[i] = A[i][j] * x[j] + tmp[i];
      y[i] = B[i][j] * x[j] + y[i];
    }
    y[i] = alpha * tmp[i] + beta * y[i];
  }
}
