//! Expressions: immutable trees without side effects, cheap to clone, equal by structure.

use std::sync::Arc;

use super::{ArrayId, MathFn, Type, Value, VarId};

/// A typed expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Expr(Arc<Node>);

#[derive(Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
struct Node {
    ty: Type,
    lanes: u8,
    depth: u16,
    size: u32,
    kind: ExprKind,
}

/// Operands have one type and one count of lanes, unless a variant says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum ExprKind {
    Const(Value),
    Var(VarId),
    Load(Access),
    Unary(UnaryOp, Expr),
    Binary(BinaryOp, Expr, Expr),
    /// Gives `Bool`. With a NaN only `Ne` holds.
    Compare(CompareOp, Expr, Expr),
    /// Condition, then, else. A scalar condition evaluates only the side it picks; a vector one both.
    Select(Expr, Expr, Expr),
    /// Rust's `as` to the node's type, and `!= 0` to `Bool`.
    Cast(Expr),
    /// The same bits in the node's type and lanes, which have the same size in all. The first lane
    /// holds the lowest bits.
    Bitcast(Expr),
    /// A function of `math.h`, on `F32` or `F64`.
    Math(MathFn, Vec<Expr>),
    /// The number of elements that an array really has, as `I64`.
    Length(ArrayId),
    /// The byte address of an array's first element, as `I64`, for tests of overlap. It is 0 for
    /// an argument that is null.
    Address(ArrayId),
    /// A scalar in every lane.
    Splat(Expr),
    /// The integers 0, 1, 2, ..., one a lane.
    LaneIndex,
    /// Lane `l` is lane `picks[l]` of the two operands laid end to end.
    Shuffle(Expr, Expr, Arc<[u8]>),
    /// One lane, as a scalar.
    Extract(Expr, u8),
    /// Whether some lane of a `Bool` vector holds, as a scalar.
    Any(Expr),
    /// An operation on vectors of integers of one or two bytes.
    Packed(PackedOp, Expr, Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum PackedOp {
    SaturatingAdd,
    SaturatingSub,
    /// Half the sum of unsigned numbers, rounded up.
    Average,
    /// Sums the products of two neighbouring lanes of `I16`, as `I32`.
    Products,
    /// Sums the absolute differences of eight neighbouring lanes of `U8`, as `U64`.
    Distances,
}

impl PackedOp {
    /// How many lanes of the operands make one of the result.
    pub fn group(self) -> u8 {
        match self {
            PackedOp::Products => 2,
            PackedOp::Distances => 8,
            _ => 1,
        }
    }

    /// What one lane of the operands adds to the result.
    pub fn term(self, a: Value, b: Value) -> i64 {
        let (least, greatest) = a.ty().range();
        let (a, b) = (a.bits() as i64, b.bits() as i64);
        match self {
            PackedOp::SaturatingAdd => (a + b).clamp(least as i64, greatest as i64),
            PackedOp::SaturatingSub => (a - b).clamp(least as i64, greatest as i64),
            PackedOp::Average => (a + b + 1) >> 1,
            PackedOp::Products => a * b,
            PackedOp::Distances => (a - b).abs(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum UnaryOp {
    /// Wraps for integers.
    Neg,
    /// Logical for `Bool`, bitwise for integers.
    Not,
    /// Wraps for integers.
    Abs,
    /// For unsigned integers.
    CountOnes,
    /// For `U32` and `U64`. For 0 it is the width.
    LeadingZeros,
}

/// What integer overflow means. Either way the machine wraps, and memory stays safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Overflow {
    /// The program relies on wrapping. Floats carry this one too.
    Wraps,
    /// The program promises that there is none, as C does for signed integers.
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum BinaryOp {
    Add(Overflow),
    Sub(Overflow),
    Mul(Overflow),
    /// Integers truncate and trap on a zero divisor; the least value over -1 wraps.
    Div,
    /// The remainder of `Div`, for integers.
    Rem,
    /// Rounds down. The divisor is a positive integer constant.
    FloorDiv,
    /// The remainder of `FloorDiv`, never negative.
    FloorMod,
    /// `a < b ? a : b`, for floats too.
    Min,
    /// `a > b ? a : b`, for floats too.
    Max,
    /// Bitwise. On a scalar `Bool` the right side is evaluated only if the left is true.
    And,
    /// Bitwise. On a scalar `Bool` the right side is evaluated only if the left is false.
    Or,
    Xor,
    /// The count is taken modulo the width.
    Shl,
    /// Arithmetic for signed types. The count is taken modulo the width.
    Shr,
}

impl BinaryOp {
    /// The term that leaves a reduction by this operator as it is.
    pub(crate) fn neutral(self, ty: Type) -> Expr {
        let float = |value: f64| Value::from_float(ty, value);
        let integer = |value: i128| Value::from_int(ty, value as i64);
        Expr::constant(match (self, ty.is_float()) {
            (BinaryOp::Mul(_), _) => integer(1),
            (BinaryOp::Min, true) => float(f64::INFINITY),
            (BinaryOp::Max, true) => float(f64::NEG_INFINITY),
            (BinaryOp::Add(_), true) => float(-0.0),
            (BinaryOp::Min, false) => integer(ty.range().1),
            (BinaryOp::Max, false) => integer(ty.range().0),
            (BinaryOp::And, false) => integer(-1),
            _ => integer(0),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl CompareOp {
    /// What holds exactly when this does not, for numbers that are not NaN.
    pub fn opposite(self) -> CompareOp {
        use CompareOp::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Lt => Ge,
            Le => Gt,
            Gt => Le,
            Ge => Lt,
        }
    }

    /// The same comparison, with its sides swapped.
    pub fn mirrored(self) -> CompareOp {
        use CompareOp::*;
        match self {
            Eq | Ne => self,
            Lt => Gt,
            Le => Ge,
            Gt => Lt,
            Ge => Le,
        }
    }
}

/// An element of an array, or one for each lane.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Access {
    pub array: ArrayId,
    /// Scalar `I64` subscripts: one for each extent, or a single offset into the whole array.
    pub index: Vec<Expr>,
    /// Whether the offset is tested against the array's length. Only a proof may clear it.
    pub checked: bool,
    pub volatile: bool,
    /// Present on exactly the vector accesses.
    pub lanes: Option<Box<Lanes>>,
}

/// Where the lanes of a vector access lie.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Lanes {
    /// Elements from one lane to the next, a scalar `I64`; `index` then names lane 0. In a load
    /// it may instead be an integer vector: each lane's distance from `index`.
    pub stride: Expr,
    /// A `Bool` vector. A lane that is off touches no memory, and loads zero.
    pub mask: Option<Expr>,
}

impl Access {
    /// A scalar access that is tested against the array's length.
    pub fn checked(array: ArrayId, index: Vec<Expr>) -> Access {
        Access { array, index, checked: true, volatile: false, lanes: None }
    }

    /// A scalar access that the caller has proved to be in bounds.
    pub fn proved(array: ArrayId, index: Vec<Expr>) -> Access {
        Access { checked: false, ..Access::checked(array, index) }
    }

    /// The subscripts, then the stride and the mask.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let lanes = self.lanes.iter().flat_map(|l| std::iter::once(&l.stride).chain(&l.mask));
        self.index.iter().chain(lanes)
    }

    /// This access with `f` applied to each of its operands, in their order.
    pub fn map_operands(&self, mut f: impl FnMut(&Expr) -> Expr) -> Access {
        let index = self.index.iter().map(&mut f).collect();
        let lanes = self.lanes.as_ref().map(|lanes| {
            Box::new(Lanes { stride: f(&lanes.stride), mask: lanes.mask.as_ref().map(&mut f) })
        });
        Access { index, lanes, ..*self }
    }
}

impl ExprKind {
    fn for_each_operand<'a>(&'a self, mut f: impl FnMut(&'a Expr)) {
        use ExprKind::*;
        match self {
            Const(_) | Var(_) | Length(_) | Address(_) | LaneIndex => {}
            Load(access) => access.operands().for_each(f),
            Unary(_, a) | Cast(a) | Bitcast(a) | Splat(a) | Extract(a, _) | Any(a) => f(a),
            Binary(_, a, b) | Compare(_, a, b) | Shuffle(a, b, _) | Packed(_, a, b) => {
                [a, b].into_iter().for_each(f)
            }
            Select(c, a, b) => [c, a, b].into_iter().for_each(f),
            Math(_, arguments) => arguments.iter().for_each(f),
        }
    }
}

impl Expr {
    pub(crate) fn new(ty: Type, lanes: u8, kind: ExprKind) -> Expr {
        let (mut depth, mut size) = (0, 1u32);
        kind.for_each_operand(|operand| {
            depth = operand.0.depth.max(depth);
            size = size.saturating_add(operand.0.size);
        });
        Expr(Arc::new(Node { ty, lanes, depth: depth.saturating_add(1), size, kind }))
    }

    /// The number of nodes on the longest path down from this one.
    pub(crate) fn depth(&self) -> usize {
        self.0.depth.into()
    }

    /// The number of nodes, counting a shared one each time that it is used.
    pub(crate) fn size(&self) -> usize {
        self.0.size as usize
    }

    /// The type of the result.
    pub fn ty(&self) -> Type {
        self.0.ty
    }

    /// 1 for a scalar.
    pub(crate) fn lanes(&self) -> u8 {
        self.0.lanes
    }

    pub(crate) fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    pub(crate) fn constant(value: Value) -> Expr {
        Expr::new(value.ty(), 1, ExprKind::Const(value))
    }

    /// An `I64` constant.
    pub(crate) fn int(value: i64) -> Expr {
        Expr::constant(Value::from_int(Type::I64, value))
    }

    pub(crate) fn bool(value: bool) -> Expr {
        Expr::constant(Value::from_int(Type::Bool, i64::from(value)))
    }

    /// A loop's counter, or any other scalar `I64` variable.
    pub(crate) fn counter(var: VarId) -> Expr {
        Expr::new(Type::I64, 1, ExprKind::Var(var))
    }

    pub(crate) fn unary(op: UnaryOp, a: Expr) -> Expr {
        Expr::new(a.ty(), a.lanes(), ExprKind::Unary(op, a))
    }

    pub(crate) fn binary(op: BinaryOp, a: Expr, b: Expr) -> Expr {
        Expr::new(a.ty(), a.lanes(), ExprKind::Binary(op, a, b))
    }

    pub(crate) fn compare(op: CompareOp, a: Expr, b: Expr) -> Expr {
        Expr::new(Type::Bool, a.lanes(), ExprKind::Compare(op, a, b))
    }

    pub(crate) fn choose(condition: Expr, a: Expr, b: Expr) -> Expr {
        Expr::new(a.ty(), a.lanes(), ExprKind::Select(condition, a, b))
    }

    pub(crate) fn in_any_lane(self) -> Expr {
        Expr::new(Type::Bool, 1, ExprKind::Any(self))
    }

    /// This value converted to `ty` as by Rust's `as`; to `Bool`, whether it is not zero.
    pub fn cast(self, ty: Type) -> Expr {
        if self.ty() == ty { self } else { Expr::new(ty, self.lanes(), ExprKind::Cast(self)) }
    }

    /// The conditions of which it is the conjunction, in the order of their evaluation.
    pub(crate) fn conjuncts(&self) -> Vec<Expr> {
        match self.kind() {
            ExprKind::Binary(BinaryOp::And, a, b) => [a.conjuncts(), b.conjuncts()].concat(),
            _ => vec![self.clone()],
        }
    }

    /// The value of an integer or `Bool` constant that fits `i64`.
    pub(crate) fn as_int(&self) -> Option<i64> {
        match self.kind() {
            ExprKind::Const(value) => value.as_integer()?.try_into().ok(),
            _ => None,
        }
    }

    /// Calls `f` on each direct operand, from left to right.
    pub(crate) fn for_each_operand<'a>(&'a self, f: impl FnMut(&'a Expr)) {
        self.kind().for_each_operand(f);
    }

    /// This node with `f` applied to each direct operand, from left to right.
    pub(crate) fn map_operands(&self, mut f: impl FnMut(&Expr) -> Expr) -> Expr {
        use ExprKind::*;
        let kind = match self.kind() {
            Const(_) | Var(_) | Length(_) | Address(_) | LaneIndex => return self.clone(),
            Load(access) => Load(access.map_operands(f)),
            Unary(op, a) => Unary(*op, f(a)),
            Binary(op, a, b) => Binary(*op, f(a), f(b)),
            Compare(op, a, b) => Compare(*op, f(a), f(b)),
            Select(c, a, b) => Select(f(c), f(a), f(b)),
            Cast(a) => Cast(f(a)),
            Bitcast(a) => Bitcast(f(a)),
            Math(function, arguments) => Math(*function, arguments.iter().map(f).collect()),
            Splat(a) => Splat(f(a)),
            Shuffle(a, b, picks) => Shuffle(f(a), f(b), picks.clone()),
            Extract(a, lane) => Extract(f(a), *lane),
            Any(a) => Any(f(a)),
            Packed(op, a, b) => Packed(*op, f(a), f(b)),
        };
        Expr::new(self.ty(), self.lanes(), kind)
    }

    /// Calls `f` on every node, operands first.
    pub(crate) fn visit<'a>(&'a self, f: &mut impl FnMut(&'a Expr)) {
        self.for_each_operand(|operand| operand.visit(f));
        f(self);
    }

    /// Replaces each outermost node for which `f` gives a replacement.
    pub(crate) fn rewrite(&self, f: &mut impl FnMut(&Expr) -> Option<Expr>) -> Expr {
        f(self).unwrap_or_else(|| self.map_operands(|operand| operand.rewrite(f)))
    }

    /// Replaces each variable for which there is a `value`.
    pub(crate) fn with_values(&self, value: &impl Fn(VarId) -> Option<Expr>) -> Expr {
        self.rewrite(&mut |node| match node.kind() {
            ExprKind::Var(var) => value(*var),
            _ => None,
        })
    }

    /// Whether `test` holds for some node.
    pub(crate) fn any(&self, test: &mut impl FnMut(&Expr) -> bool) -> bool {
        let mut found = test(self);
        self.for_each_operand(|operand| found = found || operand.any(test));
        found
    }

    /// Whether the argument `array` is not null.
    pub(crate) fn is_given(array: ArrayId) -> Expr {
        Expr::new(Type::I64, 1, ExprKind::Address(array)).cast(Type::Bool)
    }

    pub(crate) fn uses(&self, var: VarId) -> bool {
        self.any(&mut |node| matches!(*node.kind(), ExprKind::Var(own) if own == var))
    }
}
