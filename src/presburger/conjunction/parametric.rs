//! Parametric integer programming: Feautrier's dual simplex method with cuts and case splits.
//!
//! The value of a row is an affine function of the parameters. Within a context, a set of parameter
//! values, each step is one of these:
//!
//! - a row is never positive and sometimes negative: pivot on it;
//! - a row takes both signs: split the context in two;
//! - no row is negative but an unknown is fractional: add a cut, whose rounding is a new floor of
//!   the parameters;
//! - otherwise the unknowns' rows are the optimum.
//!
//! Unknowns have any sign. Rather than shift them by a big parameter, a first phase finds columns
//! that are all lexicographically positive, or else a direction without an optimum.

use super::context::Context;
use super::unknowns::{Unknowns, add_parametric_part, parametric_part};
use super::{Conjunction, Positions};
use crate::presburger::arith::row::{self, Row};
use crate::presburger::arith::{Int, Matrix};
use crate::presburger::solve::{CONSTANT, DENOMINATOR, FIRST, Tableau};
use crate::presburger::{Budget, Extremum, Result};

/// The optimum for some values of the parameters.
pub(super) struct Solution {
    /// Those values. It has a point and no existentials, and is not simplified.
    pub context: Conjunction,
    /// Each unknown as a row over the context's columns.
    pub values: Matrix,
}

pub(super) enum Outcome {
    /// Solutions whose contexts are disjoint.
    Solved(Vec<Solution>),
    /// The first unknown that has no least value.
    Unbounded(usize),
    /// The cuts of some branch needed more new floors than were allowed.
    Impatient,
}

/// The least values of the variables from `n_params` on, as functions of those before. Before
/// each step, `may_go_on` is told how many floors the cuts have added to the branch.
pub(super) fn lexmin(
    set: &Conjunction,
    n_params: usize,
    may_go_on: &dyn Fn(usize) -> Result<bool>,
    budget: &Budget,
) -> Result<Outcome> {
    let n_outputs = set.n_vars - n_params;
    // The outputs are the first existentials here, before the locals that depend on them.
    let mut problem = set.hiding(n_params, n_outputs);
    problem.charge(budget)?;
    let known = problem.first_existential();
    let is_used = |column: usize| {
        problem
            .equalities()
            .chain(problem.inequalities())
            .any(|row| !row[column].is_zero() && !row::is_zero(&row[known..]))
    };
    if !(1..known).any(is_used) {
        return constant_lexmin(&problem, n_outputs, budget);
    }
    let (first, unknowns) = loop {
        let Some((mut branch, unknowns)) = Branch::new(&problem, budget)? else {
            return Ok(Outcome::Solved(Vec::new()));
        };
        let Some(step) = branch.make_columns_positive(budget)? else {
            break (branch, unknowns);
        };
        let ray: Row = unknowns.iter().map(|x| row::dot(&x[FIRST..], &step)).collect();
        let unknown = ray.iter().take_while(|a| a.is_zero()).count();
        if unknown < n_outputs {
            return Ok(if set.is_empty(budget)? {
                Outcome::Solved(Vec::new())
            } else {
                Outcome::Unbounded(unknown)
            });
        }
        // Any solution can slide along the ray, past the inequalities that it leaves behind. If
        // there are none it can slide back too, to where this existential is not negative.
        let before = problem.inequalities.len();
        problem.inequalities.retain(|_, row| row::dot(&row[known..], &ray).is_zero());
        if problem.inequalities.len() == before {
            problem.inequalities.push(&row::unit(known + unknown + 1, known + unknown));
        }
    };
    let given = first.context.set.n_locals();
    let (mut pending, mut solutions) = (vec![first], Vec::new());
    while let Some(mut branch) = pending.pop() {
        match branch.solve(&mut pending, |n_locals| may_go_on(n_locals - given), budget)? {
            Stop::Optimal => {
                branch.context.set.charge(budget)?;
                solutions.push(branch.into_solution(&unknowns, n_outputs));
            }
            Stop::Infeasible => {}
            Stop::Impatient => return Ok(Outcome::Impatient),
        }
    }
    Ok(Outcome::Solved(solutions))
}

/// The case in which no constraint links a parameter to an unknown. Searching one unknown at a
/// time does not suffer from large coefficients as cuts do.
fn constant_lexmin(problem: &Conjunction, n_outputs: usize, budget: &Budget) -> Result<Outcome> {
    let known = problem.first_existential();
    let Some(mut solver) = problem.nonempty_solver(budget)? else {
        return Ok(Outcome::Solved(Vec::new()));
    };
    let mut values = Matrix::with_capacity(known, n_outputs);
    for unknown in 0..n_outputs {
        let mut row = row::unit(known + unknown + 1, known + unknown);
        let Extremum::Value(least) = solver.minimum(&row, budget)? else {
            return Ok(Outcome::Unbounded(unknown));
        };
        row[0] = -&least;
        solver.push_equality(&row, budget)?;
        values.push(&[least]);
    }
    Ok(Outcome::Solved(vec![Solution { context: problem.constraints_on_parameters(), values }]))
}

enum Stop {
    Optimal,
    Infeasible,
    /// The context has more locals than were allowed.
    Impatient,
}

/// A tableau whose rows end in the context's columns, and start with its own unknowns.
#[derive(Clone)]
struct Branch {
    tableau: Tableau,
    n_unknowns: usize,
    context: Context,
    /// The rows that are known not to be negative in the context.
    settled: Vec<bool>,
}

impl Branch {
    /// The problem of minimising the existentials. `None` if it plainly has no solution.
    ///
    /// Its own unknowns are coordinates on the lattice that the equalities leave, in the same
    /// lexicographic order. The matrix gives the existentials in terms of those.
    fn new(problem: &Conjunction, budget: &Budget) -> Result<Option<(Self, Matrix)>> {
        let Unknowns { set, mut rows, n_unknowns, n_columns } = Unknowns::of(problem, budget)?;
        let unknowns = change_to_coordinates(&mut rows, n_unknowns, n_columns);
        let mut tableau = Tableau::new(rows, n_columns);
        for r in n_columns..tableau.rows.len() {
            tableau.restricted[r] = true;
            row::tighten(&mut tableau.rows[r][CONSTANT..]);
        }
        let settled = vec![false; tableau.rows.len()];
        Ok(Context::new(set, budget)?
            .map(|context| (Self { tableau, n_unknowns: n_columns, context, settled }, unknowns)))
    }

    /// The primal simplex method on the recession cone, for one unknown after another. If one can
    /// decrease for ever while those before it stay, returns that direction.
    fn make_columns_positive(&mut self, budget: &Budget) -> Result<Option<Row>> {
        let tableau = &mut self.tableau;
        let mut open: Positions = tableau.columns().collect();
        for unknown in 0..self.n_unknowns {
            loop {
                let row = &tableau.rows[unknown];
                let decreasing = open.iter().copied().filter(|&j| {
                    row[j].is_negative() || (row[j].is_positive() && tableau.owner(j).is_none())
                });
                let Some(column) = decreasing.min_by_key(|&j| tableau.owner(j)) else {
                    break;
                };
                let up = row[column].is_negative();
                let blocks = |a: &Int| if up { a.is_negative() } else { a.is_positive() };
                match (self.n_unknowns..tableau.rows.len())
                    .find(|&r| blocks(&tableau.rows[r][column]))
                {
                    Some(r) => tableau.pivot(r, column, budget)?,
                    None => {
                        let unknowns = || tableau.rows.iter().take(self.n_unknowns);
                        let scale =
                            unknowns().fold(Int::ONE, |scale, x| scale.lcm(&x[DENOMINATOR]));
                        return Ok(Some(
                            unknowns()
                                .map(|x| &x[column] * scale.div_floor(&x[DENOMINATOR]))
                                .collect(),
                        ));
                    }
                }
            }
            open.retain(|j| tableau.rows[unknown][*j].is_zero());
        }
        Ok(None)
    }

    /// The numerator of the value of row `r`, over the context's columns.
    fn value(&self, r: usize) -> Row {
        parametric_part(&self.tableau.rows[r], self.tableau.columns().end)
    }

    /// Solves this branch, leaving in `pending` the cases that it splits off.
    fn solve(
        &mut self,
        pending: &mut Vec<Branch>,
        may_go_on: impl Fn(usize) -> Result<bool>,
        budget: &Budget,
    ) -> Result<Stop> {
        while may_go_on(self.context.set.n_locals())? {
            let (r, takes_both_signs) = match self.violated_row(budget)? {
                Some(found) => found,
                None => match self.cut(budget)? {
                    Some(r) => (r, false),
                    None => return Ok(Stop::Optimal),
                },
            };
            if takes_both_signs {
                budget.charge(self.tableau.rows.len() * self.tableau.rows.width())?;
                let mut negative = self.clone();
                negative.context.restrict(&row::violated(&self.value(r)), budget)?;
                negative.pivot(r, budget)?;
                pending.push(negative);
            } else if self.can_grow(r) {
                self.pivot(r, budget)?;
                continue;
            }
            if !self.context.restrict(&self.value(r), budget)? {
                return Ok(Stop::Infeasible);
            }
            self.settled[r] = true;
        }
        Ok(Stop::Impatient)
    }

    fn can_grow(&self, r: usize) -> bool {
        self.tableau.rows[r][self.tableau.columns()].iter().any(Int::is_positive)
    }

    fn pivot(&mut self, r: usize, budget: &Budget) -> Result<()> {
        let column = self.tableau.dual_column(r, self.n_unknowns).expect("the row can grow");
        // The row's value is not positive, so the rows that grow with the column stay settled.
        for (settled, row) in self.settled.iter_mut().zip(self.tableau.rows.iter()) {
            *settled &= !row[column].is_negative();
        }
        self.settled[r] = true;
        self.tableau.pivot(r, column, budget)
    }

    /// A row that is negative somewhere in the context, and whether it calls for a split: whether
    /// it can grow, and is positive elsewhere. Rows that need no split come first.
    fn violated_row(&mut self, budget: &Budget) -> Result<Option<(usize, bool)>> {
        let mut mixed = None;
        for growing in [false, true] {
            for r in self.n_unknowns..self.settled.len() {
                if self.settled[r] || self.can_grow(r) != growing {
                    continue;
                }
                let value = self.value(r);
                if !self.context.allows(&row::violated(&value), budget)? {
                    self.settled[r] = true;
                } else if !growing
                    || !self.context.allows(&row::shifted(&value, &Int::MINUS_ONE), budget)?
                {
                    return Ok(Some((r, false)));
                } else {
                    mixed = mixed.or(Some((r, true)));
                }
            }
        }
        Ok(mixed)
    }

    /// Adds a cut for the first unknown that may be fractional, and returns its row.
    fn cut(&mut self, budget: &Budget) -> Result<Option<usize>> {
        let parameters = self.tableau.columns().end;
        for unknown in 0..self.n_unknowns {
            let denominator = self.tableau.rows[unknown][DENOMINATOR].clone();
            if denominator.is_one() {
                continue;
            }
            // How far the numerator is below a multiple of the denominator.
            let mut shortfall = row::negated(&self.value(unknown));
            if shortfall.iter().all(|a| a.is_multiple_of(&denominator)) {
                continue;
            }
            let floor = self.context.floor(&shortfall, &denominator, budget)?;
            if floor.len() > shortfall.len() {
                shortfall.push(Int::ZERO);
                self.tableau.rows.insert_columns(self.tableau.rows.width(), 1);
            }
            row::add_multiple(&mut shortfall, &-denominator, &floor);
            if !self.context.allows(&row::shifted(&shortfall, &Int::MINUS_ONE), budget)? {
                add_parametric_part(
                    &mut self.tableau.rows[unknown],
                    parameters,
                    &Int::ONE,
                    &shortfall,
                );
                continue;
            }
            let mut cut = self.tableau.cut_columns(unknown);
            add_parametric_part(&mut cut, parameters, &Int::MINUS_ONE, &shortfall);
            budget.charge(2 * cut.len())?;
            self.settled.push(false);
            return Ok(Some(self.tableau.add_restricted(&cut)));
        }
        Ok(None)
    }

    fn into_solution(self, unknowns: &Matrix, n_outputs: usize) -> Solution {
        let mut values = Matrix::with_capacity(self.context.set.width(), n_outputs);
        let parameters = self.tableau.columns().end;
        unknowns.iter().take(n_outputs).for_each(|x| values.push(&parametric_part(x, parameters)));
        for own in 0..self.n_unknowns {
            let mut value = self.value(own);
            row::divide(&mut value, &self.tableau.rows[own][DENOMINATOR]);
            for (sum, x) in
                values.iter_mut().zip(unknowns.iter()).filter(|(_, x)| !x[FIRST + own].is_zero())
            {
                row::add_multiple(sum, &x[FIRST + own], &value);
            }
        }
        Solution { context: self.context.set, values }
    }
}

/// Brings the first `n_unknowns` rows to Hermite form by operations on the `n_columns` columns, and
/// returns them. A unit row for each column takes their place.
fn change_to_coordinates(rows: &mut Matrix, n_unknowns: usize, n_columns: usize) -> Matrix {
    let mut unknowns = Matrix::with_capacity(rows.width(), n_unknowns);
    let mut next = FIRST;
    for r in 0..n_unknowns {
        if let Some(column) = rows.gather_gcd(r, next..FIRST + n_columns, |_, _, _| {}) {
            if column != next {
                rows.swap_columns(column, next);
            }
            if rows[r][next].is_negative() {
                rows.add_column_multiple(next, &Int::from(-2), next);
            }
            for earlier in FIRST..next {
                if !rows[r][earlier].is_zero() {
                    rows.add_column_multiple(
                        earlier,
                        &-rows[r][earlier].div_nearest(&rows[r][next]),
                        next,
                    );
                }
            }
            next += 1;
        }
        unknowns.push(&rows[r]);
    }
    rows.retain(|r, row| {
        if r < n_columns {
            row[CONSTANT..].fill(Int::ZERO);
            row[FIRST + r] = Int::ONE;
        }
        r < n_columns || r >= n_unknowns
    });
    unknowns
}
