//! Arithmetic on scalar `I64` bounds and subscripts, with constants folded.

use super::{BinaryOp, CompareOp, Expr, Overflow};

impl Expr {
    pub(crate) fn plus(&self, other: &Expr) -> Expr {
        match (self.as_int(), other.as_int()) {
            (Some(a), Some(b)) => Expr::int(a.wrapping_add(b)),
            (Some(0), _) => other.clone(),
            (_, Some(0)) => self.clone(),
            _ => Expr::binary(BinaryOp::Add(Overflow::Absent), self.clone(), other.clone()),
        }
    }

    pub(crate) fn minus(&self, other: &Expr) -> Expr {
        match (self.as_int(), other.as_int()) {
            (Some(a), Some(b)) => Expr::int(a.wrapping_sub(b)),
            (_, Some(0)) => self.clone(),
            _ => Expr::binary(BinaryOp::Sub(Overflow::Absent), self.clone(), other.clone()),
        }
    }

    pub(crate) fn times(&self, other: &Expr) -> Expr {
        match (self.as_int(), other.as_int()) {
            (Some(a), Some(b)) => Expr::int(a.wrapping_mul(b)),
            (Some(1), _) => other.clone(),
            (_, Some(1)) => self.clone(),
            _ => Expr::binary(BinaryOp::Mul(Overflow::Absent), self.clone(), other.clone()),
        }
    }

    /// The quotient rounded down, for a positive `divisor`.
    pub(crate) fn floor_div(&self, divisor: i64) -> Expr {
        match self.as_int() {
            Some(value) => Expr::int(value.div_euclid(divisor)),
            None if divisor == 1 => self.clone(),
            None => Expr::binary(BinaryOp::FloorDiv, self.clone(), Expr::int(divisor)),
        }
    }

    pub(crate) fn least(&self, other: &Expr) -> Expr {
        match (self.as_int(), other.as_int()) {
            (Some(a), Some(b)) => Expr::int(a.min(b)),
            _ if self == other => self.clone(),
            _ => Expr::binary(BinaryOp::Min, self.clone(), other.clone()),
        }
    }

    pub(crate) fn greatest(&self, other: &Expr) -> Expr {
        match (self.as_int(), other.as_int()) {
            (Some(a), Some(b)) => Expr::int(a.max(b)),
            _ if self == other => self.clone(),
            _ => Expr::binary(BinaryOp::Max, self.clone(), other.clone()),
        }
    }

    pub(crate) fn at_most(&self, other: &Expr) -> Expr {
        match (self.as_int(), other.as_int()) {
            (Some(a), Some(b)) => Expr::bool(a <= b),
            _ => Expr::compare(CompareOp::Le, self.clone(), other.clone()),
        }
    }

    /// The conjunction of scalar conditions, tested from left to right.
    pub(crate) fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
        let open = conditions.into_iter().filter(|condition| condition.as_int() != Some(1));
        open.reduce(|a, b| Expr::binary(BinaryOp::And, a, b)).unwrap_or_else(|| Expr::bool(true))
    }
}
