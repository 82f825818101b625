//! Arithmetic on any type, from the operations that the current unit can do.

use super::builder::Builder;
use super::{Def, Op, Reg, Ty, signed, unsigned};
use crate::ir::{BinaryOp, CompareOp, Overflow, Type, UnaryOp, eval};

macro_rules! shorthands {
    ($($name:ident = $op:expr;)*) => {$(
        pub fn $name(&mut self, a: Reg, b: Reg) -> Reg {
            self.binary($op, a, b)
        }
    )*};
}

impl Builder<'_> {
    shorthands! {
        add = BinaryOp::Add(Overflow::Wraps);
        sub = BinaryOp::Sub(Overflow::Wraps);
        mul = BinaryOp::Mul(Overflow::Wraps);
        and = BinaryOp::And;
        or = BinaryOp::Or;
        xor = BinaryOp::Xor;
    }

    /// `a op b` for a constant `b`, given by its bits.
    pub fn by(&mut self, op: BinaryOp, a: Reg, bits: u64) -> Reg {
        let b = self.bits(self.ty(a), bits);
        self.binary(op, a, b)
    }

    pub fn compare_with(&mut self, op: CompareOp, a: Reg, bits: u64) -> Reg {
        let b = self.bits(self.ty(a), bits);
        self.compare(op, a, b)
    }

    /// Whether these are 64-bit lanes, for which only the simplest operations exist.
    fn lacks_long(&self, ty: Ty) -> bool {
        ty.is_vector() && ty.element.bytes() == 8 && !self.can().long_arithmetic
    }

    pub fn not(&mut self, a: Reg) -> Reg {
        match self.program.def(a) {
            Def::Op(Op::Compare(op), sides)
                if !self.ty(a).is_vector() && !self.ty(sides[0]).element.is_float() =>
            {
                self.compare(op.opposite(), sides[0], sides[1])
            }
            _ => self.by(BinaryOp::Xor, a, u64::MAX),
        }
    }

    /// The `a` of `not(a)`.
    pub fn negation_of(&self, mask: Reg) -> Option<Reg> {
        let Def::Op(Op::Xor, operands) = self.program.def(mask) else {
            return None;
        };
        let all = if self.ty(mask).element == Type::Bool { 1 } else { u64::MAX };
        (self.program.constant(operands[1]) == Some(all)).then_some(operands[0])
    }

    pub fn unary(&mut self, op: UnaryOp, a: Reg) -> Reg {
        let ty = self.ty(a);
        if let Some(value) = self.known(a) {
            return self.bits(ty, eval::unary(op, value).bits());
        }
        match op {
            UnaryOp::Not => self.not(a),
            UnaryOp::CountOnes => self.count_ones(a),
            UnaryOp::LeadingZeros => self.leading_zeros(a),
            UnaryOp::Neg if ty.element.is_float() => self.op(Op::Neg, ty, &[a]),
            UnaryOp::Abs if ty.element.is_float() => self.op(Op::Abs, ty, &[a]),
            UnaryOp::Neg => {
                let zero = self.bits(ty, 0);
                self.sub(zero, a)
            }
            UnaryOp::Abs if !ty.element.is_signed() => a,
            UnaryOp::Abs if !ty.is_vector() || self.lacks_long(ty) => {
                let negated = self.unary(UnaryOp::Neg, a);
                self.binary(BinaryOp::Max, a, negated)
            }
            UnaryOp::Abs => self.op(Op::Abs, ty, &[a]),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, mut a: Reg, mut b: Reg) -> Reg {
        use BinaryOp::*;
        let ty = self.ty(a);
        if let (Some(x), Some(y)) = (self.known(a), self.known(b))
            && let Some(value) = eval::binary(op, x, y)
        {
            return self.bits(ty, value.bits());
        }
        if ty.element.is_float() {
            return self.float_binary(op, a, b);
        }
        if matches!(op, Add(_) | Mul(_) | Min | Max | And | Or | Xor) && self.known(a).is_some() {
            (a, b) = (b, a);
        }
        let simple = match (op, self.program.constant(b)) {
            (Add(_) | Sub(_) | Or | Xor | Shl | Shr, Some(0)) | (Mul(_), Some(1)) => return a,
            (Mul(_) | And, Some(0)) => return b,
            (And, Some(1)) if ty.element == Type::Bool => return a,
            (Mul(_), Some(u64::MAX)) => return self.unary(UnaryOp::Neg, a),
            (Mul(_), Some(factor)) if factor.is_power_of_two() => {
                return self.by(Shl, a, factor.ilog2().into());
            }
            (Mul(_), Some(factor))
                if self.lacks_long(ty) && factor.wrapping_add(1).is_power_of_two() =>
            {
                let raised = self.by(Shl, a, (factor + 1).ilog2().into());
                return self.sub(raised, a);
            }
            (Sub(_), Some(term)) => return self.by(Add(Overflow::Wraps), a, term.wrapping_neg()),
            (Mul(_), _) => return self.multiply(a, b),
            (Div | Rem | FloorDiv | FloorMod, _) => return self.divide(op, a, b),
            (Shl, _) => return self.shift(Op::Shl, a, b),
            (Shr, _) => return self.shift(Op::Shr, a, b),
            (Min | Max, _) if self.lacks_long(ty) => {
                let greater = self.compare(CompareOp::Gt, a, b);
                let (x, y) = if op == Max { (a, b) } else { (b, a) };
                return self.op(Op::Select, ty, &[greater, x, y]);
            }
            (Add(_) | Or | Xor, _)
                if let Some(x) = self.rotated(a, b).or_else(|| self.rotated(b, a)) =>
            {
                return self.op(Op::Rotate, ty, &x);
            }
            (And | Or, _) if let Some(test) = self.as_interval(op == And, [a, b]) => return test,
            (Add(_), _) => Op::Add,
            (Sub(_), _) => Op::Sub,
            (Min, _) => Op::Min,
            (Max, _) => Op::Max,
            (And, _) => Op::And,
            (Or, _) => Op::Or,
            (Xor, _) => Op::Xor,
        };
        self.op(simple, ty, &[a, b])
    }

    /// One comparison for two that place a scalar between two constants, or else outside them.
    fn as_interval(&mut self, is_inside: bool, tests: [Reg; 2]) -> Option<Reg> {
        let bound = |test: Reg| {
            let Def::Op(Op::Compare(op), sides) = self.program.def(test) else { return None };
            let limit =
                self.known(sides[1]).filter(|_| !self.ty(test).is_vector())?.as_integer()?;
            let (least, greatest) = self.ty(sides[0]).element.range();
            Some(match if is_inside { op } else { op.opposite() } {
                CompareOp::Lt => (sides[0], least, limit - 1),
                CompareOp::Le => (sides[0], least, limit),
                CompareOp::Gt => (sides[0], limit + 1, greatest),
                CompareOp::Ge => (sides[0], limit, greatest),
                CompareOp::Eq | CompareOp::Ne => return None,
            })
        };
        let (a, b) = (bound(tests[0])?, bound(tests[1])?);
        let (least, greatest) = (a.1.max(b.1), a.2.min(b.2));
        if a.0 != b.0 || least > greatest {
            return None;
        }
        let above = self.by(BinaryOp::Sub(Overflow::Wraps), a.0, least as u64);
        let above = self.view(above, self.ty(above).element.unsigned());
        let op = if is_inside { CompareOp::Le } else { CompareOp::Gt };
        Some(self.compare_with(op, above, (greatest - least) as u64))
    }

    /// The value and the count, if two shifts are the halves of a rotation that the unit can do.
    fn rotated(&self, high: Reg, low: Reg) -> Option<[Reg; 2]> {
        let (Def::Op(Op::Shl, left), Def::Op(Op::Shr, right)) =
            (self.program.def(high), self.program.def(low))
        else {
            return None;
        };
        let (ty, width) =
            (self.ty(low), self.program.constant(left[1])? + self.program.constant(right[1])?);
        let is_native = matches!(ty.element, Type::U32 | Type::U64)
            && (!ty.is_vector() || self.can().rotate_lanes);
        (is_native && left[0] == right[0] && width == u64::from(ty.element.bits()))
            .then_some([left[0], left[1]])
    }

    fn float_binary(&mut self, op: BinaryOp, a: Reg, b: Reg) -> Reg {
        let ty = self.ty(a);
        let simple = match op {
            BinaryOp::Add(_) => Op::Add,
            BinaryOp::Sub(_) => Op::Sub,
            BinaryOp::Mul(_) => Op::Mul,
            BinaryOp::Div => match self.known(b).and_then(eval::exact_reciprocal) {
                Some(reciprocal) => {
                    let reciprocal = self.bits(ty, reciprocal.bits());
                    return self.op(Op::Mul, ty, &[a, reciprocal]);
                }
                None => Op::Div,
            },
            BinaryOp::Min => Op::Min,
            BinaryOp::Max => Op::Max,
            _ => {
                let [a, b] = [a, b].map(|reg| self.view(reg, unsigned(ty.element.bytes())));
                let bits = self.binary(op, a, b);
                return self.reinterpret(bits, ty);
            }
        };
        self.op(simple, ty, &[a, b])
    }

    /// A vector as unsigned lanes of twice the width, each holding an even and an odd lane.
    fn pairs(&mut self, a: Reg) -> Reg {
        let ty = self.ty(a);
        let paired = Ty { element: unsigned(2 * ty.element.bytes()), lanes: (ty.lanes / 2).max(2) };
        self.reinterpret(a, paired)
    }

    /// How many low bits of each lane of an integer may be set, as far as that is plain to see.
    pub fn significant_bits(&self, a: Reg) -> u32 {
        let element = self.ty(a).element;
        let bits = match self.program.def(a) {
            Def::Constant(bits) => u64::BITS - bits.leading_zeros(),
            Def::Op(Op::Reinterpret | Op::Splat, x)
                if self.ty(x[0]).element.is_integer()
                    && self.ty(x[0]).element.bytes() == element.bytes() =>
            {
                self.significant_bits(x[0])
            }
            Def::Op(Op::And, x) if self.program.constant(x[1]).is_some() => {
                self.significant_bits(x[1])
            }
            Def::Op(Op::Shr, x) if !element.is_signed() => {
                element.bits().saturating_sub(self.program.constant(x[1]).unwrap_or(0) as u32)
            }
            Def::Op(Op::Convert, x)
                if self.ty(x[0]).element.is_integer() && !self.ty(x[0]).element.is_signed() =>
            {
                self.ty(x[0]).element.bits()
            }
            _ => u64::BITS,
        };
        bits.min(element.bits())
    }

    /// Whether each 64-bit lane is plainly within the range of an `I32`.
    fn is_extended(&self, a: Reg) -> bool {
        match self.program.def(a) {
            Def::Constant(bits) => i32::try_from(bits as i64).is_ok(),
            Def::Op(Op::Splat, x) => self.is_extended(x[0]),
            Def::Op(Op::Convert, x)
                if self.ty(x[0]).element.is_signed() && self.ty(x[0]).element.is_integer() =>
            {
                true
            }
            _ => self.significant_bits(a) < 32,
        }
    }

    fn multiply(&mut self, a: Reg, b: Reg) -> Reg {
        use BinaryOp::{And, Shl, Shr};
        let ty = self.ty(a);
        let product = match ty.element.bytes() {
            1 if ty.is_vector() => {
                let (a, b) = (self.pairs(a), self.pairs(b));
                let even = self.mul(a, b);
                let even = self.by(And, even, 0xff);
                let (a, b) = (self.by(Shr, a, 8), self.by(And, b, 0xff00));
                let odd = self.mul(a, b);
                self.or(even, odd)
            }
            8 if ty.is_vector()
                && !self.can().high_products
                && self.significant_bits(a) <= 32
                && self.significant_bits(b) <= 32 =>
            {
                let factors = [a, b].map(|reg| self.view(reg, Type::U64));
                self.op(Op::MulLowHalves, ty.with(Type::U64), &factors)
            }
            8 if ty.is_vector()
                && !self.can().high_products
                && self.is_extended(a)
                && self.is_extended(b) =>
            {
                let factors = [a, b].map(|reg| self.view(reg, Type::I64));
                self.op(Op::MulLowHalves, ty.with(Type::I64), &factors)
            }
            8 if self.lacks_long(ty) => {
                let [a, b] = [a, b].map(|reg| self.view(reg, Type::U64));
                let (a_high, b_high) = (self.by(Shr, a, 32), self.by(Shr, b, 32));
                let [low, left, right] = [[a, b], [a_high, b], [a, b_high]]
                    .map(|factors| self.op(Op::MulLowHalves, ty.with(Type::U64), &factors));
                let cross = self.add(left, right);
                let cross = self.by(Shl, cross, 32);
                self.add(low, cross)
            }
            _ => self.op(Op::Mul, ty, &[a, b]),
        };
        self.reinterpret(product, ty)
    }

    /// The high half of the product of unsigned numbers.
    pub fn multiply_high(&mut self, a: Reg, b: Reg) -> Reg {
        use BinaryOp::{And, Shr};
        let ty = self.ty(a);
        let bits = u64::from(ty.element.bits());
        match (ty.is_vector(), bits) {
            (false, 64) | (true, 16) => self.op(Op::MulHigh, ty, &[a, b]),
            (true, 32) if self.can().high_products => self.op(Op::MulHigh, ty, &[a, b]),
            (false, _) => {
                let [a, b] = [a, b].map(|reg| self.convert(reg, Type::U64));
                let product = self.mul(a, b);
                let high = self.by(Shr, product, bits);
                self.convert(high, ty.element)
            }
            (true, 64) => self.by_lane(ty, &[a, b], |this, x| this.multiply_high(x[0], x[1])),
            (true, _) => {
                let (a, b) = (self.pairs(a), self.pairs(b));
                let low = (1 << bits) - 1;
                let [even, odd] = [0, bits].map(|shift| {
                    let factors = [a, b].map(|reg| self.by(Shr, reg, shift));
                    if bits == 32 {
                        return self.op(Op::MulLowHalves, self.ty(a), &factors);
                    }
                    let [a, b] = factors.map(|reg| self.by(And, reg, low));
                    self.mul(a, b)
                });
                let (even, odd) = (self.by(Shr, even, bits), self.by(And, odd, !low));
                let both = self.or(even, odd);
                self.reinterpret(both, ty)
            }
        }
    }

    /// The scalar that is in every lane, if that is plain to see.
    fn uniform(&mut self, vector: Reg) -> Option<Reg> {
        match self.program.def(vector) {
            Def::Constant(bits) => Some(self.bits(Ty::scalar(self.ty(vector).element), bits)),
            Def::Op(Op::Splat, operands) => Some(operands[0]),
            _ => None,
        }
    }

    fn shift(&mut self, op: Op, a: Reg, count: Reg) -> Reg {
        let ty = self.ty(a);
        let modulo = u64::from(ty.element.bits() - 1);
        let native = !ty.is_vector() || self.can().shift_each(ty.element.bytes());
        // A count in a vector is ready before the loop, while a scalar one is moved there each time.
        if ty.is_vector()
            && (!native || self.known(count).is_some())
            && let Some(count) = self.uniform(count)
        {
            let count = self.convert(count, Type::U64);
            let count = self.by(BinaryOp::And, count, modulo);
            return self.shift_all(op, a, count);
        }
        if !native {
            return self.by_lane(ty, &[a, count], |this, x| this.shift(op, x[0], x[1]));
        }
        if (op, ty.element) == (Op::Shr, Type::I64) && self.lacks_long(ty) {
            // A negative number is shifted as its complement.
            let is_negative = self.compare_with(CompareOp::Lt, a, 0);
            let positive = self.xor(a, is_negative);
            let [positive, count] = [positive, count].map(|reg| self.view(reg, Type::U64));
            let shifted = self.shift(op, positive, count);
            let shifted = self.view(shifted, Type::I64);
            return self.xor(shifted, is_negative);
        }
        let wraps_itself =
            !ty.is_vector() && ty.element.bytes() >= 4 && self.known(count).is_none();
        let count = if wraps_itself { count } else { self.by(BinaryOp::And, count, modulo) };
        self.op(op, ty, &[a, count])
    }

    /// Shifts every lane by one count, a `U64` less than the width.
    fn shift_all(&mut self, op: Op, a: Reg, count: Reg) -> Reg {
        let ty = self.ty(a);
        let bytes = ty.element.bytes();
        let arithmetic = op == Op::Shr && ty.element.is_signed();
        let lacking = bytes == 1 && !self.can().shift_bytes || arithmetic && self.lacks_long(ty);
        if !lacking {
            return self.op(op, ty, &[a, count]);
        }
        let shifted_constant = |this: &mut Self, bits: u64| {
            let bits = this.bits(Ty::scalar(Type::U64), bits);
            let direction = if op == Op::Shl { BinaryOp::Shl } else { BinaryOp::Shr };
            let bits = this.binary(direction, bits, count);
            let bits = this.convert(bits, ty.element);
            this.splat(bits, ty.lanes)
        };
        let whole = if arithmetic { self.view(a, unsigned(bytes)) } else { self.pairs(a) };
        let shifted = self.shift_all(op, whole, count);
        let shifted = self.reinterpret(shifted, ty);
        if arithmetic {
            let sign = shifted_constant(self, 1 << (8 * bytes - 1));
            let flipped = self.xor(shifted, sign);
            self.sub(flipped, sign)
        } else {
            let kept = shifted_constant(self, 0xff);
            self.and(shifted, kept)
        }
    }

    /// The type of the result of comparing two values of type `ty`.
    pub fn mask_type(&self, ty: Ty) -> Ty {
        if ty.is_vector() && !self.machine.can.mask_registers {
            ty.with(signed(ty.element.bytes()))
        } else {
            ty.with(Type::Bool)
        }
    }

    /// A mask in the form that goes with values of type `ty`.
    pub fn mask_for(&mut self, mask: Reg, ty: Ty) -> Reg {
        self.convert(mask, self.mask_type(ty).element)
    }

    pub fn compare(&mut self, op: CompareOp, a: Reg, b: Reg) -> Reg {
        use CompareOp::*;
        let ty = self.ty(a);
        let mask = self.mask_type(ty);
        if let (Some(x), Some(y)) = (self.known(a), self.known(b)) {
            return self.bits(mask, u64::from(eval::compare(op, x, y)).wrapping_neg());
        }
        if matches!(op, Eq | Ne)
            && self.program.constant(b) == Some(0)
            && let Some(&truth) =
                self.truths.get(&a).filter(|truth| self.is_available(self.place(**truth)))
        {
            let truth = self.mask_for(truth, ty);
            return if op == Ne { truth } else { self.not(truth) };
        }
        // Without mask registers no processor tests lanes for being unequal, and a select needs no `not`.
        let is_direct = self.can().every_comparison && (op != Ne || self.can().mask_registers);
        if !ty.is_vector() || is_direct || ty.element.is_float() {
            return self.op(Op::Compare(op), mask, &[a, b]);
        }
        // All is made of equal and signed greater.
        let opposite = match op {
            Gt if !ty.element.is_signed() => {
                let [a, b] = [a, b].map(|reg| {
                    let biased = self.by(BinaryOp::Xor, reg, 1 << (ty.element.bits() - 1));
                    self.reinterpret(biased, mask)
                });
                return self.compare(Gt, a, b);
            }
            Eq | Gt => return self.op(Op::Compare(op), mask, &[a, b]),
            Lt => return self.compare(Gt, b, a),
            Ne | Le | Ge => op.opposite(),
        };
        let opposite = self.compare(opposite, a, b);
        self.not(opposite)
    }
}
