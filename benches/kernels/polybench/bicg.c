// s = A' r and q = A p.
//
// mini: m=38 n=42
// small: m=116 n=124
// medium: m=390 n=410
// large: m=1900 n=2100

void kernel_bicg(int m, int n, double A[n][m], double s[m], double q[n], double p[m], double r[n]) {
  for (int i = 0; i < m; i++)
    s[i] = 0;
  for (int i = 0; i < n; i++) {
    q[i] = 0.0;
    for (int j = 0; j < m; j++) {
      s[j] = s[j] + r[i] * A[i][j];
      q[i] = q[i] + A[i][j] * p[j];
    }
  }
}
