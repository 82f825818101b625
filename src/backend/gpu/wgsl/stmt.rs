//! Statements as WGSL.

use super::Printer;
use crate::ir::device::atomic_update;
use crate::ir::{Access, BinaryOp, Expr, ExprKind, For, Label, Stmt, StmtKind, UnaryOp};

const MOST_COPIES: usize = 64;
const MOST_REPEATED_NODES: usize = 1536;

/// Whether some `Exit` in `body`, at any depth, names `label`.
fn leaves(body: &[Stmt], label: Label) -> bool {
    body.iter().any(|stmt| {
        stmt.kind == StmtKind::Exit(label) || stmt.bodies().any(|inner| leaves(inner, label))
    })
}

/// Whether one does so from inside a further loop or block, where `break` does not reach.
fn leaves_from_afar(body: &[Stmt], label: Label) -> bool {
    body.iter().any(|stmt| match stmt.kind {
        StmtKind::If(..) => stmt.bodies().any(|inner| leaves_from_afar(inner, label)),
        _ => stmt.bodies().any(|inner| leaves(inner, label)),
    })
}

impl Printer<'_> {
    pub(super) fn body(&mut self, mut body: &[Stmt]) {
        while let Some(stmt) = body.first() {
            let vector = self.kernel.vector_access(stmt);
            let own;
            (own, body) = body.split_at(vector.map_or(1, |(_, width)| width));
            match vector {
                Some((first, _)) => self.move_vector(own, first),
                None => self.stmt(stmt),
            }
        }
    }

    /// One access for all the elements. WGSL lets a store to one of them overwrite the others.
    fn move_vector(&mut self, stmts: &[Stmt], first: &Access) {
        let index = self.subscript(first);
        let vector = format!("{}[{index}]", self.arrays[first.array.index()].variable);
        let name = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Assign(var, _) => Some(self.vars[var.index()].clone()),
            StmtKind::Store(_, value) => Some(self.vars[value.read_vars()[0].index()].clone()),
            _ => None,
        };
        let names: Vec<String> = stmts.iter().filter_map(name).collect();
        if matches!(stmts[0].kind, StmtKind::Store(..)) {
            return self.line(format!("{vector} = vec{}({});", names.len(), names.join(", ")));
        }
        let loaded = self.local("loaded");
        self.line(format!("let {loaded} = {vector};"));
        for (name, component) in names.iter().zip(["x", "y", "z", "w"]) {
            self.line(format!("{name} = {loaded}.{component};"));
        }
    }

    /// Prints `head`, and what `inside` prints between braces.
    pub(super) fn braced(&mut self, head: impl AsRef<str>, inside: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()));
        self.indent += 1;
        inside(self);
        self.indent -= 1;
        self.line("}");
    }

    /// Continues the `if` that has just been closed.
    pub(super) fn otherwise(&mut self, inside: impl FnOnce(&mut Self)) {
        self.text.truncate(self.text.len() - "    ".len() * self.indent - "}\n".len());
        self.braced("} else", inside);
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Assign(var, value) => {
                let value = self.value(value);
                self.line(format!("{} = {value};", self.vars[var.index()]));
            }
            StmtKind::Store(to, value)
                if self.kernel.atomic.contains(&to.array)
                    && let Some((op, term)) = atomic_update(to, value) =>
            {
                self.update(to, op, term)
            }
            StmtKind::Store(to, value) => {
                let (value, index) = (self.value(value), self.subscript(to));
                let array = &self.arrays[to.array.index()];
                self.line(match &array.accessors {
                    Some(accessors) => format!("{}({index}, {value});", accessors.store),
                    None => format!("{}[{index}] = {value};", array.variable),
                });
            }
            StmtKind::If(test, then, otherwise) => {
                let test = self.value(test);
                self.braced(format!("if {test}"), |printer| printer.body(then));
                if !otherwise.is_empty() {
                    self.otherwise(|printer| printer.body(otherwise));
                }
            }
            StmtKind::For(counted) => self.counted(counted),
            StmtKind::While(test, body) => self.looped("loop", None, body, |printer| {
                let has_ended = printer.value(&Expr::unary(UnaryOp::Not, test.clone()));
                printer.line(format!("if {has_ended} {{ break; }}"));
                printer.body(body);
            }),
            StmtKind::Block(label, body) => self.block(*label, body),
            StmtKind::Exit(label) => {
                let block = self.loops.iter().flatten().rfind(|(other, _)| other == label);
                if let Some((_, Some(flag))) = block {
                    self.line(format!("{flag} = true;"));
                }
                self.line("break;");
            }
            StmtKind::Barrier => self.line("workgroupBarrier();"),
            _ => unreachable!("the verifier of device programs admits no other statement"),
        }
    }

    fn update(&mut self, to: &Access, op: BinaryOp, term: &Expr) {
        let name = match op {
            BinaryOp::Add(_) => "Add",
            BinaryOp::Sub(_) => "Sub",
            BinaryOp::Min => "Min",
            BinaryOp::Max => "Max",
            BinaryOp::And => "And",
            BinaryOp::Or => "Or",
            _ => "Xor",
        };
        let (value, index) = (self.value(term), self.subscript(to));
        let array = &self.arrays[to.array.index()];
        self.line(match array.accessors.as_ref().filter(|_| term.ty().is_float()) {
            Some(accessors) if name == "Add" => format!("{}({index}, {value});", accessors.add),
            Some(accessors) => format!("{}({index}, -({value}));", accessors.add),
            None => format!("atomic{name}(&{}[{index}], {value});", array.variable),
        });
    }

    fn counted(&mut self, counted: &For) {
        let (start, mut end) = (self.index(&counted.start), self.index(&counted.end));
        let may_change = counted.end.any(&mut |node| match node.kind() {
            ExprKind::Var(var) => self.assigned.contains(var),
            kind => matches!(kind, ExprKind::Load(_)),
        });
        let counter = self.name_var(counted.counter);
        if may_change {
            let name = self.local(&format!("{counter}_end"));
            self.line(format!("let {name} = {end};"));
            end = name;
        } else if counted.end.size() > 2 && end.contains(['&', '|', '^', '<', '>']) {
            end = format!("({end})");
        }
        let step = match counted.step {
            1 => "++".into(),
            step => format!(" += {step}"),
        };
        let head = format!("for (var {counter} = {start}; {counter} < {end}; {counter}{step})");
        let copies = self.copies(&counted.body);
        self.looped(&head, None, &counted.body, |printer| {
            printer.body(&counted.body);
            for _ in 1..copies {
                printer.line(format!("{counter}{step};"));
                printer.line(format!("if {counter} >= {end} {{ break; }}"));
                printer.body(&counted.body);
            }
        });
        self.names.release(&counter);
    }

    /// How often a loop's body is repeated in one turn. Where the driver limits the turns, serial
    /// kernels are the first to run out, so their innermost loops do more in each.
    fn copies(&self, body: &[Stmt]) -> usize {
        if !self.module.cuts_loops_short || self.kernel.workgroup_size != [1; 3] {
            return 1;
        }
        let (mut size, mut is_innermost) = (1, true);
        for stmt in body {
            stmt.visit(&mut |stmt| {
                is_innermost &= !matches!(stmt.kind, StmtKind::For(_) | StmtKind::While(..));
                stmt.for_each_expr(|e| size += e.size());
            });
        }
        if is_innermost { (MOST_REPEATED_NODES / size).clamp(1, MOST_COPIES) } else { 1 }
    }

    /// WGSL has no labels, so a block is a loop that runs once.
    fn block(&mut self, label: Label, body: &[Stmt]) {
        if !leaves(body, label) {
            return self.body(body);
        }
        let flag = leaves_from_afar(body, label).then(|| self.local("has_left"));
        if let Some(flag) = &flag {
            self.line(format!("var {flag} = false;"));
        }
        self.looped("loop", Some((label, flag)), body, |printer| {
            printer.body(body);
            printer.line("break;");
        });
    }

    /// Prints a loop, and passes on each `Exit` of `body` that goes further.
    fn looped(
        &mut self,
        head: &str,
        block: Option<(Label, Option<String>)>,
        body: &[Stmt],
        inside: impl FnOnce(&mut Self),
    ) {
        self.loops.push(block);
        self.braced(head, inside);
        self.loops.pop();
        let left = self.loops.iter().flatten().filter(|(label, _)| leaves(body, *label));
        let flags: Vec<&str> = left.filter_map(|(_, flag)| flag.as_deref()).collect();
        if !flags.is_empty() {
            self.line(format!("if {} {{ break; }}", flags.join(" || ")));
        }
    }
}
