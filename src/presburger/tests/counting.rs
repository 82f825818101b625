//! Formulas for the number of points, against listing them.

use super::generator::{Shape, grid, pick};
use super::{budget, check};
use crate::presburger::{Budget, Error, Int, Map, Result, Set, UnionMap};
use quickcheck::{Arbitrary, Gen};

properties! {
    10: fn sets_and_images_are_counted(a: 2; b) {
        let (points, whole, each) = (a.points(), a.set().card(b)?, a.map(1).card(b)?);
        let mixed = each.mul(&whole, b)?.sub(&each.scale(2, b)?, b)?;
        let starting = |prefix: &[i64]| points.iter().filter(|p| p.starts_with(prefix)).count() as i64;
        for p in grid(1, 1) {
            let (n, x) = p.split_at(1);
            assert_eq!(whole.evaluate(n, &[], b)?, starting(n));
            assert_eq!(each.evaluate(n, x, b)?, starting(&p));
            assert_eq!(mixed.evaluate(n, x, b)?, starting(&p) * (starting(n) - 2));
        }
    }
}

/// Rows `[constant, m, n, x, y, z]`, which cut the corner `0 <= x, y, z` and `x + y + z <= m + n`.
#[derive(Clone, Debug)]
struct Cuts(Vec<[i64; 6]>);

impl Arbitrary for Cuts {
    fn arbitrary(g: &mut Gen) -> Self {
        let row = |g: &mut Gen| [6, 1, 1, 3, 3, 3].map(|most| pick(g, -most..=most));
        Self((0..pick(g, 1..=2)).map(|_| row(g)).collect())
    }
}

#[test]
fn each_chamber_has_its_formula() {
    fn property(Cuts(rows): Cuts) -> Result<()> {
        let cut = |[c, m, n, x, y, z]: &[i64; 6]| {
            format!(" and {c} + {m}m + {n}n + {x}x + {y}y + {z}z >= 0")
        };
        let cuts: String = rows.iter().map(cut).collect();
        let set: Set =
            format!("[m, n] -> {{ [x, y, z] : x, y, z >= 0 and x + y + z <= m + n{cuts} }}")
                .parse()?;
        let count = set.card(&budget())?;
        for (m, n) in [(0, 0), (1, 0), (-1, 3), (2, 2), (7, -2), (-4, 13), (5, 6), (11, 1), (-3, 1)]
        {
            let corner = (0..=m + n).flat_map(|x| {
                (0..=m + n - x)
                    .flat_map(move |y| (0..=m + n - x - y).map(move |z| [1, m, n, x, y, z]))
            });
            let holds = |p: &[i64; 6]| {
                rows.iter().all(|row| row.iter().zip(p).map(|(a, x)| a * x).sum::<i64>() >= 0)
            };
            assert_eq!(
                count.evaluate(&[m, n], &[], &budget())?,
                corner.filter(holds).count() as i64,
                "at {m}, {n}"
            );
        }
        Ok(())
    }
    check(60, property as fn(_) -> _);
}

#[test]
fn the_usual_nests_have_the_usual_formulas() -> Result<()> {
    for (set, count) in [
        ("[n] -> { [i] : 0 <= i < n }", "[n] -> { n : n > 0 }"),
        (
            "[n] -> { [i, j, k] : 0 <= k <= j <= i < n }",
            "[n] -> { 1/6*n^3 + 1/2*n^2 + 1/3*n : n > 0 }",
        ),
        ("[n] -> { [t] : 0 <= 32t < n }", "[n] -> { floor((n + 31)/32) : n > 0 }"),
        (
            "[n] -> { [x, y] : x, y >= 0 and 2x + 3y <= n and 3 <= n <= 4 }",
            "[n] -> { 3 : n = 3; 4 : n = 4 }",
        ),
        ("{ [i] : 1 <= 3i <= 2 }", "{ 0 }"),
    ] {
        assert_eq!(set.parse::<Set>()?.card(&budget())?.to_string(), count);
    }
    let reads: UnionMap =
        "[n] -> { S[i] -> A[0:i]; S[i] -> B[] : i >= 0; T[] -> A[0:n] }".parse()?;
    assert_eq!(
        reads.card(&budget())?.to_string(),
        "[n] -> { S[i] -> i + 2 : i >= 0; T[] -> n + 1 : n >= 0 }"
    );
    let open = "{ [i] -> [j] : j >= i }".parse::<Map>()?.card(&budget());
    assert_eq!(
        open.err(),
        Some(Error::Unbounded("dimension j of [i] -> [j] takes infinitely many values".into()))
    );
    Ok(())
}

#[test]
fn the_work_does_not_grow_with_the_count() -> Result<()> {
    let count = |set: &str| set.parse::<Set>()?.count(&Budget::new(150_000));
    assert_eq!(count("{ [i, j, k] : 0 <= k <= j <= i < 4000 }")?, 4000 * 4001 * 4002 / 6);
    assert_eq!(count("{ [o] : 0 <= o < 768 * 10^9 and o mod 768 < 640 }")?, 640_000_000_000);
    // Pick's theorem, for a triangle whose long side has no integer point but its ends.
    let (a, b) = (1_000_003_i64, 999_983);
    assert_eq!(
        count(&format!("{{ [x, y] : x, y >= 0 and {a}x + {b}y <= {a} * {b} }}"))?,
        Int::from((a + 1) * (b + 1) / 2 + 1)
    );
    let tiled: Map =
        "{ [t, i] -> [floor(t/32) + floor((t + i)/32), floor((t + i)/32), t, t + i] }".parse()?;
    let times = "[m, n] -> { [t, i] : 0 <= t < m and 0 <= i < n }"
        .parse::<Set>()?
        .apply(&tiled, &budget())?;
    assert_eq!(
        times.card(&Budget::new(150_000))?.to_string(),
        "[m, n] -> { m*n : m > 0 and n > 0 }"
    );
    Ok(())
}
