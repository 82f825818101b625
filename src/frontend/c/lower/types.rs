//! C's types.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowering;
use super::arithmetic::{convert, number};
use super::declare::Binding;
use super::records::Record;
use crate::frontend::c::error::{Error, ErrorKind, Result, malformed, past_limit, unsupported};
use crate::frontend::c::syntax::{
    self, Attributes, Base, Declarator, Derived, Enumerator, Half, Specifiers, TypeName,
};
use crate::frontend::c::unit::Name;
use crate::ir::{Expr, Layout, Member, Span, Type};

const MAX_RANK: usize = 32;

/// How many pointers deep a layout describes what they point to.
const DESCRIBED_POINTERS: usize = 3;
/// The members of records behind pointers that one layout describes.
const DESCRIBED_MEMBERS: usize = 4096;

/// An element, or an array of them.
#[derive(Clone, Default)]
pub(super) struct CType {
    pub element: Element,
    /// `I64`, outermost first. Only the first may be unknown.
    pub extents: Vec<Option<Expr>>,
    pub is_const: bool,
    pub is_volatile: bool,
    /// What an attribute of a `typedef` asks for, or 0.
    pub least_alignment: i64,
}

#[derive(Clone, Default)]
pub(super) enum Element {
    #[default]
    Void,
    Number(Type),
    Half(Half),
    Complex(Type),
    Pointer(Rc<CType>),
    Record(Rc<Record>),
    /// A structure may hold one, of this size, as long as nothing uses it.
    Refused(Rc<str>, i64),
}

impl From<Element> for CType {
    fn from(element: Element) -> CType {
        CType { element, ..CType::default() }
    }
}

impl CType {
    pub fn of(number: Type) -> CType {
        Element::Number(number).into()
    }

    pub fn pointer_to(pointee: CType) -> CType {
        Element::Pointer(Rc::new(pointee)).into()
    }

    pub fn void_pointer() -> CType {
        CType::pointer_to(CType::default())
    }

    /// Its element, unless it is an array.
    pub fn single(&self) -> Option<&Element> {
        self.extents.is_empty().then_some(&self.element)
    }

    /// Its type, if this is a number.
    pub fn number(&self) -> Option<Type> {
        match self.single() {
            Some(Element::Number(ty)) => Some(*ty),
            _ => None,
        }
    }

    pub fn is_void(&self) -> bool {
        matches!(self.element, Element::Void)
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.single(), Some(Element::Pointer(_)))
    }

    pub fn record(&self) -> Option<&Rc<Record>> {
        match self.single() {
            Some(Element::Record(record)) => Some(record),
            _ => None,
        }
    }

    /// `void`, unless this is a pointer.
    pub fn pointee(&self) -> CType {
        match self.single() {
            Some(Element::Pointer(pointee)) => CType::clone(pointee),
            _ => CType::default(),
        }
    }

    /// The numbers that memory of this type is taken to be made of. For `void` they are bytes.
    pub fn storage(&self) -> Type {
        match &self.element {
            Element::Number(ty) | Element::Complex(ty) => *ty,
            Element::Half(_) => Type::U16,
            Element::Pointer(_) => Type::U64,
            Element::Record(record) => record.body().map_or(Type::U8, |body| body.storage),
            Element::Void | Element::Refused(..) => Type::U8,
        }
    }

    /// The size of those numbers.
    pub fn unit(&self) -> i64 {
        self.storage().bytes() as i64
    }

    /// How many of them an element has.
    pub fn units(&self) -> i64 {
        match &self.element {
            Element::Complex(_) => 2,
            Element::Record(record) => record.body().map_or(1, |body| body.bytes / self.unit()),
            Element::Refused(_, bytes) => *bytes,
            _ => 1,
        }
    }

    /// How many of them it holds in all, unless an extent is unknown.
    pub fn count(&self) -> Option<Expr> {
        let elements = self
            .extents
            .iter()
            .try_fold(Expr::int(1), |product, extent| Some(product.times(extent.as_ref()?)));
        Some(elements?.times(&Expr::int(self.units())))
    }

    /// Its size, if that is a constant.
    pub fn bytes(&self) -> Option<i64> {
        self.extents.iter().try_fold(self.units() * self.unit(), |bytes, extent| {
            bytes.checked_mul(extent.as_ref()?.as_int()?)
        })
    }

    pub fn size(&self, span: Span) -> Result<Expr> {
        self.require_complete(span)?;
        match self.count() {
            Some(count) => Ok(convert(count.times(&Expr::int(self.unit())), Type::U64)),
            None => malformed(span, "the size of this array is not known"),
        }
    }

    pub fn alignment(&self) -> i64 {
        match &self.element {
            _ if self.least_alignment > 0 => self.least_alignment,
            Element::Record(record) => record.body().map_or(1, |body| body.alignment),
            Element::Refused(_, bytes) => 1 << bytes.trailing_zeros().min(4),
            _ => self.unit(),
        }
    }

    pub fn require_complete(&self, span: Span) -> Result<()> {
        match &self.element {
            Element::Record(record) => record.require_body(span).map(drop),
            _ => Ok(()),
        }
    }

    /// Refuses a type that is outside the subset, or that leads to one through pointers.
    pub fn require_supported(&self, span: Span) -> Result<()> {
        match &self.element {
            Element::Pointer(pointee) => pointee.require_supported(span),
            Element::Refused(what, _) => unsupported(span, what),
            _ => Ok(()),
        }
    }

    fn pointer_depth(&self) -> usize {
        match &self.element {
            Element::Pointer(pointee) => 1 + pointee.pointer_depth(),
            _ => 0,
        }
    }

    /// The type of a parameter declared with this one, and the extent that it loses.
    pub fn adjusted(mut self) -> (CType, Option<Expr>) {
        if self.extents.is_empty() {
            return (self, None);
        }
        let rows = self.extents.remove(0);
        (CType::pointer_to(self), rows)
    }

    /// Of one element, without its extents.
    pub fn element_layout(&self) -> Layout {
        self.describe(DESCRIBED_POINTERS, &mut { DESCRIBED_MEMBERS })
    }

    fn describe(&self, pointers: usize, room: &mut usize) -> Layout {
        match &self.element {
            Element::Half(Half::Ieee) => Layout::Float16,
            Element::Half(Half::Brain) => Layout::BFloat16,
            Element::Complex(part) => Layout::Complex(*part),
            Element::Pointer(pointee) => {
                let is_known = pointers > 0
                    && *room > 0
                    && !matches!(pointee.element, Element::Void | Element::Refused(..))
                    && pointee.require_complete(Span::default()).is_ok();
                Layout::Pointer(is_known.then(|| Arc::new(pointee.describe(pointers - 1, room))))
            }
            Element::Record(record) if let Some(body) = record.body() => {
                *room = room.saturating_sub(body.members.len());
                let member = |own: &super::records::Member| {
                    let array = |element, extent: &Option<Expr>| {
                        Layout::Array(
                            extent.as_ref().and_then(Expr::as_int).unwrap_or(0) as usize,
                            Arc::new(element),
                        )
                    };
                    Member {
                        name: own.name.clone(),
                        offset: own.offset as usize,
                        layout: own.ty.extents.iter().rfold(own.ty.describe(pointers, room), array),
                    }
                };
                Layout::Record(body.bytes as usize, body.members.iter().map(member).collect())
            }
            Element::Refused(_, bytes) => {
                Layout::Array(*bytes as usize, Arc::new(Layout::Number(Type::U8)))
            }
            _ => Layout::Number(self.storage()),
        }
    }
}

pub(super) fn function_pointer(span: Span) -> Error {
    Error::new(ErrorKind::Unsupported, span, "a function pointer is not supported")
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn type_name(&mut self, name: &TypeName<'a>) -> Result<CType> {
        let base = self.base_type(&name.specifiers)?;
        let ty = self.derived_type(base, &name.declarator.derived, name.declarator.span)?;
        Ok(self.bind_extents(ty, &name.declarator))
    }

    pub(super) fn base_type(&mut self, specifiers: &Specifiers<'a>) -> Result<CType> {
        let span = specifiers.span;
        let named = |this: &mut Self, name| match this.lookup(name, span)? {
            Binding::Type(ty) => Ok(ty),
            _ => malformed(span, "this is not a type"),
        };
        let mut ty = match &specifiers.base {
            Base::Void => CType::default(),
            Base::Scalar(ty) => CType::of(*ty),
            Base::Typedef(name) => named(self, Name::Plain(name))?,
            Base::Enum(Some(tag), enumerators) if enumerators.is_empty() => {
                named(self, Name::Tag(tag))?
            }
            Base::Enum(tag, enumerators) => self.enumeration(*tag, enumerators)?,
            Base::Half(half) => Element::Half(*half).into(),
            Base::Complex(part) => Element::Complex(*part).into(),
            Base::Record(record) => Element::Record(self.record_type(record, span)?).into(),
            Base::TypeOf(e) => self.unevaluated_type(e)?.1,
            Base::Type(name) => self.nested(span, |this| this.type_name(name))?,
            Base::Refused(name, bytes) => {
                Element::Refused(format!("`{name}`").into(), *bytes).into()
            }
        };
        ty.is_const |= specifiers.is_const;
        ty.is_volatile |= specifiers.is_volatile;
        self.complete_named_records()?;
        Ok(ty)
    }

    /// The greatest alignment that these ask for, or 0.
    pub(super) fn asked_alignment(&mut self, attributes: &[&Attributes<'a>]) -> Result<i64> {
        let mut greatest = 0;
        for e in attributes.iter().flat_map(|own| &own.alignments) {
            match self.integer_constant(e)? {
                asked @ 0..=0x1000_0000 if asked.count_ones() <= 1 => {
                    greatest = greatest.max(asked as i64)
                }
                _ => return malformed(e.span, "an alignment must be a power of two"),
            }
        }
        Ok(greatest)
    }

    /// As in gcc and clang, the type is unsigned unless some value is negative.
    fn enumeration(
        &mut self,
        tag: Option<&'a str>,
        enumerators: &[Enumerator<'a>],
    ) -> Result<CType> {
        let (mut next, mut ty) = (0, Type::U32);
        for enumerator in enumerators {
            self.spend(1, enumerator.span)?;
            let value = enumerator.value.as_ref().map_or(Ok(next), |e| self.integer_constant(e))?;
            if i32::try_from(value).is_err() {
                return unsupported(enumerator.span, "an enumerator that does not fit an `int`");
            }
            if value < 0 {
                ty = Type::I32;
            }
            self.define(
                Name::Plain(enumerator.name),
                Binding::Constant(number(Type::I32, value as i64)),
                enumerator.span,
            )?;
            next = value + 1;
        }
        if let Some(tag) = tag {
            self.define(Name::Tag(tag), Binding::Type(CType::of(ty)), enumerators[0].span)?;
        }
        Ok(CType::of(ty))
    }

    pub(super) fn integer_constant(&mut self, e: &syntax::Expr<'a>) -> Result<i128> {
        let (stmts, value) = self.isolated(false, |this| this.sequenced(e))?;
        let value = super::exprs::as_number(value, e.span)?;
        match super::arithmetic::constant(&value).and_then(|value| value.as_integer()) {
            Some(value) if stmts.is_empty() => Ok(value),
            _ => malformed(e.span, "this must be an integer constant"),
        }
    }

    pub(super) fn derived_type(
        &mut self,
        mut ty: CType,
        derived: &[Derived<'a>],
        span: Span,
    ) -> Result<CType> {
        for step in derived {
            match step {
                Derived::Function(_) => {
                    ty = Element::Refused("a function pointer".into(), 1).into()
                }
                Derived::Pointer if ty.pointer_depth() == MAX_RANK => {
                    return past_limit(span, format!("pointers nest more than {MAX_RANK} deep"));
                }
                Derived::Pointer if ty.extents.contains(&None) => {
                    return unsupported(span, "a pointer to an array of unknown size");
                }
                Derived::Pointer => ty = CType::pointer_to(ty),
                Derived::Array(_) if ty.is_void() || ty.extents.contains(&None) => {
                    return malformed(span, "the elements of this array have no known size");
                }
                Derived::Array(_) if ty.extents.len() == MAX_RANK => {
                    return past_limit(span, format!("an array has more than {MAX_RANK} extents"));
                }
                Derived::Array(extent) => {
                    self.complete(&ty, span)?;
                    let extent = extent.as_ref().map(|e| self.extent(e)).transpose()?;
                    ty.extents.insert(0, extent);
                }
            }
        }
        Ok(ty)
    }

    fn extent(&mut self, e: &syntax::Expr<'a>) -> Result<Expr> {
        let extent = self.integer(e)?;
        if extent.as_int().is_some_and(|extent| extent < 0) {
            return malformed(e.span, "this extent is negative");
        }
        Ok(extent)
    }

    /// Makes the extents keep their values for the rest of the block.
    pub(super) fn bind_extents(&mut self, mut ty: CType, declarator: &Declarator) -> CType {
        for extent in ty.extents.iter_mut().flatten() {
            let declared = self.site(declarator.position);
            let site = self.facts.site(declared, u32::MAX);
            *extent = self.bind(site, "extent", extent.clone());
        }
        if let Element::Pointer(pointee) = &mut ty.element {
            *pointee = Rc::new(self.bind_extents(CType::clone(pointee), declarator));
        }
        ty
    }
}
