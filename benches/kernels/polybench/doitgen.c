// Multiplies each row of a three-dimensional array by a matrix.
//
// mini: nq=8 nr=10 np=12
// small: nq=20 nr=25 np=30
// medium: nq=40 nr=50 np=60
// large: nq=140 nr=150 np=160

void kernel_doitgen(int nr, int nq, int np, double A[nr][nq][np], double C4[np][np],
                    double sum[np]) {
  for (int r = 0; r < nr; r++)
    for (int q = 0; q < nq; q++) {
      for (int p = 0; p < np; p++) {
        sum[p] = 0.0;
        for (int s = 0; s < np; s++)
          sum[p] += A[r][q][s] * C4[s][p];
      }
      for (int p = 0; p < np; p++)
        A[r][q][p] = sum[p];
    }
}
