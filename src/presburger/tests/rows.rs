//! The operations on single conjunctions, and the integer programs, against enumeration.

use super::generator::{Points, Shape, members, members_within, pick};
use super::{budget, check};
use crate::presburger::{Conjunction, Int, IntegerProgram, Result, Set};
use quickcheck::{Arbitrary, Gen};

fn points_of(like: &Set, pieces: impl IntoIterator<Item = Conjunction>) -> Points {
    members(&Set::from_conjunctions(like.space().clone(), pieces))
}

#[test]
fn rational_elimination_gives_a_superset_in_which_the_variable_is_free() {
    fn property(shape: Shape<2>) -> Result<()> {
        let set = shape.set();
        for piece in set.conjunctions() {
            let mut shadow = piece.clone();
            shadow.eliminate_rational(2, 1, &budget())?;
            assert!(!shadow.involves(2) && !shadow.has_existentials());
            assert!(points_of(&set, [shadow]).is_superset(&points_of(&set, [piece.clone()])));
        }
        Ok(())
    }
    check(30, property as fn(_) -> _);
}

#[test]
fn strides_hold_at_every_point() {
    fn property(shape: Shape<2>) -> Result<()> {
        for part in shape.set().disjuncts() {
            let piece = part.conjunctions().next().unwrap();
            for var in 1..3 {
                let Some((stride, offset)) = piece.stride(var, 1, &budget())? else {
                    continue;
                };
                for point in members_within(&part, 0) {
                    assert_eq!(
                        (offset.evaluate(&point[..1], &point[1..var])? - Int::from(point[var]))
                            .mod_floor(&stride),
                        0
                    );
                }
            }
        }
        Ok(())
    }
    check(60, property as fn(_) -> _);
}

#[test]
fn congruences_combine_into_one_stride() -> Result<()> {
    let set: Set = "[n] -> { [i, j] : (i - n) mod 2 = 0 and 3j = i + 1 }".parse()?;
    let (stride, offset) = set.conjunctions().next().unwrap().stride(1, 1, &budget())?.unwrap();
    assert_eq!((stride.to_i64()?, offset.to_string()), (6, "3p0 + 2".into()));
    Ok(())
}

/// Rows `[constant | three unknowns]`, each with whether it is an equality.
#[derive(Clone, Debug)]
struct System(Vec<(bool, [i64; 4])>);

impl Arbitrary for System {
    fn arbitrary(g: &mut Gen) -> Self {
        let row = |g: &mut Gen| {
            (
                pick(g, 0..=7) == 0,
                [pick(g, -12..=20), pick(g, -7..=7), pick(g, -7..=7), pick(g, -7..=7)],
            )
        };
        Self(
            [(false, [12, -1, -1, -1])]
                .into_iter()
                .chain((0..pick(g, 1..=5)).map(|_| row(g)))
                .collect(),
        )
    }
}

impl System {
    /// The least solution of the first `n_rows` that is not negative.
    fn least(&self, n_rows: usize) -> Option<Vec<i64>> {
        let holds = |x: &Vec<i64>| {
            let value = |row: &[i64; 4]| row[0] + row[1] * x[0] + row[2] * x[1] + row[3] * x[2];
            self.0[..n_rows]
                .iter()
                .all(|(is_equality, row)| value(row) == 0 || (!is_equality && value(row) > 0))
        };
        (0..13 * 13 * 13).map(|i| vec![i / 169, i / 13 % 13, i % 13]).find(holds)
    }
}

#[test]
fn an_integer_program_follows_its_growing_system() {
    fn property(system: System) -> Result<()> {
        let mut program = IntegerProgram::new(3);
        for (i, (is_equality, row)) in system.0.iter().enumerate() {
            if *is_equality {
                program.add_equality(row)
            } else {
                program.add_inequality(row)
            }
            if i % 2 == 1 {
                assert_eq!(program.lexmin(&budget())?, system.least(i + 1));
            }
        }
        assert_eq!(program.lexmin(&budget())?, system.least(system.0.len()));
        Ok(())
    }
    check(300, property as fn(_) -> _);
}

/// A change of basis keeps the answer, but hides it from branching and makes coefficients large.
/// A further variable that is bounded on one side makes the polyhedron unbounded.
#[test]
fn emptiness_survives_a_skew_basis() {
    fn property(system: System, skew: (i64, i32, i64)) -> Result<()> {
        let (p, q, r) = skew;
        let unknowns = [
            format!("(a + {p}*b + {q}*c)"),
            format!("(b + {r}*c + 7*(a + {p}*b + {q}*c))"),
            "(c + 3d)".to_string(),
        ];
        let text = |(is_equality, row): &(bool, [i64; 4])| {
            let terms: String =
                unknowns.iter().zip(&row[1..]).map(|(x, a)| format!(" + {a}*{x}")).collect();
            format!("{}{terms} {} 0 and ", row[0], if *is_equality { "=" } else { ">=" })
        };
        let conditions: String = system.0.iter().map(text).collect();
        let set: Set =
            format!("{{ [a, b, c, d] : {conditions}{} >= 0 and 2d >= 3c }}", unknowns.join(", "))
                .parse()?;
        let sample = set.sample(&budget())?;
        assert_eq!(sample.is_some(), system.least(system.0.len()).is_some());
        assert!(sample.map_or(Ok(true), |point| {
            point.to_string().parse::<Set>()?.is_subset(&set, &budget())
        })?);
        Ok(())
    }
    check(100, property as fn(_, _) -> _);
}
