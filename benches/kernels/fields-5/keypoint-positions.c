// Inference: the expected position of each joint in a pose network's heat map, and its spread.
//
// mini: joints=3 h=9 w=13
// large: joints=170 h=64 w=48
// inputs: heat=-3..3 sharpness=1.5

#include <math.h>

void keypoint_positions(int joints, int h, int w, float sharpness, const float heat[joints][h][w],
                        float position[joints][2], float spread[joints]) {
  for (int j = 0; j < joints; j++) {
    float mass = 0, mx = 0, my = 0, squares = 0;
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float p = expf(sharpness * heat[j][y][x]);
        float u = (x + 0.5f) / w, v = (y + 0.5f) / h;
        mass += p;
        mx += p * u;
        my += p * v;
        squares += p * ((u - 0.5f) * (u - 0.5f) + (v - 0.5f) * (v - 0.5f));
      }
    position[j][0] = mx / mass;
    position[j][1] = my / mass;
    spread[j] = sqrtf(squares / mass);
  }
}
