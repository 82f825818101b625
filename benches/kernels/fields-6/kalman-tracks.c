// Statistics: filters many series with a Kalman model of level and slope, skipping the missing
// readings, which have a quality of 0.
//
// mini: series=11 steps=23
// large: series=400 steps=250
// inputs: drift=0.01 noise=0.25 quality=0..10
// shapes: reading[series][steps] quality[series][steps] level[series][steps] misfit[series]

#include <stdint.h>

void kalman_tracks(int series, int steps, double drift, double noise, const double *reading,
                   const uint8_t *quality, double *level, double *misfit) {
  for (int s = 0; s < series; s++) {
    double x[2] = {0, 0}, P[2][2] = {{10, 0}, {0, 10}};
    misfit[s] = 0;
    for (int t = 0; t < steps; t++) {
      x[0] += x[1];
      P[0][0] += 2 * P[0][1] + P[1][1] + drift / 3;
      P[0][1] += P[1][1] + drift / 2;
      P[1][0] = P[0][1];
      P[1][1] += drift;
      if (quality[s * steps + t]) {
        double error = reading[s * steps + t] - x[0], variance = P[0][0] + noise;
        double first[2] = {P[0][0], P[0][1]};
        for (int i = 0; i < 2; i++) {
          double gain = first[i] / variance;
          x[i] += gain * error;
          for (int j = 0; j < 2; j++)
            P[i][j] -= gain * first[j];
        }
        misfit[s] += error * error / variance;
      }
      level[s * steps + t] = x[0];
    }
  }
}
