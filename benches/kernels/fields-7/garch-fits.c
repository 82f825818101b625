// Statistics: the negative log-likelihood of daily returns under candidate volatility models.
//
// mini: models=5 days=23
// large: models=64 days=2500
// inputs: change=-3..3 omega=0.5..1 alpha=0.02..0.1 gamma=0..0.1 beta=0.6..0.84

#include <math.h>

void garch_fits(int models, int days, const double change[days], const double omega[models],
                const double alpha[models], const double gamma[models], const double beta[models],
                double cost[models], double forecast[models]) {
  double overall = 0;
  for (int t = 0; t < days; t++)
    overall += change[t] * change[t];
  overall /= days;
  for (int m = 0; m < models; m++) {
    double variance = overall, sum = 0;
    for (int t = 0; t < days; t++) {
      double shock = change[t] * change[t];
      sum += log(2 * M_PI * variance) + shock / variance;
      variance = omega[m] + alpha[m] * shock + beta[m] * variance;
      if (change[t] < 0)
        variance += gamma[m] * shock;
    }
    cost[m] = sum / 2;
    forecast[m] = variance;
  }
}
