// Insurance: the reserve of each endowment policy, worked back from its end with a life table,
// and the total that the book needs in each year.
//
// mini: policies=13 years=9
// large: policies=20000 years=40
// inputs: expense=0.04 age=20..65 term=1..years+1 smoker=0..1.3 assured=50000..500000
// inputs: premium=500..3000 mortality=0.001..0.03 interest=0.01..0.05

#include <stdint.h>

void policy_reserves(int policies, int years, double expense, const uint8_t age[policies],
                     const uint8_t term[policies], const uint8_t smoker[policies],
                     const double assured[policies], const double premium[policies],
                     const double mortality[2][120], const double interest[years],
                     double reserve[policies], double book[years]) {
  for (int t = 0; t < years; t++)
    book[t] = 0;
  for (int p = 0; p < policies; p++) {
    const double *table = mortality[smoker[p]];
    double value = assured[p];
    for (int t = term[p] - 1; t >= 0; t--) {
      double q = table[age[p] + t];
      value = (q * assured[p] + (1 - q) * value) / (1 + interest[t]);
      value -= (1 - expense) * premium[p];
      if (value > 0)
        book[t] += value;
    }
    reserve[p] = value;
  }
}
