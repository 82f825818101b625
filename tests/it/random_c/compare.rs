//! Running a function on an input, and comparing the ways of running it.

use std::fmt;

use polylift::FloatMode;
use polylift::ir::{Argument, Buffer, CallError, Outcome, Pointees, Value};

/// One argument of an [`Input`].
#[derive(Clone)]
pub enum Passed {
    Scalar(Value),
    Array(Buffer),
    Alias {
        position: usize,
        offset: usize,
    },
    /// Pointers to these elements of an array: a table of rows, or a descriptor.
    Pointers(Buffer, Vec<usize>),
}

/// The arguments of a call.
#[derive(Clone)]
pub struct Input(pub Vec<Passed>);

/// What a call left behind.
pub struct Run {
    pub result: Result<Option<Value>, CallError>,
    pub after: Input,
    pub optimized: bool,
}

impl Input {
    /// Makes the call on a copy of these arguments.
    pub fn run(&self, call: impl FnOnce(Vec<Argument>) -> Result<Outcome, CallError>) -> Run {
        let mut after = self.clone();
        let (mut pointees, mut tables) = (Pointees::new(), vec![Vec::new(); after.0.len()]);
        let mut has_pointers = false;
        let arguments = after.0.iter_mut().zip(&mut tables).map(|(passed, table)| match passed {
            Passed::Scalar(value) => Argument::from(*value),
            Passed::Array(buffer) => Argument::from(buffer),
            Passed::Alias { position, offset } => Argument::alias(*position, *offset),
            Passed::Pointers(buffer, starts) => {
                let (bytes, first) = (buffer.ty().bytes(), pointees.add(buffer));
                table.extend(starts.iter().map(|start| first + (start * bytes) as u64));
                has_pointers = true;
                Argument::from(&table[..])
            }
        });
        let mut arguments = Vec::from_iter(arguments);
        arguments.extend(has_pointers.then_some(Argument::from(&mut pointees)));
        let outcome = call(arguments);
        let optimized = outcome.as_ref().is_ok_and(Outcome::optimized);
        Run { result: outcome.map(|outcome| outcome.value()), after, optimized }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |passed: &Passed| match passed {
            Passed::Scalar(value) => value.to_string(),
            Passed::Array(buffer) => format!("{}[{}]", buffer.ty(), buffer.len()),
            Passed::Pointers(buffer, starts) => {
                format!("{}[{}] at {starts:?}", buffer.ty(), buffer.len())
            }
            Passed::Alias { position, offset } => format!("argument {position} + {offset}"),
        };
        f.write_str(&self.0.iter().map(describe).collect::<Vec<_>>().join(", "))
    }
}

impl Run {
    /// Says how it differs from `expected`, if it does.
    #[allow(dead_code, reason = "the example has no use for it")]
    pub fn agrees_with(&self, expected: &Run) -> Result<(), String> {
        self.agrees_under(FloatMode::Strict, expected)
    }

    /// No compiler keeps the sign and payload of a NaN, and a regrouped sum may give the other zero.
    pub fn agrees_under(&self, float: FloatMode, expected: &Run) -> Result<(), String> {
        let is_free =
            |x: f64, y: f64| x.is_nan() && y.is_nan() || float != FloatMode::Strict && x == y;
        let same = |a: Value, b: Value| {
            a == b || a.as_float().zip(b.as_float()).is_some_and(|(x, y)| is_free(x, y))
        };
        match (&self.result, &expected.result) {
            (Ok(Some(a)), Ok(Some(b))) if same(*a, *b) => {}
            // A call that fails leaves its arrays unspecified.
            (Err(a), Err(b)) if a == b => return Ok(()),
            (a, b) if a == b => {}
            (a, b) => return Err(format!("gives {a:?}, not {b:?}")),
        }
        for (position, pair) in self.after.0.iter().zip(&expected.after.0).enumerate() {
            if let (Passed::Array(a), Passed::Array(b))
            | (Passed::Pointers(a, _), Passed::Pointers(b, _)) = pair
                && a != b
                && let Some((index, (a, b))) =
                    a.values().zip(b.values()).enumerate().find(|(_, (a, b))| !same(*a, *b))
            {
                return Err(format!("leaves {a}, not {b}, at {index} in argument {position}"));
            }
        }
        Ok(())
    }
}
