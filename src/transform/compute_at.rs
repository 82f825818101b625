//! Computes a producer inside a loop of its consumer, as much of it as each iteration needs.

use super::copies::with_leading_dims;
use super::nest::{Level, Nest, Site};
use crate::presburger::{Aff, Budget, Constraint, Extremum, Map, Result, Set, Space, Tuple};
use crate::scop::{Array, LoopId, MemoryAccess, MemoryId, Scop, SourceLoop};

/// Rounds after which what a producer needs of itself must have stopped growing.
const MAX_ROUNDS: usize = 12;

/// Moves the nest of statement `producer` into the loop at `site`. The inner error is the user's.
pub(super) fn compute_at(
    scop: &mut Scop,
    nest: &mut Nest,
    producer: usize,
    site: Site,
    budget: &Budget,
) -> Result<std::result::Result<(), &'static str>> {
    let shared = nest.shared_depth(producer, site.0);
    if shared > site.1 {
        return Ok(Err("the producer is inside that loop already"));
    }
    let consumers = nest.inside(site);
    let producers = producers(scop, nest, producer, site.0);
    let demand = Demand { scop, nest, producers: &producers, depth: site.1 + 1, shared, budget };
    let Some(needed) = demand.instances(&consumers)? else {
        return Ok(Err("the producer is a recurrence: each value needs all those before it"));
    };
    if needed.iter().all(Map::is_obviously_empty) {
        return Ok(Err("nothing in that loop reads what the producer writes"));
    }
    relocate(scop, nest, producers.iter().copied().zip(needed), site, shared)?;
    let inside = nest.inside(site);
    for array in (0..scop.arrays.len() as u32).map(MemoryId) {
        let writes = |&p: &usize| writes_to(scop, p, array).next().is_some();
        if producers.iter().any(writes) && super::is_temporary_of(scop, array, &inside) {
            shrink(scop, nest, array, site, budget)?;
        }
    }
    Ok(Ok(()))
}

fn writes_to(scop: &Scop, s: usize, array: MemoryId) -> impl Iterator<Item = &MemoryAccess> {
    let accesses = scop.statements[s].accesses.iter();
    accesses.filter(move |access| access.is_write() && access.array == array)
}

/// The nest of `producer`, with the earlier nests that write the same arrays, as an initialisation does.
fn producers(scop: &Scop, nest: &Nest, producer: usize, consumer: usize) -> Vec<usize> {
    let shared = nest.shared_depth(producer, consumer);
    let own = nest.inside((producer, shared));
    let accesses = own.iter().flat_map(|&s| &scop.statements[s].accesses);
    let arrays = accesses.filter(|a| a.is_write() && !scop.array(a.array).extents.is_empty());
    let arrays: Vec<MemoryId> = arrays.map(|access| access.array).collect();
    let helps = |&s: &usize| {
        nest.shared_depth(s, consumer) == shared
            && nest.places[s].positions < nest.places[consumer].positions
            && arrays.iter().any(|&array| writes_to(scop, s, array).next().is_some())
    };
    let others = (0..scop.statements.len()).filter(helps);
    let mut all: Vec<usize> =
        others.flat_map(|s| nest.inside((s, shared))).chain(own.clone()).collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// Finds the producers' instances that each iteration of a loop needs.
struct Demand<'a> {
    scop: &'a Scop,
    nest: &'a Nest,
    producers: &'a [usize],
    /// The number of counters that name an iteration.
    depth: usize,
    /// The number of loops around the producers and the consumers alike.
    shared: usize,
    budget: &'a Budget,
}

impl Demand<'_> {
    /// `{ Iteration[] -> Producer[] }` for each producer, unless that keeps growing.
    fn instances(&self, consumers: &[usize]) -> Result<Option<Vec<Map>>> {
        let budget = self.budget;
        let none = self.producers.iter().map(|&p| {
            let (from, to) = (Tuple::anonymous(self.depth), self.scop.statements[p].domain.tuple());
            Map::empty(Space::map(self.scop.params.clone(), from, to.clone()))
        });
        let mut needed: Vec<Map> = none.collect();
        let mut fresh = Vec::new();
        for &c in consumers {
            fresh.push((c, counters(self.scop, self.nest, c, self.depth, budget)?.reverse()));
        }
        for _ in 0..MAX_ROUNDS + self.producers.len() {
            let readers = std::mem::take(&mut fresh);
            for (&p, known) in self.producers.iter().zip(&mut needed) {
                let mut all = known.clone();
                for (reader, instances) in &readers {
                    for feeds in self.feeding(*reader, p)? {
                        all = all.union(&instances.apply_range(&feeds, budget)?)?;
                    }
                }
                if !all.is_subset(known, budget)? {
                    *known = all.coalesce(budget)?;
                    fresh.push((p, known.clone()));
                }
            }
            if fresh.is_empty() {
                return Ok(Some(needed));
            }
        }
        Ok(None)
    }

    /// `{ Reader[] -> Writer[] }` for each read: all the writes to the element that it reads.
    fn feeding(&self, reader: usize, writer: usize) -> Result<Vec<Map>> {
        let (scop, budget) = (self.scop, self.budget);
        let mut relations = Vec::new();
        for read in scop.statements[reader].accesses.iter().filter(|a| !a.is_write()) {
            for write in writes_to(scop, writer, read.array) {
                // A scalar is taken to be private to the loops around the reader and its writers.
                let mut together = self.shared;
                if scop.array(read.array).extents.is_empty() {
                    let writers = self.producers.iter().copied();
                    let writers =
                        writers.filter(|&p| writes_to(scop, p, read.array).next().is_some());
                    let depths = writers.map(|p| self.nest.shared_depth(reader, p));
                    together = depths.filter(|&d| d > self.shared).min().unwrap_or(self.shared);
                    if self.nest.shared_depth(reader, writer) < together {
                        continue;
                    }
                }
                let read = read.latest_relation(scop, &scop.statements[reader], budget)?;
                let written = write.latest_relation(scop, &scop.statements[writer], budget)?;
                let [from, to] =
                    [reader, writer].map(|s| counters(scop, self.nest, s, together, budget));
                let same_iteration = from?.apply_range(&to?.reverse(), budget)?;
                let same_element = read.apply_range(&written.reverse(), budget)?;
                relations.push(same_element.intersect(&same_iteration, budget)?);
            }
        }
        Ok(relations)
    }
}

fn counter_values(nest: &Nest, s: usize, depth: usize) -> Vec<Aff> {
    let levels = nest.places[s].levels[..depth].iter();
    levels.map(|level| level.value.clone()).collect()
}

/// `{ Statement[] -> Counters[] }` for the `depth` outermost loops.
fn counters(scop: &Scop, nest: &Nest, s: usize, depth: usize, budget: &Budget) -> Result<Map> {
    let domain = &scop.statements[s].domain;
    let space = Space::map(scop.params.clone(), domain.tuple().clone(), Tuple::anonymous(depth));
    Map::from_affs(space, &counter_values(nest, s, depth))?.intersect_domain(domain, budget)
}

/// Gives each producer a dimension for each counter down to `site`, and puts it first in that loop.
fn relocate(
    scop: &mut Scop,
    nest: &mut Nest,
    needed: impl Iterator<Item = (usize, Map)>,
    site: Site,
    shared: usize,
) -> Result<()> {
    let (depth, consumer) = (site.1 + 1, nest.places[site.0].clone());
    for s in nest.inside(site) {
        nest.places[s].positions[depth] += scop.statements.len();
    }
    let mut loops = Vec::new();
    for level in &consumer.levels[..depth] {
        loops.push(LoopId(scop.loops.len() as u32));
        let (name, span) = (level.name.clone(), level.span);
        scop.loops.push(SourceLoop { name, span });
    }
    for (p, instances) in needed {
        let statement = &scop.statements[p];
        let tuple = Tuple::named(&format!("S{p}"), depth + statement.depth());
        let own: Vec<Aff> = (depth..tuple.len()).map(Aff::dim).collect();
        scop.statements[p] =
            with_leading_dims(statement, &loops, instances.wrap().with_tuple(tuple)?);
        let outer = consumer.levels[..depth]
            .iter()
            .enumerate()
            .map(|(d, level)| Level { value: Aff::dim(d), ..level.clone() });
        let place = &mut nest.places[p];
        for level in &mut place.levels {
            level.value = level.value.compose(&own);
        }
        place.levels.splice(..shared, outer);
        place.positions.splice(..shared, consumer.positions[..depth].iter().copied());
    }
    nest.renumber();
    Ok(())
}

/// Replaces `array` by a buffer for what one iteration of the loop at `site` touches.
fn shrink(
    scop: &mut Scop,
    nest: &Nest,
    array: MemoryId,
    site: Site,
    budget: &Budget,
) -> Result<()> {
    let (depth, inside, old) = (site.1 + 1, nest.inside(site), scop.array(array).clone());
    let mut footprints = Vec::new();
    for &s in &inside {
        let statement = &scop.statements[s];
        for write in writes_to(scop, s, array) {
            let iterations = counters(scop, nest, s, depth, budget)?.reverse();
            let written = write.latest_relation(scop, statement, budget)?;
            footprints.push(iterations.apply_range(&written, budget)?.wrap());
        }
    }
    let Some(first) = footprints.pop() else {
        return Ok(());
    };
    let footprint = footprints.iter().try_fold(first, |all, more| all.union(more))?;
    let (mut corners, mut extents) = (Vec::new(), Vec::new());
    for (d, extent) in old.extents.iter().enumerate() {
        let (corner, extent) = match (window(&footprint, depth, d, budget)?, extent) {
            (Some((corner, size)), _) => (corner, Aff::constant(size)),
            (None, Some(extent)) => (Aff::default(), extent.clone()),
            (None, None) => return Ok(()),
        };
        corners.push(corner);
        extents.push(extent);
    }
    scop.arrays[array.index()] = Array::temporary(old.name, old.element, extents);
    for s in inside {
        let counters = counter_values(nest, s, depth);
        let accesses = scop.statements[s].accesses.iter_mut().filter(|a| a.array == array);
        for index in accesses.filter_map(|access| access.index.as_mut()) {
            for (subscript, corner) in index.iter_mut().zip(&corners) {
                *subscript = &*subscript - corner.compose(&counters);
            }
        }
    }
    Ok(())
}

/// The least value, over the `depth` counters, and the constant number of values of subscript `d`
/// in `footprint`, which is `{ [Counters[] -> Element[]] }`.
fn window(footprint: &Set, depth: usize, d: usize, budget: &Budget) -> Result<Option<(Aff, i64)>> {
    let after = footprint.n_dims() - depth - d - 1;
    let line =
        footprint.project_out(depth + d + 1, after, budget)?.project_out(depth, d, budget)?;
    let subscript = Aff::dim(depth);
    let mut best: Option<(Aff, i64)> = None;
    for constraint in line.remove_divs(budget)?.constraints(budget)?.concat() {
        let mut offset = constraint.aff().clone();
        if matches!(constraint, Constraint::Zero(_)) && offset.dim_coefficient(depth).is_negative()
        {
            offset = -offset;
        }
        if offset.dim_coefficient(depth).is_one()
            && let Extremum::Value(least) = line.minimum(&offset, budget)?
            && let Extremum::Value(greatest) = line.maximum(&offset, budget)?
        {
            let (least, size) = (least.to_i64()?, (greatest - &least).to_i64()? + 1);
            if best.as_ref().is_none_or(|best| size < best.1) {
                best = Some((&subscript - offset + least, size));
            }
        }
    }
    Ok(best)
}
