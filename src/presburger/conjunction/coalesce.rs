//! Replacing pairs of conjunctions by one with the same integer points.
//!
//! For a pair, each constraint of one is valid for the other, or misses it by at most 1, or cuts
//! deeper. The candidate for their union has:
//!
//! - the valid constraints;
//! - each constraint that misses by 1, moved out by 1;
//! - the other's invalid constraints, turned about that moved constraint until they are valid.
//!
//! The candidate contains both by construction, and is taken only if an exact test shows that it
//! has no other integer point. The rules above therefore decide what is found, never what is true.

use super::Conjunction;
use crate::presburger::arith::row::{self, Row};
use crate::presburger::arith::{Int, Matrix};
use crate::presburger::solve::{Lattice, Solver};
use crate::presburger::{Budget, Result};
use smallvec::SmallVec;
use std::sync::Arc;

/// Fewer conjunctions with the same points, of which none is empty.
pub(in crate::presburger) fn coalesce(
    pieces: &[Arc<Conjunction>],
    budget: &Budget,
) -> Result<Vec<Conjunction>> {
    let mut done = Vec::<Candidate>::new();
    for piece in pieces {
        budget.charge(done.len())?;
        if done.iter().any(|other| piece.is_obviously_within(&other.set)) {
            continue;
        }
        let Some(mut current) = Candidate::tidied(Conjunction::clone(piece), budget)? else {
            continue;
        };
        let mut i = done.len();
        while i > 0 {
            i -= 1;
            let union = match fuse(&mut done[i], &mut current, budget)? {
                Fusion::Impossible => continue,
                Fusion::First => done.remove(i),
                Fusion::Second => {
                    done.remove(i);
                    continue;
                }
                Fusion::New(set) => {
                    done.remove(i);
                    Candidate::tidied(set, budget)?.expect("a union of points has a point")
                }
            };
            current = union;
            i = done.len();
        }
        done.push(current);
    }
    Ok(done.into_iter().filter_map(|candidate| candidate.set.simplified()).collect())
}

/// A conjunction that has an integer point.
struct Candidate {
    set: Conjunction,
    rows: Matrix,
    solver: Solver,
    point: Row,
    /// None where all equalities have unit coefficients, and steps are taken to be 1.
    lattice: Option<Lattice>,
}

enum Fusion {
    Impossible,
    First,
    Second,
    New(Conjunction),
}

/// How a constraint of one conjunction stands to the other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Valid,
    /// Its least value there is -1.
    Near,
    Cuts,
}

type Statuses = SmallVec<[Status; 32]>;

impl Candidate {
    fn tidied(mut set: Conjunction, budget: &Budget) -> Result<Option<Self>> {
        let Some(mut solver) = set.expose_flat_rows(budget)? else {
            return Ok(None);
        };
        let before = set.inequalities.len();
        set.drop_redundant(&mut solver, budget)?;
        if set.inequalities.len() < before && set.n_locals() > 0 {
            set.simplify();
            return Self::new(set, budget);
        }
        Self::with_solver(set, solver, budget)
    }

    fn new(set: Conjunction, budget: &Budget) -> Result<Option<Self>> {
        set.solver(budget)?.map_or(Ok(None), |solver| Self::with_solver(set, solver, budget))
    }

    fn with_solver(set: Conjunction, mut solver: Solver, budget: &Budget) -> Result<Option<Self>> {
        set.charge(budget)?;
        let is_coarse =
            set.equalities().flat_map(|row| &row[1..]).any(|a| !a.is_zero() && !a.is_unit());
        let lattice = if is_coarse { Lattice::of(&set.equalities) } else { None };
        Ok(solver.point(budget)?.map(|point| Self {
            rows: set.half_spaces(),
            set,
            solver,
            point,
            lattice,
        }))
    }

    /// Whether a constraint without locals keeps all of `other` more than one step away.
    fn is_far_from(&self, other: &mut Candidate, budget: &Budget) -> Result<bool> {
        let end = self.set.first_local();
        budget.charge(self.rows.len())?;
        for row in self.rows.iter().filter(|row| row::is_zero(&row[end..])).map(|row| &row[..end]) {
            let value = row::dot(row, &other.point);
            if value >= Int::MINUS_ONE {
                continue;
            }
            let step = self.step(row).max(other.step(row));
            if value < -&step && !other.solver.may_allow(&row::shifted(row, &step), budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How far apart the values of `row` are on the lattice of its equalities, and at least 1.
    fn step(&self, row: &[Int]) -> Int {
        self.lattice.as_ref().map_or(Int::ONE, |lattice| lattice.step(row).max(Int::ONE))
    }

    /// How each of `rows` stands to this conjunction.
    fn judge(&mut self, rows: &Matrix, budget: &Budget) -> Result<Statuses> {
        let status = |row: &[Int]| {
            if self.set.obvious_minimum(row).is_some_and(|least| !least.is_negative()) {
                return Ok(Status::Valid);
            }
            let value = row::dot(row, &self.point);
            let beyond = row::violated(row);
            // With floors, the rational points are too poor a guide to the integer ones.
            let mut allows = |row: &[Int]| {
                if self.set.n_locals() > 0 {
                    self.solver.allows(row, budget)
                } else {
                    self.solver.may_allow(row, budget)
                }
            };
            Ok(if !value.is_negative() && !allows(&beyond)? {
                Status::Valid
            } else if value >= Int::MINUS_ONE && !allows(&row::shifted(&beyond, &Int::MINUS_ONE))? {
                Status::Near
            } else {
                Status::Cuts
            })
        };
        rows.iter().map(status).collect()
    }

    /// Adds to `hull` each of `rows` plus the least positive multiple of `ridge` that makes it
    /// valid here, unless a coefficient would exceed `limit`. `ridge` is at least 1 here.
    fn wrap(
        &self,
        rows: &Matrix,
        ridge: &[Int],
        limit: &Int,
        hull: &mut Matrix,
        budget: &Budget,
    ) -> Result<()> {
        // The cone over the conjunction, cut where `ridge` is 1. Variable 0 scales the constants.
        let homogeneous =
            |row: &[Int]| -> Row { [Int::ZERO].into_iter().chain(row.iter().cloned()).collect() };
        let mut cone = self.set.with_undefined_locals();
        cone.insert_columns(0, 1);
        cone.inequalities.push(&row::unit(2, 1));
        let Some(mut cone) = Solver::with(&cone.equalities, &cone.inequalities, budget)? else {
            return Ok(());
        };
        if !cone.push_equality(&row::shifted(&homogeneous(ridge), &Int::MINUS_ONE), budget)? {
            return Ok(());
        }
        for row in rows.iter() {
            let least = cone.rational_minimum(&homogeneous(row), budget)?;
            let Some(least) = least.filter(|least| least.numerator.is_negative()) else {
                continue;
            };
            let mut turned = row::copy(row);
            row::combine(&mut turned, &least.denominator, &-&least.numerator, ridge);
            if row::tighten(&mut turned) && turned[1..].iter().all(|a| a.cmp_abs(limit).is_le()) {
                hull.push(&turned);
            }
        }
        Ok(())
    }
}

fn fuse(a: &mut Candidate, b: &mut Candidate, budget: &Budget) -> Result<Fusion> {
    if a.is_far_from(b, budget)? || b.is_far_from(a, budget)? {
        return Ok(Fusion::Impossible);
    }
    if a.set.definitions == b.set.definitions {
        return fuse_aligned(a, b, budget);
    }
    // Existentials can be paired in any way: each side may choose its own values for them.
    let (mut first, mut second) = (a.set.clone(), b.set.clone());
    let hidden = |set: &Conjunction| set.width() - set.first_existential();
    let n_hidden = hidden(&first).max(hidden(&second));
    for set in [&mut first, &mut second] {
        set.insert_columns(set.width(), n_hidden - hidden(set));
        set.expose_existentials();
    }
    let second = first.adopt(&second);
    let (Some(mut first), Some(mut second)) =
        (Candidate::new(first, budget)?, Candidate::new(second, budget)?)
    else {
        return Ok(Fusion::Impossible);
    };
    Ok(match fuse_aligned(&mut first, &mut second, budget)? {
        Fusion::New(set) => {
            set.hiding(a.set.n_vars, n_hidden).simplified().map_or(Fusion::Impossible, Fusion::New)
        }
        other => other,
    })
}

/// The same, for conjunctions that have the same columns.
fn fuse_aligned(a: &mut Candidate, b: &mut Candidate, budget: &Budget) -> Result<Fusion> {
    let all_valid = |statuses: &Statuses| statuses.iter().all(|&status| status == Status::Valid);
    let of_a = b.judge(&a.rows, budget)?;
    if all_valid(&of_a) {
        return Ok(Fusion::First);
    }
    let of_b = a.judge(&b.rows, budget)?;
    if all_valid(&of_b) {
        return Ok(Fusion::Second);
    }
    let mut hull = a.set.unconstrained();
    let (mut invalid, mut near) = (
        [Matrix::new(hull.width()), Matrix::new(hull.width())],
        SmallVec::<[(usize, Row); 4]>::new(),
    );
    for (side, (own, statuses)) in [(&*a, &of_a), (&*b, &of_b)].into_iter().enumerate() {
        for (row, status) in own.rows.iter().zip(statuses) {
            if *status == Status::Valid {
                hull.inequalities.push(row);
                continue;
            }
            invalid[side].push(row);
            if *status == Status::Near {
                near.push((side, row::shifted(row, &Int::ONE)));
            }
        }
    }
    near.iter().for_each(|(_, moved)| hull.inequalities.push(moved));
    if !is_exact(&hull, &invalid, budget)? {
        let before = hull.inequalities.len();
        let coefficients = a.rows.iter().chain(b.rows.iter()).flat_map(|row| &row[1..]);
        let limit = coefficients.max_by(|x, y| x.cmp_abs(y)).map_or(Int::ONE, Int::abs);
        for (side, ridge) in &near {
            let (own, other) = if *side == 0 { (&*a, &mut *b) } else { (&*b, &mut *a) };
            // Unless the other only just sticks out, or lies in the ridge, this seldom succeeds.
            if !(if *side == 0 { &of_a } else { &of_b }).contains(&Status::Cuts)
                || !other.solver.may_allow(&row::shifted(ridge, &Int::MINUS_ONE), budget)?
            {
                let mut rows = invalid[1 - side].clone();
                rows.retain(|_, row| !row::are_opposite(&row[1..], &ridge[1..]));
                if !rows.is_empty() {
                    own.wrap(&rows, ridge, &limit, &mut hull.inequalities, budget)?;
                }
            }
        }
        if hull.inequalities.len() == before || !is_exact(&hull, &invalid, budget)? {
            return Ok(Fusion::Impossible);
        }
    }
    Ok(hull.simplified().map_or(Fusion::Impossible, Fusion::New))
}

/// Whether no integer point of `hull` violates a row of each side.
fn is_exact(hull: &Conjunction, invalid: &[Matrix; 2], budget: &Budget) -> Result<bool> {
    let Some(mut solver) = hull.solver(budget)? else {
        return Ok(true);
    };
    let len = solver.len();
    for first in invalid[0].iter() {
        if solver.push(&row::violated(first), budget)? {
            for second in invalid[1].iter() {
                if !solver.implies(second, budget)? {
                    return Ok(false);
                }
            }
        }
        solver.truncate(len);
    }
    Ok(true)
}
