//! Expressions. The C type of each is its own type after the integer promotions.

use super::Printer;
use super::support::{Helper, type_name, wrapping_type};
use crate::ir::{
    Access, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, Overflow, Storage, Type, UnaryOp, Value,
};

/// How tightly an expression binds. `Bits` is always put in parentheses, as compilers advise.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Choice,
    Or,
    And,
    Bits,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

struct Text(String, Level);

impl Text {
    /// The text for a place that needs at least `level`.
    fn at(self, level: Level) -> String {
        if self.1 < level { format!("({})", self.0) } else { self.0 }
    }

    fn cast(self, ty: Type) -> Text {
        Text(format!("({}){}", type_name(ty), self.at(Level::Prefix)), Level::Prefix)
    }

    fn prefix(self, sign: char) -> Text {
        let level = if self.0.starts_with(sign) { Level::Atom } else { Level::Prefix };
        Text(format!("{sign}{}", self.at(level)), Level::Prefix)
    }

    fn infix(self, sign: &str, right: Text, level: Level) -> Text {
        let (left_level, right_level) = match level {
            Level::Or | Level::And if self.1 == level => (level, Level::Comparison),
            Level::Or | Level::And => (Level::Comparison, Level::Comparison),
            Level::Comparison => (Level::Sum, Level::Sum),
            Level::Sum => (Level::Sum, Level::Product),
            Level::Product => (Level::Product, Level::Prefix),
            _ => (Level::Prefix, Level::Prefix),
        };
        Text(format!("{} {sign} {}", self.at(left_level), right.at(right_level)), level)
    }

    /// Back in `ty` after C has computed it in `int`.
    fn narrowed(self, ty: Type) -> Text {
        if ty.bytes() < 4 { self.cast(ty) } else { self }
    }
}

/// A constant of exactly its type, or of `int` for the narrower ones.
pub(super) fn literal(value: Value) -> String {
    let ty = value.ty();
    if let Some(number) = value.as_float() {
        let suffix = if ty == Type::F32 { "f" } else { "" };
        return match number {
            // Which sign the quotient has is up to the compiler.
            _ if number.is_nan() => format!("(0.0{suffix} / 0.0{suffix})"),
            _ if number.is_infinite() => format!("({:?}{suffix} / 0.0{suffix})", number.signum()),
            _ if ty == Type::F32 => format!("{:?}f", number as f32),
            _ => format!("{number:?}"),
        };
    }
    let number = value.as_integer().unwrap_or_default();
    let suffix = match ty {
        Type::I64 => "L",
        Type::U32 => "u",
        Type::U64 => "uL",
        _ => "",
    };
    match ty.is_signed() && ty.bytes() >= 4 && number == ty.range().0 {
        true => format!("({}{suffix} - 1)", number + 1),
        false => format!("{number}{suffix}"),
    }
}

/// The sign of an operation that C does just as the IR does on this type.
pub(super) fn plain_operator(op: BinaryOp, ty: Type) -> Option<&'static str> {
    let is_exact = |overflow| !ty.is_signed() || overflow == Overflow::Absent;
    Some(match op {
        _ if ty.bytes() < 4 => return None,
        BinaryOp::Add(overflow) if is_exact(overflow) => "+",
        BinaryOp::Sub(overflow) if is_exact(overflow) => "-",
        BinaryOp::Mul(overflow) if is_exact(overflow) => "*",
        BinaryOp::Div => "/",
        _ => return None,
    })
}

impl Printer<'_> {
    /// An expression for a place that converts it to its own type anyway, such as an argument.
    pub(super) fn converted(&mut self, e: &Expr) -> String {
        self.loose(e).0
    }

    /// The same for the right side of a comparison.
    pub(super) fn compared(&mut self, e: &Expr) -> String {
        self.loose(e).at(Level::Sum)
    }

    pub(super) fn subscripts(&mut self, index: &[Expr]) -> String {
        index.iter().map(|at| format!("[{}]", self.converted(at))).collect()
    }

    /// The element that an access names, which can be assigned.
    pub(super) fn element(&mut self, access: &Access) -> String {
        if self.function.is_pointed(access.array) {
            let ty = self.aliasing(self.function.array(access.array).element);
            let (address, qualifier) = (
                self.expr(&access.index[0]).at(Level::Prefix),
                if access.volatile { "volatile " } else { "" },
            );
            return format!(
                "(({qualifier}{ty} *){address}){}",
                self.subscripts(&access.index[1..])
            );
        }
        let (array, decl) = (self.array(access.array), self.function.array(access.array));
        let element = type_name(decl.element);
        let place = match array.is_flat {
            true => format!("{}[{}]", array.name, self.converted(&self.function.offset(access))),
            false if access.index.len() == decl.rank() => {
                array.name + &self.subscripts(&access.index)
            }
            false => format!("(({element} *){}){}", array.name, self.subscripts(&access.index)),
        };
        if access.volatile { format!("(*(volatile {element} *)&{place})") } else { place }
    }

    /// The same value, but perhaps in a narrower signed type.
    fn loose(&mut self, e: &Expr) -> Text {
        match e.kind() {
            ExprKind::Cast(inner) if e.ty() == Type::I64 && inner.ty().is_signed() => {
                self.loose(inner)
            }
            ExprKind::Const(_) if e.ty() == Type::I64 => match e.as_int() {
                Some(number) if number != i64::MIN => Text(number.to_string(), Level::Prefix),
                _ => self.expr(e),
            },
            _ => self.expr(e),
        }
    }

    /// Two operands, of which one is enough to give the operation its type.
    fn pair(&mut self, a: &Expr, b: &Expr) -> (Text, Text) {
        let is_loose = |e: &Expr| matches!(e.kind(), ExprKind::Const(_) | ExprKind::Cast(_));
        match is_loose(a) && (!is_loose(b) || matches!(a.kind(), ExprKind::Const(_))) {
            true => (self.loose(a), self.expr(b)),
            false => (self.expr(a), self.loose(b)),
        }
    }

    fn call<'e>(&mut self, name: String, arguments: impl IntoIterator<Item = &'e Expr>) -> Text {
        let mut text = name + "(";
        for (k, argument) in arguments.into_iter().enumerate() {
            text += if k == 0 { "" } else { ", " };
            text += &self.converted(argument);
        }
        Text(text + ")", Level::Atom)
    }

    fn call_helper<'e>(
        &mut self,
        helper: Helper,
        ty: Type,
        arguments: impl IntoIterator<Item = &'e Expr>,
    ) -> Text {
        let name = self.helper(helper, ty);
        self.call(name, arguments)
    }

    fn expr(&mut self, e: &Expr) -> Text {
        match e.kind() {
            ExprKind::Const(value) => Text(literal(*value), Level::Prefix),
            ExprKind::Var(var) => Text(self.var(*var), Level::Atom),
            ExprKind::Load(access) => Text(self.element(access), Level::Atom),
            ExprKind::Unary(op, a) => self.unary(*op, a),
            ExprKind::Binary(op, a, b) => self.binary(*op, a, b),
            ExprKind::Compare(op, a, b) => self.comparison(*op, a, b),
            ExprKind::Select(condition, a, b) => self.choice(condition, a, b),
            ExprKind::Cast(a) if a.ty().is_float() && e.ty().is_integer() => {
                self.call_helper(Helper::Saturate, e.ty(), [a])
            }
            ExprKind::Cast(a)
                if let (ExprKind::Address(array), Type::Bool) = (a.kind(), e.ty()) =>
            {
                Text(format!("{} != 0", self.array(*array).name), Level::Comparison)
            }
            ExprKind::Cast(a) => self.expr(a).cast(e.ty()),
            ExprKind::Bitcast(a) => self.call_helper(Helper::Reinterpret(a.ty()), e.ty(), [a]),
            ExprKind::Math(function, arguments) => {
                let name =
                    self.math(&format!("{function:?}").to_lowercase(), e.ty(), arguments.len());
                self.call(name, arguments)
            }
            ExprKind::Length(array) => self.length(*array),
            ExprKind::Address(array) => Text(self.array(*array).name, Level::Atom).cast(Type::I64),
            ExprKind::Splat(_)
            | ExprKind::LaneIndex
            | ExprKind::Shuffle(..)
            | ExprKind::Any(_)
            | ExprKind::Packed(..)
            | ExprKind::Extract(..) => Text(super::stmt::NO_VECTORS.into(), Level::Atom),
        }
    }

    fn length(&mut self, array: ArrayId) -> Text {
        let decl = self.function.array(array);
        match (&decl.storage, &decl.rows) {
            (Storage::Constant(values), _) => self.expr(&Expr::int(values.len() as i64)),
            (Storage::Local, Some(rows)) => {
                let sizes =
                    [rows].into_iter().chain(&decl.inner).map(|e| e.greatest(&Expr::int(0)));
                self.expr(&sizes.fold(Expr::int(1), |count, size| count.times(&size)))
            }
            (_, rows) => {
                // What a parameter declares is all that is known of it, and it may be null.
                let rows = rows.as_ref().or(self.function.declared_rows(array));
                let count = rows.map(|rows| {
                    [rows].into_iter().chain(&decl.inner).fold(Expr::int(1), |count, size| {
                        count.times(&size.greatest(&Expr::int(0)))
                    })
                });
                let count = match count {
                    Some(count) => self.expr(&count).at(Level::Or),
                    None => self.ample_length(),
                };
                Text(format!("{} ? {count} : 0", self.array(array).name), Level::Choice)
            }
        }
    }

    fn choice(&mut self, condition: &Expr, a: &Expr, b: &Expr) -> Text {
        let condition = self.expr(condition).at(Level::Or);
        let (a, b) = self.pair(a, b);
        Text(format!("{condition} ? {} : {}", a.at(Level::Or), b.at(Level::Choice)), Level::Choice)
    }

    fn unary(&mut self, op: UnaryOp, a: &Expr) -> Text {
        let ty = a.ty();
        match op {
            UnaryOp::Not if ty == Type::Bool => self.expr(a).prefix('!'),
            UnaryOp::Not => self.expr(a).prefix('~').narrowed(ty),
            UnaryOp::Neg if ty.is_signed() && ty.bytes() >= 4 => {
                self.expr(a).cast(wrapping_type(ty)).prefix('-').cast(ty)
            }
            UnaryOp::Neg => self.expr(a).prefix('-').narrowed(ty),
            UnaryOp::Abs if ty.is_float() => {
                let name = self.math("fabs", ty, 1);
                self.call(name, [a])
            }
            UnaryOp::Abs if ty.is_signed() => self.call_helper(Helper::Abs, ty, [a]),
            UnaryOp::Abs => self.expr(a),
            UnaryOp::CountOnes => self.call_helper(Helper::CountOnes, ty, [a]),
            UnaryOp::LeadingZeros => self.call_helper(Helper::LeadingZeros, ty, [a]),
        }
    }

    fn comparison(&mut self, op: CompareOp, a: &Expr, b: &Expr) -> Text {
        let sign = match op {
            CompareOp::Eq => "==",
            CompareOp::Ne => "!=",
            CompareOp::Lt => "<",
            CompareOp::Le => "<=",
            CompareOp::Gt => ">",
            CompareOp::Ge => ">=",
        };
        let left = match (op, a.kind(), b.as_int()) {
            // The two remainders are zero together.
            (
                CompareOp::Eq | CompareOp::Ne,
                ExprKind::Binary(BinaryOp::FloorMod, x, by),
                Some(0),
            ) => self.binary(BinaryOp::Rem, x, by),
            _ => self.loose(a),
        };
        left.infix(sign, self.loose(b), Level::Comparison)
    }

    fn binary(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Text {
        let ty = a.ty();
        let (sign, level) = match op {
            BinaryOp::Min => return self.call_helper(Helper::Min, ty, [a, b]),
            BinaryOp::Max => return self.call_helper(Helper::Max, ty, [a, b]),
            BinaryOp::FloorDiv => return self.call_helper(Helper::FloorDiv, ty, [a, b]),
            BinaryOp::FloorMod => return self.call_helper(Helper::FloorMod, ty, [a, b]),
            BinaryOp::Shl | BinaryOp::Shr => return self.shift(op, a, b),
            BinaryOp::Sub(_) if a.as_int() == Some(0) && plain_operator(op, ty).is_some() => {
                return self.expr(b).prefix('-');
            }
            BinaryOp::Add(_) => ("+", Level::Sum),
            BinaryOp::Sub(_) => ("-", Level::Sum),
            BinaryOp::Mul(_) => ("*", Level::Product),
            BinaryOp::Div => ("/", Level::Product),
            BinaryOp::Rem => ("%", Level::Product),
            BinaryOp::And if ty == Type::Bool => ("&&", Level::And),
            BinaryOp::Or if ty == Type::Bool => ("||", Level::Or),
            BinaryOp::And => ("&", Level::Bits),
            BinaryOp::Or => ("|", Level::Bits),
            BinaryOp::Xor => ("^", Level::Bits),
        };
        let (left, right) = self.pair(a, b);
        match op {
            BinaryOp::Add(_) | BinaryOp::Sub(_) | BinaryOp::Mul(_)
                if plain_operator(op, ty).is_none() =>
            {
                let unsigned = wrapping_type(ty);
                left.cast(unsigned).infix(sign, right.cast(unsigned), level).cast(ty)
            }
            BinaryOp::Div => left.infix(sign, right, level).narrowed(ty),
            _ => left.infix(sign, right, level),
        }
    }

    fn shift(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Text {
        let ty = a.ty();
        let mask = i64::from(ty.bits() - 1);
        let count = match b.as_int() {
            Some(count) => Text((count & mask).to_string(), Level::Atom),
            None => self.expr(b).infix("&", Text(mask.to_string(), Level::Atom), Level::Bits),
        };
        let value = self.expr(a);
        match op {
            BinaryOp::Shr => value.infix(">>", count, Level::Bits),
            _ if ty == wrapping_type(ty) => value.infix("<<", count, Level::Bits),
            _ => value.cast(wrapping_type(ty)).infix("<<", count, Level::Bits).cast(ty),
        }
    }
}
