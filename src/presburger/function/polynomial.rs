//! Quasi-polynomials, which are what counting gives.

use super::piecewise::{Piecewise, Substitution, Value, piecewise_methods, reduced};
use super::{PwAff, PwMultiAff};
use crate::presburger::arith::Fraction;
use crate::presburger::relation::Relation;
use crate::presburger::{
    Aff, Budget, Conjunction, DimType, Error, Int, Params, Point, Result, Set, Space, Term,
};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// The most points of a piece that are shorter to list than its floors are to write.
const MAX_LISTED: usize = 4;

/// The work allowed for finding out whether a piece has so few.
const LISTING: u64 = 5_000;

/// A polynomial with rational coefficients in parameters, dimensions and floors of them, such as
/// `1/2*n^2 + n*floor(n/4)`. Like an [`Aff`], it has no space.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct QPolynomial {
    /// The sorted factors of each monomial, with its coefficient, which is not zero.
    terms: BTreeMap<Vec<Term>, Fraction>,
}

impl From<&Aff> for QPolynomial {
    fn from(aff: &Aff) -> Self {
        let terms = aff
            .terms()
            .iter()
            .map(|(term, a)| (vec![term.clone()], a))
            .chain([(Vec::new(), aff.constant_term())]);
        Self {
            terms: terms
                .filter(|(_, a)| !a.is_zero())
                .map(|(factors, a)| (factors, Fraction::whole(a.clone())))
                .collect(),
        }
    }
}

impl QPolynomial {
    pub(in crate::presburger) fn one() -> Self {
        Self::from(&Aff::constant(1))
    }

    /// Each monomial as the numerator and the positive denominator of its coefficient, and its
    /// factors in order. A power repeats its factor.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&Int, &Int, &[Term])> + Clone {
        self.terms.iter().map(|(factors, a)| (&a.numerator, &a.denominator, &factors[..]))
    }

    /// The most factors in a monomial.
    pub fn degree(&self) -> usize {
        self.terms.keys().map(Vec::len).max().unwrap_or(0)
    }

    /// Its value at a point. That is an integer on its own piece, and elsewhere may be an error.
    pub fn evaluate(&self, params: &[i64], dims: &[i64]) -> Result<Int> {
        let mut sum = Fraction::whole(Int::ZERO);
        for (factors, coefficient) in &self.terms {
            let times = |product: Int, factor: &Term| {
                Ok(product * Aff::from(factor.clone()).evaluate(params, dims)?)
            };
            sum = sum.plus(
                &coefficient.times(&Fraction::whole(factors.iter().try_fold(Int::ONE, times)?)),
            );
        }
        if !sum.denominator.is_one() {
            return Err(Error::InvalidArgument(format!(
                "the value {}/{} is not an integer",
                sum.numerator, sum.denominator
            )));
        }
        Ok(sum.numerator)
    }

    fn add_term(
        &mut self,
        factors: Vec<Term>,
        coefficient: Fraction,
        budget: &Budget,
    ) -> Result<()> {
        budget.charge(16 * (1 + factors.len()) + 8 * coefficient.words().pow(2))?;
        match self.terms.entry(factors) {
            Entry::Vacant(_) if coefficient.numerator.is_zero() => {}
            Entry::Vacant(entry) => _ = entry.insert(coefficient),
            Entry::Occupied(mut entry) => {
                budget.charge(8 * entry.get().words().pow(2))?;
                *entry.get_mut() = entry.get().plus(&coefficient);
                if entry.get().numerator.is_zero() {
                    entry.remove();
                }
            }
        }
        Ok(())
    }

    /// `self += factor * other`.
    pub(in crate::presburger) fn add_multiple(
        &mut self,
        factor: &Fraction,
        other: &Self,
        budget: &Budget,
    ) -> Result<()> {
        other
            .terms
            .iter()
            .try_for_each(|(factors, a)| self.add_term(factors.clone(), factor.times(a), budget))
    }

    pub(in crate::presburger) fn times(&self, other: &Self, budget: &Budget) -> Result<Self> {
        let mut product = Self::default();
        for (own, a) in &self.terms {
            for (theirs, b) in &other.terms {
                let mut factors = [&own[..], theirs].concat();
                factors.sort();
                product.add_term(factors, a.times(b), budget)?;
            }
        }
        Ok(product)
    }
}

impl Value for QPolynomial {
    fn replaced(&self, substitution: Substitution, budget: &Budget) -> Result<Self> {
        let (mut sum, mut values) = (Self::default(), BTreeMap::new());
        for (factors, coefficient) in &self.terms {
            let mut product = None::<Self>;
            for factor in factors {
                let value = match values.entry(factor) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(Self::from(
                        &Aff::from(factor.clone()).replaced(substitution, budget)?,
                    )),
                };
                product =
                    Some(product.map_or_else(
                        || Ok(value.clone()),
                        |product| product.times(value, budget),
                    )?);
            }
            sum.add_multiple(coefficient, &product.unwrap_or_else(Self::one), budget)?;
        }
        Ok(sum)
    }

    fn uses(&self, variable: &Term) -> bool {
        self.terms.keys().flatten().any(|factor| Aff::from(factor.clone()).uses(variable))
    }

    fn outputs_at(
        &self,
        params: &[i64],
        dims: &[i64],
        budget: &Budget,
    ) -> Result<Option<Vec<Int>>> {
        budget.charge(self.terms.keys().map(|factors| 4 + 4 * factors.len()).sum())?;
        Ok(self.evaluate(params, dims).ok().map(|value| vec![value]))
    }
}

/// An integer function given by a [`QPolynomial`] on each of some disjoint sets, and zero
/// elsewhere.
///
/// ```
/// use polylift::presburger::{Budget, Set};
///
/// let budget = &Budget::default();
/// let count = "[n] -> { [i, j] : 0 <= j <= i < n }".parse::<Set>()?.card(budget)?;
/// assert_eq!(count.to_string(), "[n] -> { 1/2*n^2 + 1/2*n : n > 0 }");
/// assert_eq!(count.evaluate(&[1000], &[], budget)?, 500_500);
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct PwQPolynomial {
    values: Piecewise<QPolynomial>,
}

impl PwQPolynomial {
    piecewise_methods!();

    fn with(&self, mut values: Piecewise<QPolynomial>) -> Self {
        values.pieces.retain(|(_, value)| !value.terms.is_empty());
        Self { values }
    }

    /// Zero, for the points of a set's space or for the parameters alone.
    pub fn zero(domain: Space) -> Self {
        Self { values: Piecewise::empty(Set::empty(domain).space().clone()) }
    }

    pub(in crate::presburger) fn from_cases(
        domain: &Space,
        cases: Vec<(Conjunction, QPolynomial)>,
        budget: &Budget,
    ) -> Result<Self> {
        let mut values = Piecewise::empty(domain.clone());
        for (set, value) in cases {
            values.push(Set(Relation::from_simple(domain.clone(), [set])), value, budget)?;
        }
        Ok(Self::zero(domain.clone()).with(values.coalesce(budget)?))
    }

    /// Makes each point of a tiny piece with floors a piece of its own, which coalescing then turns
    /// into a constant or merges into another.
    pub(in crate::presburger) fn with_small_pieces_listed(&self, budget: &Budget) -> Result<Self> {
        let mut values = Piecewise::empty(self.values.space.clone());
        for (set, value) in self.pieces() {
            let has_floors =
                value.terms.keys().flatten().any(|factor| matches!(factor, Term::Floor(..)));
            let listing = |part: &Budget| match set.points(part) {
                Err(Error::Unbounded(_)) => Ok(None),
                points => points.map(Some),
            };
            let points = if has_floors { budget.within(LISTING, listing)?.flatten() } else { None };
            let Some(points) = points.filter(|points| points.len() <= MAX_LISTED) else {
                values.push_inhabited(set.0.clone(), value.clone(), budget)?;
                continue;
            };
            for point in points.iter().map(Point::alone) {
                let value = reduced(value, &point, values.space.n_params(), budget)?;
                values.push_inhabited(
                    Relation::from_simple(values.space.clone(), [point]),
                    value,
                    budget,
                )?;
            }
        }
        Ok(self.with(values))
    }

    /// Each set of inputs, with its polynomial in the parameters and inputs.
    pub fn pieces(&self) -> &[(Set, QPolynomial)] {
        &self.values.pieces
    }

    /// Its value at a point.
    pub fn evaluate(&self, params: &[i64], dims: &[i64], budget: &Budget) -> Result<Int> {
        self.values
            .at(params, dims, budget)?
            .map_or(Ok(Int::ZERO), |value| value.evaluate(params, dims))
    }

    /// The sum.
    pub fn add(&self, other: &Self, budget: &Budget) -> Result<Self> {
        let sum = |own: &QPolynomial, theirs: &QPolynomial| {
            let mut sum = own.clone();
            budget.charge(16 * sum.terms.len())?;
            sum.add_multiple(&Fraction::whole(Int::ONE), theirs, budget).map(|()| sum)
        };
        let both = self.values.zip_with(&other.values, "add", budget, sum)?;
        Ok(self.with(both.or_either(&self.values, &other.values, budget)?.coalesce(budget)?))
    }

    /// The difference.
    pub fn sub(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.add(&other.scale(-1, budget)?, budget)
    }

    /// The product.
    pub fn mul(&self, other: &Self, budget: &Budget) -> Result<Self> {
        Ok(self.with(
            self.values
                .zip_with(&other.values, "mul", budget, |own, theirs| own.times(theirs, budget))?,
        ))
    }

    /// `factor * self`.
    pub fn scale(&self, factor: impl Into<Int>, budget: &Budget) -> Result<Self> {
        self.mul(&PwAff::constant(factor).into(), budget)
    }
}

impl From<PwAff> for PwQPolynomial {
    /// The same function, and zero outside its domain.
    fn from(function: PwAff) -> Self {
        let Piecewise { space, pieces } = function.values;
        let pieces =
            pieces.into_iter().map(|(set, value)| (set, QPolynomial::from(&value))).collect();
        Self::zero(space.clone()).with(Piecewise { space, pieces })
    }
}

/// Piecewise quasi-polynomials on any number of spaces, with the same parameters.
#[derive(Clone)]
pub struct UnionPwQPolynomial {
    pub(in crate::presburger) params: Params,
    pub(in crate::presburger) parts: Vec<PwQPolynomial>,
}

impl UnionPwQPolynomial {
    /// Its part on each space, in order of their tuples.
    pub fn parts(&self) -> &[PwQPolynomial] {
        &self.parts
    }
}
