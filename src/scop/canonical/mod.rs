//! Rewrites loops, in the copy that is modelled, so that fewer values pass between iterations, and more
//! subscripts are affine.
//!
//! Each rewrite is exact, or else begins with a test that leaves the region. The walk turns such a
//! test into part of the run-time check.

mod carried;
mod counters;
mod flags;
mod searches;
mod subscripts;

use crate::ir::analysis::{Usage, VarSet, any_stmt, changed, has_load, visit_all};
use crate::ir::{
    BinaryOp, Expr, ExprKind, FloatMode, Function, Span, Stmt, StmtKind, Value, VarId,
};

/// The variables whose values are known here.
type Known = Vec<(VarId, Value)>;

struct Rewriter<'a> {
    function: &'a mut Function,
    float: FloatMode,
    /// The variables that the region's loops assign, and those that get a value from memory.
    varying: VarSet,
    loaded: VarSet,
}

/// A `While` in the making, with what runs before and after it.
struct Loop {
    before: Vec<Stmt>,
    test: Expr,
    body: Vec<Stmt>,
    after: Vec<Stmt>,
    span: Span,
}

/// A variable that the body assigns once, unconditionally, by adding or subtracting a `step`.
struct Induction {
    var: VarId,
    /// Of its assignment in the body.
    position: usize,
    step: Expr,
    is_down: bool,
}

/// Rewrites the normalised `items`.
pub fn canonicalize(function: &mut Function, items: &mut [Vec<Stmt>], float: FloatMode) {
    let mut rewriter =
        Rewriter { function, float, varying: VarSet::default(), loaded: VarSet::default() };
    for item in items.iter() {
        visit_all(item, |stmt| match &stmt.kind {
            StmtKind::While(_, body) => rewriter.varying.add_all(&changed(body)),
            StmtKind::Assign(var, value) if has_load(value) => _ = rewriter.loaded.insert(*var),
            _ => {}
        });
    }
    let mut known = Known::new();
    items.iter_mut().for_each(|item| rewriter.list(item, &mut known, false));
}

/// `e` without the conversions that make it wider.
fn unwidened(e: &Expr) -> &Expr {
    match e.kind() {
        ExprKind::Cast(a)
            if a.ty().is_float() == e.ty().is_float() && a.ty().bytes() < e.ty().bytes() =>
        {
            unwidened(a)
        }
        _ => e,
    }
}

fn has_jump(stmts: &[Stmt]) -> bool {
    any_stmt(stmts, &mut |stmt| matches!(stmt.kind, StmtKind::Exit(_) | StmtKind::Return(_)))
}

impl Rewriter<'_> {
    fn list(&mut self, stmts: &mut Vec<Stmt>, known: &mut Known, in_loop: bool) {
        for mut stmt in std::mem::take(stmts) {
            let assigned = changed(std::slice::from_ref(&stmt));
            let at_entry = known.clone();
            let outdated = Known::from_iter(known.extract_if(.., |own| assigned.contains(own.0)));
            if in_loop && let Some(branches) = self.written_out(&stmt, &at_entry) {
                stmts.extend(branches);
                continue;
            }
            let [before, after] = self.accumulate_flags(&mut stmt, &outdated);
            stmts.extend(before);
            let in_loop = in_loop || stmt.kind.is_loop();
            stmt.bodies_mut().for_each(|body| self.list(body, &mut Known::new(), in_loop));
            match stmt.kind {
                StmtKind::While(test, body) => {
                    let mut own = Loop::new(test, body, stmt.span);
                    self.count_floats(&mut own, &at_entry);
                    self.count_steps(&mut own);
                    self.open_subscripts(&mut own);
                    self.sum_inside(&mut own);
                    self.last_as_greatest(&mut own);
                    let whole = self
                        .recompute_trailing(&own)
                        .or_else(|| self.as_running_sum(&own))
                        .unwrap_or_else(|| {
                            own.stmt(StmtKind::While(own.test.clone(), own.body.clone()))
                        });
                    stmts.extend(own.before.into_iter().chain([whole]).chain(own.after));
                    stmts.extend(after);
                }
                _ => {
                    if let StmtKind::Assign(var, value) = &stmt.kind {
                        known.extend(
                            crate::ir::eval::expr(value, &|_| None).map(|value| (*var, value)),
                        );
                    }
                    stmts.push(stmt);
                }
            }
        }
    }
}

impl Loop {
    fn new(test: Expr, body: Vec<Stmt>, span: Span) -> Loop {
        Loop { before: Vec::new(), test, body, after: Vec::new(), span }
    }

    fn stmt(&self, kind: StmtKind) -> Stmt {
        Stmt::new(kind, self.span)
    }

    /// Leaves the region, to run as written, if `condition` holds.
    fn unless(&self, condition: Expr) -> Stmt {
        self.stmt(StmtKind::If(condition, vec![self.stmt(StmtKind::Return(None))], Vec::new()))
    }

    fn is_innermost(&self) -> bool {
        !any_stmt(&self.body, &mut |stmt| stmt.kind.is_loop())
    }

    fn assignments(&self, var: VarId) -> usize {
        let mut count = 0;
        visit_all(&self.body, |stmt| count += usize::from(stmt.assignee() == Some(var)));
        count
    }

    fn inductions(&self) -> Vec<Induction> {
        let assigned = changed(&self.body);
        let induction = |(position, stmt): (usize, &Stmt)| {
            let StmtKind::Assign(var, value) = &stmt.kind else { return None };
            // A `float` steps in `double` if its step is one.
            let value = match value.kind() {
                ExprKind::Cast(wide) if value.ty().is_float() && wide.ty().is_float() => wide,
                _ => value,
            };
            let ExprKind::Binary(op @ (BinaryOp::Add(_) | BinaryOp::Sub(_)), own, step) =
                value.kind()
            else {
                return None;
            };
            let is_step = *unwidened(own).kind() == ExprKind::Var(*var)
                && step.is_plain()
                && !assigned.occurs_in(step)
                && self.assignments(*var) == 1;
            is_step.then(|| Induction {
                var: *var,
                position,
                step: step.clone(),
                is_down: matches!(op, BinaryOp::Sub(_)),
            })
        };
        self.body.iter().enumerate().filter_map(induction).collect()
    }

    /// Whether the body does nothing with `var` but update it by one of the operators.
    fn only_updates(&self, var: VarId, is_allowed: impl Fn(BinaryOp) -> bool) -> bool {
        let mut is_only = !self.test.uses(var);
        visit_all(&self.body, |stmt| match &stmt.kind {
            StmtKind::Assign(own, value) if *own == var => {
                is_only &= matches!(value.kind(), ExprKind::Binary(op, old, term) if is_allowed(*op) && *old.kind() == ExprKind::Var(var) && !term.uses(var));
            }
            _ => stmt.for_each_expr(|e| is_only &= !e.uses(var)),
        });
        is_only
    }

    /// The variables that pass from one iteration to the next, other than by steps or by sums.
    fn recurrent(&self) -> VarSet {
        let inductions = self.inductions();
        let is_other = |&var: &VarId| {
            inductions.iter().all(|own| own.var != var) && !self.only_updates(var, |_| true)
        };
        Usage::of(&self.body).carried().iter().filter(is_other).collect()
    }
}
