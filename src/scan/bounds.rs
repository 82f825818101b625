//! The bounds and the step of one loop over several pieces.

use super::condition::{Condition, Side, content, solve};
use super::context::Context;
use super::piece::Piece;
use crate::presburger::{Aff, Error, Int, Result};

/// A range of one counter that holds all the pieces.
pub(super) struct Hull {
    /// The bounds that hold for every piece.
    pub common: Vec<Condition>,
    /// For each side, nothing, or several lists of bounds of which each piece meets one.
    alternatives: [Vec<Vec<Condition>>; 2],
    dim: usize,
}

/// The counter takes only the values `offset + step * k`.
#[derive(Clone, Debug)]
pub(super) struct Stride {
    pub offset: Aff,
    pub step: Int,
}

/// One end of a loop: the tightest of `common` and of the loosest of `alternatives`, each of which
/// stands for the tightest of its values. Both ends belong to the loop.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Bound {
    pub common: Vec<Aff>,
    pub alternatives: Vec<Vec<Aff>>,
}

impl Hull {
    pub fn of(pieces: &[Piece], dim: usize, context: &Context) -> Result<Hull> {
        let mut common = Vec::new();
        let alternatives = [
            one_side(pieces, (dim, Side::Lower), &mut common, context)?,
            one_side(pieces, (dim, Side::Upper), &mut common, context)?,
        ];
        Ok(Hull { common, alternatives, dim })
    }

    pub fn side(&self, side: Side) -> impl Iterator<Item = &Condition> + Clone {
        self.common.iter().filter(move |bound| bound.side(self.dim) == Some(side))
    }

    /// Removes the bounds that the context and the other bounds imply.
    pub fn prune(&mut self, context: &Context) -> Result<()> {
        context.prune(&mut self.common, |bound, all| {
            let side = bound.side(self.dim);
            all.iter().filter(|other| other.side(self.dim) == side).count() > 1
        })
    }

    /// The only value that the counter can have, if it is plain that there is at most one.
    pub fn only_value(&self, stride: &Stride) -> Option<Aff> {
        let (lowers, uppers) = (self.side(Side::Lower), self.side(Side::Upper));
        if stride.step.is_one() {
            return only_value(lowers, uppers, self.dim);
        }
        lowers.into_iter().find_map(|lower| {
            let width = &stride.step * lower.aff().dim_coefficient(self.dim);
            let is_close = |upper| lower.slack(upper).is_some_and(|slack| slack < width);
            uppers.clone().any(is_close).then(|| self.first(lower, stride))
        })
    }

    /// The first value on the stride that `lower` allows.
    pub fn first(&self, lower: &Condition, stride: &Stride) -> Aff {
        let least = solve(lower.aff(), self.dim);
        if stride.step.is_one() {
            return least;
        }
        let ahead = least - &stride.offset + Aff::constant(&stride.step - Int::ONE);
        stride.offset.clone().plus_multiple(&stride.step, &ahead.floor(&stride.step))
    }

    pub fn bound(&self, side: Side, stride: &Stride) -> Bound {
        let value = |bound: &Condition| match side {
            Side::Lower => self.first(bound, stride),
            Side::Upper => solve(bound.aff(), self.dim),
        };
        let alternatives = self.alternatives[side as usize].iter();
        Bound {
            common: self.side(side).map(value).collect(),
            alternatives: alternatives.map(|list| list.iter().map(value).collect()).collect(),
        }
    }
}

/// The value of `dim` between a lower and an upper bound that lie less than 1 apart.
pub(super) fn only_value<'a>(
    mut lowers: impl Iterator<Item = &'a Condition>,
    uppers: impl Iterator<Item = &'a Condition> + Clone,
    dim: usize,
) -> Option<Aff> {
    lowers.find_map(|lower| {
        let width = lower.aff().dim_coefficient(dim);
        let is_close = |upper: &&Condition| lower.slack(upper).is_some_and(|slack| slack < width);
        Some(solve(uppers.clone().find(is_close)?.aff(), dim))
    })
}

/// Adds the bounds on one side that all pieces share to `common`, and gives the alternatives.
fn one_side(
    pieces: &[Piece],
    (dim, side): (usize, Side),
    common: &mut Vec<Condition>,
    context: &Context,
) -> Result<Vec<Vec<Condition>>> {
    let mut own: Vec<Vec<&Condition>> =
        pieces.iter().map(|p| p.bounds(dim, side).collect()).collect();
    if own.iter().any(Vec::is_empty) {
        return Err(Error::Unbounded("a loop has no bound".into()));
    }
    for bound in own[0].clone() {
        if let Some(shared) = loosest(pieces, bound) {
            common.push(shared.clone());
            own.iter_mut().for_each(|list| list.retain(|b| !b.is_parallel(bound)));
        }
    }
    // A piece all of whose bounds are shared already reaches as far as the loop.
    let mut tried: Vec<&Condition> = Vec::new();
    while !own.iter().any(Vec::is_empty) {
        let untried = own.iter().flatten().find(|b| !tried.iter().any(|t| t.is_parallel(b)));
        let Some(&bound) = untried else {
            return Ok(merge_parallel(own));
        };
        tried.push(bound);
        let parallel = own.iter().flatten().filter(|other| other.is_parallel(bound));
        let bound = *parallel.max_by_key(|b| b.aff().constant_term()).unwrap_or(&bound);
        if holds_for_all(pieces, bound, context)? {
            common.push(bound.clone());
            own.iter_mut().for_each(|list| list.retain(|b| !b.is_parallel(bound)));
        }
    }
    Ok(Vec::new())
}

/// The loosest of the pieces' conditions that are parallel to `condition`, if each has one.
pub(super) fn loosest<'a>(pieces: &'a [Piece], condition: &'a Condition) -> Option<&'a Condition> {
    pieces.iter().try_fold(condition, |loosest, piece| {
        let own = piece.conditions().find(|own| own.is_parallel(condition))?;
        Some(if loosest.plainly_implies(own) { own } else { loosest })
    })
}

fn holds_for_all(pieces: &[Piece], condition: &Condition, context: &Context) -> Result<bool> {
    for piece in pieces {
        if !context.implies(piece.conditions(), condition)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Replaces lists of bounds that differ only in their constants by one with the loosest of each.
fn merge_parallel(lists: Vec<Vec<&Condition>>) -> Vec<Vec<Condition>> {
    let mut merged: Vec<Vec<Condition>> = Vec::new();
    for list in lists {
        let partner = |bound: &Condition| list.iter().copied().find(|b| b.is_parallel(bound));
        let is_alike = |other: &&mut Vec<Condition>| {
            other.len() == list.len() && other.iter().all(|bound| partner(bound).is_some())
        };
        match merged.iter_mut().find(is_alike) {
            None => merged.push(list.into_iter().cloned().collect()),
            Some(other) => other.iter_mut().for_each(|bound| {
                if let Some(looser) = partner(bound).filter(|b| bound.plainly_implies(b)) {
                    *bound = looser.clone();
                }
            }),
        }
    }
    merged
}

impl Stride {
    pub fn unit() -> Stride {
        Stride { offset: Aff::default(), step: Int::ONE }
    }

    /// Finds the longest step that suits all pieces, and rewrites them to a counter that takes it.
    ///
    /// If `may_shift`, pieces can sit at different places within a step; the constant of its last
    /// value then says where a piece sits. Where the statements would only divide the counter by
    /// its step again, it counts the steps instead.
    pub fn align(pieces: &mut [Piece], dim: usize, may_shift: bool) -> Stride {
        let strides: Option<Vec<_>> = pieces.iter().map(|piece| piece.stride(dim)).collect();
        let Some(strides) = strides else {
            return Stride::unit();
        };
        let Some((offset, _)) = strides.iter().find(|(_, step)| !step.is_zero()) else {
            return Stride::unit();
        };
        let step = strides.iter().fold(Int::ZERO, |common, (own, step)| {
            let apart = own - offset;
            let common = common.gcd(step).gcd(&content(&apart));
            if may_shift { common } else { common.gcd(apart.constant_term()) }
        });
        if step.is_one() {
            return Stride::unit();
        }
        // The piece that comes first within a step is the one that the counter follows.
        let residues = strides.iter().map(|(own, _)| own.constant_term().mod_floor(&step));
        let first = residues.min().unwrap_or(Int::ZERO);
        let offset = offset + Aff::constant(first - offset.constant_term());
        let scales = pieces.iter().all(|p| p.shape.levels[p.values.len() - 1].scales);
        let counted = match scales {
            true => offset.clone().plus_multiple(&step, &Aff::dim(dim)),
            false => Aff::dim(dim),
        };
        for (piece, (own, _)) in pieces.iter_mut().zip(&strides) {
            let shift = (own.constant_term() - offset.constant_term()).mod_floor(&step);
            piece.substitute(dim, &(&counted + Aff::constant(shift)));
        }
        if scales { Stride::unit() } else { Stride { offset, step } }
    }

    /// That the counter `dim` lies on the stride.
    pub fn condition(&self, dim: usize) -> Option<Condition> {
        match self.step.is_one() {
            true => None,
            false => Condition::multiple(&(Aff::dim(dim) - &self.offset), &self.step),
        }
    }
}
