//! Statements, and what the optimiser promises about a loop.

use super::{Access, ArrayId, BinaryOp, CalleeId, Expr, Label, Span, Type, Value, VarId};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StmtKind {
    Assign(VarId, Expr),
    /// Evaluates the value, then the access.
    Store(Access, Expr),
    /// The condition is a scalar `Bool`.
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    For(For),
    /// Any loop that is not counted. C's `for` arrives as this, with its step last in the body.
    While(Expr, Vec<Stmt>),
    /// What an `Exit` leaves: `break`, `continue`, `switch` and an inlined `return`.
    Block(Label, Vec<Stmt>),
    Exit(Label),
    Return(Option<Expr>),
    /// The life of a local array. Inside a threaded loop each thread has its own.
    Local {
        array: ArrayId,
        zeroed: bool,
        body: Vec<Stmt>,
    },
    /// `memset`: stores `value` to `count` (`I64`) consecutive elements.
    Fill {
        to: Access,
        value: Expr,
        count: Expr,
    },
    /// `memcpy` and `memmove`, of `count` (`I64`) elements of one type. The ranges may overlap.
    Copy {
        to: Access,
        from: Access,
        count: Expr,
    },
    Call {
        callee: CalleeId,
        arguments: Vec<CallArgument>,
        result: Option<VarId>,
    },
    /// Tells the caller something about this run; it has no other effect.
    Event(Event),
    /// A hint that the element will be read soon. It may lie out of bounds.
    Prefetch(Access),
    /// In a GPU kernel, waits for the whole workgroup and makes its shared arrays agree.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only the GPU mapping makes one"))]
    Barrier,
    /// Code for vector registers of `bits` bits, the only place where vectors occur.
    ///
    /// It holds `Assign`, `Store`, `Prefetch`, `If`, `While` and unthreaded `For`; nothing in it traps or
    /// needs a call. No vector is wider than a register, and none is live across its boundary.
    Simd {
        bits: u16,
        body: Vec<Stmt>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CallArgument {
    Scalar(Expr),
    /// The array from this element on.
    Array(Access),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// Transformed code is about to run.
    Optimized,
    /// Loops run as written, for the reason with this index in the compilation's report.
    Fallback(u32),
}

/// `for (counter = start; counter < end; counter += step)`, in `I64` and without overflow.
///
/// The bounds are evaluated once. The body does not assign the counter, and nothing after reads it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct For {
    pub counter: VarId,
    pub start: Expr,
    pub end: Expr,
    /// Positive.
    pub step: i64,
    pub plan: Plan,
    pub body: Vec<Stmt>,
}

/// How a loop should run. Each plan is also a promise that running it so keeps every dependence;
/// running it in order is always right too.
///
/// *Lockstep* means that consecutive iterations run each statement of the body together, all
/// reads before all writes, with inner loops lined up by the values of their counters. The one
/// exception allowed is a reduction `x = x op e` into a place that the loop does not move, which
/// the optimiser leaves in a `Vector` loop only if its terms may be reordered.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Plan {
    #[default]
    InOrder,
    /// Iterations may run at once. Variables assigned in the body are private to an iteration.
    Threads(Threads),
    /// Iterations run in lockstep, in the lanes of vectors. The loop need not be innermost.
    Vector,
    /// Up to this many iterations run in lockstep, as copies of each statement: unroll and jam.
    /// The copies of a statement run in order, and so do those of a whole innermost body: it may
    /// depend on its own earlier iterations.
    Jam(u8),
    /// The body is repeated this many times in each pass.
    Unroll(u8),
    /// The outermost loop of a perfect nest around one statement `x[..] = x[..] op e`.
    ///
    /// Bounds and subscripts are affine. The nest writes nothing that `e` reads, and loops that
    /// occur in `x`'s subscripts reach distinct elements. So those loops may be blocked, reordered
    /// and, if `threads`, run at once, as long as each element takes its terms in order.
    Product { threads: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Threads {
    /// About how many operations one iteration costs, as `F64`: too few in all run on one thread.
    pub work: Expr,
    /// Arrays that iterations update together, only ever by `x[..] = x[..] op e` in any order.
    /// Lowering gives each chunk of the loop a copy; back ends see this empty.
    pub reductions: Vec<(ArrayId, BinaryOp)>,
}

impl Plan {
    /// Threads whose work lowering has yet to count, from the loops that are really generated.
    pub fn threads(reductions: Vec<(ArrayId, BinaryOp)>) -> Plan {
        let work = Expr::constant(Value::from_float(Type::F64, 0.0));
        Plan::Threads(Threads { work, reductions })
    }
}

impl Stmt {
    pub fn new(kind: StmtKind, span: Span) -> Stmt {
        Stmt { kind, span }
    }

    /// The lists of statements directly inside this one.
    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Stmt>> {
        use StmtKind::*;
        let (first, second) = match &self.kind {
            If(_, then, otherwise) => (Some(then), Some(otherwise)),
            For(self::For { body, .. }) | While(_, body) | Block(_, body) => (Some(body), None),
            Local { body, .. } | Simd { body, .. } => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Stmt>> {
        use StmtKind::*;
        let (first, second) = match &mut self.kind {
            If(_, then, otherwise) => (Some(then), Some(otherwise)),
            For(self::For { body, .. }) | While(_, body) | Block(_, body) => (Some(body), None),
            Local { body, .. } | Simd { body, .. } => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// Calls `f` on this statement, then on all those inside it.
    pub fn visit<'a>(&'a self, f: &mut impl FnMut(&'a Stmt)) {
        f(self);
        self.bodies().flatten().for_each(|inner| inner.visit(f));
    }

    /// Calls `f` on this statement, then on all those inside what `f` left.
    pub fn visit_mut(&mut self, f: &mut impl FnMut(&mut Stmt)) {
        f(self);
        self.bodies_mut().flatten().for_each(|inner| inner.visit_mut(f));
    }

    /// Calls `f` on each expression that this statement itself evaluates, in order.
    pub fn for_each_expr<'a>(&'a self, mut f: impl FnMut(&'a Expr)) {
        use StmtKind::*;
        match &self.kind {
            Assign(_, e) | If(e, ..) | While(e, _) | Return(Some(e)) => f(e),
            Store(to, value) => [value].into_iter().chain(to.operands()).for_each(f),
            For(counted) => {
                f(&counted.start);
                f(&counted.end);
                if let Plan::Threads(threads) = &counted.plan {
                    f(&threads.work);
                }
            }
            Fill { to, value, count } => to.operands().chain([value, count]).for_each(f),
            Copy { to, from, count } => {
                to.operands().chain(from.operands()).chain([count]).for_each(f);
            }
            Call { arguments, .. } => arguments.iter().for_each(|argument| match argument {
                CallArgument::Scalar(e) => f(e),
                CallArgument::Array(access) => access.operands().for_each(&mut f),
            }),
            Prefetch(access) => access.operands().for_each(f),
            Block(..) | Exit(_) | Return(None) | Local { .. } | Event(_) | Simd { .. } => {}
            Barrier => {}
        }
    }

    /// Replaces each expression that `for_each_expr` visits, in the same order.
    pub fn map_exprs(&mut self, mut f: impl FnMut(&Expr) -> Expr) {
        use StmtKind::*;
        match &mut self.kind {
            Assign(_, e) | If(e, ..) | While(e, _) | Return(Some(e)) => *e = f(e),
            Store(to, value) => (*value, *to) = (f(value), to.map_operands(f)),
            For(counted) => {
                (counted.start, counted.end) = (f(&counted.start), f(&counted.end));
                if let Plan::Threads(threads) = &mut counted.plan {
                    threads.work = f(&threads.work);
                }
            }
            Fill { to, value, count } => {
                (*to, *value, *count) = (to.map_operands(&mut f), f(value), f(count));
            }
            Copy { to, from, count } => {
                (*to, *from) = (to.map_operands(&mut f), from.map_operands(&mut f));
                *count = f(count);
            }
            Call { arguments, .. } => arguments.iter_mut().for_each(|argument| match argument {
                CallArgument::Scalar(e) => *e = f(e),
                CallArgument::Array(access) => *access = access.map_operands(&mut f),
            }),
            Prefetch(access) => *access = access.map_operands(f),
            Block(..) | Exit(_) | Return(None) | Local { .. } | Event(_) | Simd { .. } => {}
            Barrier => {}
        }
    }
}
