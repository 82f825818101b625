//! Sampling, listing and counting points.

use super::arith::{Int, row};
use super::conjunction::count_factors;
use super::relation::{Relation, all};
use super::solve::Solver;
use super::{
    Aff, Budget, Conjunction, Constraint, Error, Extremum, PwQPolynomial, QPolynomial, Result,
    Space,
};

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

    fn equalities(&self) -> Vec<Constraint> {
        let at = |(var, value): (usize, &Int)| {
            Constraint::eq(self.space.aff_of(var), Aff::constant(value))
        };
        self.values.iter().enumerate().map(at).collect()
    }

    /// The conjunction that has only this point.
    pub(super) fn alone(&self) -> Conjunction {
        let mut alone = Conjunction::universe(self.values.len());
        self.equalities()
            .iter()
            .for_each(|equality| alone.add_constraint(equality, self.space.n_params()));
        alone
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
            self.require_bounded(piece, 0, budget)?;
            let Some(mut solver) = piece.nonempty_solver(budget)? else {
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
            self.require_bounded(piece, 0, budget)?;
            total += either_way(200_000, budget, |tally, part| match tally {
                Tally::Formula => count_by_formula(piece, part),
                Tally::Walk => count_by_walking(piece, part),
            })?;
        }
        Ok(total)
    }

    /// The number of outputs, as a function of the parameters and the inputs.
    pub fn card(&self, budget: &Budget) -> Result<PwQPolynomial> {
        let n_inputs = self.space.n_params() + self.space.n_in();
        self.iter().try_for_each(|piece| self.require_bounded(piece, n_inputs, budget))?;
        if !all(self.iter(), |piece| Ok(piece.unbounded_variable(0, budget)?.is_none()))? {
            return self.card_by_formula(budget);
        }
        either_way(1_000_000, budget, |tally, part| match tally {
            Tally::Formula => self.card_by_formula(part),
            Tally::Walk => self.card_by_walking(part),
        })
    }

    /// A case for each input, of which there are finitely many.
    fn card_by_walking(&self, budget: &Budget) -> Result<PwQPolynomial> {
        let inputs = self.project_out(
            self.space.of_inputs(),
            self.space.n_in(),
            self.space.n_out(),
            budget,
        )?;
        let mut cases = Vec::new();
        for input in inputs.points(budget)? {
            let count = self.constrain(&input.equalities())?.count(budget)?;
            cases.push((input.alone(), QPolynomial::from(&Aff::constant(count))));
        }
        PwQPolynomial::from_cases(&inputs.space, cases, budget)
    }

    fn card_by_formula(&self, budget: &Budget) -> Result<PwQPolynomial> {
        let inputs = self.space.of_inputs();
        let mut total = PwQPolynomial::zero(inputs.clone());
        for piece in self.compute_divs(budget)?.coalesce(budget)?.make_disjoint(budget)?.iter() {
            let mut product = None::<PwQPolynomial>;
            for cases in count_factors(piece, inputs.n_params(), inputs.n_vars(), budget)? {
                let factor = PwQPolynomial::from_cases(&inputs, cases, budget)?;
                product = Some(match product {
                    Some(product) => product.mul(&factor, budget)?,
                    None => factor,
                });
            }
            total = match product {
                Some(product) if total.pieces().is_empty() => product,
                Some(product) => total.add(&product, budget)?,
                None => total,
            };
        }
        total.with_small_pieces_listed(budget)?.coalesce(budget)
    }

    /// Fails if a piece has infinitely many points for some value of the variables before `first`.
    fn require_bounded(&self, piece: &Conjunction, first: usize, budget: &Budget) -> Result<()> {
        let Some(var) = piece.unbounded_variable(first, budget)? else { return Ok(()) };
        let what = match var.checked_sub(self.space.n_params()) {
            Some(dim) => self.space.describe_dim(dim),
            None => format!("parameter {}", self.space.params.name(var)),
        };
        Err(Error::Unbounded(format!("{what} takes infinitely many values")))
    }
}

#[derive(Clone, Copy)]
enum Tally {
    Formula,
    Walk,
}

/// The result of whichever way ends first, when each in turn gets ever more work. A few points
/// under many constraints and floors are sooner walked than the vertices are.
fn either_way<T>(
    mut work: u64,
    budget: &Budget,
    attempt: impl Fn(Tally, &Budget) -> Result<T>,
) -> Result<T> {
    loop {
        for (tally, share) in [(Tally::Formula, work), (Tally::Walk, work / 4)] {
            if let Some(result) = budget.within(share, |part| attempt(tally, part))? {
                return Ok(result);
            }
        }
        work = work.saturating_mul(4);
    }
}

fn count_by_formula(piece: &Conjunction, budget: &Budget) -> Result<Int> {
    count_factors(piece, 0, 0, budget)?.iter().try_fold(Int::ONE, |product, cases| {
        Ok(product * cases.first().map_or(Ok(Int::ZERO), |(_, count)| count.evaluate(&[], &[]))?)
    })
}

/// Counts the points of a bounded conjunction. Without locals, a whole innermost run is one step.
fn count_by_walking(piece: &Conjunction, budget: &Budget) -> Result<Int> {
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
