// Audio: a reverb of eight damped delay lines, fed back through a Householder matrix.
//
// mini: n=131 longest=23
// large: n=48000 longest=3000
// inputs: decay=0.8 damping=0.3 in=signed lines=signed length=7..longest
// shapes: in[n] length[8] lines[8][longest] out[n][2]

#define LINES 8

void feedback_reverb(int n, int longest, float decay, float damping, const float *in,
                     const int *length, float *lines, float *out) {
  int pos[LINES] = {0};
  float low[LINES] = {0};
  for (int i = 0; i < n; i++) {
    float sum = 0, left = 0, right = 0;
    for (int k = 0; k < LINES; k++) {
      float tap = lines[k * longest + pos[k]];
      low[k] = tap + damping * (low[k] - tap);
      sum += low[k];
      if (k & 1)
        right += tap;
      else
        left += tap;
    }
    sum *= 2.0f / LINES;
    for (int k = 0; k < LINES; k++) {
      lines[k * longest + pos[k]] = in[i] + decay * (low[k] - sum);
      if (++pos[k] == length[k])
        pos[k] = 0;
    }
    out[2 * i] = 0.7f * in[i] + 0.1f * left;
    out[2 * i + 1] = 0.7f * in[i] + 0.1f * right;
  }
}
