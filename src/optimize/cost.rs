//! The work and the memory traffic of what is left of a statement's loops.

use smallvec::SmallVec;

use super::planner::{Context, Planner};
use crate::scop::{MemoryAccess, MemoryId, StmtId};

/// Instances below which starting threads cannot pay. The generated code tests the real sizes too.
const THREADED_WORK: f64 = 16_000.0;

impl Planner<'_> {
    pub fn open_dims(&self, statement: StmtId) -> Vec<usize> {
        self.progress(statement).freedom.open_dims()
    }

    pub fn trips(&self, statement: StmtId, dim: usize) -> f64 {
        self.progress(statement).trips.counts[dim]
    }

    pub fn is_short(&self, statement: StmtId, dim: usize) -> bool {
        self.progress(statement).trips.is_short[dim]
    }

    /// The instances in one iteration of the loops so far.
    pub fn work(&self, statement: StmtId) -> f64 {
        // A copy that the optimiser added runs in few of the outer iterations.
        let share = if self.scop.statement(statement).origin.is_some() { 1.0 } else { 0.02 };
        self.open_dims(statement).iter().fold(share, |work, &dim| work * self.trips(statement, dim))
    }

    pub fn total_work(&self, statements: &[StmtId]) -> f64 {
        statements.iter().map(|&id| self.work(id)).sum()
    }

    pub fn wants_threads(&self, statements: &[StmtId], context: Context) -> bool {
        self.settings.machine.threads > 1
            && !(context.is_threaded || context.in_lockstep)
            && statements.iter().all(|&id| !self.scop.statement(id).pinned)
            && self.total_work(statements) >= THREADED_WORK
    }

    /// The elements that an access touches while `dims` run.
    pub fn elements(&self, statement: StmtId, access: &MemoryAccess, dims: &[usize]) -> f64 {
        let trips = |&dim: &usize| self.trips(statement, dim);
        let whole: f64 = dims.iter().map(trips).product();
        let Some(index) = &access.index else {
            return whole;
        };
        let extent = |subscript: &crate::presburger::Aff| {
            let moving = dims.iter().filter(|&&dim| subscript.involves_dim(dim));
            1.0 + moving.map(|dim| trips(dim) - 1.0).sum::<f64>()
        };
        whole.min(index.iter().map(extent).product())
    }

    /// The bytes that statements touch while all their open loops but the `fixed` ones run.
    pub fn footprint(&self, statements: &[StmtId], fixed: impl Fn(StmtId, usize) -> bool) -> f64 {
        self.bytes(statements, fixed, |_| true)
    }

    fn bytes(
        &self,
        statements: &[StmtId],
        fixed: impl Fn(StmtId, usize) -> bool,
        counts: impl Fn(MemoryId) -> bool,
    ) -> f64 {
        let mut arrays: SmallVec<[(MemoryId, f64); 8]> = SmallVec::new();
        for &id in statements {
            let mut dims = self.open_dims(id);
            dims.retain(|&dim| !fixed(id, dim));
            for access in self.stored_accesses(id).filter(|access| counts(access.array)) {
                let size = self.scop.array(access.array).element.bytes() as f64;
                let bytes = size * self.elements(id, access, &dims);
                match arrays.iter_mut().find(|(array, _)| *array == access.array) {
                    Some((_, most)) => *most = most.max(bytes),
                    None => arrays.push((access.array, bytes)),
                }
            }
        }
        arrays.iter().map(|(_, bytes)| bytes).sum()
    }

    /// The bytes of the region's own arrays that it touches.
    pub fn own_bytes(&self, statements: &[StmtId]) -> f64 {
        self.bytes(statements, |_, _| false, |array| !self.expanded.contains(&array))
    }

    /// A statement's accesses, less those to temporaries that should end in registers.
    pub fn stored_accesses(&self, statement: StmtId) -> impl Iterator<Item = &MemoryAccess> {
        let is_stored = |access: &&MemoryAccess| {
            let was_scalar = access.original.1.as_ref().is_some_and(Vec::is_empty);
            !(was_scalar && self.expanded.contains(&access.array))
        };
        self.scop.statement(statement).accesses.iter().filter(is_stored)
    }

    /// The size of the widest element that statements touch.
    pub fn element_bytes(&self, statements: &[StmtId]) -> usize {
        let accesses = statements.iter().flat_map(|&id| self.stored_accesses(id));
        accesses.map(|access| self.scop.array(access.array).element.bytes()).max().unwrap_or(8)
    }
}

/// The multiple of `unit` nearest below `size`, and at least `unit`.
pub(super) fn rounded(size: f64, unit: i64) -> i64 {
    (size.min(1e6) as i64 / unit).max(1) * unit
}
