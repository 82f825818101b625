//! Front ends: each turns a source language into loop IR.

pub mod c;
#[cfg(feature = "jit")]
pub(crate) mod clif;
