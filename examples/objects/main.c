#include <stdio.h>

#include "blur.h"

static float in[600][800], out[600][800];

int main(void)
{
    in[300][400] = 8;
    blur(600, 800, out, in);
    printf("%g\n", out[300][401]);
}
