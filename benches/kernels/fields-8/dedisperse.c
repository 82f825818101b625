// Astronomy: sums a radio telescope's channels along each trial sweep, and finds the best pulse.
//
// mini: trials=5 channels=7 samples=29 longest=11
// large: trials=128 channels=128 samples=2000 longest=400
// inputs: delay=0..longest masked=0..1.1
// shapes: power[channels][samples+longest] delay[trials][channels] masked[channels]
// shapes: series[trials][samples] peak[trials]

#include <stdint.h>

void dedisperse(int trials, int channels, int samples, int longest, const uint8_t *power,
                const int *delay, const uint8_t *masked, uint32_t *series, int *peak) {
  int stride = samples + longest;
  for (int d = 0; d < trials; d++) {
    uint32_t *sum = series + d * samples;
    for (int t = 0; t < samples; t++)
      sum[t] = 0;
    for (int c = 0; c < channels; c++) {
      if (masked[c])
        continue;
      const uint8_t *shifted = power + c * stride + delay[d * channels + c];
      for (int t = 0; t < samples; t++)
        sum[t] += shifted[t];
    }
    int brightest = 0;
    for (int t = 1; t < samples; t++)
      if (sum[t] > sum[brightest])
        brightest = t;
    peak[d] = brightest;
  }
}
