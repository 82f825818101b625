//! The cheap simplifications that follow every operation. None needs a tableau.
//!
//! Afterwards:
//! - rows are divided by their common divisors, and no two inequalities are parallel;
//! - the last column of an equality occurs in no other row, and if it is a local then the
//!   equality is a stride, with coefficients reduced by its modulus;
//! - definitions are reduced in the same way, are all different, and are all used;
//! - no existential is left that an equality or a narrow pair of bounds determines, or that can
//!   be eliminated exactly without adding rows.

use super::{Conjunction, Positions, bounds_of_floor, says_exact};
use crate::presburger::arith::{Int, Matrix, row};
use smallvec::SmallVec;

/// The constraints contradict each other.
pub(super) struct Contradiction;

/// Whether a step changed something that the earlier steps should see.
pub(super) type Progress = Result<bool, Contradiction>;

impl Conjunction {
    /// Makes the cheap simplifications. Rows and locals may move, come or go.
    pub(crate) fn simplify(&mut self) {
        if self.simplify_or_contradict().is_err() {
            *self = Self::empty(self.n_vars);
        }
    }

    /// Simplifies it, and keeps it unless that shows it to be empty.
    #[inline]
    pub(in crate::presburger) fn simplified(mut self) -> Option<Self> {
        self.simplify_or_contradict().is_ok().then_some(self)
    }

    fn simplify_or_contradict(&mut self) -> Result<(), Contradiction> {
        loop {
            self.triangulate()?;
            if self.n_locals() > 0 && self.normalize_locals() {
                continue;
            }
            if self.merge_parallel()? {
                continue;
            }
            if self.n_locals() == 0 || !(self.resolve_existentials() || self.inline_unit_floors()) {
                break;
            }
        }
        self.drop_unused_locals();
        Ok(())
    }

    /// Gaussian elimination, from the last column of each equality.
    fn triangulate(&mut self) -> Result<(), Contradiction> {
        let mut r = 0;
        while r < self.equalities.len() {
            let Some(mut column) = normalize_equality(&mut self.equalities[r])? else {
                self.equalities.swap_remove(r);
                continue;
            };
            if column >= self.first_existential() {
                column = self.isolate_existential(r);
            } else if column >= self.first_local() {
                self.forget_definition(r, column);
            } else if self.equalities[r][column].is_negative() {
                row::negate(&mut self.equalities[r]);
            }
            for i in 0..self.equalities.len() {
                if i != r && !self.equalities[i][column].is_zero() {
                    let (other, pivot) = self.equalities.pair(i, r);
                    row::eliminate(other, pivot, column);
                    if i < r {
                        normalize_equality(other)?;
                    }
                }
            }
            self.inequalities.eliminate(&self.equalities[r], column);
            self.definitions.eliminate(&self.equalities[r], column);
            if column >= self.first_local() && self.equalities[r][column].is_unit() {
                self.equalities.swap_remove(r);
                continue;
            }
            if column >= self.first_existential() {
                self.claim_definition(column);
            }
            r += 1;
        }
        if !self.definitions.is_empty() {
            self.define_strides();
        }
        Ok(())
    }

    /// Leaves equality `r` with one existential, or finds one of coefficient 1, and returns it.
    fn isolate_existential(&mut self, r: usize) -> usize {
        let existentials = self.first_existential()..self.width();
        if let Some(unit) = existentials.clone().find(|&j| self.equalities[r][j].is_unit()) {
            return unit;
        }
        let inequalities = &mut self.inequalities;
        let also = |to, factor: &Int, from| inequalities.add_column_multiple(to, factor, from);
        self.equalities.gather_gcd(r, existentials, also).expect("the equality has an existential")
    }

    /// Spells out the bounds of the local in `column`, which equality `r` is about to determine.
    /// Until `define_strides`, a row of zeros stands in for its definition.
    fn forget_definition(&mut self, r: usize, column: usize) {
        let k = column - self.first_local();
        if self.equalities[r][column].is_positive() {
            row::negate(&mut self.equalities[r]);
        }
        let definition = &mut self.definitions[k];
        if !definition[column].is_zero() && !says_exact(&self.equalities[r], definition, column) {
            bounds_of_floor(definition, column)
                .iter()
                .for_each(|bound| self.inequalities.push(bound));
        }
        definition.fill(Int::ZERO);
    }

    /// Makes the existential in `column` the last defined local, with a definition of zeros to be
    /// filled in, and returns its new column.
    pub(super) fn claim_definition(&mut self, column: usize) -> usize {
        let to = self.first_existential();
        self.equalities.swap_columns(column, to);
        self.inequalities.swap_columns(column, to);
        self.definitions.push_zeros();
        to
    }

    /// Reduces each equality that ends in a local, and makes it that local's definition.
    fn define_strides(&mut self) {
        let first_local = self.first_local();
        let definitions = &mut self.definitions;
        self.equalities.retain(|_, equality| {
            let Some(column) = row::last_variable(equality).filter(|&j| j >= first_local) else {
                return true;
            };
            // The local occurs nowhere else, so this says no more than that the rest is a multiple.
            let modulus = equality[column].abs();
            if modulus.is_one() {
                return false;
            }
            let rest = &mut equality[..column];
            rest.iter_mut().for_each(|a| reduce_symmetrically(a, &modulus));
            if leans_negative(rest, &modulus) {
                row::negate(rest);
                rest.iter_mut().for_each(|a| reduce_symmetrically(a, &modulus));
            }
            let definition = &mut definitions[column - first_local];
            definition[..column].clone_from_slice(rest);
            equality[column] = -&modulus;
            definition[column] = modulus;
            true
        });
    }

    /// Reduces definitions, replaces those that are affine, and merges equal ones.
    fn normalize_locals(&mut self) -> bool {
        let mut changed = false;
        for k in 0..self.definitions.len() {
            let column = self.first_local() + k;
            if self.definitions[k][column].is_zero() {
                continue;
            }
            if !self.is_stride(k) {
                changed |= self.normalize_definition(k);
            }
            let same = |&earlier: &usize| {
                let (a, b) = (&self.definitions[earlier], &self.definitions[k]);
                let own = self.first_local() + earlier;
                !b[column].is_zero()
                    && a[own] == b[column]
                    && a[..own] == b[..own]
                    && row::is_zero(&b[own..column])
            };
            if let Some(earlier) = (0..k).find(same) {
                self.definitions[k].fill(Int::ZERO);
                self.substitute(column, &row::unit(column, self.first_local() + earlier));
                changed = true;
            }
        }
        changed
    }

    /// Brings the definition of local `k` to the one form that equal floors share, up to sign and
    /// an affine term. Returns whether constraints changed.
    fn normalize_definition(&mut self, k: usize) -> bool {
        let column = self.first_local() + k;
        let definition = &mut self.definitions[k][..=column];
        row::tighten(definition);
        let denominator = definition[column].clone();
        let is_reduced = |a: &Int| a.is_zero() || (a + a <= denominator && -(a + a) < denominator);
        if !definition[0].is_negative()
            && definition[0] < denominator
            && !denominator.is_one()
            && definition[1..column].iter().all(is_reduced)
            && !leans_negative(&definition[..column], &denominator)
        {
            return false;
        }
        let mut new = row::copy(definition);
        let old = reduce_floor(&mut new);
        definition.fill(Int::ZERO);
        self.substitute(column, &old);
        if !denominator.is_one() {
            self.definitions[k][..=column].clone_from_slice(&new);
        }
        true
    }

    fn substitute(&mut self, column: usize, value: &[Int]) {
        for matrix in self.matrices_mut() {
            matrix.substitute(column, value);
        }
    }

    /// Tightens inequalities, keeps the tightest of parallel ones, and turns opposite ones that
    /// meet into equalities. The bounds of defined locals take part. True if an equality is new.
    fn merge_parallel(&mut self) -> Progress {
        let listed = self.inequalities.len();
        for k in 0..self.definitions.len() {
            if self.inequalities.uses(self.first_local() + k) {
                self.local_bounds(k).iter().for_each(|bound| self.inequalities.push(bound));
            }
        }
        let before = self.equalities.len();
        let dropped = find_parallel(&mut self.inequalities, &mut self.equalities)?;
        if dropped.len() > listed || dropped.contains(&true) {
            self.inequalities.retain(|i, _| i < listed && !dropped[i]);
        }
        Ok(self.equalities.len() > before)
    }

    /// Rewrites `g + floor(f / d) >= 0` as `d * g + f >= 0`, and likewise for `g - floor(f / d)`,
    /// where that leaves the row without locals or the local without uses.
    fn inline_unit_floors(&mut self) -> bool {
        let mut changed = false;
        let first_local = self.first_local();
        for k in (0..self.definitions.len()).rev() {
            let column = first_local + k;
            if !self.inequalities().any(|row| row[column].is_unit()) {
                continue;
            }
            let goes =
                self.inequalities().all(|row| row[column].is_unit() || row[column].is_zero())
                    && !self.equalities.uses(column)
                    && self.definitions.iter().skip(k + 1).all(|later| later[column].is_zero());
            let [lower, upper] = self.local_bounds(k);
            for row in self.inequalities.iter_mut().filter(|row| row[column].is_unit()) {
                if goes || row[first_local..].iter().filter(|a| !a.is_zero()).count() == 1 {
                    let bound = if row[column].is_one() { &lower } else { &upper };
                    row::eliminate(row, bound, column);
                    changed = true;
                }
            }
        }
        changed
    }

    pub(super) fn drop_unused_locals(&mut self) {
        if self.n_locals() == 0 {
            return;
        }
        let first_local = self.first_local();
        let mut used = SmallVec::<[bool; 32]>::from_elem(false, self.n_locals());
        for k in (0..self.n_locals()).rev() {
            let column = first_local + k;
            used[k] = self.equalities.uses(column)
                || self.inequalities.uses(column)
                || (k + 1..self.definitions.len())
                    .any(|later| used[later] && !self.definitions[later][column].is_zero());
        }
        if used.contains(&false) {
            self.definitions.retain(|k, _| used[k]);
            let columns: Positions =
                (0..self.width()).filter(|&j| j < first_local || used[j - first_local]).collect();
            for matrix in self.matrices_mut() {
                matrix.keep_columns(&columns);
            }
        }
    }
}

/// Divides an equality by its common divisor and returns its last column, if it has a variable.
#[inline]
fn normalize_equality(equality: &mut [Int]) -> Result<Option<usize>, Contradiction> {
    let Some(column) = row::last_variable(equality) else {
        return if equality[0].is_zero() { Ok(None) } else { Err(Contradiction) };
    };
    if !equality[column].is_unit() {
        let common = row::gcd(&equality[1..=column]);
        if !equality[0].is_multiple_of(&common) {
            return Err(Contradiction);
        }
        if !common.is_one() {
            row::divide(equality, &common);
        }
    }
    Ok(Some(column))
}

/// Brings a tightened definition, whose denominator is last, to the form that equal floors share.
/// Returns the old floor in terms of the new one, which is not used if its denominator is 1.
pub(super) fn reduce_floor(definition: &mut [Int]) -> row::Row {
    let column = definition.len() - 1;
    let (numerator, denominator) = definition.split_at_mut(column);
    let denominator = &denominator[0];
    let mut old = row::unit(column + 1, column);
    for round in 0..2 {
        for (j, a) in numerator.iter_mut().enumerate().filter(|(_, a)| !a.is_zero()) {
            let whole = if j == 0 { a.div_floor(denominator) } else { a.div_nearest(denominator) };
            *a -= &whole * denominator;
            let sign = old[column].clone();
            old[j].add_product(&sign, &whole);
        }
        if round == 1 || !leans_negative(numerator, denominator) {
            break;
        }
        // floor(f / d) = -floor((d - 1 - f) / d)
        row::negate(numerator);
        numerator[0] += denominator - Int::ONE;
        old[column] = Int::MINUS_ONE;
    }
    if denominator.is_one() {
        old[column] = Int::ZERO;
    }
    old
}

fn reduce_symmetrically(a: &mut Int, modulus: &Int) {
    if !a.is_zero() {
        *a -= a.div_nearest(modulus) * modulus;
    }
}

/// Whether the last coefficient that differs from its negative, modulo `modulus`, is negative.
fn leans_negative(row: &[Int], modulus: &Int) -> bool {
    row[1..].iter().rfind(|&a| !a.is_zero() && a + a != *modulus).is_some_and(Int::is_negative)
}

/// Tightens `rows` and says which can go; of two equal rows, the earlier. Opposite rows that meet
/// are added to `equalities`.
fn find_parallel(
    rows: &mut Matrix,
    equalities: &mut Matrix,
) -> Result<SmallVec<[bool; 64]>, Contradiction> {
    let mut dropped = SmallVec::<[bool; 64]>::from_elem(false, rows.len());
    let mut hashes = SmallVec::<[i64; 64]>::new();
    for i in 0..rows.len() {
        let row = &mut rows[i];
        if !row::tighten(row) {
            if row[0].is_negative() {
                return Err(Contradiction);
            }
            dropped[i] = true;
        }
        let hash = row::direction_hash(row).wrapping_abs();
        if !dropped[i] && hashes.contains(&hash) {
            for j in (0..i).filter(|&j| hashes[j] == hash) {
                let (new, old) = (&rows[i], &rows[j]);
                if dropped[j] {
                    continue;
                }
                if new[1..] == old[1..] {
                    dropped[if new[0] <= old[0] { j } else { i }] = true;
                } else if row::are_opposite(&new[1..], &old[1..]) {
                    let gap = &new[0] + &old[0];
                    if gap.is_negative() {
                        return Err(Contradiction);
                    }
                    if gap.is_zero() {
                        equalities.push(new);
                    }
                }
            }
        }
        hashes.push(hash);
    }
    Ok(dropped)
}
