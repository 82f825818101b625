//! Machine code for the host.
//!
//! A function becomes one `ssa::Program` of several machine functions, called units. Cranelift
//! compiles them where vectors have 128 bits. With AVX2 or AVX-512 they go to the emitter in `x86`,
//! which is also much the quicker; Cranelift then keeps only volatile loads and, on Windows, calls of
//! an embedding host's functions.

#[cfg(any(test, not(target_arch = "x86_64")))]
mod caches;
mod clif;
mod code;
mod define;
mod guest;
mod host;
mod link;
mod listing;
mod object;
mod routines;
mod ssa;
mod table;
#[cfg(test)]
mod tests;
mod x86;

pub(crate) use code::{Code, Image};
pub(crate) use guest::{Guest, Status, record};
pub(crate) use host::{host_machine, isa, within};
pub(crate) use link::OwnedModule;
pub(crate) use listing::{Listing, listing};
pub(crate) use object::{ObjectFile, is_object};

use crate::ir::{Function, Machine};

/// Why there is no machine code.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("this processor is not supported: {0}")]
    Processor(String),
    #[error("the function has {0}, which cannot be compiled")]
    Unsupported(&'static str),
    #[error("an object file cannot hold {0}")]
    Unlinkable(String),
    #[error("no machine code could be made: {0}")]
    Module(Box<cranelift_module::ModuleError>),
    #[error("the registers are wrongly allocated: {0}")]
    Allocation(String),
    #[error("there is no executable memory: {0}")]
    Memory(std::io::Error),
    #[error("no threads could be started: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl From<cranelift_module::ModuleError> for Error {
    fn from(error: cranelift_module::ModuleError) -> Error {
        Error::Module(Box::new(error))
    }
}

/// Compiles a verified function. With `is_checked`, the allocation of registers is proved right.
pub(crate) fn compile(
    function: &Function,
    machine: &Machine,
    is_checked: bool,
) -> Result<Code, Error> {
    Code::new(function, machine, is_checked, host::isa)
}
