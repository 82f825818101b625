//! Functions that span several spaces, as a schedule of several statements does.

use super::PwMultiAff;
use crate::presburger::conjunction::Direction;
use crate::presburger::union_map::as_set;
use crate::presburger::{Budget, Error, Params, Result, Set, Space, UnionMap, UnionSet};

/// Piecewise quasi-affine functions in any number of spaces, with the same parameters and with
/// disjoint domains.
///
/// Operations pair the spaces that match.
///
/// ```
/// use polylift::presburger::{Budget, UnionPwMultiAff};
///
/// let time: UnionPwMultiAff = "{ S[i] -> [i]; T[i] -> [i + 1] }".parse()?;
/// let tile: UnionPwMultiAff = "{ [t] -> [floor(t/8)] }".parse()?;
/// let tiled = tile.pullback(&time, &Budget::default())?;
/// assert_eq!(tiled.to_string(), "{ S[i] -> [floor(i/8)]; T[i] -> [floor((i + 1)/8)] }");
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct UnionPwMultiAff {
    params: Params,
    /// In order of their tuples. Each has an input tuple and a piece.
    functions: Vec<PwMultiAff>,
}

impl UnionPwMultiAff {
    /// The union of functions with disjoint domains.
    fn new(
        params: Params,
        parts: impl IntoIterator<Item = Result<PwMultiAff>>,
        budget: &Budget,
    ) -> Result<Self> {
        let mut functions = Vec::<PwMultiAff>::new();
        for part in parts {
            let part = part?.align_params(&params, budget)?;
            match functions
                .binary_search_by(|known| known.space().tuples().cmp(&part.space().tuples()))
            {
                Ok(at) => functions[at] = functions[at].union_add(&part, budget)?,
                Err(_) if part.pieces().is_empty() => {}
                Err(at) => functions.insert(at, part),
            }
        }
        Ok(Self { params, functions })
    }

    pub(in crate::presburger) fn from_graph(graph: &UnionMap, budget: &Budget) -> Result<Self> {
        if !graph.is_single_valued(budget)? {
            return Err(Error::NotSingleValued);
        }
        let parts = graph.maps().map(|map| PwMultiAff::optimum(&map.0, Direction::Least, budget));
        Self::new(graph.parameters().clone(), parts, budget)
    }

    /// The names of its parameters.
    pub fn parameters(&self) -> &Params {
        &self.params
    }

    /// Its part in each space, in order of their input and then their output tuples.
    pub fn functions(&self) -> &[PwMultiAff] {
        &self.functions
    }

    /// Its graph.
    pub fn to_union_map(&self) -> UnionMap {
        UnionMap::from_iter(self.functions.iter().map(PwMultiAff::to_map))
            .align_params(&self.params)
    }

    /// The inputs that have a value.
    pub fn domain(&self) -> UnionSet {
        UnionSet::from_iter(self.functions.iter().map(PwMultiAff::domain))
            .align_params(&self.params)
    }

    fn pairwise(
        &self,
        other: &Self,
        fit: impl Fn(&Space, &Space) -> bool,
        operation: Binary,
        budget: &Budget,
    ) -> Result<Self> {
        budget.charge(self.functions.len() * other.functions.len())?;
        let pairs = self
            .functions
            .iter()
            .flat_map(|own| other.functions.iter().map(move |theirs| (own, theirs)));
        let parts = pairs.filter(|(own, theirs)| fit(own.space(), theirs.space()));
        Self::new(
            self.params.merged(&other.params),
            parts.map(|(own, theirs)| operation(own, theirs, budget)),
            budget,
        )
    }

    /// The sum, where both are defined. Their outputs there must be in one space.
    pub fn add(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(other, |own, theirs| own.domain == theirs.domain, add_where_they_meet, budget)
    }

    /// The difference, where both are defined. Their outputs there must be in one space.
    pub fn sub(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.add(&other.neg(budget)?, budget)
    }

    /// Each output negated.
    pub fn neg(&self, budget: &Budget) -> Result<Self> {
        Self::new(self.params.clone(), self.functions.iter().map(|own| own.neg(budget)), budget)
    }

    /// The sum where both are defined, and either where only it is.
    pub fn union_add(&self, other: &Self, budget: &Budget) -> Result<Self> {
        let both = self.add(other, budget)?;
        let (own, theirs) = (
            self.subtract_domain(&other.domain(), budget)?,
            other.subtract_domain(&self.domain(), budget)?,
        );
        Self::new(
            both.params,
            [both.functions, own.functions, theirs.functions].concat().into_iter().map(Ok),
            budget,
        )
    }

    /// The composition `x -> self(inner(x))`.
    pub fn pullback(&self, inner: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(inner, |own, inner| own.domain == inner.range, PwMultiAff::pullback, budget)
    }

    /// The outputs of both in one anonymous tuple, where both are defined.
    pub fn flat_range_product(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(
            other,
            |own, theirs| own.domain == theirs.domain,
            PwMultiAff::flat_range_product,
            budget,
        )
    }

    /// The function on the inputs in `set`.
    pub fn intersect_domain(&self, set: &UnionSet, budget: &Budget) -> Result<Self> {
        let parts = self
            .functions
            .iter()
            .filter_map(|own| Some(own.intersect_domain(part_for(set, own)?, budget)));
        Self::new(self.params.merged(set.parameters()), parts, budget)
    }

    /// The function on the inputs outside `set`.
    pub fn subtract_domain(&self, set: &UnionSet, budget: &Budget) -> Result<Self> {
        let rest = |own: &PwMultiAff| {
            part_for(set, own)
                .map_or_else(|| Ok(own.clone()), |set| own.subtract_domain(set, budget))
        };
        Self::new(self.params.merged(set.parameters()), self.functions.iter().map(rest), budget)
    }
}

type Binary = fn(&PwMultiAff, &PwMultiAff, &Budget) -> Result<PwMultiAff>;

fn add_where_they_meet(
    own: &PwMultiAff,
    theirs: &PwMultiAff,
    budget: &Budget,
) -> Result<PwMultiAff> {
    if own.space().range != theirs.space().range
        && own.domain().is_disjoint(&theirs.domain(), budget)?
    {
        return own.intersect_domain(&theirs.domain(), budget);
    }
    own.add(theirs, budget)
}

/// The part of `set` that constrains the inputs of `function`: their own, or a lone set of
/// parameter values.
fn part_for<'a>(set: &'a UnionSet, function: &PwMultiAff) -> Option<&'a Set> {
    set.0.set_for(function.space().domain()).map(as_set)
}
