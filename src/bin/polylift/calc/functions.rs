//! The operations on functions and polynomials.

use super::operation::{Form, Operation, operations};
use super::value::{Argument, Function, Functions, Polynomial, Value, wrong};
use polylift::presburger::{
    Aff, Budget, Int, Map, PwAff, PwMultiAff, PwQPolynomial, Result, Set, Space, UnionMap,
    UnionPwMultiAff, UnionSet,
};

operations! { context, budget;
    as_pw_multi_aff "a single-valued relation or set as a function" {
        (a: Set | Map | UnionMap) => a.as_function(budget)?;
    }
    as_map "the graph of a function" { (a: Map | UnionMap) => a; }
    lexmin_pw_multi_aff "lexmin as a function" { (a: Set | Map) => a.lexmin_pw_multi_aff(budget)?; }
    lexmax_pw_multi_aff "lexmax as a function" { (a: Set | Map) => a.lexmax_pw_multi_aff(budget)?; }
    dim_min "the least value of a dimension or an output" {
        (a: Set | Map, at: usize) => a.dim_min(at, budget)?;
    }
    dim_max "the greatest value of a dimension or an output" {
        (a: Set | Map, at: usize) => a.dim_max(at, budget)?;
    }
    indicator_function "1 on the set, and 0 elsewhere" {
        (a: Set) => PwAff::indicator_function(&a, budget)?;
    }
    at "one output of a function" { (a: PwMultiAff, position: usize) => a.at(position, budget)?; }
    eval "the value at the one point of a set" {
        (a: Polynomial, at: Set) => {
            let (params, dims) = point(&at, a.0.domain_space(), budget)?;
            a.0.evaluate(&params, &dims, budget)?
        };
        (a: PwAff, at: Set) => {
            let (params, dims) = point(&at, a.domain_space(), budget)?;
            a.evaluate(&params, &dims, budget)?.map_or(Value::Text("NaN".into()), Value::from)
        };
    }
    min_val "the least value of a function, or of the second on the first" {
        (a: PwAff) => Value::extremum(a.minimum(budget)?, "-infty");
        (a: Set, b: Map) =>
            Value::extremum(values(&a, &b, budget)?.minimum(&Aff::dim(0), budget)?, "-infty");
    }
    max_val "the greatest value of a function, or of the second on the first" {
        (a: PwAff) => Value::extremum(a.maximum(budget)?, "infty");
        (a: Set, b: Map) =>
            Value::extremum(values(&a, &b, budget)?.maximum(&Aff::dim(0), budget)?, "infty");
    }

    pullback "the first function of the outputs of the second" {
        (a: PwMultiAff | PwQPolynomial, inner: PwMultiAff) => a.pullback(&inner, budget)?;
        (a: UnionPwMultiAff, inner: Same) => a.pullback(&inner, budget)?;
    }
    preimage "the points that a function takes into a set" {
        (a: Set, function: PwMultiAff) => a.preimage_pw_multi_aff(&function, budget)?;
    }
    preimage_domain "x -> y, where it has function(x) -> y" {
        (a: Map, function: PwMultiAff) => a.preimage_domain_pw_multi_aff(&function, budget)?;
    }
    preimage_range "x -> y, where it has x -> function(y)" {
        (a: Map, function: PwMultiAff) => a.preimage_range_pw_multi_aff(&function, budget)?;
    }

    add "the sum" {
        (a: Int, b: Int) => a + b;
        (a: PwMultiAff | UnionPwMultiAff | PwQPolynomial, b: Same) => a.add(&b, budget)?;
    }
    sub "the difference" {
        (a: Int, b: Int) => a - b;
        (a: PwMultiAff | UnionPwMultiAff | PwQPolynomial, b: Same) => a.sub(&b, budget)?;
    }
    mul "the product; of two functions, one must be constant wherever they meet" {
        (a: Int, b: Int) => a * Int::from(b.to_i64()?);
        (a: PwMultiAff, b: Int) => a.scale(b, budget)?;
        (a: Int, b: PwMultiAff) => b.scale(a, budget)?;
        (a: PwAff | PwQPolynomial, b: Same) => a.mul(&b, budget)?;
    }
    neg "the points, outputs or values negated" in_place {
        (a: Int) => -a;
        (a: Function | Functions) => a.0.neg(budget)?;
        (a: UnionSet | UnionMap) => a.neg();
        (a: PwQPolynomial) => a.scale(-1, budget)?;
    }
    floor_div "the quotient, rounded down" {
        (a: PwAff, divisor: Int) => a.floor_div(divisor, budget)?;
    }
    ceil_div "the quotient, rounded up" {
        (a: PwAff, divisor: Int) => a.ceil_div(divisor, budget)?;
    }
    mod "the remainder, which is not negative" {
        (a: PwAff, divisor: Int) => a.modulo(divisor, budget)?;
    }
    tdiv_q "C's quotient" { (a: PwAff, divisor: Int) => a.tdiv_q(divisor, budget)?; }
    tdiv_r "C's remainder" { (a: PwAff, divisor: Int) => a.tdiv_r(divisor, budget)?; }
    cond "C's a ? b : c" { (a: PwAff, b: Same, c: Same) => a.cond(&b, &c, budget)?; }
    min "the lesser" { (a: PwAff, b: Same) => a.min(&b, budget)?; }
    max "the greater" { (a: PwAff, b: Same) => a.max(&b, budget)?; }
    union_add "the sum where both are defined, and either where only it is" {
        (a: PwMultiAff | UnionPwMultiAff, b: Same) => a.union_add(&b, budget)?;
    }
    union_min "the lesser where both are defined, and either where only it is" {
        (a: PwAff, b: Same) => a.union_min(&b, budget)?;
    }
    union_max "the greater where both are defined, and either where only it is" {
        (a: PwAff, b: Same) => a.union_max(&b, budget)?;
    }
    eq_set "where a = b" { (a: PwAff, b: Same) => a.eq_set(&b, budget)?; }
    ne_set "where a != b" { (a: PwAff, b: Same) => a.ne_set(&b, budget)?; }
    lt_set "where a < b" { (a: PwAff, b: Same) => a.lt_set(&b, budget)?; }
    le_set "where a <= b" { (a: PwAff, b: Same) => a.le_set(&b, budget)?; }
    gt_set "where a > b" { (a: PwAff, b: Same) => a.gt_set(&b, budget)?; }
    ge_set "where a >= b" { (a: PwAff, b: Same) => a.ge_set(&b, budget)?; }
    is_cst "whether each piece is a constant" { (a: PwAff) => a.is_cst(); }
}

/// The values on a set of a relation with one output.
fn values(set: &Set, function: &Map, budget: &Budget) -> Result<Set> {
    if function.n_out() != 1 {
        return Err(wrong("expected a function with one output, such as { [i, j] -> [i + j] }"));
    }
    set.apply(function, budget)
}

/// The one point of `set`, as the parameters and the dimensions of `space`.
fn point(set: &Set, space: &Space, budget: &Budget) -> Result<(Vec<i64>, Vec<i64>)> {
    if set.space().range() != space.range() {
        return Err(wrong(format!("expected a point of {space}")));
    }
    let set = set.align_params(space.params());
    let is_single = set.count(budget)?.is_one();
    let point = set
        .sample(budget)?
        .filter(|_| is_single)
        .ok_or_else(|| wrong("expected a set with just one point"))?;
    let small = |values: &[Int]| values.iter().map(Int::to_i64).collect::<Result<Vec<_>>>();
    Ok((small(&point.params()[..space.n_params()])?, small(point.coordinates())?))
}
