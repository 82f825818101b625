// Audio: YIN's normalised difference function of each frame, for tracking pitch.
//
// mini: frames=3 hop=11 window=29 lags=17 samples=80
// large: frames=10 hop=256 window=512 lags=320 samples=3200
// inputs: audio=signed
// shapes: audio[samples] curve[frames][lags]

void yin_pitch(int frames, int hop, int window, int lags, int samples, const float *audio,
               float *curve) {
  for (int f = 0; f < frames && f * hop + window + lags <= samples; f++) {
    const float *x = audio + f * hop;
    float *d = curve + f * lags;
    for (int tau = 1; tau < lags; tau++) {
      d[tau] = 0.0f;
      for (int j = 0; j < window; j++) {
        float delta = x[j] - x[j + tau];
        d[tau] += delta * delta;
      }
    }
    float running = 0.0f;
    d[0] = 1.0f;
    for (int tau = 1; tau < lags; tau++) {
      running += d[tau];
      d[tau] = running > 0.0f ? d[tau] * tau / running : 1.0f;
    }
  }
}
