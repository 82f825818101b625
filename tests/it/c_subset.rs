//! The C front end: what programs compute, what IR they give, and what is refused.

use polylift::args;
use polylift::frontend::c::{Error, ErrorKind, parse};

const HEADERS: &str =
    "#include <stdint.h>\n#include <stdbool.h>\n#include <stdlib.h>\n#include <limits.h>
#include <float.h>\n#include <math.h>\n#include <string.h>\n";

/// Each row is declarations, the body of `long f(int n)`, and what gcc's code gives for `f(5)`.
#[track_caller]
pub fn check(rows: &[(&str, &str, i64)]) {
    for (globals, body, expected) in rows {
        let source = format!("{HEADERS}{globals}\nlong f(int n) {{ {body} }}");
        let function = parse(&source, Some("f")).unwrap_or_else(|error| panic!("{body}: {error}"));
        let outcome =
            function.interpret(args![5]).unwrap_or_else(|error| panic!("{body}: {error}"));
        assert_eq!(outcome.value(), Some((*expected).into()), "{body}\n{function}");
    }
}

fn ir(source: &str) -> String {
    parse(source, None).unwrap().to_string()
}

/// Parses on a stack of the size that the library promises to fit.
fn parse_on_small_stack(source: String) -> Result<(), Error> {
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    thread
        .spawn(move || parse(&source, None).map(|function| drop(function.to_string())))
        .unwrap()
        .join()
        .unwrap()
}

#[test]
#[rustfmt::skip]
fn conversions_and_operators() {
    check(&[
        ("", "return (-n < 1u) + 2 * (-n < 1L) + 4 * ((unsigned char)-n > 0);", 6),
        ("", "char c = 127; c += n; unsigned short s = 1; s -= n; return c * 100000L + s;", -12334468),
        ("", "return -n / 2 * 100 + -n % 3 * 10 + (-n >> 1);", -223),
        ("", "return (0u - n) / 2 + (uint8_t)(n * 60);", 2147483689),
        ("", "bool b = n; b += 0.5; bool c = 0.25; return b + c + !n + ~n;", -4),
        ("", "int x = n; x *= 1.5; x <<= 2L; return x;", 28),
        ("", "return sizeof(n < 1) + 10 * sizeof 'a' + 100 * sizeof(0x80000000) + 1000 * sizeof(2147483648);", 8444),
        ("", "double a[n][3]; return sizeof a + sizeof a[0] + sizeof(a + 0) + sizeof(short[n]);", 162),
        ("", "return (0.1f + 0.2f == 0.3f) + 2 * (0.1 + 0.2 == 0.3) + 0x1.8p3 + 010 + '\\377' + '\\n';", 30),
        ("", "return isnan(NAN) + 2 * !!isinf(-INFINITY) + 4 * !!signbit(-0.0) + 8 * isfinite(DBL_MAX);", 15),
        ("", "return fmax(NAN, n) + lround(-2.5) + fabsf(-n) + abs(-n) + pow(2, n);", 44),
        ("", "return INT_MIN + (long)UINT_MAX + INT64_C(1) + CHAR_MIN;", 2147483520),
        ("enum e { A, B = 7, C };", "enum e x = A; return C + (x - 1 > 0);", 9),
        ("typedef short row[3]; typedef row grid[2];", "grid g = {{1}, {2, 3}}; row *r = g + 1; return (*r)[1] + sizeof g;", 15),
    ]);
}

#[test]
#[rustfmt::skip]
fn side_effects_happen_in_order() {
    check(&[
        ("", "int a, b; a = b = n++; return a * 100 + b * 10 + n;", 556),
        ("", "char c; int x = c = 300; return x;", 44),
        ("", "int k = 0; while (n--) k++; return k * 10 + n;", 49),
        ("", "int k = 0; while (--n) k++; return k * 10 + n;", 40),
        ("", "int k = 0; while (n-- > 0) if (++k == 2) break; return k * 10 + n;", 23),
        ("", "int k = 0; (n++ > 9 && k++) || (k += n); return k;", 6),
        ("", "int k = n > 0 ? n++ : n--; return k * 10 + (n++, n);", 57),
        ("", "int a[2] = {0, 7}; int x = (a[a[0]] = 1); return x * 10 + a[1]++;", 17),
        ("", "int a[3] = {0}, i = 0; a[i++] += 2; a[i++]++; return a[0] * 100 + a[1] * 10 + i;", 212),
        ("", "int a[1] = {3}, k = 0; while (a[0]--) k++; return k * 10 + a[0];", 29),
        ("", "int a[1] = {0}; return n < 0 && a[9] || (n > 0 ? 1 : 1 / a[0]);", 1),
    ]);
}

#[test]
#[rustfmt::skip]
fn control_flow() {
    check(&[
        ("", "int s = 0; for (int i = 0; i < 9; i++) { if (i % 2) continue; if (i > n) break; s += i; } return s;", 6),
        ("", "int s = 0; do { if (n == 3) continue; s += n; } while (--n); return s;", 12),
        ("", "int s = 0; do { s++; if (n) break; s++; } while (0); return s;", 1),
        ("", "for (;;) for (int j = 0; ; j++) if (j == n) return j;", 5),
        ("", "long s = 0; for (int i = 0; i < 6; i++) switch (i) { case 1: s += 1; default: s *= 10; case 3: s += 2; break;
              case 4: continue; case 5: case 9: s = -s; } return s;", -324),
        ("", "switch (n) { default: n = 1; break; case 5: n = 6; break; case 6: n = 7; } return n;", 6),
        ("", "switch (n) { case 5: if (n) break; n = 0; case 0: n = 9; } return n;", 5),
        ("", "int x = 1; { int x = 2; n += x; } return x + n;", 8),
        ("", "int a[n]; n = 1; a[4] = 3; return sizeof a + a[4];", 23),
    ]);
}

#[test]
#[rustfmt::skip]
fn helpers_and_tables() {
    check(&[
        ("static int clamp(int x, int lo, int hi) { if (x < lo) return lo; if (x > hi) return hi; return x; }",
         "return clamp(n, 0, 3) * 100 + clamp(-n, 1, 3) * 10 + clamp(n, 0, 9);", 315),
        ("static int down(int x) { int s = 0; while (x) s += x--; return s; }", "return down(n) * 100 + down(down(2)) * 10 + n;", 1565),
        ("static void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }", "int k = 1; swap(&k, &n); return k * 10 + n;", 51),
        ("static int old(int x, int *p) { *p = 0; return x; }", "int a[1] = {4}; return old(a[0], a) * 10 + old(n, &n);", 45),
        ("static int twice(int x) { return x + x; }", "int k = twice(n++); return k * 10 + n;", 106),
        ("static void maybe(int *out) { if (out) *out = 2; }", "maybe(NULL); maybe(&n); return n;", 2),
        ("static int *at(int *a, int i) { return a + i; } static int *pick(int *a, int *b) { if (*a > *b) return a; return b; }",
         "int a[2] = {1, 2}, b[1] = {0}; *at(a, 1) += 5; ++*pick(b, at(a, 1)); return a[1];", 8),
        ("static int find(const int *a, int x) { for (int i = 0; i < 3; i++) if (a[i] == x) return i; return -1; }",
         "int a[] = {9, 5, 1}; return find(a, n) * 10 + find(a, 0);", 9),
        ("static const int K = 2, T[][3] = {{1, 2}, 4, 5, [2][1] = 9, 8};", "return T[0][2] + T[1][1] * 100 + T[K][2] * 10 + sizeof T;", 616),
        ("", "static const char s[] = \"AC\" \"GT\"; return s[n - 2] + sizeof s;", 89),
        ("", "int a[20] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}; a[0] = n; return a[0] + a[16] + a[19];", 22),
    ]);
}

#[test]
#[rustfmt::skip]
fn pointers_and_memory() {
    check(&[
        ("", "int a[5] = {1, 2, 3, 4, 5}, s = 0; for (int *p = a + n; p != a;) s = s * 10 + *--p; return s;", 54321),
        ("", "int a[3] = {1, 2, 3}, i = 0; int *p = a + i; i = 2; return *p + 10 * (&a[i] - p) + 100 * 1[a];", 221),
        ("", "int x[1] = {1}, y[1] = {0}, *a = x, *b = y; while (n--) { *b = *a * 2; int *t = a; a = b; b = t; } return *x * 100 + *y;", 1632),
        ("", "int a[2] = {1, 2}, b[2] = {3, 4}, *p = n > 9 ? a : b + 1; *p += 5; return b[1] + (p == a) + 10 * (p > b);", 19),
        ("", "int a[4] = {3, 4, 5, 6}, *last = NULL, s = 0; for (int i = 0; i < 4; i++) { if (last) s += *last; last = a + i; } return s;", 12),
        ("", "int a[2][3] = {{1, 2, 3}, {4, 5, 6}}; int *p = &a[0][0], (*v)[2] = (int (*)[2])p; return p[4] * 10 + v[2][1];", 56),
        ("", "double a[6] = {0, 1, 2, 3, 4, 5}; size_t step = 4, s = 0;
              for (int i = 0; i < 6; i += 2) s += *(double *)((char *)a + i * step); return s;", 3),
        ("", "float a[3] = {1, 2, 3}; char *p = (char *)a; for (int i = 0; i < 2; i++) p += sizeof(float); return *(float *)p;", 3),
        ("", "int a[5] = {1, 2, 3, 4, 5}; memmove(a + 1, a, 3 * sizeof *a); memset(a, 255, sizeof(int)); return a[0] + a[3] * 10;", 29),
        ("", "short a[2][2]; memset(a, n, sizeof a); memcpy(a[1], a[0], 0); return a[1][1];", 1285),
        ("", "float x = 1; uint32_t u; memcpy(&u, &x, sizeof u); return u >> 23;", 127),
        ("", "long *p = malloc(n * sizeof *p), *q; q = calloc(n, 8); p[4] = 3; n = p[4] + q[4]; free(p); free(q); return n;", 3),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_preprocessor() {
    check(&[
        ("#define MAX(a, b) ((a) > (b) ? (a) : (b))", "return MAX(MAX(1, n), MAX(2, (0, 3)));", 5),
        ("#define CAT(a, b) a ## b\n#define X(a, b) CAT(a, b)\n#define ONE 1", "return X(ONE, 2) + CAT(, n) + CAT(n, );", 22),
        ("#define SUM(x, ...) (x + (__VA_ARGS__))\n#define S(x) #x", "const char s[] = S(a  + b); return SUM(1, 2, 3) + sizeof s;", 10),
        ("static int g(int x) { return x * 2; }\n#define g(x) g(x + 1)\n#define h g", "return h(h(n));", 26),
        ("#if -1 < 0u || defined(NO) || 0 && 1 / 0\n#error don't\n#elif !defined NO && UINT_MAX > INT_MAX\n#define V 1\n#else\n#define V 2\n#endif", "return V;", 1),
        ("#define A 1 + \\\n 2\n#ifndef A\n#if broken(\n#endif\n#endif", "return A // \\\n + 9\n;", 3),
    ]);
}

#[test]
fn loops_come_out_plain() {
    let text = ir("static inline int at(int i, int j, int n) { return i * n + j; }
        static double larger(double a, double b) { if (a > b) return a; else return b; }
        void f(int n, double a[n + 0][n + 0], double *b) {
            for (int i = 0; i < n; i++) {
                double *row = a[i];
                if (i == 3) continue;
                for (int j = 0; j < n; ++j) row[j] += larger(b[at(i, j, n)], *(double *)((char *)b + 8 * j));
            }
        }");
    let expected = "fn f(n: i32, a: f64[i64(n)][i64(n)], b: f64[]) {
  var i: i32, j: i32
  i = 0
  while i < n {
    if i != 3 {
      j = 0
      while j < n {
        a[i64(i)][i64(j)] = a[i64(i)][i64(j)] + max(b[i64(i * n + j)], b[i64(j)])
        j = j + 1
      }
    }
    i = i + 1
  }
}
";
    assert_eq!(text, expected);
}

#[test]
fn byte_pointers_take_the_type_that_they_are_cast_to() {
    let text = ir(
        "void f(long i, char *a, const void *b) { *(double *)(a + 8 * i) = ((const float *)b)[i]; }",
    );
    assert_eq!(text, "fn f(i: i64, a: f64[], b: f32[]) {\n  a[i] = f64(b[i])\n}\n");
}

#[test]
fn swapped_buffers_give_two_plain_nests() {
    let text = ir("void f(int n, float *a, float *b) {
        for (int t = 0; t < n; t++) {
            for (int i = 1; i < n; i++) b[i] = a[i - 1];
            float *swapped = a; a = b; b = swapped;
        }
    }");
    let stores: Vec<&str> =
        text.lines().map(str::trim).filter(|line| line.contains("] =")).collect();
    assert_eq!(stores, ["b[i64(i)] = a[i64(i - 1)]", "a[i64(i)] = b[i64(i - 1)]"]);
}

#[test]
fn a_trap_in_an_unused_argument_or_through_a_bad_pointer_happens() {
    for body in [
        "return first(1, a[n]);",
        "int *p = n ? NULL : a; return *p;",
        "return *(int *)((char *)a + n);",
    ] {
        let source = format!(
            "{HEADERS}static int first(int x, int y) {{ return x; }} int f(int n, int *a) {{ {body} }}"
        );
        let error = parse(&source, None).unwrap().interpret(args![5, &[0; 4]]).unwrap_err();
        assert!(error.to_string().contains("out of bounds"), "{body}");
    }
}

#[test]
fn unused_declarations_are_skipped_whatever_they_hold() {
    let source = r#"# 1 "/usr/include/x.h" 1 3 4
        __extension__ typedef struct __attribute__((packed)) { long double x : 3; } odd_t;
        typedef unsigned long size_t;
        extern void (*signal(int, void (*)(int)))(int) __asm__("" "signal") __attribute__((__nothrow__));
        extern double sqrt(double __x) __attribute__((__leaf__));
        static __inline unsigned swap(unsigned x) { return ({ __builtin_bswap32(x); }); }
        # 7 "kernel.c" 2
        static void init(odd_t *p) { goto end; end: p->x = L'@'; }
        static void kernel(size_t n, double a[2000 + 0]) {
        #pragma scop
            a[0] = sqrt(n);
        #pragma endscop
        }
        int main(int argc, char **argv) { kernel(1, 0); }"#;
    assert_eq!(ir(source), "fn kernel(n: u64, a: f64[2000]) {\n  a[0] = sqrt(f64(n))\n}\n");
    assert_eq!(parse(source, Some("init")).unwrap_err().kind(), ErrorKind::Unsupported);
    let missing = parse(source, Some("other")).unwrap_err().to_string();
    assert_eq!(
        missing,
        "there is no function `other`; the source defines `init`, `kernel`, `main`"
    );
    assert_eq!(parse("void f() {} void g() {}", None).unwrap_err().kind(), ErrorKind::NoFunction);
}

#[test]
fn line_ends_marks_and_accents_change_nothing() {
    let clean = "#define N \\\n 4\nvoid f(int *a) { // e\n /* e */ a[N] = b;\n}\n";
    let messy = format!("\u{feff}{}", clean.replace('\n', "\r\n").replace(" e", "\té"));
    assert_eq!(
        parse(&messy, None).unwrap_err().to_string(),
        "line 4, column 17: `b` is not declared"
    );
    assert_eq!(ir(&messy.replace("= b", "= 1")), ir(&clean.replace("= b", "= 1")));
}

#[test]
#[rustfmt::skip]
fn refusals_name_cause_and_place() {
    use ErrorKind::{Malformed, Unsupported};
    for (source, kind, column, cause) in [
        ("void f(int n) { n = 1 }", Malformed, 23, "expected `;`"),
        ("void f(int n) { for (; n < 1; n++ { } }", Malformed, 35, "expected `)`"),
        ("void f(int n) { if (n) { }", Malformed, 15, "never closed"),
        ("void f(size_t n) { }", Malformed, 8, "<stddef.h>"),
        ("void f(const int *a) { *a = 1; }", Malformed, 24, "`const`"),
        ("void f(int *a) { a[1.0] = 0; }", Malformed, 20, "integer"),
        ("void f(int n) { int *p; *p = n; }", Malformed, 25, "never set"),
        ("void f(int n) { n = 09; }", Malformed, 21, "not a number"),
        ("void f() { int a[2] = {1, 2, 3}; }", Malformed, 16, "more elements"),
        ("void f() { /* }", Malformed, 12, "comment"),
        ("void f() { top: goto top; }", Unsupported, 17, "`goto`"),
        ("struct s { int a : 3; }; int f(struct s *p) { return p->a; }", Unsupported, 54, "bit-field"),
        ("void f(long double x) { }", Unsupported, 8, "`long double`"),
        ("void f(void (*g)(void)) { g(); }", Unsupported, 8, "function pointer"),
        ("int f(int n, ...) { return n; }", Unsupported, 14, "variable number"),
        ("void f() { _Alignas(256) int a[4]; }", Unsupported, 30, "aligned to more than 64"),
        ("int f(int n) { return f(n); }", Unsupported, 23, "recursion"),
        ("#include \"mine.h\"", Unsupported, 2, "c::File"),
    ] {
        let error = parse(source, None).unwrap_err();
        assert_eq!((error.kind(), error.span().line(), error.span().column()), (kind, 1, column), "{source}: {error}");
        assert!(error.message().contains(cause), "{source}: {error}");
    }
}

#[test]
fn deep_nesting_is_translated_or_refused_on_a_small_stack() {
    let shapes = [
        ("", "(", "n", ")"),
        ("", "-(", "n", ")"),
        ("", "n + (", "n", ")"),
        ("", "a[", "0", "]"),
        ("", "n = ", "1", ""),
        ("", "n ? n : ", "1", ""),
        ("", "(int)", "n", ""),
        ("", "abs(", "n", ")"),
        ("", "g(", "n", ")"),
        ("", "M(", "n", ")"),
        ("", "n && (", "n++", ")"),
        ("", "sizeof(int[", "1", "])"),
        ("", "{", "", "}"),
        ("", "if (n) ; else ", "", ""),
        ("", "for (;;) ", "", ""),
        ("", "switch (n) { case 1: ", ";", "}"),
        ("int ", "(", "x", ")"),
        ("int x[1] = ", "{", "1", "}"),
    ];
    for (start, open, inner, close) in shapes {
        for depth in [30, 41, 62, 125, 20_000] {
            let (open, close) = (open.repeat(depth), close.repeat(depth));
            let source = format!(
                "#define M(x) x\nstatic int g(int x) {{ return x; }} void f(int n, int *a) {{ {start}{open}{inner}{close}; }}"
            );
            match parse_on_small_stack(source).map_err(|error| error.kind()) {
                // A chain of `else if` is a list, and does not nest.
                Ok(()) => assert!(depth < 20_000 || open.starts_with("if (n) ; else")),
                Err(kind) => assert!(kind == ErrorKind::Limit && depth > 30, "{kind:?} {open}"),
            }
        }
    }
    let long_sum = format!("int f(int n) {{ return n{}; }}", " + n".repeat(20_000));
    assert_eq!(parse_on_small_stack(long_sum), Ok(()));
}

#[test]
fn growth_past_the_limits_is_refused() {
    let chain = |count, link: &dyn Fn(usize) -> String, last: &str| {
        (1..=count).map(link).collect::<String>() + last
    };
    for source in [
        chain(40, &|k| format!("#define M{k} M{0} M{0}\n", k - 1), "M40"),
        chain(
            400,
            &|k| format!("int g{k}(int x) {{ return g{}(x); }}", k + 1),
            "int g401(int x) { return x; }",
        ),
        chain(400, &|k| format!("typedef t{} t{k};", k - 1), "typedef int t0; void f(t400 x) {}"),
    ] {
        assert_eq!(
            parse_on_small_stack(source).map_err(|error| error.kind()),
            Err(ErrorKind::Limit)
        );
    }
}

#[test]
fn damaged_sources_never_panic() {
    let source = "#define SQ(x) ((x) * (x))\n#if 1\nenum { K = 2 }; static const int t[2][K] = {{1}, [1] = {2, 3}};\n#endif
        static inline int * at ( int * p , int i ) { return p + i ; }
        long f ( int n , int a [ n ] [ K ] , int * b ) { int * p = b , s = 0 , l [ 3 ] = { 1 , n } ;
        for ( int i = 0 ; i < n ; i ++ ) switch ( i ) { case K : s += * at ( p ++ , 1 ) ; break ; default : p = a [ i ] ; }
        do memcpy ( l , b , sizeof ( int ) * 2 ) ; while ( n -- > 9 && & s ) ; return s ? SQ ( t [ 1 ] [ 0 ] ) : ( long ) 1.5 ; }";
    parse(source, None).unwrap();
    let (words, mut random): (Vec<&str>, _) =
        (source.split(' ').collect(), fastrand::Rng::with_seed(1));
    let refused = (0..3000).filter(|_| {
        let mut damaged = words.clone();
        for _ in 0..random.usize(1..3) {
            damaged[random.usize(..words.len())] =
                if random.u8(..4) == 0 { "" } else { words[random.usize(..words.len())] };
        }
        parse(&damaged.join(" "), None).is_err()
    });
    assert!(refused.count() > 2000);
}
