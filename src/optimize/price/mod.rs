//! The price of a candidate: about how many cycles it takes at the likely sizes.
//!
//! A nest takes as long as the slower of two things. The `core` issues instructions and waits for
//! recurrences, and the caches move the lines that each loop's `footprint` does not keep. To that
//! comes what is paid at each entry, for starting loops, threads and register tiles.

mod core;
mod footprint;
mod nest;

use std::fmt;

use super::Settings;
use super::estimate::Sizes;
use super::search::Candidate;
use crate::ir::Plan;
use crate::ir::cost::ITERATION;
use crate::tree::{Member, Tree};
use nest::Nest;

/// To fill the first, the second and the third cache with a byte from the level behind it.
const CYCLES_PER_BYTE: [f64; 3] = [0.04, 0.055, 0.09];
/// The share of each cache that a loop's footprint may fill and still be found there.
const USABLE: [f64; 3] = [0.9, 0.7, 0.5];
/// To start a loop: a plain one, one in vectors, and one over tiles.
const ENTRY: [f64; 3] = [1.5, 6.0, 12.0];
/// To wake threads and wait for them, and to find that they are not worth it.
const LAUNCH: f64 = 4000.0;
const NO_LAUNCH: f64 = 60.0;
/// To set up a product.
const PRODUCT: f64 = 120.0;
/// How much of the quicker limit is not hidden behind the slower.
const EXPOSED: f64 = 0.25;

#[derive(Clone, Copy)]
pub(super) struct Price {
    pub cycles: f64,
    /// What any plan must pay, with full vectors, all threads, and each line fetched once.
    pub least: f64,
}

impl fmt::Display for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(1e9, " billion"), (1e6, " million"), (1e3, " thousand")];
        let (size, unit) =
            units.into_iter().find(|unit| self.cycles >= unit.0).unwrap_or((1.0, ""));
        write!(f, "{:.1}{unit} cycles", self.cycles / size)
    }
}

/// Cycles in all runs of some loops.
#[derive(Clone, Copy, Default)]
struct Cost {
    core: f64,
    memory: f64,
}

impl Cost {
    fn cycles(self) -> f64 {
        self.core.max(self.memory) + EXPOSED * self.core.min(self.memory)
    }
}

struct Pricer<'a> {
    settings: &'a Settings,
    /// By statement.
    nests: Vec<Nest<'a>>,
}

/// For each cache, whether its traffic has been counted by a loop around.
type Counted = [bool; 3];

pub(super) fn price(candidate: &Candidate, settings: &Settings, sizes: &Sizes) -> Price {
    let all = Vec::from_iter(0..candidate.scop.statements.len());
    let pricer =
        Pricer { settings, nests: all.iter().map(|&s| Nest::new(candidate, s, sizes)).collect() };
    // A call is taken to find in a cache all that fits there.
    let bytes = pricer.footprint(&all, 0).bytes;
    let counted = [0, 1, 2].map(|level| bytes <= pricer.capacity(level));
    let memory =
        (0..3).filter(|&level| !counted[level]).map(|level| bytes * CYCLES_PER_BYTE[level]).sum();
    let core = all.iter().map(|&s| pricer.least_core(s)).sum();
    Price {
        cycles: pricer.tree(&candidate.tree, &all, 0, counted).cycles(),
        least: Cost { core, memory }.cycles() / settings.machine.threads as f64,
    }
}

impl Pricer<'_> {
    fn capacity(&self, level: usize) -> f64 {
        let machine = &self.settings.machine;
        USABLE[level] * [machine.l1, machine.l2, machine.l3][level] as f64
    }

    /// How often the loop at `depth` around `statements` starts.
    fn runs(&self, statements: &[usize], depth: usize) -> f64 {
        statements.iter().map(|&s| self.nests[s].runs(depth)).fold(0.0, f64::max)
    }

    fn tree(&self, tree: &Tree, statements: &[usize], depth: usize, counted: Counted) -> Cost {
        match tree {
            Tree::Leaf => Cost { core: self.core(statements), memory: 0.0 },
            Tree::Mark(_, child) => self.tree(child, statements, depth, counted),
            Tree::Band(band, child) => self.band(&band.members, child, statements, depth, counted),
            Tree::Sequence(_) if !tree.has_band() => {
                self.tree(&Tree::Leaf, statements, depth, counted)
            }
            Tree::Sequence(children) => {
                children.iter().fold(Cost::default(), |sum, (filter, child)| {
                    let own = self.tree(child, filter, depth, counted);
                    match own.memory > 0.0 {
                        true => Cost { core: sum.core + own.cycles(), ..sum },
                        false => Cost { core: sum.core + own.core, ..sum },
                    }
                })
            }
        }
    }

    fn band(
        &self,
        members: &[Member],
        child: &Tree,
        statements: &[usize],
        depth: usize,
        mut counted: Counted,
    ) -> Cost {
        let [member, inner @ ..] = members else {
            return self.tree(child, statements, depth, counted);
        };
        let (runs, iterations) = (self.runs(statements, depth), self.runs(statements, depth + 1));
        let is_product = matches!(member.plan, Plan::Product { .. });
        let mut memory = 0.0;
        if counted.contains(&false) {
            // What one iteration touches is still there for the next, so each line comes once.
            let (one, whole) =
                (self.footprint(statements, depth + 1).bytes, self.footprint(statements, depth));
            for level in 0..3 {
                if !counted[level] && (is_product || one <= self.capacity(level)) {
                    counted[level] = true;
                    memory += runs * whole.traffic[usize::from(level > 0)] * CYCLES_PER_BYTE[level];
                }
            }
        }
        let mut cost = self.band(inner, child, statements, depth + 1, counted);
        cost.memory += memory;
        let own = &self.nests[statements[0]];
        cost.core += match member.plan {
            _ if is_product => PRODUCT * runs,
            _ if own.is_in_product(depth) || own.loops[depth].is_unrolled() => 0.0,
            _ => {
                let (lanes, around) =
                    (self.lanes(statements[0], depth + 1), self.lanes(statements[0], depth));
                let kind = if own.loops[depth].is_tile {
                    2
                } else {
                    usize::from(member.plan == Plan::Vector)
                };
                let is_one_strip =
                    own.loops[depth].is_constant && own.loops[depth].trips <= 2.0 * lanes / around;
                if is_one_strip {
                    0.0
                } else {
                    ENTRY[kind] * runs / around + ITERATION * iterations / lanes
                }
            }
        };
        match member.plan {
            Plan::Threads(_) => self.on_threads(
                cost,
                (runs, iterations / runs),
                self.shares_lines(statements, depth),
            ),
            Plan::Product { threads: true, .. } => self.on_threads(cost, (runs, 1e6), false),
            _ => cost,
        }
    }

    /// The thread with most iterations finishes last, and lines that several write go back and forth.
    fn on_threads(&self, cost: Cost, (runs, trips): (f64, f64), shares_lines: bool) -> Cost {
        let threads = self.settings.machine.threads as f64;
        let gain = if shares_lines { 0.5 } else { 0.95 * trips / (trips / threads).ceil() };
        match cost.cycles() / runs < 8.0 * LAUNCH {
            true => Cost { core: cost.core + NO_LAUNCH * runs, ..cost },
            false => Cost { core: cost.core / gain + LAUNCH * runs, memory: cost.memory / gain },
        }
    }
}
