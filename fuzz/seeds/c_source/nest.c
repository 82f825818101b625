void f(long n, int m, float a[n][m], float *b) { for (long i = 1; i < n; i += 2) for (int j = 0; j < m - 1; j++) a[i][j] += a[i - 1][j + 1] * b[i * m + j]; }
