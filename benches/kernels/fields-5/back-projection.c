// Imaging: smears the filtered projections of a parallel-beam scan back over a slice.
//
// mini: n=11 views=7
// large: n=128 views=120
// shapes: sinogram[views][2*n+2] slice[n][n]

#include <math.h>

void back_projection(int n, int views, const float *sinogram, float *slice) {
  float centre = 0.5f * (n - 1);
  for (int i = 0; i < n * n; i++)
    slice[i] = 0;
  for (int v = 0; v < views; v++) {
    const float *line = sinogram + v * (2 * n + 2);
    float c = cos(M_PI * v / views), s = sin(M_PI * v / views);
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        float t = (x - centre) * c + (y - centre) * s + n;
        int bin = (int)t;
        slice[y * n + x] += line[bin] + (t - bin) * (line[bin + 1] - line[bin]);
      }
  }
}
