//! Transitive closure, after Verdoolaege, Cohen and Beletska (2011).
//!
//! Three methods nest:
//!
//! 1. The disjuncts are ordered by which can follow which. Only those on a cycle need a closure,
//!    and the rest is composition.
//! 2. On a cycle, ends that overlap form places. Floyd and Warshall's algorithm removes one place
//!    after another, which needs only the closure of the steps from a place back to itself.
//! 3. There, the distance that a path covers is a sum of distances of steps, which is a Presburger
//!    set once each is bounded by linear constraints. That forgets where the steps may be taken, so
//!    a test says whether the result is exact. If not, two other ways are tried.

use super::conjunction::Conjunction;
use super::relation::{Relation, all};
use super::union::Union;
use super::{Aff, Budget, Constraint, DimType, Extremum, Int, Result, Space, Term, Tuple};
use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

/// The unit of work for an attempt at an exact closure.
const EFFORT: u64 = 1_000_000;

/// How often paths are doubled in search of the longest.
const MAX_DOUBLINGS: usize = 8;

impl Relation {
    pub fn transitive_closure(&self, budget: &Budget) -> Result<(Self, bool)> {
        self.space.require_one_tuple("transitive_closure")?;
        let (closure, is_exact) = Union::from_members([self.clone()]).transitive_closure(budget)?;
        let empty = Self::empty(self.space.clone());
        Ok((
            closure.members().next().map_or(empty, |only| only.in_space(self.space.clone())),
            is_exact,
        ))
    }

    /// Its pairs and those of `more`, coalesced.
    fn with(&self, more: &Self, budget: &Budget) -> Result<Self> {
        if more.pieces.is_empty() {
            return Ok(self.clone());
        }
        self.union(more)?.coalesce(budget)
    }
}

impl Union {
    pub fn transitive_closure(&self, budget: &Budget) -> Result<(Self, bool)> {
        let mut steps = Vec::new();
        for member in self.each(|own| own.coalesce(budget))?.members() {
            for piece in member.iter() {
                let pairs = Relation::from_simple(member.space.clone(), [piece.clone()]);
                steps.push(Step { ends: [pairs.domain(budget)?, pairs.range(budget)?], pairs });
            }
        }
        let mut follows = DiGraph::<(), ()>::new();
        let nodes = Vec::from_iter(steps.iter().map(|_| follows.add_node(())));
        for (&from, first) in nodes.iter().zip(&steps) {
            for (&to, second) in nodes.iter().zip(&steps) {
                if overlap(&first.ends[1], &second.ends[0], budget)? {
                    follows.add_edge(from, to, ());
                }
            }
        }
        let (mut paths, mut is_exact) = (Union::empty(self.parameters().clone()), true);
        for component in tarjan_scc(&follows).iter().rev() {
            let step = |node: &NodeIndex| &steps[node.index()];
            let own = Union::from_members(match component[..] {
                [only] if !follows.contains_edge(only, only) => vec![step(&only).pairs.clone()],
                _ => {
                    close_cycle(&Vec::from_iter(component.iter().map(step)), &mut is_exact, budget)?
                }
            });
            paths = paths
                .union(&own)
                .union(&paths.apply_range(&own, budget)?)
                .each(|own| own.coalesce(budget))?;
        }
        // The ranges of steps often have no names for their dimensions.
        let tidy = |own: &Relation| {
            let named = |tuple: &Option<Tuple>| {
                let mut inputs = self.members().map(|member| &member.space.domain);
                inputs.find(|known| *known == tuple).unwrap_or(tuple).clone()
            };
            let space = Space {
                domain: named(&own.space.domain),
                range: named(&own.space.range),
                ..own.space.clone()
            };
            own.edit(space, |piece| piece.remove_redundancies(budget))
        };
        Ok((paths.each(tidy)?, is_exact))
    }
}

/// One disjunct, with its domain and its range.
struct Step {
    pairs: Relation,
    ends: [Relation; 2],
}

fn overlap(a: &Relation, b: &Relation, budget: &Budget) -> Result<bool> {
    budget.charge(1)?;
    Ok(a.space.range == b.space.range && !a.is_disjoint(b, budget)?)
}

/// The paths between each two places.
fn close_cycle(steps: &[&Step], is_exact: &mut bool, budget: &Budget) -> Result<Vec<Relation>> {
    let ends = Vec::from_iter(steps.iter().flat_map(|step| &step.ends));
    let mut joined = UnionFind::new(ends.len());
    for (a, end) in ends.iter().enumerate() {
        for (b, earlier) in ends[..a].iter().enumerate() {
            if !joined.equiv(a, b) && overlap(end, earlier, budget)? {
                joined.union(a, b);
            }
        }
    }
    let places = Vec::from_iter((0..ends.len()).filter(|&end| joined.find(end) == end));
    let n = places.len();
    budget.charge(n.saturating_pow(3))?;
    let none = |cell: usize| {
        let tuple = |place: usize| ends[places[place]].space.range_tuple().clone();
        Relation::empty(Space::map(ends[0].space.params.clone(), tuple(cell / n), tuple(cell % n)))
    };
    let mut paths = Vec::from_iter((0..n * n).map(none));
    for (k, step) in steps.iter().enumerate() {
        let place = |end: usize| places.partition_point(|&place| place < joined.find(end));
        paths[place(2 * k) * n + place(2 * k + 1)].absorb(&step.pairs);
    }
    for via in 0..n {
        let round = close_loop(&paths[via * n + via], is_exact, budget)?;
        let others = || (0..n).filter(move |&place| place != via);
        for from in others() {
            let direct = &paths[from * n + via];
            let arriving = direct.with(&direct.apply_range(&round, budget)?, budget)?;
            for to in others() {
                let through = arriving.apply_range(&paths[via * n + to], budget)?;
                paths[from * n + to] = paths[from * n + to].with(&through, budget)?;
            }
            paths[from * n + via] = arriving;
        }
        for to in others() {
            let direct = &paths[via * n + to];
            paths[via * n + to] = direct.with(&round.apply_range(direct, budget)?, budget)?;
        }
        paths[via * n + via] = round;
    }
    Ok(paths)
}

/// The closure of steps within one place, or else a superset, which clears `is_exact`.
fn close_loop(steps: &Relation, is_exact: &mut bool, budget: &Budget) -> Result<Relation> {
    let attempts: [(u64, Attempt); 3] = [
        (4 * EFFORT, directly),
        (2 * EFFORT, one_disjunct_first),
        (EFFORT, |steps, budget| doubled(steps, MAX_DOUBLINGS, budget)),
    ];
    for (effort, attempt) in attempts {
        if let Some(closure) = budget.within(effort, |part| attempt(steps, part))?.flatten() {
            return Ok(closure);
        }
    }
    *is_exact = false;
    Ok(Estimate::of(steps, budget)?.pairs)
}

/// A way to the exact closure, which may find none.
type Attempt = fn(&Relation, &Budget) -> Result<Option<Relation>>;

fn directly(steps: &Relation, budget: &Budget) -> Result<Option<Relation>> {
    if let Some(closure) = doubled(steps, 1, budget)? {
        return Ok(Some(closure));
    }
    let estimate = Estimate::of(steps, budget)?;
    Ok(estimate.is_exact(steps, budget)?.then_some(estimate.pairs))
}

/// A path is a run of one disjunct, and then any number of: another step and such a run. In a
/// nest, the run is an inner loop, and the longer steps that it leaves are often uniform.
fn one_disjunct_first(steps: &Relation, budget: &Budget) -> Result<Option<Relation>> {
    for k in (0..steps.pieces.len()).filter(|_| steps.pieces.len() > 1) {
        let mut others = steps.clone();
        let one = Relation {
            space: steps.space.clone(),
            pieces: [others.pieces.remove(k)].into_iter().collect(),
        };
        let Some(runs) = directly(&one, budget)? else { continue };
        let longer = others.with(&others.apply_range(&runs, budget)?, budget)?;
        if let Some(rest) = directly(&longer, budget)? {
            return runs.union(&rest)?.with(&runs.apply_range(&rest, budget)?, budget).map(Some);
        }
    }
    Ok(None)
}

/// The closure, if within so many rounds doubling the length of paths gives nothing new.
fn doubled(steps: &Relation, rounds: usize, budget: &Budget) -> Result<Option<Relation>> {
    let mut paths = steps.clone();
    for left in (0..rounds).rev() {
        let longer = paths.apply_range(&paths, budget)?;
        if longer.is_subset(&paths, budget)? {
            return Ok(Some(paths));
        }
        if left > 0 {
            paths = paths.with(&longer, budget)?;
        }
    }
    Ok(None)
}

/// A superset of the paths. A step before one of them gives another, longer by one.
struct Estimate {
    /// `{ [distance, length] }`
    distances: Relation,
    /// `{ [from, clock] -> [to, clock + length] }`
    timed: Relation,
    /// `{ from -> to }`
    pairs: Relation,
}

impl Estimate {
    fn of(steps: &Relation, budget: &Budget) -> Result<Self> {
        let n = steps.space.n_in();
        let space = Space::set(steps.space.params.clone(), Tuple::anonymous(n + 1));
        let at_origin = Vec::from_iter((0..=n).map(|dim| Constraint::Zero(Aff::dim(dim))));
        let stay = Relation::universe(space.clone()).constrain(&at_origin)?;
        let mut distances = stay.clone();
        for one in steps.deltas(budget)?.coalesce(budget)?.iter() {
            let any_number = Relation::new(space.clone(), [multiples(one, &space, budget)?])
                .with(&stay, budget)?;
            distances = distances.sum(&any_number, budget)?.coalesce(budget)?;
        }
        let distances = distances.constrain(&[Constraint::NonNegative(Aff::dim(n) - 1)])?;

        let within = with_clock(&Relation::from_domain_and_range(
            &steps.domain(budget)?,
            &steps.range(budget)?,
        ))?;
        let difference = Vec::from_iter((0..=n).map(|dim| Aff::dim(n + 1 + dim) - Aff::dim(dim)));
        let anywhere = distances
            .preimage(within.wrap().space, 0..n + 1, &difference)?
            .in_space(within.space.clone());
        let timed = anywhere.intersect(&within, budget)?;
        let (from, to) = (0..n, n..2 * n);
        let runs = [from, 2 * n..2 * n + 1, to, 2 * n + 1..2 * n + 2];
        let pairs = timed.project(steps.space.clone(), &runs, 2, budget)?.coalesce(budget)?;
        Ok(Self { distances, timed, pairs })
    }

    /// Whether each pair is a step, or a step and then a pair that is shorter. Induction on the
    /// length then makes it a path. Where each distance has a greatest length, the rest of a path
    /// is shorter by that measure, and lengths need not be looked at.
    fn is_exact(&self, steps: &Relation, budget: &Budget) -> Result<bool> {
        let unfolds = |paths: &Relation, steps: &Relation| {
            paths.is_subset(&steps.union(&steps.apply_range(paths, budget)?)?, budget)
        };
        let length = self.distances.space.n_vars() - 1;
        if all(self.distances.iter(), |piece| {
            Ok(piece.unbounded_variable(length, budget)?.is_none())
        })? {
            return unfolds(&self.pairs, steps);
        }
        unfolds(&self.timed, &with_clock(steps)?)
    }
}

/// `{ [from, clock] -> [to, later] }`
fn with_clock(pairs: &Relation) -> Result<Relation> {
    let n = pairs.space.n_in();
    let longer = pairs.relabelled(&pairs.space.inserting(DimType::In, n, 1)?);
    let longer = longer.relabelled(&longer.space.inserting(DimType::Out, n, 1)?);
    longer.constrain(&[Constraint::lt(Aff::dim(n), Aff::dim(2 * n + 1))])
}

/// A superset of the `[sum, k]` of `k >= 1` points of `one`, in `space`.
///
/// Adding up `a * x + f >= 0` gives `a * sum + k * f >= 0`, which is not linear if `f` has
/// parameters. Where `f <= most`, it implies `a * sum + f + (k - 1) * most >= 0`. Locals are added
/// up like dimensions, which keeps strides.
fn multiples(one: &Conjunction, space: &Space, budget: &Budget) -> Result<Conjunction> {
    let (n_params, n) = (space.n_params(), space.n_dims() - 1);
    let lifted = one.lifted();
    let n_locals = lifted.n_vars() - one.n_vars();
    let count = Aff::dim(n + n_locals);
    let mut sums = Conjunction::universe(lifted.n_vars() + 1);
    sums.add_constraint(&Constraint::NonNegative(&count - 1), n_params);
    // What holds for all parameters gives constraints that need no bound.
    let mut general = lifted.clone();
    general.project_out(0, n_params, budget)?;
    general.remove_locals(budget)?;
    general.insert_vars(0, n_params);
    let mut solver = lifted.solver(budget)?;
    for piece in [&lifted, &general] {
        let halves = piece.equalities().flat_map(|row| [(row, 1), (row, -1)]);
        for (row, sign) in halves.chain(piece.inequalities().map(|row| (row, 1))) {
            let whole = Aff::from_row(row, n_params) * sign;
            let fixed = Vec::from_iter(row[..=n_params].iter().map(|a| a * Int::from(-sign)));
            let least = solver
                .as_mut()
                .map_or(Ok(Extremum::Empty), |solver| solver.minimum(&fixed, budget))?;
            if let Extremum::Value(least) = least {
                sums.add_constraint(
                    &Constraint::NonNegative(whole.clone().plus_multiple(&-least, &(&count - 1))),
                    n_params,
                );
            }
            if whole.terms().iter().all(|(term, _)| matches!(term, Term::Param(_))) {
                sums.add_constraint(&Constraint::NonNegative(whole), n_params);
            }
        }
    }
    sums.project_out(n_params + n, n_locals, budget)?;
    Ok(sums)
}
