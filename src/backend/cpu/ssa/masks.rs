//! Masked loads and stores that the processor has no instruction for.
//!
//! A whole vector is loaded wherever that can do no harm, and stored where nobody can tell. Otherwise
//! each lane has an access of its own, without a branch: one that is off goes to a spare stack slot.

use super::builder::{Builder, Origin, SPARE_BYTES};
use super::lanes::Strided;
use super::{Address, Reg, Regs, Ty};
use crate::ir::{BinaryOp, CompareOp, Machine, Type};

/// The bytes from the lowest lane of a compact access to the end of its highest.
struct Extent {
    /// From the start of the array to the lowest lane.
    offset: Reg,
    /// From there to lane 0.
    lead: i64,
    bytes: i64,
}

impl<'a> Builder<'a> {
    /// A mask in a form that can be stored.
    pub fn flags_of(&mut self, mask: Reg) -> Reg {
        match self.ty(mask).element {
            Type::Bool => self.truth_to_number(mask, Type::U8),
            _ => mask,
        }
    }

    pub fn load_masked_lanes(&mut self, access: &Strided, mask: Reg) -> Reg {
        if access.stride.as_constant() == Some(0) {
            let (loaded, zero) = (self.load_if_any(access, mask), self.bits(access.ty, 0));
            return self.select(mask, loaded, zero);
        }
        let mut whole = Strided { mask: None, ..access.clone() };
        let is_harmless = match self.extent(access) {
            None => self.bits(Ty::scalar(Type::Bool), 0),
            Some(extent) if self.function.knows_lengths() => self.lies_in_array(access, &extent),
            Some(extent) => self.lies_on_a_page(&mut whole, &extent, mask),
        };
        let loaded = self.lopsided_branch(is_harmless, |this, taken| {
            Regs::from_elem(
                if taken { this.load_lanes(&whole) } else { this.load_each(access, mask) },
                1,
            )
        });
        let zero = self.bits(access.ty, 0);
        self.select(mask, loaded[0], zero)
    }

    pub fn store_masked_lanes(&mut self, access: &Strided, mask: Reg, value: Reg) {
        let may_rewrite = matches!(access.stride.as_constant(), Some(1 | -1))
            && self.function.knows_lengths()
            && self.function.is_private(access.first.array)
            && !self.context.threaded;
        let is_harmless = match may_rewrite.then(|| self.extent(access)).flatten() {
            Some(extent) => self.lies_in_array(access, &extent),
            None => self.bits(Ty::scalar(Type::Bool), 0),
        };
        self.lopsided_branch(is_harmless, |this, taken| {
            if taken {
                let whole = Strided { mask: None, ..access.clone() };
                let old = this.load_lanes(&whole);
                let new = this.select(mask, value, old);
                this.store_lanes(&whole, new);
            } else {
                let is_stored = this.any(mask);
                this.when(is_stored, |this| this.store_each(access, mask, value));
            }
            Regs::new()
        });
        self.touch(access.first.array);
    }

    fn extent(&mut self, access: &Strided) -> Option<Extent> {
        let (lowest, distances) = access.compact()?;
        let [first, last] =
            [distances[0], distances[distances.len() - 1]].map(|at| at as i64 * access.size());
        Some(Extent {
            offset: self.compute(&lowest.offset),
            lead: first,
            bytes: first.max(last) + access.size(),
        })
    }

    fn lies_in_array(&mut self, access: &Strided, extent: &Extent) -> Reg {
        let length = self.symbol(self.arrays[access.first.array.index()].length);
        let room = self.compute(&length.scaled(access.size()).plus(1 - extent.bytes, &1.into()));
        let room = self.by(BinaryOp::Max, room, 0);
        let [offset, room] = [extent.offset, room].map(|reg| self.view(reg, Type::U64));
        self.compare(CompareOp::Lt, offset, room)
    }

    /// A lane that is on shows that its page exists. If none is, `access` moves to the stack.
    fn lies_on_a_page(&mut self, access: &mut Strided, extent: &Extent, mask: Reg) -> Reg {
        let (base, spare) = (self.arrays[access.first.array.index()].base, self.spare_slot());
        let (is_read, lowest) = (self.any(mask), self.add(base, extent.offset));
        let chosen = self.select(is_read, lowest, spare);
        access.first.offset =
            self.symbol(chosen).plus(-1, &self.symbol(base)).plus(extent.lead, &1.into());
        let before = self.by(BinaryOp::And, lowest, Machine::SMALLEST_PAGE as u64 - 1);
        self.compare_with(CompareOp::Le, before, (Machine::SMALLEST_PAGE - extent.bytes) as u64)
    }

    /// One element in every lane. If no lane is on, the stack is read in its place.
    fn load_if_any(&mut self, access: &Strided, mask: Reg) -> Reg {
        let (spare, is_on, first) =
            (self.spare_slot(), self.any(mask), self.pointer(&access.first));
        let from = Address::word(self.select(is_on, first, spare), 0);
        let element = self.fetch(Ty::scalar(access.ty.element), from, Origin::Data);
        self.splat(element, access.ty.lanes)
    }

    fn load_each(&mut self, access: &Strided, mask: Reg) -> Reg {
        let mut addresses = self.diverted_addresses(access, mask);
        self.pack(access.ty, &mut |this| {
            let address = addresses(this);
            this.fetch(Ty::scalar(access.ty.element), address, Origin::Data)
        })
    }

    fn store_each(&mut self, access: &Strided, mask: Reg, value: Reg) {
        let mut addresses = self.diverted_addresses(access, mask);
        for lane in 0..access.ty.lanes {
            let (address, element) = (addresses(self), self.extract(value, lane));
            self.put(address, element);
        }
    }

    /// Gives the address of each lane in turn, or a spare one where the mask is off.
    fn diverted_addresses(
        &mut self,
        access: &Strided,
        mask: Reg,
    ) -> impl FnMut(&mut Self) -> Address + use<'a> {
        let flags = self.flags_of(mask);
        let (kind, mut pointer) = (self.ty(flags), self.pointer(&access.first));
        let words = self
            .reinterpret(flags, Ty { element: Type::U32, lanes: (kind.bytes() / 4).max(2) as u8 });
        // Neighbours differ only in their displacements, as far as the slot reaches.
        let stride = access.stride.scaled(access.size());
        let (near, far) = match stride.as_constant() {
            Some(near @ 0..=8) if near as usize * usize::from(kind.lanes) + 8 <= SPARE_BYTES => {
                (near as usize, self.int(0))
            }
            _ => (0, self.compute(&stride)),
        };
        let (spare, mut lane) = (self.spare_slot(), 0);
        move |this| {
            let byte = lane * kind.element.bytes();
            let word = this.extract(words, (byte / 4) as u8);
            let flag = this.by(BinaryOp::And, word, 1 << (byte % 4 * 8));
            let is_on = this.compare_with(CompareOp::Ne, flag, 0);
            let address = Address {
                base: this.select(is_on, pointer, spare),
                index: None,
                offset: (lane * near) as i32,
            };
            (pointer, lane) = (this.add(pointer, far), lane + 1);
            address
        }
    }
}
