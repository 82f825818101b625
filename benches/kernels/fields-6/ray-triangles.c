// Geometry: the nearest triangle that each ray hits, by Moller and Trumbore's test.
//
// mini: rays=13 triangles=29
// large: rays=300 triangles=300
// inputs: direction=signed
// shapes: origin[rays][3] direction[rays][3] corner[triangles][9] distance[rays] hit[rays]

#include <math.h>

static double dot(const double *a, const double *b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(double *out, const double *a, const double *b) {
  out[0] = a[1] * b[2] - a[2] * b[1];
  out[1] = a[2] * b[0] - a[0] * b[2];
  out[2] = a[0] * b[1] - a[1] * b[0];
}

void ray_triangles(int rays, int triangles, const double *origin, const double *direction,
                   const double *corner, double *distance, int *hit) {
  for (int r = 0; r < rays; r++) {
    const double *dir = direction + 3 * r;
    double nearest = 100.0;
    int which = -1;
    for (int t = 0; t < triangles; t++) {
      const double *c = corner + 9 * t;
      double e1[3], e2[3], s[3], p[3], q[3];
      for (int d = 0; d < 3; d++) {
        e1[d] = c[3 + d] - c[d];
        e2[d] = c[6 + d] - c[d];
        s[d] = origin[3 * r + d] - c[d];
      }
      cross(p, dir, e2);
      double det = dot(e1, p);
      if (fabs(det) < 1e-4)
        continue;
      double inverse = 1.0 / det, u = dot(s, p) * inverse;
      if (u < 0.0 || u > 1.0)
        continue;
      cross(q, s, e1);
      double v = dot(dir, q) * inverse;
      if (v < 0.0 || u + v > 1.0)
        continue;
      double along = dot(e2, q) * inverse;
      if (along > 1e-4 && along < nearest) {
        nearest = along;
        which = t;
      }
    }
    distance[r] = nearest;
    hit[r] = which;
  }
}
