// Normalises each row to mean 0 and variance 1, then scales and shifts it.
//
// mini: rows=5 dim=19
// small: rows=37 dim=130
// medium: rows=512 dim=384
// large: rows=8192 dim=768

#include <math.h>

void layer_norm(int rows, int dim, const float x[rows][dim], const float gain[dim],
                const float shift[dim], float y[rows][dim]) {
  for (int r = 0; r < rows; r++) {
    float mean = 0.0f;
    for (int i = 0; i < dim; i++)
      mean += x[r][i];
    mean /= dim;
    float variance = 0.0f;
    for (int i = 0; i < dim; i++) {
      float d = x[r][i] - mean;
      variance += d * d;
    }
    float scale = 1.0f / sqrtf(variance / dim + 1e-5f);
    for (int i = 0; i < dim; i++)
      y[r][i] = (x[r][i] - mean) * scale * gain[i] + shift[i];
  }
}
