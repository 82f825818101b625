// Audio coding: places unit pulses one by one, to match the shape of each band best.
//
// mini: bands=5 width=13 pulses=7
// large: bands=900 width=48 pulses=16
// inputs: spectrum=-8000..8000

#include <stdint.h>
#include <stdlib.h>

void place_pulses(int bands, int width, int pulses, const int16_t spectrum[bands][width],
                  int8_t code[bands][width]) {
  for (int b = 0; b < bands; b++) {
    for (int i = 0; i < width; i++)
      code[b][i] = 0;
    int match = 0, energy = 0;
    for (int p = 0; p < pulses; p++) {
      int best = 0, best_energy = 1;
      int64_t best_square = -1;
      for (int i = 0; i < width; i++) {
        int64_t m = match + abs(spectrum[b][i]);
        int e = energy + 2 * code[b][i] + 1;
        if (m * m * best_energy > best_square * e) {
          best = i;
          best_square = m * m;
          best_energy = e;
        }
      }
      match += abs(spectrum[b][best]);
      energy = best_energy;
      code[b][best]++;
    }
    for (int i = 0; i < width; i++)
      if (spectrum[b][i] < 0)
        code[b][i] = -code[b][i];
  }
}
