// Text: converts UTF-16 to UTF-8, replacing any surrogate that has no partner.
//
// mini: n=113
// large: n=200000
// inputs: in=0..65536
// shapes: in[n] out[n][3] length[1]

#include <stddef.h>
#include <stdint.h>

void encode_utf8(size_t n, const uint16_t *in, uint8_t *out, int64_t *length) {
  size_t i = 0, o = 0;
  while (i < n) {
    uint32_t c = in[i++];
    if (c >= 0xd800 && c < 0xe000) {
      if (c < 0xdc00 && i < n && (in[i] & 0xfc00) == 0xdc00)
        c = 0x10000 + ((c - 0xd800) << 10) + (in[i++] - 0xdc00);
      else
        c = 0xfffd;
    }
    if (c < 0x80) {
      out[o++] = c;
    } else if (c < 0x800) {
      out[o++] = 0xc0 | c >> 6;
      out[o++] = 0x80 | (c & 63);
    } else if (c < 0x10000) {
      out[o++] = 0xe0 | c >> 12;
      out[o++] = 0x80 | (c >> 6 & 63);
      out[o++] = 0x80 | (c & 63);
    } else {
      out[o++] = 0xf0 | c >> 18;
      out[o++] = 0x80 | (c >> 12 & 63);
      out[o++] = 0x80 | (c >> 6 & 63);
      out[o++] = 0x80 | (c & 63);
    }
  }
  *length = o;
}
