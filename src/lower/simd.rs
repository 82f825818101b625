//! Puts vector code into `Simd` regions.

use super::Lowering;
use super::instructions::suits_simd;
use super::make::Code;
use crate::ir::analysis::{all_touches, any_stmt, has_counted_loop};
use crate::ir::{Stmt, StmtKind};

fn has_vectors(stmts: &[Stmt]) -> bool {
    any_stmt(stmts, &mut |stmt| {
        let mut found = false;
        stmt.for_each_expr(|e| found = found || e.any(&mut |node| node.lanes() > 1));
        found
    })
}

/// Whether a counted loop tests subscripts. In a region, a back end may do that once, ahead of it.
fn has_tested_loop(stmts: &[Stmt]) -> bool {
    let mut is_tested = false;
    for stmt in stmts.iter().filter(|stmt| has_counted_loop(std::slice::from_ref(stmt))) {
        all_touches(std::slice::from_ref(stmt), |touch| is_tested |= touch.access.checked);
    }
    is_tested
}

impl Lowering<'_> {
    /// Encloses each longest run of statements that may stand in a region, if it gains from one.
    ///
    /// No step lets a vector live across any other statement.
    pub(super) fn enclose_vectors(&self, stmts: Vec<Stmt>) -> Vec<Stmt> {
        let (mut out, mut run) = (Vec::new(), Vec::new());
        for mut stmt in stmts {
            if suits_simd(&stmt) {
                run.push(stmt);
                continue;
            }
            out.extend(self.enclosed(std::mem::take(&mut run)));
            for body in stmt.bodies_mut() {
                *body = self.enclose_vectors(std::mem::take(body));
            }
            out.push(stmt);
        }
        out.extend(self.enclosed(run));
        out
    }

    fn enclosed(&self, body: Vec<Stmt>) -> Vec<Stmt> {
        if !has_vectors(&body) && (self.machine.vector_bits == 0 || !has_tested_loop(&body)) {
            return body;
        }
        let mut blocks = Vec::new();
        if !self.blocks.is_empty() {
            all_touches(&body, |touch| {
                let array = touch.access.array;
                if self.blocks.contains(&array) && !blocks.contains(&array) {
                    blocks.push(array);
                }
            });
        }
        let (mut code, bits) = (Code::new(body[0].span), self.machine.vector_bits);
        code.push(StmtKind::Simd { bits, body });
        blocks.into_iter().for_each(|array| code.enclose(array));
        code.stmts
    }
}
