//! Branches and loops, and the values that cross their edges.

use super::address::Stepping;
use super::builder::{Binding, Builder, Origin, ScopeKind};
use super::polynomial::Polynomial;
use super::{Carried, Def, If, Loop, Merged, Node, Op, Reg, Regs, Ty};
use crate::ir::{Expr, Label, Stmt, VarId};

/// Arms that cost up to this many simple operations both run, which beats a mispredicted branch.
const SPECULATION_BUDGET: usize = 12;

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
        let [(then, left), (otherwise, right)] = [true, false].map(|taken| {
            self.open(ScopeKind::Arm(condition, taken));
            let values = arm(self, taken);
            (self.close(), values)
        });
        let arms = [then, otherwise];
        let pairs = || left.iter().copied().zip(right.iter().copied());
        let nodes = arms
            .iter()
            .flatten()
            .map(|node| self.speculation_cost(node));
        let selects = pairs().filter(|(a, b)| a != b).map(|(a, _)| {
            if self.ty(a).is_vector() {
                usize::MAX
            } else {
                1
            }
        });
        if nodes.chain(selects).fold(0, usize::saturating_add) <= SPECULATION_BUDGET {
            for node in arms.into_iter().flatten() {
                if let Node::Pure(reg) = node {
                    self.places[reg.index()] = self.here(self.place(reg).origin);
                }
                self.push(node);
            }
            let select = |(a, b)| {
                if a == b {
                    a
                } else {
                    self.select(condition, a, b)
                }
            };
            return pairs().map(select).collect();
        }
        let mut merged = Vec::new();
        let merge = |(a, b)| {
            if a == b {
                return a;
            }
            let result = self.opaque(self.ty(a), Origin::Data);
            merged.push(Merged {
                result,
                from: [a, b],
            });
            result
        };
        let results = pairs().map(merge).collect();
        self.push(Node::If(Box::new(If {
            condition,
            arms,
            merged,
        })));
        results
    }

    fn speculation_cost(&self, node: &Node) -> usize {
        let Node::Pure(reg) = *node else {
            return usize::MAX;
        };
        match self.program.def(reg) {
            Def::Op(Op::Div | Op::Rem | Op::Sqrt, _) => usize::MAX,
            Def::Op(Op::Reinterpret, _) => 0,
            _ => usize::from(self.place(reg).origin != Origin::Arguments),
        }
    }

    pub fn if_statement(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let condition = self.value(condition);
        if let Some(bits) = self.program.constant(condition) {
            return self.statements(if bits != 0 { then } else { otherwise });
        }
        let vars = self.survey.assigned(then.iter().chain(otherwise));
        let before: Vec<Binding> = vars.iter().map(|v| self.vars[v.index()].clone()).collect();
        let results = self.branch(condition, |this, taken| {
            this.statements(if taken { then } else { otherwise });
            let values = this.current(&vars);
            for (var, binding) in vars.iter().zip(&before) {
                this.vars[var.index()] = binding.clone();
            }
            values
        });
        for (var, result) in vars.iter().zip(results) {
            self.vars[var.index()] = Binding::Reg(result);
        }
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
        let initial = self.current(vars);
        self.open(ScopeKind::Loop(None));
        self.clobber_memory();
        let counter = self.opaque(Ty::WORD, Origin::Counters);
        if innermost && let Some(scope) = self.scopes.last_mut() {
            scope.kind = ScopeKind::Loop(Some(Box::new(Stepping {
                counter,
                start,
                step,
                pointers: Vec::new(),
            })));
        }
        let current = self.renew(vars);
        body(self, counter);
        let next = self.current(vars);
        let mut carried = self.step_pointers();
        let body = self.close();
        let results = self.renew(vars);
        carried.extend((0..vars.len()).map(|at| Carried {
            initial: initial[at],
            current: current[at],
            next: next[at],
            result: results[at],
        }));
        self.push(Node::Loop(Box::new(Loop {
            counter,
            start: first,
            end,
            step,
            // A huge difference may be one that has wrapped.
            may_be_empty: !matches!(length, Some(1..=0xffff_ffff)),
            carried,
            body,
        })));
    }

    fn new_label(&mut self) -> usize {
        self.program.labels.push(Regs::new());
        self.program.labels.len() - 1
    }

    fn jump(&mut self, label: usize, vars: &[VarId], unless: Option<Reg>) {
        let values = self.current(vars);
        self.push(Node::Jump {
            label,
            values,
            unless,
        });
    }

    fn arrive(&mut self, label: usize, vars: &[VarId]) {
        self.program.labels[label] = self.renew(vars);
        self.push(Node::Label(label));
    }

    fn close_into_parent(&mut self) {
        for node in self.close() {
            self.push(node);
        }
    }

    pub fn while_loop(&mut self, condition: &Expr, body: &[Stmt]) {
        let vars = self.survey.assigned(body);
        let (head, exit) = (self.new_label(), self.new_label());
        let values = self.current(&vars);
        self.open(ScopeKind::Loop(None));
        self.clobber_memory();
        self.push(Node::Jump {
            label: head,
            values,
            unless: None,
        });
        self.arrive(head, &vars);
        let condition = self.value(condition);
        self.jump(exit, &[], Some(condition));
        self.statements(body);
        self.jump(head, &vars, None);
        self.close_into_parent();
        self.arrive(exit, &[]);
        // The loop is left only from its head, so the values there are those after it.
        for (var, &reg) in vars.iter().zip(&self.program.labels[head]) {
            self.vars[var.index()] = Binding::Reg(reg);
            self.places[reg.index()] = self.here(Origin::Data);
        }
    }

    pub fn block(&mut self, name: Label, body: &[Stmt]) {
        let (label, vars) = (self.new_label(), self.survey.assigned(body));
        self.blocks.push((name, label, vars.clone()));
        self.open(ScopeKind::Plain);
        self.statements(body);
        self.jump(label, &vars, None);
        self.close_into_parent();
        self.blocks.pop();
        self.arrive(label, &vars);
    }

    pub fn exit(&mut self, name: Label) {
        self.may_have_left = true;
        if let Some((_, label, vars)) = self.blocks.iter().rfind(|b| b.0 == name).cloned() {
            self.jump(label, &vars, None);
        }
    }
}
