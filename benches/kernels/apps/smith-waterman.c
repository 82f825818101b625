// The scores of the local alignments of two sequences.
//
// mini: n=13 m=21
// small: n=90 m=130
// medium: n=800 m=900
// large: n=5000 m=6000
// inputs: a=0..4 b=0..4

static inline int max(int a, int b) { return a > b ? a : b; }

void smith_waterman(int n, int m, const char a[n], const char b[m], int score[n + 1][m + 1]) {
  for (int i = 0; i <= n; i++)
    score[i][0] = 0;
  for (int j = 0; j <= m; j++)
    score[0][j] = 0;
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) {
      int diagonal = score[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 2 : -1);
      int gap = max(score[i - 1][j], score[i][j - 1]) - 2;
      score[i][j] = max(0, max(diagonal, gap));
    }
}
