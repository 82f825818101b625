// Text search: adds up BM25 scores over posting lists that hold gaps between documents.
//
// mini: terms=3 longest=25 docs=210
// large: terms=14 longest=40000 docs=330000
// inputs: k1=1.2 b=0.75 postings=5..longest gap=1..9 frequency=1..12 words=20..2000
// shapes: postings[terms] gap[terms][longest] frequency[terms][longest] words[docs] score[docs]

#include <math.h>
#include <stdint.h>

void bm25_scores(int terms, int longest, int docs, float k1, float b, const int *postings,
                 const uint8_t *gap, const uint8_t *frequency, const uint16_t *words,
                 float *score) {
  uint64_t all = 0;
  for (int d = 0; d < docs; d++) {
    all += words[d];
    score[d] = 0;
  }
  float average = (float)all / docs;
  for (int t = 0; t < terms; t++) {
    float idf = logf(1 + (docs - postings[t] + 0.5f) / (postings[t] + 0.5f));
    int doc = -1;
    for (int p = 0; p < postings[t]; p++) {
      doc += gap[t * longest + p];
      float tf = frequency[t * longest + p];
      score[doc] += idf * tf * (k1 + 1) / (tf + k1 * (1 - b + b * words[doc] / average));
    }
  }
}
