//! Putting the calls into the host's function, and joining their outputs with the loops' own values.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, Function, GlobalValueData, Inst, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_module::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use super::call::Link;
use super::dispatch::{Resumption, dispatch};
use super::search::Found;
use crate::Error;
use crate::frontend::clif::ssa::Variable;

/// Defines each section's code, and declares it in the function.
pub fn define(
    module: &mut impl Module,
    function: &mut Function,
    sections: &[Found],
) -> Result<Vec<Link>, Error> {
    let link = |found: &Found| {
        let (code, data) = found.guest.define(module, found.first_reason)?;
        let (code, data) = (
            module.declare_func_in_func(code, function),
            module.declare_data_in_func(data, function),
        );
        // A module's parts may lie further apart than a near reference reaches.
        function.dfg.ext_funcs[code].colocated = false;
        if let GlobalValueData::Symbol { colocated, .. } = &mut function.global_values[data] {
            *colocated = false;
        }
        Ok(Link::Symbols(code, data))
    };
    sections.iter().map(link).collect()
}

/// Calls each section's code from the simplified function. `convention` is that of C.
pub fn splice(function: &mut Function, sections: &[Found], links: Vec<Link>, convention: CallConv) {
    let call = |(found, link)| Some((found, dispatch(function, found, (link, convention))?));
    let resumptions: Vec<(&Found, Resumption)> =
        sections.iter().zip(links).filter_map(call).collect();
    let outputs = resumptions.iter().flat_map(|(_, (_, outputs))| outputs);
    let mut users: FxHashMap<Value, Vec<(Block, Inst)>> =
        outputs.map(|&(old, _)| (old, Vec::new())).collect();
    for block in function.layout.blocks() {
        for inst in function.layout.block_insts(block) {
            for value in function.dfg.inst_values(inst) {
                users.entry(value).and_modify(|users| users.push((block, inst)));
            }
        }
    }
    let cfg = ControlFlowGraph::with_function(function);
    let dominators = DominatorTree::with_function(function, &cfg);
    let dominates = |a, b| dominators.block_dominates(a, b);
    for (found, (resume, outputs)) in resumptions {
        let (start, exit) = (found.section.start, found.section.exit);
        let members: FxHashSet<Block> = found.section.blocks.iter().copied().collect();
        for (old, new) in outputs {
            let defined_in = |block| match block == resume {
                true => Some(new),
                false => members.contains(&block).then_some(old),
            };
            let mut variable = Variable::new(&cfg, function.dfg.value_type(old), defined_in);
            for &(block, inst) in users[&old].iter().filter(|(block, _)| !members.contains(block)) {
                // Past the exit the value is the exit's, and needs no parameter at each later loop.
                let is_past_exit =
                    start != exit && dominates(start, exit) && dominates(exit, block);
                let merged = variable.read(function, if is_past_exit { exit } else { block });
                function
                    .dfg
                    .map_inst_values(inst, |value| if value == old { merged } else { value });
            }
        }
    }
}
