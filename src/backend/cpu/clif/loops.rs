//! Loops, with their constants made ahead of them and without a counter that nothing reads.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self, Block, BlockArg, Inst, InstBuilder, Value, types};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::backend::cpu::ssa::{Control, Def, Loop, Node, Op, Reg, Ty, visit};

/// The constants of an innermost loop.
pub(super) struct Preheader {
    /// The branch into the loop.
    entry: Inst,
    constants: FxHashMap<(ir::Type, [u8; 16]), Value>,
}

/// Whether `nodes` hold a loop, other than in an arm that hardly ever runs.
fn has_hot_loop(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| match node {
        Node::Loop(_) => true,
        Node::If(branch) if branch.is_lopsided => has_hot_loop(&branch.arms[0]),
        _ => node.bodies().iter().any(|body| has_hot_loop(body)),
    })
}

impl Translator<'_> {
    /// The first of `bytes` as a `ty`. Any but a small integer takes a load or several instructions.
    pub(super) fn constant(&mut self, ty: ir::Type, bytes: [u8; 16]) -> Value {
        self.builder.ensure_inserted_block();
        let block = self.builder.current_block().expect("a block is open");
        let mut at = FuncCursor::new(self.builder.func).at_bottom(block);
        match &mut self.preheader {
            None => make_constant(&mut at, ty, bytes),
            Some(Preheader { entry, constants }) => {
                *constants.entry((ty, bytes)).or_insert_with(|| {
                    at.goto_inst(*entry);
                    make_constant(&mut at, ty, bytes)
                })
            }
        }
    }

    pub(super) fn repeat(&mut self, repeated: &Loop) {
        let (carried, is_innermost) = (|| repeated.carried.iter(), !has_hot_loop(&repeated.body));
        let stand_in = is_innermost.then(|| self.end_of_a_pointer(repeated)).flatten();
        let counter = match repeated.control {
            Control::Counted { counter, .. } if stand_in.is_none() => Some(counter),
            _ => None,
        };
        let blocks = [
            self.block(carried().map(|c| c.current).chain(counter)),
            self.block(carried().map(|c| c.result)),
        ];

        let initial = self.arguments(carried().map(|c| c.initial));
        let originals = if is_innermost { self.copy_invariants(repeated) } else { Vec::new() };
        let entry = match repeated.control {
            Control::Counted { start, end, may_be_empty, .. } => {
                let start = self.get(start);
                let runs = may_be_empty.then(|| self.is_below(start, end));
                self.enter_if(runs, blocks, &initial, counter.and(Some(start)))
            }
            Control::While(_) => self.enter_if(None, blocks, &initial, None),
        };
        let own = is_innermost.then(|| Preheader { entry, constants: FxHashMap::default() });
        let outer = std::mem::replace(&mut self.preheader, own);
        self.builder.switch_to_block(blocks[0]);
        self.depth += 1;
        self.nodes(&repeated.body);
        self.depth -= 1;

        let next = self.arguments(carried().map(|c| c.next));
        let (again, counter) = match (repeated.control, stand_in) {
            (Control::While(again), _) => (self.get(again), None),
            (_, Some((pointer, end))) => {
                let pointer = self.get(pointer);
                (self.builder.ins().icmp(IntCC::NotEqual, pointer, end), None)
            }
            (Control::Counted { counter, end, step, .. }, None) => {
                let counter = self.get(counter);
                let counter = self.builder.ins().iadd_imm_s(counter, step);
                (self.is_below(counter, end), Some(counter))
            }
        };
        self.enter_if(Some(again), blocks, &next, counter);
        self.preheader = outer;
        self.values.extend(originals);
        self.builder.switch_to_block(blocks[1]);
    }

    /// Gives the integers that a loop reads short lives of their own, and returns the originals. In a deep
    /// nest Cranelift runs out of registers, and reloads what lives long even in the innermost loop.
    fn copy_invariants(&mut self, repeated: &Loop) -> Vec<(Reg, Value)> {
        let (program, mut read) = (self.program, Vec::new());
        if let Control::Counted { end, .. } = repeated.control {
            read.push(end);
        }
        visit(&repeated.body, &mut |node| node.for_each_use(program, |reg| read.push(reg)));
        read.sort_unstable();
        read.dedup();
        let is_own = |reg: &Reg| {
            matches!(repeated.control, Control::Counted { counter, .. } if counter == *reg)
                || repeated.carried.iter().any(|own| own.current == *reg)
        };
        let is_integer = |ty: Ty| !ty.is_vector() && ty.element.is_integer();
        let invariants =
            read.into_iter().filter(|reg| is_integer(program.ty(*reg)) && !is_own(reg));
        let originals =
            Vec::from_iter(invariants.filter_map(|reg| Some((reg, *self.values.get(&reg)?))));
        for &(reg, original) in &originals {
            let copy =
                if self.depth > 1 { self.builder.ins().iadd_imm_s(original, 0) } else { original };
            let copy = self.opaque(copy);
            self.values.insert(reg, copy);
        }
        originals
    }

    fn is_below(&mut self, counter: Value, end: Reg) -> Value {
        let end = self.get(end);
        self.builder.ins().icmp(IntCC::SignedLessThan, counter, end)
    }

    fn enter_if(
        &mut self,
        condition: Option<Value>,
        [head, after]: [Block; 2],
        values: &[BlockArg],
        counter: Option<Value>,
    ) -> Inst {
        let counter = counter.map(BlockArg::from);
        match condition {
            Some(condition) => self.builder.ins().brif(
                condition,
                head,
                values.iter().chain(&counter),
                after,
                values,
            ),
            None => self.builder.ins().jump(head, values.iter().chain(&counter)),
        }
    }

    /// The next value of a pointer that can stand in for the counter, and its value at the end.
    fn end_of_a_pointer(&mut self, repeated: &Loop) -> Option<(Reg, Value)> {
        let (program, Control::Counted { counter, start, end, step, .. }) =
            (self.program, repeated.control)
        else {
            return None;
        };
        // Only a loop with an exit can have an end so far away that the pointer would wrap.
        let mut needs_counter =
            step.count_ones() != 1 || repeated.carried.iter().any(|own| own.next == counter);
        visit(&repeated.body, &mut |node| {
            needs_counter |= matches!(
                node,
                Node::Jump { .. } | Node::Fail { .. } | Node::Return | Node::Call(_)
            );
            node.for_each_use(program, |reg| needs_counter |= reg == counter);
        });
        let mut pointers = repeated
            .carried
            .iter()
            .filter(|own| !needs_counter && program.ty(own.next) == Ty::WORD);
        let (pointer, stride) = pointers.find_map(|own| match program.def(own.next) {
            Def::Op(Op::Add, terms) if terms[0] == own.current => Some((
                own,
                i16::try_from(program.constant(terms[1])? as i64)
                    .ok()
                    .filter(|stride| *stride != 0)?,
            )),
            _ => None,
        })?;
        let [start, end, first] = [start, end, pointer.initial].map(|reg| self.get(reg));
        let length = self.builder.ins().isub(end, start);
        let length = self.builder.ins().iadd_imm_s(length, step - 1);
        let trips = self.builder.ins().ushr_imm_u(length, i64::from(step.ilog2()));
        let distance = self.builder.ins().imul_imm_s(trips, i64::from(stride));
        Some((pointer.next, self.builder.ins().iadd(first, distance)))
    }
}

fn make_constant(at: &mut FuncCursor, ty: ir::Type, bytes: [u8; 16]) -> Value {
    let bits = u128::from_le_bytes(bytes) as u64;
    match ty {
        types::F32 => at.ins().f32const(Ieee32::with_bits(bits as u32)),
        types::F64 => at.ins().f64const(Ieee64::with_bits(bits)),
        _ if ty.is_int() => at.ins().iconst(ty, (bits & u64::MAX >> (64 - ty.bits())) as i64),
        _ => {
            let constant = at.func.dfg.constants.insert(bytes[..].into());
            at.ins().vconst(ty, constant)
        }
    }
}
