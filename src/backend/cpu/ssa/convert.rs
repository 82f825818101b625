//! Conversions between types, with the meaning of Rust's `as`.

use super::builder::Builder;
use super::{Def, Op, Reg, Ty, signed};
use crate::ir::{BinaryOp, CompareOp, Type, Value};

/// Where the bytes of a `narrow` vector lie in one of `wide` elements.
fn low_bytes(wide: Type, narrow: Ty) -> Vec<u8> {
    let size = narrow.element.bytes();
    (0..narrow.bytes()).map(|at| (at / size * wide.bytes() + at % size) as u8).collect()
}

impl Builder<'_> {
    /// The same bits as elements of another type of the same size.
    pub fn view(&mut self, a: Reg, element: Type) -> Reg {
        self.reinterpret(a, self.ty(a).with(element))
    }

    pub fn reinterpret(&mut self, a: Reg, ty: Ty) -> Reg {
        let from = self.ty(a);
        match self.program.def(a) {
            _ if from == ty => a,
            Def::Constant(bits) if from.element.bytes() <= ty.element.bytes() => {
                let width = from.element.bits();
                let lane = bits << (64 - width) >> (64 - width);
                let repeat = |all, shift| all | lane << shift;
                self.bits(ty, (0..64).step_by(width as usize).fold(0, repeat))
            }
            Def::Op(Op::Reinterpret, operands) => self.reinterpret(operands[0], ty),
            _ => self.op(Op::Reinterpret, ty, &[a]),
        }
    }

    /// Converts a number or a scalar `Bool` to a number.
    pub fn convert(&mut self, a: Reg, to: Type) -> Reg {
        let from = self.ty(a).element;
        let ty = self.ty(a).with(to);
        if from == to {
            return a;
        }
        match self.program.def(a) {
            Def::Constant(bits) => {
                return self.bits(ty, Value::from_bits(from, bits).cast(to).bits());
            }
            // What was widened is narrowed, or a scalar is widened further.
            Def::Op(Op::Convert, source) if from.is_integer() && to.is_integer() => {
                let first = self.ty(source[0]).element;
                let goes_on = !ty.is_vector() && (from.is_signed() || !first.is_signed());
                if first.is_integer()
                    && first.bytes() < from.bytes()
                    && (to.bytes() <= from.bytes() || goes_on)
                {
                    return self.convert(source[0], to);
                }
            }
            _ => {}
        }
        if let Some(source) = self.narrowed_from(a)
            && to.bytes() == self.ty(source).element.bytes()
            && to.is_integer()
        {
            return self.low_bits_of(source, from, ty);
        }
        match (from.is_float(), to.is_float()) {
            (true, true) => self.op(Op::Convert, ty, &[a]),
            (true, false) => self.float_to_integer(a, to),
            (false, true) => self.integer_to_float(a, to),
            (false, false) if from.bytes() == to.bytes() => self.reinterpret(a, ty),
            (false, false) if to.bytes() < from.bytes() && self.narrows_by_shuffle(ty) => {
                let picks = low_bytes(from, ty);
                let entry = self.intern(&picks);
                self.op(Op::Shuffle(entry), ty, &[a, a])
            }
            (false, false) => self.op(Op::Convert, ty, &[a]),
        }
    }

    /// The vector of wider integers whose low bits `a` holds.
    fn narrowed_from(&self, a: Reg) -> Option<Reg> {
        let Def::Op(op, operands) = self.program.def(a) else { return None };
        let (ty, source) = (self.ty(a), self.ty(*operands.first()?));
        let is_narrowing = match op {
            Op::Shuffle(entry) => {
                *self.program.bytes[entry as usize] == low_bytes(source.element, ty)
            }
            _ => op == Op::Convert,
        };
        let are_integers = ty.element.is_integer() && source.element.is_integer();
        (is_narrowing
            && are_integers
            && ty.is_vector()
            && ty.lanes == source.lanes
            && ty.bytes() < source.bytes())
        .then_some(operands[0])
    }

    /// `source` converted to `narrow` and back to `ty`, without moving a lane.
    fn low_bits_of(&mut self, source: Reg, narrow: Type, ty: Ty) -> Reg {
        let unused = u64::from(ty.element.bits() - narrow.bits());
        let low = if narrow.is_signed() {
            let whole = self.view(source, signed(ty.element.bytes()));
            let raised = self.by(BinaryOp::Shl, whole, unused);
            self.by(BinaryOp::Shr, raised, unused)
        } else {
            let is_clear = matches!(self.program.def(source), Def::Op(Op::Shr, x) if !self.ty(source).element.is_signed() && self.program.constant(x[1]) >= Some(unused));
            if is_clear { source } else { self.by(BinaryOp::And, source, narrow.range().1 as u64) }
        };
        self.reinterpret(low, ty)
    }

    fn narrows_by_shuffle(&self, ty: Ty) -> bool {
        ty.is_vector() && !self.can().narrow_lanes
    }

    /// Whether floats and 64-bit integers of this many lanes must be converted one by one.
    fn lacks_long_conversions(&self, ty: Ty) -> bool {
        ty.is_vector() && !self.can().long_conversions
    }

    fn integer_to_float(&mut self, a: Reg, to: Type) -> Reg {
        use BinaryOp::{And, Shr};
        let from = self.ty(a).element;
        let ty = self.ty(a).with(to);
        match from {
            // By way of `F64`, an `F32` would be rounded twice.
            Type::I64 | Type::U64
                if self.lacks_long_conversions(ty)
                    || to == Type::F32 && self.narrows_by_shuffle(ty) =>
            {
                self.by_lane(ty, &[a], |this, x| this.convert(x[0], to))
            }
            Type::I32 | Type::I64 => self.op(Op::Convert, ty, &[a]),
            Type::U32 | Type::U64 if self.can().unsigned_conversions => {
                self.op(Op::Convert, ty, &[a])
            }
            Type::U32 | Type::U64 if self.significant_bits(a) < from.bits() => {
                let a = self.view(a, signed(from.bytes()));
                self.op(Op::Convert, ty, &[a])
            }
            Type::U32 if ty.is_vector() => {
                // Both halves convert exactly, so only the sum rounds.
                let halves = [self.by(Shr, a, 16), self.by(And, a, 0xffff)];
                let [high, low] = halves.map(|half| {
                    let half = self.view(half, Type::I32);
                    self.convert(half, to)
                });
                let weight = self.float(ty, 65536.0);
                let high = self.mul(high, weight);
                self.add(high, low)
            }
            Type::U64 => {
                // Halve a large number, keeping its last bit for the rounding.
                let (half, last) = (self.by(Shr, a, 1), self.by(And, a, 1));
                let half = self.or(half, last);
                let [whole, half] = [a, half].map(|reg| self.view(reg, Type::I64));
                let large = self.compare_with(CompareOp::Lt, whole, 0);
                let [whole, half] = [whole, half].map(|reg| self.convert(reg, to));
                let doubled = self.add(half, half);
                self.select(large, doubled, whole)
            }
            _ => {
                let wider = self.convert(a, signed((2 * from.bytes()).max(4)));
                self.convert(wider, to)
            }
        }
    }

    fn float_to_integer(&mut self, a: Reg, to: Type) -> Reg {
        let from = self.ty(a);
        let ty = from.with(to);
        let half_range = 2f64.powi(to.bits() as i32 - 1);
        let clamped = self.clamped_range(a, 2);
        match to {
            Type::I64 | Type::U64 if self.lacks_long_conversions(ty) => {
                self.by_lane(ty, &[a], |this, x| this.convert(x[0], to))
            }
            Type::I64 | Type::U64 if from.is_vector() && from.element == Type::F32 => {
                let double = self.convert(a, Type::F64);
                self.convert(double, to)
            }
            Type::I32 | Type::I64 if self.can().saturate => self.op(Op::Convert, ty, &[a]),
            Type::U32 | Type::U64 if self.can().unsigned_conversions => {
                self.op(Op::Convert, ty, &[a])
            }
            Type::I32 | Type::I64 if clamped.is_some_and(|(_, high)| high < half_range) => {
                self.op(Op::TruncateOrLeast, ty, &[a])
            }
            // The greatest is a `double`, and what lies below the least gives the least.
            Type::I32 if from.element == Type::F64 => {
                let (is_number, zero) = (self.compare(CompareOp::Eq, a, a), self.bits(from, 0));
                let (number, greatest) =
                    (self.select(is_number, a, zero), self.float(from, half_range - 1.0));
                let clamped = self.binary(BinaryOp::Min, number, greatest);
                self.op(Op::TruncateOrLeast, ty, &[clamped])
            }
            Type::I32 | Type::I64 => {
                let raw = self.op(Op::TruncateOrLeast, ty, &[a]);
                let limit = self.float(from, half_range);
                let too_large = self.compare(CompareOp::Ge, a, limit);
                let greatest = self.bits(ty, to.range().1 as u64);
                let clamped = self.select(too_large, greatest, raw);
                let (is_nan, zero) = (self.compare(CompareOp::Ne, a, a), self.bits(ty, 0));
                self.select(is_nan, zero, clamped)
            }
            Type::U32 | Type::U64 => {
                let limit = self.float(from, half_range);
                let large = self.compare(CompareOp::Ge, a, limit);
                let (excess, positive) = (self.sub(a, limit), self.by(BinaryOp::Max, a, 0));
                let small = self.select(large, excess, positive);
                let low = self.convert(small, signed(to.bytes()));
                let low = self.view(low, to);
                let high = self.by(BinaryOp::Or, low, 1 << (to.bits() - 1));
                self.select(large, high, low)
            }
            _ => self.float_to_short(a, to, clamped),
        }
    }

    /// To an integer of 8 or 16 bits.
    fn float_to_short(&mut self, mut a: Reg, to: Type, clamped: Option<(f64, f64)>) -> Reg {
        let (least, greatest) = to.range();
        let fits =
            clamped.is_some_and(|(low, high)| low >= least as f64 && high <= greatest as f64);
        if !fits && (self.can().saturate || to.is_signed() && clamped.is_none()) {
            let wide = self.convert(a, Type::I32);
            let wide = self.by(BinaryOp::Max, wide, least as u64);
            let wide = self.by(BinaryOp::Min, wide, greatest as u64);
            return self.convert(wide, to);
        }
        if !fits {
            // A NaN becomes `least`, which is 0 unless a clamp has ruled NaNs out.
            let [least, greatest] = [least, greatest].map(|end| self.float(self.ty(a), end as f64));
            let raised = self.binary(BinaryOp::Max, a, least);
            a = self.binary(BinaryOp::Min, raised, greatest);
        }
        let wide = self.convert(a, Type::I32);
        self.convert(wide, to)
    }

    /// The ends of a float that the last `depth` minima and maxima with constants give it. It is then no NaN.
    fn clamped_range(&self, a: Reg, depth: u8) -> Option<(f64, f64)> {
        let Def::Op(op @ (Op::Min | Op::Max), sides) = self.program.def(a) else { return None };
        let limit = self.known(sides[1])?.as_float().filter(|limit| !limit.is_nan())?;
        let inner = (depth > 1).then(|| self.clamped_range(sides[0], depth - 1)).flatten();
        let (low, high) = inner.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        let pick = if op == Op::Min { f64::min } else { f64::max };
        Some((pick(low, limit), pick(high, limit)))
    }

    /// A truth value or a mask as the numbers 0 and 1.
    pub fn truth_to_number(&mut self, truth: Reg, to: Type) -> Reg {
        let ty = self.ty(truth).with(to);
        let number = if ty.is_vector() {
            let (one, zero) = (self.bits(ty, Value::from_int(to, 1).bits()), self.bits(ty, 0));
            self.select(truth, one, zero)
        } else {
            self.convert(truth, to)
        };
        self.truths.insert(number, truth);
        number
    }
}
