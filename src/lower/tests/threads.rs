//! Threaded loops.

use super::{Case, machine};
use crate::ir::RemarkKind::{NotThreaded, Privatized};
use crate::ir::{ArrayId, BinaryOp, Overflow, Plan, StmtKind, Threads, Value, eval};
use crate::lower::threads::real;
use crate::lower::usage::visit_all;

/// Threads that add into the arrays at these positions among the arrays.
fn threads(reductions: &[u32]) -> Plan {
    let add = |array: &u32| (ArrayId(*array), BinaryOp::Add(Overflow::Wraps));
    Plan::Threads(Threads { work: real(0.0), reductions: reductions.iter().map(add).collect() })
}

#[test]
fn work_grows_with_the_inner_loops() {
    let source = "void f(long n, int a[n][n]) {
        for (long i = 0; i < n; i++) for (long j = 0; j < i; j++) a[i][j] += 1; }";
    let case = Case::new(source, &[("i", threads(&[]))]);
    let function = case.check(&[&[0], &[9]]).lowered(&machine(512, 2)).0;
    let (mut values, mut work) = (vec![None; function.vars.len()], None);
    values[0] = Some(Value::from(1001_i64));
    visit_all(&function.body, |stmt| match &stmt.kind {
        StmtKind::Assign(var, e) => values[var.index()] = eval::expr(e, &|var| values[var.index()]),
        StmtKind::For(counted) if let Plan::Threads(threads) = &counted.plan => {
            work = eval::expr(&threads.work, &|var| values[var.index()]);
        }
        _ => {}
    });
    // 500 iterations of a load, an addition and a store.
    assert_eq!(work, Some(Value::from(1500.0)));
}

#[test]
fn chunks_reduce_into_copies() {
    let source = "void f(long n, long m, int y[2][m + 4], int a[n][m], int out[1]) {
        int most = -5;
        for (long i = 0; i < n; i++)
            for (long j = 0; j < m; j++) { y[1][j + 2] -= a[i][j]; most = MAX(most, a[i][j]); }
        out[0] = most;
    }";
    let case = Case::new(source, &[("i", threads(&[0]))]);
    case.check(&[&[0, 3], &[3, 0], &[7, 9], &[2, 9000], &[131, 140]]);
    assert!(case.says(Privatized).contains("copy"));
}

#[test]
fn strict_sums_stay_on_one_thread() {
    let source =
        "void f(long n, double s[1], double a[n]) { for (long i = 0; i < n; i++) s[0] += a[i]; }";
    let case = Case::new(source, &[("i", threads(&[0]))]);
    assert!(case.compare(&[&[50]]).says(NotThreaded).contains("reorder"));
    case.relaxed().check(&[&[50]]);
}
