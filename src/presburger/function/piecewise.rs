//! What piecewise functions have in common, whatever their values are.

use super::PwMultiAff;
use crate::presburger::dimensions::{Rearrangement, still_in_use};
use crate::presburger::relation::{Relation, all};
use crate::presburger::{
    Aff, Budget, Conjunction, DimType, Error, Int, Params, Result, Set, Space, Term, to_i64s,
};
use std::borrow::Cow;

/// How deeply the floors of a value may nest, as in the notation.
const MAX_DEPTH: usize = 64;

/// An expression for some parameters and dimensions.
pub(super) type Substitution<'a> = &'a dyn Fn(&Term) -> Option<Aff>;

pub(super) trait Value: Clone + PartialEq {
    fn replaced(&self, substitution: Substitution, budget: &Budget) -> Result<Self>;

    fn uses(&self, variable: &Term) -> bool;

    /// `None` if one of them is not an integer.
    fn outputs_at(&self, params: &[i64], dims: &[i64], budget: &Budget)
    -> Result<Option<Vec<Int>>>;
}

/// Counts the keeping of a new expression. A remainder mentions its operand twice, so a chain of
/// operations can double it at each step.
pub(super) fn charged(aff: Aff, budget: &Budget) -> Result<Aff> {
    let numbers = aff.terms().iter().map(|(_, a)| a).chain([aff.constant_term()]);
    budget.charge(16 * aff.size() + numbers.map(|a| a.words().pow(2)).sum::<usize>())?;
    if aff.depth() > MAX_DEPTH {
        return Err(Error::InvalidArgument(format!(
            "floors nest more than {MAX_DEPTH} levels deep"
        )));
    }
    Ok(aff)
}

impl Value for Aff {
    fn replaced(&self, substitution: Substitution, budget: &Budget) -> Result<Self> {
        // Past the budget the rest is left as it is, and the next charge fails.
        let paid = |term: &Term| {
            budget.charge(1).ok()?;
            substitution(term).filter(|value| budget.charge(value.size()).is_ok())
        };
        let result = self.substitute(&paid);
        budget.charge(0)?;
        charged(result, budget)
    }

    fn uses(&self, variable: &Term) -> bool {
        self.mentions(&|term| term == variable)
    }

    fn outputs_at(
        &self,
        params: &[i64],
        dims: &[i64],
        budget: &Budget,
    ) -> Result<Option<Vec<Int>>> {
        vec![self.clone()].outputs_at(params, dims, budget)
    }
}

impl Value for Vec<Aff> {
    fn replaced(&self, substitution: Substitution, budget: &Budget) -> Result<Self> {
        self.iter().map(|aff| aff.replaced(substitution, budget)).collect()
    }

    fn uses(&self, variable: &Term) -> bool {
        self.iter().any(|aff| aff.uses(variable))
    }

    fn outputs_at(
        &self,
        params: &[i64],
        dims: &[i64],
        budget: &Budget,
    ) -> Result<Option<Vec<Int>>> {
        budget.charge(self.iter().map(Aff::size).sum())?;
        Ok(self.iter().map(|aff| aff.evaluate(params, dims).ok()).collect())
    }
}

/// The sets of the pieces lie in `space`, are disjoint and have points. Their values differ.
#[derive(Clone)]
pub(super) struct Piecewise<V> {
    /// That of a set, or of the parameters alone.
    pub space: Space,
    pub pieces: Vec<(Set, V)>,
}

fn variable_of(term: &Term, n_params: usize) -> Option<usize> {
    match term {
        Term::Param(i) => Some(*i),
        Term::Dim(i) => Some(n_params + i),
        Term::Floor(..) => None,
    }
}

/// `value` without the variables that the equalities of `piece` give.
pub(super) fn reduced<V: Value>(
    value: &V,
    piece: &Conjunction,
    n_params: usize,
    budget: &Budget,
) -> Result<V> {
    let solved = piece.solved_variables(n_params);
    if solved.is_empty() {
        return Ok(value.clone());
    }
    let known =
        |term: &Term| solved.iter().find(|(var, _)| Some(*var) == variable_of(term, n_params));
    value.replaced(&|term| known(term).map(|(_, value)| value.clone()), budget)
}

impl<V: Value> Piecewise<V> {
    pub fn empty(space: Space) -> Self {
        Self { space, pieces: Vec::new() }
    }

    /// Adds a piece that is disjoint from the others, unless it is empty.
    pub fn push(&mut self, set: Set, value: V, budget: &Budget) -> Result<()> {
        let mut inhabited = Relation::empty(self.space.clone());
        for piece in set.0.pieces {
            if !piece.is_empty(budget)? {
                inhabited.pieces.push(piece);
            }
        }
        self.push_inhabited(inhabited, value, budget)
    }

    /// The same, for a set that has a point or no disjunct.
    pub fn push_inhabited(&mut self, set: Relation, value: V, budget: &Budget) -> Result<()> {
        budget.charge(1 + self.pieces.len())?;
        match self.pieces.iter_mut().find(|(_, known)| *known == value) {
            Some((known, _)) => known.0.absorb(&set),
            None if set.pieces.is_empty() => {}
            None => self.pieces.push((Set(set), value)),
        }
        Ok(())
    }

    pub fn map<W: Value>(
        &self,
        budget: &Budget,
        change: impl Fn(&V) -> Result<W>,
    ) -> Result<Piecewise<W>> {
        let mut result = Piecewise::empty(self.space.clone());
        for (set, value) in &self.pieces {
            result.push_inhabited(set.0.clone(), change(value)?, budget)?;
        }
        Ok(result)
    }

    pub fn domain(&self) -> Set {
        let mut domain = Relation::empty(self.space.clone());
        self.pieces.iter().for_each(|(set, _)| domain.absorb(&set.0));
        Set(domain)
    }

    /// The value at a point, if there is one.
    pub fn at(&self, params: &[i64], dims: &[i64], budget: &Budget) -> Result<Option<&V>> {
        if (params.len(), dims.len()) != (self.space.n_params(), self.space.n_dims()) {
            return Err(Error::SpaceMismatch(format!(
                "evaluate: {params:?} -> {dims:?} is not a point of {}",
                self.space
            )));
        }
        for (set, value) in &self.pieces {
            if set.contains(params, dims, budget)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// The same function in another space. It must not use a variable that is lost.
    pub fn relabelled(&self, how: &Rearrangement, budget: &Budget) -> Result<Self> {
        let moved = |term: &Term| {
            variable_of(term, self.space.n_params()).map(|var| how.space.aff_of(how.position[var]))
        };
        let piece = |(set, value): &(Set, V)| {
            Ok((Set(set.0.relabelled(how)), value.replaced(&moved, budget)?))
        };
        Ok(Self {
            space: how.space.clone(),
            pieces: self.pieces.iter().map(piece).collect::<Result<_>>()?,
        })
    }

    pub fn involves(&self, kind: DimType, first: usize, n: usize) -> Result<bool> {
        let vars = self.space.variables(of_domain(kind)?, first, n)?;
        let term =
            |var: usize| var.checked_sub(self.space.n_params()).map_or(Term::Param(var), Term::Dim);
        Ok(self.pieces.iter().any(|(set, value)| {
            set.0.involves(vars.clone()) || vars.clone().any(|var| value.uses(&term(var)))
        }))
    }

    pub fn drop_dims(
        &self,
        kind: DimType,
        first: usize,
        n: usize,
        budget: &Budget,
    ) -> Result<Self> {
        if self.involves(kind, first, n)? {
            return Err(still_in_use());
        }
        self.relabelled(&self.space.removing(of_domain(kind)?, first, n)?, budget)
    }

    /// The same function in `space`, which has all its parameters, and its tuple if it has one.
    fn within(&self, space: &Space, budget: &Budget) -> Result<Cow<'_, Self>> {
        if self.space == *space {
            return Ok(Cow::Borrowed(self));
        }
        let mut position = Relation::empty(self.space.clone()).param_positions(&space.params);
        position.extend(space.n_params()..space.n_params() + self.space.n_dims());
        self.relabelled(&Rearrangement { space: space.clone(), position, n_hidden: 0 }, budget)
            .map(Cow::Owned)
    }

    pub fn over(&self, params: &Params, budget: &Budget) -> Result<Cow<'_, Self>> {
        self.within(&self.space.with_params(params.merged(&self.space.params)), budget)
    }

    /// The space in which it meets something in `other`. What has only parameters fits any tuple.
    fn common_space(&self, other: &Space, operation: &str) -> Result<Space> {
        let (own, theirs) = (&self.space.range, &other.range);
        self.space.require(own.is_none() || theirs.is_none() || own == theirs, operation, other)?;
        Ok(Space {
            params: self.space.params.merged(&other.params),
            domain: None,
            range: own.clone().or(theirs.clone()),
        })
    }

    /// The function that `combine` builds from each two pieces, given the set where both hold.
    pub fn zip<W: Value, U: Value>(
        &self,
        other: &Piecewise<W>,
        operation: &str,
        budget: &Budget,
        mut combine: impl FnMut(&mut Piecewise<U>, Set, &V, &W) -> Result<()>,
    ) -> Result<Piecewise<U>> {
        let mut result = Piecewise::empty(self.common_space(&other.space, operation)?);
        let (own, other) =
            (self.within(&result.space, budget)?, other.within(&result.space, budget)?);
        for (own_set, own_value) in &own.pieces {
            for (their_set, their_value) in &other.pieces {
                let both = own_set.intersect(their_set, budget)?;
                if !both.is_empty(budget)? {
                    combine(&mut result, both, own_value, their_value)?;
                }
            }
        }
        Ok(result)
    }

    /// `combine` of the two values, where both are defined.
    pub fn zip_with<W: Value, U: Value>(
        &self,
        other: &Piecewise<W>,
        operation: &str,
        budget: &Budget,
        combine: impl Fn(&V, &W) -> Result<U>,
    ) -> Result<Piecewise<U>> {
        self.zip(other, operation, budget, |result, both, own, theirs| {
            result.push(both, combine(own, theirs)?, budget)
        })
    }

    /// Extends a function on the common domain of `a` and `b` by each where only it is defined.
    pub fn or_either(mut self, a: &Self, b: &Self, budget: &Budget) -> Result<Self> {
        for (own, other) in [(a, b), (b, a)] {
            for (set, value) in own
                .subtract_domain(&other.domain(), budget)?
                .within(&self.space, budget)?
                .pieces
                .iter()
            {
                self.push_inhabited(set.0.clone(), value.clone(), budget)?;
            }
        }
        Ok(self)
    }

    /// The function that `change` builds from each piece and from `set`, all in one space.
    fn against(
        &self,
        set: &Set,
        operation: &str,
        budget: &Budget,
        mut change: impl FnMut(&mut Self, &(Set, V), &Set) -> Result<()>,
    ) -> Result<Self> {
        let mut result = Self::empty(self.common_space(set.space(), operation)?);
        let set = Set(Relation::universe(result.space.clone()).restrict(&set.0, 0, budget)?);
        let own = self.within(&result.space, budget)?;
        own.pieces.iter().try_for_each(|piece| change(&mut result, piece, &set))?;
        Ok(result)
    }

    pub fn intersect_domain(&self, set: &Set, budget: &Budget) -> Result<Self> {
        self.against(set, "intersect_domain", budget, |result, (own, value), set| {
            result.push(own.intersect(set, budget)?, value.clone(), budget)
        })
    }

    pub fn subtract_domain(&self, set: &Set, budget: &Budget) -> Result<Self> {
        self.against(set, "subtract_domain", budget, |result, (own, value), set| {
            result.push_inhabited(own.subtract(set, budget)?.0, value.clone(), budget)
        })
    }

    pub fn gist(&self, context: &Set, budget: &Budget) -> Result<Self> {
        self.against(context, "gist", budget, |result, (own, value), context| {
            let hull = own.intersect(context, budget)?.affine_hull(budget)?;
            let Some(equalities) = hull.conjunctions().next() else { return Ok(()) };
            // Outside the context, the simpler sets might overlap.
            let simple = own.gist(context, budget)?.subtract(&result.domain(), budget)?;
            result.push(simple, reduced(value, equalities, own.space().n_params(), budget)?, budget)
        })
    }

    /// Merges each piece that lies in hyperplanes into another whose expression has the same value
    /// there, and coalesces the sets.
    pub fn coalesce(mut self, budget: &Budget) -> Result<Self> {
        for k in (0..self.pieces.len()).rev() {
            if let Some(host) = self.host_of(k, budget)? {
                let set = self.pieces[k].0.0.clone();
                self.pieces[host].0.0.absorb(&set);
                self.pieces.remove(k);
            }
        }
        for (set, _) in &mut self.pieces {
            *set = set.coalesce(budget)?;
        }
        Ok(self)
    }

    pub fn without_redundancies(mut self, budget: &Budget) -> Result<Self> {
        for (set, _) in &mut self.pieces {
            *set = set.remove_redundancies(budget)?;
        }
        Ok(self)
    }

    /// Another piece whose expression is that of piece `k`, given the equalities of its set.
    fn host_of(&self, k: usize, budget: &Budget) -> Result<Option<usize>> {
        let ((set, own), n_params) = (&self.pieces[k], self.space.n_params());
        if self.pieces.len() == 1 || set.conjunctions().any(|piece| piece.equalities().len() == 0) {
            return Ok(None);
        }
        // One point rules out most, for far less than a substitution costs.
        let point = set.conjunctions().next().map_or(Ok(None), |piece| piece.sample(budget))?;
        let Some(point) = point.and_then(|point| to_i64s(&point).ok()) else { return Ok(None) };
        let (params, dims) = point.split_at(n_params);
        let expected = own.outputs_at(params, dims, budget)?;
        for (host, (_, theirs)) in self.pieces.iter().enumerate().filter(|(host, _)| *host != k) {
            let agree = |piece| {
                Ok(reduced(own, piece, n_params, budget)?
                    == reduced(theirs, piece, n_params, budget)?)
            };
            if theirs.outputs_at(params, dims, budget)? == expected
                && all(set.conjunctions(), agree)?
            {
                return Ok(Some(host));
            }
        }
        Ok(None)
    }

    /// The same, after finding each set's equalities and dropping its needless constraints.
    pub fn simplified(&self, budget: &Budget) -> Result<Self> {
        let mut result = Self::empty(self.space.clone());
        for (set, value) in &self.pieces {
            result.push(
                set.detect_equalities(budget)?.remove_redundancies(budget)?,
                value.clone(),
                budget,
            )?;
        }
        let merged = result.coalesce(budget)?;
        let mut result = Self::empty(self.space.clone());
        for (set, value) in merged.pieces {
            let value = match &set.0.pieces[..] {
                [only] => reduced(&value, only, self.space.n_params(), budget)?,
                _ => value,
            };
            result.push_inhabited(set.0, value, budget)?;
        }
        Ok(result)
    }

    /// Its value at the outputs of `inner`.
    pub fn pullback(&self, inner: &PwMultiAff, budget: &Budget) -> Result<Self> {
        self.space.require(self.space.range == inner.space().range, "pullback", inner.space())?;
        let params = self.space.params.merged(&inner.space().params);
        let (outer, inner) = (self.over(&params, budget)?, inner.values.over(&params, budget)?);
        let mut result = Self::empty(inner.space.clone());
        for (inputs, outputs) in &inner.pieces {
            let output = |term: &Term| {
                if let Term::Dim(i) = term { Some(outputs[*i].clone()) } else { None }
            };
            for (set, value) in &outer.pieces {
                budget.charge(outputs.iter().map(|aff| aff.size().pow(2)).sum())?;
                let reaching =
                    Set(set.0.preimage(inner.space.clone(), 0..outputs.len(), outputs)?);
                result.push(
                    reaching.intersect(inputs, budget)?,
                    value.replaced(&output, budget)?,
                    budget,
                )?;
            }
        }
        Ok(result)
    }
}

/// A function's inputs are the dimensions of the sets of its pieces.
pub(super) fn of_domain(kind: DimType) -> Result<DimType> {
    match kind {
        DimType::Param => Ok(DimType::Param),
        DimType::In => Ok(DimType::Out),
        DimType::Out => Err(Error::InvalidArgument(
            "this changes a function's parameters and inputs, not its outputs".into(),
        )),
    }
}

/// For a type with a field `values` and a method `with`, which makes another of it from such.
macro_rules! piecewise_methods {
    () => {
        /// The space of its inputs, which has no tuple if it is a function of the parameters alone.
        pub fn domain_space(&self) -> &Space {
            &self.values.space
        }

        /// The inputs that lie in a piece.
        pub fn domain(&self) -> Set {
            self.values.domain()
        }

        /// Its pieces within `set`, a set of inputs or of parameter values.
        pub fn intersect_domain(&self, set: &Set, budget: &Budget) -> Result<Self> {
            self.values.intersect_domain(set, budget).map(|values| self.with(values))
        }

        /// Its pieces outside `set`, a set of inputs or of parameter values.
        pub fn subtract_domain(&self, set: &Set, budget: &Budget) -> Result<Self> {
            self.values.subtract_domain(set, budget).map(|values| self.with(values))
        }

        /// A simpler function that is the same within `context`, a set of inputs or of parameter
        /// values.
        pub fn gist(&self, context: &Set, budget: &Budget) -> Result<Self> {
            self.values.gist(context, budget).map(|values| self.with(values))
        }

        /// The same function in fewer and simpler pieces.
        pub fn coalesce(&self, budget: &Budget) -> Result<Self> {
            self.values.simplified(budget).map(|values| self.with(values))
        }

        /// The composition `x -> self(inner(x))`.
        pub fn pullback(&self, inner: &PwMultiAff, budget: &Budget) -> Result<Self> {
            self.values.pullback(inner, budget).map(|values| self.with(values))
        }

        /// The same function, with `params` as its first parameters.
        pub fn align_params(&self, params: &Params, budget: &Budget) -> Result<Self> {
            Ok(self.with(self.values.over(params, budget)?.into_owned()))
        }

        /// Whether a piece mentions one of `n` parameters or inputs from `first`.
        pub fn involves_dims(&self, kind: DimType, first: usize, n: usize) -> Result<bool> {
            self.values.involves(kind, first, n)
        }

        /// Adds `n` inputs, which it ignores, before position `at`. The tuple becomes anonymous.
        pub fn insert_dims(&self, at: usize, n: usize, budget: &Budget) -> Result<Self> {
            let how = self.values.space.inserting(DimType::Out, at, n)?;
            self.values.relabelled(&how, budget).map(|values| self.with(values))
        }

        /// Adds `n` last inputs, which it ignores. The tuple becomes anonymous.
        pub fn add_dims(&self, n: usize, budget: &Budget) -> Result<Self> {
            self.insert_dims(self.values.space.n_dims(), n, budget)
        }

        /// Removes `n` parameters or inputs from `first`, and fails if it
        /// [involves](Self::involves_dims) them.
        pub fn drop_dims(
            &self,
            kind: DimType,
            first: usize,
            n: usize,
            budget: &Budget,
        ) -> Result<Self> {
            self.values.drop_dims(kind, first, n, budget).map(|values| self.with(values))
        }

        /// Moves parameters and inputs, as [`Map::move_dims`](crate::presburger::Map::move_dims)
        /// does.
        pub fn move_dims(
            &self,
            to: DimType,
            at: usize,
            from: DimType,
            first: usize,
            n: usize,
            budget: &Budget,
        ) -> Result<Self> {
            use super::piecewise::of_domain;
            let how = self.values.space.moving(of_domain(to)?, at, of_domain(from)?, first, n)?;
            self.values.relabelled(&how, budget).map(|values| self.with(values))
        }
    };
}

pub(super) use piecewise_methods;
