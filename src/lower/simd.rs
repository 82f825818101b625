//! Puts vector code into `Simd` regions.

use super::usage::{any_stmt, is_plain};
use crate::ir::{Stmt, StmtKind};

pub(super) fn has_vectors(stmts: &[Stmt]) -> bool {
    any_stmt(stmts, &mut |stmt| {
        let mut found = false;
        stmt.for_each_expr(|e| found = found || e.any(&mut |node| node.lanes() > 1));
        found
    })
}

/// Encloses each longest run of statements that may stand in a region, if it uses vectors.
///
/// No pass lets a vector live across any other statement.
pub(super) fn enclose_vectors(stmts: Vec<Stmt>, bits: u16) -> Vec<Stmt> {
    let (mut out, mut run) = (Vec::new(), Vec::<Stmt>::new());
    let close = |run: &mut Vec<Stmt>, out: &mut Vec<Stmt>| {
        if has_vectors(run) {
            let (span, body) = (run[0].span, std::mem::take(run));
            out.push(Stmt::new(StmtKind::Simd { bits, body }, span));
        }
        out.append(run);
    };
    for mut stmt in stmts {
        if is_plain(&stmt) {
            run.push(stmt);
            continue;
        }
        close(&mut run, &mut out);
        for body in stmt.bodies_mut() {
            *body = enclose_vectors(std::mem::take(body), bits);
        }
        out.push(stmt);
    }
    close(&mut run, &mut out);
    out
}
