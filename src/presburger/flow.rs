//! Dataflow analysis: which access last touched an element before each sink.

use super::{Budget, Result, UnionMap};

/// Where the values that sinks see come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Flow {
    /// `{ Source[] -> Sink[] }`, where the sink certainly sees that source's value.
    pub must: UnionMap,
    /// `{ Source[] -> Sink[] }`, where it may. Includes [`must`](Self::must).
    pub may: UnionMap,
    /// `{ Sink[] -> Element[] }`, where no source of either kind comes earlier.
    pub must_no_source: UnionMap,
    /// `{ Sink[] -> Element[] }`, where no must-source comes earlier. Includes
    /// [`must_no_source`](Self::must_no_source).
    pub may_no_source: UnionMap,
}

/// For each sink access, finds the last must-source that touches the same element strictly
/// earlier, and the may-sources between the two. This is isl's `compute_flow`.
///
/// Accesses are `{ Instance[] -> Element[] }`. The schedule is `{ Instance[] -> Time[] }`, with one
/// tuple for all times.
///
/// ```
/// use polylift::presburger::{Budget, UnionMap, dataflow};
///
/// let budget = &Budget::default();
/// let access: UnionMap = "{ S[i] -> A[i mod 2] : 0 <= i < 9 }".parse()?;
/// let flow = dataflow(&access, &access, &"{ }".parse()?, &"{ S[i] -> [i] }".parse()?, budget)?;
/// assert!(flow.must.is_equal(&"{ S[i] -> S[i + 2] : 0 <= i < 7 }".parse()?, budget)?);
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
pub fn dataflow(
    sinks: &UnionMap,
    must_sources: &UnionMap,
    may_sources: &UnionMap,
    schedule: &UnionMap,
    budget: &Budget,
) -> Result<Flow> {
    // An access is `[Sink[] -> Element[]]`: one instance may read several elements.
    let (instance, element) = (sinks.domain_map(), sinks.range_map());
    let access_time = instance.apply_range(schedule, budget)?;
    // `{ Access -> Source[] }`
    let earlier = |sources: &UnionMap| {
        let source_time = schedule.intersect_domain(&sources.domain(budget)?, budget)?;
        let same_element = element.apply_range(&sources.reverse(), budget)?;
        same_element.intersect(&source_time.lex_lt(&access_time, budget)?.reverse(), budget)
    };
    let (earlier_must, earlier_may) = (earlier(must_sources)?, earlier(may_sources)?);

    let last_time = earlier_must.apply_range(schedule, budget)?.lexmax(budget)?;
    let last = last_time
        .apply_range(&schedule.reverse(), budget)?
        .intersect(&earlier_must, budget)?;
    let may_time = schedule.intersect_domain(&earlier_may.range(budget)?, budget)?;
    let overwritten = may_time.lex_lt(&last_time, budget)?.reverse();
    let possible = earlier_may.subtract(&overwritten, budget)?;
    let certain =
        last.subtract_domain(&possible.subtract(&last, budget)?.domain(budget)?, budget)?;

    let dependences = |of_access: &UnionMap| {
        of_access
            .apply_domain(&instance, budget)?
            .reverse()
            .coalesce(budget)
    };
    let may_no_source = sinks
        .subtract(&last_time.domain(budget)?.unwrap(), budget)?
        .coalesce(budget)?;
    Ok(Flow {
        must: dependences(&certain)?,
        may: dependences(&last.union(&possible))?,
        must_no_source: may_no_source
            .subtract(&earlier_may.domain(budget)?.unwrap(), budget)?
            .coalesce(budget)?,
        may_no_source,
    })
}
