//! Sets and relations that span several spaces.

use super::relation::Relation;
use super::shared::{common_methods, map_methods};
use super::union::Union;
use super::{
    Budget, Int, Map, Params, Point, PwQPolynomial, Result, Set, Space, Tuple, UnionPwMultiAff,
    UnionPwQPolynomial,
};
use std::ptr;

/// Sets in any number of spaces, with the same parameters.
///
/// Operations pair the spaces that match, so none fails for a mismatch.
///
/// ```
/// use polylift::presburger::{Budget, UnionMap, UnionSet};
///
/// let instances: UnionSet = "{ S[i] : 0 <= i < 4; T[] }".parse()?;
/// let writes: UnionMap = "{ S[i] -> A[i + 1]; U[] -> B[] }".parse()?;
/// let written = instances.apply(&writes, &Budget::default())?;
/// assert_eq!(written.to_string(), "{ A[i0] : 0 < i0 <= 4 }");
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct UnionSet(pub(super) Union);

/// Relations in any number of spaces, with the same parameters.
///
/// Operations pair the spaces that match, so none fails for a mismatch.
#[derive(Clone)]
pub struct UnionMap(pub(super) Union);

pub(super) fn as_set(relation: &Relation) -> &Set {
    // SAFETY: `Set` is a transparent wrapper of `Relation`.
    unsafe { &*ptr::from_ref(relation).cast() }
}

fn as_map(relation: &Relation) -> &Map {
    // SAFETY: `Map` is a transparent wrapper of `Relation`.
    unsafe { &*ptr::from_ref(relation).cast() }
}

impl UnionSet {
    common_methods!();

    /// No points.
    pub fn empty(params: Params) -> Self {
        Self(Union::empty(params))
    }

    /// The points in either.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self(self.0.union(&other.0))
    }

    /// Its part in each space, in order of their tuples.
    pub fn sets(&self) -> impl ExactSizeIterator<Item = &Set> + Clone {
        self.0.members().map(as_set)
    }

    /// Its part with this tuple, unless that is obviously empty.
    pub fn get(&self, tuple: &Tuple) -> Option<&Set> {
        self.0.get((None, Some(tuple))).map(as_set)
    }

    /// Its image under `map`.
    pub fn apply(&self, map: &UnionMap, budget: &Budget) -> Result<UnionSet> {
        self.0.apply_range(&map.0, budget).map(Self)
    }

    /// The relations `{ A -> B }` of its parts `{ [A -> B] }`. Other parts are left out.
    pub fn unwrap(&self) -> UnionMap {
        UnionMap(self.0.unwrap())
    }

    /// The relation that takes each of its points to itself.
    pub fn identity(&self) -> UnionMap {
        UnionMap(self.0.each_infallibly(Relation::identity))
    }

    /// Some point, with values for the parameters.
    pub fn sample(&self, budget: &Budget) -> Result<Option<Point>> {
        self.sets().find_map(|set| set.sample(budget).transpose()).transpose()
    }

    /// The [points](Set::points) of each part in turn.
    pub fn points(&self, budget: &Budget) -> Result<Vec<Point>> {
        Ok(self.sets().map(|set| set.points(budget)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The number of [`points`](Self::points), found without listing them all.
    pub fn count(&self, budget: &Budget) -> Result<Int> {
        self.sets().try_fold(Int::ZERO, |sum, set| Ok(sum + set.count(budget)?))
    }

    /// The number of its points in all spaces, as a formula of the parameters.
    pub fn card(&self, budget: &Budget) -> Result<PwQPolynomial> {
        let zero = PwQPolynomial::zero(Space::params_only(self.parameters().clone()));
        self.sets().try_fold(zero, |sum, set| sum.add(&set.card(budget)?, budget))
    }
}

impl UnionMap {
    common_methods!();
    map_methods!(UnionSet);

    /// No pairs.
    pub fn empty(params: Params) -> Self {
        Self(Union::empty(params))
    }

    /// The pairs in either.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self(self.0.union(&other.0))
    }

    /// Its part in each space, in order of their input and then their output tuples.
    pub fn maps(&self) -> impl ExactSizeIterator<Item = &Map> + Clone {
        self.0.members().map(as_map)
    }

    /// A single-valued union as piecewise quasi-affine functions.
    pub fn as_function(&self, budget: &Budget) -> Result<UnionPwMultiAff> {
        UnionPwMultiAff::from_graph(self, budget)
    }

    /// The number of outputs in all spaces for each input, as formulas.
    pub fn card(&self, budget: &Budget) -> Result<UnionPwQPolynomial> {
        let mut parts = Vec::<PwQPolynomial>::new();
        for map in self.maps() {
            let count = map.card(budget)?;
            match parts.last_mut().filter(|last| last.domain_space() == count.domain_space()) {
                Some(last) => *last = last.add(&count, budget)?,
                None => parts.push(count),
            }
        }
        Ok(UnionPwQPolynomial { params: self.parameters().clone(), parts })
    }

    /// Its part with these tuples, unless that is obviously empty.
    pub fn get(&self, domain: &Tuple, range: &Tuple) -> Option<&Map> {
        self.0.get((Some(domain), Some(range))).map(as_map)
    }
}

impl From<Set> for UnionSet {
    fn from(set: Set) -> Self {
        Self::from_iter([set])
    }
}

impl From<Map> for UnionMap {
    fn from(map: Map) -> Self {
        Self::from_iter([map])
    }
}

impl FromIterator<Set> for UnionSet {
    fn from_iter<I: IntoIterator<Item = Set>>(sets: I) -> Self {
        Self(Union::from_members(sets.into_iter().map(|set| set.0)))
    }
}

impl FromIterator<Map> for UnionMap {
    fn from_iter<I: IntoIterator<Item = Map>>(maps: I) -> Self {
        Self(Union::from_members(maps.into_iter().map(|map| map.0)))
    }
}
