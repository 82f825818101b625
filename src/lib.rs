//! A polyhedral loop optimiser and JIT.
//!
//! Parse a function from C with [`frontend::c`], or build one with [`ir`]. [`compile`] reorders,
//! tiles, vectorises and threads its loops, and gives a [`Kernel`] that is safe to call.
//!
//! ```
//! # #[cfg(feature = "jit")] {
//! use polylift::{Options, args, frontend::c};
//!
//! let source = "
//!     void product(int n, double c[n][n], const double a[n][n], const double b[n][n]) {
//!         for (int i = 0; i < n; i++)
//!             for (int j = 0; j < n; j++)
//!                 for (int k = 0; k < n; k++)
//!                     c[i][j] += a[i][k] * b[k][j];
//!     }";
//! let kernel = polylift::compile(&c::parse(source, None)?, &Options::new())?;
//!
//! let (a, b, mut c) = (vec![2.0; 10_000], vec![3.0; 10_000], vec![0.0; 10_000]);
//! kernel.call(args![100, &mut c, &a, &b])?;
//! assert_eq!(c[0], 600.0);
//! for remark in kernel.report().remarks() {
//!     println!("line {}: {}", remark.span().line(), remark.message());
//! }
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! | feature | adds |
//! | --- | --- |
//! | none | [sets](presburger), [schedules](schedule), the C front end, the interpreter, [`optimize()`] and [`emit`] |
//! | `jit` | [`compile`], [`Kernel`], [`Object`] and [`embed`], on Cranelift |
//! | `formats` | JSCoP files and [`explain_html`] |
//! | `gpu` | [`gpu::compile`], on wgpu |
//! | `cli` | the `polylift` command |

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

// The library's tests share files with those outside it.
#[cfg(test)]
extern crate self as polylift;

pub mod presburger;

pub mod ir;

pub mod frontend;

mod tree;

mod scop;

mod deps;

pub mod transform;

mod scheduler;

mod optimize;

mod scan;

pub mod schedule;

mod lower;

mod exchange;

#[cfg(feature = "jit")]
mod runtime;

mod backend;

mod driver;

#[cfg(feature = "jit")]
pub mod embed;

#[cfg(feature = "gpu")]
pub use driver::gpu;
#[cfg(feature = "jit")]
pub use driver::{Cpu, Kernel, Object, compile};
pub use driver::{
    Effort, Error, ErrorKind, Lengths, Loops, Optimized, Options, Report, Stage, emit, lengths,
    optimize,
};
pub use driver::{Formula, NestSize, nest_sizes};
#[cfg(feature = "formats")]
pub use driver::{explain_html, explain_refusal_html};
pub use ir::FloatMode;

/// Runs the manual's examples as tests.
#[cfg(all(doctest, feature = "gpu"))]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/embedding.md")]
    struct Embedding;
    #[doc = include_str!("../docs/gpu.md")]
    struct Gpu;
    #[doc = include_str!("../docs/input.md")]
    struct Input;
    #[doc = include_str!("../docs/objects.md")]
    struct Objects;
    #[doc = include_str!("../docs/sets.md")]
    struct Sets;
}
