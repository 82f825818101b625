//! Statements.

use super::{Access, ArrayId, CalleeId, Expr, Facts, Label, Plan, Span, Update, VarId};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
    /// Marks an `Assign` or a `Store` that the model knows as `x = x op e`. It says so only until
    /// the plans around it have been carried out.
    pub update: Option<Update>,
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
    /// Gives an array, whose storage is `Argument`, the elements from `address` to the end of the
    /// reachable array or pointee there, or none.
    View {
        array: ArrayId,
        address: Expr,
        body: Vec<Stmt>,
    },
    /// Obtains the memory of local arrays in the body, and runs the body only if it can be had.
    Reserve(Vec<ScratchBlock>, Vec<Stmt>),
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
    /// It holds `Assign`, `Store`, `Prefetch`, `If`, `While` and unthreaded `For`.
    /// No vector is wider than a register, and none is live across its boundary. A fault may be
    /// reported before statements that come ahead of it have run.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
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
    pub facts: Facts,
    pub body: Vec<Stmt>,
}

/// Scratch memory that local arrays use one after another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ScratchBlock {
    pub arrays: Vec<ArrayId>,
    /// An `I64` that the size of none of them ever exceeds.
    pub bytes: Expr,
    /// Whether they live inside a threaded loop, so that each thread needs a block.
    pub is_per_thread: bool,
}

impl For {
    /// A loop that runs in order.
    pub fn new(counter: VarId, (start, end): (Expr, Expr), step: i64, body: Vec<Stmt>) -> For {
        For { counter, start, end, step, plan: Plan::InOrder, facts: Facts::default(), body }
    }
}

impl StmtKind {
    pub fn is_loop(&self) -> bool {
        matches!(self, StmtKind::For(_) | StmtKind::While(..))
    }
}

impl Stmt {
    pub fn new(kind: StmtKind, span: Span) -> Stmt {
        Stmt { kind, span, update: None }
    }

    /// The variable that this statement itself assigns.
    pub fn assignee(&self) -> Option<VarId> {
        match self.kind {
            StmtKind::Assign(var, _) => Some(var),
            StmtKind::Call { result, .. } => result,
            _ => None,
        }
    }

    /// The same, or its counter.
    pub fn changed_variable(&self) -> Option<VarId> {
        match &self.kind {
            StmtKind::For(counted) => Some(counted.counter),
            _ => self.assignee(),
        }
    }

    /// Whether `test` holds for this statement or for one inside it.
    pub fn contains(&self, test: &impl Fn(&StmtKind) -> bool) -> bool {
        test(&self.kind) || self.bodies().flatten().any(|inner| inner.contains(test))
    }

    /// The most loops that lie one inside another.
    pub fn loop_depth(&self) -> usize {
        let inside = self.bodies().flatten().map(Stmt::loop_depth).max();
        usize::from(self.kind.is_loop()) + inside.unwrap_or(0)
    }

    /// Whether it is a loop of either kind, or holds one.
    pub fn has_loop(&self) -> bool {
        self.contains(&StmtKind::is_loop)
    }

    /// The lists of statements directly inside this one.
    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Stmt>> {
        use StmtKind::*;
        let (first, second) = match &self.kind {
            If(_, then, otherwise) => (Some(then), Some(otherwise)),
            For(self::For { body, .. }) | While(_, body) | Block(_, body) => (Some(body), None),
            Local { body, .. } | View { body, .. } | Reserve(_, body) | Simd { body, .. } => {
                (Some(body), None)
            }
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Stmt>> {
        use StmtKind::*;
        let (first, second) = match &mut self.kind {
            If(_, then, otherwise) => (Some(then), Some(otherwise)),
            For(self::For { body, .. }) | While(_, body) | Block(_, body) => (Some(body), None),
            Local { body, .. } | View { body, .. } | Reserve(_, body) | Simd { body, .. } => {
                (Some(body), None)
            }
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
            Assign(_, e) | If(e, ..) | While(e, _) | Return(Some(e)) | View { address: e, .. } => {
                f(e)
            }
            Store(to, value) => [value].into_iter().chain(to.operands()).for_each(f),
            For(counted) => {
                f(&counted.start);
                f(&counted.end);
                if let Plan::Threads(work) = &counted.plan {
                    f(work);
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
            Reserve(blocks, _) => blocks.iter().for_each(|block| f(&block.bytes)),
            Block(..) | Exit(_) | Return(None) | Local { .. } | Event(_) | Simd { .. } => {}
            Barrier => {}
        }
    }

    /// Replaces each expression that `for_each_expr` visits, in the same order.
    pub fn map_exprs(&mut self, mut f: impl FnMut(&Expr) -> Expr) {
        use StmtKind::*;
        match &mut self.kind {
            Assign(_, e) | If(e, ..) | While(e, _) | Return(Some(e)) | View { address: e, .. } => {
                *e = f(e)
            }
            Store(to, value) => (*value, *to) = (f(value), to.map_operands(f)),
            For(counted) => {
                (counted.start, counted.end) = (f(&counted.start), f(&counted.end));
                if let Plan::Threads(work) = &mut counted.plan {
                    *work = f(work);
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
            Reserve(blocks, _) => blocks.iter_mut().for_each(|block| block.bytes = f(&block.bytes)),
            Block(..) | Exit(_) | Return(None) | Local { .. } | Event(_) | Simd { .. } => {}
            Barrier => {}
        }
    }
}
