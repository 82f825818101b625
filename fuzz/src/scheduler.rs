//! The public dataflow, checker, scheduler and trees, against running each instance.

#[path = "../../tests/it/schedule/mod.rs"]
#[allow(unused, reason = "the tests use the rest")]
mod oracle;

use crate::Rng;

pub fn check(bytes: &[u8]) {
    let random = &mut Rng::from_bytes(bytes);
    match random.u8(..4) {
        0 => oracle::checker::check_dataflow(random),
        1 => _ = oracle::checker::check_verdict(random),
        2 => oracle::scheduler::check_schedule(random),
        _ => oracle::trees::check_changes(random),
    }
}
