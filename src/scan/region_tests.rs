//! Regions scanned from hand-made trees, against the loops as written.

use super::region;
use crate::args;
use crate::backend::c::print;
use crate::frontend::c;
use crate::ir::{self, FloatMode, Function, Plan, StmtKind};
use crate::presburger::{Aff, Budget};
use crate::scop::{self, Array, MemoryId, Scop};
use crate::tree::{Member, Tree};

/// The function with `body`, after its region has been scanned in the order that `plan` gives.
/// Checks that it still computes the same.
fn rescanned(body: &str, plan: impl FnOnce(&mut Scop) -> Tree) -> Function {
    let source = format!("void f(int n, long a[n][n], long b[n][n]) {{ {body} }}");
    let original = c::parse(&source, None).unwrap();
    let mut function = original.clone();
    let settings = scop::Settings {
        float: FloatMode::Strict,
        allowance: &Default::default(),
        may_split_statements: true,
        aim: crate::scop::Aim::Vectors,
        estimates: &Default::default(),
    };
    let mut found = scop::detect(&mut function, settings, &mut Vec::new()).remove(0);
    let tree = plan(&mut found.scop);
    let code = region(&mut function, &found.scop, &tree, false, &Budget::default()).unwrap();
    scop::install(
        &mut function,
        vec![(found, scop::NewCode { code, ..Default::default() })],
        &mut Vec::new(),
    );
    ir::verify(&function).unwrap();
    for n in [0, 1, 2, 3, 4, 5, 9, 13] {
        let [(expected, _), (computed, is_optimized)] = [&original, &function].map(|f| {
            let (mut a, mut b): (Vec<i64>, Vec<i64>) =
                (0..n * n).map(|k| (k * k % 17, k % 7)).unzip();
            let outcome = f.interpret(args![n, &mut a, &mut b]).unwrap();
            ((a, b), outcome.optimized())
        });
        assert_eq!(computed, expected, "n = {n}\n{}", print(&function).unwrap());
        assert!(is_optimized || n < 9);
    }
    function
}

/// The loops that have `plan`.
fn loops_with(function: &Function, plan: &Plan) -> Vec<ir::For> {
    let mut found = Vec::new();
    for stmt in &function.body {
        stmt.visit(&mut |inner| match &inner.kind {
            StmtKind::For(counted) if counted.plan == *plan => found.push(counted.clone()),
            _ => {}
        });
    }
    found
}

fn member(plan: Plan, values: impl IntoIterator<Item = Aff>) -> Member {
    Member { plan, ..Member::new(values.into_iter().enumerate()) }
}

#[test]
fn vector_loops_of_a_tiled_stencil_do_not_test_their_counter() {
    let sweep = |to: &str, from: &str| {
        format!(
            "for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
                 {to}[i][j] = ({from}[i - 1][j] + 2 * {from}[i + 1][j] + 3 * {from}[i][j + 1]) % 1001;"
        )
    };
    let sweeps = [sweep("a", "b"), sweep("b", "a")].concat().repeat(2);
    let function = rescanned(&format!("for (int t = 0; t < 3; t++) {{ {sweeps} }}"), |_| {
        let skewed = |dim: usize| (0..4).map(move |s| Aff::dim(0) * 4 + Aff::dim(dim) + s);
        let tiles =
            [1, 2].map(|dim| member(Plan::InOrder, skewed(dim).map(|x| x.floor_div(8).unwrap())));
        let points = [
            member(Plan::InOrder, (0..4).map(|_| Aff::dim(0))),
            member(Plan::InOrder, skewed(1)),
            member(Plan::Vector, skewed(2)),
        ];
        Tree::band([&tiles[..], &points].concat(), true, Tree::Leaf)
    });
    let loops = loops_with(&function, &Plan::Vector);
    assert_eq!(loops.len(), 2, "{}", print(&function).unwrap());
    assert!(loops[0].body.iter().all(|stmt| matches!(stmt.kind, StmtKind::Store(..))));
    for stmt in &loops[1].body {
        stmt.visit(&mut |inner| {
            assert!(!matches!(&inner.kind, StmtKind::If(test, ..) if test.uses(loops[1].counter)))
        });
    }
}

#[test]
fn a_jam_is_dropped_if_inner_loops_no_longer_line_up() {
    let body = "for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) b[0][i] = (b[0][i] - a[i][j] * b[0][j]) % 1001;
        b[0][i] = b[0][i] / 2;
    }";
    let function = rescanned(body, |_| {
        let rows = member(Plan::Jam(4), [Aff::dim(0), Aff::dim(0)]);
        let columns = member(Plan::InOrder, [Aff::dim(1), Aff::dim(0)]);
        Tree::band(vec![rows, columns], true, Tree::Leaf)
    });
    assert_eq!(loops_with(&function, &Plan::Jam(4)), []);
}

#[test]
fn a_local_array_is_indexed_by_the_counters_of_its_tile() {
    let body = "for (int i = 0; i < n; i++) { long t = a[0][i] + 1; b[0][i] = t * t; }";
    let function = rescanned(body, |scop| {
        let element = scop.arrays[0].element;
        let buffer: MemoryId =
            scop.add_array(Array::temporary("buffer", element, vec![Aff::constant(4)]));
        let tile = Aff::dim(0).floor_div(4).unwrap();
        for access in scop.statements.iter_mut().flat_map(|s| &mut s.accesses) {
            if scop.arrays[access.array.index()].extents.is_empty() {
                (access.array, access.index) = (buffer, Some(vec![Aff::dim(0) - &tile * 4]));
            }
        }
        let points = |s: usize| {
            (vec![s], Tree::band(vec![Member::new([(s, Aff::dim(0))])], false, Tree::Leaf))
        };
        let inside = Tree::Mark(buffer.index(), Box::new(Tree::sequence([points(0), points(1)])));
        Tree::band(vec![member(Plan::InOrder, [&tile * 4, &tile * 4])], false, inside)
    });
    let text = print(&function).unwrap();
    assert_eq!(text.matches("buffer[c1 - 4 * c0]").count(), 3, "{text}");
}
