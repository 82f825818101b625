//! Modules that are not a plain JIT for this processor.

use polylift::Options;
use polylift::embed;
use polylift::embed::cranelift::codegen::control::ControlPlane;
use polylift::embed::cranelift::codegen::ir::Signature;
use polylift::embed::cranelift::codegen::{Context, isa::TargetIsa};
use polylift::embed::cranelift::jit::JITModule;
use polylift::embed::cranelift::module::{
    DataDescription, DataId, FuncId, Linkage, Module, ModuleDeclarations, ModuleError, ModuleReloc,
    ModuleResult,
};

use super::text::{native_builder, portable};

const REVERSE: &str =
    "void f(int n, char a[], char b[]) { for (int i = 0; i < n; i++) a[i] = b[n - 1 - i] + 1; }";

/// A host's own module. Like `cranelift-object`, one for a file takes only C strings as names.
struct Wrapper {
    inner: JITModule,
    is_for_a_file: bool,
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        fn $name(&mut self, $($argument: $ty),*) -> ModuleResult<$result> {
            self.inner.$name($($argument),*)
        }
    )*};
}

impl Module for Wrapper {
    fn isa(&self) -> &dyn TargetIsa {
        self.inner.isa()
    }

    fn declarations(&self) -> &ModuleDeclarations {
        self.inner.declarations()
    }

    fn declare_data(
        &mut self,
        name: &str,
        linkage: Linkage,
        writable: bool,
        tls: bool,
    ) -> ModuleResult<DataId> {
        if self.is_for_a_file && name.contains('\0') {
            return Err(ModuleError::Undeclared(name.into()));
        }
        self.inner.declare_data(name, linkage, writable, tls)
    }

    forward! {
        declare_function(name: &str, linkage: Linkage, signature: &Signature) -> FuncId;
        declare_anonymous_function(signature: &Signature) -> FuncId;
        declare_anonymous_data(writable: bool, tls: bool) -> DataId;
        define_function_with_control_plane(id: FuncId, c: &mut Context, p: &mut ControlPlane) -> ();
        define_function_bytes(id: FuncId, align: u64, bytes: &[u8], links: &[ModuleReloc]) -> ();
        define_data(id: DataId, data: &DataDescription) -> ();
    }
}

#[test]
fn only_a_module_for_an_object_file_gets_a_runtime_of_its_own() {
    for is_for_a_file in [false, true] {
        let mut module = Wrapper { inner: JITModule::new(native_builder()), is_for_a_file };
        let mut function = portable(REVERSE);
        let before = function.clone();
        let result = embed::optimize(&mut module, &mut function, &Options::new().threads(2));
        if is_for_a_file && !cfg!(target_os = "linux") {
            assert!(result.unwrap_err().message().contains("another system than Linux"));
            continue;
        }
        result.unwrap();
        assert_ne!(function, before);
        let mut names = module.declarations().get_functions().filter_map(|own| own.1.name.clone());
        assert_eq!(names.any(|name| name.starts_with("polylift_")), is_for_a_file);
    }
}

#[cfg(target_arch = "x86_64")]
mod features {
    use polylift::Stage;
    use polylift::embed::Embedder;
    use polylift::embed::cranelift::codegen::settings::Configurable;
    use polylift::embed::cranelift::native;
    use polylift::ir::RemarkKind;

    use super::super::text::{TwoArrays, builder_for, define, has};
    use super::*;

    fn module_with(features: &[&str], flags: &[&str]) -> JITModule {
        let mut processor = native::builder_with_options(false).unwrap();
        features.iter().for_each(|feature| processor.enable(feature).unwrap());
        JITModule::new(builder_for(processor, flags))
    }

    /// Runs `a[..n] = f(b)` on bytes that count up.
    fn run(code: *const u8, n: usize) -> Vec<u8> {
        let (mut a, mut b) = (vec![0; n], Vec::from_iter((0..n).map(|i| i as u8)));
        // SAFETY: the function has this signature, and checks each access against its length.
        let ((), outcome) = embed::observe(|| unsafe {
            let code = std::mem::transmute::<*const u8, TwoArrays>(code);
            code(n as i32, a.as_mut_ptr(), n, b.as_mut_ptr(), n)
        });
        assert!(outcome.optimized());
        a
    }

    #[test]
    fn code_has_only_the_features_of_the_modules_isa() {
        let sse4 = ["has_sse3", "has_ssse3", "has_sse41"];
        for (features, has_vectors) in [(&sse4[..0], false), (&sse4[..2], false), (&sse4[..], true)]
        {
            for bits in [128, 512] {
                let embedder = Embedder::new(Options::new().max_vector_bits(bits).verify(true));
                let mut module = module_with(features, &[]);
                let prepared = embedder.prepare(module.isa(), &portable(REVERSE)).unwrap();
                assert!(!prepared.emit(Stage::Asm).unwrap().contains("by X86"));
                let (code, report) = define(&mut module, &embedder, portable(REVERSE));
                assert_eq!(has(&report, RemarkKind::Vectorized), has_vectors);
                assert_eq!(run(code, 201), Vec::from_iter((1..=201).rev()));
            }
        }
    }

    #[test]
    fn a_module_that_calls_a_function_to_probe_the_stack_need_not_have_one() {
        // Its masked lanes go through the stack, which makes a frame of many pages.
        let term = |k| format!("(b[i] > {k} ? b[(i + {k})] : 0)");
        let terms = Vec::from_iter((1..=40).map(term)).join(" ^ ");
        let source = format!(
            "void f(int n, char a[], char b[]) {{ for (int i = 0; i < n - 40; i++) a[i] = {terms}; }}"
        );
        let [optimised, plain] = [true, false].map(|optimize| {
            let mut module =
                module_with(&["has_sse3", "has_ssse3", "has_sse41"], &["enable_probestack"]);
            define(
                &mut module,
                &Embedder::new(Options::new().optimize(optimize)),
                portable(&source),
            )
            .0
        });
        let (mut expected, mut b) = ([0u8; 120], std::array::from_fn::<_, 120, _>(|i| i as u8));
        // SAFETY: as in `run`.
        unsafe {
            std::mem::transmute::<*const u8, TwoArrays>(plain)(
                120,
                expected.as_mut_ptr(),
                120,
                b.as_mut_ptr(),
                120,
            )
        };
        assert_eq!(run(optimised, 120), expected);
    }

    #[test]
    fn what_is_prepared_for_one_isa_does_not_go_into_another() {
        let (rich, mut function) = (module_with(&["has_sse3"], &[]), portable(REVERSE));
        let prepared = Embedder::new(Options::new()).prepare(rich.isa(), &function).unwrap();
        let error = prepared.install(&mut module_with(&[], &[]), &mut function).unwrap_err();
        assert!(error.message().contains("another ISA"), "{error}");
    }
}
