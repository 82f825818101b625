//! Schedules and layouts that a user brings, and recomputation that the optimiser finds.

pub mod harness;
mod jscop;
mod named;
mod overlap;
mod planned;
mod random;

use harness::{BLUR, DOUBLE_CONVOLUTION, agrees, call, model};
use polylift::Options;
use polylift::ir::Function;
use polylift::transform::Model;

/// Asserts that the model's loops run, and are right, on 1 and 2 threads at each of `sizes`.
fn assert_runs<const N: usize>(function: &Function, model: &Model, sizes: &[[i32; N]]) {
    for threads in [1, 2] {
        let options = Options::new().threads(threads).verify(true).transformed_as(model);
        let kernel = polylift::compile(function, &options).unwrap();
        for sizes in sizes {
            assert!(agrees(function, &kernel, sizes), "fell back at {sizes:?}");
        }
    }
}

fn assert_mentions(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "no `{part}` in: {message}");
    }
}
