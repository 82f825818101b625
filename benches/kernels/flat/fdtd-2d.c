// Maxwell's equations by finite differences in the time domain.
//
// mini: tmax=20 nx=20 ny=30
// small: tmax=40 nx=60 ny=80
// medium: tmax=100 nx=200 ny=240
// large: tmax=500 nx=1000 ny=1200
// shapes: ex[nx][ny] ey[nx][ny] hz[nx][ny] _fict_[tmax]

#include <stddef.h>

void kernel_fdtd_2d(size_t tmax, size_t nx, size_t ny, double *ex, double *ey, double *hz,
                    double *_fict_) {
  for (size_t t = 0; t < tmax; t++) {
    for (size_t j = 0; j < ny; j++)
      ey[j] = _fict_[t];
    for (size_t i = 1; i < nx; i++)
      for (size_t j = 0; j < ny; j++)
        ey[i * ny + j] = ey[i * ny + j] - 0.5 * (hz[i * ny + j] - hz[(i - 1) * ny + j]);
    for (size_t i = 0; i < nx; i++)
      for (size_t j = 1; j < ny; j++)
        ex[i * ny + j] = ex[i * ny + j] - 0.5 * (hz[i * ny + j] - hz[i * ny + j - 1]);
    for (size_t i = 0; i < nx - 1; i++)
      for (size_t j = 0; j < ny - 1; j++)
        hz[i * ny + j] = hz[i * ny + j] - 0.7 * (ex[i * ny + j + 1] - ex[i * ny + j] +
            ey[(i + 1) * ny + j] - ey[i * ny + j]);
  }
}
