//! Affine and simple hulls, and the strides that hulls keep.

use super::Conjunction;
use crate::presburger::arith::{Int, Matrix, row};
use crate::presburger::solve::Solver;
use crate::presburger::{Budget, Extremum, Result};

/// The equalities that hold of all the points seen so far, over the first columns.
struct Span {
    equalities: Matrix,
}

impl Span {
    fn of_point(point: &[Int]) -> Self {
        let mut equalities = Matrix::with_capacity(point.len(), point.len());
        for (column, value) in point.iter().enumerate().skip(1) {
            let equality = equalities.push_zeros();
            equality[0] = -value;
            equality[column] = Int::ONE;
        }
        Self { equalities }
    }

    /// Gives up equality `r`, which `point` violates, and mends the earlier ones with it.
    fn include(&mut self, point: &[Int], r: usize) {
        let excess = row::dot(&self.equalities[r], point);
        for i in 0..r {
            let own = row::dot(&self.equalities[i], point);
            if !own.is_zero() {
                let (equality, pivot) = self.equalities.pair(i, r);
                row::combine(equality, &excess, &-own, pivot);
                row::reduce(equality);
            }
        }
        self.equalities.swap_remove(r);
    }

    /// Grows until it holds all integer points of `solver`.
    fn cover(&mut self, solver: &mut Solver, budget: &Budget) -> Result<()> {
        for r in (0..self.equalities.len()).rev() {
            budget.charge(r)?;
            let equality = &self.equalities[r];
            let mut outside =
                solver.point_with(&row::shifted(equality, &Int::MINUS_ONE), budget)?;
            if outside.is_none() {
                outside = solver.point_with(&row::violated(equality), budget)?;
            }
            if let Some(point) = outside {
                self.include(&point, r);
            }
        }
        Ok(())
    }
}

/// The equalities among the variables that hold of all points of `pieces`. `None` if there are no
/// points.
fn equalities_of(pieces: &[&Conjunction], budget: &Budget) -> Result<Option<Conjunction>> {
    let mut span = None::<Span>;
    for piece in pieces {
        if span.as_ref().is_some_and(|span| span.equalities.is_empty()) {
            break;
        }
        let Some(mut solver) = piece.solver(budget)? else {
            continue;
        };
        let Some(point) = solver.point(budget)? else {
            continue;
        };
        span.get_or_insert_with(|| Span::of_point(&point[..piece.first_local()]))
            .cover(&mut solver, budget)?;
    }
    Ok(span.and_then(|Span { equalities }| {
        Conjunction {
            equalities: equalities.clone(),
            ..Conjunction::universe(equalities.width() - 1)
        }
        .simplified()
    }))
}

/// The affine hull, cut by each constraint of a piece, moved out as far as the other pieces need.
pub(in crate::presburger) fn simple_hull(
    pieces: &[&Conjunction],
    budget: &Budget,
) -> Result<Option<Conjunction>> {
    let Some(mut hull) = equalities_of(pieces, budget)? else {
        return Ok(None);
    };
    let (mut solvers, mut directions) = (Vec::new(), Matrix::new(hull.width()));
    for &piece in pieces {
        let Some(solver) = piece.nonempty_solver(budget)? else {
            continue;
        };
        solvers.push(solver);
        let mut shadow = piece.clone();
        shadow.remove_locals(budget)?;
        for row in shadow.half_spaces().iter() {
            budget.charge(directions.len())?;
            if !directions.iter().any(|known| known[1..] == row[1..]) {
                directions.push(row);
            }
        }
    }
    'directions: for direction in directions.iter() {
        let mut excess = Int::ZERO;
        for (i, solver) in solvers.iter_mut().enumerate() {
            let Extremum::Value(least) = solver.minimum(direction, budget)? else {
                continue 'directions;
            };
            excess = if i == 0 { least } else { excess.min(least) };
        }
        hull.inequalities.push(&row::shifted(direction, &-excess));
    }
    hull.simplify();
    hull.remove_redundancies(budget)?;
    with_strides(hull, pieces, budget)
}

/// Their common equalities and strides. `None` if there are no points.
pub(in crate::presburger) fn affine_hull(
    pieces: &[&Conjunction],
    budget: &Budget,
) -> Result<Option<Conjunction>> {
    equalities_of(pieces, budget)?.map_or(Ok(None), |hull| with_strides(hull, pieces, budget))
}

/// Adds to `hull` each stride of a piece, with the greatest divisor of its modulus for which it
/// holds in all of them. Points that only happen to be evenly spaced get no stride.
pub(super) fn with_strides(
    mut hull: Conjunction,
    pieces: &[&Conjunction],
    budget: &Budget,
) -> Result<Option<Conjunction>> {
    let mut strides = Vec::new();
    for &piece in pieces.iter().filter(|piece| piece.n_locals() > 0) {
        let mut flat = piece.clone();
        flat.detect_equalities(budget)?;
        strides.extend(flat.strides().map(|(form, modulus)| (row::copy(form), modulus.clone())));
    }
    strides.sort();
    strides.dedup();
    for (form, mut modulus) in strides {
        for &piece in pieces {
            while !modulus.is_one() {
                let mut off = piece.clone();
                let remainder = off.remainder_row(&form, &modulus);
                off.inequalities.push(&row::shifted(&remainder, &Int::MINUS_ONE));
                let Some(point) = off.sample(budget)? else { break };
                modulus = modulus.gcd(&(row::dot(&form[1..], &point) + &form[0]));
            }
        }
        let remainder = hull.remainder_row(&form, &modulus);
        hull.equalities.push(&remainder);
    }
    Ok(hull.simplified())
}

impl Conjunction {
    /// The forms of the variables alone that an equality makes a multiple of a modulus.
    pub(in crate::presburger) fn strides(&self) -> impl Iterator<Item = (&[Int], &Int)> {
        let stated = (0..self.definitions.len())
            .filter(|&k| self.is_stride(k))
            .filter_map(|k| self.local(k));
        let end = self.first_local();
        stated
            .filter(move |(form, _)| row::is_zero(&form[end..]))
            .map(move |(form, modulus)| (&form[..end], modulus))
    }

    /// The row of `form mod modulus`.
    fn remainder_row(&mut self, form: &[Int], modulus: &Int) -> row::Row {
        let mut remainder = self.floor_row(form, modulus);
        remainder.iter_mut().for_each(|a| *a *= -modulus);
        row::add_multiple(&mut remainder, &Int::ONE, form);
        remainder
    }

    /// Makes explicit every equality that holds of all its integer points, locals included.
    pub(crate) fn detect_equalities(&mut self, budget: &Budget) -> Result<()> {
        let mut solver = self.solver(budget)?;
        let point = solver.as_mut().map(|solver| solver.point(budget)).transpose()?.flatten();
        let Some((mut solver, point)) = solver.zip(point) else {
            *self = Self::empty(self.n_vars);
            return Ok(());
        };
        let mut span = Span::of_point(&point);
        span.cover(&mut solver, budget)?;
        self.equalities.append(&span.equalities);
        self.simplify();
        Ok(())
    }
}
