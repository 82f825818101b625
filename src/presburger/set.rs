//! Sets in one space.

use super::conjunction::{Conjunction, Direction, Positions};
use super::relation::Relation;
use super::shared::{common_methods, single_space_methods};
use super::{
    Aff, Budget, Constraint, Error, Extremum, Int, Map, Params, Point, PwMultiAff, Result, Space,
    Tuple,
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

/// Fails unless `n` dimensions from `first` lie among `len`.
pub(super) fn check_range(first: usize, n: usize, len: usize) -> Result<()> {
    if first.checked_add(n).is_some_and(|end| end <= len) {
        return Ok(());
    }
    Err(Error::InvalidArgument(format!(
        "{n} dimensions from position {first} do not lie in a tuple of {len}"
    )))
}

impl Set {
    single_space_methods!(set_space);
    common_methods!();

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

    /// Removes `n` dimensions from `first`. The tuple becomes anonymous.
    pub fn project_out(&self, first: usize, n: usize, budget: &Budget) -> Result<Set> {
        check_range(first, n, self.n_dims())?;
        let tuple = self.tuple().select((0..first).chain(first + n..self.n_dims()).map(Some));
        self.0.project_out(self.space_of(tuple), first, n, budget).map(Set)
    }

    /// Lets `n` dimensions from `first` take any value.
    pub fn eliminate(&self, first: usize, n: usize, budget: &Budget) -> Result<Set> {
        check_range(first, n, self.n_dims())?;
        let first = self.space().n_params() + first;
        let free = |piece: &mut Conjunction| {
            piece.project_out(first, n, budget).map(|()| piece.insert_vars(first, n))
        };
        self.0.edit(self.space().clone(), free).map(Set)
    }

    /// Adds `n` unconstrained dimensions before position `at`. The tuple becomes anonymous.
    pub fn insert_dims(&self, at: usize, n: usize) -> Result<Set> {
        check_range(at, 0, self.n_dims())?;
        let dims =
            (0..at).map(Some).chain((0..n).map(|_| None)).chain((at..self.n_dims()).map(Some));
        let insert = |piece: &mut Conjunction| {
            piece.insert_vars(self.space().n_params() + at, n);
            Ok(())
        };
        self.0.edit(self.space_of(self.tuple().select(dims)), insert).map(Set)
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

    /// The points at which a dimension has this value.
    pub fn fix_dim(&self, position: usize, value: i64) -> Result<Set> {
        check_range(position, 1, self.n_dims())?;
        Ok(Set(self.0.fix_var(self.space().n_params() + position, value)))
    }

    /// Turns the dimensions from `first` on into new last parameters with these names. The tuple
    /// becomes anonymous.
    pub fn dims_to_params(&self, first: usize, names: &[&str]) -> Result<Set> {
        let (n, n_params, n_vars) = (names.len(), self.space().n_params(), self.space().n_vars());
        check_range(first, n, self.n_dims())?;
        let params = Params::new(self.parameters().iter().chain(names.iter().copied()));
        if let Some(i) =
            (n_params..params.len()).find(|&i| params.position(params.name(i)) != Some(i))
        {
            return Err(Error::InvalidArgument(format!(
                "there is already a parameter {}",
                params.name(i)
            )));
        }
        let tuple = self.tuple().select((0..first).chain(first + n..self.n_dims()).map(Some));
        let (dims, rest) = (n_params + n, n_params + n + first);
        let position: Positions =
            (0..n_params).chain(dims..rest).chain(n_params..dims).chain(rest..n_vars).collect();
        Ok(Set(Relation::new(
            Space::set(params, tuple),
            self.0.iter().map(|piece| piece.remap(n_vars, &position)),
        )))
    }

    /// The relation `{ A -> B }` of a set `{ [A -> B] }`.
    pub fn unwrap(&self) -> Result<Map> {
        self.0.unwrap().map(Map).ok_or_else(|| {
            Error::SpaceMismatch(format!("unwrap: {} does not wrap a relation", self.space()))
        })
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

    /// The least value of a dimension, as a function of the parameters.
    pub fn dim_min(&self, position: usize, budget: &Budget) -> Result<PwMultiAff> {
        PwMultiAff::optimum(&self.one_dim(position, budget)?, Direction::Least, budget)
    }

    /// The greatest value of a dimension, as a function of the parameters.
    pub fn dim_max(&self, position: usize, budget: &Budget) -> Result<PwMultiAff> {
        PwMultiAff::optimum(&self.one_dim(position, budget)?, Direction::Greatest, budget)
    }

    fn one_dim(&self, position: usize, budget: &Budget) -> Result<Relation> {
        check_range(position, 1, self.n_dims())?;
        Ok(self
            .project_out(position + 1, self.n_dims() - position - 1, budget)?
            .project_out(0, position, budget)?
            .0)
    }
}
