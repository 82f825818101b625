//! Constraints that come and go in stack order, with one tableau kept warm between questions.

use std::ops::Range;

use super::Solver;
use crate::presburger::arith::Matrix;
use crate::presburger::arith::row::{self, Row};
use crate::presburger::{Aff, Budget, Int, Result, Term};

/// A conjunction that needs no space: each term gets a variable when it first occurs.
pub(crate) struct ConstraintStack {
    solver: Solver,
    /// What each variable stands for. Variables past the end are free to use again.
    terms: Vec<Term>,
    entries: Vec<Entry>,
    /// The first entry that left no rational point. The solver has nothing of those after it.
    conflict: Option<usize>,
}

struct Entry {
    /// The numbers of inequalities and of terms before it.
    before: (usize, usize),
    /// Its inequalities, apart from those that define its floors.
    own: Range<usize>,
}

impl ConstraintStack {
    pub fn new(budget: &Budget) -> Result<Self> {
        let solver = Solver::new(&Matrix::with_capacity(1, 0), 0, budget)?;
        Ok(ConstraintStack {
            solver: solver.expect("no equalities have a solution"),
            terms: Vec::new(),
            entries: Vec::new(),
            conflict: None,
        })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there is not even a rational point.
    pub fn has_conflict(&self) -> bool {
        self.conflict.is_some()
    }

    pub fn has_floors(&self) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Floor(..)))
    }

    /// Adds `aff = 0`.
    pub fn push_equality(&mut self, aff: &Aff, budget: &Budget) -> Result<()> {
        self.push_aff(aff, true, budget)
    }

    /// Adds `aff >= 0`.
    pub fn push_inequality(&mut self, aff: &Aff, budget: &Budget) -> Result<()> {
        self.push_aff(aff, false, budget)
    }

    fn push_aff(&mut self, aff: &Aff, is_equality: bool, budget: &Budget) -> Result<()> {
        budget.charge(1)?;
        let before = (self.solver.len(), self.terms.len());
        let mut own = 0..0;
        if self.conflict.is_none() {
            let row = self.row_of(aff, budget)?;
            own.start = self.solver.len();
            let is_feasible = match is_equality {
                true => self.solver.push_equality(&row, budget)?,
                false => self.solver.push(&row, budget)?,
            };
            own.end = self.solver.len();
            self.conflict = (!is_feasible).then_some(self.entries.len());
        }
        self.entries.push(Entry { before, own });
        Ok(())
    }

    /// Withdraws the constraints from number `len` on.
    pub fn truncate(&mut self, len: usize) {
        if let Some(&Entry { before: (inequalities, terms), .. }) = self.entries.get(len) {
            self.solver.truncate(inequalities);
            self.terms.truncate(terms);
            self.entries.truncate(len);
            self.conflict = self.conflict.filter(|&entry| entry < len);
        }
    }

    /// Withdraws constraint `k`, which keeps its number.
    pub fn relax(&mut self, k: usize) {
        self.entries[k].own.clone().for_each(|row| self.solver.relax(row));
    }

    /// Takes back [`relax`](Self::relax), once all that was pushed since is gone again.
    pub fn restore(&mut self, k: usize, budget: &Budget) -> Result<()> {
        self.entries[k].own.clone().try_for_each(|row| self.solver.restore(row, budget))
    }

    /// Whether there is an integer point.
    pub fn has_point(&mut self, budget: &Budget) -> Result<bool> {
        Ok(self.conflict.is_none() && self.solver.has_point(budget)?)
    }

    fn row_of(&mut self, aff: &Aff, budget: &Budget) -> Result<Row> {
        let mut row = row::zeros(1 + self.terms.len());
        row[0] = aff.constant_term().clone();
        for (term, coefficient) in aff.terms() {
            let column = match self.terms.iter().position(|own| own == term) {
                Some(variable) => 1 + variable,
                None => self.add_term(term, budget)?,
            };
            row.resize_with(1 + self.terms.len(), Default::default);
            row[column] = coefficient.clone();
        }
        Ok(row)
    }

    /// Gives a term a variable, and returns its column.
    fn add_term(&mut self, term: &Term, budget: &Budget) -> Result<usize> {
        let floor = match term {
            Term::Floor(numerator, denominator) => {
                Some((self.row_of(numerator, budget)?, denominator))
            }
            _ => None,
        };
        self.terms.push(term.clone());
        if self.solver.width() <= self.terms.len() {
            self.solver.add_variable();
        }
        if let Some((mut remainder, denominator)) = floor {
            remainder.push(-denominator);
            let room = row::shifted(&row::negated(&remainder), &(denominator - Int::ONE));
            // The variable is new, so these always leave a point.
            self.solver.push_all([&remainder[..], &room[..]].into_iter(), budget)?;
        }
        Ok(self.terms.len())
    }
}
