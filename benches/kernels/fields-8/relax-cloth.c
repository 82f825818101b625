// Simulation: pulls the ends of each link of a cloth towards its length at rest, link by link.
//
// mini: points=23 links=41 passes=3
// large: points=10000 links=30000 passes=4
// inputs: stiffness=0.2 ends=0..points rest=0.2..0.6 inv_mass=0.5..2 position=0..2
// shapes: ends[links][2] rest[links] inv_mass[points] position[points][3]

#include <math.h>

typedef struct {
  double x, y, z;
} Vec3;

static Vec3 between(const double *from, const double *to) {
  return (Vec3){to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

static void nudge(double *p, Vec3 direction, double amount) {
  p[0] += amount * direction.x;
  p[1] += amount * direction.y;
  p[2] += amount * direction.z;
}

void relax_cloth(int points, int links, int passes, double stiffness, const int *ends,
                 const double *rest, const double *inv_mass, double *position) {
  for (int pass = 0; pass < passes; pass++) {
    for (int l = 0; l < links; l++) {
      int a = ends[2 * l], b = ends[2 * l + 1];
      Vec3 d = between(position + 3 * a, position + 3 * b);
      double length = sqrt(d.x * d.x + d.y * d.y + d.z * d.z);
      if (length <= rest[l])
        continue; // Cloth resists stretching, but folds freely.
      double pull = stiffness * (length - rest[l]) / (length * (inv_mass[a] + inv_mass[b]));
      nudge(position + 3 * a, d, pull * inv_mass[a]);
      nudge(position + 3 * b, d, -pull * inv_mass[b]);
    }
  }
}
