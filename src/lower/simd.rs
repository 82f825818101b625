//! Puts vector code into `Simd` regions.

use super::Lowering;
use super::instructions::suits_simd;
use super::make::Code;
use crate::ir::analysis::{all_touches, any_stmt};
use crate::ir::{Stmt, StmtKind};

fn has_vectors(stmts: &[Stmt]) -> bool {
    any_stmt(stmts, &mut |stmt| {
        let mut found = false;
        stmt.for_each_expr(|e| found = found || e.any(&mut |node| node.lanes() > 1));
        found
    })
}

impl Lowering<'_> {
    /// Encloses each longest run of statements that may stand in a region, if it uses vectors.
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
        if !has_vectors(&body) {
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
