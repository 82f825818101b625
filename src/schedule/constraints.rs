//! What the scheduler is asked for.

use super::Schedule;
use crate::presburger::{Budget, Result, Set, Space, UnionMap, UnionSet};

/// Instances to be scheduled, and relations `{ Source[] -> Sink[] }` between them.
///
/// The result is a tree of permutable bands, each as deep as it can be and with its coincident
/// members first. Where statements have no band, one member that is not permutable carries as
/// many constraints as it can.
#[derive(Clone, Debug)]
#[must_use]
pub struct ScheduleConstraints {
    domain: UnionSet,
    context: Set,
    validity: UnionMap,
    proximity: UnionMap,
    coincidence: Option<UnionMap>,
}

impl ScheduleConstraints {
    /// These instances, with no constraints.
    pub fn on_domain(domain: UnionSet) -> ScheduleConstraints {
        let none = UnionMap::empty(domain.parameters().clone());
        let context = Set::universe(Space::params_only(domain.parameters().clone()));
        ScheduleConstraints {
            domain,
            context,
            validity: none.clone(),
            proximity: none,
            coincidence: None,
        }
    }

    /// `{ : }`: what may be assumed about the parameters.
    pub fn context(self, context: Set) -> ScheduleConstraints {
        ScheduleConstraints { context, ..self }
    }

    /// Each source must run before its sink.
    pub fn validity(self, validity: UnionMap) -> ScheduleConstraints {
        ScheduleConstraints { validity, ..self }
    }

    /// Each source should run near its sink. Only statements that these join are fused.
    pub fn proximity(self, proximity: UnionMap) -> ScheduleConstraints {
        ScheduleConstraints { proximity, ..self }
    }

    /// A member is coincident if each source shares an iteration of it with its sink, or outer
    /// bands and sequences part the two. Unless given, these are the validity constraints.
    pub fn coincidence(self, coincidence: UnionMap) -> ScheduleConstraints {
        ScheduleConstraints { coincidence: Some(coincidence), ..self }
    }

    /// Runs the scheduler. It fails if it finds no affine schedule, as when the validity
    /// constraints form a cycle.
    pub fn compute_schedule(&self, budget: &Budget) -> Result<Schedule> {
        let relations =
            [&self.validity, &self.proximity, self.coincidence.as_ref().unwrap_or(&self.validity)];
        let mut schedule =
            Schedule::from_domain(&self.domain).insert_context(&self.context, budget)?;
        relations.iter().for_each(|relation| schedule.add_params(relation.parameters()));
        let domains = schedule
            .parts
            .iter()
            .map(|part| part.points.intersect_params(&schedule.context, budget));
        let domains: Vec<Set> = domains.collect::<Result<_>>()?;
        schedule.tree =
            crate::scheduler::schedule(schedule.parameters(), &domains, relations, budget)?;
        Ok(schedule)
    }
}
