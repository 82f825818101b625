//! Which write each read of one program sees.

use super::pairs::{distances, forward, forward_by_row, may_meet, negated, same_element};
use super::program::{Program, Reference};
use crate::presburger::{Aff, Budget, Map, Result, Set, Space, Tuple};
use crate::scop::MemoryId;

/// A read by a statement, or by the code after the region.
pub(super) struct Reader {
    pub reference: Reference,
    time: Vec<Aff>,
    pub is_final: bool,
}

impl Reader {
    pub fn of(program: &Program, reference: &Reference) -> Reader {
        Reader { reference: reference.clone(), time: program.time(reference), is_final: false }
    }

    pub fn after(program: &Program, array: MemoryId, elements: &Set) -> Result<Reader> {
        let reference = Reference {
            statement: 0,
            access: 0,
            writes: false,
            array,
            touches: elements.with_tuple(Tuple::named("After", elements.n_dims()))?,
            element: (0..elements.n_dims()).map(Aff::dim).collect(),
            exact: true,
        };
        let time = vec![Aff::default(); 1 + program.times.first().map_or(0, Vec::len)];
        Ok(Reader { reference, time, is_final: true })
    }

    /// Its time with a row in front that puts the code after the region last.
    fn stamp(&self) -> Vec<Aff> {
        stamped(self.is_final, self.time.clone())
    }
}

fn stamped(is_final: bool, mut time: Vec<Aff>) -> Vec<Aff> {
    time.insert(0, Aff::constant(i64::from(is_final)));
    time
}

/// Writes, each with `{ Read[] -> Write[] }` for reads before which it is the last one.
type Sources<'a> = Vec<(&'a Reference, Map)>;

/// The last writes before each read, and `{ Read[] -> Element[] }` where there is none.
///
/// A write is the later, the more leading rows its time shares with the read's. So the rows are
/// tried from the last to the first, each for the reads that have no source yet.
pub(super) fn last_writes<'a>(
    program: &Program,
    reader: &Reader,
    writes: &[&'a Reference],
) -> Result<(Sources<'a>, Map)> {
    let (read, budget, read_time) = (&reader.reference, program.budget, reader.stamp());
    let mut by_row = vec![Vec::new(); read_time.len()];
    for &write in writes.iter().filter(|write| may_meet(read, write)) {
        let (pairs, time) = (same_element(read, write)?, stamped(false, program.time(write)));
        let earlier = negated(&distances(&read_time, &time, &pairs));
        for (row, candidates) in forward_by_row(&pairs, &earlier, budget)? {
            by_row[row].push((write, time[row..].to_vec(), candidates));
        }
    }
    let (mut open, mut sources) = (read.touches.clone(), Sources::new());
    for row in by_row.into_iter().rev().filter(|row| !row.is_empty()) {
        if open.is_empty(budget)? {
            break;
        }
        let mut rivals = Vec::new();
        for (write, time, candidates) in row {
            let candidates = candidates.intersect_domain(&open, budget)?;
            if !candidates.is_empty(budget)? {
                let latest = latest(&candidates, &time, budget)?;
                rivals.push((write, time, latest.domain(budget)?.coalesce(budget)?, latest));
            }
        }
        for (write, time, reads, latest) in &rivals {
            let mut last = latest.clone();
            for (other_write, other_time, other_reads, other) in
                rivals.iter().filter(|rival| !std::ptr::eq(rival.0, *write))
            {
                if reads.intersect(other_reads, budget)?.is_empty(budget)? {
                    continue;
                }
                let pairs = Map::from_domain_and_range(&write.touches, &other_write.touches);
                for later in forward(&pairs, &distances(time, other_time, &pairs), budget)? {
                    let beaten =
                        other.apply_range(&later.reverse(), budget)?.intersect(latest, budget)?;
                    last = last.subtract_domain(&beaten.domain(budget)?, budget)?;
                }
            }
            open = open.subtract(reads, budget)?;
            sources.push((*write, last));
        }
        open = open.coalesce(budget)?;
    }
    Ok((sources, program.relation(read)?.intersect_domain(&open, budget)?))
}

/// Of the `candidates` for each read, `{ Read[] -> Write[] }`, the one with the greatest `time`.
fn latest(candidates: &Map, time: &[Aff], budget: &Budget) -> Result<Map> {
    if candidates.is_single_valued(budget)? {
        return Ok(candidates.clone());
    }
    let varying = time.iter().filter(|row| row.as_constant().is_none()).cloned();
    let mut key: Vec<Aff> = varying.collect();
    let rows = key.len();
    key.extend((0..candidates.n_out()).map(Aff::dim));
    let (writes, keys) = (candidates.range_tuple().clone(), Tuple::anonymous(key.len()));
    let keyed =
        Map::from_affs(Space::map(candidates.parameters().clone(), writes.clone(), keys), &key)?;
    let last = candidates.apply_range(&keyed, budget)?.lexmax(budget)?;
    last.project_out_outputs(0, rows, budget)?
        .with_tuples(candidates.domain_tuple().clone(), writes)
}

/// `{ Read[] -> Term[] }`: the terms that enter the element between its last write and the read.
pub(super) fn terms_since(
    program: &Program,
    reader: &Reader,
    term: &Reference,
    sources: &Sources,
    unwritten: &Map,
) -> Result<Map> {
    let budget = program.budget;
    let term_time = stamped(false, program.time(term));
    let in_order = |(a, time_a): (&Reference, &[Aff]), (b, time_b): (&Reference, &[Aff])| {
        let pairs = same_element(a, b)?;
        let parts = forward(&pairs, &distances(time_a, time_b, &pairs), budget)?;
        let none = Map::empty(pairs.space().clone());
        parts.iter().try_fold(none, |all, part| all.union(part))
    };
    let earlier = in_order((term, &term_time), (&reader.reference, &reader.stamp()))?.reverse();
    let mut entered = earlier.intersect_domain(&unwritten.domain(budget)?, budget)?;
    for (write, source) in sources {
        let later = in_order((write, &stamped(false, program.time(write))), (term, &term_time))?;
        let between = source.apply_range(&later, budget)?.intersect(&earlier, budget)?;
        entered = entered.union(&between)?;
    }
    entered.coalesce(budget)
}
