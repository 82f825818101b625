// Factors A = Q R by the modified Gram-Schmidt process. With more columns than rows, the last
// columns of Q are normalised rounding errors.
//
// mini: m=20 n=30
// small: m=60 n=80
// medium: m=200 n=240
// large: m=1000 n=1200
// inputs: A=dominant
// unstable: Q

#include <math.h>

void kernel_gramschmidt(int m, int n, double A[m][n], double R[n][n], double Q[m][n]) {
  double nrm;
  for (int k = 0; k < n; k++) {
    nrm = 0.0;
    for (int i = 0; i < m; i++)
      nrm += A[i][k] * A[i][k];
    R[k][k] = sqrt(nrm);
    for (int i = 0; i < m; i++)
      Q[i][k] = A[i][k] / R[k][k];
    for (int j = k + 1; j < n; j++) {
      R[k][j] = 0.0;
      for (int i = 0; i < m; i++)
        R[k][j] += Q[i][k] * A[i][j];
      for (int i = 0; i < m; i++)
        A[i][j] = A[i][j] - Q[i][k] * R[k][j];
    }
  }
}
