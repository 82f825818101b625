//! Finds the pieces that can run one after another, and so need not share a loop.

use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::condition::{Condition, Side};
use super::generate::{Generator, Step};
use super::piece::Piece;
use crate::presburger::{Aff, Result};

/// Among more pieces than this, only what is plain to see orders two of them.
const MAX_TESTED: usize = 48;

/// More pieces than this share a loop, unless each has one value and those are a constant apart.
const MAX_COMPARED: usize = 256;

impl<'a> Generator<'a> {
    /// Groups the pieces, which have just entered a level, so that for any values of the outer
    /// counters all instances of a group come before those of the next.
    pub(super) fn in_order(
        &self,
        at: usize,
        pieces: Vec<Piece<'a>>,
    ) -> Result<Vec<Vec<Piece<'a>>>> {
        if pieces.len() <= 1 {
            return Ok(pieces.into_iter().map(|piece| vec![piece]).collect());
        }
        let groups = match self.by_constant(&pieces) {
            Some(groups) => groups,
            None if pieces.len() > MAX_COMPARED => return Ok(vec![pieces]),
            None => self.components(at, &pieces)?,
        };
        let mut pieces: Vec<_> = pieces.into_iter().map(Some).collect();
        let mut take = |group: Vec<usize>| group.iter().filter_map(|&k| pieces[k].take()).collect();
        Ok(groups.into_iter().map(&mut take).collect())
    }

    fn by_constant(&self, pieces: &[Piece]) -> Option<Vec<Vec<usize>>> {
        let values = pieces.iter().map(|piece| piece.fixed_value(self.depth));
        let values: Vec<Aff> = values.collect::<Option<_>>()?;
        if values.iter().any(|value| value.terms() != values[0].terms()) {
            return None;
        }
        let mut order: Vec<usize> = (0..pieces.len()).collect();
        order.sort_by_key(|&k| values[k].constant_term());
        Some(order.chunk_by(|&a, &b| values[a] == values[b]).map(<[_]>::to_vec).collect())
    }

    fn components(&self, at: usize, pieces: &[Piece]) -> Result<Vec<Vec<usize>>> {
        // An edge leads from a piece to one that may have to run before it.
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<NodeIndex> = pieces.iter().map(|_| graph.add_node(())).collect();
        // Pieces with one leader are known to share a loop.
        let mut leader: Vec<usize> = (0..pieces.len()).collect();
        for b in 1..pieces.len() {
            for a in 0..b {
                if leader[a] == leader[b] {
                    continue;
                }
                let (first, second) = (&pieces[a], &pieces[b]);
                self.context.budget.spend(first.rows.len() as u64)?;
                let is_tested = pieces.len() <= MAX_TESTED && !self.is_alike(first, second);
                let may_precede = |a: &Piece, b: &Piece| match self.plainly_precedes(b, a) {
                    true => Ok(false),
                    false if is_tested => self.may_precede(at, a, b),
                    false => Ok(true),
                };
                let (forward, backward) =
                    (may_precede(first, second)?, may_precede(second, first)?);
                if forward {
                    graph.add_edge(nodes[b], nodes[a], ());
                }
                if backward {
                    graph.add_edge(nodes[a], nodes[b], ());
                }
                if forward && backward {
                    let (old, new) = (leader[b], leader[a]);
                    leader.iter_mut().filter(|l| **l == old).for_each(|l| *l = new);
                }
            }
        }
        let sorted = |component: Vec<NodeIndex>| {
            let mut group: Vec<usize> = component.iter().map(|node| node.index()).collect();
            group.sort_unstable();
            group
        };
        Ok(tarjan_scc(&graph).into_iter().map(sorted).collect())
    }

    /// Whether two ranges have parallel bounds and more than one value, so that they surely overlap
    /// unless one plainly precedes the other.
    fn is_alike(&self, a: &Piece, b: &Piece) -> bool {
        let is_matched = |side| {
            let has_partner = |own: &Condition| b.conditions().any(|other| other.is_parallel(own));
            a.bounds(self.depth, side).all(has_partner)
        };
        let is_range = |piece: &Piece| piece.fixed_value(self.depth).is_none();
        is_matched(Side::Lower) && is_matched(Side::Upper) && is_range(a) && is_range(b)
    }

    fn plainly_precedes(&self, a: &Piece, b: &Piece) -> bool {
        let mut lowers = b.bounds(self.depth, Side::Lower);
        lowers.any(|lower| a.bounds(self.depth, Side::Upper).any(|up| up.plainly_excludes(lower)))
    }

    /// Whether some instance of `a` runs before one of `b`, or must stay together with one.
    fn may_precede(&self, mut at: usize, a: &Piece, b: &Piece) -> Result<bool> {
        let (mut a, mut b) = (a.clone(), b.clone());
        let mut dim = self.depth;
        loop {
            // The two agree on the levels so far, and `b` now looks at a later value of this one.
            let mut later = b.clone();
            later.substitute(dim, &Aff::dim(dim + 1));
            let ahead = Condition::NonNegative(Aff::dim(dim + 1) - Aff::dim(dim) - 1);
            if self.context.allows(a.conditions().chain(later.conditions()).chain([&ahead]))? {
                return Ok(true);
            }
            let next = self.break_tie(&mut at, &a, &b);
            if next == Tie::Lost || !self.context.allows(a.conditions().chain(b.conditions()))? {
                return Ok(false);
            }
            if next == Tie::Won {
                return Ok(true);
            }
            dim += 1;
            a.open(dim);
            b.open(dim);
        }
    }

    /// Moves `at` on to the next step that can tell `a` from `b`.
    fn break_tie(&self, at: &mut usize, a: &Piece, b: &Piece) -> Tie {
        loop {
            *at += 1;
            match (self.step(*at, a), self.step(*at, b)) {
                (Some(Step::Branch(x)), Some(Step::Branch(y))) if x == y => {}
                (Some(Step::Branch(x)), Some(Step::Branch(y))) if x > y => return Tie::Lost,
                (Some(Step::Member(_) | Step::Dimension), _) => return Tie::Open,
                _ => return Tie::Won,
            }
        }
    }
}

/// What the next step makes of two instances that agree so far.
#[derive(PartialEq)]
enum Tie {
    /// The first runs after the second.
    Lost,
    /// The first runs before the second, or they must stay together.
    Won,
    /// It is another level.
    Open,
}
