//! Sampling, listing and counting points.

use super::arith::{Int, row};
use super::relation::Relation;
use super::solve::Solver;
use super::{Budget, Conjunction, Error, Extremum, Result, Space};

/// One point of a set, with the values of the parameters.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Point {
    space: Space,
    values: Vec<Int>,
}

impl Point {
    /// The space of the set that it came from.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The values of the parameters.
    pub fn params(&self) -> &[Int] {
        &self.values[..self.space.n_params()]
    }

    /// The values of the dimensions.
    pub fn coordinates(&self) -> &[Int] {
        &self.values[self.space.n_params()..]
    }
}

impl Relation {
    pub fn sample(&self, budget: &Budget) -> Result<Option<Point>> {
        let found = self.iter().find_map(|piece| piece.sample(budget).transpose()).transpose()?;
        Ok(found.map(|values| Point { space: self.space.clone(), values }))
    }

    pub fn points(&self, budget: &Budget) -> Result<Vec<Point>> {
        let mut all = Vec::new();
        for piece in self.iter() {
            let Some(mut solver) = self.bounded_solver(piece, budget)? else {
                continue;
            };
            for_each_prefix(&mut solver, piece.n_vars(), budget, |_, values| {
                all.push(values.to_vec());
                budget.charge(16 + values.len())
            })?;
        }
        all.sort();
        all.dedup();
        Ok(all.into_iter().map(|values| Point { space: self.space.clone(), values }).collect())
    }

    pub fn count(&self, budget: &Budget) -> Result<Int> {
        let mut total = Int::ZERO;
        for piece in self.make_disjoint(budget)?.iter() {
            if self.bounded_solver(piece, budget)?.is_none() {
                continue;
            }
            let mut product = Int::ONE;
            for factor in piece.independent_factors() {
                product *= count_connected(&factor, budget)?;
            }
            total += product;
        }
        Ok(total)
    }

    /// The solver of a piece, if it has points. Fails if they are infinitely many.
    fn bounded_solver(&self, piece: &Conjunction, budget: &Budget) -> Result<Option<Solver>> {
        if let Some(var) = piece.unbounded_variable(0, budget)? {
            let what = match var.checked_sub(self.space.n_params()) {
                Some(dim) => self.space.describe_dim(dim),
                None => format!("parameter {}", self.space.params.name(var)),
            };
            return Err(Error::Unbounded(format!("{what} takes infinitely many values")));
        }
        piece.nonempty_solver(budget)
    }
}

/// Counts the points of a bounded conjunction. Without locals, a whole innermost run is one step.
fn count_connected(piece: &Conjunction, budget: &Budget) -> Result<Int> {
    let Some(mut solver) = piece.nonempty_solver(budget)? else {
        return Ok(Int::ZERO);
    };
    let by_runs = piece.n_locals() == 0 && piece.n_vars() > 0;
    let last = row::unit(piece.width(), piece.n_vars());
    let mut total = Int::ZERO;
    for_each_prefix(&mut solver, piece.n_vars() - usize::from(by_runs), budget, |solver, _| {
        total += Int::ONE;
        if by_runs
            && let Some((low, high)) =
                solver.rational_minimum(&last, budget)?.zip(solver.rational_maximum(&last, budget)?)
        {
            total += high.floor() - low.ceil();
        }
        Ok(())
    })?;
    Ok(total)
}

/// Calls `visit` for each value, in order, that the first `depth` variables of a bounded solver
/// take at its integer points, with those variables fixed.
fn for_each_prefix(
    solver: &mut Solver,
    depth: usize,
    budget: &Budget,
    mut visit: impl FnMut(&mut Solver, &[Int]) -> Result<()>,
) -> Result<()> {
    let base = solver.len();
    let mut values = Vec::with_capacity(depth);
    // The value that the next variable must exceed, when the walk has just come back to it.
    let mut after = None::<Int>;
    loop {
        let var = values.len();
        let mut next = None;
        if var == depth {
            visit(solver, &values)?;
        } else {
            let variable = row::unit(2 + var, 1 + var);
            let is_open = after.take().map_or(Ok(true), |last| {
                solver.push(&row::shifted(&variable, &(-last - Int::ONE)), budget)
            })?;
            if is_open && let Extremum::Value(least) = solver.minimum(&variable, budget)? {
                solver.truncate(base + 2 * var);
                solver.push_equality(&row::shifted(&variable, &-&least), budget)?;
                next = Some(least);
            }
        }
        if let Some(value) = next {
            values.push(value);
            continue;
        }
        after = values.pop();
        if after.is_none() {
            return Ok(());
        }
        solver.truncate(base + 2 * values.len());
    }
}
