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

/// As an expression, each of these names its operand twice.
#[test]
fn long_chains_do_not_double_at_each_step() {
    type Step = (&'static str, fn(u32) -> u32);
    let steps: [Step; 2] = [("ctz $", u32::trailing_zeros), ("rotl $, $", |x| x.rotate_left(x))];
    for (text, step) in steps {
        let link = |k: u32| format!("v{} = {}\n", k + 1, text.replace('$', &format!("v{k}")));
        let function = parse(&format!(
            "function %f(i64, i64) {{
            block0(v0: i64, v1: i64):
                v2 = iconst.i64 0
                v3 = iconst.i64 4
                jump block1(v2)
            block1(v4: i64):
                v5 = icmp slt v4, v0
                brif v5, block2, block3
            block2:
                v6 = imul v4, v3
                v7 = iadd v1, v6
                v100 = load.i32 notrap v7
                {}
                store notrap v140, v7
                v8 = iconst.i64 1
                v9 = iadd v4, v8
                jump block1(v9)
            block3:
                return
            }}",
            String::from_iter((100..140).map(link))
        ));
        let embedder = Embedder::new(Options::new().verify(true));
        let (code, report) = define(&mut JITModule::new(native_builder()), &embedder, function);
        assert!(has(&report, RemarkKind::Vectorized), "{text}: {report:?}");
        let mut words = Vec::from_iter(0..100u32);
        // SAFETY: the function has this signature, and touches as many words as it is told.
        unsafe {
            let call: unsafe extern "C" fn(usize, *mut u32) = std::mem::transmute(code);
            call(words.len(), words.as_mut_ptr());
        }
        assert_eq!(words, Vec::from_iter((0..100).map(|x| (0..40).fold(x, |x, _| step(x)))));
    }
}
