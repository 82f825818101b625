//! What the caller may choose.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Error, ErrorKind};
use crate::ir::{FloatMode, Formal, Function, Machine, VarId};
use crate::presburger::Allowance;
use crate::transform::{Model, Step, Transformation};

/// More threads than any machine has cores.
pub(super) const MOST_THREADS: usize = 1024;

/// How much a compilation tries. Each level compiles for longer than the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Effort {
    /// The loops compile as written.
    AsWritten,
    /// The loops keep their order. They lose their bounds checks and, where they can, are tiled,
    /// vectorised and threaded.
    InOrder,
    /// Everything: also new loop orders, fusion, time tiles, register tiles and recomputation.
    #[default]
    Full,
}

/// How to compile a function.
///
/// The defaults give the source's result bit for bit, on every core and in the widest vectors.
///
/// ```
/// use polylift::{FloatMode, Options};
///
/// let options = Options::new().float(FloatMode::Relaxed).threads(4).estimate("n", 2000);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(super) float: FloatMode,
    pub(super) threads: usize,
    pub(super) max_vector_bits: u16,
    /// What a host's module allows of this processor.
    pub(super) host: Option<Machine>,
    pub(super) effort: Effort,
    pub(super) estimates: BTreeMap<String, i64>,
    pub(super) allowance: Allowance,
    pub(super) recompute: bool,
    pub(super) rank: Option<usize>,
    pub(super) verify: bool,
    pub(super) steps: Vec<Step>,
    pub(super) region: Option<usize>,
    #[cfg(feature = "gpu")]
    pub(super) mapping: super::gpu::Mapping,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            float: FloatMode::Strict,
            threads: 0,
            max_vector_bits: 512,
            host: None,
            effort: Effort::Full,
            estimates: BTreeMap::new(),
            allowance: Allowance::default(),
            recompute: true,
            rank: None,
            verify: false,
            steps: Vec::new(),
            region: None,
            #[cfg(feature = "gpu")]
            mapping: Default::default(),
        }
    }
}

impl Options {
    /// The defaults.
    pub fn new() -> Options {
        Options::default()
    }

    /// How much freedom the optimiser has with floats. The default is [`FloatMode::Strict`].
    pub fn float(self, float: FloatMode) -> Options {
        Options { float, ..self }
    }

    /// The most threads that a call uses, up to 1024. The default, 0, stands for one on each core.
    pub fn threads(self, threads: usize) -> Options {
        Options { threads, ..self }
    }

    /// Caps the width of vectors. The widths are 512, 256 and 128 bits; less means no vectors.
    pub fn max_vector_bits(self, bits: u16) -> Options {
        let fits = [512, 256, 128].into_iter().find(|&width| width <= bits);
        Options { max_vector_bits: fits.unwrap_or(0), ..self }
    }

    /// How much to try. The default is [`Effort::Full`].
    pub fn effort(self, effort: Effort) -> Options {
        Options { effort, ..self }
    }

    /// Short for [`Effort::Full`] or, with `false`, [`Effort::AsWritten`].
    pub fn optimize(self, optimize: bool) -> Options {
        self.effort(if optimize { Effort::Full } else { Effort::AsWritten })
    }

    /// Makes a compilation end with [`ErrorKind::Cancelled`] soon after any thread sets `flag`.
    ///
    /// ```
    /// use std::sync::{Arc, atomic::{AtomicBool, Ordering}};
    /// use polylift::{ErrorKind, Options, frontend::c};
    ///
    /// let source = "void twice(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] *= 2; }";
    /// let function = c::parse(source, None)?;
    /// let flag = Arc::new(AtomicBool::new(false));
    /// let options = Options::new().cancel_on(flag.clone());
    /// let compiler = std::thread::spawn(move || polylift::optimize(&function, &options));
    /// flag.store(true, Ordering::Relaxed);
    /// match compiler.join().unwrap() {
    ///     Ok(_) => println!("it had already finished"),
    ///     Err(error) => assert_eq!(error.kind(), ErrorKind::Cancelled),
    /// }
    /// # Ok::<(), polylift::Error>(())
    /// ```
    pub fn cancel_on(mut self, flag: Arc<AtomicBool>) -> Options {
        self.allowance.cancelled = Some(flag);
        self
    }

    /// The likely value of an integer argument. The code stays right for every value.
    pub fn estimate(mut self, argument: impl Into<String>, value: i64) -> Options {
        self.estimates.insert(argument.into(), value);
        self
    }

    /// The set operations that one region of loops may take before it compiles as written.
    ///
    /// The count does not depend on the machine. The default is 200 million, or a few seconds.
    /// All the regions of a function together may take four times as many.
    pub fn budget(mut self, operations: u64) -> Options {
        self.allowance.operations = operations;
        self
    }

    /// Whether values may be computed again instead of being stored. The default is `true`.
    pub fn recompute(self, recompute: bool) -> Options {
        Options { recompute, ..self }
    }

    /// Prices every candidate of each region, and takes number `rank` on the CPU: 0 is the best, 1 the
    /// runner-up, and any past the end the dearest. It serves to measure the prices against real times.
    pub fn candidate(self, rank: usize) -> Options {
        Options { rank: Some(rank), ..self }
    }

    /// How loops are dealt to a GPU. The default is [`Mapping::Tuned`](crate::gpu::Mapping::Tuned).
    #[cfg(feature = "gpu")]
    pub fn gpu_mapping(self, mapping: super::gpu::Mapping) -> Options {
        Options { mapping, ..self }
    }

    /// Makes faults of polylift's own fatal, and checks the allocation of registers.
    ///
    /// The legality checker judges every schedule either way, and the verifier reads each rewritten
    /// function. By default loops that they refuse, or that meet a panic, get a simpler plan and a remark.
    /// With this the compilation ends in an [`ErrorKind::Internal`] error, or in [`ErrorKind::Limit`] if
    /// the checker gives up.
    pub fn verify(self, verify: bool) -> Options {
        Options { verify, ..self }
    }

    /// Takes a region's context, schedules, accesses and arrays from the text of a JSCoP file.
    ///
    /// Like each step below, it is checked when a function is compiled, and a refusal is an error.
    #[cfg(feature = "formats")]
    pub fn jscop(mut self, text: impl AsRef<str>) -> Options {
        self.steps.push(Step::Jscop(text.as_ref().into()));
        self
    }

    /// Takes a region's order from a schedule tree in isl's YAML form, with any plans and layouts
    /// in its marks. The text may hold a tree for each region, as
    /// [`Stage::Schedule`](crate::Stage::Schedule) prints them.
    pub fn schedule(mut self, text: impl AsRef<str>) -> Options {
        let trees = crate::exchange::documents(text.as_ref());
        self.steps.extend(trees.into_iter().map(|tree| Step::Tree(tree.into())));
        self
    }

    /// Applies a transformation to that region, after the steps given so far.
    pub fn transform(mut self, transformation: Transformation) -> Options {
        self.steps.push(Step::Named(transformation));
        self
    }

    /// Which region the steps and [`Stage::Jscop`](crate::Stage::Jscop) concern, counted from 0 in
    /// the order of the source. The default is that of [`Model::new`].
    pub fn region(self, region: usize) -> Options {
        let region = Some(region);
        Options { region, ..self }
    }

    /// Takes the region and the steps of a model, in place of any given so far.
    pub fn transformed_as(self, model: &Model) -> Options {
        let steps = model.steps().to_vec();
        Options { steps, ..self }.region(model.region())
    }

    pub(crate) fn unless_cancelled(&self) -> Result<(), Error> {
        match self.allowance.is_cancelled() {
            true => Err(Error::new(ErrorKind::Cancelled, "the compilation was cancelled")),
            false => Ok(()),
        }
    }

    pub(super) fn machine(&self) -> Result<Machine, Error> {
        if self.threads > MOST_THREADS {
            let message = format!("{} threads are more than {MOST_THREADS}", self.threads);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(self.host.unwrap_or_else(|| machine(self.max_vector_bits, self.threads)))
    }

    /// The estimates, by the variables of `function`.
    pub(super) fn estimates(&self, function: &Function) -> Result<BTreeMap<VarId, i64>, Error> {
        let resolve = |(name, &value): (&String, &i64)| {
            let var = function.arguments.iter().find_map(|formal| match *formal {
                Formal::Scalar(var) if function.var(var).name == *name => Some(var),
                _ => None,
            });
            let message = || format!("`{}` has no scalar argument `{name}`", function.name);
            let var = var.ok_or_else(|| Error::new(ErrorKind::Malformed, message()))?;
            Ok((var, value))
        };
        self.estimates.iter().map(resolve).collect()
    }
}

#[cfg(feature = "jit")]
use crate::backend::cpu::host_machine as machine;

/// Without a back end there is no host to ask, so plan for a common desktop processor.
#[cfg(not(feature = "jit"))]
fn machine(max_vector_bits: u16, threads: usize) -> Machine {
    let threads = match threads {
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        _ => threads,
    };
    Machine { threads, ..Machine::with_vectors(256).narrowed(max_vector_bits) }
}
