//! What is known to hold at a place in the generated code.

use super::condition::{Condition, dims_used};
use crate::presburger::{Budget, Conjunction, Result};

/// A stack of facts about the parameters and the counters of the loops around a place.
pub(super) struct Context<'a> {
    pub budget: &'a Budget,
    n_params: usize,
    facts: Vec<Condition>,
}

impl<'a> Context<'a> {
    pub fn new(n_params: usize, budget: &'a Budget) -> Self {
        Context {
            budget,
            n_params,
            facts: Vec::new(),
        }
    }

    /// Adds facts, and gives the mark at which to forget them.
    pub fn assume(&mut self, facts: impl IntoIterator<Item = Condition>) -> usize {
        let mark = self.facts.len();
        self.facts.extend(facts);
        mark
    }

    pub fn forget(&mut self, mark: usize) {
        self.facts.truncate(mark);
    }

    pub fn plainly_implies(&self, condition: &Condition) -> bool {
        self.facts.iter().any(|f| f.plainly_implies(condition))
    }

    /// Whether the conditions can all hold here.
    pub fn allows<'c>(&self, conditions: impl IntoIterator<Item = &'c Condition>) -> Result<bool> {
        let mut all: Vec<&Condition> = self.facts.iter().collect();
        for condition in conditions {
            all.push(condition);
        }
        self.budget.spend(all.len() as u64)?;
        if all.iter().any(|condition| condition.is_never()) {
            return Ok(false);
        }
        let n_dims = all.iter().map(|c| dims_used(c.aff())).max().unwrap_or(0);
        let mut system = Conjunction::universe(self.n_params + n_dims);
        for condition in all {
            system.add_constraint(&condition.constraint(), self.n_params);
        }
        Ok(!system.is_empty(self.budget)?)
    }

    /// Whether `condition` holds here whenever all of `given` do.
    pub fn implies<'c>(
        &self,
        given: impl IntoIterator<Item = &'c Condition>,
        condition: &Condition,
    ) -> Result<bool> {
        let mut all: Vec<&Condition> = given.into_iter().collect();
        if self.plainly_implies(condition) || all.iter().any(|c| c.plainly_implies(condition)) {
            return Ok(true);
        }
        let negated = condition.negated();
        all.push(&negated);
        Ok(!self.allows(all)?)
    }

    /// Removes, from the last to the first, each item that is `removable` and that the others imply.
    pub fn prune<T: AsRef<Condition>>(
        &self,
        items: &mut Vec<T>,
        removable: impl Fn(&T, &[T]) -> bool,
    ) -> Result<()> {
        for k in (0..items.len()).rev() {
            let others = items[..k].iter().chain(&items[k + 1..]).map(T::as_ref);
            if removable(&items[k], items) && self.implies(others, items[k].as_ref())? {
                items.remove(k);
            }
        }
        Ok(())
    }
}

impl AsRef<Condition> for Condition {
    fn as_ref(&self) -> &Condition {
        self
    }
}
