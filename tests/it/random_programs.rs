//! Random C functions: optimised code against the interpreter. `examples/differential` runs more.

use crate::random_c::generate;
use crate::random_c::trial::assert_all_pass;

#[test]
fn optimised_code_equals_the_interpreter_under_random_options() {
    assert_all_pass((0..48).map(|seed| (seed, generate(seed).into_trial(seed))), 80);
}

#[test]
fn everyday_loops_keep_their_results() {
    let trial =
        |seed| (seed, crate::random_c::everyday::everyday_trial(fastrand::Rng::with_seed(seed)));
    assert_all_pass((0..150).map(trial), 60);
}
