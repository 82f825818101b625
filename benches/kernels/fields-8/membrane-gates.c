// Neuroscience: advances the voltage and the channels of neurons, by Hodgkin and Huxley's model.
//
// mini: cells=13 steps=5
// large: cells=6000 steps=20
// inputs: dt=0.025 current=0..10 v=-75..-45 m=0.03..0.1 h=0.4..0.7 n=0.25..0.4
// shapes: current[cells] v[cells] m[cells] h[cells] n[cells]

#include <math.h>

static double ramp(double x, double width) {
  return fabs(x / width) < 1e-4 ? width + x / 2 : x / (1 - exp(-x / width));
}

static void relax(double *gate, double opening, double closing, double dt) {
  double rate = opening + closing;
  *gate += (1 - exp(-dt * rate)) * (opening / rate - *gate);
}

void membrane_gates(int cells, int steps, double dt, const double *current, double *v, double *m,
                    double *h, double *n) {
  const double g_na = 120, g_k = 36, g_leak = 0.3, e_na = 50, e_k = -77, e_leak = -54.4;
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < cells; i++) {
      double u = v[i];
      relax(&m[i], 0.1 * ramp(u + 40, 10), 4 * exp(-(u + 65) / 18), dt);
      relax(&h[i], 0.07 * exp(-(u + 65) / 20), 1 / (1 + exp(-(u + 35) / 10)), dt);
      relax(&n[i], 0.01 * ramp(u + 55, 10), 0.125 * exp(-(u + 65) / 80), dt);
      double sodium = g_na * m[i] * m[i] * m[i] * h[i];
      double potassium = g_k * n[i] * n[i] * n[i] * n[i];
      double drive = current[i] + sodium * e_na + potassium * e_k + g_leak * e_leak;
      v[i] = (u + dt * drive) / (1 + dt * (sodium + potassium + g_leak));
    }
  }
}
