// Finance: evolves the forward rates of a LIBOR market model of one factor, along each path.
//
// mini: paths=5 tenors=11
// large: paths=400 tenors=40
// inputs: initial=0.02..0.05 volatility=0.1..0.3 shock=-1.7..1.7 accrual=0.25
// shapes: initial[tenors] volatility[tenors] shock[paths][tenors] rates[paths][tenors]

#include <math.h>

void forward_rates(int paths, int tenors, double accrual, const double *initial,
                   const double *volatility, const double *shock, double *rates) {
  for (int p = 0; p < paths; p++) {
    double *rate = rates + p * tenors;
    for (int i = 0; i < tenors; i++)
      rate[i] = initial[i];
    for (int t = 0; t < tenors - 1; t++) {
      double dw = sqrt(accrual) * shock[p * tenors + t], drift = 0;
      for (int i = t + 1; i < tenors; i++) {
        double sigma = volatility[i - t - 1];
        drift += sigma * accrual * rate[i] / (1 + accrual * rate[i]);
        rate[i] *= exp(sigma * ((drift - 0.5 * sigma) * accrual + dw));
      }
    }
  }
}
