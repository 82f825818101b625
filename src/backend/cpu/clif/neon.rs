//! NEON's shift of each lane by its own count, which Cranelift IR cannot say.
//!
//! A saturating sum stands in for it: the two instructions differ only in their opcodes. It alone
//! has a source location, by which it is found in the machine code.

use cranelift_codegen::ir::{InstBuilder, SourceLoc, Value};
use cranelift_codegen::{Final, MachBufferFinalized};

use super::Translator;

/// The bits that tell `sqadd` and `uqadd` from other instructions, and the same for `sshl` and `ushl`.
const OPCODE: u32 = 0xdf20_fc00;
const SATURATING_SUM: u32 = 0x4e20_0c00;
const SHIFT: u32 = 0x4e20_4400;

impl Translator<'_> {
    /// To the left, or to the right where the count is negative.
    pub(super) fn shift_each(&mut self, a: Value, counts: Value, is_signed: bool) -> Value {
        self.builder.set_srcloc(SourceLoc::new(self.builder.func.dfg.num_insts() as u32));
        let ins = self.builder.ins();
        let shifted = if is_signed { ins.sadd_sat(a, counts) } else { ins.uadd_sat(a, counts) };
        self.builder.set_srcloc(SourceLoc::default());
        shifted
    }
}

/// A unit's machine code, with shifts in place of their stand-ins.
pub(in crate::backend::cpu) fn with_shifts(code: &MachBufferFinalized<Final>) -> Vec<u8> {
    let mut bytes = code.data().to_vec();
    for marked in code.get_srclocs_sorted().iter().filter(|range| !range.loc.is_default()) {
        let word =
            bytes[marked.start as usize..].first_chunk_mut().expect("a mark is on an instruction");
        let stand_in = u32::from_le_bytes(*word);
        assert_eq!(stand_in & OPCODE, SATURATING_SUM, "a mark is on a stand-in");
        *word = (stand_in & !OPCODE | SHIFT).to_le_bytes();
    }
    bytes
}
