// Inference: linear attention whose memory is corrected by the gated delta rule, token by token.
//
// mini: tokens=7 dk=9 dv=11
// large: tokens=600 dk=128 dv=128
// inputs: q=signed k=-0.1..0.1 v=signed decay=0.85..0.99
// shapes: q[tokens][dk] k[tokens][dk] v[tokens][dv] decay[tokens] beta[tokens]
// shapes: state[dk][dv] out[tokens][dv]

void delta_rule(int tokens, int dk, int dv, const float *q, const float *k, const float *v,
                const float *decay, const float *beta, float *state, float *out) {
  float error[dv];
  for (int t = 0; t < tokens; t++) {
    const float *key = k + t * dk, *query = q + t * dk;
    float *o = out + t * dv;
    for (int j = 0; j < dv; j++) {
      error[j] = v[t * dv + j];
      o[j] = 0;
    }
    for (int i = 0; i < dk; i++)
      for (int j = 0; j < dv; j++) {
        state[i * dv + j] *= decay[t];
        error[j] -= key[i] * state[i * dv + j];
      }
    for (int i = 0; i < dk; i++)
      for (int j = 0; j < dv; j++) {
        state[i * dv + j] += beta[t] * key[i] * error[j];
        o[j] += query[i] * state[i * dv + j];
      }
  }
}
