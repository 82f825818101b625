//! Writes out a search through a few constants as branches, one inside another.
//!
//! Its subscripts are then affine, and the loop around it may run in lanes that need no gathers.

use super::{Known, Loop, Rewriter, has_jump, unwidened};
use crate::ir::analysis::{any_stmt, map_all};
use crate::ir::{Expr, ExprKind, Label, Stmt, StmtKind, UnaryOp, Value, eval};
use crate::scop::normalize::normalize;
use crate::scop::usage::size;

const MOST_TURNS: usize = 16;
/// The size of all turns together.
const LARGEST: usize = 600;
/// For a search that has no `break`. Like any other, it is gone by the end.
const OWN_LABEL: Label = Label(u32::MAX);

impl Rewriter<'_> {
    /// For an innermost loop that data may end, and whose last statement steps a `known` counter.
    pub(super) fn written_out(&mut self, stmt: &Stmt, known: &Known) -> Option<Vec<Stmt>> {
        let (label, search) = match &stmt.kind {
            StmtKind::Block(label, inner) if let [only] = &inner[..] => (*label, only),
            _ => (OWN_LABEL, stmt),
        };
        let StmtKind::While(test, body) = &search.kind else { return None };
        let (last, parts) = (body.last()?, test.conjuncts());
        let StmtKind::Assign(var, next) = &last.kind else { return None };
        let mut counter = known.iter().find(|own| own.0 == *var)?.1;
        let at = |e: &Expr, counter: Value| eval::expr(e, &|own| (own == *var).then_some(counter));
        // A loop that only bounds end is better modelled as it is.
        let is_bound = |part: &Expr| {
            part.is_plain()
                && matches!(part.kind(), ExprKind::Compare(_, a, b) if [a, b].iter().any(|side| *unwidened(side).kind() == ExprKind::Var(*var)))
        };
        if label == OWN_LABEL && parts.iter().all(is_bound) {
            return None;
        }
        let own = Loop::new(test.clone(), body.clone(), search.span);
        let is_other = &mut |inner: &Stmt| {
            !matches!(
                inner.kind,
                StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::If(..) | StmtKind::Exit(_)
            )
        };
        (!any_stmt(body, is_other) && own.assignments(*var) == 1).then_some(())?;

        let mut turns = Vec::new();
        for _ in 0..=MOST_TURNS.min(LARGEST / size(std::slice::from_ref(search))) {
            let first = turns.len();
            let ends = parts
                .iter()
                .position(|part| at(part, counter).is_some_and(|holds| holds.bits() == 0));
            let open = parts[..ends.unwrap_or(parts.len())]
                .iter()
                .filter(|part| at(part, counter).is_none());
            turns.extend(open.map(|part| {
                let leave = vec![own.stmt(StmtKind::Exit(label))];
                own.stmt(StmtKind::If(Expr::unary(UnaryOp::Not, part.clone()), leave, Vec::new()))
            }));
            turns.extend(body.iter().filter(|_| ends.is_none()).cloned());
            let value = Expr::constant(counter);
            map_all(&mut turns[first..], |e| {
                e.with_values(&|own| (own == *var).then(|| value.clone()))
            });
            if ends.is_some() {
                let branches = normalize(self.function, &[own.stmt(StmtKind::Block(label, turns))]);
                return Some(branches).filter(|branches| !has_jump(branches));
            }
            counter = at(next, counter)?;
        }
        None
    }
}
