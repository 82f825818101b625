//! Floating-point operations, and how `strict` keeps a driver from rewriting them.
//!
//! WGSL lets a driver regroup, fuse, and assume that there is no NaN, infinity or negative zero. It
//! has no way to forbid that, but each such rewrite needs to know something about an operand. So
//! under `strict` every operand is *opaque*: an integer is first added to its bits. That integer is
//! zero, but it comes from a writable buffer, which no compiler can read; a uniform would not do,
//! since drivers specialise shaders on those. Left and right operands get different zeros, and an
//! addition, unlike an exclusive or, does not cancel when it is repeated. All that a driver can
//! then do with `a + b` is to add.
//!
//! Comparisons, negation and `fabs` work on the bits, so they do not depend on the device at all.

use super::Printer;
use super::expr::{Text, call, known};
use crate::ir::{BinaryOp, CompareOp, Expr, FloatMode, MathFn, Type, UnaryOp, Value};

/// The functions that give the platform's bits under `strict`.
const EXACT: &[MathFn] = {
    use MathFn::*;
    &[
        Floor, Ceil, Trunc, Round, Rint, Logb, Fmod, Remainder, Fdim, Nextafter, Fmin, Fmax,
        Copysign, Fma,
    ]
};

impl Printer<'_> {
    fn is_strict(&self) -> bool {
        self.module.float == FloatMode::Strict
    }

    fn on_operands(&mut self, stem: &str, a: &Expr, b: &Expr) -> Text {
        let operands = [self.expr(a), self.expr(b)];
        self.helper(stem, a.ty(), operands)
    }

    /// The operand of a conversion or of a maths function.
    pub(super) fn float_operand(&mut self, e: &Expr) -> Text {
        let text = self.expr(e);
        // The library is right for constants, and `pow(x, 2)` should become a product.
        if self.is_strict() && known(e).is_none() {
            self.helper("opaque", e.ty(), [text])
        } else {
            text
        }
    }

    pub(super) fn float_unary(&mut self, op: UnaryOp, a: &Expr) -> Text {
        let operand = self.expr(a);
        match (op, self.is_strict()) {
            (UnaryOp::Neg, true) => self.helper("strict_neg", a.ty(), [operand]),
            (UnaryOp::Neg, false) => operand.prefixed("-"),
            (UnaryOp::Abs, true) => self.helper("strict_abs", a.ty(), [operand]),
            (UnaryOp::Abs, false) => call("abs", [operand]),
            _ => unreachable!("the verifier admits no other operation on a float"),
        }
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Text {
        use BinaryOp::*;
        let is_zero = |e| known(e).and_then(Value::as_float) == Some(0.0);
        // `relaxed` may not assume that values are finite, as a driver does to fold these.
        let is_strict = self.is_strict()
            || match op {
                Sub(_) | Div => a == b,
                Mul(_) => is_zero(a) || is_zero(b),
                _ => false,
            };
        self.module.is_exact &= op != Div;
        let (stem, operator) = match op {
            Add(_) => ("add", Some("+")),
            Sub(_) => ("sub", Some("-")),
            Mul(_) => ("mul", Some("*")),
            Div => ("div", Some("/")),
            Min => ("lesser", None),
            Max => ("greater", None),
            And => return self.on_bits("&", a, b),
            Or => return self.on_bits("|", a, b),
            Xor => return self.on_bits("^", a, b),
            _ => unreachable!("the verifier admits no other operator on floats"),
        };
        match operator {
            _ if is_strict => self.on_operands(&format!("strict_{stem}"), a, b),
            Some(operator) => self.expr(a).infix(operator, self.expr(b)),
            None => self.on_operands(stem, a, b),
        }
    }

    fn on_bits(&mut self, operator: &str, a: &Expr, b: &Expr) -> Text {
        let ty = a.ty();
        let word = self.module.use_type(if ty == Type::F32 { Type::U32 } else { Type::U64 });
        let [a, b] = [a, b].map(|x| call(format_args!("bitcast<{word}>"), [self.float_operand(x)]));
        call(format_args!("bitcast<{ty}>"), [a.infix(operator, b)])
    }

    pub(super) fn float_compare(&mut self, op: CompareOp, a: &Expr, b: &Expr) -> Text {
        let (stem, operator, a, b) = match op {
            // A driver's own `!=` may be false for a NaN.
            CompareOp::Ne => return self.float_compare(CompareOp::Eq, a, b).prefixed("!"),
            CompareOp::Eq => ("strict_equal", "==", a, b),
            CompareOp::Lt => ("strict_less", "<", a, b),
            CompareOp::Le => ("strict_at_most", "<=", a, b),
            CompareOp::Gt => ("strict_less", "<", b, a),
            CompareOp::Ge => ("strict_at_most", "<=", b, a),
        };
        // A value is compared with itself only to test for NaN.
        if self.is_strict() || a == b {
            self.on_operands(stem, a, b)
        } else {
            self.expr(a).infix(operator, self.expr(b))
        }
    }

    pub(super) fn math(&mut self, function: MathFn, arguments: &[Expr]) -> Text {
        use MathFn::*;
        let (ty, name, is_strict) = (arguments[0].ty(), function.name(), self.is_strict());
        self.module.is_exact &= EXACT.contains(&function);
        let arguments: Vec<Text> = arguments.iter().map(|a| self.float_operand(a)).collect();
        match function {
            Fmin | Fmax | Fma if is_strict => self.helper(&format!("strict_{name}"), ty, arguments),
            Sqrt | Floor | Ceil | Fma => call(name, arguments),
            // Quicker than the library's, and less accurate.
            Exp | Exp2 if ty == Type::F32 && !is_strict => call(name, arguments),
            _ => self.helper(name, ty, arguments),
        }
    }
}
