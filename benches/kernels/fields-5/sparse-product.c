// Sparse algebra: the product of two sparse matrices in compressed rows, by Gustavson's method.
//
// mini: n=17 width=4
// large: n=12000 width=10
// inputs: a_count=1..width+1 b_count=1..width+1 a_column=0..n b_column=0..n
// shapes: a_count[n] a_column[n][width] a[n][width] b_count[n] b_column[n][width] b[n][width]
// shapes: start[n+1] column[n*width*width] c[n*width*width] slot[n]

void sparse_product(int n, int width, const int *a_count, const int *a_column, const double *a,
                    const int *b_count, const int *b_column, const double *b, int *start,
                    int *column, double *c, int *slot) {
  int used = 0;
  for (int j = 0; j < n; j++)
    slot[j] = -1;
  for (int i = 0; i < n; i++) {
    start[i] = used;
    for (int p = i * width; p < i * width + a_count[i]; p++) {
      int k = a_column[p];
      for (int q = k * width; q < k * width + b_count[k]; q++) {
        int j = b_column[q];
        if (slot[j] < start[i]) {
          slot[j] = used;
          column[used] = j;
          c[used++] = a[p] * b[q];
        } else {
          c[slot[j]] += a[p] * b[q];
        }
      }
    }
  }
  start[n] = used;
}
