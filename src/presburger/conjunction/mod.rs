//! One conjunction of constraints, without a space, and the algorithms on such.

mod coalesce;
mod context;
mod convex;
mod count;
mod gist;
mod hull;
mod lexopt;
mod order;
mod parametric;
mod probe;
mod project;
mod query;
mod simplify;
mod slicing;
mod subtract;
mod unknowns;

pub(super) use coalesce::coalesce;
pub(super) use convex::{convex_hull, polyhedral_hull, valid_constraints};
pub(super) use count::count_factors;
pub(super) use hull::{affine_hull, simple_hull};
pub(super) use lexopt::{Direction, Optimum, Piece, optimize_union};
pub(crate) use probe::Probe;
pub(super) use subtract::{is_covered, subtract_all};

use super::arith::row::{self, Row};
use super::arith::{Int, Matrix};
use super::{Aff, Budget, Constraint, Result, Term};
use smallvec::SmallVec;

/// Where each variable or column of one conjunction goes in another.
pub(super) type Positions = SmallVec<[usize; 32]>;

/// The integer points that satisfy some equalities and inequalities.
///
/// The columns are `[constant | variables | defined locals | existentials]`. A defined local is
/// `floor(numerator / denominator)`, with a numerator over the columns before it; its two bounds
/// are implied and not listed. A stride is an equality on such a local: `i - 4*floor(i/4) = 0`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Conjunction {
    n_vars: usize,
    equalities: Matrix,
    inequalities: Matrix,
    /// One row for each defined local: its numerator, with the denominator in its own column.
    definitions: Matrix,
}

/// A row as machine integers.
pub(crate) fn to_i64s(row: &[Int]) -> Result<Vec<i64>> {
    row.iter().map(Int::to_i64).collect()
}

impl Conjunction {
    /// All points.
    pub(crate) fn universe(n_vars: usize) -> Self {
        let rows = || Matrix::new(1 + n_vars);
        Self { n_vars, equalities: rows(), inequalities: rows(), definitions: rows() }
    }

    /// No points: `1 = 0`.
    pub(crate) fn empty(n_vars: usize) -> Self {
        let mut result = Self::universe(n_vars);
        result.equalities.push(&[Int::ONE]);
        result
    }

    #[inline]
    pub(crate) fn n_vars(&self) -> usize {
        self.n_vars
    }

    #[inline]
    pub(crate) fn n_locals(&self) -> usize {
        self.width() - self.first_local()
    }

    /// The number of columns.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.equalities.width()
    }

    #[inline]
    pub(super) fn first_local(&self) -> usize {
        1 + self.n_vars
    }

    #[inline]
    pub(super) fn first_existential(&self) -> usize {
        self.first_local() + self.definitions.len()
    }

    pub(crate) fn equalities(&self) -> impl ExactSizeIterator<Item = &[Int]> + Clone {
        self.equalities.iter()
    }

    pub(crate) fn inequalities(&self) -> impl ExactSizeIterator<Item = &[Int]> + Clone {
        self.inequalities.iter()
    }

    /// The numerator, over the columns before it, and the denominator of local `k`, if defined.
    pub(crate) fn local(&self, k: usize) -> Option<(&[Int], &Int)> {
        let column = self.first_local() + k;
        (k < self.definitions.len())
            .then(|| (&self.definitions[k][..column], &self.definitions[k][column]))
    }

    #[inline]
    pub(crate) fn has_existentials(&self) -> bool {
        self.first_existential() < self.width()
    }

    /// Whether simplification has found it empty.
    #[inline]
    pub(crate) fn is_obviously_empty(&self) -> bool {
        self.equalities.len() == 1
            && !self.equalities[0][0].is_zero()
            && row::is_zero(&self.equalities[0][1..])
    }

    #[inline]
    pub(crate) fn is_obviously_universe(&self) -> bool {
        self.equalities.is_empty() && self.inequalities.is_empty()
    }

    fn matrices(&self) -> [&Matrix; 3] {
        [&self.equalities, &self.inequalities, &self.definitions]
    }

    fn matrices_mut(&mut self) -> [&mut Matrix; 3] {
        [&mut self.equalities, &mut self.inequalities, &mut self.definitions]
    }

    /// Counts the making and keeping of this conjunction, so that a budget bounds memory too.
    #[inline]
    pub(super) fn charge(&self, budget: &Budget) -> Result<()> {
        let rows = self.equalities.len() + self.inequalities.len() + self.definitions.len();
        budget.charge(24 + rows * self.width())
    }

    /// Counts a multiplication of each of its coefficients by one as long.
    pub(super) fn charge_digits(&self, budget: &Budget) -> Result<()> {
        let entries = self.matrices().into_iter().flat_map(Matrix::iter).flatten();
        budget.charge(entries.map(|a| a.words().pow(2)).sum())
    }

    /// Counts the writing of its floors as expressions, in which each repeats those that it uses.
    pub(super) fn charge_expansion(&self, budget: &Budget) -> Result<()> {
        let mut sizes = SmallVec::<[usize; 8]>::new();
        for definition in self.definitions.iter() {
            let used =
                definition[self.first_local()..].iter().zip(&sizes).filter(|(a, _)| !a.is_zero());
            let size = used.map(|(_, size)| size).sum::<usize>() + 16;
            budget.charge(size)?;
            sizes.push(size);
        }
        Ok(())
    }

    pub(super) fn push_equality(&mut self, row: &[Int]) {
        self.equalities.push(row);
    }

    fn floor_column(&mut self, numerator: &[Int], denominator: &Int) -> usize {
        let used = &numerator[..numerator.iter().rposition(|a| !a.is_zero()).map_or(0, |j| j + 1)];
        let is_same = |k: &usize| {
            self.local(*k).is_some_and(|(own, own_denominator)| {
                own_denominator == denominator
                    && own.starts_with(used)
                    && row::is_zero(&own[used.len()..])
            })
        };
        if let Some(k) = (0..self.definitions.len()).find(is_same) {
            return self.first_local() + k;
        }
        let column = self.first_existential();
        self.insert_columns(column, 1);
        self.definitions.push(used);
        let k = self.definitions.len() - 1;
        self.definitions[k][column] = denominator.clone();
        column
    }

    /// `floor(numerator / denominator)` as a row up to the last defined local. Floors that differ
    /// only in sign and by an affine term get one local.
    pub(super) fn floor_row(&mut self, numerator: &[Int], denominator: &Int) -> Row {
        let known = self.first_existential();
        let mut definition = row::copy(numerator);
        definition.resize_with(known, Int::default);
        definition.push(denominator.clone());
        row::tighten(&mut definition);
        let mut result = simplify::reduce_floor(&mut definition);
        let sign = result.pop().expect("the floor has the last entry");
        if !sign.is_zero() {
            let column = self.floor_column(&definition[..known], &definition[known]);
            result.resize_with(self.first_existential(), Int::default);
            result[column] += sign;
        }
        result
    }

    fn insert_columns(&mut self, at: usize, count: usize) {
        for matrix in self.matrices_mut() {
            matrix.insert_columns(at, count);
        }
    }

    /// Adds `count` unconstrained variables before variable `at`.
    pub(crate) fn insert_vars(&mut self, at: usize, count: usize) {
        self.insert_columns(1 + at, count);
        self.n_vars += count;
    }

    /// The row of an expression, whose floors become locals. Dimension `i` is variable
    /// `n_params + i`. The row is good until the next local is added, or always if padded.
    pub(super) fn row_of(&mut self, aff: &Aff, n_params: usize) -> Row {
        let mut result = row::zeros(self.first_existential());
        result[0] = aff.constant_term().clone();
        for (term, a) in aff.terms() {
            let column = match term {
                Term::Param(i) => 1 + i,
                Term::Dim(i) => 1 + n_params + i,
                Term::Floor(numerator, denominator) => {
                    let numerator = self.row_of(numerator, n_params);
                    let column = self.floor_column(&numerator, denominator);
                    result.resize_with(self.first_existential(), Int::default);
                    column
                }
            };
            result[column] += a;
        }
        result
    }

    /// Adds a constraint in which dimension `i` is variable `n_params + i`.
    pub(crate) fn add_constraint(&mut self, constraint: &Constraint, n_params: usize) {
        let row = self.row_of(constraint.aff(), n_params);
        match constraint {
            Constraint::Zero(_) => self.equalities.push(&row),
            Constraint::NonNegative(_) => self.inequalities.push(&row),
        }
    }

    /// The expression of a row, unless it uses an existential.
    pub(crate) fn aff(&self, row: &[Int], n_params: usize) -> Option<Aff> {
        let (plain, locals) = row.split_at(self.first_local().min(row.len()));
        let mut result = Aff::from_row(plain, n_params);
        for (k, a) in locals.iter().enumerate().filter(|(_, a)| !a.is_zero()) {
            let (numerator, denominator) = self.local(k)?;
            result = result.plus_multiple(a, &self.aff(numerator, n_params)?.floor(denominator));
        }
        Some(result)
    }

    /// Its constraints, unless one uses an existential.
    pub(crate) fn constraints(&self, n_params: usize) -> Option<Vec<Constraint>> {
        let equalities = self.equalities().map(|row| self.aff(row, n_params).map(Constraint::Zero));
        let inequalities =
            self.inequalities().map(|row| self.aff(row, n_params).map(Constraint::NonNegative));
        equalities.chain(inequalities).collect()
    }

    /// The two inequalities that defined local `k` stands for.
    fn local_bounds(&self, k: usize) -> [Row; 2] {
        bounds_of_floor(&self.definitions[k], self.first_local() + k)
    }

    /// Whether a constraint or a floor mentions a variable.
    pub(super) fn involves(&self, var: usize) -> bool {
        self.matrices().iter().any(|matrix| matrix.uses(1 + var))
    }

    /// Its points with the variables from `first` on negated. Not simplified.
    pub(super) fn mirrored(&self, first: usize) -> Conjunction {
        let mut result = self.clone();
        for row in result.matrices_mut().into_iter().flat_map(Matrix::iter_mut) {
            row::negate(&mut row[1 + first..self.first_local()]);
        }
        result
    }

    /// Each variable that an equality gives, with its value in terms of those before it.
    pub(super) fn solved_variables(&self, n_params: usize) -> Vec<(usize, Aff)> {
        let solve = |equality: &[Int]| {
            let column = row::last_variable(equality)
                .filter(|&j| j < self.first_local() && equality[j].is_unit())?;
            Some((
                column - 1,
                Aff::from_row(&equality[..column], n_params).scale(&-&equality[column]),
            ))
        };
        self.equalities().filter_map(solve).collect()
    }

    /// The common points, simplified.
    pub(crate) fn intersect(&self, other: &Conjunction) -> Conjunction {
        let mut result = self.joined(other);
        result.simplify();
        result
    }

    /// The common points, not simplified.
    fn joined(&self, other: &Conjunction) -> Conjunction {
        if self.n_locals() + other.n_locals() > 0 {
            let same: Positions = (0..self.n_vars).collect();
            return Self::assemble(self.n_vars, 0, &[(self, &same), (other, &same)]);
        }
        let stack = |a: &Matrix, b: &Matrix| {
            let mut both = a.with_room(b.len());
            both.append(b);
            both
        };
        Self {
            n_vars: self.n_vars,
            equalities: stack(&self.equalities, &other.equalities),
            inequalities: stack(&self.inequalities, &other.inequalities),
            definitions: Matrix::new(self.width()),
        }
    }

    /// The same constraints among `n_vars` variables, with variable `i` at `position[i]`.
    pub(crate) fn remap(&self, n_vars: usize, position: &[usize]) -> Conjunction {
        Self::assemble(n_vars, 0, &[(self, position)])
    }

    /// The constraints of all `parts`, each with its variable `i` at the position given, not
    /// simplified. The `n_hidden` positions from `n_vars` on are existentials that they share.
    pub(super) fn assemble(
        n_vars: usize,
        n_hidden: usize,
        parts: &[(&Conjunction, &[usize])],
    ) -> Conjunction {
        const UNDEFINED: usize = usize::MAX;
        // A local keeps its definition unless that depends on something hidden.
        let mut next = 1 + n_vars;
        let mut maps = SmallVec::<[Positions; 2]>::new();
        let (mut n_equalities, mut n_inequalities, mut width) = (0, 0, next + n_hidden);
        for (part, position) in parts {
            let mut map = Positions::new();
            map.push(0);
            map.extend(position.iter().map(|&to| if to < n_vars { 1 + to } else { UNDEFINED }));
            for definition in part.definitions.iter() {
                let stays =
                    map.iter().zip(definition).all(|(&to, a)| to != UNDEFINED || a.is_zero());
                map.push(if stays { next } else { UNDEFINED });
                next += usize::from(stays);
            }
            map.resize(part.width(), UNDEFINED);
            maps.push(map);
            n_equalities += part.equalities.len();
            n_inequalities += part.inequalities.len() + 2 * part.definitions.len();
            width += part.n_locals();
        }
        let first_hidden = next;
        next += n_hidden;
        let mut result = Self {
            n_vars,
            equalities: Matrix::with_capacity(width, n_equalities),
            inequalities: Matrix::with_capacity(width, n_inequalities),
            definitions: Matrix::with_capacity(width, first_hidden - 1 - n_vars),
        };
        for ((part, position), map) in parts.iter().zip(&mut maps) {
            for (to, &position) in
                map[1..].iter_mut().zip(*position).filter(|(_, position)| **position >= n_vars)
            {
                *to = first_hidden + position - n_vars;
            }
            for to in map[part.first_local()..].iter_mut().filter(|to| **to == UNDEFINED) {
                *to = next;
                next += 1;
            }
            part.equalities().for_each(|row| result.equalities.push_scattered(row, map));
            part.inequalities().for_each(|row| result.inequalities.push_scattered(row, map));
            for (k, definition) in part.definitions.iter().enumerate() {
                if map[part.first_local() + k] < first_hidden {
                    result.definitions.push_scattered(definition, map);
                } else if !part.is_stride(k) {
                    part.local_bounds(k)
                        .iter()
                        .for_each(|row| result.inequalities.push_scattered(row, map));
                }
            }
        }
        result
    }

    /// Whether an equality says that the division of defined local `k` is exact.
    fn is_stride(&self, k: usize) -> bool {
        self.equalities()
            .any(|equality| says_exact(equality, &self.definitions[k], self.first_local() + k))
    }

    /// Gives `self` the locals of `other`, sharing equal definitions, and returns the constraints
    /// of `other` over the columns that `self` then has.
    fn adopt(&mut self, other: &Conjunction) -> Conjunction {
        if self.definitions == other.definitions
            && !other.has_existentials()
            && !self.has_existentials()
        {
            return other.clone();
        }
        let mut map: Positions = (0..other.first_local()).collect();
        for (numerator, denominator) in (0..other.n_locals()).map_while(|k| other.local(k)) {
            let mut own = row::zeros(self.first_existential());
            numerator.iter().zip(&map).for_each(|(a, &column)| own[column] += a);
            map.push(self.floor_column(&own, denominator));
        }
        let (width, n_existentials) = (self.width(), other.width() - map.len());
        map.extend(width..width + n_existentials);
        if n_existentials > 0 {
            self.insert_columns(width, n_existentials);
        }
        let moved = |rows: &Matrix| {
            let mut result = Matrix::with_capacity(self.width(), rows.len());
            rows.iter().for_each(|row| result.push_scattered(row, &map));
            result
        };
        Self {
            n_vars: self.n_vars,
            equalities: moved(&other.equalities),
            inequalities: moved(&other.inequalities),
            definitions: self.definitions.clone(),
        }
    }

    /// The same columns and definitions, with no constraints.
    fn unconstrained(&self) -> Conjunction {
        let rows = || Matrix::new(self.width());
        Self {
            n_vars: self.n_vars,
            equalities: rows(),
            inequalities: rows(),
            definitions: self.definitions.clone(),
        }
    }

    /// Its constraints as inequalities: two for each equality, and then the others.
    fn half_spaces(&self) -> Matrix {
        let mut result = Matrix::with_capacity(
            self.width(),
            2 * self.equalities.len() + self.inequalities.len(),
        );
        for equality in self.equalities() {
            result.push(equality);
            result.push(&row::negated(equality));
        }
        result.append(&self.inequalities);
        result
    }
}

/// `0 <= numerator - denominator * local < denominator`, for the local in `column`.
fn bounds_of_floor(definition: &[Int], column: usize) -> [Row; 2] {
    let mut lower = row::copy(definition);
    lower[column] = -&definition[column];
    let mut upper = row::violated(&lower);
    upper[0] += &definition[column];
    [lower, upper]
}

/// Whether `equality` is `numerator - denominator * local = 0`, for the local in `column`.
fn says_exact(equality: &[Int], definition: &[Int], column: usize) -> bool {
    equality[column].is_opposite(&definition[column])
        && equality[..column] == definition[..column]
        && row::is_zero(&equality[column + 1..])
}
