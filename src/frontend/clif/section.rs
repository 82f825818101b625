//! Sections: runs of nests with one entry and one ordinary exit.
//!
//! Any other edge out of a section is one that the run-time check must rule out.

use std::collections::BTreeSet;

use cranelift_codegen::ir::{Block, Inst, Opcode, Value};
use cranelift_codegen::loop_analysis::Loop;
use rustc_hash::FxHashSet;

use super::Flow;
use super::ssa::incoming;

/// A run is cut between its nests past either of these, as the scheduler takes more than linear time.
const MOST_NESTS: usize = 16;
const PREFERRED_STORES: usize = 48;
/// No section has more blocks.
const MOST_BLOCKS: usize = 4000;

#[derive(Clone)]
pub(crate) struct Section {
    /// The section begins with this block's terminator.
    pub start: Block,
    /// In reverse postorder. They hold neither `start` nor `exit`.
    pub blocks: Vec<Block>,
    pub exit: Block,
    pub nests: Vec<Loop>,
}

impl Flow<'_> {
    /// The longest section that begins with `first`, has at most `most` nests, and lies clear of
    /// the blocks that are `taken`.
    pub fn section(&self, first: Loop, most: usize, taken: &FxHashSet<Block>) -> Option<Section> {
        let preheader = self.dominators.idom(self.loops.loop_header(first));
        let preheader = preheader.filter(|block| !taken.contains(block))?;
        // A loop tested at the bottom belongs with the test that skips it.
        let guard = self.dominators.idom(preheader).filter(|guard| {
            self.nests[first].tail.is_some()
                && self.opcode(self.terminator(*guard)) == Opcode::Brif
                && self.cfg.succ_iter(*guard).any(|to| to == preheader)
                && self.loops.innermost_loop(*guard) == self.loops.loop_parent(first)
                && !taken.contains(guard)
        });
        let from = |start| self.grow(start, most.min(MOST_NESTS)).filter(|s| s.nests[0] == first);
        guard.and_then(from).or_else(|| from(preheader))
    }

    /// Takes blocks in order, and remembers the last place after a nest where all paths meet.
    fn grow(&self, start: Block, most: usize) -> Option<Section> {
        let level = self.loops.innermost_loop(start);
        let (mut members, mut nests) = (FxHashSet::from_iter([start]), Vec::new());
        let (mut blocks, mut stores, mut best) = (Vec::new(), 0, None);
        let ordinary = |from| self.cfg.succ_iter(from).filter(|&to| !self.is_doomed[to]);
        let mut pending: BTreeSet<_> = ordinary(start).map(|to| (self.order[to], to)).collect();
        // An edge back to the header of the loop around is taken last.
        let next = |pending: &BTreeSet<(u32, Block)>| {
            pending.range((self.order[start] + 1, Block::from_u32(0))..).next().copied()
        };
        while let Some((position, block)) = next(&pending) {
            pending.remove(&(position, block));
            let nest = self.loops.is_loop_header(block);
            let is_entered_from_inside = self.cfg.pred_iter(block).all(|from| {
                members.contains(&from.block)
                    || nest.is_some_and(|lp| self.loops.is_in_loop(from.block, lp))
            });
            let around =
                nest.map_or(self.loops.innermost_loop(block), |lp| self.loops.loop_parent(lp));
            if !is_entered_from_inside || around != level {
                break;
            }
            let added = blocks.len();
            match nest {
                Some(lp) => {
                    let Some(follow) = self.nests[lp].follow.filter(|_| nests.len() < most) else {
                        break;
                    };
                    self.gather(lp, &mut blocks);
                    pending.insert((self.order[follow], follow));
                    nests.push(lp);
                }
                None if self.edges(block).is_empty() => break,
                None => {
                    blocks.push(block);
                    pending.extend(ordinary(block).map(|to| (self.order[to], to)));
                }
            }
            members.extend(&blocks[added..]);
            let insts = blocks[added..].iter().flat_map(|&b| self.function.layout.block_insts(b));
            stores += insts.filter(|&inst| self.opcode(inst).can_store()).count();
            if blocks.len() > MOST_BLOCKS || (stores > PREFERRED_STORES && best.is_some()) {
                break;
            }
            let has_new_nest = best.map_or(0, |(_, count, _)| count) < nests.len();
            if let (true, 1, Some(&(_, exit))) = (has_new_nest, pending.len(), pending.first()) {
                best = Some((blocks.len(), nests.len(), exit));
            }
        }
        let (block_count, nest_count, exit) = best?;
        blocks.truncate(block_count);
        blocks.sort_unstable_by_key(|&block| self.order[block]);
        nests.truncate(nest_count);
        (!blocks.contains(&exit)).then_some(Section { start, blocks, exit, nests })
    }

    pub(super) fn gather(&self, nest: Loop, blocks: &mut Vec<Block>) {
        let mut pending = vec![nest];
        while let Some(lp) = pending.pop().filter(|_| blocks.len() <= MOST_BLOCKS) {
            blocks.extend(&self.nests[lp].blocks);
            pending.extend(&self.nests[lp].children);
        }
    }

    /// A loop alone, for a prefix of its iterations. Its exit means nothing.
    pub fn single(&self, lp: Loop, taken: &FxHashSet<Block>) -> Option<Section> {
        let (header, mut blocks) = (self.loops.loop_header(lp), Vec::new());
        let start = self.dominators.idom(header).filter(|block| !taken.contains(block))?;
        self.gather(lp, &mut blocks);
        blocks.sort_unstable_by_key(|&block| self.order[block]);
        let is_plain = |&block: &Block| {
            matches!(
                self.opcode(self.terminator(block)),
                Opcode::Jump | Opcode::Brif | Opcode::BrTable
            )
        };
        let is_simple = blocks.iter().all(is_plain)
            && self.opcode(self.terminator(self.latch(lp))) != Opcode::BrTable;
        (blocks.len() <= MOST_BLOCKS && is_simple).then_some(Section {
            start,
            blocks,
            exit: header,
            nests: vec![lp],
        })
    }

    /// Whether a loop may end otherwise than on a test of counters, or call what it need not.
    pub(super) fn may_be_cut_short(&self, section: &Section) -> bool {
        let (dfg, lp) = (&self.function.dfg, section.nests[0]);
        let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
        for &block in &section.blocks {
            let insts = || self.function.layout.block_insts(block);
            let is_optional = || !self.dominators.block_dominates(block, self.latch(lp));
            if insts().any(|inst| self.opcode(inst).is_call()) && is_optional() {
                return true;
            }
            let leaves = self.cfg.succ_iter(block).any(|to| !self.loops.is_in_loop(to, lp));
            let guards = |&inst: &Inst| {
                self.opcode(inst).can_trap() || self.opcode(inst) == Opcode::SelectSpectreGuard
            };
            let tests = insts().filter(guards).chain(leaves.then(|| self.terminator(block)));
            pending.extend(tests.flat_map(|inst| dfg.inst_args(inst)));
        }
        while let Some(value) = pending.pop() {
            let (block, definition) = (self.block_of(value), dfg.value_def(value));
            match definition.inst() {
                _ if !self.loops.is_in_loop(block, lp) || !seen.insert(value) => {}
                Some(inst) if self.is_pure(inst) => pending.extend(dfg.inst_args(inst)),
                Some(_) => return true,
                None => pending.extend(
                    incoming(self.function, &self.cfg, block, definition.num())
                        .filter_map(|own| own.1),
                ),
            }
        }
        false
    }

    pub fn instructions(&self, section: &Section) -> Vec<Inst> {
        section.blocks.iter().flat_map(|&block| self.function.layout.block_insts(block)).collect()
    }

    /// The exit's parameters, then the section's values that later code reads.
    pub fn results(&self, section: &Section) -> Vec<Value> {
        let members = FxHashSet::from_iter(section.blocks.iter().copied());
        let (dfg, layout) = (&self.function.dfg, &self.function.layout);
        // The last stretch from the exit to such a block cannot go through the section again.
        let dominates = |a, b| self.dominators.block_dominates(a, b);
        let is_past_exit = |block| {
            section.start != section.exit
                && dominates(section.start, section.exit)
                && dominates(section.exit, block)
        };
        let is_live = |&value: &Value| {
            let users = self.users[value].iter().filter_map(|&inst| layout.inst_block(inst));
            let mut pending: Vec<Block> = users.filter(|b| !members.contains(b)).collect();
            let mut seen = FxHashSet::default();
            while let Some(block) = pending.pop() {
                if block == section.exit || is_past_exit(block) {
                    return true;
                }
                let sources = self.cfg.pred_iter(block).map(|from| from.block);
                pending.extend(sources.filter(|b| !members.contains(b) && seen.insert(*b)));
            }
            false
        };
        let values = section.blocks.iter().flat_map(|&block| {
            let results = layout.block_insts(block).flat_map(|inst| dfg.inst_results(inst));
            dfg.block_params(block).iter().chain(results).copied()
        });
        dfg.block_params(section.exit).iter().copied().chain(values.filter(is_live)).collect()
    }

    /// Which of a section's nests holds a block, or else how many come before it.
    pub fn nest_at(&self, section: &Section, block: Block) -> usize {
        let holds = |&lp: &Loop| self.loops.is_in_loop(block, lp);
        let precedes = |lp: &&Loop| self.order[self.loops.loop_header(**lp)] < self.order[block];
        let before = || section.nests.iter().filter(precedes).count();
        section.nests.iter().position(holds).unwrap_or_else(before)
    }
}
