// Power grids: the real and reactive power left over at each bus, given its voltage and phase.
//
// mini: buses=11 lines=19
// large: buses=30000 lines=48000
// inputs: from=0..buses to=0..buses resistance=0.005..0.05 reactance=0.05..0.3 charging=0..0.05
// inputs: volts=0.95..1.05 phase=-0.3..0.3 injected=signed
// shapes: from[lines] to[lines] resistance[lines] reactance[lines] charging[lines] volts[buses]
// shapes: phase[buses] injected[buses][2] dp[buses] dq[buses]

#include <math.h>

struct admittance {
  double g, b;
};

static struct admittance invert(double r, double x) {
  double square = r * r + x * x;
  struct admittance y = {r / square, -x / square};
  return y;
}

void power_mismatch(int buses, int lines, const int *from, const int *to, const double *resistance,
                    const double *reactance, const double *charging, const double *volts,
                    const double *phase, const double *injected, double *dp, double *dq) {
  for (int i = 0; i < buses; i++) {
    dp[i] = injected[2 * i];
    dq[i] = injected[2 * i + 1];
  }
  for (int l = 0; l < lines; l++) {
    int i = from[l], j = to[l];
    struct admittance y = invert(resistance[l], reactance[l]);
    double vi = volts[i], vj = volts[j], shunt = y.b + charging[l] / 2;
    double c = vi * vj * cos(phase[i] - phase[j]), s = vi * vj * sin(phase[i] - phase[j]);
    dp[i] -= y.g * (vi * vi - c) - y.b * s;
    dq[i] -= -shunt * vi * vi + y.b * c - y.g * s;
    dp[j] -= y.g * (vj * vj - c) + y.b * s;
    dq[j] -= -shunt * vj * vj + y.b * c + y.g * s;
  }
}
