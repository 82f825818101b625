//! Expressions. Their side effects become statements, and the rest one IR expression.

use super::arithmetic::{convert, logical, not, number, promoted};
use super::declare::Binding;
use super::operators::prefix;
use super::places::{Lvalue, is_place};
use super::pointer::Pointer;
use super::types::{CType, Element, function_pointer};
use super::{Lowering, Operand, complex, half};
use crate::frontend::c::error::{Result, malformed, unsupported};
use crate::frontend::c::syntax::{
    self, Designator, Expr as Source, ExprKind as Kind, Infix, Prefix, TypeName,
};
use crate::frontend::c::unit::Name;
use crate::ir::{BinaryOp, Expr, Span, Stmt, Type};

/// A deeper or larger expression is put in a variable, so that later passes may recurse.
const MAX_DEPTH: usize = 160;
const MAX_SIZE: usize = 8192;

pub(super) fn as_number(operand: Operand, span: Span) -> Result<Expr> {
    match operand {
        Operand::Number(e) => Ok(e),
        Operand::Half(kind, bits) => Ok(half::widen(kind, bits)),
        Operand::Pointer(_) => malformed(span, "this is a pointer, where a number is needed"),
        Operand::Complex(_) | Operand::Record(_) => malformed(span, "this is not a real number"),
        Operand::Void => malformed(span, "this has no value"),
    }
}

pub(super) fn as_pointer(operand: Operand, span: Span) -> Result<Box<Pointer>> {
    match operand {
        Operand::Pointer(pointer) => Ok(pointer),
        Operand::Number(e) if e.as_int() == Some(0) => {
            Ok(Box::new(Pointer::null(CType::default())))
        }
        Operand::Number(_) => {
            malformed(span, "this is a number, where a pointer or an array is needed")
        }
        Operand::Void => malformed(span, "this has no value"),
        _ => malformed(span, "this is not a pointer or an array"),
    }
}

pub(super) fn as_index(operand: Operand, span: Span) -> Result<Expr> {
    match as_number(operand, span)? {
        e if e.ty().is_float() => malformed(span, "this must be an integer"),
        e => Ok(convert(e, Type::I64)),
    }
}

/// Whether the value of `e` is an `int` even if it is held as a `Bool`.
fn is_promoted(e: &Source) -> bool {
    match &e.kind {
        Kind::Chain(_, rest) => match rest.last() {
            Some((Infix::Comma, last)) => is_promoted(last),
            _ => true,
        },
        Kind::Prefix(op, _) => {
            !matches!(op, Prefix::Dereference | Prefix::Real | Prefix::Imaginary)
        }
        kind => matches!(kind, Kind::Conditional(..)),
    }
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn value(&mut self, e: &Source<'a>) -> Result<Operand> {
        let value = self.nested(e.span, |this| match &e.kind {
            Kind::Chain(first, rest) => this.chain(first, rest),
            Kind::Assign(op, target, value) => this.assignment(*op, target, value, true),
            Kind::Conditional(condition, then, otherwise) => {
                this.conditional(condition, then, otherwise)
            }
            Kind::Call(call) => this.call(call, e.span),
            Kind::Cast(ty, operand) => this.cast(ty, operand),
            Kind::Postfix(op, target) => this.postfix(*op, target, true),
            Kind::Statements(body) => this.statement_expression(body),
            kind if is_place(kind) => {
                let place = this.place(e)?;
                this.read(place, e.span)
            }
            Kind::Prefix(Prefix::AddressOf, operand) => this.address_of(operand),
            Kind::Prefix(Prefix::SizeOf, operand) => this.size_of(operand),
            Kind::Prefix(Prefix::Not, operand) => {
                let value = this.value(operand)?;
                Ok(Operand::Number(not(this.condition(value, e.span)?)))
            }
            Kind::Prefix(op, operand) => prefix(*op, this.value(operand)?, e.span),
            _ => this.leaf(e),
        })?;
        Ok(self.bounded(value))
    }

    fn bounded(&mut self, mut value: Operand) -> Operand {
        for e in value.exprs_mut() {
            if e.depth() > MAX_DEPTH || e.size() > MAX_SIZE {
                *e = self.spill("t", e.clone());
            }
        }
        value
    }

    fn leaf(&mut self, e: &Source<'a>) -> Result<Operand> {
        match &e.kind {
            Kind::Number(value) => Ok(Operand::Number(Expr::constant(*value))),
            Kind::Name(name) => match self.lookup(Name::Plain(name), e.span)? {
                Binding::Constant(value) | Binding::Substituted { value, .. } => {
                    Ok(Operand::Number(value))
                }
                Binding::Object(pointer) => self.read(Lvalue::Memory(pointer), e.span),
                Binding::Pointer(var) => self.read(Lvalue::Pointer(var), e.span),
                Binding::Function(_) => Err(function_pointer(e.span)),
                _ => malformed(e.span, format!("`{name}` is a type, not a value")),
            },
            Kind::SizeOfType(ty) => {
                Ok(Operand::Number(self.complete_type(ty, e.span)?.size(e.span)?))
            }
            Kind::AlignOf(ty) => {
                Ok(Operand::Number(number(Type::U64, self.complete_type(ty, e.span)?.alignment())))
            }
            Kind::OffsetOf(ty, steps) => self.offset_of(ty, steps, e.span),
            Kind::Imaginary(value) => {
                Ok(Operand::Complex([number(value.ty(), 0), Expr::constant(*value)]))
            }
            _ => unsupported(e.span, "`long double`"),
        }
    }

    fn complete_type(&mut self, name: &TypeName<'a>, span: Span) -> Result<CType> {
        let ty = self.type_name(name)?;
        self.complete(&ty, span).map(|()| ty)
    }

    fn offset_of(
        &mut self,
        ty: &TypeName<'a>,
        steps: &[Designator<'a>],
        span: Span,
    ) -> Result<Operand> {
        let (mut ty, mut offset) = (self.complete_type(ty, span)?, Expr::int(0));
        for step in steps {
            offset = offset.plus(&match (step, ty.record()) {
                (Designator::Member(name, span), Some(record)) => {
                    let member = record.member(name, *span)?;
                    ty = member.ty;
                    Expr::int(member.offset)
                }
                (Designator::Index(index), _) if !ty.extents.is_empty() => {
                    ty.extents.remove(0);
                    self.integer(index)?.times(&convert(ty.size(span)?, Type::I64))
                }
                _ => return malformed(span, "this type has no such part"),
            });
        }
        Ok(Operand::Number(convert(offset, Type::U64)))
    }

    fn statement_expression(&mut self, body: &[syntax::Stmt<'a>]) -> Result<Operand> {
        let pending = std::mem::take(&mut self.out.pending);
        let value = self.scoped(|this| {
            let Some((syntax::Stmt { kind: syntax::StmtKind::Expr(last), .. }, rest)) =
                body.split_last()
            else {
                return this.statements(body).map(|()| Operand::Void);
            };
            this.statements(rest)?;
            let mut value = this.sequenced(last)?;
            // What was substituted for the block's own names holds only inside it.
            value.exprs_mut().into_iter().for_each(|e| *e = this.spill("t", e.clone()));
            Ok(value)
        });
        self.out.pending = pending;
        value
    }

    pub(super) fn condition(&mut self, operand: Operand, span: Span) -> Result<Expr> {
        match operand {
            Operand::Pointer(pointer) => Ok(not(self.is_null(&pointer))),
            Operand::Complex(parts) => {
                let [a, b] = parts.map(|part| convert(part, Type::Bool));
                Ok(logical(BinaryOp::Or, a, b))
            }
            other => Ok(convert(as_number(other, span)?, Type::Bool)),
        }
    }

    /// The truth of `e`, after which there is a sequence point.
    pub(super) fn sequenced_condition(&mut self, e: &Source<'a>) -> Result<Expr> {
        let value = self.sequenced(e)?;
        self.condition(value, e.span)
    }

    /// An integer, as `I64`.
    pub(super) fn integer(&mut self, e: &Source<'a>) -> Result<Expr> {
        as_index(self.value(e)?, e.span)
    }

    /// The value of `e`, after which there is a sequence point.
    pub(super) fn sequenced(&mut self, e: &Source<'a>) -> Result<Operand> {
        let pending = self.out.pending.len();
        let mut value = self.value(e)?;
        self.settle(pending, &mut value);
        Ok(value)
    }

    /// Evaluates `e` for its effects alone.
    pub(super) fn effect(&mut self, e: &Source<'a>) -> Result<()> {
        let pending = self.out.pending.len();
        self.nested(e.span, |this| {
            let unused = match &e.kind {
                Kind::Assign(op, target, value) => this.assignment(*op, target, value, false)?,
                Kind::Postfix(op, target) => this.postfix(*op, target, false)?,
                Kind::Chain(first, rest) if rest[0].0 == Infix::Comma => {
                    this.effect(first)?;
                    return rest.iter().try_for_each(|(_, e)| this.effect(e));
                }
                _ => this.value(e)?,
            };
            this.discard(unused);
            Ok(())
        })?;
        self.settle(pending, &mut Operand::Void);
        Ok(())
    }

    /// A value that nothing uses may still trap, or be volatile.
    fn discard(&mut self, value: Operand) {
        if let Operand::Number(e) = value
            && !e.is_plain()
        {
            self.spill("unused", e);
        }
    }

    /// Evaluates `e`, while `earlier` keeps its value.
    pub(super) fn value_after(
        &mut self,
        earlier: &mut [Operand],
        e: &Source<'a>,
    ) -> Result<Operand> {
        let mut position = self.out.stmts.len();
        let value = self.value(e)?;
        for operand in earlier {
            position += self.protect(operand, position);
        }
        Ok(value)
    }

    pub(super) fn converted(&mut self, value: Operand, ty: &CType, span: Span) -> Result<Operand> {
        ty.require_supported(span)?;
        Ok(match (ty.single(), value) {
            (None, _) => return malformed(span, "nothing converts to an array"),
            (Some(Element::Void | Element::Refused(..)), value) => {
                self.discard(value);
                Operand::Void
            }
            (Some(Element::Number(Type::Bool)), value) => {
                Operand::Number(self.condition(value, span)?)
            }
            (Some(Element::Complex(part)), value) => {
                Operand::Complex(complex::parts(value, *part, span)?)
            }
            (Some(Element::Number(_) | Element::Half(_)), Operand::Complex([real, _])) => {
                self.converted(Operand::Number(real), ty, span)?
            }
            (Some(Element::Number(own)), value) => {
                Operand::Number(convert(as_number(value, span)?, *own))
            }
            (Some(Element::Half(kind)), Operand::Half(own, bits)) if own == *kind => {
                Operand::Half(own, bits)
            }
            (Some(Element::Half(kind)), value) => {
                let value = as_number(value, span)?;
                Operand::Half(*kind, self.narrow(*kind, value))
            }
            (Some(Element::Pointer(pointee)), value) => Operand::Pointer(Box::new(
                self.retarget(*as_pointer(value, span)?, CType::clone(pointee)),
            )),
            (Some(Element::Record(_)), Operand::Record(value))
                if value.pointee.bytes() == ty.bytes()
                    && value.pointee.storage() == ty.storage() =>
            {
                Operand::Record(value)
            }
            (Some(Element::Record(_)), _) => {
                return malformed(span, "this is not a structure of that type");
            }
        })
    }

    fn cast(&mut self, ty: &TypeName<'a>, operand: &Source<'a>) -> Result<Operand> {
        let ty = self.type_name(ty)?;
        let value = match operand.kind {
            // How gcc's `float.h` writes `DBL_MAX`.
            Kind::LongDouble(value) if ty.number() == Some(Type::F64) => {
                Operand::Number(Expr::constant(value))
            }
            _ => self.value(operand)?,
        };
        let value = match value {
            Operand::Pointer(pointer) if ty.number().is_some_and(Type::is_integer) => {
                Operand::Number(self.exposed_address(*pointer))
            }
            Operand::Number(address)
                if ty.is_pointer() && address.ty().is_integer() && address.as_int() != Some(0) =>
            {
                self.loads_pointer = true;
                Operand::Pointer(Box::new(Pointer::raw(
                    convert(address, Type::I64),
                    Default::default(),
                    ty.pointee(),
                )))
            }
            value => value,
        };
        self.converted(value, &ty, operand.span)
    }

    /// Whether evaluating `e` would have effects, and its type.
    pub(super) fn unevaluated_type(&mut self, e: &Source<'a>) -> Result<(bool, CType)> {
        let (effects, ty) = self.isolated(true, |this| {
            let ty = this.nested(e.span, |this| this.type_of(e))?;
            this.settle(0, &mut Operand::Void);
            Ok(ty)
        })?;
        Ok((!effects.is_empty(), ty))
    }

    fn size_of(&mut self, operand: &Source<'a>) -> Result<Operand> {
        let (has_effects, mut ty) = self.unevaluated_type(operand)?;
        // C evaluates the operand if it is an array of variable length.
        if has_effects && !ty.extents.is_empty() && !matches!(operand.kind, Kind::Literal(..)) {
            // A constant here may stand for a variable.
            if ty.count().is_some_and(|count| count.as_int().is_some()) {
                return unsupported(operand.span, "a side effect in the `sizeof` of an array");
            }
            ty = self.type_of(operand)?;
        }
        self.complete(&ty, operand.span)?;
        ty.size(operand.span).map(Operand::Number)
    }

    fn type_of(&mut self, e: &Source<'a>) -> Result<CType> {
        let designates = match &e.kind {
            Kind::Name(name) => {
                matches!(self.lookup(Name::Plain(name), e.span)?, Binding::Object(_))
            }
            kind => is_place(kind),
        };
        if designates {
            return Ok(self.place(e)?.ty());
        }
        Ok(match self.value(e)? {
            Operand::Number(n) => CType::of(if is_promoted(e) { promoted(n.ty()) } else { n.ty() }),
            Operand::Pointer(pointer) => CType::pointer_to(pointer.pointee),
            Operand::Half(kind, _) => Element::Half(kind).into(),
            Operand::Complex([real, _]) => Element::Complex(real.ty()).into(),
            Operand::Record(pointer) => pointer.pointee,
            Operand::Void => CType::default(),
        })
    }

    fn chain(&mut self, first: &Source<'a>, rest: &[(Infix, Source<'a>)]) -> Result<Operand> {
        let pending = self.out.pending.len();
        let mut left = [self.value(first)?];
        for (op, operand) in rest {
            if matches!(op, Infix::And | Infix::Or | Infix::Comma) {
                self.settle(pending, &mut left[0]);
            }
            let take = |left: &mut [Operand; 1]| std::mem::replace(&mut left[0], Operand::Void);
            let result = match op {
                Infix::And | Infix::Or => {
                    let op = if *op == Infix::And { BinaryOp::And } else { BinaryOp::Or };
                    let left = self.condition(take(&mut left), first.span)?;
                    self.lazy(op, left, operand)?
                }
                Infix::Comma => {
                    self.discard(take(&mut left));
                    self.value(operand)?
                }
                _ => {
                    let right = self.value_after(&mut left, operand)?;
                    self.operation(
                        *op,
                        take(&mut left),
                        right,
                        crate::frontend::c::lex::join(first.span, operand.span),
                    )?
                }
            };
            left = [self.bounded(result)];
        }
        let [result] = left;
        Ok(result)
    }

    /// `&&` or `||`.
    fn lazy(&mut self, op: BinaryOp, left: Expr, right: &Source<'a>) -> Result<Operand> {
        let skipped = left.as_int() == Some(i64::from(op == BinaryOp::Or));
        let (mut stmts, value) = self.isolated(skipped, |this| this.sequenced_condition(right))?;
        if stmts.is_empty() || skipped {
            return Ok(Operand::Number(logical(op, left, value)));
        }
        let var = self.variable("test", Type::Bool);
        let result = self.function.read(var);
        self.assign(var, left);
        stmts.push(self.assigned(var, value));
        self.emit_if(
            if op == BinaryOp::And { result.clone() } else { not(result.clone()) },
            stmts,
            Vec::new(),
        );
        Ok(Operand::Number(result))
    }

    pub(super) fn assigned(&self, var: crate::ir::VarId, value: Expr) -> Stmt {
        Stmt::new(crate::ir::StmtKind::Assign(var, value), self.span)
    }
}
