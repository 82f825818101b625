//! Compiling the chosen function with all that it calls, and calling it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{
    AbiParam, ExternalName, FuncRef, Function, GlobalValueData, InstBuilder, MemFlagsData,
    Signature, UserExternalName, types,
};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module};
use polylift::embed::{self, Embedder};
use polylift::ir::{CallError, Outcome, Parameter, Type, Value};
use polylift::{Options, Report, Stage};

use super::fence::{Fenced, Flush};
use super::{File, guard, name_of, scalar_type};
use crate::Failure;
use crate::inputs::Input;
use crate::program::Program;
use crate::source::Source;

/// The functions of the C library, other than maths, that a file may call.
const LIBRARY: [&str; 6] = ["malloc", "calloc", "free", "memset", "memcpy", "memmove"];

pub struct Compiled {
    /// Reads the arguments from words, and leaves the result in the first.
    entry: unsafe extern "C" fn(*mut u64),
    returns: Option<Type>,
    /// One for each function, the chosen one's first.
    pub reports: Vec<Report>,
    /// The message for each instruction that may trap, by its address.
    traps: Vec<(usize, String)>,
    /// Whether a call has been checked against both fences. Later calls repeat its inputs.
    is_checked: Cell<bool>,
}

/// What a call left behind.
struct Finished {
    arrays: Vec<Option<Fenced>>,
    result: u64,
    outcome: Outcome,
    time: Duration,
}

/// The chosen function and those that it calls, with their calls pointing into a module.
struct Linked {
    module: JITModule,
    embedder: Embedder,
    functions: Vec<(FuncId, Function)>,
}

impl File {
    /// Unless it `runs`, a function may name anything, as a host's does.
    fn link(&self, source: &Source, options: &Options, runs: bool) -> Result<Linked, Failure> {
        let builder =
            JITBuilder::with_isa(self.isa.clone(), cranelift_module::default_libcall_names());
        let mut module = JITModule::new(builder);
        // A fault ends the command, so nobody sees the memory that it leaves.
        let mut embedder = Embedder::new(options.clone()).assume_no_faults();
        if runs {
            embedder = embedder.least_work(0);
        }
        let (mut wanted, mut functions) = (vec![self.chosen], Vec::new());
        while let Some(&next) = wanted.get(functions.len()) {
            let mut function = self.functions[next].clone();
            let own = name_of(&function);
            let refuse = |problem: String| source.error(None, format!("`{own}` {problem}"));
            if runs
                && function
                    .global_values
                    .values()
                    .any(|g| matches!(g, GlobalValueData::Symbol { .. }))
            {
                return Err(refuse("names a symbol, but a file defines no data".into()));
            }
            let mut declare = |name: &str, linkage, signature: &Signature| {
                let id = module.declare_function(name, linkage, signature);
                id.map_err(|error| refuse(format!("does not fit its callers or callees: {error}")))
            };
            for callee in function.dfg.ext_funcs.keys().collect::<Vec<FuncRef>>() {
                function.dfg.ext_funcs[callee].colocated = false;
                let data = &function.dfg.ext_funcs[callee];
                if let ExternalName::LibCall(_) = data.name {
                    continue;
                }
                let name = data.name.display(Some(&function.params)).to_string();
                let name = name.trim_start_matches('%');
                let defined = self.functions.iter().position(|other| name_of(other) == name);
                let id = declare(name, Linkage::Import, &function.dfg.signatures[data.signature])?;
                match defined {
                    Some(other) => wanted.extend((!wanted.contains(&other)).then_some(other)),
                    None if LIBRARY.contains(&name) => {}
                    None => {
                        let unknown =
                            |_| refuse(format!("calls `{name}`, which the file does not define"));
                        match embedder.clone().math_function(id, name) {
                            Err(_) if !runs => {}
                            known => embedder = known.map_err(unknown)?,
                        }
                    }
                }
                let name =
                    function.declare_imported_user_function(UserExternalName::new(0, id.as_u32()));
                function.dfg.ext_funcs[callee].name = ExternalName::user(name);
            }
            functions.push((declare(&own, Linkage::Local, &function.signature)?, function));
        }
        Ok(Linked { module, embedder, functions })
    }

    /// What `embed::optimize` would do to the chosen function.
    pub fn report(&self, program: &Program) -> Result<Report, Failure> {
        let Linked { module, embedder, functions } =
            self.link(&program.source, &program.options, false)?;
        let prepared = embedder
            .prepare(module.isa(), &functions[0].1)
            .map_err(|error| program.source.compile_error(error))?;
        Ok(prepared.report().clone())
    }

    /// A stage of the chosen function's nests. For `Stage::Clif`, the function that calls them.
    pub fn emit(&self, program: &Program, stage: Stage) -> Result<String, Failure> {
        let Linked { mut module, embedder, mut functions } =
            self.link(&program.source, &program.options, false)?;
        let function = &mut functions[0].1;
        let text = embedder.prepare(module.isa(), function).and_then(|prepared| match stage {
            Stage::Clif => prepared.install(&mut module, function).map(|_| function.to_string()),
            _ => prepared.emit(stage),
        });
        match text.map_err(|error| program.source.compile_error(error))? {
            text if text.is_empty() => Ok("# no loop is optimised".into()),
            text => Ok(text),
        }
    }

    /// Cranelift panics on some IR that its verifier accepts, such as another machine's convention.
    pub fn compile(&self, source: &Source, options: &Options) -> Result<Compiled, Failure> {
        let hook = panic::take_hook();
        panic::set_hook(Box::new(|_| {}));
        let result = panic::catch_unwind(AssertUnwindSafe(|| self.define(source, options)));
        panic::set_hook(hook);
        result.map_err(|_| source.error(None, "Cranelift cannot compile it for this machine"))?
    }

    fn define(&self, source: &Source, options: &Options) -> Result<Compiled, Failure> {
        let Linked { mut module, embedder, functions } = self.link(source, options, true)?;
        let (main, signature) = (functions[0].0, functions[0].1.signature.clone());
        let (mut reports, mut traps) = (Vec::new(), Vec::new());
        for (id, mut function) in functions {
            let report = embedder.optimize(&mut module, &mut function);
            reports.push(report.map_err(|error| source.compile_error(error))?);
            let (name, mut context) = (name_of(&function), Context::for_function(function));
            let refuse =
                |error| source.error(None, format!("Cranelift cannot compile `{name}`: {error}"));
            module.define_function(id, &mut context).map_err(refuse)?;
            let Some(code) = context.compiled_code() else { continue };
            let places = code.buffer.get_srclocs_sorted();
            for trap in code.buffer.traps() {
                let place = places.get(places.partition_point(|place| place.end <= trap.offset));
                let line = place.filter(|place| !place.loc.is_default()).map(|p| p.loc.bits());
                let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                let message = format!("{}{line}: `{name}` traps with {}", source.name(), trap.code);
                traps.push((id, trap.offset as usize, message));
            }
        }
        let entry = define_entry(&mut module, main, &signature)?;
        module.finalize_definitions()?;
        let start = |id| module.get_finalized_function(id);
        Ok(Compiled {
            // SAFETY: `define_entry` gives it this signature, and the module is never freed.
            entry: unsafe {
                std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut u64)>(start(entry))
            },
            returns: signature
                .returns
                .first()
                .and_then(|returned| scalar_type(returned.value_type)),
            traps: traps.into_iter().map(|(id, at, text)| (start(id).addr() + at, text)).collect(),
            reports,
            is_checked: Cell::new(false),
        })
    }
}

fn define_entry(
    module: &mut JITModule,
    main: FuncId,
    signature: &Signature,
) -> Result<FuncId, Failure> {
    let mut context = module.make_context();
    let function = &mut context.func;
    function.signature.params.push(AbiParam::new(types::I64));
    let callee = module.declare_func_in_func(main, function);
    function.dfg.ext_funcs[callee].colocated = false;
    let block = function.dfg.make_block();
    function.layout.append_block(block);
    let (words, flags) =
        (function.dfg.append_block_param(block, types::I64), MemFlagsData::trusted());
    let mut at = FuncCursor::new(function).at_bottom(block);
    let types = signature.params.iter().map(|parameter| parameter.value_type);
    let arguments: Vec<_> =
        (0..).zip(types).map(|(k, ty)| at.ins().load(ty, flags, words, 8 * k)).collect();
    let call = at.ins().call(callee, &arguments);
    if let Some(&result) = at.func.dfg.inst_results(call).first() {
        at.ins().store(flags, result, words, 0);
    }
    at.ins().return_(&[]);
    let id = module.declare_anonymous_function(&context.func.signature)?;
    module.define_function(id, &mut context)?;
    Ok(id)
}

fn word_of(value: Value) -> u64 {
    let float = value.get().map(f64::to_bits).or(value.get().map(|x: f32| x.to_bits().into()));
    float.unwrap_or_else(|| value.as_integer().unwrap_or(0) as u64)
}

impl Compiled {
    /// A trap or a fault ends the process, with a message and status 1.
    pub fn call(
        &self,
        program: &Program,
        inputs: &mut [Input],
    ) -> Result<(Outcome, Option<Value>, Duration), CallError> {
        let Finished { arrays, result, outcome, time } = self.run(program, inputs, Flush::Start)?;
        if cfg!(unix) && !self.is_checked.replace(true) {
            self.run(program, inputs, Flush::End)?;
        }
        for (input, array) in inputs.iter_mut().zip(arrays) {
            if let (Input::Array { buffer, .. }, Some(mut array)) = (input, array) {
                array.copy_to(buffer);
            }
        }
        let returned = self.returns.map(|ty| match ty {
            Type::F32 => f32::from_bits(result as u32).into(),
            Type::F64 => f64::from_bits(result).into(),
            _ => Value::from(result).cast(ty),
        });
        Ok((outcome, returned, time))
    }

    /// Calls the function on copies of the inputs.
    fn run(
        &self,
        program: &Program,
        inputs: &mut [Input],
        flush: Flush,
    ) -> Result<Finished, CallError> {
        let parameters = program.signature.parameters();
        let fence = |(input, parameter): (&mut Input, &Parameter)| match input {
            Input::Array { buffer, .. } => {
                Fenced::copy_of(buffer, flush).map(Some).map_err(|error| {
                    let (name, problem) =
                        (parameter.name().into(), format!("cannot be copied: {error}"));
                    CallError::BadArgument { name, problem }
                })
            }
            _ => Ok(None),
        };
        let mut arrays =
            inputs.iter_mut().zip(parameters).map(fence).collect::<Result<Vec<_>, _>>()?;
        let mut address = |position: usize| arrays[position].as_mut().map_or(0, Fenced::address);
        let word = |(position, input): (usize, &Input)| match *input {
            Input::Scalar(value) => word_of(value),
            Input::Null | Input::Pointees(_) => 0,
            Input::Array { .. } => address(position) as u64,
            Input::Alias { base, offset, .. } => {
                (address(base) + offset * parameters[base].ty().bytes()) as u64
            }
        };
        let mut words: Vec<u64> = inputs.iter().enumerate().map(word).chain([0]).collect();
        let file = program.source.name();
        let named = arrays.iter().zip(parameters).filter_map(|(array, parameter)| {
            let message = format!("{file}: an access to `{}` is out of bounds", parameter.name());
            Some((array.as_ref()?.surroundings(), message))
        });
        let traps = self.traps.iter().map(|(at, message)| (*at..at + 1, message.clone()));
        let otherwise = format!("{file}: the function accesses memory that it was not given");
        let (time, outcome) =
            guard::ending_on_faults(traps.chain(named).collect(), otherwise, || {
                let start = Instant::now();
                // SAFETY: the words fit the signature. Beyond that the code is the user's own, run at
                // the user's request, with its arrays fenced.
                let ((), outcome) = embed::observe(|| unsafe { (self.entry)(words.as_mut_ptr()) });
                (start.elapsed(), outcome)
            });
        Ok(Finished { arrays, result: words[0], outcome, time })
    }

    pub fn fallback_reason(&self, outcome: &Outcome) -> Option<String> {
        // An outcome does not say which function a reason belongs to.
        let mut with_loops = self.reports.iter().filter(|report| !report.remarks().is_empty());
        match (with_loops.next().or(self.reports.first()), with_loops.next()) {
            (Some(only), None) => only.fallback_reason(outcome),
            _ => (!outcome.optimized())
                .then(|| "no function that was called ran transformed loops".into()),
        }
    }
}
