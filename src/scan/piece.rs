//! A part of a statement on its way down the tree.

use super::condition::{Condition, Side, linear_coefficient, replace};
use super::project::{Level, Row, Shape, insert};
use crate::presburger::{Aff, Int, Term};

/// The instances of a shape that are still to be placed. All expressions are over the parameters
/// and the counters of the loops around it, outermost first.
#[derive(Clone)]
pub(super) struct Piece<'a> {
    pub shape: &'a Shape,
    /// The value of each level so far.
    pub values: Vec<Aff>,
    /// What the code does not ensure yet.
    pub rows: Vec<Row>,
}

impl<'a> Piece<'a> {
    pub fn new(shape: &'a Shape) -> Self {
        Piece { shape, values: Vec::new(), rows: shape.guards.clone() }
    }

    pub fn next_level(&self) -> &'a Level {
        &self.shape.levels[self.values.len()]
    }

    /// The value of the next level, if the outer ones determine it.
    pub fn next_value(&self) -> Option<Aff> {
        let value = self.next_level().value.as_ref()?;
        Some(value.compose(&self.values))
    }

    /// Enters the next level, whose value is the counter `dim`.
    pub fn open(&mut self, dim: usize) {
        if let Some(value) = self.next_value() {
            self.require(Condition::non_negative(Aff::dim(dim) - &value));
            self.require(Condition::non_negative(value - Aff::dim(dim)));
        }
        let level = self.next_level();
        self.values.push(Aff::dim(dim));
        for Row { condition, needed } in &level.rows {
            if let Some(condition) = condition.map(|aff| aff.compose(&self.values)) {
                insert(&mut self.rows, Row { condition, needed: *needed });
            }
        }
    }

    pub fn require(&mut self, condition: Option<Condition>) {
        if let Some(condition) = condition {
            insert(&mut self.rows, Row { condition, needed: true });
        }
    }

    /// Puts `value` in the place of the counter `dim`, which only the last level uses.
    pub fn substitute(&mut self, dim: usize, value: &Aff) {
        if let Some(last) = self.values.last_mut() {
            *last = replace(last, dim, value);
        }
        let involved = |row: &mut Row| row.condition.aff().involves_dim(dim);
        let rows: Vec<Row> = self.rows.extract_if(.., involved).collect();
        for Row { condition, needed } in rows {
            if let Some(condition) = condition.map(|aff| replace(aff, dim, value)) {
                insert(&mut self.rows, Row { condition, needed });
            }
        }
    }

    pub fn is_plainly_empty(&self) -> bool {
        self.conditions().any(Condition::is_never)
    }

    /// Whether each deeper level has a value.
    pub fn is_innermost(&self) -> bool {
        let deeper = &self.shape.levels[self.values.len()..];
        deeper.iter().all(|level| level.value.is_some())
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> + Clone {
        self.rows.iter().map(|row| &row.condition)
    }

    pub fn needed(&self) -> impl Iterator<Item = &Condition> + Clone {
        let needed = self.rows.iter().filter(|row| row.needed);
        needed.map(|row| &row.condition)
    }

    pub fn bounds(&self, dim: usize, side: Side) -> impl Iterator<Item = &Condition> + Clone {
        self.conditions().filter(move |c| c.side(dim) == Some(side))
    }

    pub fn plainly_implies(&self, condition: &Condition) -> bool {
        self.conditions().any(|own| own.plainly_implies(condition))
    }

    /// The value of the counter `dim`, if two of the bounds leave it just one.
    pub fn fixed_value(&self, dim: usize) -> Option<Aff> {
        let (lowers, uppers) = (self.bounds(dim, Side::Lower), self.bounds(dim, Side::Upper));
        super::bounds::only_value(lowers, uppers, dim)
    }

    /// An offset and a step for the counter `dim`. The step of a single value is zero.
    pub fn stride(&self, dim: usize) -> Option<(Aff, Int)> {
        let congruence = self.conditions().find_map(|condition| match condition {
            Condition::Multiple(aff, step) if linear_coefficient(aff, dim)?.is_one() => {
                Some((-aff.without(&Term::Dim(dim)), step.clone()))
            }
            _ => None,
        });
        congruence.or_else(|| Some((self.fixed_value(dim)?, Int::ZERO)))
    }
}
