//! Each stage of a compilation as text.

use super::net::Setback;
use super::pipeline::{Form, Pipeline};
use super::region::as_written;
use super::{Error, Options};
use crate::backend;
use crate::deps::flow::Dependences;
use crate::exchange::Planned;
use crate::ir::Function;
use crate::presburger::Budget;
use crate::scop::Region;
use crate::transform::Model;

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
    /// One region's model in Polly's JSCoP format, before the optimiser's own choices.
    #[cfg(feature = "formats")]
    Jscop,
    /// One region as the optimiser leaves it, with its plans and the names of its loops, in JSCoP.
    /// [`Options::jscop`] takes it back.
    #[cfg(feature = "formats")]
    OptimizedJscop,
    /// Each region's optimised schedule tree, with its plans and the names of its loops.
    /// [`Options::schedule`] takes it back.
    Schedule,
    /// A C function with the input's signature, optimised for a C compiler with OpenMP.
    C,
    /// The same with the loops that polylift itself runs, and their plans in comments.
    Loops,
    /// The loop IR with vectors and register tiles, as the back end gets it.
    Lowered,
    /// Cranelift IR, with vectors of at most 128 bits: wider ones do not go through Cranelift.
    #[cfg(feature = "jit")]
    Clif,
    /// The loops as written, as a Cranelift function that stands alone: a `.clif` file.
    ///
    /// Each array, a local one too, is passed as a pointer and a count of elements, and each
    /// access is checked against that count.
    #[cfg(feature = "jit")]
    PortableClif,
    /// The code for this processor, for the GNU assembler.
    #[cfg(feature = "jit")]
    Asm,
    /// One WGSL module with an entry point for each GPU kernel. It needs no device.
    #[cfg(feature = "gpu")]
    Wgsl,
}

/// Compiles a function as far as `stage`, and gives that stage as text.
///
/// Only C, JSCoP files and schedule trees have a form that programs may rely on.
pub fn emit(function: &Function, options: &Options, stage: Stage) -> Result<String, Error> {
    let (text, _) = Pipeline::run(function, options, |pipeline| match stage {
        Stage::Ir => Ok(function.to_string()),
        Stage::Scop => each_region(pipeline, stage, |pipeline, k, region| {
            Ok(Ok(pipeline.given(k).map_or(&region.scop, Model::scop).to_string()))
        }),
        Stage::Deps => each_region(pipeline, stage, |pipeline, k, region| {
            let scop = pipeline.given(k).map_or(&region.scop, Model::scop);
            let flow = Dependences::of(scop, &options.allowance.budget());
            Ok(flow.map(|flow| flow.to_string()).map_err(Setback::from))
        }),
        #[cfg(feature = "formats")]
        Stage::Jscop => {
            let is_given = pipeline.named_basis().is_some();
            let regions = match is_given && pipeline.has_own_model() {
                true => pipeline.enter_likely_version().and_then(|()| pipeline.regions())?,
                false => pipeline.detect(false),
            };
            Ok(pipeline.model(&regions, pipeline.chosen_region(&regions)?)?.export_jscop()?)
        }
        #[cfg(feature = "formats")]
        Stage::OptimizedJscop => {
            pipeline.enter_likely_version()?;
            let mut regions = pipeline.regions()?;
            let k = pipeline.chosen_region(&regions)?;
            let name = format!("{}:{}", function.name(), regions[k].scop.span.line());
            let text = planned(pipeline, k, &mut regions[k], |loops, budget| {
                Ok(loops.to_jscop(&name, budget))
            })?;
            let failure = |setback| {
                Error::new(super::ErrorKind::Limit, as_written(&setback, &regions[k]).message())
            };
            Ok(text.map_err(failure)??)
        }
        Stage::Schedule => each_region(pipeline, stage, |pipeline, k, region| {
            let known = region.scop.context.clone();
            planned(pipeline, k, region, |loops, budget| Ok(loops.to_tree(&known, budget)?))
        }),
        Stage::C | Stage::Loops => {
            pipeline.function = pipeline.function.linked();
            pipeline.form = if stage == Stage::C { Form::C } else { Form::Loops };
            pipeline.optimize()?;
            backend::c::print(&pipeline.function)
                .map_err(|problem| Error::new(super::ErrorKind::Unsupported, problem))
        }
        Stage::Lowered => Ok(lowered(pipeline)?.to_string()),
        #[cfg(feature = "jit")]
        Stage::Clif => listing(pipeline, backend::cpu::Listing::Clif),
        #[cfg(feature = "jit")]
        Stage::PortableClif => backend::portable::print(
            function,
            backend::cpu::isa()?.frontend_config(),
        )
        .map_err(|what| {
            let message = format!("Cranelift IR cannot be printed for a function with {what}");
            Error::new(super::ErrorKind::Unsupported, message)
        }),
        #[cfg(feature = "jit")]
        Stage::Asm => listing(pipeline, backend::cpu::Listing::Asm),
        #[cfg(feature = "gpu")]
        Stage::Wgsl => super::gpu::wgsl(pipeline),
    })?;
    Ok(text)
}

/// What `write` makes of the loops that a compilation would give region number `k`.
fn planned<T>(
    pipeline: &mut Pipeline,
    k: usize,
    region: &mut Region,
    write: impl Fn(Planned, &Budget) -> Result<T, Setback>,
) -> Result<Result<T, Setback>, Error> {
    let (basis, context) = (pipeline.basis(k), pipeline.narrow(k, region));
    let mut operations = pipeline.options.allowance.operations;
    pipeline.with_best_schedule((k, region), &mut operations, |_, new, budget| {
        write(
            Planned {
                basis: basis.clone(),
                context: context.clone(),
                scop: &new.scop,
                tree: &new.tree,
            },
            budget,
        )
    })
}

fn each_region(
    pipeline: &mut Pipeline,
    stage: Stage,
    show: impl Fn(&mut Pipeline, usize, &mut Region) -> Result<Result<String, Setback>, Error>,
) -> Result<String, Error> {
    if stage == Stage::Schedule || pipeline.named_basis().is_some() {
        pipeline.enter_likely_version()?;
    }
    let mut regions = pipeline.regions()?;
    if regions.is_empty() {
        return Ok("# no region of loops is in the polyhedral model\n".into());
    }
    let section = |(k, region): (usize, &mut Region)| {
        let text = show(pipeline, k, region)?
            .unwrap_or_else(|setback| format!("# {}", as_written(&setback, region).message()));
        Ok(match region.scop.span.line() {
            0 => format!("# region\n{}\n", text.trim_end()),
            line => format!("# region at line {line}\n{}\n", text.trim_end()),
        })
    };
    let sections =
        regions.iter_mut().enumerate().map(section).collect::<Result<Vec<_>, Error>>()?;
    Ok(sections.join(if stage == Stage::Schedule { "---\n" } else { "\n" }))
}

fn lowered<'a>(pipeline: &'a mut Pipeline) -> Result<&'a Function, Error> {
    pipeline.optimize()?;
    Ok(&pipeline.function)
}

#[cfg(feature = "jit")]
fn listing(pipeline: &mut Pipeline, form: backend::cpu::Listing) -> Result<String, Error> {
    if form == backend::cpu::Listing::Clif {
        pipeline.machine = pipeline.machine.narrowed(128);
    }
    let machine = pipeline.machine;
    Ok(backend::cpu::listing(lowered(pipeline)?, &machine, form)?)
}
