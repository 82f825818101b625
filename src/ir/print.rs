//! The IR as text for people.
//!
//! An access with `!` before its subscripts is not tested against the array's length, and `+%`,
//! `-%` and `*%` wrap. A name that is taken gets a number: `i`, `i.1`.

use std::fmt;

use rustc_hash::FxHashMap;

use super::{
    Access, ArrayId, BinaryOp, CallArgument, CompareOp, Event, Expr, ExprKind, For, Formal,
    Function, Offsets, Overflow, Partial, Plan, Reduction, ScratchBlock, Stmt, StmtKind, Storage,
    Type, UnaryOp, VarId,
};

struct Printer<'f> {
    function: &'f Function,
    vars: Vec<String>,
    arrays: Vec<String>,
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

fn lower(item: impl fmt::Debug) -> String {
    format!("{item:?}").to_lowercase()
}

fn type_name(ty: Type, lanes: u8) -> String {
    if lanes == 1 { ty.to_string() } else { format!("{ty}x{lanes}") }
}

/// The symbol of an infix operation and how tightly it binds.
fn infix(e: &Expr) -> Option<(&'static str, u8)> {
    let wraps = |overflow| overflow == Overflow::Wraps && e.ty().is_signed();
    Some(match *e.kind() {
        ExprKind::Binary(op, ..) => match op {
            BinaryOp::Mul(overflow) => (if wraps(overflow) { "*%" } else { "*" }, 9),
            BinaryOp::Div => ("/", 9),
            BinaryOp::Rem => ("%", 9),
            BinaryOp::Add(overflow) => (if wraps(overflow) { "+%" } else { "+" }, 8),
            BinaryOp::Sub(overflow) => (if wraps(overflow) { "-%" } else { "-" }, 8),
            BinaryOp::Shl => ("<<", 7),
            BinaryOp::Shr => (">>", 7),
            BinaryOp::And if e.ty() == Type::Bool => ("&&", 2),
            BinaryOp::Or if e.ty() == Type::Bool => ("||", 1),
            BinaryOp::And => ("&", 6),
            BinaryOp::Xor => ("^", 5),
            BinaryOp::Or => ("|", 4),
            BinaryOp::FloorDiv | BinaryOp::FloorMod | BinaryOp::Min | BinaryOp::Max => return None,
        },
        ExprKind::Compare(op, ..) => match op {
            CompareOp::Eq => ("==", 3),
            CompareOp::Ne => ("!=", 3),
            CompareOp::Lt => ("<", 3),
            CompareOp::Le => ("<=", 3),
            CompareOp::Gt => (">", 3),
            CompareOp::Ge => (">=", 3),
        },
        _ => return None,
    })
}

impl<'f> Printer<'f> {
    fn new(function: &'f Function) -> Self {
        let mut taken: FxHashMap<&str, usize> = FxHashMap::default();
        let mut unique = |name: &'f String| {
            let uses = taken.entry(name).and_modify(|uses| *uses += 1).or_default();
            match *uses {
                0 if !name.is_empty() => name.escape_debug().to_string(),
                number => format!("{}.{number}", name.escape_debug()),
            }
        };
        Printer {
            function,
            arrays: function.arrays.iter().map(|array| unique(&array.name)).collect(),
            vars: function.vars.iter().map(|var| unique(&var.name)).collect(),
        }
    }

    fn var(&self, var: VarId) -> String {
        self.vars.get(var.index()).cloned().unwrap_or_else(|| format!("var#{}", var.0))
    }

    fn array(&self, array: ArrayId) -> String {
        self.arrays.get(array.index()).cloned().unwrap_or_else(|| format!("array#{}", array.0))
    }

    fn declare_var(&self, var: VarId) -> String {
        let declared = self.function.var(var);
        format!("{}: {}", self.var(var), type_name(declared.ty, declared.lanes))
    }

    fn declare_array(&self, array: ArrayId) -> String {
        let declared = self.function.array(array);
        let rows = declared.rows.as_ref().map(|rows| self.show(rows)).unwrap_or_default();
        let inner: String = declared.inner.iter().map(|e| format!("[{}]", self.show(e))).collect();
        format!("{}: {}[{rows}]{inner}", self.array(array), declared.element)
    }

    fn access(&self, access: &Access) -> String {
        let mut text = self.array(access.array);
        if !access.checked {
            text.push('!');
        }
        for at in &access.index {
            text += &format!("[{}]", self.show(at));
        }
        if let Some(lanes) = &access.lanes {
            let mask = lanes.mask.as_ref().map(|mask| format!(" if {}", self.show(mask)));
            text += &format!("<by {}{}>", self.show(&lanes.stride), mask.unwrap_or_default());
        }
        if access.volatile { format!("volatile {text}") } else { text }
    }

    fn show(&self, e: &Expr) -> String {
        let mut text = String::new();
        self.expr(e, 0, &mut text);
        text
    }

    /// Adds parentheses if `e` binds less tightly than `context`.
    fn expr(&self, e: &Expr, context: u8, out: &mut String) {
        let binding = match (e.kind(), infix(e)) {
            (ExprKind::Select(..), _) => 0,
            (_, Some((_, binding))) => binding,
            _ => 10,
        };
        out.extend((binding < context).then_some('('));
        match (e.kind(), infix(e)) {
            (ExprKind::Binary(_, a, b) | ExprKind::Compare(_, a, b), Some((symbol, _))) => {
                self.expr(a, binding, out);
                out.extend([" ", symbol, " "]);
                self.expr(b, binding + 1, out);
            }
            (ExprKind::Select(c, a, b), _) => {
                self.expr(c, 1, out);
                out.push_str(" ? ");
                self.expr(a, 1, out);
                out.push_str(" : ");
                self.expr(b, 0, out);
            }
            (ExprKind::Unary(op @ (UnaryOp::Neg | UnaryOp::Not), a), _) => {
                out.push(if *op == UnaryOp::Neg { '-' } else { '!' });
                self.expr(a, 10, out);
            }
            (ExprKind::Load(access), _) => out.push_str(&self.access(access)),
            _ => {
                out.push_str(&self.head(e));
                let mut before = "(";
                e.for_each_operand(|operand| {
                    out.push_str(std::mem::replace(&mut before, ", "));
                    self.expr(operand, 0, out);
                });
                out.extend((before != "(").then_some(')'));
            }
        }
        out.extend((binding < context).then_some(')'));
    }

    /// A leaf, or the name of an operation that is written as a call.
    fn head(&self, e: &Expr) -> String {
        match e.kind() {
            ExprKind::Const(value) if value.ty() == Type::F32 => format!("{value}f"),
            ExprKind::Const(value) => value.to_string(),
            ExprKind::Var(var) => self.var(*var),
            ExprKind::Unary(op, _) => lower(op),
            ExprKind::Binary(op, ..) => lower(op),
            ExprKind::Math(function, _) => lower(function),
            ExprKind::Bitcast(_) => format!("bits_as_{}", e.ty()),
            ExprKind::Length(array) => format!("length({})", self.array(*array)),
            ExprKind::Address(array) => format!("address({})", self.array(*array)),
            ExprKind::Splat(_) => format!("splat{}", e.lanes()),
            ExprKind::LaneIndex => format!("lanes{}", e.lanes()),
            ExprKind::Shuffle(_, _, picks) => format!("shuffle{picks:?}"),
            ExprKind::Extract(_, lane) => format!("lane[{lane}]"),
            ExprKind::Any(_) => "any".into(),
            ExprKind::Packed(op, ..) => lower(op),
            _ => e.ty().to_string(),
        }
    }

    fn counted(&self, counted: &For) -> String {
        let step = match counted.step {
            1 => String::new(),
            step => format!(" step {step}"),
        };
        let plan = match &counted.plan {
            Plan::InOrder => String::new(),
            Plan::Threads(work) => format!(" threads(work {})", self.show(work)),
            Plan::Product { threads: true, .. } => " product threads".into(),
            Plan::Product { threads: false, .. } => " product".into(),
            other => format!(" {}", lower(other)),
        };
        let (start, end) = (self.show(&counted.start), self.show(&counted.end));
        let reduction = |listed: &Reduction<Offsets>| {
            let how = match &listed.partial {
                Partial::Joined => "at once".into(),
                Partial::Delayed => "at the end".into(),
                Partial::Copied((least, greatest)) => {
                    format!("from copies of {}..={}", self.show(least), self.show(greatest))
                }
            };
            format!(", joins S{} {how}", listed.statement)
        };
        let reductions = counted.facts.reductions.iter().map(reduction);
        let reductions: String = reductions.filter(|_| counted.plan != Plan::InOrder).collect();
        format!("for {} in {start}..{end}{step}{plan}{reductions}", self.var(counted.counter))
    }

    /// A statement without its bodies.
    fn line(&self, stmt: &Stmt) -> String {
        match &stmt.kind {
            StmtKind::Assign(var, value) => format!("{} = {}", self.var(*var), self.show(value)),
            StmtKind::Store(to, value) => format!("{} = {}", self.access(to), self.show(value)),
            StmtKind::If(condition, ..) => format!("if {}", self.show(condition)),
            StmtKind::For(counted) => self.counted(counted),
            StmtKind::While(condition, _) => format!("while {}", self.show(condition)),
            StmtKind::Block(label, _) => format!("block b{}", label.0),
            StmtKind::Exit(label) => format!("exit b{}", label.0),
            StmtKind::Return(None) => "return".into(),
            StmtKind::Return(Some(value)) => format!("return {}", self.show(value)),
            StmtKind::Local { array, zeroed, .. } => {
                format!(
                    "local {}{}",
                    self.declare_array(*array),
                    if *zeroed { " zeroed" } else { "" }
                )
            }
            StmtKind::View { array, address, .. } => {
                format!("view {} at {}", self.declare_array(*array), self.show(address))
            }
            StmtKind::Fill { to, value, count } => {
                format!("fill({}, {}, {})", self.access(to), self.show(value), self.show(count))
            }
            StmtKind::Copy { to, from, count } => {
                format!("copy({}, {}, {})", self.access(to), self.access(from), self.show(count))
            }
            StmtKind::Call { callee, arguments, result } => {
                let result = result.map(|var| format!("{} = ", self.var(var))).unwrap_or_default();
                let arguments = list(arguments, |argument| match argument {
                    CallArgument::Scalar(e) => self.show(e),
                    CallArgument::Array(access) => format!("&{}", self.access(access)),
                });
                let name = self.function.callees[callee.index()].name.escape_debug();
                format!("{result}call {name}({arguments})")
            }
            StmtKind::Event(Event::Optimized) => "event optimized".into(),
            StmtKind::Event(Event::Fallback(reason)) => format!("event fallback {reason}"),
            StmtKind::Reserve(blocks, _) => {
                let block = |block: &ScratchBlock| {
                    let each = if block.is_per_thread { " a thread" } else { "" };
                    let arrays = list(&block.arrays, |array| self.array(*array).to_string());
                    format!("{} bytes{each} for ({arrays})", self.show(&block.bytes))
                };
                format!("if reserved {}", list(blocks, block))
            }
            StmtKind::Barrier => "barrier".into(),
            StmtKind::Prefetch(access) => format!("prefetch {}", self.access(access)),
            StmtKind::Simd { bits, .. } => format!("simd {bits}"),
        }
    }

    fn body(&self, body: &[Stmt], indent: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for stmt in body {
            write!(f, "{:indent$}{}", "", self.line(stmt))?;
            for (position, inner) in stmt.bodies().enumerate() {
                if position == 0 || !inner.is_empty() {
                    f.write_str(if position == 0 { " {\n" } else { " else {\n" })?;
                    self.body(inner, indent + 2, f)?;
                    write!(f, "{:indent$}}}", "")?;
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }

    /// The tables, the callees, and the variables that are assigned.
    fn declarations(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, array) in self.function.arrays.iter().enumerate() {
            if let Storage::Constant(values) = &array.storage {
                let declared = self.declare_array(ArrayId(index as u32));
                writeln!(f, "  const {declared} = [{}]", list(values.iter(), ToString::to_string))?;
            }
        }
        for callee in &self.function.callees {
            writeln!(f, "  host {}: {:?}", callee.name.escape_debug(), callee.effect)?;
        }
        let mut assigned = std::collections::BTreeSet::new();
        for stmt in &self.function.body {
            stmt.visit(&mut |stmt| {
                if let StmtKind::Assign(var, _) | StmtKind::Call { result: Some(var), .. } =
                    stmt.kind
                {
                    assigned.insert(var);
                }
            });
        }
        for line in Vec::from_iter(assigned).chunks(8) {
            writeln!(f, "  var {}", list(line, |var| self.declare_var(*var)))?;
        }
        Ok(())
    }
}

impl Function {
    /// An expression as text, with this function's names.
    pub(crate) fn show(&self, e: &Expr) -> String {
        Printer::new(self).show(e)
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printer = Printer::new(self);
        let arguments = list(&self.arguments, |formal| match *formal {
            Formal::Scalar(var) => printer.declare_var(var),
            Formal::Array(array) => printer.declare_array(array),
        });
        let returns = self.returns.map(|ty| format!(" -> {ty}")).unwrap_or_default();
        writeln!(f, "fn {}({arguments}){returns} {{", self.name.escape_debug())?;
        printer.declarations(f)?;
        printer.body(&self.body, 2, f)?;
        writeln!(f, "}}")
    }
}
