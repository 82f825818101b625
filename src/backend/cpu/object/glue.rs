//! What the small functions around the units have in common.

use cranelift_codegen::ir::{
    AbiParam, InstBuilder, MemFlagsData, Signature, StackSlotData, StackSlotKind, Type as Register,
    Value, types,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::{FuncId, Module};

use crate::backend::cpu::Error;
use crate::ir::Type;

pub(super) const FLAGS: MemFlagsData = MemFlagsData::new().with_notrap();

pub(super) fn is_arm(module: &impl Module) -> bool {
    module.isa().name() != "x64"
}

pub(super) struct Glue<'a, M> {
    pub module: &'a mut M,
    pub code: FunctionBuilder<'a>,
}

/// Defines a function. `body` takes its parameters and gives its results.
pub(super) fn define<M: Module>(
    module: &mut M,
    id: FuncId,
    signature: Signature,
    body: impl FnOnce(&mut Glue<M>, Vec<Value>) -> Result<Vec<Value>, Error>,
) -> Result<(), Error> {
    let (mut context, mut builder_context) = (module.make_context(), FunctionBuilderContext::new());
    context.func.signature = signature;
    let mut code = FunctionBuilder::new(&mut context.func, &mut builder_context);
    let (block, target) = (code.create_block(), module.target_config());
    code.append_block_params_for_function_params(block);
    code.switch_to_block(block);
    let parameters = code.block_params(block).to_vec();
    let mut glue = Glue { module: &mut *module, code };
    let results = body(&mut glue, parameters)?;
    glue.code.ins().return_(&results);
    glue.code.seal_all_blocks();
    glue.code.finalize(target);
    Ok(module.define_function(id, &mut context)?)
}

impl<M: Module> Glue<'_, M> {
    /// Room for so many bytes, and for a word that starts at the last of them.
    pub fn slot(&mut self, bytes: usize) -> Value {
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, bytes as u32 + 8, 4);
        let slot = self.code.create_sized_stack_slot(slot);
        self.code.ins().stack_addr(types::I64, slot, 0)
    }

    pub fn number(&mut self, number: usize) -> Value {
        self.code.ins().iconst(types::I64, number as i64)
    }

    pub fn load(&mut self, ty: Register, base: Value, word: usize) -> Value {
        self.code.ins().load(ty, FLAGS, base, 8 * word as i32)
    }

    pub fn store(&mut self, value: Value, base: Value, word: usize) {
        self.code.ins().store(FLAGS, value, base, 8 * word as i32);
    }

    /// A number as `Value::bits` has it.
    pub fn widened(&mut self, value: Value, ty: Type) -> Value {
        match ty {
            _ if ty.is_float() || ty.bytes() == 8 => value,
            _ if ty.is_signed() => self.code.ins().sextend(types::I64, value),
            _ => self.code.ins().uextend(types::I64, value),
        }
    }

    pub fn gather(&mut self, pieces: &[(Option<i32>, Register)], from: Value) -> Vec<Value> {
        pieces
            .iter()
            .map(|&(offset, ty)| self.code.ins().load(ty, FLAGS, from, offset.unwrap_or(0)))
            .collect()
    }

    pub fn scatter(
        &mut self,
        pieces: &[(Option<i32>, Register)],
        values: &mut dyn Iterator<Item = Value>,
        to: Value,
    ) {
        for (&(offset, _), value) in pieces.iter().zip(values) {
            if let Some(offset) = offset {
                self.code.ins().store(FLAGS, value, to, offset);
            }
        }
    }

    pub fn call(
        &mut self,
        callee: FuncId,
        signature: Signature,
        arguments: &[Value],
    ) -> Vec<Value> {
        let callee = self.module.declare_func_in_func(callee, self.code.func);
        self.code.func.dfg.ext_funcs[callee].signature = self.code.import_signature(signature);
        let call = self.code.ins().call(callee, arguments);
        self.code.inst_results(call).to_vec()
    }

    /// Calls a function of the runtime if `condition` is as `wanted`.
    pub fn call_if(
        &mut self,
        (condition, wanted): (Value, bool),
        name: &str,
        arguments: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Result<(), Error> {
        let [rare, rest] = [(); 2].map(|()| self.code.create_block());
        let [yes, no] = if wanted { [rare, rest] } else { [rest, rare] };
        self.code.ins().brif(condition, yes, &[], no, &[]);
        self.code.set_cold_block(rare);
        self.code.switch_to_block(rare);
        let (callee, arguments) = (super::runtime_function(self.module, name)?, arguments(self));
        let mut signature = self.module.make_signature();
        signature.params.resize(arguments.len(), AbiParam::new(types::I64));
        self.call(callee, signature, &arguments);
        self.code.ins().jump(rest, &[]);
        self.code.switch_to_block(rest);
        Ok(())
    }
}
