//! Putting the calls into the host's function.
//!
//! ```text
//! start:  ..., the call, brif done, resume, rest
//! rest:   start's old terminator, and then the section's own blocks
//! resume: loads the outputs, and jumps to the section's exit
//! ```

use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, Function, Inst, Value};
use cranelift_module::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dispatch::dispatch;
use super::search::Found;
use crate::Error;
use crate::frontend::clif::ssa::Variable;

/// Defines each section's code, and calls it from the simplified function.
pub fn splice(
    module: &mut impl Module,
    function: &mut Function,
    sections: &[Found],
) -> Result<(), Error> {
    let mut resumptions = Vec::new();
    for found in sections {
        let (code, data) = found.guest.define(module, found.first_reason)?;
        resumptions.push(dispatch(module, function, found, code, data));
    }
    let outputs = resumptions.iter().flat_map(|(_, outputs)| outputs);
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
    for (found, (resume, outputs)) in sections.iter().zip(resumptions) {
        let members: FxHashSet<Block> = found.section.blocks.iter().copied().collect();
        for (old, new) in outputs {
            let defined_in = |block| match block == resume {
                true => Some(new),
                false => members.contains(&block).then_some(old),
            };
            let mut variable = Variable::new(&cfg, function.dfg.value_type(old), defined_in);
            for &(block, inst) in users[&old].iter().filter(|(block, _)| !members.contains(block)) {
                let merged = variable.read(function, block);
                function
                    .dfg
                    .map_inst_values(inst, |value| if value == old { merged } else { value });
            }
        }
    }
    Ok(())
}
