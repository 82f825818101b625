//! How long to time a kernel, and what came of it. `harness.c` follows the same rule.

use std::time::Instant;

/// Runs are repeated for this many seconds, and the fastest counts.
pub const ENOUGH: f64 = 0.3;
pub const MOST_RUNS: u32 = 200;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub enum Timing {
    /// The seconds of a run whose result was right.
    Seconds(f64),
    /// Not finished after this many seconds.
    Stopped(f64),
    /// With the cause.
    Failed(String),
}

impl Timing {
    pub fn seconds(&self) -> Option<f64> {
        match self {
            Timing::Seconds(seconds) => Some(*seconds),
            _ => None,
        }
    }
}

/// The least of the seconds that repeated calls of `run` report.
pub fn fastest<E>(most_runs: u32, mut run: impl FnMut() -> Result<f64, E>) -> Result<f64, E> {
    let began = Instant::now();
    let mut fastest = f64::INFINITY;
    for count in 0..most_runs {
        fastest = fastest.min(run()?);
        // The first run pays for cold pages, so only a long one stands alone.
        if began.elapsed().as_secs_f64() > if count == 0 { 10.0 * ENOUGH } else { ENOUGH } {
            break;
        }
    }
    Ok(fastest)
}
