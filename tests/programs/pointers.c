/* Descriptors and tables of rows, also where a loop changes or overlaps what it follows. */
#include <stdio.h>

typedef struct { int rows, columns; float *data; } Matrix;
typedef struct { signed char *q; float *scale; int n; } Packed;
typedef struct { Matrix *weights; Matrix bias; int has_bias; } Layer;

static void product(Matrix *c, const Matrix *a, const Matrix *b)
{
    for (int i = 0; i < c->rows; i++)
        for (int j = 0; j < c->columns; j++)
            for (int k = 0; k < a->columns; k++)
                c->data[i * c->columns + j] += a->data[i * a->columns + k] * b->data[k * b->columns + j];
}

static void apply(float *y, const Layer *l)
{
    for (int i = 0; i < l->weights->rows; i++) {
        y[i] = l->weights->data[i];
        if (l->has_bias)
            y[i] += l->bias.data[i];
    }
}

static void rows_product(int n, float **c, float **a, float **b)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
}

static void shift_rows(int n, int m, float **a)
{
    for (int i = 1; i < n; i++) {
        float *row = a[i];
        for (int j = 0; j < m; j++)
            row[j] += a[i - 1][j];
    }
}

static void count_up(Packed *p) { for (int i = 0; i < p->n; i++) p->q[i] = p->scale[i / 8] * i; }
static void walk(Packed *p) { for (int i = 0; i < 8; i++) *p->q++ = i; }

static double sum(int n, const float *x)
{
    double s = 0;
    for (int i = 0; i < n; i++)
        s += x[i] * (i % 7 + 1);
    return s;
}

float x[400], y[400], z[400];

int main(void)
{
    for (int i = 0; i < 400; i++)
        x[i] = i % 5, y[i] = i % 3;
    Matrix m[3] = { { 20, 20, x }, { 20, 20, y }, { 20, 20, z } };
    product(&m[2], &m[0], &m[1]);
    printf("%.1f\n", sum(400, z));
    m[2] = (Matrix){ 3, 3, x + 4 }, m[0].columns = 3;
    product(&m[2], &m[0], &m[1]);
    printf("%.1f\n", sum(400, x));
    Layer layers[2] = { { &m[1] }, { &m[0], { 20, 1, y }, 1 } };
    for (int k = 0; k < 2; k++)
        apply(z + 20 * k, &layers[k]);
    printf("%.1f\n", sum(40, z));

    float *a[20], *b[20], *c[20];
    for (int order = 0; order < 4; order++) {
        /* Even rows, shuffled ones, one row many times, and rows that overlap. */
        for (int i = 0; i < 20; i++) {
            a[i] = y + 20 * i, b[i] = y + 20 * (order & 1 ? 19 - i : i);
            c[i] = z + (order == 0 ? 20 * i : order == 1 ? 20 * (i * 7 % 20) : order == 2 ? 0 : 3 * i);
        }
        for (int i = 0; i < 400; i++)
            z[i] = i % 2;
        rows_product(20, c, a, b);
        shift_rows(6, 20, c);
        printf("%.1f\n", sum(400, z));
    }

    signed char q[64] = { 0 };
    Packed p[2] = { { q, y, 64 } };
    count_up(p);
    walk(p);
    printf("%d %d %d\n", q[7], q[63], (int)(p->q - q));
    /* The first store ends the loop: it is to the descriptor's own count. */
    p[1] = (Packed){ (signed char *)&p[1].n, y, 3 };
    count_up(p + 1);
    printf("%d\n", p[1].n);
    return 0;
}
