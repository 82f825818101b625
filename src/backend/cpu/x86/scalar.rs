//! Instructions for scalars. The bits of a register above a narrow integer are unspecified.

use super::forms::{self, Form};
use super::instruction::{Base, Class, Condition, Freedom, Instruction, Item, Memory, Register};
use super::select::{Selector, long, size_of, storage, width};
use crate::backend::cpu::ssa::{Def, Op, Reg, Ty};
use crate::ir::{CompareOp, Type};

const GENERAL: (Class, u8) = (Class::General, 8);
const XMM: (Class, u8) = (Class::Vector, 16);

/// The last truth value that was tested.
#[derive(Clone, Copy)]
pub(super) struct Flags {
    truth: Reg,
    tested: Condition,
    /// The position of the first item after the test.
    since: usize,
}

impl Selector<'_> {
    pub fn scalar(&mut self, op: Op, ty: Ty, x: &[Reg]) -> Register {
        match op {
            Op::Compare(op) => {
                let condition = self.compare(op, x[0], x[1]);
                self.emit(GENERAL, Instruction::new(forms::SET.offset(condition.0 as i8), 4))
            }
            Op::Convert | Op::TruncateOrLeast => self.convert_scalar(x[0], ty),
            Op::Select if ty.element.is_float() => {
                let mask = self.float_mask(x[0], ty);
                self.blend(ty, mask, x[1], x[2])
            }
            _ if ty.element.is_float() => self.float(op, ty, x),
            _ => self.integer(op, ty, x),
        }
    }

    fn integer(&mut self, op: Op, ty: Ty, x: &[Reg]) -> Register {
        let (size, signed) = (size_of(ty), ty.element.is_signed());
        let instruction = match op {
            Op::Add => {
                let base = Base::Register(self.get(x[0]));
                let sum = match self.immediate(x[1]) {
                    Some(value) => Memory::at(base, value),
                    None => Memory { index: Some((self.get(x[1]), 1)), ..Memory::at(base, 0) },
                };
                Instruction::new(forms::LEA, size).last(sum)
            }
            Op::Sub => self.in_place(forms::SUB, size, x),
            Op::And => self.in_place(forms::AND, size, x).freedom(Freedom::Commutes),
            Op::Or => self.in_place(forms::OR, size, x).freedom(Freedom::Commutes),
            Op::Xor => self.in_place(forms::XOR, size, x).freedom(Freedom::Commutes),
            Op::Mul => match self.immediate(x[1]) {
                Some(value) => self.with_last(forms::IMUL[1], size, x[0]).immediate(value),
                None => {
                    let tied = self.get(x[0]);
                    let product = self.with_last(forms::IMUL[0], size, x[1]);
                    product.tied(tied).freedom(Freedom::Commutes)
                }
            },
            Op::MulHigh | Op::Div | Op::Rem => {
                let form = match op {
                    Op::MulHigh => forms::MUL,
                    _ if signed => forms::IDIV,
                    _ => forms::DIV,
                };
                let instruction =
                    Instruction::new(form, size).first(self.get(x[0])).last(self.get(x[1]));
                return self.emit_double(instruction, op != Op::Div);
            }
            Op::Shl | Op::Shr => {
                let (family, value) = match op {
                    Op::Shl => (forms::SHL, self.get(x[0])),
                    _ => (if signed { forms::SAR } else { forms::SHR }, self.extended(x[0])),
                };
                match self.immediate(x[1]) {
                    Some(count) => Instruction::new(family[0], size).tied(value).immediate(count),
                    None => Instruction::new(family[1], size).last(value).first(self.get(x[1])),
                }
            }
            Op::Rotate => Instruction::new(forms::ROL, size)
                .tied(self.get(x[0]))
                .immediate(self.rotation(x[1])),
            Op::CountOnes => self.with_last(forms::POPCNT, size, x[0]),
            Op::LeadingZeros => self.with_last(forms::LZCNT, size, x[0]),
            Op::Min | Op::Max => {
                let (a, b) = (self.extended(x[0]), self.extended(x[1]));
                self.effect(Instruction::new(forms::CMP[0], size).first(a).last(b));
                let worse = if op == Op::Min { CompareOp::Ge } else { CompareOp::Le };
                let form = forms::CMOV.offset(condition_for(worse, signed).0 as i8);
                Instruction::new(form, size).tied(a).last(b)
            }
            Op::Select => {
                let form = forms::CMOV.offset(self.test(x[0]).0 as i8);
                let otherwise = self.get(x[2]);
                self.with_last(form, size, x[1]).tied(otherwise)
            }
            _ => unreachable!("{op:?} is not built for scalar integers"),
        };
        self.emit(GENERAL, instruction)
    }

    pub fn rotation(&self, count: Reg) -> i32 {
        self.immediate(count).expect("a rotation is by a constant")
    }

    fn in_place(&mut self, family: [Form; 3], size: u8, x: &[Reg]) -> Instruction {
        let tied = self.get(x[0]);
        match self.immediate(x[1]) {
            Some(value) => with_immediate(family, size, value).tied(tied),
            None => self.with_last(family[0], size, x[1]).tied(tied),
        }
    }

    /// An integer, extended to at least 32 bits.
    fn extended(&mut self, reg: Reg) -> Register {
        if self.ty(reg).bytes() >= 4 || self.immediate(reg).is_some() {
            return self.get(reg);
        }
        self.extend(reg, 4)
    }

    fn extend(&mut self, reg: Reg, size: u8) -> Register {
        let ty = self.ty(reg);
        let instruction = match ty.element {
            Type::U32 => self.with_last(forms::MOV, 4, reg),
            element if element.is_signed() => self.with_last(forms::MOVSX[width(ty)], size, reg),
            _ => self.with_last(forms::MOVZX[width(ty)], 4, reg),
        };
        self.emit(GENERAL, instruction)
    }

    fn convert_scalar(&mut self, reg: Reg, to: Ty) -> Register {
        let from = self.ty(reg);
        let form = match (from.element, to.element) {
            (Type::F32, Type::F64) => forms::VCVTSS2SD,
            (Type::F64, Type::F32) => forms::VCVTSD2SS,
            (Type::F32, _) => forms::VCVTTSS2SI[long(to)],
            (Type::F64, _) => forms::VCVTTSD2SI[long(to)],
            (_, Type::F32) => forms::VCVTSI2SS[long(from)],
            (_, Type::F64) => forms::VCVTSI2SD[long(from)],
            _ if to.bytes() < from.bytes() => return self.get(reg),
            _ => return self.extend(reg, size_of(to)),
        };
        let mut instruction = self.with_last(form, 16, reg);
        if to.element.is_float() {
            // The upper lanes come from a register that nothing is still computing.
            instruction = instruction.first(self.constant(XMM, &[]));
        }
        self.emit(storage(to), instruction)
    }

    /// Sets the flags from a truth value.
    pub fn test(&mut self, condition: Reg) -> Condition {
        let tested = self.in_flags(condition).unwrap_or_else(|| self.test_afresh(condition));
        self.flags = Some(Flags { truth: condition, tested, since: self.unit.items.len() });
        tested
    }

    /// The test of `truth` that the flags still answer. The allocator's copies leave them alone.
    fn in_flags(&self, truth: Reg) -> Option<Condition> {
        let flags = self.flags.filter(|flags| flags.truth == truth)?;
        let keeps_them = |item: &Item| matches!(item, Item::Plain(own) if own.form.only_moves());
        self.unit.items[flags.since..].iter().all(keeps_them).then_some(flags.tested)
    }

    fn test_afresh(&mut self, condition: Reg) -> Condition {
        match self.program.def(condition) {
            Def::Op(Op::Compare(op), x) if self.deferred.contains(&condition) => {
                self.compare(op, x[0], x[1])
            }
            _ => {
                let truth = self.get(condition);
                self.test_low_bit(truth)
            }
        }
    }

    fn test_low_bit(&mut self, register: Register) -> Condition {
        self.effect(Instruction::new(forms::TEST_BYTE, 4).last(register).immediate(1));
        Condition::EQUAL.opposite()
    }

    fn compare(&mut self, op: CompareOp, a: Reg, b: Reg) -> Condition {
        let ty = self.ty(a);
        if ty.element.is_float() {
            return self.compare_floats(op, a, b);
        }
        let (size, left) = (size_of(ty), self.extended(a));
        let instruction = match self.immediate(b) {
            Some(value) => with_immediate(forms::CMP, size, value).last(left),
            None if size > ty.bytes() as u8 => {
                Instruction::new(forms::CMP[0], size).first(left).last(self.extended(b))
            }
            None => self.with_last(forms::CMP[0], size, b).first(left),
        };
        self.effect(instruction);
        condition_for(op, ty.element.is_signed())
    }

    fn compare_floats(&mut self, op: CompareOp, a: Reg, b: Reg) -> Condition {
        // A NaN sets the flags as for "below", so only tests for "above" can read them.
        let (op, a, b) = match op {
            CompareOp::Lt | CompareOp::Le => (op.mirrored(), b, a),
            CompareOp::Gt | CompareOp::Ge => (op, a, b),
            CompareOp::Eq | CompareOp::Ne => {
                let mask = self.compare_lanes(op, a, b);
                let transfer = if self.unit.avx512 {
                    Instruction::new(forms::KMOVD_OUT, 16).last(mask)
                } else {
                    Instruction::new(forms::VMOV_OUT[0], 16).first(mask)
                };
                let bits = self.emit(GENERAL, transfer);
                return self.test_low_bit(bits);
            }
        };
        let instruction = self.with_two(forms::VUCOMIS[long(self.ty(a))], 16, a, b);
        self.effect(instruction);
        condition_for(op, false)
    }

    /// A truth value as the mask of a blend of two floats of type `ty`.
    fn float_mask(&mut self, condition: Reg, ty: Ty) -> Register {
        let truth = match self.program.def(condition) {
            Def::Op(Op::Compare(op), x) if self.deferred.contains(&condition) => {
                if self.ty(x[0]) == ty {
                    return self.compare_lanes(op, x[0], x[1]);
                }
                self.scalar(Op::Compare(op), self.ty(condition), &x)
            }
            _ => self.get(condition),
        };
        if self.unit.avx512 {
            return self.emit((Class::Mask, 8), Instruction::new(forms::KMOVD_IN, 16).last(truth));
        }
        let bit = self.emit(GENERAL, Instruction::new(forms::MOVZX[0], 4).last(truth));
        let bits = self.emit(GENERAL, Instruction::new(forms::NEG, 8).tied(bit));
        self.emit(XMM, Instruction::new(forms::VMOV_IN[1], 16).last(bits))
    }
}

pub(super) fn with_immediate(family: [Form; 3], size: u8, value: i32) -> Instruction {
    let form = family[if i8::try_from(value).is_ok() { 1 } else { 2 }];
    Instruction::new(form, size).immediate(value)
}

fn condition_for(op: CompareOp, signed: bool) -> Condition {
    let (less, greater) = if signed {
        (Condition::LESS, Condition::GREATER)
    } else {
        (Condition::BELOW, Condition::ABOVE)
    };
    match op {
        CompareOp::Eq => Condition::EQUAL,
        CompareOp::Ne => Condition::EQUAL.opposite(),
        CompareOp::Lt => less,
        CompareOp::Le => greater.opposite(),
        CompareOp::Gt => greater,
        CompareOp::Ge => less.opposite(),
    }
}
