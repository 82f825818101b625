// Graphics: blends round Gaussian splats into an image, from front to back.
//
// mini: height=13 width=19 splats=7
// large: height=240 width=320 splats=700
// inputs: cx=0..width cy=0..height radius=2..13 opacity=0.05..0.8

#include <math.h>

void blend_splats(int height, int width, int splats, const int cx[splats], const int cy[splats],
                  const int radius[splats], const float opacity[splats],
                  const float colour[splats][3], float image[height][width][3],
                  float clear[height][width]) {
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      image[y][x][0] = image[y][x][1] = image[y][x][2] = 0;
      clear[y][x] = 1;
    }
  }
  for (int s = 0; s < splats; s++) {
    int r = radius[s];
    int top = cy[s] > r ? cy[s] - r : 0, bottom = cy[s] + r < height ? cy[s] + r : height - 1;
    int left = cx[s] > r ? cx[s] - r : 0, right = cx[s] + r < width ? cx[s] + r : width - 1;
    float falloff = -4.5f / (r * r);
    for (int y = top; y <= bottom; y++) {
      for (int x = left; x <= right; x++) {
        float dx = x - cx[s], dy = y - cy[s];
        float alpha = opacity[s] * expf(falloff * (dx * dx + dy * dy));
        for (int c = 0; c < 3; c++)
          image[y][x][c] += clear[y][x] * alpha * colour[s][c];
        clear[y][x] *= 1 - alpha;
      }
    }
  }
}
