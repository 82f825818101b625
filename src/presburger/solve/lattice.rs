//! Integer solutions of equalities, and reduced bases.

use super::tableau::{CONSTANT, DENOMINATOR, FIRST};
use crate::presburger::arith::{Int, Matrix, row};
use crate::presburger::{Budget, Result};
use smallvec::SmallVec;

/// The integer solutions of some equalities.
pub(in crate::presburger) struct Lattice(Matrix);

impl Lattice {
    pub fn of(equalities: &Matrix) -> Option<Self> {
        solve_equalities(equalities, 0).map(Self)
    }

    /// The least difference between two values of `row`, or zero if it has only one.
    pub fn step(&self, row: &[Int]) -> Int {
        let mut over_basis = row::zeros(self.0.width() - FIRST);
        for (a, variable) in row[1..].iter().zip(self.0.iter()) {
            row::add_multiple(&mut over_basis, a, &variable[FIRST..]);
        }
        row::gcd(&over_basis)
    }
}

/// Each variable as an affine function of free integers, in the layout of a tableau with room for
/// `room` more rows. `None` if the equalities have no integer solution.
pub(super) fn solve_equalities(equalities: &Matrix, room: usize) -> Option<Matrix> {
    if let Some(rows) = solve_triangular(equalities, room) {
        return Some(rows);
    }
    let n_vars = equalities.width() - 1;
    let mut rows = Matrix::with_capacity(FIRST + n_vars, n_vars + room.max(equalities.len()));
    for i in 0..n_vars {
        let row = rows.push_zeros();
        row[DENOMINATOR] = Int::ONE;
        row[FIRST + i] = Int::ONE;
    }
    for equality in equalities.iter() {
        rows.push_zeros()[CONSTANT..].clone_from_slice(equality);
    }
    let mut columns: SmallVec<[usize; 32]> = (0..FIRST + n_vars).collect();
    for r in (n_vars..rows.len()).rev() {
        let column = rows.gather_gcd(r, FIRST..FIRST + n_vars, |_, _, _| {});
        let constant = &rows[r][CONSTANT];
        match column {
            None if constant.is_zero() => {}
            Some(column) if constant.is_multiple_of(&rows[r][column]) => {
                let value = -constant.div_floor(&rows[r][column]);
                rows.substitute(column, &[Int::ZERO, value]);
                columns.retain(|j| *j != column);
            }
            _ => return None,
        }
        rows.truncate(r);
    }
    rows.keep_columns(&columns);
    Some(rows)
}

/// The usual case: each equality gives a variable that no other equality mentions.
fn solve_triangular(equalities: &Matrix, room: usize) -> Option<Matrix> {
    let width = equalities.width();
    let mut solved_by = SmallVec::<[Option<u32>; 32]>::from_elem(None, width);
    for (k, equality) in equalities.iter().enumerate() {
        let is_alone =
            |j: usize| equalities.iter().filter(|other| !other[j].is_zero()).count() == 1;
        let column = (1..width).rev().find(|&j| equality[j].is_unit() && is_alone(j))?;
        solved_by[column] = Some(k as u32);
    }
    let n_free = width - 1 - equalities.len();
    let mut rows = Matrix::with_capacity(FIRST + n_free, width + room);
    let mut free_columns = FIRST..;
    for (j, solver) in solved_by.iter().enumerate().skip(1) {
        let row = rows.push_zeros();
        row[DENOMINATOR] = Int::ONE;
        let Some(k) = *solver else {
            row[free_columns.next()?] = Int::ONE;
            continue;
        };
        let equality = &equalities[k as usize];
        let free = equality.iter().zip(&solved_by).filter(|(_, by)| by.is_none());
        for (to, (a, _)) in row[CONSTANT..].iter_mut().zip(free) {
            *to = if equality[j].is_one() { -a } else { a.clone() };
        }
    }
    Some(rows)
}

/// LLL reduction of the columns of `matrix` from 1 on, under the norm that divides row `i` by
/// `widths[i]` and ignores the rows past those. Afterwards the last column is the longest step.
///
/// Floating point only chooses the operations, which are exact and unimodular: rounding can cost
/// time later but never a point.
pub(in crate::presburger) fn reduce_basis(
    matrix: &mut Matrix,
    widths: &[Int],
    budget: &Budget,
) -> Result<()> {
    let (n, m) = (matrix.width() - 1, widths.len());
    let weights: Vec<f64> = widths.iter().map(|width| 1.0 / width.to_f64()).collect();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    // The Gram-Schmidt vectors, their squared lengths, and the coordinates of each column in them.
    let (mut orthogonal, mut lengths, mut mu) = (vec![0.0; n * m], vec![0.0; n], vec![0.0; n * n]);
    let (mut k, mut steps_left) =
        (0, 200 * n * n * matrix.iter().flatten().map(Int::words).max().unwrap_or(1));
    while k < n && steps_left > 0 {
        steps_left -= 1;
        budget.charge(m * (1 + k / 2))?;
        let (done, current) = orthogonal.split_at_mut(k * m);
        let current = &mut current[..m];
        for (i, entry) in current.iter_mut().enumerate() {
            *entry = matrix[i][1 + k].to_f64() * weights[i];
        }
        for (j, earlier) in done.chunks(m).enumerate() {
            let share = dot(current, earlier) / lengths[j];
            mu[k * n + j] = share;
            current.iter_mut().zip(earlier).for_each(|(a, b)| *a -= share * b);
        }
        lengths[k] = dot(current, current);
        let mut largest = 0f64;
        for j in (0..k).rev() {
            if mu[k * n + j].abs() > 0.51 {
                let multiple = mu[k * n + j].round();
                matrix.add_column_multiple(1 + k, &Int::from_f64(-multiple), 1 + j);
                for l in 0..j {
                    mu[k * n + l] -= multiple * mu[j * n + l];
                }
                mu[k * n + j] -= multiple;
                largest = largest.max(multiple.abs());
            }
        }
        if largest > 1e4 {
            continue; // Digits were lost: measure the shortened column again.
        }
        if k > 0 && lengths[k] < (0.75 - mu[k * n + k - 1].powi(2)) * lengths[k - 1] {
            matrix.swap_columns(k, 1 + k);
            k -= 1;
        } else {
            k += 1;
        }
    }
    Ok(())
}

/// `rows`, which are over some variables, as rows over the free integers that `solution` gives
/// those variables in terms of.
pub(super) fn substitute(rows: &Matrix, solution: &Matrix) -> Matrix {
    let mut result = Matrix::with_capacity(solution.width() - 1, rows.len());
    for source in rows.iter() {
        let row = result.push_zeros();
        row[0] = source[0].clone();
        for (a, variable) in source[1..].iter().zip(solution.iter()).filter(|(a, _)| !a.is_zero()) {
            row::add_multiple(row, a, &variable[CONSTANT..]);
        }
    }
    result
}
