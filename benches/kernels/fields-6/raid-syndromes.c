// Storage codes: the P and Q parity blocks of a RAID-6 stripe, over GF(256).
//
// mini: disks=5 bytes=83
// large: disks=10 bytes=131072
// shapes: data[disks][bytes] p[bytes] q[bytes]

#include <stddef.h>
#include <stdint.h>

static inline uint8_t times_two(uint8_t v) { return (uint8_t)(v << 1) ^ (v & 0x80 ? 0x1d : 0); }

void raid_syndromes(int disks, size_t bytes, const uint8_t *data, uint8_t *p, uint8_t *q) {
  for (size_t b = 0; b < bytes; b++) {
    uint8_t wp = data[(disks - 1) * bytes + b], wq = wp;
    for (int d = disks - 2; d >= 0; d--) {
      uint8_t v = data[d * bytes + b];
      wp ^= v;
      wq = times_two(wq) ^ v;
    }
    p[b] = wp;
    q[b] = wq;
  }
}
