//! The emitter for AVX2 and AVX-512, which compiles whole functions or single loop nests.
//!
//! `select` turns a unit into instructions on virtual registers, `allocate` walks them once,
//! giving out real registers, and `encode` writes the bytes from the table in `forms`. `check`
//! proves that the allocated code does what the selected code says.

mod allocate;
mod check;
mod control;
mod encode;
mod forms;
mod instruction;
mod jumps;
mod liveness;
mod moves;
mod regions;
mod scalar;
mod select;
mod shuffle;
#[cfg(test)]
mod tests;
mod vector;

use super::Error;
use super::ssa::{Program, Unit};

/// A function with the System V convention: its code, then its constants.
pub(super) struct Assembled {
    pub bytes: Vec<u8>,
    pub code_length: usize,
}

pub(super) fn assemble(program: &Program, unit: &Unit) -> Result<Assembled, Error> {
    let is_checked = program.is_checked || cfg!(test);
    let (assembled, trace) = allocate::allocate(select::select(program, unit), is_checked)?;
    if let Some(trace) = trace {
        // The allocator changes its copy of the unit, so the checker gets a fresh one.
        check::check(&select::select(program, unit), &trace).map_err(Error::Allocation)?;
    }
    Ok(assembled)
}
