//! The phases for one section of a host's Cranelift function, and the report on all of them.

use std::sync::Arc;

use super::pipeline::{Hosted, Pipeline};
use super::{Effort, Error, ErrorKind, Options, Report};
use crate::frontend::clif::{Lifted, Probe};
use crate::ir::{
    Callee, CalleeId, Effect, Event, Expr, Formal, Function, Host, Machine, Remark, RemarkKind,
    Span, Stmt, StmtKind,
};
use crate::lower::{lower_searches, needs_a_length};

/// A section behind its run-time check, lowered.
pub(crate) struct Lowered {
    pub function: Function,
    pub machine: Machine,
    /// Where its reasons for falling back begin in the report.
    pub first_reason: usize,
    /// About how many operations the host's loops would do in a call, over the section's arguments.
    pub work: Option<Expr>,
    /// Whether it is more than those loops without their checks.
    pub is_changed: bool,
}

impl Options {
    /// The options for a host's function, whose code may use what `limit` leaves of the machine.
    pub(crate) fn for_host(
        &self,
        limit: impl FnOnce(Machine) -> Machine,
    ) -> Result<Options, Error> {
        if !self.steps.is_empty() {
            let message = "JSCoP files, schedule trees and named transformations do not apply to Cranelift IR";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let mut options = self.clone();
        options.host = Some(limit(self.machine()?));
        Ok(options)
    }

    /// The names for which there are estimates.
    pub(crate) fn estimated(&self) -> impl Iterator<Item = &str> {
        self.estimates.keys().map(String::as_str)
    }

    pub(crate) fn verifies(&self) -> bool {
        self.verify
    }

    /// The same, without the estimates of values that a section does not take.
    pub(crate) fn for_section(&self, function: &Function) -> Options {
        let mut options = self.clone();
        options.estimates.retain(|name, _| {
            let is_named =
                |f: &Formal| matches!(*f, Formal::Scalar(v) if function.var(v).name == *name);
            function.arguments.iter().any(is_named)
        });
        options
    }
}

impl Report {
    /// An empty report. The second result says whether anything is to be tried.
    pub(crate) fn begin(options: &Options) -> (Report, bool) {
        let is_off = options.effort == Effort::AsWritten;
        let left_alone = is_off.then(|| "optimisation is switched off".into());
        (Report { left_alone, ..Report::default() }, !is_off)
    }

    pub(crate) fn add_remark(&mut self, remark: Remark) {
        self.remarks.push(remark);
    }

    /// Takes back all but the first `count` remarks.
    pub(crate) fn keep_remarks(&mut self, count: usize) {
        self.remarks.truncate(count);
    }

    /// Gives the index of a reason for falling back.
    pub(crate) fn add_reason(&mut self, reason: &str) -> usize {
        self.fallback_reasons.push(reason.into());
        self.fallback_reasons.len() - 1
    }

    /// Gives the reason for a call that says nothing, unless some loop has an obstacle.
    pub(crate) fn blame_silence_on(&mut self, reason: &str) {
        use RemarkKind::*;
        let has_obstacle = self
            .remarks
            .iter()
            .any(|remark| matches!(remark.kind(), NotModelled | OverBudget | Internal));
        self.left_alone = (!has_obstacle).then(|| reason.into());
    }

    /// Puts the remarks in order, and rewrites each.
    pub(crate) fn finish(&mut self, rewrite: impl Fn(&Remark) -> Remark) {
        self.tidy();
        self.remarks = self.remarks.iter().map(rewrite).collect();
        self.remarks.sort_by_key(|remark| remark.span().line());
    }

    /// Optimises a lifted section and adds what was done, or gives a remark at the obstacle.
    pub(crate) fn optimize_section(
        &mut self,
        lifted: &Lifted,
        options: &Options,
    ) -> Result<Result<Lowered, Remark>, Error> {
        let (lowered, mut own) =
            Pipeline::run(&lifted.function, &options.for_section(&lifted.function), |pipeline| {
                let is_better = pipeline.section(lifted)?;
                Ok(is_better.then(|| {
                    (
                        pipeline.function.clone(),
                        pipeline.machine,
                        std::mem::take(&mut pipeline.hosted),
                    )
                }))
            })?;
        for (phase, time) in own.phases {
            match self.phases.iter_mut().find(|(name, _)| *name == phase) {
                Some((_, total)) => *total += time,
                None => self.phases.push((phase, time)),
            }
        }
        let Some((function, machine, Hosted { work, is_changed, .. })) = lowered else {
            let obstacle = own.remarks.into_iter().rfind(|remark| remark.kind().is_missed());
            let message = "this loop runs as written: it has no work that could be rearranged";
            let idle = || Remark::new(RemarkKind::NotModelled, Span::default(), message);
            return Ok(Err(obstacle.unwrap_or_else(idle)));
        };
        let first_reason = self.fallback_reasons.len();
        self.fallback_reasons.append(&mut own.fallback_reasons);
        self.remarks.append(&mut own.remarks);
        Ok(Ok(Lowered { function, machine, first_reason, work, is_changed }))
    }
}

impl Pipeline<'_> {
    /// Gives whether the result is faster than the host's own loops.
    fn section(&mut self, lifted: &Lifted) -> Result<bool, Error> {
        let span = self.function.body[0].span;
        self.hosted.sheds_checks = lifted.sheds_checks && lifted.probe.is_none();
        if lifted.probe.as_ref().is_some_and(|probe| probe.is_all) {
            self.function.body.insert(0, Stmt::new(StmtKind::Event(Event::Optimized), span));
            self.hosted.is_changed = true;
        } else if self.optimize()? == 0 || needs_a_length(&self.function, &self.function.body) {
            return Ok(false);
        }
        let has_vectors =
            self.report.remarks.iter().any(|remark| remark.kind() == RemarkKind::Vectorized);
        let obstacle = if lifted.least_vector_bits
            > usize::from(has_vectors) * usize::from(self.machine.vector_bits)
        {
            Some("it has instructions that these vectors lack")
        } else {
            lifted.probe.as_ref().and_then(|probe| self.put_first(probe).err())
        };
        if let Some(reason) = obstacle {
            self.report.remarks.push(Remark::new(
                RemarkKind::NotModelled,
                span,
                format!("this loop runs as written: {reason}"),
            ));
            return Ok(false);
        }
        if lifted.has_spectre_guards {
            self.stop_speculation();
        }
        self.verify("lifting").map(|()| true)
    }

    fn put_first(&mut self, probe: &Probe) -> Result<(), &'static str> {
        let mut search = probe.search.clone();
        let mut remarks =
            lower_searches(&mut self.function, &mut search, &self.machine, &|_| false);
        if remarks.is_empty() && (probe.is_all || probe.is_innermost) && !search.is_empty() {
            return Err("the tests on which it may end cannot be made in vectors");
        }
        self.report.remarks.append(&mut remarks);
        // The call may still come to nothing.
        let is_event = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Event(_));
        search
            .iter_mut()
            .flat_map(Stmt::bodies_mut)
            .for_each(|body| body.retain(|stmt| !is_event(stmt)));
        self.function.body.splice(..0, probe.around(search));
        *self.function.arguments.last_mut().expect("the limit is the last") =
            Formal::Scalar(probe.most);
        Ok(())
    }

    /// Keeps the loops from starting, even speculatively, until their check has passed.
    fn stop_speculation(&mut self) {
        let (callee, host) =
            (CalleeId(self.function.callees.len() as u32), Host(Arc::new(|_| None)));
        self.function.callees.push(Callee {
            external: None,
            name: "barrier".into(),
            effect: Effect::Anything,
            returns: None,
            host,
        });
        let barrier = StmtKind::Call { callee, arguments: Vec::new(), result: None };
        let mut insert = |stmt: &mut Stmt| {
            for list in stmt.bodies_mut() {
                if let Some(at) =
                    list.iter().position(|own| own.kind == StmtKind::Event(Event::Optimized))
                {
                    list.insert(at, Stmt::new(barrier.clone(), list[at].span));
                }
            }
        };
        self.function.body.iter_mut().for_each(|stmt| stmt.visit_mut(&mut insert));
    }
}
