// Finance: the distribution of a loan book's losses, built a loan at a time in each scenario.
//
// mini: scenarios=3 loans=7 buckets=31
// large: scenarios=40 loans=150 buckets=640
// inputs: stress=0.2..4 hazard=0.005..0.08 exposure=1..5
// shapes: stress[scenarios] chance[scenarios] hazard[loans] exposure[loans] loss[buckets]

#include <math.h>
#include <stdlib.h>

void credit_losses(int scenarios, int loans, int buckets, const double *stress,
                   const double *chance, const double *hazard, const int *exposure, double *loss) {
  double *given = malloc(buckets * sizeof(double));
  for (int b = 0; b < buckets; b++)
    loss[b] = 0;
  for (int s = 0; s < scenarios; s++) {
    for (int b = 0; b < buckets; b++)
      given[b] = b == 0;
    int worst = 0;
    for (int l = 0; l < loans; l++) {
      double survives = exp(-hazard[l] * stress[s]);
      int units = exposure[l];
      worst = worst + units < buckets ? worst + units : buckets - 1;
      for (int b = worst; b >= units; b--)
        given[b] = given[b] * survives + given[b - units] * (1 - survives);
      for (int b = 0; b < units; b++)
        given[b] *= survives;
    }
    for (int b = 0; b <= worst; b++)
      loss[b] += chance[s] * given[b];
  }
  free(given);
}
