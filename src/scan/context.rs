//! What is known to hold at a place in the generated code.

use std::cell::{RefCell, RefMut};

use super::condition::{Condition, remainder};
use crate::presburger::{Budget, ConstraintStack, Result};

/// What the code is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To be compiled at once. A rational point is taken for an integer one, which at worst leaves
    /// a needless test, and a nest is not entered if the parameters leave an inner loop empty.
    Running,
    /// To be read, so as short as can be.
    Reading,
}

/// A stack of facts about the parameters and the counters of the loops around a place.
pub(super) struct Context<'a> {
    pub budget: &'a Budget,
    pub purpose: Purpose,
    facts: Vec<Condition>,
    /// The first facts. The others follow when a question needs them, which in most nests none does.
    solver: RefCell<ConstraintStack>,
}

impl<'a> Context<'a> {
    pub fn new(purpose: Purpose, budget: &'a Budget) -> Result<Self> {
        Ok(Context {
            budget,
            purpose,
            facts: Vec::new(),
            solver: RefCell::new(ConstraintStack::new(budget)?),
        })
    }

    /// Adds facts, and gives the mark at which to forget them.
    pub fn assume(&mut self, facts: impl IntoIterator<Item = Condition>) -> usize {
        let mark = self.facts.len();
        self.facts.extend(facts);
        mark
    }

    pub fn forget(&mut self, mark: usize) {
        self.facts.truncate(mark);
        self.solver.get_mut().truncate(mark);
    }

    pub fn plainly_implies(&self, condition: &Condition) -> bool {
        self.facts.iter().any(|f| f.plainly_implies(condition))
    }

    /// The solver with all the facts and then `more`, which the caller withdraws again.
    fn solver_with<'c>(
        &self,
        more: impl IntoIterator<Item = &'c Condition>,
    ) -> Result<RefMut<'_, ConstraintStack>> {
        let mut solver = self.solver.borrow_mut();
        for fact in &self.facts[solver.len()..] {
            self.push(&mut solver, fact)?;
        }
        for condition in more {
            self.push(&mut solver, condition)?;
        }
        Ok(solver)
    }

    fn push(&self, solver: &mut ConstraintStack, condition: &Condition) -> Result<()> {
        match condition {
            Condition::NonNegative(aff) => solver.push_inequality(aff, self.budget),
            Condition::Multiple(aff, modulus) => {
                solver.push_equality(&remainder(aff, modulus), self.budget)
            }
        }
    }

    fn has_point(&self, solver: &mut ConstraintStack) -> Result<bool> {
        match self.purpose == Purpose::Reading || solver.has_floors() {
            true => solver.has_point(self.budget),
            false => Ok(!solver.has_conflict()),
        }
    }

    /// Whether the conditions may all hold here.
    pub fn allows<'c>(&self, conditions: impl IntoIterator<Item = &'c Condition>) -> Result<bool> {
        let mut solver = self.solver_with(conditions)?;
        let has_point = self.has_point(&mut solver)?;
        solver.truncate(self.facts.len());
        Ok(has_point)
    }

    /// Whether `condition` holds here whenever all of `given` do.
    pub fn implies<'c>(
        &self,
        given: impl Iterator<Item = &'c Condition> + Clone,
        condition: &Condition,
    ) -> Result<bool> {
        if self.plainly_implies(condition) || given.clone().any(|c| c.plainly_implies(condition)) {
            return Ok(true);
        }
        let mut solver = self.solver_with(given)?;
        let can_fail = self.can_fail(&mut solver, condition)?;
        solver.truncate(self.facts.len());
        Ok(!can_fail)
    }

    fn can_fail(&self, solver: &mut ConstraintStack, condition: &Condition) -> Result<bool> {
        let mark = solver.len();
        self.push(solver, &condition.negated())?;
        let has_point = self.has_point(solver)?;
        solver.truncate(mark);
        Ok(has_point)
    }

    /// Removes, from the last to the first, each item that is `removable` and that the others
    /// imply. Items that contradict each other all stay.
    pub fn prune<T: AsRef<Condition>>(
        &self,
        items: &mut Vec<T>,
        removable: impl Fn(&T, &[T]) -> bool,
    ) -> Result<()> {
        if !items.iter().any(|item| removable(item, items)) {
            return Ok(());
        }
        let mut solver = self.solver_with(items.iter().map(T::as_ref))?;
        for k in (0..items.len()).rev() {
            if solver.has_conflict() || !removable(&items[k], items) {
                continue;
            }
            solver.relax(self.facts.len() + k);
            if self.can_fail(&mut solver, items[k].as_ref())? {
                solver.restore(self.facts.len() + k, self.budget)?;
            } else {
                items.remove(k);
            }
        }
        solver.truncate(self.facts.len());
        Ok(())
    }
}

impl AsRef<Condition> for Condition {
    fn as_ref(&self) -> &Condition {
        self
    }
}
