// Geometry: sums at each vertex the error quadrics of its faces, for simplifying a mesh.
//
// mini: vertices=17 faces=29
// large: vertices=20000 faces=40000
// inputs: point=signed corner=0..vertices
// shapes: point[vertices][3] corner[faces][3] quadric[vertices][10]

#include <math.h>
#include <string.h>

void plane_quadrics(int vertices, int faces, const double *point, const int *corner,
                    double *quadric) {
  memset(quadric, 0, sizeof(double) * 10 * vertices);
  for (int f = 0; f < faces; f++) {
    const int *v = corner + 3 * f;
    const double *a = point + 3 * v[0], *b = point + 3 * v[1], *c = point + 3 * v[2];
    double e[3], g[3];
    for (int k = 0; k < 3; k++) {
      e[k] = b[k] - a[k];
      g[k] = c[k] - a[k];
    }
    double plane[4] = {e[1] * g[2] - e[2] * g[1], e[2] * g[0] - e[0] * g[2],
                       e[0] * g[1] - e[1] * g[0], 0};
    double norm = sqrt(plane[0] * plane[0] + plane[1] * plane[1] + plane[2] * plane[2]);
    if (norm < 1e-9)
      continue;
    plane[3] = -(plane[0] * a[0] + plane[1] * a[1] + plane[2] * a[2]);
    double weight = 0.5 / norm;
    for (int k = 0; k < 3; k++) {
      double *q = quadric + 10 * v[k];
      for (int i = 0; i < 4; i++)
        for (int j = i; j < 4; j++)
          *q++ += weight * plane[i] * plane[j];
    }
  }
}
