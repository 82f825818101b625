//! Functions in an object file.

use std::fmt;

use super::pipeline::Pipeline;
use super::{Error, ErrorKind, Options, Report};
use crate::backend::{self, cpu};
use crate::frontend::c;
use crate::ir::{Function, Machine, Prototype};

/// The processors that an [`Object`] may be for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cpu {
    /// This machine's, with its caches.
    #[default]
    Native,
    /// x86-64 with AVX2 and FMA.
    X86_64V3,
    /// x86-64 with AVX-512.
    X86_64V4,
    /// AArch64 with NEON.
    Aarch64,
}

/// An ELF object file for Linux, with functions that C can call.
///
/// Link it with `-lm -fopenmp`. With [`Options::threads`] at 1 it needs no `-fopenmp`.
///
/// ```
/// use polylift::{Cpu, Object, Options, frontend::c};
///
/// let source = "void twice(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] *= 2; }";
/// let mut object = Object::new(Cpu::X86_64V3, &Options::new())?;
/// object.add_file(&mut c::File::new("twice.c", source), &[])?;
/// assert!(object.header().contains("void twice(int n, int a[n]);"));
/// assert!(object.finish()?.starts_with(b"\x7fELF"));
/// # Ok::<(), polylift::Error>(())
/// ```
pub struct Object {
    file: cpu::ObjectFile,
    options: Options,
    is_arm: bool,
    prototypes: Vec<Prototype>,
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Object").field("options", &self.options).finish_non_exhaustive()
    }
}

impl Object {
    /// An empty object. Each function takes those of the estimates that name its own arguments.
    pub fn new(cpu: Cpu, options: &Options) -> Result<Object, Error> {
        let own = options.machine()?;
        let common = |machine: Machine| Machine {
            threads: own.threads,
            ..machine.narrowed(options.max_vector_bits)
        };
        let (machine, is_arm) = match cpu {
            Cpu::Native
                if cfg!(all(
                    target_os = "linux",
                    any(target_arch = "x86_64", target_arch = "aarch64")
                )) =>
            {
                (own, cfg!(target_arch = "aarch64"))
            }
            Cpu::Native => {
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    "object files are for Linux on x86-64 or AArch64",
                ));
            }
            Cpu::X86_64V3 => (common(Machine::with_vectors(256)), false),
            Cpu::X86_64V4 => (common(Machine::with_vectors(512)), false),
            Cpu::Aarch64 => (common(Machine::neon()), true),
        };
        let mut options = options.clone();
        options.host = Some(machine);
        Ok(Object {
            file: cpu::ObjectFile::new(machine, is_arm)?,
            options,
            is_arm,
            prototypes: Vec::new(),
        })
    }

    /// Optimises a function and defines it under its own name.
    ///
    /// From the builder, it takes numbers and pointers in the order of its arguments.
    pub fn add(&mut self, function: &Function) -> Result<Report, Error> {
        let options = self.options.for_section(function);
        let (lowered, mut report) = Pipeline::run(&function.linked(), &options, |pipeline| {
            pipeline.optimize()?;
            Ok(pipeline.function.clone())
        })?;
        super::without_panic(|| {
            report.time("machine code", |_| self.file.add(&lowered, options.verify))
        })??;
        self.prototypes.push(backend::c::prototype(function));
        Ok(report)
    }

    /// Adds the file's variables and these functions; without any, all that are not `static`.
    ///
    /// Gives each function's name and report. After an error the object may hold some of them.
    pub fn add_file(
        &mut self,
        file: &mut c::File,
        functions: &[&str],
    ) -> Result<Vec<(String, Report)>, Error> {
        let exports = file.exports(functions, self.is_arm)?;
        let is_taken = |name: &&str| {
            exports
                .functions
                .iter()
                .any(|own| self.options.for_section(own).estimates.contains_key(*name))
        };
        if let Some(name) = self.options.estimated().find(|name| !is_taken(name)) {
            return Err(Error::new(
                ErrorKind::Malformed,
                format!("no function has a scalar argument `{name}`"),
            ));
        }
        for (global, prototype) in exports.variables {
            self.file.add_global(&global)?;
            self.prototypes.push(prototype);
        }
        exports
            .functions
            .iter()
            .map(|function| Ok((function.name().to_owned(), self.add(function)?)))
            .collect()
    }

    /// A C header that declares what has been added, with the types that it needs.
    pub fn header(&self) -> String {
        let mut lines: Vec<String> = Vec::new();
        for prototype in &self.prototypes {
            let needs = prototype
                .needs
                .iter()
                .map(|(text, inclusion)| inclusion.as_ref().unwrap_or(text).clone());
            for line in needs.chain([format!("{};", prototype.text)]) {
                lines.extend((!lines.contains(&line)).then_some(line));
            }
        }
        let for_cxx = |line| format!("#ifdef __cplusplus\n{line}\n#endif\n");
        format!(
            "#pragma once\n\n{}\n{}\n\n{}",
            for_cxx(
                "#pragma push_macro(\"restrict\")\n#define restrict __restrict\nextern \"C\" {"
            ),
            lines.join("\n"),
            for_cxx("}\n#pragma pop_macro(\"restrict\")")
        )
    }

    /// The bytes of the file.
    pub fn finish(self) -> Result<Vec<u8>, Error> {
        Ok(self.file.finish()?)
    }
}
