//! The built-in headers. Their functions are known to the translation itself.

/// The pieces of a standard header, which other headers may share.
pub(super) fn find(name: &str) -> Option<&'static [&'static str]> {
    Some(match name {
        "stddef.h" | "string.h" | "stdlib.h" | "stdio.h" | "time.h" | "unistd.h"
        | "sys/types.h" => &[STDDEF],
        "stdint.h" | "inttypes.h" => &[STDINT],
        "stdbool.h" => &[STDBOOL],
        "limits.h" => &[LIMITS],
        "float.h" => &[FLOAT],
        "math.h" => &[MATH],
        "assert.h" => &[ASSERT],
        "ctype.h" | "errno.h" | "stdarg.h" | "sys/time.h" | "omp.h" => &[],
        _ => return None,
    })
}

pub(super) const PREDEFINED: &str = "
#define __STDC__ 1
#define __STDC_VERSION__ 201112L
#define __LP64__ 1
#define _Pragma(text)
";

const STDDEF: &str = "
typedef unsigned long size_t;
typedef long ptrdiff_t, ssize_t;
#define NULL ((void *)0)
";

const STDINT: &str = "
typedef signed char int8_t, int_least8_t;
typedef unsigned char uint8_t, uint_least8_t;
typedef signed short int16_t, int_least16_t;
typedef unsigned short uint16_t, uint_least16_t;
typedef signed int int32_t, int_least32_t;
typedef unsigned int uint32_t, uint_least32_t;
typedef signed long int64_t, int_least64_t;
typedef unsigned long uint64_t, uint_least64_t;
typedef signed char int_fast8_t;
typedef unsigned char uint_fast8_t;
typedef long int_fast16_t, int_fast32_t, int_fast64_t, intptr_t, intmax_t;
typedef unsigned long uint_fast16_t, uint_fast32_t, uint_fast64_t, uintptr_t, uintmax_t;
#define INT8_MAX 127
#define INT8_MIN (-INT8_MAX - 1)
#define UINT8_MAX 255
#define INT8_C(x) x
#define UINT8_C(x) x
#define INT16_MAX 32767
#define INT16_MIN (-INT16_MAX - 1)
#define UINT16_MAX 65535
#define INT16_C(x) x
#define UINT16_C(x) x
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT32_C(x) x
#define UINT32_C(x) x ## U
#define INT64_MAX 9223372036854775807L
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615UL
#define INT64_C(x) x ## L
#define UINT64_C(x) x ## UL
#define INTPTR_MAX INT64_MAX
#define INTPTR_MIN INT64_MIN
#define INTMAX_MAX INT64_MAX
#define INTMAX_MIN INT64_MIN
#define PTRDIFF_MAX INT64_MAX
#define PTRDIFF_MIN INT64_MIN
#define UINTPTR_MAX UINT64_MAX
#define UINTMAX_MAX UINT64_MAX
#define SIZE_MAX UINT64_MAX
";

const STDBOOL: &str = "
#define bool _Bool
#define true 1
#define false 0
";

const LIMITS: &str = "
#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-SCHAR_MAX - 1)
#define CHAR_MAX 127
#define CHAR_MIN (-CHAR_MAX - 1)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-SHRT_MAX - 1)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX 9223372036854775807L
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615UL
";

const FLOAT: &str = "
#define FLT_RADIX 2
#define FLT_MAX 3.40282347e+38F
#define FLT_MIN 1.17549435e-38F
#define FLT_TRUE_MIN 1.40129846e-45F
#define FLT_EPSILON 1.19209290e-7F
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MAX_EXP 128
#define FLT_MIN_EXP (-125)
#define FLT_MAX_10_EXP 38
#define FLT_MIN_10_EXP (-37)
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_TRUE_MIN 4.9406564584124654e-324
#define DBL_EPSILON 2.2204460492503131e-16
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_MAX_EXP 1024
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_10_EXP 308
#define DBL_MIN_10_EXP (-307)
";

const MATH: &str = "
typedef float float_t;
typedef double double_t;
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf(\"\")
#define HUGE_VAL __builtin_inf()
#define HUGE_VALF __builtin_inff()
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
";

const ASSERT: &str = "
#define static_assert _Static_assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#endif
";
