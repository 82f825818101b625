//! `Int` against `num-bigint`, around each change of representation.

use super::check;
use super::generator::pick;
use crate::presburger::arith::{Int, row};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use quickcheck::{Arbitrary, Gen};

#[derive(Clone, Debug)]
struct Number(BigInt);

impl Arbitrary for Number {
    fn arbitrary(g: &mut Gen) -> Self {
        let power =
            BigInt::from(1) << *g.choose(&[0, 1, 31, 61, 62, 63, 64, 126, 127, 128, 200]).unwrap();
        let factor = if bool::arbitrary(g) { 1 } else { u64::arbitrary(g) };
        Self(power * factor * *g.choose(&[-1, 1]).unwrap() + pick(g, -2..=2))
    }
}

fn int(value: &BigInt) -> Int {
    let magnitude = Int::from_digits(&value.magnitude().to_string()).unwrap();
    if value.is_negative() { -magnitude } else { magnitude }
}

#[test]
fn arithmetic_is_exact() {
    fn property(Number(a): Number, Number(b): Number, Number(c): Number, Number(d): Number) {
        let [p, q, r, s] = [&a, &b, &c, &d].map(int);
        assert_eq!(p.to_string(), a.to_string());
        assert_eq!(p.to_i64().ok(), a.to_i64());
        assert_eq!([&p + &q, &p - &q, &p * &q], [&a + &b, &a - &b, &a * &b].map(|x| int(&x)));
        assert_eq!((p.cmp(&q), p.cmp_abs(&q)), (a.cmp(&b), a.abs().cmp(&b.abs())));
        assert_eq!(Int::cmp_products(&p, &q, &r, &s), (&a * &b).cmp(&(&c * &d)));
        assert_eq!(Int::cmp_abs_products(&p, &q, &r, &s), (&a * &b).abs().cmp(&(&c * &d).abs()));
        assert_eq!((&p * &r).gcd(&(&q * &r)), int(&(&a * &c).gcd(&(&b * &c))));
        assert!(p.is_opposite(&-&p) && (-&p).fingerprint() == p.fingerprint().wrapping_neg());
        assert_eq!(
            row::gcd(&[&p * &s, Int::ZERO, &q * &s, &r * &s]),
            int(&(a.gcd(&b).gcd(&c) * d.abs()))
        );
        let mut sum = p.clone();
        sum.scale_and_add(&q, &r, &s);
        assert_eq!(sum, int(&(&a * &b + &c * &d)));
        if !b.is_zero() {
            let expected = [a.div_floor(&b), Integer::div_ceil(&a, &b), a.mod_floor(&b)];
            assert_eq!(
                [p.div_floor(&q), p.div_ceil(&q), p.mod_floor(&q)],
                expected.map(|x| int(&x))
            );
            assert!((&p - p.div_nearest(&q) * &q).abs() * Int::from(2) <= q.abs());
        }
    }
    check(3000, property as fn(_, _, _, _));
}
