//! Rational numbers.

use super::Int;

/// A rational number with a positive denominator. The results of its methods are in lowest terms,
/// and only such compare rightly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::presburger) struct Fraction {
    pub numerator: Int,
    pub denominator: Int,
}

impl Fraction {
    pub fn whole(numerator: Int) -> Self {
        Self { numerator, denominator: Int::ONE }
    }

    /// The denominator must not be zero.
    pub fn new(numerator: Int, denominator: Int) -> Self {
        if denominator.is_one() {
            return Self { numerator, denominator };
        }
        let common = numerator.gcd(&denominator);
        let common = if denominator.is_negative() { -common } else { common };
        Self {
            numerator: numerator.div_floor(&common),
            denominator: denominator.div_floor(&common),
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let numerator = &self.numerator * &other.denominator + &other.numerator * &self.denominator;
        Self::new(numerator, &self.denominator * &other.denominator)
    }

    pub fn times(&self, other: &Self) -> Self {
        Self::new(&self.numerator * &other.numerator, &self.denominator * &other.denominator)
    }

    /// Its size in machine words.
    pub fn words(&self) -> usize {
        self.numerator.words().max(self.denominator.words())
    }

    pub fn floor(&self) -> Int {
        self.numerator.div_floor(&self.denominator)
    }

    pub fn ceil(&self) -> Int {
        self.numerator.div_ceil(&self.denominator)
    }
}
