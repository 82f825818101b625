// A finite impulse response filter.
//
// mini: n=45 taps=7
// small: n=700 taps=33
// medium: n=50000 taps=64
// large: n=2000000 taps=128
// inputs: x=signed
// shapes: x[n+taps] h[taps] y[n]

void fir(int n, int taps, const float *x, const float *h, float *y) {
  for (int i = 0; i < n; i++) {
    float sum = 0.0f;
    for (int t = 0; t < taps; t++)
      sum += h[t] * x[i + taps - 1 - t];
    y[i] = sum;
  }
}
