// Sparse algebra: a sparse tensor in compressed fibres, times the Khatri-Rao product of two
// factors, as in a step of the CP decomposition.
//
// mini: ni=5 nj=7 nk=9 rank=5 fibres=13 most=3
// large: ni=800 nj=1000 nk=1500 rank=24 fibres=20000 most=9
// inputs: fibre_i=0..ni fibre_j=0..nj size=1..most+1 index=0..nk
// shapes: fibre_i[fibres] fibre_j[fibres] size[fibres] index[fibres*most] value[fibres*most]
// shapes: B[nj][rank] C[nk][rank] A[ni][rank]

void tensor_factors(int ni, int rank, int fibres, const int *fibre_i, const int *fibre_j,
                    const int *size, const int *index, const double *value, const double *B,
                    const double *C, double *A) {
  double partial[rank];
  for (int i = 0; i < ni * rank; i++)
    A[i] = 0;
  int start = 0;
  for (int f = 0; f < fibres; f++) {
    for (int r = 0; r < rank; r++)
      partial[r] = 0;
    for (int e = start; e < start + size[f]; e++) {
      const double *c = C + index[e] * rank;
      for (int r = 0; r < rank; r++)
        partial[r] += value[e] * c[r];
    }
    start += size[f];
    double *a = A + fibre_i[f] * rank;
    const double *b = B + fibre_j[f] * rank;
    for (int r = 0; r < rank; r++)
      a[r] += partial[r] * b[r];
  }
}
