// Signals: turns microphones' streams of single bits into PCM, with integrators and combs.
//
// mini: channels=3 samples=11 bytes=2
// large: channels=8 samples=4000 bytes=8
// shapes: bits[samples*bytes][channels] pcm[samples][channels]

#include <stdint.h>

#define ORDER 4

void cic_decimate(int channels, int samples, int bytes, const uint8_t *bits, int32_t *pcm) {
  for (int c = 0; c < channels; c++) {
    uint32_t sum[ORDER] = {0}, delayed[ORDER] = {0};
    for (int s = 0; s < samples; s++) {
      for (int b = 0; b < bytes; b++) {
        uint8_t byte = bits[(s * bytes + b) * channels + c];
        for (int bit = 7; bit >= 0; bit--) {
          sum[0] += byte >> bit & 1 ? 1 : -1;
          for (int k = 1; k < ORDER; k++)
            sum[k] += sum[k - 1];
        }
      }
      uint32_t value = sum[ORDER - 1];
      for (int k = 0; k < ORDER; k++) {
        uint32_t previous = delayed[k];
        delayed[k] = value;
        value -= previous;
      }
      pcm[s * channels + c] = (int32_t)value;
    }
  }
}
