// A 9-point average in place.
//
// mini: tsteps=20 n=40
// small: tsteps=40 n=120
// medium: tsteps=100 n=400
// large: tsteps=500 n=2000
// shapes: A[n][n]

#include <stddef.h>

void kernel_seidel_2d(size_t tsteps, size_t n, double *A) {
  for (size_t t = 0; t <= tsteps - 1; t++)
    for (size_t i = 1; i <= n - 2; i++)
      for (size_t j = 1; j <= n - 2; j++)
        A[i * n + j] = (A[(i - 1) * n + j - 1] + A[(i - 1) * n + j] + A[(i - 1) * n + j + 1] +
                   A[i * n + j - 1] + A[i * n + j] + A[i * n + j + 1] +
                   A[(i + 1) * n + j - 1] + A[(i + 1) * n + j] + A[(i + 1) * n + j + 1]) / 9.0;
}
