//! A flat, row-major matrix of integers.

use super::{Int, row};
use std::ops::{Index, IndexMut};
use std::{fmt, mem};

/// A matrix with at least one column.
#[derive(PartialEq, Eq, Hash)]
pub(in crate::presburger) struct Matrix {
    entries: Vec<Int>,
    rows: usize,
    width: usize,
}

impl Matrix {
    #[inline]
    pub fn new(width: usize) -> Self {
        Self { entries: Vec::new(), rows: 0, width }
    }

    #[inline]
    pub fn with_capacity(width: usize, rows: usize) -> Self {
        Self { entries: Vec::with_capacity(width * rows), rows: 0, width }
    }

    /// A copy with room for `extra` more rows.
    #[inline]
    pub fn with_room(&self, extra: usize) -> Self {
        let mut result = Self::with_capacity(self.width, self.rows + extra);
        result.append(self);
        result
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Int]> + DoubleEndedIterator + Clone {
        // `chunks_exact` would start with a division.
        (0..self.rows).map(|i| &self[i])
    }

    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [Int]> {
        self.entries.chunks_mut(self.width)
    }

    /// Adds a row, padded with zeros if it is short.
    #[inline]
    pub fn push(&mut self, row: &[Int]) {
        Int::extend(&mut self.entries, row);
        self.rows += 1;
        if row.len() != self.width {
            self.entries.resize_with(self.rows * self.width, Int::default);
        }
    }

    #[inline]
    pub fn push_zeros(&mut self) -> &mut [Int] {
        let start = self.entries.len();
        self.entries.extend((0..self.width).map(|_| Int::ZERO));
        self.rows += 1;
        &mut self.entries[start..]
    }

    /// Adds the rows of a matrix of the same width.
    #[inline]
    pub fn append(&mut self, other: &Matrix) {
        assert_eq!(self.width, other.width, "the matrices differ in width");
        Int::extend(&mut self.entries, &other.entries);
        self.rows += other.rows;
    }

    /// Adds `row` with its entry `j` in column `columns[j]`.
    #[inline]
    pub fn push_scattered(&mut self, row: &[Int], columns: &[usize]) {
        let to = self.push_zeros();
        for (a, &column) in row.iter().zip(columns) {
            if !a.is_zero() {
                to[column] = a.clone();
            }
        }
    }

    #[inline]
    pub fn truncate(&mut self, rows: usize) {
        Int::truncate(&mut self.entries, rows * self.width);
        self.rows = rows;
    }

    /// Two different rows.
    #[inline]
    pub fn pair(&mut self, i: usize, j: usize) -> (&mut [Int], &mut [Int]) {
        let width = self.width;
        let (low, high) = self.entries.split_at_mut(i.max(j) * width);
        let (low, high) = (&mut low[i.min(j) * width..][..width], &mut high[..width]);
        if i < j { (low, high) } else { (high, low) }
    }

    #[inline]
    pub fn swap(&mut self, i: usize, j: usize) {
        if i != j {
            let (a, b) = self.pair(i, j);
            a.swap_with_slice(b);
        }
    }

    /// Removes a row, putting the last one in its place.
    #[inline]
    pub fn swap_remove(&mut self, i: usize) {
        self.swap(i, self.rows - 1);
        self.truncate(self.rows - 1);
    }

    /// Keeps, in order, the rows of which `keep(index, row)` holds.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &mut [Int]) -> bool) {
        let mut kept = 0;
        for i in 0..self.rows {
            if keep(i, &mut self[i]) {
                self.swap(kept, i);
                kept += 1;
            }
        }
        self.truncate(kept);
    }

    /// Whether some row is not zero in `column`.
    #[inline]
    pub fn uses(&self, column: usize) -> bool {
        (0..self.rows).any(|i| !self.entries[i * self.width + column].is_zero())
    }

    pub fn insert_columns(&mut self, at: usize, count: usize) {
        let (old, new) = (self.width, self.width + count);
        self.entries.resize_with(self.rows * new, Int::default);
        for i in (0..self.rows).rev() {
            for j in (0..old).rev() {
                self.entries.swap(i * old + j, i * new + j + if j < at { 0 } else { count });
            }
        }
        self.width = new;
    }

    /// Keeps the given columns, which are in increasing order.
    pub fn keep_columns(&mut self, columns: &[usize]) {
        let mut to = 0;
        for i in 0..self.rows {
            for &column in columns {
                self.entries.swap(to, i * self.width + column);
                to += 1;
            }
        }
        Int::truncate(&mut self.entries, to);
        self.width = columns.len();
    }

    pub fn swap_columns(&mut self, a: usize, b: usize) {
        for row in self.iter_mut() {
            row.swap(a, b);
        }
    }

    /// `column[to] += factor * column[from]`.
    pub fn add_column_multiple(&mut self, to: usize, factor: &Int, from: usize) {
        for row in self.iter_mut().filter(|row| !row[from].is_zero()) {
            let source = row[from].clone();
            row[to].add_product(factor, &source);
        }
    }

    /// Clears `column` in every row with the equality `pivot`. Returns whether any row changed.
    #[inline]
    pub fn eliminate(&mut self, pivot: &[Int], column: usize) -> bool {
        let mut changed = false;
        for i in 0..self.rows {
            if !self.entries[i * self.width + column].is_zero() {
                row::eliminate(&mut self[i], pivot, column);
                changed = true;
            }
        }
        changed
    }

    /// Replaces the variable of `column` by `value`, which may mention it.
    pub fn substitute(&mut self, column: usize, value: &[Int]) {
        for row in self.iter_mut().filter(|row| !row[column].is_zero()) {
            let factor = mem::take(&mut row[column]);
            row::add_multiple(row, &factor, value);
        }
    }

    /// For a square matrix that has an inverse: that times the absolute value of the determinant,
    /// and this value. Bareiss's elimination keeps every entry a minor, and so an integer.
    pub fn scaled_inverse(&self) -> (Matrix, Int) {
        let n = self.rows;
        let mut both = Matrix::with_capacity(2 * n, n);
        for (i, row) in self.iter().enumerate() {
            both.push(row);
            both[i][n + i] = Int::ONE;
        }
        let mut minor = Int::ONE;
        for k in 0..n {
            let pivot = (k..n).find(|&i| !both[i][k].is_zero()).expect("the rows are independent");
            both.swap(k, pivot);
            if both[k][k].is_negative() {
                row::negate(&mut both[k]);
            }
            for i in (0..n).filter(|&i| i != k) {
                let (row, pivot) = both.pair(i, k);
                let factor = -&row[k];
                row::combine(row, &pivot[k], &factor, pivot);
                row::divide(row, &minor);
            }
            minor = both[k][k].clone();
        }
        both.keep_columns(&Vec::from_iter(n..2 * n));
        (both, minor)
    }

    /// The sum of its rows, each times its weight.
    pub fn combination(&self, weights: &[Int]) -> row::Row {
        let mut sum = row::zeros(self.width);
        weights
            .iter()
            .zip(self.iter())
            .for_each(|(weight, row)| row::add_multiple(&mut sum, weight, row));
        sum
    }

    /// Euclid's algorithm on the entries of row `i` in `columns`, by unimodular operations on whole
    /// columns, each reported to `also`. Returns the one column left that is not zero there.
    pub fn gather_gcd(
        &mut self,
        i: usize,
        columns: std::ops::Range<usize>,
        mut also: impl FnMut(usize, &Int, usize),
    ) -> Option<usize> {
        loop {
            let row = &self[i];
            let used = columns.clone().filter(|&j| !row[j].is_zero());
            let least = used.min_by(|&a, &b| row[a].cmp_abs(&row[b]))?;
            let mut alone = true;
            for j in columns.clone().filter(|&j| j != least) {
                if !self[i][j].is_zero() {
                    let factor = -self[i][j].div_nearest(&self[i][least]);
                    self.add_column_multiple(j, &factor, least);
                    also(j, &factor, least);
                    alone &= self[i][j].is_zero();
                }
            }
            if alone {
                return Some(least);
            }
        }
    }
}

impl Index<usize> for Matrix {
    type Output = [Int];
    #[inline(always)]
    fn index(&self, i: usize) -> &[Int] {
        &self.entries[i * self.width..(i + 1) * self.width]
    }
}

impl IndexMut<usize> for Matrix {
    #[inline(always)]
    fn index_mut(&mut self, i: usize) -> &mut [Int] {
        &mut self.entries[i * self.width..(i + 1) * self.width]
    }
}

impl Clone for Matrix {
    #[inline]
    fn clone(&self) -> Self {
        self.with_room(0)
    }
}

impl Drop for Matrix {
    #[inline]
    fn drop(&mut self) {
        Int::truncate(&mut self.entries, 0);
    }
}

impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
