//! Conditions in a normal form, so that equal ones are nearly always written alike.

use crate::presburger::{Aff, Constraint, Int, Term};

/// An equality is a pair of opposite inequalities.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    NonNegative(Aff),
    /// The expression is a multiple of the number, which is at least 2.
    Multiple(Aff, Int),
}

impl Condition {
    pub fn never() -> Condition {
        Condition::NonNegative(Aff::constant(-1))
    }

    /// `aff >= 0`, or nothing if that always holds.
    pub fn non_negative(mut aff: Aff) -> Option<Condition> {
        loop {
            if let Some(value) = aff.as_constant() {
                return value.is_negative().then(Condition::never);
            }
            let common = content(&aff);
            if !common.is_one() {
                aff = aff.floor(&common);
            }
            if aff.is_affine() {
                return Some(Condition::NonNegative(aff));
            }
            let floors: Vec<_> = floors(&aff).collect();
            let [floor] = floors[..] else {
                return Some(Condition::NonNegative(aff));
            };
            let relaxed = floor.relax(&aff);
            if floor.coefficient.abs().is_one() {
                aff = relaxed;
            } else if let Some(most) = relaxed.as_constant() {
                return floor.on_remainder(most, &aff);
            } else {
                return Some(Condition::NonNegative(aff));
            }
        }
    }

    /// That `aff` is a multiple of the positive `modulus`, or nothing if it always is.
    pub fn multiple(aff: &Aff, modulus: &Int) -> Option<Condition> {
        let aff = reduce(aff, modulus);
        let common = content(&aff).gcd(modulus);
        if !aff.constant_term().mod_floor(&common).is_zero() {
            return Some(Condition::never());
        }
        let (aff, modulus) = (aff.floor(&common), modulus.div_floor(&common));
        let is_floor = |term: &Term| matches!(term, Term::Floor(..));
        let leading = aff.terms().iter().rfind(|(term, _)| !is_floor(term));
        let (_, leading) = leading.or(aff.terms().last())?;
        let unit = inverse(leading, &modulus).unwrap_or(Int::ONE);
        let aff = reduce(&aff.scale(&unit), &modulus);
        Some(Condition::Multiple(aff, modulus))
    }

    pub fn aff(&self) -> &Aff {
        match self {
            Condition::NonNegative(aff) | Condition::Multiple(aff, _) => aff,
        }
    }

    pub fn is_never(&self) -> bool {
        self.aff().terms().is_empty()
    }

    /// The same test of `f` of its expression, or nothing if that always holds.
    pub fn map(&self, f: impl FnOnce(&Aff) -> Aff) -> Option<Condition> {
        match self {
            Condition::NonNegative(aff) => Condition::non_negative(f(aff)),
            Condition::Multiple(aff, modulus) => Condition::multiple(&f(aff), modulus),
        }
    }

    pub fn negated(&self) -> Condition {
        match self {
            Condition::NonNegative(aff) => Condition::NonNegative(-aff - 1),
            Condition::Multiple(aff, modulus) => {
                Condition::non_negative(remainder(aff, modulus) - 1).unwrap_or(Condition::never())
            }
        }
    }

    /// Whether the two differ at most in the constant of an inequality.
    #[inline]
    pub fn is_parallel(&self, other: &Condition) -> bool {
        match (self, other) {
            (Condition::NonNegative(a), Condition::NonNegative(b)) => {
                // The first two tests are cheap, and nearly always settle it.
                let (a, b) = (a.terms(), b.terms());
                a.len() == b.len() && a.last().map(|x| &x.1) == b.last().map(|y| &y.1) && a == b
            }
            _ => self == other,
        }
    }

    #[inline]
    pub fn plainly_implies(&self, other: &Condition) -> bool {
        self.is_parallel(other) && self.aff().constant_term() <= other.aff().constant_term()
    }

    /// The constant sum of two opposite inequalities: 0 for an equality, less for a contradiction.
    pub fn slack(&self, other: &Condition) -> Option<Int> {
        let (Condition::NonNegative(a), Condition::NonNegative(b)) = (self, other) else {
            return None;
        };
        let cancel = |(x, y): (&(Term, Int), &(Term, Int))| x.1.is_opposite(&y.1) && x.0 == y.0;
        let opposite =
            a.terms().len() == b.terms().len() && a.terms().iter().zip(b.terms()).all(cancel);
        opposite.then(|| a.constant_term() + b.constant_term())
    }

    pub fn plainly_excludes(&self, other: &Condition) -> bool {
        match (self, other) {
            (Condition::Multiple(a, m), Condition::Multiple(b, n)) => {
                m == n && a.terms() == b.terms() && a != b
            }
            _ => self.slack(other).is_some_and(|slack| slack.is_negative()),
        }
    }

    /// Which side of a dimension this bounds, if it is an inequality that is linear in it.
    pub fn side(&self, dim: usize) -> Option<Side> {
        let Condition::NonNegative(aff) = self else {
            return None;
        };
        match linear_coefficient(aff, dim)?.is_positive() {
            true => Some(Side::Lower),
            false => Some(Side::Upper),
        }
    }
}

pub(super) fn conditions(constraints: &[Constraint]) -> impl Iterator<Item = Condition> {
    let sides = constraints.iter().flat_map(|constraint| match constraint {
        Constraint::Zero(aff) => [Some(aff.clone()), Some(-aff)],
        Constraint::NonNegative(aff) => [Some(aff.clone()), None],
    });
    sides.flatten().filter_map(Condition::non_negative)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Lower,
    Upper,
}

/// The term `coefficient * floor(numerator / denominator)` of an expression.
#[derive(Clone, Copy)]
pub(super) struct Floor<'a> {
    pub term: &'a Term,
    pub coefficient: &'a Int,
    pub numerator: &'a Aff,
    pub denominator: &'a Int,
}

pub(super) fn floors(aff: &Aff) -> impl Iterator<Item = Floor<'_>> {
    aff.terms().iter().filter_map(|(term, coefficient)| match term {
        Term::Floor(numerator, denominator) => {
            Some(Floor { term, coefficient, numerator, denominator })
        }
        _ => None,
    })
}

impl Floor<'_> {
    /// The other terms of `aff`, which holds this one.
    pub fn rest_of(&self, aff: &Aff) -> Aff {
        aff.without(self.term)
    }

    /// An upper bound of `denominator * aff` that does not hold this floor.
    pub fn relax(&self, aff: &Aff) -> Aff {
        let scaled = self.rest_of(aff).scale(self.denominator);
        let bound = scaled.plus_multiple(self.coefficient, self.numerator);
        match self.coefficient.is_negative() {
            true => bound + Aff::constant(self.coefficient * (Int::ONE - self.denominator)),
            false => bound,
        }
    }

    /// `aff >= 0` where `aff` depends only on the remainder of this division: `denominator * aff`
    /// is `most` for the best remainder, and falls by `|coefficient|` with each step from it.
    fn on_remainder(&self, most: &Int, aff: &Aff) -> Option<Condition> {
        let steps = most.div_floor(&self.coefficient.abs());
        if steps.is_negative() {
            Some(Condition::never())
        } else if steps >= self.denominator - Int::ONE {
            None
        } else if steps.is_zero() {
            let best = i64::from(self.coefficient.is_negative());
            Condition::multiple(&(self.numerator + best), self.denominator)
        } else {
            Some(Condition::NonNegative(aff.clone()))
        }
    }
}

/// The coefficient of a dimension that occurs, and not inside a floor.
pub(super) fn linear_coefficient(aff: &Aff, dim: usize) -> Option<Int> {
    let coefficient = aff.dim_coefficient(dim);
    let is_linear = !coefficient.is_zero() && !floors(aff).any(|f| f.numerator.involves_dim(dim));
    is_linear.then_some(coefficient)
}

/// One more than the last dimension that occurs.
pub(super) fn dims_used(aff: &Aff) -> usize {
    let used = aff.terms().iter().map(|(term, _)| match term {
        Term::Param(_) => 0,
        Term::Dim(dim) => dim + 1,
        Term::Floor(numerator, _) => dims_used(numerator),
    });
    used.max().unwrap_or(0)
}

/// `aff` with `value` for one dimension.
pub(super) fn replace(aff: &Aff, dim: usize, value: &Aff) -> Aff {
    aff.substitute(&|term| (*term == Term::Dim(dim)).then(|| value.clone()))
}

/// The least or greatest value of `dim` that `bound >= 0` allows, where `bound` is linear in it.
pub(super) fn solve(bound: &Aff, dim: usize) -> Aff {
    let coefficient = bound.dim_coefficient(dim);
    let rest = bound.without(&Term::Dim(dim));
    match coefficient.is_positive() {
        true => (Aff::constant(&coefficient - Int::ONE) - rest).floor(&coefficient),
        false => rest.floor(&-coefficient),
    }
}

/// The greatest common divisor of the coefficients.
pub(super) fn content(aff: &Aff) -> Int {
    let coefficients = aff.terms().iter().map(|(_, coefficient)| coefficient);
    coefficients.fold(Int::ZERO, |common, coefficient| common.gcd(coefficient))
}

pub(super) fn remainder(aff: &Aff, modulus: &Int) -> Aff {
    aff.clone().plus_multiple(&-modulus, &aff.floor(modulus))
}

/// `aff` with each number replaced by the one nearest to zero that is congruent to it.
pub(super) fn reduce(aff: &Aff, modulus: &Int) -> Aff {
    let nearest = |value: &Int| {
        let residue = value.mod_floor(modulus);
        match &residue + &residue > *modulus {
            true => residue - modulus,
            false => residue,
        }
    };
    let constant = Aff::constant(nearest(aff.constant_term()));
    aff.terms()
        .iter()
        .fold(constant, |sum, (term, a)| sum.plus_multiple(&nearest(a), &Aff::from(term.clone())))
}

/// The number whose product with `value` is 1 modulo `modulus`.
pub(super) fn inverse(value: &Int, modulus: &Int) -> Option<Int> {
    let (mut a, mut b) = (value.mod_floor(modulus), modulus.clone());
    let (mut x, mut y) = (Int::ONE, Int::ZERO);
    while !b.is_zero() {
        let quotient = a.div_floor(&b);
        (a, b) = (b.clone(), a - &quotient * b);
        (x, y) = (y.clone(), x - quotient * y);
    }
    a.is_one().then_some(x)
}
