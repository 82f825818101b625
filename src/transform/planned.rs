//! Imported loops that come with their plans, and must run exactly so.
//!
//! The checker proves that a plan reorders nothing that matters. It takes for granted that the plan
//! suits the shape of its loops, as the optimiser's do, so that is tested here first.

use super::{Error, is_temporary_of};
use crate::deps::facts::{self, Copies};
use crate::ir::Plan;
use crate::presburger::Budget;
use crate::scop::{Home, MemoryId, Scop, Statement};
use crate::tree::Tree;

/// Gives the arrays that `tree` declares storage of their own, and states the facts of its plans.
pub(super) fn prepare(scop: &mut Scop, tree: &mut Tree, budget: &Budget) -> Result<(), Error> {
    scop.statements.iter_mut().for_each(forget_broken_reduction);
    declare_arrays(scop, tree)?;
    check_products(scop, tree)?;
    facts::state(scop, tree, Copies::OfArrays, budget)?;
    forget_unproved_claims(tree, false);
    Ok(())
}

/// An update is a reduction only while one of its reads, and no other, is of what it writes.
fn forget_broken_reduction(statement: &mut Statement) {
    let accesses = &statement.accesses;
    statement.reduction = statement.reduction.filter(|own| {
        let target = (accesses[own.write].array, &accesses[own.write].index);
        let mut reads = accesses.iter().enumerate().filter(|(_, access)| !access.is_write());
        reads.all(|(k, read)| ((read.array, &read.index) == target) == (k == own.read))
    });
}

fn declare_arrays(scop: &mut Scop, tree: &Tree) -> Result<(), Error> {
    if let Tree::Mark(index, _) = *tree {
        let all = Vec::from_iter(0..scop.statements.len());
        let is_temporary = is_temporary_of(scop, MemoryId(index as u32), &all);
        let array = &mut scop.arrays[index];
        if !is_temporary || array.extents.contains(&None) {
            let cause = "only a temporary of known size, whose subscripts are known, can be local";
            return Err(Error::invalid(format!("array {}", array.name), cause));
        }
        (array.home, array.view) = (Home::New, None);
    }
    tree.children().into_iter().try_for_each(|child| declare_arrays(scop, child))
}

/// A product is a nest of plain assignments, with no other plan inside it and no lockstep around it.
pub(super) fn check_products(scop: &Scop, tree: &Tree) -> Result<(), Error> {
    for (s, statement) in scop.statements.iter().enumerate() {
        let members = Vec::from_iter(tree.members(s));
        let Some(top) = members.iter().position(|own| matches!(own.plan, Plan::Product { .. }))
        else {
            continue;
        };
        let is_known = statement.accesses.iter().all(|own| !own.guarded && own.index.is_some());
        let cause = if !is_known
            || statement.pinned
            || statement.assignment().is_none()
            || statement.may_trap()
        {
            "a product may hold only assignments that have known subscripts and cannot fail"
        } else if members[top + 1..].iter().any(|inner| inner.plan != Plan::InOrder) {
            "no loop inside a product may have a plan of its own"
        } else if members[..top].iter().any(|outer| outer.plan.is_lockstep()) {
            "a product cannot lie in a loop that is jammed or runs in vectors"
        } else {
            continue;
        };
        return Err(Error::invalid(format!("loop {}", members[top].name), cause));
    }
    Ok(())
}

/// The checker proves that a member is coincident only in and inside a loop in lockstep.
fn forget_unproved_claims(tree: &mut Tree, mut in_lockstep: bool) {
    if let Tree::Band(band, _) = tree {
        for member in &mut band.members {
            in_lockstep |= member.plan.is_lockstep();
            member.coincident &= in_lockstep;
        }
    }
    tree.children_mut().into_iter().for_each(|child| forget_unproved_claims(child, in_lockstep));
}
