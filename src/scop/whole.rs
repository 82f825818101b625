//! Modelling a function with bare pointers: as one region, or not at all.
//!
//! Its loops as written are the host's own, and only a call that has changed nothing can go back
//! to those.

use rustc_hash::FxHashMap;

use super::candidate::{Candidate, check_size};
use super::usage::{self, Fate};
use super::walk::Surroundings;
use super::{Region, Settings};
use crate::ir::analysis::{VarSet, changed};
use crate::ir::{Expr, Function, Remark, Stmt, StmtKind};

/// Models the block that the function starts with, and leaves only `return false` in it. The label
/// after the block's own must be free. A refusal's remark lies at its cause.
pub fn detect(
    function: &mut Function,
    settings: Settings,
    remarks: &mut Vec<Remark>,
) -> Option<Region> {
    let Stmt { kind: StmtKind::Block(label, body), span, .. } = function.body.first_mut()? else {
        return None;
    };
    let give_up = Stmt::new(StmtKind::Return(Some(Expr::bool(false))), *span);
    let (label, stmts) = (*label, std::mem::replace(body, vec![give_up]));
    let is_read_later =
        |&var: &_| usage::fate(function, var, &function.body[1..], &mut Vec::new()) == Fate::Read;
    let live_after: VarSet = changed(&stmts).iter().filter(is_read_later).collect();
    let around = Surroundings {
        definitions: &FxHashMap::default(),
        live_after: &live_after,
        may_peel: settings.may_split_statements,
        aim: settings.aim,
        unbounded: Vec::new(),
        guessed: Vec::new(),
        sure_bytes: Vec::new(),
    };
    let budget = settings.allowance.for_modelling(u64::MAX).into();
    let candidate = Candidate {
        stmts: &stmts,
        around,
        private: Vec::new(),
        label,
        is_nested: false,
        allows_rows: false,
        budget,
    };
    let region = check_size(&stmts).and_then(|()| candidate.model(function, settings, remarks));
    region.unwrap_or_else(|refusal| {
        remarks.push(refusal.remark(refusal.span, "this loop runs as written"));
        None
    })
}
