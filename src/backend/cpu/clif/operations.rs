//! Operations on scalars and 128-bit vectors as Cranelift instructions.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, Endianness, InstBuilder, MemFlagsData, Value, types};

use super::{Translator, type_of};
use crate::backend::cpu::ssa::{ANY, Op, Rounding, SECOND, Ty};
use crate::ir::{CompareOp, PackedOp, Type};

impl Translator<'_> {
    fn type_of_value(&self, value: Value) -> ir::Type {
        self.builder.func.dfg.value_type(value)
    }

    pub(super) fn bitcast(&mut self, value: Value, to: ir::Type) -> Value {
        if self.type_of_value(value) == to {
            return value;
        }
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        self.builder.ins().bitcast(to, flags, value)
    }

    /// `from` is the type of the first operand.
    pub(super) fn operation(&mut self, op: Op, ty: Ty, from: Ty, x: &[Value]) -> Value {
        match op {
            Op::Compare(op) => self.compare(op, from.element, x[0], x[1]),
            Op::Select => self.select(x[0], x[1], x[2]),
            Op::Convert if ty.is_vector() => self.convert_vector(x[0], from.element, ty),
            Op::Convert => self.convert_scalar(x[0], from.element, ty),
            Op::Any => {
                let any = self.builder.ins().vany_true(x[0]);
                self.builder.ins().uextend(types::I64, any)
            }
            Op::Reinterpret => self.bitcast(x[0], type_of(ty)),
            Op::Splat => self.builder.ins().splat(type_of(ty), x[0]),
            Op::Extract(lane) => self.builder.ins().extractlane(x[0], lane),
            Op::Insert(lane) => self.builder.ins().insertlane(x[0], x[1], lane),
            Op::Shuffle(entry) => {
                let picks = &self.program.bytes[entry as usize];
                let pick = |at: usize| {
                    let pick = *picks.get(at).filter(|pick| **pick != ANY)?;
                    Some(if pick >= SECOND { pick - SECOND + 16 } else { pick })
                };
                self.shuffle([x[0], x[1]], std::array::from_fn(pick), type_of(ty))
            }
            Op::Shl if self.type_of_value(x[1]).is_vector() => self.shift_each(x[0], x[1], false),
            Op::Shr if self.type_of_value(x[1]).is_vector() => {
                let counts = self.builder.ins().ineg(x[1]);
                self.shift_each(x[0], counts, ty.element.is_signed())
            }
            Op::Packed(PackedOp::Products) => {
                let [low, high] = self.wide_products(x[0], x[1], true);
                self.builder.ins().iadd_pairwise(low, high)
            }
            Op::Packed(PackedOp::Distances) => self.distances(x[0], x[1]),
            Op::MulHigh if ty.is_vector() => self.multiply_high(x[0], x[1]),
            _ if ty.element.is_float() => self.float_operation(op, x),
            _ => self.integer_operation(op, ty.element.is_signed(), x),
        }
    }

    fn integer_operation(&mut self, op: Op, signed: bool, x: &[Value]) -> Value {
        let ins = self.builder.ins();
        match op {
            Op::Add => ins.iadd(x[0], x[1]),
            Op::Sub => ins.isub(x[0], x[1]),
            Op::Mul => ins.imul(x[0], x[1]),
            Op::MulHigh => ins.umulhi(x[0], x[1]),
            Op::Div if signed => ins.sdiv(x[0], x[1]),
            Op::Div => ins.udiv(x[0], x[1]),
            Op::Rem if signed => ins.srem(x[0], x[1]),
            Op::Rem => ins.urem(x[0], x[1]),
            Op::Min if signed => ins.smin(x[0], x[1]),
            Op::Min => ins.umin(x[0], x[1]),
            Op::Max if signed => ins.smax(x[0], x[1]),
            Op::Max => ins.umax(x[0], x[1]),
            Op::And => ins.band(x[0], x[1]),
            Op::Or => ins.bor(x[0], x[1]),
            Op::Xor => ins.bxor(x[0], x[1]),
            Op::Shl => ins.ishl(x[0], x[1]),
            Op::Shr if signed => ins.sshr(x[0], x[1]),
            Op::Shr => ins.ushr(x[0], x[1]),
            Op::Rotate => ins.rotl(x[0], x[1]),
            Op::Abs => ins.iabs(x[0]),
            Op::CountOnes => ins.popcnt(x[0]),
            Op::LeadingZeros => ins.clz(x[0]),
            Op::Packed(PackedOp::SaturatingAdd) if signed => ins.sadd_sat(x[0], x[1]),
            Op::Packed(PackedOp::SaturatingAdd) => ins.uadd_sat(x[0], x[1]),
            Op::Packed(PackedOp::SaturatingSub) if signed => ins.ssub_sat(x[0], x[1]),
            Op::Packed(PackedOp::SaturatingSub) => ins.usub_sat(x[0], x[1]),
            Op::Packed(PackedOp::Average) => ins.avg_round(x[0], x[1]),
            _ => unreachable!("{op:?} is not built for integers in Cranelift"),
        }
    }

    fn float_operation(&mut self, op: Op, x: &[Value]) -> Value {
        let ins = self.builder.ins();
        match op {
            Op::Add => ins.fadd(x[0], x[1]),
            Op::Sub => ins.fsub(x[0], x[1]),
            Op::Mul => ins.fmul(x[0], x[1]),
            Op::Div => ins.fdiv(x[0], x[1]),
            Op::Neg => ins.fneg(x[0]),
            Op::Abs => ins.fabs(x[0]),
            Op::Sqrt => ins.sqrt(x[0]),
            Op::Round(Rounding::Nearest) => ins.nearest(x[0]),
            Op::Round(Rounding::Down) => ins.floor(x[0]),
            Op::Round(Rounding::Up) => ins.ceil(x[0]),
            Op::Round(Rounding::TowardZero) => ins.trunc(x[0]),
            Op::Min | Op::Max => {
                let (less, greater) = if op == Op::Min { (x[0], x[1]) } else { (x[1], x[0]) };
                let first = ins.fcmp(FloatCC::LessThan, less, greater);
                self.select(first, x[0], x[1])
            }
            Op::Fma { negate_product, negate_addend } => {
                let [a, c] =
                    [(x[0], negate_product), (x[2], negate_addend)].map(|(value, negate)| {
                        if negate { self.builder.ins().fneg(value) } else { value }
                    });
                self.builder.ins().fma(a, x[1], c)
            }
            _ => unreachable!("{op:?} is not built for floats in Cranelift"),
        }
    }

    fn compare(&mut self, op: CompareOp, element: Type, a: Value, b: Value) -> Value {
        let (float, integer) = match op {
            CompareOp::Eq => (FloatCC::Equal, IntCC::Equal),
            CompareOp::Ne => (FloatCC::NotEqual, IntCC::NotEqual),
            CompareOp::Lt => (FloatCC::LessThan, IntCC::SignedLessThan),
            CompareOp::Le => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
            CompareOp::Gt => (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
            CompareOp::Ge => (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual),
        };
        match element {
            Type::F32 | Type::F64 => self.builder.ins().fcmp(float, a, b),
            _ if element.is_signed() => self.builder.ins().icmp(integer, a, b),
            _ => self.builder.ins().icmp(integer.unsigned(), a, b),
        }
    }

    fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let ty = self.type_of_value(a);
        if !ty.is_vector() {
            return self.builder.ins().select(condition, a, b);
        }
        let mask = self.bitcast(condition, ty);
        self.builder.ins().bitselect(mask, a, b)
    }

    /// The low and the high half of the lanes, each twice as wide.
    fn widened(&mut self, a: Value, is_signed: bool) -> [Value; 2] {
        match is_signed {
            true => [self.builder.ins().swiden_low(a), self.builder.ins().swiden_high(a)],
            false => [self.builder.ins().uwiden_low(a), self.builder.ins().uwiden_high(a)],
        }
    }

    fn wide_products(&mut self, a: Value, b: Value, is_signed: bool) -> [Value; 2] {
        let [a, b] = [a, b].map(|value| self.widened(value, is_signed));
        [0, 1].map(|half| self.builder.ins().imul(a[half], b[half]))
    }

    fn multiply_high(&mut self, a: Value, b: Value) -> Value {
        let (ty, products) = (self.type_of_value(a), self.wide_products(a, b, false));
        let size = ty.lane_type().bytes() as usize;
        let picks = std::array::from_fn(|at| Some((at / size * 2 * size + size + at % size) as u8));
        self.shuffle(products, picks, ty)
    }

    /// The sums of the distances of each eight bytes.
    fn distances(&mut self, a: Value, b: Value) -> Value {
        let (greater, less) = (self.builder.ins().umax(a, b), self.builder.ins().umin(a, b));
        let mut sums = self.builder.ins().isub(greater, less);
        // The sums of pairs fit a signed lane, for which x86 has the quicker instruction.
        for is_signed in [false, true] {
            let [low, high] = self.widened(sums, is_signed);
            sums = self.builder.ins().iadd_pairwise(low, high);
        }
        let halves = self.bitcast(sums, types::I64X2);
        let raised = self.builder.ins().ishl_imm_u(halves, 32);
        let both = self.builder.ins().iadd(halves, raised);
        self.builder.ins().ushr_imm_u(both, 32)
    }

    fn convert_scalar(&mut self, a: Value, from: Type, ty: Ty) -> Value {
        // A load may have widened it already.
        let (held, to) = (self.type_of_value(a), type_of(ty));
        let ins = self.builder.ins();
        match (from, ty.element) {
            (Type::F32, Type::F64) => ins.fpromote(to, a),
            (Type::F64, Type::F32) => ins.fdemote(to, a),
            _ if from.is_float() || ty.element.is_float() => self.cross(a, from, ty.element, to),
            _ if to == held => a,
            _ if to.bytes() < held.bytes() => ins.ireduce(to, a),
            _ if from.is_signed() => ins.sextend(to, a),
            _ => ins.uextend(to, a),
        }
    }

    fn convert_vector(&mut self, mut a: Value, from: Type, ty: Ty) -> Value {
        let to = type_of(ty);
        match (from, ty.element) {
            (Type::F32, Type::F64) => return self.builder.ins().fvpromote_low(a),
            (Type::F64, Type::F32) => return self.builder.ins().fvdemote(a),
            (Type::F64, Type::I32 | Type::U32) => {
                let (long, zeros) = (
                    self.cross(a, from, ty.element, types::I64X2),
                    self.constant(types::I64X2, [0; 16]),
                );
                let ins = self.builder.ins();
                return if ty.element.is_signed() {
                    ins.snarrow(long, zeros)
                } else {
                    ins.uunarrow(long, zeros)
                };
            }
            _ => {}
        }
        while self.type_of_value(a).lane_bits() < to.lane_bits() {
            let ins = self.builder.ins();
            a = if from.is_signed() { ins.swiden_low(a) } else { ins.uwiden_low(a) };
        }
        if from.is_float() || ty.element.is_float() {
            self.cross(a, from, ty.element, to)
        } else {
            a
        }
    }

    /// From a float to an integer, or the other way.
    fn cross(&mut self, a: Value, from: Type, to: Type, ty: ir::Type) -> Value {
        let ins = self.builder.ins();
        match from.is_float() {
            true if to.is_signed() => ins.fcvt_to_sint_sat(ty, a),
            true => ins.fcvt_to_uint_sat(ty, a),
            false if from.is_signed() => ins.fcvt_from_sint(ty, a),
            false => ins.fcvt_from_uint(ty, a),
        }
    }
}
