//! Relations in several spaces: what a union set and a union map both are.

use super::relation::{Relation, all};
use super::{Budget, Error, Params, Result, Space, Tuple};
use smallvec::SmallVec;
use std::borrow::Cow;

type Members = SmallVec<[Relation; 1]>;

/// The members are in order of their tuples, all have `params`, and none is obviously empty.
#[derive(Clone)]
pub(super) struct Union {
    params: Params,
    members: Members,
}

impl Union {
    pub fn empty(params: Params) -> Self {
        Self { params, members: Members::new() }
    }

    /// The union of relations in any spaces and any order. Its parameters start with `params`.
    #[inline]
    pub fn new(mut params: Params, mut members: Members) -> Self {
        for member in &members {
            if !params.starts_with(&member.space.params) {
                params = params.merged(&member.space.params);
            }
        }
        members.retain(|member| !member.pieces.is_empty());
        for member in members.iter_mut().filter(|member| member.space.params != params) {
            *member = member.over(&params).into_owned();
        }
        if !members.is_sorted_by(|a, b| a.space.tuples() < b.space.tuples()) {
            members.sort_by(|a, b| a.space.tuples().cmp(&b.space.tuples()));
            members.dedup_by(|later, earlier| {
                let is_same = later.space.tuples() == earlier.space.tuples();
                if is_same {
                    earlier.absorb(later);
                }
                is_same
            });
        }
        Self { params, members }
    }

    pub fn from_members(members: impl IntoIterator<Item = Relation>) -> Self {
        let members: Members = members.into_iter().collect();
        Self::new(
            members.first().map_or_else(Params::default, |first| first.space.params.clone()),
            members,
        )
    }

    pub fn members(&self) -> std::slice::Iter<'_, Relation> {
        self.members.iter()
    }

    pub fn parameters(&self) -> &Params {
        &self.params
    }

    #[inline]
    pub fn get(&self, tuples: (Option<&Tuple>, Option<&Tuple>)) -> Option<&Relation> {
        self.members
            .binary_search_by(|member| member.space.tuples().cmp(&tuples))
            .ok()
            .map(|i| &self.members[i])
    }

    /// The members that have this input tuple.
    pub fn with_domain(&self, domain: Option<&Tuple>) -> impl Iterator<Item = &Relation> {
        let first = self.members.partition_point(|member| member.space.domain() < domain);
        self.members[first..].iter().take_while(move |member| member.space.domain() == domain)
    }

    /// The member `{ : }`, if there is no other.
    fn as_params(&self) -> Option<&Relation> {
        self.members.first().filter(|only| self.members.len() == 1 && only.space.range.is_none())
    }

    #[inline]
    pub fn each(&self, mut operation: impl FnMut(&Relation) -> Result<Relation>) -> Result<Self> {
        let mut members = Members::with_capacity(self.members.len());
        for member in &self.members {
            members.push(operation(member)?);
        }
        Ok(Self::new(self.params.clone(), members))
    }

    #[inline]
    pub fn each_infallibly(&self, operation: impl FnMut(&Relation) -> Relation) -> Self {
        Self::new(self.params.clone(), self.members.iter().map(operation).collect())
    }

    /// The results for the members whose space the operation accepts.
    pub fn each_fitting(&self, operation: impl Fn(&Relation) -> Result<Relation>) -> Result<Self> {
        self.each(|own| match operation(own) {
            Err(Error::SpaceMismatch(_)) => Ok(Relation::empty(own.space.clone())),
            result => result,
        })
    }

    /// The results for each member and each of its `partners`.
    #[inline]
    fn pairwise<'a, I: IntoIterator<Item = &'a Relation>>(
        &'a self,
        other: &'a Self,
        partners: impl Fn(&'a Space) -> I,
        operation: impl Fn(&Relation, &Relation) -> Result<Relation>,
    ) -> Result<Self> {
        let mut members = Members::new();
        for own in &self.members {
            for theirs in partners(&own.space) {
                members.push(operation(own, theirs)?);
            }
        }
        Ok(Self::new(self.params.merged(&other.params), members))
    }

    /// The result for each member that has a `partner`, and the other members as they are.
    fn where_paired<'a>(
        &'a self,
        other: &'a Self,
        partner: impl Fn(&'a Space) -> Option<&'a Relation>,
        operation: impl Fn(&Relation, &Relation) -> Result<Relation>,
    ) -> Result<Self> {
        let mut members = Members::with_capacity(self.members.len());
        for own in &self.members {
            members.push(
                partner(&own.space)
                    .map_or_else(|| Ok(own.clone()), |theirs| operation(own, theirs))?,
            );
        }
        Ok(Self::new(self.params.merged(&other.params), members))
    }

    pub fn over(&self, params: &Params) -> Cow<'_, Self> {
        if self.params == *params {
            Cow::Borrowed(self)
        } else {
            Cow::Owned(Self::new(params.clone(), self.members.clone()))
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::new(
            self.params.merged(&other.params),
            self.members.iter().chain(&other.members).cloned().collect(),
        )
    }

    pub fn intersect(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(
            other,
            |space| other.get(space.tuples()),
            |own, theirs| own.intersect(theirs, budget),
        )
    }

    pub fn subtract(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.where_paired(
            other,
            |space| other.get(space.tuples()),
            |own, theirs| own.subtract(theirs, budget),
        )
    }

    pub fn gist(&self, context: &Self, budget: &Budget) -> Result<Self> {
        if let Some(params) = context.as_params() {
            return self.each(|own| own.gist_params(params, budget));
        }
        self.pairwise(
            context,
            |space| context.get(space.tuples()),
            |own, theirs| own.gist(theirs, budget),
        )
    }

    pub fn is_empty(&self, budget: &Budget) -> Result<bool> {
        all(&self.members, |own| own.is_empty(budget))
    }

    pub fn is_subset(&self, other: &Self, budget: &Budget) -> Result<bool> {
        self.has_no_other_spaces(other, budget).and_then(|possible| {
            Ok(possible && self.all_pairs(other, |own, theirs| own.is_subset(theirs, budget))?)
        })
    }

    pub fn is_equal(&self, other: &Self, budget: &Budget) -> Result<bool> {
        Ok(self.has_no_other_spaces(other, budget)?
            && other.has_no_other_spaces(self, budget)?
            && self.all_pairs(other, |own, theirs| own.is_equal(theirs, budget))?)
    }

    pub fn is_disjoint(&self, other: &Self, budget: &Budget) -> Result<bool> {
        self.all_pairs(other, |own, theirs| own.is_disjoint(theirs, budget))
    }

    /// Whether its members in spaces that `other` lacks are empty.
    fn has_no_other_spaces(&self, other: &Self, budget: &Budget) -> Result<bool> {
        all(self.members().filter(|own| other.get(own.space.tuples()).is_none()), |own| {
            own.is_empty(budget)
        })
    }

    fn all_pairs(
        &self,
        other: &Self,
        test: impl Fn(&Relation, &Relation) -> Result<bool>,
    ) -> Result<bool> {
        all(&self.members, |own| {
            other.get(own.space.tuples()).map_or(Ok(true), |theirs| test(own, theirs))
        })
    }

    pub fn params(&self, budget: &Budget) -> Result<Relation> {
        let mut result = Relation::empty(Space::params_only(self.params.clone()));
        for own in &self.members {
            result.absorb(&own.params(budget)?);
        }
        Ok(result)
    }

    pub fn project_out_params(&self, budget: &Budget) -> Result<Self> {
        Ok(Self::from_members(
            self.members()
                .map(|own| own.project_out_params(budget))
                .collect::<Result<Members>>()?,
        ))
    }

    pub fn project_out_param(&self, position: usize, budget: &Budget) -> Result<Self> {
        let others = self.params.iter().enumerate().filter(|(at, _)| *at != position);
        let members = self.members().map(|own| own.project_out_param(position, budget));
        Ok(Self::new(Params::new(others.map(|(_, name)| name)), members.collect::<Result<_>>()?))
    }

    pub fn sum(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(
            other,
            |space| other.get(space.tuples()),
            |own, theirs| own.sum(theirs, budget),
        )
    }

    pub fn domain_product(&self, other: &Self, flat: bool, budget: &Budget) -> Result<Self> {
        self.pairwise(
            other,
            |space| other.members().filter(|theirs| theirs.space.range == space.range),
            |own, theirs| own.domain_product(theirs, flat, budget),
        )
    }

    pub fn gist_range(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(
            set,
            |space| set.set_for(space.range()),
            |own, set| own.gist_range(set, budget),
        )
    }

    pub fn product(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(other, |_| other.members(), |own, theirs| own.product(theirs, budget))
    }

    pub fn unwrap(&self) -> Self {
        Self::new(self.params.clone(), self.members().filter_map(Relation::unwrap).collect())
    }

    pub fn deltas(&self, budget: &Budget) -> Result<Self> {
        self.each(|own| {
            if own.space.domain == own.space.range {
                own.deltas(budget)
            } else {
                Ok(Relation::empty(own.space.clone()))
            }
        })
    }

    pub fn apply_range(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(
            other,
            |space| other.with_domain(space.range()),
            |own, theirs| own.apply_range(theirs, budget),
        )
    }

    pub fn apply_domain(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(
            other,
            |space| other.with_domain(space.domain()),
            |own, theirs| own.apply_domain(theirs, budget),
        )
    }

    pub fn range_product(&self, other: &Self, flat: bool, budget: &Budget) -> Result<Self> {
        self.pairwise(
            other,
            |space| other.with_domain(space.domain()),
            |own, theirs| own.range_product(theirs, flat, budget),
        )
    }

    pub fn lex_before(&self, other: &Self, or_equal: bool, budget: &Budget) -> Result<Self> {
        self.pairwise(
            other,
            |space| other.members().filter(|theirs| theirs.space.range == space.range),
            |own, theirs| own.lex_before(theirs, or_equal, budget),
        )
    }

    /// The member that constrains `tuple`: its own, or a lone set of parameter values.
    pub fn set_for(&self, tuple: Option<&Tuple>) -> Option<&Relation> {
        self.as_params().or_else(|| self.get((None, tuple)))
    }

    pub fn intersect_domain(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(
            set,
            |space| set.set_for(space.domain()),
            |own, set| own.intersect_domain(set, budget),
        )
    }

    pub fn intersect_range(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(
            set,
            |space| set.set_for(space.range()),
            |own, set| own.intersect_range(set, budget),
        )
    }

    pub fn gist_domain(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.pairwise(
            set,
            |space| set.set_for(space.domain()),
            |own, set| own.gist_domain(set, budget),
        )
    }

    pub fn subtract_domain(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.where_paired(
            set,
            |space| set.set_for(space.domain()),
            |own, set| own.subtract_domain(set, budget),
        )
    }

    pub fn subtract_range(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.where_paired(
            set,
            |space| set.set_for(space.range()),
            |own, set| own.subtract_range(set, budget),
        )
    }

    pub fn is_single_valued(&self, budget: &Budget) -> Result<bool> {
        // Members with one input tuple must not share an input.
        let apart = all(
            self.members
                .chunk_by(|a, b| a.space.domain == b.space.domain)
                .filter(|run| run.len() > 1),
            |run| {
                let domains =
                    run.iter().map(|own| own.domain(budget)).collect::<Result<Vec<_>>>()?;
                all(0..run.len(), |i| {
                    all(&domains[..i], |earlier| earlier.is_disjoint(&domains[i], budget))
                })
            },
        )?;
        Ok(apart && all(&self.members, |own| own.is_single_valued(budget))?)
    }
}
