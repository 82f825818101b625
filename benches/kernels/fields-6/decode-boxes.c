// Inference: turns a detector's planes of logits into boxes, each with a class and a score.
//
// mini: rows=5 cols=7 classes=6 planes=11
// large: rows=52 cols=52 classes=80 planes=85
// inputs: stride=8 head=signed anchor=10..90
// shapes: head[3][planes][rows][cols] anchor[3][2] box[3][rows][cols][5] label[3][rows][cols]

#include <math.h>

static float sigmoid(float x) { return 1.0f / (1.0f + expf(-x)); }

void decode_boxes(int rows, int cols, int classes, int planes, float stride, const float *head,
                  const float *anchor, float *box, int *label) {
  int area = rows * cols;
  for (int a = 0; a < 3; a++)
    for (int y = 0; y < rows; y++)
      for (int x = 0; x < cols; x++) {
        const float *p = head + a * planes * area + y * cols + x;
        int best = 0;
        float top = p[5 * area];
        for (int c = 1; c < classes; c++) {
          if (p[(5 + c) * area] > top) {
            top = p[(5 + c) * area];
            best = c;
          }
        }
        int i = a * area + y * cols + x;
        box[5 * i + 0] = (x + sigmoid(p[0])) * stride;
        box[5 * i + 1] = (y + sigmoid(p[area])) * stride;
        box[5 * i + 2] = anchor[2 * a] * expf(p[2 * area]);
        box[5 * i + 3] = anchor[2 * a + 1] * expf(p[3 * area]);
        box[5 * i + 4] = sigmoid(p[4 * area]) * sigmoid(top);
        label[i] = best;
      }
}
