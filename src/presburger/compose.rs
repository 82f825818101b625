//! The operations that change a relation's space.
//!
//! Each says where the dimensions of its operands go in the result. A position past the result's
//! last dimension is projected out.

use super::arith::{Int, row};
use super::conjunction::{Conjunction, Piece, Positions};
use super::dimensions::Rearrangement;
use super::relation::Relation;
use super::{Aff, Budget, Constraint, Error, Params, Result, Space, Tuple};
use std::ops::Range;

/// The positions of an operand's dimensions, as consecutive runs.
type Runs<'a> = &'a [Range<usize>];

impl Relation {
    #[inline]
    pub fn positions(&self, params: &Params, runs: Runs) -> Positions {
        let mut result = self.param_positions(params);
        for run in runs {
            result.extend(params.len() + run.start..params.len() + run.end);
        }
        assert_eq!(result.len(), self.space.n_vars(), "each variable needs a position");
        result
    }

    /// Moves dimensions about, losing none.
    pub fn arrange(&self, space: Space, runs: Runs) -> Self {
        let (position, n_vars) = (self.positions(&space.params, runs), space.n_vars());
        Self::new(space, self.iter().map(|piece| piece.remap(n_vars, &position)))
    }

    /// Moves dimensions about, and projects out the `n_hidden` that land past the end.
    pub fn project(
        &self,
        space: Space,
        runs: Runs,
        n_hidden: usize,
        budget: &Budget,
    ) -> Result<Self> {
        self.rearranged(
            &Rearrangement { position: self.positions(&space.params, runs), space, n_hidden },
            budget,
        )
    }

    #[inline]
    pub fn push_projected(&mut self, piece: Conjunction, budget: &Budget) -> Result<()> {
        if let Some(piece) = piece.projected(budget)? {
            self.push(piece);
        }
        Ok(())
    }

    /// The conjunction of two relations, each with its dimensions moved, and then projected.
    fn join(
        &self,
        other: &Self,
        tuples: (Option<Tuple>, Option<Tuple>),
        runs: [Runs; 2],
        n_hidden: usize,
        budget: &Budget,
    ) -> Result<Self> {
        let space = Space {
            params: self.space.params.merged(&other.space.params),
            domain: tuples.0,
            range: tuples.1,
        };
        let (own_position, their_position) =
            (self.positions(&space.params, runs[0]), other.positions(&space.params, runs[1]));
        let n_vars = space.n_vars();
        let mut result = Self::empty(space);
        for own in self.iter() {
            for theirs in other.iter() {
                let both = Conjunction::assemble(
                    n_vars,
                    n_hidden,
                    &[(own, &own_position), (theirs, &their_position)],
                );
                result.push_projected(both, budget)?;
            }
        }
        Ok(result)
    }

    fn cloned_tuples(&self) -> (Option<Tuple>, Option<Tuple>) {
        (self.space.domain.clone(), self.space.range.clone())
    }

    /// Requires the dimensions from `first` on to be in `other`.
    pub fn restrict(&self, other: &Self, first: usize, budget: &Budget) -> Result<Self> {
        let (own, theirs) = (0..self.space.n_dims(), first..first + other.space.n_dims());
        self.join(other, self.cloned_tuples(), [&[own], &[theirs]], 0, budget)
    }

    pub fn intersect_params(&self, params: &Self, budget: &Budget) -> Result<Self> {
        self.space.require(params.space.n_dims() == 0, "intersect_params", &params.space)?;
        self.restrict(params, 0, budget)
    }

    pub fn gist_params(&self, params: &Self, budget: &Budget) -> Result<Self> {
        self.gist(&Self::universe(self.space.clone()).intersect_params(params, budget)?, budget)
    }

    pub fn intersect_domain(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.space.require(
            set.space.range.is_none() || self.space.domain == set.space.range,
            "intersect_domain",
            &set.space,
        )?;
        self.restrict(set, 0, budget)
    }

    pub fn intersect_range(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.space.require(
            set.space.range.is_none() || self.space.range == set.space.range,
            "intersect_range",
            &set.space,
        )?;
        self.restrict(set, self.space.n_in(), budget)
    }

    pub fn subtract_domain(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.subtract(&Self::universe(self.space.clone()).intersect_domain(set, budget)?, budget)
    }

    pub fn subtract_range(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.subtract(&Self::universe(self.space.clone()).intersect_range(set, budget)?, budget)
    }

    pub fn gist_domain(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.gist(&Self::universe(self.space.clone()).intersect_domain(set, budget)?, budget)
    }

    pub fn gist_range(&self, set: &Self, budget: &Budget) -> Result<Self> {
        self.gist(&Self::universe(self.space.clone()).intersect_range(set, budget)?, budget)
    }

    /// `{ A -> C }` from `{ A -> B }` and `{ B -> C }`; for a set `{ B }`, the set `{ C }`.
    pub fn apply_range(&self, other: &Self, budget: &Budget) -> Result<Self> {
        let name = if self.space.domain.is_some() { "apply_range" } else { "apply" };
        self.space.require(self.space.range == other.space.domain, name, &other.space)?;
        let (a, b, c) = (self.space.n_in(), self.space.n_out(), other.space.n_out());
        let middle = a + c..a + c + b;
        let tuples = (self.space.domain.clone(), other.space.range.clone());
        self.join(other, tuples, [&[0..a, middle.clone()], &[middle, a..a + c]], b, budget)
    }

    /// `{ C -> B }` from `{ A -> B }` and `{ A -> C }`.
    pub fn apply_domain(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.space.require(
            self.space.domain == other.space.domain,
            "apply_domain",
            &other.space,
        )?;
        let (a, b, c) = (self.space.n_in(), self.space.n_out(), other.space.n_out());
        let shared = c + b..c + b + a;
        let tuples = (other.space.range.clone(), self.space.range.clone());
        self.join(other, tuples, [&[shared.clone(), c..c + b], &[shared, 0..c]], a, budget)
    }

    /// `{ [A -> C] -> [B -> D] }` from `{ A -> B }` and `{ C -> D }`, and likewise for sets.
    pub fn product(&self, other: &Self, budget: &Budget) -> Result<Self> {
        let pair = |a: &Option<Tuple>, b: &Option<Tuple>| match (a, b) {
            (Some(a), Some(b)) => Some(Tuple::wrapping(a.clone(), b.clone())),
            _ => a.clone().or_else(|| b.clone()),
        };
        let tuples = (
            pair(&self.space.domain, &other.space.domain),
            pair(&self.space.range, &other.space.range),
        );
        let (a, b, c, d) =
            (self.space.n_in(), self.space.n_out(), other.space.n_in(), other.space.n_out());
        self.join(
            other,
            tuples,
            [&[0..a, a + c..a + c + b], &[a..a + c, a + c + b..a + c + b + d]],
            0,
            budget,
        )
    }

    /// `{ A -> [B -> C] }`, or with one flat output tuple, from `{ A -> B }` and `{ A -> C }`.
    pub fn range_product(&self, other: &Self, flat: bool, budget: &Budget) -> Result<Self> {
        self.space.require(
            self.space.domain == other.space.domain,
            "range_product",
            &other.space,
        )?;
        let (a, b, c) = (self.space.n_in(), self.space.n_out(), other.space.n_out());
        let nested =
            Tuple::wrapping(self.space.range_tuple().clone(), other.space.range_tuple().clone());
        let range = if flat { nested.select((0..b + c).map(Some)) } else { nested };
        self.join(
            other,
            (self.space.domain.clone(), Some(range)),
            [&[0..a, a..a + b], &[0..a, a + b..a + b + c]],
            0,
            budget,
        )
    }

    /// `{ [A -> B] -> C }`, or with one flat input tuple, from `{ A -> C }` and `{ B -> C }`.
    pub fn domain_product(&self, other: &Self, flat: bool, budget: &Budget) -> Result<Self> {
        self.space.require(
            self.space.range == other.space.range,
            "domain_product",
            &other.space,
        )?;
        Ok(self.reverse().range_product(&other.reverse(), flat, budget)?.reverse())
    }

    /// Each output plus each output that `other` has for the same input.
    pub fn sum(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.space.require_same("sum", &other.space)?;
        let (pairs, n) = (self.range_product(other, true, budget)?, self.space.n_out());
        let sums = Vec::from_iter((0..n).map(|i| Aff::dim(i) + Aff::dim(n + i)));
        let space = Space::map(
            Params::default(),
            pairs.space.range_tuple().clone(),
            self.space.range_tuple().clone(),
        );
        pairs.apply_range(&Self::graph(space, sums), budget)
    }

    /// The function with these outputs, which fit its space.
    pub fn graph(space: Space, values: Vec<Aff>) -> Self {
        let piece =
            Piece { domain: Conjunction::universe(space.n_params() + space.n_in()), values };
        let graph = piece.graph(space.n_params());
        Self::new(space, [graph])
    }

    /// Negates the outputs.
    pub fn neg(&self) -> Self {
        let first = self.space.n_params() + self.space.n_in();
        Self::new(self.space.clone(), self.iter().map(|piece| piece.mirrored(first)))
    }

    pub fn from_domain_and_range(domain: &Self, range: &Self) -> Self {
        let tuples =
            (Some(domain.space.range_tuple().clone()), Some(range.space.range_tuple().clone()));
        let (a, b) = (
            0..domain.space.n_dims(),
            domain.space.n_dims()..domain.space.n_dims() + range.space.n_dims(),
        );
        domain
            .join(range, tuples, [&[a], &[b]], 0, &Budget::unlimited())
            .expect("the budget is unlimited")
    }

    pub fn reverse(&self) -> Self {
        let (a, b) = (self.space.n_in(), self.space.n_out());
        let space = Space {
            params: self.space.params.clone(),
            domain: self.space.range.clone(),
            range: self.space.domain.clone(),
        };
        if a == 0 || b == 0 { self.in_space(space) } else { self.arrange(space, &[b..b + a, 0..b]) }
    }

    fn set_space(&self, tuple: &Tuple) -> Space {
        Space::set(self.space.params.clone(), tuple.clone())
    }

    pub fn wrapped_tuple(&self) -> Tuple {
        Tuple::wrapping(self.space.domain_tuple().clone(), self.space.range_tuple().clone())
    }

    pub fn wrap(&self) -> Self {
        self.in_space(Space::set(self.space.params.clone(), self.wrapped_tuple()))
    }

    pub fn unwrap(&self) -> Option<Self> {
        let (domain, range) = self.space.range()?.unwrapped()?;
        Some(self.in_space(Space::map(self.space.params.clone(), domain.clone(), range.clone())))
    }

    /// Projects out `n` dimensions from `first`.
    pub fn project_out(
        &self,
        space: Space,
        first: usize,
        n: usize,
        budget: &Budget,
    ) -> Result<Self> {
        let kept = space.n_dims();
        self.project(space, &[0..first, kept..kept + n, first..kept], n, budget)
    }

    pub fn domain(&self, budget: &Budget) -> Result<Self> {
        self.project_out(
            self.set_space(self.space.domain_tuple()),
            self.space.n_in(),
            self.space.n_out(),
            budget,
        )
    }

    pub fn range(&self, budget: &Budget) -> Result<Self> {
        self.project_out(self.set_space(self.space.range_tuple()), 0, self.space.n_in(), budget)
    }

    pub fn params(&self, budget: &Budget) -> Result<Self> {
        self.project_out(
            Space::params_only(self.space.params.clone()),
            0,
            self.space.n_dims(),
            budget,
        )
    }

    pub fn project_out_params(&self, budget: &Budget) -> Result<Self> {
        self.edit(self.space.with_params(Params::default()), |piece| {
            piece.project_out(0, self.space.n_params(), budget)
        })
    }

    /// `{ out - in }`.
    pub fn deltas(&self, budget: &Budget) -> Result<Self> {
        self.space.require_one_tuple("deltas")?;
        let (n_params, n) = (self.space.n_params(), self.space.n_in());
        let mut result = Self::empty(self.set_space(self.space.domain_tuple()));
        for piece in self.iter() {
            result.push_projected(piece.differences(n_params, n), budget)?;
        }
        Ok(result)
    }

    /// `{ [in -> out] -> out - in }`.
    pub fn deltas_map(&self, budget: &Budget) -> Result<Self> {
        self.space.require_one_tuple("deltas_map")?;
        let n = self.space.n_in();
        let space =
            Space::map(Params::default(), self.wrapped_tuple(), self.space.range_tuple().clone());
        Self::graph(space, (0..n).map(|i| Aff::dim(n + i) - Aff::dim(i)).collect())
            .intersect_domain(&self.wrap(), budget)
    }

    /// `{ A -> C }` where the image of `A` here is lexicographically before that of `C` in `other`.
    pub fn lex_before(&self, other: &Self, or_equal: bool, budget: &Budget) -> Result<Self> {
        self.space.require(self.space.range == other.space.range, "lex_lt", &other.space)?;
        let (a, c, n) = (self.space.n_in(), other.space.n_in(), self.space.n_out());
        let params = self.space.params.merged(&other.space.params);
        let own_position = self.positions(&params, &[0..a, a + c..a + c + n]);
        let their_position = other.positions(&params, &[a..a + c, a + c + n..a + c + 2 * n]);
        let mut result = Self::empty(Space {
            params,
            domain: self.space.domain.clone(),
            range: other.space.domain.clone(),
        });
        let n_vars = result.space.n_vars();
        for own in self.iter() {
            for theirs in other.iter() {
                let both = Conjunction::assemble(
                    n_vars,
                    2 * n,
                    &[(own, &own_position), (theirs, &their_position)],
                );
                let first = both.first_existential();
                both.for_each_order([first, first + n], n, or_equal, budget, |_, piece| {
                    result.push_projected(piece, budget)
                })?;
            }
        }
        Ok(result)
    }

    /// `{ tuple -> tuple }` in strict lexicographic order.
    pub fn lex_less(params: Params, tuple: Tuple) -> Self {
        let (n_params, n) = (params.len(), tuple.len());
        let level = |k: usize| {
            let mut piece = Conjunction::universe(n_params + 2 * n);
            let (input, output) = (Aff::dim, |i| Aff::dim(n + i));
            (0..k)
                .for_each(|i| piece.add_constraint(&Constraint::eq(input(i), output(i)), n_params));
            piece.add_constraint(&Constraint::lt(input(k), output(k)), n_params);
            piece
        };
        Self::new(Space::map(params, tuple.clone(), tuple), (0..n).map(level))
    }

    /// `{ [all dimensions] -> range }`, where `range` repeats the dimensions from `first` on.
    fn with_copy(&self, domain: Tuple, range: Tuple, first: usize) -> Self {
        let (n_vars, n, from) =
            (self.space.n_vars(), range.len(), 1 + self.space.n_params() + first);
        let extended = |piece: &Conjunction| {
            let mut piece = piece.clone();
            piece.insert_vars(n_vars, n);
            for i in 0..n {
                let mut equality = row::unit(2 + n_vars + i, 1 + n_vars + i);
                equality[from + i] = Int::MINUS_ONE;
                piece.push_equality(&equality);
            }
            piece
        };
        Self::new(Space::map(self.space.params.clone(), domain, range), self.iter().map(extended))
    }

    pub fn identity(&self) -> Self {
        self.with_copy(self.space.range_tuple().clone(), self.space.range_tuple().clone(), 0)
    }

    pub fn domain_map(&self) -> Self {
        self.with_copy(self.wrapped_tuple(), self.space.domain_tuple().clone(), 0)
    }

    pub fn range_map(&self) -> Self {
        self.with_copy(self.wrapped_tuple(), self.space.range_tuple().clone(), self.space.n_in())
    }

    /// Replaces the dimensions in `old` by `n_new` others, of which `values` gives the old ones.
    pub fn preimage(&self, space: Space, old: Range<usize>, values: &[Aff]) -> Result<Self> {
        if values.len() != old.len() {
            return Err(Error::SpaceMismatch(format!(
                "preimage: {} expressions for {} dimensions",
                values.len(),
                old.len()
            )));
        }
        let (n_params, n_dims) = (space.n_params(), space.n_dims());
        let n_new = n_dims + old.len() - self.space.n_dims();
        // The graph of the function, with the old dimensions last.
        let mut graph = Conjunction::universe(n_params + n_new + old.len());
        for (i, value) in values.iter().enumerate() {
            value.check_positions(n_params, n_new)?;
            graph.add_constraint(&Constraint::Zero(value - Aff::dim(n_new + i)), n_params);
        }
        let (new, hidden) = (old.start..old.start + n_new, n_dims..n_dims + old.len());
        let own_position =
            self.positions(&space.params, &[0..old.start, hidden.clone(), new.end..n_dims]);
        let graph_position: Positions =
            (0..n_params).chain(new.chain(hidden).map(|dim| n_params + dim)).collect();
        let joined = |piece| {
            Conjunction::assemble(
                n_params + n_dims,
                old.len(),
                &[(&graph, &graph_position), (piece, &own_position)],
            )
        };
        Ok(Self::new(space, self.iter().map(joined)))
    }
}
