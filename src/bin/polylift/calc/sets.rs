//! The operations on sets, and those that sets and relations share.

use super::operation::{Form, Operation, operations};
use super::value::{Argument, Function, Polynomial, Value, wrong};
use polylift::presburger::{
    Aff, Budget, DimType, Error, FixedBox, Int, Map, Params, PwMultiAff, PwQPolynomial, Result,
    Set, Space, Tuple, UnionMap, UnionSet,
};

operations! { context, budget;
    union "the points in either" in_place { (a: UnionSet | UnionMap, b: Same) => a.union(&b); }
    intersect "the points in both" in_place {
        (a: UnionSet | UnionMap, b: Same) => a.intersect(&b, budget)?;
    }
    subtract "the points of the first that are not in the second" in_place {
        (a: UnionSet | UnionMap, b: Same) => a.subtract(&b, budget)?;
    }
    complement "the other points of its space" { (a: Set | Map) => a.complement(budget)?; }
    universe "all points of its space" { (a: Set | Map) => Same::universe(a.space().clone()); }
    product "each point of the first paired with each of the second" {
        (a: UnionSet | UnionMap, b: Same) => a.product(&b, budget)?;
    }
    flat_product "the product, with flat tuples" {
        (a: UnionSet | UnionMap, b: Same) => a.flat_product(&b, budget)?;
    }
    sum "each point plus each point; for relations, each output plus each output" in_place {
        (a: UnionSet | UnionMap, b: Same) => a.sum(&b, budget)?;
    }
    flatten "the same points, with flat tuples" { (a: UnionSet | UnionMap) => a.flatten(); }
    params "the values of the parameters for which it has a point" {
        (a: UnionSet | UnionMap) => a.params(budget)?;
    }
    intersect_params "its part for these values of the parameters" in_place {
        (a: Function, b: Set) => a.0.intersect_domain(&b, budget)?;
        (a: UnionSet | UnionMap, b: Set) => a.intersect_params(&b, budget)?;
        (a: PwQPolynomial, b: Set) => a.intersect_domain(&b, budget)?;
    }
    lexmin "the least point, or the least output for each input" in_place {
        (a: UnionSet | UnionMap) => a.lexmin(budget)?;
    }
    lexmax "the greatest point, or the greatest output for each input" in_place {
        (a: UnionSet | UnionMap) => a.lexmax(budget)?;
    }
    is_empty "whether it has no point" { (a: UnionSet | UnionMap) => a.is_empty(budget)?; }
    is_bounded "whether it is finite for each value of the parameters" {
        (a: UnionSet | UnionMap) => a.is_bounded(budget)?;
    }
    is_equal "whether both have the same points or values" {
        (a: UnionSet | UnionMap, b: Same) => a.is_equal(&b, budget)?;
        (a: Int, b: Int) => a == b;
        (a: PwMultiAff, b: Same) => a.is_equal(&b, budget)?;
    }
    is_subset "whether all its points are in the second" {
        (a: UnionSet | UnionMap, b: Same) => a.is_subset(&b, budget)?;
    }
    is_strict_subset "whether all its points are in the second, which has more" {
        (a: UnionSet | UnionMap, b: Same) => a.is_strict_subset(&b, budget)?;
    }
    is_superset "whether it has all the points of the second" {
        (a: UnionSet | UnionMap, b: Same) => b.is_subset(&a, budget)?;
    }
    is_strict_superset "whether it has all the points of the second, and more" {
        (a: UnionSet | UnionMap, b: Same) => b.is_strict_subset(&a, budget)?;
    }
    is_disjoint "whether no point is in both" {
        (a: UnionSet | UnionMap, b: Same) => a.is_disjoint(&b, budget)?;
    }

    coalesce "the same in fewer pieces" in_place {
        (a: Function) => a.0.coalesce(budget)?;
        (a: UnionSet | UnionMap | PwQPolynomial) => a.coalesce(budget)?;
    }
    gist "something simpler that is the same within the second" in_place {
        (a: Function, b: Set) => a.0.gist(&b, budget)?;
        (a: UnionSet | UnionMap, b: Same) => a.gist(&b, budget)?;
        (a: Polynomial, b: Set) => a.0.gist(&b, budget)?;
    }
    gist_params "something simpler that is the same for these parameters" in_place {
        (a: Function, b: Set) => a.0.gist(&b, budget)?;
        (a: UnionSet | UnionMap, b: Set) => a.gist_params(&b, budget)?;
        (a: PwQPolynomial, b: Set) => a.gist(&b, budget)?;
    }
    remove_redundancies "the same without needless inequalities" in_place {
        (a: UnionSet | UnionMap) => a.remove_redundancies(budget)?;
    }
    detect_equalities "the same with its equalities spelled out" in_place {
        (a: UnionSet | UnionMap) => a.detect_equalities(budget)?;
    }
    compute_divs "the same with floors for existentials" in_place {
        (a: UnionSet | UnionMap) => a.compute_divs(budget)?;
    }
    remove_divs "a superset without floors, strides or existentials" in_place {
        (a: UnionSet | UnionMap) => a.remove_divs(budget)?;
    }
    make_disjoint "the same in disjuncts that do not overlap" {
        (a: Set | Map) => a.make_disjoint(budget)?;
    }
    n_basic_set "the number of its disjuncts" { (a: Set | Map) => a.n_disjuncts(); }
    affine_hull "the equalities and strides of all its points" in_place {
        (a: UnionSet | UnionMap) => a.affine_hull(budget)?;
    }
    simple_hull "one conjunction around it, from its own constraints" in_place {
        (a: UnionSet | UnionMap) => a.simple_hull(budget)?;
    }
    polyhedral_hull "the least polyhedron around its disjuncts" in_place {
        (a: UnionSet | UnionMap) => a.polyhedral_hull(budget)?;
    }
    convex_hull "the polyhedral hull, with the strides of all its points" in_place {
        (a: UnionSet | UnionMap) => a.convex_hull(budget)?;
    }
    coefficients "the coefficients of the inequalities that hold on it" {
        (a: Set) => a.coefficients(budget)?;
    }
    stride "the stride of a dimension or an output" {
        (a: Set | Map, at: usize) => a.stride_info(at, budget)?.stride;
    }
    stride_offset "what a dimension or an output is, modulo its stride" {
        (a: Set | Map, at: usize) =>
            on_all(a.space(), &[a.stride_info(at, budget)?.offset], budget)?;
    }
    fixed_box_offset "the corner of a box of constant size around its points or outputs" {
        (a: Set | Map) => {
            let FixedBox { offset, .. } = a.simple_fixed_box_hull(budget)?.ok_or_else(no_box)?;
            on_all(&inputs_of(a.space()), &offset, budget)?
        };
    }
    fixed_box_size "the size of that box" {
        (a: Set | Map) => {
            let FixedBox { size, .. } = a.simple_fixed_box_hull(budget)?.ok_or_else(no_box)?;
            let size = Vec::from_iter(size.into_iter().map(Aff::constant));
            on_all(&Space::params_only(Params::default()), &size, budget)?
        };
    }

    dim "the number of variables of a kind" {
        (a: Set | Map, kind: DimType) => a.space().dim(kind);
    }
    set_tuple_name "the same points under another name" {
        (a: Set, name: String) => a.with_tuple(a.tuple().with_name(&name))?;
        (a: Map, kind: DimType, name: String) => renamed(&a, kind, &name)?;
    }
    project_out "removes dimensions, given as the first and their number" {
        (a: Set, first: usize, n: usize) => a.project_out(first, n, budget)?;
        (a: Map, kind: DimType, first: usize, n: usize) => a.project_out(kind, first, n, budget)?;
    }
    eliminate "lets dimensions take any value" {
        (a: Set, first: usize, n: usize) => a.eliminate(first, n, budget)?;
        (a: Map, kind: DimType, first: usize, n: usize) => a.eliminate(kind, first, n, budget)?;
    }
    insert_dims "adds so many free dimensions at a position" {
        (a: Function | Polynomial, at: usize, n: usize) => a.0.insert_dims(at, n, budget)?;
        (a: Set, at: usize, n: usize) => a.insert_dims(at, n)?;
        (a: Map, kind: DimType, at: usize, n: usize) => a.insert_dims(kind, at, n)?;
    }
    add_dims "adds so many free last dimensions" {
        (a: Function | Polynomial, n: usize) => a.0.add_dims(n, budget)?;
        (a: Set, n: usize) => a.add_dims(n)?;
        (a: Map, kind: DimType, n: usize) => a.add_dims(kind, n)?;
    }
    drop_dims "removes dimensions that nothing mentions" {
        (a: Function | Polynomial, kind: DimType, first: usize, n: usize) =>
            a.0.drop_dims(kind, first, n, budget)?;
        (a: Set, first: usize, n: usize) => a.drop_dims(first, n)?;
        (a: Map, kind: DimType, first: usize, n: usize) => a.drop_dims(kind, first, n)?;
    }
    involves_dims "whether it mentions one of these dimensions" {
        (a: Function | Polynomial, kind: DimType, first: usize, n: usize) =>
            a.0.involves_dims(kind, first, n)?;
        (a: Set, first: usize, n: usize) => a.involves_dims(first, n)?;
        (a: Map, kind: DimType, first: usize, n: usize) => a.involves_dims(kind, first, n)?;
    }
    move_dims "moves variables: to which kind and position, from which, and how many" {
        (a: Function | Polynomial, to: DimType, at: usize, from: DimType, first: usize, n: usize) =>
            a.0.move_dims(to, at, from, first, n, budget)?;
        (a: Set | Map, to: DimType, at: usize, from: DimType, first: usize, n: usize) =>
            a.move_dims(to, at, from, first, n)?;
    }
    fix_dim "the points at which a dimension has a value" {
        (a: Set, at: usize, value: i64) => a.fix_dim(at, value)?;
        (a: Map, kind: DimType, at: usize, value: i64) => a.fix_dim(kind, at, value)?;
    }
    lower_bound "the points at which a dimension is at least a value" {
        (a: Set, at: usize, value: i64) => a.lower_bound(at, value)?;
        (a: Map, kind: DimType, at: usize, value: i64) => a.lower_bound(kind, at, value)?;
    }
    upper_bound "the points at which a dimension is at most a value" {
        (a: Set, at: usize, value: i64) => a.upper_bound(at, value)?;
        (a: Map, kind: DimType, at: usize, value: i64) => a.upper_bound(kind, at, value)?;
    }
    equate "the points at which two dimensions are equal" {
        (a: Set, at: usize, other: usize) => a.equate(at, other)?;
        (a: Map, kind: DimType, at: usize, other_kind: DimType, other: usize) =>
            a.equate(kind, at, other_kind, other)?;
    }
    fix_param "its part for one value of a parameter" in_place {
        (a: UnionSet | UnionMap, name: String, value: i64) =>
            a.fix_param(known(a.parameters(), &name)?, value);
    }
    project_out_param "the points that it has for some value of a parameter" {
        (a: UnionSet | UnionMap, name: String) =>
            a.project_out_param(known(a.parameters(), &name)?, budget)?;
    }
    project_out_params "the points that it has for some value of all parameters" {
        (a: UnionSet | UnionMap) => a.project_out_params(budget)?;
    }
    drop_unused_params "the same without the parameters that it does not mention" {
        (a: UnionSet | UnionMap) => a.drop_unused_params(budget)?;
    }

    apply "the image of a set" { (a: UnionSet, b: UnionMap) => a.apply(&b, budget)?; }
    unwrap "{ A -> B } from { [A -> B] }" { (a: UnionSet) => a.unwrap(); }
    identity "takes each of its points to itself" { (a: UnionSet) => a.identity(); }
    sample "one of its points" {
        (a: UnionSet) => match a.sample(budget)? {
            Some(point) => Value::from(point.to_string().parse::<Set>()?),
            None => UnionSet::empty(a.parameters().clone()).into(),
        };
    }
    card "the number of points, or of outputs for each input, as a formula" {
        (a: Set | Map | UnionSet | UnionMap) => a.card(budget)?;
    }
    count_val "the number of points for all values of the parameters together, or else card" {
        (a: UnionSet) => match a.count(budget) {
            Err(Error::Unbounded(_)) => Value::from(a.card(budget)?),
            count => count?.into(),
        };
    }
}

/// The function with these outputs, on all the points or pairs of a space.
fn on_all(space: &Space, outputs: &[Aff], budget: &Budget) -> Result<PwMultiAff> {
    PwMultiAff::new(&Set::universe(space.clone()), Tuple::anonymous(outputs.len()), outputs, budget)
}

fn inputs_of(space: &Space) -> Space {
    let params = space.params().clone();
    space.domain().map_or_else(
        || Space::params_only(params.clone()),
        |inputs| Space::set(params.clone(), inputs.clone()),
    )
}

fn no_box() -> Error {
    wrong("no lower bound is the corner of a box of constant size")
}

fn known<'a>(params: &Params, name: &'a str) -> Result<&'a str> {
    params
        .position(name)
        .map(|_| name)
        .ok_or_else(|| wrong(format!("there is no parameter {name}")))
}

fn renamed(map: &Map, kind: DimType, name: &str) -> Result<Map> {
    let (domain, range) = (map.domain_tuple(), map.range_tuple());
    match kind {
        DimType::In => map.with_tuples(domain.with_name(name), range.clone()),
        DimType::Out => map.with_tuples(domain.clone(), range.with_name(name)),
        DimType::Param => Err(wrong("the parameters have no tuple")),
    }
}
