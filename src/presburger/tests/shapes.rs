//! Moving dimensions, nested tuples, hulls and closures, against enumeration.

use super::generator::{Points, Shape, grid, members, members_within, pairs};
use super::operations::{join, select};
use crate::presburger::{DimType, Map, Result, Set, Tuple, UnionMap};

fn filtered(points: &Points, keep: impl Fn(&[i64]) -> bool) -> Points {
    points.iter().filter(|point| keep(point)).cloned().collect()
}

/// The points of a set that is known to be finite, which is quicker than testing a large box.
fn listed(set: &Set) -> Points {
    let small = |point: &crate::presburger::Point| {
        point
            .params()
            .iter()
            .chain(point.coordinates())
            .map(|value| value.to_i64().unwrap())
            .collect()
    };
    set.points(&super::budget()).unwrap().iter().map(small).collect()
}

/// The pairs that one or more of these join.
fn closed(steps: &Points) -> Points {
    let mut paths = steps.clone();
    loop {
        let longer =
            &paths | &join(&paths, steps, |p, q| (p[2] == q[1]).then(|| vec![p[0], p[1], q[2]]));
        if longer == paths {
            return paths;
        }
        paths = longer;
    }
}

properties! {
    8: fn dimensions_of_relations(a: 3; b) {
        use DimType::{In, Out, Param};
        let (points, map) = (a.points(), a.map(2));
        assert_eq!(pairs(&map.project_out(In, 0, 1, b)?), select(&points, &[0, 2, 3]));
        assert_eq!(pairs(&map.move_dims(Out, 1, In, 0, 1)?), select(&points, &[0, 2, 3, 1]));
        assert_eq!(pairs(&map.fix_dim(Out, 0, 1)?), filtered(&points, |p| p[3] == 1));
        assert_eq!(
            pairs(&map.lower_bound(In, 1, 0)?.upper_bound(Param, 0, 1)?),
            filtered(&points, |p| p[2] >= 0 && p[0] <= 1)
        );
        assert_eq!(pairs(&map.equate(In, 1, Out, 0)?), filtered(&points, |p| p[2] == p[3]));
        let shadow = select(&points, &[0, 1, 3]);
        let free = map.eliminate(In, 1, 1, b)?;
        assert_eq!(
            pairs(&free),
            grid(3, 0).filter(|p| shadow.contains(&vec![p[0], p[1], p[3]])).collect()
        );
        assert_eq!(pairs(&free.drop_dims(In, 1, 1)?), shadow);
        assert!(points.is_empty() || map.drop_dims(In, 1, 1).is_err());
    }

    10: fn parameters_become_dimensions(a: 2; b) {
        let (points, set) = (a.points(), a.set());
        let moved = set.move_dims(DimType::Out, 1, DimType::Param, 0, 1)?;
        assert_eq!(listed(&moved), select(&points, &[1, 0, 2]));
        assert_eq!(members(&moved.move_dims(DimType::Param, 0, DimType::Out, 1, 1)?), points);
        assert_eq!(listed(&set.project_out_param("n", b)?), select(&points, &[1, 2]));
        assert_eq!(
            listed(&set.add_dims(1)?.fix_dim(2, 0)?.drop_unused_params(b)?).len(),
            points.len()
        );
        let wider = a.map(1).insert_dims(DimType::Out, 0, 1)?;
        assert_eq!(
            pairs(&wider),
            grid(3, 0).filter(|p| points.contains(&vec![p[0], p[1], p[3]])).collect()
        );
    }

    3: fn nested_tuples(x: 2, y: 2; b) {
        let (p, q) = (x.points(), y.points());
        let named =
            |shape: &Shape<2>, from, to| shape.map(1).with_tuples(Tuple::named(from, 1), Tuple::named(to, 1));
        let (f, g) = (named(&x, "A", "B")?, named(&y, "C", "D")?);
        let (both, quadruples) =
            (f.product(&g, b)?, join(&p, &q, |p, q| Some([p, &q[1..]].concat())));
        let has = |map: Map, tuples: &str, coordinates: &[usize]| {
            let space = format!("{{ {tuples} }}").parse::<Map>().unwrap().space().clone();
            assert_eq!(
                (map.space().domain(), map.space().range()),
                (space.domain(), space.range())
            );
            assert_eq!(listed(&map.wrap()), select(&quadruples, coordinates), "{tuples}");
        };
        has(both.zip()?, "[A[a] -> B[b]] -> [C[c] -> D[d]]", &[0, 1, 2, 3, 4]);
        has(both.curry()?, "A[a] -> [C[c] -> [B[b] -> D[d]]]", &[0, 1, 3, 2, 4]);
        has(both.uncurry()?.flatten_domain(), "[a, c, b] -> D[d]", &[0, 1, 3, 2, 4]);
        has(f.flat_product(&g, b)?, "[a, c] -> [b, d]", &[0, 1, 3, 2, 4]);
        has(both.factor_domain(b)?, "A[a] -> B[b]", &[0, 1, 2]);
        has(both.factor_range(b)?, "C[c] -> D[d]", &[0, 3, 4]);
        has(both.domain_factor_domain(b)?.flatten_range(), "A[a] -> [b, d]", &[0, 1, 2, 4]);
        has(both.domain_factor_range(b)?, "C[c] -> [B[b] -> D[d]]", &[0, 3, 2, 4]);
        has(both.range_factor_domain(b)?, "[A[a] -> C[c]] -> B[b]", &[0, 1, 3, 2]);
        has(both.range_factor_range(b)?, "[A[a] -> C[c]] -> D[d]", &[0, 1, 3, 4]);
        assert!(f.curry().is_err());
        assert!(UnionMap::from_iter([f, both.clone()]).zip()?.is_equal(&both.zip()?.into(), b)?);
    }

    8: fn sums_and_orders(x: 2, y: 2; b) {
        let (p, q, f, g) = (x.points(), y.points(), x.map(1), y.map(1));
        assert_eq!(
            members_within(&f.sum(&g, b)?.wrap(), 3),
            join(&p, &q, |p, q| (p[1] == q[1]).then(|| vec![p[0], p[1], p[2] + q[2]]))
        );
        assert_eq!(pairs(&f.neg()), p.iter().map(|p| vec![p[0], p[1], -p[2]]).collect());
        assert_eq!(
            pairs(&f.lex_gt(&g, b)?),
            join(&p, &q, |p, q| (p[2] > q[2]).then(|| vec![p[0], p[1], q[1]]))
        );
        assert_eq!(
            pairs(&f.lex_ge(&g, b)?),
            join(&p, &q, |p, q| (p[2] >= q[2]).then(|| vec![p[0], p[1], q[1]]))
        );
        assert_eq!(
            pairs(&f.domain_product(&g, b)?),
            join(&p, &q, |p, q| (p[2] == q[2]).then(|| vec![p[0], p[1], q[1], p[2]]))
        );
        assert_eq!(
            listed(&f.deltas_map(b)?.wrap()),
            p.iter().map(|p| vec![p[0], p[1], p[2], p[2] - p[1]]).collect()
        );
        assert_eq!(
            pairs(&f.fixed_power(-2, b)?),
            join(&p, &p, |p, q| (p[2] == q[1]).then(|| vec![p[0], q[2], p[1]]))
        );
        let range = g.range(b)?;
        assert!(f.gist_range(&range, b)?.intersect_range(&range, b)?.is_equal(&f.intersect_range(&range, b)?, b)?);
    }

    12: fn convex_hulls_hold_the_set(a: 2; b) {
        let (hull, polyhedron) = (a.set().convex_hull(b)?, a.set().polyhedral_hull(b)?);
        assert!(hull.n_disjuncts() <= 1 && members(&hull).is_superset(&a.points()));
        assert!(hull.is_subset(&polyhedron, b)?);
    }

    // Whether a point is in the hull of others is decided by the lines through each two of them.
    12: fn the_hull_of_points_is_the_least(a: 2; b) {
        let points = Vec::from_iter(select(&a.points(), &[1, 2]).into_iter().step_by(5));
        let literal =
            format!("{{ [i, j] : false; {} }}", points.iter().map(|p| format!("{p:?};")).collect::<String>());
        let differences =
            points.iter().flat_map(|p| points.iter().map(move |q| [q[0] - p[0], q[1] - p[1]]));
        let normals =
            Vec::from_iter(differences.flat_map(|[x, y]| [[y, -x], [x, y]]).chain([[1, 0], [-1, 0], [0, 1], [0, -1]]));
        let is_inside = |p: &Vec<i64>| {
            normals.iter().all(|n| points.iter().any(|q| n[0] * (p[0] - q[0]) + n[1] * (p[1] - q[1]) >= 0))
        };
        let set: Set = literal.parse()?;
        assert_eq!(
            listed(&set.convex_hull(b)?),
            select(&grid(2, 0).collect(), &[1, 2]).into_iter().filter(is_inside).collect()
        );
        let valid = set.coefficients(b)?;
        for c in grid(2, 0).step_by(3) {
            assert_eq!(
                valid.contains(&[], &c, b)?,
                points.iter().all(|p| c[0] + c[1] * p[0] + c[2] * p[1] >= 0)
            );
        }
    }

    12: fn strides_and_boxes_hold(a: 2; b) {
        let strided =
            a.map(1).intersect(&"[n] -> { [i] -> [j] : (2j + i) mod 4 = 0 and (j + n) mod 3 = 1 }".parse()?, b)?;
        for map in [a.map(1), strided] {
            let (stride, corner) = (map.stride_info(0, b)?, map.simple_fixed_box_hull(b)?);
            for p in pairs(&map) {
                let beyond =
                    |offset: &crate::presburger::Aff| p[2] - offset.evaluate(&p[..1], &p[1..]).unwrap().to_i64().unwrap();
                assert_eq!(beyond(&stride.offset) % stride.stride.to_i64()?, 0);
                let corner = corner.as_ref().expect("a shape is bounded");
                assert!((0..corner.size[0].to_i64()?).contains(&beyond(&corner.offset[0])));
            }
        }
    }

    5: fn closures_are_exact_or_say_so(a: 2; b) {
        let forwards = a.map(1).intersect(&"{ [i] -> [j] : i < j <= i + 2 }".parse()?, b)?;
        for steps in [a.map(1), forwards] {
            let ((closure, is_exact), paths) =
                (steps.transitive_closure(b)?, closed(&pairs(&steps)));
            assert!(if is_exact { pairs(&closure) == paths } else { pairs(&closure).is_superset(&paths) });
        }
    }
}

#[test]
fn hulls_keep_strides() -> Result<()> {
    let (budget, set) = (&super::budget(), |text: &str| text.parse::<Set>().unwrap());
    let tiles = set("{ [i] : 0 <= i < 100 and i mod 12 = 2 or 200 <= i < 300 and i mod 8 = 6 }");
    assert_eq!(tiles.affine_hull(budget)?.to_string(), "{ [i] : i mod 4 = 2 }");
    for hull in [tiles.simple_hull(budget)?, tiles.convex_hull(budget)?] {
        assert!(hull.is_equal(&set("{ [i] : 2 <= i <= 294 and i mod 4 = 2 }"), budget)?, "{hull}");
    }
    assert_eq!(
        set("{ [i, j] : (j - i) mod 4 = 0 and j mod 6 = 1 }").stride_info(1, budget)?.stride,
        12
    );
    Ok(())
}

#[test]
fn closures_of_the_usual_dependences() -> Result<()> {
    let budget = &super::budget();
    for (steps, paths, is_exact) in [
        (
            "[n] -> { [i] -> [i + 3] : 0 <= i < n }",
            "[n] -> { [i] -> [j] : 0 <= i < j < n + 3 and (j - i) mod 3 = 0 }",
            true,
        ),
        (
            "[n] -> { [i, j] -> [i + 1, j] : 0 <= i < n and 0 <= j <= n; [i, j] -> [i, j + 1] : 0 <= i <= n and 0 <= j < n }",
            "[n] -> { [i, j] -> [k, l] : 0 <= i <= k <= n and 0 <= j <= l <= n and k + l > i + j }",
            true,
        ),
        (
            "{ S[i] -> T[i]; T[i] -> S[i + 1] }",
            "{ S[i] -> S[j] : j > i; S[i] -> T[j] : j >= i; T[i] -> S[j] : j > i; T[i] -> T[j] : j > i }",
            true,
        ),
        (
            "[n] -> { [i] -> [j] : 0 <= i, j < n and (j = i + 1 or j = i - 1) }",
            "[n] -> { [i] -> [j] : 0 <= i, j < n and n > 1 }",
            true,
        ),
        (
            "{ [i] -> [2i] : 0 < i <= 4 }",
            "{ [1] -> [2]; [1] -> [4]; [1] -> [8]; [2] -> [4]; [2] -> [8]; [3] -> [6]; [4] -> [8] }",
            true,
        ),
        (
            "[n] -> { [i] -> [i + 1] : 0 <= i < n; [n] -> [0] : n >= 0 }",
            "[n] -> { [0:n] -> [0:n] }",
            true,
        ),
        (
            "[n] -> { [i, j] -> [i, j + 1] : 0 <= j < n; [i, n] -> [i + 1, 0] : n >= 0 }",
            "[n] -> { [i, j] -> [k, l] : 0 <= j, l <= n and i, j << k, l }",
            true,
        ),
        ("{ [i] -> [2i] : i > 0 }", "{ [i] -> [j] : 0 < i < j and j mod 2 = 0 }", false),
    ] {
        let closure = steps.parse::<UnionMap>()?.transitive_closure(budget)?;
        assert!(
            closure.0.is_equal(&paths.parse()?, budget)? && closure.1 == is_exact,
            "{steps}: {closure:?}"
        );
    }
    Ok(())
}
