//! gcc's built-in functions on the bits of an integer, as arithmetic that vectors have too.

use super::Lowering;
use super::arithmetic::{compare, convert, folded, number, select};
use crate::frontend::c::error::Result;
use crate::frontend::c::syntax::Call;
use crate::ir::{BinaryOp, CompareOp, Expr, Overflow, Span, Type, UnaryOp};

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
        let inverted = |x: &Expr| folded(Expr::unary(UnaryOp::Not, x.clone()));
        let widths = |first: u64| {
            std::iter::successors(Some(first), |width| Some(2 * width))
                .take_while(move |width| *width < ty.bits().into())
        };
        let below_lowest = join(BinaryOp::And, inverted(&x), with(ADD, &x, u64::MAX));
        Ok(Some(match stem {
            "popcount" => self.count_ones(x),
            "parity" => with(BinaryOp::And, &self.count_ones(x), 1),
            "ctz" => self.count_ones(below_lowest),
            "ffs" => {
                let position = with(ADD, &self.count_ones(below_lowest), 1);
                select(compare(CompareOp::Eq, x, number(ty, 0)), number(Type::I32, 0), position)
            }
            "clz" => {
                for width in widths(1) {
                    x = self.spill("bits", join(BinaryOp::Or, with(BinaryOp::Shr, &x, width), x));
                }
                self.count_ones(inverted(&x))
            }
            _ => {
                for width in widths(8) {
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

    /// Sums the bits in ever wider groups.
    fn count_ones(&mut self, mut x: Expr) -> Expr {
        let masked = |x: &Expr, width| with(BinaryOp::And, x, low_halves(width));
        let down = |x: &Expr, width| with(BinaryOp::Shr, x, width);
        x = self.spill(
            "ones",
            join(BinaryOp::Sub(Overflow::Wraps), x.clone(), masked(&down(&x, 1), 1)),
        );
        x = self.spill("ones", join(ADD, masked(&x, 2), masked(&down(&x, 2), 2)));
        x = masked(&join(ADD, x.clone(), down(&x, 4)), 4);
        if x.ty() == Type::U64 {
            x = self.spill("ones", x);
            x = convert(join(ADD, x.clone(), down(&x, 32)), Type::U32);
        }
        convert(down(&with(BinaryOp::Mul(Overflow::Wraps), &x, 0x0101_0101), 24), Type::I32)
    }
}
