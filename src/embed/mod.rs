//! Optimising the loops of a Cranelift function, inside the host's own module.
//!
//! Call [`optimize`] before `define_function`. Before each nest that it understands, it puts a
//! run-time check and a call of optimised code. The nest's own blocks stay, and run whenever the
//! check fails, so results, traps and the memory at a trap are the function's own.
//!
//! ```
//! use polylift::embed::cranelift::{jit, module::{self, Module}, reader};
//!
//! let text = "
//!     function %twice(i64, i64) {
//!     block0(v0: i64, v1: i64):
//!         v2 = iconst.i64 0
//!         jump block1(v2)
//!     block1(v3: i64):
//!         v4 = icmp ult v3, v1
//!         brif v4, block2, block3
//!     block2:
//!         v5 = iconst.i64 8
//!         v6 = imul v3, v5
//!         v7 = iadd v0, v6
//!         v8 = load.f64 notrap v7
//!         v9 = fadd v8, v8
//!         store notrap v9, v7
//!         v10 = iconst.i64 1
//!         v11 = iadd v3, v10
//!         jump block1(v11)
//!     block3:
//!         return
//!     }";
//! let mut module = jit::JITModule::new(jit::JITBuilder::new(module::default_libcall_names())?);
//! let mut context = module.make_context();
//! context.func = reader::parse_functions(text)?.remove(0);
//! context.func.signature.call_conv = module.isa().default_call_conv();
//! let id = module.declare_anonymous_function(&context.func.signature)?;
//!
//! polylift::embed::optimize(&mut module, &mut context.func, &polylift::Options::new())?;
//! module.define_function(id, &mut context)?;
//! module.finalize_definitions()?;
//!
//! let mut data = [1.5; 100];
//! // SAFETY: the function has this signature, and `data` has 100 elements.
//! let ((), outcome) = polylift::embed::observe(|| unsafe {
//!     let twice: extern "C" fn(*mut f64, usize) =
//!         std::mem::transmute(module.get_finalized_function(id));
//!     twice(data.as_mut_ptr(), 100)
//! });
//! assert!(outcome.optimized() && data == [3.0; 100]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod call;
mod dispatch;
mod evaluate;
mod faults;
mod search;
mod splice;
mod syntax;
mod target;
mod text;

use std::fmt;
use std::sync::Arc;

use cranelift_codegen::ir::entities::AnyEntity;
use cranelift_codegen::ir::{Function, UserExternalName, Value, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_module::{FuncId, Module};

use crate::backend::cpu;
use crate::frontend::clif::{Declared, Heap, Promises, simplify};
use crate::ir::{Effect, Machine, MathFn, Outcome, Span};
use crate::{Error, ErrorKind, Options, Report, Stage};
use faults::{contain, without_panic};
use search::Found;

/// The Cranelift crates that polylift is built with. A host on another version calls
/// [`Embedder::optimize_text`].
pub mod cranelift {
    pub use cranelift_codegen as codegen;
    pub use cranelift_frontend as frontend;
    pub use cranelift_jit as jit;
    pub use cranelift_module as module;
    pub use cranelift_native as native;
    pub use cranelift_object as object;
    pub use cranelift_reader as reader;
}

pub use text::OptimizedText;

/// The crate whose pools [`Embedder::pool`] takes.
pub use rayon;

/// The operations that the host's own loops do in the time that a call and its check take, and some more.
const WORTH_A_CALL: u32 = 500;

/// Optimises the loops of `function`, which the host then defines in `module` as usual.
///
/// This is [`Embedder::optimize`] with nothing declared.
pub fn optimize(
    module: &mut impl Module,
    function: &mut Function,
    options: &Options,
) -> Result<Report, Error> {
    Embedder::new(options.clone()).optimize(module, function)
}

/// The functions in a text that Cranelift 0.125 or later has printed. Each instruction's source
/// location is its line.
pub fn parse(text: &str) -> Result<Vec<Function>, Error> {
    syntax::read(text, true)
}

/// Runs `call`, and says what the optimised functions that it called on this thread did.
///
/// For a call of one function, its [`Report::fallback_reason`] explains the outcome.
pub fn observe<T>(call: impl FnOnce() -> T) -> (T, Outcome) {
    let (result, events) = cpu::record(call);
    (result, Outcome::new(None, events))
}

/// The options for a host's functions, with what the host has declared about them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Embedder {
    options: Options,
    pool: Option<Arc<rayon::ThreadPool>>,
    promises: Promises,
    least_work: u32,
}

/// A function whose loops have been optimised, and which no module has seen yet.
#[must_use]
pub struct Prepared {
    /// The host's function in simpler form, unless nothing in it is optimised.
    function: Option<Function>,
    sections: Vec<Found>,
    /// The settings of the ISA that they are for, unless optimisation is switched off.
    target: Option<Vec<String>>,
    options: Options,
    report: Report,
}

impl Embedder {
    /// An estimate in the options names a value as Cranelift prints it, such as `v2`.
    pub fn new(options: Options) -> Embedder {
        Embedder { options, pool: None, promises: Promises::default(), least_work: WORTH_A_CALL }
    }

    /// Runs parallel loops on the calling thread and the host's pool, in place of polylift's own.
    ///
    /// The code does not keep the pool alive: once it is dropped, the caller works alone. For no
    /// threads at all, set [`Options::threads`] to 1.
    pub fn pool(self, pool: Arc<rayon::ThreadPool>) -> Embedder {
        Embedder { pool: Some(pool), ..self }
    }

    /// Treats every load and store as if it were marked `notrap`.
    ///
    /// This suits a host that checks its own bounds. It does not suit one that catches faults on
    /// guard pages.
    pub fn assume_no_faults(mut self) -> Embedder {
        self.promises.no_faults = true;
        self
    }

    /// Names a heap with guard pages, such as a WebAssembly memory, in which no access faults.
    ///
    /// Its base and its length in bytes are 64-bit words, which are found from the function's
    /// argument number `context` by a load at each offset in turn. Loops that would pass the length
    /// run as written, and so fault where they always did. The heap must not shrink during a call.
    pub fn heap(mut self, context: usize, base: &[i32], length: &[i32]) -> Embedder {
        self.promises.heap = Some(Heap { context, base: base.to_vec(), length: length.to_vec() });
        self
    }

    /// With fewer operations than this, loops run as written and without a call. The default is 500.
    pub fn least_work(self, operations: u32) -> Embedder {
        Embedder { least_work: operations, ..self }
    }

    /// Declares what a function of the module does, so that loops that call it can be optimised.
    ///
    /// `pointers` lists each argument that it reads or writes through, by position, with the
    /// number of bytes that one call may touch there. Unless its effect is [`Effect::Anything`],
    /// it must not trap or unwind, and may be called from any thread, in any order that the effect
    /// allows.
    pub fn function(self, id: FuncId, effect: Effect, pointers: &[(usize, u32)]) -> Embedder {
        self.declare(id, Declared::Effect(effect, pointers.to_vec()))
    }

    /// Declares that a function of the module is the C library's `name`, such as `exp` or `powf`.
    ///
    /// Its calls can then run in vectors. A name that is not from `math.h` is an error.
    pub fn math_function(self, id: FuncId, name: &str) -> Result<Embedder, Error> {
        let is_named = |math: &&MathFn| matches!(name.strip_prefix(math.name()), Some("" | "f"));
        let math = MathFn::ALL.iter().find(is_named).ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, format!("`{name}` is not a known maths function"))
        })?;
        Ok(self.declare(id, Declared::Math(*math)))
    }

    /// Whether the function has the values that the estimates and the heap name.
    fn check_names(&self, function: &Function) -> Result<(), Error> {
        let (dfg, lacks) = (&function.dfg, |what: String| {
            Err(Error::new(ErrorKind::Malformed, format!("the function has no {what}")))
        });
        for name in self.options.estimated() {
            let value = name
                .strip_prefix('v')
                .and_then(|number| number.parse().ok())
                .and_then(Value::with_number);
            if !value.is_some_and(|value| {
                value.to_string() == name
                    && dfg.value_is_valid(value)
                    && dfg.value_type(value).is_int()
            }) {
                return lacks(format!("integer `{name}` to estimate"));
            }
        }
        match &self.promises.heap {
            Some(Heap { context, .. })
                if function
                    .signature
                    .params
                    .get(*context)
                    .is_none_or(|own| own.value_type != types::I64) =>
            {
                lacks(format!("pointer as argument {context}, from which to find the heap"))
            }
            _ => Ok(()),
        }
    }

    fn declare(mut self, id: FuncId, declared: Declared) -> Embedder {
        self.promises.functions.insert(UserExternalName::new(0, id.as_u32()), declared);
        self
    }

    /// Optimises the loops of `function`, which the host then defines in `module` as usual.
    ///
    /// The function keeps its signature. The optimised loops become anonymous functions and data
    /// of the module, and are freed with it. They use only the features of the module's ISA.
    /// A module that writes an object file must be for Linux.
    ///
    /// A loop that cannot be optimised is no error: it stays as it is, and the report says why.
    /// The line of a remark is its instruction's `SourceLoc`. After an error, the function is
    /// unchanged and the module can be used as before.
    pub fn optimize(
        &self,
        module: &mut impl Module,
        function: &mut Function,
    ) -> Result<Report, Error> {
        self.prepare(module.isa(), function)?.install(module, function)
    }

    /// The slow half of [`Embedder::optimize`], which needs no module and can run on any thread.
    pub fn prepare(&self, isa: &dyn TargetIsa, function: &Function) -> Result<Prepared, Error> {
        let most_threads = self.pool.as_ref().map_or(usize::MAX, |p| p.current_num_threads() + 1);
        let options = self.options.for_host(|machine| Machine {
            threads: machine.threads.min(most_threads),
            ..cpu::within(machine, isa)
        })?;
        options.unless_cancelled()?;
        let (mut report, is_on) = Report::begin(&options);
        without_panic(|| report.time("verify", |_| verify(isa, function)))?;
        self.check_names(function)?;
        if !is_on {
            return Ok(Prepared {
                function: None,
                sections: Vec::new(),
                target: None,
                options,
                report,
            });
        }
        target::check_isa(isa)?;
        let mut simple = function.clone();
        let sections = contain(&options, &mut report, |report| {
            report.time("lift", |_| simplify(&mut simple));
            search::search(self, isa, &options, &simple, report)
        })?;
        let sections = sections.unwrap_or_else(|fault| {
            report.add_remark(fault);
            Vec::new()
        });
        let function = (!sections.is_empty()).then_some(simple);
        Ok(Prepared { function, sections, target: Some(target::settings(isa)), options, report })
    }
}

impl Prepared {
    /// What was done to each loop, and why anything was not.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// One stage of each optimised run of nests, as text for people.
    pub fn emit(&self, stage: Stage) -> Result<String, Error> {
        let show = |found: &Found| {
            let (function, name) = (&found.lifted.function, found.section.start);
            let text = crate::emit(function, &self.options.for_section(function), stage)?;
            Ok(format!("# the loops after {name}\n{text}\n"))
        };
        self.sections.iter().map(show).collect()
    }

    /// Defines the optimised loops in `module`, and rewrites `function` to call them.
    ///
    /// `function` must be the one that was prepared. A module with another ISA is an error.
    pub fn install(
        self,
        module: &mut impl Module,
        function: &mut Function,
    ) -> Result<Report, Error> {
        let Prepared { function: simple, sections, target, options, mut report } = self;
        options.unless_cancelled()?;
        target.map_or(Ok(()), |prepared| target::check_module(module, &prepared))?;
        if let Some(mut new) = simple {
            let mut install = |_: &mut Report| {
                let links = splice::define(module, &mut new, &sections)?;
                splice::splice(&mut new, &sections, links, module.isa().default_call_conv());
                Ok(())
            };
            without_panic(|| report.time("machine code", &mut install))?;
            verify_own(module.isa(), &new, &options)?;
            *function = new;
        }
        Ok(report)
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prepared").field("report", &self.report).finish_non_exhaustive()
    }
}

fn verify_own(isa: &dyn TargetIsa, function: &Function, options: &Options) -> Result<(), Error> {
    let verdict = if options.verifies() { verify(isa, function) } else { Ok(()) };
    verdict.map_err(|error| Error::new(ErrorKind::Internal, error))
}

fn verify(isa: &dyn TargetIsa, function: &Function) -> Result<(), Error> {
    let malformed = |what: &dyn fmt::Display| {
        let message = format!("Cranelift's verifier refuses the function: {what}");
        Error::new(ErrorKind::Malformed, message.trim_end())
    };
    function.layout.entry_block().ok_or_else(|| malformed(&"it has no blocks"))?;
    cranelift_codegen::verify_function(function, isa).map_err(|errors| {
        let location = match errors.0.first().map(|error| error.location) {
            Some(AnyEntity::Inst(inst)) => Some(function.srcloc(inst)),
            _ => None,
        };
        let line = location.filter(|at| !at.is_default()).map_or(0, |at| at.bits());
        malformed(&errors).at(Span { line, column: 1, ..Span::default() })
    })
}
