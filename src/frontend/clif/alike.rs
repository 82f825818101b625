//! Values that are probably equal: those that the same operations and loads compute.
//!
//! A host often loads an array's base once for each access. Nothing here is proved, as memory may
//! change between two loads, so a user must test the equality or need only a guess.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Value};
use cranelift_codegen::packed_option::PackedOption;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Alike(SecondaryMap<Value, PackedOption<Value>>);

impl Alike {
    /// `blocks` are in reverse postorder.
    pub fn new(function: &Function, blocks: &[Block]) -> Alike {
        let insts: Vec<Inst> =
            blocks.iter().flat_map(|&b| function.layout.block_insts(b)).collect();
        let hopeful = Alike::find(function, &insts, |_| true);
        let stores = insts.iter().filter(|&&inst| function.dfg.insts[inst].opcode().can_store());
        let stored: FxHashSet<_> = stores.map(|&inst| hopeful.place(function, inst)).collect();
        Alike::find(function, &insts, |load| !stored.contains(&hopeful.place(function, load)))
    }

    fn find(function: &Function, insts: &[Inst], is_steady: impl Fn(Inst) -> bool) -> Alike {
        let (dfg, mut alike, mut firsts) = (&function.dfg, Alike::default(), FxHashMap::default());
        for &inst in insts {
            let immediate = match dfg.insts[inst] {
                InstructionData::UnaryImm { imm, .. } => imm.bits(),
                InstructionData::Load { offset, .. } if is_steady(inst) => offset.into(),
                InstructionData::UnaryGlobalValue { global_value, .. } => {
                    global_value.as_u32().into()
                }
                InstructionData::StackAddr { stack_slot, offset, .. } => {
                    i64::from(stack_slot.as_u32()) << 32 ^ i64::from(offset)
                }
                InstructionData::Unary { .. } | InstructionData::Binary { .. } => 0,
                _ => continue,
            };
            if let &[result] = dfg.inst_results(inst) {
                let operands =
                    [0, 1].map(|at| dfg.inst_args(inst).get(at).map(|&v| alike.first(v)));
                let opcode = dfg.insts[inst].opcode();
                let key = (opcode, dfg.value_type(result), operands, immediate);
                alike.0[result] = (*firsts.entry(key).or_insert(result)).into();
            }
        }
        alike
    }

    /// The value that stands for all those like this one.
    pub fn first(&self, value: Value) -> Value {
        self.0[value].expand().unwrap_or(value)
    }

    /// The same for two loads or stores that probably touch the same place.
    pub fn place(&self, function: &Function, inst: Inst) -> Option<(Value, i64)> {
        place(function, inst).map(|(address, offset)| (self.first(address), offset))
    }
}

/// The address operand and the offset of a load or a store.
pub fn place(function: &Function, inst: Inst) -> Option<(Value, i64)> {
    match function.dfg.insts[inst] {
        InstructionData::Load { arg, offset, .. } => Some((arg, offset.into())),
        InstructionData::Store { args, offset, .. } => Some((args[1], offset.into())),
        _ => None,
    }
}
