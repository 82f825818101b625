// Graphics: blends each pixel with its history, clamped to the colours around it in this frame.
//
// mini: height=7 width=11
// large: height=360 width=480
// inputs: blend=0.1 motion=-4..5 frame=0..2 history=0..2

static int clampi(int v, int low, int high) { return v < low ? low : v > high ? high : v; }
static float minf(float a, float b) { return a < b ? a : b; }
static float maxf(float a, float b) { return a > b ? a : b; }

void temporal_resolve(int height, int width, float blend, const float frame[height][width][3],
                      const float history[height][width][3], const int motion[height][width][2],
                      float out[height][width][3]) {
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      float low[3], high[3];
      for (int c = 0; c < 3; c++)
        low[c] = high[c] = frame[y][x][c];
      for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
          const float *p = frame[clampi(y + dy, 0, height - 1)][clampi(x + dx, 0, width - 1)];
          for (int c = 0; c < 3; c++) {
            low[c] = minf(low[c], p[c]);
            high[c] = maxf(high[c], p[c]);
          }
        }
      }
      int px = x - motion[y][x][0], py = y - motion[y][x][1];
      int visible = px >= 0 && px < width && py >= 0 && py < height;
      for (int c = 0; c < 3; c++) {
        float now = frame[y][x][c];
        float old = visible ? minf(maxf(history[py][px][c], low[c]), high[c]) : now;
        out[y][x][c] = old + blend * (now - old);
      }
    }
  }
}
