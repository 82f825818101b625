//! Symbolic execution of a region's statements, which yields a draft of its model.
//!
//! An integer variable whose value is a function of the parameters and dimensions is *elided*:
//! its assignments are no statements, and each use gets that function. Any other variable that the
//! region assigns is *stored*, as an array of no dimensions. Finding that an elided variable has to
//! be stored after all costs another pass.
//!
//! What the values rely on, such as the absence of wrapping, is noted as obligations. Only those
//! that a domain, a subscript or a result needs are committed to the run-time check.

mod arithmetic;
mod bodies;
mod borders;
mod boxes;
mod branches;
mod checked;
mod draft;
mod exits;
mod loops;
mod runs;
mod sums;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use draft::{Claim, Draft, DraftStatement, Memory, Obligation, Shape, Site, Variant};

use super::refusal::{Cause, Refusal};
use super::symbolic::{Atom, Cond, DomainId, Piecewise, Poly, Symbols, Variables};
use super::usage::{self, Roles};
use super::{LoopId, SourceLoop};
use crate::ir::analysis::{VarSet, changed};
use crate::ir::{ArrayId, Effect, Expr, Function, Label, Span, Stmt, StmtKind, VarId};
use crate::presburger::Budget;

const MOST_PASSES: usize = 12;
pub(super) const DEEPEST_NEST: usize = 16;

/// What the code around a region says about it.
pub struct Surroundings<'a> {
    /// Integer variables that only ever hold one expression over the arguments.
    pub definitions: &'a FxHashMap<VarId, Expr>,
    /// The variables that the region assigns and later code may read.
    pub live_after: &'a VarSet,
    /// Whether one assignment may become several statements.
    pub may_peel: bool,
    pub aim: super::Aim,
    /// The names of the arrays for whose irregular accesses no check in advance could be found.
    pub unbounded: Vec<String>,
    /// The views that the check may read only where the region is sure to.
    pub guessed: Vec<ArrayId>,
    /// See `Views::sure_bytes`.
    pub sure_bytes: Vec<(ArrayId, i64)>,
}

/// How a polynomial relates to the machine integer that it describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// Equal unless the program breaks its promise not to overflow.
    Promised,
    /// Equal modulo the size of the type.
    Wrapped,
}

#[derive(Clone, Debug, PartialEq)]
struct Integer {
    value: Piecewise,
    fit: Fit,
}

/// An entry of `Draft::obligations`.
type Need = usize;

#[derive(Clone, Debug, PartialEq)]
struct Known {
    integer: Integer,
    needs: Vec<Need>,
}

/// The assigned variables' values, where known. Others still have their values at entry.
type Bindings = BTreeMap<VarId, Option<Known>>;

/// Why the walk of a statement ended early.
enum Stop {
    Refused(Refusal),
    /// The loop being walked has no affine domain, but may be a black box.
    Irregular(Refusal),
    /// An exit, which makes a black box of all of its block.
    Jump(Label, Refusal),
}

type Walk<T> = Result<T, Stop>;

/// Where the walk stands.
#[derive(Clone)]
struct State {
    domain: DomainId,
    /// The loops around, those inside a black box too.
    depth: usize,
    /// The position in each enclosing list of statements.
    position: Vec<i64>,
    loops: Vec<LoopId>,
    /// The blocks around that belong to the region.
    labels: Vec<Label>,
    bindings: Bindings,
    /// What the conditions inside the present statement need.
    guard_needs: Vec<Need>,
}

/// All that must be undone when a way of modelling a statement is given up.
struct Checkpoint {
    state: State,
    lengths: [usize; 6],
    borders: usize,
}

/// The statement whose body is being built.
#[derive(Default)]
struct Current {
    first_site: usize,
    domain: Option<DomainId>,
    /// The variables that a black box assigns.
    private: VarSet,
    /// In a black box, the first of `State::labels` that lies inside it.
    first_label: Option<usize>,
    /// Whether the black box holds a loop that is better optimised on its own.
    hides_regular_loop: bool,
    /// Whether the code is kept, and may fail where it runs.
    may_trap: bool,
}

/// What one pass learns for the next.
#[derive(Clone, Default)]
struct Lessons {
    stored: VarSet,
    /// Variables that looked like induction variables and are not.
    not_inductive: VarSet,
    /// Variables that this pass has relied on not being stored.
    elided: VarSet,
    needs_another_pass: bool,
}

struct Walker<'a> {
    function: &'a mut Function,
    facts: &'a RegionFacts<'a>,
    draft: Draft,
    lessons: Lessons,
    state: State,
    current: Current,
    /// What the value being computed needs.
    needs: Vec<Need>,
    /// Whether that value reaches a subscript or the test of a loop.
    is_addressing: bool,
    /// The variables that an earlier outermost statement left with unknown values.
    stale: VarSet,
    used_stale_index: bool,
    /// Integer loads by array, offset and `memory_version` (zero if the array is only read).
    loads: FxHashMap<(ArrayId, Poly, u64), Atom>,
    memory_version: u64,
    /// Constraints on the loops around, inside which some subscript has only one case.
    borders: Vec<(Atom, Poly)>,
    /// The unknowns that stand for conditions on products of counters and parameters.
    flat_guards: Vec<Atom>,
    item: usize,
    span: Span,
}

/// What holds for a region in every pass.
struct RegionFacts<'a> {
    around: &'a Surroundings<'a>,
    stmts: &'a [Stmt],
    /// The number of their nodes.
    size: usize,
    roles: Roles,
    assigned: VarSet,
    written: Vec<ArrayId>,
}

/// Drafts the model of normalised statements, of which `items[k]` says where the `k`th came from.
pub fn draft(
    function: &mut Function,
    (stmts, items): (&[Stmt], &[usize]),
    around: &Surroundings,
    budget: &Rc<Budget>,
) -> Result<Draft, Refusal> {
    let facts = RegionFacts {
        around,
        stmts,
        size: usage::size(stmts),
        roles: Roles::new(stmts),
        assigned: changed(stmts),
        written: written_arrays(function, stmts),
    };
    let sizes = (function.vars.len(), function.arrays.len());
    let mut lessons = Lessons::default();
    for _ in 0..MOST_PASSES {
        let mut walker = Walker::new(function, &facts, budget, lessons);
        let result = walker.region(stmts, items);
        if !walker.lessons.needs_another_pass {
            let (Stop::Refused(why) | Stop::Irregular(why) | Stop::Jump(_, why)) = match result {
                Ok(()) => return Ok(walker.draft),
                Err(stop) => stop,
            };
            return Err(why);
        }
        lessons = walker.lessons;
        lessons.elided.clear();
        lessons.needs_another_pass = false;
        function.vars.truncate(sizes.0);
        function.arrays.truncate(sizes.1);
    }
    Err(Refusal {
        cause: Cause::TooManyValues,
        span: Span::default(),
        item: items.last().copied().unwrap_or(0),
    })
}

fn written_arrays(function: &Function, stmts: &[Stmt]) -> Vec<ArrayId> {
    let mut written = Vec::new();
    let mut note = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Store(to, _) | StmtKind::Fill { to, .. } | StmtKind::Copy { to, .. } => {
            written.push(to.array);
        }
        StmtKind::Local { array, .. } => written.push(*array),
        StmtKind::Call { callee, .. }
            if function.callees[callee.index()].effect == Effect::WritesArguments =>
        {
            usage::for_each_target(stmt, |access| written.push(access.array));
        }
        _ => {}
    };
    stmts.iter().for_each(|stmt| stmt.visit(&mut note));
    written
}

impl<'a> Walker<'a> {
    fn new(
        function: &'a mut Function,
        facts: &'a RegionFacts<'a>,
        budget: &Rc<Budget>,
        lessons: Lessons,
    ) -> Walker<'a> {
        Walker {
            function,
            facts,
            draft: Draft::new(Symbols::new(budget.clone()), Variables::default()),
            lessons,
            state: State {
                domain: DomainId::ROOT,
                depth: 0,
                position: vec![0],
                loops: Vec::new(),
                labels: Vec::new(),
                bindings: Bindings::new(),
                guard_needs: Vec::new(),
            },
            current: Current::default(),
            needs: Vec::new(),
            is_addressing: false,
            stale: VarSet::default(),
            used_stale_index: false,
            loads: FxHashMap::default(),
            memory_version: 1,
            borders: Vec::new(),
            flat_guards: Vec::new(),
            item: 0,
            span: Span::default(),
        }
    }

    fn region(&mut self, stmts: &[Stmt], items: &[usize]) -> Walk<()> {
        for (stmt, &item) in stmts.iter().zip(items) {
            if item != self.item {
                let unknown = self.state.bindings.iter().filter(|(_, v)| v.is_none());
                self.stale = unknown.map(|(var, _)| *var).collect();
                self.item = item;
            }
            let result = self.statement(stmt);
            if self.used_stale_index {
                return self.refuse(Cause::LateParameter);
            }
            result?;
        }
        self.note_results();
        self.draft.sites.append(&mut self.draft.parameter_sites);
        self.charge()
    }

    /// Notes the final values of the elided variables that later code reads.
    fn note_results(&mut self) {
        for var in self.facts.around.live_after.iter() {
            match self.state.bindings.get(&var).cloned() {
                _ if self.lessons.stored.contains(var) => {}
                None => {}
                Some(Some(known)) if known.integer.value.is_invariant() => {
                    let value = self.materialize(var, &known);
                    self.draft.results.push((var, value));
                }
                Some(_) => self.store_variable(var),
            }
        }
    }

    fn refusal(&self, cause: Cause) -> Refusal {
        Refusal { cause, span: self.span, item: self.item }
    }

    fn refuse<T>(&self, cause: Cause) -> Walk<T> {
        Err(Stop::Refused(self.refusal(cause)))
    }

    /// Counts work. The next call of `charge` ends the walk if it was too much.
    fn spend(&self, operations: usize) -> bool {
        self.draft.symbols.atoms.spend(operations)
    }

    /// Counts a search through `stmts` for each variable that they assign.
    fn spend_on_search(&self, assigned: &VarSet, stmts: &[Stmt]) -> bool {
        self.spend((8 + assigned.len()) * usage::size(stmts))
    }

    /// Counts copying, or merging, what is known of the variables.
    fn spend_on_bindings(&self) {
        let needs = self.state.bindings.values().flatten().map(|known| known.needs.len());
        self.spend(30 * self.state.bindings.len() + needs.sum::<usize>());
    }

    fn charge(&mut self) -> Walk<()> {
        if !self.spend(40) {
            self.refuse(Cause::OverBudget)
        } else if self.draft.symbols.atoms.are_exhausted() {
            self.refuse(Cause::TooManyValues)
        } else if self.state.depth > DEEPEST_NEST {
            self.refuse(Cause::TooDeep)
        } else {
            Ok(())
        }
    }

    /// The same for a statement, which as a branch or a loop copies the bindings a few times.
    fn enter(&mut self, stmt: &Stmt) -> Walk<()> {
        self.span = stmt.span;
        if stmt.bodies().next().is_some() {
            (0..4).for_each(|_| self.spend_on_bindings());
        }
        self.charge()
    }

    fn checkpoint(&self) -> Checkpoint {
        self.spend_on_bindings();
        Checkpoint {
            state: self.state.clone(),
            lengths: self.draft.lengths(),
            borders: self.borders.len(),
        }
    }

    fn restore(&mut self, checkpoint: &Checkpoint) {
        self.state = checkpoint.state.clone();
        self.borders.truncate(checkpoint.borders);
        self.draft.truncate(checkpoint.lengths);
        self.memory_version += 1;
    }

    fn statements(&mut self, stmts: &[Stmt]) -> Walk<()> {
        let mut at = 0;
        while at < stmts.len() {
            at += self.statement_or_run(stmts, at)?;
        }
        Ok(())
    }

    /// Models a statement that lies outside any black box.
    fn statement(&mut self, stmt: &Stmt) -> Walk<()> {
        self.enter(stmt)?;
        match &stmt.kind {
            StmtKind::Assign(var, value) => self.assign(*var, value),
            StmtKind::Store(to, value) => self.emit(|w| Ok(vec![w.store(to, value)?])),
            StmtKind::If(test, then, otherwise) => self.branch(stmt, test, then, otherwise),
            StmtKind::While(test, body) => self.any_loop(stmt, None, test, body),
            StmtKind::Block(label, body) => match body.as_slice() {
                [only] if let StmtKind::While(test, body) = &only.kind => {
                    self.any_loop(stmt, Some(*label), test, body)
                }
                _ => self
                    .black_box(std::slice::from_ref(stmt), Some(self.refusal(Cause::LeavesEarly))),
            },
            StmtKind::Local { array, body, .. } => {
                self.declare_local(*array)?;
                self.statements(body)
            }
            _ => self.black_box(std::slice::from_ref(stmt), None),
        }
    }

    fn assign(&mut self, var: VarId, value: &Expr) -> Walk<()> {
        let known = self.assigned_value(var, value);
        let is_static = known.as_ref().is_some_and(|known| self.is_closed(known));
        if is_static && !self.lessons.stored.contains(var) {
            self.lessons.elided.insert(var);
            self.check_evaluation(value)?;
        } else {
            if !is_static && self.state.depth == 0 && self.facts.roles.addressing.contains(var) {
                return self.refuse(Cause::LateParameter);
            }
            self.store_variable(var);
            self.emit(|w| {
                let value = w.translate(value)?;
                Ok(vec![w.store_scalar(var, value)])
            })?;
        }
        self.bind(var, known);
        Ok(())
    }

    fn bind(&mut self, var: VarId, known: Option<Known>) {
        self.stale.remove(var);
        self.state.bindings.insert(var, known);
    }

    fn forget(&mut self, vars: &VarSet) {
        self.state.bindings.extend(vars.iter().map(|v| (v, None)));
    }

    /// Makes a variable an array of the model.
    fn store_variable(&mut self, var: VarId) {
        if self.lessons.stored.insert(var) && self.lessons.elided.contains(var) {
            self.lessons.needs_another_pass = true;
        }
    }

    /// Adds a statement at the present place, with the body that `build` makes.
    fn emit(&mut self, build: impl FnOnce(&mut Self) -> Walk<Vec<Stmt>>) -> Walk<()> {
        let (span, first_site) = (self.span, self.draft.sites.len());
        let body = self.as_statement(|w| {
            w.current.may_trap = w.allows_traps();
            build(w)
        })?;
        self.draft.statements.push(DraftStatement {
            domain: self.state.domain,
            position: self.state.position.clone(),
            loops: self.state.loops.clone(),
            body,
            sites: first_site..self.draft.sites.len(),
            span,
            item: self.item,
        });
        self.advance();
        Ok(())
    }

    /// Runs `build` with accesses counted from here, and guards from the present domain.
    fn as_statement<T>(&mut self, build: impl FnOnce(&mut Self) -> Walk<T>) -> Walk<T> {
        self.current = Current {
            first_site: self.draft.sites.len(),
            domain: Some(self.state.domain),
            ..Current::default()
        };
        let result = build(self);
        self.current = Current::default();
        self.state.guard_needs.clear();
        result
    }

    fn advance(&mut self) {
        *self.state.position.last_mut().expect("the region is a list") += 1;
    }

    fn add_loop(&mut self, name: String, span: Span, test: &Expr) {
        self.state.loops.push(LoopId(self.draft.loops.len() as u32));
        self.state.position.push(0);
        self.draft.loops.push((SourceLoop { name, span }, test.clone()));
    }

    fn oblige(&mut self, domain: DomainId, claim: Claim, is_promised: bool) -> Need {
        self.spend(60);
        self.draft.obligations.push(Obligation {
            domain,
            claim,
            is_promised,
            span: self.span,
            item: self.item,
        });
        self.draft.obligations.len() - 1
    }

    /// The obligation that `condition` holds wherever the walk stands now.
    fn assume(&mut self, condition: &Cond, failure: &'static str) -> Need {
        let symbols = &mut self.draft.symbols;
        let failing = symbols.narrow(self.state.domain, condition.negated());
        self.oblige(failing, Claim::Never(failure), false)
    }

    /// Puts obligations into the run-time check.
    ///
    /// The program's own promises count only if `is_strict`: where code that still computes in the
    /// program's types decides what an unchecked access touches.
    fn commit(&mut self, needs: &[Need], is_strict: bool) {
        self.spend(6 * needs.len());
        let needs = needs.iter().map(|&need| (need, is_strict));
        self.draft.committed.extend(needs);
    }

    /// The extents of an array that is declared outside the region, or already declared in it.
    fn shape(&mut self, array: ArrayId) -> Option<Rc<Shape>> {
        if !self.draft.shapes.contains_key(&array) {
            let bindings = std::mem::take(&mut self.state.bindings);
            let domain = std::mem::replace(&mut self.state.domain, DomainId::ROOT);
            let shape = self.evaluate_shape(array);
            (self.state.bindings, self.state.domain) = (bindings, domain);
            self.draft.shapes.insert(array, Rc::new(shape?));
        }
        self.draft.shapes.get(&array).cloned()
    }

    fn evaluate_shape(&mut self, array: ArrayId) -> Option<Shape> {
        let declared = self.function.array(array).clone();
        let extent = |w: &mut Self, e: &Expr| {
            let value = w.exact_value(e);
            let atoms = &mut w.draft.symbols.atoms;
            value.is_invariant().then(|| atoms.collapse(value))
        };
        let ((rows, inner), needs) = self.collect(false, |w| {
            let rows = declared.rows.as_ref().map(|e| extent(w, e));
            let inner = declared.inner.iter().map(|e| extent(w, e));
            (rows, inner.collect::<Option<Vec<_>>>())
        });
        Some(Shape {
            rows: rows.map_or(Some(None), |rows| rows.map(Some))?,
            inner: inner?,
            needs,
            home: array,
        })
    }

    /// Gives an array that is declared inside the region one declaration around all of it.
    fn declare_local(&mut self, array: ArrayId) -> Walk<()> {
        let mut declared = self.function.array(array).clone();
        let Some(mut shape) = self.evaluate_shape(array) else {
            return self.refuse(Cause::VaryingExtents(declared.name));
        };
        let size = shape.size().expect("a local array has all its extents");
        if !size.is_modest() {
            return self.refuse(Cause::beyond_bounds(&declared.name, &size));
        }
        // If it could be empty, no loop over it would be known to write its first and last elements.
        let claim = Claim::Within(size, (1, 1 << 31), "a local array is empty or too large");
        shape.needs.push(self.oblige(DomainId::ROOT, claim, false));
        let mut builder = self.draft.builder(self.function);
        declared.rows = shape.rows.as_ref().map(|rows| builder.exact(rows));
        declared.inner = shape.inner.iter().map(|e| builder.exact(e)).collect();
        shape.home = self.function.add_array(declared);
        self.draft.shapes.insert(array, Rc::new(shape));
        Ok(())
    }
}
