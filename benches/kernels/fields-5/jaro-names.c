// Text: Jaro's similarity of one name to each name in a list.
//
// mini: names=17 n=9
// large: names=10000 n=14
// inputs: query=97..110 list=97..110 length=4..25

#include <stdint.h>

void jaro_names(int names, int n, const char query[n], const char list[names][24],
                const uint8_t length[names], float similarity[names]) {
  for (int r = 0; r < names; r++) {
    int m = length[r], reach = (m > n ? m : n) / 2 - 1, matches = 0, swapped = 0;
    char taken[24] = {0}, common[24];
    for (int i = 0; i < n; i++)
      for (int j = i > reach ? i - reach : 0; j < m && j <= i + reach; j++)
        if (!taken[j] && list[r][j] == query[i]) {
          taken[j] = 1;
          common[matches++] = query[i];
          break;
        }
    for (int j = 0, k = 0; j < m; j++)
      if (taken[j] && list[r][j] != common[k++])
        swapped++;
    float found = matches;
    similarity[r] = matches ? (found / n + found / m + (found - swapped / 2) / found) / 3 : 0;
  }
}
