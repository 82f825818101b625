//! Calls of the functions whose effects the host has declared.

use std::sync::Arc;

use cranelift_codegen::ir::{
    AbiParam, ArgumentPurpose, ExternalName, Inst, InstructionData, Opcode, Signature,
};
use cranelift_codegen::isa::CallConv;

use super::{Lift, Lifter};
use crate::frontend::clif::{Declared, Source, scalar_type};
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
    pub(super) fn call(&mut self, inst: Inst) -> Lift<StmtKind> {
        let (function, dfg) = (self.flow.function, &self.flow.function.dfg);
        let InstructionData::Call { opcode: Opcode::Call, func_ref, .. } = dfg.insts[inst] else {
            let reason = format!("`{}` may have any effect", self.flow.opcode(inst));
            return self.refuse(reason, Some("call the function directly, and declare its effect"));
        };
        let callee = &dfg.ext_funcs[func_ref];
        let declared = match callee.name {
            ExternalName::User(name) if !callee.patchable => {
                self.promises.functions.get(&function.params.user_named_funcs()[name])
            }
            _ => None,
        };
        let operands = dfg.inst_args(inst);
        let values = operands.iter().map(|&operand| self.expr(operand));
        let result = dfg.inst_results(inst).first().copied();
        let (effect, pointers) = match declared {
            None | Some(Declared::Effect(Effect::Anything, _)) => {
                let help =
                    "declare its effect with `Embedder::function`, or move it out of the loop";
                let reason = format!("the call of `{func_ref}` may have any effect");
                return self.refuse(reason, Some(help));
            }
            Some(Declared::Effect(effect, pointers)) => (*effect, pointers),
            Some(&Declared::Math(math)) => {
                let values = values.collect::<Lift<Vec<Expr>>>()?;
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
        let values = values.collect::<Lift<Vec<Expr>>>()?;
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
            callees.push(Callee { name, effect, returns, host: Host(Arc::new(|_| None)) });
            callees.len() - 1
        });
        Ok(StmtKind::Call { callee: CalleeId(known as u32), arguments, result })
    }
}
