//! Finding the largest runs of statements that the model can hold.
//!
//! A run of statements is tried whole. If that fails, it is split before the statement at fault;
//! and if that statement fails alone, the search goes on inside it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::candidate::{Candidate, check_size};
use super::install::Region;
use super::liveness::Liveness;
use super::refusal::{Cause, Refusal};
use super::usage::{self, Fate, is_lead_in, weight};
use super::walk::Surroundings;
use crate::ir::analysis::{VarSet, changed};
use crate::ir::{
    ArrayId, BinaryOp, Expr, ExprKind, FloatMode, Function, Label, Remark, Span, Stmt, StmtKind,
    VarId,
};
use crate::presburger::{Allowance, Budget};

/// A run is cut between its outermost statements once it has about this many of the model's.
const PREFERRED_STATEMENTS: usize = 48;
/// Or this many nests: scheduling them together takes more than linear time.
const MOST_NESTS: usize = 16;

/// A variable is replaced by its only definition if that has at most this many nodes.
const LARGEST_DEFINITION: usize = 24;

/// How to model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings<'a> {
    pub float: FloatMode,
    pub allowance: &'a Allowance,
    /// Whether borders may be peeled off loops. If not, each assignment is at most one statement.
    pub may_split_statements: bool,
    pub aim: Aim,
    /// Likely values of the arguments.
    pub estimates: &'a BTreeMap<VarId, i64>,
}

/// What to prefer where irregular code leaves a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
    /// Regular inner loops are regions of their own, and lose their irregular borders.
    Vectors,
    /// They keep the borders at which only reads are irregular: each would be one more dispatch.
    #[cfg(feature = "gpu")]
    InnerGrids,
    /// They also stay as written if the loops around them can then be modelled.
    #[cfg(feature = "gpu")]
    OuterGrids,
    /// As for vectors, except that the new code may not fail midway.
    #[cfg(feature = "gpu")]
    PeeledGrids,
}

impl Aim {
    pub(super) fn peels_reads(self) -> bool {
        match self {
            #[cfg(feature = "gpu")]
            Aim::InnerGrids | Aim::OuterGrids => false,
            _ => true,
        }
    }

    pub(super) fn hides_loops(self) -> bool {
        match self {
            #[cfg(feature = "gpu")]
            Aim::OuterGrids => true,
            _ => false,
        }
    }
}

/// A list of statements, and the one in it that is being looked into.
#[derive(Clone, Copy)]
struct Frame<'f> {
    list: &'f [Stmt],
    index: usize,
    /// Which of that statement's bodies.
    body: usize,
}

/// How often the function, or a part of it, names each variable and array.
#[derive(Default)]
struct Census {
    reads: FxHashMap<VarId, usize>,
    assignments: FxHashMap<VarId, usize>,
    accesses: FxHashMap<ArrayId, usize>,
    next_label: u32,
}

struct Found {
    region: Region,
    /// The statement and the body of it to enter at each level.
    path: Vec<(usize, usize)>,
    items: Range<usize>,
}

struct Detector<'f> {
    function: &'f mut Function,
    settings: Settings<'f>,
    remarks: &'f mut Vec<Remark>,
    census: Census,
    liveness: Liveness<'f>,
    definitions: FxHashMap<VarId, Expr>,
    frames: Vec<Frame<'f>>,
    found: Vec<Found>,
    /// The operations that all further attempts may take. A nest that fails is tried again at
    /// each depth.
    left: u64,
    allows_rows: bool,
}

/// Models the regions of a function, in source order, and remarks on each loop left out.
///
/// The function keeps its meaning: each region is only wrapped in a block, for `install` to find.
pub(crate) fn detect(
    function: &mut Function,
    settings: Settings,
    remarks: &mut Vec<Remark>,
) -> Vec<Region> {
    if function.has_bare_pointers {
        return super::whole::detect(function, settings, remarks).into_iter().collect();
    }
    let mut body = std::mem::take(&mut function.body);
    let mut detector = Detector {
        census: Census::of(function, &body),
        function,
        settings,
        remarks,
        definitions: FxHashMap::default(),
        liveness: Liveness::default(),
        frames: Vec::new(),
        found: Vec::new(),
        left: settings.allowance.operations,
        allows_rows: true,
    };
    detector.search(&body);
    let found = detector.found;
    wrap(&mut body, &found);
    function.body = body;
    found.into_iter().map(|found| found.region).collect()
}

/// Puts each region's block around its statements.
fn wrap(body: &mut Vec<Stmt>, found: &[Found]) {
    // The deepest lists come first, as a change to a list moves the paths that lead through it.
    let mut found = Vec::from_iter(found);
    found.sort_by_key(|own| (Reverse(own.path.len()), &own.path, Reverse(own.items.start)));
    for siblings in found.chunk_by(|a, b| a.path == b.path) {
        let mut path = siblings[0].path.iter();
        let list =
            path.try_fold(&mut *body, |list, &(index, inner)| list[index].bodies_mut().nth(inner));
        let (list, mut backwards) = (list.expect("the path leads to the region"), Vec::new());
        for Found { region, items, .. } in siblings {
            backwards.extend(list.drain(items.end..).rev());
            let block = StmtKind::Block(region.label, list.drain(items.start..).collect());
            backwards.push(Stmt::new(block, region.scop.span));
        }
        list.extend(backwards.into_iter().rev());
    }
}

impl Census {
    fn of(function: &Function, stmts: &[Stmt]) -> Census {
        let mut census = Census::default();
        for stmt in stmts {
            stmt.visit(&mut |inner| census.count(function, inner));
        }
        census
    }

    fn count(&mut self, function: &Function, stmt: &Stmt) {
        if let StmtKind::Block(label, _) = stmt.kind {
            self.next_label = self.next_label.max(label.0.saturating_add(1));
        }
        if let Some(var) = stmt.changed_variable() {
            *self.assignments.entry(var).or_default() += 1;
        }
        usage::for_each_target(stmt, |to| *self.accesses.entry(to.array).or_default() += 1);
        let mut count_node = |node: &Expr| match *node.kind() {
            ExprKind::Var(var) => *self.reads.entry(var).or_default() += 1,
            ExprKind::Load(ref from) => *self.accesses.entry(from.array).or_default() += 1,
            // This counts once more than any region can, so that the array stays allocated.
            ExprKind::Length(array) | ExprKind::Address(array) => {
                *self.accesses.entry(array).or_default() = usize::MAX / 2;
            }
            _ => {}
        };
        usage::for_each_evaluated(function, stmt, |e| e.visit(&mut count_node));
    }
}

/// Whether a statement may be one of a region's outermost.
fn may_join(stmt: &Stmt) -> bool {
    let leaves = |kind: &StmtKind| match kind {
        StmtKind::Exit(to) => {
            !stmt.contains(&|kind| matches!(kind, StmtKind::Block(own, _) if own == to))
        }
        _ => matches!(kind, StmtKind::Return(_)),
    };
    match &stmt.kind {
        StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::For(_) | StmtKind::While(..) => true,
        StmtKind::Fill { .. } | StmtKind::Copy { .. } => true,
        StmtKind::If(..) => !stmt.contains(&leaves),
        StmtKind::Block(_, body) => body.iter().filter(|inner| inner.has_loop()).count() <= 1,
        _ => false,
    }
}

impl<'f> Detector<'f> {
    fn search(&mut self, list: &'f [Stmt]) {
        let mut defined = Vec::new();
        let mut start = 0;
        while start < list.len() && !self.settings.allowance.is_cancelled() {
            let (mut end, mut total, mut nests) = (start, 0, 0);
            while end < list.len() && may_join(&list[end]) {
                total += weight(&list[end]);
                if nests == MOST_NESTS || (nests > 0 && total > PREFERRED_STATEMENTS) {
                    end = lead_in(list, start, end);
                    break;
                }
                nests += usize::from(list[end].has_loop());
                end += 1;
            }
            if end == start {
                self.descend(list, start);
                end += 1;
            } else {
                self.partition(list, start..end, &mut defined);
            }
            start = end;
        }
        for var in defined {
            self.definitions.remove(&var);
        }
    }

    /// Makes regions of as much of a run as possible.
    fn partition(&mut self, list: &'f [Stmt], run: Range<usize>, defined: &mut Vec<VarId>) {
        // The parts still to try, the first of them last.
        let mut parts = vec![run];
        while let Some(part) = parts.pop() {
            let items = self.trim(list, part.clone());
            self.note_definitions(&list[part.start..items.start], defined);
            let result = match items.is_empty() {
                true => Ok(()),
                false => self.try_region(list, items.clone()),
            };
            let Err(refusal) = result else {
                self.note_definitions(&list[items.start..part.end], defined);
                continue;
            };
            let fault = (items.start + refusal.item).min(items.end - 1);
            let (cut, is_loop) = (lead_in(list, items.start, fault), list[fault].has_loop());

            let cut = match refusal.cause {
                _ if !is_loop => {
                    parts.extend([fault + 1..part.end, items.start..fault]);
                    continue;
                }
                _ if cut > items.start => cut,
                Cause::LateParameter if fault > items.start => fault,
                _ if fault + 1 < items.end => fault + 1,
                _ => {
                    self.note_definitions(&list[items.start..fault], defined);
                    self.give_up(list, fault, &refusal);
                    self.note_definitions(&list[fault + 1..part.end], defined);
                    continue;
                }
            };
            parts.extend([cut..part.end, items.start..cut]);
        }
    }

    /// A run without the statements at its ends that gain nothing from the model.
    fn trim(&self, list: &[Stmt], run: Range<usize>) -> Range<usize> {
        let mut loops = run.clone().filter(|&k| list[k].has_loop());
        let Some(first_loop) = loops.next() else {
            return run.end..run.end;
        };
        let last_loop = loops.next_back().unwrap_or(first_loop);
        // The library's `memset` and `memcpy` are as fast as any loop.
        let is_bulk =
            |&k: &usize| matches!(list[k].kind, StmtKind::Fill { .. } | StmtKind::Copy { .. });
        let mut start = (run.start..first_loop).rfind(is_bulk).map_or(run.start, |k| k + 1);
        let end = (last_loop..run.end).find(is_bulk).unwrap_or(run.end);
        // Coefficients are better plain invariants than statements.
        let reassigned = changed(&list[first_loop..end]);
        for (k, stmt) in list.iter().enumerate().take(first_loop).skip(start) {
            match &stmt.kind {
                StmtKind::Assign(var, _) if reassigned.contains(var) => break,
                StmtKind::Assign(_, value) if value.ty().is_float() => start = k + 1,
                StmtKind::Assign(var, value) if self.definition(*var, value).is_some() => {}
                _ => break,
            }
        }
        start..lead_in(list, start, end)
    }

    /// The value of a variable that is assigned just once, if that is arithmetic on arguments.
    fn definition(&self, var: VarId, value: &Expr) -> Option<Expr> {
        if !value.ty().is_integer() || self.census.assignments.get(&var) != Some(&1) {
            return None;
        }
        let value = value.rewrite(&mut |node| match node.kind() {
            ExprKind::Var(other) => self.definitions.get(other).cloned(),
            _ => None,
        });
        let varies = |node: &Expr| match node.kind() {
            ExprKind::Var(other) => self.census.assignments.contains_key(other),
            ExprKind::Binary(op, ..) => {
                !matches!(op, BinaryOp::Add(_) | BinaryOp::Sub(_) | BinaryOp::Mul(_))
            }
            kind => !matches!(kind, ExprKind::Const(_) | ExprKind::Cast(_)),
        };
        (value.size() <= LARGEST_DEFINITION && !value.any(&mut { varies })).then_some(value)
    }

    fn note_definitions(&mut self, stmts: &[Stmt], defined: &mut Vec<VarId>) {
        for stmt in stmts {
            if let StmtKind::Assign(var, value) = &stmt.kind
                && let Some(definition) = self.definition(*var, value)
            {
                self.definitions.insert(*var, definition);
                defined.push(*var);
            }
        }
    }

    /// Remarks on a statement that fails alone, and looks for regions inside it.
    fn give_up(&mut self, list: &'f [Stmt], index: usize, refusal: &Refusal) {
        let stmt = &list[index];
        if let StmtKind::Block(label, body) = &stmt.kind
            && let Some(inner) = body.iter().position(|inner| inner.kind.is_loop())
            && (refusal.cause == Cause::OverBudget || breaks(&body[inner], *label))
        {
            // Tried alone, the loop would take its own `break` for a way out of the region.
            self.frames.push(Frame { list, index, body: 0 });
            self.give_up(body, inner, refusal);
            self.frames.pop();
            return;
        }
        let is_spent = refusal.cause == Cause::OverBudget;
        if is_spent || stmt.kind.is_loop() {
            self.remarks.push(refusal.remark(stmt.span, "this loop runs as written"));
        }
        if !is_spent {
            self.descend(list, index);
        }
    }

    fn descend(&mut self, list: &'f [Stmt], index: usize) {
        for (body, inner) in list[index].bodies().enumerate() {
            self.frames.push(Frame { list, index, body });
            self.search(inner);
            self.frames.pop();
        }
    }

    /// Whether code after `list[..end]` may read the value that `var` has there.
    fn is_live(&mut self, var: VarId, list: &'f [Stmt], end: usize) -> bool {
        let mut jumps = Vec::new();
        let mut fate = self.liveness.fate(self.function, var, (list, end), &mut jumps);
        for frame in self.frames.iter().rev() {
            let around = &frame.list[frame.index];
            if let StmtKind::Block(label, _) = &around.kind
                && jumps.contains(label)
            {
                fate = fate.max(Fate::Kept);
            }
            if fate == Fate::Kept {
                let next = frame.index + usize::from(!around.kind.is_loop());
                fate = self.liveness.fate(self.function, var, (frame.list, next), &mut jumps);
            }
        }
        fate == Fate::Read
    }

    /// The local arrays whose whole lives hold no access but one run of the region. Each belongs
    /// to one region at most, so a second choice has none.
    fn private_arrays(&self, inside: &Census) -> Vec<ArrayId> {
        let around = self.frames.iter().rev().map(|frame| &frame.list[frame.index].kind);
        let locals = around.take_while(|kind| !kind.is_loop()).filter_map(|kind| match kind {
            StmtKind::Local { array, .. } => Some(*array),
            _ => None,
        });
        let is_private = |array: &ArrayId| {
            let count = inside.accesses.get(array).filter(|&&count| count < usize::MAX / 2);
            self.allows_rows && count.is_some() && count == self.census.accesses.get(array)
        };
        locals.filter(is_private).collect()
    }

    fn try_region(&mut self, list: &'f [Stmt], items: Range<usize>) -> Result<(), Refusal> {
        let sizes = (self.function.vars.len(), self.function.arrays.len());
        let budget = Rc::new(self.settings.allowance.for_modelling(self.left));
        let result = self.model(list, items.clone(), &budget);
        self.left = self.left.saturating_sub(budget.spent());
        match result {
            Ok(region) => {
                let path = self.frames.iter().map(|f| (f.index, f.body)).collect();
                let has_rows =
                    region.as_ref().is_some_and(|region| region.views.have_rows(self.function));
                self.found.extend(region.map(|region| Found {
                    region,
                    path,
                    items: items.clone(),
                }));
                if has_rows {
                    // Where the rows lie anyhow, the loops along each are still worth a region.
                    let said = self.remarks.len();
                    self.allows_rows = false;
                    items.for_each(|index| self.descend(list, index));
                    self.allows_rows = true;
                    self.remarks.truncate(said);
                }
                Ok(())
            }
            Err(refusal) => {
                self.function.vars.truncate(sizes.0);
                self.function.arrays.truncate(sizes.1);
                Err(refusal)
            }
        }
    }

    /// The variables that `list[items]` assign and later code may read.
    fn live_after(&mut self, list: &'f [Stmt], items: Range<usize>, inside: &Census) -> VarSet {
        let stmts = &list[items.clone()];
        let is_read_later = |&var: &VarId| {
            let is_only_read_here = inside.reads.get(&var) == self.census.reads.get(&var);
            let is_fresh = || usage::fate(self.function, var, stmts, &mut Vec::new()) != Fate::Read;
            !(is_only_read_here && is_fresh()) && self.is_live(var, list, items.end)
        };
        changed(stmts).iter().filter(is_read_later).collect()
    }

    /// Gives no region for loops that hold no statement.
    fn model(
        &mut self,
        list: &'f [Stmt],
        items: Range<usize>,
        budget: &Rc<Budget>,
    ) -> Result<Option<Region>, Refusal> {
        let stmts = &list[items.clone()];
        check_size(stmts)?;
        let inside = Census::of(self.function, stmts);
        // Finding which variables are live searches the statements for each.
        if budget.spend(((40 + inside.assignments.len()) * usage::size(stmts)) as u64).is_err() {
            return Err(Refusal {
                cause: Cause::OverBudget,
                span: Span::default(),
                item: stmts.iter().rposition(Stmt::has_loop).expect("a region has a loop"),
            });
        }
        let live_after = &self.live_after(list, items, &inside);
        let candidate = Candidate {
            stmts,
            budget: budget.clone(),
            around: Surroundings {
                definitions: &self.definitions,
                live_after,
                may_peel: self.settings.may_split_statements,
                aim: self.settings.aim,
                unbounded: Vec::new(),
                guessed: Vec::new(),
                sure_bytes: Vec::new(),
            },
            private: self.private_arrays(&inside),
            label: Label(self.census.next_label),
            allows_rows: self.allows_rows,
            is_nested: self.frames.iter().any(|frame| frame.list[frame.index].kind.is_loop()),
        };
        self.census.next_label += 2;
        let mut remarks = Vec::new();
        let region = candidate.model(self.function, self.settings, &mut remarks)?;
        // The rows may overlap, as the frames of a signal do. The inner loops need not know of rows.
        let overrun = region
            .as_ref()
            .and_then(|region| region.overrun(&|var| self.settings.estimates.get(&var).copied()));
        if let Some(failure) = overrun
            .filter(|_| self.settings.may_split_statements && self.settings.aim == Aim::Vectors)
        {
            let item = stmts.iter().rposition(Stmt::has_loop).expect("a region has a loop");
            return Err(Refusal {
                cause: Cause::Certain(format!("at the estimated sizes, {failure}")),
                span: Span::default(),
                item,
            });
        }
        self.remarks.append(&mut remarks);
        Ok(region)
    }
}

/// Whether a loop itself holds an exit, rather than a loop inside it.
fn breaks(stmt: &Stmt, label: Label) -> bool {
    let mut inside = stmt.bodies().flatten().filter(|inner| !inner.kind.is_loop());
    stmt.kind == StmtKind::Exit(label) || inside.any(|inner| breaks(inner, label))
}

/// Where the assignments of integers just before `list[end]` begin.
fn lead_in(list: &[Stmt], start: usize, end: usize) -> usize {
    (start..end).rfind(|&k| !is_lead_in(&list[k])).map_or(start, |k| k + 1)
}
