// The wave equation on a membrane whose stiffness varies.
//
// mini: steps=5 ny=9 nx=21
// small: steps=12 ny=37 nx=70
// medium: steps=50 ny=300 nx=400
// large: steps=100 ny=2000 nx=2000

void wave(int steps, int ny, int nx, const float stiffness[ny][nx], float u[ny][nx],
          float v[ny][nx]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++) {
        float laplacian = u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4.0f * u[y][x];
        v[y][x] += 0.5f * stiffness[y][x] * laplacian;
      }
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++)
        u[y][x] += 0.5f * v[y][x];
  }
}
