//! The walk down the tree.

use std::collections::BTreeMap;

use super::ast::{self, Loop, Node};
use super::bounds::{Hull, Stride, loosest};
use super::condition::{Condition, Side, conditions, dims_used};
use super::context::{Context, Purpose};
use super::piece::Piece;
use super::project::{Shape, project};
use crate::presburger::{Aff, Budget, Constraint, Error, Int, Result, Set};
use crate::tree::{Layout, Member, Tree};

/// The most members, sequences and dimensions on the way to one statement's instances.
pub(crate) const MAX_PATH: usize = 160;

/// A union with at most this many disjuncts is made disjoint, which gives plainer loops. Larger
/// ones could grow exponentially, so their pieces may overlap.
const FEW_DISJUNCTS: usize = 4;

/// One stop on the way from the root to a statement's instances.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Member(&'a Member),
    /// The position among the children of a sequence, or among the statements of a leaf.
    Branch(usize),
    Mark(usize),
    /// One of the statement's own dimensions.
    Dimension,
}

/// The steps of each statement. Pieces that are together have taken the same ones.
pub(super) fn paths<'a>(tree: &'a Tree, domains: &[&Set]) -> Result<Vec<Vec<Step<'a>>>> {
    let mut paths = vec![Vec::new(); domains.len()];
    let mut open = vec![(tree, (0..domains.len()).collect::<Vec<_>>())];
    while let Some((node, statements)) = open.pop() {
        for &statement in &statements {
            let path = &mut paths[statement];
            match node {
                Tree::Leaf => {
                    path.push(Step::Branch(statement));
                    path.extend((0..domains[statement].n_dims()).map(|_| Step::Dimension));
                }
                Tree::Band(band, _) => path.extend(band.members.iter().map(Step::Member)),
                Tree::Mark(mark, _) => path.push(Step::Mark(*mark)),
                Tree::Sequence(_) => {}
            }
            if path.len() > MAX_PATH {
                let cause = format!("a statement lies more than {MAX_PATH} levels deep");
                return Err(Error::InvalidArgument(cause));
            }
        }
        match node {
            Tree::Leaf => {}
            Tree::Band(_, child) | Tree::Mark(_, child) => open.push((child, statements)),
            Tree::Sequence(children) => {
                let mut entering: Vec<usize> = Vec::new();
                for (position, (filter, child)) in children.iter().enumerate() {
                    let arrived = filter.iter().filter(|s| statements.binary_search(s).is_ok());
                    let mut own: Vec<usize> = arrived.copied().collect();
                    own.sort_unstable();
                    own.iter().for_each(|&s| paths[s].push(Step::Branch(position)));
                    entering.extend(&own);
                    open.push((child, own));
                }
                entering.sort_unstable();
                if entering != statements {
                    let cause = "a sequence must give each statement exactly one place";
                    return Err(Error::InvalidArgument(cause.into()));
                }
            }
        }
    }
    Ok(paths)
}

/// Code that runs each point of `domains` once, for all parameters in `assumed`.
pub(super) fn generate(
    (paths, domains): (&[Vec<Step>], &[&Set]),
    assumed: &Set,
    purpose: Purpose,
    budget: &Budget,
) -> Result<Vec<Node>> {
    let mut context = Context::new(purpose, budget)?;
    let cases = assumed.constraints(budget)?;
    let cases: Vec<Vec<Condition>> = cases.iter().map(|case| facts(case)).collect();
    if let Some(first) = cases.first() {
        let is_shared = |fact: &&Condition| cases.iter().all(|case| case.contains(fact));
        context.assume(first.iter().filter(is_shared).cloned());
    }
    let mut shapes: Vec<Shape> = Vec::new();
    for (statement, (path, domain)) in paths.iter().zip(domains).enumerate() {
        let times = path.iter().filter_map(|step| match step {
            Step::Member(member) => Some(member.value(statement)),
            _ => None,
        });
        let times: Vec<Aff> = times.collect();
        let disjuncts = match domain.n_disjuncts() {
            2..=FEW_DISJUNCTS => domain.make_disjoint(budget)?.constraints(budget)?,
            _ => domain.constraints(budget)?,
        };
        for disjunct in &disjuncts {
            shapes.extend(project(statement, (disjunct, domain.n_dims()), &times, &context)?);
        }
    }
    let mut generator =
        Generator { paths, context, cases, depth: 0, cuts: 0, fringe: None, lockstep: Vec::new() };
    generator.walk(0, shapes.iter().map(Piece::new).collect())
}

/// The conditions of a context. Bounds that only say that a parameter fits its type are left out:
/// they never shorten code, and their size slows every test.
fn facts(constraints: &[Constraint]) -> Vec<Condition> {
    let is_useful = |fact: &Condition| fact.aff().constant_term().abs() < Int::from(1 << 30);
    conditions(constraints).filter(is_useful).collect()
}

pub(super) struct Generator<'a> {
    pub paths: &'a [Vec<Step<'a>>],
    pub context: Context<'a>,
    /// The disjuncts of what is assumed about the parameters.
    pub cases: Vec<Vec<Condition>>,
    /// The number of loops around this place, which is also the dimension of the next counter.
    pub depth: usize,
    /// How many cuts lie around this place.
    pub cuts: usize,
    /// The step whose loop here is too short for its plan.
    pub fringe: Option<usize>,
    /// The loops around this place that carry dependences and yet are to run in lockstep.
    lockstep: Vec<Lockstep>,
}

struct Lockstep {
    dim: usize,
    /// Whether inner loops still line up by the values of their members.
    is_lined_up: bool,
}

impl<'a> Generator<'a> {
    pub fn step(&self, at: usize, piece: &Piece) -> Option<Step<'a>> {
        self.paths[piece.shape.statement].get(at).copied()
    }

    pub fn member(&self, at: usize, piece: &Piece) -> Option<&'a Member> {
        match self.step(at, piece)? {
            Step::Member(member) => Some(member),
            _ => None,
        }
    }

    /// The code for pieces that have taken `at` steps.
    fn walk(&mut self, mut at: usize, mut pieces: Vec<Piece<'a>>) -> Result<Vec<Node>> {
        for piece in &mut pieces {
            self.context.budget.spend(1 + piece.rows.len() as u64)?;
            piece.rows.retain(|row| !self.context.plainly_implies(&row.condition));
        }
        pieces.retain(|piece| !piece.is_plainly_empty());
        while !pieces.is_empty() && self.pass(at, &mut pieces) {
            at += 1;
        }
        let Some(step) = pieces.first().map(|piece| self.step(at, piece)) else {
            return Ok(Vec::new());
        };
        self.under_guards(pieces, |this, pieces| match step {
            None => this.instance(pieces),
            Some(Step::Branch(_)) => this.sequence(at, pieces),
            Some(Step::Member(_) | Step::Dimension) => this.level(at, pieces),
            Some(Step::Mark(mark)) => {
                let body = this.walk(at + 1, pieces)?;
                Ok(if body.is_empty() { body } else { vec![Node::Mark(mark, body)] })
            }
        })
    }

    /// Takes the next step if it is the same for all pieces and needs no code.
    fn pass(&mut self, at: usize, pieces: &mut [Piece]) -> bool {
        match self.step(at, &pieces[0]) {
            None | Some(Step::Mark(_)) => false,
            Some(Step::Branch(first)) => {
                let agrees =
                    |p| matches!(self.step(at, p), Some(Step::Branch(own)) if own == first);
                pieces.iter().all(agrees)
            }
            Some(step) => {
                let Some(value) = pieces[0].next_value() else {
                    return false;
                };
                if pieces[1..].iter().any(|piece| piece.next_value().as_ref() != Some(&value)) {
                    return false;
                }
                if matches!(step, Step::Member(_)) {
                    self.disturb(&value);
                }
                pieces.iter_mut().for_each(|piece| piece.values.push(value.clone()));
                true
            }
        }
    }

    /// Notes that the arrangement of the code depends on `aff`.
    pub fn disturb(&mut self, aff: &Aff) {
        for outer in &mut self.lockstep {
            outer.is_lined_up &= !aff.involves_dim(outer.dim);
        }
    }

    /// The code that `inner` makes, inside the guards that all the pieces share.
    pub fn under_guards(
        &mut self,
        mut pieces: Vec<Piece<'a>>,
        inner: impl FnOnce(&mut Self, Vec<Piece<'a>>) -> Result<Vec<Node>>,
    ) -> Result<Vec<Node>> {
        let Some(first) = pieces.first() else {
            return Ok(Vec::new());
        };
        let wants_all = self.context.purpose == Purpose::Running && self.depth == 0;
        let is_wanted = |guard: &&Condition| {
            wants_all || pieces.iter().flat_map(Piece::needed).any(|own| own == *guard)
        };
        let shared: Vec<Condition> = (first.conditions())
            .filter(|condition| dims_used(condition.aff()) <= self.depth)
            .filter_map(|condition| loosest(&pieces, condition))
            .filter(is_wanted)
            .cloned()
            .collect();
        if shared.is_empty() {
            return inner(self, pieces);
        }
        for piece in &mut pieces {
            piece.rows.retain(|row| !shared.contains(&row.condition));
        }
        let mut guards = shared;
        self.context.prune(&mut guards, |_, _| true)?;
        if !guards.is_empty() && !self.context.allows(&guards)? {
            return Ok(Vec::new());
        }
        let mark = self.context.assume(guards.iter().cloned());
        let body = inner(self, pieces)?;
        self.context.forget(mark);
        Ok(ast::guarded(guards, body))
    }

    fn sequence(&mut self, at: usize, pieces: Vec<Piece<'a>>) -> Result<Vec<Node>> {
        let mut children = BTreeMap::<usize, Vec<Piece>>::new();
        for piece in pieces {
            if let Some(Step::Branch(position)) = self.step(at, &piece) {
                children.entry(position).or_default().push(piece);
            }
        }
        let mut code = Vec::new();
        for child in children.into_values() {
            ast::append(&mut code, self.walk(at + 1, child)?);
        }
        Ok(code)
    }

    /// The one instance that the pieces, all of one statement, have here if any has it.
    fn instance(&mut self, mut pieces: Vec<Piece>) -> Result<Vec<Node>> {
        let mut test = Vec::new();
        for piece in &pieces {
            let mut guards: Vec<Condition> = piece.needed().cloned().collect();
            if guards.is_empty() || self.context.allows(&guards)? {
                self.context.prune(&mut guards, |_, _| true)?;
                test.push(guards);
            }
        }
        let then = vec![Node::Instance {
            statement: pieces[0].shape.statement,
            values: pieces.swap_remove(0).values,
        }];
        Ok(match &test[..] {
            [] => Vec::new(),
            _ if ast::always_passes(&test) => then,
            _ => vec![Node::If { test, then, otherwise: Vec::new() }],
        })
    }

    fn level(&mut self, at: usize, mut pieces: Vec<Piece<'a>>) -> Result<Vec<Node>> {
        pieces.iter_mut().for_each(|piece| piece.open(self.depth));
        pieces.retain(|piece| !piece.is_plainly_empty());
        let groups = self.in_order(at, pieces)?;
        if groups.len() > 1 {
            let conditions = groups.iter().flatten().flat_map(Piece::conditions);
            conditions.for_each(|condition| self.disturb(condition.aff()));
        }
        let mut code = Vec::new();
        for group in groups {
            let more = self.under_guards(group, |this, group| this.lay_out(at, group))?;
            ast::append(&mut code, more);
        }
        Ok(code)
    }

    fn lay_out(&mut self, at: usize, mut pieces: Vec<Piece<'a>>) -> Result<Vec<Node>> {
        let member = self.member(at, &pieces[0]);
        let layout = member.map_or(Layout::Default, |member| member.layout);
        let is_hot = member.is_some_and(is_lockstep) || pieces.iter().all(Piece::is_innermost);
        let stride = self.align(at, &mut pieces);
        match layout {
            Layout::Unroll => self.unroll(at, pieces, &stride),
            Layout::Separate => self.separate(at, pieces, true),
            Layout::Default if is_hot && pieces.len() > 1 => self.separate(at, pieces, false),
            Layout::Default | Layout::Atomic => self.one_loop(at, pieces, &stride, false),
        }
    }

    pub fn align(&mut self, at: usize, pieces: &mut [Piece]) -> Stride {
        let is_fragile = |member: &Member| is_lockstep(member) && !member.coincident;
        let may_shift = !self.member(at, &pieces[0]).is_some_and(is_fragile);
        let stride = Stride::align(pieces, self.depth, may_shift);
        self.disturb(&stride.offset);
        pieces[0].values.last().into_iter().for_each(|value| self.disturb(value));
        stride
    }

    /// One loop over the hull of the pieces, or none if it would have at most one iteration, which
    /// takes a search to find out unless it is plain.
    pub fn one_loop(
        &mut self,
        at: usize,
        mut pieces: Vec<Piece<'a>>,
        stride: &Stride,
        searches: bool,
    ) -> Result<Vec<Node>> {
        let dim = self.depth;
        let mut hull = Hull::of(&pieces, dim, &self.context)?;
        if let Some(value) = hull.only_value(stride) {
            return self.iteration(at, pieces, &value);
        }
        // What is pruned still holds inside the loop, so no piece has to test it.
        let ensured = hull.common.clone();
        hull.prune(&self.context)?;
        if searches {
            for lower in hull.side(Side::Lower) {
                let first = hull.first(lower, stride);
                let second = Aff::dim(dim) - &first - Aff::constant(&stride.step);
                let second = Condition::non_negative(second);
                if !self.context.allows(hull.common.iter().chain(&second))? {
                    return self.iteration(at, pieces, &first);
                }
            }
        }
        for piece in &mut pieces {
            piece.rows.retain(|row| !ensured.iter().any(|c| c.plainly_implies(&row.condition)));
        }

        let level = (pieces[0].shape.statement, pieces[0].values.len() - 1);
        let is_fragile =
            self.member(at, &pieces[0]).is_some_and(|m| is_lockstep(m) && !m.coincident);
        if is_fragile {
            self.lockstep.push(Lockstep { dim, is_lined_up: true });
        }
        // A reach counts values of the member, which a counter of whole steps does not.
        let is_scaled =
            pieces[0].values.last().is_some_and(|own| !own.dim_coefficient(dim).is_one());
        let loses_reach =
            is_scaled && self.member(at, &pieces[0]).is_some_and(|m| m.reach.is_some());
        let mark = self.context.assume(hull.common.iter().cloned().chain(stride.condition(dim)));
        self.depth += 1;
        let body = self.within_step(at, pieces)?;
        self.depth -= 1;
        self.context.forget(mark);
        let own = self.lockstep.pop_if(|_| is_fragile);
        let counted = Loop {
            first: hull.bound(Side::Lower, stride),
            last: hull.bound(Side::Upper, stride),
            step: stride.step.clone(),
            level,
            keeps_plan: self.fringe != Some(at)
                && !loses_reach
                && own.is_none_or(|own| own.is_lined_up),
            body,
        };
        Ok(ast::counted(counted, dim))
    }

    /// The code for the one iteration in which the next counter would be `value`.
    pub fn iteration(
        &mut self,
        at: usize,
        mut pieces: Vec<Piece<'a>>,
        value: &Aff,
    ) -> Result<Vec<Node>> {
        self.disturb(value);
        pieces.iter_mut().for_each(|piece| piece.substitute(self.depth, value));
        self.within_step(at, pieces)
    }

    /// The body of one iteration, in which pieces run in the order of their places within a step.
    fn within_step(&mut self, at: usize, pieces: Vec<Piece<'a>>) -> Result<Vec<Node>> {
        let mut places = BTreeMap::<Option<Int>, Vec<Piece>>::new();
        for piece in pieces {
            let place = piece.values.last().map(|value| value.constant_term().clone());
            places.entry(place).or_default().push(piece);
        }
        let mut code = Vec::new();
        for pieces in places.into_values() {
            ast::append(&mut code, self.walk(at + 1, pieces)?);
        }
        Ok(code)
    }
}

fn is_lockstep(member: &Member) -> bool {
    member.plan.is_lockstep()
}
