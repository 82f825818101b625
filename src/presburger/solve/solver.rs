//! Exact questions about the integer points of a polyhedron that gains and loses inequalities.

use super::tableau::{CONSTANT, DENOMINATOR, FIRST, Tableau};
use super::{lattice, search};
use crate::presburger::arith::row::{self, Row};
use crate::presburger::arith::{Fraction, Int, Matrix};
use crate::presburger::{Budget, Result};

/// The least or greatest value of an expression over a set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Extremum {
    /// The set has no points.
    Empty,
    /// There is no bound.
    Unbounded,
    /// The value.
    Value(Int),
}

/// A polyhedron that has a rational point. Rows are `[constant | variables]`, and may be short.
/// Points are `[1 | variables]`.
#[derive(Clone, Debug)]
pub(in crate::presburger) struct Solver {
    tableau: Tableau,
    n_vars: usize,
    /// The constraints as given, for the complete search. Inequality `k` has row `n_vars + k`.
    equalities: Matrix,
    inequalities: Matrix,
}

impl Solver {
    /// The solutions of `equalities`, or `None` if they have no integer one.
    pub fn new(equalities: &Matrix, room: usize, budget: &Budget) -> Result<Option<Self>> {
        let width = equalities.width();
        budget.charge(width * (1 + width / 16) + room)?;
        let Some(rows) = lattice::solve_equalities(equalities, room + 2) else {
            return Ok(None);
        };
        let n_columns = rows.width() - FIRST;
        Ok(Some(Self {
            tableau: Tableau::new(rows, n_columns),
            n_vars: width - 1,
            equalities: equalities.clone(),
            inequalities: Matrix::with_capacity(width, room + 2),
        }))
    }

    /// The polyhedron of these constraints, or `None` if it is plain that it has no integer point.
    pub fn with(
        equalities: &Matrix,
        inequalities: &Matrix,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let Some(mut solver) = Self::new(equalities, inequalities.len(), budget)? else {
            return Ok(None);
        };
        Ok(solver.push_all(inequalities.iter(), budget)?.then_some(solver))
    }

    /// The length of a full row.
    pub fn width(&self) -> usize {
        1 + self.n_vars
    }

    /// The number of inequalities, which is the index that the next one gets.
    #[inline]
    pub fn len(&self) -> usize {
        self.inequalities.len()
    }

    /// Adds a last variable.
    pub fn add_variable(&mut self) {
        self.tableau.insert_variable(self.n_vars);
        self.n_vars += 1;
        self.equalities.insert_columns(self.n_vars, 1);
        self.inequalities.insert_columns(self.n_vars, 1);
    }

    #[inline]
    fn add_row(&mut self, row: &[Int]) -> usize {
        self.tableau.add_row(&row[0], row[1..].iter().enumerate())
    }

    /// Adds `row >= 0`. Returns false, and adds nothing, if that leaves no rational point.
    #[inline]
    pub fn push(&mut self, row: &[Int], budget: &Budget) -> Result<bool> {
        budget.charge(2 + self.width())?;
        let r = self.add_row(row);
        let feasible = self.tableau.raise(r, budget)?;
        if feasible {
            self.inequalities.push(row);
        } else {
            self.tableau.truncate(r);
        }
        Ok(feasible)
    }

    /// Adds inequalities until one leaves no rational point. Returns whether none did.
    pub fn push_all<'a>(
        &mut self,
        rows: impl Iterator<Item = &'a [Int]>,
        budget: &Budget,
    ) -> Result<bool> {
        for row in rows {
            if !self.push(row, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Adds `row = 0` as two inequalities.
    pub fn push_equality(&mut self, row: &[Int], budget: &Budget) -> Result<bool> {
        Ok(self.push(row, budget)? && self.push(&row::negated(row), budget)?)
    }

    /// Withdraws the inequalities from index `len` on.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.tableau.truncate(self.n_vars + len);
        self.inequalities.truncate(len);
    }

    /// Withdraws inequality `k`, keeping its index.
    pub fn relax(&mut self, k: usize) {
        self.tableau.relax(self.n_vars + k);
    }

    /// Takes back [`relax`](Self::relax).
    pub fn restore(&mut self, k: usize, budget: &Budget) -> Result<()> {
        let feasible = self.tableau.raise(self.n_vars + k, budget)?;
        assert!(feasible, "a restored constraint left no point");
        Ok(())
    }

    /// Whether some rational point has `row >= 0`.
    #[inline]
    pub fn may_allow(&mut self, row: &[Int], budget: &Budget) -> Result<bool> {
        budget.charge(2)?;
        let r = self.add_row(row);
        let feasible = self.tableau.raise(r, budget)?;
        self.tableau.truncate(r);
        Ok(feasible)
    }

    /// Whether some integer point has `row >= 0`.
    pub fn allows(&mut self, row: &[Int], budget: &Budget) -> Result<bool> {
        budget.charge(2)?;
        let len = self.len();
        let found = self.push(row, budget)? && self.has_point(budget)?;
        self.truncate(len);
        Ok(found)
    }

    /// Whether every integer point has `row >= 0`.
    pub fn implies(&mut self, row: &[Int], budget: &Budget) -> Result<bool> {
        Ok(!self.allows(&row::violated(row), budget)?)
    }

    /// An integer point with `row >= 0`.
    pub fn point_with(&mut self, row: &[Int], budget: &Budget) -> Result<Option<Row>> {
        budget.charge(2)?;
        let len = self.len();
        let point = if self.push(row, budget)? { self.point(budget)? } else { None };
        self.truncate(len);
        Ok(point)
    }

    /// The greatest value of `row` over the rational points, if there is one.
    pub fn rational_maximum(&mut self, row: &[Int], budget: &Budget) -> Result<Option<Fraction>> {
        budget.charge(2)?;
        let r = self.add_row(row);
        let value = self.tableau.maximize(r, budget)?.then(|| self.tableau.value(r));
        self.tableau.truncate(r);
        Ok(value)
    }

    /// The least value of `row` over the rational points, if there is one.
    pub fn rational_minimum(&mut self, row: &[Int], budget: &Budget) -> Result<Option<Fraction>> {
        let maximum = self.rational_maximum(&row::negated(row), budget)?;
        Ok(maximum.map(|value| Fraction { numerator: -value.numerator, ..value }))
    }

    /// The least value of `row` over the integer points.
    pub fn minimum(&mut self, row: &[Int], budget: &Budget) -> Result<Extremum> {
        let bound = self.rational_minimum(row, budget)?;
        let Some(point) = self.point(budget)? else {
            return Ok(Extremum::Empty);
        };
        let Some(bound) = bound else {
            return Ok(Extremum::Unbounded);
        };
        let (mut low, mut high) = (bound.ceil(), row::dot(row, &point));
        // The answer is usually at one end, so both are tried before each is halved.
        let mut round = 0;
        while low < high {
            let target = match round {
                0 => low.clone(),
                _ if round % 3 == 1 => &high - Int::ONE,
                _ => (&low + &high).div_floor(&Int::from(2)),
            };
            round += 1;
            match self.point_with(&row::shifted(&row::negated(row), &target), budget)? {
                Some(point) => high = row::dot(row, &point),
                None => low = target + Int::ONE,
            }
        }
        Ok(Extremum::Value(high))
    }

    /// Whether inequality `k` is at least 1 at the current point.
    pub fn has_slack(&self, k: usize) -> bool {
        let row = &self.tableau.rows[self.n_vars + k];
        row[CONSTANT] >= row[DENOMINATOR]
    }

    #[inline]
    fn fractional_variable(&self) -> Option<usize> {
        (0..self.n_vars).rev().find(|&i| !self.tableau.is_integral(i))
    }

    /// The current point, rounded up.
    pub fn rounded_point(&self) -> Row {
        let mut point = row::unit(self.width(), 0);
        for (to, row) in point[1..].iter_mut().zip(self.tableau.rows.iter()) {
            let whole = row[DENOMINATOR].is_one();
            *to = if whole {
                row[CONSTANT].clone()
            } else {
                row[CONSTANT].div_ceil(&row[DENOMINATOR])
            };
        }
        point
    }

    /// Whether there is an integer point.
    #[inline]
    pub fn has_point(&mut self, budget: &Budget) -> Result<bool> {
        Ok(self.fractional_variable().is_none() || self.point(budget)?.is_some())
    }

    /// An integer point, if there is one.
    pub fn point(&mut self, budget: &Budget) -> Result<Option<Row>> {
        if let Some(answer) = self.try_branching(budget)? {
            return Ok(answer);
        }
        let mut inequalities = self.inequalities.clone();
        inequalities.retain(|k, _| self.tableau.restricted[self.n_vars + k]);
        search::integer_point(&self.equalities, &inequalities, budget)
    }

    /// A few steps of branch and bound. `None` if they do not settle whether there is a point.
    pub(super) fn try_branching(&mut self, budget: &Budget) -> Result<Option<Option<Row>>> {
        let mut nodes = 6 + self.tableau.columns().len();
        self.branch(&mut nodes, budget)
    }

    fn branch(&mut self, nodes: &mut usize, budget: &Budget) -> Result<Option<Option<Row>>> {
        let Some(variable) = self.fractional_variable() else {
            return Ok(Some(Some(self.rounded_point())));
        };
        *nodes = (*nodes).min(64);
        if *nodes == 0 {
            return Ok(None);
        }
        *nodes -= 1;
        let below = self.tableau.value(variable).floor();
        for (constant, sign) in [(-&below - Int::ONE, Int::ONE), (below, Int::MINUS_ONE)] {
            let r = self.tableau.add_row(&constant, [(variable, &sign)].into_iter());
            let answer = if self.tableau.raise(r, budget)? {
                self.branch(nodes, budget)?
            } else {
                Some(None)
            };
            self.tableau.truncate(r);
            if !matches!(answer, Some(None)) {
                return Ok(answer);
            }
        }
        Ok(Some(None))
    }
}
