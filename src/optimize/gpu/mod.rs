//! What to do with a region on a GPU: which loops the host runs, and which the grid.
//!
//! `search` divides the statements into kernels under sequential loops, `fusion` joins kernels that
//! have one grid, and `build` writes the result as a tree. There the members that go to the grid
//! are threaded, and all that lies below them runs in one invocation. `storage::copy` and `blocks`
//! offer the search other forms of a nest.

mod blocks;
mod build;
mod costs;
mod fusion;
mod search;

use super::planner::{Expanded, Planner};
use super::{Settings, storage};
use crate::ir::device::Mapping;
use crate::ir::{Plan, Remark};
use crate::presburger::{Aff, Budget, Result};
use crate::scop::{Array, MemoryId, Scop, StmtId};
use crate::tree::Tree;
use search::Search;

/// Temporaries may take this many bytes, besides twice the region's own arrays.
const FREE_SCRATCH: f64 = 64e6;

/// Plans a region. Statements may be split and their accesses changed; on an error `scop` is not
/// to be used.
pub(crate) fn map(
    scop: &mut Scop,
    settings: (&Settings, Mapping),
    budget: &Budget,
    remarks: &mut Vec<Remark>,
) -> Result<Tree> {
    let original = Attempt { scop: scop.clone(), remarks: Vec::new(), temporaries: Vec::new() };
    let expanded = original.expanded(&|_| true, budget)?;
    let mut copied = expanded.clone();
    let copies = storage::copy::before_loops(&mut copied.scop, budget, &mut copied.remarks)?;
    copied.temporaries.extend(&copies);

    // Distribution finds the most parallel loops, but may need too much memory for temporaries.
    let mut plans = Vec::from_iter(plan(expanded.clone(), settings, false, budget)?);
    if plans.is_empty() {
        let local =
            original.expanded(&|array| array.extents.is_empty() || !array.visible_after, budget)?;
        let has_fewer = local.temporaries.len() < expanded.temporaries.len();
        plans.extend(plan(expanded, settings, true, budget)?);
        if has_fewer {
            let distributed = plan(local.clone(), settings, false, budget)?;
            plans.extend(if distributed.is_some() {
                distributed
            } else {
                plan(local, settings, true, budget)?
            });
        }
        plans.extend(plan(original, settings, false, budget)?);
    }
    if !copies.is_empty() {
        plans.extend(plan(copied, settings, false, budget)?);
    }
    let best = plans.into_iter().min_by(|a, b| a.time.total_cmp(&b.time));
    // The original form has no temporaries, so there is a plan.
    let Some(Planned { mut attempt, tree, .. }) = best else { return Ok(Tree::Leaf) };
    *scop = attempt.scop;
    remarks.append(&mut attempt.remarks);
    Ok(tree)
}

/// One form of a region.
#[derive(Clone)]
struct Attempt {
    scop: Scop,
    remarks: Vec<Remark>,
    /// The arrays that have no extents yet.
    temporaries: Vec<MemoryId>,
}

impl Attempt {
    /// This form with copies of the `wanted` arrays for each iteration.
    fn expanded(&self, wanted: &dyn Fn(&Array) -> bool, budget: &Budget) -> Result<Attempt> {
        let Attempt { mut scop, mut remarks, .. } = self.clone();
        let temporaries = storage::expand(&mut scop, wanted, budget, &mut remarks)?;
        Ok(Attempt { scop, remarks, temporaries })
    }
}

struct Planned {
    attempt: Attempt,
    tree: Tree,
    time: f64,
}

/// `None` if the temporaries cannot be stored.
fn plan(
    mut attempt: Attempt,
    (settings, mapping): (&Settings, Mapping),
    keeps_temporaries: bool,
    budget: &Budget,
) -> Result<Option<Planned>> {
    let Attempt { scop, remarks, temporaries } = &mut attempt;
    let statements: Vec<StmtId> = (0..scop.statements.len() as u32).map(StmtId).collect();
    let expanded = Expanded { arrays: temporaries.clone(), keeps_loops: false };
    let planner = Planner::new(scop, settings, Some(expanded), budget)?;
    let mut allowance = FREE_SCRATCH + 2.0 * planner.own_bytes(&statements);
    let mut search = Search::new(planner, mapping, keeps_temporaries);
    let dependences = search.planner.open_dependences(&statements)?;
    let pieces = search.divide(&statements, &dependences)?;
    let mut tree = search.build(&pieces, remarks);
    let Planner { sizes, repeating, .. } = search.planner;

    let mut kept: Vec<usize> =
        pieces.iter().flat_map(|p| p.statements()).map(StmtId::index).collect();
    kept.sort();
    if kept.len() < scop.statements.len() {
        scop.retain_statements(|id, _| kept.contains(&id.index()));
        tree.renumber(&kept);
    }
    for &array in temporaries.iter() {
        match storage::allocate(scop, &mut tree, array, (&sizes, &repeating), budget, remarks)? {
            Some(bytes) if bytes <= allowance => allowance -= bytes,
            _ => return Ok(None),
        }
    }
    settle(scop, &mut tree, false);
    Ok(Some(Planned { attempt, tree, time: search::time(&pieces) }))
}

/// Threads the members of the grid, which stood as vector loops while the temporaries were placed:
/// like a lane, an invocation can have a scalar of its own but no array.
///
/// Only scalars that stay inside one kernel keep their `Local`; all else lives on the device for the
/// whole region. Returns whether `tree` has a member of a grid.
fn settle(scop: &mut Scop, tree: &mut Tree, in_grid: bool) -> bool {
    match tree {
        Tree::Leaf => false,
        Tree::Sequence(children) => children
            .iter_mut()
            .fold(false, |found, (_, child)| settle(scop, child, in_grid) | found),
        Tree::Band(band, child) => {
            let mut is_grid = false;
            for member in band.members.iter_mut().filter(|member| member.plan == Plan::Vector) {
                (member.plan, is_grid) = (Plan::threads(), true);
            }
            settle(scop, child, in_grid || is_grid) || is_grid
        }
        Tree::Mark(array, child) => {
            let (array, has_grid) = (*array, settle(scop, child, in_grid));
            let is_scalar = scop.arrays[array].extents.is_empty();
            if is_scalar && (in_grid || !has_grid) {
                return has_grid;
            }
            if is_scalar {
                scop.arrays[array].extents.push(Some(Aff::constant(1)));
                let accesses = scop.statements.iter_mut().flat_map(|s| &mut s.accesses);
                for access in accesses.filter(|access| access.array.index() == array) {
                    access.index = Some(vec![Aff::default()]);
                }
            }
            *tree = std::mem::take(child);
            has_grid
        }
    }
}
