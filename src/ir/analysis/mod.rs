//! What every phase asks about statements: uses and definitions, loads and stores, polynomials
//! and their ranges.

mod hull;
mod poly;
mod stack;
mod touches;
mod variables;

pub(crate) use hull::Hull;
pub(crate) use poly::{Monomial, Poly, extreme, extremes, greatest_length, keep_extreme};
pub(crate) use stack::Stack;
pub(crate) use touches::{Touch, all_touches, certain_loads, is_lazy, loads, touches};
pub(crate) use variables::{Usage, VarSet, assigned, changed};

use super::{Expr, ExprKind, Stmt, StmtKind};

pub(crate) fn visit_all<'a>(stmts: &'a [Stmt], mut f: impl FnMut(&'a Stmt)) {
    stmts.iter().for_each(|stmt| stmt.visit(&mut f));
}

pub(crate) fn any_stmt(stmts: &[Stmt], test: &mut impl FnMut(&Stmt) -> bool) -> bool {
    (stmts.iter()).any(|stmt| test(stmt) || stmt.bodies().any(|body| any_stmt(body, test)))
}

/// Calls `f` on every node of every expression.
pub(crate) fn visit_nodes<'a>(stmts: &'a [Stmt], mut f: impl FnMut(&'a Expr)) {
    visit_all(stmts, |stmt| stmt.for_each_expr(|e| e.visit(&mut f)));
}

/// Replaces every expression that the statements evaluate.
pub(crate) fn map_all(stmts: &mut [Stmt], mut f: impl FnMut(&Expr) -> Expr) {
    for stmt in stmts {
        stmt.visit_mut(&mut |inner| inner.map_exprs(&mut f));
    }
}

pub(crate) fn has_counted_loop(stmts: &[Stmt]) -> bool {
    any_stmt(stmts, &mut |stmt| matches!(stmt.kind, StmtKind::For(_)))
}

pub(crate) fn has_load(e: &Expr) -> bool {
    e.any(&mut |node| matches!(node.kind(), ExprKind::Load(_)))
}
