//! Each operation against enumeration.

use super::generator::{Points, Shape, grid, members, members_within, pairs};
use crate::presburger::{
    Aff, Constraint, Error, Extremum, Int, Map, Result, Set, Tuple, UnionMap, dataflow,
};
use std::collections::BTreeMap;

/// The given coordinates of each point.
pub(super) fn select(points: &Points, coordinates: &[usize]) -> Points {
    points.iter().map(|point| coordinates.iter().map(|&i| point[i]).collect()).collect()
}

/// What `combine` makes of each two points with the same `n`.
pub(super) fn join(
    a: &Points,
    b: &Points,
    combine: impl Fn(&[i64], &[i64]) -> Option<Vec<i64>>,
) -> Points {
    let same_n = a.iter().flat_map(|a| b.iter().filter(|b| a[0] == b[0]).map(move |b| (a, b)));
    same_n.filter_map(|(a, b)| combine(a, b)).collect()
}

/// The last of `points` for each value of the first `n_keys` coordinates.
fn last_for_each<'a>(points: impl Iterator<Item = &'a Vec<i64>>, n_keys: usize) -> Points {
    points
        .map(|point| (&point[..n_keys], point.clone()))
        .collect::<BTreeMap<_, _>>()
        .into_values()
        .collect()
}

fn small(values: &[Int]) -> Vec<i64> {
    values.iter().map(|value| value.to_i64().unwrap()).collect()
}

properties! {
    60: fn parsing_and_printing(a: 2; b) {
        assert_eq!(members(&a.set()), a.points());
        assert_eq!(members(&a.set().to_string().parse()?), a.points());
        assert!(a.map(1).to_string().parse::<Map>()?.is_equal(&a.map(1), b)?);
    }

    30: fn boolean_operations(x: 2, y: 2; b) {
        let (p, q) = (x.points(), y.points());
        assert_eq!(members(&x.set().union(&y.set())?), &p | &q);
        assert_eq!(members(&x.set().intersect(&y.set(), b)?), &p & &q);
        assert_eq!(members(&x.set().subtract(&y.set(), b)?), &p - &q);
        assert_eq!(members(&x.set().complement(b)?), &Points::from_iter(grid(2, 1)) - &p);
    }

    40: fn comparisons(x: 2, y: 2; b) {
        let (p, q, both) = (x.points(), y.points(), x.set().intersect(&y.set(), b)?);
        assert_eq!(x.set().is_empty(b)?, p.is_empty());
        assert_eq!(x.set().is_subset(&y.set(), b)?, p.is_subset(&q));
        assert_eq!(x.set().is_disjoint(&y.set(), b)?, p.is_disjoint(&q));
        assert_eq!(both.is_equal(&x.set(), b)?, p.is_subset(&q));
        assert!(both.union(&x.set().subtract(&y.set(), b)?)?.is_equal(&x.set(), b)?);
    }

    30: fn rewriting_keeps_the_points(a: 2; b) {
        for rewrite in [Set::coalesce, Set::remove_redundancies, Set::detect_equalities, Set::compute_divs] {
            assert_eq!(members(&rewrite(&a.set(), b)?), a.points());
        }
        let disjoint: Vec<Points> = a.set().make_disjoint(b)?.disjuncts().iter().map(members).collect();
        assert_eq!(disjoint.iter().map(Points::len).sum::<usize>(), a.points().len());
        assert_eq!(disjoint.into_iter().flatten().collect::<Points>(), a.points());
        let rebuild = |constraints: &Vec<Constraint>| members(&Set::from_constraints(a.set().space().clone(), constraints).unwrap());
        assert_eq!(a.set().constraints(b)?.iter().flat_map(rebuild).collect::<Points>(), a.points());
    }

    30: fn coalescing_puts_parts_together(x: 2, y: 2; b) {
        let parts = x.set().subtract(&y.set(), b)?.union(&x.set().intersect(&y.set(), b)?)?;
        let whole = parts.coalesce(b)?;
        assert_eq!(members(&whole), x.points());
        assert!(whole.n_disjuncts() <= parts.n_disjuncts());
    }

    40: fn gist_agrees_within_the_context(x: 2, y: 2; b) {
        assert_eq!(&members(&x.set().gist(&y.set(), b)?) & &y.points(), &x.points() & &y.points());
    }

    30: fn hulls_contain_the_set(a: 2; b) {
        let (points, hull) = (a.points(), a.set().affine_hull(b)?);
        for superset in [&hull, &a.set().simple_hull(b)?, &a.set().remove_divs(b)?] {
            assert!(members(superset).is_superset(&points));
        }
        assert!(a.set().simple_hull(b)?.n_disjuncts() <= 1);
        let n_equalities = hull.remove_divs(b)?.constraints(b)?.first().map_or(4, Vec::len);
        assert_eq!(n_equalities, 4 - affine_rank(&points));
    }

    30: fn projections(a: 3; b) {
        let points = a.points();
        assert_eq!(members(&a.set().project_out(1, 1, b)?), select(&points, &[0, 1, 3]));
        assert_eq!(members(&a.map(1).domain(b)?.compute_divs(b)?), select(&points, &[0, 1]));
        assert_eq!(members(&a.map(1).range(b)?), select(&points, &[0, 2, 3]));
        assert_eq!(members(&a.set().params(b)?), select(&points, &[0]));
    }

    10: fn moving_dimensions(a: 3; b) {
        let points = a.points();
        assert_eq!(pairs(&a.map(1).reverse()), select(&points, &[0, 2, 3, 1]));
        assert_eq!(members(&a.set().permute_dims(&[2, 0, 1])?), select(&points, &[0, 3, 1, 2]));
        let fixed = a.set().dims_to_params(1, &["m"])?.fix_param("m", 1).project_out_params(b)?;
        let slice: Points = points.iter().filter(|point| point[2] == 1).cloned().collect();
        assert_eq!(select(&members(&fixed), &[1, 2]), select(&slice, &[1, 3]));
    }

    30: fn composition(x: 2, y: 2, s: 1; b) {
        let (p, q, f, g) = (x.points(), y.points(), x.map(1), y.map(1));
        assert_eq!(pairs(&f.apply_range(&g, b)?), join(&p, &q, |p, q| (p[2] == q[1]).then(|| vec![p[0], p[1], q[2]])));
        assert_eq!(pairs(&f.apply_domain(&g, b)?), join(&p, &q, |p, q| (p[1] == q[1]).then(|| vec![p[0], q[2], p[2]])));
        assert_eq!(members(&s.set().apply(&f, b)?), join(&p, &s.points(), |p, s| (p[1] == s[1]).then(|| vec![p[0], p[2]])));
    }

    20: fn restriction(x: 2, s: 1; b) {
        let (p, f) = (x.points(), x.map(1));
        let having = |i: usize| join(&p, &s.points(), |p, s| (p[i] == s[1]).then(|| p.to_vec()));
        assert_eq!(pairs(&f.intersect_domain(&s.set(), b)?), having(1));
        assert_eq!(pairs(&f.intersect_range(&s.set(), b)?), having(2));
        assert_eq!(pairs(&f.subtract_domain(&s.set(), b)?), &p - &having(1));
        assert_eq!(pairs(&f.subtract_range(&s.set(), b)?), &p - &having(2));
    }

    8: fn products(x: 2, y: 2, s: 1; b) {
        let (p, q) = (x.points(), y.points());
        assert_eq!(members(&x.set().product(&s.set(), b)?), join(&p, &s.points(), |p, s| Some([p, &s[1..]].concat())));
        assert_eq!(pairs(&x.map(1).range_product(&y.map(1), b)?), join(&p, &q, |p, q| (p[1] == q[1]).then(|| [p, &q[2..]].concat())));
        assert_eq!(pairs(&x.map(1).domain_map()), select(&p, &[0, 1, 2, 1]));
        assert_eq!(pairs(&x.map(1).range_map()), select(&p, &[0, 1, 2, 2]));
    }

    30: fn deltas(a: 2; b) {
        let expected = a.points().iter().map(|p| vec![p[0], p[2] - p[1]]).collect();
        assert_eq!(members_within(&a.map(1).deltas(b)?, 4), expected);
    }

    6: fn lexicographic_order(x: 3, y: 3; b) {
        let (p, q) = (x.points(), y.points());
        assert_eq!(pairs(&x.map(1).lex_lt(&y.map(1), b)?), join(&p, &q, |p, q| (p[2..] < q[2..]).then(|| vec![p[0], p[1], q[1]])));
        assert_eq!(pairs(&x.map(1).lex_le(&y.map(1), b)?), join(&p, &q, |p, q| (p[2..] <= q[2..]).then(|| vec![p[0], p[1], q[1]])));
    }

    40: fn optima_of_sets(a: 2; b) {
        assert_eq!(members(&a.set().lexmin(b)?), last_for_each(a.points().iter().rev(), 1));
        assert_eq!(members(&a.set().lexmax(b)?), last_for_each(a.points().iter(), 1));
        assert_eq!(pairs(&a.set().dim_max(1, b)?.to_map()), last_for_each(select(&a.points(), &[0, 2]).iter(), 1));
    }

    15: fn optima_of_maps(a: 3; b) {
        let least = a.map(1).lexmin(b)?;
        assert_eq!(pairs(&least), last_for_each(a.points().iter().rev(), 2));
        assert_eq!(pairs(&a.map(2).lexmax(b)?), last_for_each(a.points().iter(), 3));
    }

    40: fn functions(a: 2; b) {
        let (points, map) = (a.points(), a.map(1));
        let is_keyed_by = |i: usize| select(&points, &[0, i]).len() == points.len();
        assert_eq!(map.is_single_valued(b)?, is_keyed_by(1));
        assert_eq!(map.is_injective(b)?, is_keyed_by(2));
        assert_eq!(map.is_bijective(b)?, is_keyed_by(1) && is_keyed_by(2));
        match map.as_function(b) {
            Err(Error::NotSingleValued) => assert!(!is_keyed_by(1)),
            other => other.map(|_| assert!(is_keyed_by(1)))?,
        }
        let function = map.lexmax(b)?.as_function(b)?;
        assert_eq!(pairs(&function.to_map()), last_for_each(points.iter(), 2));
        assert_eq!(pairs(&function.to_string().parse()?), last_for_each(points.iter(), 2));
    }

    30: fn preimages(a: 2; _b) {
        let function = [(Aff::dim(0) * 3 + Aff::param(0)).floor_div(2)?, (Aff::dim(0) - Aff::dim(1)).modulo(3)? - 1];
        let points = a.points();
        let image = |p: &Vec<i64>| vec![p[0], (3 * p[1] + p[0]).div_euclid(2), (p[1] - p[2]).rem_euclid(3) - 1];
        assert_eq!(members(&a.set().preimage(Tuple::anonymous(2), &function)?), grid(2, 1).filter(|p| points.contains(&image(p))).collect());
    }

    30: fn points_and_values(a: 2; b) {
        let (points, set) = (a.points(), a.set());
        let flat = |point: &crate::presburger::Point| small(&[point.params(), point.coordinates()].concat());
        assert_eq!(set.points(b)?.iter().map(flat).collect::<Vec<_>>(), Vec::from_iter(points.clone()));
        assert_eq!(set.count(b)?, points.len() as i64);
        assert_eq!(set.sample(b)?.map(|point| points.contains(&flat(&point))), (!points.is_empty()).then_some(true));
        assert!(set.is_bounded(b)?);
        let objective = Aff::from_coefficients(1, &[2], &[-5, 3]).floor_div(2)?;
        let values = || points.iter().map(|p| (1 + 2 * p[0] - 5 * p[1] + 3 * p[2]).div_euclid(2));
        let extremum = |value: Option<i64>| value.map_or(Extremum::Empty, |value| Extremum::Value(value.into()));
        assert_eq!(set.minimum(&objective, b)?, extremum(values().min()));
        assert_eq!(set.maximum(&objective, b)?, extremum(values().max()));
    }

    // Instance `i` of the must-sources, the may-sources and the sinks runs at time 3i, 3i + 1, 3i +
    // 2.
    5: fn dataflow_finds_the_last_sources(must: 2, may: 2, sink: 2; b) {
        let tuple = |name| Tuple::named(name, 1);
        let access = |shape: &Shape<2>, name| shape.map(1).with_tuples(tuple(name), tuple("A")).map(UnionMap::from);
        let schedule = "{ W[i] -> [i, 0]; M[i] -> [i, 1]; R[i] -> [i, 2] }".parse()?;
        let flow = dataflow(&access(&sink, "R")?, &access(&must, "W")?, &access(&may, "M")?, &schedule, b)?;
        let mut expected: [Points; 5] = Default::default();
        let (writes, maybes) = (must.points(), may.points());
        for read in sink.points() {
            let earlier = |all: &Points| Vec::from_iter(all.iter().filter(|p| p[0] == read[0] && p[2] == read[2] && p[1] <= read[1]).map(|p| p[1]));
            let last = earlier(&writes).pop();
            let between = Vec::from_iter(earlier(&maybes).into_iter().filter(|&i| Some(i) >= last));
            let edge = |source: i64| vec![read[0], source, read[1]];
            expected[0].extend(last.filter(|_| between.is_empty()).map(edge));
            expected[1].extend(last.map(edge));
            expected[2].extend(between.iter().copied().map(edge));
            expected[3].extend((last.is_none() && between.is_empty()).then(|| read.clone()));
            expected[4].extend(last.is_none().then(|| read.clone()));
        }
        let parts = [(&flow.must, "W", "R"), (&flow.may, "W", "R"), (&flow.may, "M", "R"), (&flow.must_no_source, "R", "A"), (&flow.may_no_source, "R", "A")];
        assert_eq!(parts.map(|(union, from, to)| union.get(&tuple(from), &tuple(to)).map(pairs).unwrap_or_default()), expected);
    }
}

/// The greatest number of affinely independent points among them.
fn affine_rank(points: &Points) -> usize {
    let mut basis = Vec::<Vec<i64>>::new();
    for point in points {
        let mut row = [&[1], &point[..]].concat();
        for known in &basis {
            let lead = known.iter().position(|&a| a != 0).unwrap();
            row = row.iter().zip(known).map(|(a, b)| a * known[lead] - b * row[lead]).collect();
        }
        basis.extend(row.iter().any(|&a| a != 0).then_some(row));
    }
    basis.len()
}
