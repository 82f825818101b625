//! Raw pointers, whose objects are not known at compile time, and the parts of a record.

use super::arithmetic::{compare, convert, number, select};
use super::pointer::Pointer;
use super::types::CType;
use super::{Lowering, Object};
use crate::ir::{
    Access, ArrayDecl, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, Overflow, Span, Storage, Type,
};

fn address_of(array: ArrayId) -> Expr {
    Expr::new(Type::I64, 1, ExprKind::Address(array))
}

impl Lowering<'_, '_> {
    /// An `I64` to compare. Unless the pointer is raw, nothing may be reached through it.
    pub(super) fn address(&self, pointer: &Pointer) -> Expr {
        let bytes = pointer.offset().times(&Expr::int(pointer.pointee.unit()));
        let address = match (self.origin(pointer), bytes) {
            (origin, bytes) if bytes.as_int() == Some(0) => origin,
            (origin, bytes) => Expr::binary(BinaryOp::Add(Overflow::Wraps), origin, bytes),
        };
        convert(select(pointer.null.clone(), Expr::int(0), address), Type::I64)
    }

    /// Where its offset counts from.
    fn origin(&self, pointer: &Pointer) -> Expr {
        let own = pointer.targets.iter().rev().filter_map(|site| {
            Some((
                site,
                match self.objects.get(site)? {
                    Object::Array(array) | Object::Heap(array, _) => address_of(*array),
                    // A variable has no address; these differ from each other and from any array's.
                    Object::Vars(_) => number(Type::I64, -1024 * (1 + i64::from(site.0))),
                },
            ))
        });
        let choose = |otherwise: Option<Expr>, (site, address): (&super::Site, Expr)| {
            let is_it = compare(CompareOp::Eq, pointer.selector.clone(), site.number());
            Some(otherwise.map_or(address.clone(), |otherwise| select(is_it, address, otherwise)))
        };
        pointer.base.clone().or_else(|| own.fold(None, choose)).unwrap_or(Expr::int(0))
    }

    /// The same pointer as a raw one, which may go anywhere.
    pub(super) fn exposed(&mut self, pointer: Pointer) -> Pointer {
        if pointer.base.is_some() {
            return pointer;
        }
        for site in &pointer.targets {
            match self.objects.get(site) {
                Some(&Object::Array(array)) => self.make_reachable(array),
                Some(Object::Heap(..)) => self.facts.learn(*site, |fact| fact.is_raw = true),
                Some(Object::Vars(_)) => self.facts.learn(*site, |fact| fact.in_memory = true),
                None => {}
            }
        }
        let name = self.name_of(&pointer).into();
        match pointer.is_nullable() {
            true => Pointer::raw(self.address(&pointer), name, pointer.pointee),
            false => Pointer {
                base: Some(self.origin(&pointer)),
                name,
                targets: Vec::new(),
                selector: super::Site::default().number(),
                ..pointer
            },
        }
    }

    /// The address that a pointer stands for, to be kept or passed on.
    pub(super) fn exposed_address(&mut self, pointer: Pointer) -> Expr {
        let raw = self.exposed(pointer);
        self.address(&raw)
    }

    pub(super) fn name_of(&self, pointer: &Pointer) -> String {
        match pointer.targets.first().and_then(|site| self.objects.get(site)) {
            Some(Object::Array(array) | Object::Heap(array, _)) if pointer.name.is_empty() => {
                self.function.array(*array).name.clone()
            }
            _ if pointer.name.is_empty() => "memory".into(),
            _ => pointer.name.to_string(),
        }
    }

    pub(super) fn make_reachable(&mut self, array: ArrayId) {
        let declared = self.function.array(array);
        // Most bytes are no `bool`.
        let is_writable = !matches!(declared.storage, Storage::Constant(_))
            && declared.element != Type::Bool
            && self.function.declared(array).is_none_or(|own| !own.is_const);
        self.function.interface.reachable.insert(array, is_writable);
    }

    /// The number of type `ty` that a pointer points to, if it counts from `origin`.
    pub(super) fn pointed_access(
        &mut self,
        origin: Expr,
        pointer: &Pointer,
        ty: Type,
        span: Span,
    ) -> Access {
        let (name, element) = (self.name_of(pointer), if ty == Type::Bool { Type::U8 } else { ty });
        let declared = ArrayDecl {
            name: name.clone(),
            element,
            rows: None,
            inner: Vec::new(),
            storage: Storage::Pointed,
            span,
        };
        let array = *self
            .pointed
            .entry((name, element))
            .or_insert_with(|| self.function.add_array(declared));
        Access {
            volatile: pointer.pointee.is_volatile,
            ..Access::checked(array, vec![origin, pointer.offset()])
        }
    }

    /// The same in an array whose elements have another size.
    pub(super) fn overlay_access(
        &mut self,
        array: ArrayId,
        pointer: &Pointer,
        ty: Type,
        span: Span,
    ) -> Access {
        self.make_reachable(array);
        self.pointed_access(address_of(array), pointer, ty, span)
    }

    /// A pointer to the `ty` that lies `offset` bytes into the element that `whole` points to.
    pub(super) fn part(&mut self, mut whole: Pointer, offset: i64, mut ty: CType) -> Pointer {
        ty.is_const |= whole.pointee.is_const;
        ty.is_volatile |= whole.pointee.is_volatile;
        let (unit, units, own) = (whole.pointee.unit(), whole.pointee.units(), ty.unit());
        if own > unit || offset % own != 0 || self.stands_apart(&whole, &ty) {
            let raw = self.exposed(whole);
            let member = self.retarget(raw, CType::of(Type::U8)).flattened();
            let address = self.address(&Pointer {
                start: member.start.plus(&Expr::int(offset)),
                ..member.clone()
            });
            return Pointer::raw(address, member.name, ty);
        }
        if own == unit
            && units > 1
            && ty.bytes() == Some(own)
            && ty.extents.is_empty()
            && whole.pointee.extents.is_empty()
        {
            // As one more subscript, so that members are channels.
            whole.subscripts.resize(whole.subscripts.len().max(1), Expr::int(0));
            whole.extents.push(Expr::int(units));
            whole.subscripts.push(Expr::int(offset / unit));
            return Pointer { pointee: ty, ..whole };
        }
        let flat = self.retarget(whole.flattened(), ty);
        Pointer { start: flat.start.plus(&Expr::int(offset / own)), ..flat }
    }

    /// Whether a member is better an array of its own, as if it were a separate argument. So it is
    /// in a lone structure, unless that is only a few numbers of one type.
    fn stands_apart(&self, whole: &Pointer, member: &CType) -> bool {
        let Some(body) = whole.pointee.record().and_then(|record| record.body()) else {
            return false;
        };
        let is_in_memory = |site| matches!(self.objects.get(site), Some(Object::Array(array)) if !matches!(self.function.array(*array).storage, Storage::Constant(_)));
        let has_array = body.members.iter().any(|own| !own.ty.extents.is_empty());
        !body.is_union
            && !member.is_pointer()
            && (has_array || member.storage() != body.storage)
            && whole.offset().as_int().is_some()
            && whole.targets.iter().all(is_in_memory)
    }
}
