//! Branches: into the domains if affine, into one `?:` if simple, and otherwise a black box.

use super::values::MOST_PIECES;
use super::{Bindings, Integer, Known, Need, Walk, Walker};
use crate::ir::analysis::{VarSet, has_load};
use crate::ir::{Access, Expr, ExprKind, Span, Stmt, StmtKind, VarId};
use crate::scop::normalize::ends_in_jump;
use crate::scop::refusal::Cause;
use crate::scop::symbolic::{Cond, DomainId, Piecewise};
use crate::scop::usage;

/// Past these, the optimiser would spend more on a domain than it could gain.
const MOST_CONJUNCTIONS: usize = 4;
const MOST_FLOORS: usize = 4;
const MOST_CONSTRAINTS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Target<'s> {
    Var(VarId),
    Element(&'s Access),
}

/// Branches that together assign one place at most once.
struct Choice<'s> {
    target: Option<Target<'s>>,
    /// Whether every path assigns it.
    is_total: bool,
}

impl<'s> Choice<'s> {
    fn add(&mut self, stmts: &'s [Stmt]) -> Option<()> {
        let target = match stmts {
            [] => {
                self.is_total = false;
                return Some(());
            }
            [only] => match &only.kind {
                StmtKind::Assign(var, _) => Target::Var(*var),
                StmtKind::Store(to, _) => Target::Element(to),
                StmtKind::If(_, then, otherwise) => return self.add(then).and(self.add(otherwise)),
                _ => return None,
            },
            _ => return None,
        };
        (*self.target.get_or_insert(target) == target).then_some(())
    }
}

/// The value that the branches of a `Choice` leave in a place that held `old`.
fn chosen_value(stmts: &[Stmt], old: &Expr) -> Expr {
    match stmts.first().map(|stmt| &stmt.kind) {
        Some(StmtKind::Assign(_, value) | StmtKind::Store(_, value)) => value.clone(),
        Some(StmtKind::If(test, then, otherwise)) => {
            let (a, b) = (chosen_value(then, old), chosen_value(otherwise, old));
            Expr::choose(test.clone(), a, b)
        }
        _ => old.clone(),
    }
}

/// A `Choice` becomes one statement with one place: that of its only part that can fail, or its own.
fn place_of_faults(branch: &Stmt) -> Span {
    let mut places = Vec::new();
    branch.visit(&mut |stmt| {
        let mut may_fail = matches!(stmt.kind, StmtKind::Store(..));
        stmt.for_each_expr(|e| may_fail |= e.may_trap());
        places.extend(may_fail.then_some(stmt.span));
    });
    if let [only] = places[..] { only } else { branch.span }
}

/// Whether a branch's arms may touch an element that its test does not read.
fn guards_memory(branch: &Stmt, always_stores: bool) -> bool {
    let is_tested = |access: &Access| {
        let mut reads = |node: &Expr| matches!(node.kind(), ExprKind::Load(a) if a == access);
        matches!(&branch.kind, StmtKind::If(test, ..) if test.any(&mut reads))
    };
    let mut found = false;
    branch.visit(&mut |stmt| {
        usage::for_each_target(stmt, |to| found |= !always_stores && !is_tested(to));
        let mut is_new = |node: &Expr| matches!(node.kind(), ExprKind::Load(a) if !is_tested(a));
        stmt.for_each_expr(|e| found |= e.any(&mut is_new));
    });
    found
}

impl Walker<'_> {
    pub(super) fn branch(
        &mut self,
        stmt: &Stmt,
        test: &Expr,
        then: &[Stmt],
        otherwise: &[Stmt],
    ) -> Walk<()> {
        if otherwise.is_empty()
            && self.leaves_region(then)
            && let Some(needs) = self.rule_out_flat_test(test)
        {
            self.commit(&needs, false);
            return self.check_evaluation(test);
        }
        let (condition, needs) = self.collect(false, |w| w.condition(test));
        if !self.is_static_condition(&condition) {
            return self.irregular_branch(stmt, &condition, Cause::DataDependentBranch);
        }
        if otherwise.is_empty() && self.leaves_region(then) {
            self.check_evaluation(test)?;
            let need = self.assume(&condition.negated(), "the loops are left early");
            self.commit(&[&needs[..], &[need]].concat(), false);
            return Ok(());
        }
        let (outer, symbols) = (self.state.domain, &mut self.draft.symbols);
        let domains = [condition.clone(), condition.negated()].map(|c| symbols.narrow(outer, c));
        let arms = [(domains[0], then), (domains[1], otherwise)];
        if !arms.iter().all(|&(at, arm)| arm.is_empty() || self.is_manageable(at)) {
            return self.irregular_branch(stmt, &condition, Cause::IntricateCondition);
        }
        self.check_evaluation(test)?;
        self.commit(&needs, false);
        let before = self.state.bindings.clone();
        let mut results = Vec::new();
        for (domain, arm) in arms {
            self.state.domain = domain;
            self.statements(arm)?;
            results.push(std::mem::replace(&mut self.state.bindings, before.clone()));
        }
        self.state.domain = outer;
        self.merge(&condition, &needs, &results[0], &results[1]);
        Ok(())
    }

    /// Whether a domain is exact, and simple enough to optimise.
    pub(super) fn is_manageable(&mut self, domain: DomainId) -> bool {
        let flat = self.draft.symbols.flatten(domain);
        let rows = flat.conjunctions.iter().flatten();
        let atoms = rows.clone().flat_map(|row| row.atoms());
        let mut floors: Vec<_> =
            atoms.filter(|&atom| self.draft.symbols.atoms.as_hidden(atom).is_some()).collect();
        floors.sort_unstable();
        floors.dedup();
        flat.is_exact
            && flat.conjunctions.len() <= MOST_CONJUNCTIONS
            && floors.len() <= MOST_FLOORS
            && flat.conjunctions.iter().all(|rows| rows.len() <= MOST_CONSTRAINTS)
    }

    /// Whether a branch does little but leave the region, as a failed bounds check does.
    pub(super) fn leaves_region(&self, arm: &[Stmt]) -> bool {
        let stays = |kind: &StmtKind| match kind {
            StmtKind::Exit(label) => self.state.labels.contains(label),
            _ => kind.is_loop(),
        };
        ends_in_jump(arm) && !arm.iter().any(|stmt| stmt.contains(&stays))
    }

    /// Sets the variables to their values after a branch.
    pub(super) fn merge(
        &mut self,
        test: &Cond,
        needs: &[Need],
        then: &Bindings,
        otherwise: &Bindings,
    ) {
        let vars: VarSet = then.keys().chain(otherwise.keys()).copied().collect();
        for var in vars.iter() {
            let (a, b) = (then.get(&var), otherwise.get(&var));
            let merged = match (a, b) {
                _ if a == b => a.cloned().flatten(),
                (Some(None), _) | (_, Some(None)) => None,
                _ => {
                    let (integer, needs) = self.collect(false, |w| {
                        w.needs.extend(needs);
                        let [a, b] = [a, b].map(|side| match side {
                            Some(Some(known)) => {
                                w.needs.extend(&known.needs);
                                known.integer.clone()
                            }
                            _ => w.value_at_entry(var),
                        });
                        Integer {
                            value: Piecewise::select(test.clone(), a.value, b.value),
                            fit: a.fit.max(b.fit),
                        }
                    });
                    (integer.value.size() <= MOST_PIECES).then_some(Known { integer, needs })
                }
            };
            self.state.bindings.insert(var, merged);
        }
    }

    fn irregular_branch(&mut self, stmt: &Stmt, condition: &Cond, cause: Cause) -> Walk<()> {
        let whole = std::slice::from_ref(stmt);
        let mut choice = Choice { target: None, is_total: true };
        match choice.add(whole).and(choice.target) {
            _ if self.function.has_bare_pointers && guards_memory(stmt, choice.is_total) => {
                self.black_box(std::slice::from_ref(stmt), Some(self.refusal(cause)))
            }
            Some(Target::Var(var)) => {
                self.span = place_of_faults(stmt);
                self.assign(var, &chosen_value(whole, &self.function.read(var)))
            }
            Some(Target::Element(to))
                if choice.is_total || self.may_rewrite(stmt, condition, to) =>
            {
                self.span = place_of_faults(stmt);
                let value = chosen_value(whole, &self.function.load(to.clone()));
                self.emit(|w| Ok(vec![w.store(to, &value)?]))
            }
            _ => match self.sums_apart(stmt) {
                Some(sums) => self.statements(&sums),
                None => self.black_box(whole, Some(self.refusal(cause))),
            },
        }
    }

    /// Whether a store that a branch may skip can instead write the old value back: the array
    /// must be private, and the branch must not be what keeps the store in bounds.
    fn may_rewrite(&mut self, stmt: &Stmt, condition: &Cond, to: &Access) -> bool {
        let is_branch = |inner: &Stmt| matches!(inner.kind, StmtKind::If(..));
        let atoms = &self.draft.symbols.atoms;
        // An inner test may bound a subscript that moves.
        let may_move = !stmt.bodies().flatten().any(is_branch);
        self.function.is_private(to.array)
            && condition.every(&mut |row| !atoms.is_static(row))
            && !to.index.iter().any(has_load)
            && self.subscripts(to).is_ok_and(|(values, _)| {
                values.iter().all(|v| {
                    v.single().is_some() && self.is_static(v) && (may_move || v.is_invariant())
                })
            })
    }
}
