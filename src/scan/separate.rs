//! Cuts the range of a member, so that loops need no guards inside, or unrolls it.
//!
//! Each cut is a bound of one piece that another reaches past, or the guards of one piece. Either
//! splits all instances in two sets whose order is known, so the parts never have to be sorted.

use super::ast::{self, Node};
use super::bounds::{Hull, Stride};
use super::condition::{Condition, Side};
use super::generate::Generator;
use super::piece::Piece;
use super::project::{Row, insert};
use crate::presburger::{Aff, Result};

/// The most cuts around one place, which bounds the depth of the recursion.
const MAX_NESTED_CUTS: usize = 64;

/// The most copies that unrolling makes of a body.
const MAX_UNROLLED: i64 = 256;

/// The most pieces, and the most cuts, in a separation that nobody asked for.
const MAX_UNASKED: usize = 12;

/// The most copies of pieces that any separation makes.
const MAX_COPIES: usize = 4096;

/// One run of separation.
struct Cutting {
    at: usize,
    /// Whether it was asked for. If not, only the part with the most pieces matters.
    is_asked: bool,
    cuts_left: usize,
}

impl<'a> Generator<'a> {
    pub(super) fn separate(
        &mut self,
        at: usize,
        pieces: Vec<Piece<'a>>,
        is_asked: bool,
    ) -> Result<Vec<Node>> {
        // Each cut may copy all the pieces.
        let cuts_left = match (is_asked, pieces.len()) {
            (true, count) => (16 * count).min(MAX_COPIES / count),
            (false, count @ ..=MAX_UNASKED) => (2 * count).min(MAX_UNASKED),
            (false, _) => 0,
        };
        self.cut(
            &mut Cutting {
                at,
                is_asked,
                cuts_left,
            },
            pieces,
        )
    }

    fn cut(&mut self, cutting: &mut Cutting, pieces: Vec<Piece<'a>>) -> Result<Vec<Node>> {
        self.under_guards(pieces, |this, mut pieces| {
            let may_cut = pieces.len() > 1 && cutting.cuts_left > 0 && this.cuts < MAX_NESTED_CUTS;
            if may_cut && !this.is_one_point(&pieces) {
                this.cuts += 1;
                let code = match this.find_bound(&mut pieces)? {
                    Some(bound) => Some(this.cut_at_bound(cutting, &pieces, &bound)?),
                    None => match this.find_guards(&mut pieces)? {
                        Some(guards) => Some(this.cut_at_guards(cutting, &pieces, guards)?),
                        None => None,
                    },
                };
                this.cuts -= 1;
                if let Some(code) = code {
                    return Ok(code);
                }
            }
            let stride = this.align(cutting.at, &mut pieces);
            this.one_loop(cutting.at, pieces, &stride, cutting.is_asked)
        })
    }

    fn is_one_point(&self, pieces: &[Piece]) -> bool {
        let value = pieces[0].fixed_value(self.depth);
        value.is_some()
            && pieces[1..]
                .iter()
                .all(|piece| piece.fixed_value(self.depth) == value)
    }

    /// A bound that one piece needs and another reaches past. Those that turn out to hold for all
    /// are shared on the way.
    fn find_bound(&self, pieces: &mut [Piece]) -> Result<Option<Condition>> {
        let bounds = pieces.iter().enumerate().flat_map(|(owner, piece)| {
            let bounds = piece.needed().filter(|c| c.side(self.depth).is_some());
            bounds.map(move |bound| (owner, bound.clone()))
        });
        let mut bounds: Vec<(usize, Condition)> = bounds.collect();
        // Of parallel bounds the tightest comes first: it cuts the most off the busiest part.
        bounds.sort_by(|a, b| a.1.aff().cmp(b.1.aff()));
        for (owner, bound) in bounds {
            let mut is_shared = true;
            for piece in pieces.iter_mut() {
                if piece.plainly_implies(&bound) {
                    continue;
                }
                is_shared = self.context.implies(piece.conditions(), &bound)?;
                if !is_shared {
                    break;
                }
                let condition = bound.clone();
                insert(
                    &mut piece.rows,
                    Row {
                        condition,
                        needed: false,
                    },
                );
            }
            if !is_shared && !self.discard_if_implied(&mut pieces[owner], &bound)? {
                return Ok(Some(bound));
            }
        }
        Ok(None)
    }

    /// Stops `piece` from needing `condition` if the rest of what it needs implies that.
    fn discard_if_implied(&self, piece: &mut Piece, condition: &Condition) -> Result<bool> {
        let others = piece.needed().filter(|other| *other != condition);
        let is_implied = self.context.implies(others, condition)?;
        if is_implied {
            let own = piece
                .rows
                .iter_mut()
                .filter(|row| row.condition == *condition);
            own.for_each(|row| row.needed = false);
        }
        Ok(is_implied)
    }

    /// The guards of the first piece that has any, and its position.
    fn find_guards(&self, pieces: &mut [Piece]) -> Result<Option<(usize, Vec<Condition>)>> {
        for (owner, piece) in pieces.iter_mut().enumerate() {
            let is_guard = |condition: &Condition| !condition.aff().involves_dim(self.depth);
            let mut guards: Vec<Condition> =
                piece.needed().filter(|c| is_guard(c)).cloned().collect();
            self.context.prune(&mut guards, |_, _| true)?;
            if !guards.is_empty() {
                return Ok(Some((owner, guards)));
            }
            piece
                .rows
                .retain(|row| !row.needed || !is_guard(&row.condition));
        }
        Ok(None)
    }

    /// The parts of the pieces in which `conditions` hold, without the empty ones.
    fn narrow(&self, pieces: &[Piece<'a>], conditions: &[Condition]) -> Result<Vec<Piece<'a>>> {
        let mut parts = Vec::new();
        for piece in pieces {
            let excludes = |c: &Condition| piece.conditions().any(|own| own.plainly_excludes(c));
            let is_inside = conditions.iter().all(|c| piece.plainly_implies(c));
            if is_inside
                || (!conditions.iter().any(excludes)
                    && self.context.allows(piece.conditions().chain(conditions))?)
            {
                parts.push(piece.clone());
            }
        }
        Ok(parts)
    }

    fn cut_at_bound(
        &mut self,
        cutting: &mut Cutting,
        pieces: &[Piece<'a>],
        bound: &Condition,
    ) -> Result<Vec<Node>> {
        cutting.cuts_left -= 1;
        self.disturb(bound.aff());
        let mut halves = Vec::new();
        for side in [bound.clone(), bound.negated()] {
            let mut half = self.narrow(pieces, std::slice::from_ref(&side))?;
            half.iter_mut()
                .for_each(|piece| piece.require(Some(side.clone())));
            halves.push(self.cut(cutting, half)?);
        }
        if bound.side(self.depth) == Some(Side::Lower) {
            halves.reverse();
        }
        let mut code = Vec::new();
        halves
            .into_iter()
            .for_each(|half| ast::append(&mut code, half));
        Ok(code)
    }

    fn cut_at_guards(
        &mut self,
        cutting: &mut Cutting,
        pieces: &[Piece<'a>],
        (owner, guards): (usize, Vec<Condition>),
    ) -> Result<Vec<Node>> {
        cutting.cuts_left -= 1;
        guards.iter().for_each(|guard| self.disturb(guard.aff()));
        let mut others = pieces.to_vec();
        others.remove(owner);
        others.retain(|piece| !guards.iter().all(|guard| piece.plainly_implies(guard)));
        if !self.context.allows(&guards)? {
            return self.cut(cutting, others);
        }
        let then = self.cut_assuming(cutting, pieces, &guards)?;
        let otherwise = match &guards[..] {
            [only] => self.cut_assuming(cutting, &others, &[only.negated()])?,
            _ => self.cut(cutting, others)?,
        };
        Ok(ast::branch(guards, then, otherwise))
    }

    fn cut_assuming(
        &mut self,
        cutting: &mut Cutting,
        pieces: &[Piece<'a>],
        facts: &[Condition],
    ) -> Result<Vec<Node>> {
        let parts = self.narrow(pieces, facts)?;
        let mark = self.context.assume(facts.iter().cloned());
        let code = self.cut(cutting, parts)?;
        self.context.forget(mark);
        Ok(code)
    }

    /// A copy of the body for each value from the lower bound that needs the fewest, or a loop if
    /// no constant bounds their number.
    pub(super) fn unroll(
        &mut self,
        at: usize,
        pieces: Vec<Piece<'a>>,
        stride: &Stride,
    ) -> Result<Vec<Node>> {
        let hull = Hull::of(&pieces, self.depth, &self.context)?;
        let mut best: Option<(i64, Aff)> = None;
        for lower in hull.side(Side::Lower) {
            let first = hull.first(lower, stride);
            let nth = |n: i64| &first + Aff::constant(&stride.step) * n;
            let (mut low, mut high) = (
                0,
                best.as_ref().map_or(MAX_UNROLLED + 1, |(count, _)| *count),
            );
            let most = high;
            while low < high {
                let middle = (low + high) / 2;
                match self.reaches(&pieces, &nth(middle))? {
                    true => low = middle + 1,
                    false => high = middle,
                }
            }
            if low < most {
                best = Some((low, first));
            }
        }
        let Some((count, first)) = best else {
            return self.one_loop(at, pieces, stride, true);
        };
        let mut code = Vec::new();
        for n in 0..count {
            let value = &first + Aff::constant(&stride.step) * n;
            ast::append(&mut code, self.iteration(at, pieces.clone(), &value)?);
        }
        Ok(code)
    }

    /// Whether the next counter can be `value` or more.
    fn reaches(&self, pieces: &[Piece], value: &Aff) -> Result<bool> {
        let beyond = Condition::non_negative(Aff::dim(self.depth) - value);
        for piece in pieces {
            for case in &self.cases {
                if self
                    .context
                    .allows(piece.conditions().chain(case).chain(&beyond))?
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
