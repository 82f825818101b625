// Training: the gradients of batch normalisation, for its input, its scale and its shift.
//
// mini: batch=3 channels=5 area=13
// large: batch=16 channels=192 area=784
// inputs: x=-1..3 dy=-0.5..1 mean=0.8..1.2 inv_std=0.7..1 scale=0.5..1.5
// shapes: x[batch][channels][area] dy[batch][channels][area] dx[batch][channels][area]
// shapes: mean[channels] inv_std[channels] scale[channels] dscale[channels] dshift[channels]

#include <stddef.h>

void batch_norm_backward(int batch, int channels, int area, const float *x, const float *dy,
                         const float *mean, const float *inv_std, const float *scale, float *dx,
                         float *dscale, float *dshift) {
  float count = (float)batch * area;
  for (int c = 0; c < channels; c++) {
    float sum = 0, dot = 0;
    for (int n = 0; n < batch; n++) {
      size_t base = ((size_t)n * channels + c) * area;
      for (int i = 0; i < area; i++) {
        sum += dy[base + i];
        dot += dy[base + i] * (x[base + i] - mean[c]);
      }
    }
    dshift[c] = sum;
    dscale[c] = dot * inv_std[c];
    float slope = dot * inv_std[c] * inv_std[c] / count, gain = scale[c] * inv_std[c];
    for (int n = 0; n < batch; n++) {
      size_t base = ((size_t)n * channels + c) * area;
      for (int i = 0; i < area; i++)
        dx[base + i] = gain * (dy[base + i] - sum / count - (x[base + i] - mean[c]) * slope);
    }
  }
}
