//! Each stage of a compilation as text.

use super::pipeline::{Pipeline, gave_up};
use super::{Error, Options};
use crate::backend;
use crate::ir::Function;
use crate::presburger::{self, Budget};

/// A point in a compilation that [`emit`] can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The loop IR as it came in.
    Ir,
    /// Each region's domains, order and accesses, in isl's notation.
    Scop,
    /// Each region's exact dependences, in isl's notation.
    Deps,
    /// Each region's optimised schedule tree.
    Schedule,
    /// The optimised loops as a C99 function with the input's signature.
    C,
    /// The loop IR with vectors and register tiles, as the back end gets it.
    Lowered,
    /// Cranelift IR.
    #[cfg(feature = "jit")]
    Clif,
    /// Assembly for this processor.
    #[cfg(feature = "jit")]
    Asm,
}

/// Compiles a function as far as `stage`, and gives that stage as text.
///
/// Only [`Stage::C`] has a form that programs may rely on.
pub fn emit(function: &Function, options: &Options, stage: Stage) -> Result<String, Error> {
    let (text, _) = Pipeline::run(function, options, |pipeline| match stage {
        Stage::Ir => Ok(function.to_string()),
        Stage::Scop | Stage::Deps | Stage::Schedule => Err(Error::new(super::ErrorKind::Unsupported, "no such stage yet")),
        Stage::C => {
            pipeline.restructure()?;
            Ok(backend::c::print(&pipeline.function))
        }
        Stage::Lowered => Ok(lowered(pipeline)?.to_string()),
        #[cfg(feature = "jit")]
        Stage::Clif => listing(pipeline, backend::cpu::Listing::Clif),
        #[cfg(feature = "jit")]
        Stage::Asm => listing(pipeline, backend::cpu::Listing::Asm),
    })?;
    Ok(text)
}

fn lowered<'a>(pipeline: &'a mut Pipeline) -> Result<&'a Function, Error> {
    pipeline.restructure()?;
    pipeline.lower()?;
    Ok(&pipeline.function)
}

#[cfg(feature = "jit")]
fn listing(pipeline: &mut Pipeline, form: backend::cpu::Listing) -> Result<String, Error> {
    let machine = pipeline.machine;
    Ok(backend::cpu::listing(lowered(pipeline)?, &machine, form)?)
}
