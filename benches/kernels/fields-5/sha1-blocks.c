// Hashing: folds one block into the SHA-1 state of each of many messages.
//
// mini: n=5
// large: n=12000
// inputs: state=0..4294967296

#include <stdint.h>

static inline uint32_t rotl(uint32_t x, int n) { return x << n | x >> (32 - n); }

void sha1_blocks(int n, const uint8_t block[n][64], uint32_t state[n][5]) {
  for (int m = 0; m < n; m++) {
    uint32_t w[80], *h = state[m];
    for (int t = 0; t < 16; t++) {
      const uint8_t *p = &block[m][4 * t];
      w[t] = (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3];
    }
    for (int t = 16; t < 80; t++)
      w[t] = rotl(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
    uint32_t a = h[0], b = h[1], c = h[2], d = h[3], e = h[4];
    for (int t = 0; t < 80; t++) {
      uint32_t next = rotl(a, 5) + e + w[t];
      if (t < 20)
        next += ((b & c) | (~b & d)) + 0x5a827999;
      else if (t < 40)
        next += (b ^ c ^ d) + 0x6ed9eba1;
      else if (t < 60)
        next += ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
      else
        next += (b ^ c ^ d) + 0xca62c1d6;
      e = d;
      d = c;
      c = rotl(b, 30);
      b = a;
      a = next;
    }
    h[0] += a;
    h[1] += b;
    h[2] += c;
    h[3] += d;
    h[4] += e;
  }
}
