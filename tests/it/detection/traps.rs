//! Shapes of input on which other polyhedral tools went wrong.

use polylift::Options;
use polylift::ir::build::Builder;
use polylift::ir::{Effect, FloatMode, RemarkKind};

use super::harness::{Subject, c, c_with, parse};

#[test]
fn four_loops_around_a_convolution_with_a_constant_row_stride() {
    let subject =
        c("void f(int nb, int nc, int h, int w, const float *in, const float *k, float *out) {
         for (int b = 0; b < nb; b++) for (int c = 0; c < nc; c++)
           for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) {
             float sum = 0;
             for (int ky = 0; ky < 5; ky++) for (int kx = 0; kx < 5; kx++)
               sum += in[(b * 8 + y + ky) * 516 + x + kx] * k[c * 25 + ky * 5 + kx];
             out[((b * nc + c) * h + y) * 516 + x] = sum;
           } }");
    subject.is_modelled(&["write out[b, c, y, x]", "read k[c, ky, kx]"]);
    subject.passes(&["nb=2 nc=2 h=3 w=19 in#8000 out#6200"]);
    assert!(subject.remarks(RemarkKind::OverBudget).is_empty());
}

#[test]
fn a_long_chain_of_conditions_on_a_parameter_and_on_bits_of_the_counter() {
    let link = |k| format!("if (p > {k} && (i & {})) a[i] += {k}; else ", 1 << (k % 9));
    let chained: String = (0..24).map(link).collect();
    for body in [format!("{chained} a[i] = 0;"), chained.replace("else", "")] {
        let source =
            format!("void f(int n, int p, int *a) {{ for (int i = 0; i < n; i++) {{ {body} }} }}");
        // The interpreter is the judge here: exact dataflow has a case for each pattern of bits.
        let subject = Subject::with(parse(&source), Options::new());
        subject.is_modelled(&[]).agrees(&["n=600 p=0", "n=600 p=7", "n=600 p=30"]);
    }
}

#[test]
fn a_product_with_a_scalar_accumulator_and_byte_offsets() {
    let subject = c("void f(size_t n, double *c, const double *a, const double *b) {
         size_t row = n * 8;
         for (size_t i = 0, ai = 0; i < n; i++, ai += row)
           for (size_t j = 0; j != row; j += 8) {
             double sum = 0;
             for (size_t k = ai, bk = j; k != ai + row; k += 8, bk += row) sum += a[k >> 3] * b[bk / 8];
             c[(ai + j) >> 3] = sum;
           } }");
    subject.is_modelled(&["read a[i, k]", "read b[k, j]", "write c[i, j]"]);
    subject.passes(&["n=0", "n=1", "n=21 a#441 b#441 c#441"]);
    assert!(!subject.remarks(RemarkKind::Vectorized).is_empty());
}

#[test]
fn a_product_in_each_loop_order() {
    for order in ["ijk", "ikj", "jik", "jki", "kij", "kji"] {
        let header = |v| format!("for (int {v} = 0; {v} < n{v}; {v}++) ");
        let loops: String = order.chars().map(header).collect();
        c(&format!(
            "void f(int ni, int nj, int nk, double c[ni][nj], double a[ni][nk], double b[nk][nj]) {{
               {loops} c[i][j] += a[i][k] * b[k][j]; }}"
        ))
        .passes(&["ni=11 nj=27 nk=7 a:0.1,0.7,1e9 b:0.3,-1e-7"]);
    }
}

#[test]
fn an_update_from_an_element_that_may_be_its_own_is_no_reduction() {
    for (ty, term) in [("int", "a[p]"), ("double", "a[p]"), ("int", "a[p] * b[i]"), ("int", "a[i]")]
    {
        let source = format!(
            "void f(int n, int v, int p, {ty} *a, {ty} *b) {{ for (int i = 0; i < n; i++) a[v] += {term}; }}"
        );
        c_with(&source, FloatMode::Relaxed).agrees(&["n=25 v=3 p=3 a:1 b%2", "n=25 v=3 p=4"]);
    }
}

#[test]
fn a_scalar_whose_only_writer_never_runs() {
    for header in [
        "for (int i = 0; i < 0; i++)",
        "for (int i = 0; i < n; i++) if (i > n)",
        "for (int i = 5; i < n; i++)",
    ] {
        c(&format!(
            "double f(int n, double x, double *a) {{
               for (int i = 0; i < n; i++) a[i] += 1;
               {header} x = a[i];
               return x; }}"
        ))
        .agrees(&["n=0 x=7.5", "n=5 x=7.5", "n=30 x=7.5"]);
    }
}

#[test]
fn a_flag_cleared_then_set_by_data_then_guarding_a_store() {
    for set in ["flag = 1;", "{ flag = 1; b[i] = j; }"] {
        c(&format!(
            "void f(int n, int m, const int a[n][m], int *b, int *out) {{
               for (int i = 0; i < n; i++) {{
                 int flag = 0;
                 for (int j = 0; j < m; j++) if (a[i][j] > 7) {set}
                 if (flag) out[i] = i;
               }} }}"
        ))
        .is_modelled(&[])
        .passes(&["n=40 m=0", "n=40 m=4"]);
    }
}

#[test]
fn an_invariant_read_after_a_conditional_call_that_may_change_it() {
    let b = Builder::new("f");
    let (n, on) = (b.scalar::<i64>("n"), b.pointer::<i64>("on"));
    let (cell, out) = (b.pointer::<i64>("cell"), b.pointer::<i64>("out"));
    let bump = b.host_procedure("bump", Effect::WritesArguments, |call| {
        call.set(0, 1, call.get(0, 1)?.get::<i64>()? + 1)
    });
    b.for_range(0, n, |i| {
        b.if_then(on.get(i).gt(4), || bump.run([cell.at(0).into()]));
        out.set(i, cell.get(1));
    });
    Subject::new(b.finish().unwrap(), FloatMode::Strict)
        .is_modelled(&["may write cell[*]"])
        .agrees(&["n=40", "n=40 out@cell+1", "n=40 on@cell+0"]);
}

#[test]
fn inequalities_pin_a_coordinate_to_half_a_parameter() {
    c("void f(int n, double a[n][n]) {
         for (int i = 0; i < n; i++) for (int j = 1; j < n; j++) {
           if (2 * i >= n - 1 && 2 * i <= n) a[i][j] += a[i][j - 1];
           a[j][i] *= 2;
         } }")
    .is_modelled(&[])
    .agrees(&["n=0", "n=1", "n=2", "n=10", "n=11"]);
}

#[test]
fn lu_with_a_scalar_accumulator() {
    c("void f(int n, double a[n][n]) {
         for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
           double w = a[i][j];
           for (int k = 0; k < (i < j ? i : j); k++) w -= a[i][k] * a[k][j];
           a[i][j] = j < i ? w / a[j][j] : w;
         } }")
    .is_modelled(&[])
    .passes(&["n=0", "n=1", "n=19 a:9.5,0.3,1.7,-2.2,0.9,4.1,0.2"]);
}
