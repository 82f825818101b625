// Many independent instances that share no operand: what one costs on a busy device.
//
// mini: n=4096
// small: n=262144
// medium: n=4194304
// large: n=33554432

void stream(int n, float a[n], const float b[n]) {
  for (int i = 0; i < n; i++)
    a[i] = a[i] * 0.5f + b[i];
}
