//! Counts of the bits of any integer, in terms of the two that the IR has.

use super::{BinaryOp, Expr, Overflow, Type, UnaryOp, Value};

impl Expr {
    fn less_by(self, amount: u32) -> Expr {
        let amount = Expr::constant(Value::from_int(self.ty(), amount.into()));
        Expr::binary(BinaryOp::Sub(Overflow::Wraps), self, amount)
    }

    fn unsigned(self) -> Expr {
        let ty = self.ty().unsigned();
        self.cast(ty)
    }

    /// As a `U32`, like the counts below.
    pub(crate) fn count_ones(self) -> Expr {
        Expr::unary(UnaryOp::CountOnes, self.unsigned()).cast(Type::U32)
    }

    /// For 0 it is the width.
    pub(crate) fn leading_zeros(self) -> Expr {
        let count = |x: Expr| Expr::unary(UnaryOp::LeadingZeros, x).cast(Type::U32);
        match self.ty().bits() {
            32.. => count(self.unsigned()),
            bits => count(self.unsigned().cast(Type::U32)).less_by(32 - bits),
        }
    }

    /// For 0 it is the width.
    pub(crate) fn trailing_zeros(self) -> Expr {
        let x = self.unsigned();
        let zeros = Expr::unary(UnaryOp::Not, x.clone());
        Expr::binary(BinaryOp::And, zeros, x.less_by(1)).count_ones()
    }
}
