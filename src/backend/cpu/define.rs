//! Compiling a program's units, and defining them in any Cranelift module.

use std::cell::Cell;

use cranelift_codegen::Context;
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::{FuncId, Module, ModuleError};

use super::ssa::{Generator, Program};
use super::{Error, clif, x86};

thread_local! {
    /// Cranelift's buffers, which are dear to allocate for each function. Only a translation that
    /// ends leaves them clean, so they are taken out, and put back after success.
    static CONTEXTS: Cell<Option<Box<(Context, FunctionBuilderContext)>>> = const { Cell::new(None) };
}

/// A unit that has just been compiled.
pub(super) enum Compiled<'a> {
    Cranelift(&'a Context),
    Wide(&'a x86::Assembled),
}

type Observer<'a> = &'a mut dyn FnMut(usize, Compiled<'_>);

/// A unit's machine code, which belongs to no module yet.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Object {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

/// No unit needs more.
pub(super) const ALIGNMENT: usize = 64;

/// Compiles every unit, and shows each to `observe`.
///
/// A unit holds no address, so it runs wherever it is put. Only Cranelift's units need `isa`.
pub(super) fn compile(
    program: &Program,
    isa: Option<&dyn TargetIsa>,
    mut observe: Option<Observer<'_>>,
) -> Result<Vec<Object>, Error> {
    let new = || Box::new((Context::new(), FunctionBuilderContext::new()));
    let (mut contexts, mut objects) = (CONTEXTS.take().unwrap_or_else(new), Vec::new());
    let (context, builder_context) = &mut *contexts;
    for (index, unit) in program.units.iter().enumerate() {
        let assembled;
        let compiled = if unit.generator == Generator::Cranelift {
            let isa = isa.expect("a unit for Cranelift has an ISA");
            context.clear();
            context.set_disasm(observe.is_some());
            clif::translate(program, unit, isa, &mut context.func, builder_context);
            context.compile(isa, &mut Default::default()).map_err(ModuleError::from)?;
            objects.push(Object::of_cranelift(context)?);
            Compiled::Cranelift(context)
        } else {
            assembled = x86::assemble(program, unit)?;
            objects.push(Object { bytes: assembled.bytes.clone() });
            Compiled::Wide(&assembled)
        };
        if let Some(observe) = &mut observe {
            observe(index, compiled);
        }
    }
    CONTEXTS.set(Some(contexts));
    Ok(objects)
}

impl Object {
    fn of_cranelift(context: &Context) -> Result<Object, Error> {
        let code = &context.compiled_code().expect("it has just been compiled").buffer;
        if !code.relocs().is_empty() {
            return Err(Error::Unsupported("an operation that Cranelift leaves to a library"));
        }
        Ok(Object { bytes: clif::neon::with_shifts(code) })
    }
}

/// Defines the units of one program. The main one is the first.
pub(super) fn define(module: &mut impl Module, objects: &[Object]) -> Result<Vec<FuncId>, Error> {
    let signature = clif::unit_signature(module.isa());
    let define = |object: &Object| {
        let id = module.declare_anonymous_function(&signature)?;
        module.define_function_bytes(id, ALIGNMENT as u64, &object.bytes, &[])?;
        Ok(id)
    };
    objects.iter().map(define).collect()
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::compile;
    use crate::backend::cpu::{host_machine, isa, ssa};

    #[test]
    fn a_panic_leaves_nothing_behind_for_the_next_compile() {
        let source = "void f(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] += i; }";
        let (function, isa) = (crate::frontend::c::parse(source, None).unwrap(), isa().unwrap());
        let program = || ssa::build(&function, &host_machine(0, 1)).unwrap();
        let bytes = |program| compile(&program, Some(&*isa), None).unwrap().remove(0).bytes;
        let (before, mut broken) = (bytes(program()), program());
        // Without its first node, the unit reads a value that nothing defines.
        broken.units[0].body.remove(0);
        assert!(catch_unwind(AssertUnwindSafe(|| bytes(broken))).is_err());
        assert_eq!(bytes(program()), before);
    }
}
