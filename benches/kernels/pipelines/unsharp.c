// An unsharp mask: adds back what a separable 5x5 blur takes away.
//
// mini: h=9 w=21
// small: h=70 w=150
// medium: h=1024 w=1024
// large: h=4096 w=4096
// inputs: amount=1.5

void unsharp(int h, int w, float amount, const float in[h + 4][w + 4], float out[h][w]) {
  float across[h + 4][w], blurred[h][w], sharp[h][w];
  for (int y = 0; y < h + 4; y++)
    for (int x = 0; x < w; x++)
      across[y][x] = 0.0625f * (in[y][x] + 4.0f * in[y][x + 1] + 6.0f * in[y][x + 2] +
                                4.0f * in[y][x + 3] + in[y][x + 4]);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      blurred[y][x] = 0.0625f * (across[y][x] + 4.0f * across[y + 1][x] + 6.0f * across[y + 2][x] +
                                 4.0f * across[y + 3][x] + across[y + 4][x]);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      sharp[y][x] = in[y + 2][x + 2] + amount * (in[y + 2][x + 2] - blurred[y][x]);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y][x] = sharp[y][x] < 0.0f ? 0.0f : sharp[y][x] > 1.0f ? 1.0f : sharp[y][x];
}
