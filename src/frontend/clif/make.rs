//! Making expressions, without the casts and negations that Cranelift's types would leave behind.

use crate::ir::{
    BinaryOp, CompareOp, Expr, ExprKind, Overflow, Span, Stmt, StmtKind, Type, UnaryOp, Value, eval,
};

pub const ADD: BinaryOp = BinaryOp::Add(Overflow::Wraps);
pub const SUB: BinaryOp = BinaryOp::Sub(Overflow::Wraps);
pub const MUL: BinaryOp = BinaryOp::Mul(Overflow::Wraps);

pub fn number(ty: Type, value: i64) -> Expr {
    Expr::constant(Value::from_int(ty, value))
}

fn folded(e: Expr) -> Expr {
    let mut is_constant = !e.ty().is_float();
    e.for_each_operand(|operand| is_constant &= matches!(operand.kind(), ExprKind::Const(_)));
    is_constant.then(|| eval::expr(&e, &|_| None)).flatten().map_or(e, Expr::constant)
}

pub fn binary(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    match (op, a.as_int(), b.as_int()) {
        (ADD, Some(0), _) | (MUL, Some(1), _) | (MUL, _, Some(0)) => b,
        (ADD | SUB, _, Some(0)) | (MUL, _, Some(1)) | (MUL, Some(0), _) => a,
        _ => folded(Expr::binary(op, a, b)),
    }
}

pub fn cast(e: Expr, ty: Type) -> Expr {
    match e.kind() {
        _ if e.ty() == ty => e,
        ExprKind::Cast(from) if e.ty().is_integer() && !from.ty().is_float() => {
            let (inner, outer) = (from.ty().range(), e.ty().range());
            let keeps_value = outer.0 <= inner.0 && inner.1 <= outer.1;
            let narrows = ty.is_integer() && ty.bits() <= e.ty().bits();
            if keeps_value || narrows { cast(from.clone(), ty) } else { e.cast(ty) }
        }
        _ => folded(e.cast(ty)),
    }
}

/// The same bits in another type of the same size.
pub fn reinterpret(e: Expr, ty: Type) -> Expr {
    match e.ty().is_float() == ty.is_float() {
        true => cast(e, ty),
        false => match e.kind() {
            ExprKind::Const(value) => Expr::constant(Value::from_bits(ty, value.bits())),
            _ => Expr::new(ty, 1, ExprKind::Bitcast(e)),
        },
    }
}

pub fn unsigned(e: Expr) -> Expr {
    let ty = e.ty().unsigned();
    cast(e, ty)
}

/// Whether an integer is not zero.
pub fn truth(e: Expr) -> Expr {
    as_truth(&e).unwrap_or_else(|| {
        let zero = number(e.ty(), 0);
        folded(Expr::compare(CompareOp::Ne, e, zero))
    })
}

/// The condition that an integer stands for, if it is plainly 0 or 1.
pub fn as_truth(e: &Expr) -> Option<Expr> {
    match e.kind() {
        _ if e.ty() == Type::Bool => Some(e.clone()),
        ExprKind::Cast(from) if e.ty().is_integer() && from.ty() == Type::Bool => {
            Some(from.clone())
        }
        _ => e.as_int().filter(|&n| n == 0 || n == 1).map(|n| Expr::bool(n == 1)),
    }
}

pub fn compare(op: CompareOp, a: Expr, b: Expr) -> Expr {
    match (op, as_truth(&a), b.as_int()) {
        (CompareOp::Ne, Some(holds), Some(0)) | (CompareOp::Eq, Some(holds), Some(1)) => holds,
        (CompareOp::Eq, Some(holds), Some(0)) | (CompareOp::Ne, Some(holds), Some(1)) => not(holds),
        _ => folded(Expr::compare(op, a, b)),
    }
}

pub fn not(condition: Expr) -> Expr {
    use CompareOp::*;
    match condition.kind() {
        ExprKind::Unary(UnaryOp::Not, inner) => inner.clone(),
        ExprKind::Compare(op, a, b) if !a.ty().is_float() => {
            let pairs = [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Le, Gt), (Gt, Le)];
            let opposite = pairs.into_iter().find(|pair| pair.0 == *op).map_or(*op, |pair| pair.1);
            Expr::compare(opposite, a.clone(), b.clone())
        }
        _ => folded(Expr::unary(UnaryOp::Not, condition)),
    }
}

/// Leaves the section to the host's own code if `condition` holds.
pub fn give_up_if(condition: Expr, span: Span) -> Stmt {
    Stmt::new(StmtKind::If(condition, vec![give_up(span)], Vec::new()), span)
}

pub fn give_up(span: Span) -> Stmt {
    Stmt::new(StmtKind::Return(Some(Expr::bool(false))), span)
}

pub fn gives_up(stmts: &[Stmt]) -> bool {
    matches!(stmts, [only] if matches!(only.kind, StmtKind::Return(_)))
}
