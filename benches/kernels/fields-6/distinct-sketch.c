// Databases: merges each group's HyperLogLog sketches and estimates its distinct values.
//
// mini: groups=3 parts=4 registers=64
// large: groups=64 parts=12 registers=4096
// inputs: sketch=0..20
// shapes: sketch[groups][parts][registers] merged[groups][registers] estimate[groups]

#include <math.h>
#include <stdint.h>
#include <string.h>

void distinct_sketch(int groups, int parts, int registers, const uint8_t *sketch, uint8_t *merged,
                     double *estimate) {
  double m = registers, alpha = 0.7213 / (1.0 + 1.079 / m);
  for (int g = 0; g < groups; g++) {
    uint8_t *reg = merged + g * registers;
    memset(reg, 0, registers);
    for (int p = 0; p < parts; p++) {
      const uint8_t *other = sketch + (g * parts + p) * registers;
      for (int r = 0; r < registers; r++)
        if (other[r] > reg[r])
          reg[r] = other[r];
    }
    double sum = 0;
    int zeros = 0;
    for (int r = 0; r < registers; r++) {
      sum += 1.0 / (double)(1ull << reg[r]);
      zeros += reg[r] == 0;
    }
    double raw = alpha * m * m / sum;
    estimate[g] = raw <= 2.5 * m && zeros ? m * log(m / zeros) : raw;
  }
}
