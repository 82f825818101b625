// Dynamic programming: the exact null distribution of a rank sum, by Mann and Whitney's recurrence.
//
// mini: m=4 n=6
// large: m=50 n=60

void rank_sums(int m, int n, double chance[n+1][m*n+1]) {
  for (int j = 0; j <= n; j++)
    for (int u = 0; u <= m * n; u++)
      chance[j][u] = u == 0;
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++) {
      double share = (double)i / (i + j);
      for (int u = i * j; u >= 0; u--) {
        double last_from_first = u >= j ? chance[j][u - j] : 0;
        chance[j][u] = share * last_from_first + (1 - share) * chance[j - 1][u];
      }
    }
}
