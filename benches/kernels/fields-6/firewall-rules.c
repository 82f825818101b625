// Networking: finds the first rule that matches each packet, and counts the bytes under it.
//
// mini: packets=59 rules=21
// large: packets=6000 rules=200
// inputs: address=0..2000000000 port=0..2048 size=64..1501 network=0..2000000000 prefix=3..12
// inputs: low=0..1024 high=1024..2048 action=0..3
// shapes: address[packets] port[packets] size[packets] network[rules] prefix[rules] low[rules]
// shapes: high[rules] action[rules] verdict[packets] bytes[rules]

#include <stdint.h>

enum { DROP, ACCEPT, REJECT };

void firewall_rules(int packets, int rules, const uint32_t *address, const uint16_t *port,
                    const uint16_t *size, const uint32_t *network, const uint8_t *prefix,
                    const uint16_t *low, const uint16_t *high, const uint8_t *action,
                    uint8_t *verdict, uint64_t *bytes) {
  for (int p = 0; p < packets; p++) {
    verdict[p] = DROP;
    for (int r = 0; r < rules; r++) {
      uint32_t mask = ~0u << (32 - prefix[r]);
      if ((address[p] ^ network[r]) & mask)
        continue;
      if (port[p] < low[r] || port[p] > high[r])
        continue;
      verdict[p] = action[r];
      bytes[r] += size[p];
      break;
    }
  }
}
