//! Ways round the slow convergence of cuts.
//!
//! Gomory's cuts approach an integer point in small steps when coefficients are large and the set
//! is thin, and with parameters each step adds a floor and splits cases. The search without
//! parameters has no such trouble, so it is used to take the set apart into simpler ones.
//!
//! Tiled sets are the opposite case: they need a floor for each tile size and then end, while their
//! slices are many. Nothing cheap tells the two kinds apart, so the methods take turns.

use super::Conjunction;
use super::parametric::{self, Outcome, Solution};
use crate::presburger::arith::{Int, row};
use crate::presburger::solve::Solver;
use crate::presburger::{Budget, Error, Extremum, Result};
use std::cell::Cell;

/// How many floors the cuts may add, and then how many slices are worth merging afterwards.
const ATTEMPTS: [(usize, i64); 3] = [(2, 4), (4, 16), (6, 128)];

/// The work that cuts do before slices get a turn. It is enough for most tiled sets of three loops.
const FIRST_TURN: u64 = 500_000;

#[derive(Clone, Copy)]
pub(super) enum Method<'a> {
    /// With what to call between steps, which may end them with an error.
    Cuts(&'a dyn Fn() -> Result<()>),
    Slices,
}

/// The result of whichever method ends first. Cuts pause whenever their work has grown fourfold,
/// and slices then start afresh with a quarter as much.
pub(super) fn by_either_method<T>(
    budget: &Budget,
    attempt: impl Fn(Method, &Budget) -> Result<T>,
) -> Result<T> {
    let (start, turn, sliced) = (budget.spent(), Cell::new(FIRST_TURN), Cell::new(None));
    let pause = || {
        if budget.spent() - start < turn.get() {
            return Ok(());
        }
        let share = turn.replace(turn.get().saturating_mul(4)) / 4;
        let Some(result) = budget.within(share, |part| attempt(Method::Slices, part))? else {
            return Ok(());
        };
        sliced.set(Some(result));
        Err(Error::Cancelled)
    };
    let cut = attempt(Method::Cuts(&pause), budget);
    sliced.take().map_or(cut, Ok)
}

#[expect(clippy::large_enum_variant, reason = "it is returned once and matched at once")]
pub(super) enum Plan {
    /// Solutions whose contexts are disjoint.
    Solved(Vec<Solution>),
    /// The first unknown that has no least value.
    Unbounded(usize),
    /// Conjunctions of fewer dimensions that make up the set.
    Slices(Vec<Conjunction>),
    /// The points at which the first unknown that varies is least over all parameters, and the
    /// others, which matter only for the parameters that the first have no point for.
    Layers(Conjunction, Conjunction),
}

/// The least values of the variables from `n_params` on, or else simpler problems that give them.
pub(super) fn solve_or_divide(
    set: &Conjunction,
    n_params: usize,
    method: Method,
    may_layer: bool,
    budget: &Budget,
) -> Result<Plan> {
    let mut attempts = ATTEMPTS.into_iter().filter(|_| matches!(method, Method::Slices));
    let mut thinnest = None;
    loop {
        let (patience, max_slices) = attempts.next().unwrap_or((usize::MAX, 0));
        let may_go_on = |n_floors: usize| match method {
            Method::Cuts(pause) => pause().map(|()| true),
            Method::Slices => Ok(n_floors <= patience),
        };
        match parametric::lexmin(set, n_params, &may_go_on, budget)? {
            Outcome::Solved(solutions) => return Ok(Plan::Solved(solutions)),
            Outcome::Unbounded(unknown) => return Ok(Plan::Unbounded(unknown)),
            Outcome::Impatient => {}
        }
        if patience == ATTEMPTS[0].0 {
            let Some(mut solver) = set.nonempty_solver(budget)? else {
                return Ok(Plan::Solved(Vec::new()));
            };
            let mut flat = set.clone();
            flat.detect_equalities(budget)?;
            if flat.freedom() < set.freedom() {
                return Ok(Plan::Slices(vec![flat]));
            }
            if may_layer && let Some(plan) = set.layers(n_params, &mut solver, budget)? {
                return Ok(plan);
            }
            thinnest = set.thinnest_direction(&mut solver, budget)?;
        }
        if let Some((direction, n_values)) =
            thinnest.as_ref().filter(|(_, n_values)| *n_values <= max_slices)
        {
            let slice = |value: i64| {
                set.with_equality(&row::shifted(direction, &Int::from(-value))).simplified()
            };
            return Ok(Plan::Slices((0..*n_values).filter_map(slice).collect()));
        }
    }
}

impl Conjunction {
    /// The number of columns that no equality gives.
    fn freedom(&self) -> usize {
        self.width().saturating_sub(self.equalities.len())
    }

    fn with_equality(&self, row: &[Int]) -> Conjunction {
        let mut result = self.clone();
        result.equalities.push(row);
        result
    }

    fn layers(
        &self,
        n_params: usize,
        solver: &mut Solver,
        budget: &Budget,
    ) -> Result<Option<Plan>> {
        for column in 1 + n_params..self.first_local() {
            if self.equalities().any(|equality| row::last_variable(equality) == Some(column)) {
                continue;
            }
            let mut height = row::unit(self.width(), column);
            let Extremum::Value(least) = solver.minimum(&height, budget)? else {
                break;
            };
            height[0] = -least;
            let mut rest = self.clone();
            rest.inequalities.push(&row::shifted(&height, &Int::MINUS_ONE));
            return Ok(self
                .with_equality(&height)
                .simplified()
                .map(|lowest| Plan::Layers(lowest, rest)));
        }
        Ok(None)
    }

    /// The column or constraint that takes the fewest values, but more than one, shifted so that
    /// they start at 0, and how many they are.
    fn thinnest_direction(
        &self,
        solver: &mut Solver,
        budget: &Budget,
    ) -> Result<Option<(row::Row, i64)>> {
        let mut directions = self.with_undefined_locals().inequalities;
        (1..self.width()).for_each(|column| directions.push_zeros()[column] = Int::ONE);
        let mut thinnest = None::<(row::Row, i64)>;
        for direction in directions.iter().rev() {
            let Extremum::Value(high) = solver.minimum(&row::negated(direction), budget)? else {
                continue;
            };
            let Extremum::Value(low) = solver.minimum(direction, budget)? else {
                continue;
            };
            if let Ok(n_values @ 2..) = (Int::ONE - high - &low).to_i64()
                && thinnest.as_ref().is_none_or(|(_, fewest)| n_values < *fewest)
            {
                thinnest = Some((row::shifted(direction, &-low), n_values));
            }
        }
        Ok(thinnest)
    }
}
