//! The simplex tableau.
//!
//! Every variable and every constraint keeps one row for life, which gives its value in terms of
//! the columns. The current point is where all columns are zero. For `x >= 2`, `y - x >= 0`:
//!
//! ```text
//!                  at first        after `x - 2` takes column 0
//!                  const  c0  c1   const  c0  c1
//!     x              0     1   0     2     1   0
//!     y              0     0   1     0     0   1
//!     x - 2         -2     1   0     0     1   0
//!     y - x          0    -1   1    -2    -1   1    <- `raise` now moves c1 up by 2
//! ```
//!
//! A column that a constraint owns is that constraint's slack and may only grow. A column with no
//! owner may move either way, so withdrawing a constraint needs no pivot: its column is set free.

use crate::presburger::arith::{Fraction, Int, Matrix, row};
use crate::presburger::{Budget, Result};
use smallvec::SmallVec;
use std::cmp::Ordering;
use std::mem;

/// Where a row holds its positive denominator.
pub(in crate::presburger) const DENOMINATOR: usize = 0;
/// Where a row holds the numerator of its current value.
pub(in crate::presburger) const CONSTANT: usize = 1;
/// The first column that can be pivoted on. Parameters may follow the last one.
pub(in crate::presburger) const FIRST: usize = 2;

#[derive(Clone, Debug)]
pub(in crate::presburger) struct Tableau {
    /// The rows of the variables come first.
    pub rows: Matrix,
    /// Whether each row must not be negative.
    pub restricted: SmallVec<[bool; 64]>,
    /// The restricted row that each column, from `FIRST` on, stands for.
    owners: SmallVec<[Option<u32>; 16]>,
}

impl Tableau {
    /// A tableau of unrestricted rows and `n_columns` free columns.
    pub fn new(rows: Matrix, n_columns: usize) -> Self {
        let restricted = SmallVec::from_elem(false, rows.len());
        Self { rows, restricted, owners: SmallVec::from_elem(None, n_columns) }
    }

    /// The columns that can be pivoted on.
    #[inline]
    pub fn columns(&self) -> std::ops::Range<usize> {
        FIRST..FIRST + self.owners.len()
    }

    #[inline]
    pub fn owner(&self, column: usize) -> Option<u32> {
        self.owners[column - FIRST]
    }

    /// Records that the restricted row `r` is the unit row of `column`.
    pub fn set_owner(&mut self, column: usize, r: usize) {
        self.restricted[r] = true;
        self.owners[column - FIRST] = Some(r as u32);
    }

    /// Adds an unrestricted row for `constant + sum(a * rows[i])`, and returns its index.
    #[inline]
    pub fn add_row<'a>(
        &mut self,
        constant: &Int,
        terms: impl Iterator<Item = (usize, &'a Int)>,
    ) -> usize {
        let r = self.rows.len();
        let new = self.rows.push_zeros();
        new[DENOMINATOR] = Int::ONE;
        new[CONSTANT] = constant.clone();
        for (i, a) in terms.filter(|(_, a)| !a.is_zero()) {
            let (new, source) = self.rows.pair(r, i);
            if new[DENOMINATOR] == source[DENOMINATOR] {
                row::add_multiple(&mut new[CONSTANT..], a, &source[CONSTANT..]);
            } else {
                let common = new[DENOMINATOR].gcd(&source[DENOMINATOR]);
                let own = source[DENOMINATOR].div_floor(&common);
                let factor = new[DENOMINATOR].div_floor(&common) * a;
                new[DENOMINATOR] *= &own;
                row::combine(&mut new[CONSTANT..], &own, &factor, &source[CONSTANT..]);
            }
        }
        if !self.rows[r][DENOMINATOR].is_one() {
            row::reduce(&mut self.rows[r]);
        }
        self.restricted.push(false);
        r
    }

    /// Adds a restricted row that is already in terms of the columns.
    pub fn add_restricted(&mut self, row: &[Int]) -> usize {
        self.rows.push(row);
        self.restricted.push(true);
        self.rows.len() - 1
    }

    /// Adds a free column, and a row for it at position `r`.
    pub fn insert_variable(&mut self, r: usize) {
        let column = self.columns().end;
        self.rows.insert_columns(column, 1);
        let new = self.rows.push_zeros();
        new[DENOMINATOR] = Int::ONE;
        new[column] = Int::ONE;
        for i in (r..self.rows.len() - 1).rev() {
            self.rows.swap(i, i + 1);
        }
        self.restricted.insert(r, false);
        for owner in self.owners.iter_mut().flatten().filter(|owner| **owner as usize >= r) {
            *owner += 1;
        }
        self.owners.push(None);
    }

    /// Lets row `r` be negative.
    #[inline]
    pub fn relax(&mut self, r: usize) {
        self.restricted[r] = false;
        if let Some(owner) = self.owners.iter_mut().find(|owner| **owner == Some(r as u32)) {
            *owner = None;
        }
    }

    /// Drops the rows from `len` on.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.rows.truncate(len);
        self.restricted.truncate(len);
        for owner in &mut self.owners {
            *owner = owner.filter(|&r| (r as usize) < len);
        }
    }

    pub fn value(&self, r: usize) -> Fraction {
        let row = &self.rows[r];
        Fraction { numerator: row[CONSTANT].clone(), denominator: row[DENOMINATOR].clone() }
    }

    #[inline]
    pub fn is_integral(&self, r: usize) -> bool {
        self.rows[r][CONSTANT].is_multiple_of(&self.rows[r][DENOMINATOR])
    }

    /// Makes `column` stand for row `r`, which becomes restricted, and zero at the current point.
    pub fn pivot(&mut self, r: usize, column: usize, budget: &Budget) -> Result<()> {
        // Solve the row for the column: it becomes the value to substitute.
        let solved = &mut self.rows[r];
        solved.swap(DENOMINATOR, column);
        let flip = solved[DENOMINATOR].is_negative();
        let mut used = SmallVec::<[u32; 32]>::new();
        let mut words = 1;
        for (j, a) in solved.iter_mut().enumerate().filter(|(_, a)| !a.is_zero()) {
            if flip == (j == DENOMINATOR || j == column) {
                *a = -&*a;
            }
            if j != DENOMINATOR {
                used.push(j as u32);
            }
            words = words.max(a.words());
        }
        let (mut changed, mut scaled) = (0, 0);
        for i in 0..self.rows.len() {
            if i == r || self.rows[i][column].is_zero() {
                continue;
            }
            changed += 1;
            let (row, solved) = self.rows.pair(i, r);
            let mut factor = mem::take(&mut row[column]);
            let mut own = solved[DENOMINATOR].clone();
            if !own.is_one() {
                let common = own.gcd(&factor);
                if !common.is_one() {
                    (own, factor) = (own.div_floor(&common), factor.div_floor(&common));
                }
            }
            if own.is_one() {
                for &j in &used {
                    row[j as usize].add_product(&factor, &solved[j as usize]);
                }
            } else {
                row[DENOMINATOR] *= &own;
                row::combine(&mut row[CONSTANT..], &own, &factor, &solved[CONSTANT..]);
            }
            if !row[DENOMINATOR].is_one() {
                scaled += 1;
                words = words.max(row[DENOMINATOR].words()).max(row[CONSTANT].words());
                row::reduce(row);
            }
        }
        let solved = &mut self.rows[r];
        for &j in &used {
            solved[j as usize] = Int::ZERO;
        }
        solved[DENOMINATOR] = Int::ONE;
        solved[column] = Int::ONE;
        self.set_owner(column, r);
        // A row with a denominator is multiplied and divided throughout; others only where used.
        let width = self.rows.width();
        let entries = changed * (1 + used.len() / 3) + scaled * (4 + width / 2);
        let cost_of_entry = if words > 1 { words * (4 + words / 2) } else { 1 };
        budget.charge(4 + self.rows.len() / 2 + width / 2 + entries * cost_of_entry)
    }

    /// A column that can move so as to increase row `r`. Bland's rule, which cannot cycle, after
    /// the free columns; among those, a small coefficient is likelier to give an integer point.
    #[inline]
    fn improving_column(&self, r: usize) -> Option<usize> {
        let row = &self.rows[r][FIRST..];
        let (mut free, mut owned) = (None::<usize>, None::<(u32, usize)>);
        for (j, (a, owner)) in row.iter().zip(&self.owners).enumerate() {
            match *owner {
                _ if a.is_zero() => {}
                None if free.is_none_or(|best| a.cmp_abs(&row[best]).is_le()) => free = Some(j),
                Some(owner) if a.is_positive() && owned.is_none_or(|best| owner < best.0) => {
                    owned = Some((owner, j));
                }
                _ => {}
            }
        }
        free.or(owned.map(|best| best.1)).map(|j| FIRST + j)
    }

    /// The restricted row that first reaches zero as `column` moves up, or down.
    #[inline]
    fn blocking_row(&self, column: usize, up: bool) -> Option<usize> {
        let mut best = None;
        for (i, &restricted) in self.restricted.iter().enumerate() {
            let a = &self.rows[i][column];
            if restricted
                && (if up { a.is_negative() } else { a.is_positive() })
                && best.is_none_or(|best| self.compare_steps(i, best, column).is_lt())
            {
                best = Some(i);
            }
        }
        best
    }

    /// Compares how far `column` must move for row `i`, and for row `j`, to reach zero.
    #[inline]
    fn compare_steps(&self, i: usize, j: usize, column: usize) -> Ordering {
        let (a, b) = (&self.rows[i], &self.rows[j]);
        Int::cmp_abs_products(&a[CONSTANT], &b[column], &b[CONSTANT], &a[column])
    }

    /// Moves to a point where the unrestricted row `r` is not negative, and restricts it.
    /// Returns false, leaving it unrestricted, if there is no such point.
    #[inline]
    pub fn raise(&mut self, r: usize, budget: &Budget) -> Result<bool> {
        while self.rows[r][CONSTANT].is_negative() {
            let Some(column) = self.improving_column(r) else {
                return Ok(false);
            };
            let blocking = self.blocking_row(column, self.rows[r][column].is_positive());
            let first = blocking.filter(|&i| self.compare_steps(i, r, column).is_lt());
            self.pivot(first.unwrap_or(r), column, budget)?;
        }
        self.restricted[r] = true;
        Ok(true)
    }

    /// Moves to a point where the unrestricted row `r` is greatest. Returns false if it is
    /// unbounded.
    pub fn maximize(&mut self, r: usize, budget: &Budget) -> Result<bool> {
        while let Some(column) = self.improving_column(r) {
            match self.blocking_row(column, self.rows[r][column].is_positive()) {
                Some(blocking) => self.pivot(blocking, column, budget)?,
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// The dual simplex method's column for the negative row `r`: the one that increases the first
    /// `n_unknowns` rows least, lexicographically. All columns stay lexicographically positive.
    pub fn dual_column(&self, r: usize, n_unknowns: usize) -> Option<usize> {
        let row = &self.rows[r];
        self.columns().filter(|&j| row[j].is_positive()).min_by(|&a, &b| {
            let unknowns = self.rows.iter().take(n_unknowns);
            unknowns
                .filter(|x| !x[a].is_zero() || !x[b].is_zero())
                .map(|x| Int::cmp_products(&x[a], &row[b], &x[b], &row[a]))
                .find(|order| order.is_ne())
                .unwrap_or(Ordering::Equal)
        })
    }

    /// Gomory's cut for row `r`, with zeros for the constant and the parameters.
    pub fn cut_columns(&self, r: usize) -> row::Row {
        let source = &self.rows[r];
        let mut cut = row::zeros(source.len());
        cut[DENOMINATOR] = source[DENOMINATOR].clone();
        for j in self.columns() {
            cut[j] = source[j].mod_floor(&source[DENOMINATOR]);
        }
        cut
    }

    /// Fixes `column` at zero for good.
    pub fn kill(&mut self, column: usize) {
        for row in self.rows.iter_mut() {
            row[column] = Int::ZERO;
        }
    }
}
