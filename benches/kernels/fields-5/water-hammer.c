// CFD: the surge in a pipe after its valve shuts, by the method of characteristics.
//
// mini: n=37 steps=9
// large: n=2000 steps=800
// inputs: impedance=120 friction=0.02 reservoir=100 head=99..101 flow=0.19..0.21

#include <math.h>

void water_hammer(int n, int steps, double impedance, double friction, double reservoir,
                  double head[n], double flow[n], double highest[n]) {
  double plus[n], minus[n];
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) {
      double drive = flow[i] * (impedance - friction * fabs(flow[i]));
      plus[i] = head[i] + drive;
      minus[i] = head[i] - drive;
    }
    for (int i = 1; i < n - 1; i++) {
      head[i] = 0.5 * (plus[i - 1] + minus[i + 1]);
      flow[i] = (plus[i - 1] - minus[i + 1]) / (2 * impedance);
    }
    head[0] = reservoir;
    flow[0] = (reservoir - minus[1]) / impedance;
    head[n - 1] = plus[n - 2];
    flow[n - 1] = 0;
    for (int i = 0; i < n; i++)
      if (head[i] > highest[i])
        highest[i] = head[i];
  }
}
