//! One attempt to model a run of statements as a region.

use std::rc::Rc;

use super::assemble::assemble;
use super::canonical::canonicalize;
use super::check::Check;
use super::install::Region;
use super::normalize::normalize;
use super::pointers::find_views;
use super::refusal::{Cause, Refusal};
use super::scalarize::scalarize;
use super::usage::{loads, weight};
use super::walk::{self, DEEPEST_NEST, Draft, Memory, Surroundings};
use super::work::Work;
use super::{Scop, Settings};
use crate::ir::{ArrayId, Function, Label, Remark, RemarkKind, Span, Stmt};
use crate::presburger::Budget;

/// No region has more statements.
pub const MOST_STATEMENTS: usize = 160;
/// Nor more reads of arrays, which later phases compare in pairs.
pub const MOST_LOADS: usize = 2048;
/// How many loops over whole matrices may become nests.
const MOST_FLAT_WALKS: usize = 6;
/// How many arrays may be found to need their checks, each at the cost of another walk.
const MOST_UNBOUNDED: usize = 6;

/// Refuses statements that are too many to model. It comes first, as it alone takes linear time.
pub fn check_size(stmts: &[Stmt]) -> Result<(), Refusal> {
    let (mut statements, mut reads) = (0, 0);
    for (item, stmt) in stmts.iter().enumerate() {
        statements += weight(stmt);
        reads += loads(stmt);
        let cause = match () {
            () if statements > MOST_STATEMENTS => Cause::TooManyStatements,
            () if reads > MOST_LOADS => Cause::TooManyReads,
            () if stmt.loop_depth() > DEEPEST_NEST => Cause::TooDeep,
            () => continue,
        };
        return Err(Refusal { cause, span: stmt.span, item });
    }
    Ok(())
}

/// Statements that have passed [`check_size`].
pub struct Candidate<'a> {
    pub stmts: &'a [Stmt],
    pub around: Surroundings<'a>,
    /// The local arrays around it that nothing else uses.
    pub private: Vec<ArrayId>,
    pub label: Label,
    /// Whether a loop runs it again and again.
    pub is_nested: bool,
    /// Whether tables of rows may be taken to be evenly spaced.
    pub allows_rows: bool,
    pub budget: Rc<Budget>,
}

impl Candidate<'_> {
    /// Gives no region for loops that hold no statement.
    pub fn model(
        self,
        function: &mut Function,
        settings: Settings,
        remarks: &mut Vec<Remark>,
    ) -> Result<Option<Region>, Refusal> {
        let (budget, span) = (self.budget.clone(), covering_span(self.stmts));
        let last = self.stmts.iter().rposition(Stmt::has_loop).unwrap_or(0);
        let mut notes = Vec::new();
        let result = self.attempt(function, settings, &mut notes);
        // With the budget spent, proofs fail for no fault of the program's.
        if budget.spend(0).is_err() {
            let item = result.err().map_or(last, |refusal| refusal.item);
            return Err(Refusal { cause: Cause::OverBudget, span, item });
        }
        remarks.append(&mut notes);
        result
    }

    fn attempt(
        mut self,
        function: &mut Function,
        settings: Settings,
        remarks: &mut Vec<Remark>,
    ) -> Result<Option<Region>, Refusal> {
        let mut parts: Vec<_> =
            self.stmts.chunks(1).map(|stmt| normalize(function, stmt)).collect();
        let mut views = find_views(
            function,
            &mut parts,
            (self.around.live_after, &self.private),
            self.allows_rows,
        )?;
        self.around.guessed.clone_from(&views.guessed);
        self.around.sure_bytes.clone_from(&views.sure_bytes);
        if settings.may_split_statements {
            scalarize(function, &mut parts, &self.private);
            canonicalize(function, &mut parts, settings.float);
        }
        let (mut normal, mut items) = (Vec::new(), Vec::new());
        for (item, part) in parts.into_iter().enumerate() {
            normal.extend(part);
            items.resize(normal.len(), item);
        }
        let mut splits = 0;
        loop {
            let mut draft =
                match walk::draft(function, (&normal, &items), &self.around, &self.budget) {
                    Err(refusal) if self.learns_from(&refusal, settings) => continue,
                    draft => draft?,
                };
            if draft.statements.iter().all(|s| s.loops.is_empty()) {
                return Ok(None);
            }
            draft.sources.clone_from(&views.sources);
            let refusal = match self.finish(function, &mut draft, settings) {
                Ok((scop, mut check, work)) => {
                    if !function.interface.is_linked {
                        let is_tested = |array| {
                            draft.sites.iter().any(|site| {
                                site.memory == Memory::Array(array) && site.checked.is_some()
                            })
                        };
                        views.confine(function, is_tested);
                    }
                    check.tests.splice(..0, views.tests.iter().cloned());
                    remarks.append(&mut draft.remarks);
                    remarks.extend(assumed(&check, scop.span));
                    let homes = declared_inside(&draft).into_iter().map(|a| draft.shapes[&a].home);
                    return Ok(Some(Region {
                        scop,
                        label: self.label,
                        check,
                        locals: homes.collect(),
                        results: draft.results,
                        private: self.private,
                        is_nested: self.is_nested,
                        work,
                        views,
                        is_second_choice: !self.allows_rows && !function.has_bare_pointers,
                    }));
                }
                Err(refusal) if self.learns_from(&refusal, settings) => continue,
                Err(refusal) => refusal,
            };
            splits += 1;
            let walk = draft.flat_walk.filter(|_| splits <= MOST_FLAT_WALKS);
            if !walk.is_some_and(|walk| walk.split(function, &mut normal)) {
                return Err(refusal);
            }
        }
    }

    /// Whether to try again, with checks kept on the array that could not be bounded.
    fn learns_from(&mut self, refusal: &Refusal, settings: Settings) -> bool {
        let (Cause::UnboundedSubscript(name) | Cause::IntricateSubscript(name)) = &refusal.cause
        else {
            return false;
        };
        let unbounded = &mut self.around.unbounded;
        let is_new = settings.may_split_statements
            && unbounded.len() < MOST_UNBOUNDED
            && !unbounded.contains(name);
        unbounded.extend(is_new.then(|| name.clone()));
        is_new
    }

    fn finish(
        &self,
        function: &mut Function,
        draft: &mut Draft,
        settings: Settings,
    ) -> Result<(Scop, Check, Option<Work>), Refusal> {
        let span = covering_span(self.stmts);
        if let Some(excess) = draft.statements.get(MOST_STATEMENTS) {
            let (cause, item) = (Cause::TooManyStatements, excess.item);
            return Err(Refusal { cause, span, item });
        }
        let inside = declared_inside(draft);
        let is_visible = |memory| match memory {
            Memory::Scalar(var) => self.around.live_after.contains(var),
            Memory::Array(array) => !self.private.contains(&array) && !inside.contains(&array),
        };
        let counts_work = self.is_nested || function.has_bare_pointers;
        assemble(draft, function, &is_visible, (settings.float, span), counts_work)
    }
}

fn declared_inside(draft: &Draft) -> Vec<ArrayId> {
    let mut arrays = draft.arrays();
    arrays.retain(|array| draft.shapes[array].home != *array);
    arrays
}

/// From the first loop to the end of the last statement.
fn covering_span(stmts: &[Stmt]) -> Span {
    let first = stmts.iter().find(|stmt| stmt.has_loop()).map(|stmt| stmt.span);
    let first = first.unwrap_or_default();
    let end = stmts.iter().map(|stmt| stmt.span.end).fold(first.end, u32::max);
    Span { end, ..first }
}

fn assumed(check: &Check, span: Span) -> Option<Remark> {
    const SHOWN: usize = 6;
    // The last tests, for overlap, are the ones that real calls fail.
    let mut failures: Vec<&str> = check.tests.iter().rev().map(|t| t.failure.as_str()).collect();
    failures.dedup();
    let mut list = failures.get(..SHOWN).unwrap_or(&failures).join("; ");
    if failures.len() > SHOWN {
        list += &format!("; or one of {} more tests fails", failures.len() - SHOWN);
    }
    let message = format!("a run-time check leaves these loops as written if {list}");
    (!failures.is_empty()).then(|| Remark::new(RemarkKind::Assumed, span, message))
}
