//! `polylift calc`: a calculator for integer sets and relations.

mod functions;
mod infix;
mod line;
mod operation;
mod relations;
mod sets;
mod value;

use crate::source::MAX_BYTES;
use line::Line;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// Evaluate one expression over sets and relations a line. The line `help` lists the operations.
#[derive(clap::Args)]
pub struct Args {
    /// The expressions [default: standard input]
    file: Option<PathBuf>,
    /// End each line with a tab and the nanoseconds that its outermost operation took
    #[arg(long)]
    time: bool,
    /// The work allowed for each line
    #[arg(long, value_name = "OPERATIONS", default_value_t = 200_000_000)]
    budget: u64,
}

pub fn run(args: Args) -> Result<ExitCode, Box<dyn std::error::Error>> {
    let name =
        args.file.as_ref().map_or("standard input".into(), |path| path.display().to_string());
    let unreadable = |error: io::Error| format!("cannot read {name}: {error}");
    let source: Box<dyn Read> = match &args.file {
        Some(path) => Box::new(File::open(path).map_err(unreadable)?),
        None => Box::new(io::stdin()),
    };
    let (mut input, mut output) = (BufReader::new(source), BufWriter::new(io::stdout().lock()));
    let (mut names, mut bytes, mut status) = (HashMap::new(), Vec::new(), ExitCode::SUCCESS);
    let most = MAX_BYTES as u64 + 1;
    while input.by_ref().take(most).read_until(b'\n', &mut bytes).map_err(unreadable)? > 0 {
        if bytes.len() > MAX_BYTES {
            return Err(format!("a line of {name} is larger than {} MiB", MAX_BYTES >> 20).into());
        }
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim_end();
        let mut line = Line::new(text, &mut names, args.budget);
        match line.evaluate() {
            Ok(None) => {}
            Ok(Some(value)) => write!(output, "{value}")?,
            Err(error) => {
                status = ExitCode::FAILURE;
                write!(output, "error: {error}")?;
            }
        }
        if args.time {
            write!(output, "\t{}", line.elapsed().as_nanos())?;
        }
        writeln!(output)?;
        bytes.clear();
        // Whoever is typing, or waiting at a pipe, gets the answer before the next question.
        if !input.buffer().contains(&b'\n') {
            output.flush()?;
        }
    }
    output.flush()?;
    Ok(status)
}
