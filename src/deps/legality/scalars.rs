//! A short proof for a scalar of which each iteration has been given its own.
//!
//! If an iteration's first statement always assigns the scalar, no value enters from outside. It is
//! then enough that iterations and elements pair off, and that touches of one element keep their order.

use super::order::Copies;
use super::pairs::between;
use super::program::Reference;
use super::search::among_pairs;
use crate::presburger::{Aff, Result};
use crate::scop::{AccessKind, MemoryId};

/// Whether each read of `array` is shown to see its old value. If not, it may still do so.
pub(super) fn proves(copies: &Copies, array: MemoryId) -> Result<bool> {
    let (old, new) = (copies.old, copies.new);
    // Only a model of source loops has its accesses moved, and the proof relies on that form.
    if copies.moved(array).next().is_none() {
        return Ok(false);
    }
    let mut pairs: Vec<(&Reference, &Reference)> = Vec::new();
    for now in new.touching(array) {
        match copies.counterpart(now) {
            Some((was, dims))
                if now.exact && dims.iter().enumerate().all(|(d, own)| *own == Aff::dim(d)) =>
            {
                pairs.push((was, now))
            }
            _ => return Ok(false),
        }
    }
    pairs.sort_by_key(|(was, _)| (was.statement, was.writes));
    let (Some(&(first, opening)), Some(&(last, _))) = (pairs.first(), pairs.last()) else {
        return Ok(false);
    };
    let (scalar, statement) = (old.scop.array(first.array), old.statement(first));
    let is_visible = scalar.visible_after
        || old.scop.arrays.get(array.index()).is_some_and(|own| own.visible_after);
    if !scalar.extents.is_empty()
        || is_visible
        || !first.writes
        || statement.accesses[first.access].kind != AccessKind::MustWrite
    {
        return Ok(false);
    }
    // From the first statement to the last, every touch of the scalar has moved, and moved alike.
    let mut within = old
        .touching(first.array)
        .filter(|r| (first.statement..=last.statement).contains(&r.statement));
    let has_moved =
        |r: &Reference| pairs.iter().filter(|pair| std::ptr::eq(pair.0, r)).count() == 1;
    let is_alike = |&(was, now): &(&Reference, &Reference)| {
        let pieces = new.scop.statements.iter().filter(|own| {
            own.origin.as_ref().is_some_and(|own| own.statement.index() == was.statement)
        });
        was.array == first.array
            && now.element == opening.element
            && old.statement(was).loops.starts_with(&statement.loops)
            && pieces.count() == 1
    };
    if !within.all(has_moved) || !pairs.iter().all(is_alike) {
        return Ok(false);
    }
    let iteration = Vec::from_iter((0..statement.depth()).map(Aff::dim));
    for same in pairs.chunk_by(|a, b| a.0.statement == b.0.statement) {
        let (s, own) = (same[0].0.statement, &same[0].0.touches);
        let is_once = copies.repeats[s].is_none() && copies.dropped[s].is_empty(new.budget)?;
        if !is_once
            || !own
                .is_subset(&first.touches.preimage(own.tuple().clone(), &iteration)?, new.budget)?
        {
            return Ok(false);
        }
    }
    let apart = between((opening, &iteration), (opening, &iteration));
    let shared = among_pairs((opening, opening), new.budget, |same| {
        same.find_forward(apart.iter().cloned())
    })?;
    Ok(shared.is_none() && copies.reversed(array)?.is_none())
}
