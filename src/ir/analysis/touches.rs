//! The loads and stores of a piece of code.

use super::visit_all;
use crate::ir::{Access, BinaryOp, Expr, ExprKind, Stmt, StmtKind, Type};

/// One load or store.
#[derive(Clone, Copy)]
pub(crate) struct Touch<'a> {
    pub access: &'a Access,
    pub ty: Type,
    pub lanes: u8,
    pub is_store: bool,
    /// It happens whenever its statement runs.
    pub is_certain: bool,
}

/// Calls `f` on the loads and the store of `stmt` itself, in order.
pub(crate) fn touches<'a>(stmt: &'a Stmt, f: &mut impl FnMut(Touch<'a>)) {
    stmt.for_each_expr(|e| loads(e, true, f));
    if let StmtKind::Store(access, value) = &stmt.kind {
        f(Touch { access, ty: value.ty(), lanes: value.lanes(), is_store: true, is_certain: true });
    }
}

/// Calls `f` on the loads and stores of the statements and of all those inside them.
pub(crate) fn all_touches<'a>(stmts: &'a [Stmt], mut f: impl FnMut(Touch<'a>)) {
    visit_all(stmts, |stmt| touches(stmt, &mut f));
}

pub(crate) fn loads<'a>(e: &'a Expr, is_certain: bool, f: &mut impl FnMut(Touch<'a>)) {
    let mut is_first = true;
    e.for_each_operand(|operand| {
        loads(operand, is_certain && (is_first || !is_lazy(e)), f);
        is_first = false;
    });
    if let ExprKind::Load(access) = e.kind() {
        f(Touch { access, ty: e.ty(), lanes: e.lanes(), is_store: false, is_certain });
    }
}

/// The loads that evaluating `e` is sure to make.
pub(crate) fn certain_loads(e: &Expr) -> Vec<Touch<'_>> {
    let mut found = Vec::new();
    loads(e, true, &mut |touch| found.extend(touch.is_certain.then_some(touch)));
    found
}

/// Whether the first operand decides which others are evaluated.
pub(crate) fn is_lazy(e: &Expr) -> bool {
    match e.kind() {
        ExprKind::Select(condition, ..) => condition.lanes() == 1,
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
            e.ty() == Type::Bool && e.lanes() == 1
        }
        _ => false,
    }
}
