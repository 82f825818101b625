//! The complete search for an integer point.
//!
//! 1. Equalities are solved over the integers and substituted.
//! 2. An unbounded polyhedron is split into the directions in which it is bounded and the rest,
//!    where it holds arbitrarily large cubes and a point can be had by rounding.
//! 3. A bounded one is sliced across its thinnest lattice direction, which basis reduction finds.
//!    Few slices are needed: a polytope that is wide in every direction has a point near its middle.

use super::{CONSTANT, Solver, lattice};
use crate::presburger::arith::row::{self, Row};
use crate::presburger::arith::{Int, Matrix};
use crate::presburger::{Budget, Result};

/// A point `[1 | variables]` that satisfies the constraints.
pub(super) fn integer_point(
    equalities: &Matrix,
    inequalities: &Matrix,
    budget: &Budget,
) -> Result<Option<Row>> {
    budget.charge(4 * (equalities.len() + inequalities.len()))?;
    let Some(solution) = lattice::solve_equalities(equalities, 0) else {
        return Ok(None);
    };
    let Some(free) = satisfy(lattice::substitute(inequalities, &solution), budget)? else {
        return Ok(None);
    };
    Ok(Some(transform(solution.iter().map(|variable| &variable[CONSTANT..]), &free)))
}

fn transform<'a>(variables: impl Iterator<Item = &'a [Int]>, point: &[Int]) -> Row {
    [Int::ONE].into_iter().chain(variables.map(|variable| row::dot(variable, point))).collect()
}

fn satisfy(mut rows: Matrix, budget: &Budget) -> Result<Option<Row>> {
    let mut equalities = Matrix::new(rows.width());
    if !tidy(&mut rows, &mut equalities) {
        return Ok(None);
    }
    if !equalities.is_empty() {
        return integer_point(&equalities, &rows, budget);
    }
    let Some(mut solver) = Solver::with(&equalities, &rows, budget)? else {
        return Ok(None);
    };
    if let Some(answer) = solver.try_branching(budget)? {
        return Ok(answer);
    }
    // The number of values that each row can take, where that is finite.
    let mut widths = Vec::with_capacity(rows.len());
    for row in rows.iter() {
        let width = solver.rational_maximum(row, budget)?.map(|most| most.floor() + Int::ONE);
        if width.as_ref().is_some_and(Int::is_one) {
            equalities.push(row);
            return integer_point(&equalities, &rows, budget);
        }
        widths.push(width);
    }
    let order = |bounded: bool| {
        (0..rows.len()).filter({
            let widths = &widths;
            move |&i| widths[i].is_some() == bounded
        })
    };
    // The bounded rows, the others, and the old variables in terms of the new ones.
    let mut matrix = Matrix::with_capacity(rows.width(), rows.len() + rows.width());
    order(true).chain(order(false)).for_each(|i| matrix.push(&rows[i]));
    (1..rows.width()).for_each(|j| matrix.push_zeros()[j] = Int::ONE);
    let widths: Vec<Int> = widths.into_iter().flatten().collect();
    let point = if widths.len() == rows.len() && has_full_rank(&rows) {
        lattice::reduce_basis(&mut matrix, &widths, budget)?;
        slice(&prefix(&matrix, rows.len()), budget)?
    } else {
        split(&mut matrix, widths.len(), rows.len(), budget)?
    };
    Ok(point.map(|point| transform(matrix.iter().skip(rows.len()), &point)))
}

/// Tightens rows and drops those that say nothing. Opposite pairs that leave one value are copied
/// to `equalities`. Returns false if there is plainly no point.
fn tidy(rows: &mut Matrix, equalities: &mut Matrix) -> bool {
    let mut feasible = true;
    rows.retain(|_, row| {
        let has_variable = row::tighten(row);
        feasible &= has_variable || !row[0].is_negative();
        has_variable
    });
    let hashes: Vec<i64> = rows.iter().map(row::direction_hash).collect();
    let mut looser = vec![false; rows.len()];
    for i in 0..rows.len() {
        for j in 0..i {
            let (a, b) = (&rows[i], &rows[j]);
            if hashes[i] == hashes[j] && a[1..] == b[1..] {
                looser[if a[0] < b[0] { j } else { i }] = true;
            } else if hashes[i] == hashes[j].wrapping_neg() && row::are_opposite(a, b) {
                equalities.push(a);
            }
        }
    }
    rows.retain(|i, _| !looser[i]);
    feasible
}

fn has_full_rank(rows: &Matrix) -> bool {
    let mut rest = rows.clone();
    (1..rows.width()).all(|column| {
        let used = rest.iter().filter(|row| !row[column].is_zero());
        let pivot =
            used.min_by_key(|row| row.iter().filter(|a| !a.is_zero()).count()).map(row::copy);
        pivot.inspect(|pivot| _ = rest.eliminate(pivot, column)).is_some()
    })
}

fn prefix(matrix: &Matrix, len: usize) -> Matrix {
    let mut result = Matrix::with_capacity(matrix.width(), len);
    matrix.iter().take(len).for_each(|row| result.push(row));
    result
}

/// Tries each value of the last variable of a polytope, from the middle outwards.
fn slice(rows: &Matrix, budget: &Budget) -> Result<Option<Row>> {
    let last = rows.width() - 1;
    let Some(mut solver) = Solver::with(&Matrix::new(rows.width()), rows, budget)? else {
        return Ok(None);
    };
    let variable = row::unit(rows.width(), last);
    let low = solver.rational_minimum(&variable, budget)?;
    let high = solver.rational_maximum(&variable, budget)?;
    let (low, high) =
        low.zip(high).map(|(low, high)| (low.ceil(), high.floor())).expect("a polytope is bounded");
    let mut value = (&low + &high).div_floor(&Int::from(2));
    let mut step = Int::ONE;
    while low <= value && value <= high {
        budget.charge(rows.len())?;
        let mut rest = Matrix::with_capacity(last, rows.len());
        for row in rows.iter() {
            rest.push(&row[..last]);
            let i = rest.len() - 1;
            rest[i][0].add_product(&row[last], &value);
        }
        if let Some(mut point) = satisfy(rest, budget)? {
            point.push(value);
            return Ok(Some(point));
        }
        value += &step;
        step = if step.is_positive() { -step - Int::ONE } else { Int::ONE - step };
    }
    Ok(None)
}

/// Changes variables so that the first `n_bounded` rows use only the first few, finds values for
/// those, and rounds a point that lies deep inside the rest of the first `n_rows`.
fn split(
    matrix: &mut Matrix,
    n_bounded: usize,
    n_rows: usize,
    budget: &Budget,
) -> Result<Option<Row>> {
    let width = matrix.width();
    let mut used = 1;
    for i in 0..n_bounded {
        budget.charge(matrix.len())?;
        if let Some(column) = matrix.gather_gcd(i, used..width, |_, _, _| {}) {
            matrix.swap_columns(used, column);
            used += 1;
        }
    }
    let mut bounded = Matrix::with_capacity(used, n_bounded);
    matrix.iter().take(n_bounded).for_each(|row| bounded.push(&row[..used]));
    let Some(mut point) = satisfy(bounded, budget)? else {
        return Ok(None);
    };
    let mut inner = Matrix::with_capacity(1 + width - used, n_rows - n_bounded);
    for source in matrix.iter().take(n_rows).skip(n_bounded) {
        let row = inner.push_zeros();
        row[1..].clone_from_slice(&source[used..]);
        // Rounding up can lose this much.
        let losses = source[used..].iter().filter(|a| a.is_negative());
        row[0] = losses.fold(row::dot(source, &point), |sum, a| sum + a);
    }
    let solver = Solver::with(&Matrix::new(inner.width()), &inner, budget)?;
    let deep = solver.expect("the recession cone has an interior").rounded_point();
    point.extend(deep.into_iter().skip(1));
    Ok(Some(point))
}
