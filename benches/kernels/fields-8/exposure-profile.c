// Finance: the expected exposure to a counterparty at each date, after netting and collateral,
// and the price of its default.
//
// mini: trades=5 dates=7 paths=19
// large: trades=60 dates=48 paths=2000
// inputs: threshold=1.5 recovery=0.4 value=-1..1.1 hazard=0.001..0.004 discount=0.8..1

#include <math.h>

void exposure_profile(int trades, int dates, int paths, double threshold, double recovery,
                      const double value[trades][dates][paths], const double hazard[dates],
                      const double discount[dates], double expected[dates], double charge[1]) {
  double net[paths], collateral[paths];
  for (int p = 0; p < paths; p++)
    collateral[p] = 0;
  double survival = 1, loss = 0;
  for (int d = 0; d < dates; d++) {
    for (int p = 0; p < paths; p++)
      net[p] = 0;
    for (int t = 0; t < trades; t++)
      for (int p = 0; p < paths; p++)
        net[p] += value[t][d][p];
    double sum = 0;
    for (int p = 0; p < paths; p++) {
      sum += fmax(net[p] - collateral[p], 0);
      collateral[p] = fmax(net[p] - threshold, 0);
    }
    expected[d] = sum / paths;
    double next = survival * exp(-hazard[d]);
    loss += discount[d] * expected[d] * (survival - next);
    survival = next;
  }
  charge[0] = (1 - recovery) * loss;
}
