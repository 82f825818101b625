//! Instructions for vectors and masks, and for the arithmetic that scalar floats share with them.

use super::forms::{self, Shape};
use super::instruction::{Class, Freedom, Instruction, Register};
use super::select::{Selector, long, size_of, storage, width};
use crate::backend::cpu::ssa::{Op, Reg, Rounding, Ty};
use crate::ir::{CompareOp, PackedOp, Type};

/// The position of a type in a family of forms for floats.
fn float_kind(ty: Ty) -> usize {
    long(ty) + if ty.is_vector() { 0 } else { 2 }
}

/// The position in a family of forms that widen or narrow.
fn resize_kind(narrow: Ty, wide: Ty) -> usize {
    [0, 3, 5][width(narrow)] + width(wide) - width(narrow) - 1
}

impl Selector<'_> {
    pub fn vector(&mut self, op: Op, ty: Ty, x: &[Reg]) -> Register {
        let instruction = match op {
            Op::Compare(op) => return self.compare_lanes(op, x[0], x[1]),
            Op::Select => {
                let mask = self.get(x[0]);
                return self.blend(ty, mask, x[1], x[2]);
            }
            Op::Shuffle(entry) => {
                return self.shuffle(x[0], x[1], &self.program.bytes[entry as usize]);
            }
            Op::Extract(lane) => return self.extract(x[0], lane),
            Op::Any => self.lane_bits(x[0]),
            Op::Packed(op) => {
                let form = match (op, ty.element.is_signed()) {
                    (PackedOp::SaturatingAdd, true) => forms::VPADDS[width(ty)],
                    (PackedOp::SaturatingAdd, false) => forms::VPADDUS[width(ty)],
                    (PackedOp::SaturatingSub, true) => forms::VPSUBS[width(ty)],
                    (PackedOp::SaturatingSub, false) => forms::VPSUBUS[width(ty)],
                    (PackedOp::Average, _) => forms::VPAVG[width(ty)],
                    (PackedOp::Products, _) => forms::VPMADDWD,
                    (PackedOp::Distances, _) => forms::VPSADBW,
                };
                self.with_two(form, size_of(ty), x[0], x[1])
            }
            Op::Insert(lane) => self.insert(x[0], x[1], lane),
            Op::Concat => {
                let form = if ty.bytes() == 32 { forms::VINSERTI_128 } else { forms::VINSERTI_256 };
                self.with_two(form, size_of(ty), x[0], x[1]).immediate(1)
            }
            Op::Splat => {
                let scalar = self.in_vector_register(x[0]);
                Instruction::new(forms::VPBROADCAST[width(ty)], size_of(ty)).last(scalar)
            }
            Op::Convert | Op::TruncateOrLeast => self.convert_vector(x[0], ty),
            _ if ty.element.is_float() => return self.float(op, ty, x),
            Op::And if ty.element == Type::Bool => self.with_two(forms::KAND, 32, x[0], x[1]),
            Op::Or if ty.element == Type::Bool => self.with_two(forms::KOR, 32, x[0], x[1]),
            Op::Xor if ty.element == Type::Bool => self.with_two(forms::KXOR, 32, x[0], x[1]),
            Op::Shl | Op::Shr => self.shift(op, ty, x[0], x[1]),
            Op::Rotate => self
                .with_last(forms::VPROL[long(ty)], size_of(ty), x[0])
                .immediate(self.rotation(x[1])),
            Op::Abs => self.with_last(forms::VPABS[width(ty)], size_of(ty), x[0]),
            Op::LookUp => self.with_two(forms::VPSHUFB, size_of(ty), x[0], x[1]),
            Op::Sub => self.with_two(forms::VPSUB[width(ty)], size_of(ty), x[0], x[1]),
            _ => {
                let form = match (op, ty.element.is_signed()) {
                    (Op::Add, _) => forms::VPADD[width(ty)],
                    (Op::Mul, _) => forms::VPMULL[width(ty) - 1],
                    (Op::MulHigh, _) => forms::VPMULHUW,
                    (Op::MulLowHalves, true) => forms::VPMULDQ,
                    (Op::MulLowHalves, false) => forms::VPMULUDQ,
                    (Op::And, _) => forms::VPAND[width(ty)],
                    (Op::Or, _) => forms::VPOR[width(ty)],
                    (Op::Xor, _) => forms::VPXOR[width(ty)],
                    (Op::Min, true) => forms::VPMINS[width(ty)],
                    (Op::Min, false) => forms::VPMINU[width(ty)],
                    (Op::Max, true) => forms::VPMAXS[width(ty)],
                    (Op::Max, false) => forms::VPMAXU[width(ty)],
                    _ => unreachable!("{op:?} is not built for vectors of integers"),
                };
                self.with_either(form, size_of(ty), x[0], x[1])
            }
        };
        self.emit(storage(ty), instruction)
    }

    pub fn float(&mut self, op: Op, ty: Ty, x: &[Reg]) -> Register {
        let (kind, size) = (float_kind(ty), size_of(ty));
        let instruction = match op {
            Op::Add => self.with_either(forms::VADD[kind], size, x[0], x[1]),
            Op::Mul => self.with_either(forms::VMUL[kind], size, x[0], x[1]),
            Op::Sub => self.with_two(forms::VSUB[kind], size, x[0], x[1]),
            Op::Div => self.with_two(forms::VDIV[kind], size, x[0], x[1]),
            Op::Min => self.with_two(forms::VMIN[kind], size, x[0], x[1]),
            Op::Max => self.with_two(forms::VMAX[kind], size, x[0], x[1]),
            Op::Neg | Op::Abs => {
                let sign = 1u64 << (ty.element.bits() - 1);
                let (family, bits) =
                    if op == Op::Neg { (forms::VPXOR, sign) } else { (forms::VPAND, !sign) };
                let bytes: [u8; 64] =
                    std::array::from_fn(|at| bits.to_le_bytes()[at % ty.element.bytes()]);
                let bits = self.constant(storage(ty), &bytes);
                Instruction::new(family[width(ty)], size).first(self.get(x[0])).last(bits)
            }
            Op::Sqrt | Op::Round(_) => {
                // Bit 3 of the mode keeps the rounding from being reported as inexact.
                let (family, mode) = match op {
                    Op::Round(Rounding::Nearest) => (forms::VR_ROUND, 8),
                    Op::Round(Rounding::Down) => (forms::VR_ROUND, 9),
                    Op::Round(Rounding::Up) => (forms::VR_ROUND, 10),
                    Op::Round(Rounding::TowardZero) => (forms::VR_ROUND, 11),
                    _ => (forms::VSQRT, 0),
                };
                let instruction = match family[kind].shape {
                    Shape::Rvm => self.with_two(family[kind], size, x[0], x[0]),
                    _ => self.with_last(family[kind], size, x[0]),
                };
                instruction.immediate(mode)
            }
            Op::Fma { negate_product, negate_addend } => {
                let family = match (negate_product, negate_addend) {
                    (false, false) => forms::VFMADD231,
                    (false, true) => forms::VFMSUB231,
                    (true, false) => forms::VFNMADD231,
                    (true, true) => forms::VFNMSUB231,
                };
                let addend = self.get(x[2]);
                let product = self.with_either(family[kind], size, x[0], x[1]);
                product.tied(addend).freedom(Freedom::Fused)
            }
            _ => unreachable!("{op:?} is not built for floats"),
        };
        self.emit(storage(ty), instruction)
    }

    /// A comparison as a mask: in a mask register if there are any, else in a vector.
    pub fn compare_lanes(&mut self, op: CompareOp, a: Reg, b: Reg) -> Register {
        let (ty, avx512) = (self.ty(a), self.unit.avx512);
        let form = match (avx512, ty.element.is_float()) {
            (true, true) => forms::VCMP_TO_MASK[float_kind(ty)],
            (false, true) => forms::VCMP_TO_VECTOR[float_kind(ty)],
            (true, _) if ty.element.is_signed() => forms::VPCMP[width(ty)],
            (true, _) => forms::VPCMPU[width(ty)],
            _ if op == CompareOp::Eq => forms::VPCMPEQ[width(ty)],
            _ => forms::VPCMPGT[width(ty)],
        };
        // For floats, "not less" would hold for a NaN; bit 3 turns it into "greater or equal".
        let ordered = if ty.element.is_float() { 8 } else { 0 };
        let predicate = match op {
            CompareOp::Eq => 0,
            CompareOp::Lt => 1,
            CompareOp::Le => 2,
            CompareOp::Ne => 4,
            CompareOp::Ge => 5 + ordered,
            CompareOp::Gt => 6 + ordered,
        };
        let instruction = self.with_two(form, size_of(ty), a, b).immediate(predicate);
        self.emit(if avx512 { (Class::Mask, 8) } else { storage(ty) }, instruction)
    }

    pub fn blend(&mut self, ty: Ty, mask: Register, on: Reg, off: Reg) -> Register {
        let size = size_of(ty);
        let instruction = if self.unit.avx512 {
            self.with_two(forms::VPBLENDM[width(ty)], size, off, on).masked(mask, false)
        } else if ty.element.bytes() >= 4 {
            self.with_two(forms::VBLENDV[long(ty)], size, off, on).selector(mask)
        } else {
            self.with_two(forms::VPBLENDVB, size, off, on).selector(mask)
        };
        self.emit(storage(ty), instruction)
    }

    /// Moves some bits for each lane of a mask to a general register.
    fn lane_bits(&mut self, mask: Reg) -> Instruction {
        let (ty, register) = (self.ty(mask), self.get(mask));
        if ty.element != Type::Bool {
            return Instruction::new(forms::VPMOVMSKB, size_of(ty)).last(register);
        }
        let inside = self.constant(storage(ty), &(u64::MAX >> (64 - ty.lanes)).to_le_bytes());
        let own =
            self.emit(storage(ty), Instruction::new(forms::KAND, 32).first(register).last(inside));
        Instruction::new(forms::KMOVQ_OUT, 16).last(own)
    }

    fn in_vector_register(&mut self, scalar: Reg) -> Register {
        let ty = self.ty(scalar);
        if ty.element.is_float() {
            return self.get(scalar);
        }
        let instruction = self.with_last(forms::VMOV_IN[long(ty)], 16, scalar);
        self.emit((Class::Vector, 16), instruction)
    }

    fn shift(&mut self, op: Op, ty: Ty, value: Reg, count: Reg) -> Instruction {
        let family = match op {
            Op::Shl => forms::VPSLL,
            _ if ty.element.is_signed() => forms::VPSRA,
            _ => forms::VPSRL,
        };
        let (kind, size) = (width(ty) - 1, size_of(ty));
        if self.ty(count).is_vector() {
            self.with_two(family[6 + kind], size, value, count)
        } else if let Some(count) = self.immediate(count) {
            self.with_last(family[kind], size, value).immediate(count)
        } else {
            let count = self.in_vector_register(count);
            Instruction::new(family[3 + kind], size).first(self.get(value)).last(count)
        }
    }

    fn convert_vector(&mut self, value: Reg, to: Ty) -> Instruction {
        let from = self.ty(value);
        let size = size_of(from).max(size_of(to));
        let form = match (from.element, to.element) {
            (Type::F32, Type::F64) => forms::VCVTPS2PD,
            (Type::F64, Type::F32) => forms::VCVTPD2PS,
            (Type::I32, Type::F32) => forms::VCVTDQ2PS,
            (Type::I32, Type::F64) => forms::VCVTDQ2PD,
            (Type::I64, Type::F32) => forms::VCVTQQ2PS,
            (Type::I64, Type::F64) => forms::VCVTQQ2PD,
            (Type::F32, Type::I32) => forms::VCVTTPS2DQ,
            (Type::F64, Type::I32) => forms::VCVTTPD2DQ,
            (Type::F64, Type::I64) => forms::VCVTTPD2QQ,
            _ if to.bytes() < from.bytes() => {
                let form = forms::VPMOV_NARROW[resize_kind(to, from)];
                return Instruction::new(form, size).first(self.get(value));
            }
            _ if from.element.is_signed() => forms::VPMOVSX[resize_kind(from, to)],
            _ => forms::VPMOVZX[resize_kind(from, to)],
        };
        self.with_last(form, size, value)
    }

    fn extract(&mut self, vector: Reg, lane: u8) -> Register {
        let (ty, xmm) = (self.ty(vector), (Class::Vector, 16));
        let byte = i32::from(lane) * ty.element.bytes() as i32;
        let mut block = self.get(vector);
        if byte >= 16 {
            let instruction = Instruction::new(forms::VEXTRACTI_128, size_of(ty)).first(block);
            block = self.emit(xmm, instruction.immediate(byte / 16));
        }
        if !ty.element.is_float() {
            let instruction = Instruction::new(forms::VPEXTR[width(ty)], 16).first(block);
            return self.emit((Class::General, 8), instruction.immediate((byte % 16) >> width(ty)));
        }
        match byte % 16 / 4 {
            0 => block,
            dword => {
                let instruction = Instruction::new(forms::VPSHUFD, 16).last(block);
                self.emit(xmm, instruction.immediate(dword | 3 << 2))
            }
        }
    }

    fn insert(&mut self, vector: Reg, scalar: Reg, lane: u8) -> Instruction {
        let (ty, lane) = (self.ty(vector), i32::from(lane));
        let (form, position) = match ty.element {
            Type::F32 => (forms::VINSERTPS, lane << 4),
            Type::F64 if self.folds(scalar, forms::VMOVHPD, 16) => (forms::VMOVHPD, 0),
            Type::F64 => (forms::VPUNPCKL[3], 0),
            _ => (forms::VPINSR[width(ty)], lane),
        };
        self.with_two(form, 16, vector, scalar).immediate(position)
    }
}
