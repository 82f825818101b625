//! The operations on relations.

use super::operation::{Form, Operation, operations};
use super::value::{Argument, Function, Functions, Polynomial, Value};
use polylift::presburger::{Map, Set, UnionMap, UnionSet, dataflow};

operations! { context, budget;
    domain "the inputs that have an output" {
        (a: Function | Polynomial) => a.0.domain();
        (a: UnionMap) => a.domain(budget)?;
    }
    range "the outputs that have an input" { (a: UnionMap) => a.range(budget)?; }
    reverse "{ B -> A } from { A -> B }" { (a: UnionMap) => a.reverse(); }
    wrap "{ [A -> B] } from { A -> B }" { (a: UnionMap) => a.wrap(); }
    domain_map "{ [A -> B] -> A }" { (a: UnionMap) => a.domain_map(); }
    range_map "{ [A -> B] -> B }" { (a: UnionMap) => a.range_map(); }
    deltas "each output minus its input" { (a: UnionMap) => a.deltas(budget)?; }
    deltas_map "{ [A -> B] -> B - A }" { (a: Map | UnionMap) => a.deltas_map(budget)?; }
    from_domain_and_range "each point of the first to each of the second" {
        (a: UnionSet, b: Same) => a.product(&b, budget)?.unwrap();
    }
    apply_range "{ A -> C } from { A -> B } and { B -> C }" {
        (a: UnionMap, b: Same) => a.apply_range(&b, budget)?;
    }
    apply_domain "{ C -> B } from { A -> B } and { A -> C }" {
        (a: UnionMap, b: Same) => a.apply_domain(&b, budget)?;
    }
    lex_lt "the pairs whose first point or output is before the second" {
        (a: UnionMap, b: Same) => a.lex_lt(&b, budget)?;
        (a: UnionSet, b: Same) => a.identity().lex_lt(&b.identity(), budget)?;
    }
    lex_le "the pairs whose first point or output is not after the second" {
        (a: UnionMap, b: Same) => a.lex_le(&b, budget)?;
        (a: UnionSet, b: Same) => a.identity().lex_le(&b.identity(), budget)?;
    }
    lex_gt "the pairs whose first point or output is after the second" {
        (a: UnionMap, b: Same) => a.lex_gt(&b, budget)?;
        (a: UnionSet, b: Same) => a.identity().lex_gt(&b.identity(), budget)?;
    }
    lex_ge "the pairs whose first point or output is not before the second" {
        (a: UnionMap, b: Same) => a.lex_ge(&b, budget)?;
        (a: UnionSet, b: Same) => a.identity().lex_ge(&b.identity(), budget)?;
    }
    intersect_domain "its part with inputs in a set" in_place {
        (a: Function | Polynomial, b: Set) => a.0.intersect_domain(&b, budget)?;
        (a: Functions, b: UnionSet) => a.0.intersect_domain(&b, budget)?;
        (a: UnionMap, b: UnionSet) => a.intersect_domain(&b, budget)?;
    }
    subtract_domain "its part with inputs outside a set" in_place {
        (a: Function | Polynomial, b: Set) => a.0.subtract_domain(&b, budget)?;
        (a: Functions, b: UnionSet) => a.0.subtract_domain(&b, budget)?;
        (a: UnionMap, b: UnionSet) => a.subtract_domain(&b, budget)?;
    }
    intersect_range "its part with outputs in a set" in_place {
        (a: UnionMap, b: UnionSet) => a.intersect_range(&b, budget)?;
    }
    subtract_range "its part with outputs outside a set" in_place {
        (a: UnionMap, b: UnionSet) => a.subtract_range(&b, budget)?;
    }
    gist_domain "something simpler that is the same for these inputs" in_place {
        (a: UnionMap, b: UnionSet) => a.gist_domain(&b, budget)?;
    }
    gist_range "something simpler that is the same for these outputs" in_place {
        (a: UnionMap, b: UnionSet) => a.gist_range(&b, budget)?;
    }
    is_single_valued "whether no input has two outputs" {
        (a: UnionMap) => a.is_single_valued(budget)?;
    }
    is_injective "whether no output has two inputs" { (a: UnionMap) => a.is_injective(budget)?; }
    is_bijective "whether it is single-valued and injective" {
        (a: UnionMap) => a.is_bijective(budget)?;
    }

    range_product "{ A -> [B -> C] } from { A -> B } and { A -> C }" {
        (a: Function, b: Same) => a.0.range_product(&b.0, budget)?;
        (a: UnionMap, b: Same) => a.range_product(&b, budget)?;
    }
    flat_range_product "the range product, with one flat output tuple" {
        (a: Function | Functions, b: Same) => a.0.flat_range_product(&b.0, budget)?;
        (a: UnionMap, b: Same) => a.flat_range_product(&b, budget)?;
    }
    domain_product "{ [A -> B] -> C } from { A -> C } and { B -> C }" {
        (a: UnionMap, b: Same) => a.domain_product(&b, budget)?;
    }
    flat_domain_product "the domain product, with one flat input tuple" {
        (a: UnionMap, b: Same) => a.flat_domain_product(&b, budget)?;
    }
    curry "{ A -> [B -> C] } from { [A -> B] -> C }" { (a: Map | UnionMap) => a.curry()?; }
    uncurry "{ [A -> B] -> C } from { A -> [B -> C] }" { (a: Map | UnionMap) => a.uncurry()?; }
    zip "{ [A -> C] -> [B -> D] } from { [A -> B] -> [C -> D] }" {
        (a: Map | UnionMap) => a.zip()?;
    }
    factor_domain "{ A -> C } from { [A -> B] -> [C -> D] }" {
        (a: Map | UnionMap) => a.factor_domain(budget)?;
    }
    factor_range "{ B -> D } from { [A -> B] -> [C -> D] }" {
        (a: Map | UnionMap) => a.factor_range(budget)?;
    }
    domain_factor_domain "{ A -> C } from { [A -> B] -> C }" {
        (a: Map | UnionMap) => a.domain_factor_domain(budget)?;
    }
    domain_factor_range "{ B -> C } from { [A -> B] -> C }" {
        (a: Map | UnionMap) => a.domain_factor_range(budget)?;
    }
    range_factor_domain "{ A -> B } from { A -> [B -> C] }" {
        (a: Map | UnionMap) => a.range_factor_domain(budget)?;
    }
    range_factor_range "{ A -> C } from { A -> [B -> C] }" {
        (a: Map | UnionMap) => a.range_factor_range(budget)?;
    }
    flatten_domain "the same pairs, with a flat input tuple" {
        (a: UnionMap) => a.flatten_domain();
    }
    flatten_range "the same pairs, with a flat output tuple" { (a: UnionMap) => a.flatten_range(); }

    fixed_power "the pairs that just so many steps join" {
        (a: UnionMap, exponent: i64) => a.fixed_power(exponent, budget)?;
    }
    transitive_closure "the pairs that paths join, with a comment if there may be more" in_place {
        (a: UnionMap) => {
            let (closure, is_exact) = a.transitive_closure(budget)?;
            context.is_inexact |= !is_exact;
            closure
        };
    }
    is_closure_exact "whether its transitive closure is known to be exact" {
        (a: UnionMap) => a.transitive_closure(budget)?.1;
    }

    must_dependence "from sinks, must- and may-sources and times: the certain sources" {
        (sinks: UnionMap, must: Same, may: Same, schedule: Same) =>
            dataflow(&sinks, &must, &may, &schedule, budget)?.must;
    }
    may_dependence "from sinks, must- and may-sources and times: the possible sources" {
        (sinks: UnionMap, must: Same, may: Same, schedule: Same) =>
            dataflow(&sinks, &must, &may, &schedule, budget)?.may;
    }
    must_no_source "from sinks, must- and may-sources and times: sinks with no source" {
        (sinks: UnionMap, must: Same, may: Same, schedule: Same) =>
            dataflow(&sinks, &must, &may, &schedule, budget)?.must_no_source;
    }
    may_no_source "from sinks, must- and may-sources and times: sinks perhaps with no source" {
        (sinks: UnionMap, must: Same, may: Same, schedule: Same) =>
            dataflow(&sinks, &must, &may, &schedule, budget)?.may_no_source;
    }
}
