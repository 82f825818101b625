// Games: a height map made of several octaves of value noise.
//
// mini: rows=7 cols=19 octaves=3
// large: rows=160 cols=160 octaves=5
// inputs: frequency=0.03125 persistence=0.5
// shapes: shuffle[256] value[256] height[rows][cols]

#include <math.h>
#include <stdint.h>

static float lerp(float a, float b, float t) { return a + t * (b - a); }

static float fade(float t) { return t * t * (3.0f - 2.0f * t); }

static float noise(const uint8_t *shuffle, const float *value, float x, float y) {
  int ix = (int)floorf(x), iy = (int)floorf(y);
  float u = fade(x - ix), v = fade(y - iy);
  int a = shuffle[ix & 255] + iy, b = shuffle[(ix + 1) & 255] + iy;
  return lerp(lerp(value[a & 255], value[b & 255], u),
              lerp(value[(a + 1) & 255], value[(b + 1) & 255], u), v);
}

void terrain_noise(int rows, int cols, int octaves, float frequency, float persistence,
                   const uint8_t *shuffle, const float *value, float *height) {
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < cols; x++) {
      float sum = 0, weight = 0, amplitude = 1, f = frequency;
      for (int o = 0; o < octaves; o++) {
        sum += amplitude * noise(shuffle, value, x * f, y * f);
        weight += amplitude;
        amplitude *= persistence;
        f *= 2;
      }
      height[y * cols + x] = sum / weight;
    }
}
