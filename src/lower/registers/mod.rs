//! Keeps array elements in variables instead of loading and storing them again.

mod forward;
mod interleave;
mod promote;
mod transpose;

pub(super) use transpose::MOST_TRANSPOSED;

use super::Lowering;
use super::instructions::suits_simd;
use super::make::{Code, Range};
use crate::ir::analysis::{Poly, Usage, any_stmt, extremes, has_load};
use crate::ir::{BinaryOp, Expr, Plan, Stmt, StmtKind};

/// What must run before and after a loop, unless it has no iterations.
struct Frame {
    before: Code,
    after: Code,
}

fn has_search(stmt: &Stmt) -> bool {
    any_stmt(std::slice::from_ref(stmt), &mut |inner| matches!(inner.kind, StmtKind::While(..)))
}

impl Lowering<'_> {
    pub(super) fn use_registers(&mut self, stmts: Vec<Stmt>) -> Vec<Stmt> {
        let mut out = Vec::with_capacity(stmts.len());
        for mut stmt in stmts {
            match &stmt.kind {
                StmtKind::For(counted) if matches!(counted.plan, Plan::Product { .. }) => {}
                StmtKind::For(_) if suits_simd(&stmt) && !has_search(&stmt) => {
                    out.extend(self.plain_loop(stmt));
                    continue;
                }
                _ => self.inside(&mut stmt, |this, body| this.use_registers(body)),
            }
            out.push(stmt);
        }
        out
    }

    fn plain_loop(&mut self, mut stmt: Stmt) -> Vec<Stmt> {
        let mark = self.context.mark();
        self.context.enter(&stmt);
        let mut frame = Frame { before: Code::new(stmt.span), after: Code::new(stmt.span) };
        let StmtKind::For(counted) = &mut stmt.kind else {
            return vec![stmt];
        };
        let (usage, range) = (Usage::of(&counted.body), Range::of(counted));
        let is_fixed = |bound: &Expr| !has_load(bound) && !usage.assigned.occurs_in(bound);
        let has_frame = is_fixed(&range.start) && is_fixed(&range.end);
        if has_frame {
            self.promote(counted, &usage, &mut frame);
        }
        counted.body = self.use_registers(std::mem::take(&mut counted.body));
        self.forward(counted, has_frame.then_some(&mut frame));
        self.interleave_stores(&mut counted.body);
        self.deinterleave_loads(&mut counted.body);
        self.context.restore(mark);
        let stretches = has_frame.then(|| self.transpose_blocks(counted, &frame.before));
        let main = stretches.flatten().map_or_else(|| vec![stmt], |code| code.stmts);

        if frame.before.stmts.is_empty() {
            return main;
        }
        let mut code = frame.before.nested();
        let mut whole = frame.before.stmts;
        whole.extend(main);
        whole.extend(frame.after.stmts);
        code.when(self.is_inhabited(&range), whole);
        code.stmts
    }

    /// The condition that `range` is not empty, in this context.
    fn is_inhabited(&self, range: &Range) -> Expr {
        let lengths = extremes(&range.length(), BinaryOp::Min);
        match lengths.into_iter().all(|length: Poly| self.context.proves(&length.offset(-1))) {
            true => Expr::bool(true),
            false => range.is_inhabited(),
        }
    }
}
