//! The order of the phases, and the API that the crate's root offers.

#[cfg(test)]
#[expect(dead_code, reason = "the benchmarks use the rest")]
#[path = "../../benches/suite/catalog.rs"]
mod catalog;
#[cfg(feature = "gpu")]
mod device;
mod emit;
mod error;
mod given;
#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "jit")]
mod kernel;
mod lengths;
mod loops;
mod net;
#[cfg(feature = "jit")]
mod object;
mod options;
#[cfg(feature = "formats")]
mod page;
mod pipeline;
mod region;
mod report;
#[cfg(feature = "jit")]
mod saved;
#[cfg(feature = "jit")]
mod section;
mod sizes;
#[cfg(test)]
mod snapshots;

pub use emit::{Stage, emit};
pub use error::{Error, ErrorKind};
#[cfg(feature = "jit")]
pub use kernel::{Kernel, compile};
pub use lengths::{Lengths, lengths};
pub use loops::Loops;
#[cfg(feature = "jit")]
pub(crate) use net::without_panic;
#[cfg(feature = "jit")]
pub use object::{Cpu, Object};
pub use options::{Effort, Options};
#[cfg(feature = "formats")]
pub use page::{explain_html, explain_refusal_html};
pub use pipeline::{Optimized, optimize};
pub use report::Report;
pub use sizes::{Formula, NestSize, nest_sizes};
