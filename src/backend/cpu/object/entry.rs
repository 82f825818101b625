//! The function that C calls. It does what `Code::run` does in the JIT.

use cranelift_codegen::ir::{InstBuilder, types};
use cranelift_module::{DataId, FuncId, Module};

use super::abi::{Convention, Passing, number};
use super::glue;
use crate::backend::cpu::clif::{lane_type, unit_signature};
use crate::backend::cpu::ssa::frame;
use crate::backend::cpu::{Error, Image};
use crate::ir::{Formal, Function, Role, Type};

/// A function's table, which starts with its imports.
pub(super) struct Table {
    pub data: DataId,
    /// The globals follow in the order of the arguments, and then a message for each fault.
    pub first_global: usize,
    pub first_fault: usize,
    /// Where the arguments of `polylift_require` start, if the processor must be checked.
    pub check: Option<usize>,
}

/// Where an argument of the IR comes from.
enum Source {
    Number(Type),
    Value(Passing, usize),
    Result,
    Global,
    Nothing,
}

pub(super) fn define(
    module: &mut impl Module,
    id: FuncId,
    (function, image): (&Function, &Image),
    main: FuncId,
    table: Table,
) -> Result<(), Error> {
    let mut convention = Convention::new(module.make_signature(), glue::is_arm(module));
    let result = function.interface.declared.iter().find(|own| own.1.role == Role::Result);
    let result =
        result.map(|(_, declared)| (convention.result(&declared.layout), declared.layout.bytes()));
    convention.signature.returns.extend(function.returns.map(number));
    let source = |formal: &Formal| {
        let ty = match *formal {
            Formal::Scalar(var) => function.var(var).ty,
            Formal::Array(array) if function.interface.pointees == Some(array) => {
                return Source::Nothing;
            }
            Formal::Array(array) => {
                match function.declared(array).map(|own| (&own.role, &own.layout)) {
                    Some((Role::ByValue, layout)) => {
                        return Source::Value(convention.argument(layout), layout.bytes());
                    }
                    Some((Role::Result, _)) => return Source::Result,
                    Some((Role::Global(_), _)) => return Source::Global,
                    _ => Type::U64,
                }
            }
        };
        convention.push(number(ty));
        Source::Number(ty)
    };
    let sources = Vec::from_iter(function.arguments.iter().map(source));
    glue::define(module, id, convention.signature, |glue, parameters| {
        let mut parameters = parameters.into_iter();
        let mut next = || parameters.next().expect("the signature has a parameter for it");
        let data = glue.module.declare_data_in_func(table.data, glue.code.func);
        let (words, zero) = (glue.code.ins().symbol_value(types::I64, data), glue.number(0));
        let returned = match &result {
            Some((Passing::Address, _)) => next(),
            Some((_, bytes)) => glue.slot(*bytes),
            None => zero,
        };
        let (arguments, mut globals) = (glue.slot(16 * sources.len()), table.first_global..);
        for (position, source) in sources.iter().enumerate() {
            let value = match source {
                Source::Number(ty) => glue.widened(next(), *ty),
                Source::Value(Passing::Address, _) => next(),
                Source::Value(Passing::Pieces(pieces), bytes) => {
                    let copy = glue.slot(*bytes);
                    glue.scatter(pieces, &mut std::iter::repeat_with(&mut next), copy);
                    copy
                }
                Source::Result => returned,
                Source::Global => {
                    glue.load(types::I64, words, globals.next().expect("the range has no end"))
                }
                Source::Nothing => zero,
            };
            glue.store(value, arguments, 2 * position);
        }
        if let Some(first) = table.check {
            let place = glue.load(types::I64, words, first + 2);
            let has_passed = glue.load(types::I64, place, 0);
            glue.call_if((has_passed, false), "require", |glue| {
                (first..first + 3).map(|word| glue.load(types::I64, words, word)).collect()
            })?;
        }
        // Nothing reads the words of the events.
        let (own, workspace) = (glue.slot(8 * (frame::EVENTS + image.events.len())), glue.slot(24));
        let filled = [
            (frame::ARGUMENTS, arguments),
            (frame::IMPORTS, words),
            (frame::WORKSPACE, workspace),
            (frame::RESULT, zero),
            (frame::CLOCK, zero),
        ];
        filled.into_iter().for_each(|(word, value)| glue.store(value, own, word));
        let has_workspace = image.threads.is_some() || image.scratch_depths > 0;
        for (word, number) in [image.threads.unwrap_or(1), image.scratch_depths, 0]
            .into_iter()
            .enumerate()
            .filter(|_| has_workspace)
        {
            let number = glue.number(number);
            glue.store(number, workspace, word);
        }
        let status =
            glue.call(main, unit_signature(glue.module.isa()), &[own, zero, zero, zero])[0];
        if !image.faults.is_empty() {
            glue.call_if((status, true), "stop", |glue| {
                let status = glue.widened(status, Type::U32);
                let offset = glue.code.ins().ishl_imm_u(status, 3);
                let shifted = glue.code.ins().iadd(words, offset);
                vec![glue.code.ins().load(
                    types::I64,
                    glue::FLAGS,
                    shifted,
                    8 * table.first_fault as i32 - 8,
                )]
            })?;
        }
        if has_workspace {
            let seats = glue.load(types::I64, workspace, 2);
            glue.call_if((seats, true), "release", |_| vec![workspace])?;
        }
        Ok(match &result {
            Some((Passing::Pieces(pieces), _)) => glue.gather(pieces, returned),
            _ => Vec::from_iter(
                function.returns.map(|ty| glue.load(lane_type(ty), own, frame::RESULT)),
            ),
        })
    })
}
