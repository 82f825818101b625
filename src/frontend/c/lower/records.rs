//! The layouts of structures and unions.

use std::cell::RefCell;
use std::rc::Rc;

use super::Lowering;
use super::declare::Binding;
use super::types::{CType, Element};
use crate::frontend::c::error::{Error, ErrorKind, Result, malformed, past_limit, unsupported};
use crate::frontend::c::syntax::{self, Base, Declaration};
use crate::frontend::c::unit::Name;
use crate::ir::{Span, Type};

const MAX_DEPTH: usize = 32;
/// Counting those of the records inside, each time that they occur.
const MAX_MEMBERS: usize = 1 << 14;
const MAX_BYTES: i64 = 1 << 40;

pub(super) struct Record {
    /// As in `struct point`.
    name: String,
    state: RefCell<State>,
}

#[derive(Clone)]
enum State {
    Declared,
    /// Its members are being read.
    Open,
    Defined(Rc<Body>),
    /// Pointers to it may still be passed on.
    Refused(Error),
}

pub(super) struct Body {
    pub is_union: bool,
    pub members: Vec<Member>,
    pub bytes: i64,
    pub alignment: i64,
    pub storage: Type,
    depth: usize,
    weight: usize,
}

#[derive(Clone)]
pub(super) struct Member {
    /// Empty for a record whose members count as the outer one's.
    pub name: String,
    pub offset: i64,
    pub ty: CType,
}

/// All the records of a pass. Those that point to each other would otherwise never be freed.
#[derive(Default)]
pub(super) struct Records<'a> {
    all: Vec<Rc<Record>>,
    /// Those with a tag at file scope. The first `completed` have been looked for in the file.
    tagged: Vec<(&'a str, Rc<Record>)>,
    completed: usize,
    being_laid_out: usize,
}

impl Drop for Records<'_> {
    fn drop(&mut self) {
        self.all.iter().for_each(|record| _ = record.state.replace(State::Declared));
    }
}

impl Record {
    pub fn body(&self) -> Option<Rc<Body>> {
        match &*self.state.borrow() {
            State::Defined(body) => Some(body.clone()),
            _ => None,
        }
    }

    pub fn require_body(&self, span: Span) -> Result<Rc<Body>> {
        match &*self.state.borrow() {
            State::Defined(body) => Ok(body.clone()),
            State::Refused(error) if error.kind() == ErrorKind::Malformed => Err(error.clone()),
            State::Refused(error) => Err(Error::new(
                error.kind(),
                span,
                format!("{} (in `{}`)", error.message(), self.name),
            )),
            _ => malformed(span, format!("`{}` is not defined", self.name)),
        }
    }

    /// The numbers of the members that lead to the one called `name`.
    pub fn path_to(&self, name: &str, span: Span) -> Result<Vec<usize>> {
        self.require_body(span)?
            .path_to(name)
            .map_or_else(|| malformed(span, format!("`{}` has no member `{name}`", self.name)), Ok)
    }

    pub fn member(&self, name: &str, span: Span) -> Result<Member> {
        let (mut body, mut found) =
            (self.body(), Member { name: name.into(), offset: 0, ty: CType::default() });
        for number in self.path_to(name, span)? {
            let own = body.expect("the path leads through records").members[number].clone();
            body = own.ty.record().and_then(|inner| inner.body());
            (found.offset, found.ty) = (found.offset + own.offset, own.ty);
        }
        Ok(found)
    }
}

impl Body {
    fn path_to(&self, name: &str) -> Option<Vec<usize>> {
        self.members.iter().enumerate().find_map(|(number, member)| match member.name.as_str() {
            "" => Some([vec![number], member.ty.record()?.body()?.path_to(name)?].concat()),
            own => (own == name).then(|| vec![number]),
        })
    }
}

impl CType {
    /// The offsets and types of numbers that cover its value, if there are at most `most`.
    pub fn leaves(&self, most: usize) -> Option<Vec<(i64, Type)>> {
        let bytes = self.bytes().filter(|&bytes| bytes <= 16 * most as i64)?;
        let number = if self.storage() == Type::Bool { Type::U8 } else { self.storage() };
        let words = |bytes: i64| {
            Vec::from_iter((0..bytes).step_by(number.bytes()).map(|offset| (offset, number)))
        };
        let stride = self.units() * self.unit();
        let element = match &self.element {
            Element::Record(record) if let Some(body) = record.body() => {
                let own = |member: &Member| {
                    Some(Vec::from_iter(
                        member
                            .ty
                            .leaves(most)?
                            .into_iter()
                            .map(|(offset, ty)| (member.offset + offset, ty)),
                    ))
                };
                let covers = |leaves: &Vec<(i64, Type)>| {
                    leaves.iter().map(|leaf| leaf.1.bytes() as i64).sum::<i64>() == body.bytes
                };
                match body.is_union {
                    true => body
                        .members
                        .iter()
                        .filter_map(own)
                        .find(covers)
                        .unwrap_or_else(|| words(stride)),
                    false => body.members.iter().map(own).collect::<Option<Vec<_>>>()?.concat(),
                }
            }
            _ => words(stride),
        };
        let starts = (0..bytes).step_by(stride.max(1) as usize);
        let leaves = Vec::from_iter(
            starts.flat_map(|start| element.iter().map(move |&(offset, ty)| (start + offset, ty))),
        );
        (leaves.len() <= most).then_some(leaves)
    }
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn record_type(
        &mut self,
        written: &syntax::Record<'a>,
        span: Span,
    ) -> Result<Rc<Record>> {
        let new = |this: &mut Self| {
            let name = format!(
                "{} {}",
                if written.is_union { "union" } else { "struct" },
                written.tag.unwrap_or("{..}")
            );
            this.records.all.push(Rc::new(Record { name, state: RefCell::new(State::Declared) }));
            this.records.all[this.records.all.len() - 1].clone()
        };
        let record = match written.tag {
            None => new(self),
            Some(tag) => {
                let seen = if written.members.is_some() { 1 } else { usize::MAX };
                let local = self
                    .frame
                    .scopes
                    .iter()
                    .rev()
                    .take(seen)
                    .find_map(|scope| scope.get(&Name::Tag(tag)));
                let global =
                    self.records.tagged.iter().find(|own| own.0 == tag).map(|own| own.1.clone());
                let is_global = self.frame.is_global
                    || written.members.is_none()
                        && (global.is_some() || self.unit.find(Name::Tag(tag)).is_some());
                match (local, global) {
                    (Some(Binding::Type(ty)), _) if let Some(record) = ty.record() => {
                        record.clone()
                    }
                    (_, Some(record)) if is_global => record,
                    _ => {
                        let record = new(self);
                        self.spend(self.records.tagged.len() / 16, span)?;
                        match is_global {
                            true => self.records.tagged.push((tag, record.clone())),
                            false => self.define(
                                Name::Tag(tag),
                                Binding::Type(Element::Record(record.clone()).into()),
                                span,
                            )?,
                        }
                        record
                    }
                }
            }
        };
        let is_declared = matches!(*record.state.borrow(), State::Declared);
        if let (Some(members), true) = (&written.members, is_declared) {
            record.state.replace(State::Open);
            self.records.being_laid_out += 1;
            let body = self.nested(span, |this| this.lay_out_record(written, members, span));
            self.records.being_laid_out -= 1;
            record.state.replace(match body {
                Ok(body) => State::Defined(Rc::new(body)),
                Err(error) if error.kind() == ErrorKind::Unsupported => State::Refused(error),
                Err(error) => return Err(error),
            });
        }
        Ok(record)
    }

    /// Reads the definition of a record whose size is needed now.
    pub(super) fn complete(&mut self, ty: &CType, span: Span) -> Result<()> {
        if let Element::Record(record) = &ty.element
            && let Some(number) =
                self.records.tagged.iter().position(|own| Rc::ptr_eq(&own.1, record))
        {
            self.complete_tagged(number)?;
        }
        ty.require_complete(span)
    }

    /// A definition may name a `typedef` that names the record, so it waits until none is being read.
    pub(super) fn complete_named_records(&mut self) -> Result<()> {
        while !self.frame.is_global
            && self.records.being_laid_out == 0
            && self.records.completed < self.records.tagged.len()
        {
            self.records.completed += 1;
            self.complete_tagged(self.records.completed - 1)?;
        }
        Ok(())
    }

    fn complete_tagged(&mut self, number: usize) -> Result<()> {
        let (tag, record) = self.records.tagged[number].clone();
        let is_declared = matches!(*record.state.borrow(), State::Declared);
        let Some(item) = self.unit.find(Name::Tag(tag)).filter(|_| is_declared) else {
            return Ok(());
        };
        match self.unit.parse(item) {
            Ok(declaration) => {
                self.at_file_scope(|this| this.base_type(&declaration.specifiers).map(drop))
            }
            Err(error) => {
                record.state.replace(State::Refused(error));
                Ok(())
            }
        }
    }

    fn lay_out_record(
        &mut self,
        written: &syntax::Record<'a>,
        declarations: &[Declaration<'a>],
        span: Span,
    ) -> Result<Body> {
        if let Some(width) = written.bit_field {
            return unsupported(width, "a bit-field");
        } else if let Some(pragma) = self.unit.file.packing {
            return unsupported(pragma, "`#pragma pack` (use `__attribute__((packed))`)");
        }
        let mut body = Body {
            is_union: written.is_union,
            members: Vec::new(),
            bytes: 0,
            alignment: self.asked_alignment(&[&written.attributes])?.max(1),
            storage: Type::U8,
            depth: 1,
            weight: 0,
        };
        for Declaration { specifiers, declarators, .. } in declarations {
            let base = self.base_type(specifiers)?;
            if declarators.is_empty()
                && matches!(&specifiers.base, Base::Record(inner) if inner.tag.is_none())
            {
                self.complete(&base, span)?;
                body.add(
                    "",
                    base.clone(),
                    if written.attributes.is_packed { 1 } else { base.alignment() },
                    span,
                )?;
            }
            for (declarator, _) in declarators {
                self.spend(1, declarator.span)?;
                let ty = self.derived_type(base.clone(), &declarator.derived, declarator.span)?;
                self.complete(&ty, declarator.span)?;
                let is_packed =
                    [&written.attributes, &specifiers.attributes, &declarator.attributes]
                        .iter()
                        .any(|own| own.is_packed);
                let asked =
                    self.asked_alignment(&[&specifiers.attributes, &declarator.attributes])?;
                let alignment = asked.max(if is_packed { 1 } else { ty.alignment() });
                body.add(declarator.name, ty, alignment, declarator.span)?;
            }
        }
        if body.bytes == 0 {
            return unsupported(span, "a structure of no bytes");
        }
        body.bytes = (body.bytes as u64).next_multiple_of(body.alignment as u64) as i64;
        // The widest, and of those a float, since sums and products are then seen for what they are.
        let types =
            body.members.iter().map(|member| member.ty.storage()).filter(|ty| *ty != Type::Bool);
        let widest = types
            .max_by_key(|ty| (ty.bytes(), ty.is_float(), *ty == Type::U64))
            .unwrap_or(Type::U8);
        let is_aligned = body.bytes % widest.bytes() as i64 == 0
            && body.members.iter().all(|member| member.offset % member.ty.unit() == 0);
        body.storage = if is_aligned { widest } else { Type::U8 };
        Ok(body)
    }
}

impl Body {
    fn add(&mut self, name: &str, ty: CType, alignment: i64, span: Span) -> Result<()> {
        let bytes = match ty.bytes() {
            _ if ty.is_void() => return malformed(span, "a member cannot have type `void`"),
            Some(bytes) => bytes,
            None if ty.extents.first() == Some(&None) => 0,
            None => return unsupported(span, "a member of variable size"),
        };
        let offset = if self.is_union {
            0
        } else {
            (self.bytes as u64).next_multiple_of(alignment as u64) as i64
        };
        if let Element::Record(inner) = &ty.element
            && let Some(inner) = inner.body()
        {
            (self.depth, self.weight) =
                (self.depth.max(inner.depth + 1), self.weight + inner.weight);
        }
        self.weight += 1;
        (self.bytes, self.alignment) =
            (self.bytes.max(offset.saturating_add(bytes)), self.alignment.max(alignment));
        if self.depth > MAX_DEPTH || self.weight > MAX_MEMBERS || self.bytes > MAX_BYTES {
            return past_limit(
                span,
                format!(
                    "a structure nests more than {MAX_DEPTH} deep, or has more than {MAX_MEMBERS} members or {MAX_BYTES} bytes"
                ),
            );
        }
        self.members.push(Member { name: name.into(), offset, ty });
        Ok(())
    }
}
