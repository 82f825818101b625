//! Expressions as WGSL, with the IR's meaning where WGSL's operators have another.

use super::{Printer, carrier};
use crate::ir::{Access, BinaryOp, CompareOp, Expr, ExprKind, Type, UnaryOp, Value, eval};

/// Deeper operands get a name, since shader compilers limit their recursion.
const DEEPEST: usize = 24;

/// How loosely a text holds together. WGSL gives the operators of `Mixed` no order among others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Atom,
    Prefix,
    Product,
    Sum,
    Comparison,
    Conjunction,
    Mixed,
}

pub(super) struct Text(String, Binding);

impl Text {
    /// The text as an operand that may bind as loosely as `loosest`.
    fn within(self, loosest: Binding) -> String {
        if self.1 <= loosest { self.0 } else { format!("({})", self.0) }
    }

    pub fn prefixed(self, operator: &str) -> Text {
        Text(format!("{operator}{}", self.within(Binding::Atom)), Binding::Prefix)
    }

    pub fn infix(self, operator: &str, other: Text) -> Text {
        use Binding::*;
        let (left, right, result) = match operator {
            "*" | "/" | "%" => (Product, Prefix, Product),
            "+" | "-" => (Sum, Product, Sum),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => (Sum, Sum, Comparison),
            "&&" => (Conjunction, Comparison, Conjunction),
            "||" => (Comparison, Comparison, Mixed),
            _ => (Prefix, Prefix, Mixed),
        };
        Text(format!("{} {operator} {}", self.within(left), other.within(right)), result)
    }
}

fn atom(text: impl Into<String>) -> Text {
    Text(text.into(), Binding::Atom)
}

pub(super) fn call(
    function: impl std::fmt::Display,
    arguments: impl IntoIterator<Item = Text>,
) -> Text {
    let arguments: Vec<String> = arguments.into_iter().map(|argument| argument.0).collect();
    atom(format!("{function}({})", arguments.join(", ")))
}

/// The literal of an integer or a truth value.
pub(super) fn integer_literal(value: Value) -> String {
    match carrier(value.ty()) {
        Type::I32 if value.bits() as i32 == i32::MIN => format!("i32({value})"),
        Type::I64 if value.bits() as i64 == i64::MIN => format!("({}li - 1li)", i64::MIN + 1),
        Type::I64 => format!("{value}li"),
        Type::U64 => format!("{value}lu"),
        Type::U32 => format!("{value}u"),
        _ => value.to_string(),
    }
}

fn number(ty: Type, value: i64) -> Expr {
    Expr::constant(Value::from_int(ty, value))
}

pub(super) fn known(e: &Expr) -> Option<Value> {
    eval::expr(e, &|_| None)
}

/// Whether `side` loads anything that `test` has not surely loaded already.
fn loads_more(side: &Expr, test: &Expr) -> bool {
    fn surely(e: &Expr, load: &Expr) -> bool {
        match e.kind() {
            ExprKind::Select(first, ..)
            | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, first, _) => surely(first, load),
            _ => {
                let mut found = e == load;
                e.for_each_operand(|operand| found = found || surely(operand, load));
                found
            }
        }
    }
    side.any(&mut |node| matches!(node.kind(), ExprKind::Load(_)) && !surely(test, node))
}

impl Printer<'_> {
    /// The text of a value. It may print statements that the text needs before it.
    pub(super) fn value(&mut self, e: &Expr) -> String {
        self.expr(e).0
    }

    /// A subscript or a bound, which is `I64` only in name.
    pub(super) fn index(&mut self, e: &Expr) -> String {
        self.value(&e.clone().cast(Type::I32))
    }

    pub(super) fn subscript(&mut self, access: &Access) -> String {
        let index = self.expr(&access.index[0].clone().cast(Type::I32));
        match &self.arrays[access.array.index()].start {
            Some(start) => atom(start).infix("+", index).0,
            None => index.0,
        }
    }

    pub(super) fn expr(&mut self, e: &Expr) -> Text {
        self.module.use_type(e.ty());
        // WGSL would evaluate it itself, and refuse an overflow.
        if let Some(value) = known(e) {
            return self.literal(value);
        }
        self.nesting += 1;
        let mut text = self.operation(e);
        if self.nesting.is_multiple_of(DEEPEST) && e.depth() > 2 {
            let name = self.local("part");
            self.line(format!("let {name} = {};", text.0));
            text = atom(name);
        }
        self.nesting -= 1;
        text
    }

    fn literal(&mut self, value: Value) -> Text {
        let bits = value.bits();
        let text = match (value.ty(), value.as_float()) {
            (_, None) => integer_literal(value),
            (Type::F32, Some(x)) if x.is_finite() => format!("{value}f"),
            (_, Some(x)) if x.is_finite() => format!("{value}lf"),
            // Opaque, since a driver may take an infinity or a NaN that it sees for unreachable.
            (ty, _) => {
                let words = [bits >> 32, bits & 0xffff_ffff].map(|w| atom(format!("{w:#x}u")));
                let words = words.into_iter().skip(usize::from(ty == Type::F32));
                let constant = self.helper("from_bits", ty, words);
                return self.helper("opaque", ty, [constant]);
            }
        };
        let binding = if text.starts_with('-') { Binding::Prefix } else { Binding::Atom };
        Text(text, binding)
    }

    /// Calls the library's function `stem` for values of type `ty`.
    pub(super) fn helper(
        &mut self,
        stem: &str,
        ty: Type,
        arguments: impl IntoIterator<Item = Text>,
    ) -> Text {
        call(self.module.library.function(stem, carrier(ty)), arguments)
    }

    fn operation(&mut self, e: &Expr) -> Text {
        let ty = e.ty();
        match e.kind() {
            ExprKind::Var(var) => atom(&self.vars[var.index()]),
            ExprKind::Load(from) => {
                let index = self.subscript(from);
                let array = &self.arrays[from.array.index()];
                match &array.accessors {
                    Some(accessors) => call(&accessors.load, [atom(index)]),
                    None => atom(format!("{}[{index}]", array.variable)),
                }
            }
            ExprKind::Unary(op, a) if ty.is_float() => self.float_unary(*op, a),
            ExprKind::Binary(op, a, b) if ty.is_float() => self.float_binary(*op, a, b),
            ExprKind::Unary(op, a) => self.unary(*op, a),
            ExprKind::Binary(op, a, b) if ty == Type::Bool => self.logical(*op, a, b),
            ExprKind::Binary(op, a, b) => self.binary(*op, a, b),
            ExprKind::Compare(op, a, b) => self.compare(*op, a, b),
            ExprKind::Select(test, a, b) => self.select(test, a, b),
            ExprKind::Bitcast(a) if ty.is_float() || a.ty().is_float() => {
                call(format_args!("bitcast<{ty}>"), [self.float_operand(a)])
            }
            ExprKind::Cast(a) | ExprKind::Bitcast(a) => self.cast(a, ty),
            ExprKind::Math(function, arguments) => self.math(*function, arguments),
            _ => unreachable!("the verifier of device programs admits no other expression"),
        }
    }

    fn unary(&mut self, op: UnaryOp, a: &Expr) -> Text {
        let (ty, a) = (a.ty(), self.expr(a));
        let is_unsigned = !ty.is_signed();
        let result = match op {
            UnaryOp::Not if ty == Type::Bool => return a.prefixed("!"),
            UnaryOp::Not => a.prefixed("~"),
            UnaryOp::Neg if is_unsigned => self.expr(&number(ty, 0)).infix("-", a),
            UnaryOp::Neg => a.prefixed("-"),
            UnaryOp::Abs if is_unsigned => return a,
            UnaryOp::Abs => call("abs", [a]),
            UnaryOp::CountOnes => return self.helper("count_ones", ty, [a]),
            UnaryOp::LeadingZeros => return self.helper("leading_zeros", ty, [a]),
        };
        wrapped(result, ty)
    }

    fn logical(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Text {
        let (operator, lazily) = match op {
            BinaryOp::And | BinaryOp::Min => ("&&", [b.clone(), Expr::bool(false)]),
            BinaryOp::Or | BinaryOp::Max => ("||", [Expr::bool(true), b.clone()]),
            _ => return self.compare(CompareOp::Ne, a, b),
        };
        let mut needs_statements = false;
        b.visit(&mut |node| needs_statements |= matches!(node.kind(), ExprKind::Select(..)));
        if needs_statements || self.nesting % DEEPEST + b.depth() > DEEPEST {
            return self.branch(a, &lazily[0], &lazily[1]);
        }
        self.expr(a).infix(operator, self.expr(b))
    }

    fn binary(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Text {
        use BinaryOp::*;
        let ty = a.ty();
        let constant = known(b).and_then(Value::as_integer);
        let power = constant.filter(|d| d.count_ones() == 1).map(i128::trailing_zeros);
        match (op, power) {
            (FloorDiv, Some(power)) => return self.binary(Shr, a, &number(ty, power.into())),
            (FloorMod, Some(power)) => {
                return self.binary(And, a, &number(ty, ((1u64 << power) - 1) as i64));
            }
            (Sub(_), _) if ty.is_signed() && a.as_int() == Some(0) => {
                return self.unary(UnaryOp::Neg, b);
            }
            (Add(overflow), _)
                if let Some(step @ -0x7fff_ffff..0) = constant
                    && ty.bytes() >= 4 =>
            {
                return self.binary(Sub(overflow), a, &number(ty, -step as i64));
            }
            // It never runs, since nothing traps, but WGSL would refuse it.
            (Div | Rem, _) if constant == Some(0) => return self.expr(a),
            _ => {}
        }
        let left = self.expr(a);
        let right = match op {
            Shl | Shr => {
                let mask = number(Type::U32, i64::from(ty.bits()) - 1);
                self.expr(&Expr::binary(And, b.clone().cast(Type::U32), mask))
            }
            _ => self.expr(b),
        };
        let operator = match op {
            Min => return call("min", [left, right]),
            Max => return call("max", [left, right]),
            FloorDiv if ty.is_signed() => return self.helper("floor_div", ty, [left, right]),
            FloorMod if ty.is_signed() => return self.helper("floor_mod", ty, [left, right]),
            Add(_) => "+",
            Sub(_) => "-",
            Mul(_) => "*",
            Div | FloorDiv => "/",
            Rem | FloorMod => "%",
            And => "&",
            Or => "|",
            Xor => "^",
            Shl => "<<",
            Shr => ">>",
        };
        match op {
            Add(_) | Sub(_) | Mul(_) | Div | Shl => wrapped(left.infix(operator, right), ty),
            _ => left.infix(operator, right),
        }
    }

    fn compare(&mut self, op: CompareOp, a: &Expr, b: &Expr) -> Text {
        let operator = match op {
            _ if a.ty().is_float() => return self.float_compare(op, a, b),
            CompareOp::Eq => "==",
            CompareOp::Ne => "!=",
            _ if a.ty() == Type::Bool => {
                let [a, b] = [a, b].map(|side| side.clone().cast(Type::U32));
                return self.compare(op, &a, &b);
            }
            CompareOp::Lt => "<",
            CompareOp::Le => "<=",
            CompareOp::Gt => ">",
            CompareOp::Ge => ">=",
        };
        self.expr(a).infix(operator, self.expr(b))
    }

    fn select(&mut self, test: &Expr, a: &Expr, b: &Expr) -> Text {
        if loads_more(a, test) || loads_more(b, test) {
            return self.branch(test, a, b);
        }
        // Bare, `a < b, c > d` would read as a template's arguments.
        let [b, a] = [b, a].map(|side| atom(self.expr(side).within(Binding::Sum)));
        call("select", [b, a, self.expr(test)])
    }

    /// Evaluates only the side that `test` picks.
    fn branch(&mut self, test: &Expr, a: &Expr, b: &Expr) -> Text {
        let (test, name) = (self.value(test), self.local("picked"));
        let assign = |printer: &mut Self, side| {
            let value = printer.value(side);
            printer.line(format!("{name} = {value};"));
        };
        self.line(format!("var {name}: {};", carrier(a.ty())));
        self.braced(format!("if {test}"), |printer| assign(printer, a));
        self.otherwise(|printer| assign(printer, b));
        atom(name)
    }

    fn cast(&mut self, a: &Expr, to: Type) -> Text {
        let from = a.ty();
        match a.kind() {
            ExprKind::Var(var) if to == Type::I32 && self.counters.contains(var) => {
                return atom(&self.vars[var.index()]);
            }
            ExprKind::Cast(inner) if from == Type::I64 && inner.ty() == to && to == Type::I32 => {
                return self.expr(inner);
            }
            _ => {}
        }
        if to == Type::Bool {
            return self.compare(CompareOp::Ne, a, &number(from, 0));
        }
        if from == Type::Bool {
            return self.select(a, &number(to, 1), &number(to, 0));
        }
        if to.is_float() {
            return call(to, [self.float_operand(a)]);
        }
        if from.is_float() {
            return call(self.module.library.conversion(from, to), [self.float_operand(a)]);
        }
        let mut text = self.expr(a);
        // The width changes first, so that the source's sign decides how it is extended.
        let resized = match (to.bytes() == 8, from.is_signed()) {
            (true, true) => Type::I64,
            (true, false) => Type::U64,
            (false, true) => Type::I32,
            (false, false) => Type::U32,
        };
        for (old, new) in [(carrier(from), resized), (resized, carrier(to))] {
            if old != new {
                text = call(new, [text]);
            }
        }
        let fits = to.range().0 <= from.range().0 && from.range().1 <= to.range().1;
        if fits { text } else { wrapped(text, to) }
    }
}

/// Brings a result in 32 bits back into the range of `ty`.
fn wrapped(text: Text, ty: Type) -> Text {
    match ty {
        Type::I8 | Type::I16 => {
            call("extractBits", [text, atom("0u"), atom(format!("{}u", ty.bits()))])
        }
        Type::U8 | Type::U16 => text.infix("&", atom(format!("{:#x}u", ty.range().1))),
        _ => text,
    }
}
