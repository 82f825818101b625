//! A model's statements and accesses, as its user sees them.

use super::nest::copies_of;
use super::{Error, Model};
use crate::ir::{BinaryOp, Span};
use crate::presburger::{Aff, Budget, Constraint, Extremum, Map, Set, Space, Tuple, UnionMap};
use crate::scop::{self, Array, MemoryAccess};

/// One assignment of the source, with all its instances.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub(super) model: &'a Model,
    pub(super) number: usize,
}

/// One read or write of a statement.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    statement: Statement<'a>,
    number: usize,
}

/// What an access does to its element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AccessKind {
    /// It reads.
    Read,
    /// Each instance writes.
    MustWrite,
    /// Whether or where it writes depends on data.
    MayWrite,
}

/// How many elements an access moves on from one iteration of its innermost loop to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stride {
    /// It stays at one element.
    Zero,
    /// It goes to the next element.
    One,
    /// It moves by another constant.
    Constant(i64),
    /// The distance varies, or depends on parameters or on data.
    Other,
}

/// The `op` of a statement `x = x op e`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReductionOperator {
    /// `+` or `-`.
    Add,
    /// `*`
    Multiply,
    /// The lesser of the two.
    Min,
    /// The greater of the two.
    Max,
    /// `&`
    And,
    /// `|`
    Or,
    /// `^`
    Xor,
}

impl<'a> Statement<'a> {
    fn source(self) -> &'a scop::Statement {
        &self.model.original.statements[self.number]
    }

    fn copies(self) -> impl Iterator<Item = &'a scop::Statement> {
        let scop = &self.model.scop;
        copies_of(scop, self.number).map(|s| &scop.statements[s])
    }

    /// The one copy, if it has the source's instances and dimensions.
    #[cfg(feature = "formats")]
    fn whole(self, budget: &Budget) -> Result<Option<&'a scop::Statement>, Error> {
        let mut copies = self.copies();
        match (copies.next(), copies.next()) {
            (Some(only), None) if only.depth() == self.source().depth() => {
                let domain = only.domain.with_tuple(self.domain().tuple().clone())?;
                Ok(domain.is_equal(self.domain(), budget)?.then_some(only))
            }
            _ => Ok(None),
        }
    }

    /// Its position in source order, by which a [`Transformation`](super::Transformation) names it.
    pub fn number(self) -> usize {
        self.number
    }

    /// `S0`, `S1`, ... in source order.
    pub fn name(self) -> String {
        format!("S{}", self.number)
    }

    /// Its place in the source.
    pub fn span(self) -> Span {
        self.source().span
    }

    /// `{ Statement[] }`: its instances, with a dimension for each loop around it in the source.
    pub fn domain(self) -> &'a Set {
        &self.source().domain
    }

    /// The names of the loops that are around it now, outermost first.
    pub fn loops(self) -> Vec<&'a str> {
        let first = copies_of(&self.model.scop, self.number).next();
        let levels = first.iter().flat_map(|&s| &self.model.nest.places[s].levels);
        levels.map(|level| level.name.as_str()).collect()
    }

    /// `{ Statement[] -> Time[] }`: when its instances run now. An instance may have several times.
    pub fn schedule(self) -> Result<Map, Error> {
        let budget = &self.model.budget();
        let rows = self.model.scop.statements.first().map_or(0, |s| s.schedule.len());
        let mut all = Map::empty(self.space(self.domain().tuple(), Tuple::anonymous(rows)));
        for copy in self.copies() {
            let times = self.function(copy, Tuple::anonymous(rows), &copy.schedule)?;
            all =
                all.union(&self.instances(copy, budget)?.reverse().apply_range(&times, budget)?)?;
        }
        Ok(all.coalesce(budget)?)
    }

    /// The schedule without what the domain says already.
    #[cfg(feature = "formats")]
    pub(crate) fn written_schedule(self) -> Result<Map, Error> {
        let budget = &self.model.budget();
        match self.whole(budget)? {
            Some(copy) => {
                self.function(self.source(), Tuple::anonymous(copy.schedule.len()), &copy.schedule)
            }
            None => Ok(self.schedule()?.gist_domain(self.domain(), budget)?),
        }
    }

    /// Its reads from left to right, then its write.
    pub fn accesses(self) -> impl Iterator<Item = Access<'a>> {
        (0..self.source().accesses.len()).map(move |number| Access { statement: self, number })
    }

    fn space(self, from: &Tuple, to: Tuple) -> Space {
        Space::map(self.model.scop.params.clone(), from.clone(), to)
    }

    fn function(self, of: &scop::Statement, to: Tuple, f: &[Aff]) -> Result<Map, Error> {
        Ok(Map::from_affs(self.space(of.domain.tuple(), to), f)?)
    }

    /// `{ Copy[] -> Statement[] }`
    fn instances(self, copy: &scop::Statement, budget: &Budget) -> Result<Map, Error> {
        let dims = copy.origin.as_ref().map_or(&[][..], |origin| &origin.dims);
        let instances = self.function(copy, self.domain().tuple().clone(), dims)?;
        Ok(instances.intersect_domain(&copy.domain, budget)?)
    }
}

impl<'a> Access<'a> {
    fn source(self) -> &'a MemoryAccess {
        &self.statement.source().accesses[self.number]
    }

    /// Whether it reads or writes.
    pub fn kind(self) -> AccessKind {
        match self.source().kind {
            scop::AccessKind::Read => AccessKind::Read,
            scop::AccessKind::MustWrite => AccessKind::MustWrite,
            scop::AccessKind::MayWrite => AccessKind::MayWrite,
        }
    }

    /// The operator, if this reads or writes the `x` of `x = x op e`.
    pub fn reduction_operator(self) -> Option<ReductionOperator> {
        let reduction = self.statement.source().reduction;
        let reduction = reduction.filter(|r| [r.read, r.write].contains(&self.number))?;
        Some(match reduction.op {
            BinaryOp::Add(_) => ReductionOperator::Add,
            BinaryOp::Mul(_) => ReductionOperator::Multiply,
            BinaryOp::Min => ReductionOperator::Min,
            BinaryOp::Max => ReductionOperator::Max,
            BinaryOp::And => ReductionOperator::And,
            BinaryOp::Or => ReductionOperator::Or,
            BinaryOp::Xor => ReductionOperator::Xor,
            _ => return None,
        })
    }

    /// `{ Statement[] -> Element[] }` as the source has it.
    pub fn original_relation(self) -> Result<Map, Error> {
        let Statement { model, .. } = self.statement;
        Ok(self.source().original_relation(
            &model.original,
            self.statement.source(),
            &model.budget(),
        )?)
    }

    /// `{ Statement[] -> Element[] }` as it is now. Each copy of an instance may have its own element.
    pub fn latest_relation(self) -> Result<UnionMap, Error> {
        let budget = &self.statement.model.budget();
        self.of_copies(|copy| self.statement.instances(copy, budget), budget)
    }

    /// `{ Time[] -> Element[] }`: what it touches when, under the model's schedule.
    pub fn scheduled_relation(self) -> Result<UnionMap, Error> {
        self.of_copies(|copy| self.times(copy), &self.statement.model.budget())
    }

    /// `{ Time[] -> Element[] }`: the latest relation under `{ Statement[] -> Time[] }`.
    pub fn relation_under(self, schedule: &Map) -> Result<UnionMap, Error> {
        if schedule.domain_tuple() != self.statement.domain().tuple() {
            let place = format!("statement {}", self.statement.name());
            return Err(Error::invalid(place, format!("{schedule} is not a schedule for it")));
        }
        let budget = &self.statement.model.budget();
        Ok(self.latest_relation()?.apply_domain(&schedule.clone().into(), budget)?)
    }

    fn times(self, copy: &scop::Statement) -> Result<Map, Error> {
        self.statement.function(copy, Tuple::anonymous(copy.schedule.len()), &copy.schedule)
    }

    /// The union over the copies of `{ key(Copy[]) -> Element[] }`.
    fn of_copies(
        self,
        key: impl Fn(&scop::Statement) -> Result<Map, Error>,
        budget: &Budget,
    ) -> Result<UnionMap, Error> {
        let scop = &self.statement.model.scop;
        let mut all = UnionMap::empty(scop.params.clone());
        for copy in self.statement.copies() {
            let touched = copy.accesses[self.number].latest_relation(scop, copy, budget)?;
            all = all.union(&touched.apply_domain(&key(copy)?, budget)?.into());
        }
        Ok(all.coalesce(budget)?)
    }

    /// The latest relation in the shortest form that imports as the same.
    #[cfg(feature = "formats")]
    pub(crate) fn written_form(self) -> Result<UnionMap, Error> {
        let (statement, model) = (self.statement, self.statement.model);
        let budget = &model.budget();
        let is_original = |copy: &scop::Statement| !copy.accesses[self.number].is_changed();
        let plain = match statement.copies().all(is_original) {
            true => Some(self.source()),
            false => statement.whole(budget)?.map(|copy| &copy.accesses[self.number]),
        };
        if let Some(access) = plain {
            let (source, elements) = (statement.source(), model.scop.array(access.array).tuple());
            return Ok(UnionMap::from(match &access.index {
                Some(index) => statement.function(source, elements, index)?,
                None => self.original_relation()?.gist_domain(&source.domain, budget)?,
            }));
        }
        let latest = self.latest_relation()?;
        if latest.is_single_valued(budget)? {
            return Ok(latest.gist_domain(&statement.domain().clone().into(), budget)?);
        }
        let key = |copy: &_| {
            Ok(statement.instances(copy, budget)?.range_product(&self.times(copy)?, budget)?)
        };
        Ok(self
            .of_copies(key, budget)?
            .gist_domain(&statement.schedule()?.wrap().into(), budget)?)
    }

    /// Its stride along the innermost loop that is around it now.
    pub fn stride(self) -> Result<Stride, Error> {
        let (scop, budget) = (&self.statement.model.scop, &self.statement.model.budget());
        let mut agreed = None;
        for copy in self.statement.copies() {
            let access = &copy.accesses[self.number];
            if access.index.is_none() {
                return Ok(Stride::Other);
            }
            let Some(row) = copy.schedule.iter().rposition(|row| row.as_constant().is_none())
            else {
                continue;
            };
            let touched = access.latest_relation(scop, copy, budget)?;
            let touched = touched.apply_domain(&self.times(copy)?, budget)?;
            let next = next_iteration(&touched.domain(budget)?, row, budget)?;
            let moves =
                touched.reverse().apply_range(&next, budget)?.apply_range(&touched, budget)?;
            if !moves.is_empty(budget)? {
                let stride =
                    flat_distance(&moves.deltas(budget)?, scop.array(access.array), budget)?;
                if *agreed.get_or_insert(stride) != stride {
                    return Ok(Stride::Other);
                }
            }
        }
        Ok(match agreed.unwrap_or(Some(0)) {
            Some(0) => Stride::Zero,
            Some(1) => Stride::One,
            Some(stride) => Stride::Constant(stride),
            None => Stride::Other,
        })
    }
}

/// From each of `times` to the next one in the same run of the loop at `row`.
fn next_iteration(times: &Set, row: usize, budget: &Budget) -> Result<Map, Error> {
    let pair = |r| (Aff::dim(r), Aff::dim(times.n_dims() + r));
    let outer = (0..row).map(pair).map(|(now, then)| Constraint::eq(now, then));
    let later: Vec<_> = outer.chain([Constraint::lt(pair(row).0, pair(row).1)]).collect();
    Ok(Map::from_domain_and_range(times, times).constrain(&later)?.lexmin(budget)?)
}

/// The one distance in memory that all of `deltas`, which are differences of subscripts, stand for.
fn flat_distance(deltas: &Set, array: &Array, budget: &Budget) -> Result<Option<i64>, Error> {
    let mut distance = Aff::default();
    for (d, extent) in array.extents.iter().enumerate() {
        let delta = Aff::dim(d);
        let (least, greatest) = (deltas.minimum(&delta, budget)?, deltas.maximum(&delta, budget)?);
        let (Extremum::Value(least), Extremum::Value(greatest)) = (least, greatest) else {
            return Ok(None);
        };
        let Some(rows) = distance.as_constant().filter(|_| least == greatest) else {
            return Ok(None);
        };
        distance = match extent {
            _ if rows.is_zero() => Aff::constant(least),
            Some(extent) => extent.scale(rows) + Aff::constant(least),
            None => return Ok(None),
        };
    }
    Ok(distance.as_constant().and_then(|distance| distance.to_i64().ok()))
}
