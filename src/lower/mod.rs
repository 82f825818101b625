//! Carries out the optimiser's plans: from scanned loops to vectors, register tiles and threads.
//!
//! Instances change their order only as the plans and their facts say (see `ir::Plan`). In a region,
//! accesses need no checks and distinct arrays do not overlap. It goes through these steps:
//!
//! 1. `Vector`, `Diagonal`, `Jam`, `Unroll` and `Threads` loops are rewritten (`vector`, `jam`, `threads`).
//!    Short loops are written out before that and after it, when they may count a few strips.
//! 2. Array elements move into variables (`registers`).
//! 3. Floating-point arithmetic takes the freedom that it has (`relax`).
//! 4. `Product` nests become blocked loops around a register tile (`product`).
//! 5. Maths on vectors is written out (`math`), and vector code is put into `Simd` regions (`simd`).
//!
//! Back ends number values, hoist invariant arithmetic and compute addresses themselves.

mod context;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod instructions;
mod jam;
mod location;
mod make;
mod math;
mod product;
mod reduction;
mod registers;
mod relax;
mod scatter;
mod simd;
#[cfg(test)]
mod tests;
mod threads;
mod vector;

use rustc_hash::FxHashSet;

use crate::ir::analysis::{any_stmt, assigned, visit_nodes};
use crate::ir::{
    ArrayId, Expr, ExprKind, FloatMode, For, Function, Machine, Plan, Remark, RemarkKind, Span,
    Stmt, StmtKind, VarId,
};
use context::Context;
pub(crate) use threads::weigh_threads;

/// The code of one region, ready for a back end.
pub(crate) struct Lowered {
    pub code: Vec<Stmt>,
    pub remarks: Vec<Remark>,
    /// Whether any plan was carried out.
    pub has_changed: bool,
    /// Buffers whose lengths are computed as the code runs, each with the factors of a product.
    /// One of a buffer's products bounds its length. They use only the region's parameters and the counters around the buffer.
    pub capacities: Vec<(ArrayId, Vec<Expr>)>,
}

/// Carries out the plans in `code`, which runs only where the `assumptions` hold.
pub(crate) fn lower(
    function: &mut Function,
    (mut code, assumptions): (Vec<Stmt>, &[Expr]),
    machine: &Machine,
    float: FloatMode,
) -> Lowered {
    let mut lowering = Lowering::new(function, machine, float);
    lowering.context.ignore(&assigned(&code));
    assumptions.iter().for_each(|holds| lowering.context.assume(holds));
    if machine.threads > 1 && !lowering.function.has_bare_pointers {
        lowering.share_scatters(&mut code);
    }
    vector::join_branches(&mut code);
    let code = lowering.vectorize_unplanned(code);
    let code = lowering.refine(code);
    let code = lowering.block_products(code);
    let code = math::expand_calls(code, lowering.function, (machine, float));
    let code = lowering.enclose_vectors(code);
    let Lowering { mut remarks, has_changed, capacities, .. } = lowering;
    remarks.sort_by_key(Remark::span);
    Lowered { code, remarks, has_changed, capacities }
}

/// Gives vectors to the loops of `code` that no region holds, and that mostly do nothing.
/// `is_region` tells the blocks to leave alone.
pub(crate) fn lower_searches(
    function: &mut Function,
    code: &mut [Stmt],
    machine: &Machine,
    is_region: &dyn Fn(&Stmt) -> bool,
) -> Vec<Remark> {
    let mut lowering = Lowering::new(function, machine, FloatMode::Strict);
    lowering.skip_in_searches(code, is_region);
    lowering.remarks
}

struct Lowering<'a> {
    function: &'a mut Function,
    machine: &'a Machine,
    float: FloatMode,
    remarks: Vec<Remark>,
    /// What holds at the statement in hand.
    context: Context,
    /// The subscripts, by array and position, that differ between the lanes of some vector access.
    lane_subscripts: FxHashSet<(ArrayId, usize)>,
    /// Buffers for transposed blocks. None holds anything from one `Simd` region to the next.
    blocks: Vec<ArrayId>,
    capacities: Vec<(ArrayId, Vec<Expr>)>,
    /// In a region with loops that are not counted, how often each variable is read.
    reads: vector::Reads,
    /// The arrays that the threaded loop around writes, and touches elsewhere than in one vector loop.
    contended: Vec<ArrayId>,
    /// Whether the statement in hand lies in a threaded loop.
    in_threads: bool,
    has_changed: bool,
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
}

/// Whether `expand` leaves a loop alone: a product, or threads whose work is counted and that share
/// no variable and no sum.
fn is_settled(For { plan, facts, .. }: &For) -> bool {
    match plan {
        Plan::Product { .. } => true,
        Plan::Threads(_) => {
            *plan != Plan::threads() && facts.shared.is_empty() && facts.reductions.is_empty()
        }
        _ => false,
    }
}

fn has_plan(stmts: &[Stmt]) -> bool {
    any_stmt(
        stmts,
        &mut |stmt| matches!(&stmt.kind, StmtKind::For(counted) if counted.plan != Plan::InOrder),
    )
}

/// Whether `stmts` ask for the length of an array, which a bare pointer does not have.
pub(crate) fn needs_a_length(function: &Function, stmts: &[Stmt]) -> bool {
    let has_none = |array| function.has_bare_pointers || function.lacks_length(array);
    let mut found = false;
    visit_nodes(stmts, |node| match node.kind() {
        ExprKind::Load(access) => found |= access.checked && function.has_bare_pointers,
        kind => found |= matches!(*kind, ExprKind::Length(array) if has_none(array)),
    });
    found
}

impl<'a> Lowering<'a> {
    fn new(function: &'a mut Function, machine: &'a Machine, float: FloatMode) -> Self {
        Lowering {
            function,
            machine,
            float,
            remarks: Vec::new(),
            context: Context::default(),
            lane_subscripts: FxHashSet::default(),
            blocks: Vec::new(),
            capacities: Vec::new(),
            reads: Default::default(),
            contended: Vec::new(),
            in_threads: false,
            has_changed: false,
        }
    }

    /// Steps 1 to 3.
    fn refine(&mut self, stmts: Vec<Stmt>) -> Vec<Stmt> {
        let stmts = jam::unroll_scalar_loops(self.expand(stmts));
        self.context.ignore(&assigned(&stmts));
        let mut stmts = self.use_registers(stmts);
        self.relax(&mut stmts);
        stmts
    }

    /// Carries out all plans but `Product`.
    fn expand(&mut self, stmts: Vec<Stmt>) -> Vec<Stmt> {
        if !has_plan(&stmts) {
            return stmts;
        }
        let mut out = Vec::with_capacity(stmts.len());
        for mut stmt in stmts {
            if let Some(code) = self.keeping_sums(&stmt) {
                self.has_changed = true;
                out.extend(code);
                continue;
            }
            if let StmtKind::For(counted) = &mut stmt.kind
                && !is_settled(counted)
            {
                if let Some(code) = self.carry_out(counted, stmt.span) {
                    self.has_changed = true;
                    out.extend(code);
                    continue;
                }
                if std::mem::take(&mut counted.plan) == Plan::Vector {
                    let code = self.unplanned(jam::unroll_scalar_loops(vec![stmt]));
                    out.extend(self.expand(code));
                    continue;
                }
            }
            if stmt.bodies().any(|body| has_plan(body)) {
                self.inside(&mut stmt, Self::expand);
            }
            out.push(stmt);
        }
        out
    }

    /// Replaces each body of `stmt` by what `f` makes of it, in the context that holds there.
    fn inside(&mut self, stmt: &mut Stmt, mut f: impl FnMut(&mut Self, Vec<Stmt>) -> Vec<Stmt>) {
        let (mark, in_threads) = (self.context.mark(), self.in_threads);
        self.context.enter(stmt);
        self.in_threads |=
            matches!(&stmt.kind, StmtKind::For(l) if matches!(l.plan, Plan::Threads(_)));
        for body in stmt.bodies_mut() {
            *body = f(self, std::mem::take(body));
            self.context.restore(mark);
        }
        self.in_threads = in_threads;
    }

    /// The code for a nest around a vector loop, if partial sums can last through all of it.
    fn keeping_sums(&mut self, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let vector::Sheet { around, rows, stmt } = vector::Sheet::of(stmt)?;
        let (code, shape) = self
            .vectorize_in(&around, rows, stmt.span)
            .and_then(|made| self.unless_unbounded(made))
            .ok()?;
        self.remark(
            RemarkKind::Vectorized,
            stmt.span,
            format!("{} runs in {shape}", self.name(rows.counter)),
        );
        Some(self.expand(code))
    }

    /// The code for a loop with a plan; none if it runs in order.
    fn carry_out(&mut self, counted: &For, span: Span) -> Option<Vec<Stmt>> {
        let name = self.name(counted.counter);
        match counted.plan {
            Plan::InOrder | Plan::Product { .. } | Plan::Jam(0 | 1) | Plan::Unroll(0 | 1) => None,
            Plan::Vector if let Some(code) = self.reshape(counted, span) => Some(self.expand(code)),
            Plan::Vector => {
                let result =
                    self.vectorize(counted, span).and_then(|made| self.unless_unbounded(made));
                let missed = (RemarkKind::NotVectorized, format!("{name} is not vectorised"));
                let (code, shape) = self.unless_refused(result, span, missed)?;
                self.remark(RemarkKind::Vectorized, span, format!("{name} runs in {shape}"));
                Some(self.expand(code))
            }
            Plan::Diagonal(_)
                if let Some(made) = self.vectorize_diagonals(counted, span)
                    && let Ok((code, lanes)) = self.unless_unbounded(made) =>
            {
                let message = format!("{name} runs in vectors of {lanes} lanes, along diagonals");
                self.remark(RemarkKind::Vectorized, span, message);
                Some(code)
            }
            Plan::Jam(count) | Plan::Diagonal(count) | Plan::Unroll(count) => {
                let jam = counted.plan.is_lockstep();
                let result = self.interleave(counted, span, (count, jam));
                let missed = (RemarkKind::NotTiled, format!("{name} is not unrolled"));
                let (code, count) = self.unless_refused(result, span, missed)?;
                let how = if jam { "unrolled and jammed" } else { "unrolled" };
                self.remark(RemarkKind::Unrolled, span, format!("{name} is {how} {count} times"));
                Some(self.expand(code))
            }
            Plan::Threads(_) if self.in_threads || self.machine.threads < 2 => None,
            Plan::Threads(_) => {
                let result = self.share_out(counted, span);
                let missed = (RemarkKind::NotThreaded, format!("{name} stays on one thread"));
                let (mut code, reduces) = self.unless_refused(result, span, missed)?;
                if reduces {
                    let message = format!("each thread of {name} reduces into a copy of its own");
                    self.remark(RemarkKind::Privatized, span, message);
                }
                self.contended = vector::contended(&counted.body);
                self.expand_around_threads(&mut code);
                self.contended.clear();
                Some(code)
            }
        }
    }

    /// Refuses vector code that loads ahead of the source, where nothing bounds such a load.
    fn unless_unbounded<T>(&self, made: (Vec<Stmt>, T)) -> Result<(Vec<Stmt>, T), Refusal> {
        match needs_a_length(self.function, &made.0) {
            true => Err("it would load where the source may not, through a bare pointer".into()),
            false => Ok(made),
        }
    }

    /// Expands the plans in code whose one threaded loop is ready.
    fn expand_around_threads(&mut self, stmts: &mut [Stmt]) {
        for stmt in stmts {
            let is_loop = matches!(stmt.kind, StmtKind::For(_));
            self.inside(stmt, |this, mut body| match is_loop {
                true => this.expand(body),
                false => {
                    this.expand_around_threads(&mut body);
                    body
                }
            });
        }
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
}
