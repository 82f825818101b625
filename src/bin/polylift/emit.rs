//! `polylift emit`: one stage of a compilation as text.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::{Failure, program};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    program: program::Arguments,
    /// What to print
    #[arg(long, value_enum)]
    stage: Stage,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Stage {
    /// The loop IR of the source
    Ir,
    /// Each region's domains, order and accesses
    Scop,
    /// Each region's exact dependences
    Deps,
    /// One region's model in Polly's JSCoP format
    Jscop,
    /// One region as the optimiser leaves it, in JSCoP, which --jscop takes back
    OptimizedJscop,
    /// Each region's optimised schedule tree, which --schedule takes back
    Schedule,
    /// The optimised loops as a C99 function
    C,
    /// The same with the loops that polylift itself runs, and their plans in comments
    Loops,
    /// The loop IR with vectors and register tiles
    Lowered,
    /// Cranelift IR
    Clif,
    /// The loops as written, as a `.clif` file with flat arrays and bounds checks
    PortableClif,
    /// Assembly for this processor
    Asm,
    /// The GPU kernels as one WGSL module; needs no device
    #[cfg(feature = "gpu")]
    Wgsl,
}

pub fn main(arguments: Arguments) -> Result<ExitCode, Failure> {
    let program = arguments.program.load()?;
    let stage = match arguments.stage {
        Stage::Ir => polylift::Stage::Ir,
        Stage::Scop => polylift::Stage::Scop,
        Stage::Deps => polylift::Stage::Deps,
        Stage::Jscop => polylift::Stage::Jscop,
        Stage::OptimizedJscop => polylift::Stage::OptimizedJscop,
        Stage::Schedule => polylift::Stage::Schedule,
        Stage::C => polylift::Stage::C,
        Stage::Loops => polylift::Stage::Loops,
        Stage::Lowered => polylift::Stage::Lowered,
        Stage::Clif => polylift::Stage::Clif,
        Stage::PortableClif => polylift::Stage::PortableClif,
        Stage::Asm => polylift::Stage::Asm,
        #[cfg(feature = "gpu")]
        Stage::Wgsl => polylift::Stage::Wgsl,
    };
    let text = match &program.clif {
        Some(file) => file.emit(&program, stage)?,
        None => polylift::emit(&program.function, &program.options, stage)
            .map_err(|error| program.source.compile_error(error))?,
    };
    writeln!(io::stdout(), "{}", text.trim_end())?;
    Ok(ExitCode::SUCCESS)
}
