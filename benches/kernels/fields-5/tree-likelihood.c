// Bioinformatics: Felsenstein's pruning at one node of a tree, for each site and class of rates.
//
// mini: sites=19 rates=3
// large: sites=40000 rates=4
// inputs: p_left=0.01..0.5 p_right=0.01..0.5 frequency=0.2..0.3 weight=1..9
// shapes: left[sites][rates][4] right[sites][rates][4] parent[sites][rates][4]
// shapes: p_left[rates][4][4] p_right[rates][4][4] weight[sites] likelihood[1]

#include <math.h>

void tree_likelihood(int sites, int rates, const double *p_left, const double *p_right,
                     const double *left, const double *right, const double frequency[4],
                     const int *weight, double *parent, double *likelihood) {
  double total = 0;
  for (int s = 0; s < sites; s++) {
    double site = 0;
    for (int r = 0; r < rates; r++, left += 4, right += 4, parent += 4)
      for (int from = 0; from < 4; from++) {
        double a = 0, b = 0;
        for (int to = 0; to < 4; to++) {
          a += p_left[16 * r + 4 * from + to] * left[to];
          b += p_right[16 * r + 4 * from + to] * right[to];
        }
        parent[from] = a * b;
        site += frequency[from] * a * b;
      }
    total += weight[s] * log(site / rates);
  }
  *likelihood = total;
}
