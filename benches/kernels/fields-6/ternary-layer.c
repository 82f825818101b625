// Inference: a layer whose weights are -1, 0 or 1, four to a byte, on 8-bit activations.
//
// mini: tokens=2 outputs=7 quads=21
// large: tokens=4 outputs=768 quads=256
// shapes: act[tokens][quads][4] weight[outputs][quads] scale[outputs] out[tokens][outputs]

#include <stddef.h>
#include <stdint.h>

void ternary_layer(size_t tokens, size_t outputs, size_t quads, const int8_t *act,
                   const uint8_t *weight, const float *scale, float *out) {
  for (size_t t = 0; t < tokens; t++) {
    const int8_t *x = act + t * quads * 4;
    for (size_t o = 0; o < outputs; o++) {
      int32_t acc = 0;
      for (size_t q = 0; q < quads; q++) {
        unsigned w = weight[o * quads + q];
        for (int k = 0; k < 4; k++, w >>= 2)
          acc += ((int)(w & 1) - (int)(w >> 1 & 1)) * x[4 * q + k];
      }
      out[t * outputs + o] = scale[o] * (float)acc;
    }
  }
}
