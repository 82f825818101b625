//! The legality checker. It judges a schedule and accesses together, and knows nothing of how they
//! were found.
//!
//! A transformed model is right when each read sees the value that its original sees, and the
//! arrays that are visible afterwards end with the same values. Each array is proved in one of two
//! ways:
//!
//! - [`order`]: its accesses are unchanged, each write runs once, and any two touches of an element
//!   keep their order. This takes only tests for emptiness.
//! - [`values`]: the dataflow of both programs is computed and compared. This admits recomputation,
//!   new layouts, and copies added or dropped. [`scalars`] and [`stepwise`] are short cuts.
//!
//! [`plans`] then checks what a tree promises about threads, vectors and partial sums, and
//! [`extents`] that the new arrays are large enough.

mod extents;
mod order;
mod pairs;
mod plans;
mod program;
mod scalars;
mod search;
mod sources;
mod stepwise;
#[cfg(test)]
mod tests;
mod values;
mod witness;

pub(crate) use witness::small_point;
pub use witness::{ConflictKind, Fault, Instance, Location, Source, Witness};

use crate::presburger::{Aff, Budget, Result};
use crate::scop::{MemoryId, Scop};
use crate::tree::Tree;
use program::Program;

/// Returns from the caller if a check gave a witness.
macro_rules! refuse {
    ($verdict:expr) => {
        if let Some(witness) = $verdict {
            return Ok(Some(witness));
        }
    };
}
use refuse;

/// Checks `transformed`, run in the order of `tree` and by its plans, against `original`.
///
/// The parameters and arrays of `original` must be the first ones of `transformed`.
pub(crate) fn check_tree(
    original: &Scop,
    transformed: &Scop,
    tree: &Tree,
    budget: &Budget,
) -> Result<Option<Witness>> {
    let outline = plans::Outline::of(tree, transformed.statements.len());
    let schedules = tree.flat_schedules(transformed.statements.len());
    let context = transformed.context.align_params(&transformed.params);
    let old = Program::new(original, own_schedules(original), &[], &context, budget)?;
    let new = Program::new(transformed, schedules, &outline.private, &context, budget)?;
    let copies = order::Copies::new(&old, &new)?;
    refuse!(compare(&copies)?);
    refuse!(outline.check(&new)?);
    extents::check(&copies)
}

/// Checks `transformed`, run in the order of its statements' schedules, against `original`.
/// Unlike a tree, these may not leave the order of dependent instances open.
pub(crate) fn check(
    original: &Scop,
    transformed: &Scop,
    budget: &Budget,
) -> Result<Option<Witness>> {
    let [old, new] = programs(original, transformed, budget);
    let (old, new) = (old?, new?);
    refuse!(order::dependent_tie(&new)?);
    compare(&order::Copies::new(&old, &new)?)
}

/// The same for schedules that are known to leave no such order open.
pub(crate) fn check_values(
    original: &Scop,
    transformed: &Scop,
    budget: &Budget,
) -> Result<Option<Witness>> {
    let [old, new] = programs(original, transformed, budget);
    compare(&order::Copies::new(&old?, &new?)?)
}

/// Checks only what the plans of `tree` promise.
pub(crate) fn check_plans(scop: &Scop, tree: &Tree, budget: &Budget) -> Result<Option<Witness>> {
    let outline = plans::Outline::of(tree, scop.statements.len());
    let schedules = tree.flat_schedules(scop.statements.len());
    outline.check(&Program::new(scop, schedules, &outline.private, &scop.context, budget)?)
}

/// The statements of `original` of which `transformed` runs an instance more than once.
pub(crate) fn repeated(original: &Scop, transformed: &Scop, budget: &Budget) -> Result<Vec<usize>> {
    let [old, new] = programs(original, transformed, budget);
    let (old, new) = (old?, new?);
    let copies = order::Copies::new(&old, &new)?;
    Ok((0..original.statements.len()).filter(|&o| copies.repeats[o].is_some()).collect())
}

/// Both models in the order of their own schedules, within the context of the second.
fn programs<'a>(
    original: &'a Scop,
    transformed: &'a Scop,
    budget: &'a Budget,
) -> [Result<Program<'a>>; 2] {
    let context = transformed.context.align_params(&transformed.params);
    [original, transformed]
        .map(|scop| Program::new(scop, own_schedules(scop), &[], &context, budget))
}

fn own_schedules(scop: &Scop) -> Vec<Vec<Aff>> {
    let schedules = scop.statements.iter().map(|s| s.schedule.clone());
    schedules.collect()
}

fn compare(copies: &order::Copies) -> Result<Option<Witness>> {
    let (old, new) = (copies.old, copies.new);
    refuse!(copies.invented()?);
    refuse!(copies.unique_instances()?);
    refuse!(copies.inner_aliasing()?);
    let mut unproved = Vec::new();
    for array in new.arrays() {
        // Without exact dataflow only the order in memory says anything.
        if old.touching(array).any(|r| r.writes && !r.exact) {
            refuse!(copies.explain_disorder(array)?);
        } else if !copies.keeps_order(array)? && !scalars::proves(copies, array)? {
            unproved.push(array);
        }
    }
    let is_private = |array: &MemoryId| {
        new.touching(*array).any(|r| r.element.len() > new.scop.array(*array).extents.len())
    };
    let (private, shared): (Vec<_>, Vec<_>) = unproved.iter().copied().partition(is_private);
    if shared.iter().any(|&array| new.touching(array).next().is_some())
        && stepwise::proves(copies, &shared)?
    {
        unproved = private;
    }
    if unproved.is_empty() {
        return Ok(None);
    }
    // It is far quicker to follow only the reads that have moved, though that may not be enough.
    let mut moved = Vec::new();
    for &array in &unproved {
        moved.extend(
            (copies.moved(array).next().is_none() || !copies.keeps_order_at_home(array)?)
                .then_some(array),
        );
    }
    if moved.len() < unproved.len() && values::compare(copies, &moved)?.is_none() {
        return Ok(None);
    }
    values::compare(copies, &unproved)
}
