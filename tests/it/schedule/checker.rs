//! Dataflow and the legality checker on random programs.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use polylift::presburger::{Budget, UnionMap};
use polylift::schedule::{Accesses, ConflictKind, Fault, Schedule};

use super::{Point, flat, pairs, relation};

/// The one size at which the programs are compared, so that the verdicts are exact.
const N: i64 = 3;
const DOMAIN: &str = "0 <= i, j < n";

/// Two statements in a nest of two loops, of which the inner one may be distributed.
pub fn program(random: &mut Rng, has_kills: bool) -> (Accesses, Schedule) {
    let mut access = |name: &str, likelihood: u8| {
        let (array, at) = (["A", "A", "B"][random.usize(..3)], random.i64(0..2));
        let subscript = ["i", "j", "i + j", "3i + j", "0"][random.usize(..5)];
        match random.u8(..likelihood) {
            0..3 => format!("{name}[i, j] -> {array}[{subscript} + {at}] : {DOMAIN};"),
            3 => format!("{name}[i, j] -> {array}[{subscript}] : {DOMAIN} and j > {at};"),
            4 => format!(
                "{name}[i, j] -> {array}[x] : {DOMAIN} and {subscript} <= x <= {subscript} + 1;"
            ),
            _ => String::new(),
        }
    };
    let mut both = |likelihood| relation(&(access("S", likelihood) + &access("T", likelihood)));
    let mut accesses = Accesses::new(both(6), both(5)).with_may_writes(both(24));
    if has_kills {
        accesses = accesses.with_kills(both(8));
    }
    let [s, t] = [["i, j, 0", "i, j, 1"], ["i, 0, j", "i, 1, j"]][random.usize(..2)];
    (accesses, flat(&format!("S[i, j] -> [{s}] : {DOMAIN}; T[i, j] -> [{t}] : {DOMAIN}")))
}

/// The instances that run, in order, each after its time.
fn timed(schedule: &Schedule) -> Vec<(Point, Point)> {
    let mut runs = pairs(&schedule.map(&Budget::default()).unwrap().reverse(), N);
    runs.sort();
    runs
}

/// The elements that each instance touches.
struct Touches(Vec<(Point, Point)>);

impl Touches {
    fn new(relation: &UnionMap) -> Touches {
        Touches(pairs(relation, N))
    }

    fn of(&self, instance: &Point) -> Vec<Point> {
        self.0.iter().filter(|own| own.0 == *instance).map(|own| own.1.clone()).collect()
    }
}

#[test]
fn each_read_gets_the_writes_that_no_kill_hides() {
    let mut random = Rng::with_seed(2);
    (0..25).for_each(|_| check_dataflow(&mut random));
}

pub fn check_dataflow(random: &mut Rng) {
    let (budget, (accesses, schedule)) = (&Budget::default(), program(random, true));
    let [reads, must, may, kills] =
        [&accesses.reads, &accesses.must_writes, &accesses.may_writes, &accesses.kills]
            .map(Touches::new);
    // By element, the writes that it may hold and whether its first value is gone.
    let mut state = BTreeMap::<Point, (Vec<Point>, bool)>::new();
    let [mut raw, mut live_in, mut killed] = [(); 3].map(|()| BTreeSet::new());
    for (_, instance) in timed(&schedule) {
        for element in reads.of(&instance) {
            let (writers, is_replaced) = state.get(&element).cloned().unwrap_or_default();
            killed.extend(
                (is_replaced && writers.is_empty()).then(|| (instance.clone(), element.clone())),
            );
            live_in.extend((!is_replaced).then(|| (instance.clone(), element)));
            raw.extend(writers.into_iter().map(|writer| (writer, instance.clone())));
        }
        state.extend(kills.of(&instance).into_iter().map(|own| (own, (Vec::new(), true))));
        state.extend(
            must.of(&instance).into_iter().map(|own| (own, (vec![instance.clone()], true))),
        );
        may.of(&instance)
            .into_iter()
            .for_each(|own| state.entry(own).or_default().0.push(instance.clone()));
    }
    let writers = state
        .into_iter()
        .flat_map(|(at, own)| own.0.into_iter().map(move |writer| (writer, at.clone())));
    let schedule = schedule.insert_context(&"[n] -> { : n = 3 }".parse().unwrap(), budget).unwrap();
    let (found, flow) = (
        accesses.dependences(&schedule, budget).unwrap(),
        accesses.compute_flow(&schedule, budget),
    );
    for (found, expected) in [
        (found.raw, raw),
        (found.live_in, live_in),
        (found.live_out, writers.collect()),
        (flow.unwrap().killed, killed),
    ] {
        assert_eq!(pairs(&found, N), Vec::from_iter(expected), "{accesses:?}\n{schedule}");
    }
}

/// Who wrote what each run reads, by its instance and the element, and what each element ends with.
type Values = (BTreeSet<(Point, Point, Option<Point>)>, BTreeMap<Point, Point>);

/// None if two runs at one time depend on each other.
fn values(accesses: &Accesses, schedule: &Schedule) -> Option<Values> {
    // A write that may not happen passes the old value on.
    let passed_on =
        accesses.may_writes.subtract(&accesses.must_writes, &Budget::default()).unwrap();
    let reads = Touches::new(&accesses.reads.union(&passed_on));
    let writes = Touches::new(&accesses.must_writes.union(&accesses.may_writes));
    let ((mut seen, mut memory), runs) = (Values::default(), timed(schedule));
    for (time, instance) in &runs {
        for (_, other) in runs.iter().filter(|own| own.0 == *time && own.1 != *instance) {
            let touched = [reads.of(other), writes.of(other)].concat();
            writes.of(instance).iter().all(|element| !touched.contains(element)).then_some(())?;
        }
        seen.extend(
            reads
                .of(instance)
                .into_iter()
                .map(|at| (instance.clone(), at.clone(), memory.get(&at).cloned())),
        );
        memory.extend(writes.of(instance).into_iter().map(|at| (at, instance.clone())));
    }
    Some((seen, memory))
}

#[test]
fn a_schedule_is_accepted_exactly_if_the_same_values_flow() {
    let (mut random, mut accepted) = (Rng::with_seed(3), [0, 0]);
    for repeats in (0..120).filter_map(|_| check_verdict(&mut random)) {
        accepted[usize::from(repeats)] += 1;
    }
    assert!(accepted[0] > 15 && accepted[1] > 2, "{accepted:?}");
}

/// If the random schedule is accepted, gives whether it runs some instance twice.
pub fn check_verdict(random: &mut Rng) -> Option<bool> {
    let (budget, size) = (&Budget::default(), "[n] -> { : n = 3 }".parse().unwrap());
    let (accesses, original) = program(random, false);
    let times = [
        "[i, j, #, 0]",
        "[i, #, j, 0]",
        "[j, i, #, 0]",
        "[i, #, 0, 0]",
        "[i, j + #, #, 0]",
        "[i, #, j, c] : 0 <= c <= 1",
        "[t, #, i, j] : i <= t <= i + 1",
        "[i, #, j, 0] : j > 0",
    ];
    let first = random.usize(..times.len());
    let chosen = [first, if random.bool() { first } else { 1 }];
    let [s, t] = [0, 1].map(|s| times[chosen[s]].replace('#', &s.to_string()));
    let times = relation(&format!("S[i, j] -> {s}; T[i, j] -> {t}"));
    let times = times.intersect_domain(&original.domain(budget).unwrap(), budget).unwrap();
    let new = Schedule::from_map(&times, budget).unwrap().insert_context(&size, budget).unwrap();
    let before = values(&accesses, &original).unwrap();
    let is_right =
        values(&accesses, &new).is_some_and(|now| now.0.is_subset(&before.0) && now.1 == before.1);
    let verdict = accesses.check(&original, &new, budget).unwrap();
    assert_eq!(verdict.is_none(), is_right, "{verdict:?}\n{accesses:?}\n{original}{new}");
    for (_, instance) in verdict.iter().flat_map(|witness| witness.fault.instances()) {
        let (own, time) = ((instance.statement, instance.coordinates), instance.time);
        let runs = timed(if time.is_empty() { &original } else { &new });
        assert!(
            runs.iter().any(|run| run.1 == own && (time.is_empty() || run.0.1 == time)),
            "{verdict:?}"
        );
    }
    is_right.then(|| !times.is_single_valued(budget).unwrap())
}

#[test]
fn a_write_that_must_happen_hides_the_old_value_though_it_also_may() {
    let order = |sign| flat(&format!("S[i] -> [0, {sign}i] : 0 <= i < n; T[] -> [1, 0]"));
    let check = |must: &str| {
        let accesses = Accesses::new(relation(""), relation(&format!("S[i] -> A[]; {must}")));
        let accesses = accesses.with_may_writes(relation("T[] -> A[]"));
        accesses.check(&order(""), &order("-"), &Budget::default()).unwrap()
    };
    assert_eq!(check("T[] -> A[]"), None);
    assert!(check("").is_some());
}

#[test]
fn a_killed_array_may_end_with_anything() {
    let budget = &Budget::default();
    let order = |sign| {
        flat(&format!(
            "P[i] -> [0, {sign}i, 0] : 0 <= i < n; C[i] -> [0, {sign}i, 1] : 0 <= i < n; End[] -> [1, 0, 0]"
        ))
    };
    let accesses = Accesses::new(relation("C[i] -> t[]"), relation("P[i] -> t[]; C[i] -> out[i]"));
    let witness = accesses.check(&order(""), &order("-"), budget).unwrap().unwrap();
    assert_eq!(
        witness.to_string(),
        "with n = 2, t would end with the value written by P[0] instead of the value written by P[1]"
    );
    assert_eq!(
        accesses.with_kills(relation("End[] -> t[]")).check(&order(""), &order("-"), budget),
        Ok(None)
    );
}

#[test]
fn claims_effects_and_the_original_are_checked_too() {
    let budget = &Budget::default();
    let accesses = Accesses::new(
        relation("S[i, j] -> A[i - 1, j]; Print[] -> A[0, 0]"),
        relation("S[i, j] -> A[i, j]"),
    );
    let (nest, print) = (flat(&format!("S[i, j] -> [i, j] : {DOMAIN}")), flat("Print[] -> []"));
    let fault = |old: &Schedule, new: &Schedule| {
        accesses.check(old, new, budget).unwrap().map(|own| own.fault)
    };
    let parallel = |k| nest.root().band_member_set_coincident(k, true).unwrap().into_schedule();
    assert_eq!(fault(&nest, &parallel(1)), None);
    assert!(matches!(
        fault(&nest, &parallel(0)),
        Some(Fault::Conflict { kind: ConflictKind::Threads(_), .. })
    ));

    let nothing = Schedule::from_domain(&"{ }".parse().unwrap());
    assert!(matches!(fault(&nest, &nothing), Some(Fault::WrongValue { reader: None, .. })));
    assert_eq!(fault(&nothing, &nothing), None);

    let printed = nest.sequence(&print, budget).unwrap();
    assert!(
        matches!(fault(&printed, &nest), Some(Fault::Dropped(own)) if own.statement == "Print")
    );
    assert!(matches!(
        fault(&printed, &printed.sequence(&print, budget).unwrap()),
        Some(Fault::Repeated(_))
    ));
    assert!(matches!(fault(&nest, &printed), Some(Fault::Invented(_))));

    let unordered = flat(&format!("S[i, j] -> [j] : {DOMAIN}"));
    for (original, cause) in
        [(unordered, "leaves an order open"), (nest.sequence(&nest, budget).unwrap(), "twice")]
    {
        assert!(accesses.check(&original, &nest, budget).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn writes_outside_the_domain_do_not_make_a_statement_dead() {
    let accesses =
        Accesses::new(relation("Print[i] -> A[i]"), relation("Print[i] -> B[i] : i > 9"));
    let (all, none) =
        (flat("Print[i] -> [i] : 0 <= i < 4"), Schedule::from_domain(&"{ }".parse().unwrap()));
    assert!(accesses.check(&all, &none, &Budget::default()).unwrap().is_some());
}
