// y = alpha A x + beta B x.
//
// mini: n=30
// small: n=90
// medium: n=250
// large: n=1300
// inputs: alpha=1.5 beta=1.2
// shapes: A[n][n] B[n][n] tmp[n] x[n] y[n]

#include <stddef.h>

void kernel_gesummv(size_t n, double alpha, double beta, double *A, double *B, double *tmp,
                    double *x, double *y) {
  for (size_t i = 0; i < n; i++) {
    tmp[i] = 0.0;
    y[i] = 0.0;
    for (size_t j = 0; j < n; j++) {
      tmp[i] = A[i * n + j] * x[j] + tmp[i];
      y[i] = B[i * n + j] * x[j] + y[i];
    }
    y[i] = alpha * tmp[i] + beta * y[i];
  }
}
