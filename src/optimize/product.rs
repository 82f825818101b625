//! Recognising nests in which each operand is reused along another loop, as in a matrix product.
//! They are marked whole, and lowering gives them register tiles and packing.

use super::planner::{Context, Planner};
use crate::deps::memory::Dependence;
use crate::ir::{Plan, RemarkKind};
use crate::presburger::{Aff, Result};
use crate::scheduler::{Linear, Row};
use crate::scop::{MemoryAccess, Statement, StmtId};
use crate::tree::Tree;

pub(super) fn involves(access: &MemoryAccess, dim: usize) -> bool {
    access.index.iter().flatten().any(|subscript| subscript.involves_dim(dim))
}

/// Whether a statement sums over one of `dims`, and has two more that it writes along, each of
/// which leaves one operand in place while it moves another. Only `is_long` loops count.
pub(super) fn has_product_shape(
    statement: &Statement,
    dims: &[usize],
    is_long: impl Fn(usize) -> bool,
) -> bool {
    let Some(reduction) = statement.reduction else {
        return false;
    };
    let is_plain = |access: &MemoryAccess| {
        !access.guarded
            && access.index.as_ref().is_some_and(|index| index.iter().all(Aff::is_affine))
    };
    let sum = &statement.accesses[reduction.write];
    let (written, summed): (Vec<usize>, Vec<usize>) =
        dims.iter().partition(|&&dim| involves(sum, dim));
    let has_own_subscript = |&dim: &usize| {
        let is_alone =
            |subscript: &Aff| written.iter().all(|&d| subscript.involves_dim(d) == (d == dim));
        sum.index.iter().flatten().any(is_alone)
    };
    let operands = || {
        let others = statement.accesses.iter().enumerate();
        others
            .filter(|(k, _)| *k != reduction.read && *k != reduction.write)
            .map(|(_, access)| access)
    };
    let reuses = |moving, still| {
        operands().any(|access| {
            involves(access, moving)
                && !involves(access, still)
                && summed.iter().any(|&dim| involves(access, dim))
        })
    };
    let long = || written.iter().copied().filter(|&dim| is_long(dim));
    !statement.pinned
        && statement.accesses.iter().all(is_plain)
        && written.iter().all(has_own_subscript)
        && long().any(|a| long().any(|b| reuses(a, b) && reuses(b, a)))
}

impl Planner<'_> {
    pub fn has_product_shape(&self, statement: StmtId, dims: &[usize]) -> bool {
        let is_long = |dim| self.trips(statement, dim) >= 3.0 && !self.is_short(statement, dim);
        has_product_shape(self.scop.statement(statement), dims, is_long)
    }

    /// Whether a component is one product that depends on nothing but its own accumulators.
    pub fn is_product(&self, statements: &[StmtId], dependences: &[Dependence]) -> bool {
        let &[only] = statements else { return false };
        let freedom = &self.progress(only).freedom;
        let is_axis = |direction: &[i64]| direction.iter().filter(|&&step| step != 0).count() == 1;
        freedom.rank() >= 3
            && dependences.iter().all(Dependence::links_updates)
            && freedom.directions().iter().all(|direction| is_axis(direction))
            && self.scop.statement(only).domain.n_disjuncts() == 1
            && self.has_product_shape(only, &self.open_dims(only))
    }

    /// The open loops in their own order, which is that of each accumulator's terms.
    pub fn plan_product(&mut self, statement: StmtId, context: Context) -> Result<Tree> {
        let threads = self.wants_threads(&[statement], context);
        let depth = self.scop.statement(statement).depth();
        let mut loops = Vec::new();
        for dim in self.open_dims(statement) {
            let row = Row::from_iter([(statement, Linear::dim(depth, dim))]);
            let plan = if loops.is_empty() { Plan::Product { threads } } else { Plan::InOrder };
            loops.push(self.point_loop(&row, plan, false));
        }
        let names: Vec<_> = loops.iter().map(|next| format!("`{}`", next.name)).collect();
        let message = format!(
            "loops {} reuse each operand, and are tiled for the caches as one product",
            names.join(", ")
        );
        self.remark(RemarkKind::Tiled, self.scop.statement(statement).span, message);
        self.inside(&[statement], loops, false, |_| Ok(Tree::Leaf))
    }
}
