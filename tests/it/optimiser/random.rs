//! Random nests, optimised for the CPU.
//!
//! `NEST_SEEDS=100..5000` runs more of them.

use fastrand::Rng;
use polylift::Options;

/// Optimises a random nest under random options, and compares it with the loops as written.
pub fn check_nest(mut random: Rng) {
    let (offsets, regular) = [(0, 60), (40, 100), (25, 85)][random.usize(..3)];
    let options = Options::new()
        .threads(random.usize(1..=3))
        .max_vector_bits([128, 256, 512][random.usize(..3)])
        .estimate("n", [100, 400, 3000][random.usize(..3)])
        .estimate("steps", 300);
    let is_float = random.bool();
    let body = super::nests::random_body(random, (offsets, regular), is_float);
    let element = if is_float { "double" } else { "unsigned" };
    super::harness::checked(element, &body, options);
}

#[test]
fn random_nests_are_legal_and_keep_their_results() {
    let seeds = std::env::var("NEST_SEEDS").unwrap_or_else(|_| "0..60".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let mut failures = Vec::new();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let check = || check_nest(Rng::with_seed(seed));
        failures.extend(std::panic::catch_unwind(check).err().map(|_| seed));
    }
    assert_eq!(failures, [0u64; 0]);
}
