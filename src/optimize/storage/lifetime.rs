//! Dividing the uses of a temporary into lifetimes, between which no value passes.
//!
//! Under the source's schedule, `[b0, i0, b1, i1, ..]`, a read that is covered at level `2 * d` or
//! `2 * d + 1` sees only values of its own iteration of `d` loops. They come from the statements
//! between its cover and itself, or from the loops at depth `d` around those two. Each lifetime is
//! therefore a run of consecutive users.

use crate::deps::liveness::covers;
use crate::presburger::{Aff, Budget, Map, Result, Set, Space, Tuple};
use crate::scop::{AccessKind, MemoryAccess, MemoryId, Scop, Statement, StmtId};

/// Statements whose reads of an array all get values that they wrote themselves, in the same
/// iteration of their `depth` outermost loops.
pub(super) struct Lifetime {
    /// In source order.
    pub statements: Vec<StmtId>,
    pub depth: usize,
    /// Whether an inner loop reads elements that its earlier iterations wrote.
    pub is_recurrence: bool,
}

/// The lifetimes of `array`. Statements that may see its contents from before the region are in none.
pub(super) fn lifetimes(scop: &Scop, array: MemoryId, budget: &Budget) -> Result<Vec<Lifetime>> {
    if references(scop, array).any(|(_, access)| access.index.is_none()) {
        return Ok(Vec::new());
    }
    let users = users(scop, array);
    let statement = |k: usize| &scop.statements[users[k]];
    let position = |s: usize| users.binary_search(&s).expect("a user touches the array");
    // `joined[k]`: a value may pass between user `k` and the one before it, or the region's entry.
    let mut joined = vec![false; users.len()];
    let mut reads = Vec::new();
    for read in covers(scop, array, &users, budget) {
        let (s, cover) = read?;
        let (reader, depth) = (position(s), cover.as_ref().map_or(0, |cover| cover.level / 2));
        let shares_loop =
            |own: usize| move |&k: &usize| common_depth(statement(own), statement(k)) > depth;
        let first = |own: usize| (0..own).rev().take_while(shares_loop(own)).last().unwrap_or(own);
        let last =
            (reader + 1..users.len()).take_while(shares_loop(reader)).last().unwrap_or(reader);
        let from =
            cover.as_ref().map_or(0, |cover| first(position(cover.writer)).min(first(reader)) + 1);
        joined[from..=last].fill(true);
        reads.push((reader, depth, cover.is_some_and(|cover| cover.is_recurrence)));
    }
    let mut found = Vec::new();
    for start in (0..users.len()).filter(|&k| !joined[k]) {
        let end = (start + 1..users.len()).find(|&k| !joined[k]).unwrap_or(users.len());
        let own = reads.iter().filter(|(reader, ..)| (start..end).contains(reader));
        let common = common_depth(statement(start), statement(end - 1));
        found.push(Lifetime {
            statements: users[start..end].iter().map(|&s| StmtId(s as u32)).collect(),
            depth: own.clone().map(|&(_, depth, _)| depth).fold(common, usize::min),
            is_recurrence: own.clone().any(|&(.., is_recurrence)| is_recurrence),
        });
    }
    Ok(found)
}

/// Each access to `array`, with the number of its statement.
pub(in crate::optimize) fn references(
    scop: &Scop,
    array: MemoryId,
) -> impl Iterator<Item = (usize, &MemoryAccess)> {
    let statements = scop.statements.iter().enumerate();
    statements.flat_map(move |(s, statement)| accesses_to(statement, array).map(move |a| (s, a)))
}

/// Without it, the legality checker cannot confirm that an access may move to or from `array`.
pub(super) fn has_exact_dataflow(scop: &Scop, array: MemoryId) -> bool {
    references(scop, array).all(|(_, a)| a.index.is_some() && a.kind != AccessKind::MayWrite)
}

pub(in crate::optimize) fn users(scop: &Scop, array: MemoryId) -> Vec<usize> {
    let mut users: Vec<usize> = references(scop, array).map(|(s, _)| s).collect();
    users.dedup();
    users
}

pub(super) fn accesses_to(
    statement: &Statement,
    array: MemoryId,
) -> impl Iterator<Item = &MemoryAccess> {
    statement.accesses.iter().filter(move |access| access.array == array)
}

pub(super) fn common_depth(a: &Statement, b: &Statement) -> usize {
    a.loops.iter().zip(&b.loops).take_while(|(a, b)| a == b).count()
}

pub(super) fn first_dims(count: usize) -> Vec<Aff> {
    (0..count).map(Aff::dim).collect()
}

/// `{ [iteration.., element..] }`: what an access touches in each iteration of `depth` loops.
pub(super) fn footprint(
    statement: &Statement,
    access: &MemoryAccess,
    depth: usize,
    budget: &Budget,
) -> Result<Set> {
    let values = [first_dims(depth), access.index.clone().expect("the access is affine")].concat();
    let tuple = Tuple::anonymous(values.len());
    if values == first_dims(statement.depth()) {
        return statement.domain.with_tuple(tuple);
    }
    let space =
        Space::map(statement.domain.parameters().clone(), statement.domain.tuple().clone(), tuple);
    statement.domain.apply(&Map::from_affs(space, &values)?, budget)
}
