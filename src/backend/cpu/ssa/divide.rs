//! Integer division: by multiplying where the divisor is constant, in floats for vectors, and never
//! with a signal.

use super::builder::{Builder, Origin};
use super::{Op, Reg, Ty, signed, unsigned};
use crate::ir::{BinaryOp, CallError, CompareOp, Type, UnaryOp};

impl Builder<'_> {
    /// `Div`, `Rem`, `FloorDiv` or `FloorMod`.
    pub fn divide(&mut self, op: BinaryOp, a: Reg, b: Reg) -> Reg {
        let ty = self.ty(a);
        match self.known(b).and_then(|value| value.as_integer()) {
            Some(divisor) if divisor != 0 => self.divide_by_constant(op, a, divisor),
            _ if ty.is_vector() && ty.element.bytes() < 8 => self.divide_lanes(op, a, b),
            _ if ty.is_vector() => self.by_lane(ty, &[a, b], |this, x| this.divide(op, x[0], x[1])),
            _ => self.divide_by_value(op == BinaryOp::Div, a, b),
        }
    }

    fn divide_lanes(&mut self, op: BinaryOp, a: Reg, b: Reg) -> Reg {
        let is_zero = self.compare_with(CompareOp::Eq, b, 0);
        let is_zero = self.any(is_zero);
        self.fail_if(is_zero, |this| CallError::DivisionByZero { span: this.span });
        let quotient = match self.ty(a).element.bytes() {
            4 => self.quotient_in_doubles(a, b),
            _ => self.quotient_in_singles(a, b),
        };
        if op == BinaryOp::Div {
            return quotient;
        }
        let multiple = self.mul(quotient, b);
        self.sub(a, multiple)
    }

    /// `a / b` in a float type with bits to spare. The reciprocal is a little too large, so that
    /// a whole quotient is never missed, and it leaves any loop that does not change `b`.
    fn rough_quotient(&mut self, a: Reg, b: Reg, float: Type) -> Reg {
        let [x, y] = [a, b].map(|reg| self.convert(reg, float));
        let excess = 2f64.powi(if float == Type::F32 { -20 } else { -45 });
        let one = self.float(self.ty(y), 1.0 + excess);
        let reciprocal = self.binary(BinaryOp::Div, one, y);
        let quotient = self.mul(x, reciprocal);
        let ty = self.ty(a);
        match ty.element == Type::I32 && !self.can().saturate {
            true => self.op(Op::TruncateOrLeast, ty, &[quotient]),
            false => self.convert(quotient, ty.element),
        }
    }

    /// For numbers of at most 16 bits. Even and odd lanes are widened in place.
    fn quotient_in_singles(&mut self, a: Reg, b: Reg) -> Reg {
        let ty = self.ty(a);
        let (bytes, bits) = (ty.element.bytes(), u64::from(ty.element.bits()));
        if bytes == 4 {
            let [a, b] = [a, b].map(|reg| self.view(reg, Type::I32));
            let quotient = self.rough_quotient(a, b, Type::F32);
            return self.reinterpret(quotient, ty);
        }
        let element = if ty.element.is_signed() { signed(2 * bytes) } else { unsigned(2 * bytes) };
        let [even, odd] = [bits, 0].map(|shift| {
            let [a, b] = [a, b].map(|reg| {
                let pairs = self.reinterpret(reg, Ty { element, lanes: (ty.lanes / 2).max(2) });
                let raised = self.by(BinaryOp::Shl, pairs, shift);
                self.by(BinaryOp::Shr, raised, bits)
            });
            self.quotient_in_singles(a, b)
        });
        let (even, odd) =
            (self.by(BinaryOp::And, even, (1 << bits) - 1), self.by(BinaryOp::Shl, odd, bits));
        let both = self.or(even, odd);
        self.reinterpret(both, ty)
    }

    fn quotient_in_doubles(&mut self, a: Reg, b: Reg) -> Reg {
        let (ty, lanes) = (self.ty(a), usize::from(self.ty(a).lanes));
        let all: Vec<_> = (0..lanes).map(Some).collect();
        let quotient = if 16 * ty.bytes() <= usize::from(self.machine.vector_bits) {
            self.rough_quotient(a, b, Type::F64)
        } else {
            let [low, high] = [&all[..lanes / 2], &all[lanes / 2..]].map(|half| {
                let [a, b] = [a, b].map(|reg| self.shuffle(reg, reg, half));
                self.rough_quotient(a, b, Type::F64)
            });
            self.shuffle(low, high, &all)
        };
        if ty.element != Type::I32 || !self.can().saturate {
            return quotient;
        }
        // The least value over -1 must wrap.
        let (is_minus_one, negated) =
            (self.compare_with(CompareOp::Eq, b, u64::MAX), self.unary(UnaryOp::Neg, a));
        self.select(is_minus_one, negated, quotient)
    }

    fn divide_by_value(&mut self, quotient: bool, a: Reg, b: Reg) -> Reg {
        let element = self.ty(a).element;
        let bytes = element.bytes().max(4);
        let wide = if element.is_signed() { signed(bytes) } else { unsigned(bytes) };
        let [a, b] = [a, b].map(|reg| self.convert(reg, wide));
        let ty = self.ty(a);
        let one = self.bits(ty, 1);
        let is_zero = self.compare_with(CompareOp::Eq, b, 0);
        self.fail_if(is_zero, |this| CallError::DivisionByZero { span: this.span });
        let op = if quotient { Op::Div } else { Op::Rem };
        // With a harmless divisor, the division may leave a loop that changes neither operand.
        let depth = self.here(Origin::Data).depth;
        let is_invariant = self.place(a).depth < depth && self.place(b).depth < depth;
        let divide = |this: &mut Self, mut b| {
            if is_invariant {
                b = this.select(is_zero, one, b);
                this.harmless_divisors.insert(b);
            }
            match this.numbered_op(Op::Div, ty, &[a, b]).filter(|_| !quotient) {
                Some(quotient) => {
                    let multiple = this.mul(quotient, b);
                    this.sub(a, multiple)
                }
                None => this.op(op, ty, &[a, b]),
            }
        };
        if !matches!(element, Type::I32 | Type::I64) {
            let result = divide(self, b);
            return self.convert(result, element);
        }
        // The machine refuses to divide the least value by -1.
        let is_minus_one = self.compare_with(CompareOp::Eq, b, u64::MAX);
        let b = self.select(is_minus_one, one, b);
        let result = divide(self, b);
        if !quotient {
            return result;
        }
        let negated = self.unary(UnaryOp::Neg, a);
        self.select(is_minus_one, negated, result)
    }

    fn divide_by_constant(&mut self, op: BinaryOp, a: Reg, divisor: i128) -> Reg {
        use BinaryOp::*;
        let element = self.ty(a).element;
        let magnitude = divisor.unsigned_abs() as u64;
        let rounds_down = matches!(op, FloorDiv | FloorMod) || !element.is_signed();
        let remainder = matches!(op, Rem | FloorMod);
        if rounds_down && magnitude.is_power_of_two() {
            return if remainder {
                self.by(And, a, magnitude - 1)
            } else {
                self.by(Shr, a, magnitude.ilog2().into())
            };
        }
        if !element.is_signed() && magnitude >> (element.bits() - 1) == 1 {
            let fits = self.compare_with(CompareOp::Ge, a, magnitude);
            let less = self.by(Sub(crate::ir::Overflow::Wraps), a, magnitude);
            return if remainder {
                self.select(fits, less, a)
            } else {
                self.truth_to_number(fits, element)
            };
        }
        let quotient = if element.is_signed() && magnitude.is_power_of_two() && magnitude > 1 {
            // A negative number is raised by one less than the divisor, and so rounds towards zero.
            let sign = self.by(Shr, a, u64::from(element.bits() - 1));
            let bias = self.by(And, sign, magnitude - 1);
            let raised = self.add(a, bias);
            self.by(Shr, raised, magnitude.ilog2().into())
        } else if element.is_signed()
            && element.bytes() < 8
            && !rounds_down
            && !self.ty(a).is_vector()
        {
            // The product fits a word. It rounds down, which for a negative number is one too low.
            let shift = 31 + magnitude.next_power_of_two().ilog2();
            let wide = self.convert(a, Type::I64);
            let product =
                self.by(Mul(crate::ir::Overflow::Wraps), wide, (1 << shift) / magnitude + 1);
            let (floor, sign) = (self.by(Shr, product, shift.into()), self.by(Shr, wide, 63));
            let quotient = self.sub(floor, sign);
            self.convert(quotient, element)
        } else if element.is_signed() {
            // Divide a number that is not negative, `-a - 1` or `-a`, then restore the sign.
            let sign = self.by(Shr, a, u64::from(element.bits() - 1));
            let flip = |this: &mut Self, x| {
                let flipped = this.xor(x, sign);
                if rounds_down { flipped } else { this.sub(flipped, sign) }
            };
            let positive = flip(self, a);
            let positive = self.view(positive, unsigned(element.bytes()));
            let quotient = self.unsigned_quotient(positive, magnitude, true);
            let quotient = self.view(quotient, element);
            flip(self, quotient)
        } else {
            self.unsigned_quotient(a, magnitude, false)
        };
        if remainder {
            let multiple = self.by(Mul(crate::ir::Overflow::Wraps), quotient, magnitude);
            self.sub(a, multiple)
        } else if divisor < 0 {
            self.unary(UnaryOp::Neg, quotient)
        } else {
            quotient
        }
    }

    /// Granlund and Montgomery's method. If `half_range`, `a` is at most half of 2^width.
    fn unsigned_quotient(&mut self, a: Reg, divisor: u64, half_range: bool) -> Reg {
        let ty = self.ty(a);
        let (width, log) = (ty.element.bits(), divisor.ilog2());
        if divisor.is_power_of_two() {
            return self.by(BinaryOp::Shr, a, log.into());
        }
        let (divisor, power) = (u128::from(divisor), 1u128 << (width + log));
        let multiplier = power.div_ceil(divisor);
        let error = multiplier * divisor - power;
        let scaled = if half_range || error <= 1 << log {
            let multiplier = self.bits(ty, multiplier as u64);
            self.multiply_high(a, multiplier)
        } else {
            // One more bit is needed, which is added without overflow as `(a - high) / 2 + high`.
            let low_bits = (((2 << log) - divisor) << width) / divisor + 1;
            let multiplier = self.bits(ty, low_bits as u64);
            let high = self.multiply_high(a, multiplier);
            let rest = self.sub(a, high);
            let half = self.by(BinaryOp::Shr, rest, 1);
            self.add(half, high)
        };
        self.by(BinaryOp::Shr, scaled, log.into())
    }
}
