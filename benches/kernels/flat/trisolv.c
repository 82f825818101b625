// Solves L x = b by forward substitution.
//
// mini: n=40
// small: n=120
// medium: n=400
// large: n=2000
// inputs: L=dominant
// shapes: L[n][n] x[n] b[n]

#include <stddef.h>

void kernel_trisolv(size_t n, double *L, double *x, double *b) {
  for (size_t i = 0; i < n; i++) {
    x[i] = b[i];
    for (size_t j = 0; j < i; j++)
      x[i] -= L[i * n + j] * x[j];
    x[i] = x[i] / L[i * n + i];
  }
}
