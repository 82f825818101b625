// Text: writes strings as JSON does, in quotes and with their special characters escaped.
//
// mini: strings=7 n=23
// large: strings=20000 n=64
// inputs: text=30..127 length=0..n+1
// shapes: text[strings][n] length[strings] out[6*strings*n+2*strings] end[strings]

#include <stddef.h>
#include <stdint.h>

static const char digits[] = "0123456789abcdef";

void escape_json(size_t strings, size_t n, const char *text, const uint16_t *length, char *out,
                 uint32_t *end) {
  char *p = out;
  for (size_t s = 0; s < strings; s++) {
    *p++ = '"';
    for (size_t i = 0; i < length[s]; i++) {
      unsigned char c = text[s * n + i];
      if (c == '"' || c == '\\') {
        *p++ = '\\';
        *p++ = c;
      } else if (c < 0x20) {
        *p++ = '\\';
        *p++ = 'u';
        *p++ = '0';
        *p++ = '0';
        *p++ = digits[c >> 4];
        *p++ = digits[c & 15];
      } else {
        *p++ = c;
      }
    }
    *p++ = '"';
    end[s] = p - out;
  }
}
