//! What each fuzz target checks. The generators and oracles are those of the main crate's tests.

// Those generators then draw their choices from the fuzzer's bytes.
extern crate self as fastrand;
extern crate self as quickcheck;
pub use tape::{Arbitrary, Rng, Rng as Gen};

use polylift::presburger;

pub mod clif;
pub mod encoder;
pub mod parsers;
pub mod programs;
pub mod saved;
pub mod scan;
pub mod scheduler;
pub mod schedules;
pub mod sets;
mod tape;
pub mod wgsl;

#[path = "../../tests/it/random_c/mod.rs"]
pub mod random_c;
