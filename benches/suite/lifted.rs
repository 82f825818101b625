//! A kernel lowered to flat, bounds-checked Cranelift IR and lifted again. The tests use this too.

use std::error::Error;

use polylift::embed::cranelift::codegen::Context;
use polylift::embed::cranelift::codegen::cursor::{Cursor, FuncCursor};
use polylift::embed::cranelift::codegen::ir::{
    AbiParam, ExternalName, Function, InstBuilder, MemFlagsData, UserExternalName, types,
};
use polylift::embed::cranelift::jit::{JITBuilder, JITModule};
use polylift::embed::cranelift::module::{Linkage, Module, default_libcall_names};
use polylift::embed::cranelift::reader;
use polylift::embed::{self, Embedder};
use polylift::frontend::c;
use polylift::ir::Buffer;
use polylift::{Options, Report, Stage};

use super::catalog::{Sizes, Source, bytes};

pub struct Lifted {
    /// Takes the arguments as words.
    code: unsafe extern "C" fn(*const u64),
    /// With the kernel's local arrays, which come last.
    words: usize,
    report: Report,
}

impl Lifted {
    pub fn new(source: &Source, sizes: &Sizes, options: Options) -> Result<Lifted, Box<dyn Error>> {
        let text = polylift::emit(&c::parse(&source.text, None)?, &options, Stage::PortableClif)?;
        let mut function = reader::parse_functions(&text)?.remove(0);
        let (mut options, mut position) = (options, 0);
        for parameter in &source.parameters {
            if let Some(&size) = sizes.get(&parameter.name) {
                let entry = function.layout.entry_block().ok_or("no blocks")?;
                let value = function.dfg.block_params(entry)[position];
                options = options.estimate(value.to_string(), size);
            }
            position += 1 + usize::from(parameter.is_array());
        }
        let flags = [("opt_level", "speed")];
        let mut module = JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names())?);
        let mut embedder = Embedder::new(options);
        for (callee, data) in function.dfg.ext_funcs.clone() {
            let name = data.name.display(None).to_string().replace('%', "");
            let signature = &function.dfg.signatures[data.signature];
            let id = module.declare_function(&name, Linkage::Import, signature)?;
            embedder = embedder.math_function(id, &name)?;
            let name =
                function.declare_imported_user_function(UserExternalName::new(0, id.as_u32()));
            function.dfg.ext_funcs[callee].name = ExternalName::user(name);
        }
        let report = embedder.optimize(&mut module, &mut function)?;
        let words = function.signature.params.len();
        take_words(&mut function);
        let id = module.declare_anonymous_function(&function.signature)?;
        module.define_function(id, &mut Context::for_function(function))?;
        module.finalize_definitions()?;
        let address = module.get_finalized_function(id);
        // SAFETY: `take_words` gives it this signature, and the module is never freed.
        let code =
            unsafe { std::mem::transmute::<*const u8, unsafe extern "C" fn(*const u64)>(address) };
        Ok(Lifted { code, words, report })
    }

    /// Gives why any loop ran as written.
    pub fn call(&self, source: &Source, buffers: &mut [Buffer]) -> Option<String> {
        let mut words = Vec::new();
        for (parameter, buffer) in source.parameters.iter().zip(&mut *buffers) {
            if parameter.is_array() {
                let start = with_element!(buffer.ty(), T => {
                    buffer.as_mut_slice::<T>().unwrap().as_mut_ptr().expose_provenance()
                });
                words.extend([start as u64, buffer.len() as u64]);
            } else {
                words
                    .push(bytes(buffer).iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
            }
        }
        // No kernel's local array is longer than all its arguments.
        let longest = buffers.iter().map(Buffer::len).sum();
        let locals = (words.len()..self.words).step_by(2);
        let mut locals: Vec<Vec<u64>> = locals.map(|_| vec![0; longest]).collect();
        for local in &mut locals {
            words.extend([local.as_mut_ptr().expose_provenance() as u64, longest as u64]);
        }
        // SAFETY: the words fit the signature, and every access is checked against its length.
        let ((), outcome) = embed::observe(|| unsafe { (self.code)(words.as_ptr()) });
        self.report.fallback_reason(&outcome)
    }
}

/// Makes a function read its arguments from an array of words.
fn take_words(function: &mut Function) {
    let (old, new) = (function.layout.entry_block().unwrap(), function.dfg.make_block());
    function.layout.insert_block(new, old);
    let words = function.dfg.append_block_param(new, types::I64);
    let parameters =
        std::mem::replace(&mut function.signature.params, vec![AbiParam::new(types::I64)]);
    let mut at = FuncCursor::new(function).at_bottom(new);
    let load = |(k, parameter): (i32, AbiParam)| {
        at.ins().load(parameter.value_type, MemFlagsData::trusted(), words, 8 * k).into()
    };
    let arguments: Vec<_> = (0..).zip(parameters).map(load).collect();
    at.ins().jump(old, &arguments);
}
