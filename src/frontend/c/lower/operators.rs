//! Operators on values of any type.

use super::arithmetic::{binary, common, compare, constant, convert, folded, promoted, select};
use super::complex;
use super::exprs::{as_index, as_number, as_pointer};
use super::pointer::Pointer;
use super::{Lowering, Operand};
use crate::frontend::c::error::{Result, malformed};
use crate::frontend::c::syntax::{Expr as Source, Infix, Prefix};
use crate::ir::{BinaryOp, Expr, Span, Stmt, UnaryOp};

impl<'a> Lowering<'a, '_> {
    pub(super) fn conditional(
        &mut self,
        condition: &Source<'a>,
        then: &Source<'a>,
        otherwise: &Source<'a>,
    ) -> Result<Operand> {
        let test = self.sequenced_condition(condition)?;
        let first = self.isolated(test.as_int() == Some(0), |this| this.sequenced(then))?;
        let second = self.isolated(test.as_int() == Some(1), |this| this.sequenced(otherwise))?;
        self.merge(test, first, second, condition.span)
    }

    fn merge(
        &mut self,
        mut test: Expr,
        (mut then, a): (Vec<Stmt>, Operand),
        (mut otherwise, b): (Vec<Stmt>, Operand),
        span: Span,
    ) -> Result<Operand> {
        let lazy = constant(&test).is_some() || (then.is_empty() && otherwise.is_empty());
        let mut either = |this: &mut Self, a: Expr, b: Expr| {
            if lazy {
                return select(test.clone(), a, b);
            }
            let var = this.variable("choice", a.ty());
            then.push(this.assigned(var, a));
            otherwise.push(this.assigned(var, b));
            this.function.read(var)
        };
        let result = match (a.widened(), b.widened()) {
            (Operand::Void, _) | (_, Operand::Void) => Operand::Void,
            (Operand::Number(a), Operand::Number(b)) => {
                let ty = common(a.ty(), b.ty());
                Operand::Number(either(self, convert(a, ty), convert(b, ty)))
            }
            (a @ Operand::Complex(_), b) | (a, b @ Operand::Complex(_)) => {
                let ([a, b], [c, d]) = complex::alike(a, b, span)?;
                Operand::Complex([either(self, a, c), either(self, b, d)])
            }
            (a, b) => {
                let is_record = matches!((&a, &b), (Operand::Record(_), Operand::Record(_)));
                let [a, b] = [a, b].map(|own| match own {
                    Operand::Record(pointer) if is_record => Ok(pointer),
                    own => as_pointer(own, span),
                });
                let (mut a, mut b) = (*a?, *b?);
                if a.base.is_some() || b.base.is_some() {
                    (a, b) = (self.exposed(a), self.exposed(b));
                }
                // A null pointer takes the other's type, and `void *` wins over any other.
                let rank = |p: &Pointer| match p.pointee.is_void() {
                    true => {
                        2 * u8::from(
                            !p.targets.is_empty()
                                || p.base.as_ref().is_some_and(|base| base.as_int().is_none()),
                        )
                    }
                    false => 1,
                };
                let takes_a = rank(&a) >= rank(&b);
                let mut pointee = if takes_a { &a.pointee } else { &b.pointee }.clone();
                pointee.is_volatile = a.pointee.is_volatile || b.pointee.is_volatile;
                let (a, b) = (self.retarget(a, pointee.clone()), self.retarget(b, pointee));
                test = if lazy { test } else { self.spill("test", test) };
                let chosen = Box::new(Pointer::select(&test, a, b));
                if is_record { Operand::Record(chosen) } else { Operand::Pointer(chosen) }
            }
        };
        if !(then.is_empty() && otherwise.is_empty()) {
            self.emit_if(test, then, otherwise);
        }
        Ok(result)
    }

    /// An arithmetic operator or a comparison.
    pub(super) fn operation(
        &mut self,
        op: Infix,
        a: Operand,
        b: Operand,
        span: Span,
    ) -> Result<Operand> {
        use Operand::{Number, Pointer};
        Ok(match (op, a.widened(), b.widened()) {
            (_, a @ Operand::Complex(_), b) | (_, a, b @ Operand::Complex(_)) => {
                self.complex_operation(op, a, b, span)?
            }
            (Infix::Arithmetic(op), Number(a), Number(b)) => Number(binary(op, a, b, span)?),
            (Infix::Compare(op), Number(a), Number(b)) => Number(compare(op, a, b)),
            (
                Infix::Arithmetic(op @ (BinaryOp::Add(_) | BinaryOp::Sub(_))),
                Pointer(mut pointer),
                count @ Number(_),
            )
            | (Infix::Arithmetic(op @ BinaryOp::Add(_)), count @ Number(_), Pointer(mut pointer)) =>
            {
                pointer.pointee.require_complete(span)?;
                pointer.advance(op, &as_index(count, span)?);
                Pointer(pointer)
            }
            (Infix::Arithmetic(BinaryOp::Sub(_)), Pointer(a), Pointer(b)) => {
                let (to, from, unit) = self.positions(&a, &b);
                let scalars = to.minus(&from).floor_div(a.pointee.unit() / unit);
                Number(match a.pointee.count().filter(|count| count.as_int() != Some(1)) {
                    Some(count) => binary(BinaryOp::Div, scalars, count, span)?,
                    None => scalars,
                })
            }
            (Infix::Compare(op), a, b) => {
                let (a, b) = (as_pointer(a, span)?, as_pointer(b, span)?);
                Number(self.compare_pointers(op, &a, &b))
            }
            _ => return malformed(span, "this operator does not take these operands"),
        })
    }
}

/// `+`, `-`, `~`, `__real__` or `__imag__`.
pub(super) fn prefix(op: Prefix, operand: Operand, span: Span) -> Result<Operand> {
    if let Operand::Complex([real, imaginary]) = operand {
        let negated = |e| folded(Expr::unary(UnaryOp::Neg, e));
        return Ok(match op {
            Prefix::Real => Operand::Number(real),
            Prefix::Imaginary => Operand::Number(imaginary),
            Prefix::Minus => Operand::Complex([real, imaginary].map(negated)),
            Prefix::Complement => Operand::Complex([real, negated(imaginary)]),
            _ => Operand::Complex([real, imaginary]),
        });
    }
    let e = as_number(operand, span)?;
    let e = convert(e.clone(), promoted(e.ty()));
    Ok(Operand::Number(match op {
        Prefix::Complement if e.ty().is_float() => {
            return malformed(span, "this operator takes only integers");
        }
        Prefix::Complement => folded(Expr::unary(UnaryOp::Not, e)),
        Prefix::Minus => folded(Expr::unary(UnaryOp::Neg, e)),
        Prefix::Imaginary => super::arithmetic::number(e.ty(), 0),
        _ => e,
    }))
}
