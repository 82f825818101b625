//! A region's model with the changes that its user has made, each of them checked.

use std::sync::Arc;

use super::compute_at::compute_at;
use super::nest::{Nest, Site, first_copy};
use super::{Error, Statement, Transformation, bounds, is_temporary_of, planned};
use crate::deps::facts::{self, Copies};
use crate::deps::flow::{Accesses, Dependences};
use crate::deps::{legality, liveness};
use crate::ir::{FloatMode, Function, Plan, Remark, RemarkKind, Span};
use crate::presburger::{self, Allowance, Budget, Set, UnionMap, UnionSet};
use crate::scop::{self, Home, MemoryId, Region, Scop};
use crate::tree::Tree;

/// The polyhedral model of one region of a function: its statements, their order and their accesses.
#[derive(Clone, Debug)]
pub struct Model {
    name: String,
    pub(crate) basis: Basis,
    float: FloatMode,
    /// For each step.
    pub(crate) allowance: Allowance,
    pub(super) original: Scop,
    /// A statement for each copy or piece, with its time as its schedule.
    pub(super) scop: Scop,
    /// The same order as loops, with their names and plans.
    pub(super) nest: Nest,
    /// The same with all their facts, until a step changes loops that were imported with plans.
    planned: Option<Tree>,
    /// Which sums threads may keep apart. An import allows as much as the optimiser does.
    copies: Copies,
    /// Temporaries that each iteration of a planned loop has for itself.
    private: Vec<(MemoryId, Site)>,
    /// What must hold at run time, and what it means if it does not.
    conditions: Vec<(Set, String)>,
    steps: Vec<Step>,
}

/// Which of a function's models is meant.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Basis {
    /// Its position among the function's regions.
    pub region: usize,
    /// Whether it is the optimiser's, which may split and merge the source's assignments.
    pub is_optimized: bool,
    /// The arguments that are constants in its version of the function.
    pub version: Vec<(String, i64)>,
}

/// One change to a model.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    #[cfg(feature = "formats")]
    Jscop(Arc<str>),
    Tree(Arc<str>),
    Named(Transformation),
}

impl Model {
    /// The model of the function's main region: the one with the deepest loops, and among those
    /// the one with the most statements.
    ///
    /// Under [`FloatMode::Relaxed`] the terms of floating-point reductions may change their order.
    ///
    /// # Errors
    ///
    /// [`Error::NoRegion`] if no loop fits the model.
    pub fn new(function: &Function, float: FloatMode) -> Result<Model, Error> {
        let (regions, remarks) = detect(function, float)?;
        let region = Model::choose(&regions, None, &remarks)?;
        Ok(Model::of(
            function,
            regions[region].scop.clone(),
            Basis { region, ..Basis::default() },
            float,
        ))
    }

    /// A model for each region of the function that has one, in the order of the source.
    pub fn all(function: &Function, float: FloatMode) -> Result<Vec<Model>, Error> {
        let (regions, _) = detect(function, float)?;
        let model = |(region, own): (usize, Region)| {
            Model::of(function, own.scop, Basis { region, ..Basis::default() }, float)
        };
        Ok(regions.into_iter().enumerate().map(model).collect())
    }

    /// The number `wanted`, or that of the main region. `remarks` say why there is none.
    pub(crate) fn choose(
        regions: &[Region],
        wanted: Option<usize>,
        remarks: &[Remark],
    ) -> Result<usize, Error> {
        let weight = |k: &usize| {
            let statements = &regions[*k].scop.statements;
            (statements.iter().map(scop::Statement::depth).max(), statements.len())
        };
        let Some(main) = (0..regions.len()).rev().max_by_key(weight) else {
            let reason = remarks.iter().find(|remark| remark.kind().is_missed());
            let reason = reason.map(|remark| match remark.span().line() {
                0 => remark.message().to_owned(),
                line => format!("line {line}: {}", remark.message()),
            });
            return Err(Error::NoRegion(reason.unwrap_or_else(|| "none is counted".into())));
        };
        let region = wanted.unwrap_or(main);
        if region >= regions.len() {
            let cause = format!("the function's regions are 0 to {}", regions.len() - 1);
            return Err(Error::invalid(format!("region {region}"), cause));
        }
        Ok(region)
    }

    pub(crate) fn of(function: &Function, scop: Scop, basis: Basis, float: FloatMode) -> Model {
        Model {
            name: format!("{}:{}", function.name(), scop.span.line()),
            basis,
            float,
            allowance: Allowance::default(),
            original: scop.clone(),
            nest: Nest::of(&scop, None),
            scop,
            planned: None,
            copies: Copies::OnlyOfVariables,
            private: Vec::new(),
            conditions: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// Limits the set operations of each later step. A step that needs more is refused.
    pub fn set_budget(&mut self, operations: u64) {
        self.allowance.operations = operations;
    }

    /// The function's name and the region's first line, as in `blur:12`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The region's place in the source.
    pub fn span(&self) -> Span {
        self.original.span
    }

    /// `{ : }`: the parameters for which the model runs. For others the loops run as written.
    pub fn context(&self) -> &Set {
        &self.scop.context
    }

    /// The statements, in the order of the source.
    pub fn statements(&self) -> impl ExactSizeIterator<Item = Statement<'_>> {
        (0..self.original.statements.len()).map(|number| Statement { model: self, number })
    }

    /// `{ Statement[] }`: the instances of the source.
    pub fn domain(&self) -> UnionSet {
        self.original.statements.iter().map(|own| own.domain.clone()).collect()
    }

    /// What the instances of the source read and write.
    pub fn accesses(&self) -> Result<Accesses, Error> {
        Ok(Accesses::of(&self.original, &self.budget())?)
    }

    /// The dependences of the source.
    pub fn dependences(&self) -> Result<Dependences, Error> {
        Ok(Dependences::of(&self.original, &self.budget())?)
    }

    /// `{ Statement[] -> Time[] }`: when the instances run now. One may have several times.
    pub fn schedule(&self) -> Result<UnionMap, Error> {
        self.statements().map(Statement::schedule).collect()
    }

    /// Applies a transformation if it keeps the result, and otherwise changes nothing.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if it does not fit the loops, [`Error::Illegal`] if it would change the
    /// result, and [`Error::Unchecked`] if the budget runs out.
    pub fn apply(&mut self, transformation: &Transformation) -> Result<(), Error> {
        match (self.attempt(transformation, false), transformation) {
            (Err(Error::Illegal(_)), Transformation::Skew(..)) => {
                self.attempt(transformation, true)
            }
            (outcome, _) => outcome,
        }
    }

    fn attempt(&mut self, transformation: &Transformation, keeps_nests: bool) -> Result<(), Error> {
        let budget = &self.budget();
        let fault = |cause: String| Error::invalid(transformation, cause);
        let (mut scop, mut nest) = (self.scop.clone(), self.nest.clone());
        if let Transformation::ComputeAt(producer, at) = transformation {
            let producer = first_copy(&scop, *producer).map_err(fault)?;
            let site = nest.find(&scop, at).map_err(fault)?;
            compute_at(&mut scop, &mut nest, producer, site, budget)?
                .map_err(|c| fault(c.into()))?;
        } else {
            nest.apply(&scop, transformation, keeps_nests).map_err(fault)?;
        }
        nest.validate().map_err(fault)?;
        for (statement, schedule) in scop.statements.iter_mut().zip(nest.schedules()) {
            statement.schedule = schedule;
        }
        Error::unless_legal(legality::check(&self.original, &scop, budget)?)?;
        let private = private_arrays(&scop, &nest, budget)?;
        if !nest.planned().is_empty() {
            let (scop, mut tree) = (with_own_storage(&scop, &private), nest.tree(&private));
            planned::check_products(&scop, &tree)?;
            facts::state(&scop, &mut tree, self.copies, budget)?;
            Error::unless_legal(legality::check_tree(&self.original, &scop, &tree, budget)?)?;
        }
        (self.scop, self.nest, self.private, self.planned) = (scop, nest, private, None);
        self.steps.push(Step::Named(transformation.clone()));
        Ok(())
    }

    /// Takes an imported model in place of this one, if it keeps the result and stays in bounds.
    /// With a `tree`, its loops are to run exactly so.
    pub(crate) fn replace(
        &mut self,
        (mut scop, mut tree): (Scop, Option<Tree>),
        mut conditions: Vec<(Set, String)>,
        step: Step,
        budget: &Budget,
    ) -> Result<(), Error> {
        let nest = Nest::of(&scop, tree.as_ref());
        nest.validate().map_err(|cause| Error::invalid("the schedule", cause))?;
        if let Some(tree) = &mut tree {
            planned::prepare(&mut scop, tree, budget)?;
        }
        let in_bounds = bounds::conditions(&self.original, &scop, tree.is_some(), budget);
        for (condition, _) in in_bounds.iter().flatten() {
            scop.context = scop.context.intersect(condition, budget)?;
        }
        // A witness says more than a bound does, so it goes first.
        Error::unless_legal(match &tree {
            Some(tree) => legality::check_tree(&self.original, &scop, tree, budget)?,
            None => legality::check(&self.original, &scop, budget)?,
        })?;
        conditions.extend(in_bounds?);
        self.copies = if tree.is_some() { Copies::OfArrays } else { Copies::OnlyOfVariables };
        (self.scop, self.nest, self.planned, self.conditions) = (scop, nest, tree, conditions);
        (self.private, self.steps) = (Vec::new(), vec![step]);
        Ok(())
    }

    pub(crate) fn take(&mut self, step: &Step) -> Result<(), Error> {
        match step {
            #[cfg(feature = "formats")]
            Step::Jscop(text) => self.import_jscop(text),
            Step::Tree(text) => self.import_schedule(text),
            Step::Named(transformation) => self.apply(transformation),
        }
    }

    /// The statements to compile. If the user planned any loop, also all the loops exactly as they
    /// must run, with their facts.
    pub(crate) fn outcome(&self, budget: &Budget) -> presburger::Result<(Scop, Option<Tree>)> {
        let mut scop = with_own_storage(&self.scop, &self.private);
        if scop.context.n_disjuncts() > 1 {
            scop.context = self.original.context.clone();
        }
        if self.planned.is_some() {
            return Ok((scop, self.planned.clone()));
        }
        for statement in &mut scop.statements {
            statement.find_reduction(self.float);
        }
        let mut tree = (!self.nest.planned().is_empty()).then(|| self.nest.tree(&self.private));
        if let Some(tree) = &mut tree {
            facts::state(&scop, tree, self.copies, budget)?;
        }
        Ok((scop, tree))
    }

    /// Whether its loops were imported with their plans, and have not changed since.
    pub(crate) fn is_as_imported(&self) -> bool {
        self.planned.is_some()
    }

    /// What the user's steps did.
    pub(crate) fn remarks(&self, budget: &Budget) -> presburger::Result<Vec<Remark>> {
        let mut remarks = Vec::new();
        for step in &self.steps {
            let (kind, what) = match step {
                Step::Named(named) => (named.remark_kind(), format!("`{named}`")),
                _ => (RemarkKind::Reordered, "the imported schedule".into()),
            };
            remarks.push(Remark::new(
                kind,
                self.span(),
                format!("{what} keeps the result, and is applied"),
            ));
        }
        for o in legality::repeated(&self.original, &self.scop, budget)? {
            let message = format!("the given schedule runs instances of S{o} more than once");
            remarks.push(Remark::new(
                RemarkKind::Recomputed,
                self.original.statements[o].span,
                message,
            ));
        }
        Ok(remarks)
    }

    pub(crate) fn conditions(&self) -> &[(Set, String)] {
        &self.conditions
    }

    pub(crate) fn budget(&self) -> Budget {
        self.allowance.budget()
    }

    pub(crate) fn original(&self) -> &Scop {
        &self.original
    }

    pub(crate) fn scop(&self) -> &Scop {
        &self.scop
    }

    pub(crate) fn region(&self) -> usize {
        self.basis.region
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.steps
    }
}

fn detect(function: &Function, float: FloatMode) -> Result<(Vec<Region>, Vec<Remark>), Error> {
    crate::ir::verify(function).map_err(|error| Error::invalid(function.name(), error))?;
    let mut remarks = Vec::new();
    let settings = scop::Settings {
        float,
        allowance: &Allowance::default(),
        may_split_statements: false,
        aim: scop::Aim::Vectors,
        estimates: &Default::default(),
    };
    let regions = scop::detect(&mut function.clone(), settings, &mut remarks);
    Ok((regions, remarks))
}

/// The temporaries that carry no value from one iteration of a planned loop to another.
fn private_arrays(
    scop: &Scop,
    nest: &Nest,
    budget: &Budget,
) -> Result<Vec<(MemoryId, Site)>, Error> {
    let mut private: Vec<(MemoryId, Site)> = Vec::new();
    for site in nest.planned() {
        let inside = nest.inside(site);
        let accesses = inside.iter().flat_map(|&s| &scop.statements[s].accesses);
        let mut written: Vec<_> = accesses.filter(|a| a.is_write()).map(|a| a.array).collect();
        written.sort_unstable();
        written.dedup();
        for array in written {
            let extents = &scop.array(array).extents;
            let can_hold = match nest.places[site.0].levels[site.1].plan {
                Plan::Threads(_) => extents.iter().all(Option::is_some),
                Plan::Vector | Plan::Jam(_) | Plan::Product { .. } => extents.is_empty(),
                _ => false,
            };
            // The nest's times have two rows for each loop.
            if can_hold
                && private.iter().all(|known| known.0 != array)
                && is_temporary_of(scop, array, &inside)
                && liveness::live_within(scop, array, &inside, budget)? >= Some(2 * site.1 + 2)
            {
                private.push((array, site));
            }
        }
    }
    Ok(private)
}

/// `scop` with the `private` arrays declared anew.
fn with_own_storage(scop: &Scop, private: &[(MemoryId, Site)]) -> Scop {
    let mut scop = scop.clone();
    for (array, _) in private {
        let array = &mut scop.arrays[array.index()];
        (array.home, array.view) = (Home::New, None);
    }
    scop
}
