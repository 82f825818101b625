// Inference: scores each passage by the best match among its tokens for each token of a query.
//
// mini: passages=5 longest=7 terms=3 dim=19
// large: passages=250 longest=64 terms=32 dim=96
// inputs: query=signed token=signed length=0.25*longest..longest+1
// shapes: query[terms][dim] token[passages][longest][dim] length[passages] score[passages]

#include <float.h>

static float dot(const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

void late_interaction(int passages, int longest, int terms, int dim, const float *query,
                      const float *token, const int *length, float *score) {
  for (int p = 0; p < passages; p++) {
    const float *passage = token + p * longest * dim;
    float total = 0;
    for (int q = 0; q < terms; q++) {
      float best = -FLT_MAX;
      for (int t = 0; t < length[p]; t++) {
        float similarity = dot(query + q * dim, passage + t * dim, dim);
        if (similarity > best)
          best = similarity;
      }
      total += best;
    }
    score[p] = total;
  }
}
