// Geometry: the distance from each position to the nearest point of a polyline.
//
// mini: fixes=9 vertices=15
// large: fixes=500 vertices=500
// inputs: road=0..1000 fix=0..1000
// shapes: road[vertices][2] fix[fixes][2] distance[fixes]

#include <math.h>

typedef struct {
  double x, y;
} Vec;

static Vec between(const double *from, const double *to) {
  return (Vec){to[0] - from[0], to[1] - from[1]};
}

static double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }

void snap_to_roads(int fixes, int vertices, const double *road, const double *fix,
                   double *distance) {
  for (int f = 0; f < fixes; f++) {
    double nearest = INFINITY;
    for (int v = 0; v + 1 < vertices; v++) {
      Vec along = between(road + 2 * v, road + 2 * v + 2);
      Vec away = between(road + 2 * v, fix + 2 * f);
      double length = dot(along, along);
      double t = length > 0 ? dot(away, along) / length : 0;
      t = t < 0 ? 0 : t > 1 ? 1 : t;
      Vec gap = {away.x - t * along.x, away.y - t * along.y};
      if (dot(gap, gap) < nearest)
        nearest = dot(gap, gap);
    }
    distance[f] = sqrt(nearest);
  }
}
