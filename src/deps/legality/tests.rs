//! Transformations that only the optimiser makes. Those of users are tested through the public API.

use super::{ConflictKind, Fault, check_tree};
use crate::deps::flow::Dependences;
use crate::frontend::c;
use crate::ir::{FloatMode, Operands, Partial, Plan, Reduction, Type};
use crate::presburger::{Aff, Budget};
use crate::scop::{self, Array, MemoryId, Scop, Statement};
use crate::tree::{Subscripts, Tree};

const ROW_SUMS: &str = "void f(int n, const int a[n][n], int out[n]) {
    for (int i = 0; i < n; i++) {
        int sum = 0;
        for (int j = 0; j < n; j++) sum += a[i][j];
        out[i] = sum;
    } }";

fn model(source: &str) -> Scop {
    let mut function = c::parse(source, None).unwrap();
    let settings = scop::Settings {
        float: FloatMode::Strict,
        allowance: &Default::default(),
        may_split_statements: true,
        aim: crate::scop::Aim::Vectors,
        estimates: &Default::default(),
    };
    let mut regions = scop::detect(&mut function, settings, &mut Vec::new());
    regions.remove(0).scop
}

fn array(scop: &Scop, name: &str) -> MemoryId {
    MemoryId(scop.arrays.iter().position(|array| array.name == name).unwrap() as u32)
}

fn tree(scop: &Scop) -> Tree {
    let schedules: Vec<_> = scop.statements.iter().map(|s| s.schedule.clone()).collect();
    Tree::from_flat(&schedules)
}

fn fault(original: &Scop, transformed: &Scop, tree: &Tree) -> Option<Fault> {
    let witness = check_tree(original, transformed, tree, &Budget::default()).unwrap();
    witness.map(|witness| witness.fault)
}

#[test]
fn dataflow_is_exact() {
    let scop = model(
        "void f(int n, int a[n + 1], int s[1]) {
        for (int i = 0; i < n; i++) { s[0] = a[i]; a[i + 1] = s[0]; } }",
    );
    let budget = &Budget::default();
    let flow = Dependences::of(&scop, budget).unwrap();
    for (found, expected) in [
        (&flow.raw, "S0[i] -> S1[i] : 0 <= i < n; S1[i] -> S0[i + 1] : 0 <= i < n - 1"),
        (&flow.war, "S1[i] -> S0[i + 1] : 0 <= i < n - 1"),
        (&flow.waw, "S0[i] -> S0[i + 1] : 0 <= i < n - 1"),
        (&flow.live_in, "S0[0] -> a[0] : n > 0"),
        (&flow.live_out, "S0[n - 1] -> s[0] : n > 0; S1[i] -> a[i + 1] : 0 <= i < n"),
    ] {
        let expected = format!("[n] -> {{ {expected} }}").parse().unwrap();
        assert!(found.is_equal(&expected, budget).unwrap(), "{found}");
    }
}

#[test]
fn an_accumulator_may_live_in_its_result() {
    let original = model(ROW_SUMS);
    let (sum, out) = (array(&original, "sum"), array(&original, "out"));
    for (element, is_legal) in [(Aff::dim(0), true), (Aff::param(0) - Aff::dim(0) - 1, false)] {
        let mut mapped = original.clone();
        mapped.statements.pop();
        let accesses = mapped.statements.iter_mut().flat_map(|s| &mut s.accesses);
        for access in accesses.filter(|access| access.array == sum) {
            (access.array, access.index) = (out, Some(vec![element.clone()]));
        }
        mapped.statements[1].schedule[3] = -Aff::dim(1);
        assert_eq!(fault(&original, &mapped, &tree(&mapped)).is_none(), is_legal);
    }
}

#[test]
fn packing_is_looked_through() {
    let original = model(ROW_SUMS);
    let (i, j) = (Aff::dim(0), Aff::dim(1));
    for (read, is_legal) in
        [(vec![j.clone(), i.clone()], true), (vec![i.clone(), j.clone()], false)]
    {
        let mut packed = original.clone();
        let buffer = packed.add_array(Array::temporary("p", Type::I32, vec![Aff::param(0); 2]));
        let user = &mut packed.statements[1];
        let mut schedule = user.schedule.clone();
        schedule[0] = Aff::constant(-1);
        let copy = Statement::copy(
            user.domain.clone(),
            (user.iterators.clone(), user.loops.clone()),
            schedule,
            (buffer, vec![j.clone(), i.clone()]),
            (array(&original, "a"), vec![i.clone(), j.clone()]),
            Type::I32,
            user.span,
        );
        (user.accesses[1].array, user.accesses[1].index) = (buffer, Some(read));
        packed.add_statement(copy);
        assert_eq!(fault(&original, &packed, &tree(&packed)).is_none(), is_legal);
    }
}

#[test]
fn lanes_need_a_private_scalar_and_it_must_hold_its_whole_life() {
    let scop = model(ROW_SUMS);
    let sum = array(&scop, "sum").index();
    let Tree::Band(mut band, body) = tree(&scop) else { panic!() };
    band.members[0].plan = Plan::Vector;
    let shared = fault(&scop, &scop, &Tree::Band(band.clone(), body.clone()));
    assert!(matches!(shared, Some(Fault::Conflict { kind: ConflictKind::Lockstep(_), .. })));
    let private = Tree::Band(band.clone(), Box::new(Tree::Mark(sum, body.clone())));
    assert_eq!(fault(&scop, &scop, &private), None);

    let Tree::Sequence(mut children) = *body else { panic!() };
    children[1].1 = Tree::Mark(sum, Box::new(children[1].1.clone()));
    band.members[0].plan = Plan::InOrder;
    let too_short = Tree::Band(band, Box::new(Tree::Sequence(children)));
    let lost = fault(&scop, &scop, &too_short);
    assert!(matches!(lost, Some(Fault::WrongValue { .. } | Fault::WrongTerms { .. })), "{lost:?}");
}

#[test]
fn a_product_touches_what_it_writes_only_as_its_own_element() {
    for (body, is_legal) in [
        ("c[i][j] += a[i][k] * b[k][j];", true),
        ("c[i][j] = c[i][j] * a[i][k] + b[k][j];", true),
        ("c[i][j] += d[i][j] * a[i][k]; d[i][j] += c[i][j] * b[k][j];", true),
        ("c[i][j] += a[i][k] * c[k][j];", false),
        ("c[i][j] += d[j][i] * a[i][k]; d[i][j] += b[k][j];", false),
        ("c[i][j] += a[i][k]; c[j][i] += b[k][j];", false),
        ("x[i + j] += a[i][k] * b[k][j];", false),
    ] {
        let scop = model(&format!(
            "void f(int n, float c[n][n], float d[n][n], float x[2 * n], float a[n][n], float b[n][n]) {{
               for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
                 {{ {body} }} }}"
        ));
        let mut tree = tree(&scop);
        let Tree::Band(band, _) = &mut tree else { panic!() };
        band.members[0].plan = Plan::Product { threads: true, operands: Operands::Packed };
        assert_eq!(fault(&scop, &scop, &tree).is_none(), is_legal, "{body}");
    }
}

/// The fault of a nest's own order when its outermost loop gets a plan.
fn planned(body: &str, plan: Plan, partial: Option<Partial<Subscripts>>) -> Option<Fault> {
    let scop = model(&format!("void f(int n, int a[n][n], int x[n], int y[n]) {{ {body} }}"));
    let mut tree = tree(&scop);
    let Tree::Band(band, _) = &mut tree else { panic!() };
    band.members[0].plan = plan;
    band.members[0].reductions.extend(partial.map(|partial| Reduction { statement: 0, partial }));
    fault(&scop, &scop, &tree)
}

#[test]
fn a_delayed_store_may_pass_no_reader() {
    let body =
        |read| format!("for (int i = 0; i < n; i++) {{ x[n - 1] += a[0][i]; y[i] = {read}; }}");
    let delayed = |read| planned(&body(read), Plan::Vector, Some(Partial::Delayed));
    assert!(matches!(
        delayed("x[i]"),
        Some(Fault::Conflict { kind: ConflictKind::Delayed(_), .. })
    ));
    assert_eq!(delayed("a[i][0]"), None);
    assert_eq!(planned(&body("x[i]"), Plan::Vector, Some(Partial::Joined)), None);
    assert!(planned(&body("a[i][0]"), Plan::Vector, None).is_some());
}

#[test]
fn the_copies_of_a_thread_hold_all_that_it_updates() {
    let body = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) x[j] += a[i][j];";
    for (short_by, is_legal) in [(1, true), (2, false)] {
        let uppers = vec![Aff::param(0) - short_by];
        let copied = Partial::Copied(Subscripts { lowers: vec![Aff::constant(0)], uppers });
        assert_eq!(planned(body, Plan::threads(), Some(copied)).is_none(), is_legal);
    }
    assert!(planned(body, Plan::threads(), None).is_some());
}

#[test]
fn a_diagonal_takes_nothing_from_further_right_in_the_row_above() {
    for (column, is_legal) in [("j - 1", true), ("j + 1", false)] {
        let body = format!(
            "for (int i = 1; i < n; i++) for (int j = 1; j < n - 1; j++)
               a[i][j] = a[i][j - 1] * a[i - 1][{column}];"
        );
        assert_eq!(planned(&body, Plan::Diagonal(4), None).is_none(), is_legal);
    }
}

#[test]
fn a_new_array_holds_all_its_elements() {
    let original = model(ROW_SUMS);
    let sum = array(&original, "sum");
    for (short_by, is_legal) in [(0, true), (1, false)] {
        let mut expanded = original.clone();
        let extents = vec![Aff::param(0) - short_by];
        let sums = expanded.add_array(Array::temporary("sums", Type::I32, extents));
        let accesses = expanded.statements.iter_mut().flat_map(|s| &mut s.accesses);
        for access in accesses.filter(|access| access.array == sum) {
            (access.array, access.index) = (sums, Some(vec![Aff::dim(0)]));
        }
        assert_eq!(fault(&original, &expanded, &tree(&expanded)).is_none(), is_legal);
    }
}
