//! Tests through the public API and the command line.
mod architecture;
mod bits;
mod builder;
mod c_standard;
mod c_subset;
mod calling;
mod check;
mod page;
mod scan;
mod schedule;

#[cfg(feature = "cli")]
mod cli;

#[cfg(feature = "jit")]
mod detection;

#[cfg(feature = "jit")]
mod embed;

#[cfg(feature = "jit")]
mod everyday;

#[cfg(feature = "gpu")]
mod gpu;

#[cfg(feature = "jit")]
mod lanes;

#[cfg(feature = "jit")]
mod library;

#[cfg(feature = "jit")]
mod polybench;

#[cfg(feature = "jit")]
mod transform;

#[cfg(feature = "jit")]
mod random_c;

#[cfg(feature = "jit")]
mod random_programs;

#[cfg(feature = "jit")]
mod optimiser;

#[cfg(feature = "jit")]
mod optional;

#[cfg(feature = "cli")]
mod files;

#[cfg(feature = "jit")]
mod findings;

#[cfg(feature = "jit")]
mod limits;

#[cfg(feature = "jit")]
mod reductions;

#[cfg(feature = "jit")]
mod scratch;

#[cfg(feature = "cli")]
mod manual;

#[cfg(feature = "jit")]
mod compiling;

#[cfg(feature = "cli")]
mod real_c;

#[cfg(feature = "jit")]
mod pointers;

#[cfg(feature = "jit")]
mod saving;
