#include <string.h>
#define SQUARE(x) ((x) * (x))
#define JOIN(a, ...) a ## __VA_ARGS__
#if defined(SQUARE) && 2 > 1
enum { K = 2 };
static const int t[2][K] = {{1}, [1] = {2, 3}};
#endif
typedef long T;
static inline int *at(int *p, int i) { return p + i; }
T f(int n, int a[n][K], int *b) {
  int *p = b, JOIN(s, 1) = 0, l[3] = {1, n};
  for (int i = 0; i < n; i++)
    switch (i) { case K: s1 += *at(p++, 1); break; default: p = a[i]; }
  do memcpy(l, b, sizeof(int) * 2); while (n-- > 9);
  return s1 ? SQUARE(t[1][0]) : (T)1.5;
}
