//! What may stand in vector code, and about how many instructions some code comes to.

use crate::ir::analysis::visit_all;
use crate::ir::{BinaryOp, Expr, ExprKind, MathFn, Plan, Stmt, StmtKind};

/// Whether `stmt` may stand in a `Simd` region.
pub(super) fn suits_simd(stmt: &Stmt) -> bool {
    let mut suits = match &stmt.kind {
        StmtKind::Assign(..) | StmtKind::If(..) | StmtKind::Prefetch(_) | StmtKind::While(..) => {
            true
        }
        StmtKind::Store(to, _) => !to.volatile,
        StmtKind::For(counted) => !matches!(counted.plan, Plan::Threads(_) | Plan::Product { .. }),
        _ => false,
    };
    let mut is_unfit =
        |node: &Expr| matches!(node.kind(), ExprKind::Load(access) if access.volatile);
    stmt.for_each_expr(|e| suits = suits && !e.any(&mut is_unfit));
    suits && stmt.bodies().flatten().all(suits_simd)
}

/// About how many instructions evaluating `e` takes. Subscripts are free.
pub(super) fn cost(e: &Expr) -> usize {
    let mut total = match e.kind() {
        ExprKind::Const(_) | ExprKind::Var(_) => return 0,
        ExprKind::Load(_) => return 1,
        ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) | ExprKind::Math(MathFn::Sqrt, _) => 8,
        _ if e.is_call() => 30,
        _ => 1,
    };
    e.for_each_operand(|operand| total += cost(operand));
    total
}

/// About how many instructions the statements compile to.
pub(super) fn size(stmts: &[Stmt]) -> usize {
    let mut total = 0;
    visit_all(stmts, |stmt| {
        total += match &stmt.kind {
            StmtKind::Assign(_, value) => cost(value),
            StmtKind::Store(_, e) | StmtKind::If(e, ..) => 1 + cost(e),
            _ => 3,
        };
    });
    total
}
