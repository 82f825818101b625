// Graphics: projects the radiance that each light probe sees onto nine spherical harmonics.
//
// mini: probes=3 rays=29
// large: probes=1000 rays=256
// inputs: direction=signed
// shapes: direction[rays][3] radiance[probes][rays][3] coefficient[probes][9][3]

#include <math.h>

static void basis(const float *d, float *out) {
  float scale = 1 / sqrtf(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 1e-12f);
  float x = d[0] * scale, y = d[1] * scale, z = d[2] * scale;
  out[0] = 0.282095f;
  out[1] = 0.488603f * y;
  out[2] = 0.488603f * z;
  out[3] = 0.488603f * x;
  out[4] = 1.092548f * x * y;
  out[5] = 1.092548f * y * z;
  out[6] = 0.315392f * (3 * z * z - 1);
  out[7] = 1.092548f * x * z;
  out[8] = 0.546274f * (x * x - y * y);
}

void harmonic_probes(int probes, int rays, const float *direction, const float *radiance,
                     float *coefficient) {
  for (int p = 0; p < probes; p++) {
    float sum[9][3] = {{0}};
    for (int r = 0; r < rays; r++) {
      float y[9];
      basis(direction + 3 * r, y);
      for (int k = 0; k < 9; k++)
        for (int c = 0; c < 3; c++)
          sum[k][c] += y[k] * radiance[(p * rays + r) * 3 + c];
    }
    for (int k = 0; k < 9; k++)
      for (int c = 0; c < 3; c++)
        coefficient[p * 27 + k * 3 + c] = sum[k][c] * (4 * (float)M_PI / rays);
  }
}
