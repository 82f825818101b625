//! Times polylift beside the C compilers that are installed: `cargo bench -- --help`.

mod cache;
#[macro_use]
mod catalog;
mod chart;
mod choices;
mod compiler;
mod emulated;
#[cfg(feature = "gpu")]
mod gpu;
mod lifted;
mod linked;
mod memory;
mod ours;
mod peers;
mod table;
mod timing;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fmt, fs, thread};

use clap::{Parser, ValueEnum};
use polylift::{FloatMode, Options};

use cache::Cache;
use catalog::Source;
use ours::Compiled;
use peers::{Case, Measure, Peers};
use table::{Row, Table};
use timing::Timing;

/// Times polylift beside gcc, clang, Polly and OpenBLAS, and checks every result.
#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Arguments {
    /// Only these kernels
    kernels: Vec<String>,
    /// Only these sets [default: all, or the first that has each named kernel]
    #[arg(long, value_delimiter = ',', value_parser = SETS)]
    set: Vec<String>,
    /// The kernels in this folder, in place of the sets
    #[arg(long, value_name = "DIR", conflicts_with = "set")]
    folder: Option<PathBuf>,
    /// Compare the GPU's tuned and plain mappings with the CPU, in place of the peers
    #[cfg(feature = "gpu")]
    #[arg(long, conflicts_with_all = ["versus", "reuse", "alone", "prepare", "markdown", "chart"])]
    gpu: bool,
    /// The most time that `--gpu` takes; a kernel that needs much more than its share is stopped
    #[cfg(feature = "gpu")]
    #[arg(long, default_value_t = 540, requires = "gpu")]
    seconds: u32,
    /// `--gpu` passes this to the process that runs one kernel
    #[cfg(feature = "gpu")]
    #[arg(long, hide = true)]
    gpu_trial: Option<usize>,
    /// Count the instructions of objects for aarch64 in an emulator, beside gcc's, on one thread
    #[arg(long, conflicts_with_all = ["versus", "reuse", "alone", "prepare", "markdown", "chart"])]
    aarch64: bool,
    /// Judge the optimiser's choices, in place of the peers
    #[arg(long, value_enum, conflicts_with_all = ["versus", "reuse", "alone", "prepare", "markdown", "chart"])]
    choices: Option<choices::Question>,
    /// Leave out Polly, which takes minutes to compile some kernels
    #[arg(long)]
    no_polly: bool,
    #[arg(long, default_value = "large", value_parser = ["mini", "small", "medium", "large"])]
    size: String,
    #[arg(long, default_value = "relaxed", value_parser = ["strict", "relaxed"])]
    float: String,
    /// For polylift and the peers alike [default: one on each core]
    #[arg(long)]
    threads: Option<usize>,
    /// The widest vectors that polylift may use, and that the peers are told to prefer
    #[arg(long)]
    vector_bits: Option<u16>,
    /// Forbid polylift to compute a value twice
    #[arg(long)]
    no_recompute: bool,
    /// Also time polylift in these ways
    #[arg(long, value_enum, value_delimiter = ',')]
    versus: Vec<Variant>,
    /// The most runs of one kernel by polylift; the fastest counts
    #[arg(long, default_value_t = timing::MOST_RUNS, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Take the peers' times from the cache, and measure only those that it lacks
    #[arg(long)]
    reuse: bool,
    /// Run only polylift, on one count of threads, against what the cache holds
    #[arg(long, conflicts_with = "reuse")]
    alone: bool,
    /// Only build the peers and compute the reference results, which needs no quiet machine
    #[arg(long, conflicts_with_all = ["reuse", "alone"])]
    prepare: bool,
    /// Where the peers' builds, times and results are kept
    #[arg(long, value_name = "DIR", default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/bench-cache"))]
    cache: PathBuf,
    /// Also write the tables to this file
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Draw the speed-ups in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

const SETS: [&str; 14] = [
    "polybench",
    "apps",
    "pipelines",
    "flat",
    "everyday",
    "patterns",
    "fields",
    "fields-2",
    "fields-3",
    "fields-4",
    "fields-5",
    "fields-6",
    "fields-7",
    "fields-8",
];

/// Under `strict`, results are also checked on these counts of threads.
const THREAD_COUNTS: [usize; 3] = [1, 2, 5];

/// Another way for polylift to run a kernel.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Variant {
    /// The loops as written
    NoOpt,
    /// Without recomputation
    NoRecompute,
    /// For a kernel with flat pointers, the same one with arrays
    Arrays,
    /// Lowered to flat, bounds-checked Cranelift IR, and lifted again
    Clif,
    /// Built as an object file, and called from C
    Object,
    /// The same, with `restrict` on each array as the peers have it
    Restrict,
    /// Printed as C, and built with `gcc -O3 -fopenmp`
    C,
    /// The source, built in the same way
    Source,
}

struct Bench {
    arguments: Arguments,
    peers: Peers,
    options: Options,
    float: FloatMode,
    threads: usize,
}

fn main() -> io::Result<ExitCode> {
    if env::args().len() == 1 {
        eprintln!("`cargo test` skips the benchmark: run `cargo bench`");
        return Ok(ExitCode::SUCCESS);
    }
    let bench = Bench::new(Arguments::parse());
    let arguments = &bench.arguments;
    let sets = match select(arguments) {
        Ok(sets) => sets,
        Err(name) => {
            eprintln!("error: no chosen set has a kernel `{name}` of size {}", arguments.size);
            return Ok(ExitCode::from(2));
        }
    };
    #[cfg(feature = "gpu")]
    if arguments.gpu {
        return Ok(gpu::main(sets, arguments, &bench.options));
    }
    if arguments.aarch64 {
        return emulated::main(&sets, &bench).map_err(io::Error::other);
    }
    if let Some(question) = arguments.choices {
        return Ok(choices::main(question, &sets, arguments, &bench.options));
    }
    let tables: Vec<Table> = sets.iter().filter_map(|set| bench.table(set)).collect();
    progress(format_args!(""));
    if let Some(path) = &arguments.markdown {
        let texts: Vec<String> = tables.iter().map(Table::markdown).collect();
        fs::write(path, texts.join("\n"))?;
    }
    if let Some(path) = &arguments.chart {
        fs::write(path, chart::svg(&tables))?;
    }
    let failed = tables.iter().any(Table::has_failure);
    Ok(ExitCode::from(u8::from(failed)))
}

/// The chosen kernels, by set; or a name that matches none.
fn select(arguments: &Arguments) -> Result<Vec<Vec<Source>>, String> {
    let mut unseen = arguments.kernels.clone();
    let mut sets = Vec::new();
    let own = arguments.folder.as_ref().map(|path| path.canonicalize().expect("a folder"));
    for name in own.as_ref().and_then(|path| path.to_str()).map_or(SETS.to_vec(), |own| vec![own]) {
        let mut set = catalog::load_set(name);
        if !arguments.set.is_empty() && !arguments.set.iter().any(|chosen| chosen == name) {
            continue;
        }
        if own.is_none() {
            // Some sets have only the sizes `mini` and `large`.
            set.retain(|source| source.header(&arguments.size).next().is_some());
        }
        if !arguments.kernels.is_empty() {
            let wanted = if arguments.set.is_empty() { &unseen } else { &arguments.kernels };
            set.retain(|source| wanted.contains(&source.name));
        }
        unseen.retain(|name| set.iter().all(|source| source.name != *name));
        sets.push(set);
    }
    unseen.pop().map_or(Ok(sets), Err)
}

/// Shows what is going on, in a line that the next one replaces.
fn progress(message: fmt::Arguments) {
    if io::stderr().is_terminal() {
        eprint!("\r\x1b[K{message}");
    }
}

/// Gives a result's cause of failure its own line.
fn complain(message: fmt::Arguments) {
    progress(format_args!(""));
    eprintln!("{message}");
}

impl Bench {
    fn new(arguments: Arguments) -> Bench {
        let float = match arguments.float.as_str() {
            "strict" => FloatMode::Strict,
            _ => FloatMode::Relaxed,
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = arguments.threads.unwrap_or(cores).max(1);
        let measure = match (arguments.alone, arguments.reuse) {
            (true, _) => Measure::Nothing,
            (_, true) => Measure::Missing,
            _ => Measure::All,
        };
        let mut peers = Peers::find(
            Cache::open(&arguments.cache),
            measure,
            float,
            threads,
            arguments.vector_bits,
        );
        if arguments.no_polly {
            peers.leave_out_polly();
        }
        Bench {
            peers,
            options: Options::new()
                .float(float)
                .threads(threads)
                .max_vector_bits(arguments.vector_bits.unwrap_or(u16::MAX))
                .recompute(!arguments.no_recompute),
            arguments,
            float,
            threads,
        }
    }

    /// Runs one set, and prints its table row by row.
    fn table(&self, set: &[Source]) -> Option<Table> {
        let (name, arguments) = (&set.first()?.set, &self.arguments);
        let array_forms = catalog::load_set("polybench");
        // The peers get `restrict` arrays, so a flat kernel shares its array form's peers.
        let for_peers = |index: usize| match name.as_str() {
            "flat" => array_forms.iter().find(|twin| twin.name == set[index].name),
            _ => set.get(index),
        };
        if arguments.prepare {
            for source in (0..set.len()).filter_map(for_peers) {
                self.peers.prepare(&Case::new(source, &arguments.size));
            }
            return None;
        }
        let mut variants = arguments.versus.clone();
        variants.retain(|&variant| variant != Variant::Arrays || name == "flat");
        if self.peers.names().is_empty() && !variants.contains(&Variant::NoOpt) {
            variants.insert(0, Variant::NoOpt);
        }
        let title = format!(
            "{name}, {} size, {}, {} threads",
            arguments.size, arguments.float, self.threads
        );
        let label = |variant: &Variant| variant.to_possible_value().unwrap().get_name().to_owned();
        let mut table = Table::new(title, self.peers.names(), variants.iter().map(label).collect());
        print!("{}", table.head());
        for (index, source) in set.iter().enumerate() {
            let case = Case::new(for_peers(index)?, &arguments.size);
            let line = table.add(self.row(source, &case, &variants));
            progress(format_args!(""));
            print!("{line}");
        }
        println!("{}", table.foot());
        Some(table)
    }

    fn row(&self, source: &Source, case: &Case, variants: &[Variant]) -> Row {
        let reference = self.peers.reference(case);
        let reference = reference.unwrap_or_else(|| ours::reference(case));
        let peers = self.peers.times(case, &reference);
        progress(format_args!("{}: running polylift", source.name));
        let exact = self.float == FloatMode::Strict;
        let timing = |result: Result<f64, String>| match result {
            Ok(seconds) => Timing::Seconds(seconds),
            Err(cause) => {
                complain(format_args!("{}: polylift failed: {cause}", source.name));
                Timing::Failed("FAILED".into())
            }
        };
        let time = |compiled: &Result<Compiled, String>, runs| {
            let run = |c: &Compiled| c.time(case, &reference, exact, runs);
            timing(compiled.as_ref().map_err(String::clone).and_then(run))
        };
        let compile = |source, options: Options| Compiled::new(source, &case.sizes, options);
        let compiled = compile(source, self.options.clone());
        let mut ours = time(&compiled, self.arguments.runs);
        if exact && !self.arguments.alone {
            for threads in THREAD_COUNTS.into_iter().filter(|&count| count != self.threads) {
                let timing = time(&compile(source, self.options.clone().threads(threads)), 1);
                if timing.seconds().is_none() {
                    ours = timing;
                }
            }
        }
        let variant = |variant: &Variant| {
            let options = self.options.clone();
            let compiled = match variant {
                Variant::NoOpt => compile(source, options.optimize(false)),
                Variant::NoRecompute => compile(source, options.recompute(false)),
                Variant::Arrays => compile(case.source, options),
                Variant::Object | Variant::Restrict | Variant::C | Variant::Source => {
                    let linked = linked::time(*variant, (source, case), options, &reference, self);
                    return timing(linked.map_err(|error| error.to_string()));
                }
                Variant::Clif => {
                    let runs = self.arguments.runs;
                    return timing(ours::time_lifted(
                        source, case, options, &reference, exact, runs,
                    ));
                }
            };
            time(&compiled, self.arguments.runs)
        };
        Row {
            name: source.name.clone(),
            ours,
            peers,
            variants: variants.iter().map(variant).collect(),
            openblas: self.peers.openblas(case),
            compile: compiled.as_ref().ok().map(|compiled| compiled.cost),
            compile_baseline: self.peers.compile_baseline(case.source),
        }
    }
}
