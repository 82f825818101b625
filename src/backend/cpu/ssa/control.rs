//! Branches and loops, and the values that cross their edges.

use super::address::Stepping;
use super::builder::{Binding, Builder, Origin, ScopeKind};
use super::polynomial::Polynomial;
use super::reach::Fork;
use super::{Carried, Control, If, Loop, Merged, Node, Reg, Regs, Ty};
use crate::ir::analysis::{Touch, certain_loads, touches};
use crate::ir::{BinaryOp, Expr, ExprKind, Label, Span, Stmt, StmtKind, UnaryOp, VarId};

/// The blocks that the tests of one condition leave. No function has so many labels of its own.
const FAILED: Label = Label(u32::MAX);
const PAST_BRANCH: Label = Label(u32::MAX - 1);

/// A condition, and whether it must hold or must fail.
type Test = (Expr, bool);

/// The tests that all pass exactly when `condition` is `wanted`. Those that may run early stay
/// together, unless each `gets_a_branch`.
fn tests_of(condition: &Expr, wanted: bool, gets_a_branch: bool) -> Vec<Test> {
    let joining = if wanted { BinaryOp::And } else { BinaryOp::Or };
    match condition.kind() {
        ExprKind::Unary(UnaryOp::Not, a) => tests_of(a, !wanted, gets_a_branch),
        ExprKind::Binary(op, a, b)
            if *op == joining && (gets_a_branch || !is_safe_after(b, &certain_loads(a))) =>
        {
            [a, b].map(|part| tests_of(part, wanted, gets_a_branch)).concat()
        }
        _ => vec![(condition.clone(), wanted)],
    }
}

/// Whether `e` cannot trap, and reads no memory but what is already `loaded`.
fn is_safe_after(e: &Expr, loaded: &[Touch]) -> bool {
    if let ExprKind::Load(access) = e.kind() {
        return !access.volatile && loaded.iter().any(|touch| touch.access == access);
    }
    let mut is_safe = !e.traps_here();
    e.for_each_operand(|operand| is_safe = is_safe && is_safe_after(operand, loaded));
    is_safe
}

/// For a statement that does nothing but leave a block under a condition: the block, and the tests for staying.
fn as_exit(condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) -> Option<(Label, Vec<Test>)> {
    match (then, otherwise) {
        ([Stmt { kind: StmtKind::Exit(name), .. }], []) => {
            Some((*name, tests_of(condition, false, true)))
        }
        _ => None,
    }
}

/// The loads with which an arm that starts with `stmt` begins.
fn first_loads(stmt: &Stmt) -> Vec<Touch<'_>> {
    let mut found = Vec::new();
    touches(stmt, &mut |touch| {
        found.extend((touch.is_certain && !touch.is_store).then_some(touch))
    });
    found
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

    pub fn seldom_unless(&mut self, condition: Reg, mut otherwise: impl FnMut(&mut Self)) {
        self.lopsided_branch(condition, |this, taken| {
            if !taken {
                otherwise(this);
            }
            Regs::new()
        });
    }

    /// As `branch`, with what `arm` is told where `condition` holds and where it does not.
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
        if self.is_worth_speculating(condition, &arms, pairs()) {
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
        if let Some((name, tests)) = as_exit(condition, then, otherwise) {
            return tests.iter().for_each(|test| self.exit_unless(test, name));
        }
        let tests = tests_of(condition, true, false);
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

    fn passes(&mut self, (condition, wanted): &Test) -> Reg {
        let holds = self.value(condition);
        if *wanted { holds } else { self.not(holds) }
    }

    fn exit_unless(&mut self, test: &Test, name: Label) {
        let holds = self.passes(test);
        self.diverge(holds, &[], |this, taken| {
            if !taken {
                this.exit(name);
            }
        });
    }

    pub fn if_value(&mut self, condition: Reg, then: &[Stmt], otherwise: &[Stmt]) {
        let vars = self.survey.assigned(then.iter().chain(otherwise));
        if let ([a, ..], [b, ..]) = (then, otherwise) {
            self.load_shared([a, b].map(first_loads));
        }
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
        self.check_sweeps(sweeps.unwrap_or_default(), control);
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
        let (vars, span) = (self.survey.assigned(body), self.span);
        if condition.as_int() == Some(1)
            && let [body @ .., Stmt { kind: StmtKind::If(leaves, then, otherwise), span, .. }] =
                body
            && let Some((name, tests)) = as_exit(leaves, then, otherwise)
        {
            self.repeat(&vars, |this| {
                this.statements(body);
                Control::While(this.last_test(&tests, name, *span))
            });
            return self.exit(name);
        }
        let tests = tests_of(condition, true, true);
        let whole = |this: &mut Self| {
            let enters = this.last_test(&tests, FAILED, span);
            this.diverge(enters, &vars, |this, taken| {
                if taken {
                    this.repeat(&vars, |this| {
                        this.statements(body);
                        Control::While(this.last_test(&tests, FAILED, span))
                    });
                }
            });
        };
        if tests.len() == 1 { whole(self) } else { self.enclosed(FAILED, vars.clone(), whole) }
    }

    /// Whether the last of `tests` passes. If an earlier one fails, the block `name` is left.
    fn last_test(&mut self, tests: &[Test], name: Label, span: Span) -> Reg {
        let (last, earlier) = tests.split_last().expect("a condition has a test");
        self.span = span;
        earlier.iter().for_each(|test| self.exit_unless(test, name));
        self.passes(last)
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
