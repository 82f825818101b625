//! Each change to a tree, through loops, through its relation and through its text.

use fastrand::Rng;
use polylift::Loops;
use polylift::presburger::{Budget, Result, UnionSet};
use polylift::schedule::{AstBuild, AstLoopType, AstNode, Node, NodeKind, Schedule};

use super::{Point, flat, pairs, relation, run};

const N: i64 = 5;

/// `S` on a triangle, and then `T` on a square.
fn two_nests() -> Schedule {
    let square = "[m, n] -> { T[i, j] -> [i, j] : 0 <= i, j < n }".parse().unwrap();
    let square = Schedule::from_map(&square, &Budget::default()).unwrap();
    flat("S[i, j] -> [i, j] : 0 <= j <= i < n").sequence(&square, &Budget::default()).unwrap()
}

/// Asserts that `S[i, j]` runs at the `times(0, i, j)`, and `T[i, j]` at the `times(1, i, j)`.
#[track_caller]
fn assert_order(node: Result<Node>, times: impl Fn(i64, i64, i64) -> Vec<Vec<i64>>) {
    let mut expected = Vec::new();
    for (s, i, j) in (0..2 * N * N).map(|k| (k / N / N, k / N % N, k % N)) {
        let instance: Point = (["S", "T"][s as usize].into(), vec![i, j]);
        let own = times(s, i, j).into_iter().filter(|_| s == 1 || j <= i);
        expected.extend(own.map(|time| (time, instance.clone())));
    }
    expected.sort();
    let expected = Vec::from_iter(expected.into_iter().map(|(_, instance)| instance));
    let schedule = node.unwrap().into_schedule();
    assert_eq!(run(&schedule, N), expected, "{schedule}");
    assert_eq!(run(&schedule.to_string().parse().unwrap(), N), expected, "{schedule}");
    let mut timed = pairs(&schedule.map(&Budget::default()).unwrap(), N);
    timed.sort_by(|a, b| a.1.cmp(&b.1));
    assert_eq!(Vec::from_iter(timed.into_iter().map(|(instance, _)| instance)), expected);
}

#[test]
fn changes_to_a_band_give_their_orders() {
    let (budget, mut random) = (&Budget::default(), Rng::with_seed(1));
    let fused = two_nests().root().sequence_fuse(0).unwrap();
    assert_order(Ok(fused.clone()), |s, i, j| vec![vec![i, j, s]]);
    for _ in 0..4 {
        let (a, b, factor) = (random.i64(1..5), random.i64(2..5), random.i64(-2..=2));
        assert_order(fused.band_tile(&[a, b]), |s, i, j| vec![vec![i / a, j / b, i, j, s]]);
        let waves = fused.band_tile(&[a, b]).and_then(|tiles| tiles.band_skew(0, 1, factor));
        assert_order(waves, |s, i, j| vec![vec![i / a + factor * (j / b), j / b, i, j, s]]);
        let strips = fused.band_split(1).and_then(|outer| outer.child(0)?.band_tile(&[b]));
        assert_order(
            strips.and_then(|own| own.band_split(1).or(own.parent().unwrap().delete())),
            |s, i, j| vec![vec![j / b, j, s, i]],
        );
        let shifted =
            fused.band_shift(&relation(&format!("T[i, j] -> [{factor}, n - {a}]")), budget);
        assert_order(shifted, |s, i, j| vec![vec![i + s * factor, j + s * (N - a), s]]);
    }
    assert_order(fused.band_permute(&[1, 0]), |s, i, j| vec![vec![j, i, s]]);
    for loop_type in [AstLoopType::Separate, AstLoopType::Atomic, AstLoopType::Unroll] {
        let points = fused.band_tile(&[2, 3]).unwrap().child(0).unwrap();
        let typed = points.band_member_set_ast_loop_type(1, loop_type);
        assert_order(typed, |s, i, j| vec![vec![i / 2, j / 3, i, j, s]]);
    }
}

#[test]
fn random_changes_keep_each_instance() {
    let mut random = Rng::with_seed(5);
    (0..10).for_each(|_| check_changes(&mut random));
}

/// After any changes, each instance runs once, at the time that the tree's relation gives it.
pub fn check_changes(random: &mut Rng) {
    let (budget, mut node) = (&Budget::default(), two_nests().root());
    for _ in 0..random.usize(1..10) {
        let (members, factor) = (node.band_n_member(), random.i64(-2..=2));
        let [a, b] = [(); 2].map(|()| random.usize(..=members));
        let changed = match random.u8(..12) {
            0..3 => node.child(a % 2),
            3 => node.parent().ok_or_else(|| node.child(9).unwrap_err()),
            4 => node.sequence_fuse(0),
            5 if node.schedule_depth() + members < 4 => node.band_tile(&vec![factor + 4; members]),
            6 => node.band_skew(a, b, factor),
            7 => node.band_split(a),
            8 => node.band_permute(&Vec::from_iter((0..members).rev())),
            9 => node.band_shift(&relation(&format!("T[i, j] -> [{factor}, n]")), budget),
            10 => node.band_member_set_ast_loop_type(
                a,
                [AstLoopType::Separate, AstLoopType::Atomic][b % 2],
            ),
            _ => {
                let parts = ["=", "!="].map(|op| {
                    format!("{{ S[i, j] : (i + {a}j) mod 2 {op} 0; T[i, j] : i {op} {b} }}")
                });
                node.insert_sequence(&parts.map(|text| text.parse().unwrap()), budget)
            }
        };
        node = changed.unwrap_or(node);
    }
    let mut timed = pairs(&node.schedule().map(budget).unwrap(), N);
    assert_eq!(timed.len() as i64, N * N + N * (N + 1) / 2, "{}", node.schedule());
    timed.sort_by(|a, b| a.1.cmp(&b.1));
    assert_order(Ok(node), |s, i, j| {
        let is_own = |own: &(Point, Point)| own.0 == (["S", "T"][s as usize].into(), vec![i, j]);
        Vec::from_iter(timed.iter().position(is_own).map(|time| vec![time as i64]))
    });
}

#[test]
fn new_nodes_give_their_orders() {
    let (budget, nests) = (&Budget::default(), two_nests().root());
    let shallow = nests.child(1).unwrap().band_split(1).unwrap().parent().unwrap();
    assert_order(shallow.sequence_fuse(0), |s, i, j| vec![vec![i, s, j]]);

    let filters = [
        "{ S[i, j] : j mod 2 = 1; T[i, j] : i > 2 }",
        "{ }",
        "{ S[i, j] : j mod 2 = 0; T[i, j] : i <= 2 }",
    ];
    let split = nests.insert_sequence(&filters.map(|text| text.parse().unwrap()), budget);
    let half = |s, i, j: i64| i64::from(if s == 0 { j % 2 == 0 } else { i <= 2 });
    assert_order(split.clone(), |s, i, j| vec![vec![half(s, i, j), s, i, j]]);
    let outer =
        relation("S[i, j] -> [-i]; T[i, j] -> [j - 2] : j >= 2; T[i, j] -> [2 - j] : j < 2");
    assert_order(split.unwrap().insert_partial_schedule(&outer, budget), |s, i, j| {
        vec![vec![if s == 0 { -i } else { (j - 2).abs() }, half(s, i, j), s, i, j]]
    });

    let overlapping = relation("S[i, j] -> [t] : 2t <= i <= 2t + 2; T[i, j] -> [floor(i/2)]");
    assert_order(nests.insert_partial_schedule(&overlapping, budget), |s, i, j| {
        let tiles = (-1..N).filter(|t| 2 * t <= i && i <= 2 * t + 2 - s);
        tiles.map(|t| vec![t, s, i, j]).collect()
    });
}

#[test]
fn a_tree_tells_its_structure_and_keeps_it_in_text() {
    let budget = &Budget::default();
    let band = two_nests().root().child(1).unwrap().band_set_permutable(true).unwrap();
    let points =
        band.band_member_set_coincident(1, true).unwrap().band_tile(&[4, 4]).unwrap().child(0);
    let marked = points.unwrap().insert_mark("a \"b\": #\\\n").unwrap().into_schedule();
    let marked = marked.insert_context(&"[n] -> { : n > 3 }".parse().unwrap(), budget).unwrap();
    let read: Schedule = marked.to_string().parse().unwrap();
    assert_eq!(read.to_string(), marked.to_string());
    for schedule in [marked, read] {
        assert!(!schedule.context().contains(&[3, 0], &[], budget).unwrap());
        let tiles = schedule.root().child(1).unwrap();
        let (mark, points) = (tiles.child(0).unwrap(), tiles.child(0).unwrap().child(0).unwrap());
        assert_eq!(
            Vec::from_iter(schedule.root().children().map(|own| own.kind())),
            [NodeKind::Band; 2]
        );
        assert_eq!((mark.mark_id(), mark.schedule_depth()), (Some("a \"b\": #\\\n"), 2));
        assert!(
            points.band_permutable()
                && points.band_member_coincident(1)
                && !points.band_member_coincident(0)
        );
        let on_square = |text| pairs(&relation(&format!("T[i, j] -> {text} : 0 <= i, j < n")), N);
        assert_eq!(
            pairs(&points.prefix_schedule(budget).unwrap(), N),
            on_square("[floor(i/4), floor(j/4)]")
        );
        assert_eq!(pairs(&points.band_partial_schedule(budget).unwrap(), N), on_square("[i, j]"));
        assert_eq!(run(&schedule, N).iter().filter(|own| own.0.starts_with('a')).count(), 4);
        assert!(Loops::new(&schedule, budget).unwrap().to_string().contains("T(c2, c3);"));
    }
}

#[test]
fn a_counter_takes_no_name_that_is_in_use() {
    let build = AstBuild::from_context("[n] -> { : n > 0 }".parse().unwrap()).iterators(["n", "n"]);
    let code = build
        .node_from_schedule_map(&relation("S[i, j] -> [i, j] : 0 <= i, j < n"), &Budget::default());
    let [AstNode::For { iterator: outer, body, .. }] = &code.unwrap()[..] else { panic!() };
    let [AstNode::For { iterator: inner, end, .. }] = &body[..] else { panic!() };
    assert_eq!([outer.as_str(), inner, &end.to_string()], ["n_", "n__", "n"]);
}

#[test]
fn a_change_that_does_not_fit_is_refused() {
    let (budget, root) = (&Budget::default(), two_nests().root());
    let band = root.child(0).unwrap();
    let filters = |texts: [&str; 2]| texts.map(|text| text.parse::<UnionSet>().unwrap());
    for (refusal, cause) in [
        (root.child(2), "no child 2"),
        (root.band_tile(&[2]), "a sequence, and no band"),
        (root.delete(), "no band or mark"),
        (root.sequence_fuse(1), "no child 2"),
        (root.sequence_fuse(usize::MAX), "no child"),
        (band.band_tile(&[4, 0]), "sizes of at least 1"),
        (band.band_split(2), "cannot be split"),
        (band.band_permute(&[1, 1]), "not an order"),
        (band.band_skew(0, 2, 1), "no member 2"),
        (band.band_shift(&relation("S[i, j] -> [1]"), budget), "must have 2 values"),
        (
            band.insert_partial_schedule(&relation("S[i, j] -> [i] : j > 0"), budget),
            "no time to some instances of S[_, _]",
        ),
        (
            band.insert_sequence(&filters(["{ S[i, j] : i < 3 }", "{ S[i, j] : i > 1 }"]), budget),
            "in two filters",
        ),
        (
            band.insert_sequence(&filters(["{ S[i, j] : i < 1 }", "{ S[i, j] : i > 1 }"]), budget),
            "in no filter",
        ),
        (root.map_descendant_bottom_up(|node| Ok(node.parent().unwrap_or(node))), "at the place"),
        ((0..200).try_fold(band.clone(), |node, _| node.insert_mark("m")), "160 nodes deep"),
    ] {
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn yaml_may_be_written_in_any_of_its_styles() {
    let styles = [
        "---\ndomain: '[n] -> {\n  S[i] : 0 <= i < n }' # all\nchild:\n    set:\n      -\n        filter: >-\n          { S[i] :\n            i > 0 }\n      - {filter: \"{ S[0] }\", child: leaf}\n...\n",
        r#"{"domain":"[n] -> { S[i] : 0 <= i < n }","child":{"sequence":[{"filter":"{ S[i] : i \u003e 0 }"},{"filter":"{ S[0] }","child":{ leaf }},]}}"#,
    ];
    for text in styles {
        let order = Vec::from_iter(run(&text.parse().unwrap(), 3).into_iter().map(|own| own.1[0]));
        assert_eq!(order, [1, 2, 0], "{text}");
        // No beginning of a tree may hang the reader or make it panic.
        let readable = (0..text.len()).filter(|&end| text[..end].parse::<Schedule>().is_ok());
        assert!(readable.count() < text.len() / 3);
    }
    let misspelt =
        "domain: \"{ S[] }\"\nchild:\n  schedule: \"[]\"\n  permutible: 1".parse::<Schedule>();
    let message = "line 4, column 3: unknown field `permutible`: did you mean `permutable`?";
    assert_eq!(misspelt.unwrap_err().to_string(), message);
}
