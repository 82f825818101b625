// Physics: Metropolis sweeps of Ising spins on a torus, with the magnetisation after each.
//
// mini: side=11 sweeps=3 seed=12345
// large: side=192 sweeps=5 seed=12345
// inputs: up=0..2
// shapes: up[side][side] magnet[sweeps]

#include <stdint.h>

// 65536 exp(-2 beta h) at beta = 0.44, for h = 0, 2 and 4.
static const uint32_t accept[3] = {65536, 11275, 1940};

void ising_sweeps(int side, int sweeps, int seed, uint8_t *up, int *magnet) {
  uint32_t state = seed;
  for (int s = 0; s < sweeps; s++) {
    int total = 0;
    for (int y = 0; y < side; y++) {
      int north = (y + side - 1) % side, south = (y + 1) % side;
      for (int x = 0; x < side; x++) {
        int west = x ? x - 1 : side - 1, east = x + 1 < side ? x + 1 : 0;
        int around = up[north * side + x] + up[south * side + x] + up[y * side + west] +
                     up[y * side + east];
        int alike = up[y * side + x] ? around : 4 - around;
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        if (alike < 2 || state >> 16 < accept[alike - 2])
          up[y * side + x] ^= 1;
        total += 2 * up[y * side + x] - 1;
      }
    }
    magnet[s] = total;
  }
}
