//! The host's side of one call: computing the arguments, and fetching the outputs.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, Function, GlobalValueData, InstBuilder, MemFlagsData, StackSlotData,
    StackSlotKind, TrapCode, Value, types,
};
use cranelift_module::{DataId, FuncId, Module};
use rustc_hash::FxHashMap;

use super::search::Found;
use crate::backend::cpu::Status;
use crate::backend::portable::{operation, type_of};
use crate::frontend::clif::{EarlyLoad, Lifted, Passed, Source};
use crate::ir::{Expr, ExprKind, RawArgument, VarId};

const FLAGS: MemFlagsData = MemFlagsData::trusted();
const ARGUMENT_BYTES: usize = size_of::<RawArgument>();

/// Computes invariants, without branches.
struct Evaluator<'a> {
    at: FuncCursor<'a>,
    lifted: &'a Lifted,
    /// Memory that may be read in place of what a load must not.
    harmless: Value,
    /// Each value with the early loads that it comes from.
    known: FxHashMap<Expr, (Value, Vec<VarId>)>,
    /// Each early load's value, and whether it was made.
    loaded: FxHashMap<VarId, (Value, Value)>,
    /// The early loads behind the values computed so far.
    relied_on: Vec<VarId>,
}

/// Adds the call before a section. Gives the block that runs after a call that did the work, and
/// each value that later code reads with its counterpart there.
pub fn dispatch(
    module: &mut impl Module,
    function: &mut Function,
    found: &Found,
    code: FuncId,
    data: DataId,
) -> (Block, Vec<(Value, Value)>) {
    let Found { section, lifted, .. } = found;
    let code = module.declare_func_in_func(code, function);
    let data = module.declare_data_in_func(data, function);
    // A module's parts may lie further apart than a near reference reaches.
    function.dfg.ext_funcs[code].colocated = false;
    if let GlobalValueData::Symbol { colocated, .. } = &mut function.global_values[data] {
        *colocated = false;
    }
    let mut signature = module.make_signature();
    signature.params.extend([types::I64, types::I64, types::I64, types::I32].map(AbiParam::new));
    signature.returns.push(AbiParam::new(types::I32));
    let signature = function.import_signature(signature);
    let output_at =
        |position: usize| (ARGUMENT_BYTES * lifted.arguments.len() + 8 * position) as i32;
    let size = output_at(lifted.outputs.len() + 1) as u32;
    let slot =
        function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3));

    let [rest, resume] = [(); 2].map(|()| function.dfg.make_block());
    let terminator = function.layout.last_inst(section.start).expect("a block has a terminator");
    function.layout.split_block(rest, terminator);
    function.layout.insert_block(resume, rest);
    let location = function.srcloc(terminator);
    let mut at = FuncCursor::new(function).with_srcloc(location).at_bottom(section.start);
    let frame = at.ins().stack_addr(types::I64, slot, 0);
    let (known, loaded, relied_on) = Default::default();
    let mut evaluator = Evaluator { at, lifted, harmless: frame, known, loaded, relied_on };
    let unmet = evaluator.first_unmet(found);
    for (position, passed) in lifted.arguments.iter().enumerate() {
        let word = match passed {
            Passed::Word(e) => evaluator.value(e),
            Passed::Output(output) => {
                evaluator.at.ins().stack_addr(types::I64, slot, output_at(*output))
            }
        };
        evaluator.at.ins().store(FLAGS, word, frame, (ARGUMENT_BYTES * position) as i32);
    }
    let mut at = evaluator.at;
    let (data, code) =
        (at.ins().symbol_value(types::I64, data), at.ins().func_addr(types::I64, code));
    let run = at.ins().load(types::I64, FLAGS, data, 0);
    let call = at.ins().call_indirect(signature, run, &[data, code, frame, unmet]);
    let status = at.func.dfg.first_result(call);
    at.ins().brif(status, resume, &[], rest, &[]);

    at.goto_bottom(resume);
    let has_failed = at.ins().icmp_imm_u(IntCC::Equal, status, Status::Failed as i64);
    at.ins().trapnz(has_failed, TrapCode::STACK_OVERFLOW);
    let fetch = |(position, &old): (usize, &Value)| {
        let ty = at.func.dfg.value_type(old);
        (old, at.ins().load(ty, FLAGS, frame, output_at(position)))
    };
    let mut outputs: Vec<(Value, Value)> = lifted.outputs.iter().enumerate().map(fetch).collect();
    let passed = outputs.drain(..at.func.dfg.num_block_params(section.exit));
    let passed: Vec<BlockArg> = passed.map(|(_, new)| new.into()).collect();
    at.ins().jump(section.exit, &passed);
    (resume, outputs)
}

impl Evaluator<'_> {
    /// Makes the early loads. Gives 0, or one more than the first reason not to call.
    fn first_unmet(&mut self, found: &Found) -> Value {
        let lifted = self.lifted;
        lifted.early_loads.iter().for_each(|load| self.load(load));
        let mut tests = Vec::new();
        let mut vars: Vec<VarId> = lifted.early_loads.iter().map(|load| load.var).collect();
        vars.sort_unstable();
        vars.dedup();
        tests.extend(vars.iter().map(|var| (self.loaded[var].1, found.unloaded_reason)));
        for ((holds, _), &reason) in lifted.requirements.iter().zip(&found.requirement_reasons) {
            tests.push((self.value(holds), reason));
        }
        let none = self.at.ins().iconst(types::I32, 0);
        tests.into_iter().rfold(none, |later, (holds, reason)| {
            let own = self.at.ins().iconst(types::I32, reason as i64 + 1);
            self.at.ins().select(holds, later, own)
        })
    }

    /// What stands for an early load so far.
    fn state(&mut self, var: VarId) -> (Value, Value) {
        let (at, ty) = (&mut self.at, type_of(self.lifted.function.var(var).ty));
        *self
            .loaded
            .entry(var)
            .or_insert_with(|| (at.ins().iconst(ty, 0), at.ins().iconst(types::I8, 0)))
    }

    fn load(&mut self, &EarlyLoad { var, ref guard }: &EarlyLoad) {
        let Source::Loaded(address, ty) = &self.lifted.sources[&var] else {
            return;
        };
        self.relied_on.clear();
        let mut conditions: Vec<Value> = guard.iter().map(|holds| self.value(holds)).collect();
        let address = self.value(address);
        self.relied_on.sort_unstable();
        self.relied_on.dedup();
        conditions.extend(self.relied_on.iter().map(|var| self.loaded[var].1));
        let holds = conditions.into_iter().reduce(|a, b| self.at.ins().band(a, b));
        let holds = holds.unwrap_or_else(|| self.at.ins().iconst(types::I8, 1));
        let address = self.at.ins().select(holds, address, self.harmless);
        let value = self.at.ins().load(type_of(*ty), MemFlagsData::new().with_notrap(), address, 0);
        let state = match self.loaded.get(&var) {
            None => (value, holds),
            Some(&(old, was_made)) => {
                (self.at.ins().select(holds, value, old), self.at.ins().bor(holds, was_made))
            }
        };
        self.loaded.insert(var, state);
        self.known.retain(|_, (_, loads)| !loads.contains(&var));
    }

    fn value(&mut self, e: &Expr) -> Value {
        if let Some((value, loads)) = self.known.get(e) {
            self.relied_on.extend(loads);
            return *value;
        }
        let mark = self.relied_on.len();
        let value = match e.kind() {
            ExprKind::Var(var) => self.source(*var),
            _ => {
                let mut operands = Vec::new();
                e.for_each_operand(|operand| operands.push(self.value(operand)));
                operation(&mut self.at, e, &operands).expect("invariants are plain arithmetic")
            }
        };
        let mut loads = self.relied_on[mark..].to_vec();
        loads.sort_unstable();
        loads.dedup();
        self.known.insert(e.clone(), (value, loads));
        value
    }

    fn source(&mut self, var: VarId) -> Value {
        match &self.lifted.sources[&var] {
            Source::Value(value) => *value,
            Source::Expr(e) => self.value(e),
            Source::Slot(slot) => self.at.ins().stack_addr(types::I64, *slot, 0),
            Source::Function(callee) => self.at.ins().func_addr(types::I64, *callee),
            Source::Loaded(..) => {
                self.relied_on.push(var);
                self.state(var).0
            }
            Source::Result(result, operands) => {
                let operands: Vec<Value> = operands.iter().map(|e| self.value(e)).collect();
                let dfg = &mut self.at.func.dfg;
                let definition = dfg.value_def(*result);
                let copy = dfg.clone_inst(definition.unwrap_inst());
                dfg.overwrite_inst_values(copy, operands.into_iter());
                let result = dfg.inst_results(copy)[definition.num()];
                self.at.insert_inst(copy);
                result
            }
        }
    }
}
