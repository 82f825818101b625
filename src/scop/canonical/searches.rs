//! Writes out a search through a few constants as branches, one inside another.
//!
//! Its subscripts are then affine, and the loop around it may run in lanes that need no gathers.

use super::{Known, Loop, Rewriter, has_jump};
use crate::ir::analysis::{all_touches, any_stmt, has_load, map_all, visit_nodes};
use crate::ir::{Expr, ExprKind, Label, Stmt, StmtKind, UnaryOp, Value, VarId, eval};
use crate::scop::normalize::normalize;
use crate::scop::usage::size;

const MOST_TURNS: usize = 16;
/// The size of all turns together.
const LARGEST: usize = 600;
/// For a search that has no `break`. Like any other, it is gone by the end.
const OWN_LABEL: Label = Label(u32::MAX);

/// Whether `stmt` neither touches memory nor calls a function, which leaves the model nothing to do.
fn is_arithmetic(stmt: &Stmt) -> bool {
    let mut is_more = stmt.contains(&|kind| matches!(kind, StmtKind::Store(..)));
    visit_nodes(std::slice::from_ref(stmt), |node| {
        is_more |= node.is_call() || matches!(node.kind(), ExprKind::Load(_))
    });
    !is_more
}

impl Rewriter<'_> {
    /// For an innermost loop that data may end or that only computes, and whose last statement steps a `known` counter.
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
        let own = Loop::new(test.clone(), body.clone(), search.span);
        let is_other = &mut |inner: &Stmt| {
            !matches!(
                inner.kind,
                StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::If(..) | StmtKind::Exit(_)
            )
        };
        (!any_stmt(body, is_other) && own.assignments(*var) == 1).then_some(())?;
        (is_arithmetic(search)
            || self.ends_by_data(&own) && self.indexes_only_tables(search, *var))
        .then_some(())?;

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
                return Some(branches)
                    .filter(|branches| !has_jump(branches) && self.stays_inside(branches));
            }
            counter = at(next, counter)?;
        }
        None
    }

    /// A loop that only counters and arguments end is better modelled as it is.
    fn ends_by_data(&self, own: &Loop) -> bool {
        let is_data = |e: &Expr| {
            has_load(e) || self.loaded.occurs_in(e) || e.any(&mut |node| node.ty().is_float())
        };
        is_data(&own.test)
            || any_stmt(
                &own.body,
                &mut |stmt| matches!(&stmt.kind, StmtKind::If(test, ..) if is_data(test) && has_jump(std::slice::from_ref(stmt))),
            )
    }

    /// Whether no other loop moves the elements that `counter` does. The run-time check asks that every
    /// turn be in bounds, which a search along a text, near its end, is not.
    fn indexes_only_tables(&self, search: &Stmt, counter: VarId) -> bool {
        let mut is_table = true;
        all_touches(std::slice::from_ref(search), |touch| {
            let mut vars = touch.access.operands().flat_map(Expr::read_vars);
            is_table &= !touch.access.operands().any(|at| at.uses(counter))
                || vars.all(|var| var == counter || !self.varying.contains(var));
        });
        is_table
    }

    /// Whether no constant subscript is past a constant extent.
    fn stays_inside(&self, stmts: &[Stmt]) -> bool {
        let value = |e: &Expr| eval::expr(e, &|_| None)?.as_integer();
        let mut is_inside = true;
        all_touches(stmts, |touch| {
            let declared = self.function.array(touch.access.array);
            let extents =
                [declared.rows.as_ref()].into_iter().chain(declared.inner.iter().map(Some));
            is_inside &= touch.access.index.iter().zip(extents).all(|(at, extent)| {
                value(at)
                    .zip(extent.and_then(value))
                    .is_none_or(|(at, extent)| (0..extent).contains(&at))
            });
        });
        is_inside
    }
}
