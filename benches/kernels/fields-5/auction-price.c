// Finance: the price at which each stock's opening auction trades the most shares.
//
// mini: stocks=3 orders=41 ticks=13
// large: stocks=500 orders=1500 ticks=256
// inputs: buying=0..2 limit=0..ticks shares=1..5000
// shapes: buying[stocks][orders] limit[stocks][orders] shares[stocks][orders]
// shapes: price[stocks] volume[stocks]

#include <stdint.h>
#include <string.h>

void auction_price(int stocks, int orders, int ticks, const uint8_t *buying, const uint16_t *limit,
                   const uint32_t *shares, int *price, int64_t *volume) {
  for (int s = 0; s < stocks; s++) {
    int64_t demand[ticks], supply[ticks];
    memset(demand, 0, sizeof demand);
    memset(supply, 0, sizeof supply);
    for (int o = s * orders; o < (s + 1) * orders; o++) {
      if (buying[o])
        demand[limit[o]] += shares[o];
      else
        supply[limit[o]] += shares[o];
    }
    for (int t = ticks - 2; t >= 0; t--)
      demand[t] += demand[t + 1];
    int64_t offered = 0;
    price[s] = -1;
    volume[s] = 0;
    for (int t = 0; t < ticks; t++) {
      offered += supply[t];
      int64_t traded = offered < demand[t] ? offered : demand[t];
      if (traded > volume[s]) {
        volume[s] = traded;
        price[s] = t;
      }
    }
  }
}
