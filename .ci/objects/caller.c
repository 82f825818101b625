/* Prints the same whether polylift or the C compiler has compiled `values.c`. */
#include "made.h"
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

double offset = 0.25;
Vec unit(int axis) { return (Vec){ axis == 0, axis == 1, axis == 2 }; }
Large echo(Vec v, Tagged t, Bytes b, Quad q, Large l, double complex z, signed char c, int i, int j, int k, int m, Tagged u, Quad r, Quad s, float f)
{
    printf("%g %g %d %d %g %ld %g %d %d %d %d %d %g %d %g %g %g\n", v.z, t.weight, t.id, b.c[2], q.m[3], l.n[4], cimag(z), c, i, j, k, m, u.weight, u.id, r.m[0], s.m[3], f);
    return l;
}

static void *before_a_gap(size_t bytes)
{
    char *pages = mmap(NULL, 2 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + (1 << 16), 1 << 16, PROT_NONE);
    return pages + (1 << 16) - bytes;
}

int main(void)
{
    float doubled[100] = { 3 };
    add_spans(100, doubled, NULL, NULL, (Span *[]){ before_a_gap(sizeof(Span)) });
    printf("%g\n", doubled[0]);
    Vec v = scaled((Vec){ 1, 2, 3 }, 2);
    Tagged t = tag((Bytes){ { 1, 2, 3 } }, 4 + 5 * I);
    Large l = relay(v, t, (Bytes){ { 7, 8, 9 } }, (Quad){ { 1, 2, 3, 4 } }, (Large){ { 5, 6, 7, 8, 9 } }, 2 * I, -3, 10, 11, 12, 13, (Tagged){ 14, 15 }, (Quad){ { 16 } }, (Quad){ { [3] = 17 } }, 18);
    printf("%g %d %ld %g %g\n", v.x, counter, l.n[0], cimagf(square(1 + 2 * I)), (double)halve(5));
    int a[] = { 2, 9, 4 }, is_on[100] = { 1, 0, 1 };
    printf("%g %d", ramp(100)[99], sorted(3, a));
    printf(" %d %g %zu\n", a[0], history[3], sizeof history);

    float *x = before_a_gap(3 * sizeof *x), *y = before_a_gap(3 * sizeof *y), line[50] = { 1, 2, 3 };
    x[2] = 6;
    masked(100, y, is_on, x);
    masked(0, NULL, NULL, NULL);
    smooth(49, line + 1, line + 1);
    printf("%g %d %g\n", y[2], length(strcpy(before_a_gap(6), "hello")), line[49]);

    enum { N = 150 };
    static double p[N][N], q[N][N];
    for (int i = 0; i < N * N; i++)
        q[i / N][i % N] = i % 11;
    product(N, p, q, q);
    product(3, (void *)q, (void *)q, (void *)p);
    printf("%g %g %g\n", p[0][1], p[N - 1][N - 2], q[0][8]);
}
