/* Built as an object. `caller.c` calls it, and defines what it calls. */
#include "values.h"
#include <stdlib.h>
#include <sys/time.h>

extern Large echo(Vec, Tagged, Bytes, Quad, Large, double complex, signed char, int, int, int, int, Tagged, Quad, Quad, float);
extern Vec unit(int axis);
extern double offset;
int counter = 3;
float history[SIZE];

Vec scaled(Vec v, float by) { Vec u = unit(counter++ % 3); return (Vec){ v.x * by + u.x, v.y * by + u.y, v.z * by + u.z }; }
Tagged tag(Bytes b, double complex z) { return (Tagged){ cimag(z) + offset, b.c[0] + b.c[2] }; }
float complex square(float complex z) { return z * z; }
_Float16 halve(_Float16 x) { return x / 2; }
Large relay(Vec v, Tagged t, Bytes b, Quad q, Large l, double complex z, signed char c, int i, int j, int k, int m, Tagged u, Quad r, Quad s, float f)
{
    l.n[0] += c;
    return echo(v, t, b, q, l, z, c, i, j, k, m, u, r, s, f);
}

float *ramp(int n)
{
    float *p = malloc(n * sizeof *p);
    for (int i = 0; i < n; i++)
        history[i % SIZE] = p[i] = i;
    return p;
}

int compare(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }
int sorted(int n, int *a) { struct timeval now; qsort(a, n, sizeof *a, compare); return gettimeofday(&now, NULL) == 0 && now.tv_sec > 0; }

/* The caller gives these exactly the elements that they touch, up to the end of a page. */
void masked(int n, float *y, const int *is_on, const float *x) { for (int i = 0; i < n; i++) if (is_on[i]) y[i] = x[i]; }
int length(const char s[256]) { int n = 0; while (n < 256 && s[n]) n++; return n; }
void smooth(int n, float y[n], const float *x) { for (int i = 0; i < n; i++) y[i] = x[i - 1] + x[i]; }

void product(int n, double c[n][n], const double a[n][n], const double b[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
}

/* The caller passes null for each pointer that the loops do not reach. */
void add_spans(int n, float *x, const Span *optional, const Span *unreached, Span **spans)
{
    const Span *last = spans[0] + 1;
    for (int i = 0; i < n; i++) {
        x[i] *= 2;
        if (optional)
            for (int j = 0; j < optional->n; j++)
                x[i] += optional->data[j];
    }
    for (int i = 0; i < n - 100; i++)
        for (int j = 0; j < unreached->n + last->n; j++)
            x[i] += j;
}
