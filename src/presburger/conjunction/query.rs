//! Emptiness, samples, bounds and redundancy of one conjunction.

use super::Conjunction;
use crate::presburger::arith::{Int, Matrix, row};
use crate::presburger::solve::Solver;
use crate::presburger::{Budget, Extremum, Result};
use smallvec::SmallVec;

impl Conjunction {
    /// A solver over all columns whose first inequalities are the listed ones, in order, or `None`
    /// if there is plainly no integer point.
    pub(in crate::presburger) fn solver(&self, budget: &Budget) -> Result<Option<Solver>> {
        let room = self.inequalities.len() + 2 * self.definitions.len();
        let Some(mut solver) = Solver::new(&self.equalities, room, budget)? else {
            return Ok(None);
        };
        let feasible = solver.push_all(self.inequalities(), budget)?
            && self.push_local_bounds(&mut solver, 0, budget)?;
        Ok(feasible.then_some(solver))
    }

    /// The same, or `None` exactly when there is no integer point.
    pub(in crate::presburger) fn nonempty_solver(&self, budget: &Budget) -> Result<Option<Solver>> {
        let Some(mut solver) = self.solver(budget)? else {
            return Ok(None);
        };
        Ok(solver.has_point(budget)?.then_some(solver))
    }

    /// Tells `solver`, which has the equalities, the definitions from local `first` on.
    pub(super) fn push_local_bounds(
        &self,
        solver: &mut Solver,
        first: usize,
        budget: &Budget,
    ) -> Result<bool> {
        for k in (first..self.definitions.len()).filter(|&k| !self.is_stride(k)) {
            if !solver.push_all(self.local_bounds(k).iter().map(|bound| &bound[..]), budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether it has no integer point.
    pub(crate) fn is_empty(&self, budget: &Budget) -> Result<bool> {
        Ok(!self.is_obviously_universe() && self.nonempty_solver(budget)?.is_none())
    }

    /// Whether it shares no integer point with `other`.
    pub(in crate::presburger) fn is_disjoint(
        &self,
        other: &Conjunction,
        budget: &Budget,
    ) -> Result<bool> {
        budget.charge(1)?;
        if self.is_obviously_apart(other) {
            return Ok(true);
        }
        self.joined(other).simplified().map_or(Ok(true), |both| both.is_empty(budget))
    }

    /// The point `[1 | variables | defined locals]`.
    pub(super) fn with_floors(&self, vars: &[Int]) -> row::Row {
        let mut point: row::Row = [Int::ONE].into_iter().chain(vars.iter().cloned()).collect();
        for (numerator, denominator) in (0..self.n_locals()).map_while(|k| self.local(k)) {
            point.push(row::dot(numerator, &point).div_floor(denominator));
        }
        point
    }

    /// Whether it holds for these values of the variables.
    pub(in crate::presburger) fn contains(&self, vars: &[Int], budget: &Budget) -> Result<bool> {
        budget.charge(self.equalities.len() + self.inequalities.len())?;
        let point = self.with_floors(vars);
        if !self.has_existentials() {
            return Ok(self.equalities().all(|row| row::dot(row, &point).is_zero())
                && self.inequalities().all(|row| !row::dot(row, &point).is_negative()));
        }
        let mut rest = Self::universe(self.width() - point.len());
        for (from, to) in
            [(&self.equalities, &mut rest.equalities), (&self.inequalities, &mut rest.inequalities)]
        {
            for row in from.iter() {
                let mut short = row::copy(&row[point.len() - 1..]);
                short[0] = row::dot(row, &point);
                to.push(&short);
            }
        }
        rest.simplified().map_or(Ok(false), |rest| Ok(!rest.is_empty(budget)?))
    }

    /// The variables of some point.
    pub(crate) fn sample(&self, budget: &Budget) -> Result<Option<Vec<Int>>> {
        let Some(mut solver) = self.solver(budget)? else {
            return Ok(None);
        };
        Ok(solver.point(budget)?.map(|point| point[1..self.first_local()].to_vec()))
    }

    pub(in crate::presburger) fn minimum_of(
        &self,
        row: &[Int],
        budget: &Budget,
    ) -> Result<Extremum> {
        self.solver(budget)?.map_or(Ok(Extremum::Empty), |mut solver| solver.minimum(row, budget))
    }

    /// The first variable from `first` on that is unbounded for fixed values of those before
    /// `first`.
    pub(in crate::presburger) fn unbounded_variable(
        &self,
        first: usize,
        budget: &Budget,
    ) -> Result<Option<usize>> {
        let Some(point) = self.sample(budget)? else {
            return Ok(None);
        };
        let mut fiber = self.clone();
        for (var, value) in point.iter().enumerate().take(first) {
            let mut equality = row::unit(2 + var, 1 + var);
            equality[0] = -value;
            fiber.equalities.push(&equality);
        }
        let Some(mut solver) = fiber.solver(budget)? else {
            return Ok(None);
        };
        for var in first..self.n_vars {
            let row = row::unit(2 + var, 1 + var);
            if solver.rational_minimum(&row, budget)?.is_none()
                || solver.rational_maximum(&row, budget)?.is_none()
            {
                return Ok(Some(var));
            }
        }
        Ok(None)
    }

    /// For each inequality, whether it is the only bound on some variable in its direction, and so
    /// cannot follow from the others.
    pub(super) fn sole_bounds(&self, others: &[&Matrix]) -> SmallVec<[bool; 64]> {
        let mut sole = SmallVec::from_elem(false, self.inequalities.len());
        for column in (1..self.first_local()).chain(self.first_existential()..self.width()) {
            if self.equalities.uses(column) || self.definitions.uses(column) {
                continue;
            }
            for sign in [Int::is_positive, Int::is_negative] {
                let mut users =
                    self.inequalities().enumerate().filter(|(_, row)| sign(&row[column]));
                if let (Some((i, _)), None) = (users.next(), users.next()) {
                    sole[i] |= !others.iter().any(|rows| rows.iter().any(|row| sign(&row[column])));
                }
            }
        }
        sole
    }

    /// Drops the inequalities that follow from the rest, as far as linear programming shows.
    pub(crate) fn remove_redundancies(&mut self, budget: &Budget) -> Result<()> {
        match self.solver(budget)? {
            Some(mut solver) => {
                self.drop_redundant(&mut solver, budget)?;
                self.drop_unused_locals();
            }
            None => *self = Self::empty(self.n_vars),
        }
        Ok(())
    }

    /// The same, given its own solver, which stays good for the same integer points and columns.
    pub(super) fn drop_redundant(&mut self, solver: &mut Solver, budget: &Budget) -> Result<()> {
        let mut needed = self.sole_bounds(&[]);
        for k in (0..needed.len()).rev() {
            if !needed[k] {
                solver.relax(k);
                needed[k] = solver.may_allow(&row::violated(&self.inequalities[k]), budget)?;
                if needed[k] {
                    solver.restore(k, budget)?;
                }
            }
        }
        self.inequalities.retain(|k, _| needed[k]);
        Ok(())
    }

    /// Turns into equalities the inequalities that stay below 1 at every rational point, and
    /// returns a solver of the result. `None` if it has no integer point.
    pub(super) fn expose_flat_rows(&mut self, budget: &Budget) -> Result<Option<Solver>> {
        loop {
            let Some(mut solver) = self.nonempty_solver(budget)? else {
                return Ok(None);
            };
            let mut has_slack: SmallVec<[bool; 64]> =
                (0..self.inequalities.len()).map(|k| solver.has_slack(k)).collect();
            let before = self.equalities.len();
            for k in 0..has_slack.len() {
                if has_slack[k] {
                    continue;
                }
                if solver
                    .may_allow(&row::shifted(&self.inequalities[k], &Int::MINUS_ONE), budget)?
                {
                    (k + 1..has_slack.len())
                        .for_each(|later| has_slack[later] |= solver.has_slack(later));
                } else {
                    self.equalities.push(&self.inequalities[k]);
                }
            }
            if self.equalities.len() == before {
                return Ok(Some(solver));
            }
            self.simplify();
        }
    }
}
