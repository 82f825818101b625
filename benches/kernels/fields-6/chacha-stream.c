// Cryptography: encrypts whole blocks of words with ChaCha20.
//
// mini: blocks=11 counter=1
// large: blocks=5000 counter=1
// inputs: key=0..4294967296 nonce=0..4294967296 plain=0..4294967296
// shapes: key[8] nonce[3] plain[blocks][16] cipher[blocks][16]

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ROTATE(v, n) ((v) << (n) | (v) >> (32 - (n)))
#define QUARTER(a, b, c, d)                                                                        \
  do {                                                                                             \
    x[a] += x[b], x[d] = ROTATE(x[d] ^ x[a], 16);                                                  \
    x[c] += x[d], x[b] = ROTATE(x[b] ^ x[c], 12);                                                  \
    x[a] += x[b], x[d] = ROTATE(x[d] ^ x[a], 8);                                                   \
    x[c] += x[d], x[b] = ROTATE(x[b] ^ x[c], 7);                                                   \
  } while (0)

void chacha_stream(size_t blocks, uint32_t counter, const uint32_t *key, const uint32_t *nonce,
                   const uint32_t *plain, uint32_t *cipher) {
  uint32_t state[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
  memcpy(state + 4, key, 8 * sizeof *key);
  state[12] = counter;
  memcpy(state + 13, nonce, 3 * sizeof *nonce);
  for (size_t b = 0; b < blocks; b++) {
    uint32_t x[16];
    memcpy(x, state, sizeof x);
    for (int round = 0; round < 20; round += 2) {
      QUARTER(0, 4, 8, 12);
      QUARTER(1, 5, 9, 13);
      QUARTER(2, 6, 10, 14);
      QUARTER(3, 7, 11, 15);
      QUARTER(0, 5, 10, 15);
      QUARTER(1, 6, 11, 12);
      QUARTER(2, 7, 8, 13);
      QUARTER(3, 4, 9, 14);
    }
    for (int i = 0; i < 16; i++)
      cipher[16 * b + i] = plain[16 * b + i] ^ (x[i] + state[i]);
    state[12]++;
  }
}
