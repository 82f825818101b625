// Statistics: the least Gini impurity that one cut of each sorted feature can reach.
//
// mini: features=3 samples=29 classes=3
// large: features=16 samples=4000 classes=7
// inputs: label=0..classes rise=0..4
// shapes: label[features][samples] rise[features][samples] impurity[features]

#include <stdint.h>

#define MAX_CLASSES 16

static float gini(const int *count, int classes, int total) {
  float purity = 0;
  for (int c = 0; c < classes; c++) {
    float share = (float)count[c] / total;
    purity += share * share;
  }
  return 1 - purity;
}

void best_splits(int features, int samples, int classes, const uint8_t *label, const uint8_t *rise,
                 float *impurity) {
  for (int f = 0; f < features; f++) {
    const uint8_t *sorted = label + f * samples;
    int left[MAX_CLASSES] = {0}, right[MAX_CLASSES] = {0};
    for (int i = 0; i < samples; i++)
      right[sorted[i]]++;
    float best = gini(right, classes, samples);
    for (int i = 1; i < samples; i++) {
      left[sorted[i - 1]]++;
      right[sorted[i - 1]]--;
      if (rise[f * samples + i] == 0)
        continue; // No cut separates equal values.
      int rest = samples - i;
      float mixed = (i * gini(left, classes, i) + rest * gini(right, classes, rest)) / samples;
      if (mixed < best)
        best = mixed;
    }
    impurity[f] = best;
  }
}
