//! Runs both arms of a short branch, and selects between their results.

use super::builder::{Builder, Origin, ScopeKind};
use super::{Address, Def, If, Node, Op, Reg};
use crate::ir::CompareOp;

/// Arms that cost up to this many simple operations both run, which beats a mispredicted branch.
/// Twice as many may if the branch is erratic.
const SPECULATION_BUDGET: usize = 12;

impl Builder<'_> {
    /// For the `arms` of a branch, and the pairs of values that they give.
    pub fn is_worth_speculating(
        &self,
        condition: Reg,
        arms: &[Vec<Node>; 2],
        pairs: impl Iterator<Item = (Reg, Reg)>,
    ) -> bool {
        let mut stores = arms.iter().flatten().filter_map(|node| match node {
            Node::Store { address, .. } => Some(*address),
            _ => None,
        });
        let is_erratic = self.is_erratic(condition);
        let may_store = is_erratic
            && stores.next().is_some_and(|address| !self.keeps_a_record(condition, address))
            && stores.next().is_none();
        let nodes = arms.iter().flatten().map(|node| self.speculation_cost(node, may_store));
        let selects = pairs
            .filter(|(a, b)| a != b)
            .map(|(a, _)| if self.ty(a).is_vector() { usize::MAX } else { 1 });
        let budget = if is_erratic { 2 * SPECULATION_BUDGET } else { SPECULATION_BUDGET };
        nodes.chain(selects).fold(0, usize::saturating_add) <= budget
    }

    /// Whether `condition` comes from data, directly in an innermost counted loop.
    fn is_erratic(&self, condition: Reg) -> bool {
        let (place, level) = (self.place(condition), self.scopes.len() - 1);
        matches!(self.scopes[level].kind, ScopeKind::Loop(Some(_)))
            && (place.origin, place.level as usize) == (Origin::Data, level)
    }

    /// Whether `condition` ranks something against an element that data choose, which a store to
    /// `address` then replaces. Records are seldom broken, so such a branch is predictable.
    fn keeps_a_record(&self, condition: Reg, address: Address) -> bool {
        let Def::Op(Op::Compare(op), sides) = self.program.def(condition) else { return false };
        let is_old = |node: &Node| matches!(node, Node::Load { to, address: from, .. } if *from == address && sides.contains(to));
        let mut nearby = self.scopes[self.scopes.len() - 1].nodes.iter().rev().take(16);
        !matches!(op, CompareOp::Eq | CompareOp::Ne)
            && address.index.is_some_and(|(index, _)| self.place(index).origin == Origin::Data)
            && nearby.any(is_old)
    }

    /// Adds a node of an arm outside its branch. Where the arm is not `taken`, a store goes to the
    /// stack, and a check passes.
    pub fn speculate(&mut self, mut node: Node, condition: Reg, taken: bool) {
        match &mut node {
            Node::Pure(reg) => self.places[reg.index()] = self.here(self.place(*reg).origin),
            Node::Store { address, .. } => {
                let pointer = self.without_index(*address).base;
                let (stack, offset) = (self.spare_slot(), self.int(address.offset.into()));
                let spare = self.sub(stack, offset);
                let (a, b) = if taken { (pointer, spare) } else { (spare, pointer) };
                (address.base, address.index) = (self.select(condition, a, b), None);
            }
            Node::Fail { condition: fails, status } => {
                // The check seldom fails, so only then is the arm's own condition tested.
                self.open(ScopeKind::Plain);
                let runs = if taken { condition } else { self.not(condition) };
                self.push(Node::Fail { condition: runs, status: *status });
                let arms = [self.close(), Vec::new()];
                node = Node::If(Box::new(If {
                    condition: *fails,
                    arms,
                    merged: Vec::new(),
                    is_lopsided: false,
                }));
            }
            _ => unreachable!("no other node is speculated"),
        }
        self.push(node);
    }

    fn speculation_cost(&self, node: &Node, may_store: bool) -> usize {
        let reg = match *node {
            Node::Pure(reg) => reg,
            Node::Store { value, .. } if may_store && !self.ty(value).is_vector() => return 3,
            Node::Fail { .. } if may_store => return 1,
            _ => return usize::MAX,
        };
        match self.program.def(reg) {
            Def::Op(Op::Div | Op::Rem | Op::Sqrt, _) => usize::MAX,
            Def::Op(Op::Reinterpret, _) => 0,
            _ => usize::from(self.place(reg).origin != Origin::Arguments),
        }
    }
}
