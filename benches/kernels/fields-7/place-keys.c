// Hashing: sends each key to the live server that gives it the highest hash, and counts loads.
//
// mini: keys=19 servers=7
// large: keys=12000 servers=48
// inputs: key=0..9000000000000000 seed=0..9000000000000000 health=0..16
// shapes: key[keys] seed[servers] health[servers] owner[keys] load[servers]

#include <stdint.h>

static inline uint64_t scramble(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15u;
  x = (x ^ x >> 29) * 0xd1342543de82ef95u;
  return x ^ x >> 32;
}

void place_keys(int keys, int servers, const uint64_t *key, const uint64_t *seed,
                const uint8_t *health, int *owner, int *load) {
  for (int s = 0; s < servers; s++)
    load[s] = 0;
  for (int k = 0; k < keys; k++) {
    uint64_t highest = 0;
    int winner = -1;
    for (int s = 0; s < servers; s++) {
      if (health[s] == 0)
        continue;
      uint64_t draw = scramble(key[k] ^ seed[s]);
      if (draw >= highest) {
        highest = draw;
        winner = s;
      }
    }
    owner[k] = winner;
    if (winner >= 0)
      load[winner]++;
  }
}
