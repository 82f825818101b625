// Two dispatches of almost no work in each step: what a dispatch costs.
//
// mini: steps=20 n=256
// small: steps=200 n=256
// medium: steps=1000 n=256
// large: steps=5000 n=256

void dispatches(int steps, int n, float a[n], float b[n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      b[i] = a[n - 1 - i];
    for (int i = 0; i < n; i++)
      a[i] = b[i] * 0.5f + b[n - 1 - i] * 0.5f;
  }
}
