//! The `polylift` command, built on the library's public API alone.

#[macro_use]
mod npy;

mod build;
mod calc;
mod check;
mod clif;
mod emit;
mod engine;
mod explain;
mod feed;
mod inputs;
mod program;
mod refusal;
mod run;
mod scan;
mod source;
mod stdio;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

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
    /// Compile a function, run it, and time both
    Run(run::Arguments),
    /// Compile a C file to an object file
    Build(build::Arguments),
    /// Say what is done to each loop, and why anything is not
    Explain(explain::Arguments),
    /// Print one stage of a compilation
    Emit(emit::Arguments),
    Calc(calc::Args),
    /// Print the loops of an isl schedule tree or a JSCoP file, or run them
    Scan(scan::Arguments),
}

/// Why a command ends with status 1.
type Failure = Box<dyn std::error::Error>;

fn main() -> ExitCode {
    if !cfg!(windows) {
        return command();
    }
    // There the main thread has 1 MiB, and the largest inputs need 2.
    match std::thread::Builder::new().stack_size(8 << 20).spawn(command) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => report(error.into()),
    }
}

fn command() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(arguments) => run::main(arguments),
        Command::Build(arguments) => build::main(arguments),
        Command::Explain(arguments) => explain::main(arguments),
        Command::Emit(arguments) => emit::main(arguments),
        Command::Calc(arguments) => calc::run(arguments),
        Command::Scan(arguments) => scan::main(arguments),
    };
    result.unwrap_or_else(report)
}

fn report(failure: Failure) -> ExitCode {
    // The reader has seen enough, as `head` does.
    if failure.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    // If standard error is closed too, the status alone must tell.
    let _ = writeln!(io::stderr(), "error: {failure}");
    ExitCode::FAILURE
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
