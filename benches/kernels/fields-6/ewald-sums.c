// Physics: the structure factors and the reciprocal-space energy of charges in a periodic box.
//
// mini: atoms=27 waves=9
// large: atoms=400 waves=120
// inputs: alpha=5.5 charge=signed index=1..6
// shapes: position[atoms][3] charge[atoms] index[waves][3] factor[waves][2] energy[1]

#include <math.h>

void ewald_sums(int atoms, int waves, double alpha, const double *position, const double *charge,
                const int *index, double *factor, double *energy) {
  const double two_pi = 6.283185307179586;
  *energy = 0.0;
  for (int w = 0; w < waves; w++) {
    double k[3], k2 = 0.0;
    for (int d = 0; d < 3; d++) {
      k[d] = two_pi * index[3 * w + d];
      k2 += k[d] * k[d];
    }
    double re = 0.0, im = 0.0;
    for (int i = 0; i < atoms; i++) {
      const double *r = &position[3 * i];
      double phase = k[0] * r[0] + k[1] * r[1] + k[2] * r[2];
      re += charge[i] * cos(phase);
      im += charge[i] * sin(phase);
    }
    factor[2 * w] = re;
    factor[2 * w + 1] = im;
    *energy += two_pi * exp(-k2 / (4.0 * alpha * alpha)) / k2 * (re * re + im * im);
  }
}
