// Climate: the heat that each layer of air gains by radiation, from fluxes down and up in bands.
//
// mini: columns=5 levels=7 bands=3
// large: columns=256 levels=48 bands=16
// inputs: temperature=210..300 ground=270..310 vapour=0..2 absorption=0.01..0.5 share=0.03..0.09

#include <math.h>

#define STEFAN 5.670374e-8
#define DIFFUSIVITY 1.66

static double emission(double kelvin) { return STEFAN * kelvin * kelvin * kelvin * kelvin; }

void longwave_fluxes(int columns, int levels, int bands, const double temperature[columns][levels],
                     const double ground[columns], const double vapour[columns][levels],
                     const double absorption[bands], const double share[bands],
                     double heating[columns][levels], double outgoing[columns]) {
  for (int c = 0; c < columns; c++) {
    double net[levels + 1], passed[levels], source[levels];
    for (int k = 0; k <= levels; k++)
      net[k] = 0;
    for (int b = 0; b < bands; b++) {
      double down = 0, up = share[b] * emission(ground[c]);
      for (int k = 0; k < levels; k++) {
        passed[k] = exp(-DIFFUSIVITY * absorption[b] * vapour[c][k]);
        source[k] = (1 - passed[k]) * share[b] * emission(temperature[c][k]);
        down = down * passed[k] + source[k];
        net[k + 1] -= down;
      }
      net[levels] += up;
      for (int k = levels - 1; k >= 0; k--) {
        up = up * passed[k] + source[k];
        net[k] += up;
      }
    }
    for (int k = 0; k < levels; k++)
      heating[c][k] = net[k + 1] - net[k];
    outgoing[c] = net[0];
  }
}
