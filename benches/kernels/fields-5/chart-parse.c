// Dynamic programming: the cheapest derivation of each span from each symbol of a grammar, by CYK.
//
// mini: n=7 symbols=5 rules=19
// large: n=32 symbols=40 rules=400
// inputs: rule=0..symbols cost=1..50 lexical=1..100

void chart_parse(int n, int symbols, int rules, const int rule[rules][3], const int cost[rules],
                 const int lexical[n][symbols], int chart[n][n][symbols]) {
  for (int i = 0; i < n; i++)
    for (int s = 0; s < symbols; s++)
      chart[i][i][s] = lexical[i][s];
  for (int span = 1; span < n; span++)
    for (int i = 0; i + span < n; i++) {
      int j = i + span;
      for (int s = 0; s < symbols; s++)
        chart[i][j][s] = 1 << 28;
      for (int k = i; k < j; k++)
        for (int r = 0; r < rules; r++) {
          int total = cost[r] + chart[i][k][rule[r][1]] + chart[k + 1][j][rule[r][2]];
          if (total < chart[i][j][rule[r][0]])
            chart[i][j][rule[r][0]] = total;
        }
    }
}
