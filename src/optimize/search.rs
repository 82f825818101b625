//! Propose and price: the cheapest of a region's candidates.
//!
//! The first candidate follows the planner's rules of thumb, and the loops as written are always
//! another. Each step that the planner took proposes what it could have done instead; those choices
//! are tried one at a time on top of the best so far. The search ends early when no plan could be
//! much cheaper, or when it has cost as much as a small compilation.

use super::estimate::Sizes;
use super::planner::{Planner, Progress};
use super::price::{Price, price};
use super::{Settings, candidate};
use crate::ir::{Remark, RemarkKind};
use crate::presburger::{Aff, Budget, Result};
use crate::scop::{LoopId, Scop, StmtId};
use crate::tree::{Member, Tree};

/// The price errs, so a later candidate must cost less than this share of the best.
const CLEAR_GAIN: f64 = 0.85;
/// The operations of the budget that all further candidates may take, or twice as many while
/// none is clearly cheaper than the loops as written.
const OPERATIONS: u64 = 400_000;

/// A departure from the planner's first guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Choice {
    /// Vectors run along this loop.
    Lanes(LoopId),
    /// None do, as the loop has one of unknown length inside.
    NoLanes,
    /// Nor do they pass a scalar from lane to lane.
    NoPassing,
    /// No long loop goes inside the vector loop to keep its results in registers.
    InnermostLanes,
    /// Threads share strips of a loop, which itself goes further in.
    Strips,
    NoThreads(LoopId),
    /// No outer loop is jammed, or vectorised across a recurrence.
    NoLockstep,
    /// Tiles for transposed accesses, though no loop runs in vectors.
    Tiles,
    /// The source's own loops, with threads and vectors where they are free.
    SourceOrder,
    /// No loop is distributed between the uses of a temporary.
    NoExpansion,
    NoTiles,
    NoFusion,
    NoRegisterTile,
}

impl Choice {
    /// These rule out what only polylift's own back end can run well.
    pub const FOR_C: [Choice; 5] = [
        Choice::NoRegisterTile,
        Choice::InnermostLanes,
        Choice::NoLockstep,
        Choice::NoLanes,
        Choice::NoPassing,
    ];
}

/// One way to run a region.
pub(super) struct Candidate {
    pub scop: Scop,
    pub tree: Tree,
    /// By statement.
    pub progress: Vec<Progress>,
    pub remarks: Vec<Remark>,
    pub proposals: Vec<Choice>,
}

struct Priced {
    candidate: Candidate,
    price: Price,
    /// None for the loops as written.
    choices: Option<Vec<Choice>>,
}

pub(super) fn cheapest(scop: &Scop, settings: &Settings, budget: &Budget) -> Result<Candidate> {
    let sizes = Sizes::new(scop, &settings.estimates);
    let priced = |candidate: Candidate, choices| {
        let accesses = candidate.scop.statements.iter().map(|s| s.accesses.len() * (1 + s.depth()));
        budget.spend(40 * accesses.sum::<usize>() as u64)?;
        Ok(Priced { price: price(&candidate, settings, &sizes), candidate, choices })
    };
    let before = budget.spent();
    let mut all = vec![priced(candidate(scop, settings, &[], budget)?, Some(Vec::new()))?];
    let each = budget.spent() - before;
    let written = priced(as_written(scop, settings, budget)?, None)?;
    let start = budget.spent();
    let (mut best, mut tried) = (0, Vec::new());
    loop {
        let Priced { candidate: own, price, choices } = &all[best];
        let next = own
            .proposals
            .iter()
            .chain([&Choice::SourceOrder])
            .filter(|choice| !tried.contains(*choice))
            .min();
        let has_gained = price.cycles < CLEAR_GAIN * written.price.cycles;
        let may_gain = price.least < CLEAR_GAIN * CLEAR_GAIN * price.cycles
            && budget.spent() - start + each
                <= if has_gained { OPERATIONS } else { 2 * OPERATIONS };
        let Some(&choice) = next.filter(|_| may_gain || settings.rank.is_some()) else { break };
        tried.push(choice);
        let mut choices =
            choices.clone().filter(|_| choice != Choice::SourceOrder).unwrap_or_default();
        choices.retain(|other| !matches!((other, choice), (Choice::Lanes(_), Choice::Lanes(_))));
        choices.push(choice);
        let made = candidate(scop, settings, &choices, budget)?;
        if all.iter().all(|other| other.candidate.tree != made.tree) {
            all.push(priced(made, Some(choices))?);
            if all[all.len() - 1].price.cycles < CLEAR_GAIN * all[best].price.cycles {
                best = all.len() - 1;
            }
        }
    }
    // The loops as written are the surest, so they need no margin.
    all.push(written);
    if all[all.len() - 1].price.cycles < 0.98 * all[best].price.cycles {
        let cycles = |k: usize| all[k].price.cycles;
        best = (0..all.len())
            .min_by(|&a, &b| cycles(a).total_cmp(&cycles(b)))
            .expect("there is a plan");
    }
    let chosen = all.remove(best);
    all.sort_by(|a, b| a.price.cycles.total_cmp(&b.price.cycles));
    all.insert(0, chosen);
    let (count, rank) = (all.len(), settings.rank.unwrap_or(0).min(all.len() - 1));
    let mut chosen = all.remove(rank);
    let message = format!(
        "of {count} plans, the choice is {}, at {}; the runner-up is {}, at {}",
        chosen.describe(scop),
        chosen.price,
        all[0].describe(scop),
        all[0].price
    );
    if chosen.choices.is_none() {
        let missed = all[0].candidate.remarks.iter().filter(|remark| remark.kind().is_missed());
        chosen.candidate.remarks.extend(missed.cloned());
    }
    chosen.candidate.remarks.push(Remark::new(RemarkKind::Priced, scop.span, message));
    Ok(chosen.candidate)
}

impl Priced {
    fn describe(&self, scop: &Scop) -> String {
        let name = |id: &LoopId| &scop.loops[id.index()].name;
        let words = |choice: &Choice| match choice {
            Choice::Lanes(id) => format!("lanes along `{}`", name(id)),
            Choice::NoLanes => "no lanes around a search".into(),
            Choice::NoPassing => "no scalar passed between lanes".into(),
            Choice::InnermostLanes => "the vector loop innermost".into(),
            Choice::Strips => "threads on strips".into(),
            Choice::NoThreads(id) => format!("no threads on `{}`", name(id)),
            Choice::NoLockstep => "no outer loop in lockstep".into(),
            Choice::Tiles => "tiles".into(),
            Choice::SourceOrder => "the source's order".into(),
            Choice::NoExpansion => "no temporary arrays".into(),
            Choice::NoTiles => "no tiles".into(),
            Choice::NoFusion => "no fusion".into(),
            Choice::NoRegisterTile => "no register tile".into(),
        };
        match self.choices.as_deref() {
            None => "the loops as written".into(),
            Some([]) => "the first guess".into(),
            Some(choices) => {
                format!("the one with {}", Vec::from_iter(choices.iter().map(words)).join(" and "))
            }
        }
    }
}

fn as_written(original: &Scop, settings: &Settings, budget: &Budget) -> Result<Candidate> {
    let mut scop = original.clone();
    let all = Vec::from_iter((0..scop.statements.len() as u32).map(StmtId));
    let planner = Planner::new(&mut scop, settings, None, budget)?;
    let progress = all.iter().map(|&id| planner.progress(id).clone()).collect();
    let tree = source_tree(&scop, &Vec::from_iter(0..all.len()), 0);
    Ok(Candidate { scop, tree, progress, remarks: Vec::new(), proposals: Vec::new() })
}

/// The source's loops around `statements`, from `depth` on.
fn source_tree(scop: &Scop, statements: &[usize], depth: usize) -> Tree {
    let own = |s: usize| scop.statements[s].loops.get(depth);
    Tree::sequence(statements.chunk_by(|&a, &b| own(a) == own(b)).map(|group| {
        let Some(source) = own(group[0]).map(|id| &scop.loops[id.index()]) else {
            return (group.to_vec(), Tree::Leaf);
        };
        let member = Member {
            name: source.name.clone(),
            span: source.span,
            ..Member::new(group.iter().map(|&s| (s, Aff::dim(depth))))
        };
        (group.to_vec(), Tree::band(vec![member], false, source_tree(scop, group, depth + 1)))
    }))
}
