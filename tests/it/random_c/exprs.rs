//! Subscripts that are in bounds, and expressions that cannot overflow.

use polylift::ir::Type;

use super::{Counter, Generator, INTEGERS, Object, c_type};

/// The most that is stored to, or added to, a signed integer at once.
pub(super) const SMALL: f64 = 128.0;

/// An expression, with its type after promotion and a bound on the magnitude of an integer or an
/// exact float.
pub(super) struct Term {
    pub text: String,
    ty: Type,
    bound: f64,
}

fn promoted(ty: Type) -> Type {
    if ty.bytes() < 4 { Type::I32 } else { ty }
}

fn common(a: &Term, b: &Term) -> Type {
    std::cmp::max_by_key(a.ty, b.ty, |ty| (ty.is_float(), ty.bytes(), !ty.is_signed()))
}

/// No value of the type has a greater magnitude.
fn limit(ty: Type) -> f64 {
    2f64.powi(8 * ty.bytes() as i32 - i32::from(ty.is_signed()))
}

impl Term {
    fn new(text: String, ty: Type, bound: f64) -> Term {
        let ty = promoted(ty);
        Term { text, ty, bound: if ty.is_signed() || ty.is_float() { bound } else { limit(ty) } }
    }

    fn of(text: String, object: &Object) -> Term {
        let bound = match object.ty {
            Type::I32 | Type::I64 | Type::F64 if object.accumulates => 1e9,
            Type::I32 | Type::I64 | Type::F64 => SMALL,
            ty => limit(ty),
        };
        Term::new(text, object.ty, bound)
    }

    /// A `double` within `SMALL`, if it is exact.
    fn small_float(self) -> String {
        match self.bound <= SMALL {
            true => format!("(double){}", self.text),
            false => format!("fmin(fmax({}, -127), 127)", self.text),
        }
    }

    /// An `int` within `SMALL`.
    pub fn small(self) -> String {
        match self.ty {
            ty if ty.is_float() => format!("(int)fmin(fmax({}, -99), 99)", self.text),
            Type::I32 if self.bound <= SMALL => self.text,
            ty if ty.is_signed() && self.bound <= SMALL => format!("(int){}", self.text),
            Type::I32 => format!("({} % 101)", self.text),
            _ => format!("(int)({} & 127)", self.text),
        }
    }
}

fn plus(text: &str, offset: i64) -> String {
    match offset {
        0 => text.into(),
        ..0 => format!("{text} - {}", -offset),
        _ => format!("{text} + {offset}"),
    }
}

impl Generator {
    /// Whether a loop around here shows that `n > 0`.
    fn is_inhabited(&self) -> bool {
        self.counters.iter().any(|counter| counter.grows && counter.high < 0)
    }

    /// A subscript below `n + pad`, mostly from the counter that is `inward` loops out.
    pub(super) fn subscript(&mut self, pad: i64, inward: usize) -> Option<String> {
        let constants = pad + i64::from(self.is_inhabited());
        for _ in 0..if self.counters.is_empty() { 0 } else { 4 } {
            let Counter { name, low, high, grows, .. } =
                match self.counters.len().checked_sub(1 + inward) {
                    Some(position) if self.chance(65) => self.counters[position].clone(),
                    _ => self.pick(&self.counters.clone()),
                };
            let room = if grows { pad } else { constants } - 1 - high;
            let offset = if self.chance(60) { 0 } else { self.random.i64(-2..=2) };
            let narrow =
                self.pick_if(self.counters.clone(), |other| !other.grows && other.high <= room);
            return Some(match (self.random.u8(..100), narrow) {
                _ if room < 0 => continue,
                (..50, Some(narrow)) if narrow.name != name => format!("{name} + {}", narrow.name),
                (50..55, _) if grows && high < 0 => format!("n - 1 - {name}"),
                (55..57, _) => format!("{name} / {}", self.pick(&["2", "TWO", "4"])),
                (57..59, _) => format!("{name} % THREE"),
                (59..62 | 70..74, _) if constants > 0 => break,
                (62..64, _) if grows && pad > 0 => format!("MIN({name} + 3, n)"),
                (64..70, _) if self.wild && constants > 0 && self.chance(50) => {
                    let scattered = if self.chance(50) {
                        format!("{name} * {name}")
                    } else {
                        self.leaf(false).small()
                    };
                    format!("(unsigned)({scattered}) % (n + {pad})")
                }
                _ => plus(&name, offset.clamp(-low, room)),
            });
        }
        match self.random.i64(0..constants.max(1)) {
            _ if constants == 0 => None,
            _ if pad > 0 && self.chance(20) => Some("m".into()),
            // The ends of the array, and of the loops up to `n`.
            constant if self.chance(40) => Some(plus("n", pad - 1 - constant)),
            _ if self.is_inhabited() && self.chance(40) => Some("n - 1".into()),
            constant => Some(constant.to_string()),
        }
    }

    /// The variable, or one of the array's elements.
    pub(super) fn element(&mut self, object: &Object) -> Option<String> {
        let subscripts: Option<Vec<String>> =
            (0..object.rank).rev().map(|inward| self.subscript(object.pad, inward)).collect();
        let (name, subscripts) = (&object.name, subscripts?);
        let (Some(stride), [first, rest @ ..]) = (object.stride, &subscripts[..]) else {
            return Some(subscripts.iter().fold(name.clone(), |text, at| format!("{text}[{at}]")));
        };
        let by_helper = self.chance(15);
        let offset = rest.iter().fold(first.clone(), |row, column| match by_helper {
            true => format!("at({row}, {column}, {stride})"),
            false => format!("({row}) * {stride} + ({column})"),
        });
        let ty = c_type(object.ty);
        Some(match self.random.u8(..100) {
            ..6 => format!("(*({name} + ({offset})))"),
            ..10 => format!("(*({ty} *)((char *){name} + ({offset}) * sizeof({ty})))"),
            _ => format!("{name}[{offset}]"),
        })
    }

    fn constant(&mut self, float: bool) -> Term {
        let value = self.random.i32(1..8);
        match self.usual {
            _ if float && self.exact => Term::new(format!("{value}.0"), Type::F64, 8.0),
            Type::F32 if float => Term::new(format!("0.{value}25f"), Type::F32, 0.0),
            _ if float => Term::new(format!("0.{value}"), Type::F64, 0.0),
            _ => Term::new(value.to_string(), Type::I32, 8.0),
        }
    }

    fn leaf(&mut self, float: bool) -> Term {
        match self.random.u8(..100) {
            ..10 => return self.constant(float),
            ..16 if !self.counters.is_empty() => {
                let counter = self.pick(&self.counters.clone());
                return Term::new(counter.name, counter.ty, 80.0);
            }
            16 => return Term::new("m".into(), self.size_type, 80.0),
            17 if !self.counters.is_empty() => {
                return Term::new(
                    format!("WEIGHTS[{} % 8]", self.pick(&self.counters.clone()).name),
                    Type::I32,
                    9.0,
                );
            }
            _ => {}
        }
        for _ in 0..4 {
            let object = self.pick(&self.objects.clone());
            if (object.ty.is_float() == float || self.chance(15))
                && let Some(text) = self.element(&object)
            {
                return Term::of(text, &object);
            }
        }
        self.constant(float)
    }

    fn integer(&mut self, depth: u32) -> Term {
        let term = self.term(false, depth);
        if term.ty.is_float() { Term::new(term.small(), Type::I32, SMALL) } else { term }
    }

    /// Mostly a float if `float` is true, and mostly an integer if not.
    pub(super) fn term(&mut self, float: bool, depth: u32) -> Term {
        if depth == 0 || self.chance(15) {
            return self.leaf(float);
        }
        let (a, b) = (self.term(float, depth - 1), self.term(float, depth - 1));
        let (ty, choice) = (common(&a, &b), self.random.u8(..100));
        let either = a.bound.max(b.bound);
        match choice {
            ..72 => {
                let (op, bound) = self.pick(&[
                    ("+", a.bound + b.bound),
                    ("+", a.bound + b.bound),
                    ("-", a.bound + b.bound),
                    ("*", a.bound * b.bound),
                    ("*", a.bound * b.bound),
                ]);
                let ty = match ty {
                    Type::F64 if self.exact && bound >= 1e15 => {
                        let text = format!("({} {op} {})", a.small_float(), b.small_float());
                        return Term::new(text, ty, SMALL * SMALL);
                    }
                    Type::I32 if bound >= limit(ty) => self.pick(&[Type::U32, Type::U64]),
                    Type::I64 if bound >= limit(ty) / 2.0 => Type::U64,
                    _ => return Term::new(format!("({} {op} {})", a.text, b.text), ty, bound),
                };
                Term::new(format!("(({}){} {op} {})", c_type(ty), a.text, b.text), ty, 0.0)
            }
            ..77 => Term::new(
                format!("{}({}, {})", self.pick(&["MIN", "MAX"]), a.text, b.text),
                ty,
                either,
            ),
            ..82 => {
                Term::new(format!("({} ? {} : {})", self.condition(), a.text, b.text), ty, either)
            }
            _ if ty.is_float() && self.exact => {
                let name = self.pick(&["fmin", "fmax"]);
                Term::new(format!("{name}(fabs({}), fabs({}))", a.text, b.text), ty, either)
            }
            _ if ty.is_float() => self.float_operation(ty, &a.text, &b.text),
            _ => self.integer_operation(a, b),
        }
    }

    fn float_operation(&mut self, ty: Type, a: &str, b: &str) -> Term {
        let (f, name) = (if ty == Type::F32 { "f" } else { "" }, c_type(ty));
        let text = match self.random.u8(..12) {
            0..3 => format!("({a} / (fabs{f}({b}) + 1))"),
            3 => format!("(({name}){a} / 3)"),
            4 => format!("sqrt{f}(fabs{f}({a}))"),
            5 => format!("(-({name}){a})"),
            6 => format!("{}{f}({a})", self.pick(&["floor", "ceil", "trunc", "round", "rint"])),
            7 => format!(
                "{}{f}({a})",
                self.pick(&["sin", "cos", "exp", "tanh", "atan", "erf", "cbrt", "asinh"])
            ),
            8 => format!("{}{f}({a}, 0.5)", self.pick(&["fmin", "fmax", "fmod", "hypot"])),
            9 => format!("({name})blend({a}, {b})"),
            10 => format!("(isnan(({name}){a}) ? 0 : ({name}){b})"),
            _ => return Term::new(format!("(float){a}"), Type::F32, 0.0),
        };
        Term::new(text, ty, 0.0)
    }

    fn integer_operation(&mut self, a: Term, b: Term) -> Term {
        let (ty, (x, y)) = (common(&a, &b), (&a.text, &b.text));
        let divide = self.pick(&["/", "%"]);
        match self.random.u8(..11) {
            0 | 1 => Term::new(
                format!("({x} {} {y})", self.pick(&["&", "|", "^"])),
                ty,
                (2.0 * a.bound.max(b.bound)).min(limit(ty)),
            ),
            2 => Term::new(format!("({x} {divide} {})", self.random.u8(1..9)), a.ty, a.bound),
            3 => Term::new(format!("({x} {divide} (({y} & 7) + 1))"), ty, a.bound),
            4 if a.bound < limit(a.ty) => {
                Term::new(format!("({y} ? {x} {divide} {y} : 0)"), ty, a.bound)
            }
            5 => Term::new(format!("({x} >> ({y} & 15))"), a.ty, a.bound),
            6 => Term::new(format!("((unsigned){x} << {})", self.random.u8(..32)), Type::U32, 0.0),
            7 => Term::new(format!("(~{x})"), a.ty, a.bound + 1.0),
            8 => Term::new(format!("clamp({}, -3, 50)", a.small()), Type::I32, 50.0),
            9 if self.chance(50) => {
                let (count, long) =
                    (self.pick(&["popcount", "clz", "ctz"]), self.pick(&["", "ll"]));
                // C leaves the zeros of 0 undefined.
                let bit = 1 << self.random.u8(..31);
                Term::new(format!("__builtin_{count}{long}({x} | {bit})"), Type::I32, 64.0)
            }
            9 if self.wild => Term::new(format!("ones((uint8_t){x})"), Type::U32, 0.0),
            9 => Term::new(format!("abs({})", a.small()), Type::I32, SMALL),
            _ => {
                let ty = if self.chance(10) { Type::Bool } else { self.pick(&INTEGERS) };
                Term::new(format!("({}){x}", c_type(ty)), ty, limit(ty))
            }
        }
    }

    /// A test of counters and sizes.
    pub(super) fn affine_condition(&mut self) -> String {
        let mut names: Vec<String> =
            self.counters.iter().map(|counter| counter.name.clone()).collect();
        let a = if names.is_empty() { "n".into() } else { self.pick(&names) };
        names.extend(["m".into(), self.random.u8(..12).to_string()]);
        let (b, op) = (self.pick(&names), self.pick(&["<", "<=", ">", ">=", "==", "!="]));
        match self.random.u8(..10) {
            0 => format!("{a} % {} == {}", self.random.u8(2..5), self.random.u8(..2)),
            1 => format!("{a} + {b} {op} n"),
            2 => format!("{a} - 2 {op} {b}"),
            3 => format!("({} {} {a} {op} {b})", self.affine_condition(), self.pick(&["&&", "||"])),
            _ => format!("{a} {op} {b}"),
        }
    }

    pub(super) fn condition(&mut self) -> String {
        let float = self.usual.is_float();
        match self.random.u8(..10) {
            0..3 => self.affine_condition(),
            3 => format!("!({} & 3)", self.integer(0).text),
            4 => format!(
                "({} {} {})",
                self.affine_condition(),
                self.pick(&["&&", "||"]),
                self.condition()
            ),
            _ => format!(
                "{} {} {}",
                self.leaf(float).text,
                self.pick(&["<", "<=", ">", ">=", "!="]),
                self.leaf(float).text
            ),
        }
    }

    /// A value that may be stored in, or added to, `object`.
    pub(super) fn value_for(&mut self, object: &Object) -> String {
        let depth = self.pick(&[0, 1, 1, 2, 2, 3]);
        match object.ty {
            ty if ty.is_float() && self.exact => self.term(true, depth).small_float(),
            ty if ty.is_float() => self.term(true, depth).text,
            ty if ty.is_signed() => self.integer(depth).small(),
            _ => self.integer(depth).text,
        }
    }
}
