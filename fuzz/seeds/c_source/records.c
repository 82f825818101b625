#include "part.h"
#include <assert.h>
static struct point origin = {1, 2};
double weights[8];
float shift(struct image *to, struct point by, float **rows, _Float16 *h) {
  union { float f; unsigned u; } bits = {by.x};
  _Complex double z = 1;
  assert(to->n > 0);
  for (int i = 0; i < to->n; i++) {
    if (rows[i][0] < 0) goto done;
    to->at[i].x += origin.y * weights[i & 7] + h[i];
    z *= z + i;
  }
done:
  return bits.u + __builtin_popcount(to->n) + __real__ z;
}
#pragma once
struct point { float x, y; };
typedef struct image { int n; struct point *at; } image;
