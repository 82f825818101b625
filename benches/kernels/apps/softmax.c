// The softmax of each row.
//
// mini: rows=5 cols=19
// small: rows=37 cols=130
// medium: rows=512 cols=500
// large: rows=4096 cols=2000
// inputs: x=signed
// shapes: x[rows][cols] y[rows][cols]

#include <math.h>

void softmax(int rows, int cols, const float *x, float *y) {
  for (int r = 0; r < rows; r++) {
    const float *in = x + r * cols;
    float *out = y + r * cols;
    float largest = -INFINITY;
    for (int c = 0; c < cols; c++)
      largest = fmaxf(largest, in[c]);
    float sum = 0.0f;
    for (int c = 0; c < cols; c++) {
      out[c] = expf(in[c] - largest);
      sum += out[c];
    }
    for (int c = 0; c < cols; c++)
      out[c] /= sum;
  }
}
