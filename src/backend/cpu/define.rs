//! Defining a program's units in any Cranelift module.

use std::cell::RefCell;

use cranelift_codegen::Context;
use cranelift_codegen::binemit::Reloc;
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::{FuncId, Module, ModuleReloc};

use super::ssa::{Generator, Program};
use super::{Error, clif, x86};

thread_local! {
    /// Cranelift's buffers, which are dear to allocate for each function.
    static CONTEXTS: RefCell<(Context, FunctionBuilderContext)> =
        RefCell::new((Context::new(), FunctionBuilderContext::new()));
}

/// A unit that has just been defined.
pub(super) enum Defined<'a> {
    Cranelift(&'a Context),
    Wide(&'a x86::Assembled),
}

type Observer<'a> = &'a mut dyn FnMut(usize, Defined<'_>);

/// Defines every unit, shows each to `observe`, and gives the main one.
///
/// The code refers to nothing outside itself, so the module needs no symbols.
pub(super) fn define(
    module: &mut impl Module,
    program: &Program,
    mut observe: Option<Observer<'_>>,
) -> Result<FuncId, Error> {
    let signature = clif::unit_signature(module.isa());
    let mut ids = Vec::new();
    for _ in &program.units {
        ids.push(module.declare_anonymous_function(&signature)?);
    }
    CONTEXTS.with_borrow_mut(|(context, builder_context)| {
        // Callees go first, so that after an error nothing refers to a unit that is missing.
        for (index, unit) in program.units.iter().enumerate().rev() {
            let assembled;
            let defined = if unit.generator == Generator::Cranelift {
                context.clear();
                context.set_disasm(observe.is_some());
                context.func.signature = signature.clone();
                clif::translate(program, unit, module, &ids, &mut context.func, builder_context);
                module.define_function(ids[index], context)?;
                Defined::Cranelift(context)
            } else {
                assembled = x86::assemble(program, unit)?;
                let link = |&(offset, unit): &(usize, u32)| ModuleReloc {
                    offset: offset as u32,
                    kind: Reloc::Abs8,
                    name: ids[unit as usize].into(),
                    addend: 0,
                };
                let links: Vec<ModuleReloc> = assembled.unit_addresses.iter().map(link).collect();
                module.define_function_bytes(ids[index], 64, &assembled.bytes, &links)?;
                Defined::Wide(&assembled)
            };
            if let Some(observe) = &mut observe {
                observe(index, defined);
            }
        }
        Ok(ids[0])
    })
}
