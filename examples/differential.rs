//! Compares optimised code with its oracles on random functions, under random options.
//!
//!     cargo run --release --example differential -- --first 0 --count 25000
//!
//! The seeds take turns: a function over the whole subset of C, on which gcc and the interpreter must
//! agree too; an affine nest; an everyday loop. Every compilation is verified. A fault is printed
//! with its seed, and `--reduce SEED` cuts that function down.

#[path = "../tests/it/optimiser/random.rs"]
mod affine;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/it/optimiser/nests.rs"]
mod nests;
#[path = "../tests/it/random_c/mod.rs"]
mod random_c;
#[path = "../tests/it/optimiser/updates.rs"]
mod updates;

use std::error::Error;
use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, ExitCode};

use clap::{Parser, ValueEnum};
use polylift::ir::{Type, Value};
use random_c::compare::{Input, Passed, Run};
use random_c::trial::{Fault, FaultKind, Trial};
use random_c::{PRELUDE, Program, c_type, generate};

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
        reduce(trial(seed), arguments.interpret);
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
        if !arguments.no_gcc {
            against_gcc(batch, &mut report)?;
        }
        for &seed in batch {
            if arguments.verbose {
                eprintln!("seed {seed}");
            }
            match check(&trial(seed), arguments.interpret) {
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

fn check(trial: &Trial, interprets: bool) -> Result<bool, Fault> {
    let escaped = || Fault { kind: FaultKind::WrongResult, message: "a panic escapes".into() };
    catch_unwind(AssertUnwindSafe(|| trial.check(interprets))).unwrap_or_else(|_| Err(escaped()))
}

/// Reports each function of C on which the interpreter and gcc differ.
fn against_gcc(seeds: &[u64], report: &mut impl FnMut(u64, Fault)) -> Result<(), Box<dyn Error>> {
    let seeds = seeds.iter().filter(|&&seed| Generator::of(seed) == Generator::C);
    let programs: Vec<(u64, Program)> = seeds.map(|&seed| (seed, generate(seed))).collect();
    let by_gcc = run_gcc(&programs)?;
    for ((seed, program), by_gcc) in programs.into_iter().zip(by_gcc) {
        let trial = program.into_trial(seed);
        // `check` reports a refusal.
        let Ok(function) = trial.function() else { continue };
        let differs = |(round, (input, by_gcc)): (usize, (&Input, &Run))| {
            let run = input.run(|arguments| function.interpret(arguments));
            let difference = run.agrees_with(by_gcc).err()?;
            Some(format!("against gcc, on input {round}, the interpreter {difference}"))
        };
        if let Some(message) = trial.inputs.iter().zip(&by_gcc).enumerate().find_map(differs) {
            report(seed, Fault { kind: FaultKind::WrongResult, message });
        }
    }
    Ok(())
}

/// Drops lines, and blocks of them, while the trial still has a fault of the same kind.
fn reduce(mut trial: Trial, interprets: bool) {
    let Err(mut fault) = check(&trial, interprets) else {
        return println!("{trial}// no fault");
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
        if let Some(still) = check(&trial, interprets).err().filter(|f| f.kind == fault.kind) {
            lines.drain(start..=start + last);
            fault = still;
        }
    }
    trial.source = lines.concat();
    println!("{trial}// {:?}: {}", fault.kind, fault.message);
}

/// C that calls the function on `input`. Each number crosses as eight bytes: a `double` or a `long`.
fn call_in_c(
    seed: u64,
    returns: Option<Type>,
    input: &Input,
    data: &mut Vec<u8>,
) -> Result<String, std::fmt::Error> {
    let (mut before, mut after, mut arguments) = (String::new(), String::new(), Vec::new());
    for (position, passed) in input.0.iter().enumerate() {
        let (ty, values, argument) = match passed {
            Passed::Scalar(value) => (value.ty(), vec![*value], format!("*v{position}")),
            Passed::Array(buffer) => {
                (buffer.ty(), buffer.values().collect(), format!("(void *)v{position}"))
            }
            Passed::Pointers(buffer, starts) => {
                let each = starts.iter().map(|start| format!("v{position} + {start}, "));
                let table = format!("(void *)(void *[]){{{}0}}", String::from_iter(each));
                (buffer.ty(), buffer.values().collect(), table)
            }
            Passed::Alias { position, offset } => {
                arguments.push(format!("(void *)(v{position} + {offset})"));
                continue;
            }
        };
        write!(before, "{0} *v{position} = get_{0}({1}); ", c_type(ty), values.len())?;
        write!(after, "put_{}(v{position}, {}); free(v{position}); ", c_type(ty), values.len())?;
        data.extend(values.into_iter().flat_map(encode));
        arguments.push(argument);
    }
    let call = format!("f{seed}({})", arguments.join(", "));
    Ok(match returns.map(c_type) {
        Some(ty) => format!("{{ {before}{ty} result = {call}; {after}put_{ty}(&result, 1); }}\n"),
        None => format!("{{ {before}{call}; {after}}}\n"),
    })
}

fn encode(value: Value) -> [u8; 8] {
    value
        .as_float()
        .map_or_else(|| (value.as_integer().unwrap_or(0) as u64).to_ne_bytes(), f64::to_ne_bytes)
}

fn decode(ty: Type, bytes: [u8; 8]) -> Value {
    if ty.is_float() {
        Value::from(f64::from_ne_bytes(bytes))
    } else {
        Value::from(u64::from_ne_bytes(bytes))
    }
    .cast(ty)
}

/// Each program's run on each of its inputs.
fn run_gcc(programs: &[(u64, Program)]) -> Result<Vec<Vec<Run>>, Box<dyn Error>> {
    use Type::*;
    let mut source = format!("{PRELUDE}#include <stdio.h>\n");
    for ty in [I8, I16, I32, I64, U8, U16, U32, U64, F32, F64] {
        let (name, wide) = (c_type(ty), if ty.is_float() { "double" } else { "long" });
        writeln!(
            source,
            "static {name} *get_{name}(int count) {{ {name} *v = malloc(count * sizeof *v); {wide} x;"
        )?;
        writeln!(
            source,
            "  for (int i = 0; i < count && fread(&x, 8, 1, stdin); i++) v[i] = x; return v; }}"
        )?;
        writeln!(source, "static void put_{name}({name} *v, int count) {{")?;
        writeln!(
            source,
            "  for (int i = 0; i < count; i++) {{ {wide} x = v[i]; fwrite(&x, 8, 1, stdout); }} }}"
        )?;
    }
    let (mut main, mut data) = (String::new(), Vec::new());
    for (seed, program) in programs {
        source += &program.source;
        let calls: Result<String, _> = program
            .inputs
            .iter()
            .map(|input| call_in_c(*seed, returns(program), input, &mut data))
            .collect();
        writeln!(source, "static void call{seed}(void) {{\n{}}}", calls?)?;
        write!(main, "call{seed}(); ")?;
    }
    writeln!(source, "int main(void) {{ {main}}}")?;
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name);
    std::fs::write(path("batch.c"), source)?;
    std::fs::write(path("data"), data)?;
    // Without built-ins gcc calls the maths library, where it would fold to a better rounded value.
    let flags = [
        "-O0",
        "-ffp-contract=off",
        "-fsigned-char",
        "-fno-builtin",
        "-w",
        "batch.c",
        "-lm",
        "-o",
        "batch",
    ];
    output(Command::new("gcc").args(flags).current_dir(folder.path()))?;
    let written = output(Command::new(path("batch")).stdin(std::fs::File::open(path("data"))?))?;
    let mut words = written.as_chunks::<8>().0.iter();
    let mut next = |ty| decode(ty, words.next().copied().unwrap_or_default());
    let mut read = |program: &Program, input: &Input| {
        let mut after = input.clone();
        for passed in &mut after.0 {
            match passed {
                Passed::Scalar(value) => *value = next(value.ty()),
                Passed::Array(buffer) | Passed::Pointers(buffer, _) => {
                    (0..buffer.len()).for_each(|index| _ = buffer.set(index, next(buffer.ty())))
                }
                Passed::Alias { .. } => {}
            }
        }
        Run { result: Ok(returns(program).map(&mut next)), after, optimized: false }
    };
    Ok(programs
        .iter()
        .map(|(_, program)| program.inputs.iter().map(|input| read(program, input)).collect())
        .collect())
}

fn returns(program: &Program) -> Option<Type> {
    [Type::F64, Type::U64].into_iter().find(|ty| program.source.starts_with(c_type(*ty)))
}

fn output(command: &mut Command) -> Result<Vec<u8>, Box<dyn Error>> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!(
            "{command:?}: {}\n{}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    Ok(output.stdout)
}
