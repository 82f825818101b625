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

        /// Whether all its points are in `other`, which has more.
        pub fn is_strict_subset(&self, other: &Self, budget: &Budget) -> Result<bool> {
            Ok(self.is_subset(other, budget)? && !other.is_subset(self, budget)?)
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

        /// The equalities that hold of all its integer points, and its strides, each made as coarse
        /// as it must be to hold of them all.
        pub fn affine_hull(&self, budget: &Budget) -> Result<Self> {
            self.0
                .each(|own| own.hull($crate::presburger::conjunction::affine_hull, budget))
                .map(Self)
        }

        /// One conjunction around it: its [affine hull](Self::affine_hull) and its own constraints,
        /// each moved out as far as needed.
        pub fn simple_hull(&self, budget: &Budget) -> Result<Self> {
            self.0
                .each(|own| own.hull($crate::presburger::conjunction::simple_hull, budget))
                .map(Self)
        }

        /// The least closed polyhedron around its disjuncts, taken as rational polyhedra without
        /// their floors and strides. Parameters count as dimensions.
        pub fn polyhedral_hull(&self, budget: &Budget) -> Result<Self> {
            self.0
                .each(|own| own.hull($crate::presburger::conjunction::polyhedral_hull, budget))
                .map(Self)
        }

        /// The [polyhedral hull](Self::polyhedral_hull), with the strides of the
        /// [affine hull](Self::affine_hull).
        pub fn convex_hull(&self, budget: &Budget) -> Result<Self> {
            self.0
                .each(|own| own.hull($crate::presburger::conjunction::convex_hull, budget))
                .map(Self)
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

        /// The points that it has for some value of one parameter, if it has that.
        pub fn project_out_param(&self, name: &str, budget: &Budget) -> Result<Self> {
            let Some(at) = self.parameters().position(name) else { return Ok(self.clone()) };
            self.0.project_out_param(at, budget).map(Self)
        }

        /// The same points, without the parameters that no constraint mentions.
        pub fn drop_unused_params(&self, budget: &Budget) -> Result<Self> {
            let is_unused = |&at: &usize| !self.0.members().any(|own| own.involves(at..at + 1));
            let mut unused = (0..self.parameters().len()).rev().filter(is_unused);
            unused.try_fold(self.clone(), |rest, at| rest.0.project_out_param(at, budget).map(Self))
        }

        /// Each point plus each point of `other`; for relations, each output plus each output that
        /// `other` has for the same input.
        pub fn sum(&self, other: &Self, budget: &Budget) -> Result<Self> {
            self.0.sum(&other.0, budget).map(Self)
        }

        /// Its points, or a relation's outputs, negated.
        #[must_use]
        pub fn neg(&self) -> Self {
            Self(self.0.each_infallibly(Relation::neg))
        }

        /// The same points, with nested tuples made flat and anonymous.
        #[must_use]
        pub fn flatten(&self) -> Self {
            Self(self.0.each_infallibly(|own| own.flatten(true, true)))
        }

        /// The [`product`](Self::product), with flat anonymous tuples.
        pub fn flat_product(&self, other: &Self, budget: &Budget) -> Result<Self> {
            Ok(self.product(other, budget)?.flatten())
        }

        /// `{ [A -> B] }` for sets, and `{ [A -> C] -> [B -> D] }` for `{ A -> B }` and
        /// `{ C -> D }`.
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

        /// The least value of a dimension, or of an output, as a function of the parameters and of
        /// any inputs.
        pub fn dim_min(&self, position: usize, budget: &Budget) -> Result<PwMultiAff> {
            PwMultiAff::optimum(&self.0.one_output(position, budget)?, Direction::Least, budget)
        }

        /// Like [`dim_min`](Self::dim_min), for the greatest.
        pub fn dim_max(&self, position: usize, budget: &Budget) -> Result<PwMultiAff> {
            PwMultiAff::optimum(&self.0.one_output(position, budget)?, Direction::Greatest, budget)
        }

        /// [`lexmin`](Self::lexmin) as a function.
        pub fn lexmin_pw_multi_aff(&self, budget: &Budget) -> Result<PwMultiAff> {
            PwMultiAff::optimum(&self.0, Direction::Least, budget)
        }

        /// [`lexmax`](Self::lexmax) as a function.
        pub fn lexmax_pw_multi_aff(&self, budget: &Budget) -> Result<PwMultiAff> {
            PwMultiAff::optimum(&self.0, Direction::Greatest, budget)
        }

        /// A single-valued relation, or a set with at most one point for each value of the
        /// parameters, as a piecewise quasi-affine function.
        pub fn as_function(&self, budget: &Budget) -> Result<PwMultiAff> {
            PwMultiAff::from_graph(&self.0, budget)
        }

        /// The number of its points, or of a relation's outputs for each input, as a formula.
        ///
        /// The work grows with the number of dimensions, constraints and floors and with the digits
        /// of the coefficients, and not with the count.
        pub fn card(&self, budget: &Budget) -> Result<$crate::presburger::PwQPolynomial> {
            self.0.card(budget)
        }

        /// The stride of a dimension, or of an output, that its [affine hull](Self::affine_hull)
        /// shows.
        pub fn stride_info(
            &self,
            position: usize,
            budget: &Budget,
        ) -> Result<$crate::presburger::StrideInfo> {
            self.0.stride_info(position, budget)
        }

        /// A box of constant size around its points, or around a relation's outputs for each input.
        /// `None` if none of its lower bounds is the corner of such a box.
        pub fn simple_fixed_box_hull(
            &self,
            budget: &Budget,
        ) -> Result<Option<$crate::presburger::FixedBox>> {
            self.0.fixed_box(budget)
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

        /// Like [`lex_lt`](Self::lex_lt), where the output of the first is greater.
        pub fn lex_gt(&self, other: &Self, budget: &Budget) -> Result<Self> {
            Ok(other.lex_lt(self, budget)?.reverse())
        }

        /// Like [`lex_gt`](Self::lex_gt), with equal outputs too.
        pub fn lex_ge(&self, other: &Self, budget: &Budget) -> Result<Self> {
            Ok(other.lex_le(self, budget)?.reverse())
        }

        /// `{ [A -> B] -> B - A }`. A union leaves out the maps whose two tuples differ.
        pub fn deltas_map(&self, budget: &Budget) -> Result<Self> {
            self.0.each_fitting(|own| own.deltas_map(budget)).map(Self)
        }

        /// The pairs that one or more steps join, or a superset, and whether it is known to be
        /// just those. The exact closure need not be a Presburger relation.
        pub fn transitive_closure(&self, budget: &Budget) -> Result<(Self, bool)> {
            self.0.transitive_closure(budget).map(|(closure, is_exact)| (Self(closure), is_exact))
        }

        /// The pairs that just so many steps join, backwards if that is negative. It must not be 0.
        pub fn fixed_power(&self, exponent: i64, budget: &Budget) -> Result<Self> {
            if exponent == 0 {
                return Err($crate::presburger::Error::InvalidArgument(
                    "the exponent is zero".into(),
                ));
            }
            let step = if exponent < 0 { self.reverse() } else { self.clone() };
            let (mut power, exponent) = (step.clone(), exponent.unsigned_abs());
            for bit in (0..exponent.ilog2()).rev() {
                // Each squaring can double the digits of the coefficients.
                for piece in power.0.members().flat_map(Relation::iter) {
                    piece.charge_digits(budget)?;
                }
                power = power.apply_range(&power, budget)?.coalesce(budget)?;
                if exponent >> bit & 1 == 1 {
                    power = power.apply_range(&step, budget)?.coalesce(budget)?;
                }
            }
            Ok(power)
        }

        $crate::presburger::nesting::nesting_methods!();

        /// A simpler description that has the same pairs for the outputs in `set`.
        pub fn gist_range(&self, set: &$set, budget: &Budget) -> Result<Self> {
            self.0.gist_range(&set.0, budget).map(Self)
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
use super::{Budget, DimType, Params, Result};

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

    pub fn each_fitting(
        &self,
        operation: impl FnOnce(&Relation) -> Result<Relation>,
    ) -> Result<Relation> {
        operation(self)
    }

    pub fn project_out_param(&self, position: usize, budget: &Budget) -> Result<Relation> {
        self.rearranged(&self.space.removing(DimType::Param, position, 1)?, budget)
    }

    pub fn each_infallibly(&self, operation: impl FnOnce(&Relation) -> Relation) -> Relation {
        operation(self)
    }
}
