//! Running a function on an input, and comparing the ways of running it.

use polylift::ir::{Argument, Buffer, CallError, Function, Outcome, Value};
use polylift::{Options, compile, optimize};

/// One argument of an [`Input`].
#[derive(Clone)]
pub enum Passed {
    Scalar(Value),
    Array(Buffer),
    Alias { position: usize, offset: usize },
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
        let arguments = after.0.iter_mut().map(|passed| match passed {
            Passed::Scalar(value) => Argument::from(*value),
            Passed::Array(buffer) => Argument::from(buffer),
            Passed::Alias { position, offset } => Argument::alias(*position, *offset),
        });
        let outcome = call(arguments.collect());
        let optimized = outcome.as_ref().is_ok_and(Outcome::optimized);
        Run { result: outcome.map(|outcome| outcome.value()), after, optimized }
    }
}

/// Equal bits, or both NaN, whose sign and payload no compiler keeps.
fn same(a: Value, b: Value) -> bool {
    a == b || [a, b].iter().all(|value| value.as_float().is_some_and(f64::is_nan))
}

impl Run {
    /// Says how it differs from `expected`, if it does.
    pub fn agrees_with(&self, expected: &Run) -> Result<(), String> {
        match (&self.result, &expected.result) {
            (Ok(Some(a)), Ok(Some(b))) if same(*a, *b) => {}
            (a, b) if a == b => {}
            (a, b) => return Err(format!("gives {a:?}, not {b:?}")),
        }
        for (position, pair) in self.after.0.iter().zip(&expected.after.0).enumerate() {
            if let (Passed::Array(a), Passed::Array(b)) = pair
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

/// Compares optimised code with the `expected` runs, and gives whether transformed code ran.
///
/// The optimised IR is interpreted on the small inputs too, which shows a stray access that
/// machine code might survive.
pub fn check(
    function: &Function,
    options: &Options,
    expected: &[(&Input, Run)],
) -> Result<bool, String> {
    let optimized = optimize(function, &options.clone().verify(true))
        .map_err(|error| format!("does not optimise: {error}"))?;
    for (round, (input, expected)) in expected.iter().enumerate().take(3).skip(1) {
        let run = input.run(|arguments| optimized.function().interpret(arguments));
        run.agrees_with(expected)
            .map_err(|difference| format!("optimised IR, on input {round}, {difference}"))?;
    }
    check_machine_code(function, options, expected)
}

/// The same without the legality checker and the optimised IR, which take most of the time.
pub fn check_machine_code(
    function: &Function,
    options: &Options,
    expected: &[(&Input, Run)],
) -> Result<bool, String> {
    let kernel =
        compile(function, options).map_err(|error| format!("does not compile: {error}"))?;
    let mut messages = kernel.report().remarks().iter().map(|remark| remark.message());
    if let Some(message) = messages.find(|message| message.contains("internal error")) {
        return Err(message.into());
    }
    let mut transformed = false;
    for (round, (input, expected)) in expected.iter().enumerate() {
        let run = input.run(|arguments| kernel.call(arguments));
        run.agrees_with(expected)
            .map_err(|difference| format!("machine code, on input {round}, {difference}"))?;
        transformed |= run.optimized;
    }
    Ok(transformed)
}
