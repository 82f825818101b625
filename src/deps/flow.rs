//! Exact dependences: each joins two accesses to an element with no certain write between them.

use std::fmt;

use crate::presburger::{Aff, Budget, Constraint, Map, Result, Space, Tuple, UnionMap, dataflow};
use crate::scop::{AccessKind, MemoryAccess, MemoryId, Scop, Statement};

/// How values move through a region under its statements' schedules and latest accesses.
#[derive(Clone, Debug)]
pub(crate) struct Dataflow {
    /// `{ Writer[] -> Reader[] }`: the writes whose value a read may see.
    pub raw: UnionMap,
    /// `{ Reader[] -> Writer[] }`: the writes by which a later instance may first replace a value read.
    pub war: UnionMap,
    /// `{ Writer[] -> Writer[] }`: the writes whose value a write may replace.
    pub waw: UnionMap,
    /// `{ Reader[] -> Element[] }`: the reads that may see what was there before the region.
    pub live_in: UnionMap,
    /// `{ Writer[] -> Element[] }`: the writes whose value may be there after the region.
    pub last_writes: UnionMap,
}

impl Dataflow {
    pub fn of(scop: &Scop, budget: &Budget) -> Result<Dataflow> {
        let reads = accesses(scop, AccessKind::Read, budget)?;
        let must = accesses(scop, AccessKind::MustWrite, budget)?;
        let may = accesses(scop, AccessKind::MayWrite, budget)?;
        let writes = must.union(&may);
        // With time reversed, the last write before an access is the first one after it.
        let (forwards, backwards) = (schedule(scop, 1)?, schedule(scop, -1)?);
        let read_sources = dataflow(&reads, &must, &may, &forwards, budget)?;
        let read_killers = dataflow(&reads, &must, &may, &backwards, budget)?;
        let write_killers = dataflow(&writes, &must, &may, &backwards, budget)?;
        Ok(Dataflow {
            raw: read_sources.may.coalesce(budget)?,
            war: read_killers.may.reverse().coalesce(budget)?,
            waw: write_killers.may.reverse().coalesce(budget)?,
            live_in: read_sources.may_no_source.coalesce(budget)?,
            last_writes: write_killers.may_no_source.coalesce(budget)?,
        })
    }
}

/// `{ Statement[] -> Element[] }`
fn accesses(scop: &Scop, kind: AccessKind, budget: &Budget) -> Result<UnionMap> {
    let mut all = UnionMap::empty(scop.params.clone());
    for statement in &scop.statements {
        for access in statement.accesses.iter().filter(|a| a.kind == kind) {
            all = all.union(&access.latest_relation(scop, statement, budget)?.into());
        }
    }
    Ok(all)
}

/// `{ Statement[] -> Time[] }`, with time multiplied by `direction`.
fn schedule(scop: &Scop, direction: i64) -> Result<UnionMap> {
    let maps = scop.statements.iter().map(|statement| {
        let time: Vec<_> = statement.schedule.iter().map(|t| t * direction).collect();
        let (from, to) = (statement.domain.tuple(), Tuple::anonymous(time.len()));
        Map::from_affs(Space::map(scop.params.clone(), from.clone(), to), &time)
    });
    maps.collect()
}

/// The most leading rows of time within which each value of `array` lives: whatever `statements`
/// read of it, one of them has written since those rows last changed. `None` if a read may see
/// older contents, or if a subscript is unknown.
pub(crate) fn lifetime(
    scop: &Scop,
    array: MemoryId,
    statements: &[usize],
    budget: &Budget,
) -> Result<Option<usize>> {
    let statements = statements.iter().map(|&s| &scop.statements[s]);
    let uses = statements.flat_map(|s| s.accesses.iter().map(move |access| (s, access)));
    let uses: Vec<_> = uses.filter(|(_, access)| access.array == array).collect();
    if uses.iter().any(|(_, access)| access.index.is_none()) {
        return Ok(None);
    }
    let mut rows = uses.first().map_or(0, |(s, _)| s.schedule.len());
    for (k, &(reader, read)) in uses.iter().enumerate() {
        let repeats = |&(s, earlier): &(&Statement, &MemoryAccess)| {
            std::ptr::eq(s, reader) && !earlier.is_write() && earlier.index == read.index
        };
        if read.is_write() || uses[..k].iter().any(repeats) {
            continue;
        }
        let mut covers = Vec::new();
        for &(writer, write) in uses.iter().filter(|u| u.1.kind == AccessKind::MustWrite) {
            covers.extend(earlier_writes((reader, read), (writer, write))?);
        }
        covers.sort_by_key(|cover| std::cmp::Reverse(cover.0));
        let (mut uncovered, mut is_covered) =
            (reader.domain.constrain(&in_bounds(scop, read))?, false);
        for (row, pairs) in covers {
            uncovered = uncovered.subtract(&pairs.domain(budget)?, budget)?;
            is_covered = uncovered.intersect_params(&scop.context, budget)?.is_empty(budget)?;
            if is_covered {
                rows = rows.min(row);
                break;
            }
        }
        if !is_covered {
            return Ok(None);
        }
    }
    Ok(Some(rows))
}

/// What holds whenever a guarded access to an array that the region writes really happens.
pub(super) fn in_bounds(scop: &Scop, access: &MemoryAccess) -> Vec<Constraint> {
    let mut accesses = scop.statements.iter().flat_map(|s| &s.accesses);
    if !access.guarded || !accesses.any(|a| a.is_write() && a.array == access.array) {
        return Vec::new();
    }
    let subscripts = access.index.iter().flatten().zip(&scop.array(access.array).extents);
    let bounded =
        subscripts.filter_map(|(subscript, extent)| Some((subscript.clone(), extent.clone()?)));
    let bounds = bounded
        .flat_map(|(at, extent)| [Constraint::NonNegative(at.clone()), Constraint::lt(at, extent)]);
    bounds.collect()
}

/// For each row of time, `{ Reader[] -> Writer[] }` where the writer touches the element read, and
/// is earlier in that row but level in those before it.
pub(crate) fn earlier_writes(
    (reader, read): (&Statement, &MemoryAccess),
    (writer, write): (&Statement, &MemoryAccess),
) -> Result<Vec<(usize, Map)>> {
    let theirs: Vec<Aff> = (0..writer.depth()).map(|d| Aff::dim(reader.depth() + d)).collect();
    let subscripts = read.index.iter().flatten().zip(write.index.iter().flatten());
    let same: Vec<_> =
        subscripts.map(|(r, w)| Constraint::eq(r.clone(), w.compose(&theirs))).collect();
    let mut level = Map::from_domain_and_range(&reader.domain, &writer.domain).constrain(&same)?;
    let mut earlier = Vec::new();
    for (row, (now, then)) in reader.schedule.iter().zip(&writer.schedule).enumerate() {
        let distance = now - then.compose(&theirs);
        if distance == Aff::default() {
            continue;
        }
        let pairs = level.constrain(&[Constraint::NonNegative(&distance - 1)])?;
        earlier.extend((!pairs.is_obviously_empty()).then_some((row, pairs)));
        level = level.constrain(&[Constraint::Zero(distance)])?;
        if level.is_obviously_empty() {
            break;
        }
    }
    Ok(earlier)
}

impl fmt::Display for Dataflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, relation) in [
            ("read after write", &self.raw),
            ("write after read", &self.war),
            ("write after write", &self.waw),
            ("live-in reads", &self.live_in),
            ("last writes", &self.last_writes),
        ] {
            writeln!(f, "{title}:")?;
            for map in relation.maps().filter(|map| !map.is_obviously_empty()) {
                writeln!(f, "  {map}")?;
            }
        }
        Ok(())
    }
}
