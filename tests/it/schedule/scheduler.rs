//! The scheduler's trees keep their constraints, and their bands are what they claim to be.

use std::collections::BTreeMap;

use fastrand::Rng;
use polylift::FloatMode;
use polylift::frontend::c;
use polylift::presburger::{Budget, Error, Result, UnionMap};
use polylift::schedule::{Node, NodeKind, Schedule, ScheduleConstraints};
use polylift::transform::Model;

use super::checker::program;
use super::{Point, pairs, relation};

fn constraints(domain: &str, dependences: &UnionMap) -> ScheduleConstraints {
    let domain = format!("[n] -> {{ {domain} }}").parse().unwrap();
    ScheduleConstraints::on_domain(domain)
        .validity(dependences.clone())
        .proximity(dependences.clone())
}

/// Asserts that the subtree runs each source of the `open` pairs before its sink.
fn assert_keeps(node: &Node, mut open: Vec<(Point, Point)>, n: i64) {
    let budget = &Budget::default();
    let reaching =
        |node: &Node| BTreeMap::from_iter(pairs(&node.prefix_schedule(budget).unwrap(), n));
    if node.kind() == NodeKind::Band {
        let times = BTreeMap::from_iter(pairs(&node.band_partial_schedule(budget).unwrap(), n));
        assert!(node.band_permutable() || node.band_n_member() == 1);
        for (source, sink) in &open {
            for (k, (from, to)) in times[source].1.iter().zip(&times[sink].1).enumerate() {
                assert!(
                    from == to || from < to && !node.band_member_coincident(k),
                    "{}",
                    node.schedule()
                );
            }
        }
        open.retain(|(source, sink)| times[source] == times[sink]);
    }
    for child in node.children() {
        let own = reaching(&child);
        let inside = Vec::from_iter(open.extract_if(.., |(source, _)| own.contains_key(source)));
        assert!(open.iter().all(|(_, sink)| !own.contains_key(sink)), "{}", node.schedule());
        assert_keeps(
            &child,
            inside.into_iter().filter(|(_, sink)| own.contains_key(sink)).collect(),
            n,
        );
    }
    assert_eq!(open, [], "{}", node.schedule());
}

/// The tree in a few characters. A permutable band is `[..]`, with `p` for a coincident member.
fn outline(node: &Node) -> String {
    let below = Vec::from_iter(node.children().map(|child| outline(&child))).join(",");
    let members =
        (0..node.band_n_member()).map(|k| if node.band_member_coincident(k) { 'p' } else { 's' });
    match node.kind() {
        NodeKind::Band if node.band_permutable() => {
            format!("[{}]{below}", String::from_iter(members))
        }
        NodeKind::Band => format!("f{below}"),
        NodeKind::Sequence => format!("({below})"),
        _ => below,
    }
}

#[test]
fn random_programs_get_valid_schedules() {
    let mut random = Rng::with_seed(4);
    (0..25).for_each(|_| check_schedule(&mut random));
}

pub fn check_schedule(random: &mut Rng) {
    let (budget, (accesses, source)) = (&Budget::default(), program(random, false));
    let dependences = accesses.dependences(&source, budget).unwrap().all();
    let found = constraints("S[i, j] : 0 <= i, j < n; T[i, j] : 0 <= i, j < n", &dependences)
        .compute_schedule(budget);
    let found = found.unwrap_or_else(|error| panic!("{error}: {dependences}"));
    assert_keeps(&found.root(), pairs(&dependences, 4), 4);
    let found = found.insert_context(&"[n] -> { : n = 4 }".parse().unwrap(), budget).unwrap();
    assert_eq!(accesses.check(&source, &found, budget), Ok(None));
}

fn scheduled(domain: &str, dependences: &str) -> Result<Schedule> {
    let (budget, dependences) = (&Budget::default(), relation(dependences));
    let schedule = constraints(domain, &dependences).compute_schedule(budget)?;
    let all = schedule.domain(budget)?;
    let real = dependences.intersect_domain(&all, budget)?.intersect_range(&all, budget)?;
    assert_keeps(&schedule.root(), pairs(&real.subtract(&all.identity(), budget)?, 5), 5);
    Ok(schedule)
}

#[test]
fn each_kind_of_constraint_gets_its_tree() {
    let (square, lines) = ("S[i, j] : 0 <= i, j < n", "S[i] : 0 <= i < n; T[i] : 0 <= i < n");
    for (domain, dependences, expected) in [
        (square, "S[i, j] -> S[i, j]", "[pp]"),
        (square, "S[i, j] -> S[i + 1, j - 1]", "[ps]"),
        (square, "S[i, j] -> S[i + 1, j - 3]; S[i, j] -> S[i, j + 1]", "[ss]"),
        (square, "S[i, j] -> S[i + 1, k]", "[s][p]"),
        ("S[i, i] : 0 <= i < n", "S[i, i] -> S[i + 1, i + 1]", "[s]"),
        // Fusion by a shift, by a reversal, and none where it would cost the parallel loop.
        (lines, "S[i] -> T[i - 2]", "[p](,)"),
        (lines, "S[i] -> T[n - 1 - i]", "[p](,)"),
        (lines, "S[i] -> T[i]; S[i] -> T[i - 1]", "([p],[p])"),
        (lines, "S[i] -> T[n - 1 - i]; T[i] -> S[n - i]", "[s](,)"),
        ("S[i] : 0 <= i < 3 or 1000000 <= i < 1000003", "S[i] -> S[i + 1000000]", "[s]"),
        (
            "S[t, i] : 0 <= t, i < n; T[t] : 0 <= t < n",
            "T[t] -> S[t, i]; S[t, i] -> T[t + 1]",
            "[s](,[p])",
        ),
        // Only the integers put both ends in one row, and only they know so long a stride.
        (square, "S[i, j] -> S[k, j + 1] : n <= 2i <= n + 1 and 2k = n", "[ps]"),
        ("S[i] : 0 <= i < n", "S[i] -> S[k] : 70001k >= 70000i + 1 and 70002i <= 70001k", "f"),
        // All of `S` lies between two instances of `T`, so no band exists.
        (
            "S[i, j] : 0 <= i, j < n; T[t] : 0 <= t < n",
            "T[0] -> S[i, j]; S[i, j] -> T[1]; T[t] -> T[t + 1]",
            "f(,[pp])",
        ),
    ] {
        let found = outline(&scheduled(domain, dependences).unwrap().root());
        assert_eq!(found, expected, "{dependences}");
    }
}

#[test]
fn a_cycle_and_a_small_budget_are_errors() {
    let cycle = scheduled("S[i] : 0 <= i < n; T[i] : 0 <= i < n", "S[i] -> T[i]; T[i] -> S[i]");
    assert!(cycle.unwrap_err().to_string().contains("form a cycle"));
    let chain = constraints("S[i] : 0 <= i < n", &relation("S[i] -> S[i + 1]"));
    assert_eq!(chain.compute_schedule(&Budget::new(50)).unwrap_err(), Error::BudgetExhausted);
    // A coincidence constraint orders nothing, and a validity constraint alone allows a parallel claim.
    let claimed = chain.coincidence(relation("")).compute_schedule(&Budget::default()).unwrap();
    assert_eq!(outline(&claimed.root()), "[p]");
}

#[test]
fn a_model_gives_what_the_scheduler_takes() {
    let source = "void f(int n, double c[n][n], double a[n][n]) {
      for (int k = 0; k < n; k++) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) c[i][j] += a[i][k] * a[k][j]; }";
    let (model, budget) = (
        Model::new(&c::parse(source, None).unwrap(), FloatMode::Strict).unwrap(),
        &Budget::default(),
    );
    let (accesses, original) = (model.accesses().unwrap(), model.original_schedule());
    let dependences = model.dependences().unwrap().all();
    assert_eq!(
        pairs(&dependences, 3),
        pairs(&relation("S0[k, i, j] -> S0[k + 1, i, j] : 0 <= i, j < n and 0 <= k < n - 1"), 3)
    );
    assert_eq!(pairs(&model.schedule().unwrap(), 3).len(), 27);
    let found = ScheduleConstraints::on_domain(model.domain())
        .validity(dependences)
        .compute_schedule(budget)
        .unwrap();
    assert_eq!(outline(&found.root()), "[pps]");
    assert_eq!(accesses.check(&original, &found, budget), Ok(None));
}
