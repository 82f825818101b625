// Cryptography: absorbs whole blocks of each message into Poly1305, on five limbs of 26 bits.
//
// mini: messages=3 blocks=5
// large: messages=1000 blocks=64
// inputs: word=0..4294967296 key=0..67108864
// shapes: word[messages][blocks][4] key[messages][5] state[messages][5]

#include <stdint.h>

#define MASK 0x3ffffffu

void poly1305_tags(int messages, int blocks, const uint32_t *word, const uint32_t *key,
                   uint32_t *state) {
  for (int m = 0; m < messages; m++) {
    const uint32_t *r = key + 5 * m;
    uint32_t h[5] = {0};
    for (int b = 0; b < blocks; b++, word += 4) {
      h[0] += word[0] & MASK;
      h[1] += (word[0] >> 26 | word[1] << 6) & MASK;
      h[2] += (word[1] >> 20 | word[2] << 12) & MASK;
      h[3] += (word[2] >> 14 | word[3] << 18) & MASK;
      h[4] += word[3] >> 8 | 1u << 24;
      uint64_t d[5] = {0}, carry = 0;
      for (int i = 0; i < 5; i++)
        for (int j = 0; j < 5; j++)
          d[i] += (uint64_t)h[j] * (j <= i ? r[i - j] : 5 * r[i + 5 - j]);
      for (int i = 0; i < 5; i++) {
        carry += d[i];
        h[i] = carry & MASK;
        carry >>= 26;
      }
      carry = h[0] + 5 * carry;
      h[0] = carry & MASK;
      h[1] += carry >> 26;
    }
    for (int i = 0; i < 5; i++)
      state[5 * m + i] = h[i];
  }
}
