// Codecs: writes each byte's prefix code to a bit stream, low bits first.
//
// mini: n=157 room=240
// large: n=200000 room=300004
// inputs: code=0..4096 length=2..13
// shapes: text[n] code[256] length[256] out[room] written[1]

#include <stddef.h>
#include <stdint.h>

void huffman_pack(size_t n, size_t room, const uint8_t *text, const uint16_t *code,
                  const uint8_t *length, uint8_t *out, uint32_t *written) {
  uint64_t pending = 0;
  unsigned bits = 0;
  size_t at = 0;
  for (size_t i = 0; i < n && at + 2 < room; i++) {
    unsigned len = length[text[i]];
    pending |= (uint64_t)(code[text[i]] & ((1u << len) - 1)) << bits;
    bits += len;
    while (bits >= 8) {
      out[at++] = (uint8_t)pending;
      pending >>= 8;
      bits -= 8;
    }
  }
  if (bits)
    out[at++] = (uint8_t)pending;
  *written = (uint32_t)at;
}
