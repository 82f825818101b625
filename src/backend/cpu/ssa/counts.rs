//! Counting ones and leading zeros. Scalars have an instruction for each, and vectors neither.

use super::builder::Builder;
use super::{Op, Reg, Ty};
use crate::ir::{BinaryOp, PackedOp, Type};

impl Builder<'_> {
    pub fn count_ones(&mut self, a: Reg) -> Reg {
        let ty = self.ty(a);
        if !ty.is_vector() {
            let wide = if ty.element.bytes() < 4 { self.convert(a, Type::U32) } else { a };
            let count = self.op(Op::CountOnes, self.ty(wide), &[wide]);
            return self.convert(count, ty.element);
        }
        let bytes = self.reinterpret(a, Ty { element: Type::U8, lanes: ty.bytes() as u8 });
        let counts = self.count_in_bytes(bytes);
        if ty.element == Type::U64 {
            let zero = self.bits(self.ty(bytes), 0);
            return self.op(Op::Packed(PackedOp::Distances), ty, &[counts, zero]);
        }
        // The highest byte of each lane collects the others.
        let (mut sum, width) = (self.reinterpret(counts, ty), u64::from(ty.element.bits()));
        for shift in [8, 16].into_iter().filter(|shift| *shift < width) {
            let raised = self.by(BinaryOp::Shl, sum, shift);
            sum = self.add(sum, raised);
        }
        self.by(BinaryOp::Shr, sum, width - 8)
    }

    fn count_in_bytes(&mut self, bytes: Reg) -> Reg {
        let ty = self.ty(bytes);
        if self.can().count_bytes {
            return self.op(Op::CountOnes, ty, &[bytes]);
        }
        let whole = Ty { lanes: ty.lanes.max(16), ..ty };
        let table = Vec::from_iter((0..whole.lanes).map(|at| (at % 16).count_ones() as u8));
        let table = self.vector_of_bytes(whole, &table);
        let halves = [self.by(BinaryOp::And, bytes, 15), self.by(BinaryOp::Shr, bytes, 4)];
        let [low, high] = halves.map(|half| self.op(Op::LookUp, ty, &[table, half]));
        self.add(low, high)
    }

    pub fn leading_zeros(&mut self, mut a: Reg) -> Reg {
        let ty = self.ty(a);
        if !ty.is_vector() {
            return self.op(Op::LeadingZeros, ty, &[a]);
        }
        if ty.element == Type::U32 {
            return self.leading_zeros_by_exponent(a);
        }
        for step in 0..ty.element.bits().ilog2() {
            let lower = self.by(BinaryOp::Shr, a, 1 << step);
            a = self.or(a, lower);
        }
        let leading = self.not(a);
        self.count_ones(leading)
    }

    fn leading_zeros_by_exponent(&mut self, a: Reg) -> Reg {
        /// The biased exponent of 2^31. That of a negative float, with its sign, is greater.
        const HIGHEST: u64 = 127 + 31;
        // With a zero close behind the leading one, the conversion cannot round up to the next power.
        let lower = self.by(BinaryOp::Shr, a, 8);
        let kept = self.not(lower);
        let gapped = self.and(a, kept);
        let gapped = self.view(gapped, Type::I32);
        let float = self.convert(gapped, Type::F32);
        let bits = self.view(float, Type::U32);
        let exponent = self.by(BinaryOp::Shr, bits, 23);
        let exponent = self.by(BinaryOp::Min, exponent, HIGHEST);
        let highest = self.bits(self.ty(a), HIGHEST);
        let count = self.sub(highest, exponent);
        self.by(BinaryOp::Min, count, 32)
    }
}
