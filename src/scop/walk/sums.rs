//! Takes the sums and extremes out of a branch on data, each under its own copy of the
//! conditions. They can then be recognised as reductions.
//!
//! What only prepares their terms runs without a condition, and other stores, to elements or variables, stay in the branch.
//! No access passes a store, since that would hide from the model which arrays may be one.

use super::Walker;
use crate::ir::analysis::{Usage, VarSet, any_stmt, changed, has_load};
use crate::ir::{Access, BinaryOp, Expr, ExprKind, MathFn, Stmt, StmtKind, Value, VarId};
use crate::scop::usage::{self, Fate};

/// A branch with more conditions is not taken apart.
const MOST_TESTS: usize = 6;

/// Where one way through the branch stands to its stores.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Before,
    Among,
    /// Something has had to follow them.
    After,
}

struct Condition<'s> {
    test: &'s Expr,
    holds: bool,
    /// Whether it may see what a store of the branch has left.
    follows_store: bool,
}

struct Splitter<'s, 'w> {
    walker: &'s Walker<'w>,
    branch: &'s Stmt,
    tests: Vec<&'s Expr>,
    /// The conditions around the statement in hand.
    path: Vec<Condition<'s>>,
    /// What runs before and after the stores.
    before: Vec<Stmt>,
    after: Vec<Stmt>,
    /// What is updated, and each assignment that only prepares a term.
    updated: Vec<Expr>,
    prepared: Vec<(Expr, &'s Expr)>,
    /// What the statements that stay assign.
    stored: Vec<Expr>,
}

impl Walker<'_> {
    /// Statements that do what `branch` does, if it holds an update beside something else.
    pub(super) fn sums_apart(&mut self, branch: &Stmt) -> Option<Vec<Stmt>> {
        let mut tests = Vec::new();
        branch.visit(&mut |inner| {
            if let StmtKind::If(test, ..) = &inner.kind {
                tests.push(test)
            }
        });
        if !self.facts.around.may_peel || tests.len() > MOST_TESTS {
            return None;
        }
        let mut splitter = Splitter {
            walker: self,
            branch,
            tests,
            path: Vec::new(),
            before: Vec::new(),
            after: Vec::new(),
            updated: Vec::new(),
            prepared: Vec::new(),
            stored: Vec::new(),
        };
        let stores = splitter.list(std::slice::from_ref(branch), &mut Stage::Before)?;
        let is_useful = match stores.is_empty() {
            true => splitter.before.len() > 1 && !splitter.updated.is_empty(),
            false => splitter.may_stand_apart(&stores),
        };
        let Splitter { before, after, stored, .. } = splitter;
        let assigned = changed(std::slice::from_ref(branch));
        // A scatter keeps its loop scalar, where repeating the tests only costs.
        (is_useful && stored.iter().all(|place| self.is_regular(place, &assigned)))
            .then(|| [before, stores, after].concat())
    }

    /// Whether counters and parameters say which element `place` is, without the variables `assigned` later.
    fn is_regular(&mut self, place: &Expr, assigned: &VarSet) -> bool {
        let ExprKind::Load(access) = place.kind() else { return true };
        !access.index.iter().any(|at| has_load(at) || assigned.occurs_in(at))
            && self.subscripts(access).is_ok_and(|(all, _)| all.iter().all(|at| self.is_static(at)))
    }
}

impl<'s> Splitter<'s, '_> {
    /// Gives what stays in the branch.
    fn list(&mut self, stmts: &'s [Stmt], stage: &mut Stage) -> Option<Vec<Stmt>> {
        let mut kept = Vec::new();
        for stmt in stmts {
            let work = stmts.len() + self.tests.iter().map(|test| test.size()).sum::<usize>();
            self.walker.spend(work).then_some(())?;
            let function = &self.walker.function;
            let (target, value) = match &stmt.kind {
                StmtKind::Assign(var, value) => (function.read(*var), value),
                StmtKind::Store(to, value) => (function.load(to.clone()), value),
                StmtKind::If(test, then, otherwise) => {
                    let (mut stages, updates) = ([*stage; 2], self.updated.len());
                    let then = self.arm((test, true), then, &mut stages[0])?;
                    let otherwise = self.arm((test, false), otherwise, &mut stages[1])?;
                    *stage = stages[0].max(stages[1]);
                    if !then.is_empty() || !otherwise.is_empty() {
                        let kind = StmtKind::If(test.clone(), then, otherwise);
                        kept.push(Stmt::new(kind, stmt.span));
                    } else if self.updated.len() == updates && !test.is_plain() {
                        // Nothing would be left to fail where the test does.
                        return None;
                    }
                    continue;
                }
                _ => return None,
            };
            let is_fresh = |var| {
                usage::fate(function, var, stmts, &mut Vec::new()) == Fate::Lost
                    && !self.walker.is_read_outside(var, stmts)
            };
            // In `if (e < x) x = e`, the test belongs to the update.
            let own_test = self.path.last().map(|own| own.test).filter(|test| {
                stmts.len() == 1 && mentions(test, &target) && has_no_else(test, self.branch)
            });
            let is_tested = self.tests.iter().any(|&test| {
                mentions(test, &target) && own_test.is_none_or(|own| !std::ptr::eq(own, test))
            });
            let moved = if (own_test.is_some() || is_update(value, &target)) && !is_tested {
                self.updated.push(target);
                self.under_conditions(stmt)
            } else if let Some(var) = stmt.assignee().filter(|&var| is_fresh(var)) {
                self.prepared.push((target, value));
                Stmt::new(StmtKind::Assign(var, self.harmless(value)), stmt.span)
            } else {
                let is_carried = stmt.assignee().is_some_and(|var| self.is_carried(var));
                (*stage != Stage::After && !is_carried).then_some(())?;
                *stage = Stage::Among;
                self.stored.push(target);
                kept.push(stmt.clone());
                continue;
            };
            let sees_stores = stmt.assignee().is_none()
                || self.may_see_stores(value)
                || self.path.iter().any(|own| own.follows_store);
            if *stage == Stage::Among && sees_stores {
                *stage = Stage::After;
            }
            match *stage {
                Stage::After => self.after.push(moved),
                _ => self.before.push(moved),
            }
        }
        Some(kept)
    }

    fn arm(
        &mut self,
        (test, holds): (&'s Expr, bool),
        stmts: &'s [Stmt],
        stage: &mut Stage,
    ) -> Option<Vec<Stmt>> {
        let follows_store = *stage != Stage::Before && self.may_see_stores(test);
        self.path.push(Condition { test, holds, follows_store });
        let kept = self.list(stmts, stage);
        self.path.pop();
        kept
    }

    fn may_see_stores(&self, e: &Expr) -> bool {
        !e.is_plain() || self.stored.iter().any(|place| mentions(e, place))
    }

    /// Whether a loop passes `var` from one iteration to the next, so that splitting would gain nothing.
    fn is_carried(&self, var: VarId) -> bool {
        let Walker { facts, state, .. } = self.walker;
        let mut carries = |stmt: &Stmt| match &stmt.kind {
            StmtKind::While(_, body) => {
                let usage = Usage::of(body);
                usage.assigned.contains(var)
                    && (usage.exposed.contains(var)
                        || !usage.definite.contains(var) && !body.iter().any(Stmt::has_loop))
            }
            _ => false,
        };
        !self.walker.spend(4 * facts.size * state.depth) || any_stmt(facts.stmts, &mut carries)
    }

    fn under_conditions(&self, stmt: &Stmt) -> Stmt {
        self.path.iter().rev().fold(stmt.clone(), |inner, own| {
            let (then, otherwise) =
                if own.holds { (vec![inner], Vec::new()) } else { (Vec::new(), vec![inner]) };
            Stmt::new(StmtKind::If(own.test.clone(), then, otherwise), stmt.span)
        })
    }

    /// `value` where the conditions hold, in a form that cannot fail elsewhere.
    fn harmless(&self, value: &Expr) -> Expr {
        let nothing = Expr::constant(Value::from_int(value.ty(), 0));
        let path = self.path.iter().rev().filter(|_| !value.is_plain());
        path.fold(value.clone(), |value, own| match own.holds {
            true => Expr::choose(own.test.clone(), value, nothing.clone()),
            false => Expr::choose(own.test.clone(), nothing.clone(), value),
        })
    }

    /// Whether a scalar gains from leaving `stores`, and they and the repeated tests see the values that they saw.
    fn may_stand_apart(&self, stores: &[Stmt]) -> bool {
        let stored = &self.stored;
        let is_scalar = |place: &Expr| match place.kind() {
            ExprKind::Load(from) => !from
                .index
                .iter()
                .any(|at| has_load(at) || self.walker.facts.assigned.occurs_in(at)),
            _ => true,
        };
        let is_tested = |place: &Expr| self.tests.iter().any(|test| mentions(test, place));
        let is_used = |place: &Expr| {
            let mut found = stored.iter().any(|own| mentions(own, place));
            any_stmt(stores, &mut |stmt| {
                stmt.for_each_expr(|e| found |= mentions(e, place));
                found
            })
        };
        let is_copied = |place: &Expr| self.prepared.iter().any(|own| mentions(own.1, place));
        let is_set_once = |var: &Expr| {
            !stored.contains(var) && self.prepared.iter().filter(|own| own.0 == *var).count() == 1
        };
        self.walker.spend(40 * (stored.len() + self.prepared.len() + self.updated.len()).pow(2))
            && self.updated.iter().any(is_scalar)
            && !self.updated.iter().any(|place| is_used(place) || is_copied(place))
            && self
                .prepared
                .iter()
                .all(|(var, _)| is_set_once(var) || !is_used(var) && !is_tested(var))
            && (self.after.is_empty() || !stored.iter().any(is_tested))
    }
}

/// Whether `e` may read `place`, a variable or an element.
fn mentions(e: &Expr, place: &Expr) -> bool {
    e.any(&mut |node| match (node.kind(), place.kind()) {
        (ExprKind::Load(a), ExprKind::Load(b)) => a.array == b.array && !are_apart(a, b),
        _ => node == place,
    })
}

/// Whether two accesses to one array have constant subscripts, of which only the last differs.
fn are_apart(a: &Access, b: &Access) -> bool {
    let constants = |of: &Access| of.index.iter().map(Expr::as_int).collect::<Option<Vec<_>>>();
    constants(a).zip(constants(b)).is_some_and(|(a, b)| {
        a.split_last().zip(b.split_last()).is_some_and(|(a, b)| a.0 != b.0 && a.1 == b.1)
    })
}

/// Whether `value` folds a term into `target`, or chooses between the two.
fn is_update(value: &Expr, target: &Expr) -> bool {
    use BinaryOp::*;
    match value.in_own_type().kind() {
        ExprKind::Binary(Add(_) | Sub(_) | Mul(_) | Min | Max | And | Or | Xor, a, b)
        | ExprKind::Select(_, a, b) => a == target || b == target,
        ExprKind::Math(MathFn::Fmin | MathFn::Fmax, sides) => sides.contains(target),
        _ => false,
    }
}

/// Whether this very `test` is that of a branch in `whole` with one arm.
fn has_no_else(test: &Expr, whole: &Stmt) -> bool {
    whole.contains(&|kind| matches!(kind, StmtKind::If(own, _, otherwise) if std::ptr::eq(own, test) && otherwise.is_empty()))
}
