//! One dimension of a schedule, and the directions that earlier ones leave free.

use std::rc::Rc;

use crate::deps::cone::{Interval, Vector, combine, dot, unit};
use crate::deps::memory::Dependence;
use crate::presburger::{Aff, Term};
use crate::scop::StmtId;

/// An affine function of one statement's dimensions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Linear {
    pub coefficients: Vector,
    pub shift: i64,
}

impl Linear {
    /// Dimension `dim` of a statement that has `depth` of them.
    pub fn dim(depth: usize, dim: usize) -> Linear {
        Linear { coefficients: unit(depth, dim), shift: 0 }
    }

    /// `None` if `aff` has a parameter, a floor or a large number in it.
    pub fn from_aff(aff: &Aff, depth: usize) -> Option<Linear> {
        let small = |value: i64| (value.unsigned_abs() <= 1 << 12).then_some(value);
        let mut coefficients = Vector::from_elem(0, depth);
        for (term, coefficient) in aff.terms() {
            let Term::Dim(dim) = term else { return None };
            *coefficients.get_mut(*dim)? = small(coefficient.to_i64().ok()?)?;
        }
        Some(Linear { coefficients, shift: small(aff.constant_term().to_i64().ok()?)? })
    }

    pub fn to_aff(&self) -> Aff {
        Aff::from_coefficients(self.shift, &[], &self.coefficients)
    }

    /// The dimensions that occur in it.
    pub fn dims(&self) -> impl Iterator<Item = usize> {
        (0..self.coefficients.len()).filter(|&dim| self.coefficients[dim] != 0)
    }

    /// Its one dimension, if it has no other.
    pub fn only_dim(&self) -> Option<usize> {
        self.dims().next().filter(|_| self.dims().count() == 1)
    }
}

/// What a loop carries, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Carries {
    Nothing,
    /// Only updates that may be reordered.
    Reductions,
    Order,
}

/// One dimension of a schedule: a function for each of some statements.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Row(Vec<(StmtId, Linear)>);

impl FromIterator<(StmtId, Linear)> for Row {
    fn from_iter<T: IntoIterator<Item = (StmtId, Linear)>>(functions: T) -> Row {
        let mut functions: Vec<_> = functions.into_iter().collect();
        functions.sort_by_key(|(statement, _)| *statement);
        Row(functions)
    }
}

impl Row {
    pub fn get(&self, statement: StmtId) -> Option<&Linear> {
        let position = self.0.binary_search_by_key(&statement, |(id, _)| *id).ok()?;
        Some(&self.0[position].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (StmtId, &Linear)> {
        self.0.iter().map(|(statement, function)| (*statement, function))
    }

    /// This row beside `other`, which has other statements and is moved by `shift`.
    pub fn joined(&self, other: &Row, shift: i64) -> Row {
        let moved =
            other.iter().map(|(id, f)| (id, Linear { shift: f.shift + shift, ..f.clone() }));
        self.0.iter().cloned().chain(moved).collect()
    }

    /// The sink's value less the source's, over the columns of the dependence's cone.
    fn difference(&self, dependence: &Dependence) -> Option<Vector> {
        let (source, sink) = (self.get(dependence.source)?, self.get(dependence.sink)?);
        let width = dependence.cone.rays().next()?.len();
        let dims = source.coefficients.len() + sink.coefficients.len();
        let mut difference = Vector::from_elem(0, width - dims);
        difference[0] = sink.shift - source.shift;
        difference.extend(source.coefficients.iter().map(|coefficient| -coefficient));
        difference.extend_from_slice(&sink.coefficients);
        Some(difference)
    }

    /// How far the sink is ahead of the source. Both must be in this row.
    pub fn distance(&self, dependence: &Dependence) -> Interval {
        match self.difference(dependence) {
            Some(difference) => dependence.cone.interval(&difference),
            None => Interval { least: None, greatest: None },
        }
    }

    /// Whether no dependence points backwards along it.
    pub fn is_valid(&self, dependences: &[Dependence]) -> bool {
        dependences.iter().all(|d| !d.is_ordering() || self.distance(d).is_non_negative())
    }

    /// The dependences with ends in different iterations.
    pub fn carried<'a>(
        &self,
        dependences: &'a [Dependence],
    ) -> impl Iterator<Item = &'a Dependence> {
        dependences.iter().filter(|dependence| !self.distance(dependence).is_zero())
    }

    pub fn carries(&self, dependences: &[Dependence]) -> Carries {
        let worst = |d: &Dependence| {
            if d.is_ordering() { Carries::Order } else { Carries::Reductions }
        };
        self.carried(dependences).map(worst).max().unwrap_or(Carries::Nothing)
    }

    /// The part of a dependence with both ends in one iteration.
    pub fn leaves_open(&self, dependence: &Dependence) -> Option<Dependence> {
        let mut open = dependence.clone();
        let Some(difference) = self.difference(dependence) else {
            return Some(open);
        };
        let distance = dependence.cone.interval(&difference);
        if distance.least.is_some_and(|d| d > 0) || distance.greatest.is_some_and(|d| d < 0) {
            return None;
        }
        if !distance.is_zero() {
            Rc::make_mut(&mut open.cone).add_equality(&difference);
        }
        (!open.cone.is_empty()).then_some(open)
    }

    /// What is left of the dependences inside one iteration.
    pub fn open(&self, dependences: &[Dependence]) -> Vec<Dependence> {
        dependences.iter().filter_map(|dependence| self.leaves_open(dependence)).collect()
    }
}

/// A basis of the directions in which a statement's instances can move while all the rows so far
/// keep their values.
#[derive(Clone, Debug)]
pub(crate) struct Freedom(Vec<Vector>);

impl Freedom {
    pub fn new(depth: usize) -> Freedom {
        Freedom((0..depth).map(|dim| unit(depth, dim)).collect())
    }

    /// The number of loops that the statement still needs.
    pub fn rank(&self) -> usize {
        self.0.len()
    }

    pub fn directions(&self) -> &[Vector] {
        &self.0
    }

    /// The direction in which `function` grows, if it is not already fixed.
    pub fn along(&self, function: &Linear) -> Option<Vector> {
        let slope = |direction: &Vector| dot(direction, &function.coefficients);
        let direction = self.0.iter().find(|direction| slope(direction) != 0)?;
        Some(direction.iter().map(|step| step * slope(direction).signum()).collect())
    }

    pub fn fix(&mut self, function: &Linear) {
        let slope = |direction: &Vector| dot(direction, &function.coefficients);
        if let Some(position) = self.0.iter().position(|direction| slope(direction) != 0) {
            let pivot = self.0.remove(position);
            let sign = slope(&pivot).signum();
            for direction in self.0.iter_mut().filter(|direction| slope(direction) != 0) {
                *direction =
                    combine(sign * slope(&pivot), direction, -sign * slope(direction), &pivot);
            }
        }
    }

    /// The dimensions that complete the rows so far, in their own order.
    pub fn open_dims(&self) -> Vec<usize> {
        let depth = self.0.first().map_or(0, Vector::len);
        let mut left = self.clone();
        let is_open = |&dim: &usize| {
            let before = left.rank();
            left.fix(&Linear::dim(depth, dim));
            left.rank() < before
        };
        (0..depth).filter(is_open).collect()
    }
}
