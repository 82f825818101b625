//! `polylift explain`: what was done to each loop, and why anything was not.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use polylift::ir::Remark;
use polylift::presburger::{Aff, Budget, Constraint, Set};
use polylift::{Formula, NestSize};
use serde_json::json;

use crate::engine::Engine;
use crate::program::{self, Program};
use crate::{Failure, milliseconds};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    program: program::Arguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Write one self-contained page, with pictures of the loops [default: standard output]
    #[arg(long, value_name = "PAGE", conflicts_with = "json")]
    html: Option<Option<PathBuf>>,
}

pub fn main(arguments: Arguments) -> Result<ExitCode, Failure> {
    let program = arguments.program.load()?;
    if let Some(path) = &arguments.html {
        write_page(&program, path.as_deref())?;
        return Ok(ExitCode::SUCCESS);
    }
    let (report, reason) = match &program.clif {
        Some(file) if arguments.program.is_on_cpu() => (file.report(&program)?, None),
        _ => {
            let (engine, _) = Engine::new(&program, &arguments.program)
                .inspect_err(|failure| crate::refusal::print_json(failure, arguments.json))?;
            (engine.report().cloned().unwrap_or_default(), engine.reason().map(String::from))
        }
    };
    let (name, remarks) = (program.function.name(), report.remarks());
    let phases: Vec<(&str, f64)> = std::iter::once(("parse", program.parse_time))
        .chain(report.phases())
        .map(|(phase, time)| (phase, milliseconds(time)))
        .collect();
    let total: f64 = phases.iter().map(|(_, time)| time).sum();

    let nests = match program.clif {
        Some(_) => Vec::new(),
        None => polylift::nest_sizes(&program.function, &program.options)
            .map_err(|error| program.source.compile_error(error))?,
    };
    let mut out = io::stdout().lock();
    if arguments.json {
        let phase = |&(name, ms): &(&str, f64)| json!({ "name": name, "ms": ms });
        let mut object = json!({
            "function": name,
            "remarks": remarks.iter().map(remark_as_json).collect::<Vec<_>>(),
            "nests": nests.iter().map(nest_as_json).collect::<Vec<_>>(),
            "phases": phases.iter().map(phase).collect::<Vec<_>>(),
            "compile_ms": total,
        });
        if let Some(reason) = &reason {
            object["reason"] = reason.as_str().into();
        }
        writeln!(out, "{object}")?;
        return Ok(ExitCode::SUCCESS);
    }
    for remark in remarks {
        writeln!(out, "{}\n", program.source.remark(remark))?;
    }
    for nest in &nests {
        writeln!(out, "the nest at line {}", nest.span.line())?;
        writeln!(out, "  operations: {}", formula_text(&nest.operations))?;
        writeln!(out, "  bytes:      {}\n", formula_text(&nest.footprint))?;
    }
    if let Some(reason) = &reason {
        writeln!(out, "{name}: runs on the CPU: {reason}")?;
    }
    if remarks.is_empty() {
        writeln!(out, "{name}: no loop was transformed")?;
    }
    let phase = |(name, ms): &(&str, f64)| format!("{name} {ms:.2}");
    let phases = phases.iter().map(phase).collect::<Vec<_>>().join(", ");
    writeln!(out, "{name}: compiled in {total:.2} ms ({phases})")?;
    Ok(ExitCode::SUCCESS)
}

fn write_page(program: &Program, path: Option<&Path>) -> Result<(), Failure> {
    let Program { function, options, source, .. } = program;
    if program.clif.is_some() {
        return Err(source.error(None, "--html draws only C source"));
    }
    let text = source.file.as_ref().map(|file| file.lines(function.span())).unwrap_or_default();
    let outcome = polylift::explain_html(function, options, &text);
    let page = match &outcome {
        Err(refusal) if refusal.witness().is_some() => {
            polylift::explain_refusal_html(function, options, &text, refusal)
        }
        _ => outcome.clone(),
    };
    let page = page.map_err(|error| source.compile_error(error))?;
    match path.map(|path| (path, path.display())) {
        None => io::stdout().write_all(page.as_bytes())?,
        Some((path, name)) if source.is_at(path) => {
            return Err(format!("--html: {name} is the source itself").into());
        }
        Some((path, name)) => {
            std::fs::write(path, page).map_err(|error| format!("cannot write {name}: {error}"))?
        }
    }
    outcome.map(drop).map_err(|error| source.compile_error(error))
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

/// A size that is past the special cases of small arrays.
const LARGE: i64 = 1 << 16;

/// The pieces that hold for large sizes, one a line, and then the value for the sizes given.
fn formula_text(formula: &Result<Formula, &str>) -> String {
    let Formula { count, is_exact, estimate, .. } = match formula {
        Ok(formula) => formula,
        Err(reason) => return format!("not known: {reason}"),
    };
    let is_general = |domain: &Set| {
        let large =
            (0..domain.parameters().len()).map(|k| Constraint::NonNegative(Aff::param(k) - LARGE));
        domain.constrain(&Vec::from_iter(large)).and_then(|part| part.is_empty(&Budget::default()))
            == Ok(false)
    };
    let general = Vec::from_iter(count.pieces().iter().map(|(domain, _)| is_general(domain)));
    let shown = count
        .formulas()
        .into_iter()
        .zip(&general)
        .filter(|(_, own)| **own || !general.contains(&true));
    let mut lines = Vec::from_iter(shown.map(|(formula, _)| formula.replace(" : ", ", if ")));
    match estimate {
        _ if lines.is_empty() => return "0".into(),
        Some(value) if lines != [value.to_string()] => {
            lines.push(format!("{value} for the sizes given"))
        }
        _ => {}
    }
    let bound = if *is_exact { "" } else { "at most " };
    Vec::from_iter(lines.iter().map(|line| format!("{bound}{line}"))).join("\n              ")
}

fn nest_as_json(nest: &NestSize) -> serde_json::Value {
    let formula = |formula: &Result<Formula, &str>| match formula {
        Ok(formula) => json!({
            "formula": formula.count.to_string(),
            "exact": formula.is_exact,
            "value": formula.estimate.as_ref().and_then(|value| value.to_i64().ok()),
        }),
        Err(reason) => json!({ "reason": reason }),
    };
    json!({
        "line": nest.span.line(),
        "operations": formula(&nest.operations),
        "bytes": formula(&nest.footprint),
    })
}
