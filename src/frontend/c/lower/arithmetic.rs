//! C's conversions and operators on numbers, with constants folded.

use crate::frontend::c::error::{Result, malformed};
use crate::ir::{BinaryOp, CompareOp, Expr, ExprKind, Overflow, Span, Type, UnaryOp, Value, eval};

pub(super) fn constant(e: &Expr) -> Option<Value> {
    match e.kind() {
        ExprKind::Const(value) => Some(*value),
        _ => None,
    }
}

pub(super) fn number(ty: Type, value: i64) -> Expr {
    Expr::constant(Value::from_int(ty, value))
}

/// `e`, or its value if all its operands are constants and it does not trap.
pub(super) fn folded(e: Expr) -> Expr {
    let mut known = true;
    e.for_each_operand(|operand| known &= constant(operand).is_some());
    known.then(|| eval::expr(&e, &|_| None)).flatten().map_or(e, Expr::constant)
}

pub(super) fn convert(e: Expr, ty: Type) -> Expr {
    match e.kind() {
        _ if e.ty() == ty => e,
        // A conversion that kept every value does not change what the next one gives.
        ExprKind::Cast(inner) if keeps_values(inner.ty(), e.ty()) => convert(inner.clone(), ty),
        ExprKind::Cast(inner)
            if inner.ty().is_integer()
                && [e.ty(), ty].iter().all(|ty| matches!(ty, Type::I64 | Type::U64)) =>
        {
            convert(inner.clone(), ty)
        }
        _ if ty == Type::Bool => compare(CompareOp::Ne, e.clone(), number(e.ty(), 0)),
        _ => folded(e.cast(ty)),
    }
}

fn keeps_values(from: Type, to: Type) -> bool {
    !from.is_float()
        && !to.is_float()
        && to.range().0 <= from.range().0
        && from.range().1 <= to.range().1
}

pub(super) fn promoted(ty: Type) -> Type {
    if ty.bytes() < 4 { Type::I32 } else { ty }
}

/// The usual arithmetic conversions.
pub(super) fn common(a: Type, b: Type) -> Type {
    let rank = |ty: &Type| (ty.is_float(), ty.bytes(), !ty.is_signed());
    std::cmp::max_by_key(promoted(a), promoted(b), rank)
}

pub(super) fn compare(op: CompareOp, a: Expr, b: Expr) -> Expr {
    let ty = common(a.ty(), b.ty());
    folded(Expr::compare(op, convert(a, ty), convert(b, ty)))
}

/// The opposite of a `Bool`.
pub(super) fn not(e: Expr) -> Expr {
    use CompareOp::*;
    match e.kind() {
        ExprKind::Unary(UnaryOp::Not, inner) => inner.clone(),
        ExprKind::Compare(op, a, b) if !a.ty().is_float() || matches!(op, Eq | Ne) => {
            Expr::compare(op.opposite(), a.clone(), b.clone())
        }
        _ => folded(Expr::unary(UnaryOp::Not, e)),
    }
}

/// `&&` or `||` on `Bool`s.
pub(super) fn logical(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    let neutral = i64::from(op == BinaryOp::And);
    match (a.as_int(), b.as_int()) {
        (Some(left), _) if left == neutral => b,
        (Some(_), _) => a,
        (_, Some(right)) if right == neutral => a,
        (_, Some(_)) if a.is_plain() => b,
        _ => Expr::binary(op, a, b),
    }
}

pub(super) fn select(condition: Expr, a: Expr, b: Expr) -> Expr {
    match condition.as_int() {
        Some(0) => b,
        Some(_) => a,
        None if a == b && condition.is_plain() => a,
        None => {
            // In a minimum each operand stands once, so nested ones do not double at each level.
            let is_volatile =
                |node: &Expr| matches!(node.kind(), ExprKind::Load(at) if at.volatile);
            let choice = Expr::choose(condition, a, b);
            choice.as_extremum(|x, y| x == y && !x.any(&mut { is_volatile })).unwrap_or(choice)
        }
    }
}

pub(super) fn binary(op: BinaryOp, a: Expr, b: Expr, span: Span) -> Result<Expr> {
    use BinaryOp::*;
    if (a.ty().is_float() || b.ty().is_float()) && !matches!(op, Add(_) | Sub(_) | Mul(_) | Div) {
        return malformed(span, "this operator takes only integers");
    }
    let ty = if matches!(op, Shl | Shr) { promoted(a.ty()) } else { common(a.ty(), b.ty()) };
    let (a, b) = (convert(a, ty), convert(b, ty));
    let overflow = if ty.is_signed() { Overflow::Absent } else { Overflow::Wraps };
    let op = match (op, a.as_int(), b.as_int()) {
        (Add(_) | Sub(_), _, Some(0)) | (Mul(_), _, Some(1)) => return Ok(a),
        (Add(_), Some(0), _) | (Mul(_), Some(1), _) => return Ok(b),
        (Add(_), ..) => Add(overflow),
        (Sub(_), ..) => Sub(overflow),
        (Mul(_), ..) => Mul(overflow),
        _ => op,
    };
    Ok(folded(Expr::binary(op, a, b)))
}

/// The same bits in a type of the same size.
pub(super) fn reinterpret(e: Expr, ty: Type) -> Expr {
    if e.ty().is_float() == ty.is_float() {
        return convert(e, ty);
    }
    folded(Expr::new(ty, 1, ExprKind::Bitcast(e)))
}
