// Turns interleaved 8-bit red, green and blue into brightness.
//
// mini: height=9 width=21
// small: height=37 width=150
// medium: height=480 width=640
// large: height=3000 width=4000
// shapes: rgb[height][width][3] gray[height][width]

#include <stddef.h>
#include <stdint.h>

void grayscale(size_t height, size_t width, const uint8_t *rgb, uint8_t *gray) {
  for (size_t y = 0; y < height; y++)
    for (size_t x = 0; x < width; x++) {
      const uint8_t *pixel = rgb + 3 * (y * width + x);
      gray[y * width + x] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2] + 128) >> 8;
    }
}
