/* Calls `blur` as `--stage portable-clif` declares it, with a length after each pointer. */
#include <stdio.h>

void blur(int h, int w, float *out, long out_length, const float *in, long in_length);

static float in[600 * 800], out[600 * 800];

int main(void)
{
    in[300 * 800 + 400] = 8;
    blur(600, 800, out, 600 * 800, in, 600 * 800);
    printf("%g\n", out[300 * 800 + 401]);
}
