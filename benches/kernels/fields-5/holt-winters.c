// Statistics: smooths each series into a level, a trend and a season, and sums the squared errors.
//
// mini: series=5 n=31 period=7
// large: series=800 n=730 period=7
// inputs: y=50..150 alpha=0.3 beta=0.05 gamma=0.1 season=-5..5

void holt_winters(int series, int n, int period, double alpha, double beta, double gamma,
                  const double y[series][n], double season[series][period], double loss[series],
                  double forecast[series]) {
  for (int s = 0; s < series; s++) {
    double level = y[s][0], trend = 0;
    loss[s] = 0;
    for (int t = 1; t < n; t++) {
      double seasonal = season[s][t % period], before = level;
      double error = y[s][t] - (level + trend + seasonal);
      loss[s] += error * error;
      level = alpha * (y[s][t] - seasonal) + (1 - alpha) * (level + trend);
      trend = beta * (level - before) + (1 - beta) * trend;
      season[s][t % period] = gamma * (y[s][t] - level) + (1 - gamma) * seasonal;
    }
    forecast[s] = level + trend + season[s][n % period];
  }
}
