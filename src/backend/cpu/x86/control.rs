//! Instructions for branches, jumps, calls and loops.

use super::forms;
use super::instruction::{
    Base, Block, Branch, Call, Carry, Condition, Instruction, Item, Jump, Loop, Memory, Test,
};
use super::select::{Selector, storage};
use crate::backend::cpu::ssa::{self, CallTarget, Control, Node, Reg, Ty};

impl Selector<'_> {
    pub fn branch(&mut self, branch: &ssa::If) {
        let condition = self.test(branch.condition);
        self.flush();
        match (&branch.arms[0][..], &branch.arms[1][..], &branch.merged[..]) {
            ([Node::Jump { label, values }], [], []) => {
                return self.jump(Some(condition), *label, values);
            }
            ([], [Node::Jump { label, values }], []) => {
                return self.jump(Some(condition.opposite()), *label, values);
            }
            _ => {}
        }
        // An empty arm goes second, where no jump has to pass over the other.
        let (condition, order) = if branch.arms[0].is_empty() {
            (condition.opposite(), [1, 0])
        } else {
            (condition, [0, 1])
        };
        let index = self.unit.branches.len();
        self.unit.branches.push(Branch { condition, middle: 0, end: 0, merged: Vec::new() });
        self.unit.items.push(Item::If(index));
        let [middle, end] = [(0, Item::Else(index)), (1, Item::Join(index))].map(|(arm, item)| {
            self.nodes(&branch.arms[order[arm]]);
            self.unit.items.push(item);
            self.unit.items.len() - 1
        });
        let merge =
            |m: &ssa::Merged| (self.define(m.result), order.map(|arm| self.get(m.from[arm])));
        self.unit.branches[index] =
            Branch { condition, middle, end, merged: branch.merged.iter().map(merge).collect() };
    }

    pub fn open(&mut self, label: usize) {
        self.flush();
        let results = self.program.labels[label].iter().map(|&reg| self.define(reg)).collect();
        self.blocks.insert(label, self.unit.blocks.len());
        self.unit.items.push(Item::Open(self.unit.blocks.len()));
        self.unit.blocks.push(Block { end: 0, results });
    }

    pub fn jump(&mut self, condition: Option<Condition>, label: usize, values: &[Reg]) {
        self.flush();
        let values = values.iter().map(|&reg| self.get(reg)).collect();
        self.unit.items.push(Item::Jump(self.unit.jumps.len()));
        self.unit.jumps.push(Jump { condition, block: self.blocks[&label], values });
    }

    pub fn land(&mut self, label: usize) {
        let index = self.blocks[&label];
        self.unit.blocks[index].end = self.unit.items.len();
        self.unit.items.push(Item::Land(index));
    }

    pub fn call(&mut self, call: &ssa::Call) {
        let (CallTarget::Pointer(target) | CallTarget::Host(target)) = call.target else {
            unreachable!("wide units reach other units only through the runtime")
        };
        self.flush();
        let call = Call {
            target: self.get(target),
            arguments: call.arguments.iter().map(|&reg| self.get(reg)).collect(),
            result: call.result.map(|reg| self.define(reg)),
            fallible: call.kind == ssa::CallKind::Fallible,
        };
        self.unit.items.push(Item::Call(self.unit.calls.len()));
        self.unit.calls.push(call);
    }

    fn count(&mut self, counter: Reg, start: Reg, step: i64) -> Carry {
        let (current, word) = (self.get(counter), storage(Ty::WORD));
        let next = match i32::try_from(step) {
            Ok(step) => Memory::at(Base::Register(current), step),
            Err(_) => Memory {
                index: Some((self.constant(word, &step.to_le_bytes()), 1)),
                ..Memory::at(Base::Register(current), 0)
            },
        };
        Carry {
            initial: self.get(start),
            current,
            next: self.emit(word, Instruction::new(forms::LEA, 8).last(next)),
            result: self.add_virtual(word, None),
        }
    }

    pub fn repeat(&mut self, repeated: &ssa::Loop) {
        self.flush();
        let (index, start) = (self.unit.loops.len(), self.unit.items.len());
        self.unit.loops.push(Loop {
            end: 0,
            carried: Vec::new(),
            test: Test::Flags(Condition::EQUAL),
            is_hot: false,
        });
        self.unit.items.push(Item::Enter(index));
        if let Control::Counted { counter, .. } = repeated.control {
            self.define(counter);
        }
        for carried in &repeated.carried {
            self.define(carried.current);
        }
        self.nodes(&repeated.body);
        let (counter, test) = match repeated.control {
            Control::Counted { counter, start, end, step, may_be_empty } => {
                let bound = self.get(end);
                (Some(self.count(counter, start, step)), Test::Counter { bound, may_be_empty })
            }
            Control::While(again) => (None, Test::Flags(self.test(again))),
        };
        // A loop that masks its stores is most likely a remainder, which runs once.
        let masks = |item: &Item| matches!(item, Item::Plain(i) if i.result.is_none() && (i.mask.is_some() || i.selector.is_some()));
        let is_hot =
            self.unit.loops.len() == index + 1 && !self.unit.items[start..].iter().any(masks);
        let carried = repeated.carried.iter().map(|carried| Carry {
            initial: self.get(carried.initial),
            current: self.get(carried.current),
            next: self.get(carried.next),
            result: self.define(carried.result),
        });
        let carried = counter.into_iter().chain(carried).collect();
        let end = self.unit.items.len();
        self.unit.loops[index] = Loop { end, carried, test, is_hot };
        self.unit.items.push(Item::Repeat(index));
    }
}
