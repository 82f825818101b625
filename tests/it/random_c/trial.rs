//! One function, compiled under one setting and held against an oracle on several inputs.

use std::fmt;

use fastrand::Rng;
use polylift::frontend::c::parse;
use polylift::ir::Function;
use polylift::{Effort, ErrorKind, FloatMode, Options, compile, optimize};

use super::compare::{Input, Run};

/// The options that a trial varies.
#[derive(Clone)]
pub struct Setting {
    pub float: FloatMode,
    effort: Effort,
    bits: u16,
    threads: usize,
    pub estimates: Vec<(&'static str, i64)>,
    /// A plan that the price rejects must be right too.
    pub candidate: Option<usize>,
}

impl Setting {
    /// Strict, with estimates for some of `sizes` that bear no relation to each other or to a call.
    pub fn random(random: &mut Rng, sizes: &[&'static str]) -> Setting {
        const ESTIMATES: [i64; 12] =
            [0, 3, 17, 64, 100, 100, 400, 400, 3000, 3000, 50_000, 1 << 24];
        let effort = match random.u8(..20) {
            0 => Effort::AsWritten,
            1..8 => Effort::InOrder,
            _ => Effort::Full,
        };
        let bits = [512, 512, 256, 256, 128, 128, 0][random.usize(..7)];
        let threads = [1, 2, 3, 5][random.usize(..4)];
        let estimate = |&size| Some((size, *ESTIMATES.get(random.usize(..18))?));
        let estimates = sizes.iter().filter_map(estimate).collect();
        let candidate = Some(random.usize(..8)).filter(|rank| (1..4).contains(rank));
        Setting { float: FloatMode::Strict, effort, bits, threads, estimates, candidate }
    }

    pub fn options(&self, candidate: Option<usize>) -> Options {
        let options = Options::new().verify(true).float(self.float).effort(self.effort);
        let options = options.max_vector_bits(self.bits).threads(self.threads);
        let options = candidate.into_iter().fold(options, Options::candidate);
        self.estimates.iter().fold(options, |options, &(size, value)| options.estimate(size, value))
    }
}

/// What gives the right results.
#[derive(Clone)]
pub enum Oracle {
    Interpreter,
    /// Machine code for the loops as written, for inputs that would take the interpreter too long.
    AsWritten,
}

#[derive(Clone)]
pub struct Trial {
    pub source: String,
    pub name: String,
    /// The second and the third are small.
    pub inputs: Vec<Input>,
    /// If it is relaxed, every float is computed exactly, so that only a zero's sign may change.
    pub setting: Setting,
    pub oracle: Oracle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    WrongResult,
    /// An error that, without `Options::verify`, would leave the loops as written.
    InternalFallback,
    /// The checker refuses a schedule or cannot judge it. Either it or the optimiser is at fault.
    Alarm,
    /// The front end or an option: the generator's own fault, unless the function is valid.
    Refusal,
}

#[derive(Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
}

impl From<polylift::Error> for Fault {
    fn from(error: polylift::Error) -> Fault {
        let kind = match error.kind() {
            ErrorKind::Internal if error.message().contains("illegal") => FaultKind::Alarm,
            ErrorKind::Internal => FaultKind::InternalFallback,
            ErrorKind::Limit => FaultKind::Alarm,
            _ => FaultKind::Refusal,
        };
        Fault { kind, message: error.to_string() }
    }
}

impl Trial {
    pub fn function(&self) -> Result<Function, polylift::Error> {
        Ok(parse(&self.source, Some(&self.name))?)
    }

    /// The oracle's run on each input.
    pub fn expected(&self, function: &Function) -> Result<Vec<Run>, Fault> {
        let as_written = match self.oracle {
            Oracle::Interpreter => None,
            Oracle::AsWritten => {
                Some(compile(function, &Options::new().effort(Effort::AsWritten))?)
            }
        };
        let run = |input: &Input| {
            input.run(|arguments| match &as_written {
                Some(kernel) => kernel.call(arguments),
                None => function.interpret(arguments),
            })
        };
        Ok(self.inputs.iter().map(run).collect())
    }

    /// Gives whether transformed code ran.
    ///
    /// With `interprets` the optimised IR is also interpreted on the small inputs. That takes a
    /// second optimisation, and shows a race or a stray access that machine code might survive.
    pub fn check(&self, interprets: bool) -> Result<bool, Fault> {
        // Where the plan is the loops as written, another is tried too.
        let Setting { candidate, effort, .. } = self.setting;
        Ok(self.check_plan(candidate, interprets)?
            || effort == Effort::Full && self.check_plan(candidate.xor(Some(1)), interprets)?)
    }

    fn check_plan(&self, candidate: Option<usize>, interprets: bool) -> Result<bool, Fault> {
        let (function, options) = (self.function()?, self.setting.options(candidate));
        let kernel = compile(&function, &options)?;
        let optimized =
            interprets.then(|| optimize(&function, &options.verify(false))).transpose()?;
        let mut transformed = false;
        for (round, (input, expected)) in
            self.inputs.iter().zip(self.expected(&function)?).enumerate()
        {
            let judge = |way: &str, run: &Run| {
                run.agrees_under(self.setting.float, &expected).map_err(|difference| Fault {
                    kind: FaultKind::WrongResult,
                    message: format!("{way} of plan {candidate:?}, on input {round}, {difference}"),
                })
            };
            if let Some(optimized) = optimized.as_ref().filter(|_| matches!(round, 1 | 2)) {
                let run = input.run(|arguments| optimized.function().interpret(arguments));
                judge("optimised IR", &run)?;
            }
            let run = input.run(|arguments| kernel.call(arguments));
            judge("machine code", &run)?;
            transformed |= run.optimized;
        }
        Ok(transformed)
    }
}

/// The source, with the setting and the inputs in comments.
impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Setting { float, effort, bits, threads, estimates, candidate } = &self.setting;
        write!(f, "{}// {float:?}, {effort:?}, {bits} bits, {threads} threads", self.source)?;
        writeln!(f, ", estimates {estimates:?}, candidate {candidate:?}")?;
        (self.inputs.iter().enumerate())
            .try_for_each(|(round, input)| writeln!(f, "// input {round}: {input}"))
    }
}

/// No trial has a fault, and transformed code runs in `percent` of those that ask for it.
#[cfg(test)]
pub fn assert_all_pass(trials: impl Iterator<Item = (u64, Trial)>, percent: usize) {
    let (mut faults, mut asked, mut transformed) = (String::new(), 0, 0);
    for (seed, trial) in trials {
        asked += usize::from(trial.setting.effort != Effort::AsWritten);
        match trial.check(true) {
            Ok(ran) => transformed += usize::from(ran),
            Err(Fault { kind, message }) => {
                faults += &format!("seed {seed}: {kind:?}: {message}\n{trial}\n");
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
    assert!(100 * transformed >= percent * asked, "only {transformed} of {asked} were transformed");
}
