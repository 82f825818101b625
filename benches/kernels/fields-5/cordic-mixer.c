// Signals: shifts complex samples in frequency with CORDIC's shifts and additions.
//
// mini: n=75 step=1237
// large: n=100000 step=1237
// inputs: in=-16000..16000
// shapes: in[n][2] out[n][2]

#include <stddef.h>
#include <stdint.h>

static const int16_t turn[12] = {8192, 4836, 2555, 1297, 651, 326, 163, 81, 41, 20, 10, 5};

void cordic_mixer(size_t n, int step, const int16_t *in, int16_t *out) {
  uint16_t phase = 0;
  for (size_t i = 0; i < n; i++, phase += step) {
    int x = in[2 * i], y = in[2 * i + 1], z = (int16_t)phase;
    if (z > 16384 || z < -16384) {
      x = -x;
      y = -y;
      z += z > 0 ? -32768 : 32768;
    }
    for (int k = 0; k < 12; k++) {
      int dx = y >> k, dy = x >> k;
      if (z >= 0) {
        x -= dx;
        y += dy;
        z -= turn[k];
      } else {
        x += dx;
        y -= dy;
        z += turn[k];
      }
    }
    out[2 * i] = x * 19898 >> 15;
    out[2 * i + 1] = y * 19898 >> 15;
  }
}
