//! Each transformation happens where dependences and accesses call for it.

use polylift::Options;
use polylift::ir::RemarkKind::{self, *};

/// Asserts that there is a remark of each kind that holds each text.
pub fn expect(element: &str, body: &str, remarks: &[(RemarkKind, &str)]) {
    let options = Options::new().threads(2).estimate("n", 4000).estimate("steps", 500);
    let kernel = super::harness::checked(element, body, options);
    let made = kernel.report().remarks();
    for (kind, text) in remarks {
        let is_made = made.iter().any(|r| r.kind() == *kind && r.message().contains(text));
        assert!(is_made, "no {kind:?} remark with {text:?} in {made:#?}");
    }
}

#[test]
fn a_column_walk_is_interchanged() {
    let body = "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) A[i][j] = B[i][j] + x[j];";
    expect(
        "double",
        body,
        &[(Reordered, "`i` is moved outside"), (Vectorized, "`j`"), (Threaded, "`i`")],
    );
}

#[test]
fn passes_over_one_array_are_fused() {
    let body = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) A[i][j] += x[j];
                for (int q = 0; q < n; q++) for (int p = 0; p < n; p++) B[p][q] = A[p][q] * 2;";
    expect("double", body, &[(Fused, "")]);
}

#[test]
fn a_recurrence_is_distributed_from_a_parallel_statement() {
    let body = "for (int i = 1; i < n; i++) { x[i] = x[i - 1] * 0.5 + 1; y[i] = 1 / (w[i] + 1) / (w[i] + 2) / (w[i] + 3); }";
    expect("double", body, &[(Distributed, "`i`"), (Vectorized, "`i`"), (NotVectorized, "`x`")]);
}

#[test]
fn an_element_in_a_register_serves_every_loop_that_touches_it() {
    let body = "for (int t = 0; t < steps; t++) for (int i = 2; i < n - 2; i++) {
        s = 0.5 * y[i] - A[i][i];
        for (int j = 2; j < n - 2; j++) w[j] += 0.5 * A[j][j] - A[i][j];
        A[i][i] = s;
    }";
    expect("double", body, &[(Threaded, "`j`")]);
}

#[test]
fn a_strict_sum_says_what_would_help() {
    let body = "for (int i = 0; i < n; i++) s += x[i]; y[0] = s;";
    let kernel = super::harness::checked("double", body, Options::new());
    let mut helps = kernel.report().remarks().iter().filter_map(|remark| remark.help());
    assert!(helps.any(|help| help.contains("relaxed")));
}

#[test]
fn sweeps_are_tiled_in_diamonds() {
    let body = "for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++) B[i][j] = A[i - 1][j] + A[i + 1][j] * 3 + A[i][j - 1] - A[i][j + 1];
        for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++) A[i][j] = B[i - 1][j] + B[i + 1][j] - B[i][j + 1];
    }";
    expect(
        "unsigned",
        body,
        &[(Reordered, "skewed"), (Tiled, "diamonds"), (Threaded, "wavefronts")],
    );
}

#[test]
fn a_dynamic_program_runs_in_wavefronts() {
    let body = "for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) A[i][j] = A[i - 1][j] * 3 + A[i][j - 1];";
    expect("unsigned", body, &[(Threaded, "wavefronts")]);
}

#[test]
fn a_product_is_found_in_every_loop_order() {
    for order in ["ijk", "ikj", "jik", "jki", "kij", "kji"] {
        let loops: String =
            order.chars().map(|v| format!("for (int {v} = 0; {v} < n; {v}++) ")).collect();
        expect("double", &(loops + "C[i][j] += A[i][k] * B[j][k];"), &[(Tiled, "one product")]);
    }
}

#[test]
fn a_product_needs_no_reduction_operator() {
    for body in [
        "C[i][j] += A[i][k] * B[k][j] + A[k][i] * B[j][k];",
        "C[i][j] = C[i][j] + A[i][k] * B[k][j] + A[k][i] * B[j][k];",
        "C[i][j] = __builtin_fma(A[i][k], B[k][j], C[i][j]);",
        "C[i][j] = 0.5 * C[i][j] + A[i][k] * B[k][j];",
        "s = A[i][k] * A[k][j]; C[i][j] += s; B[i][j] += s * s;",
        "C[i][j] += B[i][j] * A[i][k]; B[i][j] -= C[i][j] * A[k][j];",
    ] {
        let loops = ["i", "j", "k"].map(|v| format!("for (int {v} = 0; {v} < n; {v}++) ")).concat();
        expect("double", &format!("{loops}{{ {body} }}"), &[(Unrolled, "operands packed")]);
    }
}

#[test]
fn small_operands_are_read_in_place() {
    let body = "for (int i = 0; i < n; i++) for (int j = 0; j < n && j < 20; j++)
        for (int k = 0; k < n && k < 12; k++) C[i][j] += A[i][k] * B[k][j];";
    expect("double", body, &[(Unrolled, "read in place")]);
}

#[test]
fn an_accumulator_moves_into_its_element() {
    let body = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
        s = x[j];
        for (int k = 0; k < n; k++) { u = A[i][k] - B[k][j]; s += u * u; }
        C[i][j] = s > 0.01 ? s : 0;
    }";
    expect("double", body, &[(Privatized, "element of `C`"), (Tiled, "one product")]);
}

#[test]
fn a_triangular_solve_is_blocked() {
    let body = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
        for (int k = 0; k < i; k++) B[i][j] -= A[i][k] * B[k][j];
        B[i][j] *= 3;
    }";
    expect("unsigned", body, &[(Tiled, "diagonal"), (Tiled, "one product")]);
}

#[test]
fn an_elimination_over_the_whole_matrix_is_blocked() {
    let body = "for (int k = 0; k < n; k++) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
        A[i][j] += A[i][k] * A[k][j] + 1;";
    expect("unsigned", body, &[(Tiled, "diagonal"), (Tiled, "one product")]);
}

#[test]
fn a_loop_is_split_around_one_iteration() {
    let body = "for (int k = 0; k < n; k++) for (int j = 0; j < n; j++) x[j] = x[j] * 3 + x[k];";
    expect("unsigned", body, &[(Split, "`j`"), (Vectorized, "`j`")]);
}

#[test]
fn a_work_row_is_privatised_and_keeps_its_last_contents() {
    let body = "for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) w[j] = A[i][j] * 3;
        for (int j = 0; j < n; j++) A[i][j] = w[n - 1 - j] + 1;
    }";
    expect("unsigned", body, &[(Privatized, "`w`"), (Threaded, "`i`")]);
}

#[test]
fn a_work_array_that_a_recurrence_fills_is_privatised() {
    let body = "for (int t = 0; t < steps; t++) { for (int i = 0; i < n; i++) {
        C[i][0] = 1;
        for (int j = 1; j < n; j++) C[i][j] = C[i][j - 1] * 3 + A[j][i];
        for (int j = n - 2; j >= 0; j--) A[j][i] = A[j + 1][i] * C[i][j];
    } for (int i = 0; i < n; i++) A[0][i] += A[i][0]; }";
    expect("unsigned", body, &[(Privatized, "`C`"), (Vectorized, "`i`")]);
}

#[test]
fn a_local_array_of_variable_length_is_privatised_though_its_ends_are_read() {
    let body = "for (int i = 0; i < n; i++) {
        unsigned t[steps];
        for (int j = 0; j < steps; j++) t[j] = 0;
        for (int k = 0; k < n; k++) {
            t[0] += A[i][k];
            for (int j = 1; j < steps; j++) t[j] = t[j] * 3 + t[j - 1] + A[i][k];
        }
        x[i] = t[steps - 1];
    }";
    expect("unsigned", body, &[(Privatized, "`t`"), (Threaded, "`i`")]);
}

#[test]
fn a_count_beside_a_store_under_a_branch_is_a_reduction() {
    for branch in [
        "if (x[i] > 1u << 31) { y[i] = 7; s++; } else y[i] = x[i];",
        "if (x[i] > 1u << 31) { x[i] = 7; s++; }",
        "if (x[i] & 1) { y[i] = w[i] * 3; s += y[i]; } else { y[i] = 0; s++; }",
        "unsigned v = x[i]; if (v > 1u << 31) { v = 9; s++; } else if (v < 99999) { v = 0; s++; } y[i] = v;",
        "if (x[i] & 1) { y[i] = 7; w[1]++; } else if (x[i] & 2) w[2]++;",
        "if (x[i] & 1) { w[1] += y[i]; if (y[i] > w[2]) w[2] = y[i]; }",
        "if (x[i] & 1) continue; unsigned v = w[i] * w[i]; y[i] = v; s += v;",
    ] {
        let body = format!("for (int i = 0; i < n; i++) {{ {branch} }} w[0] = s;");
        expect("unsigned", &body, &[(Vectorized, "`i`")]);
    }
}

#[test]
fn a_flag_that_changes_at_most_once_is_a_reduction() {
    for (flag, update) in [
        ("int is = 0", "if (A[i][j] < 1u << 23) is = 1;"),
        ("_Bool is = 1", "is &= A[i][j] > 1u << 23;"),
        ("_Bool is = 0", "is = A[i][j] < 1u << 23 || is;"),
        ("int is = 5", "if (A[i][j] < B[i][j] >> 9) { B[i][j] = A[i][j]; is = -1; }"),
    ] {
        let nest = format!("for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {update}");
        let body = format!("{flag}; {nest} x[0] = is;");
        expect("unsigned", &body, &[(Vectorized, "`j`"), (Threaded, "`i`")]);
    }
    let body = "_Bool is = 1; for (int i = 0; i < n; i++) is = is && y[i] > 1u << 26; x[0] = is;";
    expect("unsigned", body, &[(Vectorized, "skips")]);
}

#[test]
fn a_count_under_a_condition_is_a_product() {
    let body = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { unsigned count = 0;
        for (int k = 0; k < n; k++) if (A[i][k] % 3 != B[j][k] % 3) count++;
        C[i][j] = count; }";
    expect("unsigned", body, &[(Tiled, "as one product")]);
}

#[test]
fn a_short_sum_stays_in_a_register_and_its_rows_stay_outside() {
    let body = "for (int i = 0; i < n - 1; i++) for (int j = 0; j < n - 1; j++) { double sum = 0;
        for (int p = 0; p < 2; p++) for (int q = 0; q < 2; q++) sum += A[i + p][j + q];
        B[i][j] = sum / 4; }";
    expect("double", body, &[(Threaded, "iterations of loop `i`"), (Vectorized, "`j`")]);
}

#[test]
fn a_jam_keeps_an_update_before_an_inner_loop_after_the_last_read() {
    for element in ["0", "3", "n - 1"] {
        let body = format!(
            "for (int i = 0; i < n; i++) {{ if (n > 3) x[{element}]++;
               for (int j = 0; j < n; j++) y[i] = A[i][j] * x[j] + y[i]; }}"
        );
        expect("double", &body, &[]);
    }
    let body = "for (int i = 0; i < n; i++) { x[0]++;
        for (int j = 0; j + 2 < n; j++) y[i] = A[i][j] * x[j] + y[i]; }";
    expect("double", body, &[]);
}
