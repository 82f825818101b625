//! `polylift run`: compile a function, call it and time both.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use polylift::Options;
use polylift::ir::{Buffer, CallError, Value};

use crate::check::Agreement;
use crate::engine::{Engine, Finished};
use crate::inputs::{self, Input};
use crate::program::{self, Float, Program, Target};
use crate::stdio::{self, Stream};
use crate::{Failure, check, milliseconds, npy};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    program: program::Arguments,
    #[command(flatten)]
    inputs: inputs::Arguments,
    /// Write each array argument as DIR/NAME.npy, and a returned value as DIR/return.npy
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run N times, each from the same inputs
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Also run the loops as written, and compare
    #[arg(long)]
    check: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// What `--json` prints.
#[derive(serde::Serialize)]
struct Summary {
    compile_ms: f64,
    run_ms: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    transfer_ms: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parallel_share: Option<f64>,
    optimized: bool,
    target: Target,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    returned: Option<String>,
    /// The time of the run that `--check` compares with.
    #[serde(skip_serializing_if = "Option::is_none")]
    as_written_ms: Option<f64>,
}

/// One call, with the arguments as it left them.
struct Run {
    inputs: Vec<Input>,
    result: Result<Finished, CallError>,
}

impl Run {
    fn new(program: &Program, engine: &Engine, mut inputs: Vec<Input>) -> Run {
        Run { result: engine.call(program, &mut inputs), inputs }
    }

    /// The milliseconds of the work and, on a GPU, of the transfers.
    fn times(&self) -> Option<(f64, Option<f64>)> {
        let finished = self.result.as_ref().ok()?;
        Some((milliseconds(finished.time), finished.transfer_time.map(milliseconds)))
    }

    fn promise(&self, asked: Float) -> Agreement {
        match &self.result {
            _ if asked == Float::Relaxed => Agreement::UpToRounding,
            Ok(finished) if finished.is_approximate => Agreement::UpToRounding,
            Ok(finished) if finished.target == Target::Gpu => Agreement::ButForSubnormals,
            _ => Agreement::BitForBit,
        }
    }

    fn returned(&self) -> Option<Buffer> {
        let value = self.result.as_ref().ok()?.returned?;
        let mut buffer = Buffer::zeroed(value.ty(), 1)?;
        buffer.set(0, value);
        Some(buffer)
    }
}

pub fn main(arguments: Arguments) -> Result<ExitCode, Failure> {
    let mut program = arguments.program.load_with(|| arguments.inputs.pointers())?;
    stdio::supply(
        &mut program.function,
        if arguments.json { Stream::Error } else { Stream::Output },
    );
    if let names @ [_, ..] = &program.function.externals()[..] {
        let why = match names.iter().any(|name| ["malloc", "calloc", "free"].contains(name)) {
            true => " once its pointer leaves the block, or mixes with pointers from memory",
            false => "",
        };
        let message = format!(
            "`{}` calls `{}`, which `run` cannot supply{why}; `build` leaves such calls to the linker",
            program.function.name(),
            names.join("`, `")
        );
        return Err(program.source.error(None, message));
    }
    let inputs = arguments.inputs.load(&program)?;
    let (engine, compile_time) = Engine::new(&program, &arguments.program)
        .inspect_err(|failure| crate::refusal::print_json(failure, arguments.json))?;

    let for_check = arguments.check.then(|| inputs.clone());
    let (run, times) = repeat(&program, &engine, inputs, arguments.repeat);
    stdio::supply(&mut program.function, Stream::Nowhere);
    let as_written_ms = for_check.map(|inputs| compare(&program, &arguments, &run, inputs));
    let as_written_ms = as_written_ms.transpose()?.flatten();
    let finished = run.result.as_ref().map_err(|error| program.source.call_error(error))?;
    if let Some(directory) = &arguments.out {
        write_outputs(&program, &run, directory)?;
    }

    let summary = Summary {
        compile_ms: milliseconds(program.parse_time + compile_time),
        run_ms: times.iter().map(|&(work, _)| work).collect(),
        transfer_ms: times.iter().filter_map(|&(_, transfers)| transfers).collect(),
        parallel_share: (finished.parallel_share)(),
        optimized: finished.outcome.optimized(),
        target: finished.target,
        reason: finished.reason.clone(),
        returned: finished.returned.as_ref().map(Value::to_string),
        as_written_ms,
    };
    if arguments.json {
        writeln!(io::stdout(), "{}", serde_json::to_string(&summary)?)?;
    } else {
        summary.print(program.function.name(), run.promise(arguments.program.float))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The last run, and the times of all. An error ends them.
fn repeat(
    program: &Program,
    engine: &Engine,
    inputs: Vec<Input>,
    count: u32,
) -> (Run, Vec<(f64, Option<f64>)>) {
    let original = if count > 1 { inputs.clone() } else { Vec::new() };
    let mut run = Run::new(program, engine, inputs);
    let mut times = Vec::from_iter(run.times());
    while times.len() < count as usize && run.result.is_ok() {
        for pair in run.inputs.iter_mut().zip(&original) {
            // Comparing first spares the caches the dirty lines of arrays that are only read.
            if let (Input::Array { buffer, .. }, Input::Array { buffer: first, .. }) =
                (&mut *pair.0, pair.1)
                && buffer != first
            {
                buffer.clone_from(first);
            } else if let (Input::Pointees(heap), Input::Pointees(first)) = pair {
                heap.blocks
                    .iter_mut()
                    .zip(&first.blocks)
                    .for_each(|(block, first)| block.buffer.clone_from(&first.buffer));
            }
        }
        run = Run::new(program, engine, run.inputs);
        times.extend(run.times());
    }
    (run, times)
}

/// Runs the loops as written, and gives their time if they agree with `run`.
fn compare(
    program: &Program,
    arguments: &Arguments,
    run: &Run,
    inputs: Vec<Input>,
) -> Result<Option<f64>, Failure> {
    // Under --no-opt, only the interpreter is a second opinion.
    let engine = match arguments.program.is_as_written() && program.clif.is_none() {
        true => Engine::Interpreter,
        false => Engine::cpu(program, &Options::new().optimize(false), None)?,
    };
    let reference = Run::new(program, &engine, inputs);
    // The arrays are then unspecified, and the run's own error says more.
    if run.result.is_err() && reference.result.is_err() && arguments.program.may_reorder() {
        return Ok(None);
    }
    match difference(program, run, &reference, run.promise(arguments.program.float)) {
        Some(difference) => {
            Err(program.source.error(None, format!("--check failed: {difference}")))
        }
        None => Ok(reference.times().map(|(work, _)| work)),
    }
}

fn difference(program: &Program, got: &Run, want: &Run, promise: Agreement) -> Option<String> {
    let ending = |run: &Run| match &run.result {
        Ok(_) => "success".to_owned(),
        Err(error) => error.to_string(),
    };
    if got.result.as_ref().err() != want.result.as_ref().err() {
        let (got, want) = (ending(got), ending(want));
        return Some(format!("the run ends with `{got}`, but the loops as written with `{want}`"));
    }
    let parameters = program.signature.parameters().iter();
    let mut arrays = parameters.zip(got.inputs.iter().zip(&want.inputs));
    let in_arrays = arrays.find_map(|(parameter, pair)| match pair {
        (Input::Array { buffer: got, .. }, Input::Array { buffer: want, .. }) => {
            check::difference(parameter.name(), got, want, promise)
        }
        (Input::Pointees(got), Input::Pointees(want)) => {
            got.blocks.iter().zip(&want.blocks).find_map(|(got, want)| {
                check::difference(&got.name, &got.buffer, &want.buffer, promise)
            })
        }
        _ => None,
    });
    in_arrays.or_else(|| check::difference("return", &got.returned()?, &want.returned()?, promise))
}

fn write_outputs(program: &Program, run: &Run, directory: &Path) -> Result<(), Failure> {
    let mut outputs = inputs::outputs(&run.inputs, program.signature.parameters());
    let returned = run.returned();
    outputs.extend(returned.iter().map(|buffer| npy::Output {
        name: "return",
        layout: polylift::ir::Layout::Number(buffer.ty()),
        buffer,
        range: 0..1,
        shape: &[],
    }));
    npy::write_all(directory, &outputs)
        .map_err(|error| format!("cannot write to {}: {error}", directory.display()).into())
}

impl Summary {
    fn print(&self, name: &str, promise: Agreement) -> io::Result<()> {
        let mut out = io::stdout().lock();
        let fastest = self.run_ms.iter().copied().fold(f64::INFINITY, f64::min);
        let how = match self.target {
            Target::Gpu => "on the GPU",
            _ if self.optimized => "optimised",
            _ => "as written",
        };
        write!(out, "{name}: compiled in {:.1} ms, ", self.compile_ms)?;
        write!(out, "ran {how} in {fastest:.3} ms")?;
        match self.run_ms.len() {
            1 => writeln!(out)?,
            count => writeln!(out, " (the fastest of {count} runs)")?,
        }
        if let Some(transfers) = self.transfer_ms.iter().copied().reduce(f64::min) {
            writeln!(out, "transfers took {transfers:.3} ms more")?;
        }
        if let Some(value) = &self.returned {
            writeln!(out, "returned {value}")?;
        }
        if let Some(reason) = &self.reason {
            writeln!(out, "note: {reason}")?;
        }
        if let Some(slow) = self.as_written_ms {
            let agreement = promise.in_words();
            write!(out, "the loops as written agree {agreement} and take {slow:.3} ms")?;
            writeln!(out, ": a speed-up of {:.1}", slow / fastest)?;
        }
        Ok(())
    }
}
