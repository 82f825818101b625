// A product of quantised matrices, summed in 32 bits.
//
// mini: m=5 n=19 k=11
// small: m=21 n=70 k=50
// medium: m=128 n=256 k=256
// large: m=768 n=1024 k=1024
// shapes: a[m][k] b[k][n] c[m][n]

#include <stdint.h>

void int8_matmul(int m, int n, int k, const int8_t *a, const int8_t *b, int32_t *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      int32_t sum = 0;
      for (int p = 0; p < k; p++)
        sum += a[i * k + p] * b[p * n + j];
      c[i * n + j] = sum;
    }
}
