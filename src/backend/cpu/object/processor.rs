//! The extensions of x86-64 that an object's code uses, and how a processor shows that it has them.

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::Configurable;

use crate::backend::cpu::{Error, host};
use crate::ir::{InstructionSet, Machine};

#[derive(Default)]
pub(super) struct Needs {
    names: Vec<&'static str>,
    /// Of ECX in leaf 1 of `cpuid`, of EBX and ECX in leaf 7, of XCR0, and of ECX in the first extended leaf.
    pub bits: [u32; 5],
}

impl Needs {
    pub fn of(machine: &Machine, is_arm: bool) -> Needs {
        let set = machine.can.instruction_set;
        let (has_sse4, has_avx) =
            (machine.has_rounding || machine.vector_bits > 0, machine.has_fma);
        let (has_avx2, has_avx512) = (set >= InstructionSet::Avx2, set >= InstructionSet::Avx512);
        let extensions = [
            ("sse3", has_sse4, 0, 1),
            ("ssse3", has_sse4, 0, 1 << 9),
            ("sse41", has_sse4, 0, 1 << 19),
            // With the bit that says that XCR0 may be read.
            ("avx", has_avx, 0, 3 << 27),
            ("fma", has_avx, 0, 1 << 12),
            ("avx2", has_avx2, 1, 1 << 5),
            ("popcnt", has_avx2, 0, 1 << 23),
            ("lzcnt", has_avx2, 4, 1 << 5),
            ("bmi2", has_avx2, 1, 1 << 8),
            ("avx512f", has_avx512, 1, 1 << 16),
            ("avx512dq", has_avx512, 1, 1 << 17),
            ("avx512bw", has_avx512, 1, 1 << 30),
            ("avx512vl", has_avx512, 1, 1 << 31),
            ("avx512vbmi", machine.can.permute_bytes, 2, 1 << 1),
        ];
        let mut needs = Needs::default();
        for (name, _, register, bits) in extensions.into_iter().filter(|own| own.1 && !is_arm) {
            needs.names.push(name);
            needs.bits[register] |= bits;
        }
        // The system must also save the wide registers.
        needs.bits[3] = if has_avx512 {
            0xe6
        } else if has_avx && !is_arm {
            0x06
        } else {
            0
        };
        needs
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn lack(&self) -> String {
        format!(
            "this processor lacks some of {}; build the object with another --cpu",
            self.names.join(", ")
        )
    }

    pub fn isa(&self, is_arm: bool) -> Result<OwnedTargetIsa, Error> {
        let triple = if is_arm { "aarch64-unknown-linux-gnu" } else { "x86_64-unknown-linux-gnu" };
        let mut processor =
            isa::lookup_by_name(triple).map_err(|error| Error::Processor(error.to_string()))?;
        // Cranelift has no flag for BW.
        for name in self.names.iter().filter(|name| **name != "avx512bw") {
            processor
                .enable(&format!("has_{name}"))
                .map_err(|error| Error::Processor(error.to_string()))?;
        }
        host::configure(processor, true).map_err(Error::Processor)
    }
}
