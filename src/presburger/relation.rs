//! A union of conjunctions in one space: what a set and a map both are.
//!
//! The operations here keep the space. Those that change it are in `compose`.

use super::arith::{Int, row};
use super::conjunction::{self, Conjunction, Direction, Optimum, Piece, Positions};
use super::{Aff, Budget, Constraint, Error, Extremum, Params, Result, Space};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::sync::Arc;

pub(super) type Pieces = SmallVec<[Arc<Conjunction>; 2]>;
type Borrowed<'a> = Vec<&'a Conjunction>;

/// The variables of each piece are the parameters, the inputs and the outputs. No piece is
/// obviously empty.
#[derive(Clone)]
pub(super) struct Relation {
    pub space: Space,
    pub pieces: Pieces,
}

impl Relation {
    pub fn empty(space: Space) -> Self {
        Self { space, pieces: Pieces::new() }
    }

    pub fn universe(space: Space) -> Self {
        let everything = Conjunction::universe(space.n_vars());
        Self::from_simple(space, [everything])
    }

    /// Simplifies each piece.
    pub fn new(space: Space, pieces: impl IntoIterator<Item = Conjunction>) -> Self {
        Self::from_simple(space, pieces.into_iter().filter_map(Conjunction::simplified))
    }

    pub fn from_simple(space: Space, pieces: impl IntoIterator<Item = Conjunction>) -> Self {
        let mut result = Self::empty(space);
        pieces.into_iter().for_each(|piece| result.push(piece));
        result
    }

    #[inline]
    pub fn push(&mut self, piece: Conjunction) {
        assert_eq!(piece.n_vars(), self.space.n_vars(), "a piece is of another space");
        if !piece.is_obviously_empty() && !self.has_recent(&piece) {
            self.pieces.push(Arc::new(piece));
        }
    }

    /// Looks only so far back, which keeps building a relation linear.
    #[inline]
    fn has_recent(&self, piece: &Conjunction) -> bool {
        self.pieces.iter().rev().take(16).any(|own| **own == *piece)
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Conjunction> + Clone {
        self.pieces.iter().map(|piece| &**piece)
    }

    fn borrowed(&self) -> Borrowed<'_> {
        self.iter().collect()
    }

    /// The same pieces in a space of as many variables.
    pub fn in_space(&self, space: Space) -> Self {
        Self { space, pieces: self.pieces.clone() }
    }

    /// Changes a copy of each piece.
    pub fn edit(
        &self,
        space: Space,
        mut change: impl FnMut(&mut Conjunction) -> Result<()>,
    ) -> Result<Self> {
        let mut result = Self::empty(space);
        for piece in self.iter() {
            let mut piece = piece.clone();
            change(&mut piece)?;
            result.push(piece);
        }
        Ok(result)
    }

    /// Where its parameters are among `params`, which has them all.
    #[inline]
    pub fn param_positions(&self, params: &Params) -> Positions {
        let own = &self.space.params;
        if params.starts_with(own) {
            return (0..own.len()).collect();
        }
        own.iter().map(|name| params.position(name).expect("the lists were merged")).collect()
    }

    /// The same relation over `params`, which has all of its own.
    #[inline]
    pub fn over(&self, params: &Params) -> Cow<'_, Self> {
        if self.space.params == *params {
            return Cow::Borrowed(self);
        }
        let space = self.space.with_params(params.clone());
        let mut position = self.param_positions(params);
        position.extend(params.len()..space.n_vars());
        let n_vars = space.n_vars();
        let pieces = self.iter().map(|piece| piece.remap(n_vars, &position));
        Cow::Owned(if params.starts_with(&self.space.params) {
            Self::from_simple(space, pieces)
        } else {
            Self::new(space, pieces)
        })
    }

    /// Both over the same parameters, if their tuples are the same.
    #[inline]
    fn aligned<'a>(
        &'a self,
        other: &'a Self,
        operation: &str,
    ) -> Result<(Cow<'a, Self>, Cow<'a, Self>)> {
        self.space.require_same(operation, &other.space)?;
        if self.space.params == other.space.params {
            return Ok((Cow::Borrowed(self), Cow::Borrowed(other)));
        }
        let params = self.space.params.merged(&other.space.params);
        Ok((self.over(&params), other.over(&params)))
    }

    pub fn union(&self, other: &Self) -> Result<Self> {
        let (own, other) = self.aligned(other, "union")?;
        let mut result = own.into_owned();
        result.absorb(&other);
        Ok(result)
    }

    /// Adds the pieces of a relation in the very same space.
    pub fn absorb(&mut self, other: &Self) {
        for piece in &other.pieces {
            if piece.is_obviously_universe() {
                self.pieces.clear();
            }
            if !self.pieces.first().is_some_and(|first| first.is_obviously_universe())
                && !self.has_recent(piece)
            {
                self.pieces.push(piece.clone());
            }
        }
    }

    pub fn intersect(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.space.require_same("intersect", &other.space)?;
        if self.space.params != other.space.params {
            return self.restrict(other, 0, budget);
        }
        if self.is_obviously_universe() || other.is_obviously_universe() {
            return Ok(if self.is_obviously_universe() {
                self.with_pieces_of(other)
            } else {
                self.clone()
            });
        }
        let mut result = Self::empty(self.space.clone());
        for own in self.iter() {
            budget.charge(other.pieces.len())?;
            for theirs in other.iter().filter(|theirs| !own.is_obviously_apart(theirs)) {
                let both = own.intersect(theirs);
                both.charge(budget)?;
                result.push(both);
            }
        }
        Ok(result)
    }

    fn with_pieces_of(&self, other: &Self) -> Self {
        other.in_space(self.space.clone())
    }

    pub fn is_obviously_universe(&self) -> bool {
        self.iter().any(Conjunction::is_obviously_universe)
    }

    pub fn compute_divs(&self, budget: &Budget) -> Result<Cow<'_, Self>> {
        if !self.iter().any(Conjunction::has_existentials) {
            return Ok(Cow::Borrowed(self));
        }
        let mut result = Self::empty(self.space.clone());
        for piece in self.iter() {
            piece.compute_divs(budget)?.into_iter().for_each(|part| result.push(part));
        }
        Ok(Cow::Owned(result))
    }

    /// Splits the pieces into those that can be subtracted at once and those that need work first.
    fn by_existentials(&self) -> (Borrowed<'_>, Borrowed<'_>) {
        self.iter().partition(|piece| !piece.has_existentials())
    }

    /// The parts of `piece` outside this relation.
    fn parts_outside(
        &self,
        piece: &Conjunction,
        explicit: &mut ExplicitPieces,
        budget: &Budget,
    ) -> Result<Vec<Conjunction>> {
        if self.iter().any(|own| piece.is_obviously_within(own)) {
            return Ok(Vec::new());
        }
        let (mut plain, _) = self.by_existentials();
        plain.extend(explicit.meeting(self, piece, budget)?);
        conjunction::subtract_all(piece, &plain, budget)
    }

    pub fn subtract(&self, other: &Self, budget: &Budget) -> Result<Self> {
        let (own, other) = self.aligned(other, "subtract")?;
        let mut result = Self::empty(own.space.clone());
        let mut explicit = ExplicitPieces::default();
        for piece in own.iter() {
            result.pieces.extend(
                other.parts_outside(piece, &mut explicit, budget)?.into_iter().map(Arc::new),
            );
        }
        Ok(result)
    }

    pub fn complement(&self, budget: &Budget) -> Result<Self> {
        Self::universe(self.space.clone()).subtract(self, budget)
    }

    pub fn make_disjoint(&self, budget: &Budget) -> Result<Self> {
        let explicit = self.compute_divs(budget)?;
        let pieces = explicit.borrowed();
        let mut result = Self::empty(self.space.clone());
        for (i, piece) in pieces.iter().enumerate() {
            result.pieces.extend(
                conjunction::subtract_all(piece, &pieces[..i], budget)?.into_iter().map(Arc::new),
            );
        }
        Ok(result)
    }

    pub fn is_empty(&self, budget: &Budget) -> Result<bool> {
        all(self.iter(), |piece| piece.is_empty(budget))
    }

    pub fn is_subset(&self, other: &Self, budget: &Budget) -> Result<bool> {
        let (own, other) = self.aligned(other, "is_subset")?;
        let (plain, hard) = other.by_existentials();
        let mut explicit = ExplicitPieces::default();
        all(own.iter(), |piece| {
            if hard.is_empty() {
                return conjunction::is_covered(piece, &plain, budget);
            }
            if other.iter().any(|theirs| piece.is_obviously_within(theirs)) {
                return Ok(true);
            }
            // One point can settle it, without making any existential explicit.
            let Some(point) = piece.sample(budget)? else {
                return Ok(true);
            };
            if !other.contains(&point, budget)? {
                return Ok(false);
            }
            let mut cover = plain.clone();
            cover.extend(explicit.meeting(&other, piece, budget)?);
            conjunction::is_covered(piece, &cover, budget)
        })
    }

    /// Whether the point with these parameters and dimensions is in it.
    pub fn contains(&self, point: &[Int], budget: &Budget) -> Result<bool> {
        Ok(!all(self.iter(), |piece| Ok(!piece.contains(point, budget)?))?)
    }

    pub fn is_equal(&self, other: &Self, budget: &Budget) -> Result<bool> {
        let (own, other) = self.aligned(other, "is_equal")?;
        Ok(own.is_subset(&other, budget)? && other.is_subset(&own, budget)?)
    }

    pub fn is_disjoint(&self, other: &Self, budget: &Budget) -> Result<bool> {
        let (own, other) = self.aligned(other, "is_disjoint")?;
        all(own.iter(), |own| all(other.iter(), |theirs| own.is_disjoint(theirs, budget)))
    }

    pub fn gist(&self, context: &Self, budget: &Budget) -> Result<Self> {
        let (own, context) = self.aligned(context, "gist")?;
        let contexts = context.borrowed();
        let mut result = Self::empty(own.space.clone());
        for piece in own.iter() {
            let Some(simple) = piece.gist_in_union(&contexts, budget)? else {
                continue;
            };
            budget.charge(4 * result.pieces.len())?;
            if !result.iter().any(|earlier| simple.is_obviously_within(earlier)) {
                result.pieces.retain(|earlier| !earlier.is_obviously_within(&simple));
                result.push(simple);
            }
        }
        let (plain, _) = result.by_existentials();
        if plain.len() > 1
            && all(context.iter(), |piece| conjunction::is_covered(piece, &plain, budget))?
        {
            return Ok(Self::universe(result.space.clone()));
        }
        Ok(result)
    }

    pub fn coalesce(&self, budget: &Budget) -> Result<Self> {
        if self.pieces.len() <= 1 {
            return Ok(self.clone());
        }
        Ok(Self::from_simple(self.space.clone(), conjunction::coalesce(&self.pieces, budget)?))
    }

    /// The one conjunction, or none, that `hull` puts around its pieces.
    pub fn hull(
        &self,
        hull: impl Fn(&[&Conjunction], &Budget) -> Result<Option<Conjunction>>,
        budget: &Budget,
    ) -> Result<Self> {
        Ok(Self::from_simple(self.space.clone(), hull(&self.borrowed(), budget)?))
    }

    /// The optimum of the outputs as a function of the parameters and the inputs.
    pub fn optimum(&self, direction: Direction, budget: &Budget) -> Result<Vec<Piece>> {
        let n_params = self.space.n_params();
        match conjunction::optimize_union(
            &self.borrowed(),
            n_params,
            n_params + self.space.n_in(),
            direction,
            budget,
        )? {
            Optimum::Found(pieces) => Ok(pieces),
            Optimum::Unbounded(output) => {
                let end = if direction == Direction::Least { "minimum" } else { "maximum" };
                Err(Error::Unbounded(format!(
                    "{} has no {end}",
                    self.space.describe_dim(self.space.n_in() + output)
                )))
            }
        }
    }

    pub fn lexopt(&self, direction: Direction, budget: &Budget) -> Result<Self> {
        let n_params = self.space.n_params();
        if let [only] = &self.pieces[..]
            && only.determines_outputs(n_params + self.space.n_in())
        {
            return Ok(self.clone());
        }
        Ok(Self::new(
            self.space.clone(),
            self.optimum(direction, budget)?.iter().map(|piece| piece.graph(n_params)),
        ))
    }

    pub fn is_single_valued(&self, budget: &Budget) -> Result<bool> {
        let n_inputs = self.space.n_params() + self.space.n_in();
        let agree = |a: &Conjunction, b: &Conjunction| Ok(!a.can_disagree(b, n_inputs, budget)?);
        Ok(all(self.iter(), |piece| agree(piece, piece))?
            && all(self.iter().enumerate(), |(i, piece)| {
                all(self.iter().take(i), |earlier| agree(piece, earlier))
            })?)
    }

    pub fn is_bounded(&self, budget: &Budget) -> Result<bool> {
        all(self.iter(), |piece| {
            Ok(piece.unbounded_variable(self.space.n_params(), budget)?.is_none())
        })
    }

    pub fn constrain(&self, constraints: &[Constraint]) -> Result<Self> {
        let n_params = self.space.n_params();
        constraints.iter().try_for_each(|constraint| {
            constraint.aff().check_positions(n_params, self.space.n_dims())
        })?;
        self.edit(self.space.clone(), |piece| {
            constraints.iter().for_each(|constraint| piece.add_constraint(constraint, n_params));
            piece.simplify();
            Ok(())
        })
    }

    pub fn fix_var(&self, var: usize, value: i64) -> Self {
        let mut equality = row::unit(2 + var, 1 + var);
        equality[0] = -Int::from(value);
        let fixed = |piece: &Conjunction| {
            let mut piece = piece.clone();
            piece.push_equality(&equality);
            piece
        };
        Self::new(self.space.clone(), self.iter().map(fixed))
    }

    pub fn constraints(&self, budget: &Budget) -> Result<Vec<Vec<Constraint>>> {
        let of_piece = |piece: &Conjunction| {
            piece.charge_expansion(budget)?;
            Ok(piece.constraints(self.space.n_params()).expect("no existential is left"))
        };
        self.compute_divs(budget)?.iter().map(of_piece).collect()
    }

    pub fn minimum(&self, objective: &Aff, budget: &Budget) -> Result<Extremum> {
        objective.check_positions(self.space.n_params(), self.space.n_dims())?;
        let mut best = Extremum::Empty;
        for piece in self.iter() {
            let mut piece = piece.clone();
            let row = piece.row_of(objective, self.space.n_params());
            match (piece.minimum_of(&row, budget)?, &best) {
                (Extremum::Unbounded, _) => return Ok(Extremum::Unbounded),
                (Extremum::Value(new), Extremum::Value(old)) if new >= *old => {}
                (Extremum::Empty, _) => {}
                (better, _) => best = better,
            }
        }
        Ok(best)
    }

    pub fn maximum(&self, objective: &Aff, budget: &Budget) -> Result<Extremum> {
        Ok(match self.minimum(&-objective, budget)? {
            Extremum::Value(least) => Extremum::Value(-least),
            other => other,
        })
    }
}

/// The pieces of a subtrahend that have existentials, each made explicit when first needed.
#[derive(Default)]
struct ExplicitPieces(Vec<Option<Vec<Conjunction>>>);

impl ExplicitPieces {
    /// The explicit form of those that share a point with `piece`.
    fn meeting(
        &mut self,
        relation: &Relation,
        piece: &Conjunction,
        budget: &Budget,
    ) -> Result<Borrowed<'_>> {
        let hard = relation.iter().filter(|own| own.has_existentials());
        self.0.resize(hard.clone().count(), None);
        let mut result = Borrowed::new();
        for (own, slot) in hard.zip(&mut self.0) {
            if !own.is_disjoint(piece, budget)? {
                if slot.is_none() {
                    *slot = Some(own.compute_divs(budget)?);
                }
                result.extend(slot.iter().flatten());
            }
        }
        Ok(result)
    }
}

/// `Iterator::all` for a test that can fail.
#[inline]
pub(super) fn all<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Result<bool>,
) -> Result<bool> {
    for item in items {
        if !test(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}
