//! The regions whose schedules the user gives.

use super::pipeline::Pipeline;
use super::{Error, ErrorKind};
use crate::deps::facts::{self, Copies};
use crate::ir::{Remark, RemarkKind};
use crate::optimize::versions::Version;
use crate::optimize::{Settings, forward_scalars, optimize};
use crate::presburger::{self, Budget};
use crate::scop::{Region, Scop};
use crate::transform::{self, Basis, Model, Step};
use crate::tree::Tree;

impl Pipeline<'_> {
    /// The model that the user's files name, if they do.
    pub fn named_basis(&self) -> Option<&Basis> {
        self.bases.iter().flatten().next()
    }

    /// Whether the function is modelled as the optimiser would have it, or else as it is written.
    pub fn has_own_model(&self) -> bool {
        self.options.steps.is_empty() || self.named_basis().is_some_and(|basis| basis.is_optimized)
    }

    pub fn basis(&self, region: usize) -> Basis {
        Basis { region, is_optimized: self.has_own_model(), version: self.version.clone() }
    }

    /// The version of the function that the user's files are for, unless it is the general one.
    pub fn given_version(&self) -> Result<Option<Version>, Error> {
        let Some(first) = self.named_basis() else { return Ok(None) };
        let malformed = |cause| Error::new(ErrorKind::Malformed, format!("{first}: {cause}"));
        let differs =
            |own: &&Basis| (own.is_optimized, &own.version) != (first.is_optimized, &first.version);
        if let Some(other) = self.bases.iter().flatten().find(differs) {
            return Err(malformed(format!("it does not go with {other}")));
        }
        let version =
            (!first.version.is_empty()).then(|| Version::named(&self.function, &first.version));
        version.transpose().map_err(malformed)
    }

    /// The region that the options choose, or that their only file names, or else the main one.
    pub fn chosen_region(&self, regions: &[Region]) -> Result<usize, Error> {
        let named = self.named_basis().filter(|_| self.bases.iter().flatten().count() == 1);
        let wanted = self.options.region.or(named.map(|basis| basis.region));
        Ok(Model::choose(regions, wanted, &self.report.remarks)?)
    }

    /// The region that each step concerns.
    fn targets(&self, regions: &[Region]) -> Result<Vec<usize>, Error> {
        let target = |basis: &Option<Basis>| match basis {
            Some(basis) => Ok(Model::choose(regions, Some(basis.region), &self.report.remarks)?),
            None => self.chosen_region(regions),
        };
        self.bases.iter().map(target).collect()
    }

    /// The model of region number `k` after the steps in the options that concern it.
    pub fn model(&mut self, regions: &[Region], k: usize) -> Result<Model, Error> {
        let (options, targets) = (self.options, self.targets(regions)?);
        let is_optimized = !options.steps.is_empty() && self.has_own_model();
        let basis = Basis { is_optimized, ..self.basis(k) };
        self.report.time("transform", |_| {
            let mut scop = regions[k].scop.clone();
            if is_optimized {
                forward_scalars(&mut scop, options.float, &options.allowance.budget());
            }
            let mut model = Model::of(&self.function, scop, basis, options.float);
            model.allowance = options.allowance.clone();
            for (step, _) in options.steps.iter().zip(targets).filter(|(_, target)| *target == k) {
                model.take(step).map_err(|error| refusal(step, error))?;
            }
            Ok(model)
        })
    }

    /// Takes the user's steps, and adds what they assume to their regions' run-time checks.
    pub fn take_steps(&mut self, regions: &mut [Region]) -> Result<(), Error> {
        self.given.clear();
        if self
            .named_basis()
            .is_some_and(|basis| basis.version.is_empty() != self.version.is_empty())
        {
            return Ok(());
        }
        for k in std::collections::BTreeSet::from_iter(self.targets(regions)?) {
            let model = self.model(regions, k)?;
            for (condition, failure) in model.conditions() {
                regions[k]
                    .assume(condition, failure, &model.budget())
                    .map_err(transform::Error::from)?;
                let message = format!("these loops run as written if {failure}");
                self.report.remarks.push(Remark::new(RemarkKind::Assumed, model.span(), message));
            }
            self.given.push(model);
        }
        Ok(())
    }
}

/// The user's loops if they have plans, and otherwise the optimiser's plans for them.
pub(super) fn schedule(
    model: &Model,
    settings: Settings,
    budget: &Budget,
) -> presburger::Result<(Scop, Tree, Vec<Remark>)> {
    let (mut scop, planned) = model.outcome(budget)?;
    let mut remarks = model.remarks(budget)?;
    if let Some(tree) = planned {
        return Ok((scop, tree, remarks));
    }
    let mut tree = optimize(&mut scop, &settings, budget, &mut remarks)?;
    facts::state(&scop, &mut tree, Copies::OnlyOfVariables, budget)?;
    Ok((scop, tree, remarks))
}

fn refusal(step: &Step, error: transform::Error) -> Error {
    let place = match step {
        #[cfg(feature = "formats")]
        Step::Jscop(_) => "in the JSCoP file, ".into(),
        Step::Tree(_) => "in the schedule file, ".into(),
        Step::Named(_) if matches!(error, transform::Error::Invalid { .. }) => String::new(),
        Step::Named(step) => format!("{step}: "),
    };
    described(&place, error)
}

fn described(place: &str, error: transform::Error) -> Error {
    let message = format!("{place}{error}");
    match error {
        transform::Error::Illegal(witness) => {
            Error::new(ErrorKind::Illegal, message).with_witness(witness)
        }
        transform::Error::Unchecked(_) => Error::new(ErrorKind::Limit, message),
        _ => Error::new(ErrorKind::Malformed, message),
    }
}

impl From<transform::Error> for Error {
    fn from(error: transform::Error) -> Error {
        described("", error)
    }
}
