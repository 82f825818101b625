//! Carries out the optimiser's plans: from scanned loops to vectors, register tiles and threads.
//!
//! Only optimised regions change. There, accesses need no checks and distinct arrays do not
//! overlap. Each region goes through these steps:
//!
//! 1. `Vector`, `Jam`, `Unroll` and `Threads` loops are rewritten (`vector`, `jam`, `threads`).
//! 2. Array elements move into variables (`registers`).
//! 3. Floating-point arithmetic takes the freedom that it has (`relax`).
//! 4. `Product` nests become blocked loops around a register tile (`product`).
//! 5. Maths on vectors is written out (`math`), and vector code is put into `Simd` regions (`simd`).
//!
//! Back ends number values, hoist invariant arithmetic and compute addresses themselves.

mod facts;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod jam;
mod make;
mod math;
mod place;
mod poly;
mod product;
mod reduction;
mod registers;
mod relax;
mod simd;
#[cfg(test)]
mod tests;
mod threads;
mod usage;
mod vector;

use rustc_hash::FxHashSet;

use crate::ir::{
    ArrayId, Event, Expr, FloatMode, For, Function, Machine, Plan, Remark, RemarkKind, Span, Stmt,
    StmtKind, VarId,
};
use facts::Facts;
use usage::{Usage, VarSet, any_stmt};

/// Rewrites the optimised regions of `function` for `machine`, and says what it did.
pub(crate) fn lower(
    function: &mut Function,
    machine: &Machine,
    float: FloatMode,
    remarks: &mut Vec<Remark>,
) {
    let mut body = std::mem::take(&mut function.body);
    let mut lowering = Lowering::new(function, machine, float);
    lowering.find_regions(&mut body, &VarSet::default());
    lowering.remarks.sort_by_key(Remark::span);
    remarks.append(&mut lowering.remarks);
    function.body = body;
}

struct Lowering<'a> {
    function: &'a mut Function,
    machine: &'a Machine,
    float: FloatMode,
    remarks: Vec<Remark>,
    /// What holds at the statement in hand.
    facts: Facts,
    /// The subscripts, by array and position, that differ between the lanes of some vector access.
    lane_subscripts: FxHashSet<(ArrayId, usize)>,
    /// Buffers for transposed blocks. None holds anything from one `Simd` region to the next.
    blocks: Vec<ArrayId>,
    /// Whether the statement in hand lies in a threaded loop, and in a jammed one.
    in_threads: bool,
    in_jam: bool,
}

/// Why a plan cannot be carried out.
struct Refusal {
    reason: String,
    help: Option<&'static str>,
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(reason: T) -> Refusal {
        let reason = reason.into();
        Refusal { reason, help: None }
    }
}

impl Refusal {
    fn needs_relaxed(reason: String) -> Refusal {
        let help = Some("`--float relaxed` allows it");
        Refusal { reason, help }
    }

    fn ordered_terms() -> Refusal {
        Refusal::needs_relaxed("that would reorder a floating-point reduction".into())
    }
}

/// Updates the variables that are live after `stmt` to those that are live before it.
fn step_back(live: &mut VarSet, stmt: &Stmt) {
    let usage = Usage::of(std::slice::from_ref(stmt));
    live.remove_all(&usage.definite);
    live.add_all(&usage.exposed);
}

/// The variables that are live at the end of a body of `stmt`.
fn live_inside(stmt: &Stmt, live_after: &VarSet) -> VarSet {
    let mut live = live_after.clone();
    if let StmtKind::For(_) | StmtKind::While(..) = stmt.kind {
        live.add_all(&Usage::of(std::slice::from_ref(stmt)).exposed);
    }
    live
}

/// Calls `f` on each statement, last first, with the variables that may be read after it.
fn backwards(stmts: &mut [Stmt], live_after: &VarSet, mut f: impl FnMut(&mut Stmt, &VarSet)) {
    // A jump may skip any assignment.
    let jumps = any_stmt(stmts, &mut |stmt| matches!(stmt.kind, StmtKind::Exit(_)));
    let mut live = live_after.clone();
    for (at, stmt) in stmts.iter_mut().enumerate().rev() {
        let after = live.clone();
        if at > 0 {
            step_back(&mut live, stmt);
        }
        if jumps {
            live.add_all(&after);
        }
        f(stmt, &after);
    }
}

fn starts_region(stmt: &Stmt) -> bool {
    stmt.kind == StmtKind::Event(Event::Optimized)
}

fn has_plan(stmts: &[Stmt]) -> bool {
    any_stmt(
        stmts,
        &mut |stmt| matches!(&stmt.kind, StmtKind::For(counted) if counted.plan != Plan::InOrder),
    )
}

impl<'a> Lowering<'a> {
    fn new(function: &'a mut Function, machine: &'a Machine, float: FloatMode) -> Self {
        Lowering {
            function,
            machine,
            float,
            remarks: Vec::new(),
            facts: Facts::default(),
            lane_subscripts: FxHashSet::default(),
            blocks: Vec::new(),
            in_threads: false,
            in_jam: false,
        }
    }

    /// A region is what follows `Event::Optimized` in a list, up to a final `Exit`.
    fn find_regions(&mut self, stmts: &mut Vec<Stmt>, live_after: &VarSet) {
        if let Some(at) = stmts.iter().position(starts_region) {
            let exit = stmts.pop_if(|last| matches!(last.kind, StmtKind::Exit(_)));
            let region = stmts.split_off(at + 1);
            let region = self.region(stmts, region, live_after);
            stmts.extend(region.into_iter().chain(exit));
        } else if any_stmt(stmts, &mut starts_region) {
            backwards(stmts, live_after, |stmt, live| {
                let whole = std::slice::from_ref(stmt);
                if has_plan(whole) && !any_stmt(whole, &mut starts_region) {
                    // A run-time check that scans an array of indices.
                    let mut scan = stmt.clone();
                    scan.visit_mut(&mut |inner| inner.span = make::UNREMARKED);
                    let scan = self.region(&[], vec![scan], live);
                    stmt.kind = StmtKind::If(Expr::bool(true), scan, Vec::new());
                    return;
                }
                let live = live_inside(stmt, live);
                stmt.bodies_mut().for_each(|body| self.find_regions(body, &live));
            });
        }
    }

    fn region(&mut self, checks: &[Stmt], stmts: Vec<Stmt>, live_after: &VarSet) -> Vec<Stmt> {
        self.facts = Facts::default();
        self.facts.ignore(&Usage::of(checks).assigned);
        self.facts.ignore(&Usage::of(&stmts).assigned);
        for check in checks {
            if let StmtKind::If(passes, _, otherwise) = &check.kind
                && otherwise.last().is_some_and(|last| matches!(last.kind, StmtKind::Exit(_)))
            {
                self.facts.assume(passes);
            }
        }
        let stmts = self.refine(stmts, live_after);
        let stmts = self.block_products(stmts);
        let stmts = math::expand_calls(stmts, self.function, self.machine);
        self.enclose_vectors(stmts)
    }

    /// Steps 1 to 3.
    fn refine(&mut self, stmts: Vec<Stmt>, live_after: &VarSet) -> Vec<Stmt> {
        let stmts = self.expand(stmts, live_after);
        self.facts.ignore(&Usage::of(&stmts).assigned);
        let mut stmts = self.use_registers(stmts);
        self.relax(&mut stmts);
        stmts
    }

    /// Carries out all plans but `Product`.
    fn expand(&mut self, mut stmts: Vec<Stmt>, live_after: &VarSet) -> Vec<Stmt> {
        if !has_plan(&stmts) {
            return stmts;
        }
        let mut replacements = Vec::new();
        backwards(&mut stmts, live_after, |stmt, live| {
            let replacement = match &stmt.kind {
                StmtKind::For(counted) => self.carry_out(counted, stmt.span, live),
                _ => None,
            };
            if replacement.is_none() {
                self.expand_inside(stmt, live);
            }
            replacements.push(replacement);
        });
        let pairs = stmts.into_iter().zip(replacements.into_iter().rev());
        pairs.flat_map(|(stmt, new)| new.unwrap_or_else(|| vec![stmt])).collect()
    }

    fn expand_inside(&mut self, stmt: &mut Stmt, live_after: &VarSet) {
        if let StmtKind::For(counted) = &mut stmt.kind {
            match counted.plan {
                Plan::Product { .. } => return,
                _ => counted.plan = Plan::InOrder,
            }
        }
        if stmt.bodies().any(|body| has_plan(body)) {
            let live = live_inside(stmt, live_after);
            self.inside(stmt, |this, body| this.expand(body, &live));
        }
    }

    /// Replaces each body of `stmt` by what `f` makes of it, given the facts that hold there.
    fn inside(&mut self, stmt: &mut Stmt, mut f: impl FnMut(&mut Self, Vec<Stmt>) -> Vec<Stmt>) {
        let (mark, in_threads) = (self.facts.mark(), self.in_threads);
        self.facts.enter(stmt);
        self.in_threads |=
            matches!(&stmt.kind, StmtKind::For(l) if matches!(l.plan, Plan::Threads(_)));
        for body in stmt.bodies_mut() {
            *body = f(self, std::mem::take(body));
            self.facts.restore(mark);
        }
        self.in_threads = in_threads;
    }

    /// The code for a loop with a plan; none if it runs in order.
    fn carry_out(&mut self, counted: &For, span: Span, live: &VarSet) -> Option<Vec<Stmt>> {
        let name = self.name(counted.counter);
        match counted.plan {
            Plan::InOrder | Plan::Product { .. } | Plan::Jam(0 | 1) | Plan::Unroll(0 | 1) => None,
            Plan::Vector if let Some(code) = self.reshape(counted, span) => {
                Some(self.expand(code, live))
            }
            Plan::Vector => {
                let result = self.vectorize(counted, span, live);
                let missed = (RemarkKind::NotVectorized, format!("{name} is not vectorised"));
                let (code, shape) = self.unless_refused(result, span, missed)?;
                self.remark(RemarkKind::Vectorized, span, format!("{name} runs in {shape}"));
                Some(self.expand(code, live))
            }
            Plan::Jam(_)
                if let Some((code, lanes)) = self.vectorize_diagonals(counted, span, live) =>
            {
                let message = format!("{name} runs in vectors of {lanes} lanes, along diagonals");
                self.remark(RemarkKind::Vectorized, span, message);
                Some(code)
            }
            Plan::Jam(count) | Plan::Unroll(count) => {
                let jam = matches!(counted.plan, Plan::Jam(_));
                let result = self.interleave(counted, span, (count, jam), live);
                let missed = (RemarkKind::NotTiled, format!("{name} is not unrolled"));
                let (code, count) = self.unless_refused(result, span, missed)?;
                let how = if jam { "unrolled and jammed" } else { "unrolled" };
                self.remark(RemarkKind::Unrolled, span, format!("{name} is {how} {count} times"));
                let outer = self.in_jam;
                self.in_jam |= jam;
                let code = self.expand(code, live);
                self.in_jam = outer;
                Some(code)
            }
            Plan::Threads(_) if self.in_threads || self.machine.threads < 2 => None,
            Plan::Threads(_) => {
                let result = self.share_out(counted, span, live);
                let missed = (RemarkKind::NotThreaded, format!("{name} stays on one thread"));
                let (mut code, reduces) = self.unless_refused(result, span, missed)?;
                if reduces {
                    let message = format!("each thread of {name} reduces into a copy of its own");
                    self.remark(RemarkKind::Privatized, span, message);
                }
                self.expand_around_threads(&mut code, live);
                Some(code)
            }
        }
    }

    /// Expands the plans in code whose one threaded loop is ready.
    fn expand_around_threads(&mut self, stmts: &mut [Stmt], live_after: &VarSet) {
        backwards(stmts, live_after, |stmt, live| {
            let live = live_inside(stmt, live);
            let is_loop = matches!(stmt.kind, StmtKind::For(_));
            self.inside(stmt, |this, mut body| match is_loop {
                true => this.expand(body, &live),
                false => {
                    this.expand_around_threads(&mut body, &live);
                    body
                }
            });
        });
    }

    fn unless_refused<T>(
        &mut self,
        result: Result<T, Refusal>,
        span: Span,
        (kind, what): (RemarkKind, String),
    ) -> Option<T> {
        let Refusal { reason, help } = match result {
            Ok(value) => return Some(value),
            Err(refusal) => refusal,
        };
        let remark = Remark::new(kind, span, format!("{what}: {reason}"));
        self.report(help.into_iter().fold(remark, Remark::with_help));
        None
    }

    fn remark(&mut self, kind: RemarkKind, span: Span, message: String) {
        self.report(Remark::new(kind, span, message));
    }

    /// Copies of a loop get one remark of each kind between them, and loops made here get none.
    fn report(&mut self, remark: Remark) {
        let is_same =
            |other: &Remark| (other.kind(), other.span()) == (remark.kind(), remark.span());
        if remark.span() != make::UNREMARKED && !self.remarks.iter().any(is_same) {
            self.remarks.push(remark);
        }
    }

    /// What remarks call the loop over `counter`.
    fn name(&self, counter: VarId) -> String {
        format!("the loop over `{}`", self.function.var(counter).name)
    }

    fn carries(&self, var: VarId) -> Refusal {
        let name = &self.function.var(var).name;
        format!("`{name}` may carry a value from one iteration to the next").into()
    }

    fn outlives(&self, var: VarId) -> Refusal {
        let name = &self.function.var(var).name;
        format!("only some iterations assign `{name}`, which is read afterwards").into()
    }
}
