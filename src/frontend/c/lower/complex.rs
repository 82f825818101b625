//! Complex arithmetic. Where the usual formulas give only NaNs, infinities are recovered as C's
//! Annex G asks.

use super::arithmetic::{common, compare, convert, folded, logical, not, number, select};
use super::exprs::as_number;
use super::{Lowering, Operand};
use crate::frontend::c::error::{Result, malformed};
use crate::frontend::c::syntax::{Call, Infix};
use crate::ir::{
    BinaryOp, CompareOp, Expr, ExprKind, MathFn, Overflow, Span, Type, UnaryOp, Value,
};

/// A float, so that formulas read as such.
#[derive(Clone)]
struct Real(Expr);

macro_rules! operators {
    ($($name:ident $method:ident $op:expr;)*) => {$(
        impl std::ops::$name for &Real {
            type Output = Real;
            fn $method(self, other: &Real) -> Real {
                Real(folded(Expr::binary($op, self.0.clone(), other.0.clone())))
            }
        }
    )*};
}

operators! {
    Add add BinaryOp::Add(Overflow::Wraps);
    Sub sub BinaryOp::Sub(Overflow::Wraps);
    Mul mul BinaryOp::Mul(Overflow::Wraps);
    Div div BinaryOp::Div;
}

fn math(function: MathFn, arguments: &[&Real]) -> Real {
    let exprs = arguments.iter().map(|argument| argument.0.clone()).collect();
    Real(folded(Expr::new(arguments[0].0.ty(), 1, ExprKind::Math(function, exprs))))
}

fn any(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().fold(Expr::bool(false), |a, b| logical(BinaryOp::Or, a, b))
}

fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().fold(Expr::bool(true), |a, b| logical(BinaryOp::And, a, b))
}

fn choose(condition: &Expr, a: &Real, b: &Real) -> Real {
    Real(select(condition.clone(), a.0.clone(), b.0.clone()))
}

impl Real {
    fn like(&self, value: f64) -> Real {
        Real(Expr::constant(Value::from_float(self.0.ty(), value)))
    }

    fn unary(&self, op: UnaryOp) -> Real {
        Real(folded(Expr::unary(op, self.0.clone())))
    }

    fn is_nan(&self) -> Expr {
        compare(CompareOp::Ne, self.0.clone(), self.0.clone())
    }

    fn size_is(&self, op: CompareOp, value: f64) -> Expr {
        compare(op, self.unary(UnaryOp::Abs).0, self.like(value).0)
    }

    fn is_infinite(&self) -> Expr {
        self.size_is(CompareOp::Eq, f64::INFINITY)
    }

    /// 1 for an infinity and 0 for anything else, with its sign.
    fn direction(&self) -> Real {
        math(MathFn::Copysign, &[&Real(convert(self.is_infinite(), self.0.ty())), self])
    }
}

fn product([a, b]: &[Real; 2], [c, d]: &[Real; 2]) -> [Real; 2] {
    [&(a * c) - &(b * d), &(a * d) + &(b * c)]
}

fn conjugate([a, b]: &[Real; 2]) -> [Real; 2] {
    [a.clone(), b.unary(UnaryOp::Neg)]
}

/// Any number as a complex one with parts of type `ty`.
pub(super) fn parts(value: Operand, ty: Type, span: Span) -> Result<[Expr; 2]> {
    let parts = match value {
        Operand::Complex(parts) => parts,
        real => [as_number(real, span)?, number(ty, 0)],
    };
    Ok(parts.map(|part| convert(part, ty)))
}

/// Both in their common type.
pub(super) fn alike(a: Operand, b: Operand, span: Span) -> Result<([Expr; 2], [Expr; 2])> {
    let own = |value: &Operand| match value {
        Operand::Complex([part, _]) | Operand::Number(part) => part.ty(),
        _ => Type::F32,
    };
    let ty = common(own(&a), own(&b));
    Ok((parts(a, ty, span)?, parts(b, ty, span)?))
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn complex_operation(
        &mut self,
        op: Infix,
        x: Operand,
        y: Operand,
        span: Span,
    ) -> Result<Operand> {
        // A real operand has no imaginary part, rather than one of zero.
        let are_real = [&x, &y].map(|own| !matches!(own, Operand::Complex(_)));
        let (x, y) = alike(x, y, span)?;
        let ([a, b], [c, d]) = (x.map(Real), y.map(Real));
        let parts = match (op, are_real) {
            (Infix::Arithmetic(BinaryOp::Add(_)), [true, _]) => [&a + &c, d],
            (Infix::Arithmetic(BinaryOp::Add(_)), [_, true]) => [&a + &c, b],
            (Infix::Arithmetic(BinaryOp::Add(_)), _) => [&a + &c, &b + &d],
            (Infix::Arithmetic(BinaryOp::Sub(_)), [true, _]) => [&a - &c, d.unary(UnaryOp::Neg)],
            (Infix::Arithmetic(BinaryOp::Sub(_)), [_, true]) => [&a - &c, b],
            (Infix::Arithmetic(BinaryOp::Sub(_)), _) => [&a - &c, &b - &d],
            (Infix::Arithmetic(BinaryOp::Mul(_)), [true, _]) => [&a * &c, &a * &d],
            (Infix::Arithmetic(BinaryOp::Mul(_)), [_, true]) => [&a * &c, &b * &c],
            (Infix::Arithmetic(BinaryOp::Mul(_)), _) => self.multiply([a, b], [c, d])?,
            (Infix::Arithmetic(BinaryOp::Div), [_, true]) => [&a / &c, &b / &c],
            (Infix::Arithmetic(BinaryOp::Div), _) => self.divide([a, b], [c, d])?,
            (Infix::Compare(op @ (CompareOp::Eq | CompareOp::Ne)), _) => {
                let are_equal = all(
                    [(a, c), (b, d)].map(|(own, other)| compare(CompareOp::Eq, own.0, other.0))
                );
                return Ok(Operand::Number(if op == CompareOp::Eq {
                    are_equal
                } else {
                    not(are_equal)
                }));
            }
            _ => return malformed(span, "this operator does not take complex numbers"),
        };
        Ok(Operand::Complex(parts.map(|part| part.0)))
    }

    fn keep(&mut self, parts: [Real; 2]) -> [Real; 2] {
        parts.map(|part| Real(self.spill("part", part.0)))
    }

    /// `usual`, unless both its parts are NaN and `recover` has a better answer.
    fn recovered(
        &mut self,
        usual: [Real; 2],
        recover: impl FnOnce(&mut Self, &[Real; 2]) -> [Real; 2],
    ) -> Result<[Real; 2]> {
        let is_lost = all(usual.iter().map(Real::is_nan));
        if is_lost.as_int() == Some(0) {
            return Ok(usual);
        }
        let vars = usual.map(|part| {
            let var = self.variable("part", part.0.ty());
            self.assign(var, part.0);
            var
        });
        let result = vars.map(|var| Real(self.function.read(var)));
        let (rare, ()) = self.isolated(false, |this| {
            let better = recover(this, &result);
            vars.into_iter().zip(better).for_each(|(var, part)| this.assign(var, part.0));
            Ok(())
        })?;
        self.emit_if(all(result.iter().map(Real::is_nan)), rare, Vec::new());
        Ok(result)
    }

    fn multiply(&mut self, x: [Real; 2], y: [Real; 2]) -> Result<[Real; 2]> {
        let (x, y) = (self.keep(x), self.keep(y));
        self.recovered(product(&x, &y), |this, lost| {
            let terms = x.iter().flat_map(|a| y.iter().map(move |b| a * b));
            let is_infinite =
                any(x.iter().chain(&y).cloned().chain(terms).map(|own| own.is_infinite()));
            let [x, y] = [&x, &y].map(|parts| {
                let is_infinite = any(parts.iter().map(Real::is_infinite));
                this.keep(parts.clone().map(|part| {
                    choose(&any([is_infinite.clone(), part.is_nan()]), &part.direction(), &part)
                }))
            });
            let (parts, infinity) = (product(&x, &y), lost[0].like(f64::INFINITY));
            [0, 1].map(|k| choose(&is_infinite, &(&infinity * &parts[k]), &lost[k]))
        })
    }

    fn divide(&mut self, x: [Real; 2], y: [Real; 2]) -> Result<[Real; 2]> {
        let (x, y) = (self.keep(x), self.keep(y));
        let usual = if x[0].0.ty() == Type::F32 {
            // As `double`s the squares cannot overflow.
            let [x, y] =
                [&x, &y].map(|parts| parts.clone().map(|part| Real(convert(part.0, Type::F64))));
            let norm = &(&y[0] * &y[0]) + &(&y[1] * &y[1]);
            product(&x, &conjugate(&y)).map(|part| Real(convert((&part / &norm).0, Type::F32)))
        } else {
            // Smith's method, which divides by the greater part.
            let ([a, b], [c, d]) = (&x, &y);
            let is_steep = compare(CompareOp::Lt, c.unary(UnaryOp::Abs).0, d.unary(UnaryOp::Abs).0);
            let [small, large] = self.keep([choose(&is_steep, c, d), choose(&is_steep, d, c)]);
            let ratio = Real(self.spill("ratio", (&small / &large).0));
            let norm = &(&small * &ratio) + &large;
            let real = choose(&is_steep, &(&(a * &ratio) + b), &(&(b * &ratio) + a));
            [real, choose(&is_steep, &(&(b * &ratio) - a), &(b - &(a * &ratio)))]
                .map(|part| &part / &norm)
        };
        self.recovered(usual, |_, lost| {
            let (infinity, zero) = (lost[0].like(f64::INFINITY), lost[0].like(0.0));
            let outweighs = |large: &[Real; 2], small: &[Real; 2]| {
                all(small
                    .iter()
                    .map(|part| part.size_is(CompareOp::Lt, f64::INFINITY))
                    .chain([any(large.iter().map(Real::is_infinite))]))
            };
            let by_zero = all(y
                .iter()
                .map(|part| part.size_is(CompareOp::Eq, 0.0))
                .chain([not(all(x.iter().map(Real::is_nan)))]));
            let directions = |parts: &[Real; 2]| parts.each_ref().map(Real::direction);
            let (large, small) = (
                product(&directions(&x), &conjugate(&y)),
                product(&x, &conjugate(&directions(&y))),
            );
            [0, 1].map(|k| {
                let rest = choose(
                    &outweighs(&x, &y),
                    &(&infinity * &large[k]),
                    &choose(&outweighs(&y, &x), &(&zero * &small[k]), &lost[k]),
                );
                choose(&by_zero, &(&math(MathFn::Copysign, &[&infinity, &y[0]]) * &x[k]), &rest)
            })
        })
    }

    /// The functions of `complex.h` that are made of real ones. `None` for any other name.
    pub(super) fn complex_call(
        &mut self,
        name: &str,
        call: &Call<'a>,
        span: Span,
    ) -> Result<Option<Operand>> {
        if call.name == "__builtin_complex" {
            let mut arguments = self.arguments(call, 2, span)?;
            let ([real, _], [imaginary, _]) =
                alike(arguments.remove(0), arguments.remove(0), span)?;
            return Ok(real.ty().is_float().then_some(Operand::Complex([real, imaginary])));
        }
        let (name, ty) = name.strip_suffix('f').map_or((name, Type::F64), |name| (name, Type::F32));
        if !matches!(name, "creal" | "cimag" | "conj" | "cabs" | "carg") {
            return Ok(None);
        }
        let parts = parts(self.arguments(call, 1, span)?.remove(0), ty, span)?.map(Real);
        let [real, imaginary] = &parts;
        Ok(Some(Operand::Number(match name {
            "conj" => return Ok(Some(Operand::Complex(conjugate(&parts).map(|part| part.0)))),
            "creal" => real.0.clone(),
            "cimag" => imaginary.0.clone(),
            "cabs" => math(MathFn::Hypot, &[real, imaginary]).0,
            _ => math(MathFn::Atan2, &[imaginary, real]).0,
        })))
    }
}
