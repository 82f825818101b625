//! The vertices of a parametric polytope, and its chambers.
//!
//! Row `k` is thought of as moved out by `ε^(k + 1)`, for a tiny `ε`. That changes no integer
//! point, and afterwards just as many rows meet in each vertex as there are dimensions, whatever
//! integers the parameters are. So no cone needs triangulating, a flat polytope is no special case,
//! and the chambers do not share their walls.

use super::Polytope;
use crate::presburger::arith::{Int, Matrix, row};
use crate::presburger::conjunction::{Conjunction, Positions, subtract_all};
use crate::presburger::solve::Solver;
use crate::presburger::{Budget, Result};
use std::collections::BTreeMap;

/// The point where `normals * x + offsets = 0`.
pub(super) struct Vertex {
    pub normals: Matrix,
    /// Over the columns of the context.
    pub offsets: Matrix,
    /// The inverse of `normals`, times `index`. Its columns are the edges that leave the vertex.
    pub inverse: Matrix,
    pub index: Int,
    /// The inequalities on the context under which the point satisfies the other rows.
    conditions: Matrix,
}

/// The parameters for which the polytope has just these vertices.
pub(super) struct Chamber {
    pub domain: Conjunction,
    pub vertices: Vec<usize>,
}

/// All points that may be a vertex for some parameters.
pub(super) fn of(polytope: &Polytope, budget: &Budget) -> Result<Vec<Vertex>> {
    let Some(solver) = polytope.solver(budget)? else { return Ok(Vec::new()) };
    let (n_rows, width) = (polytope.rows.len(), polytope.rows.width());
    budget.charge(n_rows * (width + n_rows))?;
    let mut moved = polytope.rows.clone();
    moved.insert_columns(width, n_rows);
    (0..n_rows).for_each(|k| moved[k][width + k] = Int::ONE);
    let mut search = Search { polytope, solver, basis: Positions::new(), found: Vec::new() };
    search.extend(&moved, budget)?;
    Ok(search.found)
}

/// Goes through the faces, making one row after another tight.
struct Search<'a> {
    polytope: &'a Polytope<'a>,
    solver: Solver,
    /// The tight rows, in order.
    basis: Positions,
    found: Vec<Vertex>,
}

impl Search<'_> {
    /// `rows` has a last column for each power of `ε`, and the tight rows eliminated from it.
    fn extend(&mut self, rows: &Matrix, budget: &Budget) -> Result<()> {
        let counted = self.polytope.first()..self.polytope.rows.width();
        let missing = counted.len() - self.basis.len();
        if missing == 0 {
            return self.record(rows, budget);
        }
        let len = self.solver.len();
        for k in
            self.basis.last().map_or(0, |last| last + 1)..(rows.len() + 1).saturating_sub(missing)
        {
            let Some(column) = counted.clone().find(|&j| !rows[k][j].is_zero()) else { continue };
            if self.solver.push(&row::negated(&self.polytope.rows[k]), budget)? {
                budget.charge(rows.len() * rows.width() * rows[k][column].words().pow(2))?;
                let mut rest = rows.clone();
                rest.eliminate(&rows[k], column);
                rest.iter_mut().for_each(row::reduce);
                self.basis.push(k);
                self.extend(&rest, budget)?;
                self.basis.pop();
            }
            self.solver.truncate(len);
        }
        Ok(())
    }

    fn record(&mut self, rows: &Matrix, budget: &Budget) -> Result<()> {
        let (first, n_dims) = (self.polytope.first(), self.polytope.n_dims());
        let mut conditions = Matrix::new(first);
        for row in rows.iter() {
            // Where the rest is zero, the lowest power of `ε` decides.
            let is_strict =
                row[first..].iter().find(|a| !a.is_zero()).is_some_and(Int::is_negative);
            let mut condition = row::shifted(&row[..first], &-Int::from(usize::from(is_strict)));
            if row::tighten(&mut condition) {
                conditions.push(&condition);
            } else if condition[0].is_negative() {
                return Ok(());
            }
        }
        budget.charge(64 + n_dims.pow(3))?;
        let (mut normals, mut offsets) = (Matrix::new(n_dims), Matrix::new(first));
        for &k in &self.basis {
            offsets.push(&self.polytope.rows[k][..first]);
            normals.push(&self.polytope.rows[k][first..]);
        }
        let (inverse, index) = normals.scaled_inverse();
        self.found.push(Vertex { normals, offsets, inverse, index, conditions });
        Ok(())
    }
}

impl Vertex {
    /// Whether it is the lexicographic minimum wherever it is a vertex.
    fn is_least(&self) -> bool {
        let leads_up = |j: usize| {
            self.inverse
                .iter()
                .map(|row| &row[j])
                .find(|a| !a.is_zero())
                .is_some_and(Int::is_positive)
        };
        (0..self.inverse.width()).all(leads_up)
    }
}

/// The chambers that have an integer point.
///
/// The cones at the vertices of a polytope leave no room for another, so the chamber of a point is
/// where all its vertices are still vertices. Each chamber has one least vertex, and the search
/// samples the parameters of each such vertex until chambers cover them.
pub(super) fn chambers(
    context: &Conjunction,
    vertices: &[Vertex],
    budget: &Budget,
) -> Result<Vec<Chamber>> {
    let where_all = |members: &[usize]| {
        let mut domain = context.clone();
        members.iter().for_each(|&k| domain.inequalities.append(&vertices[k].conditions));
        domain.charge(budget)?;
        domain.simplify();
        domain.remove_redundancies(budget).map(|()| domain)
    };
    let mut found = BTreeMap::<Vec<usize>, Conjunction>::new();
    for least in (0..vertices.len()).filter(|&k| vertices[k].is_least()) {
        let mut open = vec![where_all(&[least])?];
        while let Some(region) = open.pop() {
            let Some(vars) = region.sample(budget)? else { continue };
            budget.charge(4 * vertices.len())?;
            let point = context.with_floors(&vars);
            let holds = |&k: &usize| {
                vertices[k].conditions.iter().all(|row| !row::dot(row, &point).is_negative())
            };
            let members = Vec::from_iter((0..vertices.len()).filter(holds));
            if !found.contains_key(&members) {
                found.insert(members.clone(), where_all(&members)?);
            }
            open.extend(subtract_all(&region, &[&found[&members]], budget)?);
        }
    }
    let chamber = |(vertices, mut domain): (Vec<usize>, Conjunction)| {
        domain.expose_flat_rows(budget).map(|_| Chamber { domain, vertices })
    };
    found.into_iter().map(chamber).collect()
}
