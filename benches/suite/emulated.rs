//! `--aarch64`: objects beside gcc's code in an emulator, by the instructions that they execute.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use polylift::frontend::c;
use polylift::ir::Buffer;
use polylift::{Cpu, FloatMode, Object};
use rayon::prelude::*;

use crate::Bench;
use crate::catalog::Source;
use crate::compiler::{self, HARNESS};
use crate::peers::Case;
use crate::table::{figure, geometric_mean};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const GCC: &str = "aarch64-linux-gnu-gcc";
const QEMU: &str = "qemu-aarch64";

struct Emulator<'a> {
    bench: &'a Bench,
    plugin: PathBuf,
}

fn succeed(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into()),
    }
}

fn build_plugin(folder: &Path) -> Result<PathBuf> {
    let version = String::from_utf8(succeed(Command::new(QEMU).arg("--version"))?)?;
    let major: u32 = version
        .split([' ', '.'])
        .find_map(|word| word.parse().ok())
        .ok_or("qemu has no version")?;
    fs::write(folder.join("count.c"), include_str!("count.c"))?;
    let api = format!("-DAPI_VERSION={}", if major < 9 { 1 } else { 2 });
    succeed(
        Command::new("gcc")
            .args(["-O2", "-shared", "-fPIC", &api, "count.c", "-o", "count.so"])
            .current_dir(folder),
    )?;
    Ok(folder.join("count.so"))
}

impl Emulator<'_> {
    /// The instructions of one call and what the harness prints, for a file with this `name`.
    fn run(
        &self,
        case: &Case,
        (name, contents): (&str, &[u8]),
        flags: &str,
    ) -> Result<(u64, Vec<u8>)> {
        let folder = tempfile::tempdir()?;
        let marked = compiler::caller(case.source).replace("call_kernel", "unmarked")
            + "void call_kernel(void **a) { getppid(); unmarked(a); getppid(); }";
        fs::write(folder.path().join("main.c"), format!("{HARNESS}{marked}"))?;
        fs::write(folder.path().join(name), contents)?;
        let mut gcc = Command::new(GCC);
        gcc.args(flags.split(' ')).args(["-fsigned-char", "-static", "main.c", name, "-lm"]);
        succeed(gcc.current_dir(&folder))?;
        let mut qemu = Command::new(QEMU);
        qemu.arg("-plugin").arg(&self.plugin).arg("./a.out").current_dir(&folder);
        let printed = compiler::run(qemu, case.source, &case.inputs, 1, 600.0, 1)
            .map_err(|_| "it crashed")?;
        Ok((fs::read_to_string(folder.path().join("count"))?.parse()?, printed))
    }

    fn by_gcc(&self, case: &Case, flags: &str) -> Result<(u64, Vec<Buffer>)> {
        let (cache, text) = (&self.bench.peers.cache, compiler::with_restrict(case.source));
        let path =
            cache.path(&case.source.name, (GCC, flags, &case.source.text, &case.sizes), "count");
        if !path.exists() {
            let (count, printed) = self.run(case, ("kernel.c", text.as_bytes()), flags)?;
            cache.write(&path, &[&printed[..], &count.to_le_bytes()].concat());
        }
        let stored = fs::read(path)?;
        let (printed, count) = stored.split_last_chunk().ok_or("the cache is damaged")?;
        Ok((u64::from_le_bytes(*count), compiler::decode(printed, case.source, &case.inputs).1))
    }

    /// polylift's instructions and gcc's, if the results agree. None if gcc fails at `-O3`; the
    /// result is then held against that of `-O1`.
    fn counts(&self, source: &Source) -> Result<Option<[u64; 2]>> {
        let size = &self.bench.arguments.size;
        // An emulator is too slow for the large size of a set that has a medium one.
        let is_long = size == "large" && source.header("medium").next().is_some();
        let case = Case::new(source, if is_long { "medium" } else { size });
        let is_strict = self.bench.float == FloatMode::Strict;
        let flags = if is_strict { "-O3 -ffp-contract=off" } else { "-O3 -ffast-math" };
        let (theirs, expected) = match self.by_gcc(&case, flags) {
            Ok((count, expected)) => (Some(count), expected),
            Err(_) => (None, self.by_gcc(&case, "-O1 -ffp-contract=off")?.1),
        };

        let options = source
            .estimates(&case.sizes)
            .fold(self.bench.options.clone(), |options, (name, size)| options.estimate(name, size));
        let mut object = Object::new(Cpu::Aarch64, &options.threads(1))?;
        object.add(&c::parse(&compiler::with_restrict(source), None)?)?;
        let (ours, printed) = self.run(&case, ("kernel.o", &object.finish()?), "-O0")?;
        source.compare(
            &compiler::decode(&printed, source, &case.inputs).1,
            &expected,
            is_strict,
        )?;
        Ok(theirs.map(|theirs| [ours, theirs]))
    }
}

pub fn main(sets: &[Vec<Source>], bench: &Bench) -> Result<ExitCode> {
    let folder = tempfile::tempdir()?;
    let emulator = Emulator { bench, plugin: build_plugin(folder.path())? };
    let (mut all, mut status) = (Vec::new(), ExitCode::SUCCESS);
    let print = |name: &str, cells: [String; 3]| {
        println!("| {name:20} |{}", cells.map(|cell| format!(" {cell:>11} |")).concat())
    };
    let print_mean = |name, ratios: &[f64]| {
        let mean = geometric_mean(ratios.iter().copied()).map_or(String::new(), figure);
        print(name, [String::new(), String::new(), mean]);
    };
    for set in sets.iter().filter(|set| !set.is_empty()) {
        print(&set[0].set, ["polylift", "gcc", "over gcc"].map(String::from));
        print(&"-".repeat(20), ["----------:"; 3].map(String::from));
        let (first, counts) =
            (all.len(), Vec::from_par_iter(set.par_iter().map(|source| emulator.counts(source))));
        for (source, counts) in set.iter().zip(counts) {
            match counts {
                Ok(None) => print(&source.name, ["", "error", ""].map(String::from)),
                Ok(Some([ours, theirs])) => {
                    all.push(ours as f64 / theirs as f64);
                    print(
                        &source.name,
                        [ours.to_string(), theirs.to_string(), figure(all[all.len() - 1])],
                    );
                }
                Err(cause) => {
                    eprintln!("{}: failed: {cause}", source.name);
                    status = ExitCode::FAILURE;
                }
            }
        }
        print_mean("geometric mean", &all[first..]);
        println!();
    }
    print_mean("all kernels", &all);
    Ok(status)
}
