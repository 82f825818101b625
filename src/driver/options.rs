//! What the caller may choose.

use std::collections::BTreeMap;

use super::{Error, ErrorKind};
use crate::ir::{FloatMode, Formal, Function, Machine, VarId};
use crate::transform::{Model, Step, Transformation};

/// More threads than any machine has cores.
const MOST_THREADS: usize = 1024;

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
    threads: usize,
    max_vector_bits: u16,
    pub(super) optimize: bool,
    estimates: BTreeMap<String, i64>,
    pub(super) budget: u64,
    pub(super) recompute: bool,
    pub(super) verify: bool,
    pub(super) steps: Vec<Step>,
    pub(super) region: Option<usize>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            float: FloatMode::Strict,
            threads: 0,
            max_vector_bits: 512,
            optimize: true,
            estimates: BTreeMap::new(),
            budget: 200_000_000,
            recompute: true,
            verify: false,
            steps: Vec::new(),
            region: None,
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

    /// With `false`, the loops compile as written.
    pub fn optimize(self, optimize: bool) -> Options {
        Options { optimize, ..self }
    }

    /// The likely value of an integer argument. The code stays right for every value.
    pub fn estimate(mut self, argument: impl Into<String>, value: i64) -> Options {
        self.estimates.insert(argument.into(), value);
        self
    }

    /// The set operations that one region of loops may take before it compiles as written.
    ///
    /// The count does not depend on the machine. The default is 200 million, or a few seconds.
    pub fn budget(self, operations: u64) -> Options {
        Options { budget: operations, ..self }
    }

    /// Whether values may be computed again instead of being stored. The default is `true`.
    pub fn recompute(self, recompute: bool) -> Options {
        Options { recompute, ..self }
    }

    /// Has the legality checker judge each schedule, and the verifier each rewritten function.
    ///
    /// This is slow, and off by default. What they find is an [`ErrorKind::Internal`] error.
    pub fn verify(self, verify: bool) -> Options {
        Options { verify, ..self }
    }

    /// Takes a region's context, schedules, accesses and arrays from the text of a JSCoP file.
    ///
    /// Like each step below, it is checked when a function is compiled, and a refusal is an error.
    pub fn jscop(mut self, text: impl AsRef<str>) -> Options {
        self.steps.push(Step::Import(text.as_ref().into()));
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

    pub(super) fn machine(&self) -> Result<Machine, Error> {
        if self.threads > MOST_THREADS {
            let message = format!("{} threads are more than {MOST_THREADS}", self.threads);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(machine(self.max_vector_bits, self.threads))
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
    Machine {
        vector_bits: max_vector_bits.min(256),
        vector_registers: 16,
        has_fma: true,
        threads: match threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            _ => threads,
        },
        l1: 32 << 10,
        l2: 512 << 10,
        l3: 16 << 20,
    }
}
