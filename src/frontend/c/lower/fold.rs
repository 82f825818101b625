//! Tidying control flow, so that `continue` and small helpers leave nothing to analyse.

use std::collections::BTreeMap;

use super::arithmetic::{not, select};
use crate::ir::{BinaryOp, Expr, ExprKind, Label, Span, Stmt, StmtKind, VarId};

/// How many `if`s deep the rest of a block may move.
const MAX_MOVES: usize = 8;
const MAX_FOLDED: usize = 512;

pub(super) fn exits(stmt: &Stmt, label: Label) -> bool {
    matches!(stmt.kind, StmtKind::Exit(left) if left == label)
}

/// Whether control never reaches the end of `body`.
pub(super) fn leaves(body: &[Stmt]) -> bool {
    match body.last().map(|last| &last.kind) {
        Some(StmtKind::Exit(_) | StmtKind::Return(_)) => true,
        Some(StmtKind::If(_, then, otherwise)) => leaves(then) && leaves(otherwise),
        _ => false,
    }
}

fn has_exit(body: &[Stmt], label: Label) -> bool {
    let mut found = false;
    body.iter().for_each(|stmt| stmt.visit(&mut |stmt| found |= exits(stmt, label)));
    found
}

/// `body`, in which `Exit(label)` jumps to the end; in a block only if `if`s cannot say that.
pub(super) fn labelled(label: Label, mut body: Vec<Stmt>, span: Span) -> Vec<Stmt> {
    if !has_exit(&body, label) {
        return body;
    }
    remove_exits(&mut body, label, MAX_MOVES);
    if has_exit(&body, label) { vec![Stmt::new(StmtKind::Block(label, body), span)] } else { body }
}

/// Turns `if (c) exit; rest` into `if (!c) rest`, and drops an exit at the very end.
fn remove_exits(body: &mut Vec<Stmt>, label: Label, mut moves: usize) {
    if let Some(position) = body.iter().position(|stmt| exits(stmt, label)) {
        body.truncate(position);
    }
    let is_early = |stmt: &Stmt| {
        matches!(stmt.kind, StmtKind::If(..))
            && stmt.bodies().any(|side| leaves(side) && has_exit(side, label))
    };
    if moves > 0
        && let Some(position) = body.iter().position(is_early)
    {
        let rest = body.split_off(position + 1);
        moves -= usize::from(!rest.is_empty());
        if let Some(open) = body[position].bodies_mut().find(|side| !leaves(side)) {
            open.extend(rest);
        }
    }
    match body.last_mut().map(|last| &mut last.kind) {
        Some(StmtKind::If(condition, then, otherwise)) => {
            remove_exits(then, label, moves);
            remove_exits(otherwise, label, moves);
            if then.is_empty() && !otherwise.is_empty() {
                *condition = not(condition.clone());
                std::mem::swap(then, otherwise);
            }
        }
        Some(StmtKind::Local { body, .. }) => remove_exits(body, label, moves),
        _ => {}
    }
}

/// What `result` holds after `body`, as one expression, if `body` only assigns variables from
/// `first` on and nothing is lost: no trap, and no time in repeating a costly operation.
pub(super) fn as_expression(body: &[Stmt], first: VarId, result: VarId) -> Option<Expr> {
    let mut folder = Folder { first, result, must_run: Vec::new(), costly: 0 };
    let mut values = BTreeMap::new();
    folder.run(body, &mut values, false)?;
    let value = values.remove(&result)?;
    let complete = value.read_vars().iter().all(|var| *var < first);
    let keeps_traps = folder.must_run.iter().all(|part| always_evaluates(&value, part));
    (complete && keeps_traps && costly(&value) <= folder.costly).then_some(value)
}

struct Folder {
    first: VarId,
    result: VarId,
    must_run: Vec<Expr>,
    costly: usize,
}

impl Folder {
    fn substituted(&mut self, e: &Expr, values: &BTreeMap<VarId, Expr>) -> Option<Expr> {
        let volatile =
            e.any(&mut |node| matches!(node.kind(), ExprKind::Load(access) if access.volatile));
        self.costly += costly(e);
        let e = e.rewrite(&mut |node| match node.kind() {
            ExprKind::Var(var) => values.get(var).cloned(),
            _ => None,
        });
        (!volatile && e.size() <= MAX_FOLDED && e.depth() <= MAX_FOLDED / 8).then_some(e)
    }

    fn run(
        &mut self,
        body: &[Stmt],
        values: &mut BTreeMap<VarId, Expr>,
        guarded: bool,
    ) -> Option<()> {
        for stmt in body {
            match &stmt.kind {
                StmtKind::Assign(var, value) if *var >= self.first && values.len() < 64 => {
                    if *var != self.result && !value.is_plain() && guarded {
                        return None;
                    }
                    let substituted = self.substituted(value, values)?;
                    if *var != self.result && !value.is_plain() {
                        self.must_run.push(substituted.clone());
                    }
                    values.insert(*var, substituted);
                }
                StmtKind::If(condition, then, otherwise) => {
                    let test = self.substituted(condition, values)?;
                    if !condition.is_plain() && !guarded {
                        self.must_run.push(test.clone());
                    }
                    let mut taken = values.clone();
                    self.run(then, &mut taken, true)?;
                    self.run(otherwise, values, true)?;
                    // A variable that one side does not set is left out, and may not be used.
                    values.retain(|var, _| taken.contains_key(var));
                    for (var, value) in
                        values.iter_mut().filter(|(var, value)| taken[var] != **value)
                    {
                        *value = select(test.clone(), taken[var].clone(), value.clone());
                        (value.size() <= MAX_FOLDED).then_some(())?;
                    }
                }
                _ => return None,
            }
        }
        Some(())
    }
}

fn costly(e: &Expr) -> usize {
    let mut count = 0;
    e.visit(&mut |node| count += usize::from(matches!(node.kind(), ExprKind::Math(..))));
    count
}

fn always_evaluates(e: &Expr, part: &Expr) -> bool {
    match e.kind() {
        _ if e == part => true,
        ExprKind::Select(c, a, b) => {
            always_evaluates(c, part) || (always_evaluates(a, part) && always_evaluates(b, part))
        }
        ExprKind::Binary(BinaryOp::And | BinaryOp::Or, a, _) if e.ty() == crate::ir::Type::Bool => {
            always_evaluates(a, part)
        }
        _ => {
            let mut found = false;
            e.for_each_operand(|operand| found = found || always_evaluates(operand, part));
            found
        }
    }
}
