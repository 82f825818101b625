//! Quasi-affine expressions and constraints.

use super::{Error, Int, Result};
use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

/// What a coefficient of an [`Aff`] multiplies.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// The parameter at this position.
    Param(usize),
    /// The dimension at this position. A relation's inputs come before its outputs.
    Dim(usize),
    /// `floor(numerator / denominator)`, with a denominator of at least 2.
    Floor(Arc<Aff>, Int),
}

/// An integer quasi-affine expression, such as `n - 2i + floor((i + 1)/3)`.
///
/// It has no space: its parameters and dimensions are positions in whichever it is used with.
///
/// ```
/// use polylift::presburger::Aff;
///
/// let tile = (Aff::dim(0) + Aff::param(0) - 1).floor_div(32)?;
/// assert_eq!(tile.evaluate(&[10], &[60])?, 2);
/// # Ok::<(), polylift::presburger::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Aff {
    terms: Vec<(Term, Int)>,
    constant: Int,
}

impl Aff {
    /// A constant.
    pub fn constant(value: impl Into<Int>) -> Self {
        Self { terms: Vec::new(), constant: value.into() }
    }

    /// The parameter at a position.
    pub fn param(position: usize) -> Self {
        Self::term(Term::Param(position))
    }

    /// The dimension at a position.
    pub fn dim(position: usize) -> Self {
        Self::term(Term::Dim(position))
    }

    fn term(term: Term) -> Self {
        Self { terms: vec![(term, Int::ONE)], constant: Int::ZERO }
    }

    /// The affine expression with these coefficients.
    pub fn from_coefficients(constant: i64, params: &[i64], dims: &[i64]) -> Self {
        let params = params.iter().enumerate().map(|(i, &a)| (Term::Param(i), a));
        let dims = dims.iter().enumerate().map(|(i, &a)| (Term::Dim(i), a));
        let terms = params.chain(dims).filter(|(_, a)| *a != 0).map(|(term, a)| (term, a.into()));
        Self { terms: terms.collect(), constant: constant.into() }
    }

    /// The affine expression of a row `[constant | parameters | dimensions]`.
    pub(super) fn from_row(row: &[Int], n_params: usize) -> Self {
        let term = |i: usize| i.checked_sub(n_params).map_or(Term::Param(i), Term::Dim);
        let used = row[1..].iter().enumerate().filter(|(_, a)| !a.is_zero());
        Self { terms: used.map(|(i, a)| (term(i), a.clone())).collect(), constant: row[0].clone() }
    }

    /// The constant term.
    pub fn constant_term(&self) -> &Int {
        &self.constant
    }

    /// The other terms, in order, with their coefficients. None of these is zero.
    pub fn terms(&self) -> &[(Term, Int)] {
        &self.terms
    }

    /// The coefficient of a dimension, outside any floor.
    pub fn dim_coefficient(&self, position: usize) -> Int {
        self.coefficient(&Term::Dim(position))
    }

    /// The coefficient of a parameter, outside any floor.
    pub fn param_coefficient(&self, position: usize) -> Int {
        self.coefficient(&Term::Param(position))
    }

    /// The other terms and the constant.
    pub(crate) fn without(&self, term: &Term) -> Aff {
        let mut rest = self.clone();
        rest.terms.retain(|(own, _)| own != term);
        rest
    }

    pub(crate) fn coefficient(&self, term: &Term) -> Int {
        self.terms.iter().find(|(own, _)| own == term).map_or(Int::ZERO, |(_, a)| a.clone())
    }

    /// Its value, if it is a constant.
    pub fn as_constant(&self) -> Option<&Int> {
        self.terms.is_empty().then_some(&self.constant)
    }

    /// Whether it has no floor.
    pub fn is_affine(&self) -> bool {
        !matches!(self.terms.last(), Some((Term::Floor(..), _)))
    }

    /// Whether a dimension occurs in it, inside a floor or not.
    pub fn involves_dim(&self, position: usize) -> bool {
        self.mentions(&|term| *term == Term::Dim(position))
    }

    /// Whether a parameter occurs in it, inside a floor or not.
    pub fn involves_param(&self, position: usize) -> bool {
        self.mentions(&|term| *term == Term::Param(position))
    }

    pub(super) fn mentions(&self, test: &dyn Fn(&Term) -> bool) -> bool {
        self.terms.iter().any(|(term, _)| match term {
            Term::Floor(numerator, _) => numerator.mentions(test),
            _ => test(term),
        })
    }

    /// The number of terms, those inside floors included.
    pub(super) fn size(&self) -> usize {
        let size = |(term, _): &(Term, Int)| match term {
            Term::Floor(numerator, _) => 1 + numerator.size(),
            _ => 1,
        };
        self.terms.iter().map(size).sum()
    }

    /// How deeply its floors nest.
    pub(super) fn depth(&self) -> usize {
        let depth = |(term, _): &(Term, Int)| match term {
            Term::Floor(numerator, _) => 1 + numerator.depth(),
            _ => 0,
        };
        self.terms.iter().map(depth).max().unwrap_or(0)
    }

    /// Fails if it uses a position beyond these.
    pub(super) fn check_positions(&self, n_params: usize, n_dims: usize) -> Result<()> {
        let outside = |term: &Term| match *term {
            Term::Param(i) => i >= n_params,
            Term::Dim(i) => i >= n_dims,
            Term::Floor(..) => false,
        };
        if self.mentions(&outside) {
            return Err(Error::InvalidArgument(format!(
                "{self} does not fit a space of {n_params} parameters and {n_dims} dimensions"
            )));
        }
        Ok(())
    }

    /// `factor * self`.
    #[must_use]
    pub fn scale(&self, factor: &Int) -> Aff {
        Aff::default().plus_multiple(factor, self)
    }

    /// `self + factor * other`.
    pub(crate) fn plus_multiple(mut self, factor: &Int, other: &Aff) -> Aff {
        if factor.is_zero() {
            return self;
        }
        self.constant.add_product(factor, &other.constant);
        let mut at = 0;
        for (term, a) in &other.terms {
            at += self.terms[at..].iter().take_while(|(own, _)| own < term).count();
            match self.terms.get_mut(at) {
                Some((own, sum)) if own == term => {
                    sum.add_product(factor, a);
                    if sum.is_zero() {
                        self.terms.remove(at);
                    }
                }
                _ => self.terms.insert(at, (term.clone(), factor * a)),
            }
        }
        self
    }

    /// `floor(self / divisor)`, for a positive divisor.
    pub fn floor_div(&self, divisor: impl Into<Int>) -> Result<Aff> {
        Ok(self.floor(&positive(divisor.into())?))
    }

    /// `ceil(self / divisor)`, for a positive divisor.
    pub fn ceil_div(&self, divisor: impl Into<Int>) -> Result<Aff> {
        let divisor = positive(divisor.into())?;
        Ok((self + Aff::constant(&divisor - Int::ONE)).floor(&divisor))
    }

    /// `self mod divisor`, which lies in `0..divisor`, for a positive divisor.
    pub fn modulo(&self, divisor: impl Into<Int>) -> Result<Aff> {
        let divisor = positive(divisor.into())?;
        Ok(self.clone().plus_multiple(&-&divisor, &self.floor(&divisor)))
    }

    /// `floor(self / divisor)` for a divisor known to be positive, with whole multiples moved out.
    pub(crate) fn floor(&self, divisor: &Int) -> Aff {
        let (mut whole, mut rest) = (Aff::default(), Aff::default());
        let mut common = divisor.clone();
        for (term, a) in &self.terms {
            if a.is_multiple_of(divisor) {
                whole.terms.push((term.clone(), a.div_floor(divisor)));
            } else {
                common = common.gcd(a);
                rest.terms.push((term.clone(), a.clone()));
            }
        }
        if rest.terms.is_empty() {
            whole.constant = self.constant.div_floor(divisor);
            return whole;
        }
        rest.constant = self.constant.div_floor(&common);
        for (_, a) in &mut rest.terms {
            *a = a.div_floor(&common);
        }
        let divisor = divisor.div_floor(&common);
        if let [(Term::Floor(numerator, inner), a)] = &rest.terms[..]
            && a.is_one()
        {
            let numerator = &**numerator + Aff::constant(&rest.constant * inner);
            return whole + numerator.floor(&(inner * divisor));
        }
        whole + Aff::term(Term::Floor(Arc::new(rest), divisor))
    }

    /// Replaces dimension `i` by `dims[i]`. Dimensions past the end of `dims` stay.
    #[must_use]
    pub fn compose(&self, dims: &[Aff]) -> Aff {
        self.substitute(&|term| match term {
            Term::Dim(i) => dims.get(*i).cloned(),
            _ => None,
        })
    }

    /// Replaces each parameter and dimension for which `value` gives an expression.
    #[must_use]
    pub fn substitute(&self, value: &dyn Fn(&Term) -> Option<Aff>) -> Aff {
        self.terms.iter().fold(Aff::constant(&self.constant), |sum, (term, a)| {
            let replaced = match term {
                Term::Floor(numerator, divisor) => numerator.substitute(value).floor(divisor),
                _ => value(term).unwrap_or_else(|| Aff::term(term.clone())),
            };
            sum.plus_multiple(a, &replaced)
        })
    }

    /// Its value at a point.
    pub fn evaluate(&self, params: &[i64], dims: &[i64]) -> Result<Int> {
        self.check_positions(params.len(), dims.len())?;
        Ok(self.value(params, dims))
    }

    fn value(&self, params: &[i64], dims: &[i64]) -> Int {
        self.terms.iter().fold(self.constant.clone(), |sum, (term, a)| {
            sum + a * match term {
                Term::Param(i) => params[*i].into(),
                Term::Dim(i) => dims[*i].into(),
                Term::Floor(numerator, divisor) => numerator.value(params, dims).div_floor(divisor),
            }
        })
    }

    /// The sign of a constant expression.
    pub(super) fn constant_sign(&self) -> Option<Ordering> {
        self.as_constant().map(|value| value.cmp(&Int::ZERO))
    }
}

fn positive(divisor: Int) -> Result<Int> {
    if divisor.is_positive() {
        Ok(divisor)
    } else {
        Err(Error::InvalidArgument(format!("the divisor {divisor} is not positive")))
    }
}

impl From<Term> for Aff {
    /// The term alone. As in SMT-LIB's total division, a floor with a denominator of zero is zero.
    fn from(term: Term) -> Self {
        match term {
            Term::Floor(numerator, divisor) => match divisor.cmp(&Int::ZERO) {
                Ordering::Greater => numerator.floor(&divisor),
                Ordering::Less => (-&*numerator).floor(&-divisor),
                Ordering::Equal => Aff::default(),
            },
            _ => Aff::term(term),
        }
    }
}

macro_rules! operators {
    ($($left:ty),*) => {$(
        operators!(@sum $left, Add add, Int::ONE);
        operators!(@sum $left, Sub sub, Int::MINUS_ONE);
        impl Mul<i64> for $left {
            type Output = Aff;
            fn mul(self, factor: i64) -> Aff {
                self.scale(&factor.into())
            }
        }
        impl Neg for $left {
            type Output = Aff;
            fn neg(self) -> Aff {
                self.scale(&Int::MINUS_ONE)
            }
        }
    )*};
    (@sum $left:ty, $trait:ident $method:ident, $sign:expr) => {
        impl $trait<&Aff> for $left {
            type Output = Aff;
            fn $method(self, other: &Aff) -> Aff {
                Aff::from(self).plus_multiple(&$sign, other)
            }
        }
        impl $trait<Aff> for $left {
            type Output = Aff;
            fn $method(self, other: Aff) -> Aff {
                self.$method(&other)
            }
        }
        impl $trait<i64> for $left {
            type Output = Aff;
            fn $method(self, other: i64) -> Aff {
                self.$method(&Aff::constant(other))
            }
        }
    };
}

operators!(Aff, &Aff);

impl From<&Aff> for Aff {
    fn from(aff: &Aff) -> Aff {
        aff.clone()
    }
}

/// An equality or an inequality.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// The expression is zero.
    Zero(Aff),
    /// The expression is at least zero.
    NonNegative(Aff),
}

impl Constraint {
    /// `a = b`.
    pub fn eq(a: Aff, b: Aff) -> Self {
        Self::Zero(a - b)
    }

    /// `a >= b`.
    pub fn ge(a: Aff, b: Aff) -> Self {
        Self::NonNegative(a - b)
    }

    /// `a > b`.
    pub fn gt(a: Aff, b: Aff) -> Self {
        Self::NonNegative(a - b - 1)
    }

    /// `a <= b`.
    pub fn le(a: Aff, b: Aff) -> Self {
        Self::ge(b, a)
    }

    /// `a < b`.
    pub fn lt(a: Aff, b: Aff) -> Self {
        Self::gt(b, a)
    }

    /// The expression that is compared with zero.
    pub fn aff(&self) -> &Aff {
        match self {
            Self::Zero(aff) | Self::NonNegative(aff) => aff,
        }
    }
}
