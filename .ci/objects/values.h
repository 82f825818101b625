/* Types that each travel in their own way under the calling conventions. */
#pragma once
#include <complex.h>
#include <stdint.h>
typedef struct { float x, y, z; } Vec;
typedef struct { double weight; int32_t id; } Tagged;
typedef struct { char c[3]; } Bytes;
typedef struct { double m[4]; } Quad;
typedef struct { long n[5]; } Large;
typedef struct { float *data; int n; } Span;
