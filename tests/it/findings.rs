//! What the fuzzers have found, each cut down to its cause.

use polylift::ir::{CallError, RemarkKind};
use polylift::{FloatMode, Kernel, Options};

use crate::transform::harness::agrees;

/// Compiles with the checker and the verifier, and compares with the interpreter at `sizes`.
fn check(source: &str, sizes: &[i32]) -> Kernel {
    check_under(source, Options::new(), sizes)
}

fn check_under(source: &str, options: Options, sizes: &[i32]) -> Kernel {
    let function = polylift::frontend::c::parse(source, None).unwrap();
    let kernel = polylift::compile(&function, &options.threads(2).verify(true)).unwrap();
    agrees(&function, &kernel, sizes);
    kernel
}

#[test]
fn the_checker_sees_through_a_repeated_copy_onto_itself() {
    let source = "void f(int n, int m, double a[n][n], int b[n][n]) {
        for (int t = 0; t < m; t++) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
            a[i][j] = a[i][j];
            b[i][j] += b[i][i] % 101;
        }
    }";
    check(source, &[9, 3]);
}

#[test]
fn a_sum_that_nothing_reads_may_be_reordered() {
    let source = "void f(int n, int m, int a[m]) {
        for (int i = 1; i + 1 < n; i++) for (int j = 0; j + 2 < m; j++) {
            unsigned sum = (6 & a[j + 1]) * a[j];
            for (int k = i + 1; k < m; k++) sum += 4;
        }
        for (int i = 0; i < m; i++) a[i] += i;
    }";
    check_under(source, Options::new().estimate("n", 0), &[20, 70]);
}

#[test]
fn a_jam_sees_through_the_vector_loop_inside_it() {
    let source = "void f(int n, double a[n + 5][n + 5], double b[n][n]) {
        for (int i = 0; i + 2 < n; i++) for (int j = i + 1; j + 2 < n; j++) for (int k = 0; k < 2; k++)
            if (b[i + k][n - 1] != a[i][k + 1]) a[j + k][i + k] = fmin(fmax(2 - b[j + k][n - 1], -127), 127);
    }";
    let options = Options::new().float(FloatMode::Relaxed).max_vector_bits(256).estimate("n", 3000);
    check_under(&format!("#include <math.h>\n{source}"), options, &[32]);
}

#[test]
fn threads_need_bounds_on_what_they_copy() {
    let source = "void f(int n, short x[n], short w[n]) {
        for (int i = 2; i < n - 1; i++) for (int j = 2; j < n - 1; j++) {
            short t = w[j % 2] * w[j / 3];
            x[n - 3] += t;
            x[j] += 1 + t;
        }
    }";
    check_under(source, Options::new().max_vector_bits(128), &[190]);
}

#[test]
fn an_operand_wider_than_its_tile_is_packed() {
    let source = "void f(int n, int m, unsigned char c[m][n], unsigned long a[n][n + m]) {
        for (int k = 0; k < n; k++) for (int i = 0; i < n; i++) for (int j = 0; j < m; j++)
            c[j][i] += (unsigned)a[k][i] * a[k][j] & 127;
    }";
    check(source, &[70, 25]);
}

#[test]
fn loops_behind_a_branch_on_data_store_in_vectors() {
    let source = "void f(int n, int m, unsigned char at[n], short from[m + 300], short to[n][m]) {
        for (int i = 0; i < n; i++) {
            int shift = at[i];
            if (shift & 1) for (int x = 0; x < m; x++) to[i][x] += from[x + shift];
            else for (int x = 1; x < m; x++) to[i][x] = to[i][x - 1] + from[x + shift];
        }
    }";
    let kernel = check(source, &[30, 77]);
    let remarks = kernel.report().remarks().iter();
    let lines = remarks.filter(|remark| remark.kind() == RemarkKind::Vectorized);
    assert!(lines.map(|remark| remark.span().line()).eq([4, 5]));
}

#[test]
fn a_write_that_may_not_happen_keeps_the_old_value_alive() {
    let source = "#define MIN(a, b) ((a) < (b) ? (a) : (b))
    void f(int n, int m, double x[n + 5], double a[n + 5][n + 5]) {
        for (long i = m - 3; i >= 0; i--) {
            double t[n + 2];
            for (int j = 0; j < n + 2; j++) t[j] = MIN(a[i][j] - a[j][MIN(j + 3, n)], 1 + x[j]);
            for (int j = n - 2; j >= 1; j--) a[j][j - 1] = 0.3 - t[j - 1];
        }
    }";
    check_under(source, Options::new().max_vector_bits(0).estimate("m", 100), &[17, 17]);
}

#[test]
fn a_local_array_with_unknown_subscripts_is_not_expanded() {
    let source = "#include <stdlib.h>
    void f(int n, int ld, float a[n]) {
        float *t = calloc(ld * ld, sizeof *t);
        for (unsigned i = 0; i < n; i++) for (size_t j = 0; j < i + 1; j++)
            t[i * ld + (j + 3 < n ? j + 3 : n)] = a[j];
    }";
    for rank in 0..4 {
        let options = Options::new().max_vector_bits(0).estimate("n", 17).estimate("ld", 400);
        check_under(source, options.candidate(rank), &[25, 32]);
    }
}

/// The line at which a call with too short an `a` fails.
fn failing_line(source: &str) -> u32 {
    let function = polylift::frontend::c::parse(source, None).unwrap();
    let kernel = polylift::compile(&function, &Options::new().verify(true)).unwrap();
    match kernel.call(polylift::args![300, 1, &[1; 300], &[1; 200]]) {
        Err(CallError::OutOfBounds { span, .. }) => span.line(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_test_that_decides_nothing_can_still_fail() {
    let source = "void f(int n, int k, const int *at, const int *a) {
        for (int i = 0; i < n; i++)
            if (a[at[i] * i] > k) continue;
    }";
    assert_eq!(failing_line(source), 3);
}

#[test]
fn a_branch_that_becomes_a_select_fails_at_its_arm() {
    let source = "int f(int n, int k, const int *at, const int *a) {
        int sum = 0;
        for (int i = 0; i < n; i++)
            if ((i * i & 3) == k)
                sum += a[at[i] * i];
        return sum;
    }";
    assert_eq!(failing_line(source), 5);
}

#[test]
fn lanes_share_the_weights_of_a_clipped_window() {
    for inner in [
        "for (int j = 0; j < m; j++) if (i + j >= 2 && i + j - 2 < n) y[i] += w[j] * x[i + j - 2];",
        "for (int j = 0; j < n; j++) if (j + 2 >= i && j - i + 2 < m) y[i] += w[j - i + 2] * x[j];",
    ] {
        let source = format!(
            "void f(int n, int m, float y[n], const float x[n], const float w[m]) {{
                for (int i = 0; i < n; i++) {inner}
            }}"
        );
        let options = Options::new().estimate("n", 1000).estimate("m", 20);
        check_under(&source, options.clone(), &[150, 20]);
        let function = polylift::frontend::c::parse(&source, None).unwrap();
        let text = polylift::emit(&function, &options, polylift::Stage::Lowered).unwrap();
        assert!(text.contains("<by 1") && !text.contains("<by -1"), "{text}");
    }
}

#[test]
fn each_jammed_copy_of_a_scalar_outlives_its_vector_loop() {
    let source = "void f(int n, double a[n][n], double x[n], const double w[n]) {
        for (int i = n - 3; i >= 2; i--) {
            double s = a[i][i];
            for (int j = i + 1; j < n - 2; j++) {
                s = w[j] * w[j];
                a[i][j] = s;
            }
            x[i] = s;
        }
    }";
    for rank in 0..4 {
        for n in [23, 40, 141] {
            check_under(source, Options::new().estimate("n", 400).candidate(rank), &[n]);
        }
    }
}

#[test]
fn threads_may_copy_an_array_that_the_region_declares() {
    let source = "void f(int n, int m, int a[n + m + 4]) { for (int r = m - 2; r >= 0; r--) {
        int t[m + 2];
        __builtin_memset(t, 0, sizeof t);
        for (int i = 0; i < n; i++) for (int j = 1; j + 1 < m; j++) for (int k = 0; k < 4; k++) t[r] += a[k] & 7;
    } }";
    for rank in 0..4 {
        check_under(
            source,
            Options::new().estimate("n", 400).estimate("m", 100).candidate(rank),
            &[30, 25],
        );
    }
}

#[test]
fn a_local_array_belongs_to_one_region_at_most() {
    let used = "for (int k = 0; k < n; k++) t[k] = rows[0][k]; for (int k = 0; k < n; k++) out[k] = t[k] + 1;";
    for first in [used, "for (int k = 0; k < n; k++) out[k] = rows[0][k];"] {
        let source = format!(
            "void f(int n, int *const *rows, int *restrict out) {{
                int t[n];
                if (n > 2) {{ {first} }}
                for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) rows[i][j] += out[j];
            }}"
        );
        let function = polylift::frontend::c::parse(&source, None).unwrap();
        let kernel = polylift::compile(&function, &Options::new().threads(2).verify(true)).unwrap();
        assert!(
            kernel.report().remarks().iter().any(|remark| remark.kind() == RemarkKind::Vectorized)
        );
    }
}

#[test]
fn a_lifetime_takes_in_the_whole_loop_around_its_first_write() {
    let source = "void f(int n, const float w[n], float a[n][n]) {
        float x = 0;
        for (int i = n - 1; i >= 0; i--) {
            x = 2 * w[i];
            for (int j = i - 1; j >= 0; j--) a[j + 1][j] = x = 1 + a[i][j];
        }
        for (int i = 0; i < n; i++) for (int j = 2; j < n; j++) a[j][i] += x;
    }";
    check(source, &[7]);
}

#[test]
fn a_sum_stays_out_of_an_array_whose_writes_depend_on_data() {
    let source = "void f(int n, const int a[n][n], const int b[n][n], int c[n][n]) {
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
            int sum = 0;
            for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
        for (int i = 0; i < n; i++) c[i][a[i][0] & 3] = 1;
    }";
    check(source, &[9]);
}

#[test]
fn a_local_array_lives_while_the_check_reads_it() {
    let source = "#include <stdlib.h>
    void f(int n, int a[n]) {
        int *t = calloc(n + 1, sizeof *t);
        for (int i = 0; i < n - t[n]; i++) a[i] += i;
    }";
    check(source, &[40]);
}

#[test]
fn a_passed_scalar_may_be_renamed() {
    let source = "void f(int steps, int n, long a[n][n], const long c[n][n]) {
        long s = 1;
        for (int t = 0; t < steps; t++) for (int i = 2; i < n - 2; i++) {
            for (int j = 2; j < n - 2; j++) s = a[i][j] & 7;
            for (int j = 2; j < n - 2; j++) {
                s += 3 * c[i][j] - (a[i][j / 2] & 7) + 1;
                a[i][j] = 3 * (a[i][i] & 7) - (a[2][i] & 7) + 1;
            }
        }
    }";
    let options = Options::new().estimate("n", 400).max_vector_bits(128).candidate(1);
    check_under(source, options, &[2, 19]);
}

#[test]
fn updates_of_one_element_never_share_a_wavefront_of_blocks() {
    let source = "void f(int n, int a[n], const int b[n + 2][n], short c[n]) {
        for (int i = n - 1; i >= 0; i--) {
            a[i] = a[i] < c[i / 4] - a[i] ? a[i] : c[i / 4] - a[i];
            for (int j = 0; j <= i; j++) for (int k = 2; k <= j; k++)
                a[k] = a[k] < b[j + 2][k] ? a[k] : b[j + 2][k];
            c[n - 1 - i] = 7;
        }
    }";
    check_under(source, Options::new().estimate("n", 3000), &[150]);
}

#[test]
fn a_jam_keeps_its_order_around_a_statement_that_leaves_the_vector_loop() {
    let source = "void f(int n, double a[n][n], const double b[n][n]) {
        for (int i = 2; i < n - 2; i++) for (int j = i; j < n - 2; j++) {
            double s = 0.5 * b[i + 1][j] - 0.25 * a[i][j + 1];
            for (int k = i + 1; k < n - 2; k++) a[j][k] += a[j][i] * b[i][k];
            a[i][j] = s;
        }
    }";
    check_under(source, Options::new().estimate("n", 400), &[23]);
}

#[test]
fn a_jam_keeps_a_statement_whole_that_has_a_loop_of_its_own() {
    let source = "static int ones(unsigned x) {
        x -= x >> 1 & 0x55555555;
        x = (x & 0x33333333) + (x >> 2 & 0x33333333);
        return ((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
    }
    void f(int n, const unsigned a[n * 16], long t[n]) {
        for (int u = 0; u < n; u++) {
            long s = 0;
            for (int v = 0; v < n; v++) {
                if (v == u || !(a[u * 16 + v / 32] >> v % 32 & 1)) continue;
                for (int w = 0; w < 16; w++) s += ones(a[u * 16 + w] & a[v * 16 + w]);
            }
            t[u] = s / 2;
        }
    }";
    for rank in 2..5 {
        check_under(source, Options::new().estimate("n", 512).candidate(rank), &[70]);
    }
}

#[test]
fn an_access_under_a_test_that_is_never_true_need_not_be_in_bounds() {
    for value in ["j <= 1 ? a[3 * i + 1 - j] : a[3 * i + 4 - j]", "i > i ? a[i - 1] : a[i + j]"] {
        let source = format!(
            "void f(int n, const int a[3 * n], int b[n]) {{
                for (int i = 0; i < n; i++) {{
                    int d[3];
                    for (int j = 0; j < 3; j++) d[j] = {value};
                    b[i] = d[0] ^ d[1] & d[2];
                }}
            }}"
        );
        let function = polylift::frontend::c::parse(&source, None).unwrap();
        assert!(agrees(&function, &check(&source, &[1]), &[37]), "{value}");
    }
}

#[test]
fn a_variable_that_a_copied_test_reads_leaves_its_run_of_assignments() {
    for store in ["", "y[i] = g;"] {
        let source = format!(
            "int f(int n, const int x[n], int y[n], const int z[n], const int w[n]) {{
                int s = 0;
                for (int i = 0; i < n; i++) if (x[i] & 1) {{
                    int a = z[i];
                    if (a & 2) {{
                        int b = w[i], c = b + 1, d = c ^ b, e = d + c, g = e + d;
                        s += g;
                        {store}
                    }}
                }}
                return s;
            }}"
        );
        check(&source, &[200]);
    }
}
