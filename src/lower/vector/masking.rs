//! What running both sides of a branch under masks needs, and when that can be saved.

use crate::ir::analysis::{Usage, all_touches};
use crate::ir::cost::{self, Spacing, Transfer};
use crate::ir::{Expr, Machine, Stmt, StmtKind, VarId};
use crate::lower::instructions::size;

/// In cycles.
const WORTH_SKIPPING: f64 = 14.0;

pub(super) fn blend(lanes: Option<Expr>, new: Expr, old: Expr) -> Expr {
    match lanes {
        Some(lanes) => Expr::choose(lanes, new, old),
        None => new,
    }
}

/// Whether an assignment to `var` lies in a branch or a loop, and so may keep some lanes.
pub(super) fn is_blended(var: VarId, body: &[Stmt]) -> bool {
    body.iter().flat_map(Stmt::bodies).any(|nested| Usage::of(nested).assigned.contains(var))
}

/// Whether no lane that skips this `assignment` to `var` reads the value that it had before.
/// `stmts` hold it, and set the variable before they read it.
pub(super) fn is_fresh(assignment: &Stmt, var: VarId, stmts: &[Stmt]) -> bool {
    let mentions = |stmt: &Stmt| {
        let usage = Usage::of(std::slice::from_ref(stmt));
        usage.assigned.contains(var) || usage.exposed.contains(var)
    };
    let mut all = stmts.iter().filter(|stmt| mentions(stmt));
    match (all.next(), all.next()) {
        (Some(first), _) if std::ptr::eq(first, assignment) => true,
        // An earlier turn of a loop may have left a value for the statements after it.
        (Some(Stmt { kind: StmtKind::For(_) | StmtKind::While(..), .. }), Some(_)) | (None, _) => {
            false
        }
        (Some(first), later) => {
            let mut bodies = first.bodies().filter(|body| body.iter().any(mentions));
            let is_local = |body: &[Stmt]| !Usage::of(body).exposed.contains(var);
            bodies.next().is_some_and(|body| {
                is_local(body)
                    && (later.is_none() || !body.iter().any(Stmt::has_loop))
                    && is_fresh(assignment, var, body)
            })
        }
    }
}

/// Whether one side of a branch costs more than finding that no lane takes it, even by a wrong guess.
pub(super) fn is_worth_skipping(side: &[Stmt], machine: &Machine, lanes: u8) -> bool {
    let mut cycles = cost::SIMPLE * size(side) as f64;
    all_touches(side, |touch| {
        let transfer = Transfer {
            spacing: Spacing::Dense,
            element: touch.ty,
            is_store: true,
            is_masked: true,
        };
        if touch.is_store {
            cycles += machine.transfer(transfer, lanes.into());
        }
    });
    cycles > WORTH_SKIPPING || side.iter().any(Stmt::has_loop)
}
