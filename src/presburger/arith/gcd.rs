//! Greatest common divisors of machine integers and of big ones.

use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

pub(super) fn gcd_u64(mut a: u64, mut b: u64) -> u64 {
    if a < b {
        (a, b) = (b, a);
    }
    if b <= 1 {
        return if b == 0 { a } else { 1 };
    }
    // One division evens out the sizes, which the binary steps do only a bit at a time.
    a %= b;
    if a == 0 {
        return b;
    }
    let twos = (a | b).trailing_zeros();
    a >>= a.trailing_zeros();
    b >>= b.trailing_zeros();
    while a != b {
        let difference = a.abs_diff(b);
        b = a.min(b);
        a = difference >> difference.trailing_zeros();
    }
    a << twos
}

pub(super) fn gcd_u128(mut a: u128, mut b: u128) -> u128 {
    while (a | b) >> 64 != 0 {
        if b == 0 {
            return a;
        }
        (a, b) = (b, a % b);
    }
    gcd_u64(a as u64, b as u64).into()
}

/// Lehmer's algorithm: runs Euclid on the leading bits, and applies many steps at once.
/// `num-bigint`'s own takes a bit at a time, and is several times slower at these sizes.
pub(super) fn gcd_big(a: &BigUint, b: &BigUint) -> BigUint {
    let (large, small) = if a < b { (b, a) } else { (a, b) };
    if small.is_zero() {
        return large.clone();
    }
    let (mut a, mut b) = (small.clone(), large % small);
    loop {
        if b.is_zero() {
            return a;
        }
        if let (Some(a), Some(b)) = (a.to_u128(), b.to_u128()) {
            return gcd_u128(a, b).into();
        }
        let shift = a.bits() - 62;
        let (mut x, mut y) = (leading_bits(&a, shift), leading_bits(&b, shift));
        let [mut p, mut q, mut r, mut s] = [1i64, 0, 0, 1];
        while y + r != 0 && y + s != 0 {
            let quotient = (x + p) / (y + r);
            if quotient != (x + q) / (y + s) {
                break;
            }
            (p, q, r, s) = (r, s, p - quotient * r, q - quotient * s);
            (x, y) = (y, x - quotient * y);
        }
        if q == 0 {
            let remainder = &a % &b;
            (a, b) = (b, remainder);
        } else {
            let (x, y) = (BigInt::from(a), BigInt::from(b));
            a = (&x * p + &y * q).into_parts().1;
            b = (x * r + y * s).into_parts().1;
        }
    }
}

/// `value >> shift`, which is below 2^62.
fn leading_bits(value: &BigUint, shift: u64) -> i64 {
    let mut digits = value.iter_u64_digits().skip((shift / 64) as usize);
    let low = u128::from(digits.next().unwrap_or(0));
    let high = u128::from(digits.next().unwrap_or(0));
    ((high << 64 | low) >> (shift % 64)) as i64
}
