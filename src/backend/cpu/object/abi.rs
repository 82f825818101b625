//! How the System V conventions of x86-64 and AArch64 pass values that are not one number.

use cranelift_codegen::ir::{AbiParam, ArgumentPurpose, Signature, Type as Register, types};

use crate::backend::cpu::clif::lane_type;
use crate::ir::{Layout, Type};

/// How one value travels.
pub(super) enum Passing {
    /// As these parameters, each with its offset in the value. One without only fills a register.
    Pieces(Vec<(Option<i32>, Register)>),
    /// As one parameter, which Cranelift shows as its address.
    Address,
}

/// A signature as it grows, with the argument registers that are left.
pub(super) struct Convention {
    pub signature: Signature,
    is_arm: bool,
    integers: usize,
    floats: usize,
}

pub(super) fn number(ty: Type) -> AbiParam {
    match AbiParam::new(lane_type(ty)) {
        parameter if ty.bytes() >= 4 => parameter,
        parameter if ty.is_signed() => parameter.sext(),
        parameter => parameter.uext(),
    }
}

impl Convention {
    pub fn new(signature: Signature, is_arm: bool) -> Convention {
        Convention { signature, is_arm, integers: if is_arm { 8 } else { 6 }, floats: 8 }
    }

    pub fn push(&mut self, parameter: AbiParam) {
        let left =
            if parameter.value_type.is_float() { &mut self.floats } else { &mut self.integers };
        *left = left.saturating_sub(1);
        self.signature.params.push(parameter);
    }

    /// Must come before any argument.
    pub fn result(&mut self, layout: &Layout) -> Passing {
        let Some(pieces) = self.in_registers(layout) else {
            self.integers -= usize::from(!self.is_arm);
            self.signature
                .params
                .push(AbiParam::special(types::I64, ArgumentPurpose::StructReturn));
            return Passing::Address;
        };
        self.signature.returns.extend(pieces.iter().map(|piece| AbiParam::new(piece.1)));
        Passing::Pieces(pieces)
    }

    pub fn argument(&mut self, layout: &Layout) -> Passing {
        let fits = |pieces: &[(Option<i32>, Register)]| {
            let floats = pieces.iter().filter(|piece| piece.1.is_float()).count();
            floats <= self.floats && pieces.len() - floats <= self.integers
        };
        let pieces = match self.in_registers(layout) {
            Some(pieces) if fits(&pieces) => pieces,
            // It goes on the stack in words, and so does everything later of its kind.
            Some(pieces) if self.is_arm => {
                let (ty, left) = if pieces[0].1.is_float() {
                    (types::F64, self.floats)
                } else {
                    (types::I64, self.integers)
                };
                let words = (0..layout.bytes() as i32).step_by(8).map(Some);
                std::iter::repeat_n(None, left).chain(words).map(|offset| (offset, ty)).collect()
            }
            None if self.is_arm => {
                self.push(AbiParam::new(types::I64));
                return Passing::Address;
            }
            _ => {
                let copy =
                    ArgumentPurpose::StructArgument(layout.bytes().next_multiple_of(8) as u32);
                self.signature.params.push(AbiParam::special(types::I64, copy));
                return Passing::Address;
            }
        };
        pieces.iter().for_each(|piece| self.push(AbiParam::new(piece.1)));
        Passing::Pieces(pieces)
    }

    fn in_registers(&self, layout: &Layout) -> Option<Vec<(Option<i32>, Register)>> {
        let bytes = layout.bytes();
        if bytes > 32 {
            return None;
        }
        // The offset and size of each number, and whether it is a float.
        let mut numbers = Vec::new();
        layout.for_each_leaf(&mut |offset, leaf| match *leaf {
            Layout::Complex(part) => {
                numbers.extend([0, part.bytes()].map(|at| (offset + at, part.bytes(), true)))
            }
            Layout::Number(ty) => numbers.push((offset, ty.bytes(), ty.is_float())),
            _ => numbers.push((offset, leaf.bytes(), !leaf.has_pointer())),
        });
        numbers.sort_unstable();
        numbers.dedup();
        if let (true, 1..=4, Some(&(_, size, _))) = (self.is_arm, numbers.len(), numbers.first())
            && numbers.iter().all(|own| own.2 && own.1 == size)
            && numbers.len() * size == bytes
        {
            let ty = if size == 8 { types::F64 } else { types::F32 };
            return Some(numbers.iter().map(|own| (Some(own.0 as i32), ty)).collect());
        }
        let word = |start: usize| {
            let is_float =
                !self.is_arm && numbers.iter().all(|own| own.2 || own.0 / 8 != start / 8);
            (Some(start as i32), if is_float { types::F64 } else { types::I64 })
        };
        let is_aligned = self.is_arm || numbers.iter().all(|own| own.0.is_multiple_of(own.1));
        (bytes <= 16 && is_aligned).then(|| (0..bytes).step_by(8).map(word).collect())
    }
}
