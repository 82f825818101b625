// Networking: colours each packet green, yellow or red, with two token buckets for each flow.
//
// mini: packets=61 flows=5
// large: packets=150000 flows=1024
// inputs: gap=0..3 flow=0..flows bytes=64..1501 rate=1..200 burst=1500..6000
// shapes: gap[packets] flow[packets] bytes[packets] rate[flows] burst[flows] colour[packets]

#include <stdint.h>

enum { GREEN, YELLOW, RED };

struct meter {
  uint64_t stamp, committed, excess;
};

void police_flows(int packets, int flows, const uint8_t *gap, const uint16_t *flow,
                  const uint16_t *bytes, const uint32_t *rate, const uint32_t *burst,
                  uint8_t *colour) {
  struct meter meters[flows];
  for (int f = 0; f < flows; f++)
    meters[f] = (struct meter){0, burst[f], burst[f]};
  uint64_t now = 0;
  for (int p = 0; p < packets; p++) {
    int f = flow[p];
    struct meter *m = &meters[f];
    now += gap[p];
    m->committed += (now - m->stamp) * rate[f] / 128;
    m->stamp = now;
    if (m->committed > burst[f]) {
      uint64_t spilled = m->excess + m->committed - burst[f];
      m->excess = spilled < burst[f] ? spilled : burst[f];
      m->committed = burst[f];
    }
    colour[p] = bytes[p] <= m->committed ? GREEN : bytes[p] <= m->excess ? YELLOW : RED;
    if (colour[p] == GREEN)
      m->committed -= bytes[p];
    else if (colour[p] == YELLOW)
      m->excess -= bytes[p];
  }
}
