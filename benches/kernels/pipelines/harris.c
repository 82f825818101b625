// Harris's corner detector.
//
// mini: h=9 w=21
// small: h=70 w=150
// medium: h=1024 w=1024
// large: h=4096 w=4096

void harris(int h, int w, const float in[h + 4][w + 4], float out[h][w]) {
  float gx[h + 2][w + 2], gy[h + 2][w + 2];
  float gxx[h + 2][w + 2], gyy[h + 2][w + 2], gxy[h + 2][w + 2];
  float sxx[h][w], syy[h][w], sxy[h][w];
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w + 2; x++) {
      gx[y][x] = 0.125f * (in[y][x + 2] - in[y][x] + 2.0f * (in[y + 1][x + 2] - in[y + 1][x]) +
                           in[y + 2][x + 2] - in[y + 2][x]);
      gy[y][x] = 0.125f * (in[y + 2][x] - in[y][x] + 2.0f * (in[y + 2][x + 1] - in[y][x + 1]) +
                           in[y + 2][x + 2] - in[y][x + 2]);
    }
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w + 2; x++) {
      gxx[y][x] = gx[y][x] * gx[y][x];
      gyy[y][x] = gy[y][x] * gy[y][x];
      gxy[y][x] = gx[y][x] * gy[y][x];
    }
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      sxx[y][x] = gxx[y][x] + gxx[y][x + 1] + gxx[y][x + 2] +
                  gxx[y + 1][x] + gxx[y + 1][x + 1] + gxx[y + 1][x + 2] +
                  gxx[y + 2][x] + gxx[y + 2][x + 1] + gxx[y + 2][x + 2];
      syy[y][x] = gyy[y][x] + gyy[y][x + 1] + gyy[y][x + 2] +
                  gyy[y + 1][x] + gyy[y + 1][x + 1] + gyy[y + 1][x + 2] +
                  gyy[y + 2][x] + gyy[y + 2][x + 1] + gyy[y + 2][x + 2];
      sxy[y][x] = gxy[y][x] + gxy[y][x + 1] + gxy[y][x + 2] +
                  gxy[y + 1][x] + gxy[y + 1][x + 1] + gxy[y + 1][x + 2] +
                  gxy[y + 2][x] + gxy[y + 2][x + 1] + gxy[y + 2][x + 2];
    }
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float determinant = sxx[y][x] * syy[y][x] - sxy[y][x] * sxy[y][x];
      float trace = sxx[y][x] + syy[y][x];
      out[y][x] = determinant - 0.04f * trace * trace;
    }
}
