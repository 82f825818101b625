// Time-series queries: opening, highest, lowest and closing prices, and the mean, per interval.
//
// mini: trades=53 period=70 most=17
// large: trades=400000 period=1000 most=8001
// inputs: wait=0..20 price=990000..1010000 size=1..5000
// shapes: wait[trades] price[trades] size[trades] bar[most][4] mean[most] count[1]

#include <stdint.h>

enum { OPEN, HIGH, LOW, CLOSE };

void trade_bars(int trades, int period, int most, const uint16_t *wait, const int64_t *price,
                const int *size, int64_t *bar, int64_t *mean, int *count) {
  int64_t now = 0;
  int i = 0, bars = 0;
  while (i < trades && bars < most) {
    int64_t *b = bar + 4 * bars;
    int64_t end = ((now + wait[i]) / period + 1) * period, volume = 0, turnover = 0;
    b[OPEN] = b[HIGH] = b[LOW] = price[i];
    for (; i < trades && now + wait[i] < end; i++) {
      now += wait[i];
      if (price[i] > b[HIGH])
        b[HIGH] = price[i];
      if (price[i] < b[LOW])
        b[LOW] = price[i];
      volume += size[i];
      turnover += price[i] * size[i];
    }
    b[CLOSE] = price[i - 1];
    mean[bars++] = turnover / volume;
  }
  *count = bars;
}
