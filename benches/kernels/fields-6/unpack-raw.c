// Imaging: unpacks a sensor's 10-bit rows (four pixels in five bytes), takes off the black
// level and applies the white balance.
//
// mini: height=5 groups=19 black=64
// large: height=720 groups=320 black=64
// inputs: gain=256..640
// shapes: packed[height][groups][5] gain[2][2] image[height][groups][4]

#include <stdint.h>

void unpack_raw(int height, int groups, int black, const uint8_t *packed, const uint16_t *gain,
                uint16_t *image) {
  for (int y = 0; y < height; y++) {
    const uint8_t *src = packed + y * groups * 5;
    const uint16_t *g = gain + (y & 1) * 2;
    uint16_t *dst = image + y * groups * 4;
    for (int x = 0; x < groups; x++, src += 5) {
      for (int k = 0; k < 4; k++) {
        int v = (src[k] << 2 | (src[4] >> 2 * k & 3)) - black;
        if (v < 0)
          v = 0;
        v = (v * g[k & 1] + 128) >> 8;
        *dst++ = v > 1023 ? 1023 : v;
      }
    }
  }
}
