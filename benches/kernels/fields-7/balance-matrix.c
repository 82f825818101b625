// Sparse algebra: scales rows and columns in turns, until the largest entry of each is near 1.
//
// mini: n=13 widest=5 rounds=3
// large: n=6000 widest=20 rounds=4
// inputs: length=1..widest+1 column=0..n value=-50..50
// shapes: length[n] column[n*widest] value[n*widest] row_scale[n] column_scale[n]

#include <math.h>

void balance_matrix(int n, int widest, int rounds, const int *length, const int *column,
                    double *value, double *row_scale, double *column_scale) {
  double by_row[n], by_column[n];
  for (int i = 0; i < n; i++)
    row_scale[i] = column_scale[i] = 1;
  for (int r = 0; r < rounds; r++) {
    for (int i = 0; i < n; i++)
      by_row[i] = by_column[i] = 0;
    for (int i = 0; i < n; i++) {
      for (int k = i * widest; k < i * widest + length[i]; k++) {
        double size = fabs(value[k]);
        by_row[i] = size > by_row[i] ? size : by_row[i];
        by_column[column[k]] = size > by_column[column[k]] ? size : by_column[column[k]];
      }
    }
    for (int i = 0; i < n; i++) {
      by_row[i] = by_row[i] > 0 ? 1 / sqrt(by_row[i]) : 1;
      by_column[i] = by_column[i] > 0 ? 1 / sqrt(by_column[i]) : 1;
      row_scale[i] *= by_row[i];
      column_scale[i] *= by_column[i];
    }
    for (int i = 0; i < n; i++)
      for (int k = i * widest; k < i * widest + length[i]; k++)
        value[k] *= by_row[i] * by_column[column[k]];
  }
}
