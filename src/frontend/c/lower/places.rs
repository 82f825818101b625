//! Lvalues: finding, reading and assigning them.

use super::arithmetic::{convert, number};
use super::declare::Binding;
use super::exprs::{as_index, as_number, as_pointer};
use super::memory::PointerVar;
use super::pointer::Pointer;
use super::types::{CType, Element, function_pointer};
use super::{Lowering, Object, Operand, Site};
use crate::frontend::c::error::{Result, malformed};
use crate::frontend::c::syntax::{Expr as Source, ExprKind as Kind, Infix, Prefix};
use crate::frontend::c::unit::Name;
use crate::ir::{BinaryOp, Expr, ExprKind, Span, Type};

/// A record of more numbers lives in memory, and is copied as a whole.
pub(super) const MAX_LEAVES: usize = 32;

/// What an lvalue designates.
#[derive(Clone)]
pub(super) enum Lvalue {
    /// A variable, an element or an array, by its address.
    Memory(Box<Pointer>),
    Pointer(Box<PointerVar>),
    /// A value that is substituted for a variable, in a pass that will be repeated.
    Substituted(Expr, Site),
}

impl Lvalue {
    pub fn ty(&self) -> CType {
        match self {
            Lvalue::Memory(pointer) => pointer.pointee.clone(),
            Lvalue::Pointer(var) => CType::pointer_to(var.value.pointee.clone()),
            Lvalue::Substituted(value, _) => CType::of(value.ty()),
        }
    }
}

/// Whether an expression that is no name designates something.
pub(super) fn is_place(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Index(..)
            | Kind::Prefix(Prefix::Dereference, _)
            | Kind::Member(..)
            | Kind::Literal(..)
            | Kind::String(..)
            | Kind::FunctionName(_)
    )
}

/// How messages name what `e` leads to, without any subscripts.
fn spelling(e: &Source) -> String {
    match &e.kind {
        Kind::Name(name) => (*name).into(),
        Kind::Member(whole, name) => format!("{}.{name}", spelling(whole)),
        Kind::Index(inner, _)
        | Kind::Prefix(_, inner)
        | Kind::Cast(_, inner)
        | Kind::Chain(inner, _)
        | Kind::Postfix(_, inner) => spelling(inner),
        _ => "memory".into(),
    }
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn place(&mut self, e: &Source<'a>) -> Result<Lvalue> {
        let pointer = match &e.kind {
            Kind::Name(name) => return self.named_place(name, e.span),
            Kind::Prefix(Prefix::Dereference, pointer) => {
                *as_pointer(self.value(pointer)?, pointer.span)?
            }
            Kind::Index(array, index) => {
                let mut first = [self.value(array)?];
                let second = self.value_after(&mut first, index)?;
                element(first, second, array.span, index.span)?
            }
            Kind::Member(whole, name) => {
                let Operand::Record(whole) = self.value(whole)? else {
                    return malformed(
                        e.span,
                        format!("what comes before `{name}` is not a structure or a union"),
                    );
                };
                let member =
                    whole.pointee.record().expect("it is a record").member(name, e.span)?;
                member.ty.require_supported(e.span)?;
                Pointer { name: spelling(e).into(), ..self.part(*whole, member.offset, member.ty) }
            }
            Kind::Prefix(op @ (Prefix::Real | Prefix::Imaginary), whole)
                if let Lvalue::Memory(whole) = self.nested(e.span, |this| this.place(whole))?
                    && let Some(&Element::Complex(ty)) = whole.pointee.single() =>
            {
                self.part(
                    *whole,
                    i64::from(*op == Prefix::Imaginary) * ty.bytes() as i64,
                    CType::of(ty),
                )
            }
            Kind::Literal(name, initializer) => {
                let ty = self.type_name(name)?;
                self.aggregate(&name.declarator, ty, Some(initializer))?
            }
            Kind::String(bytes, position) => self.string(bytes, *position, e.span)?,
            Kind::FunctionName(position) => {
                self.string(self.frame.name.as_bytes(), *position, e.span)?
            }
            _ => return malformed(e.span, "this is not a variable or an element"),
        };
        Ok(Lvalue::Memory(Box::new(pointer)))
    }

    fn named_place(&mut self, name: &'a str, span: Span) -> Result<Lvalue> {
        match self.lookup(Name::Plain(name), span)? {
            Binding::Object(pointer) => Ok(Lvalue::Memory(pointer)),
            Binding::Pointer(var) => Ok(Lvalue::Pointer(var)),
            Binding::Substituted { value, site, .. } => {
                self.facts.learn(site, |fact| fact.reassigned = true);
                Ok(Lvalue::Substituted(value, site))
            }
            Binding::Function(_) => Err(function_pointer(span)),
            _ => malformed(span, format!("`{name}` is not a variable")),
        }
    }

    pub(super) fn read(&mut self, place: Lvalue, span: Span) -> Result<Operand> {
        match place {
            Lvalue::Memory(pointer) => self.read_through(*pointer, span),
            Lvalue::Pointer(var) => Ok(Operand::Pointer(Box::new(var.value))),
            Lvalue::Substituted(value, _) => Ok(Operand::Number(value)),
        }
    }

    pub(super) fn read_through(&mut self, mut pointer: Pointer, span: Span) -> Result<Operand> {
        pointer.pointee.require_supported(span)?;
        Ok(match pointer.pointee.single().cloned() {
            None => {
                pointer.decay();
                Operand::Pointer(Box::new(pointer))
            }
            Some(Element::Number(_)) => Operand::Number(self.load(&pointer, span)?),
            Some(Element::Half(half)) => Operand::Half(half, self.load(&pointer, span)?),
            Some(Element::Complex(ty)) => {
                let [real, imaginary] = self.complex_parts(&pointer, ty);
                Operand::Complex([self.load(&real, span)?, self.load(&imaginary, span)?])
            }
            Some(Element::Pointer(pointee)) => {
                self.loads_pointer = true;
                let address = convert(self.load(&pointer, span)?, Type::I64);
                Operand::Pointer(Box::new(Pointer::raw(
                    address,
                    self.name_of(&pointer).into(),
                    CType::clone(&pointee),
                )))
            }
            Some(Element::Record(_)) => Operand::Record(Box::new(pointer)),
            Some(Element::Void | Element::Refused(..)) => {
                return malformed(span, "this points to no value");
            }
        })
    }

    fn complex_parts(&mut self, pointer: &Pointer, ty: Type) -> [Pointer; 2] {
        [0, ty.bytes() as i64].map(|offset| self.part(pointer.clone(), offset, CType::of(ty)))
    }

    /// `value` has the type of the place.
    fn write(&mut self, place: &Lvalue, value: Operand, span: Span) -> Result<()> {
        match place {
            Lvalue::Memory(pointer) => {
                return self.write_through(Pointer::clone(pointer), value, span);
            }
            Lvalue::Pointer(var) => self.reassign_pointer(var, *as_pointer(value, span)?),
            Lvalue::Substituted(..) => {}
        }
        Ok(())
    }

    /// `value` has the type of the pointee.
    pub(super) fn write_through(
        &mut self,
        mut to: Pointer,
        value: Operand,
        span: Span,
    ) -> Result<()> {
        let mut stores = Vec::new();
        match value {
            Operand::Half(_, bits) => return self.store(&to, &bits, span),
            Operand::Pointer(value) => {
                let address = self.exposed_address(*value);
                return self.store(&to, &convert(address, Type::U64), span);
            }
            Operand::Complex(parts) => stores.extend([0, to.pointee.unit()].into_iter().zip(parts)),
            Operand::Record(from) => {
                let Some(leaves) = to.pointee.leaves(MAX_LEAVES) else {
                    return self.copy_record(to, *from, span);
                };
                for (offset, ty) in leaves {
                    let part = self.part(Pointer::clone(&from), offset, CType::of(ty));
                    stores.push((offset, self.load(&part, span)?));
                }
            }
            value => return self.store(&to, &as_number(value, span)?, span),
        }
        // The first store may change what the others read, and where they go.
        for (_, value) in &mut stores {
            *value = self.spill("t", value.clone());
        }
        for e in to.exprs_mut() {
            if !e.is_plain() {
                *e = self.spill("t", e.clone());
            }
        }
        for (offset, value) in stores {
            let part = self.part(to.clone(), offset, CType::of(value.ty()));
            self.store(&part, &value, span)?;
        }
        Ok(())
    }

    pub(super) fn address_of(&mut self, operand: &Source<'a>) -> Result<Operand> {
        Ok(Operand::Pointer(match self.place(operand)? {
            Lvalue::Memory(pointer) => {
                for site in &pointer.targets {
                    if let Some(Object::Vars(_)) = self.objects.get(site) {
                        self.facts.learn(*site, |fact| fact.addressed = true);
                    }
                }
                pointer
            }
            Lvalue::Pointer(var) => Box::new(self.address_of_pointer(&var)),
            Lvalue::Substituted(value, site) => {
                Box::new(Pointer::to_object(site, CType::of(value.ty())))
            }
        }))
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: &Source<'a>,
        source: &Source<'a>,
        used: bool,
    ) -> Result<Operand> {
        if op.is_none() && !used && self.allocation_to(target, source)? {
            return Ok(Operand::Void);
        }
        let mut value = self.value(source)?;
        let position = self.out.stmts.len();
        let place = self.place(target)?;
        self.protect(&mut value, position);
        self.update(place, op, value, used, target.span)
    }

    /// Stores `value`, or `place op value`, and gives the stored value if it is `used`.
    fn update(
        &mut self,
        mut place: Lvalue,
        op: Option<BinaryOp>,
        mut value: Operand,
        used: bool,
        span: Span,
    ) -> Result<Operand> {
        let ty = place.ty();
        if !ty.extents.is_empty() {
            return malformed(span, "an array cannot be assigned");
        }
        if let Some(op) = op {
            let old = self.read_again(&mut place, span)?;
            value = self.operation(Infix::Arithmetic(op), old, value, span)?;
        }
        value = self.converted(value, &ty, span)?;
        if let (Lvalue::Memory(pointer), true) =
            (&mut place, used && !matches!(value, Operand::Number(_)))
        {
            for e in pointer.exprs_mut() {
                if !e.is_plain() {
                    *e = self.spill("t", e.clone());
                }
            }
        }
        if let (Lvalue::Memory(pointer), Operand::Number(e), true) = (&mut place, &mut value, used)
        {
            // The store might change where the place is, and a volatile place is not read back.
            let may_move = pointer.targets.len() > 1;
            if ty.is_volatile || may_move || pointer.exprs_mut().iter().any(|e| !e.is_plain()) {
                *e = self.spill("t", e.clone());
            }
            if ty.is_volatile || matches!(e.kind(), ExprKind::Const(_) | ExprKind::Var(_)) {
                self.write(&place, value.clone(), span)?;
                return Ok(value);
            }
        }
        self.write(&place, value, span)?;
        if used { self.read(place, span) } else { Ok(Operand::Void) }
    }

    /// Reads a place that will also be written, so that a volatile subscript is read once.
    fn read_again(&mut self, place: &mut Lvalue, span: Span) -> Result<Operand> {
        if let Lvalue::Memory(pointer) = place {
            for e in pointer.exprs_mut() {
                if e.any(
                    &mut |node| matches!(node.kind(), ExprKind::Load(access) if access.volatile),
                ) {
                    *e = self.spill("t", e.clone());
                }
            }
        }
        self.read(place.clone(), span)
    }

    pub(super) fn postfix(
        &mut self,
        op: BinaryOp,
        target: &Source<'a>,
        used: bool,
    ) -> Result<Operand> {
        let (mut place, span) = (self.place(target)?, target.span);
        let one = Operand::Number(number(Type::I32, 1));
        if !used {
            return self.update(place, Some(op), one, false, span);
        }
        let mut old = self.read_again(&mut place, span)?;
        // Only the update of a variable that no helper can reach may wait: nothing else in the
        // expression may assign it.
        let is_addressed = |site: &Site| self.facts.of(*site).addressed;
        let in_memory = matches!(&old, Operand::Number(e) if !matches!(e.kind(), ExprKind::Var(_)))
            || matches!(&place, Lvalue::Memory(pointer) if !matches!(old, Operand::Number(_)) || pointer.targets.iter().any(is_addressed));
        for e in old.exprs_mut().into_iter().filter(|_| in_memory) {
            *e = self.spill("old", e.clone());
        }
        let new = self.operation(Infix::Arithmetic(op), old.clone(), one, span)?;
        let (update, _) =
            self.isolated(false, |this| this.update(place, None, new, false, span))?;
        if in_memory { &mut self.out.stmts } else { &mut self.out.pending }.extend(update);
        Ok(old)
    }
}

/// `a[i]`, which may also be written `i[a]`.
fn element([first]: [Operand; 1], second: Operand, array: Span, index: Span) -> Result<Pointer> {
    let (pointer, count) = match (first, second) {
        (pointer @ Operand::Pointer(_), count) | (count, pointer @ Operand::Pointer(_)) => {
            (pointer, count)
        }
        _ => return malformed(array, "this is not an array or a pointer"),
    };
    let mut pointer = as_pointer(pointer, array)?;
    pointer.pointee.require_complete(array)?;
    pointer.advance(BinaryOp::Add(crate::ir::Overflow::Absent), &as_index(count, index)?);
    Ok(*pointer)
}
