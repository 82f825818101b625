//! The parameter values for which one branch of a parametric program is being solved.

use super::Conjunction;
use crate::presburger::arith::row::{self, Row};
use crate::presburger::arith::{Int, Matrix};
use crate::presburger::solve::Solver;
use crate::presburger::{Budget, Result};

/// A set of parameter values that has an integer point.
#[derive(Clone)]
pub(super) struct Context {
    pub set: Conjunction,
    solver: Solver,
    /// Some of its points, which answer many questions without the solver.
    samples: Matrix,
}

impl Context {
    pub fn new(set: Conjunction, budget: &Budget) -> Result<Option<Self>> {
        let Some(mut solver) = set.solver(budget)? else {
            return Ok(None);
        };
        let Some(point) = solver.point(budget)? else {
            return Ok(None);
        };
        let mut samples = Matrix::with_capacity(set.width(), 8);
        samples.push(&point);
        Ok(Some(Self { set, solver, samples }))
    }

    /// Whether `row >= 0` at some point.
    pub fn allows(&mut self, row: &[Int], budget: &Budget) -> Result<bool> {
        if row::is_zero(&row[1..]) {
            return Ok(!row[0].is_negative());
        }
        budget.charge(self.samples.len())?;
        if self.samples.iter().any(|point| !row::dot(row, point).is_negative()) {
            return Ok(true);
        }
        let mut tight = row::copy(row);
        row::tighten(&mut tight);
        let point = self.solver.point_with(&tight, budget)?;
        Ok(point.map(|point| self.samples.push(&point)).is_some())
    }

    /// Requires `row >= 0`. Returns whether a point is left.
    pub fn restrict(&mut self, row: &[Int], budget: &Budget) -> Result<bool> {
        if !self.allows(row, budget)? {
            return Ok(false);
        }
        let mut tight = row::copy(row);
        if row::tighten(&mut tight) {
            self.set.inequalities.push(&tight);
            self.solver.push(&tight, budget)?;
            self.samples.retain(|_, point| !row::dot(row, point).is_negative());
        }
        Ok(true)
    }

    /// The row of `floor(numerator / denominator)`, which may use a new last column.
    pub fn floor(&mut self, numerator: &[Int], denominator: &Int, budget: &Budget) -> Result<Row> {
        let (width, n_locals) = (self.set.width(), self.set.n_locals());
        let floor = self.set.floor_row(numerator, denominator);
        if let Some((numerator, denominator)) = self.set.local(n_locals) {
            self.set.charge(budget)?;
            self.solver.add_variable();
            self.set.push_local_bounds(&mut self.solver, n_locals, budget)?;
            self.samples.insert_columns(width, 1);
            for point in self.samples.iter_mut() {
                point[width] = row::dot(numerator, point).div_floor(denominator);
            }
        }
        Ok(floor)
    }
}
