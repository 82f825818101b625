//! The corners of C11: each means what it does to gcc, or is refused by name.

use polylift::args;
use polylift::frontend::c::parse;

use crate::c_subset::check;

#[test]
#[rustfmt::skip]
fn conditions_compute_with_64_bits() {
    for (condition, holds) in [
        ("0x80000000 > -1 && 037777777777 > -1 && -0x80000000 < 0", 1),
        ("0x8000000000000000 > -1 || 1u > -1", 0),
        ("(0 ? 1u : -1) > 0 && (1 < 2) - 2 < 0", 1),
        ("1 << 40 > 0 && -1 >> 1u < 0 && '\\377' < 0", 1),
        ("__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && __BYTE_ORDER__ != __ORDER_BIG_ENDIAN__", 1),
        ("__SIZEOF_POINTER__ == 8 && __CHAR_BIT__ == 8 && __GNUC__ >= 4 && __STDC_HOSTED__", 1),
        ("RAND_MAX == INT_MAX && EXIT_FAILURE && INT_FAST16_MAX == INT64_MAX && FLT_ROUNDS", 1),
        ("defined isnan && defined(__LINE__) && defined __has_include", 1),
        ("defined _WIN32 || defined __cplusplus || _OPENMP || __AVX2__", 0),
        ("0 && PATH_MAX || __has_include(<math.h>) && __has_builtin(__builtin_expect)", 1),
    ] {
        check(&[(&format!("#if {condition}\n#define V 1\n#else\n#define V 0\n#endif"), "return V;", holds)]);
    }
}

#[test]
#[rustfmt::skip]
fn directives_and_pragmas() {
    check(&[
        ("#define B\n#if 0\n#elifndef B\n#define V 1\n#elifdef B\n#define V 2\n#else\n#define V 3\n#endif", "return V;", 2),
        ("#define A\n#define HAS defined(A) && !defined B\n#if HAS\n#define V 4\n#endif", "return V;", 4),
        ("#define V 1\n#pragma push_macro(\"V\")\n#undef V\n#define V 2\nenum { A = V };\n_Pragma(\"pop_macro(\\\"V\\\")\")",
         "return A * 10 + V;", 21),
        ("#pragma push_macro(\"n\")\n#define n 2\n#pragma pop_macro(\"n\")", "return n;", 5),
        ("#undef PATH_MAX\n#ifndef PATH_MAX\n#define PATH_MAX 9\n#endif", "return PATH_MAX;", 9),
        ("#define HERE __LINE__\n#line 70\n", "return HERE * 100 + __COUNTER__ + __COUNTER__ * 10;", 7110),
        ("%:define JOIN(a, b) a %:%: b", "int a<:2:> = <% 1, JOIN(4, 2) %>; return a<:1:>;", 42),
        ("", "/* one *\\\n/ n++; /* two */ /\\\n/ n++;\n ret\\\nurn n +\\\n= 1\\\n0;", 16),
        ("#define COUNT(...) THIRD(__VA_ARGS__, 2, 1, 0)\n#define THIRD(a, b, c, ...) c\n#define G(a, ...) COUNT(a, ## __VA_ARGS__)\n#define H(a, b) COUNT(a, ## b)",
         "return G(1) * 1000 + G(1, ) * 100 + G(1, 2) * 10 + H(1, );", 1222),
        ("#define S(x) #x\n#define T(x) S(x)\n#define NONE\n#define P(x) [x] x",
         "const char a[] = S(\\n), b[] = S(\"\\n\"), c[] = T(P( 1)), d[] = T(1 NONE+2);\n return sizeof a * 1000 + sizeof b * 100 + sizeof c * 10 + sizeof d;", 2565),
    ]);
}

#[test]
#[rustfmt::skip]
fn declarations_and_scopes() {
    check(&[
        ("", "short a[n++][2], k = n; return sizeof a * 10 + k;", 206),
        ("", "typedef char row[n--], other[n]; return sizeof(row) * 10 + sizeof(other);", 54),
        ("", "long t[9]; { short t[3] = {1, sizeof t, sizeof *t}; return t[1] * 10 + t[2]; }", 62),
        ("static const int t[] = {7, 7};", "int t[2] = {n, t[0] + 1}; return t[1];", 6),
        ("extern const short t[9]; const short t[] = {1, 2};", "return sizeof t + t[n];", 18),
        ("typedef const int row[7]; const int t[] = {1}; extern const int u[]; extern row u; const int u[] = {3};",
         "return sizeof t + sizeof u;", 32),
        ("enum { K = 1 };", "if (sizeof(enum { K = 2 })) n += K; while (n < 0); do; while (!sizeof(enum { K = 3 })); return n * 10 + K;", 71),
        ("enum { K = 1 };", "switch (n) { case 0:; enum { K = 5 }; return 0; case K: return 7; } return 9;", 7),
        ("", "switch (n) { int t[2]; case 4: t[0] = 1; case 5: t[0] = 2; t[1] = 3; default: return t[0] * t[1]; }", 6),
        ("", "int s = 0; for (int i = 0; i < 3; i++) switch (i) { default:; int t[2] = {i}; s += t[1]++; case 9: s += t[0] + t[1]; } return s;", 6),
        ("_Static_assert(sizeof(long) == 8, \"LP\" \"64\"); struct s { int x; }; _Static_assert(sizeof(struct s) == 4, \"\");",
         "_Static_assert(sizeof n == 4, \"int\"); return n;", 5),
        ("static void set(int *out) { if (!out) return; *out = 2; }", "set(NULL); set(&n); return n;", 2),
    ]);
}

#[test]
#[rustfmt::skip]
fn types_of_expressions() {
    check(&[
        ("", "char c = 1; _Bool b = 1; return sizeof(n, c) + 10 * sizeof(n, (n, b)) + 100 * sizeof(c, n < 1) + 1000 * sizeof(n, +c);", 4411),
        ("", "int a[3][n], i = 0; long size = sizeof a[i++]; size += sizeof(i++); return size * 10 + i;", 241),
        ("", "int a[2]; return sizeof *(n ? a : (void *)a) * 10 + sizeof *(n ? NULL : a);", 14),
        ("", "int k = 0, x = *(n ? &n : &k) = 0; k = 3; n = 1; x = (*(n ? &n : &k) = 0); return x;", 0),
        ("static int reset(int *p) { *p = 20; return 0; }",
         "int old = n++ + reset(&n); return old == 5 ? n == 20 : n == 21;", 1),
        ("", "return (double)0.1L == 0.1 && (double)0x1.8p1L == 3;", 1),
    ]);
}

#[test]
#[rustfmt::skip]
fn pointers_that_may_be_null() {
    check(&[
        ("", "int a[5] = {1, 2, 3, 4, 5}, s = 0; for (int *p = a; p; p = p < a + n - 1 ? p + 1 : NULL) s = s * 10 + *p; return s;", 12345),
        ("", "int a[2] = {1, 2}, b[1] = {7}, *p = NULL, s = 0;
              for (int i = 0; i < 4; i++) { s = s * 10 + (p ? *p : 9); p = !p ? a + 1 : p == b ? NULL : b; } return s;", 9279),
        ("", "int a[2] = {0, 3}, *p = a[0] ? a + a[9] : NULL, *q = a[1] ? a + 1 : NULL; return (p ? *p : 4) * 10 + (q ? *q : 4) + 100 * (p == q);", 43),
        ("", "int a[1] = {3}, *p = n ? a : NULL; if (!p) return 0; int k = *p; n = 0; if (p) { p = NULL; k += !p; } return k * 10 + !p;", 41),
    ]);
}

#[test]
#[rustfmt::skip]
fn memory_functions_count_bytes() {
    check(&[
        ("", "unsigned a[2] = {0x11111111, 0x22222222}; memset(a, 0xab, n); return (long)a[1] << 8 | a[0] >> 24;", 146601585579),
        ("", "long x = -1; memset(&x, 0, 3); return x;", -16777216),
        ("", "int a[2] = {-1, -1}; memset(a, 1, n + 3); return a[1];", 16843009),
        ("", "int a[2] = {-1, -1}; memset((char *)a + 1, 0, 2); return a[0];", -16776961),
        ("", "int a[2] = {6, -1}; memset(a, a[0], a[0]); return a[1];", -63994),
        ("", "short a[4] = {0x0102, 0x0304, 0x0506, 0x0708}; memmove(a + 1, a, n); return a[3] * 65536 + a[2];", 117834500),
        ("", "float a[2] = {1.1f, 2.2f}, b[2] = {3.3f, 4.4f}; int u; memcpy(a, b, n + 1); memcpy(&u, a + 1, 4); return u;", 1074580685),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_only_looks_like_the_library_is_not_taken_for_it() {
    for (before, body, externals) in [
        ("long expect(long, long);", "expect(n, 1);", &["expect"][..]),
        ("static void *malloc(long k) { static int heap[9]; return heap; }", "int *p = malloc(4); p[8] = n;", &[]),
        ("", "int a[1]; switch (n) { case 0:; int *p = malloc(4); case 1: if (n) p = a; *p = 1; }", &["malloc"]),
        ("", "int a[1]; for (int *p = a; n--; p = malloc(4)) *p = 1;", &["malloc"]),
    ] {
        let source = format!("{before}\nvoid f(int n) {{ {body} }}");
        assert_eq!(parse(&source, Some("f")).unwrap().externals(), externals, "{source}");
    }
    let again = "#define NDEBUG\n#include <assert.h>\n#undef NDEBUG\n#include <assert.h>\nvoid f(int n) { assert(n); }";
    assert!(parse(again, None).unwrap().interpret(polylift::args![0]).is_err());
}

#[test]
#[rustfmt::skip]
fn what_would_be_misread_is_refused() {
    for (before, body, cause) in [
        ("#include <limits.h>\n#if PATH_MAX > 255\n#endif", "", "`PATH_MAX`"),
        ("#include <stdlib.h>\n#if defined BYTE_ORDER\n#endif", "", "`BYTE_ORDER`"),
        ("#include <math.h>\n#ifdef __GLIBC__\n#endif", "", "`__GLIBC__`"),
        ("#if __LDBL_MANT_DIG__ == 64\n#endif", "", "`__LDBL_MANT_DIG__`"),
        ("#if __has_include(<fftw3.h>)\n#endif", "", "`__has_include(<fftw3.h>)`"),
        ("#pragma GCC target(\"avx2\")\n#ifdef __AVX2__\n#endif", "", "`__AVX2__`"),
        ("#if 1 << 64\n#endif", "", "shifts"),
        ("#if L'a'\n#endif", "", "wide"),
        ("#define caf\u{e9} 1", "", "outside ASCII"),
        ("#define F(...) __VA_OPT__(n++)", "F();", "`__VA_OPT__`"),
        ("#if 0\n??=else\n#endif", "", "trigraph"),
        ("// and ??/", "", "trigraph"),
        ("", "char s[] = \"??!\";", "trigraph"),
        ("", "n = '\\x141';", "one byte"),
        ("", "n = (double)1.000000000000000111022302462515654043L;", "`long double`"),
        ("#pragma GCC optimize(\"O3\", \"wrapv\")", "", "`-fwrapv`"),
        ("__attribute__((optimize(\"-fwrapv\")))", "", "`-fwrapv`"),
        ("#pragma redefine_extname sin cos", "", "redefine_extname"),
        ("typedef int m __attribute__((matrix_type(2, 2)));", "m x;", "`matrix_type`"),
        ("_Static_assert(sizeof(long) == 4, \"ILP32\");", "", "fails \"ILP32\""),
        ("", "_Static_assert(sizeof n > 4, \"wide\");", "fails \"wide\""),
        ("", "double x = nan(\"5\");", "`nan`"),
        ("", "const int k = 2; int a[2][k]; n = sizeof a[n++];", "side effect"),
        ("", "switch (n) { case 0:; int a[n]; case 1:; }", "jumps past"),
    ] {
        let source = format!("{before}\nvoid f(int n) {{ {body} }}");
        let error = parse(&source, Some("f")).map(drop).expect_err(&source);
        assert!(error.message().contains(cause) && error.span().line() > 0, "{source}: {error}");
    }
}

#[test]
fn places_are_those_of_the_lines_as_written() {
    let error = parse("int f(int n) { re\\\nturn n +\\\n\\\n  m; }", None).unwrap_err();
    assert_eq!(error.to_string(), "line 4, column 3: `m` is not declared");
}

#[test]
fn fmin_and_fmax_pass_over_quiet_nans_only() {
    macro_rules! check {
        ($ty:ty, $name:literal, $suffix:literal) => {{
            let source = format!(
                "void f(int n, {0} x[n], {0} low[n], {0} high[n]) {{
                    for (int i = 0; i < n; i++) low[i] = fmin{1}(x[i], 1), high[i] = fmax{1}(1, x[i]);
                }}",
                $name, $suffix
            );
            let function = parse(&source, None).unwrap();
            let signalling = <$ty>::from_bits(<$ty>::INFINITY.to_bits() + 9);
            let x = [signalling, <$ty>::NAN, -signalling, <$ty>::INFINITY, -2.0].repeat(7);
            let check = |call: &dyn Fn([polylift::ir::Argument; 4])| {
                let (mut low, mut high) = (x.clone(), x.clone());
                call(args![x.len(), &x, &mut low, &mut high]);
                let pairs = low.iter().zip(&high).map(|(low, high)| format!("{low} {high}"));
                let expected = ["NaN NaN", "1 1", "NaN NaN", "1 inf", "-2 1"].repeat(7);
                assert_eq!(pairs.collect::<Vec<_>>(), expected);
            };
            check(&|arguments| drop(function.interpret(arguments).unwrap()));
            #[cfg(feature = "jit")]
            for bits in [0, 128, 256] {
                let options = polylift::Options::new().max_vector_bits(bits);
                let kernel = polylift::compile(&function, &options).unwrap();
                check(&|arguments| drop(kernel.call(arguments).unwrap()));
            }
        }};
    }
    check!(f32, "float", "f");
    check!(f64, "double", "");
}
