//! Instructions on real registers as bytes.

use super::forms::{Encoding, Shape};
use super::instruction::{Base, Condition, Instruction, Memory, Operand};

const RSP: u8 = 4;
const RBP: u8 = 5;

#[derive(Default)]
pub struct Assembler {
    pub bytes: Vec<u8>,
    /// The positions of displacements that lack the start of the pool.
    pool_references: Vec<usize>,
}

/// The operand fields of one instruction.
struct Fields {
    reg: u8,
    vvvv: u8,
    rm: Operand,
    /// The extensions of the index and of the base or register.
    x: u8,
    b: u8,
}

impl Fields {
    fn of(instruction: &Instruction) -> Fields {
        let number = |register: Option<u32>| register.unwrap_or(0) as u8;
        let (result, first) = (number(instruction.result), number(instruction.first));
        let (reg, vvvv) = match instruction.form.shape {
            Shape::Rm => (result, 0),
            Shape::Rvm => (result, first),
            Shape::Mr => (first, 0),
            Shape::Mvr => (first, number(instruction.selector)),
            Shape::Digit(digit) => (digit, result),
        };
        let rm = instruction.last.unwrap_or(Operand::Register(result.into()));
        let (x, b) = match rm {
            Operand::Register(register) => (register as u8 >> 4, register as u8 >> 3 & 1),
            Operand::Memory(memory) | Operand::Broadcast(memory) => {
                let base = if let Base::Register(base) = memory.base { base } else { 0 };
                (memory.index.map_or(0, |(index, _)| index as u8 >> 3), base as u8 >> 3)
            }
        };
        Fields { reg, vvvv, rm, x, b }
    }
}

impl Assembler {
    pub fn raw(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub fn emit(&mut self, instruction: Instruction) {
        let (form, fields) = (instruction.form, Fields::of(&instruction));
        let beyond_vex = instruction.size == 64
            || instruction.mask.is_some()
            || (fields.reg | fields.vvvv) >= 16
            || matches!(fields.rm, Operand::Register(16..) | Operand::Broadcast(_));
        let mut unit = 1;
        match form.encoding {
            Encoding::Legacy => self.legacy_prefix(&instruction, &fields),
            Encoding::Bmi => self.vex_prefix(&instruction, &fields, instruction.size == 8),
            Encoding::Vex | Encoding::Either if !beyond_vex => {
                self.vex_prefix(&instruction, &fields, form.vex_w);
            }
            _ => {
                assert_ne!(form.encoding, Encoding::Vex, "an operand needs EVEX");
                self.evex_prefix(&instruction, &fields);
                unit = match fields.rm {
                    Operand::Broadcast(_) => form.element_bytes(),
                    _ => form.memory_bytes(instruction.size).unwrap_or(1),
                };
            }
        }
        self.bytes.push(form.opcode);
        let reg = (fields.reg & 7) << 3;
        match fields.rm {
            Operand::Register(register) => self.bytes.push(0xc0 | reg | register as u8 & 7),
            Operand::Memory(memory) | Operand::Broadcast(memory) => {
                self.memory(reg, memory, unit.into(), form.immediate_bytes);
            }
        }
        let immediate = match instruction.selector {
            Some(selector) => (selector as i32) << 4,
            None => instruction.immediate,
        };
        self.raw(&immediate.to_le_bytes()[..form.immediate_bytes.into()]);
    }

    fn legacy_prefix(&mut self, instruction: &Instruction, fields: &Fields) {
        if instruction.size == 2 {
            self.bytes.push(0x66);
        }
        if instruction.form.prefix == 2 {
            self.bytes.push(0xf3);
        }
        let rex = u8::from(instruction.size == 8) << 3
            | (fields.reg >> 3) << 2
            | fields.x << 1
            | fields.b;
        if rex != 0 || instruction.form.byte_register {
            self.bytes.push(0x40 | rex);
        }
        if instruction.form.map == 1 {
            self.bytes.push(0x0f);
        }
    }

    fn vex_prefix(&mut self, instruction: &Instruction, fields: &Fields, w: bool) {
        let form = instruction.form;
        let extensions = !((fields.reg >> 3) << 7 | fields.x << 6 | fields.b << 5) & 0xe0;
        let rest = (!fields.vvvv & 15) << 3 | u8::from(instruction.size == 32) << 2 | form.prefix;
        if form.map == 1 && !w && fields.x | fields.b == 0 {
            self.raw(&[0xc5, extensions & 0x80 | rest]);
        } else {
            self.raw(&[0xc4, extensions | form.map, u8::from(w) << 7 | rest]);
        }
    }

    fn evex_prefix(&mut self, instruction: &Instruction, fields: &Fields) {
        let (form, reg) = (instruction.form, fields.reg);
        let extensions = (reg >> 3 & 1) << 7 | fields.x << 6 | fields.b << 5 | reg & 16;
        let (mask, zeroing) = instruction.mask.unwrap_or((0, false));
        let broadcast = matches!(fields.rm, Operand::Broadcast(_));
        let modes =
            u8::from(zeroing) << 7 | (instruction.size / 32) << 5 | u8::from(broadcast) << 4;
        self.raw(&[
            0x62,
            !extensions & 0xf0 | form.map,
            u8::from(form.evex_w) << 7 | (!fields.vvvv & 15) << 3 | 4 | form.prefix,
            modes | (!fields.vvvv & 16) >> 1 | mask as u8,
        ]);
    }

    /// A short displacement counts in `unit`s, and `trailing` bytes follow it.
    fn memory(&mut self, reg: u8, memory: Memory, unit: i32, trailing: u8) {
        let base = match memory.base {
            Base::Register(base) => base as u8 & 7,
            Base::Frame => RSP,
            Base::Pool => {
                self.bytes.push(reg | RBP);
                self.pool_references.push(self.bytes.len());
                let next_instruction = self.bytes.len() as i32 + 4 + i32::from(trailing);
                return self.raw(&(memory.offset - next_instruction).to_le_bytes());
            }
        };
        let short = i8::try_from(memory.offset / unit).ok().filter(|_| memory.offset % unit == 0);
        let mode = match short {
            Some(0) if base != RBP => 0x00,
            Some(_) => 0x40,
            None => 0x80,
        };
        match memory.index {
            Some((index, scale)) => {
                let scaled = (scale.ilog2() as u8) << 6 | (index as u8 & 7) << 3;
                self.raw(&[mode | reg | RSP, scaled | base]);
            }
            None if base == RSP => self.raw(&[mode | reg | RSP, RSP << 3 | RSP]),
            None => self.bytes.push(mode | reg | base),
        }
        match short {
            Some(short) if mode != 0 => self.bytes.push(short as u8),
            Some(_) => {}
            None => self.raw(&memory.offset.to_le_bytes()),
        }
    }

    /// A jump, to be aimed by `land`. Gives the position after it.
    pub fn jump(&mut self, condition: Option<Condition>) -> usize {
        match condition {
            Some(condition) => self.raw(&[0x0f, 0x80 | condition.0, 0, 0, 0, 0]),
            None => self.raw(&[0xe9, 0, 0, 0, 0]),
        }
        self.bytes.len()
    }

    /// Makes the jump that ends at `jump` come here.
    pub fn land(&mut self, jump: usize) {
        self.patch(jump - 4, (self.bytes.len() - jump) as i32);
    }

    pub fn jump_to(&mut self, target: usize) {
        let end = self.jump(None);
        self.patch(end - 4, target as i32 - end as i32);
    }

    pub fn jump_back(&mut self, condition: Condition, target: usize) {
        let distance = target as i32 - self.bytes.len() as i32;
        if let Ok(short) = i8::try_from(distance - 2) {
            self.raw(&[0x70 | condition.0, short as u8]);
        } else {
            let end = self.jump(Some(condition));
            self.patch(end - 4, distance - 6);
        }
    }

    pub fn patch(&mut self, at: usize, value: i32) {
        self.bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
    }

    /// Pads with as few `nop`s as possible.
    pub fn align(&mut self, alignment: usize) {
        const NOPS: [&[u8]; 10] = [
            &[0x90],
            &[0x66, 0x90],
            &[0x0f, 0x1f, 0],
            &[0x0f, 0x1f, 0x40, 0],
            &[0x0f, 0x1f, 0x44, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
            &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
            &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
            &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        ];
        let end = self.bytes.len().next_multiple_of(alignment);
        while self.bytes.len() < end {
            self.raw(NOPS[(end - self.bytes.len()).min(NOPS.len()) - 1]);
        }
    }

    /// Appends the pool. An operand may be wider than its constant, so padding follows.
    pub fn finish(mut self, pool: &[u8]) -> Vec<u8> {
        if self.pool_references.is_empty() {
            return self.bytes;
        }
        let start = self.bytes.len().next_multiple_of(64);
        for at in std::mem::take(&mut self.pool_references) {
            let relative = i32::from_le_bytes(std::array::from_fn(|byte| self.bytes[at + byte]));
            self.patch(at, relative + start as i32);
        }
        self.bytes.resize(start, 0xcc);
        self.raw(pool);
        self.raw(&[0; 64]);
        self.bytes
    }
}
