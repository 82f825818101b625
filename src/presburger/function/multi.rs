//! Piecewise quasi-affine functions with any number of outputs.

use super::piecewise::{Piecewise, charged, piecewise_methods};
use super::{PwAff, floors};
use crate::presburger::conjunction::{Direction, Piece};
use crate::presburger::dimensions::check_range;
use crate::presburger::relation::Relation;
use crate::presburger::{Aff, Budget, DimType, Error, Int, Map, Params, Result, Set, Space, Tuple};

/// The work that may always go into merging the pieces of an optimum.
const TIDYING: u64 = 200_000;

/// A function given by quasi-affine expressions on each of some disjoint sets.
///
/// ```
/// use polylift::presburger::{Budget, Map};
///
/// let half: Map = "{ [i] -> [j] : i >= 0 and 0 <= i - 2j <= 1 }".parse()?;
/// let function = half.as_function(&Budget::default())?;
/// let (_, outputs) = &function.pieces()[0];
/// assert_eq!(outputs[0].evaluate(&[], &[9])?, 4);
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct PwMultiAff {
    space: Space,
    pub(super) values: Piecewise<Vec<Aff>>,
}

impl PwMultiAff {
    piecewise_methods!();

    pub(super) fn of(values: Piecewise<Vec<Aff>>, range: Tuple) -> Self {
        let space = Space {
            params: values.space.params.clone(),
            domain: values.space.range.clone(),
            range: Some(range),
        };
        Self { space, values }
    }

    fn with(&self, values: Piecewise<Vec<Aff>>) -> Self {
        Self::of(values, self.space.range_tuple().clone())
    }

    /// The function on `domain` that has one expression for each dimension of `range`.
    pub fn new(domain: &Set, range: Tuple, outputs: &[Aff], budget: &Budget) -> Result<Self> {
        if outputs.len() != range.len() {
            return Err(Error::SpaceMismatch(format!(
                "{} expressions for the outputs {range}",
                outputs.len()
            )));
        }
        let space = domain.space();
        outputs
            .iter()
            .try_for_each(|output| output.check_positions(space.n_params(), space.n_dims()))?;
        let mut values = Piecewise::empty(space.clone());
        values.push(domain.clone(), outputs.to_vec(), budget)?;
        Ok(Self::of(values, range))
    }

    pub(in crate::presburger) fn from_graph(graph: &Relation, budget: &Budget) -> Result<Self> {
        if !graph.is_single_valued(budget)? {
            return Err(Error::NotSingleValued);
        }
        Self::optimum(graph, Direction::Least, budget)
    }

    pub(in crate::presburger) fn optimum(
        relation: &Relation,
        direction: Direction,
        budget: &Budget,
    ) -> Result<Self> {
        let (mut function, start) = (Piecewise::empty(relation.space.of_inputs()), budget.spent());
        for Piece { domain, values } in relation.optimum(direction, budget)? {
            function.push_inhabited(
                Relation::from_simple(function.space.clone(), [domain]),
                values,
                budget,
            )?;
        }
        // With many floors, tidying the pieces could cost more than finding them did.
        let tidy = budget.within(TIDYING + (budget.spent() - start) / 4, |part| {
            function.clone().coalesce(part)
        })?;
        let function = match tidy {
            Some(tidy) => tidy,
            None => function.without_redundancies(budget)?,
        };
        let function = function.map(budget, |values| floors::shortened(values, budget))?;
        Ok(Self::of(function, relation.space.range_tuple().clone()))
    }

    /// The space of its graph. A function of the parameters alone has the space of a set.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// Each set of inputs, with one expression of the parameters and inputs for each output.
    pub fn pieces(&self) -> &[(Set, Vec<Aff>)] {
        &self.values.pieces
    }

    /// Its graph. A function of the parameters alone gets the input `[]`.
    pub fn to_map(&self) -> Map {
        let pieces = self.pieces().iter().flat_map(|(set, values)| {
            set.conjunctions()
                .map(|domain| Piece { domain: domain.clone(), values: values.clone() })
        });
        Map::from_conjunctions(
            self.space.clone(),
            pieces.map(|piece| piece.graph(self.space.n_params())),
        )
    }

    /// The values that it takes.
    pub fn range(&self, budget: &Budget) -> Result<Set> {
        self.to_map().range(budget)
    }

    /// One of its outputs.
    pub fn at(&self, position: usize, budget: &Budget) -> Result<PwAff> {
        check_range(position, 1, self.space.n_out())?;
        Ok(PwAff { values: self.values.map(budget, |values| Ok(values[position].clone()))? })
    }

    /// Its outputs at a point, if that is in its domain.
    pub fn evaluate(
        &self,
        params: &[i64],
        dims: &[i64],
        budget: &Budget,
    ) -> Result<Option<Vec<Int>>> {
        let evaluate =
            |values: &Vec<Aff>| values.iter().map(|value| value.evaluate(params, dims)).collect();
        self.values.at(params, dims, budget)?.map(evaluate).transpose()
    }

    /// Whether both have the same domain, and the same outputs there.
    pub fn is_equal(&self, other: &Self, budget: &Budget) -> Result<bool> {
        self.to_map().is_equal(&other.to_map(), budget)
    }

    fn plus_multiple(
        &self,
        factor: &Int,
        other: &Self,
        operation: &str,
        budget: &Budget,
    ) -> Result<Self> {
        self.space.require(self.space.range == other.space.range, operation, &other.space)?;
        let sum = |own: &Vec<Aff>, theirs: &Vec<Aff>| {
            own.iter()
                .zip(theirs)
                .map(|(own, theirs)| charged(own.clone().plus_multiple(factor, theirs), budget))
                .collect()
        };
        Ok(self.with(self.values.zip_with(&other.values, operation, budget, sum)?))
    }

    /// The sum, where both are defined.
    pub fn add(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.plus_multiple(&Int::ONE, other, "add", budget)
    }

    /// The difference, where both are defined.
    pub fn sub(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.plus_multiple(&Int::MINUS_ONE, other, "sub", budget)
    }

    /// The sum where both are defined, and either where only it is.
    pub fn union_add(&self, other: &Self, budget: &Budget) -> Result<Self> {
        let sum = self.plus_multiple(&Int::ONE, other, "union_add", budget)?;
        Ok(self.with(sum.values.or_either(&self.values, &other.values, budget)?))
    }

    /// Each output times `factor`.
    pub fn scale(&self, factor: impl Into<Int>, budget: &Budget) -> Result<Self> {
        let factor = factor.into();
        let scale = |values: &Vec<Aff>| {
            values.iter().map(|value| charged(value.scale(&factor), budget)).collect()
        };
        Ok(self.with(self.values.map(budget, scale)?))
    }

    /// Each output negated.
    pub fn neg(&self, budget: &Budget) -> Result<Self> {
        self.scale(-1, budget)
    }

    /// `x -> [self(x) -> other(x)]`, where both are defined.
    pub fn range_product(&self, other: &Self, budget: &Budget) -> Result<Self> {
        let both = |own: &Vec<Aff>, theirs: &Vec<Aff>| {
            own.iter().chain(theirs).map(|aff| charged(aff.clone(), budget)).collect()
        };
        let range =
            Tuple::wrapping(self.space.range_tuple().clone(), other.space.range_tuple().clone());
        Ok(Self::of(self.values.zip_with(&other.values, "range_product", budget, both)?, range))
    }

    /// Like [`range_product`](Self::range_product), with all outputs in one anonymous tuple.
    pub fn flat_range_product(&self, other: &Self, budget: &Budget) -> Result<Self> {
        let nested = self.range_product(other, budget)?;
        Ok(Self::of(nested.values, Tuple::anonymous(nested.space.n_out())))
    }
}

impl From<PwAff> for PwMultiAff {
    /// The function with one anonymous output.
    fn from(function: PwAff) -> Self {
        let pieces =
            function.values.pieces.into_iter().map(|(set, value)| (set, vec![value])).collect();
        Self::of(Piecewise { space: function.values.space, pieces }, Tuple::anonymous(1))
    }
}
