//! Dataflow in a nest of two loops, against running it.

use super::generator::pick;
use super::{budget, check};
use crate::presburger::{Result, UnionMap, dataflow};
use quickcheck::{Arbitrary, Gen};
use std::collections::HashMap;

/// The statements in order, as `[constant, i, j]` coefficients of their subscripts:
///
/// ```text
/// for i { for j <= i { S0 writes; S1 reads; S2 writes }  for j downwards { S3 writes; S4 reads } }
/// ```
#[derive(Clone, Debug)]
struct Nest([[i64; 3]; 5]);

impl Arbitrary for Nest {
    fn arbitrary(g: &mut Gen) -> Self {
        Self([(); 5].map(|()| [pick(g, 0..=2), pick(g, -1..=2), pick(g, -1..=1)]))
    }
}

const SIZE: i64 = 5;

impl Nest {
    fn accesses(&self, statements: &[usize]) -> Result<UnionMap> {
        let access = |&s: &usize| {
            let ([c, a, b], last) = (self.0[s], if s < 3 { "i" } else { "n - 1" });
            format!("S{s}[i, j] -> A[{c} + {a}i + {b}j] : 0 <= i < n and 0 <= j <= {last};")
        };
        format!("[n] -> {{ {} }}", statements.iter().map(access).collect::<String>()).parse()
    }

    /// Each read as `[writer -> reader]` or, if there is no writer, `[reader -> element]`.
    fn run(&self) -> [Vec<String>; 2] {
        let (mut last_writer, mut found) = (HashMap::new(), [Vec::new(), Vec::new()]);
        for i in 0..SIZE {
            let first = (0..=i).flat_map(|j| [(0, j), (1, j), (2, j)]);
            for (s, j) in first.chain((0..SIZE).rev().flat_map(|j| [(3, j), (4, j)])) {
                let (instance, element) =
                    (format!("S{s}[{i}, {j}]"), self.0[s][0] + self.0[s][1] * i + self.0[s][2] * j);
                match (s, last_writer.get(&element)) {
                    (1 | 4, Some(writer)) => {
                        found[0].push(format!("{{ [{writer} -> {instance}] }}"))
                    }
                    (1 | 4, None) => found[1].push(format!("{{ [{instance} -> A[{element}]] }}")),
                    _ => _ = last_writer.insert(element, instance),
                }
            }
        }
        found
    }
}

#[test]
fn each_read_gets_the_last_write() {
    fn property(nest: Nest) -> Result<()> {
        let budget = &budget();
        let schedule =
            "{ S0[i, j] -> [i, 0, j, 0]; S1[i, j] -> [i, 0, j, 1]; S2[i, j] -> [i, 0, j, 2];
                          S3[i, j] -> [i, 1, -j, 0]; S4[i, j] -> [i, 1, -j, 1] }";
        let flow = dataflow(
            &nest.accesses(&[1, 4])?,
            &nest.accesses(&[0, 2, 3])?,
            &nest.accesses(&[])?,
            &schedule.parse()?,
            budget,
        )?;
        for (relation, mut expected) in [flow.must, flow.must_no_source].iter().zip(nest.run()) {
            let pairs =
                relation.fix_param("n", SIZE).project_out_params(budget)?.wrap().points(budget)?;
            let mut actual: Vec<String> = pairs.iter().map(ToString::to_string).collect();
            actual.sort();
            expected.sort();
            assert_eq!(actual, expected);
        }
        Ok(())
    }
    check(20, property as fn(_) -> _);
}
