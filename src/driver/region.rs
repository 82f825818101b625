//! The phases of one region: schedule it, check that, scan it and lower it.

use super::net::{Attempt, Setback};
use super::pipeline::{Form, Pipeline};
use super::report::in_one_line;
use super::{Effort, Error, ErrorKind, Report};
use crate::backend::c;
use crate::deps::facts::{self, Copies};
use crate::deps::legality;
use crate::ir::analysis::{Stack, has_counted_loop};
use crate::ir::{ArrayId, Event, Expr, FloatMode, Remark, RemarkKind, Stmt, StmtKind};
use crate::lower::{lower, lower_searches, weigh_threads};
use crate::optimize::Settings;
use crate::optimize::versions::{Version, likely_lags};
use crate::presburger::{self, Aff, Allowance, Budget, Set};
use crate::scop::{self, NewCode, Region, Scop};
use crate::tree::Tree;

/// A region's statements, accesses and order after optimisation, which the checker has accepted.
pub(super) struct Scheduled {
    /// What the origins in `scop` refer to. It may have merged some of the region's statements.
    #[cfg_attr(not(feature = "formats"), expect(dead_code, reason = "only pictures need it"))]
    pub original: Scop,
    pub scop: Scop,
    pub tree: Tree,
    /// What was done, which counts only if the loops can be generated.
    pub remarks: Vec<Remark>,
    /// Whether the instances run in the source's loops, apart from what the plans say.
    is_as_written: bool,
}

/// What an attempt made of a region.
struct Made {
    new: NewCode,
    remarks: Vec<Remark>,
    capacities: Vec<(ArrayId, Vec<Expr>)>,
}

impl Pipeline<'_> {
    /// Optimises the function, in a version of its own for the likely values of its small arguments.
    /// Gives the number of regions that got new code.
    pub fn optimize(&mut self) -> Result<usize, Error> {
        let versions = self.versions()?;
        let (is_hosted, mut specials, mut remarks) =
            (self.function.has_bare_pointers, Vec::new(), None);
        let (mut count, before) = (0, self.report.remarks.len());
        for version in versions {
            let special = version.body(&mut self.function);
            let general = std::mem::replace(&mut self.function.body, special);
            self.version = version.constants(&self.function);
            let own = self.optimize_regions()?;
            self.version.clear();
            let (special, said) =
                (std::mem::replace(&mut self.function.body, general), self.take_remarks(before));
            // The remarks speak of the version that the estimates choose, or else of the general one.
            let is_estimated = self.named_basis().is_some()
                || version.values.keys().all(|var| self.estimates.contains_key(var));
            if version.is_likely && (is_estimated || is_hosted && own > 0) {
                remarks = Some(said);
            }
            count += own;
            specials.extend((own > 0 || !is_hosted).then_some((version, special)));
        }
        // Any other call belies the estimates.
        self.estimates.retain(|var, _| specials.iter().all(|own| !own.0.values.contains_key(var)));
        let (before, general) = (self.report.remarks.len(), self.optimize_regions()?);
        if is_hosted && general == 0 && count > 0 {
            let event = StmtKind::Event(Event::Fallback(self.report.fallback_reasons.len() as u32));
            self.report
                .fallback_reasons
                .push("no version of the loops suits these steps or strides".into());
            self.function.body.insert(0, Stmt::new(event, self.function.body[0].span));
        }
        if let Some(remarks) = remarks {
            self.take_remarks(before);
            self.report.remarks.extend(remarks);
        }
        specials
            .into_iter()
            .rev()
            .for_each(|(version, special)| self.put_before(&version, special));
        Ok(count + general)
    }

    fn versions(&self) -> Result<Vec<Version>, Error> {
        Ok(match self.named_basis() {
            Some(_) if self.report.left_alone.is_none() => Vec::from_iter(self.given_version()?),
            None if self.is_free() => Version::of(&self.function, &self.estimates),
            _ => Vec::new(),
        })
    }

    /// Leaves only the version of the function that most calls will run, to show it.
    pub fn enter_likely_version(&mut self) -> Result<(), Error> {
        if let Some(version) = self.versions()?.into_iter().find(|version| version.is_likely) {
            self.function.body = version.body(&mut self.function);
            self.version = version.constants(&self.function);
        }
        Ok(())
    }

    /// Takes away the remarks from number `first` on, but none on a fault.
    fn take_remarks(&mut self, first: usize) -> Vec<Remark> {
        self.report
            .remarks
            .extract_if(first.., |remark| remark.kind() != RemarkKind::Internal)
            .collect()
    }

    /// Has the calls that are for `version` run `special`.
    fn put_before(&mut self, version: &Version, special: Vec<Stmt>) {
        let span = self.report.remarks.iter().map(Remark::span).min().unwrap_or_default();
        let message = format!(
            "these loops have a version of their own for calls in which {}",
            version.describe(&self.function)
        );
        self.report.remarks.push(Remark::new(RemarkKind::Assumed, span, message));
        let general = std::mem::take(&mut self.function.body);
        self.function.body =
            vec![Stmt::new(StmtKind::If(version.test(&self.function), special, general), span)];
    }

    /// Whether the optimiser chooses the order of all loops that no file gives.
    fn is_free(&self) -> bool {
        self.report.left_alone.is_none()
            && self.has_own_model()
            && self.options.effort == Effort::Full
    }

    /// Narrows region number `k` to the likely lags between its accesses, which its check then tests.
    /// Gives the parameters for which its new loops will run.
    pub fn narrow(&self, k: usize, region: &mut Region) -> Set {
        let narrowed = match self.given(k) {
            Some(model) => Ok(model.context().clone()),
            None if self.is_free() => self.assume_lags(region),
            None => Ok(region.scop.context.clone()),
        };
        narrowed.expect("a bound on a parameter is a small condition")
    }

    fn assume_lags(&self, region: &mut Region) -> presburger::Result<Set> {
        let lags = likely_lags(&region.scop, &self.settings(region).estimates);
        if lags.is_empty() {
            return Ok(region.scop.context.clone());
        }
        let condition = Set::from_constraints(region.scop.context.space().clone(), &lags)?;
        region.assume(
            &condition,
            "two accesses lie nearer together than expected, or in the other order",
            &self.options.allowance.budget(),
        )?;
        for statement in &mut region.scop.statements {
            statement.domain = statement.domain.constrain(&lags)?;
        }
        region.scop.context.constrain(&lags)
    }

    /// Puts new code in front of each region's own, behind its run-time check.
    fn optimize_regions(&mut self) -> Result<usize, Error> {
        let (mut replacements, mut stack) = (Vec::new(), Stack::default());
        let mut left = self.options.allowance.for_function();
        let regions = self.regions()?;
        if self.is_free() && self.form == Form::Lowered && !self.function.has_bare_pointers {
            let mut body = std::mem::take(&mut self.function.body);
            let is_region = Region::blocks(&regions);
            let remarks = lower_searches(&mut self.function, &mut body, &self.machine, &is_region);
            self.function.body = body;
            self.report.remarks.extend(remarks);
        }
        for (k, mut region) in regions.into_iter().enumerate() {
            self.narrow(k, &mut region);
            let before = left.min(self.options.allowance.operations);
            let mut operations = before;
            let made = self.with_best_schedule(
                (k, &region),
                &mut operations,
                |this, scheduled, budget| {
                    stack.truncate(this.function.arrays.len());
                    let Made { mut new, remarks, capacities } =
                        this.generate(&region, scheduled, budget)?;
                    stack.extend(&this.function);
                    let threads = this.machine.threads;
                    new.scratch =
                        region.scratch((&this.function, &stack), (&new.code, &capacities), threads);
                    if this.form != Form::Lowered {
                        new.scratch.blocks.clear();
                    }
                    Ok((new, remarks))
                },
            )?;
            left -= before - operations;
            match made {
                Ok((NewCode { unchanged: Some(reason), .. }, _))
                    if self.function.has_bare_pointers && !self.hosted.sheds_checks =>
                {
                    let message = format!("this loop runs as written: {reason}");
                    self.report.remarks.push(Remark::new(
                        RemarkKind::NotModelled,
                        region.scop.span,
                        message,
                    ));
                }
                Ok((NewCode { unchanged: Some(_), .. }, _)) if self.form == Form::C => {}
                Ok((mut new, remarks)) => {
                    if self.function.has_bare_pointers {
                        self.hosted.is_changed |= new.unchanged.take().is_none();
                        self.hosted.work = region.operations();
                    }
                    self.report
                        .remarks
                        .extend(remarks.into_iter().filter(|_| !region.is_second_choice));
                    replacements.push((region, new));
                }
                Err(Setback::Unplanned(error)) if self.given(k).is_some() => {
                    let message = format!("no loops could be made for the given schedule: {error}");
                    return Err(Error::new(ErrorKind::Limit, message).at(region.scop.span));
                }
                Err(setback) => self.report.remarks.push(as_written(&setback, &region)),
            }
        }
        let count = replacements.len();
        if count > 0 {
            self.report.time("scan", |report| {
                scop::install(&mut self.function, replacements, &mut report.fallback_reasons)
            });
        }
        self.verify("optimising")?;
        Ok(count)
    }

    /// What `finish` makes of the best schedule for region number `k` that it can finish.
    pub fn with_best_schedule<T>(
        &mut self,
        (k, region): (usize, &Region),
        operations: &mut u64,
        mut finish: impl FnMut(&mut Self, Scheduled, &Budget) -> Result<T, Setback>,
    ) -> Result<Result<T, Setback>, Error> {
        const EFFORTS: [Attempt<Effort>; 2] =
            [(Effort::Full, ""), (Effort::InOrder, "keep their order")];
        let keeps_order = self.options.effort < Effort::Full || self.given(k).is_some();
        let attempts = &EFFORTS[usize::from(keeps_order)..];
        self.first_success((region.scop.span, attempts), operations, |this, effort, budget| {
            let settings = Settings { keep_order: effort < Effort::Full, ..this.settings(region) };
            let scheduled = match this.given(k).is_some() {
                true => this.schedule_given(k, settings, budget)?,
                false => this.schedule(region, budget, |scop, remarks| {
                    let mut tree = crate::optimize::optimize(scop, &settings, budget, remarks)?;
                    facts::state(scop, &mut tree, Copies::OfArrays, budget)?;
                    Ok(tree)
                })?,
            };
            finish(this, scheduled, budget)
        })
    }

    /// Has `plan` transform a copy of the region's model, and the checker judge the result.
    pub fn schedule(
        &mut self,
        region: &Region,
        budget: &Budget,
        plan: impl FnOnce(&mut Scop, &mut Vec<Remark>) -> Result<Tree, Setback>,
    ) -> Result<Scheduled, Setback> {
        let (mut original, mut remarks) = (region.scop.clone(), Vec::new());
        let (scop, tree) = self.report.time("schedule", |_| {
            crate::optimize::forward_scalars(&mut original, self.options.float, budget);
            let mut scop = original.clone();
            plan(&mut scop, &mut remarks).map(|tree| (scop, tree))
        })?;
        self.check(&original, (&scop, &tree), budget)?;
        Ok(Scheduled {
            is_as_written: has_own_loops(&original, (&scop, &tree)),
            original,
            scop,
            tree,
            remarks,
        })
    }

    fn schedule_given(
        &mut self,
        k: usize,
        settings: Settings,
        budget: &Budget,
    ) -> Result<Scheduled, Setback> {
        let model =
            self.given.iter().find(|model| model.region() == k).expect("the region is given");
        let (mut scop, tree, remarks) =
            self.report.time("schedule", |_| super::given::schedule(model, settings, budget))?;
        let (original, is_as_imported) = (model.original().clone(), model.is_as_imported());
        let is_as_written =
            is_as_imported && model.basis.is_optimized && has_own_loops(&original, (&scop, &tree));
        // The loops are generated for one conjunction, but run only within the model's own context.
        let wider = std::mem::replace(&mut scop.context, model.scop().context.clone());
        // An import has had just these loops checked.
        if !is_as_imported {
            self.check(&original, (&scop, &tree), budget)?;
        }
        scop.context = wider;
        Ok(Scheduled { original, scop, tree, remarks, is_as_written })
    }

    fn check(
        &mut self,
        original: &Scop,
        (scop, tree): (&Scop, &Tree),
        budget: &Budget,
    ) -> Result<(), Setback> {
        // Where giving up is fatal, a small budget must not make right code look wrong.
        let operations = self.options.allowance.operations.max(Allowance::default().operations);
        let ample = Allowance { operations, ..self.options.allowance.clone() }.budget();
        let budget = if self.options.verify { &ample } else { budget };
        let check = |_: &mut Report| legality::check_tree(original, scop, tree, budget);
        let witness = self.report.time("check", check).map_err(Setback::Unproved)?;
        witness.map_or(Ok(()), |witness| Err(Setback::Illegal(Box::new(witness))))
    }

    pub fn scan(
        &mut self,
        region: &Region,
        (scheduled, loads_ahead): (&Scheduled, bool),
        budget: &Budget,
    ) -> Result<Vec<Stmt>, Setback> {
        let Scheduled { scop, tree, .. } = scheduled;
        let scan = |_: &mut Report| {
            crate::scan::region(&mut self.function, scop, tree, loads_ahead, budget)
        };
        Ok(region.with_locals(self.report.time("scan", scan)?))
    }

    fn generate(
        &mut self,
        region: &Region,
        scheduled: Scheduled,
        budget: &Budget,
    ) -> Result<Made, Setback> {
        let loads_ahead = self.form == Form::Lowered && self.function.knows_lengths();
        let mut code = self.scan(region, (&scheduled, loads_ahead), budget)?;
        let Scheduled { mut remarks, is_as_written, scop, .. } = scheduled;

        let is_free_c = self.form == Form::C && self.is_free();
        if is_free_c && !is_as_written && c::has_poor_lanes(&code) {
            let cause = "their new order does not suit a C compiler";
            return Err(presburger::Error::InvalidArgument(cause.into()).into());
        }
        if self.form == Form::C {
            weigh_threads(&mut self.function, &mut code, &self.machine);
        }
        if self.form != Form::Lowered {
            let is_useless = is_free_c && !c::gains(&code, is_as_written);
            let unchanged = is_useless.then(|| "a C compiler does as well with the source".into());
            return Ok(Made {
                new: NewCode { code, unchanged, ..NewCode::default() },
                remarks,
                capacities: Vec::new(),
            });
        }

        let in_place = region.in_place(&self.function, &scop, &code);
        let (function, float) = (&mut self.function, self.options.float);
        let (prelude, mut lowered) = self.report.time("lower", |_| {
            // Its floats test sizes, and the scans that it holds are not the user's loops.
            let scans = |prelude: &[Stmt]| {
                lower(function, (prelude.to_vec(), &[]), &self.machine, FloatMode::Strict).code
            };
            let prelude =
                Some(region.prelude()).filter(|prelude| has_counted_loop(prelude)).map(scans);
            (prelude, lower(function, (code, &region.assumptions()), &self.machine, float))
        });
        remarks.append(&mut lowered.remarks);
        let unchanged = (is_as_written && !lowered.has_changed).then(|| {
            let missed = remarks.iter().find(|remark| remark.kind().is_missed());
            missed.map_or_else(|| "no transformation pays".into(), in_one_line)
        });
        let is_worthwhile = region.pays(unchanged.is_some());
        let new = NewCode {
            code: lowered.code,
            prelude,
            unchanged,
            is_worthwhile,
            in_place,
            ..NewCode::default()
        };
        Ok(Made { new, remarks, capacities: lowered.capacities })
    }
}

pub(super) fn as_written(setback: &Setback, region: &Region) -> Remark {
    setback.remark("compile as written", region.scop.span)
}

/// Whether each statement has just the loops that it had, and shares the same ones with the next.
fn has_own_loops(original: &Scop, (scop, tree): (&Scop, &Tree)) -> bool {
    let loops =
        |s: usize| tree.members(s).filter(move |member| member.value(s).as_constant().is_none());
    let is_kept = |s: usize| {
        let (own, next) = (&original.statements[s].loops, original.statements.get(s + 1));
        let shared = |next: &scop::Statement| {
            own.iter().zip(&next.loops).take_while(|(a, b)| a == b).count()
        };
        let now = || loops(s).zip(loops(s + 1)).take_while(|(a, b)| std::ptr::eq(*a, *b)).count();
        loops(s).zip(0..).all(|(member, d)| member.value(s) == Aff::dim(d))
            && next.is_none_or(|next| shared(next) == now())
    };
    scop.statements.len() == original.statements.len() && (0..scop.statements.len()).all(is_kept)
}
