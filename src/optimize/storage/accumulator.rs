//! Moving the accumulator of a product into the array element that receives it.

use super::lifetime::{Lifetime, first_dims, has_exact_dataflow};
use crate::deps::memory::Pair;
use crate::optimize::product::has_product_shape;
use crate::presburger::{Aff, Budget, Result};
use crate::scop::{MemoryId, Scop, StmtId};

/// The element that the last statement of a scalar's lifetime writes, if the scalar can live there
/// from the start and a product gains by it.
pub(super) fn final_element(
    scop: &Scop,
    scalar: MemoryId,
    lifetime: &Lifetime,
    budget: &Budget,
) -> Result<Option<(MemoryId, Vec<Aff>)>> {
    let &[first, .., last] = lifetime.statements.as_slice() else {
        return Ok(None);
    };
    let closing = scop.statement(last);
    let Some((write, _)) = closing.assignment() else {
        return Ok(None);
    };
    let target = &closing.accesses[write];
    let Some(index) = target.index.clone().filter(|index| !index.is_empty()) else {
        return Ok(None);
    };
    let is_at_top = |id| scop.statement(id).depth() == lifetime.depth;
    let would_be_product = |&id: &StmtId| {
        let mut statement = scop.statement(id).clone();
        for access in statement.accesses.iter_mut().filter(|access| access.array == scalar) {
            access.index = Some(index.clone());
        }
        has_product_shape(&statement, &(0..statement.depth()).collect::<Vec<_>>())
    };
    if !(is_at_top(first) && is_at_top(last))
        || scop.statement(first).assignment().is_none()
        || scop.array(target.array).element != scop.array(scalar).element
        || !has_exact_dataflow(scop, target.array)
        || !lifetime.statements.iter().any(would_be_product)
    {
        return Ok(None);
    }
    let outer = first_dims(lifetime.depth);
    for id in (first.0..=last.0).map(StmtId) {
        let statement = scop.statement(id);
        if statement.pinned {
            return Ok(None);
        }
        // The element's old value is needed by nothing after the first statement's reads.
        let is_own = |k: usize| id == first || (id == last && k == write);
        for (k, access) in statement.accesses.iter().enumerate() {
            if access.array == target.array
                && !is_own(k)
                && Pair::new(scop, id, last, budget).may_meet(&outer, access, target)?
            {
                return Ok(None);
            }
        }
        if lifetime.statements.contains(&id) {
            let closed = closing.domain.preimage(statement.domain.tuple().clone(), &outer)?;
            if !statement.domain.is_subset(&closed, budget)? {
                return Ok(None);
            }
        }
    }
    Ok(Some((target.array, index)))
}
