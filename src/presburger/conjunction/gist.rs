//! Dropping the constraints that a context makes needless.

use super::Conjunction;
use crate::presburger::arith::{Matrix, row};
use crate::presburger::solve::Solver;
use crate::presburger::{Budget, Result};
use smallvec::SmallVec;

impl Conjunction {
    /// The same for a union of contexts. `None` if it has no point in any.
    pub(in crate::presburger) fn gist_in_union(
        &self,
        contexts: &[&Conjunction],
        budget: &Budget,
    ) -> Result<Option<Conjunction>> {
        if contexts.iter().all(|context| context.is_obviously_within(self)) && !contexts.is_empty()
        {
            return Ok(Some(Self::universe(self.n_vars)));
        }
        let reduced;
        let own = match contexts {
            [context] if !context.equalities.is_empty() => {
                let Some(simple) = self.reduced_by(context).simplified() else {
                    return Ok(None);
                };
                reduced = simple;
                &reduced
            }
            _ => self,
        };
        own.charge(budget)?;
        let mut rows = own.half_spaces();
        let n_halves = 2 * own.equalities.len();
        rows.retain(|_, row| {
            let last = row::last_variable(row).unwrap_or(0);
            let follows = |context: &&Conjunction| {
                context.obvious_minimum(&row[..=last]).is_some_and(|least| !least.is_negative())
            };
            last >= own.first_local() || !contexts.iter().all(follows)
        });
        let mut cases = SmallVec::<[Case; 1]>::new();
        for context in contexts {
            cases.extend(Case::new(own, &rows, context, budget)?);
        }
        let mut meets = false;
        for case in &mut cases {
            meets = meets || (case.n_pushed == rows.len() && case.solver.has_point(budget)?);
        }
        if !meets {
            return Ok(None);
        }
        // Rows with locals cost most to test and to read, so they get the first chance to go.
        let mut order: SmallVec<[usize; 32]> = (0..rows.len()).rev().collect();
        order.sort_by_key(|&r| (r < n_halves, row::is_zero(&rows[r][own.first_local()..])));
        let mut kept = SmallVec::<[bool; 64]>::from_elem(true, rows.len());
        for r in order {
            kept[r] = false;
            for case in &mut cases {
                if case.needs(r, &rows, &kept, budget)? {
                    kept[r] = true;
                    break;
                }
            }
            for case in cases.iter_mut().filter(|case| case.n_pushed == rows.len()) {
                if kept[r] {
                    case.solver.restore(case.first + r, budget)?;
                } else {
                    case.solver.relax(case.first + r);
                }
            }
        }
        rows.retain(|r, _| kept[r]);
        let mut result = own.unconstrained();
        result.inequalities = rows;
        Ok(result.simplified())
    }

    /// Substitutes the equalities of `context` that give a variable exactly.
    fn reduced_by(&self, context: &Conjunction) -> Conjunction {
        let mut result = self.clone();
        for equality in context.equalities() {
            if let Some(column) = row::last_variable(equality)
                .filter(|&j| j < self.first_local() && equality[j].is_unit())
            {
                result
                    .matrices_mut()
                    .into_iter()
                    .for_each(|matrix| _ = matrix.eliminate(&equality[..=column], column));
            }
        }
        result
    }
}

/// One conjunction of the context, over the columns of the set and then its own locals.
struct Case {
    solver: Solver,
    /// The solver's index of the set's first row.
    first: usize,
    /// The solver holds all the set's rows, or none if they leave no rational point.
    n_pushed: usize,
}

impl Case {
    fn new(
        own: &Conjunction,
        rows: &Matrix,
        context: &Conjunction,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let solver = if own.n_locals() == 0 {
            context.solver(budget)?
        } else {
            // Existentials of the set must keep their columns as the context's floors come in.
            let (mut both, mut context) = (own.unconstrained(), context.clone());
            if own.has_existentials() {
                both = both.with_undefined_locals();
                both.n_vars = both.width() - 1;
                context.insert_vars(own.n_vars, own.n_locals());
            }
            let mut adopted = both.adopt(&context);
            adopted.inequalities.append(&both.inequalities);
            adopted.solver(budget)?
        };
        let Some(mut solver) = solver else {
            return Ok(None);
        };
        let first = solver.len();
        if !solver.push_all(rows.iter(), budget)? {
            solver.truncate(first);
        }
        Ok(Some(Self { n_pushed: solver.len() - first, solver, first }))
    }

    /// Whether some point of the context satisfies the `kept` rows and violates row `r`.
    fn needs(&mut self, r: usize, rows: &Matrix, kept: &[bool], budget: &Budget) -> Result<bool> {
        if self.n_pushed == rows.len() {
            self.solver.relax(self.first + r);
            return Ok(!self.solver.implies(&rows[r], budget)?);
        }
        budget.charge(rows.len())?;
        let others = rows.iter().zip(kept).filter(|(_, kept)| **kept).map(|(row, _)| row);
        let needed =
            self.solver.push_all(others, budget)? && !self.solver.implies(&rows[r], budget)?;
        self.solver.truncate(self.first);
        Ok(needed)
    }
}
