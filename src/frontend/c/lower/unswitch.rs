//! Takes the tests that the translation itself made out of loops.
//!
//! A pointer that may point into several arrays tests which at each access, and a stride in bytes
//! is tested for being whole elements. A loop in which such a test cannot change is copied for
//! each answer, so that every copy has plain accesses.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{Expr, ExprKind, Stmt, StmtKind, Type, Value, VarId, eval};

const MAX_CONDITIONS: usize = 32;
/// Copies of one loop.
const MAX_COPIES: usize = 8;
/// A loop with more operations is not copied.
const MAX_SIZE: usize = 1 << 13;
const MAX_STATES: usize = 128;

/// What each selector holds; one that is left out has not been set.
type State = BTreeMap<VarId, i64>;

#[derive(Default)]
pub(super) struct Candidates {
    conditions: Vec<Expr>,
    /// The variables that say which array a pointer points into.
    selectors: BTreeSet<VarId>,
}

impl Candidates {
    pub fn add_condition(&mut self, condition: &Expr) {
        let wanted = condition.as_int().is_none() && self.conditions.len() < MAX_CONDITIONS;
        if wanted && condition.is_plain() && !self.conditions.contains(condition) {
            self.conditions.push(condition.clone());
        }
    }

    pub fn add_selector(&mut self, var: VarId) {
        self.selectors.insert(var);
    }

    /// Gives whether there was anything to look for.
    pub fn apply(&self, body: &mut Vec<Stmt>) -> bool {
        if !self.conditions.is_empty() {
            let states = self.states(body).unwrap_or_default();
            self.copy_loops(body, &states.iter().collect::<Vec<_>>(), MAX_COPIES);
        }
        !self.conditions.is_empty()
    }

    /// A superset of the selectors' values at any loop: what runs of assignments can make of them,
    /// in any order. It shows that two swapped pointers never point into one array.
    fn states(&self, body: &[Stmt]) -> Option<BTreeSet<State>> {
        let mut runs = Vec::new();
        self.collect_runs(body, &mut runs);
        let (mut seen, mut waiting) = (BTreeSet::from([State::new()]), vec![State::new()]);
        while let Some(state) = waiting.pop() {
            for run in &runs {
                let mut states = BTreeSet::from([state.clone()]);
                for (var, value) in run {
                    let mut next = BTreeSet::new();
                    for state in &states {
                        self.assign(state, *var, value, &mut next)?;
                    }
                    states = Some(next).filter(|next| next.len() <= MAX_STATES)?;
                }
                waiting.extend(states.into_iter().filter(|state| seen.insert(state.clone())));
            }
            (seen.len() <= MAX_STATES).then_some(())?;
        }
        Some(seen)
    }

    fn assign(
        &self,
        state: &State,
        var: VarId,
        value: &Expr,
        next: &mut BTreeSet<State>,
    ) -> Option<()> {
        let held = match value.kind() {
            ExprKind::Select(_, a, b) => {
                return self.assign(state, var, a, next).and(self.assign(state, var, b, next));
            }
            ExprKind::Var(other) if self.selectors.contains(other) => state.get(other).copied(),
            _ => Some(value.as_int()?),
        };
        let mut state = state.clone();
        match held {
            Some(held) => state.insert(var, held),
            None => state.remove(&var),
        };
        next.insert(state);
        Some(())
    }

    fn collect_runs<'s>(&self, body: &'s [Stmt], runs: &mut Vec<Vec<(VarId, &'s Expr)>>) {
        let mut run = Vec::new();
        for stmt in body {
            match &stmt.kind {
                StmtKind::Assign(var, value) if self.selectors.contains(var) => {
                    run.push((*var, value))
                }
                StmtKind::Assign(..) | StmtKind::Store(..) => {}
                _ => runs.extend(Some(std::mem::take(&mut run)).filter(|run| !run.is_empty())),
            }
            stmt.bodies().for_each(|inner| self.collect_runs(inner, runs));
        }
        runs.extend(Some(run).filter(|run| !run.is_empty()));
    }

    fn copy_loops(&self, body: &mut Vec<Stmt>, states: &[&State], copies: usize) {
        *body = std::mem::take(body)
            .into_iter()
            .map(|stmt| self.copy_loop(stmt, states, states, copies))
            .collect();
    }

    /// `here` is what remains of `states` after the tests already made for this loop.
    fn copy_loop(&self, mut stmt: Stmt, states: &[&State], here: &[&State], copies: usize) -> Stmt {
        let Some(condition) = self.invariant_condition(&stmt).filter(|_| copies > 0) else {
            stmt.bodies_mut().for_each(|inner| self.copy_loops(inner, states, copies));
            return stmt;
        };
        let answer = |state: &State| {
            eval::expr(condition, &|var| Some(Value::from_int(Type::I32, *state.get(&var)?)))
        };
        let side = |holds: bool| -> Vec<&State> {
            here.iter().copied().filter(|state| answer(state) == Some(holds.into())).collect()
        };
        let (yes, no) = (side(true), side(false));
        if yes.is_empty() != no.is_empty() {
            return self.copy_loop(
                specialized(stmt, condition, no.is_empty()),
                states,
                here,
                copies,
            );
        }
        let span = stmt.span;
        let copy = |stmt, holds, side: &[&State]| {
            let here = if side.is_empty() { here } else { side };
            vec![self.copy_loop(specialized(stmt, condition, holds), states, here, copies / 2)]
        };
        if copies == 1 {
            return stmt;
        }
        Stmt::new(
            StmtKind::If(condition.clone(), copy(stmt.clone(), true, &yes), copy(stmt, false, &no)),
            span,
        )
    }

    /// A condition that `stmt`, if it is a loop, tests and cannot change.
    fn invariant_condition(&self, stmt: &Stmt) -> Option<&Expr> {
        if !matches!(stmt.kind, StmtKind::While(..)) {
            return None;
        }
        let (mut assigned, mut size) = (BTreeSet::new(), 0);
        stmt.visit(&mut |inner| {
            inner.for_each_expr(|e| size += e.size());
            if let StmtKind::Assign(var, _) = inner.kind {
                assigned.insert(var);
            }
        });
        self.conditions.iter().filter(|_| size <= MAX_SIZE).find(|condition| {
            let mut tested = false;
            if condition.read_vars().iter().all(|var| !assigned.contains(var)) {
                stmt.visit(&mut |inner| {
                    inner
                        .for_each_expr(|e| tested = tested || e.any(&mut |node| node == *condition))
                });
            }
            tested
        })
    }
}

fn specialized(mut stmt: Stmt, condition: &Expr, holds: bool) -> Stmt {
    fn decide(e: &Expr, condition: &Expr, holds: bool) -> Expr {
        e.rewrite(&mut |node| match node.kind() {
            ExprKind::Select(test, a, b) if test == condition => {
                Some(decide(if holds { a } else { b }, condition, holds))
            }
            _ => (node == condition).then(|| Expr::bool(holds)),
        })
    }
    stmt.visit_mut(&mut |inner| {
        inner.map_exprs(|e| decide(e, condition, holds));
        for body in inner.bodies_mut() {
            let mut waiting: Vec<Stmt> = body.drain(..).rev().collect();
            while let Some(next) = waiting.pop() {
                match next.kind {
                    StmtKind::If(test, then, otherwise) if test == *condition => {
                        waiting.extend(if holds { then } else { otherwise }.into_iter().rev());
                    }
                    kind => body.push(Stmt::new(kind, next.span)),
                }
            }
        }
    });
    stmt
}
