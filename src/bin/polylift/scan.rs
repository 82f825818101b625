//! `polylift scan`: the loops of an isl schedule tree or a JSCoP file, or their trace.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use polylift::Loops;
use polylift::presburger::Budget;

use crate::Failure;
use crate::source::Source;

#[derive(clap::Args)]
pub struct Arguments {
    /// An isl schedule tree (.st) or a JSCoP file (.jscop, .json)
    file: PathBuf,
    /// Run the loops and print each statement instance, instead of printing them as C
    #[arg(long)]
    trace: bool,
    /// A parameter's value, for --trace
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, i64)>,
}

fn setting(text: &str) -> Result<(String, i64), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let value = value.parse().map_err(|error| format!("{error}"))?;
    Ok((name.into(), value))
}

pub fn main(arguments: Arguments) -> Result<ExitCode, Failure> {
    let name = arguments.file.display();
    let source = Source::read(&arguments.file)?;
    // Polly's names for the files that it imports go on, as in `f.jscop.tiled`.
    let file_name = arguments.file.file_name().unwrap_or_default().to_string_lossy();
    let is_jscop = file_name.split('.').skip(1).any(|part| matches!(part, "jscop" | "json"));
    let loops = match is_jscop && !file_name.ends_with(".st") {
        true => Loops::from_jscop(source.text(), &Budget::default()),
        false => Loops::from_isl_tree(source.text(), &Budget::default()),
    };
    let loops = loops.map_err(|error| format!("{name}: {error}"))?;

    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.trace {
        let values: Vec<_> =
            arguments.set.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        let mut written = Ok(());
        let traced = loops.trace(&values, &Budget::unlimited(), |statement, instance| {
            written = writeln!(out, "{statement}{instance:?}");
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        traced.map_err(|error| format!("{name}: {error}"))?;
        written?;
    } else {
        write!(out, "{loops}")?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
