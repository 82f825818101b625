//! Scanned loops against their sets' points, sorted by time.

use std::ops::ControlFlow;

use polylift::{ErrorKind, Loops};

use crate::presburger::Budget;
use crate::sets::generator::{Expr, Points, Shape};
use crate::{Arbitrary, Rng};

struct Statement {
    /// As in `A[x1, x2]`.
    tuple: String,
    condition: String,
    points: Points,
    times: Vec<Expr>,
}

fn statement<const D: usize>(name: char, members: usize, random: &mut Rng) -> Statement {
    let shape = Shape::<D>::arbitrary(random);
    let text = format!("{shape:?}");
    let (dims, condition) = text["[n] -> { ".len()..text.len() - 1].split_once(" : ").unwrap();
    Statement {
        tuple: format!("{name}{dims}"),
        condition: condition.into(),
        points: shape.points(),
        times: (0..members).map(|_| Expr::random(random, 1 + D, 1)).collect(),
    }
}

/// One band over all the statements, with random options.
fn tree(statements: &[Statement], members: usize, random: &mut Rng) -> String {
    let each = |entry: &dyn Fn(&Statement) -> String| {
        format!("{{ {} }}", statements.iter().map(entry).collect::<Vec<_>>().join("; "))
    };
    let domain = each(&|s| format!("{} : {}", s.tuple, s.condition));
    let member = |k: usize| each(&|s| format!("{} -> [({})]", s.tuple, s.times[k]));
    let schedule = (0..members).map(member).collect::<Vec<_>>().join(", ");
    let option = |k| {
        let layout = random.choice(["", "", "separate", "atomic", "unroll"])?;
        (!layout.is_empty()).then(|| format!("{layout}[{k}]"))
    };
    let options = (0..members).filter_map(option).collect::<Vec<_>>().join("; ");
    format!(
        "domain: \"[n] -> {domain}\"\nchild:\n  schedule: \"[n] -> [{schedule}]\"\n  \
         options: \"{{ {options} }}\"\n"
    )
}

pub fn check(bytes: &[u8]) {
    let random = &mut Rng::from_bytes(bytes);
    let members = random.usize(1..=3);
    let statements: Vec<Statement> = ('A'..=random.choice(['A', 'B', 'C']).unwrap())
        .map(|name| match random.u8(..6) {
            0 | 1 => statement::<1>(name, members, random),
            2 => statement::<3>(name, members, random),
            _ => statement::<2>(name, members, random),
        })
        .collect();
    let tree = tree(&statements, members, random);
    println!("{tree}");
    let loops = match Loops::from_isl_tree(&tree, &Budget::new(3_000_000)) {
        Err(error) if error.kind() == ErrorKind::Limit => return,
        loops => loops.unwrap(),
    };
    for n in -2..=3 {
        let mut expected = Vec::new();
        for s in &statements {
            for point in s.points.iter().filter(|point| point[0] == n) {
                let time: Vec<i64> = s.times.iter().map(|time| time.value(point)).collect();
                expected.push((time, format!("{}{:?}", &s.tuple[..1], &point[1..]), &point[1..]));
            }
        }
        expected.sort_by_key(|(time, text, point)| (time.clone(), text.as_bytes()[0], *point));
        let mut found = Vec::new();
        let visit = |name: &str, point: &[i64]| {
            found.push(format!("{name}{point:?}"));
            ControlFlow::Continue(())
        };
        loops.trace(&[("n", n)], &Budget::default(), visit).unwrap();
        let expected: Vec<String> = expected.into_iter().map(|(_, text, _)| text).collect();
        assert_eq!(found, expected, "at n = {n}:\n{loops}");
    }
}
