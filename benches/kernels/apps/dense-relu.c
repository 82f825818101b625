// A fully connected layer with a bias and a rectifier.
//
// mini: batch=5 inputs=19 outputs=11
// small: batch=21 inputs=70 outputs=50
// medium: batch=128 inputs=256 outputs=256
// large: batch=512 inputs=1024 outputs=1024
// inputs: weight=signed
// shapes: x[batch][inputs] weight[outputs][inputs] bias[outputs] y[batch][outputs]

#include <stddef.h>

void dense_relu(size_t batch, size_t inputs, size_t outputs, const float *x, const float *weight,
                const float *bias, float *y) {
  for (size_t b = 0; b < batch; b++)
    for (size_t o = 0; o < outputs; o++) {
      float sum = 0.0f;
      for (size_t i = 0; i < inputs; i++)
        sum += x[b * inputs + i] * weight[o * inputs + i];
      sum += bias[o];
      y[b * outputs + o] = sum > 0.0f ? sum : 0.0f;
    }
}
