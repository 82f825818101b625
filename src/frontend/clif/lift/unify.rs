//! One variable for the invariants that are probably equal, so that an array has one base and one
//! stride however often the host loads them. The call requires that they really are.
//!
//! Only accesses are rewritten. The conditions that guard early loads must not rest on a guess.

use cranelift_codegen::ir::Value;
use rustc_hash::FxHashMap;

use super::{Lift, Lifter};
use crate::frontend::clif::Source;
use crate::frontend::clif::make::compare;
use crate::ir::{CompareOp, Expr, ExprKind, VarId};

#[derive(Default)]
pub struct Kinship {
    /// The value that each invariant is like, and the first invariant that accesses use for each.
    likeness: FxHashMap<VarId, Value>,
    firsts: FxHashMap<Value, VarId>,
    /// The invariants that are computed from others.
    definitions: FxHashMap<VarId, Expr>,
}

impl Kinship {
    pub fn note_value(&mut self, named: &Expr, like: Value) {
        if let ExprKind::Var(var) = named.kind() {
            self.likeness.entry(*var).or_insert(like);
        }
    }

    pub fn note_source(&mut self, var: VarId, source: &Source) {
        if let Source::Expr(e) = source {
            self.definitions.insert(var, e.clone());
        }
    }
}

impl Lifter<'_> {
    pub(super) fn first_alike(&mut self, var: VarId) -> Lift<VarId> {
        if let Some(definition) = self.kinship.definitions.get(&var).cloned() {
            let unified = self.unified(&definition)?;
            return Ok(self.precomputed(unified)?.read_vars()[0]);
        }
        let Some(&like) = self.kinship.likeness.get(&var) else {
            return Ok(var);
        };
        let first = *self.kinship.firsts.entry(like).or_insert(var);
        if first != var {
            let [a, b] = [first, var].map(|var| self.function.read(var));
            self.require(compare(CompareOp::Eq, a, b), "a base or a stride changed between loads");
        }
        Ok(first)
    }

    pub(super) fn unified(&mut self, e: &Expr) -> Lift<Expr> {
        let mut firsts = FxHashMap::default();
        for var in e.read_vars() {
            firsts.insert(var, self.first_alike(var)?);
        }
        Ok(e.rewrite(&mut |node| match node.kind() {
            ExprKind::Var(var) => Some(self.function.read(firsts[var])),
            _ => None,
        }))
    }
}
