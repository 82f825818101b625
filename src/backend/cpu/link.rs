//! Making a program callable without Cranelift, whose first use alone takes longer than the wide
//! emitter takes for a whole kernel.

use memmap2::{Mmap, MmapOptions};

use super::ssa::Program;
use super::{Error, x86};

/// Executable memory that starts with the main unit. No unit may be one for Cranelift.
pub(super) fn link(program: &Program) -> Result<Mmap, Error> {
    let (mut units, mut length) = (Vec::new(), 0);
    for unit in &program.units {
        let assembled = x86::assemble(program, unit)?;
        let start = length;
        length += assembled.bytes.len().next_multiple_of(64);
        units.push((start, assembled));
    }
    let mut memory = MmapOptions::new().len(length).populate().map_anon().map_err(Error::Memory)?;
    let base = memory.as_ptr().addr();
    for (start, assembled) in &units {
        let code = &mut memory[*start..][..assembled.bytes.len()];
        code.copy_from_slice(&assembled.bytes);
        for &(offset, unit) in &assembled.unit_addresses {
            let address = base + units[unit as usize].0;
            code[offset..][..8].copy_from_slice(&address.to_le_bytes());
        }
    }
    memory.make_exec().map_err(Error::Memory)
}
