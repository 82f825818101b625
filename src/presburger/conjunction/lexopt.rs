//! The lexicographic optimum of a union: that of each conjunction, and then the best of those.

use super::parametric::Solution;
use super::slicing::{Method, Plan, by_either_method, solve_or_divide};
use super::{Conjunction, subtract_all};
use crate::presburger::arith::Int;
use crate::presburger::{Aff, Budget, Constraint, Result};
use std::borrow::Cow;
use std::cmp::Ordering;

/// How many values of one output are tried in turn. Without a limit, an optimum that grows with a
/// parameter would be listed value by value.
const MAX_LAYERS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::presburger) enum Direction {
    Least,
    Greatest,
}

/// A function on one conjunction without existentials.
#[derive(Clone)]
pub(in crate::presburger) struct Piece {
    pub domain: Conjunction,
    pub values: Vec<Aff>,
}

pub(in crate::presburger) enum Optimum {
    /// Pieces with disjoint domains.
    Found(Vec<Piece>),
    /// The first output that has no optimum.
    Unbounded(usize),
}

impl Piece {
    /// The points `(input, value)`.
    pub fn graph(&self, n_params: usize) -> Conjunction {
        let mut graph = self.domain.clone();
        let n_inputs = graph.n_vars;
        graph.insert_vars(n_inputs, self.values.len());
        for (i, value) in self.values.iter().enumerate() {
            let mut equality = graph.row_of(value, n_params);
            equality[1 + n_inputs + i] = Int::MINUS_ONE;
            graph.equalities.push(&equality);
        }
        graph
    }
}

/// The optimum of the variables from `n_inputs` on, as a function of those before, of which the
/// first `n_params` are parameters.
pub(in crate::presburger) fn optimize_union(
    pieces: &[&Conjunction],
    n_params: usize,
    n_inputs: usize,
    direction: Direction,
    budget: &Budget,
) -> Result<Optimum> {
    let search = Search { n_params, n_inputs, budget };
    if direction == Direction::Least {
        return search.least(pieces);
    }
    let mirrored: Vec<Conjunction> = pieces.iter().map(|piece| piece.mirrored(n_inputs)).collect();
    let mut optimum = search.least(&mirrored.iter().collect::<Vec<_>>())?;
    if let Optimum::Found(pieces) = &mut optimum {
        pieces.iter_mut().flat_map(|piece| &mut piece.values).for_each(|value| *value = -&*value);
    }
    Ok(optimum)
}

struct Search<'a> {
    n_params: usize,
    n_inputs: usize,
    budget: &'a Budget,
}

impl Search<'_> {
    fn least(&self, pieces: &[&Conjunction]) -> Result<Optimum> {
        let mut best = Vec::new();
        let mut unbounded = Vec::new();
        for &piece in pieces {
            match self.least_of_one(piece)? {
                Ok(own) => best = self.merge(best, own)?,
                Err(output) => unbounded.push((output, piece)),
            }
        }
        // A conjunction without an optimum does no harm where another beats it in an earlier
        // output.
        unbounded.sort_by_key(|(output, _)| *output);
        for &(output, piece) in &unbounded {
            let mut prefix = piece.clone();
            let first = self.n_inputs + output;
            prefix.project_out(first, piece.n_vars - first, self.budget)?;
            let Ok(starts) = self.least_of_one(&prefix)? else {
                return Ok(Optimum::Unbounded(output));
            };
            for start in &starts {
                if !self.unbeaten(start, &best, Ordering::Less)?.is_empty() {
                    return Ok(Optimum::Unbounded(output));
                }
            }
        }
        Ok(Optimum::Found(best))
    }

    /// The optimum of one conjunction, or the first output that has none.
    fn least_of_one(&self, piece: &Conjunction) -> Result<Result<Vec<Piece>, usize>> {
        by_either_method(self.budget, |method, budget| {
            Search { budget, ..*self }.least_by(method, piece, MAX_LAYERS)
        })
    }

    fn least_by(
        &self,
        method: Method,
        piece: &Conjunction,
        layers_left: usize,
    ) -> Result<Result<Vec<Piece>, usize>> {
        let convert = |Solution { context, values }: Solution| {
            let values =
                values.iter().map(|row| context.aff(row, self.n_params)).collect::<Option<_>>()?;
            Some(Piece { domain: context.simplified()?, values })
        };
        // Each existential and each redundant row is a source of cuts and splits.
        let mut piece = Cow::Borrowed(piece);
        if piece.has_existentials() {
            let Some(mut simple) = piece.into_owned().projected(self.budget)? else {
                return Ok(Ok(Vec::new()));
            };
            simple.remove_redundancies(self.budget)?;
            piece = Cow::Owned(simple);
        }
        match solve_or_divide(&piece, self.n_inputs, method, layers_left > 0, self.budget)? {
            Plan::Solved(solutions) => {
                solutions
                    .iter()
                    .try_for_each(|solution| solution.context.charge_expansion(self.budget))?;
                Ok(Ok(solutions.into_iter().filter_map(convert).collect()))
            }
            Plan::Unbounded(output) => Ok(Err(output)),
            Plan::Slices(slices) => self.least_of_bounded(Vec::new(), &slices, layers_left).map(Ok),
            Plan::Layers(lowest, rest) => {
                let best = self.least_of_bounded(Vec::new(), &[lowest], MAX_LAYERS)?;
                let lift = |piece: &Piece| {
                    let mut domain = piece.domain.clone();
                    domain.insert_vars(self.n_inputs, piece.values.len());
                    domain
                };
                let done: Vec<Conjunction> = best.iter().map(lift).collect();
                let parts = subtract_all(&rest, &done.iter().collect::<Vec<_>>(), self.budget)?;
                self.least_of_bounded(best, &parts, layers_left - 1).map(Ok)
            }
        }
    }

    /// The least of `best` and of parts of a conjunction that has an optimum.
    fn least_of_bounded(
        &self,
        best: Vec<Piece>,
        parts: &[Conjunction],
        layers_left: usize,
    ) -> Result<Vec<Piece>> {
        parts.iter().try_fold(best, |best, part| {
            self.merge(
                best,
                self.least_by(Method::Slices, part, layers_left)?
                    .expect("a part is bounded if the whole is"),
            )
        })
    }

    /// The lesser of two functions where both are defined, and either where only it is.
    fn merge(&self, old: Vec<Piece>, new: Vec<Piece>) -> Result<Vec<Piece>> {
        if old.is_empty() {
            return Ok(new);
        }
        let mut result = Vec::new();
        for (pieces, rivals, beaten_by) in
            [(&old, &new, Ordering::Less), (&new, &old, Ordering::Equal)]
        {
            for piece in pieces {
                let parts = self.unbeaten(piece, rivals, beaten_by)?;
                result.extend(
                    parts.into_iter().map(|domain| Piece { domain, values: piece.values.clone() }),
                );
            }
        }
        Ok(result)
    }

    /// The parts of the domain of `piece` where no rival is less, nor equal if `beaten_by` says so.
    fn unbeaten(
        &self,
        piece: &Piece,
        rivals: &[Piece],
        beaten_by: Ordering,
    ) -> Result<Vec<Conjunction>> {
        let mut lost = Vec::new();
        self.budget.charge(rivals.len())?;
        'rivals: for rival in
            rivals.iter().filter(|rival| !rival.domain.is_obviously_apart(&piece.domain))
        {
            let mut tied = None::<Conjunction>;
            for (own, theirs) in
                piece.values.iter().zip(&rival.values).filter(|(own, theirs)| own != theirs)
            {
                let lead = own - theirs;
                match lead.constant_sign() {
                    Some(Ordering::Greater) => {
                        lost.push(tied.unwrap_or_else(|| rival.domain.clone()))
                    }
                    Some(_) => {}
                    None => {
                        let tied = tied.get_or_insert_with(|| rival.domain.clone());
                        let mut less = tied.clone();
                        less.charge(self.budget)?;
                        less.add_constraint(&Constraint::NonNegative(&lead - 1), self.n_params);
                        lost.extend(less.simplified());
                        tied.add_constraint(&Constraint::Zero(lead), self.n_params);
                        tied.simplify();
                        if !tied.is_obviously_empty() {
                            continue;
                        }
                    }
                }
                continue 'rivals;
            }
            if beaten_by == Ordering::Equal {
                lost.push(tied.unwrap_or_else(|| rival.domain.clone()));
            }
        }
        if lost.is_empty() {
            return Ok(vec![piece.domain.clone()]);
        }
        subtract_all(&piece.domain, &lost.iter().collect::<Vec<_>>(), self.budget)
    }
}
