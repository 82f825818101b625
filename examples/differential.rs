//! Compares gcc, the interpreter and optimised code on random C functions.
//!
//!     cargo run --release --example differential -- --count 10000
//!
//! A difference is printed with its seed, and `--reduce SEED` cuts that function down.

#[path = "../tests/it/random_c/mod.rs"]
mod random_c;

use std::error::Error;
use std::fmt::Write;
use std::process::{Command, ExitCode};

use clap::Parser;
use polylift::Options;
use polylift::frontend::c::parse;
use polylift::ir::{FloatMode, Function, Type, Value};
use random_c::compare::{Input, Passed, Run, check, check_machine_code};
use random_c::{PRELUDE, Program, c_type, generate};

/// Functions in one run of gcc.
const BATCH: usize = 200;

#[derive(Parser)]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many functions
    #[arg(long, default_value_t = 10_000)]
    count: u64,
    /// Leave gcc out
    #[arg(long)]
    no_gcc: bool,
    /// Also have the legality checker judge each schedule, and interpret the optimised IR
    #[arg(long)]
    verify: bool,
    /// Name each seed before it runs, to find one that crashes
    #[arg(long)]
    verbose: bool,
    /// Print this seed's function, without the lines that its difference does not need
    #[arg(long)]
    reduce: Option<u64>,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Arguments::parse();
    if let Some(seed) = arguments.reduce {
        reduce(seed, arguments.verify);
        return Ok(ExitCode::SUCCESS);
    }
    let seeds: Vec<u64> = (arguments.first..).take(arguments.count as usize).collect();
    let (mut done, mut transformed, mut differences) = (0, 0, 0);
    for batch in seeds.chunks(BATCH) {
        let programs: Vec<(u64, Program)> =
            batch.iter().map(|&seed| (seed, generate(seed))).collect();
        let mut by_gcc =
            if arguments.no_gcc { Vec::new() } else { run_gcc(&programs)? }.into_iter();
        for (seed, program) in &programs {
            if arguments.verbose {
                eprintln!("seed {seed}");
            }
            match compare(*seed, program, &by_gcc.next().unwrap_or_default(), arguments.verify) {
                Ok(ran) => transformed += u64::from(ran),
                Err(difference) => {
                    differences += 1;
                    println!("seed {seed}: {difference}");
                }
            }
        }
        done += batch.len();
        let share = 100.0 * transformed as f64 / done as f64;
        println!("{done} functions, {differences} differences, {share:.1}% transformed");
    }
    Ok(ExitCode::from(u8::from(differences > 0)))
}

fn translate(seed: u64, program: &Program) -> Result<Function, String> {
    parse(&format!("{PRELUDE}{}", program.source), Some(&format!("f{seed}")))
        .map_err(|error| format!("is refused: {error}"))
}

/// The seed picks the vector width and the threads.
fn options(seed: u64, program: &Program) -> Options {
    let float = if program.uses_floats || seed.is_multiple_of(5) {
        FloatMode::Strict
    } else {
        FloatMode::Relaxed
    };
    let bits = [512, 256, 128, 512, 256, 512, 0][seed as usize % 7];
    Options::new().float(float).max_vector_bits(bits).threads([1, 2, 5][seed as usize % 3])
}

fn compare(seed: u64, program: &Program, by_gcc: &[Run], verify: bool) -> Result<bool, String> {
    let function = translate(seed, program)?;
    let inputs = program.inputs.iter().chain(&program.short_input);
    let expected: Vec<_> =
        inputs.map(|input| (input, input.run(|arguments| function.interpret(arguments)))).collect();
    for (round, ((_, interpreted), by_gcc)) in expected.iter().zip(by_gcc).enumerate() {
        interpreted.agrees_with(by_gcc).map_err(|difference| {
            format!("against gcc, on input {round}, the interpreter {difference}")
        })?;
    }
    let check = if verify { check } else { check_machine_code };
    let checked =
        std::panic::AssertUnwindSafe(|| check(&function, &options(seed, program), &expected));
    std::panic::catch_unwind(checked).unwrap_or_else(|_| Err("panics".into()))
}

/// Drops lines, and blocks of them, while the optimised code still differs in the same way.
fn reduce(seed: u64, verify: bool) {
    let mut program = generate(seed);
    let failure = |program: &Program| compare(seed, program, &[], verify).err();
    let kind = |difference: &str| difference.chars().take(10).collect::<String>();
    let Some(mut difference) = failure(&program) else {
        return println!("{}optimised code equals the interpreter", program.source);
    };
    let mut lines: Vec<String> = program.source.lines().map(|line| format!("{line}\n")).collect();
    for start in (1..lines.len() - 1).rev() {
        let indent = |line: &String| line.len() - line.trim_start().len();
        let inside = lines[start + 1..]
            .iter()
            .take_while(|line| indent(line) > indent(&lines[start]))
            .count();
        let end = start + if lines[start].ends_with("{\n") { inside + 2 } else { 1 };
        program.source = [&lines[..start], &lines[end..]].concat().concat();
        if let Some(still) = failure(&program).filter(|still| kind(still) == kind(&difference)) {
            lines.drain(start..end);
            difference = still;
        }
    }
    println!("{PRELUDE}{}// {difference}\n// {:?}", lines.concat(), options(seed, &program));
    for (round, input) in program.inputs.iter().chain(&program.short_input).enumerate() {
        let describe = |passed: &Passed| match passed {
            Passed::Scalar(value) => value.to_string(),
            Passed::Array(buffer) => format!("{}[{}]", buffer.ty(), buffer.len()),
            Passed::Alias { position, offset } => format!("argument {position} + {offset}"),
        };
        println!(
            "// input {round}: {}",
            input.0.iter().map(describe).collect::<Vec<_>>().join(", ")
        );
    }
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
                Passed::Array(buffer) => {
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
