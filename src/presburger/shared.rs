//! The methods that sets, maps and their unions have in common, written once.

/// For all four types. `self.0` is a `Relation` or a `Union`, which have these methods too.
macro_rules! common_methods {
    () => {
        /// The points in both.
        pub fn intersect(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.intersect(&other.0, budget).map(Self)
        }

        /// The points that are not in `other`.
        pub fn subtract(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.subtract(&other.0, budget).map(Self)
        }

        /// A simpler description that has the same points within `context`.
        pub fn gist(&self, context: &Self, budget: &Budget) -> Result<Self> {
            self.0.gist(&context.0, budget).map(Self)
        }

        /// Whether it has no point, for any value of the parameters.
        pub fn is_empty(&self, budget: &Budget) -> Result<bool> {
            self.0.is_empty(budget)
        }

        /// Whether both have the same points.
        pub fn is_equal(&self, other: &Self, budget: &Budget) -> Result<bool> {
            self.0.is_equal(&other.0, budget)
        }

        /// Whether all its points are in `other`.
        pub fn is_subset(&self, other: &Self, budget: &Budget) -> Result<bool> {
            self.0.is_subset(&other.0, budget)
        }

        /// Whether no point is in both.
        pub fn is_disjoint(&self, other: &Self, budget: &Budget) -> Result<bool> {
            self.0.is_disjoint(&other.0, budget)
        }

        /// Whether it has finitely many points for each value of the parameters.
        pub fn is_bounded(&self, budget: &Budget) -> Result<bool> {
            $crate::presburger::relation::all(self.0.members(), |own| own.is_bounded(budget))
        }

        /// Whether it is known to be empty without any work.
        pub fn is_obviously_empty(&self) -> bool {
            self.0.members().all(|own| own.pieces.is_empty())
        }

        /// The points whose parameters are in `params`, a set without dimensions.
        pub fn intersect_params(&self, params: &Set, budget: &Budget) -> Result<Self> {
            self.0.each(|own| own.intersect_params(&params.0, budget)).map(Self)
        }

        /// The gist with respect to a set without dimensions.
        pub fn gist_params(&self, params: &Set, budget: &Budget) -> Result<Self> {
            self.0.each(|own| own.gist_params(&params.0, budget)).map(Self)
        }

        /// The same points, in as few disjuncts as merging pairs of them gives.
        pub fn coalesce(&self, budget: &Budget) -> Result<Self> {
            self.0.each(|own| own.coalesce(budget)).map(Self)
        }

        /// The lexicographically least point, or a relation's least output for each input, for each
        /// value of the parameters. Fails with [`Error::Unbounded`](super::Error::Unbounded) if
        /// somewhere there are points but no least one.
        pub fn lexmin(&self, budget: &Budget) -> Result<Self> {
            self.0
                .each(|own| own.lexopt($crate::presburger::conjunction::Direction::Least, budget))
                .map(Self)
        }

        /// Like [`lexmin`](Self::lexmin), for the greatest.
        pub fn lexmax(&self, budget: &Budget) -> Result<Self> {
            self.0
                .each(|own| {
                    own.lexopt($crate::presburger::conjunction::Direction::Greatest, budget)
                })
                .map(Self)
        }

        /// The equalities that hold of all its integer points. Strides are dropped.
        pub fn affine_hull(&self, budget: &Budget) -> Result<Self> {
            self.0.each(|own| own.affine_hull(budget)).map(Self)
        }

        /// One conjunction around it, made of its own constraints, each moved out as far as needed.
        pub fn simple_hull(&self, budget: &Budget) -> Result<Self> {
            self.0.each(|own| own.simple_hull(budget)).map(Self)
        }

        /// The same points, without the inequalities that follow from others in their disjunct.
        pub fn remove_redundancies(&self, budget: &Budget) -> Result<Self> {
            self.0
                .each(|own| own.edit(own.space.clone(), |piece| piece.remove_redundancies(budget)))
                .map(Self)
        }

        /// The same points, with the equalities that hold in each disjunct spelled out.
        pub fn detect_equalities(&self, budget: &Budget) -> Result<Self> {
            self.0
                .each(|own| own.edit(own.space.clone(), |piece| piece.detect_equalities(budget)))
                .map(Self)
        }

        /// The same points, with floors in place of existentials.
        pub fn compute_divs(&self, budget: &Budget) -> Result<Self> {
            self.0.each(|own| Ok(own.compute_divs(budget)?.into_owned())).map(Self)
        }

        /// A superset without floors, strides or existentials.
        pub fn remove_divs(&self, budget: &Budget) -> Result<Self> {
            self.0
                .each(|own| own.edit(own.space.clone(), |piece| piece.remove_locals(budget)))
                .map(Self)
        }

        /// The values of the parameters for which it has a point.
        pub fn params(&self, budget: &Budget) -> Result<Set> {
            self.0.params(budget).map(Set)
        }

        /// The names of its parameters.
        pub fn parameters(&self) -> &Params {
            self.0.parameters()
        }

        /// The same points, with `params` as its first parameters.
        #[must_use]
        pub fn align_params(&self, params: &Params) -> Self {
            Self(self.0.over(&params.merged(self.parameters())).into_owned())
        }

        /// The points at which a parameter has this value. Without such a parameter, all of them.
        #[must_use]
        pub fn fix_param(&self, name: &str, value: i64) -> Self {
            match self.parameters().position(name) {
                Some(param) => Self(self.0.each_infallibly(|own| own.fix_var(param, value))),
                None => self.clone(),
            }
        }

        /// The points that it has for some value of the parameters.
        pub fn project_out_params(&self, budget: &Budget) -> Result<Self> {
            self.0.project_out_params(budget).map(Self)
        }

        /// `{ [A -> B] }` for sets, and `{ [A -> C] -> [B -> D] }` for `{ A -> B }` and `{ C -> D }`.
        pub fn product(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.product(&other.0, budget).map(Self)
        }
    };
}

/// For `Set` and `Map`. `$fit` makes a space one of the right kind.
macro_rules! single_space_methods {
    ($fit:path) => {
        /// No points.
        pub fn empty(space: Space) -> Self {
            Self(Relation::empty($fit(space)))
        }

        /// All points.
        pub fn universe(space: Space) -> Self {
            Self(Relation::universe($fit(space)))
        }

        /// The points that satisfy all the constraints.
        pub fn from_constraints(space: Space, constraints: &[Constraint]) -> Result<Self> {
            Self::universe(space).constrain(constraints)
        }

        /// Its points that satisfy all the constraints.
        pub fn constrain(&self, constraints: &[Constraint]) -> Result<Self> {
            self.0.constrain(constraints).map(Self)
        }

        /// Its space.
        pub fn space(&self) -> &Space {
            &self.0.space
        }

        /// The points in either.
        pub fn union(&self, other: &Self) -> Result<Self> {
            self.0.union(&other.0).map(Self)
        }

        /// The other points of its space.
        pub fn complement(&self, budget: &Budget) -> Result<Self> {
            self.0.complement(budget).map(Self)
        }

        /// Whether it is known to be the whole space without any work.
        pub fn is_obviously_universe(&self) -> bool {
            self.0.is_obviously_universe()
        }

        /// The number of conjunctions that describe it.
        pub fn n_disjuncts(&self) -> usize {
            self.0.pieces.len()
        }

        /// Each of the conjunctions that describe it. They may overlap, or be empty.
        pub fn disjuncts(&self) -> Vec<Self> {
            let alone = |piece| {
                Self(Relation {
                    space: self.space().clone(),
                    pieces: [piece].into_iter().collect(),
                })
            };
            self.0.pieces.iter().cloned().map(alone).collect()
        }

        /// The same points, in disjuncts that do not overlap and are not empty.
        pub fn make_disjoint(&self, budget: &Budget) -> Result<Self> {
            self.0.make_disjoint(budget).map(Self)
        }

        /// Its description as a disjunction of conjunctions, with floors in place of existentials.
        pub fn constraints(&self, budget: &Budget) -> Result<Vec<Vec<Constraint>>> {
            self.0.constraints(budget)
        }

        /// The least value of an expression, over all points and all values of the parameters.
        pub fn minimum(&self, objective: &Aff, budget: &Budget) -> Result<Extremum> {
            self.0.minimum(objective, budget)
        }

        /// The greatest value of an expression, over all points and all values of the parameters.
        pub fn maximum(&self, objective: &Aff, budget: &Budget) -> Result<Extremum> {
            self.0.maximum(objective, budget)
        }

        /// The union of the conjunctions, each simplified.
        pub(crate) fn from_conjunctions(
            space: Space,
            pieces: impl IntoIterator<Item = Conjunction>,
        ) -> Self {
            Self(Relation::new($fit(space), pieces))
        }
    };
}

/// For `Map` and `UnionMap`, whose sets are `$set`.
macro_rules! map_methods {
    ($set:ident) => {
        /// `{ B -> A }` from `{ A -> B }`.
        #[must_use]
        pub fn reverse(&self) -> Self {
            Self(self.0.each_infallibly(Relation::reverse))
        }

        /// The set `{ [A -> B] }`.
        pub fn wrap(&self) -> $set {
            $set(self.0.each_infallibly(Relation::wrap))
        }

        /// The inputs that have an output.
        pub fn domain(&self, budget: &Budget) -> Result<$set> {
            self.0.each(|own| own.domain(budget)).map($set)
        }

        /// The outputs that have an input.
        pub fn range(&self, budget: &Budget) -> Result<$set> {
            self.0.each(|own| own.range(budget)).map($set)
        }

        /// Each output minus its input. A union leaves out the maps whose two tuples differ.
        pub fn deltas(&self, budget: &Budget) -> Result<$set> {
            self.0.deltas(budget).map($set)
        }

        /// `{ A -> C }` from `{ A -> B }` and `{ B -> C }`.
        pub fn apply_range(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.apply_range(&other.0, budget).map(Self)
        }

        /// `{ C -> B }` from `{ A -> B }` and `{ A -> C }`.
        pub fn apply_domain(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.apply_domain(&other.0, budget).map(Self)
        }

        /// From `{ A -> T }` and `{ B -> T }`, the pairs `{ A -> B }` in which an output of the
        /// first is lexicographically less than one of the second.
        pub fn lex_lt(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.lex_before(&other.0, false, budget).map(Self)
        }

        /// Like [`lex_lt`](Self::lex_lt), with equal outputs too.
        pub fn lex_le(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.lex_before(&other.0, true, budget).map(Self)
        }

        /// The pairs whose input is in `set`.
        pub fn intersect_domain(&self, set: &$set, budget: &Budget) -> Result<Self> {
            self.0.intersect_domain(&set.0, budget).map(Self)
        }

        /// The pairs whose output is in `set`.
        pub fn intersect_range(&self, set: &$set, budget: &Budget) -> Result<Self> {
            self.0.intersect_range(&set.0, budget).map(Self)
        }

        /// The pairs whose input is not in `set`.
        pub fn subtract_domain(&self, set: &$set, budget: &Budget) -> Result<Self> {
            self.0.subtract_domain(&set.0, budget).map(Self)
        }

        /// The pairs whose output is not in `set`.
        pub fn subtract_range(&self, set: &$set, budget: &Budget) -> Result<Self> {
            self.0.subtract_range(&set.0, budget).map(Self)
        }

        /// A simpler description that has the same pairs for the inputs in `set`.
        pub fn gist_domain(&self, set: &$set, budget: &Budget) -> Result<Self> {
            self.0.gist_domain(&set.0, budget).map(Self)
        }

        /// `{ A -> [B -> C] }` from `{ A -> B }` and `{ A -> C }`.
        pub fn range_product(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.range_product(&other.0, false, budget).map(Self)
        }

        /// Like [`range_product`](Self::range_product), with all outputs in one anonymous tuple.
        pub fn flat_range_product(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.range_product(&other.0, true, budget).map(Self)
        }

        /// `{ [A -> B] -> A }`.
        #[must_use]
        pub fn domain_map(&self) -> Self {
            Self(self.0.each_infallibly(Relation::domain_map))
        }

        /// `{ [A -> B] -> B }`.
        #[must_use]
        pub fn range_map(&self) -> Self {
            Self(self.0.each_infallibly(Relation::range_map))
        }

        /// Whether no input has two outputs.
        pub fn is_single_valued(&self, budget: &Budget) -> Result<bool> {
            self.0.is_single_valued(budget)
        }

        /// Whether no output has two inputs.
        pub fn is_injective(&self, budget: &Budget) -> Result<bool> {
            self.reverse().is_single_valued(budget)
        }

        /// Whether it is both single-valued and injective.
        pub fn is_bijective(&self, budget: &Budget) -> Result<bool> {
            Ok(self.is_single_valued(budget)? && self.is_injective(budget)?)
        }
    };
}

pub(super) use {common_methods, map_methods, single_space_methods};

use super::relation::Relation;
use super::{Params, Result};

/// One relation is a union of one member, as far as the macros above need.
impl Relation {
    pub fn members(&self) -> impl Iterator<Item = &Relation> {
        std::iter::once(self)
    }

    pub fn parameters(&self) -> &Params {
        &self.space.params
    }

    pub fn each(&self, operation: impl FnOnce(&Relation) -> Result<Relation>) -> Result<Relation> {
        operation(self)
    }

    pub fn each_infallibly(&self, operation: impl FnOnce(&Relation) -> Relation) -> Relation {
        operation(self)
    }
}
