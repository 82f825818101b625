//! Kernels that leave polylift as an object file or as C, and are called from C.

use std::error::Error;
use std::fs;
use std::process::Command;

use polylift::frontend::c;
use polylift::{Cpu, FloatMode, Object, Options, Stage};

use crate::catalog::Source;
use crate::compiler::{self, HARNESS};
use crate::peers::{Case, Reference};
use crate::{Bench, Variant};

/// The seconds of the fastest run, if the result is right.
pub fn time(
    variant: Variant,
    (source, case): (&Source, &Case),
    options: Options,
    reference: &Reference,
    bench: &Bench,
) -> Result<f64, Box<dyn Error>> {
    let estimates = source.estimates(&case.sizes);
    let options = estimates.fold(options, |options, (name, size)| options.estimate(name, size));
    let text =
        if variant == Variant::Restrict { &compiler::with_restrict(source) } else { &source.text };
    let function = c::parse(text, None)?;
    let (name, contents) = match variant {
        Variant::Object | Variant::Restrict => {
            let mut object = Object::new(Cpu::Native, &options)?;
            object.add(&function)?;
            ("kernel.o", object.finish()?)
        }
        Variant::C => ("kernel.c", polylift::emit(&function, &options, Stage::C)?.into_bytes()),
        _ => ("kernel.c", source.text.clone().into_bytes()),
    };
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join(name), contents)?;
    fs::write(folder.path().join("main.c"), format!("{HARNESS}{}", compiler::caller(source)))?;
    let mut gcc = Command::new("gcc");
    gcc.args(["-O3", "-fopenmp", "-ffp-contract=off", "main.c", name, "-lm", "-pthread"]);
    if !gcc.current_dir(&folder).status()?.success() {
        return Err("gcc refused it".into());
    }
    let (program, runs) = (folder.path().join("a.out"), bench.arguments.runs);
    let limit = 10.0 * reference.seconds + 10.0;
    let printed =
        compiler::run(Command::new(program), source, &case.inputs, bench.threads, limit, runs)
            .map_err(|_| "the program crashed, or took too long")?;
    let (seconds, results) = compiler::decode(&printed, source, &case.inputs);
    source.compare(&results, &reference.results, bench.float == FloatMode::Strict)?;
    Ok(seconds)
}
