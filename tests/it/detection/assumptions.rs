//! The run-time check: it passes for ordinary calls, and names what failed in others.

use polylift::ir::RemarkKind;

use super::harness::c;

#[test]
fn overlapping_arguments_at_every_offset() {
    let stencil = c("void f(int n, double *a, const double *b) {
                       for (int i = 1; i < n; i++) a[i] = b[i - 1] * 2 + b[i + 1]; }");
    // `a` is touched from 1 to 19, and `b` from 0 to 20.
    for offset in 0..25 {
        for (call, apart) in
            [(format!("n=20 a@b+{offset}"), 20), (format!("n=20 b@a+{offset}"), 20)]
        {
            match offset >= apart {
                true => stencil.passes(&[&call]),
                false => stencil.falls_back(&call, "`a` and `b` overlap"),
            };
        }
    }
    let product = c("void f(int n, float *c, const float *a, const float *b) {
                       for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
                         for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j]; }");
    for offset in 0..=17 {
        product.agrees(&[&format!("n=4 a@c+{offset}"), &format!("n=4 c@b+{offset}")]);
    }
}

#[test]
fn arrays_that_are_only_read_may_overlap() {
    c("void f(int n, float *y, const float *a, const float *b) { for (int i = 0; i < n; i++) y[i] = a[i] * b[i]; }")
        .passes(&["n=30 b@a+0", "n=30 a@b+1"]);
}

#[test]
fn only_the_ranges_really_accessed_count() {
    c("void f(int n, int from, double *a, const double *b) { for (int i = from; i < n; i++) a[i] = b[i - from]; }")
        .passes(&["n=20 from=10 b@a+0"])
        .falls_back("n=20 from=9 b@a+0", "overlap");
}

#[test]
fn an_access_out_of_bounds_leaves_the_interpreters_memory() {
    c("void f(int n, int m, double *a, double *b) {
         for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { a[j * n + i] += 1; b[i + j] += j; } }")
    .passes(&["n=5 m=6 a#30 b#10"])
    .traps(&["n=5 m=6 a#29", "n=5 m=6 b#9", "n=2147483647 m=2147483647"]);
}

#[test]
fn an_inner_subscript_may_run_into_the_next_row() {
    c("void f(int n, int m, int a[n][8]) { for (int i = 0; i < n - 1; i++) for (int j = 0; j < m; j++) a[i][j] += a[i + 1][0] + j; }")
        .passes(&["n=5 m=8", "n=1 m=99"])
        .falls_back("n=5 m=12", "a subscript of `a` is out of bounds");
}

#[test]
fn the_check_itself_cannot_overflow() {
    let cube = c("void f(long n, long m, long p, int *a) {
                    for (long i = 0; i < 2; i++) for (long j = 0; j < 2; j++) a[i * n * m * p + j * m * p] += 1; }");
    cube.passes(&["n=3 m=4 p=5"]).agrees(&[
        "n=4294967296 m=4294967296 p=1",
        "n=2097152 m=2097152 p=4194304",
        "n=-9223372036854775808 m=-1 p=1",
        "n=2 m=4611686018427387904 p=4",
        "n=2 m=-3 p=-4",
    ]);
    c("void f(unsigned n, int *a) { for (unsigned i = 0; i < 3; i++) a[i * n] += 1; }")
        .passes(&["n=7"])
        .agrees(&["n=2147483648", "n=4294967295"]);
    c("void f(int n, int a[3][n + 1]) { for (int i = 0; i < 3; i++) a[i][0] += 1; }")
        .passes(&["n=0"])
        .agrees(&["n=2147483647 a#1", "n=-1 a#1"]);
}

#[test]
fn a_parameter_that_is_only_data_may_be_huge() {
    c("void f(int n, uint64_t seed, uint64_t *a) {
         for (int i = 0; i < n; i++) { uint64_t h = seed * 6364136223846793005u + i; a[i] = h % 3 ? h : seed; } }")
    .passes(&["n=30 seed=-77"]);
}

#[test]
fn the_report_lists_what_is_assumed() {
    let subject =
        c("void f(int n, float a[n], float b[n]) { for (int i = 0; i < n; i++) a[i] = b[i]; }");
    let assumed = subject.remarks(RemarkKind::Assumed);
    assert!(assumed[0].message().ends_with("if `a` and `b` overlap"), "{assumed:?}");
}
