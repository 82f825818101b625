//! The standard traits of [`Int`].

use super::{Heap, Int};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

impl From<i64> for Int {
    #[inline]
    fn from(value: i64) -> Int {
        value.checked_mul(2).map_or_else(|| Int::from_wide(value.into()), Int)
    }
}

impl From<i32> for Int {
    #[inline]
    fn from(value: i32) -> Int {
        Int(i64::from(value) << 1)
    }
}

impl From<usize> for Int {
    fn from(value: usize) -> Int {
        Int::from_wide(value as i128)
    }
}

impl From<&Int> for Int {
    fn from(value: &Int) -> Int {
        value.clone()
    }
}

impl PartialEq for Int {
    #[inline(always)]
    fn eq(&self, other: &Int) -> bool {
        self.0 == other.0 || (self.0 & other.0 & 1 != 0 && self.heap() == other.heap())
    }
}

impl Eq for Int {}

impl PartialEq<i64> for Int {
    #[inline]
    fn eq(&self, other: &i64) -> bool {
        self.wide() == Some((*other).into())
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Int) -> Ordering {
        if self.both_small(other) {
            return self.0.cmp(&other.0);
        }
        match (self.is_negative(), other.is_negative()) {
            (false, false) => self.cmp_abs(other),
            (true, true) => other.cmp_abs(self),
            (a, b) => b.cmp(&a),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Int) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Int {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint().hash(state);
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.heap() {
            None => (self.0 >> 1).fmt(f),
            Some(Heap::Wide(value)) => value.fmt(f),
            Some(Heap::Big(value)) => value.fmt(f),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Neg for &Int {
    type Output = Int;
    #[inline(always)]
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl Neg for Int {
    type Output = Int;
    #[inline(always)]
    fn neg(self) -> Int {
        -&self
    }
}

macro_rules! operator {
    ($trait:ident $method:ident, $assign_trait:ident $assign:ident, $checked:ident, $shift:literal) => {
        impl $trait<&Int> for &Int {
            type Output = Int;
            #[inline(always)]
            fn $method(self, other: &Int) -> Int {
                if self.both_small(other)
                    && let Some(word) = self.0.$checked(other.0 >> $shift)
                {
                    return Int(word);
                }
                self.slow(other, i128::$checked, |a, b| a.$method(b))
            }
        }
        impl $trait<Int> for &Int {
            type Output = Int;
            #[inline(always)]
            fn $method(self, other: Int) -> Int {
                self.$method(&other)
            }
        }
        impl $trait<&Int> for Int {
            type Output = Int;
            #[inline(always)]
            fn $method(self, other: &Int) -> Int {
                (&self).$method(other)
            }
        }
        impl $trait<Int> for Int {
            type Output = Int;
            #[inline(always)]
            fn $method(self, other: Int) -> Int {
                (&self).$method(&other)
            }
        }
        impl $assign_trait<&Int> for Int {
            #[inline(always)]
            fn $assign(&mut self, other: &Int) {
                *self = (&*self).$method(other);
            }
        }
        impl $assign_trait<Int> for Int {
            #[inline(always)]
            fn $assign(&mut self, other: Int) {
                *self = (&*self).$method(&other);
            }
        }
    };
}

operator!(Add add, AddAssign add_assign, checked_add, 0);
operator!(Sub sub, SubAssign sub_assign, checked_sub, 0);
operator!(Mul mul, MulAssign mul_assign, checked_mul, 1);
