//! Random programs, optimised against interpreted or against the loops as written.

#[path = "../../tests/it/optimiser/harness.rs"]
pub mod harness;
#[path = "../../tests/it/optimiser/nests.rs"]
pub mod nests;
#[path = "../../tests/it/optimiser/random.rs"]
mod affine;
#[path = "../../tests/it/random_programs.rs"]
mod whole_subset;

use crate::{Rng, tape};

pub fn check(bytes: &[u8]) {
    let seed = tape::load(bytes);
    // The low bits choose the vectors and the threads.
    match seed & 0x30 {
        0 => affine::check_nest(Rng::with_seed(seed)),
        _ => _ = whole_subset::check_program(seed),
    }
}
