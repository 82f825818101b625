//! Compares optimised code with its oracles on random functions, under random options.
//!
//!     cargo run --release --example differential -- --first 0 --count 25000
//!
//! The seeds take turns: a function over the whole subset of C, on which gcc and the interpreter must
//! agree too; an affine nest; an everyday loop. Every compilation is verified. A fault is printed
//! with its seed, and `--reduce SEED` cuts that function down. `--objects` tries object files instead.

#[path = "../../tests/it/optimiser/random.rs"]
mod affine;
mod native;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/optimiser/nests.rs"]
mod nests;
#[path = "../../tests/it/random_c/mod.rs"]
mod random_c;
#[path = "../../tests/it/optimiser/updates.rs"]
mod updates;

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use native::{Batch, Callee};
use polylift::frontend::c::File;
use polylift::ir::RemarkKind;
use polylift::{Cpu, Object};
use random_c::compare::{Input, Run};
use random_c::trial::{Fault, FaultKind, Trial};
use random_c::{PRELUDE, generate};

/// Seeds between two lines of progress, and in one run of gcc.
const BATCH: usize = 400;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Generator {
    C,
    Nests,
    Everyday,
}

impl Generator {
    fn of(seed: u64) -> Generator {
        [Generator::C, Generator::Nests, Generator::Everyday][seed as usize % 3]
    }
}

#[derive(Parser)]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many seeds
    #[arg(long, default_value_t = 10_000)]
    count: u64,
    /// Skip the seeds of the other generators
    #[arg(long)]
    only: Option<Generator>,
    /// Leave gcc out
    #[arg(long)]
    no_gcc: bool,
    /// Build each function as an object file, and call it from C
    #[arg(long, conflicts_with_all = ["no_gcc", "interpret"])]
    objects: bool,
    /// Also interpret the optimised IR, which shows races and stray accesses
    #[arg(long)]
    interpret: bool,
    /// Name each seed before it runs, to find one that crashes
    #[arg(long)]
    verbose: bool,
    /// Print this seed's function, without the lines that its fault does not need
    #[arg(long)]
    reduce: Option<u64>,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Arguments::parse();
    if let Some(seed) = arguments.reduce {
        reduce(trial(seed), &arguments)?;
        return Ok(ExitCode::SUCCESS);
    }
    let seeds = (arguments.first..).take(arguments.count as usize);
    let is_wanted = |&seed: &u64| arguments.only.is_none_or(|only| only == Generator::of(seed));
    let seeds: Vec<u64> = seeds.filter(is_wanted).collect();
    let (mut done, mut transformed, mut faults) = (0, 0, Vec::new());
    for batch in seeds.chunks(BATCH) {
        let mut report = |seed: u64, Fault { kind, message }| {
            println!("seed {seed}: {kind:?}: {message}");
            faults.push(kind);
        };
        if !arguments.no_gcc && !arguments.objects {
            against_gcc(batch, &mut report)?;
        }
        let trials = batch.iter().map(|&seed| {
            if arguments.verbose {
                eprintln!("seed {seed}");
            }
            trial(seed)
        });
        for (&seed, verdict) in batch.iter().zip(check(trials, &arguments)?) {
            match verdict {
                Ok(ran) => transformed += u64::from(ran),
                Err(fault) => report(seed, fault),
            }
        }
        done += batch.len();
        let count = |kind| faults.iter().filter(|&&fault| fault == kind).count();
        println!(
            "{done} functions: {} wrong results, {} internal fallbacks, {} alarms, {} refusals; \
             {:.1}% transformed",
            count(FaultKind::WrongResult),
            count(FaultKind::InternalFallback),
            count(FaultKind::Alarm),
            count(FaultKind::Refusal),
            100.0 * transformed as f64 / done as f64,
        );
    }
    Ok(ExitCode::from(u8::from(!faults.is_empty())))
}

fn trial(seed: u64) -> Trial {
    match Generator::of(seed) {
        Generator::C => generate(seed).into_trial(seed),
        Generator::Everyday => random_c::everyday::everyday_trial(fastrand::Rng::with_seed(seed)),
        Generator::Nests => affine::nest_trial(fastrand::Rng::with_seed(seed)),
    }
}

/// Whether a trial ran transformed code, or its fault.
type Verdict = Result<bool, Fault>;

fn wrong(message: String) -> Fault {
    Fault { kind: FaultKind::WrongResult, message }
}

fn without_panic<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(wrong("a panic escapes".into())))
}

fn check(
    trials: impl Iterator<Item = Trial>,
    arguments: &Arguments,
) -> Result<Vec<Verdict>, Box<dyn Error>> {
    if !arguments.objects {
        return Ok(trials
            .map(|trial| without_panic(|| trial.check(arguments.interpret)))
            .collect());
    }
    let mut batch = Batch::new()?;
    let mut built = Vec::new();
    for (position, trial) in trials.enumerate() {
        built.push(match without_panic(|| build_object(&trial, format!("object{position}"))) {
            Ok((callee, bytes, has_changed)) => {
                batch.add_file(&format!("{position}.o"), bytes)?;
                Ok((batch.add_callee(callee)?, has_changed))
            }
            Err(fault) => Err(fault),
        });
    }
    batch.link()?;
    let judge = |(callee, has_changed)| batch.judge(callee).map(|()| has_changed).map_err(wrong);
    Ok(built.into_iter().map(|built| built.and_then(judge)).collect())
}

/// The function under another `name` with the calls that C defines, its object file, and whether it has vectors or threads.
fn build_object(trial: &Trial, name: String) -> Result<(Callee, Vec<u8>, bool), Fault> {
    let (function, setting) = (trial.function()?, &trial.setting);
    let mut object = Object::new(Cpu::Native, &setting.options(setting.candidate))?;
    let source = format!("#define {} {name}\n{}", trial.name, trial.source);
    let reports = object.add_file(&mut File::new("trial.c", &source), &[&name])?;
    let mut remarks = reports.iter().flat_map(|(_, report)| report.remarks());
    let has_changed = remarks
        .any(|remark| matches!(remark.kind(), RemarkKind::Vectorized | RemarkKind::Threaded));
    let calls = trial.inputs.iter().cloned().zip(trial.expected(&function)?);
    let callee = Callee {
        name,
        returns: function.signature().returns(),
        calls: calls.filter(|(_, expected)| expected.result.is_ok()).collect(),
        float: setting.float,
    };
    Ok((callee, object.finish()?, has_changed))
}

/// Reports each function of C on which the interpreter and gcc differ.
fn against_gcc(seeds: &[u64], report: &mut impl FnMut(u64, Fault)) -> Result<(), Box<dyn Error>> {
    let (mut batch, mut source, mut callees) = (Batch::new()?, PRELUDE.to_owned(), Vec::new());
    for &seed in seeds.iter().filter(|&&seed| Generator::of(seed) == Generator::C) {
        let program = generate(seed);
        let (text, inputs) = (program.source.clone(), program.inputs.clone());
        let trial = program.into_trial(seed);
        // `check` reports a refusal.
        let Ok(function) = trial.function() else { continue };
        if let [name, ..] = function.externals()[..] {
            report(
                seed,
                Fault {
                    kind: FaultKind::Refusal,
                    message: format!("`{name}` is left to the C library"),
                },
            );
            continue;
        }
        let interpreted = |input: Input| -> (Input, Run) {
            let run = input.run(|arguments| function.interpret(arguments));
            (input, run)
        };
        source += &text;
        let callee = Callee {
            name: trial.name.clone(),
            returns: function.signature().returns(),
            calls: inputs.into_iter().map(interpreted).collect(),
            float: polylift::FloatMode::Strict,
        };
        callees.push((seed, batch.add_callee(callee)?));
    }
    batch.add_file("functions.c", source)?;
    batch.link()?;
    for (seed, callee) in callees {
        if let Err(difference) = batch.judge(callee) {
            report(seed, wrong(format!("against the interpreter, gcc's code {difference}")));
        }
    }
    Ok(())
}

/// Drops lines, and blocks of them, while the trial still has a fault of the same kind.
fn reduce(mut trial: Trial, arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let fault_of = |trial: &Trial| {
        check([trial.clone()].into_iter(), arguments).map(|mut verdicts| verdicts.remove(0).err())
    };
    let Some(mut fault) = fault_of(&trial)? else {
        println!("{trial}// no fault");
        return Ok(());
    };
    let mut lines: Vec<String> = trial.source.lines().map(|line| format!("{line}\n")).collect();
    for start in (0..lines.len()).rev() {
        let mut open = 0;
        let closes = |line: &String| {
            open += line.matches('{').count() as isize - line.matches('}').count() as isize;
            open == 0
        };
        let Some(last) = lines[start..].iter().position(closes) else { continue };
        trial.source = [&lines[..start], &lines[start + last + 1..]].concat().concat();
        if let Some(still) = fault_of(&trial)?.filter(|own| own.kind == fault.kind) {
            lines.drain(start..=start + last);
            fault = still;
        }
    }
    trial.source = lines.concat();
    println!("{trial}// {:?}: {}", fault.kind, fault.message);
    Ok(())
}
