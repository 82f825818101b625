// Hashing: a fingerprint of each document, whose bits are the weighted votes of its terms' hashes.
//
// mini: documents=5 terms=13
// large: documents=800 terms=100
// inputs: term=0..1000000 weight=1..20
// shapes: term[documents][terms] weight[documents][terms] fingerprint[documents]

#include <stddef.h>
#include <stdint.h>

static uint64_t scramble(uint64_t x) {
  x = (x + 1) * 0x9e3779b97f4a7c15u;
  return (x ^ x >> 29) * 0x9e3779b97f4a7c15u;
}

void sim_hash(size_t documents, size_t terms, const uint32_t *term, const uint8_t *weight,
              uint64_t *fingerprint) {
  for (size_t d = 0; d < documents; d++) {
    int votes[64] = {0};
    for (size_t t = 0; t < terms; t++) {
      uint64_t hash = scramble(term[d * terms + t]);
      int w = weight[d * terms + t];
      for (int bit = 0; bit < 64; bit++)
        votes[bit] += hash >> bit & 1 ? w : -w;
    }
    uint64_t print = 0;
    for (int bit = 0; bit < 64; bit++)
      if (votes[bit] > 0)
        print |= (uint64_t)1 << bit;
    fingerprint[d] = print;
  }
}
