//! Comparing tuples of columns: lexicographic order, and whether outputs can differ.

use super::{Conjunction, Positions};
use crate::presburger::arith::{Int, Matrix, row};
use crate::presburger::{Budget, Result};

impl Conjunction {
    /// Calls `found` with each depth at which the `n` columns from `earlier` can be lexicographically
    /// before those from `later`, and with the constraints that say so added. With `or_equal`, depth
    /// `n` stands for equal tuples.
    pub(in crate::presburger) fn for_each_order(
        mut self,
        [earlier, later]: [usize; 2],
        n: usize,
        or_equal: bool,
        budget: &Budget,
        mut found: impl FnMut(usize, Conjunction) -> Result<()>,
    ) -> Result<()> {
        self.charge(budget)?;
        let first = self.first_existential();
        // How far the second is ahead at each depth. Substituting equalities into these as into the
        // constraints shows most depths of two schedules to be decided by constants.
        let mut leads = Matrix::with_capacity(self.width(), n);
        for depth in 0..n {
            let lead = leads.push_zeros();
            lead[earlier + depth] = Int::MINUS_ONE;
            lead[later + depth] = Int::ONE;
        }
        for r in (0..self.equalities.len()).rev() {
            let Some(column) = (1..self.width()).rfind(|&j| self.equalities[r][j].is_unit()) else {
                continue;
            };
            let pivot = row::copy(&self.equalities[r]);
            for matrix in [&mut self.equalities, &mut self.inequalities, &mut leads] {
                matrix.eliminate(&pivot, column);
            }
            if column >= first {
                self.equalities.swap_remove(r);
            } else {
                self.equalities[r].clone_from_slice(&pivot);
            }
        }
        let is_used = |&j: &usize| {
            j < first || self.equalities.uses(j) || self.inequalities.uses(j) || leads.uses(j)
        };
        let columns: Positions = (0..self.width()).filter(is_used).collect();
        for matrix in self.matrices_mut().into_iter().chain([&mut leads]) {
            matrix.keep_columns(&columns);
        }
        for (depth, lead) in leads.iter().enumerate() {
            if !row::is_zero(&lead[1..]) {
                let mut ahead = self.clone();
                ahead.inequalities.push(&row::shifted(lead, &Int::MINUS_ONE));
                found(depth, ahead)?;
                self.equalities.push(lead);
            } else if !lead[0].is_zero() {
                return if lead[0].is_positive() { found(depth, self) } else { Ok(()) };
            }
        }
        if or_equal { found(n, self) } else { Ok(()) }
    }

    /// The value of a variable, if an equality gives it as a constant.
    pub(in crate::presburger) fn fixed_value(&self, var: usize) -> Option<Int> {
        let gives = |row: &&[Int]| {
            row[1 + var].is_one() && row::is_zero(&row[1..=var]) && row::is_zero(&row[2 + var..])
        };
        self.equalities().find(gives).map(|equality| -&equality[0])
    }

    /// Whether, for the same values of the first `n_inputs` variables, a point here and a point of
    /// `other` can differ.
    pub(in crate::presburger) fn can_disagree(
        &self,
        other: &Conjunction,
        n_inputs: usize,
        budget: &Budget,
    ) -> Result<bool> {
        let is_same = std::ptr::eq(self, other);
        if is_same && self.determines_outputs(n_inputs) {
            return Ok(false);
        }
        let n_outputs = self.n_vars - n_inputs;
        let own: Positions = (0..self.n_vars).collect();
        let theirs: Positions = (0..n_inputs).chain(self.n_vars..self.n_vars + n_outputs).collect();
        let both = Self::assemble(self.n_vars + n_outputs, 0, &[(self, &own), (other, &theirs)]);
        both.charge(budget)?;
        let Some(both) = both.simplified() else {
            return Ok(false);
        };
        let Some(mut solver) = both.solver(budget)? else {
            return Ok(false);
        };
        for output in 1 + n_inputs..self.first_local() {
            let mut difference = row::unit(output + n_outputs + 1, output);
            difference[output + n_outputs] = Int::MINUS_ONE;
            if solver.allows(&row::violated(&difference), budget)?
                || (!is_same
                    && solver.allows(&row::shifted(&difference, &Int::MINUS_ONE), budget)?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether each output ends an equality, or is the floor that two opposite inequalities give.
    pub(in crate::presburger) fn determines_outputs(&self, n_inputs: usize) -> bool {
        let ending = |rows: &'_ Matrix, column: usize| -> Positions {
            (0..rows.len())
                .filter(|&r| !rows[r][column].is_zero() && row::is_zero(&rows[r][column + 1..]))
                .collect()
        };
        (1 + n_inputs..self.first_local()).all(|column| {
            if !ending(&self.equalities, column).is_empty() {
                return true;
            }
            let bounds = ending(&self.inequalities, column);
            bounds.iter().map(|&r| &self.inequalities[r]).any(|lower| {
                bounds.iter().map(|&r| &self.inequalities[r]).any(|upper| {
                    row::are_opposite(&lower[1..], &upper[1..])
                        && &lower[0] + &upper[0] < lower[column]
                })
            })
        })
    }
}
