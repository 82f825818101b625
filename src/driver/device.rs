//! The phases from loops as written to a program for a GPU.

#[cfg(test)]
mod tests;

use super::net::Setback;
use super::pipeline::Pipeline;
use super::region::as_written;
use super::report::in_one_line;
use super::{Error, ErrorKind};
use crate::deps::liveness::live_within;
use crate::ir::device::{Mapping, Program, Target};
use crate::ir::{ArrayId, ExprKind, FloatMode, Remark, RemarkKind, Span};
use crate::lower::gpu;
use crate::optimize;
use crate::presburger::Budget;
use crate::scop::{self, Aim, Home, MemoryId, NewCode, Region};

impl Pipeline<'_> {
    /// Divides the function between the host and a device, or says why it stays on the CPU.
    pub fn map_to_device(&mut self, target: &Target) -> Result<Result<Program, String>, Error> {
        if let Some(reason) = &self.report.left_alone {
            return Ok(Err(reason.clone()));
        }
        if !self.options.steps.is_empty() {
            return Ok(Err("a schedule that the user gives runs only on the CPU".into()));
        }
        if self.function.has_pointed() {
            return Ok(Err(
                "a device cannot follow pointers in memory, or reach one array as numbers of several sizes".into(),
            ));
        }
        let (source, earlier) = (self.function.clone(), self.report.remarks.clone());
        let has = |kind, remarks: &[Remark]| remarks.iter().any(|remark| remark.kind() == kind);
        let mut best = self.map_regions(target, Aim::InnerGrids)?;
        // The loops inside irregular code cost a dispatch each time they are reached, so those around
        // it are better, if they turn out to be parallel. A loop that reads across its own border
        // may be parallel only without it.
        for aim in [Aim::OuterGrids, Aim::PeeledGrids] {
            let is_worth_trying = match aim {
                Aim::OuterGrids => has(RemarkKind::NotModelled, &self.report.remarks),
                _ => best.is_err(),
            };
            if !is_worth_trying {
                continue;
            }
            self.function = source.clone();
            let remarks = std::mem::replace(&mut self.report.remarks, earlier.clone());
            match self.map_regions(target, aim)? {
                Ok(other)
                    if best.is_err() || !has(RemarkKind::NotThreaded, &self.report.remarks) =>
                {
                    best = Ok(other)
                }
                _ => self.report.remarks = remarks,
            }
        }
        Ok(best)
    }

    fn map_regions(&mut self, target: &Target, aim: Aim) -> Result<Result<Program, String>, Error> {
        let regions = self.detect_for(true, aim);
        let mut settings = gpu::Settings {
            target: *target,
            machine: self.machine,
            float: self.options.float,
            parameters: Default::default(),
            first_private: self.function.vars.len(),
            written_first: Vec::new(),
            keeps_sums_in_order: false,
            unmodelled: self.report.remarks.iter().filter_map(cause_of_miss).collect(),
        };
        let mut replacements = Vec::new();
        for region in regions {
            self.options.unless_cancelled()?;
            let estimates = self.settings(&region).estimates;
            for (value, estimate) in region.scop.param_values.iter().zip(estimates) {
                if let ExprKind::Var(var) = value.kind() {
                    settings.parameters.insert(*var, estimate);
                }
            }
            settings.written_first.extend(written_first(&region, &self.options.allowance.budget()));
            let mut reductions = region.scop.statements.iter().filter_map(|s| s.reduction);
            settings.keeps_sums_in_order |=
                self.options.float == FloatMode::Strict && reductions.any(|r| !r.reorderable);
            let mappings = [(target.mapping, ""), (Mapping::Plain, "get the plain mapping")];
            let attempts = &mappings[..if target.mapping == Mapping::Plain { 1 } else { 2 }];
            let operations = &mut { self.options.allowance.operations };
            let made = self.first_success(
                (region.scop.span, attempts),
                operations,
                |this, mapping, budget| this.device_loops(&region, mapping, budget),
            );
            match made? {
                Ok((new, remarks)) => {
                    self.report.remarks.extend(remarks);
                    replacements.push((region, new));
                }
                Err(setback) => return Ok(Err(in_one_line(&as_written(&setback, &region)))),
            }
        }
        let mut reasons = Vec::new();
        scop::install(&mut self.function, replacements, &mut reasons);
        // A check bounds what it cannot compute, so it may fail a call that has no fault.
        reasons
            .iter_mut()
            .for_each(|own| own.insert_str(0, "the run-time check cannot rule out that "));
        self.verify("scanning")?;
        let program = self.report.time("lower", |report| {
            gpu::divide(self.function.clone(), reasons, &settings, &mut report.remarks)
        });
        if let Ok(program) = &program {
            let malformed =
                |error| Error::new(ErrorKind::Internal, format!("after outlining: {error}"));
            self.report.time("verify", |_| program.verify()).map_err(malformed)?;
        }
        Ok(program)
    }

    fn device_loops(
        &mut self,
        region: &Region,
        mapping: Mapping,
        budget: &Budget,
    ) -> Result<(NewCode, Vec<Remark>), Setback> {
        let settings = self.settings(region);
        let scheduled = self.schedule(region, budget, |scop, remarks| {
            Ok(optimize::gpu::map(scop, (&settings, mapping), budget, remarks)?)
        })?;
        let code = self.scan(region, (&scheduled, false), budget)?;
        // A device has its own limit on memory, which the call tests before it starts.
        Ok((NewCode { code, ..NewCode::default() }, scheduled.remarks))
    }
}

/// A remark of detection says first what becomes of its loop on a CPU, and then why.
fn cause_of_miss(remark: &Remark) -> Option<(Span, String)> {
    let (_, cause) = remark.message().split_once(": ").filter(|_| remark.kind().is_missed())?;
    Some((remark.span(), cause.into()))
}

/// The local arrays that only `region` uses, and whose first contents it never reads.
fn written_first(region: &Region, budget: &Budget) -> Vec<ArrayId> {
    let scop = &region.scop;
    let statements: Vec<usize> = (0..scop.statements.len()).collect();
    let is_written_first = |array: &&ArrayId| {
        let mut views = (0..scop.arrays.len() as u32)
            .map(MemoryId)
            .filter(|&id| scop.array(id).home == Home::Array(**array));
        views.all(|id| matches!(live_within(scop, id, &statements, budget), Ok(Some(_))))
    };
    region.private.iter().filter(is_written_first).copied().collect()
}
