// A separable 3x3 box blur.
//
// mini: h=9 w=21
// small: h=70 w=150
// medium: h=1024 w=1024
// large: h=4096 w=4096

void blur(int h, int w, const float in[h + 2][w + 2], float out[h][w]) {
  float across[h + 2][w];
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w; x++)
      across[y][x] = (in[y][x] + in[y][x + 1] + in[y][x + 2]) / 3.0f;
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y][x] = (across[y][x] + across[y + 1][x] + across[y + 2][x]) / 3.0f;
}
