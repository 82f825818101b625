//! Rows and columns recovered from flat subscripts.

use super::harness::c;

fn nest(statement: &str) -> String {
    format!(
        "void f(int n, int m, int ld, int off, double *a, const double *b) {{
           for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) {statement}; }}"
    )
}

const CALLS: &[&str] = &["n=0 m=0 ld=0", "n=4 m=0 ld=0", "n=1 m=1 ld=1", "n=9 m=13 ld=13"];

#[test]
fn flat_subscripts_are_delinearised() {
    for (subscript, expected) in [
        ("i * m + j", "a[i, j]"),
        ("j * n + i", "a[j, i]"),
        ("off + i * ld + j", "a[i, j]"),
        ("(i + 1) * (m + 2) + j + 1", "a[i + 1, j + 1]"),
        ("i * m + (m - 1 - j)", "a[i, m - j - 1]"),
        ("(n - 1 - i) * m + j", "a[n - i - 1, j]"),
        ("2 * (i * m + j) + 1", "a[i, 2*j + 1]"),
        ("i * 64 + j", "a[i, j]"),
        ("5 + i * m + j", "a[i, j]"),
    ] {
        c(&nest(&format!("a[{subscript}] += b[j]")))
            .is_modelled(&[&format!("write {expected}")])
            .passes(CALLS);
    }
}

#[test]
fn rows_that_overlap_run_as_written() {
    c(&nest("a[i * ld + j] = a[i * ld + j] * 2 + j"))
        .passes(&["n=3 m=4 ld=7 a#18"])
        .falls_back("n=5 m=9 ld=4", "past the end of a row")
        .falls_back("n=5 m=9 ld=0", "past the end of a row")
        .traps(&["n=3 m=4 ld=7 a#17", "n=2 m=2 ld=-2"]);
    c(&nest("a[i * 64 + j] += i")).falls_back("n=3 m=65", "past the end of a row");
}

#[test]
fn windows_of_an_array_that_is_only_read_may_overlap() {
    c(&nest("a[i] += b[i * ld + j]")).passes(&["n=9 m=12 ld=3", "n=9 m=12 ld=0"]);
    c("void f(int h, int w, int s, int k, int ld, const float *in, float *out) {
         for (int y = 0; y < h; y++) for (int x = 0; x < w; x++)
           for (int ky = 0; ky < k; ky++) for (int kx = 0; kx < k; kx++)
             out[y * w + x] += in[(y * s + ky) * ld + x * s + kx]; }")
    .is_modelled(&[])
    .passes(&["h=4 w=5 s=2 k=3 ld=11 in#99 out#20"])
    .traps(&["h=4 w=5 s=2 k=3 ld=11 in#98"]);
}

#[test]
fn three_dimensions_and_channels() {
    c("void f(size_t n, size_t m, size_t p, int *a) {
         for (size_t i = 0; i < n; i++) for (size_t j = 0; j < m; j++) {
           for (size_t k = 0; k < p; k++) a[(i * m + j) * p + k] += k;
           if (p) a[(i * m + m - 1) * p + p - 1] -= j;
         } }")
    .is_modelled(&["write a[i, j, k]", "write a[i, m - 1, p - 1]"])
    .passes(&["n=3 m=4 p=5 a#60", "n=1 m=1 p=1 a#1", "n=3 m=2 p=0 a#0"]);
    c("void f(int h, int w, uint8_t *a) {
         for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) for (int c = 0; c < 3; c++)
           a[(y * w + x) * 3 + c] += c; }")
    .is_modelled(&["write a[y, x, c]"])
    .passes(&["h=5 w=7 a#105"]);
}

#[test]
fn sums_in_subscripts_and_diagonals() {
    c("void f(int h, int w, int r, float *a) {
         for (int y = r; y < h - r; y++) for (int x = r; x < w - r; x++)
           for (int ky = 0; ky <= 2 * r; ky++) for (int kx = 0; kx <= 2 * r; kx++)
             a[(y + ky - r) * w + x + kx - r] += 1; }")
    .is_modelled(&["write a[y + ky - r, x + kx - r]"])
    .passes(&["h=7 w=9 r=2 a#63", "h=1 w=1 r=0 a#1", "h=1 w=1 r=1 a#0"]);
    c("void f(int n, double *a) {
         for (int i = 0; i < n; i++) { a[i * (n + 1)] += 1; for (int j = 0; j < n; j++) a[i * n + j] *= 2; } }")
    .is_modelled(&["write a[i, i]", "write a[i, j]"])
    .passes(&["n=0", "n=1", "n=8 a#64"]);
}

#[test]
fn a_walk_over_a_whole_matrix_does_not_spoil_its_rows() {
    c("void f(int n, int m, double *a) {
         for (int k = 0; k < n * m; k++) a[k] = 1;
         for (int i = 1; i < n; i++) for (int j = 0; j < m; j++) a[i * m + j] += a[(i - 1) * m + j]; }")
    .passes(&["n=0 m=0", "n=6 m=7 a#42"]);
}

#[test]
fn memory_functions_are_ranges() {
    c("void f(int n, int m, double a[n][m], double b[n][m]) {
         for (int i = 0; i < n; i++) {
           memcpy(b[i], a[i], m * sizeof(double));
           memset(a[i], 0, m * sizeof(double));
           for (int j = 1; j < m; j++) a[i][j] += b[i][j - 1];
         } }")
    .is_modelled(&["write b[i, k]", "write a[i, k]"])
    .passes(&["n=0 m=0", "n=3 m=0", "n=5 m=11"]);
    c(
        "void f(int n, int m, int by, int *a) {
         for (int i = 0; i < n; i++) memmove(a + i * m + by, a + i * m, (m - by) * sizeof(int)); }",
    )
    .is_modelled(&["may write a[i, *]"])
    .passes(&["n=5 m=9 by=2 a#45", "n=5 m=9 by=9", "n=5 m=9 by=0"])
    .traps(&["n=5 m=9 by=2 a#44", "n=5 m=9 by=10"]);
    c("void f(int t, int n, float *a, float *b) {
         for (int s = 0; s < t; s++) {
           for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
             b[i * n + j] = a[(i - 1) * n + j] - a[i * n + j + 1];
           memcpy(a, b, n * n * sizeof(float));
         } }")
    .is_modelled(&[])
    .passes(&["t=3 n=0", "t=3 n=1", "t=3 n=11 a#121 b#121"])
    .agrees(&["t=2 n=-3"]);
}

#[test]
fn local_arrays_start_as_zero_in_each_iteration() {
    c("void f(int n, int m, double a[n][m]) {
         for (int i = 0; i < n; i++) {
           double sums[m + 1];
           for (int j = 0; j < m; j++) sums[j + 1] += sums[j] + a[i][j];
           for (int j = 0; j < m; j++) a[i][j] = sums[m - j];
         } }")
    .is_modelled(&["array sums[m + 1]: f64, temporary"])
    .passes(&["n=0 m=0", "n=2 m=0", "n=6 m=9"]);
}

#[test]
fn borders_are_clamped_padded_or_wrapped() {
    for value in [
        "b[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)]",
        "(y + dy >= 0 && y + dy < h && x + dx >= 0 && x + dx < w ? b[(y + dy) * w + x + dx] : 0)",
        "b[(y + dy + h) % h * w + (x + dx + w) % w]",
        "b[y * w + (x + dx < 0 ? 0 : x + dx >= w ? 2 * w - 1 - x - dx : x + dx)]",
    ] {
        c(&format!(
            "static int clamp(int v, int lo, int hi) {{ if (v < lo) return lo; return v > hi ? hi : v; }}
             void f(int h, int w, float *a, const float *b) {{
               for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) {{
                 float sum = 0;
                 for (int dy = -1; dy <= 1; dy++) for (int dx = -1; dx <= 1; dx++) sum += {value};
                 a[y * w + x] = sum;
               }} }}"
        ))
        .is_modelled(&[])
        .passes(&["h=0 w=0 b#0", "h=1 w=1 b#1", "h=2 w=3 b#6", "h=5 w=37 a#185 b#185"])
        .traps(&["h=5 w=37 b#184"]);
    }
}
