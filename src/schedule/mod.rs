//! Dataflow, scheduling, schedule trees, loop generation and the legality checker, for statements
//! that are only sets and relations. This is what a compiler with an IR of its own needs.
//!
//! | from | to | with |
//! | --- | --- | --- |
//! | [`Accesses`] and a [`Schedule`] | [`Dependences`] | [`Accesses::dependences`], [`Accesses::compute_flow`] |
//! | dependences | a tree of permutable bands | [`ScheduleConstraints`] |
//! | a tree | another | [`Node`] |
//! | a tree | a verdict with its [`Witness`] | [`Accesses::check`] |
//! | a tree or a relation | [`AstNode`]s | [`AstBuild`] |
//!
//! ```
//! use polylift::presburger::{Budget, UnionMap};
//! use polylift::schedule::{Accesses, Schedule, ScheduleConstraints};
//!
//! let budget = &Budget::default();
//! let times: UnionMap = "[n] -> { S[t, i] -> [t, i] : 0 <= t < n and 0 < i < n }".parse()?;
//! let source = Schedule::from_map(&times, budget)?;
//! let reads = "{ S[t, i] -> A[i - 1]; S[t, i] -> A[i + 1] }".parse()?;
//! let accesses = Accesses::new(reads, "{ S[t, i] -> A[i] }".parse()?);
//!
//! // The source's loops cannot be tiled as they are.
//! let square = source.root().band_tile(&[32, 32])?.into_schedule();
//! assert!(accesses.check(&source, &square, budget)?.is_some());
//!
//! let dependences = accesses.dependences(&source, budget)?.all();
//! let skewed = ScheduleConstraints::on_domain(source.domain(budget)?)
//!     .validity(dependences.clone())
//!     .proximity(dependences)
//!     .compute_schedule(budget)?;
//! let tiled = skewed.root().band_tile(&[32, 32])?.into_schedule();
//! assert_eq!(accesses.check(&source, &tiled, budget)?, None);
//! # Ok::<(), polylift::presburger::Error>(())
//! ```

mod ast;
mod check;
mod constraints;
mod node;
mod part;
mod print;
pub(crate) mod read;

pub use crate::deps::flow::{Accesses, Dependences};
pub use crate::deps::legality::{ConflictKind, Fault, Instance, Location, Source, Witness};
pub use crate::scan::{AstExpr, AstNode, AstOp};
pub use crate::tree::Layout as AstLoopType;
pub use ast::AstBuild;
pub use constraints::ScheduleConstraints;
pub use node::{Node, NodeKind};
pub(crate) use print::aff_text;

use crate::presburger::{
    Aff, Budget, Error, Flow, Map, Params, Result, Set, Space, UnionMap, UnionSet,
    dataflow_with_kills,
};
use crate::scan::Part;
use crate::transform::Model;
use crate::tree::{Member, Tree};

/// A schedule tree: some statement instances, and the order in which they run.
///
/// An instance may run several times. A tree is a value: [`root`](Self::root) walks it, and each
/// change gives a new one. It parses from isl's YAML form, and displays in it.
#[derive(Clone)]
pub struct Schedule {
    /// `{ : }`, with all the parameters in the order in which each set and member has them.
    pub(crate) context: Set,
    /// The statements of `tree`.
    pub(crate) parts: Vec<Part>,
    pub(crate) tree: Tree,
    /// The texts of the marks of `tree`.
    pub(crate) marks: Vec<String>,
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::InvalidArgument(cause.into())
}

impl Schedule {
    /// The tree that is one leaf, and so does not order the instances yet.
    pub fn from_domain(domain: &UnionSet) -> Schedule {
        let sets = domain.sets().filter(|set| set.space().range().is_some());
        Schedule {
            context: Set::universe(Space::params_only(domain.parameters().clone())),
            parts: sets.map(Part::whole).collect(),
            tree: Tree::Leaf,
            marks: Vec::new(),
        }
    }

    /// One band that runs each instance at each of its times, `{ Statement[] -> Time[] }`. The
    /// relation may be piecewise and multi-valued. All its times have one length.
    pub fn from_map(times: &UnionMap, budget: &Budget) -> Result<Schedule> {
        let anything = Set::universe(Space::params_only(times.parameters().clone()));
        Schedule::from_maps(&anything, &Vec::from_iter(times.maps().cloned()), budget)
    }

    /// The same for statements in a given order. The relations have the same parameters, among
    /// which are those of `context`.
    pub(crate) fn from_maps(context: &Set, maps: &[Map], budget: &Budget) -> Result<Schedule> {
        let context =
            maps.first().map_or(context.clone(), |map| context.align_params(map.parameters()));
        let count = maps.first().map_or(0, Map::n_out);
        let (mut parts, mut members) = (Vec::new(), vec![Member::default(); count]);
        for map in maps {
            let all = Part::whole(&map.domain(budget)?.coalesce(budget)?);
            let (part, values) = all.timed((&map.clone().into(), count), &context, budget)?;
            members.iter_mut().zip(values).for_each(|(member, value)| member.values.push(value));
            parts.push(part);
        }
        Ok(Schedule {
            context,
            parts,
            tree: Tree::band(members, false, Tree::Leaf),
            marks: Vec::new(),
        })
    }

    /// The tree that runs this one and then `other`. An instance that both have runs twice.
    pub fn sequence(&self, other: &Schedule, budget: &Budget) -> Result<Schedule> {
        let mut both = self.insert_context(&other.context, budget)?;
        let (first, count) = (self.parts.len(), other.parts.len());
        let (old, new) = (other.parameters(), both.parameters().clone());
        let mut later = other.tree.clone();
        later.renumber(&Vec::from_iter(
            (0..first + count).map(|s| s.checked_sub(first).unwrap_or(count)),
        ));
        later.for_each_member(&mut |member| {
            member.values.iter_mut().for_each(|value| *value = part::with_params(value, old, &new));
        });
        shift_marks(&mut later, self.marks.len());
        both.marks.extend_from_slice(&other.marks);
        both.parts.extend(
            other.parts.iter().map(|part| part.with_points(part.points.align_params(&new))),
        );
        let halves = [(0..first, std::mem::take(&mut both.tree)), (first..first + count, later)];
        both.tree = Tree::sequence(halves.into_iter().flat_map(|(all, half)| match half {
            Tree::Sequence(children) => children,
            _ => vec![(all.collect(), half)],
        }));
        Ok(both)
    }

    /// The same tree for just those values of the parameters that are in `context`. Loops and
    /// checks take that for granted.
    pub fn insert_context(&self, context: &Set, budget: &Budget) -> Result<Schedule> {
        let mut narrowed = self.clone();
        narrowed.add_params(context.parameters());
        let context = context.params(budget)?.align_params(narrowed.parameters());
        narrowed.context = narrowed.context.intersect(&context, budget)?;
        Ok(narrowed)
    }

    /// `{ : }`: what is assumed about the parameters.
    pub fn context(&self) -> &Set {
        &self.context
    }

    /// The names of the parameters.
    pub fn parameters(&self) -> &Params {
        self.context.parameters()
    }

    /// `{ Statement[] }`: the instances that run.
    pub fn domain(&self, budget: &Budget) -> Result<UnionSet> {
        self.root().domain(budget)
    }

    /// `{ Statement[] -> Time[] }`: the tree as one relation. A time has an entry for each member
    /// and each sequence on its path, and then zeros up to the length of the longest.
    pub fn map(&self, budget: &Budget) -> Result<UnionMap> {
        let times = self.times();
        self.relation(0..self.parts.len(), |s| times[s].clone(), budget)
    }

    /// The node at the top.
    pub fn root(&self) -> Node {
        Node::root(self.clone())
    }

    /// Each part's time.
    pub(crate) fn times(&self) -> Vec<Vec<Aff>> {
        let mut times = Vec::from_iter((0..self.parts.len()).map(|s| self.tree.flat_schedule(s)));
        // A leaf's own row orders what a tree leaves tied.
        let length = times.iter().map(|time| time.len() - 1).max().unwrap_or(0);
        for time in &mut times {
            time.pop();
            time.resize(length, Aff::default());
        }
        times
    }

    /// `{ Statement[] -> [values] }` for some of the parts.
    fn relation(
        &self,
        parts: impl IntoIterator<Item = usize>,
        values: impl Fn(usize) -> Vec<Aff>,
        budget: &Budget,
    ) -> Result<UnionMap> {
        let maps = parts.into_iter().map(|s| self.parts[s].relation(&values(s), budget));
        Ok(maps.collect::<Result<UnionMap>>()?.align_params(self.parameters()))
    }

    /// The tree as a function, within its context.
    fn function(&self, budget: &Budget) -> Result<UnionMap> {
        let times = self.map(budget)?.intersect_params(&self.context, budget)?;
        for own in times.maps() {
            if !own.is_single_valued(budget)? {
                let statement = own.domain_tuple();
                return Err(invalid(format!(
                    "the original schedule runs an instance of {statement} twice"
                )));
            }
        }
        Ok(times)
    }

    /// Appends the parameters that it lacks, so that its members keep their meaning.
    fn add_params(&mut self, more: &Params) {
        let params = self.parameters().merged(more);
        if params.len() > self.parameters().len() {
            self.context = self.context.align_params(&params);
            self.parts.iter_mut().for_each(|part| part.points = part.points.align_params(&params));
        }
    }

    /// The same tree, with no further dimensions in the parts that run each instance once. Where
    /// those are piecewise functions of the instance, each piece becomes a part.
    pub(crate) fn without_determined_dims(&self, budget: &Budget) -> Result<Schedule> {
        let (mut parts, mut parents, mut dims) = (Vec::new(), Vec::new(), Vec::new());
        for (parent, part) in self.parts.iter().enumerate() {
            for (piece, own) in part.pieces(budget)? {
                parts.push(piece);
                parents.push(parent);
                dims.push(own);
            }
        }
        let mut tree = self.tree.clone();
        tree.renumber(&parents);
        tree.for_each_member(&mut |member| {
            member
                .values
                .iter_mut()
                .zip(&dims)
                .for_each(|(value, own)| *value = value.compose(own));
        });
        Ok(Schedule { parts, tree, ..self.clone() })
    }
}

fn shift_marks(tree: &mut Tree, offset: usize) {
    if let Tree::Mark(mark, _) = tree {
        *mark += offset;
    }
    tree.children_mut().into_iter().for_each(|child| shift_marks(child, offset));
}

impl Accesses {
    /// The writes whose values each read sees when the instances run in this order, which gives
    /// each one time. This is isl's `compute_flow`, with the reads as sinks.
    pub fn compute_flow(&self, schedule: &Schedule, budget: &Budget) -> Result<Flow> {
        dataflow_with_kills(&self.reads, self.sources(), &schedule.function(budget)?, budget)
    }

    /// The dependences between instances that run in this order, which gives each one time.
    /// Instances that share a time do not depend on each other.
    pub fn dependences(&self, schedule: &Schedule, budget: &Budget) -> Result<Dependences> {
        Dependences::under(self, &schedule.function(budget)?, budget)
    }
}

impl Model {
    /// The order of the source as a tree, in the context of the source.
    pub fn original_schedule(&self) -> Schedule {
        let scop = self.original();
        let times = Vec::from_iter(scop.statements.iter().map(|own| own.schedule.clone()));
        Schedule {
            context: scop.context.align_params(&scop.params),
            parts: scop.statements.iter().map(|own| Part::whole(&own.domain)).collect(),
            tree: Tree::from_flat(&times),
            marks: Vec::new(),
        }
    }
}
