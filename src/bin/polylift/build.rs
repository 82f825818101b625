//! `polylift build`: a C file to an object file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use polylift::Object;

use crate::source::Source;
use crate::{Failure, program};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    program: program::Arguments,
    /// The processor that the code is for
    #[arg(long, value_enum, default_value_t = Cpu::Native)]
    cpu: Cpu,
    /// The object file to write; link it with -lm -fopenmp
    #[arg(short, value_name = "OUT.o")]
    output: PathBuf,
    /// Also write a header that declares what the object defines
    #[arg(long, value_name = "OUT.h")]
    header: Option<PathBuf>,
    /// Print what was done to each loop, which for C's pointers may be less than `explain` says
    #[arg(long)]
    explain: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Cpu {
    /// This machine's
    Native,
    /// With AVX2 and FMA
    #[value(name = "x86-64-v3")]
    V3,
    /// With AVX-512
    #[value(name = "x86-64-v4")]
    V4,
    /// With NEON
    Aarch64,
}

pub fn main(arguments: Arguments) -> Result<ExitCode, Failure> {
    let Arguments { program, output, header, .. } = &arguments;
    let mut source = Source::read(&program.file)?;
    if program.is_clif() || !program.is_on_cpu() {
        return Err(source.error(None, "`build` takes C source, and makes code for the CPU"));
    }
    let cpu = match arguments.cpu {
        Cpu::Native => polylift::Cpu::Native,
        Cpu::V3 => polylift::Cpu::X86_64V3,
        Cpu::V4 => polylift::Cpu::X86_64V4,
        Cpu::Aarch64 => polylift::Cpu::Aarch64,
    };
    let mut options = program.options()?;
    for (name, text) in &program.set {
        match (text.parse(), text.parse::<f64>()) {
            (Ok(value), _) => options = options.estimate(name, value),
            (_, Ok(_)) => {}
            _ => return Err(source.error(None, format!("--set {name}: `{text}` is not a number"))),
        }
    }
    let (mut object, mut file) = (Object::new(cpu, &options)?, program.c_file(&source));
    let result =
        object.add_file(&mut file, &Vec::from_iter(program.function.iter().map(String::as_str)));
    let inputs = Vec::from_iter(
        file.headers().chain([&*program.file]).filter_map(|path| path.canonicalize().ok()),
    );
    source.file = Some(file);
    let reports = result.map_err(|error| source.compile_error(error))?;
    for remark in reports.iter().flat_map(|own| own.1.remarks()).filter(|_| arguments.explain) {
        writeln!(io::stdout(), "{}\n", source.remark(remark))?;
    }
    let header = header.as_ref().map(|path| (path, object.header().into_bytes()));
    let outputs = Vec::from_iter([(output, object.finish()?)].into_iter().chain(header));
    if let Some((path, _)) = outputs
        .iter()
        .find(|(path, _)| path.canonicalize().is_ok_and(|path| inputs.contains(&path)))
    {
        return Err(format!("{} is the source or one of its headers", path.display()).into());
    } else if outputs.len() == 2
        && std::path::absolute(outputs[0].0)? == std::path::absolute(outputs[1].0)?
    {
        return Err("-o and --header name the same file".into());
    }
    // Nothing is replaced until all is complete.
    let failed =
        |path: &Path, error: io::Error| format!("cannot write {}: {error}", path.display());
    let aside = outputs
        .iter()
        .map(|(path, bytes)| write_aside(path, bytes).map_err(|error| failed(path, error)));
    for (file, (path, bytes)) in aside.collect::<Result<Vec<_>, _>>()?.into_iter().zip(&outputs) {
        let moved = file.map_or_else(
            || std::fs::write(path, bytes),
            |file| file.persist(path).map(drop).map_err(io::Error::from),
        );
        moved.map_err(|error| failed(path, error))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// There is no such file for what cannot be replaced, such as `/dev/null`.
fn write_aside(path: &Path, bytes: &[u8]) -> io::Result<Option<tempfile::NamedTempFile>> {
    match path.metadata() {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => return Ok(None),
        _ => {}
    }
    let directory =
        path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file =
        tempfile::Builder::new().make_in(directory, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes).map(|()| Some(file))
}
