//! Exact dependences: each joins two accesses to an element with no certain write between them
//! (Feautrier, "Dataflow analysis of array and scalar references").

use std::fmt;

use crate::presburger::{
    Aff, Budget, Constraint, Map, Result, Space, Tuple, UnionMap, dataflow, dataflow_with_kills,
};
use crate::scop::{AccessKind, MemoryAccess, Scop};

/// What the instances of some statements touch, each as `{ Statement[] -> Element[] }`.
///
/// An instance reads before it writes, and may touch any number of elements. A scalar is an array
/// without subscripts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Accesses {
    /// The elements that an instance may read.
    pub reads: UnionMap,
    /// Those that it certainly writes.
    pub must_writes: UnionMap,
    /// Those that it may write, or may leave as they are.
    pub may_writes: UnionMap,
    /// Those whose values nothing needs from that instance on, as at the end of a local array's life.
    pub kills: UnionMap,
}

/// How values move between instances under a schedule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dependences {
    /// `{ Writer[] -> Reader[] }`: the writes whose value a read may see.
    pub raw: UnionMap,
    /// `{ Reader[] -> Writer[] }`: the writes by which a later instance may first replace a value read.
    pub war: UnionMap,
    /// `{ Writer[] -> Writer[] }`: the writes whose value a write may replace.
    pub waw: UnionMap,
    /// `{ Reader[] -> Element[] }`: the reads that may see what was there at the start.
    pub live_in: UnionMap,
    /// `{ Writer[] -> Element[] }`: the writes whose value may be there at the end.
    pub live_out: UnionMap,
}

impl Accesses {
    /// These reads and certain writes, and nothing else.
    pub fn new(reads: UnionMap, must_writes: UnionMap) -> Accesses {
        let none = UnionMap::empty(reads.parameters().clone());
        Accesses { reads, must_writes, may_writes: none.clone(), kills: none }
    }

    /// The same with these writes that may not happen.
    #[must_use]
    pub fn with_may_writes(self, may_writes: UnionMap) -> Accesses {
        Accesses { may_writes, ..self }
    }

    /// The same with these kills.
    #[must_use]
    pub fn with_kills(self, kills: UnionMap) -> Accesses {
        Accesses { kills, ..self }
    }

    /// The latest accesses of a region.
    pub(crate) fn of(scop: &Scop, budget: &Budget) -> Result<Accesses> {
        let [reads, must, may] = [AccessKind::Read, AccessKind::MustWrite, AccessKind::MayWrite]
            .map(|kind| accesses(scop, kind, budget));
        Ok(Accesses::new(reads?, must?).with_may_writes(may?))
    }

    pub(crate) fn sources(&self) -> [&UnionMap; 3] {
        [&self.must_writes, &self.may_writes, &self.kills]
    }
}

impl Dependences {
    /// All three kinds. A schedule that keeps their order keeps the result.
    pub fn all(&self) -> UnionMap {
        self.raw.union(&self.war).union(&self.waw)
    }

    /// Those of a region, under its statements' schedules and latest accesses.
    pub(crate) fn of(scop: &Scop, budget: &Budget) -> Result<Dependences> {
        Dependences::under(&Accesses::of(scop, budget)?, &schedule(scop)?, budget)
    }

    /// `forwards` is a function `{ Statement[] -> Time[] }`.
    pub(crate) fn under(
        accesses: &Accesses,
        forwards: &UnionMap,
        budget: &Budget,
    ) -> Result<Dependences> {
        let Accesses { reads, must_writes: must, may_writes: may, kills } = accesses;
        let writes = must.union(may);
        // With time reversed, the last write before an access is the first one after it.
        let reversed = |times: &Map| {
            let negated: Vec<Aff> = (0..times.n_out()).map(|row| -Aff::dim(row)).collect();
            times.preimage_range(times.range_tuple().clone(), &negated)
        };
        let backwards = forwards.maps().map(reversed).collect::<Result<UnionMap>>()?;
        let read_sources = dataflow_with_kills(reads, accesses.sources(), forwards, budget)?;
        // A dead value must not replace a live one either, so no kill ends these two kinds.
        let next_of_read = dataflow(reads, must, may, &backwards, budget)?;
        let next_of_write = dataflow(&writes, must, may, &backwards, budget)?;
        let live_out = match kills.is_obviously_empty() {
            true => next_of_write.may_no_source,
            false => {
                dataflow_with_kills(&writes, accesses.sources(), &backwards, budget)?.may_no_source
            }
        };
        Ok(Dependences {
            raw: read_sources.may.coalesce(budget)?,
            war: next_of_read.may.reverse().coalesce(budget)?,
            waw: next_of_write.may.reverse().coalesce(budget)?,
            live_in: read_sources.may_no_source.coalesce(budget)?,
            live_out: live_out.coalesce(budget)?,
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

/// `{ Statement[] -> Time[] }`
fn schedule(scop: &Scop) -> Result<UnionMap> {
    let maps = scop.statements.iter().map(|statement| {
        let (from, to) = (statement.domain.tuple(), Tuple::anonymous(statement.schedule.len()));
        Map::from_affs(Space::map(scop.params.clone(), from.clone(), to), &statement.schedule)
    });
    maps.collect()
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

impl fmt::Display for Dependences {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, relation) in [
            ("read after write", &self.raw),
            ("write after read", &self.war),
            ("write after write", &self.waw),
            ("live-in reads", &self.live_in),
            ("last writes", &self.live_out),
        ] {
            writeln!(f, "{title}:")?;
            for map in relation.maps().filter(|map| !map.is_obviously_empty()) {
                writeln!(f, "  {map}")?;
            }
        }
        Ok(())
    }
}
