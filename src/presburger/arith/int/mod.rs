//! An exact integer in one machine word.

mod operators;

use super::gcd::{gcd_big, gcd_u64, gcd_u128};
use crate::presburger::{Error, Result};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};
use std::borrow::Cow;
use std::cmp::Ordering;
use std::ptr;
use std::sync::Arc;

/// An integer of any size. It allocates only beyond 62 bits.
///
/// ```
/// use polylift::presburger::Int;
///
/// let big = Int::from(i64::MAX) * Int::from(4);
/// assert_eq!(big.to_string(), "36893488147419103228");
/// assert_eq!(big.div_floor(&Int::from(8)).to_i64(), Ok(i64::MAX / 2));
/// ```
// An even word is twice the value. An odd word owns one count of an `Arc<Heap>`: it holds half the
// address, and the value's sign in its own sign bit, so that tests of sign never branch.
// Every value has one representation, the smallest that holds it.
#[derive(Default)]
pub struct Int(i64);

#[derive(PartialEq, Eq, Hash)]
enum Heap {
    /// Never `i128::MIN`, so that negation and division cannot overflow.
    Wide(i128),
    Big(BigInt),
}

impl Int {
    /// Zero.
    pub const ZERO: Int = Int(0);
    /// One.
    pub const ONE: Int = Int(2);
    pub(crate) const MINUS_ONE: Int = Int(-2);

    #[inline(always)]
    pub(crate) fn is_small(&self) -> bool {
        self.0 & 1 == 0
    }

    #[inline(always)]
    fn both_small(&self, other: &Int) -> bool {
        (self.0 | other.0) & 1 == 0
    }

    fn boxed(value: Heap, negative: bool) -> Int {
        let address = Arc::into_raw(Arc::new(value)).expose_provenance() as u64;
        Int((address >> 1 | 1 | u64::from(negative) << 63) as i64)
    }

    fn pointer(&self) -> *const Heap {
        // `Heap` is aligned to at least 4 bytes, so the tag took no bit of the address.
        ptr::with_exposed_provenance(((self.0 as u64 & !1) << 1) as usize)
    }

    #[inline]
    fn heap(&self) -> Option<&Heap> {
        // SAFETY: an odd word owns a count of the `Arc` it points into, for as long as it lives.
        (!self.is_small()).then(|| unsafe { &*self.pointer() })
    }

    #[inline]
    fn wide(&self) -> Option<i128> {
        match self.heap() {
            None => Some((self.0 >> 1).into()),
            Some(Heap::Wide(value)) => Some(*value),
            Some(Heap::Big(_)) => None,
        }
    }

    fn big(&self) -> Cow<'_, BigInt> {
        match self.heap() {
            None => Cow::Owned((self.0 >> 1).into()),
            Some(Heap::Wide(value)) => Cow::Owned((*value).into()),
            Some(Heap::Big(value)) => Cow::Borrowed(value),
        }
    }

    #[inline]
    fn from_wide(value: i128) -> Int {
        if (-(1 << 62)..1 << 62).contains(&value) {
            Int((value as i64) << 1)
        } else if value == i128::MIN {
            Int::boxed(Heap::Big(value.into()), true)
        } else {
            Int::boxed(Heap::Wide(value), value < 0)
        }
    }

    fn from_big(value: BigInt) -> Int {
        match value.to_i128() {
            Some(value) => Int::from_wide(value),
            None => {
                let negative = value.is_negative();
                Int::boxed(Heap::Big(value), negative)
            }
        }
    }

    /// Reads ASCII digits.
    pub(crate) fn from_digits(digits: &str) -> Option<Int> {
        match digits.parse::<i128>() {
            Ok(value) => Some(Int::from_wide(value)),
            Err(_) => digits.parse().ok().map(Int::from_big),
        }
    }

    /// The integer part of a finite number, and zero for any other.
    pub(crate) fn from_f64(value: f64) -> Int {
        if value.abs() < 1e18 {
            return Int::from(value as i64);
        }
        num_traits::FromPrimitive::from_f64(value).map_or(Int::ZERO, Int::from_big)
    }

    /// The nearest `f64`, which may be infinite.
    #[inline]
    pub(crate) fn to_f64(&self) -> f64 {
        match self.heap() {
            None => (self.0 >> 1) as f64,
            Some(Heap::Wide(value)) => *value as f64,
            Some(Heap::Big(value)) => value.to_f64().unwrap_or(f64::INFINITY),
        }
    }

    /// The value as a machine integer, or [`Error::Overflow`].
    #[inline]
    pub fn to_i64(&self) -> Result<i64> {
        if self.is_small() {
            return Ok(self.0 >> 1);
        }
        self.wide().and_then(|value| value.try_into().ok()).ok_or(Error::Overflow)
    }

    /// Whether it is 0.
    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        self.0 == 0
    }

    /// Whether it is 1.
    #[inline(always)]
    pub fn is_one(&self) -> bool {
        self.0 == 2
    }

    /// Whether it is 1 or -1.
    #[inline(always)]
    pub(crate) fn is_unit(&self) -> bool {
        self.0 == 2 || self.0 == -2
    }

    /// Whether it is below 0.
    #[inline(always)]
    pub fn is_negative(&self) -> bool {
        self.0 < 0
    }

    /// Whether it is above 0.
    #[inline(always)]
    pub fn is_positive(&self) -> bool {
        self.0 > 0
    }

    /// The number of 64-bit words in it.
    pub(crate) fn words(&self) -> usize {
        match self.heap() {
            None => 1,
            Some(Heap::Wide(_)) => 2,
            Some(Heap::Big(value)) => value.iter_u64_digits().len(),
        }
    }

    /// A hash that changes sign when the value does.
    #[inline(always)]
    pub(crate) fn fingerprint(&self) -> i64 {
        if self.is_small() { self.0 } else { self.heap_fingerprint() }
    }

    #[cold]
    fn heap_fingerprint(&self) -> i64 {
        let (low, high) = match self.wide().map(i128::unsigned_abs) {
            Some(size) => (size as u64, (size >> 63) as u64),
            None => (self.big().iter_u64_digits().next().unwrap_or(0), self.big().bits()),
        };
        (low << 1).wrapping_add(high).cast_signed().wrapping_mul(self.0.signum())
    }

    /// The absolute value.
    #[inline]
    pub fn abs(&self) -> Int {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// Compares absolute values.
    #[inline]
    pub(crate) fn cmp_abs(&self, other: &Int) -> Ordering {
        if self.both_small(other) {
            return self.0.unsigned_abs().cmp(&other.0.unsigned_abs());
        }
        match (self.wide(), other.wide()) {
            (Some(a), Some(b)) => a.unsigned_abs().cmp(&b.unsigned_abs()),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => self.big().magnitude().cmp(other.big().magnitude()),
        }
    }

    /// Whether `self == -other`.
    #[inline]
    pub(crate) fn is_opposite(&self, other: &Int) -> bool {
        if self.both_small(other) {
            return self.0.checked_add(other.0) == Some(0);
        }
        self.is_negative() != other.is_negative() && self.cmp_abs(other).is_eq()
    }

    /// Compares `a * b` with `c * d`.
    #[inline]
    pub(crate) fn cmp_products(a: &Int, b: &Int, c: &Int, d: &Int) -> Ordering {
        if (a.0 | b.0 | c.0 | d.0) & 1 == 0 {
            return (i128::from(a.0) * i128::from(b.0)).cmp(&(i128::from(c.0) * i128::from(d.0)));
        }
        let (left, right) = (a.to_f64() * b.to_f64(), c.to_f64() * d.to_f64());
        // Each product is within a few units in the last place. With an infinity the test fails.
        if (left - right).abs() > 1e-12 * (left.abs() + right.abs()) {
            return left.total_cmp(&right);
        }
        (a * b).cmp(&(c * d))
    }

    /// Compares `|a * b|` with `|c * d|`.
    #[inline]
    pub(crate) fn cmp_abs_products(a: &Int, b: &Int, c: &Int, d: &Int) -> Ordering {
        if (a.0 | b.0 | c.0 | d.0) & 1 == 0 {
            let size = |a: &Int| u128::from(a.0.unsigned_abs());
            return (size(a) * size(b)).cmp(&(size(c) * size(d)));
        }
        let negative = |a: &Int, b: &Int| a.is_negative() != b.is_negative();
        match (negative(a, b), negative(c, d)) {
            (false, false) => Int::cmp_products(a, b, c, d),
            (true, true) => Int::cmp_products(c, d, a, b),
            (true, false) => Int::cmp_products(&-a, b, c, d),
            (false, true) => Int::cmp_products(a, b, &-c, d),
        }
    }

    /// The greatest common divisor, which is not negative.
    #[inline]
    pub fn gcd(&self, other: &Int) -> Int {
        if self.both_small(other) {
            return Int::from(
                gcd_u64(self.0.unsigned_abs() >> 1, other.0.unsigned_abs() >> 1) as i64
            );
        }
        self.slow(
            other,
            |a, b| Some(gcd_u128(a.unsigned_abs(), b.unsigned_abs()) as i128),
            |a, b| gcd_big(a.magnitude(), b.magnitude()).into(),
        )
    }

    /// The least common multiple, which is not negative.
    pub fn lcm(&self, other: &Int) -> Int {
        if self.is_zero() {
            return Int::ZERO;
        }
        (self.div_floor(&self.gcd(other)) * other).abs()
    }

    /// The quotient, rounded down.
    ///
    /// # Panics
    /// If `divisor` is zero, as for machine integers.
    #[inline]
    pub fn div_floor(&self, divisor: &Int) -> Int {
        if self.both_small(divisor) && divisor.0 > 0 {
            if divisor.0 & (divisor.0 - 1) == 0 {
                return Int(self.0 >> divisor.0.trailing_zeros() << 1);
            }
            return Int(self.0.div_euclid(divisor.0) << 1);
        }
        self.slow(divisor, |a, b| Some(Integer::div_floor(&a, &b)), Integer::div_floor)
    }

    /// The quotient, rounded up.
    ///
    /// # Panics
    /// If `divisor` is zero.
    #[inline]
    pub fn div_ceil(&self, divisor: &Int) -> Int {
        -(-self).div_floor(divisor)
    }

    /// The quotient that leaves a remainder in `(-|divisor| / 2, |divisor| / 2]`.
    pub(crate) fn div_nearest(&self, divisor: &Int) -> Int {
        let size = divisor.abs();
        let quotient = (self + (&size - Int::ONE).div_floor(&Int(4))).div_floor(&size);
        if divisor.is_negative() { -quotient } else { quotient }
    }

    /// The remainder of [`div_floor`](Self::div_floor), which has the sign of `divisor`.
    ///
    /// # Panics
    /// If `divisor` is zero.
    #[inline]
    pub fn mod_floor(&self, divisor: &Int) -> Int {
        if self.both_small(divisor) && divisor.0 > 0 {
            return Int(self.0.rem_euclid(divisor.0));
        }
        self.slow(divisor, |a, b| Some(Integer::mod_floor(&a, &b)), Integer::mod_floor)
    }

    /// Whether `divisor`, which is not zero, divides it.
    #[inline]
    pub(crate) fn is_multiple_of(&self, divisor: &Int) -> bool {
        self.is_zero() || divisor.is_one() || self.mod_floor(divisor).is_zero()
    }

    /// `self += a * b`.
    #[inline(always)]
    pub(crate) fn add_product(&mut self, a: &Int, b: &Int) {
        if (self.0 | a.0 | b.0) & 1 == 0
            && let Some(product) = (a.0 >> 1).checked_mul(b.0)
            && let Some(sum) = self.0.checked_add(product)
        {
            self.0 = sum;
        } else {
            *self = Int::slow_sum_of_products(self, &Int::ONE, a, b);
        }
    }

    /// `self = self * factor + a * b`.
    #[inline(always)]
    pub(crate) fn scale_and_add(&mut self, factor: &Int, a: &Int, b: &Int) {
        if (self.0 | factor.0 | a.0 | b.0) & 1 == 0
            && let Some(scaled) = (factor.0 >> 1).checked_mul(self.0)
            && let Some(product) = (a.0 >> 1).checked_mul(b.0)
            && let Some(sum) = scaled.checked_add(product)
        {
            self.0 = sum;
        } else {
            *self = Int::slow_sum_of_products(self, factor, a, b);
        }
    }

    #[cold]
    #[inline(never)]
    fn slow_sum_of_products(a: &Int, b: &Int, c: &Int, d: &Int) -> Int {
        let wide = || {
            let left = a.wide()?.checked_mul(b.wide()?)?;
            left.checked_add(c.wide()?.checked_mul(d.wide()?)?)
        };
        match wide() {
            Some(sum) => Int::from_wide(sum),
            None if c.is_zero() || d.is_zero() => a * b,
            None if a.is_zero() || b.is_zero() => c * d,
            None => Int::from_big(a.big_product(b) + c.big_product(d)),
        }
    }

    fn big_product(&self, other: &Int) -> BigInt {
        match (self.wide(), other.wide()) {
            (_, Some(factor)) => self.big().into_owned() * factor,
            (Some(factor), None) => other.big().into_owned() * factor,
            (None, None) => &*self.big() * &*other.big(),
        }
    }

    #[cold]
    #[inline(never)]
    fn slow(
        &self,
        other: &Int,
        wide: impl Fn(i128, i128) -> Option<i128>,
        big: impl Fn(&BigInt, &BigInt) -> BigInt,
    ) -> Int {
        match self.wide().zip(other.wide()).and_then(|(a, b)| wide(a, b)) {
            Some(result) => Int::from_wide(result),
            None => Int::from_big(big(&self.big(), &other.big())),
        }
    }

    /// Whether none of them is on the heap.
    #[inline]
    pub(super) fn all_small(values: &[Int]) -> bool {
        values.iter().fold(0, |bits, value| bits | value.0) & 1 == 0
    }

    /// The greatest common divisor of values that are all small, or else `None`.
    #[inline]
    pub(super) fn gcd_of_small(values: &[Int]) -> Option<Int> {
        let (mut bits, mut below_least) = (0, u64::MAX);
        for value in values {
            if value.is_unit() {
                return Some(Int::ONE);
            }
            bits |= value.0;
            below_least = below_least.min(value.0.unsigned_abs().wrapping_sub(1));
        }
        if bits & 1 != 0 {
            return None;
        }
        // Tile sizes make powers of two the usual case, and those need no division.
        let mut common = below_least.wrapping_add(1);
        let mut rest = values.iter().filter(|value| value.0 != 0);
        while common & common.wrapping_sub(1) != 0
            && let Some(value) = rest.next()
        {
            common = gcd_u64(common, value.0.unsigned_abs());
        }
        if common.is_power_of_two() {
            common = 1 << bits.trailing_zeros();
        }
        Some(Int::from((common >> 1) as i64))
    }

    /// `to.extend_from_slice(values)`, as one copy where that is possible.
    #[inline]
    pub(super) fn extend(to: &mut Vec<Int>, values: &[Int]) {
        if Int::all_small(values) {
            to.extend(values.iter().map(|value| Int(value.0)));
        } else {
            to.extend_from_slice(values);
        }
    }

    /// `values.truncate(len)`, without a branch for each element where that is possible.
    #[inline]
    pub(super) fn truncate(values: &mut Vec<Int>, len: usize) {
        if Int::all_small(&values[len..]) {
            // SAFETY: the slice above shows that `len` is within the old length.
            unsafe { values.set_len(len) };
        } else {
            values.truncate(len);
        }
    }

    #[cold]
    #[inline(never)]
    fn release(&mut self) {
        // SAFETY: called once, on an odd word, which gives up the count that it owns.
        unsafe { Arc::decrement_strong_count(self.pointer()) };
    }
}

impl Clone for Int {
    #[inline(always)]
    fn clone(&self) -> Int {
        if !self.is_small() {
            // SAFETY: `self` keeps the `Arc` alive, and the copy owns the new count.
            unsafe { Arc::increment_strong_count(self.pointer()) };
        }
        Int(self.0)
    }
}

impl Drop for Int {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.is_small() {
            self.release();
        }
    }
}
