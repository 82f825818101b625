// Two 3x3 convolution layers with a rectifier between them.
//
// mini: h=9 w=21
// small: h=70 w=150
// medium: h=1024 w=1024
// large: h=4096 w=4096
// inputs: in=signed first=signed second=signed

void two_convolutions(int h, int w, const float in[h + 4][w + 4], const float first[3][3],
                      const float second[3][3], float out[h][w]) {
  float hidden[h + 2][w + 2];
  for (int y = 0; y < h + 2; y++)
    for (int x = 0; x < w + 2; x++) {
      float sum = 0.0f;
      for (int ky = 0; ky < 3; ky++)
        for (int kx = 0; kx < 3; kx++)
          sum += first[ky][kx] * in[y + ky][x + kx];
      hidden[y][x] = sum > 0.0f ? sum : 0.0f;
    }
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0.0f;
      for (int ky = 0; ky < 3; ky++)
        for (int kx = 0; kx < 3; kx++)
          sum += second[ky][kx] * hidden[y + ky][x + kx];
      out[y][x] = sum;
    }
}
