// Training: one step of Adam with weight decay, after clipping the gradient by its norm.
//
// mini: n=37 step=3
// large: n=300000 step=200
// inputs: rate=0.001 decay=0.01 max_norm=1.5 gradient=signed mean=signed square=0.1..1
// shapes: gradient[n] mean[n] square[n] weight[n]

#include <math.h>
#include <stddef.h>

#define BETA1 0.9f
#define BETA2 0.99f

void adam_step(size_t n, int step, float rate, float decay, float max_norm, const float *gradient,
               float *mean, float *square, float *weight) {
  double total = 0;
  for (size_t i = 0; i < n; i++)
    total += (double)gradient[i] * gradient[i];
  float norm = sqrt(total);
  float clip = norm > max_norm ? max_norm / norm : 1.0f;
  float bias1 = 1 - powf(BETA1, step), bias2 = 1 - powf(BETA2, step);
  for (size_t i = 0; i < n; i++) {
    float g = gradient[i] * clip;
    mean[i] = BETA1 * mean[i] + (1 - BETA1) * g;
    square[i] = BETA2 * square[i] + (1 - BETA2) * g * g;
    weight[i] -= rate * (mean[i] / bias1 / (sqrtf(square[i] / bias2) + 1e-8f) + decay * weight[i]);
  }
}
