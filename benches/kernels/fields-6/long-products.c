// Cryptography: schoolbook products of pairs of big integers with 32-bit limbs.
//
// mini: pairs=5 limbs=7
// large: pairs=200 limbs=64
// inputs: a=0..4294967296 b=0..4294967296
// shapes: a[pairs][limbs] b[pairs][limbs] product[pairs][2][limbs]

#include <stdint.h>

static uint32_t add_multiple(uint32_t *r, const uint32_t *a, int n, uint32_t factor) {
  uint64_t carry = 0;
  while (n--) {
    carry += (uint64_t)*a++ * factor + *r;
    *r++ = (uint32_t)carry;
    carry >>= 32;
  }
  return (uint32_t)carry;
}

void long_products(int pairs, int limbs, const uint32_t *a, const uint32_t *b, uint32_t *product) {
  for (int p = 0; p < pairs; p++) {
    uint32_t *r = product + 2 * p * limbs;
    for (int i = 0; i < limbs; i++)
      r[i] = 0;
    for (int i = 0; i < limbs; i++)
      r[limbs + i] = add_multiple(r + i, a + p * limbs, limbs, b[p * limbs + i]);
  }
}
