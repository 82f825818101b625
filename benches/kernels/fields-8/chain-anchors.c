// Genomics: the best chain of seed hits that ends at each hit of a long read on a reference.
//
// mini: n=43 lookback=9 seed=15 band=25
// large: n=12000 lookback=50 seed=15 band=100
// inputs: step=1..40 drift=0..60
// shapes: step[n] drift[n] ref[n] read[n] score[n] parent[n]

#include <stdlib.h>

static int min(int a, int b) { return a < b ? a : b; }

void chain_anchors(int n, int lookback, int seed, int band, const int *step, const int *drift,
                   int *ref, int *read, int *score, int *parent) {
  for (int i = 0, at = 0; i < n; i++) {
    at += step[i];
    ref[i] = at;
    read[i] = at + drift[i];
  }
  for (int i = 0; i < n; i++) {
    int best = seed, from = -1;
    for (int j = i - 1; j >= 0 && j >= i - lookback; j--) {
      int dr = ref[i] - ref[j], dq = read[i] - read[j];
      int gap = abs(dr - dq);
      if (dq <= 0 || gap > band)
        continue;
      int penalty = gap ? gap * seed / 100 + (31 - __builtin_clz(gap)) / 2 : 0;
      int candidate = score[j] + min(min(dr, dq), seed) - penalty;
      if (candidate > best) {
        best = candidate;
        from = j;
      }
    }
    score[i] = best;
    parent[i] = from;
  }
}
