// One time step of bodies that all attract each other.
//
// mini: n=19
// small: n=130
// medium: n=1500
// large: n=10000
// inputs: dt=0.01 mass=small

#include <math.h>

void n_body(int n, float dt, float pos[n][3], float vel[n][3], const float mass[n]) {
  for (int i = 0; i < n; i++) {
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int j = 0; j < n; j++) {
      float dx = pos[j][0] - pos[i][0];
      float dy = pos[j][1] - pos[i][1];
      float dz = pos[j][2] - pos[i][2];
      float squared = dx * dx + dy * dy + dz * dz + 0.01f;
      float pull = mass[j] / (squared * sqrtf(squared));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    vel[i][0] += dt * ax;
    vel[i][1] += dt * ay;
    vel[i][2] += dt * az;
  }
  for (int i = 0; i < n; i++)
    for (int d = 0; d < 3; d++)
      pos[i][d] += dt * vel[i][d];
}
