//! Cuts the range of a member, so that loops need no guards inside, or unrolls it.
//!
//! Each cut is a bound of one piece that another reaches past, or the guards of one piece. Either
//! splits all instances in two sets whose order is known, so the parts never have to be sorted.

use super::ast::{self, Node};
use super::bounds::{Hull, Stride, loosest};
use super::condition::{Condition, Side};
use super::generate::Generator;
use super::piece::Piece;
use super::project::{Row, insert};
use crate::presburger::{Aff, Int, Result};

/// The most cuts around one place, which bounds the depth of the recursion.
const MAX_NESTED_CUTS: usize = 64;

/// The most copies that unrolling makes of a body.
const MAX_UNROLLED: i64 = 256;

/// The most pieces, and the most cuts, in a separation that nobody asked for.
const MAX_UNASKED: usize = 12;

/// The most copies of pieces that any separation makes.
const MAX_COPIES: usize = 4096;

/// A part that such a separation cuts off is a fringe if it has at most this many iterations.
const MAX_FRINGE: i64 = 4;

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
        self.cut(&mut Cutting { at, is_asked, cuts_left }, pieces)
    }

    fn cut(&mut self, cutting: &mut Cutting, pieces: Vec<Piece<'a>>) -> Result<Vec<Node>> {
        self.under_guards(pieces, |this, mut pieces| {
            let may_cut = pieces.len() > 1 && cutting.cuts_left > 0 && this.cuts < MAX_NESTED_CUTS;
            if may_cut && !this.is_one_point(&pieces) {
                this.cuts += 1;
                let code = this.try_cut(cutting, &mut pieces)?;
                this.cuts -= 1;
                if let Some(code) = code {
                    return Ok(code);
                }
            }
            this.uncut(cutting, pieces)
        })
    }

    fn try_cut(
        &mut self,
        cutting: &mut Cutting,
        pieces: &mut [Piece<'a>],
    ) -> Result<Option<Vec<Node>>> {
        if let Some(bound) = self.find_bound(pieces)? {
            return self.cut_at_bound(cutting, pieces, &bound).map(Some);
        }
        if !cutting.is_asked
            && let Some(guards) = self.guards_of_all(pieces)?
        {
            // One loop for where all pieces run and one for the border, not one for each subset.
            guards.iter().for_each(|guard| self.disturb(guard.aff()));
            let mark = self.context.assume(guards.iter().cloned());
            let then = self.uncut(cutting, pieces.to_vec())?;
            self.context.forget(mark);
            return Ok(Some(ast::branch(guards, then, self.uncut(cutting, pieces.to_vec())?)));
        }
        let guards = self.find_guards(pieces)?;
        guards.map(|guards| self.cut_at_guards(cutting, pieces, guards)).transpose()
    }

    fn uncut(&mut self, cutting: &Cutting, mut pieces: Vec<Piece<'a>>) -> Result<Vec<Node>> {
        let stride = self.align(cutting.at, &mut pieces);
        self.one_loop(cutting.at, pieces, &stride, cutting.is_asked)
    }

    /// The code for a part of a few iterations, which is worth neither more cuts nor a plan.
    fn fringe(&mut self, cutting: &Cutting, pieces: Vec<Piece<'a>>) -> Result<Vec<Node>> {
        let outer = self.fringe.replace(cutting.at);
        let code = self.under_guards(pieces, |this, pieces| this.uncut(cutting, pieces))?;
        self.fringe = outer;
        Ok(code)
    }

    fn is_fringe(&self, pieces: &[Piece]) -> bool {
        let shared = |side| {
            let own =
                pieces.first().into_iter().flat_map(move |first| first.bounds(self.depth, side));
            own.filter_map(|bound| loosest(pieces, bound))
        };
        let is_close = |a: &Condition, b| {
            a.slack(b).is_some_and(|slack| (slack - Int::from(MAX_FRINGE)).is_negative())
        };
        shared(Side::Lower).any(|lower| shared(Side::Upper).any(|upper| is_close(lower, upper)))
    }

    /// What it takes for all pieces to run, if several have guards and that leaves more than a slice.
    fn guards_of_all(&self, pieces: &[Piece]) -> Result<Option<Vec<Condition>>> {
        let (mut rows, mut n_guarded) = (Vec::new(), 0);
        for piece in pieces {
            let is_guard = |row: &&Row| row.needed && !row.condition.aff().involves_dim(self.depth);
            let guards = piece.rows.iter().filter(is_guard);
            let guards: Vec<&Row> =
                guards.filter(|row| !self.context.plainly_implies(&row.condition)).collect();
            n_guarded += usize::from(!guards.is_empty());
            guards.into_iter().for_each(|row| insert(&mut rows, row.clone()));
        }
        let mut guards: Vec<Condition> = rows.into_iter().map(|row| row.condition).collect();
        let is_thin = |a: &Condition| {
            matches!(a, Condition::Multiple(..))
                || guards.iter().any(|b| a.slack(b).is_some_and(|slack| !slack.is_positive()))
        };
        if n_guarded < 2 || guards.iter().any(is_thin) || !self.context.allows(&guards)? {
            return Ok(None);
        }
        self.context.prune(&mut guards, |_, _| true)?;
        Ok((!guards.is_empty()).then_some(guards))
    }

    fn is_one_point(&self, pieces: &[Piece]) -> bool {
        let value = pieces[0].fixed_value(self.depth);
        value.is_some() && pieces[1..].iter().all(|piece| piece.fixed_value(self.depth) == value)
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
                insert(&mut piece.rows, Row { condition, needed: false });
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
            let own = piece.rows.iter_mut().filter(|row| row.condition == *condition);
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
            piece.rows.retain(|row| !row.needed || !is_guard(&row.condition));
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
            half.iter_mut().for_each(|piece| piece.require(Some(side.clone())));
            halves.push(match !cutting.is_asked && self.is_fringe(&half) {
                true => self.fringe(cutting, half)?,
                false => self.cut(cutting, half)?,
            });
        }
        if bound.side(self.depth) == Some(Side::Lower) {
            halves.reverse();
        }
        let mut code = Vec::new();
        halves.into_iter().for_each(|half| ast::append(&mut code, half));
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
            let (mut low, mut high) =
                (0, best.as_ref().map_or(MAX_UNROLLED + 1, |(count, _)| *count));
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
                if self.context.allows(piece.conditions().chain(case).chain(&beyond))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
