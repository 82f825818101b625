//! Branches and loops, and the values that cross their edges.

use super::address::Stepping;
use super::builder::{Binding, Builder, Origin, ScopeKind};
use super::polynomial::Polynomial;
use super::reach::Fork;
use super::{Carried, Control, Def, If, Loop, Merged, Node, Op, Reg, Regs, Ty};
use crate::ir::{BinaryOp, Expr, ExprKind, Label, Stmt, VarId};

/// Arms that cost up to this many simple operations both run, which beats a mispredicted branch.
/// Twice as many may if the branch is erratic.
const SPECULATION_BUDGET: usize = 12;

/// The blocks that the tests of one condition leave. No function has so many labels of its own.
const FAILED: Label = Label(u32::MAX);
const PAST_BRANCH: Label = Label(u32::MAX - 1);

/// The parts of a conjunction that need branches between them, as the later ones may not run early.
fn short_circuits(condition: &Expr) -> Vec<Expr> {
    match condition.kind() {
        ExprKind::Binary(BinaryOp::And, a, b) if !b.is_plain() => {
            [short_circuits(a), short_circuits(b)].concat()
        }
        _ => vec![condition.clone()],
    }
}

impl Builder<'_> {
    /// The values of variables, each in the type in which it crosses control flow.
    pub fn current(&mut self, vars: &[VarId]) -> Regs {
        let value = |&var: &VarId| {
            let value = self.read(var);
            self.convert(value, self.carried_type(var).element)
        };
        vars.iter().map(value).collect()
    }

    /// Gives each variable a new value, which control flow will define.
    pub fn renew(&mut self, vars: &[VarId]) -> Regs {
        let renew = |&var: &VarId| {
            let reg = self.opaque(self.carried_type(var), Origin::Data);
            self.vars[var.index()] = Binding::Reg(reg);
            reg
        };
        vars.iter().map(renew).collect()
    }

    pub fn when(&mut self, condition: Reg, mut then: impl FnMut(&mut Self)) {
        self.branch(condition, |this, taken| {
            if taken {
                then(this);
            }
            Regs::new()
        });
    }

    /// Builds an arm for each value of `condition`, and merges the values that they give.
    pub fn branch(&mut self, condition: Reg, mut arm: impl FnMut(&mut Self, bool) -> Regs) -> Regs {
        if let Some(bits) = self.program.constant(condition) {
            return arm(self, bits != 0);
        }
        if let Some(opposite) = self.negation_of(condition) {
            return self.branch_on(opposite, [false, true], arm);
        }
        self.branch_on(condition, [true, false], arm)
    }

    /// The same for a comparison that nearly always holds.
    pub fn lopsided_branch(
        &mut self,
        condition: Reg,
        arm: impl FnMut(&mut Self, bool) -> Regs,
    ) -> Regs {
        let results = self.branch(condition, arm);
        if let Some(Node::If(last)) =
            self.scopes.last_mut().and_then(|scope| scope.nodes.last_mut())
        {
            last.is_lopsided |= last.condition == condition;
        }
        results
    }

    /// The same, with what `arm` is told where `condition` holds and where it does not.
    fn branch_on(
        &mut self,
        condition: Reg,
        sides: [bool; 2],
        mut arm: impl FnMut(&mut Self, bool) -> Regs,
    ) -> Regs {
        let [(then, left), (otherwise, right)] = sides.map(|taken| {
            self.open(ScopeKind::Plain);
            let values = arm(self, taken);
            (self.close(), values)
        });
        let arms = [then, otherwise];
        let pairs = || left.iter().copied().zip(right.iter().copied());
        let may_store = self.is_erratic(condition)
            && arms.iter().flatten().filter(|node| matches!(node, Node::Store { .. })).count() == 1;
        let nodes = arms.iter().flatten().map(|node| self.speculation_cost(node, may_store));
        let budget =
            if self.is_erratic(condition) { 2 * SPECULATION_BUDGET } else { SPECULATION_BUDGET };
        let selects = pairs()
            .filter(|(a, b)| a != b)
            .map(|(a, _)| if self.ty(a).is_vector() { usize::MAX } else { 1 });
        if nodes.chain(selects).fold(0, usize::saturating_add) <= budget {
            for (arm, taken) in arms.into_iter().zip([true, false]) {
                arm.into_iter().for_each(|node| self.speculate(node, condition, taken));
            }
            let select = |(a, b)| {
                if a == b { a } else { self.select(condition, a, b) }
            };
            return pairs().map(select).collect();
        }
        let mut merged = Vec::new();
        let merge = |(a, b)| {
            if a == b {
                return a;
            }
            let result = self.opaque(self.ty(a), Origin::Data);
            merged.push(Merged { result, from: [a, b] });
            result
        };
        let results = pairs().map(merge).collect();
        self.push(Node::If(Box::new(If { condition, arms, merged, is_lopsided: false })));
        results
    }

    /// Whether `condition` comes from data, directly in an innermost counted loop.
    fn is_erratic(&self, condition: Reg) -> bool {
        let (place, level) = (self.place(condition), self.scopes.len() - 1);
        matches!(self.scopes[level].kind, ScopeKind::Loop(Some(_)))
            && (place.origin, place.level as usize) == (Origin::Data, level)
    }

    /// Adds a node of an arm outside its branch. Where the arm is not `taken`, a store goes to the
    /// stack, and a check passes.
    fn speculate(&mut self, mut node: Node, condition: Reg, taken: bool) {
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

    /// A branch whose arms are statements, which assign `vars` and may jump.
    fn diverge(&mut self, condition: Reg, vars: &[VarId], mut arm: impl FnMut(&mut Self, bool)) {
        if let Some(bits) = self.program.constant(condition) {
            return arm(self, bits != 0);
        }
        let before: Vec<Binding> = vars.iter().map(|v| self.vars[v.index()].clone()).collect();
        let mut fork = self.fork();
        let results = self.branch(condition, |this, taken| {
            this.take_arm(&fork, condition, taken);
            arm(this, taken);
            this.flow_into(&mut fork);
            let values = this.current(vars);
            for (var, binding) in vars.iter().zip(&before) {
                this.vars[var.index()] = binding.clone();
            }
            values
        });
        self.rejoin(fork);
        for (var, result) in vars.iter().zip(results) {
            self.vars[var.index()] = Binding::Reg(result);
        }
    }

    pub fn if_statement(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let tests = short_circuits(condition);
        // A single assignment is better made without a branch.
        let is_short =
            |arm: &[Stmt]| arm.len() <= 1 && arm.iter().all(|stmt| stmt.assignee().is_some());
        if tests.len() == 1 || is_short(then) && is_short(otherwise) {
            let condition = self.value(condition);
            return self.if_value(condition, then, otherwise);
        }
        let vars = self.survey.assigned(then.iter().chain(otherwise));
        self.enclosed(PAST_BRANCH, vars.clone(), |this| {
            if otherwise.is_empty() {
                tests.iter().for_each(|test| this.exit_unless(test, PAST_BRANCH));
                return this.statements(then);
            }
            this.enclosed(FAILED, vars, |this| {
                tests.iter().for_each(|test| this.exit_unless(test, FAILED));
                this.statements(then);
                this.exit(PAST_BRANCH);
            });
            this.statements(otherwise);
        });
    }

    fn exit_unless(&mut self, test: &Expr, name: Label) {
        let holds = self.value(test);
        self.diverge(holds, &[], |this, taken| {
            if !taken {
                this.exit(name);
            }
        });
    }

    pub fn if_value(&mut self, condition: Reg, then: &[Stmt], otherwise: &[Stmt]) {
        let vars = self.survey.assigned(then.iter().chain(otherwise));
        self.diverge(condition, &vars, |this, taken| {
            this.statements(if taken { then } else { otherwise });
        });
    }

    /// A loop that carries `vars`. `body` builds it and says how it is controlled.
    fn repeat(&mut self, vars: &[VarId], body: impl FnOnce(&mut Self) -> Control) {
        let initial = self.current(vars);
        self.open(ScopeKind::Loop(None));
        self.clobber_memory();
        let current = self.renew(vars);
        let control = body(self);
        let next = self.current(vars);
        let mut carried = self.step_pointers();
        let sweeps =
            self.stepping(self.scopes.len() - 1).map(|own| std::mem::take(&mut own.sweeps));
        let body = self.close();
        sweeps.into_iter().flatten().for_each(|sweep| self.check_sweep(sweep, control));
        let results = self.renew(vars);
        carried.extend((0..vars.len()).map(|at| Carried {
            initial: initial[at],
            current: current[at],
            next: next[at],
            result: results[at],
        }));
        self.push(Node::Loop(Box::new(Loop { control, carried, body })));
    }

    /// A counted loop that carries `vars`. The body is given the counter.
    pub fn counted(
        &mut self,
        start: Polynomial,
        end: Polynomial,
        step: i64,
        innermost: bool,
        vars: &[VarId],
        body: impl FnOnce(&mut Self, Reg),
    ) {
        let length = end.clone().plus(-1, &start).as_constant();
        let (first, end) = (self.compute(&start), self.compute(&end));
        self.repeat(vars, |this| {
            let counter = this.opaque(Ty::WORD, Origin::Counters);
            if innermost && let Some(scope) = this.scopes.last_mut() {
                scope.kind = ScopeKind::Loop(Some(Box::new(Stepping {
                    counter,
                    start,
                    step,
                    pointers: Vec::new(),
                    sweeps: Vec::new(),
                })));
            }
            body(this, counter);
            Control::Counted {
                counter,
                start: first,
                end,
                step,
                // A huge difference may be one that has wrapped.
                may_be_empty: !matches!(length, Some(1..=0xffff_ffff)),
            }
        });
    }

    /// The condition is tested before the loop and at the end of its body.
    pub fn while_loop(&mut self, condition: &Expr, body: &[Stmt]) {
        let (vars, span, tests) =
            (self.survey.assigned(body), self.span, short_circuits(condition));
        let (last, earlier) = tests.split_last().expect("a condition has a test");
        let test = |this: &mut Self| {
            this.span = span;
            earlier.iter().for_each(|test| this.exit_unless(test, FAILED));
            this.value(last)
        };
        let whole = |this: &mut Self| {
            let enters = test(this);
            this.diverge(enters, &vars, |this, taken| {
                if taken {
                    this.repeat(&vars, |this| {
                        this.statements(body);
                        Control::While(test(this))
                    });
                }
            });
        };
        if earlier.is_empty() { whole(self) } else { self.enclosed(FAILED, vars.clone(), whole) }
    }

    pub fn block(&mut self, name: Label, body: &[Stmt]) {
        self.enclosed(name, self.survey.assigned(body), |this| this.statements(body));
    }

    /// A block whose `body` assigns `vars`.
    fn enclosed(&mut self, name: Label, vars: Vec<VarId>, body: impl FnOnce(&mut Self)) {
        let label = self.program.labels.len();
        let block = OpenBlock { name, label, vars, fork: self.fork() };
        self.program.labels.push(Regs::new());
        self.blocks.push(block);
        self.open(ScopeKind::Plain);
        body(self);
        self.exit(name);
        for node in std::iter::once(Node::Open(label)).chain(self.close()) {
            self.push(node);
        }
        let block = self.blocks.pop().expect("the block is still open");
        self.rejoin(block.fork);
        self.program.labels[block.label] = self.renew(&block.vars);
        self.push(Node::Label(block.label));
    }

    pub fn exit(&mut self, name: Label) {
        let position = self.blocks.iter().rposition(|block| block.name == name);
        let position = position.expect("an exit lies inside its block");
        let mut block = self.blocks[position].clone();
        let (label, values) = (block.label, self.current(&block.vars));
        self.push(Node::Jump { label, values });
        self.flow_into(&mut block.fork);
        self.blocks[position] = block;
        self.leave(position + 1);
    }
}

/// A block around the current statement.
#[derive(Clone)]
pub(super) struct OpenBlock {
    name: Label,
    label: usize,
    /// The variables that it assigns.
    vars: Vec<VarId>,
    fork: Fork,
}
