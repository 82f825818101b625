//! Giving each iteration its own copy of a temporary.

use super::accumulator::final_element;
use super::lifetime::{Lifetime, accesses_to, common_depth, first_dims, lifetimes, touched, users};
use crate::ir::{ExprKind, Remark, RemarkKind};
use crate::optimize::product::involves;
use crate::presburger::{Aff, Budget, Result, Set, Space, Tuple};
use crate::scop::{AccessKind, Array, Home, MemoryId, Scop, Statement, StmtId};

/// Expands temporaries, and returns the new arrays, whose extents `storage` still has to set.
pub(in crate::optimize) fn expand(
    scop: &mut Scop,
    budget: &Budget,
    remarks: &mut Vec<Remark>,
) -> Result<Vec<MemoryId>> {
    let mut expanded = Vec::new();
    let mut final_copies = Vec::new();
    for array in (0..scop.arrays.len() as u32).map(MemoryId) {
        if !is_temporary(scop, array) {
            continue;
        }
        let (name, is_visible) = (
            scop.array(array).name.clone(),
            scop.array(array).visible_after,
        );
        let is_scalar = scop.array(array).extents.is_empty();
        for lifetime in lifetimes(scop, array, budget)? {
            if lifetime.depth == 0 || (is_visible && !is_whole(scop, array, &lifetime)) {
                continue;
            }
            let span = scop.statement(lifetime.statements[0]).span;
            if is_scalar
                && !is_visible
                && let Some((home, index)) = final_element(scop, array, &lifetime, budget)?
            {
                let message = format!(
                    "`{name}` is accumulated in its element of `{}`",
                    scop.array(home).name
                );
                remarks.push(Remark::new(RemarkKind::Privatized, span, message));
                redirect(scop, &lifetime, array, home, |_| index.clone());
                continue;
            }
            let rank = lifetime.depth + scop.array(array).extents.len();
            let temporary = Array::temporary(name.clone(), scop.array(array).element, Vec::new());
            let copies = scop.add_array(Array {
                extents: vec![None; rank],
                ..temporary
            });
            if is_visible {
                final_copies.push(final_copy(scop, array, copies, &lifetime, budget)?);
            }
            redirect(scop, &lifetime, array, copies, |index| {
                [first_dims(lifetime.depth).as_slice(), index].concat()
            });
            expanded.push(copies);
        }
    }
    for copy in final_copies {
        scop.add_statement(copy);
    }
    if scop.statements.iter().any(copies_onto_itself) {
        scop.retain_statements(|_, statement| !copies_onto_itself(statement));
    }
    Ok(expanded)
}

/// Any scalar, or an array that one loop reuses while it moves on through another array.
fn is_temporary(scop: &Scop, array: MemoryId) -> bool {
    match scop.array(array).home {
        Home::Var(_) => return true,
        Home::Array(_) => {}
        Home::New | Home::Effects => return false,
    }
    let users = users(scop, array);
    let &[first, .., last] = users.as_slice() else {
        return false;
    };
    let first = scop.statement(first);
    let depth = common_depth(first, scop.statement(last));
    let frees = |dim: usize| {
        let mut own = users
            .iter()
            .flat_map(|&id| accesses_to(scop.statement(id), array));
        let inside = scop
            .statements
            .iter()
            .filter(|other| common_depth(first, other) > dim);
        own.all(|access| !involves(access, dim))
            && inside.flat_map(|other| &other.accesses).any(|access| {
                access.is_write()
                    && involves(access, dim)
                    && scop.array(access.array).home != Home::New
            })
    };
    accesses_to(first, array).all(|access| access.is_write()) && (0..depth).any(frees)
}

/// Whether a lifetime holds all uses of the array, and each of its writes is certain.
fn is_whole(scop: &Scop, array: MemoryId, lifetime: &Lifetime) -> bool {
    let mut accesses = lifetime
        .statements
        .iter()
        .flat_map(|&id| accesses_to(scop.statement(id), array));
    lifetime.statements == users(scop, array)
        && accesses.all(|access| access.kind != AccessKind::MayWrite)
        && scop.statements.iter().all(|statement| !statement.pinned)
}

fn redirect(
    scop: &mut Scop,
    lifetime: &Lifetime,
    from: MemoryId,
    to: MemoryId,
    index: impl Fn(&[Aff]) -> Vec<Aff>,
) {
    for id in &lifetime.statements {
        for access in scop.statements[id.index()]
            .accesses
            .iter_mut()
            .filter(|a| a.array == from)
        {
            access.array = to;
            access.index = access.index.as_deref().map(&index);
        }
    }
}

/// The statement that gives each element of `array` its value from the last iteration to write it.
fn final_copy(
    scop: &Scop,
    array: MemoryId,
    copies: MemoryId,
    lifetime: &Lifetime,
    budget: &Budget,
) -> Result<Statement> {
    let (depth, rank) = (lifetime.depth, scop.array(array).extents.len());
    let mut written = Set::empty(Space::set(
        scop.params.clone(),
        Tuple::anonymous(depth + rank),
    ));
    for statement in lifetime.statements.iter().map(|&id| scop.statement(id)) {
        for write in accesses_to(statement, array).filter(|access| access.is_write()) {
            let elements = touched(statement, write, depth, budget)?;
            if !elements.is_subset(&written, budget)? {
                written = written.union(&elements)?;
            }
        }
    }
    let (iteration, element) = (Tuple::anonymous(depth), Tuple::anonymous(rank));
    let writes = written
        .with_tuple(Tuple::wrapping(iteration, element))?
        .unwrap()?;
    let last = writes
        .reverse()
        .lexmax(budget)?
        .reverse()
        .wrap()
        .coalesce(budget)?;

    // It ends each iteration of the common loops.
    let closing = scop.statement(lifetime.statements.last().copied().unwrap_or(StmtId(0)));
    let mut schedule = closing.schedule[..2 * depth].to_vec();
    schedule.push(Aff::constant(i64::from(i32::MAX)));
    schedule.resize(closing.schedule.len(), Aff::default());
    let padded = |k: usize| k.min(closing.depth() - 1);
    let iterators = (0..depth + rank)
        .map(|k| closing.iterators[padded(k)])
        .collect();
    let loops = (0..depth + rank)
        .map(|k| closing.loops[padded(k)])
        .collect();
    Ok(Statement::copy(
        last.with_tuple(Tuple::anonymous(depth + rank))?,
        (iterators, loops),
        schedule,
        (array, (depth..depth + rank).map(Aff::dim).collect()),
        (copies, first_dims(depth + rank)),
        scop.array(array).element,
        closing.span,
    ))
}

fn copies_onto_itself(statement: &Statement) -> bool {
    let is_load = statement
        .assignment()
        .is_some_and(|(_, value)| matches!(value.kind(), ExprKind::Load(_)));
    let [read, write] = statement.accesses.as_slice() else {
        return false;
    };
    is_load
        && !statement.pinned
        && read.index.is_some()
        && (read.array, &read.index) == (write.array, &write.index)
}
