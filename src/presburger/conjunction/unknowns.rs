//! Solving the equalities on the unknowns of a parametric problem, over the integers.

use super::{Conjunction, Positions};
use crate::presburger::arith::row::{self, Row};
use crate::presburger::arith::{Int, Matrix};
use crate::presburger::solve::{CONSTANT, DENOMINATOR, FIRST};
use crate::presburger::{Budget, Result};

/// The existentials of a conjunction in terms of free integers, whose values are one to one with
/// theirs.
pub(super) struct Unknowns {
    /// What the parameters must satisfy, with the floors of them that the rows use.
    pub set: Conjunction,
    /// A row for each unknown, and then the inequalities. They are laid out as in a tableau, with a
    /// column for each free integer and then the columns of `set`.
    pub rows: Matrix,
    pub n_unknowns: usize,
    /// The number of free integers.
    pub n_columns: usize,
}

impl Unknowns {
    pub fn of(problem: &Conjunction, budget: &Budget) -> Result<Self> {
        let known = problem.first_existential();
        let n_unknowns = problem.width() - known;
        let mut set = problem.constraints_on_parameters();
        let has_unknown = |row: &&[Int]| !row::is_zero(&row[known..]);
        let parameters = FIRST + n_unknowns;
        let map: Positions = [CONSTANT]
            .into_iter()
            .chain(parameters..parameters + known - 1)
            .chain(FIRST..parameters)
            .collect();
        let mut rows = Matrix::with_capacity(
            parameters + known - 1,
            n_unknowns + problem.inequalities.len() + 4,
        );
        (0..n_unknowns).for_each(|i| rows.push_zeros()[FIRST + i] = Int::ONE);
        problem.inequalities().filter(has_unknown).for_each(|row| rows.push_scattered(row, &map));
        let mut n_rows = rows.len();
        problem.equalities().filter(has_unknown).for_each(|row| rows.push_scattered(row, &map));
        rows.iter_mut().for_each(|row| row[DENOMINATOR] = Int::ONE);
        // Each equality fixes one column, where the parameters let it be an integer.
        let mut columns: Positions = (0..parameters).collect();
        while rows.len() > n_rows || pin_floor(&mut rows, &mut n_rows, n_unknowns, &mut set) {
            let r = rows.len() - 1;
            budget.charge(rows.len())?;
            let column = rows.gather_gcd(r, FIRST..parameters, |_, _, _| {});
            let mut rest = parametric_part(&rows[r], parameters);
            match column {
                None => set.equalities.push(&rest),
                Some(column) => {
                    if rows[r][column].is_positive() {
                        row::negate(&mut rest);
                    }
                    let divisor = rows[r][column].abs();
                    if !divisor.is_one() {
                        let floor = set.floor_column(&rest, &divisor);
                        rows.insert_columns(rows.width(), set.width() - rest.len());
                        rest.resize_with(set.width(), Int::default);
                        rest[floor] -= divisor;
                        set.equalities.push(&rest);
                        rest = row::unit(set.width(), floor);
                    }
                    let mut value = row::zeros(rows.width());
                    add_parametric_part(&mut value, parameters, &Int::ONE, &rest);
                    rows.substitute(column, &value);
                    columns.retain(|j| *j != column);
                }
            }
            rows.truncate(r);
        }
        let n_columns = columns.len() - FIRST;
        columns.extend(parameters..rows.width());
        rows.keep_columns(&columns);
        Ok(Self { set, rows, n_unknowns, n_columns })
    }
}

/// Looks among the inequalities, which follow a row for each unknown, for `0 <= f + g * u < g`,
/// where `f` is of the parameters and `u` of the unknowns. That is how a set says
/// `u + floor(f / g) = 0`, and the equality is added, with the floor as a local of `set`. Cuts
/// would find the same value, but in many pieces once two such floors meet in one unknown.
fn pin_floor(
    rows: &mut Matrix,
    n_rows: &mut usize,
    n_unknowns: usize,
    set: &mut Conjunction,
) -> bool {
    let parameters = FIRST + n_unknowns;
    let narrow = (n_unknowns..rows.len()).find_map(|l| {
        let lower = &rows[l];
        let step = Some(row::gcd(&lower[FIRST..parameters])).filter(|step| *step > Int::ONE)?;
        let closes = |&u: &usize| {
            row::are_opposite(&lower[FIRST..], &rows[u][FIRST..])
                && &lower[CONSTANT] + &rows[u][CONSTANT] < step
        };
        (l + 1..rows.len()).find(closes).map(|u| (l, u, step))
    });
    let Some((l, u, step)) = narrow else { return false };
    let width = set.width();
    let floor = set.floor_row(&parametric_part(&rows[l], parameters), &step);
    rows.insert_columns(rows.width(), set.width() - width);
    let mut equality = row::unit(rows.width(), DENOMINATOR);
    for j in FIRST..parameters {
        equality[j] = rows[l][j].div_floor(&step);
    }
    add_parametric_part(&mut equality, parameters, &Int::ONE, &floor);
    // The floor's own bounds now say the lower one, and the upper one unless it is tighter.
    let is_whole = &rows[l][CONSTANT] + &rows[u][CONSTANT] + Int::ONE == step;
    rows.retain(|r, _| r != l && !(r == u && is_whole));
    *n_rows = rows.len();
    rows.push(&equality);
    true
}

impl Conjunction {
    /// The constraints that use no existential.
    pub(super) fn constraints_on_parameters(&self) -> Conjunction {
        let known = self.first_existential();
        let select = |rows: &Matrix| {
            let mut result = Matrix::with_capacity(known, rows.len());
            rows.iter()
                .filter(|row| row::is_zero(&row[known..]))
                .for_each(|row| result.push(&row[..known]));
            result
        };
        Self {
            n_vars: self.n_vars,
            equalities: select(&self.equalities),
            inequalities: select(&self.inequalities),
            definitions: select(&self.definitions),
        }
    }
}

/// The constant of a tableau's row, and its entries from column `parameters` on.
pub(super) fn parametric_part(row: &[Int], parameters: usize) -> Row {
    let mut result = row::copy(&row[parameters - 1..]);
    result[0] = row[CONSTANT].clone();
    result
}

pub(super) fn add_parametric_part(row: &mut [Int], parameters: usize, factor: &Int, part: &[Int]) {
    row[CONSTANT].add_product(factor, &part[0]);
    row::add_multiple(&mut row[parameters..], factor, &part[1..]);
}
