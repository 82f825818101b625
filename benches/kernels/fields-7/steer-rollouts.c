// Control: rolls a car forward under sampled commands, and sums what each trajectory costs.
//
// mini: samples=7 horizon=11
// large: samples=1000 horizon=40
// inputs: dt=0.05 cruise=8 plan=-0.2..0.2 noise=-0.4..0.4 lane=2..4

#include <math.h>

#define WHEELBASE 2.7f

static float limit(float v, float most) { return fminf(fmaxf(v, -most), most); }

void steer_rollouts(int samples, int horizon, float dt, float cruise, const float plan[horizon][2],
                    const float noise[samples][horizon][2], const float lane[horizon],
                    float cost[samples], float reach[samples]) {
  for (int s = 0; s < samples; s++) {
    float x = 0, y = 0, heading = 0, speed = 5, sum = 0;
    for (int t = 0; t < horizon; t++) {
      float steer = limit(plan[t][0] + noise[s][t][0], 0.45f);
      float throttle = limit(plan[t][1] + noise[s][t][1], 0.5f);
      x += dt * speed * cosf(heading);
      y += dt * speed * sinf(heading);
      heading += dt * speed * steer / WHEELBASE;
      speed += dt * (6 * throttle - 0.01f * speed * speed);
      float off = fabsf(y - lane[t]);
      sum += off < 2 ? 0.5f * off * off : 2 * (off - 1);
      sum += 0.1f * (speed - cruise) * (speed - cruise) + 5 * steer * steer;
    }
    cost[s] = sum;
    reach[s] = x;
  }
}
