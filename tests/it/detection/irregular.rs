//! Branches on data, indirect subscripts, loops of unknown length and calls.

use std::sync::{Arc, Mutex};

use polylift::ir::build::Builder;
use polylift::ir::{Effect, FloatMode, RemarkKind};

use super::harness::{Subject, c};

#[test]
fn simple_branches_become_selects_and_extrema() {
    c("int f(int n, const int *a) { int m = INT_MIN; for (int i = 0; i < n; i++) if (a[i] >= m) m = a[i]; return m; }")
        .is_modelled(&["reduction max, in any order"])
        .passes(&["n=0", "n=1", "n=70"]);
    c("void f(int n, float *a, const float *b) { for (int i = 0; i < n; i++) if (b[i] > 0) a[i] = b[i]; }")
        .is_modelled(&["write a[i]"])
        .passes(&["n=70", "n=70 b:nan,-0.0,inf,1"]);
}

#[test]
fn extrema_of_floats_keep_nans_and_signed_zeros() {
    let data = ["a:nan,1,-1", "a:1,nan,2,nan", "a:0.0,-0.0", "a:-0.0,0.0", "a:inf,-inf,nan"];
    let calls = data.map(|contents| format!("n=41 {contents}"));
    for update in [
        "if (a[i] > m) m = a[i]",
        "if (a[i] <= m) m = a[i]",
        "m = m < a[i] ? m : a[i]",
        "m = m >= a[i] ? m : a[i]",
        "m = m < a[i] ? a[i] : m",
    ] {
        let source = format!(
            "double f(int n, const double *a) {{
               double m = a[0]; for (int i = 1; i < n; i++) {update}; return m; }}"
        );
        for float in [FloatMode::Strict, FloatMode::Relaxed] {
            super::harness::c_with(&source, float).agrees(&calls.each_ref().map(String::as_str));
        }
    }
}

#[test]
fn a_branch_with_several_effects_is_one_statement() {
    c("void f(int n, int m, const float a[n][m], int best[n]) {
         for (int i = 0; i < n; i++) {
           float top = -INFINITY; int at = -1;
           for (int j = 0; j < m; j++) if (a[i][j] > top) { top = a[i][j]; at = j; }
           best[i] = at;
         } }")
    .is_modelled(&[])
    .passes(&["n=0 m=0", "n=3 m=0", "n=19 m=23"]);
    c("void f(int n, int *a, int *b) {
         for (int i = 0; i < n; i++) switch (a[i]) { case 0: b[i]++; case 1: b[i] *= 2; break; default: a[i] = 1; } }")
    .is_modelled(&[])
    .passes(&["n=50 a%4"]);
}

#[test]
fn an_inner_loop_of_unknown_length_is_one_statement() {
    c("void f(int n, const int *a, int *steps) {
         for (int i = 0; i < n; i++) {
           int v = a[i], k = 0;
           while (v > 1 && k < 50) { v = v & 1 ? 3 * v + 1 : v / 2; k++; }
           steps[i] = k;
         } }")
    .has_regions(1, &["write steps[i]"])
    .leaves(4, "inside the optimised loops")
    .passes(&["n=0", "n=40"]);
    c("void f(int n, int m, const int a[n][m], int first[n]) {
         for (int i = 0; i < n; i++) {
           int j;
           for (j = 0; j < m; j++) if (a[i][j] == 3) break;
           first[i] = j;
         } }")
    .has_regions(1, &["read a[i, *]"])
    .passes(&["n=2 m=0", "n=21 m=9"]);
}

#[test]
fn a_gathered_index_is_tested() {
    c("void f(int n, const int *idx, const double *x, double *y) { for (int i = 0; i < n; i++) y[i] = x[idx[i]]; }")
        .is_modelled(&["read x[*]"])
        .passes(&["n=0 idx#0 x#0", "n=60 idx%9 x#9", "n=3 idx:1,2,0,-5,99999 x#3"])
        .traps(&["n=60 idx%9 x#8", "n=9 idx:1,2,3,-1", "n=9 idx%3 idx#8"]);
    c("void f(int n, const uint8_t *pixels, int *counts) { for (int i = 0; i < n; i++) counts[pixels[i]]++; }")
        .is_modelled(&["may write counts[*]"])
        .passes(&["n=90 pixels%5 counts#5", "n=90 counts#256"])
        .traps(&["n=90 pixels%6 counts#5"]);
    c("void f(int n, int *idx, int *y) { for (int i = 0; i < n; i++) y[i] = y[idx[i]] + 700; }")
        .passes(&["n=30 idx%30"])
        .agrees(&["n=30 y%30 idx@y+0", "n=30 idx%30 y@idx+3 idx#100"]);
}

#[test]
fn threads_get_copies_of_a_small_array_that_is_only_updated() {
    let threads = |update: &str| {
        let subject = c(&format!(
            "void f(int n, const int *key, int *h) {{ for (int i = 0; i < n; i++) {update}; }}"
        ));
        subject
            .agrees(&["n=60000 key#60000 key%50 h#100", "n=9 key%50 h#100"])
            .traps(&["n=60000 key#60000 key%50 h#7"]);
        subject
            .remarks(RemarkKind::Threaded)
            .iter()
            .any(|remark| remark.message().contains("a copy of `h`"))
    };
    assert!(
        threads("h[key[i]]++")
            && threads("h[key[i] * key[i] % 99] -= i & 7")
            && threads("if (i > h[key[i]]) h[key[i]] = i")
    );
    assert!(
        !threads("h[key[i]] += h[0] & 1")
            && !threads("h[key[i]] = i")
            && !threads("{ h[key[i]]++; h[key[i] + 1] ^= 3; }")
    );
}

#[test]
fn a_sparse_product_is_one_region() {
    c("void f(int n, const int *row, const int *col, const double *v, const double *x, double *y) {
         for (int i = 0; i < n; i++) {
           double sum = 0;
           for (int k = row[i]; k < row[i + 1]; k++) sum += v[k] * x[col[k]];
           y[i] = sum;
         } }")
    .has_regions(1, &["write y[i]"])
    .passes(&["n=4 row:0,3,3,8,9 row#5 col%6 col#9 v#9 x#6", "n=2 row:0 col#0 v#0 x#0", "n=0 row#0"])
    .traps(&["n=4 row:0,3,3,8,10 col%6 col#9", "n=4 row:0,3,3,8,9 col:1,2,6 x#6"])
    .agrees(&["n=3 row:0,4,2,5 col%6", "n=2 row:-1,2,3 col%6", "n=2 row:0,2147483647,3 col%6"]);
}

#[test]
fn a_guard_or_a_clamp_bounds_a_computed_index() {
    for update in [
        "if (b >= 0 && b < bins) h[b]++",
        "if (b < 0) b = 0; if (b > bins - 1) b = bins - 1; h[b]++",
        "if (b < 0 || b >= bins) continue; h[b]++",
        "h[b & (bins - 1)]++",
        "h[(unsigned)b % bins]++",
    ] {
        c(&format!(
            "void f(int n, int bins, const float *x, int *h) {{
               for (int i = 0; i < n; i++) {{ int b = (int)(x[i] * 2); {update}; }} }}"
        ))
        .is_modelled(&[])
        .passes(&["n=80 bins=8 h#8", "n=9 bins=8 h#8 x:nan,inf,-inf,1e30"])
        .agrees(&["n=80 bins=8 h#7", "n=80 bins=0 h#0", "n=80 bins=-2"]);
    }
}

#[test]
fn an_overflow_cannot_slip_an_index_past_its_guard() {
    c("void f(int n, int m, const int *idx, int *a) {
         for (int i = 0; i < n; i++) { int k = idx[i]; if (k >= 0 && k + 1 < m) a[k] += i; } }")
    .passes(&["n=20 m=10 a#10"])
    .traps(&["n=20 m=10 a#10 idx:1,2,2147483647"]);
}

#[test]
fn an_index_that_cannot_be_bounded_keeps_its_check() {
    c("void f(int n, int m, double *a, int *h) {
         for (int i = 0; i < n; i++) {
           for (int j = 0; j < m; j++) a[j] += i;
           h[(int)a[0]]++;
         } }")
    .is_modelled(&["write a[j]", "may write h[*]"])
    .passes(&["n=5 m=20 a%3"])
    .traps(&["n=9 m=20 a%3 h#12"]);
}

#[test]
fn division_traps_only_where_the_source_does() {
    c("void f(int n, int d, int *a) { for (int i = 0; i < n; i++) { a[i] += 1; a[i] /= d; } }")
        .is_modelled(&[])
        .passes(&["n=30 d=-1 a:-2147483648,7", "n=0 d=0"])
        .traps(&["n=30 d=0"]);
    c("void f(int n, int d, int *a) { for (int i = 0; i < n; i++) a[i] = d ? a[i] + 100 / d : 0; }")
        .passes(&["n=30 d=0", "n=30 d=7"]);
    c("void f(int n, int *a, int *b) { for (int i = 0; i < n; i++) { if (b[i] != 0) a[i] %= b[i]; b[i]--; } }")
        .is_modelled(&[])
        .passes(&["n=70 b%3"]);
    c("void f(int n, int *a, const int *b) { for (int i = 0; i < n; i++) a[i] /= b[i]; }")
        .passes(&["n=70 b:1,5,3"])
        .traps(&["n=70 b:1,5,3,4,2,0"])
        .agrees(&["n=70 b:1,-5"]);
    c("void f(int n, int *a) { for (int i = 1; i < n; i++) a[i] = 50 / a[i - 1]; }")
        .is_modelled(&[])
        .traps(&["n=70 a:99"]);
}

#[test]
fn a_guarded_load_is_not_speculated() {
    c("void f(int n, float *a, const float *b) { for (int i = 0; i < n; i++) a[i] = (i > 0 ? b[i - 1] : 0) + (i + 1 < n ? b[i + 1] : 0); }")
        .is_modelled(&[])
        .passes(&["n=1 b#0", "n=2 b#2", "n=50 b#50"]);
    c("void f(int n, float *a, const float *b, const int *on) { for (int i = 0; i < n; i++) if (on[i]) a[i] = b[i]; }")
        .agrees(&["n=40 on:0 a#0 b#0", "n=4 on:1,1,0,0 b#2"]);
}

#[test]
fn loops_inside_an_unmodelled_one_take_its_variables_as_parameters() {
    c("void f(int n, double *a) {
         for (int k = 0; k < n; k++) {
           int p = k;
           for (int i = k + 1; i < n; i++) if (fabs(a[i * n + k]) > fabs(a[p * n + k])) p = i;
           for (int j = 0; j < n; j++) { double t = a[k * n + j]; a[k * n + j] = a[p * n + j]; a[p * n + j] = t; }
           for (int i = k + 1; i < n; i++) for (int j = k + 1; j < n; j++)
             a[i * n + j] -= a[i * n + k] * a[k * n + j];
         } }")
    .leaves(2, "")
    .has_regions(2, &["write p[]", "write a[p, j]", "write a[i, j]"])
    .agrees(&["n=1", "n=7 a#49"]).passes(&["n=30 a#900"]);
    c("void f(int n, int *a) {
         for (int step = 1; step < n; step *= 2)
           for (int i = n - 1; i >= step; i--) a[i] += a[i - step]; }")
    .leaves(2, "constant step")
    .passes(&["n=37"]);
}

#[test]
fn each_loop_left_alone_has_a_reason_and_a_help() {
    for (statement, words) in [
        ("for (int i = 0; i < n; i++) if (a[i] == 3) return;", "left early"),
        ("for (int i = 0; i < n; i++) { if (a[i] == 3) break; a[i]++; }", "depends on data"),
        ("for (int i = 0; a[i]; i++) a[i]++;", "depends on data"),
        ("for (size_t i = n - 1; i < n; i--) a[i]++;", "does not bound"),
        ("for (int i = 0; i < n; i++) v[i] = a[i];", "volatile"),
    ] {
        let subject = c(&format!("void f(int n, int *a, volatile int *v) {{ {statement} }}"));
        subject.leaves(1, words).agrees(&["n=0", "n=20"]);
        let remarks = subject.remarks(RemarkKind::NotModelled);
        assert!(remarks.len() == 1 && remarks[0].help().is_some());
    }
}

#[test]
fn calls_are_modelled_by_their_effects() {
    let log = Arc::new(Mutex::new(Vec::new()));
    for effect in [Effect::Pure, Effect::ReadsArguments, Effect::WritesArguments, Effect::Anything]
    {
        let (b, seen) = (Builder::new("f"), log.clone());
        let (n, a, out) = (b.scalar::<i64>("n"), b.pointer::<i64>("a"), b.pointer::<i64>("out"));
        let host = b.host("host", effect, move |call| {
            let i = call.scalar(0)?.get::<i64>()?;
            match effect {
                Effect::Pure => return Some(i * i),
                Effect::WritesArguments => call.set(1, 2, i)?,
                Effect::Anything => seen.lock().ok()?.push(i),
                _ => {}
            }
            call.get(1, 1)?.get::<i64>()
        });
        b.for_range(0, n, |i| {
            a.set(i + 1, a.get(i + 1) + i);
            let array = (effect != Effect::Pure).then(|| a.at(i).into());
            out.set(i, host.call([i.into()].into_iter().chain(array)));
        });
        let subject = Subject::new(b.finish().unwrap(), FloatMode::Strict);
        subject.agrees(&["n=0", "n=3"]);
        subject.has_regions(usize::from(effect != Effect::Anything), &[]);
    }
    assert_eq!(*log.lock().unwrap(), [0, 1, 2].repeat(3));
}

#[test]
fn a_region_that_scans_indices_runs_inside_a_loop_as_written() {
    c("void f(int n, int *to, int *a, int *b) {
         for (int turns = 1; turns < 9 && b[0] != 77; turns *= 2)
           for (int i = 0; i < n; i++) b[to[i]] += a[i]; }")
    .falls_back("n=1000 to%50 a@b+0", "overlap")
    .passes(&["n=1000 to%50"]);
}

#[test]
fn rows_in_a_table_are_cleared_and_copied_like_any_others() {
    let source = "void f(int n, int m, int **a, int *b) { for (int i = 0; i < n; i++) {
        memset(a[i] + 1, 0, m * sizeof(int)); memcpy(b + i * m, a[i], m * sizeof(int)); } }";
    c(source).has_regions(1, &[]);
}
