//! Convex hulls, by the double description method.
//!
//! A polyhedron is the section at `t = 1` of a cone of points `[t | x]`. A cone is both the points
//! that satisfy some constraints and the sums of some lines and rays, and the hull of a union has
//! the lines and rays of all its parts. The constraints of a cone are in turn the lines and rays of
//! its dual, so one routine converts in both directions.

use super::Conjunction;
use super::hull::with_strides;
use crate::presburger::arith::row::{self, Row};
use crate::presburger::arith::{Int, Matrix};
use crate::presburger::{Budget, Extremum, Result};

/// Rows that count in both signs, and rows that count in one: lines and rays, or else equalities
/// and inequalities.
struct Description {
    two_sided: Matrix,
    one_sided: Matrix,
}

struct Ray {
    direction: Row,
    /// A bit for each constraint so far, set if it is zero on the ray.
    tight: Vec<u64>,
}

impl Ray {
    fn mark(&mut self, constraint: usize) {
        self.tight[constraint / 64] |= 1 << (constraint % 64);
    }
}

impl Description {
    fn new(width: usize) -> Self {
        Self { two_sided: Matrix::new(width), one_sided: Matrix::new(width) }
    }

    /// The least description of the other kind. It starts from the whole space, and cuts that by
    /// one constraint after another.
    fn dual(&self, budget: &Budget) -> Result<Description> {
        let width = self.one_sided.width();
        let halves = self.two_sided.iter().flat_map(|row| [row::copy(row), row::negated(row)]);
        let constraints = Vec::from_iter(halves.chain(self.one_sided.iter().map(row::copy)));
        budget.charge(width * width)?;
        let mut lines = Vec::from_iter((0..width).map(|column| row::unit(width, column)));
        let mut rays = Vec::<Ray>::new();
        for (k, constraint) in constraints.iter().enumerate() {
            budget.charge((lines.len() + rays.len()) * width)?;
            let Some(crossing) =
                lines.iter().position(|line| !row::dot(constraint, line).is_zero())
            else {
                rays = cut(rays, constraint, k, width - lines.len(), budget)?;
                continue;
            };
            // Half of that line is left, and everything else slides along it onto the boundary.
            let mut direction = lines.swap_remove(crossing);
            if row::dot(constraint, &direction).is_negative() {
                row::negate(&mut direction);
            }
            for other in lines.iter_mut().chain(rays.iter_mut().map(|ray| &mut ray.direction)) {
                *other = on_boundary(constraint, &direction, other);
            }
            rays.iter_mut().for_each(|ray| ray.mark(k));
            let mut ray = Ray { direction, tight: vec![0; constraints.len().div_ceil(64)] };
            (0..k).for_each(|earlier| ray.mark(earlier));
            rays.push(ray);
        }
        let mut result = Description::new(width);
        lines.iter().for_each(|line| result.two_sided.push(line));
        rays.iter().for_each(|ray| result.one_sided.push(&ray.direction));
        Ok(result)
    }

    fn into_conjunction(self) -> Conjunction {
        let everything = Conjunction::universe(self.one_sided.width() - 1);
        Conjunction { equalities: self.two_sided, inequalities: self.one_sided, ..everything }
    }
}

/// A positive multiple of `other`, plus the multiple of `inside` that makes `constraint` zero.
fn on_boundary(constraint: &[Int], inside: &[Int], other: &[Int]) -> Row {
    let mut result = row::copy(other);
    row::combine(&mut result, &row::dot(constraint, inside), &-row::dot(constraint, other), inside);
    row::reduce(&mut result);
    result
}

/// The rays that satisfy constraint number `k`, and a new one wherever it crosses the face between
/// two neighbours. Two rays are neighbours if no third is tight wherever both are.
fn cut(
    rays: Vec<Ray>,
    constraint: &[Int],
    k: usize,
    rank: usize,
    budget: &Budget,
) -> Result<Vec<Ray>> {
    let values = Vec::from_iter(rays.iter().map(|ray| row::dot(constraint, &ray.direction)));
    let side = |test: fn(&Int) -> bool| {
        Vec::from_iter(rays.iter().zip(&values).filter(|(_, value)| test(value)))
    };
    let (inside, outside) = (side(Int::is_positive), side(Int::is_negative));
    let mut result = Vec::new();
    for (a, value) in inside {
        budget.charge(outside.len() * 2 * a.tight.len())?;
        for (b, _) in &outside {
            let tight = Vec::from_iter(a.tight.iter().zip(&b.tight).map(|(a, b)| a & b));
            if tight.iter().map(|bits| bits.count_ones() as usize).sum::<usize>() + 2 < rank {
                continue;
            }
            budget.charge(
                rays.len() * tight.len() / 4 + 4 * constraint.len() * value.words().pow(2),
            )?;
            let shares =
                |ray: &&Ray| tight.iter().zip(&ray.tight).all(|(both, own)| both & !own == 0);
            if rays.iter().filter(shares).nth(2).is_none() {
                let mut ray =
                    Ray { direction: on_boundary(constraint, &a.direction, &b.direction), tight };
                ray.mark(k);
                result.push(ray);
            }
        }
    }
    for (mut ray, value) in rays.into_iter().zip(&values).filter(|(_, value)| !value.is_negative())
    {
        if value.is_zero() {
            ray.mark(k);
        }
        result.push(ray);
    }
    Ok(result)
}

/// The pieces that have an integer point, without their locals.
fn shadows(pieces: &[&Conjunction], budget: &Budget) -> Result<Vec<Conjunction>> {
    let mut result = Vec::new();
    for &piece in pieces {
        let mut shadow = piece.clone();
        shadow.detect_equalities(budget)?;
        let solver = if shadow.n_locals() > 0 { shadow.solver(budget)? } else { None };
        shadow.remove_locals(budget)?;
        // The shadow of a stride ends up to a whole step too far out.
        if let Some(mut solver) = solver {
            for row in shadow.inequalities.iter_mut() {
                if let Extremum::Value(least) = solver.minimum(row, budget)? {
                    row[0] -= least;
                }
            }
        }
        result.extend(shadow.simplified());
    }
    Ok(result)
}

fn generators(polyhedra: Vec<Conjunction>, n_vars: usize, budget: &Budget) -> Result<Description> {
    let mut all = Description::new(1 + n_vars);
    for Conjunction { equalities, inequalities, .. } in polyhedra {
        let mut cone = Description { two_sided: equalities, one_sided: Matrix::new(1 + n_vars) };
        cone.one_sided.push(&[Int::ONE]);
        cone.one_sided.append(&inequalities);
        let own = cone.dual(budget)?;
        all.two_sided.append(&own.two_sided);
        all.one_sided.append(&own.one_sided);
    }
    Ok(all)
}

/// The least closed polyhedron around the pieces. `None` if there are no points.
pub(in crate::presburger) fn polyhedral_hull(
    pieces: &[&Conjunction],
    budget: &Budget,
) -> Result<Option<Conjunction>> {
    let mut shadows = shadows(pieces, budget)?;
    if shadows.len() <= 1 {
        shadows.iter_mut().try_for_each(|only| only.remove_redundancies(budget))?;
        return Ok(shadows.pop());
    }
    Ok(generators(shadows, pieces[0].n_vars, budget)?.dual(budget)?.into_conjunction().simplified())
}

/// The same, with their common strides.
pub(in crate::presburger) fn convex_hull(
    pieces: &[&Conjunction],
    budget: &Budget,
) -> Result<Option<Conjunction>> {
    polyhedral_hull(pieces, budget)?.map_or(Ok(None), |hull| with_strides(hull, pieces, budget))
}

/// The rows `[constant | variables]` of the inequalities that hold on the polyhedral hull.
pub(in crate::presburger) fn valid_constraints(
    pieces: &[&Conjunction],
    n_vars: usize,
    budget: &Budget,
) -> Result<Conjunction> {
    let mut result = generators(shadows(pieces, budget)?, n_vars, budget)?.into_conjunction();
    result.insert_columns(0, 1);
    result.n_vars += 1;
    result.remove_redundancies(budget)?;
    Ok(result)
}
