//! The pipeline for a caller's own statements, against running them one instance at a time.

pub mod checker;
pub mod scheduler;
pub mod trees;

#[path = "../../../examples/own-ir.rs"]
#[expect(dead_code, reason = "it is a program")]
mod tutorial;

use std::collections::BTreeMap;

use polylift::presburger::{Budget, Tuple, UnionMap};
use polylift::schedule::{AstBuild, AstExpr, AstNode, AstOp, Schedule};

/// An instance, an element or a time.
type Point = (String, Vec<i64>);

fn relation(text: &str) -> UnionMap {
    format!("[n] -> {{ {text} }}").parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn flat(text: &str) -> Schedule {
    Schedule::from_map(&relation(text), &Budget::default()).unwrap()
}

/// The pairs of a finite relation at one size, in order.
fn pairs(relation: &UnionMap, n: i64) -> Vec<(Point, Point)> {
    let (budget, mut found) = (&Budget::default(), Vec::new());
    for map in relation.fix_param("n", n).project_out_params(budget).unwrap().maps() {
        for pair in map.wrap().points(budget).unwrap() {
            let all = Vec::from_iter(pair.coordinates().iter().map(|x| x.to_i64().unwrap()));
            let point =
                |tuple: &Tuple, at: &[i64]| (tuple.name().unwrap_or("").into(), at.to_vec());
            let (from, to) = all.split_at(map.n_in());
            found.push((point(map.domain_tuple(), from), point(map.range_tuple(), to)));
        }
    }
    found.sort();
    found
}

/// The instances in the order in which the generated code runs them. A mark appears as an instance.
fn run(schedule: &Schedule, n: i64) -> Vec<Point> {
    let code = AstBuild::new().node_from_schedule(schedule, &Budget::default());
    let mut trace = Vec::new();
    block(&code.unwrap(), &BTreeMap::from([("n".into(), n)]), &mut trace);
    trace
}

fn block(code: &[AstNode], names: &BTreeMap<String, i64>, trace: &mut Vec<Point>) {
    for node in code {
        match node {
            AstNode::For { iterator, init, end, inc, body, .. } => {
                for at in (value(init, names)..value(end, names)).step_by(*inc as usize) {
                    let mut inner = names.clone();
                    assert_eq!(inner.insert(iterator.clone(), at), None);
                    block(body, &inner, trace);
                }
            }
            AstNode::If { cond, then, otherwise } => {
                block(if value(cond, names) == 1 { then } else { otherwise }, names, trace)
            }
            AstNode::Mark { id, body } => {
                trace.push((id.clone(), Vec::new()));
                block(body, names, trace);
            }
            AstNode::User { name, arguments } => {
                trace.push((name.clone(), arguments.iter().map(|e| value(e, names)).collect()))
            }
        }
    }
}

fn value(e: &AstExpr, names: &BTreeMap<String, i64>) -> i64 {
    let (op, a, b) = match e {
        AstExpr::Int(value) => return *value,
        AstExpr::Id(name) => return names[name],
        AstExpr::Minus(a) => return -value(a, names),
        AstExpr::Op(op, a, b) => (op, value(a, names), value(b, names)),
    };
    match op {
        AstOp::Add => a + b,
        AstOp::Sub => a - b,
        AstOp::Mul => a * b,
        AstOp::FloorDiv => a.div_euclid(b),
        AstOp::Rem => a % b,
        AstOp::Min | AstOp::And => a.min(b),
        AstOp::Max | AstOp::Or => a.max(b),
        AstOp::Eq => (a == b).into(),
        AstOp::Lt => (a < b).into(),
        AstOp::Le => (a <= b).into(),
        AstOp::Gt => (a > b).into(),
        AstOp::Ge => (a >= b).into(),
    }
}

#[test]
fn the_tutorial_is_the_example_and_its_output() {
    let (page, source) =
        (include_str!("../../../docs/schedules.md"), include_str!("../../../examples/own-ir.rs"));
    let blocks =
        |language| page.split(language).skip(1).map(|rest: &str| rest.split("```").next().unwrap());
    let lines = |text: &str| Vec::from_iter(text.lines().map(str::trim)).join("\n");
    assert!(blocks("```rust\n").count() > 4);
    for excerpt in blocks("```rust\n") {
        assert!(lines(source).contains(&lines(excerpt)), "{excerpt}");
    }
    assert_eq!(Vec::from_iter(blocks("```python\n")), [tutorial::compile().unwrap()]);
}
