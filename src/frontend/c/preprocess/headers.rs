//! The built-in headers. The translation itself knows the functions of `math.h` and some more.

use super::Library;

/// A piece of a standard header, which other headers may share.
pub(super) struct Part {
    pub text: &'static str,
    /// The further macros that a real header may have, so that a condition on one is refused. A
    /// `*` stands for any text.
    pub unknown: &'static str,
    pub is_read_again: bool,
    /// Whether the C library has it, with more in it, rather than the compiler.
    pub is_of_library: bool,
}

const fn part(text: &'static str, unknown: &'static str) -> Part {
    Part { text, unknown, is_read_again: false, is_of_library: false }
}

/// The pieces of a header. With the system's library, only those that a compiler brings are here.
pub(super) fn find(name: &str, library: Library) -> Option<Vec<&'static Part>> {
    Some(match name {
        "stdalign.h" => vec![&STDALIGN],
        "stdnoreturn.h" => vec![&STDNORETURN],
        "assert.h" => vec![&ASSERT],
        "limits.h" => vec![&LIBC, &LIMITS],
        "stddef.h" => vec![&STDDEF],
        "stdbool.h" => vec![&STDBOOL],
        "float.h" => vec![&FLOAT],
        "stdarg.h" => vec![&STDARG],
        "omp.h" => vec![&OMP],
        _ if library == Library::System => return None,
        "stdlib.h" => vec![&LIBC, &STDDEF, &TYPES, &SELECT, &STDLIB],
        "sys/types.h" => vec![&LIBC, &STDDEF, &TYPES, &SELECT],
        "string.h" => vec![&LIBC, &STDDEF, &STRING],
        "stdio.h" => vec![&LIBC, &STDDEF, &STDIO],
        "time.h" => vec![&LIBC, &STDDEF, &TIME],
        "sys/time.h" => vec![&LIBC, &SELECT, &SYS_TIME],
        "unistd.h" => vec![&LIBC, &STDDEF, &UNISTD],
        "stdint.h" => vec![&LIBC, &STDINT],
        "inttypes.h" => vec![&LIBC, &STDINT, &INTTYPES],
        "complex.h" => vec![&LIBC, &COMPLEX],
        "math.h" => vec![&LIBC, &MATH],

        "ctype.h" => vec![&LIBC, &CTYPE],
        "errno.h" => vec![&LIBC, &ERRNO],
        _ => return None,
    })
}

/// The macros that `#pragma GCC optimize` may define.
pub(super) const OPTIMIZE: &str = "__OPTIMIZE*__ __FAST_MATH__ __*_MATH__ __NO_*__";

/// The macros that `#pragma GCC target` may define.
pub(super) const TARGET: &str = "__SS*__ __AVX*__ __FMA*__ __FP_FAST_* __BMI*__ __F16C__ __*CNT__";

/// What gcc 12 defines for Linux.
pub(super) fn predefined(is_arm: bool) -> [&'static Part; 2] {
    [&PREDEFINED, if is_arm { &AARCH64 } else { &X86_64 }]
}

static X86_64: Part = part(
    "
#define __x86_64__ 1
#define __x86_64 1
#define __amd64__ 1
#define __amd64 1
#define __SSE__ 1
#define __SSE2__ 1
#define __WCHAR_TYPE__ int
#define __WCHAR_MAX__ 0x7fffffff
#define __WCHAR_MIN__ (-__WCHAR_MAX__ - 1)
",
    "",
);

static AARCH64: Part = part(
    "
#define __aarch64__ 1
#define __AARCH64EL__ 1
#define __CHAR_UNSIGNED__ 1
#define __WCHAR_TYPE__ unsigned int
#define __WCHAR_MAX__ 0xffffffffU
#define __WCHAR_MIN__ 0U
",
    "__ARM_*",
);

static PREDEFINED: Part = part(
    "
#define __STDC__ 1
#define __STDC_VERSION__ 201112L
#define __STDC_HOSTED__ 1
#define __STDC_IEC_559__ 1
#define __DATE__ __DATE__
#define __TIME__ __TIME__
#define __GNUC__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define __GNUC_STDC_INLINE__ 1
#define __linux__ 1
#define __linux 1
#define __gnu_linux__ 1
#define __unix__ 1
#define __unix 1
#define __ELF__ 1
#define __USER_LABEL_PREFIX__
#define __WINT_TYPE__ unsigned int
#define __LP64__ 1
#define _LP64 1
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ 1234
#define __FLOAT_WORD_ORDER__ 1234
#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_PTRDIFF_T__ 8
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_LONG_DOUBLE__ 16
#define __SIZEOF_INT128__ 16
#define __SCHAR_MAX__ 127
#define __SHRT_MAX__ 32767
#define __INT_MAX__ 2147483647
#define __LONG_MAX__ 9223372036854775807L
#define __LONG_LONG_MAX__ 9223372036854775807L
#define __SIZE_MAX__ 18446744073709551615UL
#define __SIZE_TYPE__ unsigned long
#define __PTRDIFF_TYPE__ long
#define __FLT_EVAL_METHOD__ 0
#define __FINITE_MATH_ONLY__ 0
",
    "linux unix __has_*) __has_include_next __has_c*_attribute __VERSION__ __TIMESTAMP__ __BASE_FILE__ __FILE_NAME__ \
        __INCLUDE_LEVEL__ __STDC_IEC_* __STDC_ISO_10646__ __STDC_UTF_* _STDC_PREDEF_H \
        __GNUC_*_NAME __GCC_* __GXX_ABI_VERSION __ATOMIC_* __SIZEOF_*__ __*_MAX__ __*_MIN__ \
        __*_WIDTH__ __*_TYPE__ __INT*_C __UINT*_C __FLT*__ __DBL_*__ __LDBL_*__ __DEC32_* \
        __DEC64_* __DEC128_* __DEC_EVAL_METHOD__ __DECIMAL_*__ __BIGGEST_ALIGNMENT__ \
        __*_PREFIX__ __NO_INLINE__ __PIC__ __pic__ __PIE__ __pie__ __MMX*__ __SSE*_MATH__ \
        __FXSR__ __SEG_* __k8* __code_model_* __HAVE_SPECULATION_SAFE_VALUE \
        __PRAGMA_REDEFINE_EXTNAME",
);

/// What every header of the C library has.
static LIBC: Part = Part {
    is_of_library: true,
    ..part(
        "",
        "__GLIBC* __GNU_LIBRARY__ __GNUC_PREREQ __USE_* __WORDSIZE* __TIMESIZE __THROW* \
        __BEGIN_DECLS __END_DECLS __CONCAT __STRING __P __PMT __attribute_* __*_inline __nonnull \
        __wur __glibc_* __*_defined __HAVE_* _DEFAULT_SOURCE _ATFILE_SOURCE _POSIX* _FEATURES_H \
        _SYS_*_H _BITS_* __*_ENDIAN __BYTE_ORDER __FLOAT_WORD_ORDER",
    )
};

static STDDEF: Part = part(
    "
typedef unsigned long size_t;
typedef long ptrdiff_t, ssize_t;
#ifndef __aarch64__
typedef int wchar_t;
#else
typedef unsigned wchar_t;
#endif
#define NULL ((void *)0)
#define offsetof(type, member) __builtin_offsetof(type, member)
",
    "_STDDEF_H* _SIZE_T* _PTRDIFF_T* _WCHAR_T* __size_t* __SIZE_T*",
);

static TYPES: Part = part(
    "
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __BYTE_ORDER 1234
",
    "BYTE_ORDER LITTLE_ENDIAN BIG_ENDIAN PDP_ENDIAN _ENDIAN_H be*toh le*toh htobe* htole* \
        __bswap_*",
);

static SELECT: Part =
    part("", "FD_CLR FD_ISSET FD_SET FD_SETSIZE FD_ZERO NFDBITS _STRUCT_TIMESPEC");

static STDLIB: Part = part(
    "
#define RAND_MAX 2147483647
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), *aligned_alloc(size_t, size_t);
void free(void *), exit(int), abort(void), srand(unsigned);
int rand(void), atoi(const char *);
double atof(const char *);
",
    "_STDLIB_H _ALLOCA_H alloca MB_CUR_MAX WCONTINUED WEXITED WEXITSTATUS WIF*ED WNOHANG \
        WNOWAIT WSTOPPED WSTOPSIG WTERMSIG WUNTRACED",
);

static STRING: Part = part(
    "
size_t strlen(const char *);
int strcmp(const char *, const char *), memcmp(const void *, const void *, size_t);
",
    "_STRING_H _STRINGS_H",
);

static STDIO: Part = part(
    "
#define EOF (-1)
typedef struct _IO_FILE FILE;
extern FILE *stdin, *stdout, *stderr;
int printf(const char *, ...), fprintf(FILE *, const char *, ...), puts(const char *), putchar(int), fflush(FILE *);
",
    "_STDIO_H BUFSIZ FILENAME_MAX FOPEN_MAX L_ctermid L_tmpnam P_tmpdir SEEK_CUR SEEK_END \
        SEEK_SET TMP_MAX _IO* _VA_LIST* stderr stdin stdout",
);

static TIME: Part = part(
    "
typedef long clock_t, time_t;
long clock(void), time(long *);
",
    "_TIME_H CLOCKS_PER_SEC CLOCK_BOOTTIME* CLOCK_MONOTONIC* CLOCK_REALTIME* \
        CLOCK_*_CPUTIME_ID CLOCK_TAI TIMER_ABSTIME TIME_UTC _STRUCT_TIMESPEC",
);

static SYS_TIME: Part = part("", "ITIMER_* timeradd timerclear timercmp timerisset timersub");

static UNISTD: Part = part(
    "",
    "_UNISTD_H _SC_* _CS_* _PC_* _XOPEN_* _XBS5_* _LFS* _GETOPT_* F_LOCK F_TEST F_TLOCK \
        F_ULOCK F_OK R_OK W_OK X_OK L_INCR L_SET L_XTND SEEK_CUR SEEK_END SEEK_SET STD*_FILENO",
);

static STDINT: Part = part(
    "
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
#define INT_LEAST8_MAX INT8_MAX
#define INT_LEAST8_MIN INT8_MIN
#define UINT_LEAST8_MAX UINT8_MAX
#define INT_FAST8_MAX INT8_MAX
#define INT_FAST8_MIN INT8_MIN
#define UINT_FAST8_MAX UINT8_MAX
#define INT_LEAST16_MAX INT16_MAX
#define INT_LEAST16_MIN INT16_MIN
#define UINT_LEAST16_MAX UINT16_MAX
#define INT_FAST16_MAX INT64_MAX
#define INT_FAST16_MIN INT64_MIN
#define UINT_FAST16_MAX UINT64_MAX
#define INT_LEAST32_MAX INT32_MAX
#define INT_LEAST32_MIN INT32_MIN
#define UINT_LEAST32_MAX UINT32_MAX
#define INT_FAST32_MAX INT64_MAX
#define INT_FAST32_MIN INT64_MIN
#define UINT_FAST32_MAX UINT64_MAX
#define INT_LEAST64_MAX INT64_MAX
#define INT_LEAST64_MIN INT64_MIN
#define UINT_LEAST64_MAX UINT64_MAX
#define INT_FAST64_MAX INT64_MAX
#define INT_FAST64_MIN INT64_MIN
#define UINT_FAST64_MAX UINT64_MAX
#define INTMAX_C(x) x ## L
#define UINTMAX_C(x) x ## UL
",
    "_STDINT_H SIG_ATOMIC_M* WCHAR_M* WINT_M*",
);

static INTTYPES: Part =
    part("", "_INTTYPES_H PRId* PRIi* PRIo* PRIu* PRIx* PRIX* SCNd* SCNi* SCNo* SCNu* SCNx*");

static STDBOOL: Part = part(
    "
#define bool _Bool
#define true 1
#define false 0
#define __bool_true_false_are_defined 1
",
    "_STDBOOL_H",
);

static LIMITS: Part = part(
    "
#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-SCHAR_MAX - 1)
#ifdef __CHAR_UNSIGNED__
#define CHAR_MAX 255
#define CHAR_MIN 0
#else
#define CHAR_MAX 127
#define CHAR_MIN (-CHAR_MAX - 1)
#endif
#define _GCC_LIMITS_H_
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
",
    "_LIMITS_H* _LIBC_LIMITS_H_ _POSIX2_* AIO_PRIO_DELTA_MAX BC_*_MAX CHARCLASS_NAME_MAX COLL_WEIGHTS_MAX \
        DELAYTIMER_MAX EXPR_NEST_MAX HOST_NAME_MAX LINE_MAX LOGIN_NAME_MAX MAX_CANON MAX_INPUT \
        MB_LEN_MAX MQ_PRIO_MAX NAME_MAX NGROUPS_MAX PATH_MAX PIPE_BUF PTHREAD_* RE_DUP_MAX \
        RTSIG_MAX SEM_VALUE_MAX SSIZE_MAX TTY_NAME_MAX XATTR_*_MAX",
);

static FLOAT: Part = part(
    "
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
#define FLT_EVAL_METHOD 0
#define FLT_ROUNDS 1
#define FLT_DECIMAL_DIG 9
#define DBL_DECIMAL_DIG 17
#define FLT_HAS_SUBNORM 1
#define DBL_HAS_SUBNORM 1
",
    "_FLOAT_H* DECIMAL_DIG LDBL_*",
);

static MATH: Part = part(
    "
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
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) __builtin_signbit(x)
",
    "_MATH_H FP_ILOGB* FP_INFINITE FP_NAN FP_NORMAL FP_SUBNORMAL FP_ZERO HUGE_VALL \
        MATH_ERREXCEPT MATH_ERRNO math_errhandling fpclassify isgreater* isless* isnormal \
        isunordered",
);

static CTYPE: Part = part(
    "",
    "_CTYPE_H isalnum* isalpha* isascii* isblank* iscntrl* isdigit* isgraph* islower* \
        isprint* ispunct* isspace* isupper* isxdigit* toascii* tolower toupper _tolower _toupper",
);

static ERRNO: Part = part(
    "
#define EDOM 33
#define ERANGE 34
#define EINVAL 22
#define ENOMEM 12
",
    "_ERRNO_H errno E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EADV EAFNOSUPPORT EAGAIN EALREADY \
        EBADE EBADF EBADFD EBADMSG EBADR EBADRQC EBADSLT EBFONT EBUSY ECANCELED ECHILD ECHRNG \
        ECOMM ECONNABORTED ECONNREFUSED ECONNRESET EDEADLK EDEADLOCK EDESTADDRREQ EDOM EDOTDOT \
        EDQUOT EEXIST EFAULT EFBIG EHOSTDOWN EHOSTUNREACH EHWPOISON EIDRM EILSEQ EINPROGRESS \
        EINTR EINVAL EIO EISCONN EISDIR EISNAM EKEYEXPIRED EKEYREJECTED EKEYREVOKED EL2HLT \
        EL2NSYNC EL3HLT EL3RST ELIBACC ELIBBAD ELIBEXEC ELIBMAX ELIBSCN ELNRNG ELOOP EMEDIUMTYPE \
        EMFILE EMLINK EMSGSIZE EMULTIHOP ENAMETOOLONG ENAVAIL ENETDOWN ENETRESET ENETUNREACH \
        ENFILE ENOANO ENOBUFS ENOCSI ENODATA ENODEV ENOENT ENOEXEC ENOKEY ENOLCK ENOLINK \
        ENOMEDIUM ENOMEM ENOMSG ENONET ENOPKG ENOPROTOOPT ENOSPC ENOSR ENOSTR ENOSYS ENOTBLK \
        ENOTCONN ENOTDIR ENOTEMPTY ENOTNAM ENOTRECOVERABLE ENOTSOCK ENOTSUP ENOTTY ENOTUNIQ \
        ENXIO EOPNOTSUPP EOVERFLOW EOWNERDEAD EPERM EPFNOSUPPORT EPIPE EPROTO EPROTONOSUPPORT \
        EPROTOTYPE ERANGE EREMCHG EREMOTE EREMOTEIO ERESTART ERFKILL EROFS ESHUTDOWN \
        ESOCKTNOSUPPORT ESPIPE ESRCH ESRMNT ESTALE ESTRPIPE ETIME ETIMEDOUT ETOOMANYREFS ETXTBSY \
        EUCLEAN EUNATCH EUSERS EWOULDBLOCK EXDEV EXFULL",
);

static STDARG: Part = part(
    "
typedef __builtin_va_list va_list, __gnuc_va_list;
",
    "_STDARG_H _VA_LIST* __GNUC_VA_LIST va_arg va_copy va_end va_start",
);

static OMP: Part = part("
int omp_get_num_threads(void), omp_get_max_threads(void), omp_get_thread_num(void), omp_get_num_procs(void);
void omp_set_num_threads(int);
double omp_get_wtime(void), omp_get_wtick(void);
", "_OMP_H");

static STDALIGN: Part = part(
    "
#define alignas _Alignas
#define alignof _Alignof
",
    "_STDALIGN_H",
);

static STDNORETURN: Part = part("#define noreturn _Noreturn", "_STDNORETURN_H");

static COMPLEX: Part = part(
    "
#define complex _Complex
#define _Complex_I 1.0iF
#define I _Complex_I
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
",
    "_COMPLEX_H CMPLXL",
);

/// Each `#include` of it looks at `NDEBUG` anew.
static ASSERT: Part = Part {
    text: "
#define static_assert _Static_assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
void __assert_fail(const char *, const char *, unsigned, const char *);
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __func__))
#endif
",
    unknown: "_ASSERT_H*",
    is_read_again: true, is_of_library: false,
};
