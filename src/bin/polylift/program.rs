//! What `run`, `build`, `explain` and `emit` share: the file, the function in it and the compile options.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use polylift::frontend::c;
use polylift::ir::{Function, Parameter, Signature, Type, Value};
use polylift::transform::Transformation;
use polylift::{FloatMode, Options};

use crate::source::Source;
use crate::{Failure, clif};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// C source, preprocessed or not, or, except for `build`, Cranelift IR in a `.clif` file
    pub file: PathBuf,
    /// Which function; not needed when there is one, or only one holds `#pragma scop`. `build` takes
    /// several, and without any all that are not `static`
    #[arg(long, value_name = "NAME")]
    pub function: Vec<String>,
    /// Look for headers in DIR too
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// A scalar argument. The optimiser takes it as an estimate, never as a constant
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Where to run; `build` is only for `cpu`
    #[arg(long, value_enum, default_value_t = Target::Cpu)]
    pub target: Target,
    /// With --target gpu, fail instead of falling back to the CPU
    #[arg(long)]
    pub no_fallback: bool,
    /// On a GPU, deal outer parallel loops to invocations and stage nothing: a baseline
    #[cfg(feature = "gpu")]
    #[arg(long)]
    plain_mapping: bool,
    /// How much freedom the optimiser has with floats
    #[arg(long, value_enum, default_value_t = Float::Strict)]
    pub float: Float,
    /// The most threads to use [default: one on each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The widest vectors to use [default: the processor's]
    #[arg(long, value_name = "BITS", value_parser = vector_bits())]
    vector_bits: Option<u16>,
    /// Take a region's context, schedule and accesses from a JSCoP file
    #[arg(long, value_name = "FILE")]
    jscop: Option<PathBuf>,
    /// Take regions' loops and plans from schedule trees, as `emit --stage schedule` prints them
    #[arg(long, value_name = "FILE", conflicts_with = "jscop")]
    schedule: Option<PathBuf>,
    /// Transform that region, as in 'tile(S0, i=32, j=32)'; see docs/transformations.md
    #[arg(long, value_name = "STEP")]
    transform: Vec<Transformation>,
    /// Which region that is, from 0 in source order [default: the one with the deepest loops]
    #[arg(long, value_name = "N")]
    region: Option<usize>,
    /// How much to try
    #[arg(long, value_enum, default_value_t = Effort::Full, conflicts_with = "no_opt")]
    effort: Effort,
    /// Compile the loops as written
    #[arg(long)]
    pub no_opt: bool,
    /// Never compute a value twice
    #[arg(long)]
    no_recompute: bool,
    /// The set operations that one region of loops may take before it compiles as written
    #[arg(long, value_name = "OPERATIONS")]
    budget: Option<u64>,
    /// Take the plan with this rank by price: 0 is the best, 1 the runner-up
    #[arg(long, value_name = "RANK")]
    candidate: Option<usize>,
    /// Fail where a plan is refused or polylift meets a fault, and check every phase
    #[arg(long)]
    verify: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// Machine code for this processor
    Cpu,
    /// Shaders on the fastest GPU; what it cannot run falls back to `cpu`
    Gpu,
    /// The reference interpreter, on the loops as written
    Interp,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Float {
    /// Bit for bit the source's result
    Strict,
    /// May fuse multiply-add, reorder sums and products, and use reciprocals and faster maths
    Relaxed,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Effort {
    /// The same as --no-opt
    AsWritten,
    /// Keep the order of the loops; only tile, vectorise and thread them
    InOrder,
    /// Everything
    Full,
}

/// Splits `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => {
            Ok((name.into(), value.into()))
        }
        _ => Err("expected a name, `=` and a value"),
    }
}

fn vector_bits() -> impl TypedValueParser<Value = u16> {
    PossibleValuesParser::new(["0", "128", "256", "512"]).try_map(|bits| bits.parse::<u16>())
}

/// A parsed function, ready to compile.
pub struct Program {
    pub source: Source,
    /// For Cranelift IR, an empty function with the same arguments.
    pub function: Function,
    pub clif: Option<clif::File>,
    pub signature: Signature,
    /// What `--set` gives, by the parameters' positions.
    pub scalars: Vec<Option<Value>>,
    /// What it gives to globals and to members of structures.
    pub members: Vec<(String, String)>,
    pub options: Options,
    pub parse_time: Duration,
}

impl Arguments {
    pub fn load(&self) -> Result<Program, Failure> {
        self.load_with(|| Ok(Vec::new()))
    }

    /// Only `pointers` can tell which arguments of a Cranelift function point to what.
    pub fn load_with(
        &self,
        pointers: impl FnOnce() -> Result<Vec<(String, Type)>, Failure>,
    ) -> Result<Program, Failure> {
        if self.function.len() > 1 {
            clap::Error::raw(
                clap::error::ErrorKind::ArgumentConflict,
                "only `build` takes --function more than once\n",
            )
            .exit();
        }
        let (mut source, name, is_clif) =
            (Source::read(&self.file)?, self.function.first().map(String::as_str), self.is_clif());
        let pointers = is_clif.then(pointers).transpose()?.unwrap_or_default();
        let start = Instant::now();
        let clif = is_clif.then(|| clif::File::parse(&source, name)).transpose()?;
        let is_unsigned = |name: &str, ty| {
            let is_too_large =
                |text: &str| parse(ty, text).is_none() && text.parse::<u64>().is_ok();
            self.set.iter().any(|(other, text)| other == name && is_too_large(text))
        };
        let function = match &clif {
            Some(file) => file.stand_in(&source, &pointers, is_unsigned)?,
            None => {
                let file = self.c_file(&source);
                let function = source.file.insert(file).function(name);
                function.map_err(|error| source.compile_error(error))?
            }
        };
        let parse_time = start.elapsed();
        let signature = function.signature();
        let mut program = Program {
            members: Vec::new(),
            scalars: vec![None; signature.parameters().len()],
            options: self.options()?,
            source,
            function,
            clif,
            signature,
            parse_time,
        };
        for (name, text) in &self.set {
            if program.is_part(name)
                || program
                    .signature
                    .parameters()
                    .iter()
                    .any(|own| own.name() == name && own.is_array() && own.rank() == 0)
            {
                program.members.push((name.clone(), text.clone()));
                continue;
            }
            let (position, parameter) = program.parameter("--set", name, false)?;
            let ty = parameter.ty();
            let message = || format!("--set {name}: `{text}` is not a value of type {ty}");
            let value = parse(ty, text).ok_or_else(|| program.source.error(None, message()))?;
            program.scalars[position] = Some(value);
            if let Some(Ok(estimate)) = value.as_integer().map(i64::try_from) {
                program.options = program.options.estimate(name, estimate);
            }
        }
        Ok(program)
    }

    pub fn is_clif(&self) -> bool {
        self.file.extension().is_some_and(|end| end.eq_ignore_ascii_case("clif"))
    }

    pub fn c_file(&self, source: &Source) -> c::File {
        let file =
            self.include.iter().fold(c::File::new(&self.file, source.text()), c::File::include);
        self.define
            .iter()
            .map(|text| text.split_once('=').unwrap_or((text, "1")))
            .fold(file, |file, (name, value)| file.define(name, value))
    }

    pub fn is_on_cpu(&self) -> bool {
        matches!(self.target, Target::Cpu)
    }

    pub fn is_as_written(&self) -> bool {
        self.no_opt || self.effort == Effort::AsWritten
    }

    pub fn may_reorder(&self) -> bool {
        !self.no_opt && self.effort == Effort::Full
    }

    pub fn options(&self) -> Result<Options, Failure> {
        let mut options = Options::new()
            .float(match self.float {
                Float::Strict => FloatMode::Strict,
                Float::Relaxed => FloatMode::Relaxed,
            })
            .threads(self.threads.unwrap_or(0).into())
            .effort(match self.effort {
                _ if self.no_opt || self.target == Target::Interp => polylift::Effort::AsWritten,
                Effort::AsWritten => polylift::Effort::AsWritten,
                Effort::InOrder => polylift::Effort::InOrder,
                Effort::Full => polylift::Effort::Full,
            })
            .recompute(!self.no_recompute)
            .verify(self.verify);
        if let Some(rank) = self.candidate {
            options = options.candidate(rank);
        }
        #[cfg(feature = "gpu")]
        if self.plain_mapping {
            options = options.gpu_mapping(polylift::gpu::Mapping::Plain);
        }
        if let Some(bits) = self.vector_bits {
            options = options.max_vector_bits(bits);
        }
        if let Some(operations) = self.budget {
            options = options.budget(operations);
        }
        if let Some(region) = self.region {
            options = options.region(region);
        }
        if let Some(path) = &self.jscop {
            options = options.jscop(Source::read(path)?.text());
        }
        if let Some(path) = &self.schedule {
            options = options.schedule(Source::read(path)?.text());
        }
        Ok(self.transform.iter().cloned().fold(options, Options::transform))
    }
}

impl Program {
    /// Whether `name` has the form of a member of some argument.
    pub fn is_part(&self, name: &str) -> bool {
        name.split_once('.').is_some_and(|(whole, _)| self.signature.position(whole).is_some())
    }

    /// The array or scalar parameter that an option names, and its position.
    pub fn parameter(
        &self,
        option: &str,
        name: &str,
        array: bool,
    ) -> Result<(usize, &Parameter), Failure> {
        let all = self.signature.parameters().iter().enumerate();
        let candidates =
            all.filter(|(_, parameter)| parameter.is_array() == array && !parameter.is_pointees());
        let found = candidates.clone().find(|(_, p)| p.name() == name);
        found.ok_or_else(|| {
            let names: Vec<&str> = candidates.map(|(_, p)| p.name()).collect();
            let message = format!(
                "{option}: `{}` has no {} argument `{name}`; it has {}",
                self.function.name(),
                if array { "array" } else { "scalar" },
                if names.is_empty() { "none".into() } else { names.join(", ") },
            );
            self.source.error(None, message)
        })
    }
}

pub fn parse(ty: Type, text: &str) -> Option<Value> {
    match (ty, text) {
        (Type::F32, _) => text.parse::<f32>().ok().map(Value::from),
        (Type::F64, _) => text.parse::<f64>().ok().map(Value::from),
        (Type::Bool, "true" | "false") => Some(Value::from(text == "true")),
        _ => {
            let integer: i128 = text.parse().ok()?;
            let value = Value::from(integer as u64).cast(ty);
            (value.as_integer() == Some(integer)).then_some(value)
        }
    }
}
