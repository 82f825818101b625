//! Optimising a host's Cranelift functions.

mod api;
#[cfg(feature = "cli")]
mod command;
mod example;
mod host;
mod random;
mod styles;
mod twins;
