//! Counting the points of a conjunction, by Barvinok's algorithm with parameters.
//!
//! 1. Floors of the counted variables are counted too, since each has one value. Equalities are
//!    solved, and what is left is split into independent polytopes.
//! 2. By Brion's theorem, the generating function of a polytope is the sum of those of the cones at
//!    its vertices. `vertices` finds them, and the chambers: the sets of parameters within which
//!    the vertices stay the same.
//! 3. `cones` writes each cone as a signed sum of cones with one lattice point in each cell, and
//!    gives the share of each in the count, a polynomial in floors of the parameters.

mod cones;
mod vertices;

use super::unknowns::{Unknowns, parametric_part};
use super::{Conjunction, Positions};
use crate::presburger::arith::{Fraction, Int, Matrix, row};
use crate::presburger::solve::{FIRST, Solver};
use crate::presburger::{Aff, Budget, QPolynomial, Result};

/// A function of the inputs, on disjoint sets that have points, and zero elsewhere.
type Cases = Vec<(Conjunction, QPolynomial)>;

/// Functions of the first `n_inputs` variables whose product is the number of values of the others.
/// `piece` has no existentials, and finitely many points for each input.
pub(in crate::presburger) fn count_factors(
    piece: &Conjunction,
    n_params: usize,
    n_inputs: usize,
    budget: &Budget,
) -> Result<Vec<Cases>> {
    let problem = piece.hiding(n_inputs, piece.n_vars - n_inputs);
    problem.charge(budget)?;
    let Unknowns { set: mut context, rows: tableau, n_unknowns, n_columns } =
        Unknowns::of(&problem, budget)?;
    let mut rows = Matrix::new(context.width() + n_columns);
    for source in tableau.iter().skip(n_unknowns) {
        let mut row = parametric_part(source, FIRST + n_columns);
        let counted = &source[FIRST..FIRST + n_columns];
        if row::is_zero(counted) {
            context.inequalities.push(&row);
        } else {
            row.extend(counted.iter().cloned());
            row::tighten(&mut row);
            rows.push(&row);
        }
    }
    let mut whole = Polytope { context: &context, rows };
    let multiplier = whole.remove_slabs(budget)?;
    if !whole.remove_redundancies(budget)? {
        return Ok(vec![Vec::new()]);
    }
    let constant = context
        .clone()
        .simplified()
        .map(|set| (set, QPolynomial::from(&Aff::constant(multiplier))));
    let mut factors = vec![Vec::from_iter(constant)];
    for polytope in whole.independent_factors() {
        factors.push(polytope.count(n_params, budget)?);
    }
    Ok(factors)
}

/// A bounded polyhedron for each point of a context.
struct Polytope<'a> {
    context: &'a Conjunction,
    /// Inequalities over the columns of the context, and then the counted variables.
    rows: Matrix,
}

impl Polytope<'_> {
    /// The first column of a counted variable.
    fn first(&self) -> usize {
        self.context.width()
    }

    fn n_dims(&self) -> usize {
        self.rows.width() - self.first()
    }

    /// A solver over all columns, which has the rows after the context's own inequalities.
    fn solver(&self, budget: &Budget) -> Result<Option<Solver>> {
        let mut both = self.context.clone();
        both.insert_columns(self.first(), self.n_dims());
        both.inequalities.append(&self.rows);
        both.solver(budget)
    }

    /// Removes each direction that only a pair of opposite rows bounds, if every line along it has
    /// the same number of points between them, and returns the product of those numbers. The
    /// number of a tile goes this way when the points of the tile are counted too.
    fn remove_slabs(&mut self, budget: &Budget) -> Result<Int> {
        let mut product = Int::ONE;
        'again: loop {
            let (n_rows, width) = (self.rows.len(), self.rows.width());
            budget.charge(n_rows * n_rows)?;
            for (l, u) in (0..n_rows).flat_map(|u| (0..u).map(move |l| (l, u))) {
                if !row::are_opposite(&self.rows[l][1..], &self.rows[u][1..]) {
                    continue;
                }
                // Changes variables so that the other rows use as few of them as they can.
                budget.charge(n_rows * n_rows * width)?;
                let (mut rows, mut used) = (self.rows.clone(), self.first());
                for other in (0..n_rows).filter(|&r| r != l && r != u) {
                    if let Some(column) = rows.gather_gcd(other, used..width, |_, _, _| {}) {
                        rows.swap_columns(column, used);
                        used += 1;
                    }
                }
                let n_values = &rows[l][0] + &rows[u][0] + Int::ONE;
                if used + 1 == width
                    && n_values.is_positive()
                    && n_values.is_multiple_of(&rows[l][used].abs())
                {
                    product *= n_values.div_floor(&rows[l][used].abs());
                    rows.retain(|r, _| r != l && r != u);
                    rows.keep_columns(&Vec::from_iter(0..used));
                    self.rows = rows;
                    continue 'again;
                }
            }
            return Ok(product);
        }
    }

    /// Drops the rows that the others imply. Returns false if there is plainly no point.
    fn remove_redundancies(&mut self, budget: &Budget) -> Result<bool> {
        let Some(mut solver) = self.solver(budget)? else { return Ok(false) };
        let mut needed = Vec::new();
        for (k, row) in (self.context.inequalities.len()..).zip(self.rows.iter()) {
            solver.relax(k);
            needed.push(solver.may_allow(&row::violated(row), budget)?);
            if needed.last() == Some(&true) {
                solver.restore(k, budget)?;
            }
        }
        self.rows.retain(|r, _| needed[r]);
        Ok(true)
    }

    /// Polytopes over disjoint groups of its variables, of which it is the product.
    fn independent_factors(&self) -> Vec<Self> {
        let counted = self.first()..self.rows.width();
        let mut group: Positions = (0..counted.end).collect();
        for row in self.rows.iter() {
            let linked: Positions =
                counted.clone().filter(|&j| !row[j].is_zero()).map(|j| group[j]).collect();
            group.iter_mut().filter(|own| linked.contains(own)).for_each(|own| *own = linked[0]);
        }
        let factor = |leader: usize| {
            let columns: Positions =
                (0..counted.end).filter(|&j| j < counted.start || group[j] == leader).collect();
            let mut rows = self.rows.clone();
            rows.keep_columns(&columns);
            rows.retain(|_, row| !row::is_zero(&row[counted.start..]));
            Self { context: self.context, rows }
        };
        counted.clone().filter(|&j| group[j] == j).map(factor).collect()
    }

    fn count(&self, n_params: usize, budget: &Budget) -> Result<Cases> {
        let vertices = vertices::of(self, budget)?;
        let chambers = vertices::chambers(self.context, &vertices, budget)?;
        let mut cones = Vec::from_iter(vertices.iter().map(|_| Vec::new()));
        for &vertex in chambers.iter().flat_map(|chamber| &chamber.vertices) {
            if cones[vertex].is_empty() {
                cones[vertex] = cones::decompose(&vertices[vertex].normals, budget)?;
            }
        }
        let mut evaluator =
            cones::Evaluator::new(self.context, n_params, self.n_dims(), &cones, budget)?;
        let shares = vertices
            .iter()
            .zip(&cones)
            .map(|(vertex, cones)| evaluator.share(vertex, cones, budget));
        let shares = shares.collect::<Result<Vec<_>>>()?;
        let mut cases = Vec::new();
        for chamber in chambers {
            let mut count = QPolynomial::default();
            chamber.vertices.iter().try_for_each(|&vertex| {
                count.add_multiple(&Fraction::whole(Int::ONE), &shares[vertex], budget)
            })?;
            cases.push((chamber.domain, count));
        }
        Ok(cases)
    }
}
