//! Removes arithmetic that hides what a loop does: that on constants, and that which nothing needs.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{
    Function, Inst, InstBuilder, InstructionData, Opcode, Value, ValueDef,
};
use rustc_hash::FxHashSet;

use super::ssa::{incoming, keep_arguments};

/// Whether an instruction may run anywhere that its operands exist, and gives the same there.
pub fn is_pure(function: &Function, inst: Inst) -> bool {
    let data = &function.dfg.insts[inst];
    let opcode = data.opcode();
    let touches = opcode.can_load() || opcode.can_store() || opcode.is_call();
    let reads_state = matches!(data, InstructionData::NullAry { .. });
    let has_effect = opcode.can_trap() || opcode.other_side_effects() || opcode.is_terminator();
    !(touches || reads_state || has_effect)
}

/// The value of an integer constant, with its sign.
pub fn constant(function: &Function, value: Value) -> Option<i64> {
    let dfg = &function.dfg;
    let InstructionData::UnaryImm { imm, .. } = dfg.insts[dfg.value_def(value).inst()?] else {
        return None;
    };
    let unused = 64u32.checked_sub(dfg.value_type(value).bits())?;
    Some(imm.bits() << unused >> unused)
}

pub fn fold_constants(function: &mut Function, cfg: &ControlFlowGraph) {
    let dominators = DominatorTree::with_function(function, cfg);
    let insts = dominators.cfg_rpo().flat_map(|&block| function.layout.block_insts(block));
    for inst in insts.collect::<Vec<Inst>>() {
        if let Some(number) = folded(function, inst) {
            let ty = function.dfg.value_type(function.dfg.first_result(inst));
            function.replace(inst).iconst(ty, number);
        }
    }
}

/// The result's bits, with zeros above them.
fn folded(function: &Function, inst: Inst) -> Option<i64> {
    let (dfg, operands) = (&function.dfg, function.dfg.inst_args(inst));
    let operand = |at: usize| constant(function, *operands.get(at)?);
    let (a, &result) = (operand(0)?, dfg.inst_results(inst).first()?);
    let bits = |value| Some(dfg.value_type(value).bits()).filter(|&bits| bits <= 64);
    let low_bits = |number: i64, of| Some(number & (u64::MAX >> (64 - bits(of)?)) as i64);
    let number = match dfg.insts[inst].opcode() {
        Opcode::Sextend | Opcode::Ireduce => a,
        Opcode::Uextend => low_bits(a, operands[0])?,
        Opcode::Ineg => a.wrapping_neg(),
        Opcode::Iadd => a.wrapping_add(operand(1)?),
        Opcode::Isub => a.wrapping_sub(operand(1)?),
        Opcode::Imul => a.wrapping_mul(operand(1)?),
        Opcode::Ishl => a << (operand(1)? & i64::from(bits(result)? - 1)),
        _ => return None,
    };
    low_bits(number, result)
}

/// Removes the parameters and the arithmetic that no effect, branch or result depends on.
pub fn remove_unused(function: &mut Function, cfg: &ControlFlowGraph) {
    let (dfg, blocks) = (&function.dfg, function.layout.blocks().collect::<Vec<_>>());
    let insts: Vec<Inst> = blocks.iter().flat_map(|&b| function.layout.block_insts(b)).collect();
    let mut pending: Vec<Value> =
        blocks.iter().take(1).flat_map(|&b| dfg.block_params(b)).copied().collect();
    for &inst in insts.iter().filter(|&&inst| !is_pure(function, inst)) {
        match dfg.insts[inst].opcode() {
            Opcode::Jump | Opcode::Brif | Opcode::BrTable => pending.extend(dfg.inst_args(inst)),
            _ => pending.extend(dfg.inst_values(inst)),
        }
    }
    let mut used = FxHashSet::default();
    while let Some(value) = pending.pop() {
        match dfg.value_def(value) {
            _ if !used.insert(value) => {}
            ValueDef::Result(inst, _) => pending.extend(dfg.inst_args(inst)),
            ValueDef::Param(block, position) => {
                pending.extend(incoming(function, cfg, block, position).filter_map(|(_, v)| v));
            }
            ValueDef::Union(..) => {}
        }
    }
    for inst in insts {
        let is_used = function.dfg.inst_results(inst).iter().any(|result| used.contains(result));
        if !is_used && is_pure(function, inst) {
            function.layout.remove_inst(inst);
        }
    }
    for block in blocks {
        let parameters = function.dfg.block_params(block).to_vec();
        keep_arguments(function, cfg, block, |position| used.contains(&parameters[position]));
        for parameter in parameters.into_iter().rev().filter(|value| !used.contains(value)) {
            function.dfg.remove_block_param(parameter);
        }
    }
}
