//! The call of a C function, from the words that generated code has laid out for it.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{AbiParam, InstBuilder, Value, types};
use cranelift_module::{FuncId, Module, ModuleReloc};

use super::abi::{Convention, Passing, number};
use super::glue::{self, FLAGS, Glue};
use crate::backend::cpu::Error;
use crate::backend::cpu::clif::lane_type;
use crate::backend::cpu::ssa::CallSite;
use crate::ir::Type;

/// Defines a function that takes the site's `RawArgument`s, and leaves the result in the first.
pub(super) fn define(module: &mut impl Module, site: &CallSite) -> Result<FuncId, Error> {
    let external =
        site.callee.external.as_ref().ok_or(Error::Unsupported("a call of a closure"))?;
    let mut target = super::symbol(module, &external.symbol)?;
    if external.fixed.is_some() && !glue::is_arm(module) {
        target = announcing_vectors(module, target)?;
    }
    let mut signature = module.make_signature();
    let mut convention = Convention::new(signature.clone(), glue::is_arm(module));
    signature.params.push(AbiParam::new(types::I64));
    let id = module.declare_anonymous_function(&signature)?;
    glue::define(module, id, signature, |glue, parameters| {
        let (buffer, mut arguments) = (parameters[0], Vec::new());
        let result = external.result.as_ref().map(|layout| {
            (
                convention.result(layout),
                glue.load(types::I64, buffer, 2 * external.by_value.len()),
                layout.bytes(),
            )
        });
        if let Some((Passing::Address, place, _)) = result {
            arguments.push(place);
        }
        convention.signature.returns.extend(site.callee.returns.map(number));
        for (position, (&(ty, is_array), by_value)) in
            site.arguments.iter().zip(&external.by_value).enumerate()
        {
            let ty = if is_array { Type::U64 } else { ty };
            let word = glue.load(lane_type(ty), buffer, 2 * position);
            let Some(layout) = by_value else {
                convention.push(number(ty));
                arguments.push(word);
                continue;
            };
            // Whole words are read, of which the value may fill only a part.
            let copy = glue.slot(layout.bytes());
            copy_bytes(glue, word, copy, layout.bytes());
            match convention.argument(layout) {
                Passing::Pieces(pieces) => arguments.extend(glue.gather(&pieces, copy)),
                Passing::Address => arguments.push(copy),
            }
        }
        let results = glue.call(target, convention.signature, &arguments);
        if let Some((Passing::Pieces(pieces), place, bytes)) = result {
            let copy = glue.slot(bytes);
            glue.scatter(&pieces, &mut results.into_iter(), copy);
            copy_bytes(glue, copy, place, bytes);
        } else if let Some(ty) = site.callee.returns {
            let value = glue.widened(results[0], ty);
            glue.code.ins().store(FLAGS, value, buffer, 0);
        }
        Ok(Vec::new())
    })?;
    Ok(id)
}

fn copy_bytes(glue: &mut Glue<impl Module>, from: Value, to: Value, bytes: usize) {
    glue.code.emit_small_memory_copy(
        glue.module.target_config(),
        to,
        from,
        bytes as u64,
        1,
        1,
        true,
        FLAGS,
    );
}

/// A variadic function on x86-64 learns from AL how many vector registers to save.
fn announcing_vectors(module: &mut impl Module, target: FuncId) -> Result<FuncId, Error> {
    let id = module.declare_anonymous_function(&module.make_signature())?;
    // mov al, 8; jmp target
    let jump =
        ModuleReloc { offset: 3, kind: Reloc::X86CallPLTRel4, name: target.into(), addend: -4 };
    module.define_function_bytes(id, 8, &[0xb0, 8, 0xe9, 0, 0, 0, 0], &[jump])?;
    Ok(id)
}
