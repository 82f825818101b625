//! From subscripts to machine addresses, and loads and stores at them.
//!
//! An address is split into a constant, which becomes the displacement; a part that the loop does
//! not change, which is hoisted and shared; and a part that it does. That last is the scaled
//! counter where the machine can do that, and otherwise a pointer that an innermost loop steps.

use super::bounds::Sweep;
use super::builder::{Builder, Origin, ScopeKind};
use super::polynomial::Polynomial;
use super::{Address, Carried, Node, Op, Reg, Ty};
use crate::ir::{Access, ArrayId, BinaryOp, CallError, CompareOp, Storage, Type};

/// The pointers of an innermost counted loop.
pub(super) struct Stepping {
    pub counter: Reg,
    pub start: Polynomial,
    pub step: i64,
    pub pointers: Vec<Pointer>,
    /// What is left to test before the loop.
    pub sweeps: Vec<Sweep>,
}

/// `origin + counter * stride`. Other addresses with this stride lie a fixed distance from it.
pub(super) struct Pointer {
    origin: Polynomial,
    stride: Polynomial,
    initial: Reg,
    current: Reg,
}

/// A byte of an array.
#[derive(Clone)]
pub(super) struct Location {
    pub array: ArrayId,
    /// The distance in bytes from the array's start.
    pub offset: Polynomial,
}

impl Location {
    pub fn moved(&self, bytes: i64) -> Location {
        Location { array: self.array, offset: self.offset.clone().plus(bytes, &1.into()) }
    }
}

impl Builder<'_> {
    /// The distance in elements of an access from the start of its array.
    pub fn offset(&mut self, access: &Access) -> Polynomial {
        if self.function.is_pointed(access.array) {
            return self.follow(access);
        }
        let extents = &self.function.array(access.array).inner;
        let mut offset = Polynomial::default();
        for (position, subscript) in access.index.iter().enumerate() {
            if position > 0 {
                let extent = self.index(&extents[position - 1]);
                offset = self.product(&offset, &extent);
            }
            let mut subscript = self.index(subscript);
            // A checked offset is needed whole, so there is no gain in taking it apart.
            if access.checked
                && self.tests_bounds(access.array)
                && position + 1 < access.index.len()
            {
                let row = self.compute(&offset.plus(1, &subscript));
                (offset, subscript) = (Polynomial::default(), self.symbol(row));
            }
            offset = offset.plus(1, &subscript);
        }
        offset
    }

    /// Evaluates an access, and checks it if it asks for that.
    pub fn locate(&mut self, access: &Access) -> Location {
        let offset = self.offset(access);
        self.locate_offset(access, offset)
    }

    /// The same for another element of its array.
    pub fn locate_offset(&mut self, access: &Access, mut offset: Polynomial) -> Location {
        let array = access.array;
        if access.checked
            && self.tests_bounds(array)
            && self.add_to_sweep(array, &offset, 0).is_none()
        {
            let whole = self.compute(&offset);
            self.check_bounds(CompareOp::Ge, whole, self.arrays[array.index()].length, array);
            offset = self.symbol(whole);
        }
        self.location(array, &offset)
    }

    /// The element at `offset`.
    pub fn location(&self, array: ArrayId, offset: &Polynomial) -> Location {
        Location { array, offset: offset.scaled(self.function.array(array).element.bytes() as i64) }
    }

    /// Fails if `a op b` holds for the unsigned numbers.
    pub fn check_bounds(&mut self, op: CompareOp, a: Reg, b: Reg, array: ArrayId) {
        let [a, b] = [a, b].map(|reg| self.view(reg, Type::U64));
        let outside = self.compare(op, a, b);
        self.fail_if_outside(outside, array);
    }

    /// C's own arrays are as long as its program makes them, whatever they declare.
    fn tests_bounds(&self, array: ArrayId) -> bool {
        !self.function.interface.is_linked
            || matches!(self.function.array(array).storage, Storage::Local | Storage::Constant(_))
    }

    pub fn fail_if_outside(&mut self, outside: Reg, array: ArrayId) {
        if !self.tests_bounds(array) {
            return;
        }
        self.fail_if(outside, |this| CallError::OutOfBounds {
            array: this.function.array(array).name.clone(),
            span: this.span,
        });
    }

    /// A location as one value.
    pub fn pointer(&mut self, location: &Location) -> Reg {
        let base = self.symbol(self.arrays[location.array.index()].base);
        self.compute(&base.plus(1, &location.offset))
    }

    pub fn address(&mut self, location: &Location) -> Address {
        let depth = |reg| self.place(reg).depth;
        let deepest = location.offset.values().map(depth).max().unwrap_or(0);
        let (mut changing, mut fixed) = location.offset.split(|reg| depth(reg) == deepest);
        let offset = i32::try_from(fixed.constant).unwrap_or(0);
        fixed.constant -= i64::from(offset);
        let base = self.arrays[location.array.index()].base;
        let fixed = fixed.plus(1, &self.symbol(base));
        let (base, index) = self.stepped(&fixed, &changing).unwrap_or_else(|| {
            let scale = changing.take_scale();
            let index =
                (changing.as_constant().is_none()).then(|| (self.compute(&changing), scale));
            (self.compute(&fixed), index)
        });
        let address = Address { base, index, offset };
        // Neighbouring accesses then share the sum.
        if offset == 0 || self.can().scale_index { address } else { self.without_index(address) }
    }

    pub fn without_index(&mut self, address: Address) -> Address {
        let Some((index, scale)) = address.index else { return address };
        let bytes = self.by(BinaryOp::Shl, index, scale.ilog2().into());
        Address { base: self.add(address.base, bytes), index: None, ..address }
    }

    pub fn stepping(&mut self, level: usize) -> Option<&mut Stepping> {
        match &mut self.scopes[level].kind {
            ScopeKind::Loop(stepping) => stepping.as_deref_mut(),
            _ => None,
        }
    }

    /// A base and an index for `origin + changing`, if stepping a pointer is the best way.
    fn stepped(
        &mut self,
        origin: &Polynomial,
        changing: &Polynomial,
    ) -> Option<(Reg, Option<(Reg, u8)>)> {
        let is_loop = |level: &usize| matches!(self.scopes[*level].kind, ScopeKind::Loop(_));
        let level = (self.context.level as usize..self.scopes.len()).rfind(is_loop)?;
        let (stride, rest) = changing.divide(self.stepping(level)?.counter);
        // Any machine scales an index by the size of what it loads, as a loop with step 1 needs.
        let scales = self.can().scale_index;
        let is_scaled = match stride.as_constant() {
            Some(1 | 2 | 4 | 8) => scales || self.stepping(level)?.step == 1,
            other => other == Some(0),
        };
        let invariant = |p: &Polynomial| p.values().all(|r| (self.place(r).level as usize) < level);
        if rest.as_constant().is_none() || is_scaled || !invariant(&stride) || !invariant(origin) {
            return None;
        }
        let stepping = self.stepping(level)?;
        if let Some(pointer) = stepping.pointers.iter().find(|p| p.stride == stride) {
            let (current, mut distance) =
                (pointer.current, origin.clone().plus(-1, &pointer.origin));
            let scale = if scales { distance.take_scale() } else { 1 };
            let apart = distance.as_constant() != Some(0);
            return Some((current, apart.then(|| (self.compute(&distance), scale))));
        }
        let start = stepping.start.clone();
        let initial = self.product(&start, &stride).plus(1, origin);
        let pointer = Pointer {
            origin: origin.clone(),
            stride,
            initial: self.compute(&initial),
            current: self.opaque_at(Ty::WORD, level),
        };
        let current = pointer.current;
        self.stepping(level)?.pointers.push(pointer);
        Some((current, None))
    }

    /// Steps the pointers at the end of the current loop's body.
    pub fn step_pointers(&mut self) -> Vec<Carried> {
        let Some(stepping) = self.stepping(self.scopes.len() - 1) else {
            return Vec::new();
        };
        let (step, pointers) = (stepping.step, std::mem::take(&mut stepping.pointers));
        let carry = |pointer: Pointer| {
            let distance = self.compute(&pointer.stride.scaled(step));
            Carried {
                initial: pointer.initial,
                current: pointer.current,
                next: self.op(Op::Add, Ty::WORD, &[pointer.current, distance]),
                result: self.opaque(Ty::WORD, Origin::Data),
            }
        };
        pointers.into_iter().map(carry).collect()
    }

    fn memory_class(&self, array: ArrayId) -> usize {
        if self.function.may_overlap(array) { 0 } else { array.index() + 1 }
    }

    /// The last time at which `array` may have changed.
    pub fn changed_at(&self, array: ArrayId) -> u32 {
        self.stored_at[self.memory_class(array)].max(self.clobbered_at)
    }

    /// Forgets the loads that a store to `array` might change, and gives the time.
    pub fn touch(&mut self, array: ArrayId) -> u32 {
        let class = self.memory_class(array);
        self.time += 1;
        self.stored_at[class] = self.time;
        self.time
    }

    /// A load of consecutive elements, unless its result is at hand.
    pub fn load(&mut self, ty: Ty, from: &Location, mask: Option<Reg>, volatile: bool) -> Reg {
        let address = self.address(from);
        let time = self.changed_at(from.array);
        let key = (address, ty, mask, time);
        if let Some(&(reg, place)) = self.loaded.get(&key)
            && self.is_available(place)
            && !volatile
        {
            return reg;
        }
        let to = self.opaque(ty, Origin::Data);
        self.loaded.insert(key, (to, self.place(to)));
        if ty.is_vector() && ty.element.is_integer() && mask.is_none() {
            self.loaded_from.insert(to, (from.clone(), time));
        }
        self.push(Node::Load { to, address, mask, volatile });
        to
    }

    /// A store of consecutive elements.
    pub fn store(&mut self, to: &Location, value: Reg, mask: Option<Reg>) {
        let address = self.address(to);
        let time = self.touch(to.array);
        if mask.is_none() {
            let key = (address, self.ty(value), None, time);
            self.loaded.insert(key, (value, self.here(Origin::Data)));
        }
        self.push(Node::Store { address, value, mask });
    }
}
