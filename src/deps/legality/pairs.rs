//! Relations between two sets of instances, cut up by the lexicographic order of their times.

use super::program::Reference;
use crate::presburger::{Aff, Budget, Constraint, Map, Result, Set};

/// `second - first`, row by row, in a map from the first's `n_in` dimensions to the second's `n_out`.
pub(super) fn distances(first: &[Aff], second: &[Aff], pairs: &Map) -> Vec<Aff> {
    differences((first, pairs.n_in()), (second, pairs.n_out()))
}

/// The same between touches by two references.
pub(super) fn between(
    (a, first): (&Reference, &[Aff]),
    (b, second): (&Reference, &[Aff]),
) -> Vec<Aff> {
    differences((first, a.touches.n_dims()), (second, b.touches.n_dims()))
}

fn differences((first, n_in): (&[Aff], usize), (second, n_out): (&[Aff], usize)) -> Vec<Aff> {
    let outputs: Vec<Aff> = (0..n_out).map(|d| Aff::dim(n_in + d)).collect();
    first.iter().zip(second).map(|(a, b)| b.compose(&outputs) - a).collect()
}

/// The pairs at which each of `distances` is zero.
pub(super) fn tied(pairs: &Map, distances: &[Aff]) -> Result<Map> {
    let zeros: Vec<_> = distances.iter().cloned().map(Constraint::Zero).collect();
    pairs.constrain(&zeros)
}

/// `{ a[x] -> b[y] : f(x) = g(y) }`
pub(super) fn matching((a, f): (&Set, &[Aff]), (b, g): (&Set, &[Aff])) -> Result<Map> {
    let pairs = Map::from_domain_and_range(a, b);
    tied(&pairs, &distances(f, g, &pairs))
}

/// False if the references have different constants for one subscript.
pub(super) fn may_meet(a: &Reference, b: &Reference) -> bool {
    let mut subscripts = a.element.iter().zip(&b.element);
    subscripts.all(|(a, b)| a.as_constant().zip(b.as_constant()).is_none_or(|(a, b)| a == b))
}

/// The pairs of touches of one element.
pub(super) fn same_element(a: &Reference, b: &Reference) -> Result<Map> {
    matching((&a.touches, &a.element), (&b.touches, &b.element))
}

/// The pairs at which `distance` is at least 1.
pub(super) fn ahead(pairs: &Map, distance: &Aff) -> Result<Map> {
    pairs.constrain(&[Constraint::NonNegative(distance - 1)])
}

/// The pairs at which `distances` is lexicographically positive: a part for each row that can be
/// the first positive one. No part is empty.
pub(super) fn forward(pairs: &Map, distances: &[Aff], budget: &Budget) -> Result<Vec<Map>> {
    let parts = forward_by_row(pairs, distances, budget)?;
    Ok(parts.into_iter().map(|(_, part)| part).collect())
}

/// The same parts, each with its row.
pub(super) fn forward_by_row(
    pairs: &Map,
    distances: &[Aff],
    budget: &Budget,
) -> Result<Vec<(usize, Map)>> {
    let mut parts = Vec::new();
    let mut open = pairs.clone();
    for (row, distance) in distances.iter().enumerate() {
        if open.is_obviously_empty() {
            break;
        }
        let constant = distance.as_constant();
        if constant.is_some_and(|c| c.is_zero()) {
            continue;
        }
        let part = ahead(&open, distance)?;
        if !part.is_empty(budget)? {
            parts.push((row, part));
        }
        if constant.is_some() {
            break;
        }
        open = tied(&open, std::slice::from_ref(distance))?;
    }
    Ok(parts)
}

pub(super) fn negated(distances: &[Aff]) -> Vec<Aff> {
    distances.iter().map(|distance| -distance).collect()
}
