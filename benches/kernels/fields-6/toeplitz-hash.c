// Networking: steers each packet to a queue by the Toeplitz hash of its addresses and ports.
//
// mini: packets=37
// large: packets=4000
// inputs: table=0..16
// shapes: tuple[packets][12] key[16] table[128] hash[packets] queue[packets]

#include <stdint.h>

void toeplitz_hash(int packets, const uint8_t *tuple, const uint8_t *key, const uint8_t *table,
                   uint32_t *hash, uint8_t *queue) {
  for (int p = 0; p < packets; p++) {
    uint32_t window = (uint32_t)key[0] << 24 | key[1] << 16 | key[2] << 8 | key[3];
    uint32_t h = 0;
    for (int i = 0; i < 12; i++) {
      for (int bit = 7; bit >= 0; bit--) {
        if (tuple[12 * p + i] & (1 << bit))
          h ^= window;
        window = window << 1 | (key[i + 4] >> bit & 1);
      }
    }
    hash[p] = h;
    queue[p] = table[h & 127];
  }
}
