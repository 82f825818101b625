//! The notation, errors, limits, and what enumeration in a small box cannot reach.

use super::budget;
use crate::presburger::{
    Aff, Budget, Error, Extremum, Literal, Map, Result, Set, UnionMap, UnionSet,
};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

fn set(text: &str) -> Set {
    text.parse().unwrap()
}

fn map(text: &str) -> Map {
    text.parse().unwrap()
}

fn sets(text: &str) -> UnionSet {
    match text.parse().unwrap() {
        Literal::Set(set) => set.into(),
        Literal::Map(map) => map.wrap().into(),
        Literal::UnionSet(sets) => sets,
        Literal::UnionMap(maps) => maps.wrap(),
    }
}

#[track_caller]
fn assert_same(actual: impl ToString, expected: &str) {
    let actual = actual.to_string();
    assert!(
        sets(&actual).is_equal(&sets(expected), &budget()).unwrap(),
        "{actual} is not {expected}"
    );
}

#[test]
fn each_form_of_the_notation_means_what_it_does_in_isl() {
    for (text, plain) in [
        ("{ [i, j] : 0 <= i, j < 3 }", "{ [i, j] : i >= 0 and j >= 0 and i <= 2 and j <= 2 }"),
        (
            "{ [i, j] -> [k, l] : i, j << k, l }",
            "{ [i, j] -> [k, l] : i < k or (i = k and j < l) }",
        ),
        (
            "{ [i, j] -> [k, l] : i, j >>= k, l }",
            "{ [i, j] -> [k, l] : i > k or (i = k and j >= l) }",
        ),
        ("{ S[0:4, :2, 1:, :] }", "{ S[a, b, c, d] : 0 <= a <= 4 and b <= 2 and c >= 1 }"),
        ("{ S[i = 1, i, j = i:3] }", "{ S[a, b, c] : a = 1 and b = 1 and 1 <= c <= 3 }"),
        ("{ [i] -> [i > 5 ? i : -i] }", "{ [i] -> [i] : i >= 6; [i] -> [-i] : i <= 5 }"),
        ("{ [i] -> [i/4] }", "{ [i] -> [j] : 4j = i }"),
        ("{ [i] -> [i // 4, [i/4], floord(i, 4)] }", "{ [i] -> [j, j, j] : 0 <= i - 4j < 4 }"),
        ("{ [i] -> [ceil(i/4), ceild(i, 4)] }", "{ [i] -> [j, j] : 0 <= 4j - i < 4 }"),
        (
            "{ [i] -> [-2i mod 3, i % 3] }",
            "{ [i] -> [j, k] : j = -2k and 0 <= k < 3 and exists e : i = 3e + k }",
        ),
        ("{ [i, j] -> [floor(i/2 + j/3)] }", "{ [i, j] -> [k] : 0 <= 3i + 2j - 6k < 6 }"),
        ("{ max[i][*] -> [(i : i > 0; -7 // 2 : i <= 0)] }", "{ max[i, j] -> [i > 0 ? i : -4] }"),
        ("{ [i] -> [i + 1 : i > 0] }", "{ [i] -> [i + 1] : i > 0 }"),
        ("{ [i] -> [i : i > 0; -i : i < 0, 1:2] }", "{ [i] -> [max(i, -i), 1:2] : i != 0 }"),
        ("{ [i] : i != 2^3 }", "{ [i] : i < 8 or i > 8 }"),
        ("{ [i] : i > 0 implies i > 4 }", "{ [i] : !(1 <= i <= 4) }"),
        ("{ [i] : not i > 2 && i > 0 || false }", "{ [1]; [2]; }"),
        ("{ [i] : i >= 0 /\\ i < 2 \\/ i = 7 AND true }", "{ [0]; [1]; [7] }"),
        ("{ [i] : exists (e = floor(i/3) : 3e = i) }", "{ [i] : not exists e : 3e < i < 3e + 3 }"),
        ("[n] -> { [i] : max(0, n) <= i <= min(9, 2n) }", "[n] -> { [i] : 0, n <= i <= 9, 2 * n }"),
        ("[n] -> { [max(n, 0) + 1] }", "[n] -> { [n + 1] : n > 0; [1] : n <= 0 }"),
        (
            "{ P[S[i] -> [[j] -> B[]]] -> [i'] : i' = i + j }",
            "{ P[S[a] -> [[b] -> B[]]] -> [a + b] }",
        ),
        ("\u{feff}{ [i] :\t# café\r\n i > 0 }\r\n", "{ [1:] }"),
    ] {
        assert_same(text, plain);
    }
}

#[test]
fn printing_reads_as_a_person_would_write() {
    for text in [
        "[n] -> { S[i, j] : 0 <= i < n and i < j <= n - 2 }",
        "{ S[i] -> A[2i + 1, 3 - i] : i mod 4 = 1 }",
        "{ [S[i] -> A[j]] -> T[i'] : i' > i or j < 0 }",
        "[n] -> { : n >= 3 }",
        "{ A[]; B[i] : i > 0 }",
        "{ [i] : false }",
        "{ : }",
        "{ }",
    ] {
        assert_eq!(text.parse::<Literal>().unwrap().to_string(), text);
    }
}

#[test]
fn a_long_floor_is_printed_once() {
    let text =
        "{ [i, j] : (((((5i + j) mod 47 + j) mod 31 + i) mod 17 + j) mod 11 + i) mod 7 <= 2 }";
    let printed = set(text).to_string();
    assert!(printed.starts_with("{ [i, j] : exists (e0 = floor("), "{printed}");
    assert_same(printed, text);
}

#[test]
fn a_malformed_literal_names_its_column() {
    for (text, message) in [
        ("{ [i] : i >= }", "column 14: expected an expression, found `}`"),
        ("{ [i] : i < n }", "column 13: unknown name `n`"),
        ("{ [i, j] : i * j <= 1 }", "column 14: a product of two variables is not affine"),
        ("{ [i, j] : i mod j = 3 }", "column 18: a divisor must be a positive integer constant"),
        ("{ [i] : floor(i/0) = 8 }", "column 17: division by zero"),
        ("{ [i] : i $ 6 }", "column 11: unexpected character '$'"),
        ("{ [i] : i > 8", "column 14: expected `;` or `}`, found the end"),
        ("{ [i] : i }", "column 11: expected a comparison, found `}`"),
        ("[n, n] -> { : }", "column 5: the parameter `n` is declared twice"),
        ("{ A[]; B[] }", "column 8: expected one space, found a second"),
        ("{ A[] -> B[] }", "column 3: expected a set, found a relation"),
        ("{ [NaN] }", "column 4: `NaN` is not an integer"),
        ("{ [i, infty] }", "column 7: `infty` is not an integer"),
        ("{ [i] : i > -Infinity }", "column 14: `Infinity` is not an integer"),
        ("{ [9^65000] }", "column 6: the power is too large"),
    ] {
        assert_eq!(text.parse::<Set>().unwrap_err().to_string(), message);
    }
}

#[test]
fn nesting_is_refused_before_it_overflows_the_stack() {
    for (open, close) in
        [("(", ")"), ("floor(", "/2 + i/3)"), ("-", ""), ("min(0, ", ")"), ("", " mod 7")]
    {
        let text =
            |depth| format!("{{ [i] : {}i{} >= 0 }}", open.repeat(depth), close.repeat(depth));
        assert!(text(12).parse::<Set>().is_ok());
        assert!(text(10_000).parse::<Set>().unwrap_err().to_string().contains("levels of nesting"));
    }
}

#[test]
fn an_explosion_ends_at_the_budget() {
    let names: Vec<String> = (0..40).map(|i| format!("x{i}")).collect();
    let literal =
        |parts: Vec<String>, word| format!("{{ [{}] : {} }}", names.join(", "), parts.join(word));
    let corners =
        set(&literal(names.chunks(2).map(|x| format!("{}, {} > 0", x[0], x[1])).collect(), " or "));
    assert_eq!(corners.complement(&Budget::new(500_000)).unwrap_err(), Error::BudgetExhausted);
    let text = literal(names.iter().map(|x| format!("{x} != 0")).collect(), " and ");
    assert!(text.parse::<Set>().unwrap_err().to_string().contains("too many cases"));
    let remainders: String = (2..60).rev().map(|modulus| format!(" mod {modulus}")).collect();
    assert!(format!("{{ [i] -> [i{remainders}] }}").parse::<Map>().is_err());
    let doubling = map("{ [i] -> [2i] }").fixed_power(1 << 40, &Budget::new(500_000));
    assert_eq!(doubling.unwrap_err(), Error::BudgetExhausted);
    let cancelled = Budget::unlimited().with_cancellation(Arc::new(AtomicBool::new(true)));
    assert_eq!(corners.complement(&cancelled).unwrap_err(), Error::Cancelled);
}

#[test]
fn an_unbounded_optimum_names_its_dimension() -> Result<()> {
    let message = |result: Result<Set>| result.unwrap_err().to_string();
    assert_eq!(
        message(set("{ S[i, j] : i >= 0 and j <= i }").lexmin(&budget())),
        "dimension j of S[i, j] has no minimum"
    );
    assert_eq!(
        message(set("[n] -> { [i] : i >= n }").lexmax(&budget())),
        "dimension i of [i] has no maximum"
    );
    assert_eq!(
        set("[n] -> { [0] : n > 0 }").count(&budget()).unwrap_err().to_string(),
        "parameter n takes infinitely many values"
    );
    assert_eq!(set("{ [i] : i < 0 }").minimum(&Aff::dim(0), &budget())?, Extremum::Unbounded);
    assert!(!set("[n] -> { [i, j] : 0 <= i < n and j > i }").is_bounded(&budget())?);
    assert!(set("[n] -> { [i] : 0 <= i < n }").is_bounded(&budget())?);
    Ok(())
}

#[test]
fn an_optimum_exists_although_other_things_are_unbounded() -> Result<()> {
    assert_same(set("{ [0, 5]; [1, j] }").lexmin(&budget())?, "{ [0, 5] }");
    assert_same(set("{ [i, j, k] : 1 <= 3i - 3j + 6k <= 2 }").lexmin(&budget())?, "{ }");
    let sliding =
        map("{ [i] -> [j] : j >= i and exists a, b : 0 <= j - 4a + 6b <= 0 and 3a + 5b <= 2i }");
    assert_same(sliding.lexmin(&budget())?, "{ [i] -> [i + i mod 2] }");
    Ok(())
}

#[test]
fn thin_and_huge_sets_are_decided_exactly() -> Result<()> {
    // Pugh's example: rational points, and no integer one, here drawn out along a line.
    assert!(set("{ [a, b, z] : exists x = a - z, y = b + 2z : 27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4 }").is_empty(&budget())?);
    let line = set("{ [i, j] : 18446744073709551617i - 18446744073709551616j = 1 and i > 1 }");
    assert_same(line.lexmin(&budget())?, "{ [18446744073709551617, 18446744073709551618] }");
    assert_eq!(
        set("{ [i, j, k] : 0 <= i, j, k < 2^40 }").count(&budget())?.to_string(),
        (1u128 << 120).to_string()
    );
    Ok(())
}

#[test]
fn coalescing_finds_the_usual_unions() -> Result<()> {
    for (text, n_disjuncts) in [
        ("{ [0:4]; [5:9]; [2:3] }", 1),
        ("{ [0:4]; [6:9] }", 2),
        ("{ [i] : 0 <= i <= 96 and i mod 32 = 0; [128] }", 1),
        ("{ [i] : 0 <= i <= 96 and i mod 32 = 0; [160] }", 2),
        ("{ [i] : (0 <= i <= 20 or 24 <= i <= 40) and i mod 4 = 0 }", 1),
        ("{ [0, 0]; [i, 3i] : 1 <= i <= 7 }", 1),
        ("[n] -> { [i, j] : 0 <= i < n and 0 <= j < i; [i, i] : 0 <= i < n }", 1),
        ("{ [i, i] : 0 <= i < 9; [i, i + 1] : 0 <= i < 9 }", 1),
        ("{ [i] : i mod 2 = 0 or i mod 2 = 1 }", 1),
        (
            "{ [i, j] : 0 <= i <= 5 and 0 <= 2j - 2i <= 1; [i, j] : 0 <= i <= 5 and 1 <= 3j - 3i <= 4 }",
            1,
        ),
    ] {
        let coalesced = set(text).coalesce(&budget())?;
        assert_eq!(coalesced.n_disjuncts(), n_disjuncts, "{coalesced}");
        assert_same(coalesced, text);
    }
    Ok(())
}

#[test]
fn gist_drops_what_the_context_says() -> Result<()> {
    let gist = |a: &str, b: &str| set(a).gist(&set(b), &budget()).map(|gist| gist.to_string());
    assert_eq!(
        gist("[n] -> { [i] : 0 <= i < n and n > 0 }", "{ [i] : i >= 0 }")?,
        "[n] -> { [i] : i < n }"
    );
    assert_eq!(
        gist("{ [i] : i mod 2 = 0 and i > 0 }", "{ [i] : i mod 4 = 0 }")?,
        "{ [i] : i > 0 }"
    );
    assert_eq!(gist("{ [i] : i < 0 or i > 5 }", "{ [-3]; [8] }")?, "{ [i] }");
    Ok(())
}

#[test]
fn unions_pair_their_spaces_and_parameters_by_name() -> Result<()> {
    let budget = &budget();
    let accesses: UnionMap =
        "[n] -> { S[i] -> A[i] : 0 <= i < n; S[i] -> B[] : i = 0; T[] -> A[n] }".parse()?;
    let some: UnionSet = "[m, n] -> { S[i] : i >= m; U[] }".parse()?;
    assert_same(some.apply(&accesses, budget)?, "[n, m] -> { A[i] : 0, m <= i < n; B[] : m <= 0 }");
    assert_same(
        accesses.domain(budget)?.subtract(&some, budget)?,
        "[m, n] -> { S[i] : i < m and (0 <= i < n or i = 0); T[] }",
    );
    assert_same(
        accesses.apply_range(&accesses.reverse(), budget)?.deltas(budget)?,
        "{ S[0]; T[] }",
    );
    assert!(!accesses.is_single_valued(budget)? && accesses.is_injective(budget)?);
    assert!(accesses.fix_param("n", 0).is_single_valued(budget)?);
    assert!(matches!(set("{ A[] }").union(&set("{ B[] }")), Err(Error::SpaceMismatch(_))));
    Ok(())
}

#[test]
fn values_can_be_shared_between_threads() {
    let shared = (set("{ [i] : 0 <= i <= 2^70 }"), budget());
    let count =
        std::thread::scope(|scope| scope.spawn(|| shared.0.count(&shared.1)).join().unwrap());
    assert_eq!(count.unwrap().to_string(), ((1u128 << 70) + 1).to_string());
}

#[test]
fn floors_stay_floors() -> Result<()> {
    for outputs in [
        "floor(i/32)",
        "floor((t - i)/16), floor((-t)/4), floor((i + 3)/4), floor((t - 1)/8)",
        "floor((5i)/8), i - 32*floor(i/32)",
        "floor(t/32) + floor((t + i)/32), floor((t + i)/32), t, i",
        "floor((2t - i + 1)/14720) + floor((2t + i + 1)/14720), floor((2t + i + 1)/14720), t, 1, i",
        "3*floor(t/3) + 2*floor(i/5)",
        "floor((t + floor(i/4))/8), floor(i/4)",
    ] {
        let text = format!("[n] -> {{ [t, i] -> [{outputs}] : 0 <= t < n and i >= 0 }}");
        assert_eq!(map(&text).as_function(&budget())?.to_string(), text);
    }
    Ok(())
}

#[test]
fn the_last_of_skewed_tiles_takes_little_work() -> Result<()> {
    let wavefront = map("{ [t, i] -> [floor(i/16) + floor((t - i)/16), floor((i + t)/16), t, i] }");
    let times =
        set("[T, N] -> { [t, i] : 0 <= t < T and 0 <= i < N }").apply(&wavefront, &budget())?;
    let last = times.lexmax(&Budget::new(500_000))?;
    for (steps, len) in [(1, 1), (7, 40), (16, 16), (33, 21), (40, 3)] {
        let points = |set: &Set| set.fix_param("T", steps).fix_param("N", len).points(&budget());
        assert_eq!(points(&last)?, [points(&times)?.pop().unwrap()]);
    }
    Ok(())
}
