//! Choosing instructions: memory accesses and operands.
//!
//! A load is held back until its first use, or until memory or control flow forces it. So it
//! takes a register for as short a time as possible, or none if the use can read memory itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::forms::{self, Form};
use super::instruction::{
    Base, Class, Freedom, Instruction, Item, Location, Memory, Operand, RESERVED_FRAME, Register,
    Selected, Virtual,
};
use super::scalar::Flags;
use crate::backend::cpu::ssa::{self, Address, Control, Def, Node, Op, Program, Reg, Ty, Unit};
use crate::ir::Type;

/// A load that has not been emitted yet.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub memory: Memory,
    /// Whether one element goes to every lane.
    pub broadcast: bool,
}

pub(super) struct Selector<'a> {
    pub program: &'a Program,
    pub unit: Selected,
    registers: FxHashMap<Reg, Register>,
    uses: FxHashMap<Reg, u32>,
    /// The scalar comparisons that serve only as conditions, and are made where they are tested.
    pub deferred: FxHashSet<Reg>,
    pub flags: Option<Flags>,
    pub pending: FxHashMap<Reg, Pending>,
    pending_order: Vec<Reg>,
    /// The block of each label.
    pub blocks: FxHashMap<usize, usize>,
    /// The offsets in the frame of the stack slots' addresses.
    in_frame: FxHashMap<Reg, i32>,
    /// The same by slot. One slot may have its address taken in several scopes.
    slots: FxHashMap<u32, i32>,
    pooled: FxHashMap<(u8, [u8; 64]), Register>,
}

pub(super) fn select(program: &Program, unit: &Unit) -> Selected {
    let mut selector = Selector {
        program,
        unit: Selected {
            avx512: program.instruction_set == crate::ir::InstructionSet::Avx512,
            pool: vec![0; 64],
            frame_bytes: RESERVED_FRAME,
            ..Selected::default()
        },
        registers: FxHashMap::default(),
        uses: FxHashMap::default(),
        deferred: FxHashSet::default(),
        flags: None,
        pending: FxHashMap::default(),
        pending_order: Vec::new(),
        blocks: FxHashMap::default(),
        in_frame: FxHashMap::default(),
        slots: FxHashMap::default(),
        pooled: FxHashMap::default(),
    };
    for parameter in unit.parameters {
        selector.define(parameter);
    }
    selector.count_uses(&unit.body);
    selector.nodes(&unit.body);
    selector.unit
}

/// The class of a value's register, and the bytes of it that are used.
pub(super) fn storage(ty: Ty) -> (Class, u8) {
    match ty.element {
        Type::Bool if ty.is_vector() => (Class::Mask, 8),
        _ if ty.is_vector() || ty.element.is_float() => (Class::Vector, ty.bytes().max(16) as u8),
        _ => (Class::General, 8),
    }
}

/// The size of the instructions that work on a type.
pub(super) fn size_of(ty: Ty) -> u8 {
    match storage(ty) {
        (Class::General, _) => ty.bytes().max(4) as u8,
        (_, bytes) => bytes,
    }
}

/// The position of a type in a family of forms for 8, 16, 32 and 64 bits.
pub(super) fn width(ty: Ty) -> usize {
    ty.element.bytes().ilog2() as usize
}

/// The position of a type in a family of forms for 32 and 64 bits.
pub(super) fn long(ty: Ty) -> usize {
    usize::from(ty.element.bytes() == 8)
}

impl Selector<'_> {
    fn count_uses(&mut self, body: &[Node]) {
        let program = self.program;
        let (mut tests, mut comparisons) = (FxHashMap::<Reg, u32>::default(), Vec::new());
        ssa::visit(body, &mut |node| {
            node.for_each_use(program, |reg| *self.uses.entry(reg).or_default() += 1);
            match *node {
                Node::If(ref branch) => *tests.entry(branch.condition).or_default() += 1,
                Node::Fail { condition, .. } => *tests.entry(condition).or_default() += 1,
                Node::Loop(ref repeated) => {
                    if let Control::While(again) = repeated.control {
                        *tests.entry(again).or_default() += 1;
                    }
                }
                Node::Pure(reg) if !program.ty(reg).is_vector() => match program.def(reg) {
                    Def::Op(Op::Select, operands) => *tests.entry(operands[0]).or_default() += 1,
                    Def::Op(Op::Compare(_), operands) => comparisons.push((reg, operands)),
                    _ => {}
                },
                _ => {}
            }
        });
        for (reg, operands) in comparisons {
            let uses = self.uses.get(&reg).copied();
            if uses == tests.get(&reg).copied() {
                self.deferred.insert(reg);
                for &operand in operands.iter().filter(|_| uses != Some(1)) {
                    *self.uses.entry(operand).or_default() += 1;
                }
            }
        }
    }

    pub fn ty(&self, reg: Reg) -> Ty {
        self.program.ty(reg)
    }

    pub fn add_virtual(&mut self, (class, bytes): (Class, u8), home: Option<Location>) -> Register {
        self.unit.virtuals.push(Virtual { class, bytes, home });
        self.unit.virtuals.len() as Register - 1
    }

    pub fn define(&mut self, reg: Reg) -> Register {
        let register = self.add_virtual(storage(self.ty(reg)), None);
        self.registers.insert(reg, register);
        register
    }

    /// Emits an instruction without a result.
    pub fn effect(&mut self, instruction: Instruction) {
        self.unit.items.push(Item::Plain(instruction));
    }

    /// Emits an instruction whose result has this class and size.
    pub fn emit(&mut self, storage: (Class, u8), instruction: Instruction) -> Register {
        let result = self.add_virtual(storage, None);
        self.effect(instruction.result(result));
        result
    }

    pub fn emit_double(&mut self, instruction: Instruction, high: bool) -> Register {
        let result = self.add_virtual((Class::General, 8), None);
        let instruction = instruction.result(result);
        self.unit.items.push(Item::Double { instruction, high });
        result
    }

    pub fn constant(&mut self, storage: (Class, u8), given: &[u8]) -> Register {
        let (size, mut bytes) = (usize::from(storage.1), [0; 64]);
        let length = given.len().min(size);
        bytes[..length].copy_from_slice(&given[..length]);
        // Masks and integers have one size, so the key tells them apart by adding the class.
        let key = (storage.1 + storage.0 as u8, bytes);
        if let Some(&register) = self.pooled.get(&key) {
            return register;
        }
        let pool = &mut self.unit.pool;
        let mut offset = 0;
        if bytes != [0; 64] {
            offset = pool.len().next_multiple_of(size);
            pool.resize(offset, 0);
            pool.extend_from_slice(&bytes[..size]);
        }
        let register = self.add_virtual(storage, Some(Location::Pool(offset as i32)));
        self.pooled.insert(key, register);
        register
    }

    /// A scalar integer constant that an instruction can hold.
    pub fn immediate(&self, reg: Reg) -> Option<i32> {
        let bits = self.program.constant(reg)?;
        match self.ty(reg).bytes() {
            8 => i32::try_from(bits as i64).ok(),
            _ => Some(bits as i32),
        }
    }

    /// A value in a virtual register.
    pub fn get(&mut self, reg: Reg) -> Register {
        if let Some(&register) = self.registers.get(&reg) {
            return register;
        }
        let ty = self.ty(reg);
        let storage = storage(ty);
        let register = if let Some(pending) = self.pending.remove(&reg) {
            self.load(ty, pending)
        } else if let (Class::General, Some(value)) = (storage.0, self.immediate(reg)) {
            self.add_virtual(storage, Some(Location::Immediate(value)))
        } else {
            let bytes = self.program.constant_bytes(reg);
            self.constant(storage, &bytes.expect("a value is defined before it is used"))
        };
        self.registers.insert(reg, register);
        register
    }

    /// Whether `reg` is a load that a form can do itself.
    pub fn folds(&self, reg: Reg, form: Form, size: u8) -> bool {
        let ty = self.ty(reg);
        self.pending.get(&reg).is_some_and(|pending| {
            let fits = if pending.broadcast {
                let element = usize::from(form.element_bytes());
                self.unit.avx512 && form.broadcasts && element == ty.element.bytes()
            } else {
                (form.memory_bytes(size)).is_some_and(|bytes| usize::from(bytes) <= ty.bytes())
            };
            fits && self.uses.get(&reg) == Some(&1)
        })
    }

    /// An instruction with `reg` as its last operand, in memory if possible.
    pub fn with_last(&mut self, form: Form, size: u8, reg: Reg) -> Instruction {
        let folded = self.folds(reg, form, size).then(|| self.pending.remove(&reg));
        let operand = match folded.flatten() {
            Some(pending) if pending.broadcast => Operand::Broadcast(pending.memory),
            Some(pending) => Operand::Memory(pending.memory),
            None => Operand::Register(self.get(reg)),
        };
        Instruction::new(form, size).last(operand)
    }

    /// `a` and `b` as the first and last operands.
    pub fn with_two(&mut self, form: Form, size: u8, a: Reg, b: Reg) -> Instruction {
        let first = self.get(a);
        self.with_last(form, size, b).first(first)
    }

    /// The same, in whichever order saves a load.
    pub fn with_either(&mut self, form: Form, size: u8, a: Reg, b: Reg) -> Instruction {
        let swap = self.folds(a, form, size) && !self.folds(b, form, size);
        let (a, b) = if swap { (b, a) } else { (a, b) };
        self.with_two(form, size, a, b).freedom(Freedom::Commutes)
    }

    fn memory(&mut self, address: &Address) -> Memory {
        let in_frame = self.in_frame.get(&address.base);
        let (base, offset) = match in_frame.and_then(|at| at.checked_add(address.offset)) {
            Some(offset) => (Base::Frame, offset),
            None => (Base::Register(self.get(address.base)), address.offset),
        };
        let index = address.index.map(|(index, scale)| (self.get(index), scale));
        Memory { base, index, offset }
    }

    fn hold_back(&mut self, reg: Reg, pending: Pending) {
        self.pending.insert(reg, pending);
        self.pending_order.push(reg);
    }

    /// Emits the loads that were held back. It leaves the flags alone.
    pub fn flush(&mut self) {
        for reg in std::mem::take(&mut self.pending_order) {
            if self.pending.contains_key(&reg) {
                self.get(reg);
            }
        }
    }

    fn load(&mut self, ty: Ty, pending: Pending) -> Register {
        let form = match (storage(ty).0, ty.bytes()) {
            _ if pending.broadcast => forms::VPBROADCAST[width(ty)],
            (Class::General, 1 | 2) => forms::MOVZX[width(ty)],
            (Class::General, _) => forms::MOV,
            (_, 2) => forms::VPBROADCAST[1],
            (_, bytes @ (4 | 8)) => forms::VMOV_IN[bytes / 8],
            _ => forms::VMOVUPS,
        };
        self.emit(storage(ty), Instruction::new(form, size_of(ty)).last(pending.memory))
    }

    /// A mask for accessing a `ty`, with the lanes past the end of a short vector off.
    fn access_mask(&mut self, mask: Reg, ty: Ty) -> Register {
        let (register, storage) = (self.get(mask), storage(self.ty(mask)));
        if ty.bytes() >= 16 {
            return register;
        }
        let (instruction, inside) = if self.unit.avx512 {
            (Instruction::new(forms::KAND, 32), (1u64 << ty.lanes) - 1)
        } else {
            (Instruction::new(forms::VPAND[0], 16), u64::MAX)
        };
        let inside = self.constant(storage, &inside.to_le_bytes());
        self.emit(storage, instruction.first(register).last(inside))
    }

    fn masked_load(&mut self, ty: Ty, memory: Memory, mask: Reg) -> Register {
        let mask = self.access_mask(mask, ty);
        let instruction = if self.unit.avx512 {
            Instruction::new(forms::VMOVDQU[width(ty)], size_of(ty)).masked(mask, true)
        } else {
            Instruction::new(forms::VPMASKMOV[long(ty)], size_of(ty)).first(mask)
        };
        self.emit(storage(ty), instruction.last(memory))
    }

    fn store(&mut self, address: &Address, value: Reg, mask: Option<Reg>) {
        let ty = self.ty(value);
        let (value, memory) = (self.get(value), self.memory(address));
        let sized = |form| Instruction::new(form, size_of(ty));
        let instruction = match (mask.map(|m| self.access_mask(m, ty)), storage(ty).0, ty.bytes()) {
            (Some(mask), ..) if self.unit.avx512 => {
                sized(forms::VMOVDQU_STORE[width(ty)]).masked(mask, false)
            }
            (Some(mask), ..) => sized(forms::VPMASKMOV_STORE[long(ty)]).selector(mask),
            (_, Class::General, 1) => sized(forms::MOV_STORE_BYTE),
            (_, Class::General, bytes) => Instruction::new(forms::MOV_STORE, bytes as u8),
            (_, _, 2) => sized(forms::VPEXTR[1]),
            (_, _, bytes @ (4 | 8)) => sized(forms::VMOV_OUT[bytes / 8]),
            _ => sized(forms::VMOVUPS_STORE),
        };
        self.flush();
        self.effect(instruction.first(value).last(memory));
    }

    pub fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Pure(reg) => self.pure(*reg),
                Node::Load { to, address, mask, .. } => {
                    let memory = self.memory(address);
                    if let Some(mask) = mask {
                        let register = self.masked_load(self.ty(*to), memory, *mask);
                        self.registers.insert(*to, register);
                    } else {
                        let broadcast = false;
                        self.hold_back(*to, Pending { memory, broadcast });
                    }
                }
                Node::Store { address, value, mask } => self.store(address, *value, *mask),
                Node::Prefetch(address) => {
                    let memory = self.memory(address);
                    self.effect(Instruction::new(forms::PREFETCHT0, 4).last(memory));
                }
                Node::If(branch) => self.branch(branch),
                Node::Loop(repeated) => self.repeat(repeated),
                Node::Call(call) => self.call(call),
                Node::Fail { condition, status } => {
                    let condition = self.test(*condition);
                    self.unit.items.push(Item::Return(Some(condition), *status as i32));
                }
                Node::Return => self.unit.items.push(Item::Return(None, 0)),
                Node::Open(label) => self.open(*label),
                Node::Jump { label, values } => self.jump(None, *label, values),
                Node::Label(label) => self.land(*label),
                Node::Inline(_) => unreachable!("units have been moved out"),
            }
        }
        self.flush();
    }

    fn pure(&mut self, reg: Reg) {
        let Def::Op(op, operands) = self.program.def(reg) else {
            return;
        };
        let ty = self.ty(reg);
        let register = match op {
            _ if self.deferred.contains(&reg) => return,
            Op::Stack(slot) => {
                let offset = *self.slots.entry(slot).or_insert_with(|| {
                    let offset = self.unit.frame_bytes as i32;
                    self.unit.frame_bytes +=
                        self.program.stack_slots[slot as usize].next_multiple_of(64);
                    offset
                });
                self.in_frame.insert(reg, offset);
                let memory = Memory::at(Base::Frame, offset);
                self.emit(storage(ty), Instruction::new(forms::LEA, 8).last(memory))
            }
            Op::Splat if self.pending.contains_key(&operands[0]) => {
                return self.broadcast_from_memory(reg, operands[0]);
            }
            Op::Reinterpret => self.reinterpret(operands[0], ty),
            _ if ty.is_vector() || matches!(op, Op::Extract(_) | Op::Any) => {
                self.vector(op, ty, &operands)
            }
            _ => self.scalar(op, ty, &operands),
        };
        self.registers.insert(reg, register);
    }

    fn broadcast_from_memory(&mut self, vector: Reg, scalar: Reg) {
        let (memory, broadcast) = (self.pending[&scalar].memory, true);
        self.hold_back(vector, Pending { memory, broadcast });
        let uses = self.uses.entry(scalar).or_insert(1);
        *uses -= 1;
        if *uses == 0 {
            self.pending.remove(&scalar);
        }
    }

    fn reinterpret(&mut self, reg: Reg, ty: Ty) -> Register {
        let register = self.get(reg);
        let instruction = match (storage(self.ty(reg)).0, storage(ty).0) {
            (Class::General, Class::Vector) => {
                Instruction::new(forms::VMOV_IN[long(ty)], 16).last(register)
            }
            (Class::Vector, Class::General) => {
                Instruction::new(forms::VMOV_OUT[long(ty)], 16).first(register)
            }
            _ => return register,
        };
        self.emit(storage(ty), instruction)
    }
}
