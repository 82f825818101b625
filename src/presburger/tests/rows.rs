//! Integer programs and emptiness on plain rows, against enumeration.

use super::generator::pick;
use super::{budget, check};
use crate::presburger::{IntegerProgram, Result, Set};
use quickcheck::{Arbitrary, Gen};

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
            program.add_inequality(row);
            if *is_equality {
                program.add_inequality(&row.map(|coefficient| -coefficient));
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
