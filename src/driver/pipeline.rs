//! The phases from loops as written to optimised loops.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Effort, Error, ErrorKind, Options, Report};
use crate::deps::legality;
use crate::ir::{self, Function, Machine, Remark, RemarkKind, Span, Stmt, VarId};
use crate::optimize::Settings;
use crate::presburger::{self, Allowance, Budget};
use crate::scop::{self, Aim, Region, Scop};
use crate::transform::Model;
use crate::tree::Tree;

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
        pipeline.restructure()?;
        pipeline.lower()?;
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
    /// The region that the user has transformed.
    pub given: Option<Model>,
    estimates: BTreeMap<VarId, i64>,
}

/// A region's statements, accesses and order after optimisation.
pub(super) struct Scheduled {
    pub scop: Scop,
    pub tree: Tree,
    /// What was done, which counts only if the loops can be generated.
    pub remarks: Vec<Remark>,
}

impl Pipeline<'_> {
    /// Takes a copy of `function` through `phases`.
    ///
    /// A bug in the optimiser must not cost a host its function. Unless the options ask for
    /// verification, the phases then run again on the loops as written, and a remark says so.
    pub fn run<T>(
        function: &Function,
        options: &Options,
        phases: impl Fn(&mut Pipeline) -> Result<T, Error>,
    ) -> Result<(T, Report), Error> {
        let attempt = |report: Report| {
            let mut pipeline = Pipeline {
                options,
                machine: options.machine()?,
                function: function.clone(),
                report,
                given: None,
                estimates: options.estimates(function)?,
            };
            let result = catch_unwind(AssertUnwindSafe(|| phases(&mut pipeline)));
            // A phase that is cancelled may give up quietly, or blame its budget.
            options.unless_cancelled()?;
            let result =
                result.map_err(|_| Error::new(ErrorKind::Internal, "a phase panicked"))??;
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
                let remark = Remark::new(RemarkKind::NotModelled, span, reason.clone());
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
        };
        self.report.time("detect", |report| {
            scop::detect(&mut self.function, settings, &mut report.remarks)
        })
    }

    /// The same, with the user's steps taken.
    pub fn regions(&mut self) -> Result<Vec<Region>, Error> {
        let mut regions =
            self.detect(self.options.steps.is_empty() && self.options.effort == Effort::Full);
        if self.report.left_alone.is_none() {
            self.take_steps(&mut regions)?;
        }
        Ok(regions)
    }

    /// The user's model of region number `k`.
    pub fn given(&self, k: usize) -> Option<&Model> {
        self.given.as_ref().filter(|model| model.region() == k)
    }

    pub fn settings(&self, region: &Region) -> Settings {
        Settings {
            machine: self.machine,
            float: self.options.float,
            estimates: region.estimates(&|var| self.estimates.get(&var).copied()),
            keep_order: self.options.effort < Effort::Full,
            recompute: self.options.recompute,
        }
    }

    pub fn schedule(
        &mut self,
        k: usize,
        region: &mut Region,
        budget: &Budget,
    ) -> presburger::Result<Scheduled> {
        let settings = self.settings(region);
        let given = self.given.as_ref().filter(|model| model.region() == k);
        self.report.time("schedule", |_| {
            if let Some(model) = given {
                return super::given::schedule(model, settings, budget);
            }
            crate::optimize::forward_scalars(&mut region.scop, settings.float, budget);
            let (mut scop, mut remarks) = (region.scop.clone(), Vec::new());
            let tree = crate::optimize::optimize(&mut scop, &settings, budget, &mut remarks)?;
            Ok(Scheduled { scop, tree, remarks })
        })
    }

    /// Puts new loops in front of each region's own, behind its run-time check.
    pub fn restructure(&mut self) -> Result<(), Error> {
        let mut replacements = Vec::new();
        let mut left = self.options.allowance.for_function();
        for (k, mut region) in self.regions()?.into_iter().enumerate() {
            self.options.unless_cancelled()?;
            let budget = self.options.allowance.budget_within(left);
            if let Some(loops) = self.new_loops(k, &mut region, &budget)? {
                replacements.push((region, loops));
            }
            left = left.saturating_sub(budget.spent());
        }
        if !replacements.is_empty() {
            self.report.time("scan", |report| {
                scop::install(&mut self.function, replacements, &mut report.fallback_reasons)
            });
        }
        self.verify("scanning")
    }

    /// The loops that replace a region, unless it stays as written.
    fn new_loops(
        &mut self,
        k: usize,
        region: &mut Region,
        budget: &Budget,
    ) -> Result<Option<Vec<Stmt>>, Error> {
        let scanned = self.schedule(k, region, budget).and_then(|scheduled| {
            let Scheduled { scop, tree, .. } = &scheduled;
            let scan = |_: &mut Report| crate::scan::region(&mut self.function, scop, tree, budget);
            Ok((self.report.time("scan", scan)?, scheduled))
        });
        match scanned {
            Ok((loops, scheduled)) => {
                self.check_legality(&region.scop, &scheduled)?;
                self.report.remarks.extend(scheduled.remarks);
                Ok(Some(loops))
            }
            Err(error) if self.given(k).is_some() => {
                let message = format!("no loops could be made for the given schedule: {error}");
                Err(Error::new(ErrorKind::Limit, message).at(region.scop.span))
            }
            Err(error) => {
                self.report.remarks.push(gave_up(error, region.scop.span));
                Ok(None)
            }
        }
    }

    pub fn check_legality(&mut self, original: &Scop, new: &Scheduled) -> Result<(), Error> {
        if !self.options.verify {
            return Ok(());
        }
        let operations = self.options.allowance.operations.max(Allowance::default().operations);
        let budget = Allowance { operations, ..self.options.allowance.clone() }.budget();
        let check = |_: &mut Report| legality::check_tree(original, &new.scop, &new.tree, &budget);
        let error = match self.report.time("verify", check) {
            Ok(None) => return Ok(()),
            Ok(Some(witness)) => {
                let message = format!("the optimiser's schedule is illegal: {witness}");
                Error::new(ErrorKind::Internal, message)
            }
            Err(error) => {
                let message = format!("the optimiser's schedule could not be checked: {error}");
                Error::new(ErrorKind::Limit, message)
            }
        };
        Err(error.at(original.span))
    }

    /// Turns the plans of the new loops into vectors, register tiles and packed copies.
    pub fn lower(&mut self) -> Result<(), Error> {
        if self.report.left_alone.is_some() {
            return Ok(());
        }
        let (function, float) = (&mut self.function, self.options.float);
        self.report.time("lower", |report| {
            crate::lower::lower(function, &self.machine, float, &mut report.remarks)
        });
        super::unchanged::disclaim(function, &mut self.report);
        self.verify("lowering")
    }

    /// Ends a phase that has rewritten the function.
    pub fn verify(&mut self, phase: &str) -> Result<(), Error> {
        self.options.unless_cancelled()?;
        if !self.options.verify {
            return Ok(());
        }
        let verdict = self.report.time("verify", |_| ir::verify(&self.function));
        verdict.map_err(|error| Error::new(ErrorKind::Internal, format!("after {phase}: {error}")))
    }
}

/// The remark for a region that stays as written.
pub(super) fn gave_up(error: presburger::Error, span: Span) -> Remark {
    match error {
        presburger::Error::BudgetExhausted => Remark::new(
            RemarkKind::OverBudget,
            span,
            "these loops compile as written: optimising them takes more than the budget",
        )
        .with_help("raise the budget, or simplify the loops' bounds and conditions"),
        error => Remark::new(
            RemarkKind::NotModelled,
            span,
            format!("these loops compile as written: {error}"),
        ),
    }
}
