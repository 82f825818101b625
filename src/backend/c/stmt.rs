//! Statements.

use super::expr::plain_operator;
use super::support::type_name;
use super::{ArrayName, Printer, Scope};
use crate::ir::analysis::{Poly, all_touches, any_stmt, assigned, has_counted_loop, visit_nodes};
use crate::ir::{
    Access, ArrayId, BinaryOp, CallArgument, CalleeId, Event, Expr, ExprKind, For, Label, Machine,
    Overflow, Plan, Stmt, StmtKind, VarId,
};

/// What stands in for vector code, so that the text does not compile.
pub(super) const NO_VECTORS: &str = "\n#error \"C has no vectors\"\n";

/// Local arrays of a constant size up to this many bytes live on the stack.
const MAX_STACK_BYTES: i64 = 4096;

/// gcc and clang write out a loop of up to this many iterations.
const MOST_TRIPS_WRITTEN_OUT: i64 = 16;

/// The first assignment, the condition, the body and the step of a loop that C writes as `for`.
fn as_c_for(body: &[Stmt]) -> Option<(&Stmt, &Expr, &[Stmt], &Stmt)> {
    let [start, second, ..] = body else {
        return None;
    };
    let (StmtKind::Assign(var, _), StmtKind::While(condition, inner)) = (&start.kind, &second.kind)
    else {
        return None;
    };
    let (step, rest) = inner.split_last()?;
    matches!(step.kind, StmtKind::Assign(own, _) if own == *var)
        .then_some((start, condition, rest, step))
}

/// Whether the statements print as one that an `else` may follow or, if none does, as any one.
fn is_single(body: &[Stmt], before_else: bool) -> bool {
    if let Some((_, _, inner, _)) = as_c_for(body) {
        return body.len() == 2 && (!before_else || is_single(inner, true));
    }
    let [only] = body else { return false };
    match &only.kind {
        StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::Call { .. } => true,
        StmtKind::If(_, _, otherwise) => !before_else && otherwise.is_empty(),
        StmtKind::For(counted) => !before_else || is_single(&counted.body, true),
        _ => false,
    }
}

/// `e - 1`, if that drops a `+ 1` from each of its choices.
fn without_one(e: &Expr) -> Option<Expr> {
    match e.kind() {
        ExprKind::Binary(BinaryOp::Add(Overflow::Absent), rest, one) if one.as_int() == Some(1) => {
            Some(rest.clone())
        }
        ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), a, b) => {
            Some(Expr::binary(*op, without_one(a)?, without_one(b)?))
        }
        _ => None,
    }
}

/// Whether OpenMP can say the loop's plan.
fn has_pragma(For { plan, facts, body, .. }: &For) -> bool {
    let is_plain = facts.reductions.is_empty() && facts.shared.is_empty();
    match plan {
        Plan::Threads(_) => is_plain,
        _ => *plan == Plan::Vector && is_plain && facts.is_parallel && !has_counted_loop(body),
    }
}

/// Whether each load moves with the counter. Under `omp simd` gcc would leave any other in the
/// loop; by itself it tests for overlap, and then hoists it.
fn only_streams(counted: &For) -> bool {
    let mut streams = true;
    visit_nodes(&counted.body, |node| {
        if let ExprKind::Load(from) = node.kind() {
            streams &= from.operands().any(|at| at.uses(counted.counter))
                && from.operands().all(Expr::is_plain);
        }
    });
    streams
}

/// Whether some loop was moved inwards for lanes that a C compiler fills badly: they lie in different
/// rows, or are so few that it would have written out the source's loops.
pub(crate) fn has_poor_lanes(code: &[Stmt]) -> bool {
    any_stmt(code, &mut |stmt| match &stmt.kind {
        StmtKind::For(own) if own.plan == Plan::Vector => {
            let mut crosses_rows = false;
            all_touches(&own.body, |touch| {
                crosses_rows |=
                    touch.access.index.iter().rev().skip(1).any(|at| at.uses(own.counter));
            });
            let trips = Poly::of(&own.end).distance(&Poly::of(&own.start));
            crosses_rows || trips.is_some_and(|trips| trips <= MOST_TRIPS_WRITTEN_OUT)
        }
        _ => false,
    })
}

/// Whether new loops are worth printing. Without threads, the source's own loops only add a check, and
/// those that were shaped for lanes which OpenMP cannot say are slower than their source.
pub(crate) fn gains(code: &[Stmt], is_as_written: bool) -> bool {
    let has = |test: fn(&For) -> bool| {
        any_stmt(code, &mut |stmt| matches!(&stmt.kind, StmtKind::For(own) if test(own)))
    };
    has(|own| matches!(own.plan, Plan::Threads(_)) && has_pragma(own))
        || !is_as_written && !has(|own| own.plan.is_lockstep() && !has_pragma(own))
}

impl Printer<'_> {
    pub(super) fn block(&mut self, mut body: &[Stmt]) {
        while let Some(first) = body.first() {
            if let Some((start, condition, inner, step)) = as_c_for(body) {
                let (start, condition, step) =
                    (self.simple(start), self.converted(condition), self.simple(step));
                self.nested(&format!("for ({start}; {condition}; {step})"), inner);
                body = &body[2..];
            } else {
                self.statement(first);
                body = &body[1..];
            }
        }
    }

    fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 1;
        print(self);
        self.indent -= 1;
    }

    fn braced(&mut self, head: &str, print: impl FnOnce(&mut Self)) {
        self.line(format!("{head} {{").trim_start());
        self.indented(print);
        self.line("}");
    }

    fn nested(&mut self, head: &str, body: &[Stmt]) {
        // Under an `if`, braces also show where an inner `else` belongs.
        let ends_in_else = |mut body: &[Stmt]| loop {
            body = match (as_c_for(body), body.first().map(|stmt| &stmt.kind)) {
                (Some((_, _, inner, _)), _) => inner,
                (None, Some(StmtKind::For(counted))) => &counted.body,
                (None, kind) => {
                    break matches!(kind, Some(StmtKind::If(_, _, rest)) if !rest.is_empty());
                }
            };
        };
        if is_single(body, false) && !(head.starts_with("if") && ends_in_else(body)) {
            self.line(head);
            self.indented(|this| this.block(body));
        } else {
            self.braced(head, |this| this.block(body));
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::Call { .. } => {
                let text = self.simple(stmt);
                self.line(&(text + ";"));
            }
            StmtKind::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
            StmtKind::For(counted) => self.counted(counted),
            StmtKind::While(condition, body) => {
                let head = format!("while ({})", self.converted(condition));
                self.nested(&head, body);
            }
            StmtKind::Block(label, body) => self.labelled(*label, body),
            StmtKind::Exit(label) => self.exit(*label),
            StmtKind::Return(value) => self.leave(value.as_ref()),
            StmtKind::Local { array, zeroed, body } => {
                self.braced("", |this| this.local(*array, *zeroed, body))
            }
            StmtKind::View { array, address, body } => self.braced("", |this| {
                let declared = this.function.array(*array);
                let (ty, name) =
                    (this.aliasing(declared.element), this.names.claim(&declared.name));
                let address = this.converted(address);
                this.line(&format!("{ty} *{name} = ({ty} *)(long)({address});"));
                this.arrays.insert(*array, ArrayName { name, is_flat: true });
                this.block(body);
            }),
            StmtKind::Fill { to, value, count } => {
                self.braced("", |this| this.fill(to, value, count))
            }
            StmtKind::Copy { to, from, count } => self.copy(to, from, count),
            StmtKind::Event(Event::Optimized) => self.line(super::OPTIMISED_MARK),
            StmtKind::Event(Event::Fallback(_)) => self.line("/* as written */"),
            StmtKind::Prefetch(_) | StmtKind::Barrier => {}
            StmtKind::Reserve(_, body) => self.block(body),
            StmtKind::Simd { .. } => self.line(NO_VECTORS),
        }
    }

    /// An assignment or a call, without its semicolon.
    fn simple(&mut self, stmt: &Stmt) -> String {
        let (place, value, old) = match &stmt.kind {
            StmtKind::Assign(var, value) => (self.var(*var), value, ExprKind::Var(*var)),
            StmtKind::Store(to, value) => (self.element(to), value, ExprKind::Load(to.clone())),
            StmtKind::Call { callee, arguments, result } => {
                return self.host_call(*callee, arguments, *result);
            }
            _ => return String::new(),
        };
        if let ExprKind::Binary(op, left, right) = value.kind()
            && *left.kind() == old
            && let Some(sign) = plain_operator(*op, value.ty())
        {
            return match (sign, right.as_int()) {
                ("+" | "-", Some(1)) => format!("{place}{sign}{sign}"),
                _ => format!("{place} {sign}= {}", self.converted(right)),
            };
        }
        format!("{place} = {}", self.converted(value))
    }

    fn host_call(
        &mut self,
        callee: CalleeId,
        arguments: &[CallArgument],
        result: Option<VarId>,
    ) -> String {
        let (mut types, mut texts) = (Vec::new(), Vec::new());
        for argument in arguments {
            let (ty, text) = match argument {
                CallArgument::Scalar(value) => {
                    (type_name(value.ty()).into(), self.converted(value))
                }
                CallArgument::Array(first) => {
                    let pointer =
                        format!("{} *", type_name(self.function.array(first.array).element));
                    (pointer, format!("&{}", self.element(first)))
                }
            };
            types.push(ty);
            texts.push(text);
        }
        let declared = &self.function.callees[callee.index()];
        let name = match &declared.external {
            Some(external) => self.external(external, declared.returns, arguments),
            None => self.callee(callee.index(), || {
                if types.is_empty() { "void".into() } else { types.join(", ") }
            }),
        };
        let result = result.map_or(String::new(), |var| self.var(var) + " = ");
        format!("{result}{name}({})", texts.join(", "))
    }

    fn branch(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let head = format!("if ({})", self.converted(condition));
        if otherwise.is_empty() {
            return self.nested(&head, then);
        }
        let mut arms = vec![(head, then)];
        let mut rest = otherwise;
        while let [Stmt { kind: StmtKind::If(condition, then, otherwise), .. }] = rest {
            arms.push((format!("else if ({})", self.converted(condition)), then));
            rest = otherwise;
        }
        if !rest.is_empty() {
            arms.push(("else".into(), rest));
        }
        let has_braces = !arms.iter().all(|(_, body)| is_single(body, true));
        for (k, (head, body)) in arms.iter().enumerate() {
            let close = if has_braces && k > 0 { "} " } else { "" };
            self.line(&format!("{close}{head}{}", if has_braces { " {" } else { "" }));
            self.indented(|this| this.block(body));
        }
        if has_braces {
            self.line("}");
        }
    }

    fn counted(&mut self, counted: &For) {
        let assigned = assigned(&counted.body);
        let may_change = counted.end.any(&mut |e| match e.kind() {
            ExprKind::Var(var) => assigned.contains(*var),
            kind => matches!(kind, ExprKind::Load(_)),
        });
        let start = self.converted(&counted.start);
        let (sign, mut end) = match without_one(&counted.end) {
            Some(last) => ("<=", self.compared(&last)),
            None => ("<", self.compared(&counted.end)),
        };
        let counter = self.names.claim(&self.function.var(counted.counter).name);
        let mut declared = format!("long {counter} = {start}");
        if may_change {
            let fixed = self.names.claim("end");
            declared += &format!(", {fixed} = {end}");
            end = fixed;
        }
        let step = match counted.step {
            1 => format!("{counter}++"),
            step => format!("{counter} += {step}"),
        };
        let is_free = has_pragma(counted) && !may_change;
        let private = Vec::from_iter(assigned.iter().map(|var| self.var(var)));
        let clause = |name| match private.is_empty() {
            true => String::new(),
            false => format!(" {name}({})", private.join(", ")),
        };
        match &counted.plan {
            Plan::Threads(_) if is_free && counted.plan == Plan::threads() => {
                self.line(&format!("#pragma omp parallel for{}", clause("firstprivate")))
            }
            Plan::Threads(work) if is_free => {
                // As in the JIT, little work stays on one thread, and uneven work is balanced.
                let (work, least) =
                    (self.compared(work), Machine::WORTH_THREADS * counted.step as f64);
                let worth = format!("if((({end}) - ({start}) + 1.0) * {work} >= {least})");
                let chunks = format!(
                    "schedule(dynamic, 1 + (long)({} / (1 + {work})))",
                    Machine::WORK_FOR_A_CHUNK
                );
                self.line(&format!("#pragma omp parallel for{} \\", clause("firstprivate")));
                self.line(&format!("    {worth} \\"));
                self.line(&format!("    {chunks}"));
            }
            Plan::Vector if is_free && only_streams(counted) => {
                self.line(&format!("#pragma omp simd{}", clause("private")))
            }
            Plan::InOrder => {}
            Plan::Threads(_) => self.line("/* threads */"),
            Plan::Vector => self.line("/* vector lanes */"),
            Plan::Jam(copies) | Plan::Diagonal(copies) => {
                self.line(&format!("/* unroll and jam {copies} */"))
            }
            Plan::Unroll(copies) => self.line(&format!("/* unroll {copies} */")),
            Plan::Product { .. } => self.line("/* blocked product */"),
        }
        self.vars.insert(counted.counter, counter.clone());
        self.nested(&format!("for ({declared}; {counter} {sign} {end}; {step})"), &counted.body);
        self.vars.remove(&counted.counter);
        self.names.release(&counter);
    }

    fn labelled(&mut self, label: Label, body: &[Stmt]) {
        self.n_labels += 1;
        let name = self.names.claim(&format!("done{}", self.n_labels));
        self.scopes.push(Scope::Block { label, name, is_left: false });
        self.block(body);
        if let Some(Scope::Block { name, is_left: true, .. }) = self.scopes.pop() {
            self.line(&format!("{name}:;"));
        }
    }

    /// Frees the arrays of the scopes from `first` on.
    fn free_from(&mut self, first: usize) {
        for k in (first..self.scopes.len()).rev() {
            if let Scope::Heap(name) = &self.scopes[k] {
                self.line(&format!("free({name});"));
            }
        }
    }

    fn exit(&mut self, target: Label) {
        let is_target =
            |scope: &Scope| matches!(scope, Scope::Block { label, .. } if *label == target);
        let Some(at) = self.scopes.iter().rposition(is_target) else {
            return;
        };
        self.free_from(at);
        if let Scope::Block { name, is_left, .. } = &mut self.scopes[at] {
            *is_left = true;
            let jump = format!("goto {name};");
            self.line(&jump);
        }
    }

    pub(super) fn leave(&mut self, value: Option<&Expr>) {
        let mut text = value.map_or(String::new(), |value| format!(" {}", self.converted(value)));
        if let Some(value) = value
            && self.scopes.iter().any(|scope| matches!(scope, Scope::Heap(_)))
        {
            let result = self.names.claim("result");
            self.declarations.push(format!("{} {result};", type_name(value.ty())));
            self.line(&format!("{result} ={text};"));
            text = format!(" {result}");
        }
        if let Some(result) = &self.result {
            text = format!(" {result}");
        } else if self.function.interface.returns_pointer {
            text = format!(" (void *)(long)({})", text.trim_start());
        }
        self.free_from(0);
        self.line(&format!("return{text};"));
    }

    fn local(&mut self, array: ArrayId, zeroed: bool, body: &[Stmt]) {
        let decl = self.function.array(array);
        let extents: Vec<Expr> = decl.rows.iter().chain(&decl.inner).cloned().collect();
        let bytes = extents.iter().try_fold(decl.element.bytes() as i64, |bytes, extent| {
            bytes.checked_mul(extent.as_int().filter(|&size| size > 0)?)
        });
        let is_on_stack = bytes.is_some_and(|bytes| bytes <= MAX_STACK_BYTES);
        // An extent in C must be positive. Where one is not, nothing touches the array.
        let extents: Vec<Expr> =
            extents.iter().map(|extent| extent.greatest(&Expr::int(1))).collect();
        let (element, inner) = (type_name(decl.element), self.subscripts(&extents[1..]));
        let rows = self.converted(&extents[0]);
        let name = self.names.claim(&decl.name);
        if is_on_stack {
            let zeros = format!(" = {}0{}", "{".repeat(extents.len()), "}".repeat(extents.len()));
            self.line(&format!(
                "{element} {name}[{rows}]{inner}{};",
                if zeroed { &zeros } else { "" }
            ));
        } else {
            let pointer =
                if inner.is_empty() { format!("*{name}") } else { format!("(*{name}){inner}") };
            let allocate = self.allocator();
            self.line(&format!("{element} {pointer} = {allocate}({rows}, sizeof *{name});"));
            self.scopes.push(Scope::Heap(name.clone()));
        }
        self.arrays.insert(array, ArrayName { name: name.clone(), is_flat: false });
        self.block(body);
        self.arrays.remove(&array);
        self.names.release(&name);
        if !is_on_stack {
            self.free_from(self.scopes.len() - 1);
            self.scopes.pop();
        }
    }

    fn fill(&mut self, to: &Access, value: &Expr, count: &Expr) {
        let (first, ty) = (self.element(to), type_name(value.ty()));
        let (value, count) = (self.converted(value), self.converted(count));
        let names = ["to", "value", "left"].map(|name| self.names.claim(name));
        let [pointer, filler, left] = &names;
        self.line(&format!("{ty} *{pointer} = &{first}, {filler} = {value};"));
        self.line(&format!("for (long {left} = {count}; {left} > 0; {left}--)"));
        self.line(&format!("  *{pointer}++ = {filler};"));
        names.iter().for_each(|name| self.names.release(name));
    }

    fn copy(&mut self, to: &Access, from: &Access, count: &Expr) {
        self.library("memmove", "void *", "void *, const void *, size_t");
        let element = self.function.array(to.array).element;
        let bytes = self.converted(&count.times(&Expr::int(element.bytes() as i64)));
        let (to, from) = (self.element(to), self.element(from));
        self.line(&format!("memmove(&{to}, &{from}, {bytes});"));
    }
}
