//! Register allocation and emission, in one walk over a unit.
//!
//! In straight code, the value whose next use is furthest gives up its register. At the edges of
//! loops and branches (see `regions`) values are moved to agreed places, so that an inner loop
//! gets every register that it can use, at the expense of the loops around it.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::Assembled;
use super::check::{Emitted, Trace};
use super::encode::Assembler;
use super::forms;
use super::instruction::{
    Base, Class, Condition, Freedom, Instruction, Item, Location, Memory, Operand, Register,
    SAVED_STACK_POINTER, Selected,
};
use super::jumps::{Detour, Landing};
use super::liveness::Liveness;
use super::moves::Move;
use super::regions::Region;
use crate::backend::cpu::Error;

const RAX: Register = 0;
const RDX: Register = 2;
/// `rdi`, `rsi`, `rdx`, `rcx`, `r8` and `r9`.
const PARAMETERS: [Register; 6] = [7, 6, 2, 1, 8, 9];
/// For each class, the registers that a call may change: all but `rbx`, `rbp` and `r12` to `r15`.
pub(super) const CLOBBERED_BY_CALL: [u32; 3] = [0x0fd7, u32::MAX, u32::MAX];
pub(super) const CLOBBERED_BY_DOUBLE: [u32; 3] = [1 << RAX | 1 << RDX, 0, 0];
const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];
const PAGE: usize = 4096;
const MAX_FRAME: usize = 768 << 10;

pub(super) const CLASSES: [Class; 3] = [Class::General, Class::Vector, Class::Mask];

/// The value in each register of each class.
pub(super) type Holders = [[Option<Register>; 32]; 3];

/// A part of the frame for spills, and the last position at which it is needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    bytes: u8,
    busy_until: usize,
    offset: i32,
}

pub(super) struct Allocator {
    pub unit: Selected,
    pub liveness: Liveness,
    pub assembler: Assembler,
    pub position: usize,
    pub holders: Holders,
    /// For each class, a bit for each register that holds nothing.
    free: [u32; 3],
    /// The real register of each virtual one.
    assigned: Vec<Option<Register>>,
    /// Whether each value's home holds it, and the order in which homes were filled.
    pub stored: Vec<bool>,
    pub store_log: Vec<Register>,
    /// The register in which a value would need no move at the end of its region.
    pub hints: Vec<Option<Register>>,
    /// The registers that the innermost loop expects to be filled when it repeats.
    pub expected: [u32; 3],
    /// The registers that the current instruction needs.
    locked: [u32; 3],
    slots: BTreeSet<Slot>,
    pub regions: Vec<Region>,
    pub landings: Vec<Landing>,
    pub detours: Vec<Detour>,
    /// The positions of the second arms of the branches whose first arms are being compiled.
    pub other_arms: Vec<(usize, usize)>,
    /// How much each value is read in the loop that is being entered; otherwise zeros.
    pub weights: Vec<u64>,
    /// What has been emitted, if it is to be checked.
    trace: Option<Trace>,
}

/// Also gives a trace for the checker, if it `traces`.
pub(super) fn allocate(unit: Selected, traces: bool) -> Result<(Assembled, Option<Trace>), Error> {
    let count = unit.virtuals.len();
    let mut allocator = Allocator {
        liveness: Liveness::new(&unit),
        assembler: Assembler::default(),
        position: 0,
        holders: Holders::default(),
        free: [0; 3],
        assigned: vec![None; count],
        stored: unit.virtuals.iter().map(|v| v.home.is_some()).collect(),
        store_log: Vec::new(),
        hints: vec![None; count],
        expected: [0; 3],
        locked: [0; 3],
        slots: BTreeSet::new(),
        regions: Vec::new(),
        landings: Vec::new(),
        detours: Vec::new(),
        other_arms: Vec::new(),
        weights: vec![0; count],
        trace: traces.then(Trace::default),
        unit,
    };
    let mut holders = Holders::default();
    for (parameter, register) in (0..4).zip(PARAMETERS) {
        holders[Class::General as usize][register as usize] = Some(parameter);
    }
    allocator.free = CLASSES.map(|class| allocator.usable(class));
    allocator.adopt(&holders);
    allocator.function()
}

impl Allocator {
    fn function(mut self) -> Result<(Assembled, Option<Trace>), Error> {
        // push rbx, rbp, r12 to r15; mov rax, rsp; sub rsp, size; and rsp, -64
        self.assembler.raw(&[0x53, 0x55, 0x41, 0x54, 0x41, 0x55, 0x41, 0x56, 0x41, 0x57]);
        self.assembler.raw(&[0x48, 0x89, 0xe0, 0x48, 0x81, 0xec, 0, 0, 0, 0]);
        let size_field = self.assembler.bytes.len() - 4;
        self.assembler.raw(&[0x48, 0x83, 0xe4, 0xc0]);
        let saved = Memory::at(Base::Frame, SAVED_STACK_POINTER);
        self.emit_copy(Instruction::new(forms::MOV_STORE, 8).first(RAX).last(saved));
        let mut failures = Vec::new();
        for position in 0..self.unit.items.len() {
            self.position = position;
            match self.unit.items[position] {
                Item::Plain(instruction) => self.plain(instruction),
                Item::Double { instruction, high } => self.double(instruction, high),
                Item::Return(condition, status) => {
                    failures.push((self.assembler.jump(condition), Some(status)))
                }
                Item::Call(index) => {
                    self.call(index);
                    if self.unit.calls[index].fallible {
                        // test eax, eax
                        self.assembler.raw(&[0x85, 0xc0]);
                        failures
                            .push((self.assembler.jump(Some(Condition::EQUAL.opposite())), None));
                    }
                }
                Item::Enter(index) => self.enter(index),
                Item::Repeat(index) => self.repeat(index),
                Item::If(index) => self.first_arm(index),
                Item::Else(index) => self.second_arm(index),
                Item::Join(index) => self.join(index),
                Item::Open(index) => self.open(index),
                Item::Jump(index) => self.jump(index),
                Item::Land(index) => self.land(index),
            }
        }
        let set_status =
            |status| Instruction::new(forms::MOV_CONSTANT, 4).result(RAX).immediate(status);
        self.emit_copy(set_status(0));
        let epilogue = self.assembler.bytes.len();
        self.emit_copy(Instruction::new(forms::MOV, 8).result(4).last(saved));
        self.assembler.raw(&VZEROUPPER);
        // pop them all; ret
        self.assembler.raw(&[0x41, 0x5f, 0x41, 0x5e, 0x41, 0x5d, 0x41, 0x5c, 0x5d, 0x5b, 0xc3]);
        for (jump, status) in failures {
            self.assembler.land(jump);
            if let Some(status) = status {
                self.emit_copy(set_status(status));
            }
            self.assembler.jump_to(epilogue);
        }
        self.emit_detours();
        let frame = self.unit.frame_bytes + 64;
        if frame > MAX_FRAME {
            return Err(Error::Unsupported("too many values in use at once"));
        }
        self.assembler.patch(size_field, frame as i32);
        if let Some(trace) = &mut self.trace {
            trace.bytes = self.assembler.bytes.clone();
        }
        let mut bytes = stack_probes(frame);
        let code_length = bytes.len() + self.assembler.bytes.len();
        bytes.extend(self.assembler.finish(&self.unit.pool));
        Ok((Assembled { bytes, code_length }, self.trace))
    }

    /// Emits the instruction that carries out the current item.
    pub fn emit(&mut self, instruction: Instruction) {
        self.emit_for(Some(self.position), instruction);
    }

    pub fn emit_copy(&mut self, instruction: Instruction) {
        self.emit_for(None, instruction);
    }

    fn emit_for(&mut self, item: Option<usize>, instruction: Instruction) {
        let start = self.assembler.bytes.len();
        self.assembler.emit(instruction);
        if let Some(trace) = &mut self.trace {
            let bytes = start..self.assembler.bytes.len();
            trace.instructions.push(Emitted { bytes, instruction, item });
        }
    }

    /// A bit for each register of a class that may be given out: not `rsp` and not `k0`.
    pub fn usable(&self, class: Class) -> u32 {
        match class {
            Class::General => 0xffef,
            Class::Vector if self.unit.avx512 => u32::MAX,
            Class::Vector => 0xffff,
            Class::Mask => 0xfe,
        }
    }

    pub fn class(&self, value: Register) -> Class {
        self.unit.virtuals[value as usize].class
    }

    pub fn register_of(&self, value: Register) -> Option<Register> {
        self.assigned[value as usize]
    }

    /// Whether a value is read after `position`.
    pub fn is_live_after(&self, value: Register, position: usize) -> bool {
        self.liveness.next_use(value, position, &self.other_arms).is_some()
    }

    fn dies(&self, value: Register) -> bool {
        !self.is_live_after(value, self.position)
    }

    /// Calls `f` on each value that is in a register.
    fn for_each_held(&mut self, mut f: impl FnMut(&mut Self, Register)) {
        for class in CLASSES {
            let mut occupied = self.usable(class) & !self.free[class as usize];
            while occupied != 0 {
                if let Some(value) =
                    self.holders[class as usize][occupied.trailing_zeros() as usize]
                {
                    f(self, value);
                }
                occupied &= occupied - 1;
            }
        }
    }

    /// Takes it that the registers hold these values, and no others.
    pub fn adopt(&mut self, holders: &Holders) {
        self.for_each_held(Self::release);
        for class in holders {
            for (register, value) in class.iter().enumerate() {
                if let Some(value) = *value {
                    self.assign(value, register as Register);
                }
            }
        }
    }

    /// Frees the registers of values that are not read again.
    pub fn release_dead(&mut self) {
        self.for_each_held(|this, value| {
            if this.dies(value) {
                this.release(value);
            }
        });
    }

    fn assign(&mut self, value: Register, register: Register) {
        let class = self.class(value) as usize;
        self.holders[class][register as usize] = Some(value);
        self.free[class] &= !(1 << register);
        self.assigned[value as usize] = Some(register);
    }

    fn release(&mut self, value: Register) {
        let class = self.class(value) as usize;
        if let Some(register) = self.assigned[value as usize].take() {
            self.holders[class][register as usize] = None;
            self.free[class] |= 1 << register;
        }
    }

    /// Where a value is kept when it has no register; a slot is found if it has none yet.
    pub fn home(&mut self, value: Register) -> Location {
        self.home_until(value, self.liveness.last_use(value))
    }

    pub fn home_until(&mut self, value: Register, busy_until: usize) -> Location {
        let declared = self.unit.virtuals[value as usize];
        if let Some(home) = declared.home {
            return home;
        }
        let bytes = declared.bytes;
        let free_at = |busy_until| Slot { bytes, busy_until, offset: 0 };
        let spare =
            self.slots.range(free_at(0)..free_at(self.liveness.birth(value))).next_back().copied();
        let offset = spare.and_then(|slot| self.slots.take(&slot)).map_or_else(
            || {
                let offset = self.unit.frame_bytes.next_multiple_of(bytes.into());
                self.unit.frame_bytes = offset + usize::from(bytes);
                offset as i32
            },
            |slot| slot.offset,
        );
        self.slots.insert(Slot { bytes, busy_until, offset });
        *self.unit.virtuals[value as usize].home.insert(Location::Frame(offset))
    }

    pub fn location(&mut self, value: Register) -> Location {
        match self.register_of(value) {
            Some(register) => Location::Register(self.class(value), register),
            None => self.home(value),
        }
    }

    pub fn mark_stored(&mut self, value: Register) {
        self.stored[value as usize] = true;
        self.store_log.push(value);
    }

    /// Makes sure that a value's home holds it.
    pub fn store(&mut self, value: Register) {
        if !self.stored[value as usize] {
            let (from, to) = (self.location(value), self.home(value));
            self.copy(self.unit.virtuals[value as usize], to, from);
            self.mark_stored(value);
        }
    }

    /// An empty register, made so if need be. The first free one of `wishes` is taken.
    fn vacant(&mut self, class: Class, wishes: impl IntoIterator<Item = Register>) -> Register {
        let (free, locked) = (self.free[class as usize], self.locked[class as usize]);
        let free = free & !locked;
        if let Some(wish) = wishes.into_iter().find(|wish| free >> wish & 1 == 1) {
            return wish;
        }
        let unexpected = free & !self.expected[class as usize];
        if let Some(set) = [unexpected, free].into_iter().find(|&set| set != 0) {
            return set.trailing_zeros();
        }
        let holders = (0..).zip(self.holders[class as usize]);
        let candidates = holders.filter_map(|(register, value)| Some((register, value?)));
        let next_use = |value| self.liveness.next_use(value, self.position, &self.other_arms);
        let (register, value) = candidates
            .filter(|(register, _)| locked >> register & 1 == 0)
            .max_by_key(|&(_, value)| next_use(value).unwrap_or(usize::MAX))
            .expect("no instruction needs all the registers of a class");
        if !self.dies(value) {
            self.store(value);
        }
        self.release(value);
        register
    }

    fn lock(&mut self, class: Class, register: Register) {
        self.locked[class as usize] |= 1 << register;
    }

    /// Brings a value into a register and keeps it there for the current instruction.
    fn fetch(&mut self, value: Register) -> Register {
        let class = self.class(value);
        let register = self.register_of(value).unwrap_or_else(|| {
            let (register, home) = (self.vacant(class, None), self.home(value));
            self.copy(
                self.unit.virtuals[value as usize],
                Location::Register(class, register),
                home,
            );
            self.assign(value, register);
            register
        });
        self.lock(class, register);
        register
    }

    /// Uses an instruction's freedom to overwrite a dying value and to leave a spilled one last.
    fn rearrange(&self, instruction: &mut Instruction) {
        let is_spare = |value| self.register_of(value).is_some() && self.dies(value);
        let needs_copy = instruction.tied.is_some_and(|tied| !self.dies(tied));
        if let Some(Operand::Register(last)) = &mut instruction.last {
            match (instruction.freedom, &mut instruction.tied, &mut instruction.first) {
                (Freedom::None, ..) => {}
                (_, _, Some(first))
                    if self.register_of(*first).is_none() || needs_copy && is_spare(*last) =>
                {
                    std::mem::swap(first, last);
                }
                (_, Some(tied), None) if needs_copy && is_spare(*last) => {
                    std::mem::swap(tied, last)
                }
                _ => {}
            }
        }
        if instruction.freedom == Freedom::Fused
            && needs_copy
            && instruction.first.is_some_and(is_spare)
        {
            // From the order 231 to 132, which overwrites a factor.
            std::mem::swap(&mut instruction.tied, &mut instruction.first);
            instruction.form = instruction.form.offset(-0x20);
        }
    }

    /// Gives every operand but the tied one a real place, and lists the values that are read.
    fn place_operands(&mut self, instruction: &mut Instruction) -> SmallVec<[Register; 6]> {
        let mut values = SmallVec::new();
        instruction.for_each_use(|&mut value| {
            values.push(value);
            if let Some(register) = self.register_of(value) {
                self.lock(self.class(value), register);
            }
        });
        instruction.tied = None;
        if let Some(Operand::Register(last)) = instruction.last
            && instruction.form.memory_bytes(instruction.size).is_some()
            && let Some(memory) = self.location(last).memory()
        {
            instruction.last = Some(memory.into());
        }
        instruction.for_each_use(|value| *value = self.fetch(*value));
        values
    }

    fn release_dying(&mut self, values: &[Register]) -> SmallVec<[(Class, Register); 4]> {
        let mut freed = SmallVec::new();
        for &value in values {
            if let Some(register) = self.register_of(value).filter(|_| self.dies(value)) {
                freed.push((self.class(value), register));
                self.release(value);
            }
        }
        freed
    }

    fn plain(&mut self, mut instruction: Instruction) {
        if instruction.result.is_some_and(|result| self.dies(result)) {
            return self.release_dead();
        }
        self.rearrange(&mut instruction);
        let (tied, result) = (instruction.tied, instruction.result);
        let values = self.place_operands(&mut instruction);
        let hint = result.and_then(|result| self.hints[result as usize]);
        let in_place = tied.map(|tied| {
            if let Some(register) = self.register_of(tied).filter(|_| self.dies(tied)) {
                return register;
            }
            let class = self.class(tied);
            let (register, from) = (self.vacant(class, hint), self.location(tied));
            let declared =
                self.unit.virtuals[result.expect("an operand is tied to a result") as usize];
            self.copy(declared, Location::Register(class, register), from);
            register
        });
        let freed = self.release_dying(&values);
        // The operands are read before the result is written, so it may evict one of them.
        self.locked = [0; 3];
        if let Some(result) = result {
            let class = self.class(result);
            let freed = freed.iter().filter(|f| f.0 == class).map(|f| f.1);
            let register =
                in_place.unwrap_or_else(|| self.vacant(class, hint.into_iter().chain(freed)));
            self.assign(result, register);
            instruction.result = Some(register);
        }
        self.emit(instruction);
    }

    fn call(&mut self, index: usize) {
        let call = self.unit.calls[index].clone();
        let mut preserved = self.holders;
        for (holders, clobbered) in preserved.iter_mut().zip(CLOBBERED_BY_CALL) {
            for register in (0..32).filter(|register| clobbered >> register & 1 == 1) {
                if let Some(value) = holders[register].take().filter(|&value| !self.dies(value)) {
                    self.store(value);
                }
            }
        }
        let (mut generals, mut vectors) = ([RAX].into_iter().chain(PARAMETERS), 0..8);
        let pass = |&value: &Register| {
            let kind = self.unit.virtuals[value as usize];
            let register =
                if kind.class == Class::General { generals.next() } else { vectors.next() };
            Move {
                kind,
                to: Location::Register(
                    kind.class,
                    register.expect("every argument travels in a register"),
                ),
                from: self.location(value),
            }
        };
        let moves = [&call.target].into_iter().chain(&call.arguments).map(pass).collect();
        self.copy_all(moves);
        self.assembler.raw(&VZEROUPPER);
        // call rax
        self.assembler.raw(&[0xff, 0xd0]);
        if let Some(result) = call.result {
            preserved[self.class(result) as usize][0] = Some(result);
        }
        self.adopt(&preserved);
        self.release_dead();
    }

    fn double(&mut self, mut instruction: Instruction, high: bool) {
        for register in [RAX, RDX] {
            if let Some(value) = self.holders[Class::General as usize][register as usize] {
                self.store(value);
                self.release(value);
            }
            self.lock(Class::General, register);
        }
        let (first, result) = (instruction.first.take(), instruction.result.take());
        if let Some(first) = first {
            let from = self.location(first);
            self.copy(
                self.unit.virtuals[first as usize],
                Location::Register(Class::General, RAX),
                from,
            );
        }
        self.place_operands(&mut instruction);
        // Extend the dividend into rdx: cqo, cdq, or xor edx, edx.
        self.assembler.raw(match (instruction.form.shape == forms::IDIV.shape, instruction.size) {
            (true, 8) => &[0x48, 0x99],
            (true, _) => &[0x99],
            (false, _) => &[0x31, 0xd2],
        });
        self.emit(instruction);
        self.locked = [0; 3];
        if let Some(result) = result {
            self.assign(result, if high { RDX } else { RAX });
        }
        self.release_dead();
    }
}

/// Code that touches each page of a large frame in turn, so that none skips the stack's guard.
pub(super) fn stack_probes(frame: usize) -> Vec<u8> {
    let mut assembler = Assembler::default();
    let pages = (frame + 128) / PAGE;
    if pages > 0 {
        assembler.emit(Instruction::new(forms::MOV, 8).result(RAX).last(4));
        for _ in 0..pages {
            assembler.emit(Instruction::new(forms::SUB[2], 8).result(4).immediate(PAGE as i32));
            let top = Memory::at(Base::Frame, 0);
            assembler.emit(Instruction::new(forms::MOV_STORE, 8).first(RAX).last(top));
        }
        assembler.emit(Instruction::new(forms::MOV, 8).result(4).last(RAX));
        assembler.align(64);
    }
    assembler.bytes
}
