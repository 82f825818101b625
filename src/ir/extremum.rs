//! Recognising a minimum or a maximum that is written as a choice.

use super::{BinaryOp, CompareOp, Expr, ExprKind, Type};

impl Expr {
    /// A choice between the two sides of its own comparison as `Min` or `Max`, if that gives the same bits.
    pub(crate) fn as_extremum(&self, are_equal: impl Fn(&Expr, &Expr) -> bool) -> Option<Expr> {
        let ExprKind::Select(test, then, otherwise) = self.kind() else {
            return None;
        };
        let ExprKind::Compare(op, a, b) = test.kind() else {
            return None;
        };
        // With floats, only a strict comparison treats NaN and zeros as `Min` and `Max` do.
        let picks_less = match op {
            CompareOp::Lt => true,
            CompareOp::Gt => false,
            CompareOp::Le | CompareOp::Ge if !self.ty().is_float() => *op == CompareOp::Le,
            _ => return None,
        };
        // C compares narrow integers as `int`, which keeps their order.
        let narrowed = |operand: &Expr| match operand.kind() {
            ExprKind::Cast(narrow) if narrow.ty() == self.ty() && self.ty().is_integer() => {
                let (wide, own) = (operand.ty(), self.ty().range());
                let keeps = wide.is_integer() && wide.range().0 <= own.0 && own.1 <= wide.range().1;
                if keeps { narrow } else { operand }.clone()
            }
            _ => operand.clone(),
        };
        let (a, b) = (narrowed(a), narrowed(b));
        let (first, second, picks_less) = if are_equal(&a, then) && are_equal(&b, otherwise) {
            (a, b, picks_less)
        } else if are_equal(&b, then) && are_equal(&a, otherwise) {
            (b, a, !picks_less)
        } else {
            return None;
        };
        let op = if picks_less { BinaryOp::Min } else { BinaryOp::Max };
        (self.ty() != Type::Bool).then(|| Expr::binary(op, first, second))
    }
}
