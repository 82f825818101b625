//! The parts of statements, into which goes everything that isl's trees say with sets.
//!
//! A filter narrows a part. A member that is no plain function of the instance, because it is
//! piecewise or multi-valued, becomes one more of the part's dimensions.

use super::invalid;
use crate::presburger::{
    Aff, Budget, Error, Map, Params, Result, Set, Space, Term, Tuple, UnionMap,
};
use crate::scan::Part;
use crate::transform::copies::expressions;

pub(super) fn dims(range: std::ops::Range<usize>) -> Vec<Aff> {
    range.map(Aff::dim).collect()
}

/// An expression over the parameters `old` as one over `new`, which has them all.
pub(super) fn with_params(aff: &Aff, old: &Params, new: &Params) -> Aff {
    aff.substitute(&|term| match term {
        Term::Param(k) => new.position(old.name(*k)).map(Aff::param),
        _ => None,
    })
}

impl Part {
    pub(crate) fn whole(instances: &Set) -> Part {
        Part { tuple: instances.tuple().clone(), points: instances.clone() }
    }

    pub(super) fn with_points(&self, points: Set) -> Part {
        Part { tuple: self.tuple.clone(), points }
    }

    /// Whether its points are its instances.
    pub(crate) fn is_plain(&self) -> bool {
        self.points.n_dims() == self.tuple.len()
    }

    /// As in `S[_, _]`.
    pub(super) fn name(&self) -> String {
        let blanks = vec!["_"; self.tuple.len()].join(", ");
        format!("{}[{blanks}]", self.tuple.name().unwrap_or_default())
    }

    pub(crate) fn instances(&self, budget: &Budget) -> Result<Set> {
        let n_others = self.points.n_dims() - self.tuple.len();
        self.points.project_out(self.tuple.len(), n_others, budget)?.with_tuple(self.tuple.clone())
    }

    /// `{ Point[] -> to[values] }`, on all points of its space.
    pub(super) fn function(&self, to: Tuple, values: &[Aff]) -> Result<Map> {
        let (params, from) = (self.points.parameters().clone(), self.points.tuple().clone());
        Map::from_affs(Space::map(params, from, to), values)
    }

    /// `{ Statement[] -> [values] }`
    pub(crate) fn relation(&self, values: &[Aff], budget: &Budget) -> Result<Map> {
        let to = Tuple::anonymous(values.len());
        let graph = self.function(to.clone(), values)?.intersect_domain(&self.points, budget)?;
        let n_others = self.points.n_dims() - self.tuple.len();
        let pairs = graph.wrap().project_out(self.tuple.len(), n_others, budget)?;
        pairs.with_tuple(Tuple::wrapping(self.tuple.clone(), to))?.unwrap()
    }

    /// The same without the bounds of a plain part, which would blur the expressions.
    pub(crate) fn as_written(&self, values: &[Aff], budget: &Budget) -> Result<Map> {
        let to = Tuple::anonymous(values.len());
        match self.is_plain() {
            true => self.function(to.clone(), values)?.with_tuples(self.tuple.clone(), to),
            false => self.relation(values, budget),
        }
    }

    /// The points whose instances are in `set`, which has no other parameters than the part.
    pub(super) fn within(&self, set: &Set, budget: &Budget) -> Result<Set> {
        let set = set.align_params(self.points.parameters());
        let lifted = set.preimage(self.points.tuple().clone(), &dims(0..self.tuple.len()))?;
        self.points.intersect(&lifted, budget)
    }

    /// `{ [its dimensions, y] : x -> y in map }`, where `x` is the instance.
    pub(super) fn join(&self, map: &Map, budget: &Budget) -> Result<Set> {
        let (n_own, n_all) = (self.tuple.len(), self.points.n_dims());
        let pairs =
            map.align_params(self.points.parameters()).wrap().insert_dims(n_own, n_all - n_own)?;
        self.points.insert_dims(n_all, map.n_out())?.intersect(&pairs, budget)
    }

    /// The part with a value for each of the `count` outputs of `times`, and those values.
    pub(super) fn timed(
        &self,
        (times, count): (&UnionMap, usize),
        context: &Set,
        budget: &Budget,
    ) -> Result<(Part, Vec<Aff>)> {
        let (params, to) = (self.points.parameters(), Tuple::anonymous(count));
        let mut own = Map::empty(Space::map(params.clone(), self.tuple.clone(), to.clone()));
        for map in times.maps().filter(|map| *map.domain_tuple() == self.tuple) {
            if map.n_out() != count {
                let values =
                    if count == 1 { "one value".into() } else { format!("{count} values") };
                return Err(invalid(format!(
                    "the member {map} must have {values}, as the others do"
                )));
            }
            own =
                own.union(&map.align_params(params).with_tuples(self.tuple.clone(), to.clone())?)?;
        }
        let wanted = self.instances(budget)?.intersect_params(context, budget)?;
        if let Some(values) = expressions(&own, &wanted, budget)? {
            return Ok((self.clone(), values));
        }
        if !wanted.is_subset(&own.domain(budget)?, budget)? {
            let name = self.name();
            return Err(invalid(format!(
                "the member {times} gives no time to some instances of {name}"
            )));
        }
        let first = self.points.n_dims();
        Ok((self.with_points(self.join(&own, budget)?), dims(first..first + count)))
    }

    /// Plain parts with its instances, each with the values of this part's dimensions. If an
    /// instance has several points, it is just this part.
    pub(super) fn pieces(&self, budget: &Budget) -> Result<Vec<(Part, Vec<Aff>)>> {
        let (own, n_others) = (self.tuple.len(), self.points.n_dims() - self.tuple.len());
        let pairs = Tuple::wrapping(self.tuple.clone(), Tuple::anonymous(n_others));
        let function = match self.is_plain() {
            true => Err(Error::NotSingleValued),
            false => self.points.with_tuple(pairs)?.unwrap()?.as_function(budget),
        };
        let piece = |(set, others): &(Set, Vec<Aff>)| {
            (self.with_points(set.clone()), [&dims(0..own), &others[..]].concat())
        };
        match function {
            Err(Error::NotSingleValued) => Ok(vec![(self.clone(), Vec::new())]),
            function => Ok(function?.pieces().iter().map(piece).collect()),
        }
    }
}
