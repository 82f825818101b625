//! Piecewise functions against their values at each point.

use super::generator::{Expr, Shape, grid};
use super::{budget, check};
use crate::presburger::{
    Budget, DimType, Extremum, PwAff, PwMultiAff, Result, Set, UnionPwMultiAff,
};
use quickcheck::{Arbitrary, Gen};
use std::collections::BTreeMap;
use std::fmt;

/// The value at each `[n, x]` that has one.
type Table = BTreeMap<Vec<i64>, i64>;

/// An expression on a random set.
#[derive(Clone)]
struct Function(Shape<1>, Expr);

impl Arbitrary for Function {
    fn arbitrary(g: &mut Gen) -> Self {
        Self(Shape::arbitrary(g), Expr::random(g, 2, 0))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {:?}", self.1, self.0)
    }
}

impl Function {
    fn total(&self) -> Result<PwAff> {
        format!("[n] -> {{ [x1] -> [{}] }}", self.1).parse()
    }

    fn function(&self) -> Result<PwAff> {
        self.total()?.intersect_domain(&self.0.set(), &budget())
    }

    fn table(&self) -> Table {
        self.0
            .points()
            .into_iter()
            .map(|point| (self.1.value(&point), point))
            .map(|(value, point)| (point, value))
            .collect()
    }
}

fn table(function: &PwAff) -> Table {
    let value = |point: Vec<i64>| {
        let holds =
            |(set, _): &&(Set, _)| set.contains(&point[..1], &point[1..], &budget()).unwrap();
        assert!(
            function.pieces().iter().filter(holds).count() <= 1,
            "pieces of {function} overlap"
        );
        let value = function.evaluate(&point[..1], &point[1..], &budget()).unwrap()?;
        Some((point, value.to_i64().unwrap()))
    };
    grid(1, 1).filter_map(value).collect()
}

/// What `combine` makes of the two values, or their absence, at each point.
fn zipped(
    a: &Table,
    b: &Table,
    combine: impl Fn(Option<i64>, Option<i64>) -> Option<i64>,
) -> Table {
    grid(1, 1)
        .filter_map(|p| combine(a.get(&p).copied(), b.get(&p).copied()).map(|value| (p, value)))
        .collect()
}

type Binary<T> = fn(&PwAff, &PwAff, &Budget) -> Result<T>;
type Rule<T> = fn(i64, i64) -> T;

#[test]
fn two_functions_combine_point_by_point() {
    fn property(x: Function, y: Function) -> Result<()> {
        let (b, f, g, p, q) = (&budget(), x.function()?, y.function()?, x.table(), y.table());
        let arithmetic: [(Binary<PwAff>, Binary<PwAff>, Rule<i64>); 3] = [
            (PwAff::add, PwAff::union_add, |a, b| a + b),
            (PwAff::min, PwAff::union_min, i64::min),
            (PwAff::max, PwAff::union_max, i64::max),
        ];
        for (common, union, rule) in arithmetic {
            assert_eq!(table(&common(&f, &g, b)?), zipped(&p, &q, |a, b| Some(rule(a?, b?))));
            assert_eq!(
                table(&union(&f, &g, b)?),
                zipped(&p, &q, |a, b| a.into_iter().chain(b).reduce(rule))
            );
        }
        assert_eq!(table(&f.sub(&g, b)?), zipped(&p, &q, |a, b| Some(a? - b?)));
        let comparisons: [(Binary<Set>, Rule<bool>); 6] = [
            (PwAff::eq_set, |a, b| a == b),
            (PwAff::ne_set, |a, b| a != b),
            (PwAff::lt_set, |a, b| a < b),
            (PwAff::le_set, |a, b| a <= b),
            (PwAff::gt_set, |a, b| a > b),
            (PwAff::ge_set, |a, b| a >= b),
        ];
        for (compare, rule) in comparisons {
            let holds = f.intersect_domain(&compare(&f, &g, b)?, b)?;
            assert_eq!(
                table(&holds),
                zipped(&p, &q, |a, b| a.filter(|_| a.zip(b).is_some_and(|(a, b)| rule(a, b))))
            );
        }
        assert_eq!(
            table(&f.cond(&g, &f.add(&PwAff::constant(7), b)?, b)?),
            zipped(&p, &q, |a, b| if a? == 0 { Some(7) } else { b })
        );
        let switch = PwAff::indicator_function(&g.domain(), b)?;
        assert_eq!(
            table(&f.mul(&switch, b)?),
            zipped(&p, &q, |a, b| Some(a? * i64::from(b.is_some())))
        );
        assert_eq!(
            table(&f.subtract_domain(&g.domain(), b)?),
            zipped(&p, &q, |a, b| a.filter(|_| b.is_none()))
        );
        assert_eq!(
            zipped(&table(&f.gist(&g.domain(), b)?), &q, |a, b| b.and(a)),
            zipped(&p, &q, |a, b| b.and(a))
        );
        assert_eq!(f.is_equal(&g, b)?, p == q);
        Ok(())
    }
    check(30, property as fn(_, _) -> _);
}

#[test]
fn one_function_changes_point_by_point() {
    fn property(x: Function) -> Result<()> {
        let (b, f, p) = (&budget(), x.function()?, x.table());
        let changed = |rule: fn(i64) -> i64| zipped(&p, &p, |a, _| a.map(rule));
        assert_eq!(table(&f.to_string().parse()?), p);
        assert_eq!(table(&f.coalesce(b)?), p);
        assert_eq!(table(&f.scale(3, b)?.neg(b)?), changed(|a| -3 * a));
        assert_eq!(table(&f.floor_div(3, b)?), changed(|a| a.div_euclid(3)));
        assert_eq!(table(&f.ceil_div(3, b)?), changed(|a| -(-a).div_euclid(3)));
        assert_eq!(table(&f.modulo(3, b)?), changed(|a| a.rem_euclid(3)));
        assert_eq!(table(&f.tdiv_q(3, b)?), changed(|a| a / 3));
        assert_eq!(table(&f.tdiv_r(3, b)?), changed(|a| a % 3));
        let extremum = |value: Option<&i64>| {
            value.map_or(Extremum::Empty, |&value| Extremum::Value(value.into()))
        };
        assert_eq!(
            [f.minimum(b)?, f.maximum(b)?],
            [p.values().min(), p.values().max()].map(extremum)
        );

        let wider = f.insert_dims(0, 1, b)?.move_dims(DimType::In, 2, DimType::Param, 0, 1, b)?;
        for point in grid(1, 1) {
            assert_eq!(
                wider.evaluate(&[], &[9, point[1], point[0]], b)?,
                p.get(&point).map(|&value| value.into())
            );
        }
        let back = wider.drop_dims(DimType::In, 0, 1, b)?.move_dims(
            DimType::Param,
            0,
            DimType::In,
            1,
            1,
            b,
        )?;
        assert_eq!(table(&back), p);
        Ok(())
    }
    check(30, property as fn(_) -> _);
}

#[test]
fn pullback_composes() {
    fn property(x: Function, y: Function) -> Result<()> {
        let (b, p, inner) = (&budget(), x.table(), PwMultiAff::from(y.function()?));
        let through = |(point, value): (Vec<i64>, i64)| {
            p.get(&vec![point[0], value]).map(|&outer| (point, outer))
        };
        let expected: Table = y.table().into_iter().filter_map(through).collect();
        let composed = x.function()?.pullback(&inner, b)?;
        assert_eq!(table(&composed), expected);
        assert!(x.0.set().preimage_pw_multi_aff(&inner, b)?.is_equal(&composed.domain(), b)?);
        let graph =
            PwMultiAff::from(x.function()?).to_map().preimage_domain_pw_multi_aff(&inner, b)?;
        assert_eq!(table(&graph.as_function(b)?.at(0, b)?), expected);

        let pair = inner.flat_range_product(&x.total()?.into(), b)?;
        let twice = pair.add(&pair.scale(2, b)?, b)?.sub(&pair, b)?;
        assert_eq!(table(&twice.at(0, b)?), zipped(&y.table(), &p, |a, _| Some(2 * a?)));
        Ok(())
    }
    check(30, property as fn(_, _) -> _);
}

#[test]
fn unions_of_functions_pair_their_spaces() -> Result<()> {
    let (b, union) = (&budget(), |text: &str| text.parse::<UnionPwMultiAff>().unwrap());
    let (time, shift) = (
        union("{ S[i] -> [i]; T[i] -> [2i] : i > 0 }"),
        union("[n] -> { T[i] -> [n]; U[] -> [1] }"),
    );
    for (actual, expected) in [
        (time.add(&shift, b)?, "[n] -> { T[i] -> [2i + n] : i > 0 }"),
        (time.sub(&shift, b)?, "[n] -> { T[i] -> [2i - n] : i > 0 }"),
        (
            time.union_add(&shift, b)?,
            "[n] -> { S[i] -> [i]; T[i] -> [i > 0 ? 2i + n : n]; U[] -> [1] }",
        ),
        (time.flat_range_product(&shift, b)?, "[n] -> { T[i] -> [2i, n] : i > 0 }"),
        (
            time.pullback(&union("{ A[i] -> S[-i] : i < 0; A[i] -> T[i] : i >= 0 }"), b)?,
            "{ A[i] -> [max(-i, 2i)] : i != 0 }",
        ),
        (time.intersect_domain(&"{ S[0:3] }".parse()?, b)?, "{ S[i = 0:3] -> [i] }"),
    ] {
        assert!(
            actual.to_union_map().is_equal(&expected.parse()?, b)?,
            "{actual} is not {expected}"
        );
    }
    assert!(time.add(&union("{ S[i] -> A[i] }"), b).is_err());
    Ok(())
}

#[test]
fn a_function_that_keeps_doubling_ends_in_an_error() -> Result<()> {
    let (b, mut function) =
        (&Budget::new(300_000), "{ [i] -> [(3i + 1) mod 1000003] }".parse::<PwMultiAff>()?);
    let grow = |_| function.pullback(&function, b).map(|composed| function = composed);
    assert!((0..40).try_for_each(grow).is_err());
    Ok(())
}
