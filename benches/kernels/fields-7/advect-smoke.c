// Fluids: moves smoke by tracing each cell back along the wind, and interpolating there.
//
// mini: nz=5 ny=7 nx=9
// large: nz=40 ny=56 nx=64
// inputs: dt=1.7 fade=0.99 u=signed v=signed w=signed density=0.5..1
// shapes: u[nz][ny][nx] v[nz][ny][nx] w[nz][ny][nx] density[nz][ny][nx] next[nz][ny][nx]

static float mix(float a, float b, float t) { return a + t * (b - a); }

static float inside(float x, int n) { return x < 0.5f ? 0.5f : x > n - 1.5f ? n - 1.5f : x; }

void advect_smoke(int nz, int ny, int nx, float dt, float fade, const float *u, const float *v,
                  const float *w, const float *density, float *next) {
  for (int k = 0; k < nz; k++) {
    for (int j = 0; j < ny; j++) {
      for (int i = 0; i < nx; i++) {
        int cell = (k * ny + j) * nx + i;
        float x = inside(i - dt * u[cell], nx);
        float y = inside(j - dt * v[cell], ny);
        float z = inside(k - dt * w[cell], nz);
        int i0 = (int)x, j0 = (int)y, k0 = (int)z;
        float s = x - i0, t = y - j0;
        const float *lo = density + (k0 * ny + j0) * nx + i0, *hi = lo + ny * nx;
        float below = mix(mix(lo[0], lo[1], s), mix(lo[nx], lo[nx + 1], s), t);
        float above = mix(mix(hi[0], hi[1], s), mix(hi[nx], hi[nx + 1], s), t);
        next[cell] = fade * mix(below, above, z - k0);
      }
    }
  }
}
