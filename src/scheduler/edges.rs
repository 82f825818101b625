//! Schedule constraints as convex edges, each exact as a set and rounded outwards as a cone.

use std::rc::Rc;

use super::Linear;
use super::program::Demands;
use crate::deps::cone::{Cone, Interval, Vector};
use crate::deps::memory::cone_of;
use crate::presburger::{
    Aff, Budget, Conjunction, Constraint, Int, Params, Result, Set, UnionMap, to_i64s,
};

/// A cone holds only small numbers. So one from this size on is a parameter to it, plus an offset
/// of less than a quarter of this.
const LARGE: i64 = 1 << 12;
const MOST_LARGE_NUMBERS: usize = 8;

fn is_below(value: &Int, magnitude: i64) -> bool {
    value.abs().to_i64().is_ok_and(|own| own < magnitude)
}

/// A convex set of pairs that the rows so far leave in one iteration.
#[derive(Clone)]
pub(super) struct Pairs {
    pub source: usize,
    pub sink: usize,
    pub demands: Demands,
    /// The source's dimensions, then the sink's.
    set: Set,
    pub cone: Rc<Cone>,
}

/// What the columns of cones and the coefficients of functions stand for: the parameters, some
/// large numbers in ascending order, and then dimensions.
pub(super) struct Columns<'a> {
    params: &'a Params,
    large: Vec<Int>,
    budget: &'a Budget,
}

impl<'a> Columns<'a> {
    /// The edges between `domains`, for relations that each come with their demands.
    pub fn with_edges(
        params: &'a Params,
        domains: &[Set],
        relations: [(&UnionMap, Demands); 3],
        budget: &'a Budget,
    ) -> Result<(Columns<'a>, Vec<Pairs>)> {
        let mut merged = std::collections::BTreeMap::<_, Vec<(Set, Demands)>>::new();
        for (relation, more) in relations {
            for map in relation.align_params(params).maps() {
                let number = |tuple| domains.binary_search_by(|own| own.tuple().cmp(tuple)).ok();
                let Some(ends) = number(map.domain_tuple()).zip(number(map.range_tuple())) else {
                    continue;
                };
                let known = merged.entry(ends).or_default();
                for set in map.wrap().disjuncts() {
                    budget.spend(known.len() as u64)?;
                    match known.iter_mut().find(|old| old.0.conjunctions().eq(set.conjunctions())) {
                        None => known.push((set, more)),
                        Some((_, own)) => {
                            own.forward |= more.forward;
                            own.near |= more.near;
                            own.level |= more.level;
                        }
                    }
                }
            }
        }
        let (mut columns, mut sets) = (Columns { params, large: Vec::new(), budget }, Vec::new());
        for ((source, sink), known) in merged {
            let all = domains[source].product(&domains[sink], budget)?;
            for (set, demands) in known {
                for set in set.intersect(&all, budget)?.disjuncts() {
                    if !set.is_empty(budget)? {
                        columns.note_large_numbers(&set);
                        sets.push((source, sink, demands, set));
                    }
                }
            }
        }
        columns.large.sort();
        let pairs = |(source, sink, demands, set)| {
            Ok(Pairs { source, sink, demands, cone: Rc::new(columns.cone(&set, false)?), set })
        };
        let edges = sets.into_iter().map(pairs).collect::<Result<_>>()?;
        Ok((columns, edges))
    }

    fn note_large_numbers(&mut self, set: &Set) {
        for row in set.conjunctions().flat_map(|own| own.equalities().chain(own.inequalities())) {
            // A far side of the domain is left out of the cone anyway.
            let is_bound = row[1..].iter().filter(|entry| !entry.is_zero()).count() == 1;
            let is_new = !is_below(&row[0], LARGE) && self.nearest(&row[0]).is_none();
            if is_new && !is_bound && self.large.len() < MOST_LARGE_NUMBERS {
                self.large.push(row[0].abs());
            }
        }
    }

    /// The position of the large number that lies near `value` or its opposite.
    fn nearest(&self, value: &Int) -> Option<usize> {
        self.large.iter().position(|own| is_below(&(own - value.abs()), LARGE / 4))
    }

    pub fn n_params(&self) -> usize {
        self.params.len() + self.large.len()
    }

    /// The generators of a superset of a convex set, with or without its far sides.
    fn cone(&self, set: &Set, has_far_sides: bool) -> Result<Cone> {
        // With larger coefficients, the integer points may lie in a plane that the rational ones leave.
        let is_unit = |row: &[Int]| row[1..].iter().all(|entry| entry.abs() <= Int::ONE);
        let is_plain =
            set.conjunctions().all(|own| own.equalities().chain(own.inequalities()).all(is_unit));
        let set = if is_plain { set.clone() } else { set.detect_equalities(self.budget)? };
        let mut points = set.conjunctions().next().expect("the set has points").clone();
        if points.n_locals() > 0 {
            points.remove_locals(self.budget)?;
        }
        if !self.large.is_empty() {
            points = self.with_small_numbers(&points);
        }
        if !has_far_sides {
            return cone_of(points, self.n_params(), self.budget);
        }
        let mut cone = Cone::universe(points.width());
        for row in points.equalities().filter_map(|row| to_i64s(row).ok()) {
            self.budget.spend(cone.cost_of_cut())?;
            cone.add_equality(&row);
        }
        for row in points.inequalities().filter_map(|row| to_i64s(row).ok()) {
            self.budget.spend(cone.cost_of_cut())?;
            cone.add_inequality(&row);
        }
        Ok(cone)
    }

    fn with_small_numbers(&self, points: &Conjunction) -> Conjunction {
        let large = |k: usize| Aff::param(self.params.len() + k);
        let small = |aff: &Aff| match self.nearest(aff.constant_term()) {
            Some(k) if aff.constant_term().is_positive() => {
                aff + large(k) - Aff::constant(&self.large[k])
            }
            Some(k) => aff - large(k) + Aff::constant(&self.large[k]),
            None => aff.clone(),
        };
        let mut result = Conjunction::universe(points.n_vars() + self.large.len());
        let own = points.constraints(self.params.len()).into_iter().flatten();
        let own = own.map(|constraint| match constraint {
            Constraint::Zero(aff) => Constraint::Zero(small(&aff)),
            Constraint::NonNegative(aff) => Constraint::NonNegative(small(&aff)),
        });
        let ascending = (0..self.large.len()).map(|k| match k {
            0 => Constraint::NonNegative(large(0) - LARGE / 2),
            _ => Constraint::gt(large(k), large(k - 1)),
        });
        own.chain(ascending).for_each(|own| result.add_constraint(&own, self.n_params()));
        result
    }

    /// The same edge with all its bounds, which may allow rows that suit only these sizes.
    pub fn with_far_sides(&self, edge: &Pairs) -> Result<Pairs> {
        Ok(Pairs { cone: Rc::new(self.cone(&edge.set, true)?), ..edge.clone() })
    }

    pub fn aff(&self, function: &Linear) -> Aff {
        let (params, rest) = function.coefficients.split_at(self.params.len());
        let (large, dims) = rest.split_at(self.large.len());
        let offsets = self.large.iter().zip(large).map(|(own, &times)| Aff::constant(own) * times);
        offsets.fold(Aff::from_coefficients(function.shift, params, dims), |sum, more| sum + more)
    }

    /// How far the sink of `edge` is ahead of its source, under these two functions.
    pub fn distance(&self, edge: &Pairs, [source, sink]: [&Linear; 2]) -> Interval {
        let [(from, source_dims), (to, sink_dims)] =
            [source, sink].map(|own| own.coefficients.split_at(self.n_params()));
        let mut difference = Vector::from_elem(sink.shift - source.shift, 1);
        difference.extend(to.iter().zip(from).map(|(to, from)| to - from));
        difference.extend(source_dims.iter().map(|coefficient| -coefficient));
        difference.extend_from_slice(sink_dims);
        edge.cone.interval(&difference)
    }

    /// The same over the dimensions of its set.
    fn lead(&self, edge: &Pairs, [source, sink]: [&Linear; 2]) -> Aff {
        let first = source.coefficients.len() - self.n_params();
        let dims: Vec<Aff> = (first..edge.set.n_dims()).map(Aff::dim).collect();
        self.aff(sink).compose(&dims) - self.aff(source)
    }

    /// Whether the sink is ahead of the source in some pair or, with a `sign` of -1, behind it.
    pub fn has_lead(&self, edge: &Pairs, functions: [&Linear; 2], sign: i64) -> Result<bool> {
        let leads = Constraint::NonNegative(self.lead(edge, functions) * sign - 1);
        Ok(!edge.set.constrain(&[leads])?.is_empty(self.budget)?)
    }

    /// The part of `edge` that has both ends in one iteration of all `rows`.
    pub fn left_open(&self, edge: &Pairs, rows: &[[&Linear; 2]]) -> Result<Option<Pairs>> {
        let mut ties = Vec::new();
        for &[source, sink] in rows {
            let distance = self.distance(edge, [source, sink]);
            if distance.least.is_some_and(|d| d > 0) || distance.greatest.is_some_and(|d| d < 0) {
                return Ok(None);
            }
            if !distance.is_zero() {
                ties.push(Constraint::Zero(self.lead(edge, [source, sink])));
            }
        }
        if ties.is_empty() {
            return Ok(Some(edge.clone()));
        }
        let set = edge.set.constrain(&ties)?;
        Ok(match set.is_empty(self.budget)? {
            true => None,
            false => Some(Pairs { cone: Rc::new(self.cone(&set, false)?), set, ..edge.clone() }),
        })
    }
}
