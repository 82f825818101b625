//! Functions given as text, compiled in a module of their own.

use polylift::embed::Embedder;
use polylift::embed::cranelift::codegen::ir::Function;
use polylift::embed::cranelift::codegen::settings::{self, Configurable};
use polylift::embed::cranelift::codegen::{Context, isa};
use polylift::embed::cranelift::jit::{JITBuilder, JITModule};
use polylift::embed::cranelift::module::{self, Module};
use polylift::embed::cranelift::{native, reader};
use polylift::frontend::c;
use polylift::ir::RemarkKind;
use polylift::{Options, Report, Stage};

/// What `portable` makes of `void f(int n, T a[], U b[])`.
pub type TwoArrays = unsafe extern "C" fn(i32, *mut u8, usize, *mut u8, usize);

pub fn builder_for(processor: isa::Builder, flags: &[&str]) -> JITBuilder {
    let mut shared = settings::builder();
    flags.iter().for_each(|flag| shared.enable(flag).unwrap());
    let isa = processor.finish(settings::Flags::new(shared)).unwrap();
    JITBuilder::with_isa(isa, module::default_libcall_names())
}

pub fn native_builder() -> JITBuilder {
    builder_for(native::builder().unwrap(), &[])
}

pub fn parse(text: &str) -> Function {
    let convention = JITModule::new(native_builder()).isa().default_call_conv();
    let options =
        reader::ParseOptions { default_calling_convention: convention, ..Default::default() };
    reader::parse_test(text, options).unwrap().functions.remove(0).0
}

/// A C function as a host would give it: with pointers, lengths and a check on each access.
pub fn portable(source: &str) -> Function {
    let function = c::parse(source, None).unwrap();
    parse(&polylift::emit(&function, &Options::new(), Stage::PortableClif).unwrap())
}

/// Optimises and defines a function, whose code is never freed.
pub fn define(
    module: &mut JITModule,
    embedder: &Embedder,
    mut function: Function,
) -> (*const u8, Report) {
    let report = embedder.clone().least_work(0).optimize(module, &mut function).unwrap();
    let id = module.declare_anonymous_function(&function.signature).unwrap();
    module.define_function(id, &mut Context::for_function(function)).unwrap();
    module.finalize_definitions().unwrap();
    (module.get_finalized_function(id), report)
}

pub fn has(report: &Report, kind: RemarkKind) -> bool {
    report.remarks().iter().any(|remark| remark.kind() == kind)
}
