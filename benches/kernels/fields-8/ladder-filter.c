// Audio: runs each voice of a synthesiser through a resonant low-pass ladder that saturates.
//
// mini: voices=3 frames=37
// large: voices=32 frames=2048
// inputs: drive=1.5 in=signed cutoff=0.1..0.4 resonance=0..2 state=-0.1..0.1
// shapes: in[voices][frames] cutoff[voices][frames] resonance[voices] state[voices][4]
// shapes: out[voices][frames]

static inline float soft_clip(float x) {
  if (x > 3)
    return 1;
  if (x < -3)
    return -1;
  return x * (27 + x * x) / (27 + 9 * x * x);
}

void ladder_filter(int voices, int frames, float drive, const float *in, const float *cutoff,
                   const float *resonance, float *state, float *out) {
  for (int v = 0; v < voices; v++) {
    float pole[4];
    for (int k = 0; k < 4; k++)
      pole[k] = state[4 * v + k];
    for (int t = 0; t < frames; t++) {
      float g = cutoff[v * frames + t];
      float x = soft_clip(drive * in[v * frames + t] - resonance[v] * pole[3]);
      for (int k = 0; k < 4; k++) {
        pole[k] += g * (x - pole[k]);
        x = pole[k];
      }
      out[v * frames + t] = x;
    }
    for (int k = 0; k < 4; k++)
      state[4 * v + k] = pole[k];
  }
}
