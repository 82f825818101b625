//! Floats of 16 bits. They are stored as their bits, and computed with as `float`s.

use super::arithmetic::{compare, convert, folded, logical, number, reinterpret, select};
use super::{Lowering, Operand};
use crate::frontend::c::syntax::Half;
use crate::ir::{BinaryOp, CompareOp, Expr, Overflow, Type, UnaryOp};

const ADD: BinaryOp = BinaryOp::Add(Overflow::Wraps);
/// How much more a `float` biases its exponent, in that field's place.
const REBIAS: i64 = (127 - 15) << 23;
const INFINITY: i64 = 0xff << 23;

fn with(op: BinaryOp, a: &Expr, b: i64) -> Expr {
    join(op, a.clone(), number(a.ty(), b))
}

fn join(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    folded(Expr::binary(op, a, b))
}

fn below(a: &Expr, b: i64) -> Expr {
    compare(CompareOp::Lt, a.clone(), number(a.ty(), b))
}

impl Operand {
    pub(super) fn widened(self) -> Operand {
        match self {
            Operand::Half(kind, bits) => Operand::Number(widen(kind, bits)),
            other => other,
        }
    }
}

pub(super) fn widen(kind: Half, bits: Expr) -> Expr {
    let bits = convert(bits, Type::I32);
    if kind == Half::Brain {
        return reinterpret(with(BinaryOp::Shl, &bits, 16), Type::F32);
    }
    let magnitude = with(BinaryOp::And, &bits, 0x7fff);
    let subnormal = join(
        BinaryOp::Mul(Overflow::Wraps),
        convert(magnitude.clone(), Type::F32),
        Expr::constant(2f32.powi(-24).into()),
    );
    // The greatest exponent, of infinities and NaNs, stays the greatest.
    let rebias =
        select(below(&magnitude, 0x7c00), number(Type::I32, REBIAS), number(Type::I32, 2 * REBIAS));
    let normal = join(ADD, with(BinaryOp::Shl, &magnitude, 13), rebias);
    let unsigned = select(below(&magnitude, 0x400), reinterpret(subnormal, Type::I32), normal);
    reinterpret(
        join(BinaryOp::Or, unsigned, with(BinaryOp::Shl, &with(BinaryOp::And, &bits, 0x8000), 16)),
        Type::F32,
    )
}

impl Lowering<'_, '_> {
    /// The bits of the nearest half, with ties to even.
    pub(super) fn narrow(&mut self, kind: Half, value: Expr) -> Expr {
        let bits = self.single_bits(value);
        let bits = self.spill("bits", bits);
        let magnitude = with(BinaryOp::And, &bits, 0x7fff_ffff);
        let dropped = if kind == Half::Brain { 16 } else { 13 };
        let kept = with(BinaryOp::Shr, &magnitude, dropped);
        let carry = with(ADD, &with(BinaryOp::And, &kept, 1), (1 << (dropped - 1)) - 1);
        let rounded = join(ADD, magnitude.clone(), carry);
        let is_number = below(&magnitude, INFINITY + 1);
        let unsigned = if kind == Half::Brain {
            select(
                is_number,
                with(BinaryOp::Shr, &rounded, dropped),
                with(BinaryOp::Or, &kept, 0x40),
            )
        } else {
            // In a sum with one half, the last bit of a `float` is that of a subnormal.
            let shifted =
                join(ADD, reinterpret(magnitude.clone(), Type::F32), Expr::constant(0.5f32.into()));
            let subnormal = with(ADD, &reinterpret(shifted, Type::I32), -(126 << 23));
            let normal = with(BinaryOp::Shr, &with(ADD, &rounded, -REBIAS), dropped);
            let special = select(
                is_number,
                number(Type::I32, 0x7c00),
                with(BinaryOp::Or, &with(BinaryOp::And, &kept, 0x3ff), 0x7e00),
            );
            select(
                below(&magnitude, 113 << 23),
                subnormal,
                select(below(&magnitude, 143 << 23), normal, special),
            )
        };
        convert(
            join(
                BinaryOp::Or,
                unsigned,
                with(BinaryOp::And, &with(BinaryOp::Shr, &bits, 16), 0x8000),
            ),
            Type::U16,
        )
    }

    /// A `float` that rounds as `value` does. An inexact one is made odd, so that it is no tie.
    fn single_bits(&mut self, value: Expr) -> Expr {
        if value.ty() == Type::F32 || value.ty().bytes() <= 2 {
            return reinterpret(convert(value, Type::F32), Type::I32);
        }
        let exact = self.spill("exact", convert(value, Type::F64));
        let near = convert(exact.clone(), Type::F32);
        let [size, exact_size] =
            [convert(near.clone(), Type::F64), exact].map(|e| folded(Expr::unary(UnaryOp::Abs, e)));
        let [is_over, is_under] =
            [CompareOp::Gt, CompareOp::Lt].map(|op| compare(op, size.clone(), exact_size.clone()));
        let truncated = join(
            BinaryOp::Sub(Overflow::Wraps),
            reinterpret(near, Type::I32),
            convert(is_over.clone(), Type::I32),
        );
        join(BinaryOp::Or, truncated, convert(logical(BinaryOp::Or, is_over, is_under), Type::I32))
    }
}
