//! Calls of the functions whose effects the host has declared.

use std::sync::Arc;

use cranelift_codegen::ir::{AbiParam, ArgumentPurpose, ExternalName, Inst, Signature, Value};
use cranelift_codegen::isa::CallConv;

use super::{Lift, Lifter};
use crate::frontend::clif::{Declared, Source, make, promises, scalar_type};
use crate::ir::{CallArgument, Callee, CalleeId, Effect, Expr, ExprKind, Host, StmtKind, Type};

/// What the C calling conventions pass in registers.
const MOST_INTEGERS: usize = 6;
const MOST_FLOATS: usize = 8;

/// Whether generated code can call a function as it calls the C library's.
fn is_plain(signature: &Signature) -> bool {
    let is_word = |parameter: &AbiParam| {
        parameter.purpose == ArgumentPurpose::Normal
            && scalar_type(parameter.value_type).is_some_and(|ty| ty.bytes() >= 4)
    };
    let is_c = match signature.call_conv {
        CallConv::WindowsFastcall => cfg!(windows),
        CallConv::SystemV | CallConv::AppleAarch64 => !cfg!(windows),
        _ => false,
    };
    let floats = signature.params.iter().filter(|p| p.value_type.is_float()).count();
    is_c && signature.params.iter().chain(&signature.returns).all(is_word)
        && signature.returns.len() <= 1
        && floats <= MOST_FLOATS
        && signature.params.len() - floats <= MOST_INTEGERS
}

impl Lifter<'_> {
    /// `memset` or `memmove`, by the elements that other accesses have made of the target.
    fn bulk(&mut self, inst: Inst, operands: &[Value], copies: bool) -> Lift<StmtKind> {
        let is_used = |&result: &Value| !self.flow.users[result].is_empty();
        let (&[target, source, bytes], false) =
            (operands, self.flow.function.dfg.inst_results(inst).iter().any(is_used))
        else {
            return self.refuse("it uses the result of filling or copying memory", None);
        };
        let pointer = [target, source]
            .into_iter()
            .take(1 + usize::from(copies))
            .find(|&own| self.element_size(own).is_some());
        let known = self.byte_at(pointer.unwrap_or(target), 0)?;
        let element = self.function.array(known.array).element;
        let (to, count) =
            (self.element_at(target, 0, element)?, self.in_units(bytes, element.bytes() as i64)?);
        if !copies {
            let ones = make::number(Type::I64, 0x0101_0101_0101_0101);
            let word = make::binary(
                make::MUL,
                make::cast(make::cast(self.expr(source)?, Type::U8), Type::I64),
                ones,
            );
            let bits = make::cast(
                word,
                [Type::I8, Type::I16, Type::I32, Type::I64][element.bytes().ilog2() as usize],
            );
            return Ok(StmtKind::Fill { to, value: make::reinterpret(bits, element), count });
        }
        let from = self.element_at(source, 0, element)?;
        if [&to, &from].iter().any(|access| self.function.array(access.array).element != element) {
            return self.refuse("it copies between arrays of different types", None);
        }
        Ok(StmtKind::Copy { to, from, count })
    }

    pub(super) fn call(&mut self, inst: Inst) -> Lift<StmtKind> {
        let (function, dfg) = (self.flow.function, &self.flow.function.dfg);
        let Some((func_ref, declared, operands)) = self.promises.callee(function, inst) else {
            let (what, help) = match promises::target(function, inst) {
                Some((callee, _)) => (
                    format!("the call of `{callee}`"),
                    "declare its effect with `Embedder::function`, or move it out of the loop",
                ),
                None => (
                    format!("`{}`", self.flow.opcode(inst)),
                    "call the function by name, and declare its effect",
                ),
            };
            return self.refuse(format!("{what} may have any effect"), Some(help));
        };
        let callee = &dfg.ext_funcs[func_ref];
        if let Declared::Fill | Declared::Copy = declared {
            return self.bulk(inst, operands, matches!(declared, Declared::Copy));
        }
        let values =
            operands.iter().map(|&operand| self.expr(operand)).collect::<Lift<Vec<Expr>>>()?;
        let result = dfg.inst_results(inst).first().copied();
        let (effect, pointers) = match declared {
            Declared::Fill | Declared::Copy => unreachable!("they have been lifted"),
            Declared::Effect(effect, pointers) => (effect, pointers),
            Declared::Math(math) => {
                if let ExternalName::User(_) = callee.name {
                    self.assume(format!(
                        "`{func_ref}` is taken to be `{}`, as `Embedder::math_function` declares",
                        math.name()
                    ));
                }

                let ty = result.and_then(|result| scalar_type(dfg.value_type(result)));
                let fits = |ty: &Type| {
                    ty.is_float()
                        && values.len() == math.arity()
                        && values.iter().all(|value| value.ty() == *ty)
                        && dfg.inst_results(inst).len() == 1
                };
                let Some((result, ty)) = result.zip(ty.filter(fits)) else {
                    let reason = format!("`{func_ref}` lacks the signature of `{}`", math.name());
                    return self.refuse(reason, None);
                };
                let value = Expr::new(ty, 1, ExprKind::Math(math, values));
                return Ok(StmtKind::Assign(self.variable(result)?, value));
            }
        };

        if !is_plain(&dfg.signatures[callee.signature])
            || dfg.user_stack_map_entries(inst).is_some()
        {
            let help = "give it the C calling convention, no stack map, and up to 6 integers and \
                        8 floats of 32 or 64 bits";
            return self
                .refuse(format!("the optimised loops cannot call `{func_ref}`"), Some(help));
        }
        let name = func_ref.to_string();
        let address = self.source(Source::Function(func_ref), Type::I64, name.clone())?;
        let scalars = [address].into_iter().chain(values);
        let mut arguments: Vec<CallArgument> = scalars.map(CallArgument::Scalar).collect();
        for &(position, bytes) in pointers.iter().filter(|_| effect != Effect::Pure) {
            let pointer = operands.get(position).copied();
            let Some(pointer) =
                pointer.filter(|&v| scalar_type(dfg.value_type(v)) == Some(Type::I64))
            else {
                return self.refuse(format!("argument {position} of `{name}` is no pointer"), None);
            };
            for offset in [0, i64::from(bytes.saturating_sub(1))] {
                arguments.push(CallArgument::Array(self.byte_at(pointer, offset)?));
            }
        }
        let result = result.map(|result| self.variable(result)).transpose()?;
        let returns = result.map(|var| self.function.var(var).ty);
        let callees = &mut self.function.callees;
        let known = callees.iter().position(|callee| callee.name == name).unwrap_or_else(|| {
            callees.push(Callee {
                external: None,
                name,
                effect,
                returns,
                host: Host(Arc::new(|_| None)),
            });
            callees.len() - 1
        });
        Ok(StmtKind::Call { callee: CalleeId(known as u32), arguments, result })
    }
}
