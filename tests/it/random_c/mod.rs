//! A seeded generator of C functions over the whole subset, free of undefined behaviour.
//!
//! Every function takes sizes `0 <= m <= n` and a row length `ld >= n + 5`. The generator knows the
//! range of each counter and the magnitude of each integer, and writes only subscripts that are in
//! bounds and signed arithmetic that cannot overflow. In an *exact* function floats are bounded in
//! the same way and hold whole numbers, so nothing rounds and `relaxed` may change no result.

// The arms of a random choice are cumulative chances.
#![allow(clippy::match_overlapping_arm)]

pub mod compare;
pub mod everyday;
mod exprs;
mod forms;
mod idioms;
mod stmts;
pub mod trial;

use fastrand::Rng;
use polylift::ir::{Buffer, FloatMode, Type, Value};

pub use compare::{Input, Passed};
use forms::Form;
use trial::{Oracle, Setting, Trial};

/// What each generated function needs before it.
pub const PRELUDE: &str = "#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) >= (b) ? (a) : (b))
enum { TWO = 2, THREE };
static const int WEIGHTS[8] = {3, -1, 4, 1, -5, 9, [7] = 6};
static inline long at(long row, long column, long stride) { return row * stride + column; }
static int clamp(int x, int low, int high) { if (x < low) return low; if (x > high) return high; return x; }
static inline double blend(double a, double b) { double half = 0.5 * a; return half + 0.25 * b; }
static unsigned ones(unsigned x) { unsigned count = 0; while (x) { count += x & 1; x >>= 1; } return count; }
static void bump(uint32_t *total, uint32_t by) { if (by % 2) *total += by; }
";

const FLOATS: [Type; 3] = [Type::F64, Type::F64, Type::F32];
const INTEGERS: [Type; 12] = {
    use Type::*;
    [I32, I32, I32, I32, U32, U32, I64, U64, I16, U16, I8, U8]
};

/// The most by which an extent exceeds `n`.
const PAD: i64 = 5;

/// A function named `f{seed}`, and arguments to call it with.
pub struct Program {
    /// One statement a line, without [`PRELUDE`].
    pub source: String,
    /// Without floats, no float mode may change the result.
    pub uses_floats: bool,
    /// Whether its floats, if any, never round.
    is_exact: bool,
    /// Calls with defined behaviour.
    pub inputs: Vec<Input>,
    /// A call with an array that may be too short, which only polylift can run.
    pub short_input: Option<Input>,
}

impl Program {
    /// The program for `seed`, under options that the seed picks too.
    pub fn into_trial(self, seed: u64) -> Trial {
        let mut random = Rng::with_seed(!seed);
        let mut setting = Setting::random(&mut random, &["n", "m", "ld"]);
        if self.is_exact && (self.uses_floats || random.bool()) {
            setting.float = FloatMode::Relaxed;
        }
        Trial {
            source: format!("{PRELUDE}{}", self.source),
            name: format!("f{seed}"),
            inputs: self.inputs.into_iter().chain(self.short_input).collect(),
            setting,
            oracle: Oracle::Interpreter,
        }
    }
}

/// The name of a type in C.
pub fn c_type(ty: Type) -> &'static str {
    match ty {
        Type::I8 => "char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::I64 => "long",
        Type::U8 => "uint8_t",
        Type::U16 => "uint16_t",
        Type::U32 => "unsigned",
        Type::U64 => "size_t",
        Type::F32 => "float",
        Type::F64 => "double",
        _ => "bool",
    }
}

/// A variable, or an array whose every extent is `n + pad`.
#[derive(Clone)]
struct Object {
    name: String,
    ty: Type,
    rank: usize,
    pad: i64,
    /// A pointer, with subscripts flattened by hand; rows are this far apart.
    stride: Option<&'static str>,
    writable: bool,
    /// For a signed integer or an exact float: takes sums, so it may be large. The others stay within `SMALL`.
    accumulates: bool,
    form: Form,
}

/// A loop's counter, between `low` and `high`, or `n + high` if it `grows`.
#[derive(Clone)]
struct Counter {
    name: String,
    ty: Type,
    low: i64,
    high: i64,
    grows: bool,
}

struct Generator {
    random: Rng,
    text: String,
    indent: usize,
    names: usize,
    size_type: Type,
    uses_floats: bool,
    exact: bool,
    /// Whether to write what a polyhedral model can only approximate.
    wild: bool,
    /// The type that most data has.
    usual: Type,
    returns: Option<Type>,
    objects: Vec<Object>,
    counters: Vec<Counter>,
    /// How many loops up to `n` nest, now and at most.
    depth: usize,
    deepest: usize,
    /// Whether the innermost loop takes its step after a `continue`.
    may_continue: bool,
}

/// The program for `seed`, which is always the same.
pub fn generate(seed: u64) -> Program {
    let mut random = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let mut g = Generator {
        text: String::new(),
        indent: 0,
        names: 0,
        size_type: random.choice([Type::I32, Type::I32, Type::I64, Type::U64]).unwrap(),
        uses_floats: random.u8(..100) < 70,
        wild: random.u8(..100) < 45,
        exact: random.u8(..100) < 35,
        usual: Type::I32,
        returns: None,
        objects: Vec::new(),
        counters: Vec::new(),
        depth: 0,
        deepest: 0,
        may_continue: false,
        random,
    };
    g.usual = if g.uses_floats { g.float_type() } else { g.pick(&INTEGERS) };
    let may_overlap = g.chance(60);
    let arguments = g.function(seed, may_overlap);
    let inputs: Vec<Input> = (0..3).map(|round| g.input(&arguments, round, may_overlap)).collect();
    let short_input = g.shortened(&arguments, &inputs[0]);
    let is_exact = g.exact || !g.uses_floats;
    Program { source: g.text, uses_floats: g.uses_floats, is_exact, inputs, short_input }
}

impl Generator {
    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn pick_if<T: Clone>(&mut self, choices: Vec<T>, wanted: impl Fn(&T) -> bool) -> Option<T> {
        self.random.choice(choices.into_iter().filter(wanted).collect::<Vec<_>>())
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, text: impl AsRef<str>) {
        let text = text.as_ref();
        self.indent -=
            usize::from(text.ends_with('}') && !text.contains('{') || text.starts_with('}'));
        self.text += &format!("{}{text}\n", "  ".repeat(self.indent));
        self.indent += usize::from(text.ends_with('{'));
    }

    /// A sum would outgrow the whole numbers of a `float`.
    fn float_type(&mut self) -> Type {
        if self.exact { Type::F64 } else { self.pick(&FLOATS) }
    }

    /// Whether the generator must bound the values of this type.
    fn is_bounded(&self, ty: Type) -> bool {
        matches!(ty, Type::I32 | Type::I64) || self.exact && ty.is_float()
    }

    fn data_type(&mut self) -> Type {
        match self.random.u8(..100) {
            ..75 => self.usual,
            ..85 if self.uses_floats => self.float_type(),
            _ => self.pick(&INTEGERS),
        }
    }

    fn object(&mut self, stem: &str, rank: usize) -> Object {
        let (name, ty, pad) = (self.name(stem), self.data_type(), self.pick(&[0, 0, 2, PAD]));
        Object {
            name,
            ty,
            rank,
            pad,
            stride: None,
            writable: true,
            accumulates: self.chance(60),
            form: Form::Plain,
        }
    }

    /// Writes the function, and gives its arguments after the sizes.
    fn function(&mut self, seed: u64, may_overlap: bool) -> Vec<Object> {
        let size = c_type(self.size_type);
        let mut parameters = format!("{size} n, {size} m, {size} ld");
        let follows_pointers = self.chance(20);
        let flat_share = self.pick(&[0, 50, 100]);
        let extra: Vec<usize> =
            (0..self.random.usize(1..5)).map(|_| self.pick(&[0, 1, 1, 2, 2, 2, 2, 3])).collect();
        for (position, rank) in [1, 2, 0].into_iter().chain(extra).enumerate() {
            let mut object = self.object(if rank == 0 { "x" } else { "a" }, rank);
            object.writable = position < 2 || self.chance(50);
            object.accumulates &= object.writable;
            let qualifier = match object.writable {
                false => "const ",
                true if self.wild && rank > 0 && self.chance(3) => "volatile ",
                true => "",
            };
            let declarator = if rank > 0 && self.chance(flat_share) {
                let exact = ["n", "", "(n + 2)", "", "", "(n + 5)"][object.pad as usize];
                object.stride = Some(self.pick(&[exact, "ld"]));
                format!("*{}{}", if may_overlap { "" } else { "restrict " }, object.name)
            } else {
                object.name.clone() + &format!("[n + {}]", object.pad).repeat(rank)
            };
            if position > 0 && follows_pointers && self.chance(60) {
                object.form = Form::of(&object);
            }
            let element = format!("{qualifier}{}", c_type(object.ty));
            parameters += &match object.form {
                Form::Plain => format!(", {element} {declarator}"),
                Form::Rows => format!(", {element} *const *{}", object.name),
                Form::Descriptor => {
                    format!(", const struct {{ {element} *data; }} *of_{}", object.name)
                }
            };
            self.objects.push(object);
        }
        let arguments = self.objects.clone();
        self.returns =
            self.chance(50).then_some(if self.uses_floats { Type::F64 } else { Type::U64 });
        self.line(format!("{} f{seed}({parameters}) {{", self.returns.map_or("void", c_type)));
        self.open_forms();
        for _ in 0..self.random.usize(..3) {
            self.declare_scalar();
        }
        if self.chance(25) {
            self.declare_array();
        }
        for _ in 0..self.pick(&[1, 1, 2, 2, 3]) {
            let share = if self.wild { 30 } else { 10 };
            if self.chance(share) { self.idiom() } else { self.nest() }
        }
        let result = self.result();
        self.line(result);
        self.close_forms(&arguments);
        self.line("}");
        arguments
    }

    /// A `return` that shows the variables in scope.
    fn result(&mut self) -> String {
        let Some(ty) = self.returns else {
            return "return;".into();
        };
        let scalars = self.objects.iter().filter(|object| object.rank == 0 && object.writable);
        let is_wide = |ty| self.exact && self.uses_floats && ty == Type::U64;
        let term = |object: &Object| match is_wide(object.ty) {
            true => format!(" + (unsigned){}", object.name),
            false => format!(" + {}", object.name),
        };
        let terms: String = scalars.map(term).collect();
        format!("return ({}){}{terms};", c_type(ty), self.random.u8(..9))
    }

    fn number(&mut self, ty: Type, special: bool) -> Value {
        let value: Value = match ty {
            _ if ty.is_float() && special && self.chance(5) => {
                self.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.0]).into()
            }
            _ if ty.is_float() && self.exact => self.random.i64(-11..=11).into(),
            _ if ty.is_float() => (self.random.f64() * 2.0 - 1.0).into(),
            _ if ty.is_signed() => self.random.i64(-100..=100).into(),
            _ if self.chance(50) => self.random.u64(..).into(),
            _ => self.random.u64(..10).into(),
        };
        value.cast(ty)
    }

    /// Round 0 is large, round 1 may overlap and hold NaN, and round 2 is tiny.
    fn input(&mut self, arguments: &[Object], round: usize, may_overlap: bool) -> Input {
        let largest = arguments.iter().map(|object| object.rank).fold(self.deepest, usize::max);
        let n = match round {
            0 => self
                .random
                .i64([40..=70, 40..=70, 30..=70, 16..=35, 8..=13][largest.min(4)].clone()),
            1 => self.random.i64(3..=if largest > 3 { 9 } else { 18 }),
            _ => self.random.i64(0..=2),
        };
        let m = if self.chance(30) {
            n
        } else {
            self.random.i64(if round == 0 { n / 2 } else { 0 }..=n)
        };
        let ld = n + PAD + self.random.i64(0..3);
        let mut passed: Vec<Passed> =
            [n, m, ld].map(|size| Passed::Scalar(Value::from(size).cast(self.size_type))).into();
        let length = |object: &Object| {
            let (extent, row) =
                (n + object.pad, if object.stride == Some("ld") { ld } else { n + object.pad });
            (1..object.rank).fold(extent, |length, _| (length - 1).max(0) * row + extent) as usize
        };
        // Only an array with elements has an address.
        let length = |object: &Object| length(object) + usize::from(object.form != Form::Plain);
        let mut lengths: Vec<usize> = arguments.iter().map(length).collect();
        let mut aliases = vec![None; arguments.len()];
        for (position, object) in arguments.iter().enumerate().filter(|_| round == 1 && may_overlap)
        {
            let alike = |other: &Object| {
                other.rank > 0
                    && (other.form, object.form) == (Form::Plain, Form::Plain)
                    && (other.ty, other.accumulates) == (object.ty, object.accumulates)
            };
            let base =
                (0..position).find(|&other| aliases[other].is_none() && alike(&arguments[other]));
            if let Some(base) = base.filter(|_| object.rank > 0 && self.chance(60)) {
                let anywhere = self.random.usize(..=lengths[base]);
                let offset = self.pick(&[0, 1, 3, anywhere, lengths[base]]);
                lengths[base] = lengths[base].max(offset + lengths[position]);
                aliases[position] = Some((base + 3, offset));
            }
        }
        let special = round > 0 && self.chance(30);
        for ((object, length), alias) in arguments.iter().zip(lengths).zip(aliases) {
            passed.push(match alias {
                _ if object.rank == 0 => Passed::Scalar(self.number(object.ty, special)),
                Some((position, offset)) => Passed::Alias { position, offset },
                None => {
                    let mut buffer = Buffer::zeroed(object.ty, length).unwrap();
                    (0..length)
                        .for_each(|index| _ = buffer.set(index, self.number(object.ty, special)));
                    self.in_form(
                        object,
                        buffer,
                        (n + object.pad) as usize,
                        round == 1 && may_overlap,
                    )
                }
            });
        }
        Input(passed)
    }

    fn shortened(&mut self, arguments: &[Object], whole: &Input) -> Option<Input> {
        let position = 3 + self.pick_if((0..arguments.len()).collect(), |&position| {
            arguments[position].stride.is_some()
        })?;
        let mut input = whole.clone();
        if let Passed::Array(buffer) = &mut input.0[position] {
            let length = self.pick(&[buffer.len() - 1, buffer.len() / 2]);
            let mut short = Buffer::zeroed(buffer.ty(), length)?;
            buffer.values().enumerate().for_each(|(index, value)| _ = short.set(index, value));
            *buffer = short;
        }
        Some(input)
    }
}
