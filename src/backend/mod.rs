//! From the loop IR to what runs: machine code, WGSL, Cranelift IR and C text.

pub(crate) mod c;
#[cfg(feature = "jit")]
pub(crate) mod cpu;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod names;
#[cfg(feature = "jit")]
pub(crate) mod portable;
