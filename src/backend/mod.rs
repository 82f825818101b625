//! The `backend` module.

pub(crate) mod c;
#[cfg(feature = "jit")]
pub(crate) mod cpu;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod names;
#[cfg(feature = "jit")]
pub(crate) mod portable;
