/* Globals, labels, assertions and old-style definitions. */
#include <assert.h>
#include <stdio.h>

int calls, limit = 5;
double grid[8][8];
static const char names[][6] = { "zero", "one", "two" };
static struct { short count; float total; } tally = { 1, 0.5f };
const int fixed = 7;

static int next(void) { static int counter = 10; calls++; return counter++; }
static long times(a, b) long a; int b; { return a * b; }

static int classify(int x)
{
    int steps = 0;
    if (x < 0) goto negative;
    steps++;
    if (x == 0) goto zero;
    switch (x & 3) {
    case 1: goto negative;
    case 2: goto done;
    }
    int local[3] = { 1, 2, 3 };
    steps += local[x % 3];
    goto done;
negative:
    steps += 10;
zero:
    local[0] = 100;
    steps += local[0];
done:
    return steps;
}

int main(void)
{
rows:
    for (int i = 0; i < 8; i++)
    columns:
        for (int j = 0; j < 8; j++) {
            assert(i + j < 16);
            if (j > limit) goto next;
            grid[i][j] = next() + next();
            if (grid[i][j] > 150) goto out;
        next:;
        }
out:
    for (int x = -1; x < 8; x++) {
        tally.count++, tally.total += classify(x);
        printf("%d ", classify(x));
    }
    const int *address = &fixed;
    puts(names[calls % 3]);
    putchar('*');
    printf("%d %g %d %.2f %ld %d %5s|%-4u|%c\n", calls, grid[5][3], tally.count, tally.total, times(3L, 4), *address, "ab", 3u, 'z');
    return 0;
}
