//! What polylift is compared with: gcc, clang, Polly and OpenBLAS, as far as they are installed.

use std::fs;
use std::process::Command;

use polylift::ir::{Buffer, FloatMode};

use crate::cache::Cache;
use crate::catalog::{Sizes, Source};
use crate::compiler::{self, Build, Compiler};
use crate::timing::{self, Timing};

/// Processor seconds. Polly's path for matrix products takes over a minute on some kernels.
const COMPILE_LIMIT: u32 = 150;
const BASELINE_LIMIT: u32 = 5;

/// Seconds that a run may take beyond twice the fastest so far, for cold pages and threads.
const GRACE: f64 = 0.5;
/// The same where the first run touches whole images on the stack.
const PIPELINE_GRACE: f64 = 3.0;

const OPENBLAS_KERNELS: [&str; 7] = ["gemm", "syrk", "syr2k", "symm", "trmm", "cholesky", "lu"];

/// Which of the peers' run times are measured now.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    All,
    Missing,
    Nothing,
}

pub struct Peers {
    pub cache: Cache,
    measure: Measure,
    float: FloatMode,
    threads: usize,
    compilers: Vec<Compiler>,
    /// Gives the results that `strict` must equal.
    reference: Option<Compiler>,
    /// Gives the compile times.
    baseline: Option<Compiler>,
}

/// One kernel at one size.
pub struct Case<'a> {
    pub source: &'a Source,
    pub sizes: Sizes,
    pub inputs: Vec<Buffer>,
}

impl Case<'_> {
    pub fn new<'a>(source: &'a Source, size: &str) -> Case<'a> {
        let sizes = source.sizes(size);
        Case { source, inputs: source.inputs(&sizes), sizes }
    }
}

/// What the loops compute when nothing reorders them, and how long that takes.
pub struct Reference {
    pub seconds: f64,
    pub results: Vec<Buffer>,
}

impl Peers {
    pub fn find(
        cache: Cache,
        measure: Measure,
        float: FloatMode,
        threads: usize,
        vector_bits: Option<u16>,
    ) -> Peers {
        let optimize = match float {
            FloatMode::Strict => "-O3 -march=native -ffp-contract=off",
            _ => "-O3 -march=native -ffast-math",
        };
        let width = vector_bits.map(|bits| format!(" -mprefer-vector-width={}", bits.max(128)));
        let optimize = optimize.to_owned() + &width.unwrap_or_default();
        let clang = format!("clang-19 {optimize}");
        let polly = format!(
            "{clang} -mllvm -polly -mllvm -polly-parallel -mllvm -polly-vectorizer=stripmine"
        );
        // The one most often fastest comes first, so that the others are stopped sooner.
        let commands = [
            ("Polly early", format!("{polly} -mllvm -polly-position=early")),
            ("Polly", polly),
            ("gcc", format!("gcc {optimize}")),
            ("clang", clang),
        ];
        let find =
            |name, command, limit| cfg!(unix).then(|| Compiler::find(name, command, limit))?;
        let baseline = "clang-19 -O3 -march=native -ffast-math -mllvm -polly";
        Peers {
            cache,
            measure,
            float,
            threads,
            compilers: commands
                .into_iter()
                .filter_map(|(name, command)| find(name, command, COMPILE_LIMIT))
                .collect(),
            reference: find("gcc -O1", "gcc -O1 -ffp-contract=off".into(), COMPILE_LIMIT),
            baseline: find("clang and Polly", baseline.into(), BASELINE_LIMIT),
        }
    }

    pub fn leave_out_polly(&mut self) {
        self.compilers.retain(|peer| !peer.name.starts_with("Polly"));
        self.baseline = None;
    }

    /// The installed compilers, in the order of `times`.
    pub fn names(&self) -> Vec<&'static str> {
        self.compilers.iter().map(|peer| peer.name).collect()
    }

    /// Does the work that needs no quiet machine.
    pub fn prepare(&self, case: &Case) {
        self.reference(case);
        self.compile_baseline(case.source);
        for peer in &self.compilers {
            // `times` reports a failure.
            let _ = peer.executable(&self.cache, case.source);
        }
    }

    pub fn reference(&self, case: &Case) -> Option<Reference> {
        let (gcc, source) = (self.reference.as_ref()?, case.source);
        let key = (gcc.key(&source.text), &case.sizes);
        let path = self.cache.path(&source.name, key, "result");
        let printed = fs::read(&path).ok().or_else(|| {
            let executable = gcc.executable(&self.cache, source).ok()?;
            crate::progress(format_args!("{}: running {}", source.name, gcc.name));
            let printed =
                compiler::run(Command::new(executable), source, &case.inputs, 1, 3600.0, 1).ok()?;
            self.cache.write(&path, &printed);
            Some(printed)
        })?;
        let (seconds, results) = compiler::decode(&printed, source, &case.inputs);
        Some(Reference { seconds, results })
    }

    /// The seconds that clang with Polly takes to compile the kernel, less clang's start-up.
    pub fn compile_baseline(&self, source: &Source) -> Option<f64> {
        let clang = self.baseline.as_ref()?;
        let once = |name, text: &str| match match self.measure {
            Measure::Nothing => clang.built(&self.cache, name, text)?,
            _ => clang.build(&self.cache, name, text),
        } {
            Build::Done(seconds) | Build::Stopped(seconds) => Some(seconds),
            Build::Failed => None,
        };
        // A quick compile is repeated, as polylift's is. The blank lines keep the cache from answering.
        let seconds = |name, text: &str| {
            let first = once(name, text)?;
            let repeats = if first < 1.0 { 3 } else { 0 };
            let again =
                (1..=repeats).filter_map(|k| once(name, &format!("{text}{}", "\n".repeat(k))));
            Some(again.fold(first, f64::min))
        };
        let text = compiler::with_restrict(source);
        // The start-up is timed beside each kernel, since a machine's speed drifts.
        let start_up = format!("{}-start-up", source.name);
        Some(seconds(&source.name, &text)? - seconds(&start_up, "")?)
    }

    /// The cached time, or a new one, as `measure` says.
    fn cached(
        &self,
        case: &Case,
        peer: impl std::hash::Hash,
        measure: impl FnOnce() -> Option<Timing>,
    ) -> Option<Timing> {
        let key = (peer, &case.sizes, self.threads);
        let path = self.cache.path(&case.source.name, key, "time");
        match (self.measure, self.cache.load(&path)) {
            (Measure::Nothing, cached) | (Measure::Missing, cached @ Some(_)) => cached,
            _ => Some(self.cache.store(&path, measure()?)),
        }
    }

    /// A time for each compiler. One that takes twice as long as the fastest so far is stopped.
    pub fn times(&self, case: &Case, reference: &Reference) -> Vec<Option<Timing>> {
        let mut fastest = reference.seconds;
        let grace = match case.source.set.as_str() {
            "pipelines" => PIPELINE_GRACE,
            _ => GRACE,
        };
        let time = |peer: &Compiler| {
            let limit = 2.0 * fastest + grace;
            let measure = || Some(self.time(peer, case, reference, limit).unwrap_or_else(|t| t));
            let timing = self.cached(case, peer.key(&case.source.text), measure)?;
            fastest = fastest.min(timing.seconds().unwrap_or(fastest));
            Some(timing)
        };
        self.compilers.iter().map(time).collect()
    }

    fn time(
        &self,
        peer: &Compiler,
        case: &Case,
        reference: &Reference,
        limit: f64,
    ) -> Result<Timing, Timing> {
        let (source, inputs) = (case.source, &case.inputs);
        let executable = peer.executable(&self.cache, source)?;
        crate::progress(format_args!("{}: running {}", source.name, peer.name));
        let runs = timing::MOST_RUNS;
        let printed =
            compiler::run(Command::new(executable), source, inputs, self.threads, limit, runs)?;
        let (seconds, results) = compiler::decode(&printed, source, inputs);
        let exact = self.float == FloatMode::Strict;
        match source.compare(&results, &reference.results, exact) {
            Ok(()) => Ok(Timing::Seconds(seconds)),
            Err(difference) => {
                let (kernel, peer) = (&source.name, peer.name);
                crate::complain(format_args!("{kernel}: {peer} is wrong: {difference}"));
                Err(Timing::Failed("wrong".into()))
            }
        }
    }

    /// OpenBLAS's time through SciPy, if it has this kernel.
    pub fn openblas(&self, case: &Case) -> Option<f64> {
        let name = case.source.name.as_str();
        if !OPENBLAS_KERNELS.contains(&name) {
            return None;
        }
        let script = include_str!("openblas.py");
        let measure = || {
            crate::progress(format_args!("{name}: running OpenBLAS"));
            let output = Command::new("python3")
                .args(["-c", script, name])
                .args(case.sizes.iter().map(|(name, n)| format!("{name}={n}")))
                .env("OPENBLAS_NUM_THREADS", self.threads.to_string())
                .env_remove("OPENBLAS_CORETYPE")
                .env_remove("OPENBLAS_L2_SIZE")
                .output()
                .ok()?;
            let seconds = String::from_utf8_lossy(&output.stdout).trim().parse();
            seconds.ok().map(Timing::Seconds)
        };
        self.cached(case, script, measure)?.seconds()
    }
}
