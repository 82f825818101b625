// A second-order recursive filter on each of several channels.
//
// mini: channels=3 samples=21
// small: channels=19 samples=300
// medium: channels=32 samples=8000
// large: channels=128 samples=96000
// inputs: b0=0.2 b1=0.4 b2=0.2 a1=-0.4 a2=0.2 x=signed

void biquad(int channels, int samples, float b0, float b1, float b2, float a1, float a2,
            const float x[channels][samples], float y[channels][samples]) {
  for (int c = 0; c < channels; c++) {
    float z1 = 0.0f, z2 = 0.0f;
    for (int i = 0; i < samples; i++) {
      float in = x[c][i];
      float out = b0 * in + z1;
      z1 = b1 * in - a1 * out + z2;
      z2 = b2 * in - a2 * out;
      y[c][i] = out;
    }
  }
}
