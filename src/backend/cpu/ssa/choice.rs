//! Choosing between two values that have both been computed.

use super::builder::Builder;
use super::{Def, Op, Reg, Regs};
use crate::ir::{BinaryOp, CompareOp, Type};

/// How many operations a side of a choice is searched through for earlier choices on its condition.
const DEEPEST: u8 = 2;

impl Builder<'_> {
    /// `condition ? a : b`, lane by lane.
    pub fn select(&mut self, condition: Reg, a: Reg, b: Reg) -> Reg {
        let ty = self.ty(a);
        if let Some(bits) = self.program.constant(condition) {
            return if bits != 0 { a } else { b };
        }
        if let Some(opposite) = self.negation_of(condition) {
            return self.select(opposite, b, a);
        }
        if let Some(extreme) = self.as_extreme(condition, a, b) {
            return extreme;
        }
        if ty.element == Type::Bool {
            if self.program.constant(a) == Some(1) {
                return self.or(condition, b);
            }
            if self.program.constant(b) == Some(0) {
                return self.and(condition, a);
            }
            let differ = self.xor(a, b);
            let flip = self.and(condition, differ);
            return self.xor(flip, b);
        }
        let sides = [a, b].map(|side| self.program.constant(side));
        if !ty.is_vector() && ty.element.is_integer() && sides == [Some(1), Some(0)] {
            return self.truth_to_number(condition, ty.element);
        }
        let condition = self.mask_for(condition, ty);
        let [a, b] = [(a, true), (b, false)]
            .map(|(side, holds)| self.given((condition, holds), side, DEEPEST));
        if ty.is_vector() && !self.machine.can.mask_registers && self.program.constant(b) == Some(0)
        {
            let bits = self.reinterpret(a, self.ty(condition));
            let kept = self.and(condition, bits);
            return self.reinterpret(kept, ty);
        }
        self.op(Op::Select, ty, &[condition, a, b])
    }

    /// The same as `value` in the lanes where `condition` is as it `holds`, without the choices on that.
    /// The second arm of a branch under masks then need not wait for the first.
    fn given(&mut self, (condition, holds): (Reg, bool), value: Reg, depth: u8) -> Reg {
        use Op::*;
        match self.program.def(value) {
            Def::Op(Select, x) if x[0] == condition => x[if holds { 1 } else { 2 }],
            Def::Op(op @ (Add | Sub | Mul | Min | Max | And | Or | Xor | Neg | Fma { .. }), x)
                if depth > 0 =>
            {
                let simpler = Regs::from_iter(
                    x.iter().map(|&x| self.given((condition, holds), x, depth - 1)),
                );
                if simpler[..] == x[..] { value } else { self.op(op, self.ty(value), &simpler) }
            }
            _ => value,
        }
    }

    /// A choice between the two sides of a comparison, as a minimum or a maximum.
    fn as_extreme(&mut self, condition: Reg, a: Reg, b: Reg) -> Option<Reg> {
        let Def::Op(Op::Compare(op), sides) = self.program.def(condition) else {
            return None;
        };
        let integer = self.ty(a).element.is_integer();
        let less = match op {
            CompareOp::Lt => true,
            CompareOp::Gt => false,
            CompareOp::Le | CompareOp::Ge if integer => op == CompareOp::Le,
            _ => return None,
        };
        let least = match *sides {
            [x, y] if (x, y) == (a, b) => less,
            [x, y] if (x, y) == (b, a) => !less,
            _ => return None,
        };
        Some(self.binary(if least { BinaryOp::Min } else { BinaryOp::Max }, a, b))
    }
}
