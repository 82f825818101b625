//! What to do with a region on a given machine: from its model to a schedule tree with plans.

mod blocking;
mod cost;
mod estimate;
mod explain;
mod fusion;
mod given;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod lockstep;
mod nest;
mod overlap;
mod part;
mod planner;
mod price;
mod product;
mod search;
mod splitting;
mod storage;
mod tiling;
pub(crate) mod versions;

use self::planner::{Context, Expanded, Planner};
use self::search::{Candidate, Choice};
use crate::ir::{FloatMode, Machine, Remark};
use crate::presburger::{Budget, Result};
use crate::scop::{FREE_SCRATCH, Scop, StmtId};
use crate::tree::Tree;

/// What the optimiser may do, and for which machine.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub machine: Machine,
    pub float: FloatMode,
    /// A likely value for each parameter, where the caller gave one.
    pub estimates: Vec<Option<i64>>,
    /// The statements' schedules are the user's: only tile, vectorise and thread them.
    pub keep_order: bool,
    /// Whether values may be computed again in overlapping tiles.
    pub recompute: bool,
    /// Takes the candidate with this rank by price, in place of the best.
    pub rank: Option<usize>,
    /// The loops go to a C compiler, which has no register tiles and vectorises only innermost loops.
    pub is_for_c: bool,
}

/// Merges statements that only pass a scalar from one to the other. This changes what the
/// statements are, so it comes before any comparison of a schedule with the original.
pub(crate) fn forward_scalars(scop: &mut Scop, float: FloatMode, budget: &Budget) {
    // Each step leaves the model whole, so running out of budget only ends the merging early.
    let _ = storage::forward(scop, float, budget);
    for (k, statement) in scop.statements.iter_mut().enumerate() {
        statement.origin.iter_mut().for_each(|origin| origin.statement = StmtId(k as u32));
    }
}

/// Plans a region. Statements may be split and their accesses changed; on an error `scop` is not
/// to be used.
pub(crate) fn optimize(
    scop: &mut Scop,
    settings: &Settings,
    budget: &Budget,
    remarks: &mut Vec<Remark>,
) -> Result<Tree> {
    if !settings.keep_order
        && settings.recompute
        && settings.rank.unwrap_or(0) == 0
        && let Some(tree) = overlap::recompute_in_tiles(scop, settings, budget, remarks)?
    {
        return Ok(tree);
    }
    let mut best = match settings.keep_order {
        true => candidate(scop, settings, &[], budget)?,
        false => search::cheapest(scop, settings, budget)?,
    };
    *scop = best.scop;
    remarks.append(&mut best.remarks);
    Ok(best.tree)
}

/// The plan that makes these `choices`.
fn candidate(
    scop: &Scop,
    settings: &Settings,
    choices: &[Choice],
    budget: &Budget,
) -> Result<Candidate> {
    if settings.keep_order || choices.contains(&Choice::SourceOrder) {
        let (mut attempt, settings) =
            (scop.clone(), &Settings { keep_order: true, ..settings.clone() });
        let arrays = storage::expand_given(&mut attempt, budget)?;
        let expanded = Expanded { arrays, keeps_loops: true };
        if !expanded.arrays.is_empty()
            && let Some(made) = plan(attempt, (settings, choices), Some(expanded), budget)?
        {
            return Ok(made);
        }
        return Ok(plan(scop.clone(), (settings, choices), None, budget)?
            .expect("a plan that adds no arrays can be stored"));
    }
    for keeps_loops in [false, true].into_iter().skip(choices.contains(&Choice::NoExpansion).into())
    {
        let (mut attempt, mut notes) = (scop.clone(), Vec::new());
        let mut arrays = storage::expand(&mut attempt, &|_| true, budget, &mut notes)?;
        arrays.extend(storage::copy::split_nodes(&mut attempt, budget, &mut notes)?);
        if let Some(mut made) =
            plan(attempt, (settings, choices), Some(Expanded { arrays, keeps_loops }), budget)?
        {
            made.remarks.splice(..0, notes);
            return Ok(made);
        }
    }
    Ok(plan(scop.clone(), (settings, choices), None, budget)?
        .expect("a plan that adds no arrays can be stored"))
}

/// `None` if the `expanded` arrays, or others that planning adds, cannot be stored or would outgrow
/// the region's own. Without that list none is added, so there is always a tree.
fn plan(
    mut whole: Scop,
    (settings, choices): (&Settings, &[Choice]),
    expanded: Option<Expanded>,
    budget: &Budget,
) -> Result<Option<Candidate>> {
    let scop = &mut whole;
    let statements: Vec<StmtId> = (0..scop.statements.len() as u32).map(StmtId).collect();
    let mut planner = Planner::new(scop, settings, expanded, budget)?;
    let choices = [choices, if settings.is_for_c { &Choice::FOR_C } else { &[] }].concat();
    planner.choices = &choices;
    let mut allowance = FREE_SCRATCH + planner.own_bytes(&statements);
    let dependences = planner.open_dependences(&statements)?;
    let mut tree = match settings.keep_order {
        true => planner.plan_given(&statements, &dependences, 0, Context::default())?,
        false => planner.plan(&statements, &dependences, Context::default())?,
    };
    let all = (0..planner.scop.statements.len() as u32).map(StmtId);
    let kept: Vec<usize> = all.filter(|&id| !planner.was_split(id)).map(StmtId::index).collect();
    let progress = kept.iter().map(|&s| planner.progress(StmtId(s as u32)).clone()).collect();
    let Planner { sizes, repeating, expanded, mut remarks, proposals, .. } = planner;
    let mut proposals = proposals.into_inner();
    if kept.len() < scop.statements.len() {
        scop.retain_statements(|id, _| kept.contains(&id.index()));
        tree.renumber(&kept);
    }
    for array in expanded {
        match storage::allocate(scop, &mut tree, array, (&sizes, &repeating), budget, &mut remarks)?
        {
            Some(bytes) if bytes <= allowance => {
                allowance -= bytes;
                proposals.extend(
                    (bytes > 64.0 && !proposals.contains(&Choice::NoExpansion))
                        .then_some(Choice::NoExpansion),
                );
            }
            _ => return Ok(None),
        }
    }
    Ok(Some(Candidate { scop: whole, tree, progress, remarks, proposals }))
}
