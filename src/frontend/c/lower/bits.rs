//! gcc's built-in functions on the bits of an integer.

use super::Lowering;
use super::arithmetic::{compare, convert, folded, number, select};
use crate::frontend::c::error::Result;
use crate::frontend::c::syntax::Call;
use crate::ir::{BinaryOp, CompareOp, Expr, Overflow, Span, Type, eval};

const ADD: BinaryOp = BinaryOp::Add(Overflow::Wraps);

fn join(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    folded(Expr::binary(op, a, b))
}

/// `x op constant`, where the constant is cut to the type of `x`.
fn with(op: BinaryOp, x: &Expr, constant: u64) -> Expr {
    join(op, x.clone(), number(x.ty(), constant as i64))
}

/// Ones in the low half of each group of `2 * width` bits.
fn low_halves(width: u64) -> u64 {
    u64::MAX / ((1 << width) + 1)
}

impl<'a> Lowering<'a, '_> {
    /// `None` for any other name.
    pub(super) fn bit_call(&mut self, call: &Call<'a>, span: Span) -> Result<Option<Expr>> {
        let Some(name) = call.name.strip_prefix("__builtin_") else { return Ok(None) };
        let stem = name.trim_end_matches('l');
        let (stem, ty) = match name {
            "bswap16" => ("bswap", Type::U16),
            "bswap32" => ("bswap", Type::U32),
            "bswap64" => ("bswap", Type::U64),
            _ if !matches!(stem, "popcount" | "parity" | "clz" | "ctz" | "ffs")
                || name.len() > stem.len() + 2 =>
            {
                return Ok(None);
            }
            _ => (stem, if stem == name { Type::U32 } else { Type::U64 }),
        };
        let argument = self.numbers(call, 1, Some(ty), span)?.remove(0);
        let mut x = self.spill("bits", argument);
        let int = |count: Expr| {
            convert(eval::expr(&count, &|_| None).map_or(count, Expr::constant), Type::I32)
        };
        Ok(Some(match stem {
            "popcount" => int(x.count_ones()),
            "parity" => with(BinaryOp::And, &int(x.count_ones()), 1),
            "clz" => int(x.leading_zeros()),
            "ctz" => int(x.trailing_zeros()),
            "ffs" => {
                let position = with(ADD, &int(x.clone().trailing_zeros()), 1);
                select(compare(CompareOp::Eq, x, number(ty, 0)), number(Type::I32, 0), position)
            }
            _ => {
                for width in [8, 16, 32].into_iter().filter(|width| *width < ty.bits().into()) {
                    let up =
                        with(BinaryOp::Shl, &with(BinaryOp::And, &x, low_halves(width)), width);
                    let down =
                        with(BinaryOp::And, &with(BinaryOp::Shr, &x, width), low_halves(width));
                    x = self.spill("bits", join(BinaryOp::Or, up, down));
                }
                x
            }
        }))
    }
}
