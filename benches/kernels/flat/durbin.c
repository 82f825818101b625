// Solves a Toeplitz system by the Levinson-Durbin recursion.
//
// mini: n=40
// small: n=120
// medium: n=400
// large: n=2000
// inputs: r=small
// shapes: r[n] y[n]

#include <stddef.h>

void kernel_durbin(size_t n, double *r, double *y) {
  double z[n];
  double alpha, beta, sum;
  y[0] = -r[0];
  beta = 1.0;
  alpha = -r[0];
  for (size_t k = 1; k < n; k++) {
    beta = (1 - alpha * alpha) * beta;
    sum = 0.0;
    for (size_t i = 0; i < k; i++)
      sum += r[k - i - 1] * y[i];
    alpha = -(r[k] + sum) / beta;
    for (size_t i = 0; i < k; i++)
      z[i] = y[i] + alpha * y[k - i - 1];
    for (size_t i = 0; i < k; i++)
      y[i] = z[i];
    y[k] = alpha;
  }
}
