//! What the mapping takes a device's times to be. They are guesses: no card has been measured.
//!
//! `cargo bench -- --gpu` includes this file, and prints a device's own values beside these.

/// Nanoseconds for a dispatch.
pub const LAUNCH: f64 = 3000.0;
/// Nanoseconds for an instance that waits for the one before it in its invocation.
pub const LATENCY: f64 = 200.0;
/// Nanoseconds for an instance on a busy device.
pub const THROUGHPUT: f64 = 0.01;
/// How many times faster a product runs, whose operands come from registers.
pub const REUSE: f64 = 8.0;
