// Nussinov's dynamic program for RNA folding.
//
// mini: n=60
// small: n=180
// medium: n=500
// large: n=2500
// inputs: seq=0..4 table=0..1
// shapes: seq[n] table[n][n]

#include <stddef.h>

#define match(b1, b2) (((b1) + (b2)) == 3 ? 1 : 0)
#define max_score(s1, s2) ((s1 >= s2) ? s1 : s2)

void kernel_nussinov(size_t n, char *seq, int *table) {
  for (size_t i = n; i-- > 0;) {
    for (size_t j = i + 1; j < n; j++) {
      if (j >= 1)
        table[i * n + j] = max_score(table[i * n + j], table[i * n + j - 1]);
      if (i + 1 < n)
        table[i * n + j] = max_score(table[i * n + j], table[(i + 1) * n + j]);
      if (j >= 1 && i + 1 < n) {
        if (i < j - 1)
          table[i * n + j] = max_score(table[i * n + j], table[(i + 1) * n + j - 1] + match(seq[i],
              seq[j]));
        else
          table[i * n + j] = max_score(table[i * n + j], table[(i + 1) * n + j - 1]);
      }
      for (size_t k = i + 1; k < j; k++)
        table[i * n + j] = max_score(table[i * n + j], table[i * n + k] + table[(k + 1) * n + j]);
    }
  }
}
