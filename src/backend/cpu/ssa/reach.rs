//! Whether the current statement is reached, as far as the arguments alone decide that.
//!
//! The answer is a value without a node, which is computed only if a reservation of scratch memory
//! asks for it. Counted loops are taken to run.

use super::builder::{Builder, Origin};
use super::{Op, Reg, Ty};
use crate::ir::Type;

#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    /// Absent where it depends on data, or if nothing will ask.
    pub condition: Option<Reg>,
    /// The least depth that `leave` has been given since the last fork.
    farthest_jump: Option<usize>,
}

/// A place where paths part, and what has reached the place where they meet again.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    before: Reach,
    open_blocks: usize,
    after: Option<Reg>,
}

impl Builder<'_> {
    fn truth(&mut self, value: bool) -> Reg {
        self.bits(Ty::scalar(Type::Bool), value.into())
    }

    pub fn start_reach(&mut self) {
        self.reach.condition = self.survey.has_scratch.then(|| self.truth(true));
    }

    pub fn fork(&mut self) -> Fork {
        let before = self.reach;
        self.reach.farthest_jump = None;
        Fork { before, open_blocks: self.blocks.len(), after: Some(self.truth(false)) }
    }

    pub fn take_arm(&mut self, fork: &Fork, condition: Reg, taken: bool) {
        let is_known = self.place(condition).origin == Origin::Arguments;
        self.reach.condition = fork.before.condition.filter(|_| is_known).map(|reached| {
            let flip = self.truth(!taken);
            let holds = self.detached(Op::Xor, &[condition, flip]);
            self.detached(Op::And, &[reached, holds])
        });
    }

    pub fn flow_into(&mut self, fork: &mut Fork) {
        let paths = fork.after.zip(self.reach.condition);
        fork.after = paths.map(|(a, b)| self.detached(Op::Or, &[a, b]));
    }

    /// Notes a jump to the end of the block at this depth, counted from 1, or a return for 0.
    pub fn leave(&mut self, depth: usize) {
        self.reach = Reach {
            condition: self.survey.has_scratch.then(|| self.truth(false)),
            farthest_jump: self.reach.farthest_jump.into_iter().chain([depth]).min(),
        };
    }

    pub fn rejoin(&mut self, fork: Fork) {
        let escape = self.reach.farthest_jump.filter(|&depth| depth <= fork.open_blocks);
        self.reach = Reach {
            condition: if escape.is_some() { fork.after } else { fork.before.condition },
            farthest_jump: escape.into_iter().chain(fork.before.farthest_jump).min(),
        };
    }
}
