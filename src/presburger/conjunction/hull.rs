//! Affine and simple hulls.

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

/// The equalities among the variables that hold of all points of `pieces`. `None` if there are no points.
pub(in crate::presburger) fn affine_hull<'a>(
    pieces: impl Iterator<Item = &'a Conjunction>,
    budget: &Budget,
) -> Result<Option<Conjunction>> {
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
    let Some(mut hull) = affine_hull(pieces.iter().copied(), budget)? else {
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
    Ok(Some(hull))
}

impl Conjunction {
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
