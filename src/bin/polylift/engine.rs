//! What `--target` chooses: the interpreter, machine code or a GPU, behind one call.

use std::time::{Duration, Instant};

#[cfg(feature = "gpu")]
use polylift::gpu;
use polylift::ir::{CallError, Outcome, Value};
use polylift::{Kernel, Options, Report};

use crate::feed::with_arguments;
use crate::inputs::Input;
use crate::program::{self, Program, Target};
use crate::{Failure, clif};

#[cfg(not(feature = "gpu"))]
const NO_GPU: &str = "this polylift was built without the feature `gpu`";

const CLIF_ON_CPU: &str = "Cranelift IR runs only as machine code for the CPU";

pub enum Engine {
    Interpreter,
    /// With the reason why it stands in for a GPU, if it does.
    Cpu(Box<Kernel>, Option<&'static str>),
    /// With the reason why it stands in for another target, if it does.
    Clif(clif::Compiled, Option<&'static str>),
    #[cfg(feature = "gpu")]
    Gpu(Box<gpu::Kernel>),
}

/// A call that has ended without an error.
pub struct Finished {
    pub outcome: Outcome,
    pub returned: Option<Value>,
    /// Where the work really ran.
    pub target: Target,
    pub reason: Option<String>,
    /// Whether a GPU ran something that has the device's own accuracy.
    pub is_approximate: bool,
    pub time: Duration,
    pub transfer_time: Option<Duration>,
    /// Counting takes time, so it waits until it is asked for.
    pub parallel_share: Box<dyn Fn() -> Option<f64>>,
}

impl Engine {
    /// Also gives the time of the compilation, of which opening a device is no part.
    pub fn new(
        program: &Program,
        asked: &program::Arguments,
    ) -> Result<(Engine, Duration), Failure> {
        let timed = |compile: &dyn Fn() -> Result<Engine, Failure>| {
            let start = Instant::now();
            Ok((compile()?, start.elapsed()))
        };
        match asked.target {
            Target::Gpu if program.clif.is_some() && asked.no_fallback => Err(CLIF_ON_CPU.into()),
            Target::Interp if program.clif.is_some() => {
                timed(&|| Engine::cpu(program, &Options::new().optimize(false), Some(CLIF_ON_CPU)))
            }
            Target::Gpu if program.clif.is_some() => {
                timed(&|| Engine::cpu(program, &program.options, Some(CLIF_ON_CPU)))
            }
            Target::Interp => Ok((Engine::Interpreter, Duration::ZERO)),
            Target::Cpu => timed(&|| Engine::cpu(program, &program.options, None)),
            #[cfg(feature = "gpu")]
            Target::Gpu => {
                let target = gpu::Target::open().fallback(!asked.no_fallback);
                timed(&|| match gpu::compile(&program.function, &program.options, &target) {
                    Ok(kernel) => Ok(Engine::Gpu(Box::new(kernel))),
                    Err(error) => Err(program.source.compile_error(error)),
                })
            }
            #[cfg(not(feature = "gpu"))]
            Target::Gpu if asked.no_fallback => Err(NO_GPU.into()),
            #[cfg(not(feature = "gpu"))]
            Target::Gpu => timed(&|| Engine::cpu(program, &program.options, Some(NO_GPU))),
        }
    }

    pub fn cpu(
        program: &Program,
        options: &Options,
        reason: Option<&'static str>,
    ) -> Result<Engine, Failure> {
        if let Some(file) = &program.clif {
            return Ok(Engine::Clif(file.compile(&program.source, options)?, reason));
        }
        let kernel = polylift::compile(&program.function, options);
        Ok(Engine::Cpu(Box::new(kernel.map_err(|e| program.source.compile_error(e))?), reason))
    }

    pub fn report(&self) -> Option<&Report> {
        match self {
            Engine::Interpreter => None,
            Engine::Cpu(kernel, _) => Some(kernel.report()),
            Engine::Clif(compiled, _) => compiled.reports.first(),
            #[cfg(feature = "gpu")]
            Engine::Gpu(kernel) => Some(kernel.report()),
        }
    }

    /// Why no call will run on the GPU that was asked for.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Engine::Interpreter => None,
            Engine::Cpu(_, reason) | Engine::Clif(_, reason) => *reason,
            #[cfg(feature = "gpu")]
            Engine::Gpu(kernel) => kernel.reason(),
        }
    }

    pub fn call(&self, program: &Program, inputs: &mut [Input]) -> Result<Finished, CallError> {
        let both = |instead: &Option<&str>, fallback| {
            let reasons = instead.map(String::from).into_iter().chain(fallback);
            reasons.reduce(|first, second| format!("{first}; {second}"))
        };
        let on_host = |outcome: Outcome, time, target, reason| Finished {
            returned: outcome.value(),
            outcome,
            target,
            reason,
            is_approximate: false,
            time,
            transfer_time: None,
            parallel_share: Box::new(|| None),
        };
        match self {
            Engine::Clif(compiled, instead) => {
                let (outcome, returned, time) = compiled.call(program, inputs)?;
                let reason = both(instead, compiled.fallback_reason(&outcome));
                Ok(Finished { returned, ..on_host(outcome, time, Target::Cpu, reason) })
            }
            Engine::Interpreter => {
                let (outcome, time) = with_arguments(inputs, |arguments| {
                    timed(|| program.function.interpret(arguments))
                })?;
                let reason = Some("the interpreter runs the loops as written".into());
                Ok(on_host(outcome, time, Target::Interp, reason))
            }
            Engine::Cpu(kernel, no_gpu) => {
                let (outcome, time) =
                    with_arguments(inputs, |arguments| timed(|| kernel.call(arguments)))?;
                let reason = both(no_gpu, kernel.report().fallback_reason(&outcome));
                Ok(on_host(outcome, time, Target::Cpu, reason))
            }
            #[cfg(feature = "gpu")]
            Engine::Gpu(kernel) => {
                let run = with_arguments(inputs, |arguments| kernel.call(arguments))?;
                let reason = run.reason().map(String::from);
                let finished = on_host(run.outcome().clone(), run.time(), Target::Cpu, reason);
                Ok(match finished.reason {
                    Some(_) => finished,
                    None => Finished {
                        target: Target::Gpu,
                        is_approximate: !kernel.is_exact(),
                        transfer_time: Some(run.transfer_time()),
                        parallel_share: Box::new(move || run.parallel_share()),
                        ..finished
                    },
                })
            }
        }
    }
}

fn timed(
    call: impl FnOnce() -> Result<Outcome, CallError>,
) -> Result<(Outcome, Duration), CallError> {
    let start = Instant::now();
    Ok((call()?, start.elapsed()))
}
