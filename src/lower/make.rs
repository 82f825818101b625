//! Short ways to write statements and vector expressions.

#[cfg(feature = "gpu")]
use crate::ir::analysis::Hull;
use crate::ir::analysis::Poly;
use crate::ir::{
    Access, ArrayDecl, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, For, Function, Lanes,
    Overflow, Plan, Span, Stmt, StmtKind, Storage, Type, UnaryOp, Value, VarId,
};

pub(super) const ADD: BinaryOp = BinaryOp::Add(Overflow::Wraps);
pub(super) const SUB: BinaryOp = BinaryOp::Sub(Overflow::Wraps);
pub(super) const MUL: BinaryOp = BinaryOp::Mul(Overflow::Wraps);

/// The place of loops that are not the user's, and get no remark.
pub(super) const UNREMARKED: Span = Span { start: u32::MAX, end: u32::MAX, line: 0, column: 0 };

/// Statements in the making, all for one place in the source.
pub(super) struct Code {
    pub stmts: Vec<Stmt>,
    pub span: Span,
}

impl Code {
    pub fn new(span: Span) -> Code {
        let stmts = Vec::new();
        Code { stmts, span }
    }

    /// An empty list for the same place.
    pub fn nested(&self) -> Code {
        Code::new(self.span)
    }

    pub fn push(&mut self, kind: StmtKind) {
        self.stmts.push(Stmt::new(kind, self.span));
    }

    pub fn assign(&mut self, var: VarId, value: Expr) {
        self.push(StmtKind::Assign(var, value));
    }

    pub fn store(&mut self, to: Access, value: Expr) {
        self.push(StmtKind::Store(to, value));
    }

    /// Evaluates `value` here, and gives a cheap expression for the result.
    pub fn bind(&mut self, function: &mut Function, name: &str, value: Expr) -> Expr {
        if let ExprKind::Const(_) = value.kind() {
            return value;
        }
        let var = function.add_var(name, value.ty(), value.lanes());
        self.assign(var, value);
        function.read(var)
    }

    pub fn branch(&mut self, condition: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>) {
        match condition.as_int() {
            Some(0) => self.stmts.extend(otherwise),
            Some(_) => self.stmts.extend(then),
            None if then.is_empty() && otherwise.is_empty() && !condition.may_trap() => {}
            None => self.push(StmtKind::If(condition, then, otherwise)),
        }
    }

    pub fn when(&mut self, condition: Expr, then: Vec<Stmt>) {
        self.branch(condition, then, Vec::new());
    }

    /// A loop that runs in order.
    pub fn repeat(&mut self, counter: VarId, range: &Range, step: i64, body: Vec<Stmt>) {
        self.planned(counter, range, step, Plan::InOrder, body);
    }

    pub fn planned(
        &mut self,
        counter: VarId,
        range: &Range,
        step: i64,
        plan: Plan,
        body: Vec<Stmt>,
    ) {
        let bounds = (range.start.clone(), range.end.clone());
        self.counted(For { plan, ..For::new(counter, bounds, step, body) });
    }

    pub fn counted(&mut self, counted: For) {
        if Range::of(&counted).is_inhabited().as_int() != Some(0) {
            self.push(StmtKind::For(counted));
        }
    }

    /// Puts the statements so far inside the life of `array`.
    pub fn enclose(&mut self, array: ArrayId) {
        let body = std::mem::take(&mut self.stmts);
        self.push(StmtKind::Local { array, zeroed: false, body });
    }
}

/// The integers from `start` up to, but without, `end`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Range {
    pub start: Expr,
    pub end: Expr,
}

impl Range {
    pub fn new(start: Expr, end: Expr) -> Range {
        Range { start, end }
    }

    pub fn below(end: Expr) -> Range {
        Range::new(Expr::int(0), end)
    }

    pub fn of(counted: &For) -> Range {
        Range::new(counted.start.clone(), counted.end.clone())
    }

    pub fn is_inhabited(&self) -> Expr {
        match self.length().as_int() {
            Some(length) => Expr::bool(length > 0),
            None => less(&self.start, &self.end),
        }
    }

    /// A range that holds this one for all values of the counters.
    #[cfg(feature = "gpu")]
    pub fn widened(&self, hull: &Hull) -> Option<Range> {
        Some(Range::new(hull.least(&self.start)?, hull.greatest(&self.end)?))
    }

    pub fn last(&self) -> Expr {
        add(&self.end, -1)
    }

    /// Negative for some empty ranges.
    pub fn length(&self) -> Expr {
        Poly::of(&self.end).minus(&Poly::of(&self.start)).expr()
    }

    /// How many times a loop with this `step` runs.
    pub fn trips(&self, step: i64) -> Expr {
        ceil_div(&self.length(), step).greatest(&Expr::int(0))
    }

    /// Cuts the iterations into whole groups of `size` and the rest. The first range holds the
    /// first iteration of each group.
    pub fn groups(&self, step: i64, size: i64) -> (Range, Range) {
        let firsts = Range::new(self.start.clone(), add(&self.end, -(size - 1) * step));
        let whole = scale(&self.trips(step).floor_div(size), size * step);
        // The maximum changes nothing, but shows that the rest lies within this range.
        let rest = match whole.as_int() {
            Some(_) => self.start.plus(&whole),
            None => self.start.plus(&whole).greatest(&self.start),
        };
        (firsts, Range::new(rest, self.end.clone()))
    }
}

/// For counters with ranges that use none of them.
#[cfg(feature = "gpu")]
pub(super) fn hull_of(counters: &[(VarId, Range)]) -> Hull {
    let mut hull = Hull::default();
    counters
        .iter()
        .for_each(|(counter, range)| hull.add_counter(*counter, &range.start, &range.end));
    hull
}

pub(super) fn add(e: &Expr, constant: i64) -> Expr {
    e.plus(&Expr::int(constant))
}

pub(super) fn scale(e: &Expr, factor: i64) -> Expr {
    e.times(&Expr::int(factor))
}

pub(super) fn ceil_div(e: &Expr, divisor: i64) -> Expr {
    add(e, divisor - 1).floor_div(divisor)
}

pub(super) fn clamp(e: &Expr, least: i64, greatest: i64) -> Expr {
    e.greatest(&Expr::int(least)).least(&Expr::int(greatest))
}

/// The quotient of a count by a positive count, rounded down.
pub(super) fn quotient(a: &Expr, b: &Expr) -> Expr {
    match b.as_int() {
        Some(divisor) => a.floor_div(divisor.max(1)),
        None => Expr::binary(BinaryOp::Div, a.clone(), b.clone()),
    }
}

/// The quotient of a count by a positive count, rounded up.
pub(super) fn quotient_up(a: &Expr, b: &Expr) -> Expr {
    quotient(&add(&a.plus(b), -1), b)
}

pub(super) fn less(a: &Expr, b: &Expr) -> Expr {
    match (a.as_int(), b.as_int()) {
        (Some(a), Some(b)) => Expr::bool(a < b),
        _ => Expr::compare(CompareOp::Lt, a.clone(), b.clone()),
    }
}

pub(super) fn choose(condition: Expr, a: Expr, b: Expr) -> Expr {
    match condition.as_int() {
        Some(0) => b,
        Some(_) => a,
        None => Expr::choose(condition, a, b),
    }
}

/// `e` without its promises not to overflow.
pub(super) fn wrapping(e: &Expr) -> Expr {
    e.rewrite(&mut |node| {
        let ExprKind::Binary(op, a, b) = node.kind() else { return None };
        let op = match op {
            BinaryOp::Add(_) => ADD,
            BinaryOp::Sub(_) => SUB,
            BinaryOp::Mul(_) => MUL,
            _ => return None,
        };
        Some(Expr::binary(op, wrapping(a), wrapping(b)))
    })
}

pub(super) fn not(condition: Expr) -> Expr {
    Expr::unary(UnaryOp::Not, condition)
}

/// The lanes that are on in both masks, where no mask means all lanes.
pub(super) fn both(a: Option<Expr>, b: Option<Expr>) -> Option<Expr> {
    match (a, b) {
        (Some(a), Some(b)) => Some(Expr::binary(BinaryOp::And, a, b)),
        (a, b) => a.or(b),
    }
}

pub(super) fn splat(scalar: Expr, lanes: u8) -> Expr {
    if lanes == 1 { scalar } else { Expr::new(scalar.ty(), lanes, ExprKind::Splat(scalar)) }
}

/// The integer `value` as a `ty`, in each lane.
pub(super) fn number(ty: Type, lanes: u8, value: i64) -> Expr {
    splat(Expr::constant(Value::from_int(ty, value)), lanes)
}

/// The constant that `e` has in every lane.
pub(super) fn constant_of(e: &Expr) -> Option<Value> {
    match e.kind() {
        ExprKind::Const(value) => Some(*value),
        ExprKind::Splat(scalar) => constant_of(scalar),
        ExprKind::Cast(inner) => Some(constant_of(inner)?.cast(e.ty())),
        _ => None,
    }
}

pub(super) fn integer_type(bytes: usize, signed: bool) -> Type {
    match (bytes, signed) {
        (1, true) => Type::I8,
        (2, true) => Type::I16,
        (4, true) => Type::I32,
        (_, true) => Type::I64,
        (1, false) => Type::U8,
        (2, false) => Type::U16,
        (4, false) => Type::U32,
        (_, false) => Type::U64,
    }
}

/// The shape of the vectors of one loop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub lanes: u8,
    /// The size of the widest element.
    pub bytes: usize,
}

impl Shape {
    /// Compares each lane's number with the scalar `I64` `limit`.
    pub fn compare_lanes(self, op: CompareOp, limit: &Expr) -> Expr {
        let ty = integer_type(self.bytes, true);
        let numbers = Expr::new(ty, self.lanes, ExprKind::LaneIndex);
        let limit = match ty {
            Type::I64 => limit.clone(),
            _ => clamp(limit, -1, 127).cast(ty),
        };
        Expr::compare(op, numbers, splat(limit, self.lanes))
    }

    /// The mask of the first `count` lanes.
    pub fn first_lanes(self, count: &Expr) -> Expr {
        self.compare_lanes(CompareOp::Lt, count)
    }
}

pub(super) fn shuffle(a: &Expr, b: &Expr, pick: impl Fn(u8) -> u8) -> Expr {
    let picks = (0..a.lanes()).map(pick).collect();
    let kind = ExprKind::Shuffle(a.clone(), b.clone(), picks);
    Expr::new(a.ty(), a.lanes(), kind)
}

/// `access` for lanes that lie `stride` elements apart.
pub(super) fn with_lanes(access: Access, stride: Expr, mask: Option<Expr>) -> Access {
    let lanes = Some(Box::new(Lanes { stride, mask }));
    Access { lanes, ..access }
}

/// The consecutive elements from `offset` on; only that one if there is one lane.
pub(super) fn consecutive(array: ArrayId, offset: Expr, lanes: u8) -> Access {
    let access = Access::proved(array, vec![offset]);
    match lanes {
        1 => access,
        _ => with_lanes(access, Expr::int(1), None),
    }
}

pub(super) fn load(access: Access, ty: Type, lanes: u8) -> Expr {
    Expr::new(ty, lanes, ExprKind::Load(access))
}

/// Declares a flat local array.
pub(super) fn buffer(
    function: &mut Function,
    name: &str,
    element: Type,
    length: Expr,
    span: Span,
) -> ArrayId {
    function.add_array(ArrayDecl {
        name: name.to_owned(),
        element,
        rows: Some(length),
        inner: Vec::new(),
        storage: Storage::Local,
        span,
    })
}

pub(super) fn counter(function: &mut Function, name: &str) -> VarId {
    function.add_var(name, Type::I64, 1)
}

/// A new variable with the name and the type of `var`.
pub(super) fn twin(function: &mut Function, var: VarId, lanes: u8) -> VarId {
    let declaration = function.var(var).clone();
    function.add_var(declaration.name, declaration.ty, lanes)
}

pub(super) fn substitute(e: &Expr, var: VarId, value: &Expr) -> Expr {
    e.with_values(&|found| (found == var).then(|| value.clone()))
}
