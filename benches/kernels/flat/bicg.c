// s = A' r and q = A p.
//
// mini: m=38 n=42
// small: m=116 n=124
// medium: m=390 n=410
// large: m=1900 n=2100
// shapes: A[n][m] s[m] q[n] p[m] r[n]

#include <stddef.h>

void kernel_bicg(size_t m, size_t n, double *A, double *s, double *q, double *p, double *r) {
  for (size_t i = 0; i < m; i++)
    s[i] = 0;
  for (size_t i = 0; i < n; i++) {
    q[i] = 0.0;
    for (size_t j = 0; j < m; j++) {
      s[j] = s[j] + r[i] * A[i * m + j];
      q[i] = q[i] + A[i * m + j] * p[j];
    }
  }
}
