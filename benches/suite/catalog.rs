//! The kernels under `benches/kernels`, and their inputs. The tests use this file too.
//!
//! A kernel is the last function of its file. The comment at the top of the file has these lines:
//!
//! | line | meaning |
//! | --- | --- |
//! | `large: n=2000` | the integer arguments at one size |
//! | `inputs: alpha=1.5 A=dominant` | the float arguments, and the arrays with special contents |
//! | `shapes: A[n][n]` | the extents of the pointer arguments |
//! | `unstable: Q` | the arrays in which a change of rounding grows without bound |
//!
//! An array is random: between 0 and 1, or over the range of a byte. Special contents are `signed`
//! (between -1 and 1), `small` (a sum below 1), `dominant` (a heavy diagonal) and `LOW..HIGH`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use polylift::ir::{Argument, Buffer, Type, Value};

/// Evaluates `$body` with `$rust` standing for the Rust type of `$ty`.
macro_rules! with_element {
    ($ty:expr, $rust:ident => $body:expr) => {
        with_element!($ty, $rust => $body; I8 i8, U8 u8, I16 i16, U16 u16, I32 i32, U32 u32, I64 i64, U64 u64, F32 f32, F64 f64)
    };
    ($ty:expr, $rust:ident => $body:expr; $($name:ident $element:ty),*) => {
        match $ty {
            $(polylift::ir::Type::$name => {
                type $rust = $element;
                $body
            })*
            other => panic!("no kernel has arguments of type {other}"),
        }
    };
}

/// The values of a kernel's integer arguments.
pub type Sizes = BTreeMap<String, i64>;

pub struct Source {
    pub set: String,
    pub name: String,
    pub text: String,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    /// As the source has it: `const float x[n][m]`.
    pub declaration: String,
    pub name: String,
    pub ty: Type,
    /// Empty for a scalar.
    pub extents: Vec<String>,
}

impl Parameter {
    pub fn is_array(&self) -> bool {
        !self.extents.is_empty()
    }

    pub fn is_output(&self) -> bool {
        self.is_array() && !self.declaration.starts_with("const ")
    }
}

/// The kernels of one set, in the order of their names.
pub fn load_set(set: &str) -> Vec<Source> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/kernels");
    let files = fs::read_dir(directory.join(set)).expect("the set's directory");
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| Source::load(set, path)).collect()
}

impl Source {
    fn load(set: &str, path: &Path) -> Source {
        let mut source = Source {
            set: set.into(),
            name: path.file_stem().unwrap().to_string_lossy().into(),
            text: fs::read_to_string(path).unwrap(),
            parameters: Vec::new(),
        };
        let (_, list) = source.signature();
        let declarations = list.split(',').map(str::trim);
        source.parameters = declarations.map(|text| source.parameter(text)).collect();
        source
    }

    /// The function's name, and the text between the parentheses after it.
    pub fn signature(&self) -> (&str, &str) {
        let (_, function) = self.text.rsplit_once("\nvoid ").expect("a void function");
        let (name, rest) = function.split_once('(').unwrap();
        (name, rest.split_once(')').unwrap().0)
    }

    fn parameter(&self, declaration: &str) -> Parameter {
        let unqualified = declaration.trim_start_matches("const ");
        let (ty, mut declarator) = unqualified.split_once(' ').unwrap();
        if let Some(name) = declarator.strip_prefix('*') {
            assert!(
                !name.contains(' '),
                "{}: `{declaration}` may have no qualifier but a first `const`",
                self.name
            );
            let mut shapes = self.header("shapes");
            let shape = shapes.find(|shape| shape.split('[').next() == Some(name));
            declarator =
                shape.unwrap_or_else(|| panic!("{}: `{name}` is not in `shapes`", self.name));
        }
        let mut parts = declarator.split('[').map(|part| part.replace(']', ""));
        Parameter {
            declaration: declaration.into(),
            name: parts.next().unwrap(),
            ty: match ty {
                "char" | "int8_t" => Type::I8,
                "uint8_t" => Type::U8,
                "int" | "int32_t" => Type::I32,
                "int16_t" => Type::I16,
                "uint16_t" => Type::U16,
                "uint32_t" => Type::U32,
                "int64_t" => Type::I64,
                "size_t" | "uint64_t" => Type::U64,
                "float" => Type::F32,
                "double" => Type::F64,
                _ => panic!("{}: unknown type `{ty}`", self.name),
            },
            extents: parts.collect(),
        }
    }

    /// The words on the header's lines that start with `key`.
    pub fn header(&self, key: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("// {key}:");
        let lines = self.text.lines();
        lines.filter_map(move |line| line.strip_prefix(&prefix)).flat_map(str::split_whitespace)
    }

    /// The integer arguments at `mini`, `small`, `medium` or `large`.
    pub fn sizes(&self, size: &str) -> Sizes {
        let pairs = self.header(size).filter_map(|pair| pair.split_once('='));
        pairs.map(|(name, value)| (name.into(), value.parse().unwrap())).collect()
    }

    /// Those of `sizes` that are arguments. The others only shape the inputs.
    pub fn estimates<'s>(&self, sizes: &'s Sizes) -> impl Iterator<Item = (&'s String, i64)> {
        sizes
            .iter()
            .filter(|(name, _)| self.parameters.iter().any(|own| own.name == **name))
            .map(|(name, &size)| (name, size))
    }

    /// A buffer for each parameter, with one element for a scalar. Always the same.
    pub fn inputs(&self, sizes: &Sizes) -> Vec<Buffer> {
        let input = |(position, parameter): (usize, &Parameter)| {
            let mut settings = self.header("inputs").filter_map(|s| s.split_once('='));
            let setting = settings.find(|(name, _)| *name == parameter.name);
            let setting = setting.map(|(_, value)| value);
            if parameter.is_array() {
                return array(parameter, setting, sizes, position as u64);
            }
            let mut scalar = Buffer::zeroed(parameter.ty, 1).unwrap();
            scalar.set(0, evaluate(setting.unwrap_or(&parameter.name), sizes));
            scalar
        };
        self.parameters.iter().enumerate().map(input).collect()
    }

    pub fn arguments<'a>(&self, buffers: &'a mut [Buffer]) -> Vec<Argument<'a>> {
        let argument = |(parameter, buffer): (&Parameter, &'a mut Buffer)| {
            if !parameter.is_array() {
                Argument::from(buffer.get(0).unwrap())
            } else if parameter.is_output() {
                Argument::from(buffer)
            } else {
                Argument::from(&*buffer)
            }
        };
        self.parameters.iter().zip(buffers).map(argument).collect()
    }

    /// Compares two results: bit for bit, or up to the rounding errors of reordered arithmetic.
    pub fn compare(&self, got: &[Buffer], want: &[Buffer], exact: bool) -> Result<(), String> {
        for ((parameter, got), want) in self.parameters.iter().zip(got).zip(want) {
            let unstable = self.header("unstable").any(|name| name == parameter.name);
            if bytes(got) == bytes(want) || (unstable && !exact) {
                continue;
            }
            let tolerance = match parameter.ty {
                Type::F32 if !exact => Some(2e-4),
                Type::F64 if !exact => Some(1e-8),
                _ => None,
            };
            let index = match tolerance {
                Some(tolerance) => first_far(got, want, tolerance),
                None => got.values().zip(want.values()).position(differ),
            };
            if let Some(index) = index {
                let (got, want) = (got.get(index).unwrap(), want.get(index).unwrap());
                return Err(format!("{}[{index}] is {got}, not {want}", parameter.name));
            }
        }
        Ok(())
    }
}

pub fn bytes(buffer: &Buffer) -> &[u8] {
    with_element!(buffer.ty(), T => bytemuck::cast_slice(buffer.as_slice::<T>().unwrap()))
}

/// Neither C nor IEEE 754 says which NaN an operation gives, so all NaNs count as one.
fn differ((a, b): (Value, Value)) -> bool {
    let is_nan = |value: Value| value.as_float().is_some_and(f64::is_nan);
    a != b && !(is_nan(a) && is_nan(b))
}

fn widen(x: impl Into<f64>) -> f64 {
    x.into()
}

/// The first element that is off by more than `tolerance` of its own size plus the typical size.
fn first_far(got: &Buffer, want: &Buffer, tolerance: f64) -> Option<usize> {
    with_element!(want.ty(), T => {
        let (got, want) = (got.as_slice::<T>()?, want.as_slice::<T>()?);
        let sample = want.iter().step_by((want.len() / 10_000) | 1);
        let total: f64 = sample.clone().map(|&x| widen(x).abs()).sum();
        let typical = total / sample.count() as f64;
        (0..want.len()).find(|&index| {
            let (a, b) = (widen(got[index]), widen(want[index]));
            let close = a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance * (b.abs() + typical);
            !close
        })
    }; F32 f32, F64 f64)
}

/// The value of a sum of products of numbers and sizes.
fn evaluate(expression: &str, sizes: &Sizes) -> f64 {
    let factor = |text: &str| match sizes.get(text.trim()) {
        Some(&size) => size as f64,
        None => text.trim().parse().expect("a number or a size"),
    };
    let term = |text: &str| text.split('*').map(factor).product::<f64>();
    expression.split('+').map(term).sum()
}

fn array(parameter: &Parameter, contents: Option<&str>, sizes: &Sizes, seed: u64) -> Buffer {
    let extent = |text: &String| evaluate(text, sizes) as usize;
    let extents: Vec<usize> = parameter.extents.iter().map(extent).collect();
    let length = extents.iter().product();
    let (low, high) = match (contents, parameter.ty) {
        (None, Type::I8) => (-128.0, 128.0),
        (None, Type::U8 | Type::I32) => (0.0, 256.0),
        (None | Some("dominant"), _) => (0.0, 1.0),
        (Some("signed"), _) => (-1.0, 1.0),
        (Some("small"), _) => (0.0, 0.5 / length as f64),
        (Some(range), _) => {
            let (low, high) = range.split_once("..").expect("known contents");
            (evaluate(low, sizes), evaluate(high, sizes))
        }
    };
    let mut buffer = Buffer::zeroed(parameter.ty, length).expect("memory for the inputs");
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    with_element!(parameter.ty, T => {
        for element in buffer.as_mut_slice::<T>().unwrap() {
            // Knuth's linear congruential generator: cached results must outlive any crate's version.
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            *element = (low + (high - low) * ((state >> 11) as f64 / (1u64 << 53) as f64)) as T;
        }
    });
    if let (Some("dominant"), &[rows, columns]) = (contents, extents.as_slice()) {
        for index in (0..rows.min(columns)).map(|row| row * columns + row) {
            let element = buffer.get(index).and_then(Value::as_float).unwrap();
            buffer.set(index, element + rows.max(columns) as f64);
        }
    }
    buffer
}
