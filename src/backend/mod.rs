//! From the loop IR to what runs: machine code, WGSL, Cranelift IR and C text.

pub(crate) mod c;
#[cfg(feature = "jit")]
pub(crate) mod cpu;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod names;
#[cfg(feature = "jit")]
pub(crate) mod portable;

/// What stands for the length of a pointer from C: ample, and yet small enough to count in bytes.
const AMPLE: i64 = 1 << 44;
