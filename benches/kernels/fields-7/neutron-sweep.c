// Transport: sweeps neutrons across a grid along each direction, and sums the scalar flux.
//
// mini: ny=7 nx=11 angles=5
// large: ny=160 nx=160 angles=24
// inputs: spacing=0.25 mu=0.1..1 eta=0.1..1 sigma=0.5..2

void neutron_sweep(int ny, int nx, int angles, double spacing, const double mu[angles],
                   const double eta[angles], const double weight[angles],
                   const double sigma[ny][nx], const double source[ny][nx], double flux[ny][nx]) {
  double from_south[nx][angles], from_west[angles];
  for (int i = 0; i < nx; i++)
    for (int a = 0; a < angles; a++)
      from_south[i][a] = 0;
  for (int j = 0; j < ny; j++) {
    for (int a = 0; a < angles; a++)
      from_west[a] = 0;
    for (int i = 0; i < nx; i++) {
      double sum = 0;
      for (int a = 0; a < angles; a++) {
        double cx = 2 * mu[a] / spacing, cy = 2 * eta[a] / spacing;
        double psi = (source[j][i] + cx * from_west[a] + cy * from_south[i][a]) /
                     (sigma[j][i] + cx + cy);
        double east = 2 * psi - from_west[a], north = 2 * psi - from_south[i][a];
        from_west[a] = east > 0 ? east : 0;
        from_south[i][a] = north > 0 ? north : 0;
        sum += weight[a] * psi;
      }
      flux[j][i] = sum;
    }
  }
}
