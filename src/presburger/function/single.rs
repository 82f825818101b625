//! Piecewise quasi-affine functions with one value: the arithmetic of bounds and subscripts.

use super::PwMultiAff;
use super::piecewise::{Piecewise, charged, piecewise_methods};
use crate::presburger::{
    Aff, Budget, Constraint, DimType, Error, Extremum, Int, Params, Result, Set, Space,
};

/// An integer function given by a quasi-affine expression on each of some disjoint sets.
///
/// An operation on two functions is defined where both are, unless its name starts with `union`.
/// A function of the parameters alone goes with any other.
///
/// ```
/// use polylift::presburger::{Budget, PwAff};
///
/// let budget = &Budget::default();
/// let tile_end: PwAff = "{ [t] -> [32t + 32] }".parse()?;
/// let end = tile_end.min(&"[n] -> { [n] }".parse()?, budget)?;
/// assert_eq!(end.evaluate(&[100], &[3], budget)?, Some(100.into()));
/// assert_eq!(end.lt_set(&tile_end, budget)?.to_string(), "[n] -> { [t] : 32t >= n - 31 }");
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct PwAff {
    pub(super) values: Piecewise<Aff>,
}

/// The sets on which a comparison of two functions holds.
macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident: $($constraint:ident)or+;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, other: &Self, budget: &Budget) -> Result<Set> {
            self.where_any(&[$(Constraint::$constraint),+], other, stringify!($name), budget)
        }
    )*};
}

impl PwAff {
    piecewise_methods!();

    fn with(&self, values: Piecewise<Aff>) -> Self {
        Self { values }
    }

    /// The function that is `value` on `domain`, a set of inputs or of parameter values.
    pub fn new(domain: &Set, value: Aff, budget: &Budget) -> Result<Self> {
        value.check_positions(domain.space().n_params(), domain.n_dims())?;
        let mut values = Piecewise::empty(domain.space().clone());
        values.push(domain.clone(), value, budget)?;
        Ok(Self { values })
    }

    /// A constant, as a function of no parameters.
    pub fn constant(value: impl Into<Int>) -> Self {
        let space = Space::params_only(Params::default());
        Self {
            values: Piecewise {
                pieces: vec![(Set::universe(space.clone()), Aff::constant(value))],
                space,
            },
        }
    }

    /// The function that is 1 on `set` and 0 elsewhere.
    pub fn indicator_function(set: &Set, budget: &Budget) -> Result<Self> {
        let mut function = Self::new(set, Aff::constant(1), budget)?;
        function.values.push(set.complement(budget)?, Aff::default(), budget)?;
        Ok(function)
    }

    /// Each set of inputs, with an expression of the parameters and inputs.
    pub fn pieces(&self) -> &[(Set, Aff)] {
        &self.values.pieces
    }

    /// Its value at a point, if that is in its domain.
    pub fn evaluate(&self, params: &[i64], dims: &[i64], budget: &Budget) -> Result<Option<Int>> {
        self.values.at(params, dims, budget)?.map(|value| value.evaluate(params, dims)).transpose()
    }

    /// Whether both have the same domain, and the same value there.
    pub fn is_equal(&self, other: &Self, budget: &Budget) -> Result<bool> {
        Ok(self.domain().is_equal(&other.domain(), budget)?
            && self.ne_set(other, budget)?.is_empty(budget)?)
    }

    /// Whether the expression of each piece is a constant.
    pub fn is_cst(&self) -> bool {
        self.pieces().iter().all(|(_, value)| value.as_constant().is_some())
    }

    /// Its least value, over all inputs and all values of the parameters.
    pub fn minimum(&self, budget: &Budget) -> Result<Extremum> {
        PwMultiAff::from(self.clone()).range(budget)?.minimum(&Aff::dim(0), budget)
    }

    /// Its greatest value, over all inputs and all values of the parameters.
    pub fn maximum(&self, budget: &Budget) -> Result<Extremum> {
        PwMultiAff::from(self.clone()).range(budget)?.maximum(&Aff::dim(0), budget)
    }

    fn map(&self, budget: &Budget, change: impl Fn(&Aff) -> Result<Aff>) -> Result<Self> {
        Ok(self.with(self.values.map(budget, |value| charged(change(value)?, budget))?))
    }

    fn zip_with(
        &self,
        other: &Self,
        operation: &str,
        budget: &Budget,
        combine: impl Fn(&Aff, &Aff) -> Result<Aff>,
    ) -> Result<Self> {
        Ok(self.with(
            self.values.zip_with(&other.values, operation, budget, |a, b| {
                charged(combine(a, b)?, budget)
            })?,
        ))
    }

    /// The sum.
    pub fn add(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.zip_with(other, "add", budget, |a, b| Ok(a + b))
    }

    /// The difference.
    pub fn sub(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.zip_with(other, "sub", budget, |a, b| Ok(a - b))
    }

    /// The product. Wherever two pieces meet, one of them must be a constant.
    pub fn mul(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.zip_with(other, "mul", budget, |a, b| match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) => Ok(b.scale(factor)),
            (_, Some(factor)) => Ok(a.scale(factor)),
            _ => Err(Error::InvalidArgument("a product of two variables is not affine".into())),
        })
    }

    /// `factor * self`.
    pub fn scale(&self, factor: impl Into<Int>, budget: &Budget) -> Result<Self> {
        let factor = factor.into();
        self.map(budget, |value| Ok(value.scale(&factor)))
    }

    /// `-self`.
    pub fn neg(&self, budget: &Budget) -> Result<Self> {
        self.scale(-1, budget)
    }

    /// `floor(self / divisor)`, for a positive divisor.
    pub fn floor_div(&self, divisor: impl Into<Int>, budget: &Budget) -> Result<Self> {
        let divisor = divisor.into();
        self.map(budget, |value| value.floor_div(&divisor))
    }

    /// `ceil(self / divisor)`, for a positive divisor.
    pub fn ceil_div(&self, divisor: impl Into<Int>, budget: &Budget) -> Result<Self> {
        let divisor = divisor.into();
        self.map(budget, |value| value.ceil_div(&divisor))
    }

    /// `self mod divisor`, which lies in `0..divisor`, for a positive divisor.
    pub fn modulo(&self, divisor: impl Into<Int>, budget: &Budget) -> Result<Self> {
        let divisor = divisor.into();
        self.map(budget, |value| value.modulo(&divisor))
    }

    /// C's `self / divisor`, which rounds towards zero, for a positive divisor.
    pub fn tdiv_q(&self, divisor: impl Into<Int>, budget: &Budget) -> Result<Self> {
        let divisor = divisor.into();
        let is_negative =
            Self::indicator_function(&self.lt_set(&Self::constant(0), budget)?, budget)?;
        is_negative.cond(
            &self.ceil_div(&divisor, budget)?,
            &self.floor_div(&divisor, budget)?,
            budget,
        )
    }

    /// C's `self % divisor`, which has the sign of `self`, for a positive divisor.
    pub fn tdiv_r(&self, divisor: impl Into<Int>, budget: &Budget) -> Result<Self> {
        let divisor = divisor.into();
        self.sub(&self.tdiv_q(&divisor, budget)?.scale(divisor, budget)?, budget)
    }

    /// C's `self ? then : otherwise`. Each branch need only be defined where it is taken.
    pub fn cond(&self, then: &Self, otherwise: &Self, budget: &Budget) -> Result<Self> {
        let zero = Self::constant(0);
        let then = then.intersect_domain(&self.ne_set(&zero, budget)?, budget)?;
        then.union_add(&otherwise.intersect_domain(&self.eq_set(&zero, budget)?, budget)?, budget)
    }

    /// Its own value where `wins(own, theirs)`, and the other where `loses(own, theirs)`.
    fn choose(
        &self,
        other: &Self,
        [wins, loses]: [Comparison; 2],
        operation: &str,
        budget: &Budget,
    ) -> Result<Self> {
        let chosen =
            self.values.zip(&other.values, operation, budget, |result, both, own, theirs| {
                let lost = both.constrain(&[loses(own.clone(), theirs.clone())])?;
                if lost.is_empty(budget)? {
                    return result.push(both, own.clone(), budget);
                }
                // A tie alone is no reason for a second piece.
                if both.constrain(&[loses(theirs.clone(), own.clone())])?.is_empty(budget)? {
                    return result.push(both, theirs.clone(), budget);
                }
                result.push(
                    both.constrain(&[wins(own.clone(), theirs.clone())])?,
                    own.clone(),
                    budget,
                )?;
                result.push(lost, theirs.clone(), budget)
            })?;
        Ok(self.with(chosen.coalesce(budget)?))
    }

    /// The lesser.
    pub fn min(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.choose(other, [Constraint::le, Constraint::gt], "min", budget)
    }

    /// The greater.
    pub fn max(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.choose(other, [Constraint::ge, Constraint::lt], "max", budget)
    }

    fn or_either(self, a: &Self, b: &Self, budget: &Budget) -> Result<Self> {
        Ok(a.with(self.values.or_either(&a.values, &b.values, budget)?.coalesce(budget)?))
    }

    /// The sum where both are defined, and either where only it is.
    pub fn union_add(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.add(other, budget)?.or_either(self, other, budget)
    }

    /// The lesser where both are defined, and either where only it is.
    pub fn union_min(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.min(other, budget)?.or_either(self, other, budget)
    }

    /// The greater where both are defined, and either where only it is.
    pub fn union_max(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.max(other, budget)?.or_either(self, other, budget)
    }

    fn where_any(
        &self,
        comparisons: &[Comparison],
        other: &Self,
        operation: &str,
        budget: &Budget,
    ) -> Result<Set> {
        let holding =
            self.values.zip(&other.values, operation, budget, |result, both, own, theirs| {
                comparisons.iter().try_for_each(|compare| {
                    result.push(
                        both.constrain(&[compare(own.clone(), theirs.clone())])?,
                        Aff::default(),
                        budget,
                    )
                })
            })?;
        holding.domain().coalesce(budget)
    }

    comparisons! {
        /// Where `self = other`.
        eq_set: eq;
        /// Where `self != other`.
        ne_set: lt or gt;
        /// Where `self < other`.
        lt_set: lt;
        /// Where `self <= other`.
        le_set: le;
        /// Where `self > other`.
        gt_set: gt;
        /// Where `self >= other`.
        ge_set: ge;
    }
}

type Comparison = fn(Aff, Aff) -> Constraint;
