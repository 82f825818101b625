// Games: lists the objects whose bounding spheres reach inside all six planes of the view.
//
// mini: n=77
// large: n=60000
// inputs: centre=signed normal=signed
// shapes: centre[n][3] radius[n] normal[6][3] offset[6] visible[n] count[1]

#include <stdbool.h>
#include <stdint.h>

static inline float dot(const float *a, const float *b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void frustum_cull(uint32_t n, const float *centre, const float *radius, const float *normal,
                  const float *offset, uint32_t *visible, uint32_t *count) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < n; i++) {
    bool inside = true;
    for (int p = 0; p < 6; p++) {
      if (dot(&normal[3 * p], &centre[3 * i]) + offset[p] < -radius[i]) {
        inside = false;
        break;
      }
    }
    if (inside)
      visible[kept++] = i;
  }
  *count = kept;
}
