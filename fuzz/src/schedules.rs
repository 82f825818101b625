//! Random schedules against the legality checker, whose verdict is confirmed either way.

#[path = "../../tests/it/transform/harness.rs"]
pub mod harness;
#[path = "../../tests/it/transform/random.rs"]
mod oracle;

use crate::Rng;

pub fn check(bytes: &[u8]) {
    oracle::check_schedule(&mut Rng::from_bytes(bytes));
}
