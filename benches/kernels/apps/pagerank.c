// PageRank by power iteration, where each page lists the same number of pages that link to it.
//
// mini: steps=3 n=21 degree=4
// small: steps=5 n=300 degree=7
// medium: steps=10 n=20000 degree=16
// large: steps=10 n=400000 degree=16
// inputs: damping=0.85 from=0..n

void pagerank(int steps, int n, int degree, double damping, const int from[n][degree],
              double rank[n], double share[n]) {
  for (int t = 0; t < steps; t++) {
    for (int v = 0; v < n; v++)
      share[v] = rank[v] / degree;
    for (int v = 0; v < n; v++) {
      double sum = 0.0;
      for (int e = 0; e < degree; e++)
        sum += share[from[v][e]];
      rank[v] = (1.0 - damping) / n + damping * sum;
    }
  }
}
