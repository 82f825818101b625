// Inference: encodes points in a plane with features from hashed grids of several resolutions.
//
// mini: points=13 levels=3 slots=64
// large: points=14000 levels=8 slots=16384
// shapes: position[points][2] table[levels][slots][2] encoded[points][levels][2]

#include <stdint.h>

static uint32_t slot_of(uint32_t x, uint32_t y, int slots) {
  return (x ^ y * 2654435761u) & (slots - 1);
}

void hash_grid(int points, int levels, int slots, const float *position, const float *table,
               float *encoded) {
  for (int p = 0; p < points; p++) {
    for (int l = 0; l < levels; l++) {
      const float *grid = table + 2 * l * slots;
      float x = position[2 * p] * (16 << l), y = position[2 * p + 1] * (16 << l);
      int cx = (int)x, cy = (int)y;
      float fx = x - cx, fy = y - cy, first = 0, second = 0;
      for (int corner = 0; corner < 4; corner++) {
        int dx = corner & 1, dy = corner >> 1;
        float weight = (dx ? fx : 1 - fx) * (dy ? fy : 1 - fy);
        uint32_t slot = slot_of(cx + dx, cy + dy, slots);
        first += weight * grid[2 * slot];
        second += weight * grid[2 * slot + 1];
      }
      encoded[2 * (p * levels + l)] = first;
      encoded[2 * (p * levels + l) + 1] = second;
    }
  }
}
