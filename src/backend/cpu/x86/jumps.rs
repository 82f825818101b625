//! Where values live when control jumps to the end of a block.
//!
//! After a block, as after a branch, values are where they were before it. Each jump moves them
//! there. The moves of a conditional jump lie after the function, out of the loop's way.

use super::allocate::{Allocator, Holders};
use super::instruction::{Item, Register};
use super::moves::Move;
use super::regions::{position_of, vacancy};

/// The end of a block that is being compiled, or has been.
#[derive(Default)]
pub(super) struct Landing {
    holders: Holders,
    /// The length of the log of stores at the block's start.
    stores: usize,
    /// The jumps that wait for its position in the code.
    jumps: Vec<usize>,
    position: usize,
}

/// The moves on the way from a conditional jump to the end of a block.
pub(super) struct Detour {
    jump: usize,
    moves: Vec<Move>,
    block: usize,
}

impl Allocator {
    pub fn open(&mut self, index: usize) {
        let block = &self.unit.blocks[index];
        let (end, results) = (block.end, block.results.clone());
        let mut holders = self.surviving(&self.holders, end);
        for (at, &result) in results.iter().enumerate() {
            let class = self.class(result);
            let holders = &mut holders[class as usize];
            let hint = self.hints[result as usize].map(|register| register as usize);
            let hint = hint.filter(|&register| holders[register].is_none());
            match hint.or_else(|| vacancy(holders, self.usable(class))) {
                Some(register) => holders[register] = Some(result),
                None => _ = self.home_until(result, self.liveness.last_use(result).max(end)),
            }
            if let Item::Jump(last) = self.unit.items[end - 1] {
                let value = self.unit.jumps[last].values[at];
                self.hints[value as usize] = position_of(holders, result);
            }
        }
        self.landings.push(Landing { holders, stores: self.store_log.len(), ..Landing::default() });
    }

    /// Leaves the registers as they were, for the code that runs if the jump is not taken.
    pub fn jump(&mut self, index: usize) {
        let jump = &self.unit.jumps[index];
        let (block, condition) = (jump.block, jump.condition);
        let results = self.unit.blocks[block].results.iter().copied();
        let renamed: Vec<(Register, Register)> = results.zip(jump.values.iter().copied()).collect();
        let wanted = self.landings[block].holders;
        let moves = self.moves_to(&wanted, &renamed);
        if condition.is_some() && !moves.is_empty() {
            let jump = self.assembler.jump(condition);
            return self.detours.push(Detour { jump, moves, block });
        }
        self.copy_all(moves);
        if self.position + 1 < self.unit.blocks[block].end {
            self.landings[block].jumps.push(self.assembler.jump(condition));
        }
    }

    pub fn land(&mut self, index: usize) {
        let landing = &mut self.landings[index];
        landing.position = self.assembler.bytes.len();
        landing.jumps.iter().for_each(|&jump| self.assembler.land(jump));
        let (holders, stores) = (landing.holders, landing.stores);
        self.forget_stores_since(stores);
        self.adopt(&holders);
        for result in self.unit.blocks[index].results.clone() {
            if self.register_of(result).is_none() {
                self.mark_stored(result);
            }
        }
        self.release_dead();
    }

    pub fn emit_detours(&mut self) {
        for Detour { jump, moves, block } in std::mem::take(&mut self.detours) {
            self.assembler.land(jump);
            self.copy_all(moves);
            self.assembler.jump_to(self.landings[block].position);
        }
    }
}
