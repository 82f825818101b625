//! Long computations on scalars become one statement.

use super::{Walk, Walker};
use crate::ir::analysis::{VarSet, changed};
use crate::ir::{Expr, ExprKind, Stmt, StmtKind};
use crate::scop::usage::{self, Fate};

/// The scheduler would keep a run together anyway, and from this length on it would take long to.
const SHORTEST_RUN: usize = 6;

impl Walker<'_> {
    /// Models the statement at `at`, or a run that starts there, and says how many that was.
    pub(super) fn statement_or_run(&mut self, stmts: &[Stmt], at: usize) -> Walk<usize> {
        if self.facts.around.may_peel && self.state.depth > 0 && stmts.len() - at >= SHORTEST_RUN {
            let (earlier, mut data) = (&stmts[..at], VarSet::default());
            let run = stmts[at..].iter().take_while(|stmt| self.computes(stmt, earlier, &mut data));
            let length = run.count();
            if length >= SHORTEST_RUN {
                self.span = stmts[at].span;
                return self.black_box(&stmts[at..at + length], None).map(|()| length);
            }
        }
        self.statement(&stmts[at]).map(|()| 1)
    }

    /// Whether a statement only computes scalars that address nothing and accumulate nothing. If
    /// so, it adds them to `data`.
    fn computes(&self, stmt: &Stmt, earlier: &[Stmt], data: &mut VarSet) -> bool {
        let is_data = |e: &Expr| {
            e.any(&mut |node| match node.kind() {
                ExprKind::Var(var) if data.contains(var) => true,
                kind => node.ty().is_float() || matches!(kind, ExprKind::Load(_)),
            })
        };
        let is_other = |kind: &StmtKind| !matches!(kind, StmtKind::Assign(..) | StmtKind::If(..));
        let is_computation = match &stmt.kind {
            StmtKind::Assign(var, e) => is_data(e) || !self.facts.roles.tracked.contains(var),
            StmtKind::If(test, ..) => is_data(test) && !stmt.contains(&is_other),
            _ => false,
        };
        let whole = std::slice::from_ref(stmt);
        let is_set_earlier = |var| {
            let sets =
                |stmt: &Stmt| self.spend(20) && changed(std::slice::from_ref(stmt)).contains(var);
            earlier.iter().rev().any(sets)
        };
        let is_fresh = |var| {
            let is_carried = usage::fate(self.function, var, whole, &mut Vec::new()) == Fate::Read
                && !(data.contains(var) || is_set_earlier(var));
            !is_carried && !self.facts.roles.addressing.contains(var)
        };
        let assigned = if is_computation { changed(whole) } else { return false };
        self.spend_on_search(&assigned, whole) && assigned.iter().all(is_fresh) && {
            data.add_all(&assigned);
            true
        }
    }
}
