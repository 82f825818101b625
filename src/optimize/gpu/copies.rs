//! Copying what a loop reads before it starts, where only its own later writes keep it in order.

use crate::deps::flow::earlier_writes;
use crate::deps::memory::{DependenceKind, dependences};
use crate::ir::{Remark, RemarkKind};
use crate::optimize::scalars::touched;
use crate::presburger::{Aff, Budget, Result, Set};
use crate::scop::{AccessKind, Array, LoopId, MemoryAccess, MemoryId, Scop, Statement, StmtId};

/// An array that a loop overwrites after reading it. The loop is at `depth` in `reader`.
#[derive(Clone, Copy)]
struct Hazard {
    reader: StmtId,
    depth: usize,
    array: MemoryId,
}

/// Makes such loops read copies, and returns those arrays, whose extents `storage` has to set.
pub(super) fn copy_operands(
    scop: &mut Scop,
    budget: &Budget,
    remarks: &mut Vec<Remark>,
) -> Result<Vec<MemoryId>> {
    let mut copies = Vec::new();
    for hazard in hazards(scop, budget)? {
        let reads = initial_reads(scop, hazard, budget)?;
        if reads.is_empty() {
            continue;
        }
        let source = &scop.loops[scop.statement(hazard.reader).loops[hazard.depth].index()];
        let (name, array) = (&source.name, &scop.array(hazard.array).name);
        let message = format!("loop `{name}` reads a copy of `{array}`, which makes it parallel");
        remarks.push(Remark::new(RemarkKind::Privatized, source.span, message));
        copies.push(add_copy(scop, hazard, &reads, budget)?);
    }
    Ok(copies)
}

/// One for each array in each loop that carries nothing but writes after reads.
fn hazards(scop: &Scop, budget: &Budget) -> Result<Vec<Hazard>> {
    let all: Vec<StmtId> = (0..scop.statements.len() as u32).map(StmtId).collect();
    let (mut found, mut ordered) = (Vec::<(LoopId, Hazard)>::new(), Vec::new());
    for dependence in dependences(scop, &all, |_| &[], budget)?.iter().filter(|d| d.level % 2 == 1)
    {
        let (reader, depth, array) = (dependence.source, dependence.level / 2, dependence.array);
        let Some(&carrier) = scop.statement(reader).loops.get(depth) else { continue };
        if dependence.kind != DependenceKind::AfterRead || scop.array(array).extents.is_empty() {
            ordered.push(carrier);
        } else if found.iter().all(|(other, known)| (*other, known.array) != (carrier, array)) {
            found.push((carrier, Hazard { reader, depth, array }));
        }
    }
    found.retain(|(carrier, _)| !ordered.contains(carrier));
    found.sort_by_key(|(_, hazard)| hazard.depth);
    Ok(found.into_iter().map(|(_, hazard)| hazard).collect())
}

/// The reads in the loop that see only what was there before it, and that another of its
/// iterations overwrites.
fn initial_reads(scop: &Scop, hazard: Hazard, budget: &Budget) -> Result<Vec<(usize, usize)>> {
    let row = 2 * hazard.depth + 1;
    let place = &scop.statement(hazard.reader).schedule[..row];
    let inside = scop.statements.iter().enumerate().filter(|(_, s)| s.schedule[..row] == *place);
    let mut uses = Vec::new();
    for (id, statement) in inside {
        let accesses =
            statement.accesses.iter().enumerate().filter(|(_, a)| a.array == hazard.array);
        uses.extend(accesses.map(|(k, access)| ((id, k), (statement, access))));
    }
    let mut reads = Vec::new();
    // Without exact dataflow through the array, the legality checker could not confirm the change.
    let is_exact = |a: &MemoryAccess| a.index.is_some() && a.kind != AccessKind::MayWrite;
    if !scop
        .statements
        .iter()
        .flat_map(|s| &s.accesses)
        .all(|a| a.array != hazard.array || is_exact(a))
    {
        return Ok(reads);
    }
    // Any other statement may read what the same instance has just written.
    let can_move = |(statement, access): (&Statement, &MemoryAccess)| {
        let writes = statement.accesses.iter().any(|a| a.is_write() && a.array == access.array);
        !access.is_write() && !access.guarded && (statement.assignment().is_some() || !writes)
    };
    for &((id, k), read) in uses.iter().filter(|(_, read)| can_move(*read)) {
        let (mut is_initial, mut is_overwritten) =
            (read.0.reduction.is_none_or(|r| r.read != k), false);
        for &(_, write) in uses.iter().filter(|(_, (_, access))| access.is_write()) {
            for (_, pairs) in earlier_writes(read, write)?.iter().filter(|(at, _)| *at >= row) {
                is_initial = is_initial && pairs.is_empty(budget)?;
            }
            for (_, pairs) in earlier_writes(write, read)?.iter().filter(|(at, _)| *at == row) {
                is_overwritten = is_overwritten || !pairs.is_empty(budget)?;
            }
        }
        reads.extend((is_initial && is_overwritten).then_some((id, k)));
    }
    Ok(reads)
}

/// Adds the statement that copies the elements of `reads` just before the loop, and redirects them.
fn add_copy(
    scop: &mut Scop,
    hazard: Hazard,
    reads: &[(usize, usize)],
    budget: &Budget,
) -> Result<MemoryId> {
    let (depth, original) = (hazard.depth, scop.array(hazard.array).clone());
    let rank = original.extents.len();
    let saved = Array::temporary(format!("{}_saved", original.name), original.element, Vec::new());
    let saved = scop.add_array(Array { extents: vec![None; rank], ..saved });
    let mut parts: Vec<Set> = Vec::new();
    for &(id, k) in reads {
        let statement = &mut scop.statements[id];
        parts.push(touched(statement, &statement.accesses[k], depth, budget)?);
        statement.accesses[k].array = saved;
    }
    let domain = parts[1..].iter().try_fold(parts[0].clone(), |all, part| all.union(part))?;

    // Doubling the positions at the loop's depth makes room before it.
    for position in scop.statements.iter_mut().map(|s| &mut s.schedule[2 * depth]) {
        *position = &*position * 2;
    }
    let reader = scop.statement(hazard.reader);
    let mut schedule = reader.schedule[..2 * depth].to_vec();
    schedule.push(&reader.schedule[2 * depth] - 1);
    schedule.resize(reader.schedule.len(), Aff::default());
    let padded = (0..depth + rank).map(|k| k.min(reader.depth() - 1));
    let names = padded.map(|k| (reader.iterators[k], reader.loops[k])).unzip();
    let index: Vec<Aff> = (depth..depth + rank).map(Aff::dim).collect();
    let (to, from) = ((saved, index.clone()), (hazard.array, index));
    let copy = Statement::copy(
        domain.coalesce(budget)?,
        names,
        schedule,
        to,
        from,
        original.element,
        reader.span,
    );
    scop.add_statement(copy);
    Ok(saved)
}
