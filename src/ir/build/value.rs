//! Values and their operators.

use std::marker::PhantomData;
use std::ops;

use super::Builder;
use crate::ir::{BinaryOp, CompareOp, Element, Expr, ExprKind, MathFn, Overflow, UnaryOp, Value};

/// A number that the function computes.
///
/// Arithmetic on unsigned integers wraps. On signed ones it is promised not to overflow, as in C;
/// if it does, the result is unspecified but memory stays safe. Dividing an integer by zero is an
/// error from the call. A value that is never used is never computed.
#[derive(Clone, Copy)]
#[must_use = "a value that is never used is never computed"]
pub struct Val<'b, T> {
    pub(super) builder: &'b Builder,
    value: usize,
    ty: PhantomData<T>,
}

/// A [`Val`], or a Rust number as a constant.
pub trait IntoVal<'b, T> {
    /// It as a value.
    fn into_val(self, builder: &'b Builder) -> Val<'b, T>;
}

impl<'b, T: Element> IntoVal<'b, T> for T {
    fn into_val(self, builder: &'b Builder) -> Val<'b, T> {
        Val::new(builder, Expr::constant(self.into()))
    }
}

impl<'b, T: Element> IntoVal<'b, T> for Val<'b, T> {
    fn into_val(self, _: &'b Builder) -> Val<'b, T> {
        self
    }
}

/// Any element but `bool`.
pub trait Number: Element {}

/// The signed and unsigned integers.
pub trait Integer: Number {}

/// `f32` and `f64`.
pub trait Float: Number {}

/// What overflow of the ordinary operators means for `T`.
fn overflow<T: Element>() -> Overflow {
    if T::TYPE.is_signed() { Overflow::Absent } else { Overflow::Wraps }
}

macro_rules! operators {
    ($bound:ident: $($trait:ident $method:ident $op:expr;)*) => {$(
        impl<'b, T: $bound, R: IntoVal<'b, T>> ops::$trait<R> for Val<'b, T> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                self.binary($op, other)
            }
        }
    )*};
}

operators! { Number:
    Add add BinaryOp::Add(overflow::<T>());
    Sub sub BinaryOp::Sub(overflow::<T>());
    Mul mul BinaryOp::Mul(overflow::<T>());
    Div div BinaryOp::Div;
}

operators! { Integer:
    Rem rem BinaryOp::Rem;
    Shl shl BinaryOp::Shl;
    Shr shr BinaryOp::Shr;
}

// On `bool`, `&` and `|` look at their right side only if they must. On floats `finish` refuses them.
operators! { Element:
    BitAnd bitand BinaryOp::And;
    BitOr bitor BinaryOp::Or;
    BitXor bitxor BinaryOp::Xor;
}

macro_rules! numbers {
    ($kind:ident: $($rust:ty)*) => {$(
        impl Number for $rust {}
        impl $kind for $rust {}
        numbers!(@left $rust: Add add Sub sub Mul mul Div div);
    )*};
    (@left $rust:ty: $($trait:ident $method:ident)*) => {$(
        impl<'b> ops::$trait<Val<'b, $rust>> for $rust {
            type Output = Val<'b, $rust>;

            fn $method(self, other: Val<'b, $rust>) -> Val<'b, $rust> {
                ops::$trait::$method(other.builder.constant(self), other)
            }
        }
    )*};
}

numbers!(Integer: i8 i16 i32 i64 u8 u16 u32 u64);
numbers!(Float: f32 f64);

impl<T: Number> ops::Neg for Val<'_, T> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(UnaryOp::Neg)
    }
}

impl<T: Element> ops::Not for Val<'_, T> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(UnaryOp::Not)
    }
}

macro_rules! comparisons {
    ($($method:ident $op:ident $symbol:literal;)*) => {$(
        #[doc = concat!("`self ", $symbol, " other`.")]
        pub fn $method(self, other: impl IntoVal<'b, T>) -> Val<'b, bool> {
            Val::new(self.builder, Expr::compare(CompareOp::$op, self.expr(), self.builder.expr(other)))
        }
    )*};
}

impl<'b, T: Element> Val<'b, T> {
    pub(super) fn new(builder: &'b Builder, e: Expr) -> Self {
        let value = builder.with(|draft| {
            let e = draft.bounded(e);
            draft.values.push(e);
            draft.values.len() - 1
        });
        Val { builder, value, ty: PhantomData }
    }

    pub(super) fn expr(self) -> Expr {
        self.builder.with(|draft| draft.values[self.value].clone())
    }

    pub(super) fn expr_in(self, builder: &Builder) -> Expr {
        if builder.owns(self.builder) {
            self.expr()
        } else {
            Expr::constant(Value::from_int(T::TYPE, 0))
        }
    }

    fn unary(self, op: UnaryOp) -> Self {
        Val::new(self.builder, Expr::unary(op, self.expr()))
    }

    fn binary(self, op: BinaryOp, other: impl IntoVal<'b, T>) -> Self {
        Val::new(self.builder, Expr::binary(op, self.expr(), self.builder.expr(other)))
    }

    /// Converts as Rust's `as` does; to `bool`, whether it is not zero.
    pub fn cast<U: Element>(self) -> Val<'b, U> {
        Val::new(self.builder, self.expr().cast(U::TYPE))
    }

    comparisons! {
        eq Eq "==";
        ne Ne "!=";
        lt Lt "<";
        le Le "<=";
        gt Gt ">";
        ge Ge ">=";
    }
}

impl<'b> Val<'b, bool> {
    /// `then` if this holds, else `otherwise`. Reads made in the same statement are made only for
    /// the side that is picked, so this can guard a subscript.
    pub fn select<T: Element>(
        self,
        then: impl IntoVal<'b, T>,
        otherwise: impl IntoVal<'b, T>,
    ) -> Val<'b, T> {
        Val::new(
            self.builder,
            Expr::choose(self.expr(), self.builder.expr(then), self.builder.expr(otherwise)),
        )
    }
}

impl<'b, T: Number> Val<'b, T> {
    /// The absolute value.
    pub fn abs(self) -> Self {
        self.unary(UnaryOp::Abs)
    }

    /// `if self < other { self } else { other }`, for NaN too.
    pub fn min(self, other: impl IntoVal<'b, T>) -> Self {
        self.binary(BinaryOp::Min, other)
    }

    /// `if self > other { self } else { other }`, for NaN too.
    pub fn max(self, other: impl IntoVal<'b, T>) -> Self {
        self.binary(BinaryOp::Max, other)
    }

    /// The same bits as a number of another type, which must have the same size.
    pub fn bitcast<U: Number>(self) -> Val<'b, U> {
        Val::new(self.builder, Expr::new(U::TYPE, 1, ExprKind::Bitcast(self.expr())))
    }
}

impl<'b, T: Integer> Val<'b, T> {
    /// The sum, which may wrap.
    pub fn wrapping_add(self, other: impl IntoVal<'b, T>) -> Self {
        self.binary(BinaryOp::Add(Overflow::Wraps), other)
    }

    /// The difference, which may wrap.
    pub fn wrapping_sub(self, other: impl IntoVal<'b, T>) -> Self {
        self.binary(BinaryOp::Sub(Overflow::Wraps), other)
    }

    /// The product, which may wrap.
    pub fn wrapping_mul(self, other: impl IntoVal<'b, T>) -> Self {
        self.binary(BinaryOp::Mul(Overflow::Wraps), other)
    }

    /// The number of bits that are set.
    pub fn count_ones(self) -> Val<'b, u32> {
        Val::new(self.builder, self.expr().count_ones())
    }

    /// The number of zeros above the highest one; for 0, the width.
    pub fn leading_zeros(self) -> Val<'b, u32> {
        Val::new(self.builder, self.expr().leading_zeros())
    }

    /// The number of zeros below the lowest one; for 0, the width.
    pub fn trailing_zeros(self) -> Val<'b, u32> {
        Val::new(self.builder, self.expr().trailing_zeros())
    }
}

macro_rules! math {
    ($($method:ident $function:ident($($other:ident),*);)*) => {$(
        #[doc = concat!("C's `", stringify!($method), "`.")]
        pub fn $method(self $(, $other: impl IntoVal<'b, T>)*) -> Self {
            let arguments = vec![self.expr() $(, self.builder.expr($other))*];
            Val::new(self.builder, Expr::new(T::TYPE, 1, ExprKind::Math(MathFn::$function, arguments)))
        }
    )*};
}

impl<'b, T: Float> Val<'b, T> {
    math! {
        sqrt Sqrt(); floor Floor(); ceil Ceil(); trunc Trunc(); round Round();
        rint Rint(); exp Exp(); exp2 Exp2(); expm1 Expm1(); log Log();
        log2 Log2(); log10 Log10(); log1p Log1p(); cbrt Cbrt(); sin Sin();
        cos Cos(); tan Tan(); asin Asin(); acos Acos(); atan Atan();
        sinh Sinh(); cosh Cosh(); tanh Tanh(); erf Erf(); erfc Erfc();
        logb Logb(); asinh Asinh(); acosh Acosh(); atanh Atanh(); tgamma Tgamma(); lgamma Lgamma();
        remainder Remainder(divisor); fdim Fdim(other); nextafter Nextafter(toward);
        pow Pow(exponent); atan2 Atan2(x); hypot Hypot(other); fmod Fmod(divisor);
        fmin Fmin(other); fmax Fmax(other); copysign Copysign(sign); fma Fma(factor, addend);
    }

    /// Whether it is NaN.
    pub fn is_nan(self) -> Val<'b, bool> {
        self.ne(self)
    }
}
