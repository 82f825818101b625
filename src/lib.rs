//! A polyhedral loop optimiser.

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

mod lower;

mod exchange;

#[cfg(feature = "jit")]
mod runtime;

mod backend;

mod driver;
