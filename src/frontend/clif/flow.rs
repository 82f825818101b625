//! The shape of a simplified function: its loops, and where each goes when it ends.

use std::cell::Cell;

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, BlockCall, Function, Inst, Opcode, Value};
use cranelift_codegen::loop_analysis::{Loop, LoopAnalysis};

use super::alike::Alike;
use super::polls::Polls;
use super::prune::is_pure;
use super::ssa::destinations;
use crate::ir::Span;

/// Integer arithmetic of more operations than this gets a variable instead of being repeated.
const HEAVIEST: u32 = 64;

pub(crate) struct Flow<'f> {
    pub function: &'f Function,
    pub cfg: ControlFlowGraph,
    pub(super) dominators: DominatorTree,
    pub loops: LoopAnalysis,
    /// Each block's position in reverse postorder.
    pub(super) order: SecondaryMap<Block, u32>,
    /// Whether every path from a block ends in a trap.
    pub(super) is_doomed: SecondaryMap<Block, bool>,
    pub nests: SecondaryMap<Loop, Nest>,
    pub outermost: Vec<Loop>,
    /// The blocks that a cycle is entered at, where that is not its only entry.
    pub irreducible: Vec<Block>,
    pub users: SecondaryMap<Value, Vec<Inst>>,
    pub(super) alike: Alike,
    pub(super) polls: Polls,
    /// Whether a value ends a long chain of integer arithmetic.
    pub(super) is_heavy: SecondaryMap<Value, bool>,
    /// Whether the host multiplies or shifts a value somewhere.
    pub(super) is_scaled: SecondaryMap<Value, bool>,
    /// A block that the host does not know, and the one by which remarks name it.
    pub(super) stand_in: Option<(Block, Block)>,
    /// The instructions that views of it have copied.
    pub(super) copied: Cell<usize>,
}

/// A loop and those inside it. Lists are in reverse postorder.
#[derive(Clone, Default)]
pub(crate) struct Nest {
    /// Its own blocks, without those of inner loops.
    pub(super) blocks: Vec<Block>,
    pub children: Vec<Loop>,
    /// Where it goes when it ends in the ordinary way.
    pub(super) follow: Option<Block>,
    /// The block whose test ends it in that way.
    pub(super) tester: Option<Block>,
    /// For a loop tested at the bottom: the block with the test, and the edge back to the header.
    pub(super) tail: Option<(Block, BlockCall)>,
}

impl<'f> Flow<'f> {
    pub fn new(function: &'f Function) -> Flow<'f> {
        let cfg = ControlFlowGraph::with_function(function);
        let dominators = DominatorTree::with_function(function, &cfg);
        let mut loops = LoopAnalysis::new();
        loops.compute(function, &cfg, &dominators);
        let blocks: Vec<Block> = dominators.cfg_rpo().copied().collect();
        let mut flow = Flow {
            function,
            cfg,
            dominators,
            polls: Polls::new(loops.loops().count()),
            loops,
            order: SecondaryMap::new(),
            is_doomed: SecondaryMap::new(),
            nests: SecondaryMap::new(),
            outermost: Vec::new(),
            irreducible: Vec::new(),
            users: SecondaryMap::new(),
            alike: Alike::new(function, &blocks),
            is_heavy: SecondaryMap::new(),
            is_scaled: SecondaryMap::new(),
            stand_in: None,
            copied: Cell::new(0),
        };
        for (position, &block) in blocks.iter().enumerate().rev() {
            flow.order[block] = position as u32;
            let traps = flow.opcode(flow.terminator(block)) == Opcode::Trap;
            let doomed = flow.cfg.succ_iter(block).map(|to| flow.is_doomed[to]);
            flow.is_doomed[block] = doomed.reduce(|a, b| a && b).unwrap_or(traps);
        }
        let mut weights = SecondaryMap::new();
        for &block in &blocks {
            flow.place(block);
            flow.note_values(block, &mut weights);
        }
        for lp in flow.loops.loops() {
            flow.find_end(lp);
        }
        flow
    }

    fn place(&mut self, block: Block) {
        let enters_a_cycle = self.cfg.pred_iter(block).any(|from| {
            self.order[from.block] > self.order[block]
                && !self.dominators.block_dominates(block, from.block)
        });
        self.irreducible.extend(enters_a_cycle.then_some(block));
        let Some(lp) = self.loops.innermost_loop(block) else {
            return;
        };
        self.nests[lp].blocks.push(block);
        match self.loops.loop_parent(lp) {
            _ if self.loops.loop_header(lp) != block => {}
            Some(parent) => self.nests[parent].children.push(lp),
            None => self.outermost.push(lp),
        }
    }

    fn note_values(&mut self, block: Block, weights: &mut SecondaryMap<Value, u32>) {
        let dfg = &self.function.dfg;
        for inst in self.function.layout.block_insts(block) {
            dfg.inst_values(inst).for_each(|value| self.users[value].push(inst));
            let opcode = self.opcode(inst);
            if matches!(opcode, Opcode::Imul | Opcode::Ishl) {
                dfg.inst_args(inst).iter().for_each(|&value| self.is_scaled[value] = true);
            }
            let is_integer = |result: &&Value| dfg.value_type(**result).is_int();
            let weight = 1 + dfg.inst_args(inst).iter().map(|&v| weights[v].max(1)).sum::<u32>();
            // These name an operand more than once.
            let repeats =
                matches!(opcode, Opcode::Bitselect | Opcode::Rotl | Opcode::Rotr | Opcode::Ctz)
                    || dfg.inst_results(inst).len() > 1;
            let weight = weight * if repeats { 4 } else { 1 };
            for &result in dfg.inst_results(inst).iter().filter(is_integer) {
                if !opcode.can_load() && !opcode.is_call() {
                    self.is_heavy[result] = weight > HEAVIEST;
                    weights[result] = if weight > HEAVIEST { 1 } else { weight };
                }
            }
        }
    }

    /// Tells a loop's own test from its bounds checks. A wrong guess only loses the optimisation.
    fn find_end(&mut self, lp: Loop) {
        let mut exits = Vec::new();
        for &from in &self.nests[lp].blocks {
            let leaving = self.cfg.succ_iter(from).filter(|&to| !self.loops.is_in_loop(to, lp));
            exits.extend(leaving.map(|to| (from, to)));
        }
        let rank = |&(_, to): &(Block, Block)| {
            let stays = self.loops.loop_parent(lp).is_none_or(|p| self.loops.is_in_loop(to, p));
            (stays, !self.is_doomed[to], !self.function.layout.is_cold(to))
        };
        let best = exits.iter().map(rank).max();
        exits.retain(|exit| Some(rank(exit)) == best);
        let (Some(&first), Some(&(from, last))) = (exits.first(), exits.last()) else {
            return;
        };
        let back = self.straight_back(from, lp);
        let is_only = exits.iter().filter(|(_, to)| *to == last).count() == 1;
        let (tester, follow) = if back.is_some() { (from, last) } else { first };
        (self.nests[lp].tester, self.nests[lp].follow) = (Some(tester), Some(follow));
        self.nests[lp].tail = back.filter(|_| is_only).map(|back| (from, back));
    }

    /// The edge to the header, if only arithmetic lies between it and the end of `block`.
    fn straight_back(&self, mut block: Block, lp: Loop) -> Option<BlockCall> {
        loop {
            let mut edges = self.edges(block).iter();
            let edge = *edges.find(|edge| self.loops.is_in_loop(self.target(edge), lp))?;
            block = self.target(&edge);
            if block == self.loops.loop_header(lp) {
                return Some(edge);
            }
            let is_quiet = |inst| self.is_pure(inst) || self.opcode(inst) == Opcode::Jump;
            let is_own = self.loops.innermost_loop(block) == Some(lp);
            let is_plain = is_own && self.function.layout.block_insts(block).all(is_quiet);
            (is_plain && self.cfg.pred_iter(block).count() == 1).then_some(())?;
        }
    }

    /// The block with the one edge back to a loop's header.
    pub fn latch(&self, lp: Loop) -> Block {
        let mut sources = self.cfg.pred_iter(self.loops.loop_header(lp)).map(|from| from.block);
        sources.find(|&from| self.loops.is_in_loop(from, lp)).expect("a loop has an edge back")
    }

    pub(super) fn is_pure(&self, inst: Inst) -> bool {
        is_pure(self.function, inst)
    }

    pub(super) fn opcode(&self, inst: Inst) -> Opcode {
        self.function.dfg.insts[inst].opcode()
    }

    pub fn terminator(&self, block: Block) -> Inst {
        self.function.layout.last_inst(block).expect("a verified block has a terminator")
    }

    pub(super) fn edges(&self, block: Block) -> &'f [BlockCall] {
        destinations(self.function, self.terminator(block))
    }

    pub(super) fn target(&self, edge: &BlockCall) -> Block {
        edge.block(&self.function.dfg.value_lists)
    }

    pub fn block_of(&self, value: Value) -> Block {
        let definition = self.function.dfg.value_def(value);
        let block = definition.inst().and_then(|inst| self.function.layout.inst_block(inst));
        block.unwrap_or_else(|| definition.unwrap_block())
    }

    /// A span starts at the number of its block, and its line is the host's source location.
    pub(super) fn span_of(&self, inst: Inst, block: Block) -> Span {
        let location = self.function.srcloc(inst);
        let line = if location.is_default() { 0 } else { location.bits() };
        let block = self.stand_in.filter(|pair| pair.0 == block).map_or(block, |pair| pair.1);
        Span { start: block.as_u32(), end: block.as_u32(), line, column: 1 }
    }

    pub fn span(&self, block: Block) -> Span {
        let first = self.function.layout.first_inst(block);
        self.span_of(first.unwrap_or_else(|| self.terminator(block)), block)
    }
}
