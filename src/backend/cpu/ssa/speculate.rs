//! Runs both arms of a short branch, and selects between their results.

use super::builder::{Builder, Origin, SPARE_BYTES, ScopeKind};
use super::{Address, Def, If, Node, Op, Reg, Ty};
use crate::ir::CompareOp;
use crate::ir::analysis::Touch;

/// Arms that cost up to this many simple operations both run, which beats a mispredicted branch.
/// Twice as many may if the branch is erratic.
const SPECULATION_BUDGET: usize = 12;

impl Builder<'_> {
    /// Makes ahead of a branch those loads that both its arms begin with, and that cannot fail.
    pub fn load_shared(&mut self, [first, second]: [Vec<Touch>; 2]) {
        for Touch { access, ty, lanes, .. } in first {
            let is_harmless = !access.checked
                && !access.volatile
                && !self.function.is_pointed(access.array)
                && !access.operands().any(|at| at.may_trap());
            if is_harmless
                && second
                    .iter()
                    .any(|other| (other.access, other.ty, other.lanes) == (access, ty, lanes))
            {
                self.load_access(Ty { element: ty, lanes }, access);
            }
        }
    }

    /// For the `arms` of a branch, and the pairs of values that they give.
    pub fn is_worth_speculating(
        &self,
        condition: Reg,
        arms: &[Vec<Node>; 2],
        pairs: impl Iterator<Item = (Reg, Reg)>,
    ) -> bool {
        let stores_little = |arm: &Vec<Node>| {
            let mut stores = arm.iter().filter_map(|node| match node {
                Node::Store { address, .. } => Some(*address),
                _ => None,
            });
            stores.next().is_none_or(|address| !self.keeps_a_record(condition, address))
                && stores.next().is_none()
        };
        let is_erratic = self.is_erratic(condition);
        let may_divert = is_erratic
            && arms.iter().all(stores_little)
            && arms.iter().flatten().any(|node| matches!(node, Node::Store { .. }));
        let nodes = arms.iter().flatten().map(|node| self.speculation_cost(node, may_divert));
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

    /// Adds a node of an arm outside its branch. Where the arm is not `taken`, an access goes to the
    /// stack, and a check passes.
    pub fn speculate(&mut self, mut node: Node, condition: Reg, taken: bool) {
        match &mut node {
            Node::Pure(reg) => self.places[reg.index()] = self.here(self.place(*reg).origin),
            Node::Store { address, .. } => self.divert(address, (condition, taken), 0),
            Node::Load { to, address, .. } => {
                // Apart from the stores, for which it would wait.
                self.divert(address, (condition, taken), SPARE_BYTES / 2);
                self.places[to.index()] = self.here(Origin::Data);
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

    /// Makes `address` that of a spare `byte`, unless `condition` is as wanted.
    fn divert(&mut self, address: &mut Address, (condition, wanted): (Reg, bool), byte: usize) {
        let pointer = self.without_index(*address).base;
        let (stack, offset) =
            (self.spare_slot(), self.int(i64::from(address.offset) - byte as i64));
        let spare = self.sub(stack, offset);
        let (a, b) = if wanted { (pointer, spare) } else { (spare, pointer) };
        (address.base, address.index) = (self.select(condition, a, b), None);
    }

    fn speculation_cost(&self, node: &Node, may_divert: bool) -> usize {
        let reg = match *node {
            Node::Pure(reg) => reg,
            Node::Store { value, .. } if may_divert && !self.ty(value).is_vector() => return 3,
            Node::Load { to, volatile: false, .. } if may_divert && !self.ty(to).is_vector() => {
                return 6;
            }
            Node::Fail { .. } if may_divert => return 1,
            _ => return usize::MAX,
        };
        match self.program.def(reg) {
            Def::Op(Op::Div | Op::Rem | Op::Sqrt, _) => usize::MAX,
            Def::Op(Op::Reinterpret, _) => 0,
            _ => usize::from(self.place(reg).origin != Origin::Arguments),
        }
    }
}
