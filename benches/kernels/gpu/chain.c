// A few invocations, in each of which every step waits for the one before: what a step costs.
//
// mini: steps=100 n=64
// small: steps=1000 n=64
// medium: steps=10000 n=64
// large: steps=50000 n=64

void chain(int steps, int n, float s[n], const float a[steps][n]) {
  for (int i = 0; i < n; i++)
    for (int t = 0; t < steps; t++)
      s[i] = s[i] * 0.5f + a[t][i];
}
