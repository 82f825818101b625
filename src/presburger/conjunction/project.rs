//! Removing variables: exactly, rationally, or by turning existentials into floors.

use super::slicing::{Method, Plan, by_either_method, solve_or_divide};
use super::{Conjunction, Positions};
use crate::presburger::arith::{Int, Matrix, row};
use crate::presburger::{Budget, Result};
use smallvec::SmallVec;

/// The inequalities that bound one column.
struct Bounds {
    column: usize,
    lower: SmallVec<[usize; 8]>,
    upper: SmallVec<[usize; 8]>,
}

impl Bounds {
    fn of(rows: &Matrix, column: usize) -> Self {
        let mut result = Self { column, lower: SmallVec::new(), upper: SmallVec::new() };
        for (i, row) in rows.iter().enumerate() {
            if row[column].is_positive() {
                result.lower.push(i);
            } else if row[column].is_negative() {
                result.upper.push(i);
            }
        }
        result
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.lower.iter().flat_map(|&l| self.upper.iter().map(move |&u| (l, u)))
    }

    /// How many more rows there are after elimination.
    fn growth(&self) -> isize {
        (self.lower.len() * self.upper.len()) as isize
            - (self.lower.len() + self.upper.len()) as isize
    }

    /// Whether an integer lies between the bounds wherever a rational does: for each pair, the
    /// dark shadow is the real shadow.
    fn is_exact(&self, rows: &Matrix) -> bool {
        self.pairs().all(|(l, u)| {
            let (a, b) = (&rows[l][self.column], &rows[u][self.column]);
            if a.is_unit() || b.is_unit() {
                return true;
            }
            let mut shadow = row::copy(&rows[l]);
            row::combine(&mut shadow, &-b, a, &rows[u]);
            let slack = (a - Int::ONE) * (-b - Int::ONE);
            let common = row::gcd(&shadow[1..]);
            if common.is_zero() {
                shadow[0] >= slack
            } else {
                shadow[0].mod_floor(&common) >= slack
            }
        })
    }

    /// Fourier-Motzkin elimination.
    fn eliminate(&self, rows: &mut Matrix) {
        for (l, u) in self.pairs() {
            rows.push_zeros();
            let (new, lower) = rows.pair(rows.len() - 1, l);
            new.clone_from_slice(lower);
            let (new, upper) = rows.pair(rows.len() - 1, u);
            row::eliminate(new, upper, self.column);
        }
        rows.retain(|_, row| row[self.column].is_zero());
    }
}

impl Conjunction {
    /// Eliminates the existentials that cost no rows, or else defines one whose bounds leave it at
    /// most one value. Returns whether anything changed.
    pub(super) fn resolve_existentials(&mut self) -> bool {
        let mut changed = false;
        for column in (self.first_existential()..self.width()).rev() {
            let bounds = Bounds::of(&self.inequalities, column);
            let is_used = !(bounds.lower.is_empty() && bounds.upper.is_empty());
            if is_used && bounds.growth() <= 0 && bounds.is_exact(&self.inequalities) {
                bounds.eliminate(&mut self.inequalities);
                changed = true;
            }
        }
        changed
            || (self.first_existential()..self.width())
                .any(|column| self.define_from_bounds(column))
    }

    /// Whether `row` uses no existential but the one in `column`.
    fn is_only_existential(&self, row: &[Int], column: usize) -> bool {
        (self.first_existential()..self.width()).all(|j| j == column || row[j].is_zero())
    }

    fn define_from_bounds(&mut self, column: usize) -> bool {
        let rows = &self.inequalities;
        let narrow = Bounds::of(rows, column).pairs().find(|&(l, u)| {
            let (lower, upper) = (&rows[l], &rows[u]);
            row::are_opposite(&lower[1..], &upper[1..])
                && &lower[0] + &upper[0] < lower[column]
                && self.is_only_existential(lower, column)
        });
        let Some((_, u)) = narrow else { return false };
        let column = self.claim_definition(column);
        let k = self.definitions.len() - 1;
        self.definitions[k].clone_from_slice(&self.inequalities[u]);
        self.definitions[k][column] = -&self.inequalities[u][column];
        true
    }

    /// Simplifies, and goes on to eliminate the existentials for which that is exact.
    pub(in crate::presburger) fn projected(mut self, budget: &Budget) -> Result<Option<Self>> {
        loop {
            self.charge(budget)?;
            let Some(simple) = self.simplified() else {
                return Ok(None);
            };
            self = simple;
            let existentials = self.first_existential()..self.width();
            let all = existentials.map(|column| Bounds::of(&self.inequalities, column));
            let cheapest =
                all.filter(|bounds| bounds.is_exact(&self.inequalities)).min_by_key(Bounds::growth);
            let Some(bounds) = cheapest else {
                return Ok(Some(self));
            };
            self.eliminate_bounds(&bounds, budget)?;
        }
    }

    /// Fourier-Motzkin elimination, kept from snowballing.
    fn eliminate_bounds(&mut self, bounds: &Bounds, budget: &Budget) -> Result<()> {
        let n_new = bounds.lower.len() * bounds.upper.len();
        budget.charge(n_new.saturating_mul(self.width() + n_new / 16))?;
        bounds.eliminate(&mut self.inequalities);
        if bounds.growth() > 2 && self.inequalities.len() > 2 * self.width() {
            self.simplify();
            self.remove_redundancies(budget)?;
        }
        Ok(())
    }

    /// The same points without `n` variables from `first`, which become existentials.
    pub(super) fn hiding(&self, first: usize, n: usize) -> Conjunction {
        let kept = self.n_vars - n;
        let position: Positions = (0..first).chain(kept..self.n_vars).chain(first..kept).collect();
        Self::assemble(kept, n, &[(self, &position)])
    }

    /// For variables `[parameters | x | y]` with `n` in each tuple, the values of `y - x`. Not
    /// simplified.
    pub(in crate::presburger) fn differences(&self, n_params: usize, n: usize) -> Conjunction {
        let mut shifted = self.clone();
        for matrix in shifted.matrices_mut() {
            for row in matrix.iter_mut() {
                let (x, y) = row[1 + n_params..].split_at_mut(n);
                row::add_multiple(x, &Int::ONE, y);
            }
        }
        shifted.hiding(n_params, n)
    }

    /// Removes `n` variables from `first`, exactly. Existentials may take their place.
    pub(crate) fn project_out(&mut self, first: usize, n: usize, budget: &Budget) -> Result<()> {
        *self = self
            .hiding(first, n)
            .projected(budget)?
            .unwrap_or_else(|| Self::empty(self.n_vars - n));
        Ok(())
    }

    /// Removes all locals, giving a superset.
    pub(crate) fn remove_locals(&mut self, budget: &Budget) -> Result<()> {
        if self.n_locals() > 0 {
            *self = self.with_undefined_locals().without_existentials(budget)?;
        }
        Ok(())
    }

    /// The same points, with the definitions spelled out as inequalities.
    pub(super) fn with_undefined_locals(&self) -> Conjunction {
        let mut result = self.clone();
        for k in (0..self.definitions.len()).filter(|&k| !self.is_stride(k)) {
            self.local_bounds(k).iter().for_each(|bound| result.inequalities.push(bound));
        }
        result.definitions.truncate(0);
        result
    }

    /// The same constraints, with the locals as last variables.
    pub(in crate::presburger) fn lifted(&self) -> Conjunction {
        let mut result = self.with_undefined_locals();
        result.expose_existentials();
        result
    }

    /// Makes the existentials the last variables.
    pub(super) fn expose_existentials(&mut self) {
        let (first_local, count) = (self.first_local(), self.width() - self.first_existential());
        if !self.definitions.is_empty() {
            for matrix in self.matrices_mut() {
                matrix.iter_mut().for_each(|row| row[first_local..].rotate_right(count));
            }
        }
        self.n_vars += count;
    }

    /// The rational shadow of the existentials.
    fn without_existentials(mut self, budget: &Budget) -> Result<Conjunction> {
        let n_vars = self.n_vars;
        self.charge(budget)?;
        // As variables, simplification does not turn them into floors.
        self.expose_existentials();
        let exposed = 1 + n_vars..self.first_local();
        loop {
            let in_equality = exposed.clone().rev().find_map(|column| {
                let users =
                    (0..self.equalities.len()).filter(|&r| !self.equalities[r][column].is_zero());
                users
                    .min_by(|&a, &b| {
                        self.equalities[a][column].cmp_abs(&self.equalities[b][column])
                    })
                    .map(|r| (r, column))
            });
            if let Some((r, column)) = in_equality {
                let pivot = row::copy(&self.equalities[r]);
                self.equalities.swap_remove(r);
                self.matrices_mut()
                    .into_iter()
                    .for_each(|matrix| _ = matrix.eliminate(&pivot, column));
                continue;
            }
            // A definition can have come to use one, as the pivot of an equality or as a stride.
            if exposed.clone().any(|column| self.definitions.uses(column)) {
                return self.hiding(n_vars, exposed.len()).without_existentials(budget);
            }
            let all = exposed.clone().map(|column| Bounds::of(&self.inequalities, column));
            let used = all.filter(|bounds| !(bounds.lower.is_empty() && bounds.upper.is_empty()));
            let Some(bounds) = used.min_by_key(Bounds::growth) else {
                break;
            };
            self.eliminate_bounds(&bounds, budget)?;
            if bounds.growth() > 0 {
                self.simplify();
            }
        }
        let columns: Positions = (0..exposed.start).chain(exposed.end..self.width()).collect();
        self.matrices_mut().into_iter().for_each(|matrix| matrix.keep_columns(&columns));
        self.n_vars = n_vars;
        self.simplify();
        Ok(self)
    }

    /// Conjunctions with the same points and no existentials.
    pub(crate) fn compute_divs(&self, budget: &Budget) -> Result<Vec<Conjunction>> {
        if !self.has_existentials() {
            return Ok(vec![self.clone()]);
        }
        by_either_method(budget, |method, budget| self.compute_divs_by(method, budget))
    }

    fn compute_divs_by(&self, method: Method, budget: &Budget) -> Result<Vec<Conjunction>> {
        let mut rest = self.clone();
        loop {
            let Some(simple) = rest.projected(budget)? else {
                return Ok(Vec::new());
            };
            rest = simple;
            if rest.has_existentials() {
                let before = rest.inequalities.len();
                rest.remove_redundancies(budget)?;
                if rest.inequalities.len() < before {
                    continue;
                }
            }
            if !rest.has_existentials() {
                return Ok(vec![rest]);
            }
            let mut existentials = rest.first_existential()..rest.width();
            let stands_alone = |&column: &usize| {
                rest.inequalities()
                    .all(|row| row[column].is_zero() || rest.is_only_existential(row, column))
            };
            match existentials.find(stands_alone) {
                Some(column) => rest.eliminate_with_floors(column, budget)?,
                None => break,
            }
        }
        match solve_or_divide(&rest, rest.n_vars, method, false, budget)? {
            Plan::Solved(solutions) => Ok(solutions
                .into_iter()
                .filter_map(|solution| solution.context.simplified())
                .collect()),
            Plan::Slices(slices) => Ok(slices
                .iter()
                .map(|slice| slice.compute_divs_by(method, budget))
                .collect::<Result<Vec<_>>>()?
                .concat()),
            Plan::Unbounded(_) | Plan::Layers(..) => unreachable!("there are no outputs"),
        }
    }

    /// Eliminates an existential that shares no row with another. There is a value for it exactly
    /// when the floor of each upper bound satisfies each lower bound, so no case split is needed.
    fn eliminate_with_floors(&mut self, column: usize, budget: &Budget) -> Result<()> {
        let mut rows = self.inequalities.clone();
        rows.retain(|_, row| !row[column].is_zero());
        self.inequalities.retain(|_, row| row[column].is_zero());
        let n_floors = |positive| {
            rows.iter()
                .filter(|row| row[column].is_positive() == positive && !row[column].is_unit())
                .count()
        };
        if n_floors(true) < n_floors(false) {
            rows.iter_mut().for_each(|row| row[column] = -&row[column]);
        }
        let (bounds, known) = (Bounds::of(&rows, column), self.first_existential());
        budget.charge(bounds.lower.len() * bounds.upper.len() * self.width())?;
        for (l, u) in bounds.pairs() {
            let (lower, upper) = (&rows[l], &rows[u]);
            let mut new = row::copy(lower);
            if lower[column].is_unit() || upper[column].is_unit() {
                row::eliminate(&mut new, upper, column);
                new.truncate(known);
            } else {
                let floor = self.floor_column(&upper[..known], &-&upper[column]);
                new.truncate(known);
                new.resize_with(self.first_existential(), Int::default);
                new[floor] += &lower[column];
            }
            self.inequalities.push(&new);
        }
        Ok(())
    }
}
