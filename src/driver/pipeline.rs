//! A function on its way from loops as written to optimised loops.

use std::collections::BTreeMap;

use super::net::without_panic;
use super::{Effort, Error, ErrorKind, Options, Report};
use crate::ir::{self, Expr, Function, Machine, Remark, RemarkKind, VarId};
use crate::optimize::Settings;
use crate::scop::{self, Aim, Region};
use crate::transform::{Basis, Model, Step};

/// A function after optimisation, still in the loop IR.
#[derive(Clone, Debug)]
pub struct Optimized {
    function: Function,
    report: Report,
}

/// Optimises a function without making machine code, which needs no feature of the crate.
///
/// ```
/// use polylift::{Options, args, frontend::c};
///
/// let source = "void twice(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] *= 2; }";
/// let optimized = polylift::optimize(&c::parse(source, None)?, &Options::new())?;
/// let mut a = [1, 2, 3];
/// optimized.function().interpret(args![3, &mut a])?;
/// assert_eq!(a, [2, 4, 6]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn optimize(function: &Function, options: &Options) -> Result<Optimized, Error> {
    let (function, report) = Pipeline::run(function, options, |pipeline| {
        pipeline.optimize()?;
        Ok(pipeline.function.clone())
    })?;
    Ok(Optimized { function, report })
}

impl Optimized {
    /// The function with its tiles, vectors and parallel loops, to print or to interpret.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// What the optimisation did.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

/// A function on its way through the phases.
pub(super) struct Pipeline<'a> {
    pub options: &'a Options,
    pub machine: Machine,
    pub function: Function,
    pub report: Report,
    /// The regions that the user has transformed.
    pub given: Vec<Model>,
    /// For each of the user's steps, the model that its file names.
    pub bases: Vec<Option<Basis>>,
    /// The arguments that are constants in the version of the function that is in hand.
    pub version: Vec<(String, i64)>,
    pub estimates: BTreeMap<VarId, i64>,
    pub hosted: Hosted,
    pub form: Form,
}

/// How far the new code of a region is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Loops that still have their plans.
    Loops,
    /// The same, with only such plans as a C compiler can carry out.
    C,
    Lowered,
}

/// For a function with bare pointers, which competes with a host's own loops.
#[derive(Default)]
pub(super) struct Hosted {
    /// Whether its loops beat those even if no plan changes them.
    pub sheds_checks: bool,
    pub is_changed: bool,
    /// About how many operations a call does.
    pub work: Option<Expr>,
}

impl Pipeline<'_> {
    /// Takes a copy of `function` through `phases`.
    ///
    /// Each region has a net of its own. A fault outside those, in detection or in a back end, must
    /// not cost a host its function either: unless the options make it fatal, the phases then run
    /// again on the loops as written, and a remark says so.
    pub fn run<T>(
        function: &Function,
        options: &Options,
        phases: impl Fn(&mut Pipeline) -> Result<T, Error>,
    ) -> Result<(T, Report), Error> {
        let attempt = |report: Report| {
            let mut pipeline = Pipeline {
                options,
                machine: options.machine()?,
                function: Function {
                    ignores_signalling: options.float == ir::FloatMode::Relaxed,
                    ..function.clone()
                },
                report,
                given: Vec::new(),
                bases: options.steps.iter().map(Step::basis).collect(),
                version: Vec::new(),
                hosted: Hosted::default(),
                form: Form::Lowered,
                estimates: options.estimates(function)?,
            };
            let result = without_panic(|| phases(&mut pipeline));
            // A phase that is cancelled may give up quietly, or blame its budget.
            options.unless_cancelled()?;
            let result = result??;
            pipeline.report.tidy();
            Ok((result, pipeline.report))
        };
        let mut report = Report::default();
        report
            .time("verify", |_| ir::verify(function))
            .map_err(|error| Error::new(ErrorKind::Malformed, error.message()).at(error.span()))?;
        if options.effort == Effort::AsWritten {
            report.left_alone = Some("optimisation is switched off".into());
            return attempt(report);
        }
        match attempt(report.clone()) {
            Err(error) if Error::kind(&error) == ErrorKind::Internal && !options.verify => {
                let reason =
                    format!("the loops compile as written after an internal error: {error}");
                let span = error.span().unwrap_or_default();
                let remark = Remark::new(RemarkKind::Internal, span, reason.clone());
                report.remarks.push(remark);
                report.left_alone = Some(reason);
                attempt(report)
            }
            result => result,
        }
    }

    /// The largest regions that fit the polyhedral model, in the order of the source.
    pub fn detect(&mut self, may_split_statements: bool) -> Vec<Region> {
        self.detect_for(may_split_statements, Aim::Vectors)
    }

    pub fn detect_for(&mut self, may_split_statements: bool, aim: Aim) -> Vec<Region> {
        if self.report.left_alone.is_some() {
            return Vec::new();
        }
        let settings = scop::Settings {
            float: self.options.float,
            allowance: &self.options.allowance,
            may_split_statements,
            aim,
            estimates: &self.estimates,
        };
        self.report.time("detect", |report| {
            scop::detect(&mut self.function, settings, &mut report.remarks)
        })
    }

    /// The same, with the user's steps taken.
    pub fn regions(&mut self) -> Result<Vec<Region>, Error> {
        let mut regions = self.detect(self.has_own_model() && self.options.effort == Effort::Full);
        if self.report.left_alone.is_none() {
            self.take_steps(&mut regions)?;
        }
        Ok(regions)
    }

    /// The user's model of region number `k`.
    pub fn given(&self, k: usize) -> Option<&Model> {
        self.given.iter().find(|model| model.region() == k)
    }

    pub fn settings(&self, region: &Region) -> Settings {
        Settings {
            machine: self.machine,
            float: self.options.float,
            estimates: region.estimates(&|var| self.estimates.get(&var).copied()),
            keep_order: self.options.effort < Effort::Full,
            recompute: self.options.recompute,
            rank: self.options.rank,
            is_for_c: self.form == Form::C,
        }
    }

    /// Ends a phase that has rewritten the function.
    pub fn verify(&mut self, phase: &str) -> Result<(), Error> {
        self.options.unless_cancelled()?;
        let verdict = self.report.time("verify", |_| ir::verify_rewritten(&self.function));
        verdict.map_err(|error| Error::new(ErrorKind::Internal, format!("after {phase}: {error}")))
    }
}
