//! From a schedule to loops.

use super::{AstNode, Schedule, invalid};
use crate::presburger::{Budget, Result, Set, UnionMap};
use crate::scan::Listing;

/// Generates the loops that run each instance of a schedule at each of its times.
///
/// Instances that a schedule leaves tied run by statement, and then in the lexicographic order of
/// their coordinates.
///
/// ```
/// use polylift::presburger::Budget;
/// use polylift::schedule::{AstBuild, AstNode};
///
/// let times = "[n] -> { S[i] -> [-i] : 0 <= i < n }".parse()?;
/// let build = AstBuild::new().iterators(["t"]);
/// let code = build.node_from_schedule_map(&times, &Budget::default())?;
/// let [AstNode::For { init, end, body, .. }] = &code[..] else { panic!() };
/// let [AstNode::User { name, arguments }] = &body[..] else { panic!() };
/// assert_eq!(format!("{init} to {end}: {name}({})", arguments[0]), "1 - n to 1: S(-t)");
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct AstBuild {
    context: Option<Set>,
    iterators: Vec<String>,
}

impl AstBuild {
    /// Loops that assume only the schedule's own context.
    pub fn new() -> AstBuild {
        AstBuild::default()
    }

    /// Loops that may also assume `{ : }` about the parameters.
    pub fn from_context(context: Set) -> AstBuild {
        AstBuild { context: Some(context), iterators: Vec::new() }
    }

    /// The names of the counters, by the number of loops around theirs. The others are `c0`, `c1`,
    /// and so on. A name that is taken gets a `_` after it.
    pub fn iterators(self, names: impl IntoIterator<Item = impl Into<String>>) -> AstBuild {
        AstBuild { iterators: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// The statements of the code for a tree, in order.
    pub fn node_from_schedule(&self, schedule: &Schedule, budget: &Budget) -> Result<Vec<AstNode>> {
        let listing = match &self.context {
            Some(context) => schedule.insert_context(context, budget)?.listing(budget)?,
            None => schedule.listing(budget)?,
        };
        let name = |depth: usize| {
            self.iterators.get(depth).cloned().unwrap_or_else(|| format!("c{depth}"))
        };
        listing.to_ast(&schedule.marks, &name)
    }

    /// The same for a relation, as [`Schedule::from_map`] takes it.
    pub fn node_from_schedule_map(
        &self,
        times: &UnionMap,
        budget: &Budget,
    ) -> Result<Vec<AstNode>> {
        self.node_from_schedule(&Schedule::from_map(times, budget)?, budget)
    }
}

impl Schedule {
    pub(crate) fn listing(&self, budget: &Budget) -> Result<Listing> {
        let mut parts = self.parts.clone();
        for part in &mut parts {
            if !part.points.intersect_params(&self.context, budget)?.is_bounded(budget)? {
                return Err(invalid(format!(
                    "{} has unboundedly many instances or times",
                    part.name()
                )));
            }
            part.points = part.points.detect_equalities(budget)?.coalesce(budget)?;
        }
        Listing::generate(self.context.clone(), parts, self.tree.clone(), budget)
    }
}
