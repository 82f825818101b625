//! How far a tile of the outputs reaches into each earlier stage, along one axis.
//!
//! Let a tile cover `size` values of the outputs' subscript. Then tile `t` needs the values from
//! `size * scale * t + low` to `size * scale * (t + 1) - 1 + high` of one subscript of each
//! temporary. Neither `scale`, `low` nor `high` depends on the size, so they are found first, from
//! the outputs backwards, and the size is chosen afterwards.

use num_integer::Integer;

use super::stages::{Pipeline, only_write};
use crate::presburger::{Aff, Budget, Constraint, Extremum, Int, Result, Term};
use crate::scop::{MemoryAccess, MemoryId, Scop};

/// No tile is worth a halo or a change of scale beyond this.
const FARTHEST: i64 = 1 << 16;
/// A multiple of every likely divisor in a subscript.
const STEP: i64 = 720_720 * 16;

/// The values that a tile takes of some subscript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reach {
    /// A numerator and a denominator without a common factor.
    pub scale: (i64, i64),
    pub low: i64,
    pub high: i64,
}

/// Which of a statement's instances a tile runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Share {
    /// Nothing is known to need it yet.
    Unused,
    /// Those at which the expression is within reach.
    Window(Aff, Reach),
    /// Every tile runs them all.
    All,
}

/// One direction in which a pipeline can be cut into tiles.
pub(super) struct Axis {
    /// By array: which subscript follows the axis, and how far a tile reaches in it.
    pub arrays: Vec<Option<(usize, Reach)>>,
    /// By statement of the region.
    pub shares: Vec<Share>,
}

impl Reach {
    const TILE: Reach = Reach { scale: (1, 1), low: 0, high: 0 };

    /// How far one tile is from the next. `size` is a multiple of the scale's denominator.
    pub fn pitch(self, size: i64) -> i64 {
        size / self.scale.1 * self.scale.0
    }

    /// How many values one tile takes.
    pub fn width(self, size: i64) -> i64 {
        self.pitch(size) + self.high - self.low
    }

    /// The least value that `tile` takes.
    pub fn start(self, size: i64, tile: &Aff) -> Aff {
        tile * self.pitch(size) + self.low
    }

    /// That `value` is one of those that `tile` takes.
    pub fn holds(self, value: &Aff, size: i64, tile: &Aff) -> [Constraint; 2] {
        let offset = value - self.start(size, tile);
        let room = Aff::constant(self.width(size) - 1) - &offset;
        [offset, room].map(Constraint::NonNegative)
    }

    fn join(self, other: Reach) -> Option<Reach> {
        (self.scale == other.scale).then_some(Reach {
            scale: self.scale,
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        })
    }

    fn shifted(self, by: i64) -> Reach {
        Reach { low: self.low + by, high: self.high + by, ..self }
    }
}

impl Share {
    /// With the constant term in the reach, so that shares that differ only in it can be joined.
    fn window(value: &Aff, reach: Reach) -> Share {
        match value.constant_term().to_i64() {
            Ok(constant) if constant.abs() < FARTHEST => {
                Share::Window(value - constant, reach.shifted(-constant))
            }
            _ => Share::Window(value.clone(), reach),
        }
    }

    fn join(&self, other: &Share) -> Share {
        match (self, other) {
            (Share::Unused, share) | (share, Share::Unused) => share.clone(),
            (Share::Window(a, x), Share::Window(b, y)) if a == b => {
                x.join(*y).map_or(Share::All, |reach| Share::Window(a.clone(), reach))
            }
            _ => Share::All,
        }
    }
}

impl Axis {
    /// The axis that follows the outputs' subscript with `later` others after it, if each tile can
    /// then be computed from the inputs alone.
    pub fn of(
        scop: &Scop,
        pipeline: &Pipeline,
        later: usize,
        budget: &Budget,
    ) -> Result<Option<Axis>> {
        let mut search = Search {
            scop,
            pipeline,
            later,
            axis: Axis {
                arrays: vec![None; scop.arrays.len()],
                shares: vec![Share::Unused; scop.statements.len()],
            },
            ranges: Vec::new(),
            budget,
        };
        for &output in &pipeline.outputs {
            let Some(subscript) = scop.array(output).extents.len().checked_sub(later + 1) else {
                return Ok(None);
            };
            search.axis.arrays[output.index()] = Some((subscript, Reach::TILE));
        }
        // One pass settles a chain. Only a recurrence along the axis outlasts a few more.
        for _ in 0..6 {
            let before = (search.axis.arrays.clone(), search.axis.shares.clone());
            for &s in pipeline.statements.iter().rev() {
                if !search.visit(s)? {
                    return Ok(None);
                }
            }
            if (&before.0, &before.1) == (&search.axis.arrays, &search.axis.shares) {
                return Ok(Some(search.axis));
            }
        }
        Ok(None)
    }

    /// The least size of a tile that is a whole number of elements in every array.
    pub fn granularity(&self) -> i64 {
        let reaches = self.arrays.iter().flatten();
        reaches.fold(1, |size, (_, reach)| size.lcm(&reach.scale.1))
    }
}

/// The least and the greatest value.
type Ends = (i64, i64);

struct Search<'a> {
    scop: &'a Scop,
    pipeline: &'a Pipeline,
    later: usize,
    axis: Axis,
    /// The answers of `range` so far, by statement and expression without its constant.
    ranges: Vec<(usize, Aff, Option<Ends>)>,
    budget: &'a Budget,
}

impl Search<'_> {
    /// Widens what statement `s` reads to what its share needs. False if a tile cannot hold that.
    fn visit(&mut self, s: usize) -> Result<bool> {
        let statement = &self.scop.statements[s];
        if let Some(write) = only_write(statement)
            && let Some((index, (d, reach))) =
                write.index.as_ref().zip(self.axis.arrays[write.array.index()])
        {
            self.axis.shares[s] = Share::window(&index[d], reach);
        }
        let share = self.axis.shares[s].clone();
        if share == Share::Unused {
            return Ok(true);
        }
        for read in statement.accesses.iter().filter(|access| !access.is_write()) {
            let is_output = self.pipeline.outputs.contains(&read.array);
            if is_output || self.pipeline.temporaries.contains(&read.array) {
                let Some(needed) = self.needed(s, &share, read)? else {
                    return Ok(false);
                };
                // Another tile may be writing an output's other elements.
                if is_output && needed.1 != Reach::TILE {
                    return Ok(false);
                }
                self.axis.arrays[read.array.index()] = Some(needed);
            } else {
                self.need_private(s, &share, read.array);
            }
        }
        Ok(true)
    }

    /// Runs the writers of a private variable in the iterations in which `s` reads it.
    fn need_private(&mut self, s: usize, share: &Share, array: MemoryId) {
        let mut privates = self.pipeline.privates.iter();
        let Some(private) = privates.find(|p| p.array == array && p.statements.contains(&s)) else {
            return;
        };
        let mut inner = private.depth..self.scop.statements[s].depth();
        let share = match share {
            Share::Window(value, _) if !inner.any(|d| value.involves_dim(d)) => share,
            _ => &Share::All,
        };
        for &w in &private.statements {
            if only_write(&self.scop.statements[w]).is_some_and(|write| write.array == array) {
                self.axis.shares[w] = self.axis.shares[w].join(share);
            }
        }
    }

    /// The subscript and the reach of the array that `read` reads, widened for this read.
    fn needed(
        &mut self,
        s: usize,
        share: &Share,
        read: &MemoryAccess,
    ) -> Result<Option<(usize, Reach)>> {
        let (Share::Window(value, reach), Some(index)) = (share, &read.index) else {
            return Ok(None);
        };
        if let Some((d, known)) = self.axis.arrays[read.array.index()] {
            let ratio = reduced(known.scale.0 * reach.scale.1, known.scale.1 * reach.scale.0);
            let more = self.follow(s, (value, *reach), &index[d], ratio)?;
            return Ok(more.and_then(|more| known.join(more)).map(|reach| (d, reach)));
        }
        let dims = (0..self.scop.statements[s].depth()).filter(|&dim| slope(value, dim) != 0);
        let dims: Vec<usize> = dims.collect();
        let mut best: Option<(usize, Reach)> = None;
        for (d, subscript) in index.iter().enumerate() {
            let ratios = dims.iter().map(|&dim| (slope(subscript, dim), slope(value, dim)));
            let ratios = ratios
                .filter(|ratio| ratio.0.signum() == ratio.1.signum())
                .map(|(a, b)| reduced(a.abs(), b.abs()));
            // A border's subscript is constant.
            let same_place = (d + self.later + 1 == index.len()).then_some((1, 1));
            for ratio in ratios.chain(same_place) {
                if let Some(found) = self.follow(s, (value, *reach), subscript, ratio)?
                    && best.is_none_or(|(_, best)| found.high - found.low < best.high - best.low)
                {
                    best = Some((d, found));
                }
            }
        }
        Ok(best)
    }

    /// The reach of `subscript`, which stays near `ratio` times a value within `reach`.
    fn follow(
        &mut self,
        s: usize,
        (value, reach): (&Aff, Reach),
        subscript: &Aff,
        (up, down): (i64, i64),
    ) -> Result<Option<Reach>> {
        if up.max(down) >= FARTHEST {
            return Ok(None);
        }
        let Some((least, greatest)) = self.range(s, &(subscript * down - value * up))? else {
            return Ok(None);
        };
        let reach = Reach {
            scale: reduced(reach.scale.0 * up, reach.scale.1 * down),
            low: Integer::div_ceil(&(up * reach.low + least), &down),
            high: Integer::div_floor(&(up * (reach.high - 1) + greatest), &down) + 1,
        };
        let numbers = [reach.scale.0, reach.scale.1, reach.low, reach.high];
        Ok(numbers.iter().all(|n| n.abs() < FARTHEST).then_some(reach))
    }

    /// The least and the greatest value of `aff` on a statement's domain, if they are moderate.
    fn range(&mut self, s: usize, aff: &Aff) -> Result<Option<(i64, i64)>> {
        let moderate = |value: &Int| value.to_i64().ok().filter(|v| v.abs() < FARTHEST);
        let Some(constant) = moderate(aff.constant_term()) else {
            return Ok(None);
        };
        let varying = aff - constant;
        let known = self.ranges.iter().find(|known| known.0 == s && known.1 == varying);
        let range = match known {
            Some(known) => known.2,
            None if varying.terms().is_empty() => Some((0, 0)),
            None => {
                let domain = &self.scop.statements[s].domain;
                let ends = (
                    domain.minimum(&varying, self.budget)?,
                    domain.maximum(&varying, self.budget)?,
                );
                let range = match &ends {
                    (Extremum::Value(least), Extremum::Value(greatest)) => {
                        moderate(least).zip(moderate(greatest))
                    }
                    _ => None,
                };
                self.ranges.push((s, varying, range));
                range
            }
        };
        Ok(range.map(|(least, greatest)| (least + constant, greatest + constant)))
    }
}

/// `STEP` times the average change of `aff` for each step along `dim`; 0 if that is immoderate.
fn slope(aff: &Aff, dim: usize) -> i64 {
    let at = |position: i64| {
        let value = aff.substitute(&|term| {
            let is_it = *term == Term::Dim(dim);
            Some(Aff::constant(if is_it { position } else { 0 }))
        });
        value.constant_term().clone()
    };
    (at(STEP) - at(0)).to_i64().unwrap_or(0)
}

fn reduced(numerator: i64, denominator: i64) -> (i64, i64) {
    let factor = numerator.gcd(&denominator);
    (numerator / factor, denominator / factor)
}
