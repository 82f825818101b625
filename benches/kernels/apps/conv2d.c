// A 3x3 convolution layer with a bias, channels first.
//
// mini: batch=1 cin=3 cout=5 h=6 w=9
// small: batch=2 cin=5 cout=9 h=11 w=19
// medium: batch=2 cin=32 cout=32 h=28 w=28
// large: batch=8 cin=64 cout=64 h=56 w=56
// inputs: weight=signed

void conv2d(int batch, int cin, int cout, int h, int w, const float in[batch][cin][h + 2][w + 2],
            const float weight[cout][cin][3][3], const float bias[cout],
            float out[batch][cout][h][w]) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < cout; o++)
      for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
          float sum = bias[o];
          for (int c = 0; c < cin; c++)
            for (int ky = 0; ky < 3; ky++)
              for (int kx = 0; kx < 3; kx++)
                sum += in[b][c][y + ky][x + kx] * weight[o][c][ky][kx];
          out[b][o][y][x] = sum;
        }
}
