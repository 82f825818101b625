// CFD: brings each cell of moist air to saturation, by a few steps of Newton's method.
//
// mini: levels=5 columns=19
// large: levels=40 columns=1500
// inputs: pressure=60000..100000 temperature=265..300 vapour=0.002..0.015 cloud=0..0.002

#include <math.h>

static double saturation(double t, double p) {
  double e = 611.2 * exp(17.67 * (t - 273.15) / (t - 29.65));
  return 0.622 * e / (p - 0.378 * e);
}

void condense_vapour(int levels, int columns, const double pressure[levels],
                     double temperature[levels][columns], double vapour[levels][columns],
                     double cloud[levels][columns]) {
  const double heating = 2.5e6 / 1004;
  for (int k = 0; k < levels; k++)
    for (int i = 0; i < columns; i++) {
      double condensed = 0;
      for (int step = 0; step < 3; step++) {
        double t = temperature[k][i] + heating * condensed;
        double limit = saturation(t, pressure[k]);
        double slope = limit * 4302.6 / ((t - 29.65) * (t - 29.65));
        condensed += (vapour[k][i] - condensed - limit) / (1 + heating * slope);
      }
      condensed = fmax(condensed, -cloud[k][i]);
      temperature[k][i] += heating * condensed;
      vapour[k][i] -= condensed;
      cloud[k][i] += condensed;
    }
}
