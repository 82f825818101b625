//! Relations in one space.

use super::conjunction::{Conjunction, Direction};
use super::dimensions::{dimension_methods, kind_of};
use super::relation::Relation;
use super::shared::{common_methods, map_methods, single_space_methods};
use super::{
    Aff, Budget, Constraint, DimType, Error, Extremum, Params, PwMultiAff, Result, Set, Space,
    Tuple,
};

/// A relation between integer tuples of two shapes, which may depend on parameters.
///
/// ```
/// use polylift::presburger::{Budget, Map};
///
/// let budget = &Budget::default();
/// let step: Map = "{ S[i] -> S[i + 1] }".parse()?;
/// let twice = step.apply_range(&step, budget)?;
/// assert_eq!(twice.to_string(), "{ S[i] -> S[i + 2] }");
/// assert!(twice.is_bijective(budget)?);
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone)]
#[repr(transparent)]
pub struct Map(pub(super) Relation);

/// A tuple that the space lacks is `[]`.
fn map_space(space: Space) -> Space {
    match space.domain {
        Some(_) => space,
        None => Space::map(
            space.params.clone(),
            space.domain_tuple().clone(),
            space.range_tuple().clone(),
        ),
    }
}

impl Map {
    single_space_methods!(map_space);
    common_methods!();
    map_methods!(Set);
    dimension_methods!(kind, other_kind);

    /// The function that has one expression of the inputs for each output.
    pub fn from_affs(space: Space, outputs: &[Aff]) -> Result<Map> {
        if outputs.len() != space.n_out() {
            return Err(Error::SpaceMismatch(format!(
                "{} expressions for the outputs of {space}",
                outputs.len()
            )));
        }
        outputs
            .iter()
            .try_for_each(|output| output.check_positions(space.n_params(), space.n_in()))?;
        Ok(Map(Relation::graph(map_space(space), outputs.to_vec())))
    }

    /// Each point of `domain` paired with each point of `range`.
    pub fn from_domain_and_range(domain: &Set, range: &Set) -> Map {
        Map(Relation::from_domain_and_range(&domain.0, &range.0))
    }

    /// The strict lexicographic order on a tuple.
    pub fn lex_less(params: Params, tuple: Tuple) -> Map {
        Map(Relation::lex_less(params, tuple))
    }

    /// Its input tuple.
    pub fn domain_tuple(&self) -> &Tuple {
        self.space().domain_tuple()
    }

    /// Its output tuple.
    pub fn range_tuple(&self) -> &Tuple {
        self.space().range_tuple()
    }

    /// The number of inputs.
    pub fn n_in(&self) -> usize {
        self.space().n_in()
    }

    /// The number of outputs.
    pub fn n_out(&self) -> usize {
        self.space().n_out()
    }

    fn space_of(&self, domain: Tuple, range: Tuple) -> Space {
        Space::map(self.parameters().clone(), domain, range)
    }

    /// The same constraints over other tuples of the same total length.
    pub fn with_tuples(&self, domain: Tuple, range: Tuple) -> Result<Map> {
        let space = self.space_of(domain, range);
        self.space().require(space.n_dims() == self.space().n_dims(), "with_tuples", &space)?;
        Ok(Map(self.0.in_space(space)))
    }

    /// `{ x -> y }` where `function(x) -> y` is in it.
    pub fn preimage_domain(&self, domain: Tuple, function: &[Aff]) -> Result<Map> {
        self.0
            .preimage(self.space_of(domain, self.range_tuple().clone()), 0..self.n_in(), function)
            .map(Map)
    }

    /// `{ x -> y }` where `x -> function(y)` is in it. The function's dimensions are those of
    /// `range`.
    pub fn preimage_range(&self, range: Tuple, function: &[Aff]) -> Result<Map> {
        let outputs = self.n_in()..self.space().n_dims();
        self.0
            .preimage(self.space_of(self.domain_tuple().clone(), range), outputs, function)
            .map(Map)
    }

    /// Removes `n` outputs from `first`. The output tuple becomes anonymous.
    pub fn project_out_outputs(&self, first: usize, n: usize, budget: &Budget) -> Result<Map> {
        self.project_out(DimType::Out, first, n, budget)
    }

    /// `{ x -> y }` where `function(x) -> y` is in it.
    pub fn preimage_domain_pw_multi_aff(
        &self,
        function: &PwMultiAff,
        budget: &Budget,
    ) -> Result<Map> {
        self.space().require(
            self.space().domain == function.space().range,
            "preimage_domain",
            function.space(),
        )?;
        self.apply_domain(&function.to_map().reverse(), budget)
    }

    /// `{ x -> y }` where `x -> function(y)` is in it.
    pub fn preimage_range_pw_multi_aff(
        &self,
        function: &PwMultiAff,
        budget: &Budget,
    ) -> Result<Map> {
        self.space().require(
            self.space().range == function.space().range,
            "preimage_range",
            function.space(),
        )?;
        self.apply_range(&function.to_map().reverse(), budget)
    }
}
