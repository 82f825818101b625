/* Structures and unions: layouts, values, initialisers and members of elements. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct { float x, y, z; } Vec;
typedef struct { char tag; double weight; short code[3]; _Bool on; } Mixed;
struct __attribute__((packed)) Tight { char a; int b; double c; };
struct Wide { char a; _Alignas(32) int b; union { int i; float f; }; struct { char p, q; }; };
typedef struct Node Node;
struct Node { int value; Node *next; };
union Bits { uint32_t u; float f; unsigned char bytes[4]; };
struct Big { int n; double m[5][9]; int last; };
static const Mixed table[] = { { 'a', 1.5, { 1, 2, 3 }, 1 }, [2] = { .code[1] = 7, 8, .tag = 'c' }, 'd', 2.5 };

static Vec add(Vec a, Vec b) { a.x += b.x; a.y += b.y; a.z += b.z; return a; }
static Vec pick(int c, Vec a, Vec b) { return c ? a : b; }
static void grow(Vec *v, float by) { v->x *= by; (*v).z -= by; }
static struct Big doubled(struct Big b) { for (int i = 0; i < 5; i++) for (int j = 0; j < 9; j++) b.m[i][j] *= 2; b.last++; return b; }
static void swap(int **a, int **b) { int *t = *a; *a = *b; *b = t; }

int main(void)
{
    printf("%zu %zu %zu %zu %zu\n", sizeof(Mixed), sizeof(struct Tight), sizeof(struct Wide), _Alignof(struct Wide), sizeof table);
    printf("%zu %zu %zu\n", offsetof(Mixed, code[2]), offsetof(struct Wide, q), offsetof(struct Big, m[2][3]));
    Vec p[40], sum = { 0 };
    Mixed m[40];
    for (int i = 0; i < 40; i++) {
        p[i] = (Vec){ i, .z = -i };
        m[i] = table[i % 4];
    }
    for (int i = 0; i < 40; i++) {
        m[i].weight += p[i].x;
        m[i].code[i % 3] += i;
        m[i].on = i & 2;
        m[i].tag++;
    }
    for (int i = 1; i < 40; i++) {
        grow(p + i, 0.5f);
        sum = add(sum, pick(i % 3, p[i], p[i - 1]));
    }
    printf("%g %g %g\n", sum.x, sum.y, sum.z);
    for (Mixed *q = m + 35; q < m + 40; q++)
        printf("%d %g %d %d %d %d %d\n", q->tag, q->weight, q->code[0], q->code[1], q->code[2], q->on, (int)(q - m));

    struct Tight t[3] = { { 1, 2, 3 }, { 4, 5, 6 } };
    t[2] = t[1];
    t[2].b += t[0].c;
    printf("%d %d %g\n", t[2].a, t[2].b, t[2].c);
    struct Wide w = { .f = 1, .q = 9, .a = 2 };
    printf("%x %d %d %d\n", w.i, w.p, w.q, w.a);
    union Bits u = { .f = -2.5f };
    printf("%x %d\n", u.u, u.bytes[3]);

    Node nodes[4] = { { 1 }, { 2 }, { 3 }, { 4 } };
    nodes[0].next = &nodes[2], nodes[2].next = nodes + 1;
    int total = 0;
    for (Node *n = nodes; n; n = n->next)
        total = 10 * total + n->value;
    Node head = nodes[0];
    head = *head.next;
    printf("%d %d\n", total, head.value);

    struct Big big = { 3, { { 1 }, [4][8] = 2 }, 7 }, other;
    other = doubled(big);
    memset(&big, 0, sizeof big);
    printf("%d %g %g %d %d\n", other.n, other.m[0][0], other.m[4][8], other.last, big.last);

    int one = 1, two = 2, *a = &one, *b = &two;
    swap(&a, &b);
    *a += 10;
    unsigned char bytes[9] = { 1, 2, 3, 4, 5, 6, 7, 8, 9 };
    uint32_t word;
    memcpy(&word, bytes + 3, 4);
    __typeof__(word) more = ({ uint32_t k = word; k + 1; });
    printf("%d %d %x %x %s\n", one, two, word, more, __func__);
    return 0;
}
