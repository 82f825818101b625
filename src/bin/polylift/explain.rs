//! `polylift explain`: what was done to each loop, and why anything was not.

use std::io::{self, Write};
use std::process::ExitCode;

use polylift::ir::Remark;
use serde_json::json;

use crate::{Failure, milliseconds, program};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    program: program::Arguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(arguments: Arguments) -> Result<ExitCode, Failure> {
    let program = arguments.program.load()?;
    let kernel = polylift::compile(&program.function, &program.options)
        .map_err(|error| program.source.compile_error(error))?;
    let (name, remarks) = (program.function.name(), kernel.report().remarks());
    let phases: Vec<(&str, f64)> = std::iter::once(("parse", program.parse_time))
        .chain(kernel.report().phases())
        .map(|(phase, time)| (phase, milliseconds(time)))
        .collect();
    let total: f64 = phases.iter().map(|(_, time)| time).sum();

    let mut out = io::stdout().lock();
    if arguments.json {
        let phase = |&(name, ms): &(&str, f64)| json!({ "name": name, "ms": ms });
        let object = json!({
            "function": name,
            "remarks": remarks.iter().map(remark_as_json).collect::<Vec<_>>(),
            "phases": phases.iter().map(phase).collect::<Vec<_>>(),
            "compile_ms": total,
        });
        writeln!(out, "{object}")?;
        return Ok(ExitCode::SUCCESS);
    }
    for remark in remarks {
        writeln!(out, "{}\n", program.source.remark(remark))?;
    }
    if remarks.is_empty() {
        writeln!(out, "{name}: no loop was transformed")?;
    }
    let phase = |(name, ms): &(&str, f64)| format!("{name} {ms:.2}");
    let phases = phases.iter().map(phase).collect::<Vec<_>>().join(", ");
    writeln!(out, "{name}: compiled in {total:.2} ms ({phases})")?;
    Ok(ExitCode::SUCCESS)
}

fn remark_as_json(remark: &Remark) -> serde_json::Value {
    json!({
        "kind": remark.kind(),
        "missed": remark.kind().is_missed(),
        "line": remark.span().line(),
        "column": remark.span().column(),
        "message": remark.message(),
        "help": remark.help(),
    })
}
