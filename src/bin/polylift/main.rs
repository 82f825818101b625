//! The `polylift` command, built on the library's public API alone.

mod calc;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A polyhedral loop optimiser and JIT.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Calc(calc::Args),
}

/// Why a command ends with status 1.
type Failure = Box<dyn std::error::Error>;

fn main() -> ExitCode {
    let result: Result<ExitCode, Failure> = match Cli::parse().command {
        Command::Calc(args) => calc::run(args),
    };
    result.unwrap_or_else(|failure| {
        eprintln!("error: {failure}");
        ExitCode::FAILURE
    })
}
