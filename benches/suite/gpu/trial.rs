//! One kernel on the CPU and under both mappings, in a process of its own.

use std::error::Error;
use std::time::Instant;

use polylift::frontend::c;
use polylift::gpu::{self, Mapping, Target};
use polylift::ir::{Argument, CallError};
use polylift::{ErrorKind, Options};

use crate::catalog::Source;
use crate::{Arguments, timing};

/// A call that takes more seconds is not repeated.
const LONG: f64 = 0.5;
/// Hundreds of kernels share the time.
const MOST_RUNS: u32 = 10;

/// In seconds. A time is missing where the device did not run the kernel.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Times {
    pub cpu: Option<f64>,
    pub tuned: Option<f64>,
    pub transfers: Option<f64>,
    pub plain: Option<f64>,
    pub parallel_share: Option<f64>,
    /// Why one is missing.
    pub reason: Option<String>,
}

impl Times {
    /// Each line supersedes the last, so that a process that is stopped leaves what it had.
    fn print(&self) {
        println!("{}", serde_json::to_string(self).expect("numbers and text"));
    }
}

/// A result that differs from the CPU's is an error.
pub fn run(
    source: &Source,
    arguments: &Arguments,
    options: &Options,
) -> Result<(), Box<dyn Error>> {
    let sizes = source.sizes(&arguments.size);
    let options =
        source.estimates(&sizes).fold(options.clone(), |o, (name, n)| o.estimate(name, n));
    let (function, inputs) = (c::parse(&source.text, None)?, source.inputs(&sizes));
    // The least of the seconds that `call` reports, and the arrays that it leaves.
    let fastest = |call: &mut dyn FnMut(Vec<Argument>) -> Result<f64, CallError>| {
        let mut buffers = inputs.clone();
        // A driver may finish compiling in the first call.
        let mut seconds = call(source.arguments(&mut buffers))?;
        if seconds < LONG {
            seconds = timing::fastest(arguments.runs.min(MOST_RUNS), || {
                buffers.clone_from(&inputs);
                call(source.arguments(&mut buffers))
            })?;
        }
        Ok::<_, CallError>((seconds, buffers))
    };

    let kernel = polylift::compile(&function, &options)?;
    let (cpu, expected) = fastest(&mut |arguments| {
        let start = Instant::now();
        kernel.call(arguments).map(|_| start.elapsed().as_secs_f64())
    })?;
    let (mut times, mut tuned_run) = (Times { cpu: Some(cpu), ..Times::default() }, None);
    times.print();

    let target = Target::open().fallback(false);
    for mapping in [Mapping::Tuned, Mapping::Plain] {
        let kernel = match gpu::compile(&function, &options.clone().gpu_mapping(mapping), &target) {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                times.reason = Some(error.to_string());
                break;
            }
            kernel => kernel?,
        };
        let mut runs = Vec::new();
        let (seconds, results) = match fastest(&mut |arguments| {
            let run = kernel.call(arguments)?;
            let seconds = run.time().as_secs_f64();
            runs.push(run);
            Ok(seconds)
        }) {
            Err(error @ CallError::NotOnDevice { .. }) => {
                times.reason = Some(error.to_string());
                break;
            }
            result => result?,
        };
        let verdict = source.compare(&results, &expected, kernel.is_exact());
        verdict.map_err(|cause| format!("{mapping:?}: {cause}"))?;
        if mapping == Mapping::Tuned {
            times.transfers =
                runs.iter().map(|run| run.transfer_time().as_secs_f64()).reduce(f64::min);
            (times.tuned, tuned_run) = (Some(seconds), runs.pop());
        } else {
            times.plain = Some(seconds);
        }
        times.print();
    }
    times.parallel_share = tuned_run.and_then(|run| run.parallel_share());
    times.print();
    Ok(())
}
