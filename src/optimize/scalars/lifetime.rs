//! Cutting the uses of a temporary into lifetimes, between which no value passes.

use crate::presburger::{Aff, Budget, Map, Result, Set, Space, Tuple};
use crate::scop::{AccessKind, MemoryAccess, MemoryId, Scop, Statement, StmtId};

/// Statements whose reads of an array all get values that they wrote themselves, in the same
/// iteration of their `depth` common loops.
pub(super) struct Lifetime {
    /// In source order.
    pub statements: Vec<StmtId>,
    pub depth: usize,
    /// Whether an inner loop reads the element that its previous iteration wrote.
    pub is_recurrence: bool,
}

pub(super) fn common_depth(a: &Statement, b: &Statement) -> usize {
    a.loops.iter().zip(&b.loops).take_while(|(a, b)| a == b).count()
}

pub(super) fn first_dims(count: usize) -> Vec<Aff> {
    (0..count).map(Aff::dim).collect()
}

pub(super) fn accesses_to(
    statement: &Statement,
    array: MemoryId,
) -> impl Iterator<Item = &MemoryAccess> {
    statement.accesses.iter().filter(move |access| access.array == array)
}

pub(super) fn users(scop: &Scop, array: MemoryId) -> Vec<StmtId> {
    let all = (0..scop.statements.len() as u32).map(StmtId);
    all.filter(|&id| accesses_to(scop.statement(id), array).next().is_some()).collect()
}

/// The iteration of the first `depth` loops, followed by the element.
fn iteration_and_element(access: &MemoryAccess, depth: usize) -> Vec<Aff> {
    [first_dims(depth), access.index.clone().unwrap_or_default()].concat()
}

/// `{ [iteration.., element..] }` for all that an access touches.
pub(in crate::optimize) fn touched(
    statement: &Statement,
    access: &MemoryAccess,
    depth: usize,
    budget: &Budget,
) -> Result<Set> {
    let values = iteration_and_element(access, depth);
    let tuple = Tuple::anonymous(values.len());
    if values == first_dims(statement.depth()) {
        return statement.domain.with_tuple(tuple);
    }
    let space =
        Space::map(statement.domain.parameters().clone(), statement.domain.tuple().clone(), tuple);
    statement.domain.apply(&Map::from_affs(space, &values)?, budget)
}

/// The lifetimes of `array`. Statements that may see its contents from before the region are in none.
pub(super) fn lifetimes(scop: &Scop, array: MemoryId, budget: &Budget) -> Result<Vec<Lifetime>> {
    let users = users(scop, array);
    let statement = |k: usize| scop.statement(users[k]);
    if (0..users.len()).any(|k| accesses_to(statement(k), array).any(|a| a.index.is_none())) {
        return Ok(Vec::new());
    }
    // `joined[k]`: a value may pass between user `k` and the one before it, or the region's entry.
    let mut joined = vec![false; users.len()];
    let mut recurs = vec![false; users.len()];
    for reader in 0..users.len() {
        for read in accesses_to(statement(reader), array).filter(|access| !access.is_write()) {
            let mut cover = cover(
                scop,
                &users[..reader],
                statement(reader),
                read,
                statement(reader).domain.clone(),
                budget,
            )?;
            let is_distant = cover.is_none_or(|(_, depth)| depth + 1 < statement(reader).depth());
            if is_distant && !scop.array(array).extents.is_empty() {
                let nearer = cover_with_recurrence(scop, &users, reader, read, budget)?;
                if nearer > cover {
                    (cover, recurs[reader]) = (nearer, true);
                }
            }
            let (first, depth) = cover.map_or((0, 0), |(writer, depth)| (writer + 1, depth));
            // Later statements of a loop inside the covering write's can reach the read too.
            let shares_loop = |&k: &usize| common_depth(statement(reader), statement(k)) > depth;
            let last = (reader + 1..users.len()).take_while(shares_loop).last().unwrap_or(reader);
            joined[first..=last].fill(true);
        }
    }
    let mut found = Vec::new();
    let mut start = 0;
    while start < users.len() {
        let end = (start + 1..users.len()).find(|&k| !joined[k]).unwrap_or(users.len());
        if !joined[start] {
            let depth = common_depth(statement(start), statement(end - 1));
            found.push(Lifetime {
                statements: users[start..end].to_vec(),
                depth,
                is_recurrence: recurs[start..end].contains(&true),
            });
        }
        start = end;
    }
    Ok(found)
}

/// How far back among `earlier` one must go until certain writes cover the `uncovered` instances of
/// `read`, and the loops that
/// the earliest of those writes shares with it.
fn cover(
    scop: &Scop,
    earlier: &[StmtId],
    reader: &Statement,
    read: &MemoryAccess,
    mut uncovered: Set,
    budget: &Budget,
) -> Result<Option<(usize, usize)>> {
    for (position, &id) in earlier.iter().enumerate().rev() {
        let writer = scop.statement(id);
        let depth = common_depth(writer, reader);
        for write in accesses_to(writer, read.array).filter(|a| a.kind == AccessKind::MustWrite) {
            let is_same_instance = depth == writer.depth()
                && write.index == read.index
                && writer.domain.conjunctions().eq(reader.domain.conjunctions());
            if is_same_instance {
                return Ok(Some((position, depth)));
            }
            let written = touched(writer, write, depth, budget)?;
            let covered = written
                .preimage(reader.domain.tuple().clone(), &iteration_and_element(read, depth))?;
            uncovered = uncovered.subtract(&covered, budget)?;
            if uncovered.is_empty(budget)? {
                return Ok(Some((position, depth)));
            }
        }
    }
    Ok(None)
}

/// The same for a read whose own loop wrote the element one iteration earlier, so that only its
/// first iteration needs a write from before that loop.
fn cover_with_recurrence(
    scop: &Scop,
    users: &[StmtId],
    reader: usize,
    read: &MemoryAccess,
    budget: &Budget,
) -> Result<Option<(usize, usize)>> {
    let statement = scop.statement(users[reader]);
    let depth = statement.depth();
    let mut previous = iteration_and_element(read, depth);
    let Some(last) = depth.checked_sub(1) else {
        return Ok(None);
    };
    previous[last] = Aff::dim(last) - 1;
    let is_inside = |id: &StmtId| common_depth(scop.statement(*id), statement) == depth;
    let mut uncovered = statement.domain.clone();
    let mut is_written = false;
    for writer in users.iter().filter(|id| is_inside(id)).map(|&id| scop.statement(id)) {
        for write in accesses_to(writer, read.array).filter(|a| a.kind == AccessKind::MustWrite) {
            let covered = touched(writer, write, depth, budget)?
                .preimage(statement.domain.tuple().clone(), &previous)?;
            uncovered = uncovered.subtract(&covered, budget)?;
            is_written = true;
        }
    }
    if !is_written {
        return Ok(None);
    }
    let before = users.iter().position(is_inside).unwrap_or(reader);
    cover(scop, &users[..before], statement, read, uncovered, budget)
}
