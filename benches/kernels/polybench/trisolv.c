// Solves L x = b by forward substitution.
//
// mini: n=40
// small: n=120
// medium: n=400
// large: n=2000
// inputs: L=dominant

void kernel_trisolv(int n, double L[n][n], double x[n], double b[n]) {
  for (int i = 0; i < n; i++) {
    x[i] = b[i];
    for (int j = 0; j < i; j++)
      x[i] -= L[i][j] * x[j];
    x[i] = x[i] / L[i][i];
  }
}
