//! One scalar operation as Cranelift instructions. A `Bool` is an `i8` that is 0 or 1.

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, Value, types};

use crate::ir::{self, BinaryOp, CompareOp, Expr, ExprKind, MathFn, Type, UnaryOp};

pub(crate) fn type_of(ty: Type) -> clif::Type {
    match ty {
        Type::F32 => types::F32,
        Type::F64 => types::F64,
        _ => [types::I8, types::I16, types::I32, types::I64][ty.bytes().ilog2() as usize],
    }
}

pub(crate) fn constant(at: &mut FuncCursor, value: ir::Value) -> Value {
    match value.ty() {
        Type::F32 => at.ins().f32const(f32::from_bits(value.bits() as u32)),
        Type::F64 => at.ins().f64const(f64::from_bits(value.bits())),
        ty => at.ins().iconst(type_of(ty), (value.bits() & u64::MAX >> (64 - ty.bits())) as i64),
    }
}

/// The root of `e` on the values of its operands, unless no instruction computes it.
pub(crate) fn operation(at: &mut FuncCursor, e: &Expr, operands: &[Value]) -> Option<Value> {
    let ty = e.ty();
    Some(match (e.kind(), operands) {
        (ExprKind::Const(value), _) => constant(at, *value),
        (ExprKind::Unary(op, _), &[a]) => match (op, ty.is_float()) {
            (UnaryOp::Neg, true) => at.ins().fneg(a),
            (UnaryOp::Abs, true) => at.ins().fabs(a),
            (UnaryOp::Neg, _) => at.ins().ineg(a),
            (UnaryOp::Abs, _) if ty.is_signed() => at.ins().iabs(a),
            (UnaryOp::Abs, _) => a,
            (UnaryOp::Not, _) if ty == Type::Bool => at.ins().bxor_imm_u(a, 1),
            (UnaryOp::Not, _) => at.ins().bnot(a),
            (UnaryOp::CountOnes, _) => at.ins().popcnt(a),
            (UnaryOp::LeadingZeros, _) => at.ins().clz(a),
        },
        (ExprKind::Binary(op, ..), &[a, b]) => binary(at, *op, ty, a, b)?,
        (ExprKind::Compare(op, left, _), &[a, b]) => compare(at, *op, left.ty(), a, b),
        (ExprKind::Select(..), &[condition, a, b]) => at.ins().select(condition, a, b),
        (ExprKind::Cast(from), &[a]) => cast(at, from.ty(), ty, a),
        (ExprKind::Bitcast(_), &[a]) => at.ins().bitcast(type_of(ty), MemFlagsData::new(), a),
        (ExprKind::Math(MathFn::Sqrt, _), &[a]) => at.ins().sqrt(a),
        (ExprKind::Math(MathFn::Floor, _), &[a]) => at.ins().floor(a),
        (ExprKind::Math(MathFn::Ceil, _), &[a]) => at.ins().ceil(a),
        _ => return None,
    })
}

fn binary(at: &mut FuncCursor, op: BinaryOp, ty: Type, a: Value, b: Value) -> Option<Value> {
    use BinaryOp::*;
    Some(match (op, ty.is_float(), ty.is_signed()) {
        (Min | Max, ..) => {
            let wins = compare(at, if op == Min { CompareOp::Lt } else { CompareOp::Gt }, ty, a, b);
            at.ins().select(wins, a, b)
        }
        (Add(_), true, _) => at.ins().fadd(a, b),
        (Sub(_), true, _) => at.ins().fsub(a, b),
        (Mul(_), true, _) => at.ins().fmul(a, b),
        (Div, true, _) => at.ins().fdiv(a, b),
        (Add(_), ..) => at.ins().iadd(a, b),
        (Sub(_), ..) => at.ins().isub(a, b),
        (Mul(_), ..) => at.ins().imul(a, b),
        (Div, _, true) => at.ins().sdiv(a, b),
        (Div, ..) => at.ins().udiv(a, b),
        (Rem, _, true) => at.ins().srem(a, b),
        (Rem, ..) => at.ins().urem(a, b),
        (And, ..) => at.ins().band(a, b),
        (Or, ..) => at.ins().bor(a, b),
        (Xor, ..) => at.ins().bxor(a, b),
        (Shl, ..) => at.ins().ishl(a, b),
        (Shr, _, true) => at.ins().sshr(a, b),
        (Shr, ..) => at.ins().ushr(a, b),
        (FloorDiv | FloorMod, ..) => return None,
    })
}

fn compare(at: &mut FuncCursor, op: CompareOp, ty: Type, a: Value, b: Value) -> Value {
    let (floats, integers) = match op {
        CompareOp::Eq => (FloatCC::Equal, IntCC::Equal),
        CompareOp::Ne => (FloatCC::NotEqual, IntCC::NotEqual),
        CompareOp::Lt => (FloatCC::LessThan, IntCC::SignedLessThan),
        CompareOp::Le => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
        CompareOp::Gt => (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
        CompareOp::Ge => (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual),
    };
    match ty.is_float() {
        true => at.ins().fcmp(floats, a, b),
        false => at.ins().icmp(if ty.is_signed() { integers } else { integers.unsigned() }, a, b),
    }
}

fn cast(at: &mut FuncCursor, from: Type, to: Type, a: Value) -> Value {
    let target = type_of(to);
    match (from.is_float(), to.is_float()) {
        _ if to == Type::Bool => {
            let zero = constant(at, ir::Value::from_int(from, 0));
            compare(at, CompareOp::Ne, from, a, zero)
        }
        (true, true) if to == Type::F64 => at.ins().fpromote(target, a),
        (true, true) => at.ins().fdemote(target, a),
        (true, false) if to.bits() < 32 => {
            let (least, greatest) = to.range();
            let wide = at.ins().fcvt_to_sint_sat(types::I32, a);
            let [least, greatest] = [least, greatest].map(|end| constant(at, (end as i32).into()));
            let raised = at.ins().smax(wide, least);
            let clamped = at.ins().smin(raised, greatest);
            at.ins().ireduce(target, clamped)
        }
        (true, false) if to.is_signed() => at.ins().fcvt_to_sint_sat(target, a),
        (true, false) => at.ins().fcvt_to_uint_sat(target, a),
        (false, true) if from.is_signed() => at.ins().fcvt_from_sint(target, a),
        (false, true) => at.ins().fcvt_from_uint(target, a),
        _ if to.bits() == from.bits() => a,
        _ if to.bits() < from.bits() => at.ins().ireduce(target, a),
        _ if from.is_signed() => at.ins().sextend(target, a),
        _ => at.ins().uextend(target, a),
    }
}
