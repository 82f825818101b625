//! Sets in one space.

use super::conjunction::{Conjunction, Direction, valid_constraints};
use super::dimensions::{check_range, dimension_methods, kind_of};
use super::relation::Relation;
use super::shared::{common_methods, single_space_methods};
use super::{
    Aff, Budget, Constraint, DimType, Error, Extremum, Int, Map, Params, Point, PwMultiAff, Result,
    Space, Tuple,
};

/// A set of integer tuples of one shape, which may depend on parameters.
///
/// ```
/// use polylift::presburger::{Budget, Set};
///
/// let budget = &Budget::default();
/// let all: Set = "[n] -> { S[i] : 0 <= i < n }".parse()?;
/// let odd = all.subtract(&"{ S[i] : i mod 2 = 0 }".parse()?, budget)?;
/// assert_eq!(odd.fix_param("n", 7).count(budget)?, 3);
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone)]
#[repr(transparent)]
pub struct Set(pub(super) Relation);

/// A relation's space stands for the set of its pairs.
fn set_space(space: Space) -> Space {
    match (&space.domain, &space.range) {
        (Some(domain), Some(range)) => {
            Space::set(space.params.clone(), Tuple::wrapping(domain.clone(), range.clone()))
        }
        _ => space,
    }
}

impl Set {
    single_space_methods!(set_space);
    common_methods!();
    dimension_methods!();

    /// Its disjuncts, whose variables are the parameters and then the dimensions.
    pub(crate) fn conjunctions(&self) -> impl ExactSizeIterator<Item = &Conjunction> + Clone {
        self.0.iter()
    }

    /// Its tuple. That of a set of parameter values is `[]`.
    pub fn tuple(&self) -> &Tuple {
        self.space().range_tuple()
    }

    /// The length of its tuple.
    pub fn n_dims(&self) -> usize {
        self.space().n_dims()
    }

    fn space_of(&self, tuple: Tuple) -> Space {
        Space::set(self.parameters().clone(), tuple)
    }

    /// The same points in another tuple of the same length.
    pub fn with_tuple(&self, tuple: Tuple) -> Result<Set> {
        let space = self.space_of(tuple);
        self.space().require(space.n_dims() == self.n_dims(), "with_tuple", &space)?;
        Ok(Set(self.0.in_space(space)))
    }

    /// Its image under `map`.
    pub fn apply(&self, map: &Map, budget: &Budget) -> Result<Set> {
        self.0.apply_range(&map.0, budget).map(Set)
    }

    /// The points of `domain` that `function`, one expression for each dimension, takes into it.
    pub fn preimage(&self, domain: Tuple, function: &[Aff]) -> Result<Set> {
        self.0.preimage(self.space_of(domain), 0..self.n_dims(), function).map(Set)
    }

    /// Makes dimension `order[k]` the dimension `k`. The tuple becomes anonymous.
    pub fn permute_dims(&self, order: &[usize]) -> Result<Set> {
        let place = |old: usize| order.iter().position(|&dim| dim == old).map(|new| new..new + 1);
        let runs = (0..self.n_dims())
            .map(place)
            .collect::<Option<Vec<_>>>()
            .filter(|runs| runs.len() == order.len());
        let runs = runs.ok_or_else(|| {
            Error::InvalidArgument(format!(
                "{order:?} is not an order of {} dimensions",
                self.n_dims()
            ))
        })?;
        Ok(Set(self
            .0
            .arrange(self.space_of(self.tuple().select(order.iter().copied().map(Some))), &runs)))
    }

    /// Turns the dimensions from `first` on into new last parameters with these names. The tuple
    /// becomes anonymous.
    pub fn dims_to_params(&self, first: usize, names: &[&str]) -> Result<Set> {
        check_range(first, names.len(), self.n_dims())?;
        let name = |dim: usize| {
            let given = dim.checked_sub(first).and_then(|k| names.get(k).copied());
            given.or_else(|| self.tuple().dim_name(dim)).unwrap_or("")
        };
        let named = self.with_tuple(self.tuple().with_dim_names((0..self.n_dims()).map(name)))?;
        named.move_dims(DimType::Param, self.space().n_params(), DimType::Out, first, names.len())
    }

    /// The relation `{ A -> B }` of a set `{ [A -> B] }`.
    pub fn unwrap(&self) -> Result<Map> {
        self.0.unwrap().map(Map).ok_or_else(|| {
            Error::SpaceMismatch(format!("unwrap: {} does not wrap a relation", self.space()))
        })
    }

    /// The points that `function` takes into it.
    pub fn preimage_pw_multi_aff(&self, function: &PwMultiAff, budget: &Budget) -> Result<Set> {
        self.space().require(
            self.space().range == function.space().range,
            "preimage",
            function.space(),
        )?;
        let inputs = self.apply(&function.to_map().reverse(), budget)?;
        Ok(Set(inputs
            .0
            .in_space(function.space().of_inputs().with_params(inputs.parameters().clone()))))
    }

    /// `{ coefficients[[constant, parameters] -> [dimensions]] }` of the inequalities that hold on
    /// its [polyhedral hull](Self::polyhedral_hull), as Farkas' lemma gives them.
    pub fn coefficients(&self, budget: &Budget) -> Result<Set> {
        let prefixed = |names: Vec<Option<&str>>| {
            let names =
                names.iter().map(|name| name.map_or(String::new(), |name| format!("c_{name}")));
            Tuple::anonymous(names.len()).with_dim_names(names)
        };
        let fixed =
            prefixed(["cst"].into_iter().chain(self.parameters().iter()).map(Some).collect());
        let dims = prefixed((0..self.n_dims()).map(|dim| self.tuple().dim_name(dim)).collect());
        let space =
            Space::set(Params::default(), Tuple::wrapping(fixed, dims).with_name("coefficients"));
        let pieces = Vec::from_iter(self.conjunctions());
        Ok(Set::from_conjunctions(
            space,
            [valid_constraints(&pieces, self.space().n_vars(), budget)?],
        ))
    }

    /// The relation that takes each of its points to itself.
    pub fn identity(&self) -> Map {
        Map(self.0.identity())
    }

    /// Some point, with values for the parameters.
    pub fn sample(&self, budget: &Budget) -> Result<Option<Point>> {
        self.0.sample(budget)
    }

    /// Whether it has this point, for these values of the parameters.
    pub fn contains(&self, params: &[i64], dims: &[i64], budget: &Budget) -> Result<bool> {
        if (params.len(), dims.len()) != (self.space().n_params(), self.n_dims()) {
            return Err(Error::SpaceMismatch(format!(
                "contains: {params:?} -> {dims:?} is not a point of {}",
                self.space()
            )));
        }
        self.0.contains(
            &params.iter().chain(dims).map(|&value| value.into()).collect::<Vec<_>>(),
            budget,
        )
    }

    /// All its points, in lexicographic order with the parameters first. The dimensions and the
    /// parameters must be bounded.
    pub fn points(&self, budget: &Budget) -> Result<Vec<Point>> {
        self.0.points(budget)
    }

    /// The number of [`points`](Self::points), found without listing them all.
    pub fn count(&self, budget: &Budget) -> Result<Int> {
        self.0.count(budget)
    }
}
