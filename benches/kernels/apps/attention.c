// Scaled dot-product attention for several heads.
//
// mini: heads=2 len=9 dim=5
// small: heads=3 len=35 dim=18
// medium: heads=4 len=128 dim=64
// large: heads=12 len=512 dim=64
// inputs: Q=signed K=signed

#include <math.h>

void attention(int heads, int len, int dim, const float Q[heads][len][dim],
               const float K[heads][len][dim], const float V[heads][len][dim],
               float out[heads][len][dim]) {
  float scale = 1.0f / sqrtf((float)dim);
  float score[len];
  for (int h = 0; h < heads; h++)
    for (int i = 0; i < len; i++) {
      float largest = -INFINITY;
      for (int j = 0; j < len; j++) {
        float dot = 0.0f;
        for (int d = 0; d < dim; d++)
          dot += Q[h][i][d] * K[h][j][d];
        score[j] = dot * scale;
        if (score[j] > largest)
          largest = score[j];
      }
      float sum = 0.0f;
      for (int j = 0; j < len; j++) {
        score[j] = expf(score[j] - largest);
        sum += score[j];
      }
      for (int d = 0; d < dim; d++) {
        float value = 0.0f;
        for (int j = 0; j < len; j++)
          value += score[j] * V[h][j][d];
        out[h][i][d] = value / sum;
      }
    }
}
