//! Differences and inclusion.
//!
//! `A \ (c1 and c2 and ...)` is the disjoint union of `A and not c1`, `A and c1 and not c2`, and so
//! on. Subtracting a union repeats this on each part, depth first, on one solver that gains and
//! loses inequalities. The subtrahends have no existentials, so their locals can be shared.

use super::Conjunction;
use crate::presburger::arith::{Int, Matrix, row};
use crate::presburger::solve::Solver;
use crate::presburger::{Budget, Result};
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// How many locals of subtrahends one solver takes on. Each makes its integer tests harder, so the
/// remaining subtrahends wait for a fresh solver for each part.
const SHARED_LOCALS: usize = 2;

/// The parts of `minuend` outside all `subtrahends`, which have no existentials. They are disjoint
/// and none is empty.
pub(in crate::presburger) fn subtract_all(
    minuend: &Conjunction,
    subtrahends: &[&Conjunction],
    budget: &Budget,
) -> Result<Vec<Conjunction>> {
    let mut parts = Vec::new();
    _ = difference(minuend, subtrahends, Some(&mut parts), budget)?;
    Ok(parts)
}

/// Whether every point of `piece` lies in one of `cover`, which have no existentials.
pub(in crate::presburger) fn is_covered(
    piece: &Conjunction,
    cover: &[&Conjunction],
    budget: &Budget,
) -> Result<bool> {
    Ok(difference(piece, cover, None, budget)?.is_continue())
}

/// Collects the parts of a difference, or breaks at the first if there is nowhere to put them.
fn difference(
    minuend: &Conjunction,
    subtrahends: &[&Conjunction],
    mut parts: Option<&mut Vec<Conjunction>>,
    budget: &Budget,
) -> Result<ControlFlow<()>> {
    budget.charge(subtrahends.len())?;
    if subtrahends.iter().any(|other| minuend.is_obviously_within(other)) {
        return Ok(ControlFlow::Continue(()));
    }
    let mut pending = SmallVec::<[(Conjunction, usize); 2]>::new();
    pending.push((minuend.clone(), 0));
    while let Some((mut base, mut next)) = pending.pop() {
        let mut batch = Vec::new();
        let limit = base.n_locals() + SHARED_LOCALS;
        while next < subtrahends.len() && base.n_locals() < limit {
            let other = subtrahends[next];
            next += 1;
            budget.charge(other.inequalities.len() + 1)?;
            if !base.is_obviously_apart(other) {
                batch.push(if other.n_locals() == 0 {
                    other.half_spaces()
                } else {
                    base.adopt(other).half_spaces()
                });
            }
        }
        let Some(solver) = base.nonempty_solver(budget)? else {
            continue;
        };
        // Rows made before the last local was adopted are short, which is as good as padded.
        let mut walk = Walk { solver, path: Matrix::new(base.width()), minimal: parts.is_some() };
        let flow = walk.run(&batch, budget, |path| {
            if next == subtrahends.len() && parts.is_none() {
                return Ok(ControlFlow::Break(()));
            }
            let mut part = base.clone();
            part.inequalities.append(path);
            part.charge(budget)?;
            match (&mut parts, part.simplified()) {
                (Some(parts), part) if next == subtrahends.len() => parts.extend(part),
                (_, part) => pending.extend(part.map(|part| (part, next))),
            }
            Ok(ControlFlow::Continue(()))
        })?;
        if flow.is_break() {
            return Ok(flow);
        }
    }
    Ok(ControlFlow::Continue(()))
}

struct Walk {
    solver: Solver,
    /// The inequalities that the solver has beyond the minuend's.
    path: Matrix,
    /// Whether to work for fewer parts.
    minimal: bool,
}

/// One subtrahend that is being taken apart.
struct Level {
    subtrahend: usize,
    /// Its rows that are still to be negated, the next one last.
    cutting: SmallVec<[usize; 16]>,
    /// The length of the path before the negated row, and which row that was.
    negated: Option<(usize, usize)>,
}

impl Walk {
    fn push(&mut self, row: &[Int], budget: &Budget) -> Result<bool> {
        let feasible = self.solver.push(row, budget)?;
        if feasible {
            self.path.push(row);
        }
        Ok(feasible)
    }

    fn truncate(&mut self, len: usize) {
        self.solver.truncate(self.solver.len() + len - self.path.len());
        self.path.truncate(len);
    }

    /// Calls `found` with the path to each part that lies outside all `subtrahends`.
    fn run(
        &mut self,
        subtrahends: &[Matrix],
        budget: &Budget,
        mut found: impl FnMut(&Matrix) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let mut levels = SmallVec::<[Level; 4]>::new();
        let mut descend_from = Some(0);
        loop {
            if let Some(first) = descend_from.take() {
                match self.first_overlap(subtrahends, first, budget)? {
                    Some(level) => levels.push(level),
                    None if found(&self.path)?.is_break() => return Ok(ControlFlow::Break(())),
                    None => {}
                }
            }
            let Some(level) = levels.last_mut() else {
                return Ok(ControlFlow::Continue(()));
            };
            let rows = &subtrahends[level.subtrahend];
            if let Some((len, r)) = level.negated.take() {
                self.truncate(len);
                if !level.cutting.is_empty() {
                    self.push(&rows[r], budget)?;
                }
            }
            let Some(r) = level.cutting.pop() else {
                levels.pop();
                continue;
            };
            let len = self.path.len();
            budget.charge(2)?;
            if self.push(&row::violated(&rows[r]), budget)? && self.solver.has_point(budget)? {
                level.negated = Some((len, r));
                descend_from = Some(level.subtrahend + 1);
            } else {
                self.truncate(len);
            }
        }
    }

    /// The first subtrahend from `first` on that has a point of the current part.
    fn first_overlap(
        &mut self,
        subtrahends: &[Matrix],
        first: usize,
        budget: &Budget,
    ) -> Result<Option<Level>> {
        let len = self.solver.len();
        for (subtrahend, rows) in subtrahends.iter().enumerate().skip(first) {
            budget.charge(rows.len())?;
            let overlaps =
                self.solver.push_all(rows.iter(), budget)? && self.solver.has_point(budget)?;
            let mut cutting = SmallVec::new();
            for r in (0..rows.len()).rev().filter(|_| overlaps) {
                if self.minimal {
                    self.solver.relax(len + r);
                    if !self.solver.may_allow(&row::violated(&rows[r]), budget)? {
                        continue;
                    }
                    self.solver.restore(len + r, budget)?;
                }
                cutting.push(r);
            }
            self.solver.truncate(len);
            if overlaps {
                return Ok(Some(Level { subtrahend, cutting, negated: None }));
            }
        }
        Ok(None)
    }
}

impl Conjunction {
    /// The least value that a parallel constraint allows `row`, which may be short.
    pub(super) fn obvious_minimum(&self, row: &[Int]) -> Option<Int> {
        let Some(last) = row::last_variable(row) else {
            return Some(row[0].clone());
        };
        let is_same = |own: &[Int]| {
            own[last] == row[last] && own[1..last] == row[1..last] && row::is_zero(&own[last + 1..])
        };
        if let Some(own) = self.equalities().chain(self.inequalities()).find(|own| is_same(own)) {
            return Some(&row[0] - &own[0]);
        }
        let is_opposite = |own: &[Int]| {
            own[last].is_opposite(&row[last])
                && row::are_opposite(&own[1..last], &row[1..last])
                && row::is_zero(&own[last + 1..])
        };
        self.equalities().find(|own| is_opposite(own)).map(|own| &row[0] + &own[0])
    }

    /// Whether each constraint of `other` is here too, or a tighter one is.
    pub(in crate::presburger) fn is_obviously_within(&self, other: &Conjunction) -> bool {
        // If its existentials can take the values of ours, it has a solution.
        (other.n_locals() == 0 || self.definitions == other.definitions)
            && other.equalities().all(|row| {
                self.equalities().any(|own| own.starts_with(row) && row::is_zero(&own[row.len()..]))
            })
            && other
                .inequalities()
                .all(|row| self.obvious_minimum(row).is_some_and(|least| !least.is_negative()))
    }

    /// Whether an equality of each gives one expression two values.
    pub(in crate::presburger) fn is_obviously_apart(&self, other: &Conjunction) -> bool {
        let end = self.first_local();
        self.equalities().any(|own| {
            other.equalities().any(|theirs| {
                own[0] != theirs[0]
                    && own[1..end] == theirs[1..end]
                    && row::is_zero(&own[end..])
                    && row::is_zero(&theirs[end..])
            })
        })
    }
}
