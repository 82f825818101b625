//! The walk from the outermost loops inwards, and what it remembers about each statement.
//!
//! At each level the statements fall into the strongly connected components of the dependences that
//! are still open. A component may be a product, be blocked so that a product emerges, be split or
//! be tiled. The others are fused where that saves memory traffic and get one more loop each.
//!
//! Each step guesses by rules of thumb, and proposes what it could have done instead (`departs`).
//! `search` has those plans made too, and the price decides.

use std::cell::RefCell;

use super::Settings;
use super::estimate::{Sizes, Trips};
use super::part::Part;
use super::search::Choice;
use crate::deps::graph::components;
use crate::deps::memory::{Dependence, dependences};
use crate::ir::{Plan, Remark, RemarkKind, Span};
use crate::presburger::{Aff, Budget, Error, Result, Set};
use crate::scheduler::{Freedom, Linear, Row};
use crate::scop::{LoopId, MemoryId, Scop, SourceLoop, Statement, StmtId};
use crate::tree::{Member, Tree};

/// The deepest nest that is planned, tile loops included.
const MOST_LOOPS: usize = 48;

pub(super) struct Planner<'a> {
    pub scop: &'a mut Scop,
    pub settings: &'a Settings,
    pub sizes: Sizes,
    pub budget: &'a Budget,
    /// Arrays that were given a subscript for each loop around them, and should lose it again.
    pub expanded: Vec<MemoryId>,
    pub may_add_arrays: bool,
    pub remarks: Vec<Remark>,
    /// Where this plan departs from the first guess, and where else it could.
    pub choices: &'a [Choice],
    pub proposals: RefCell<Vec<Choice>>,
    /// The instances of each statement of the source, as a share of the busiest one's.
    shares: Vec<f64>,
    progress: Vec<Progress>,
    tied: Vec<MemoryId>,
    /// The expanded arrays whose loops stay whole, such as the small ones of a constant size.
    blocks: Vec<MemoryId>,
    /// The source loops that occur in no subscript of the source.
    pub repeating: Vec<LoopId>,
}

/// Temporaries that were given a subscript for each loop around them.
#[derive(Default)]
pub(super) struct Expanded {
    pub arrays: Vec<MemoryId>,
    /// No loop is distributed between the uses of one, so that each can shrink back.
    pub keeps_loops: bool,
}

/// How far one statement has come.
#[derive(Clone)]
pub(super) struct Progress {
    /// The values of the members around it, outermost first.
    pub outer: Vec<Aff>,
    pub freedom: Freedom,
    /// Within the tiles around it.
    pub trips: Trips,
    /// For each tile loop around it, outermost first: the dimension that it cuts, and into how many.
    pub tiles: Vec<(usize, f64)>,
    /// The statement that it was split from, or itself.
    pub parent: StmtId,
    /// It has given way to its pieces.
    is_split: bool,
}

/// What the loops around a level have already done.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub is_threaded: bool,
    pub is_tiled: bool,
    pub in_strip: bool,
    /// Inside a loop that is jammed or vectorised.
    pub in_lockstep: bool,
    pub in_vector: bool,
    /// How many times the statements were blocked to bring out a product.
    pub blockings: u8,
    /// How many times they were split at a hyperplane.
    pub splits: u8,
}

/// A loop on its way into the tree.
pub(super) struct Loop {
    pub values: Vec<(StmtId, Aff)>,
    pub plan: Plan,
    pub coincident: bool,
    pub name: String,
    pub span: Span,
}

impl<'a> Planner<'a> {
    pub fn new(
        scop: &'a mut Scop,
        settings: &'a Settings,
        expanded: Option<Expanded>,
        budget: &'a Budget,
    ) -> Result<Planner<'a>> {
        let sizes = Sizes::new(scop, &settings.estimates);
        let mut progress = Vec::new();
        for (k, statement) in scop.statements.iter().enumerate() {
            progress.push(Progress {
                outer: Vec::new(),
                freedom: Freedom::new(statement.depth()),
                trips: sizes.trips(statement, budget)?,
                tiles: Vec::new(),
                parent: StmtId(k as u32),
                is_split: false,
            });
        }
        let instances =
            Vec::from_iter(progress.iter().map(|own| own.trips.counts.iter().product::<f64>()));
        let most = instances.iter().copied().fold(1.0, f64::max);
        let may_add_arrays = expanded.is_some();
        let Expanded { arrays: expanded, keeps_loops } = expanded.unwrap_or_default();
        let tied =
            expanded.iter().copied().filter(|&array| is_innermost_scalar(scop, array)).collect();
        let blocks = expanded
            .iter()
            .copied()
            .filter(|&array| keeps_loops || was_small(scop, array))
            .collect();
        let repeating = repeating_loops(scop);
        Ok(Planner {
            blocks,
            repeating,
            tied,
            scop,
            settings,
            sizes,
            budget,
            expanded,
            may_add_arrays,
            remarks: Vec::new(),
            choices: &[],
            proposals: RefCell::default(),
            shares: instances.iter().map(|own| own / most).collect(),
            progress,
        })
    }

    pub fn progress(&self, statement: StmtId) -> &Progress {
        &self.progress[statement.index()]
    }

    pub fn progress_mut(&mut self, statement: StmtId) -> &mut Progress {
        &mut self.progress[statement.index()]
    }

    /// Whether the plan is to make `choice` for `statements`. Asking proposes it for another plan,
    /// if they do enough of the work to matter.
    pub fn departs(&self, choice: Choice, statements: &[StmtId]) -> bool {
        let matters = |id: &StmtId| self.shares.get(id.index()).is_some_and(|&share| share >= 0.05);
        let mut proposals = self.proposals.borrow_mut();
        if statements.iter().any(matters) && !proposals.contains(&choice) {
            proposals.push(choice);
        }
        self.choices.contains(&choice)
    }

    /// The source loop that a row scans in its deepest statement.
    pub fn source_of(&self, row: &Row) -> Option<LoopId> {
        let loops = row.iter().filter_map(|(id, function)| {
            let loops = &self.scop.statement(id).loops;
            Some((loops.len(), *loops.get(function.dims().last()?)?))
        });
        loops.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, id)| id)
    }

    /// The dependences among `statements` that the loops around them leave open.
    pub fn open_dependences(&self, statements: &[StmtId]) -> Result<Vec<Dependence>> {
        dependences(self.scop, statements, |id| &self.progress(id).outer, self.budget)
    }

    /// Whether a dependence passes a temporary within one iteration of an innermost loop. Its ends
    /// stay together, so that the temporary can stay in a register.
    pub fn is_tied(&self, dependence: &Dependence) -> bool {
        self.tied.contains(&dependence.array)
    }

    /// Whether a dependence passes a temporary inside a loop, still open, that should stay whole.
    /// If the loop moves through no array, distributing it would need storage that grows with its
    /// count; and a small array that each iteration fills is best left in the nearest cache.
    pub fn binds_loop(&self, dependence: &Dependence) -> bool {
        if !self.expanded.contains(&dependence.array) {
            return false;
        }
        let (source, sink) =
            (self.scop.statement(dependence.source), self.scop.statement(dependence.sink));
        let open = self.open_dims(dependence.source);
        open.first().is_some_and(|&dim| {
            let id = source.loops.get(dim);
            id == sink.loops.get(dim)
                && (self.blocks.contains(&dependence.array)
                    || id.is_some_and(|id| self.repeating.contains(id)))
        })
    }

    pub fn rank(&self, statements: &[StmtId]) -> usize {
        statements.iter().map(|&id| self.progress(id).freedom.rank()).max().unwrap_or(0)
    }

    /// The loops of one level, and all those inside them.
    pub fn plan(
        &mut self,
        statements: &[StmtId],
        dependences: &[Dependence],
        context: Context,
    ) -> Result<Tree> {
        // The loops around have cut a copy of each dependence, which stays while this level does.
        let copies: u64 = dependences.iter().map(|d| 2 * d.cone.size()).sum();
        self.budget.spend(statements.len() as u64 + copies)?;
        if statements.iter().any(|&id| self.progress(id).outer.len() > MOST_LOOPS) {
            return Err(Error::BudgetExhausted);
        }
        let is_done = self.rank(statements) == 0;
        if is_done && dependences.is_empty() {
            return Ok(Tree::Leaf);
        }
        let ordering = || dependences.iter().filter(|dependence| dependence.is_ordering());
        let ties =
            dependences.iter().filter(|d| !is_done && (self.is_tied(d) || self.binds_loop(d)));
        let arcs = ordering().map(|d| (d.source, d.sink)).chain(ties.map(|d| (d.sink, d.source)));
        let mut parts = Vec::new();
        for component in components(statements, arcs) {
            self.budget.spend((dependences.len() * (1 + component.len() / 8)) as u64)?;
            let inside = among(dependences, &component);
            parts.push(Part::new(self, component, inside, context)?);
        }
        let clusters = self.fuse(parts, dependences, context);
        self.report_distribution(&clusters);
        let mut children = Vec::new();
        for cluster in clusters {
            let members = cluster.statements.clone();
            let inside = among(dependences, &members);
            let child = self.plan_cluster(cluster, &inside, context)?;
            children.push((self.family(&members).map(StmtId::index).collect(), child));
        }
        Ok(Tree::sequence(children))
    }

    /// For a component with no band: the first loop of the source that carries one of its
    /// dependences. The source's order keeps them all, so this always makes progress.
    pub fn plan_as_written(
        &mut self,
        statements: &[StmtId],
        dependences: &[Dependence],
        context: Context,
    ) -> Result<Tree> {
        let ordering = dependences.iter().filter(|dependence| dependence.is_ordering());
        let Some(level) = ordering.map(|dependence| dependence.level).min() else {
            return Ok(Tree::Leaf);
        };
        let open: Vec<_> = dependences.iter().filter(|d| d.level != level).cloned().collect();
        let source_loop = self.source_loop(statements, level);
        self.inside(statements, vec![source_loop], false, |planner| {
            planner.plan(statements, &open, context)
        })
    }

    /// Position `level` of the statements' own schedules, as a loop that they enter.
    pub fn source_loop(&mut self, statements: &[StmtId], level: usize) -> Loop {
        let mut values = Vec::new();
        let (mut name, mut span) = (String::new(), self.scop.span);
        for &id in statements {
            let statement = self.scop.statement(id);
            let value = statement.schedule[level].clone();
            let dim = (0..statement.depth()).rev().find(|&dim| value.involves_dim(dim));
            if let Some(source) = dim.and_then(|dim| self.loop_of(id, dim)) {
                let suffix = if value.is_affine() { "" } else { "_tile" };
                (name, span) = (format!("{}{suffix}", source.name), source.span);
            }
            if let Some(function) = Linear::from_aff(&value, statement.depth()) {
                self.progress_mut(id).freedom.fix(&function);
            }
            values.push((id, value));
        }
        Loop { values, plan: Plan::InOrder, coincident: false, name, span }
    }

    pub fn loop_of(&self, statement: StmtId, dim: usize) -> Option<&SourceLoop> {
        self.scop.loops.get(self.scop.statement(statement).loops.get(dim)?.index())
    }

    /// The name and place of the source loop that a row stands for in its busiest statement.
    pub fn describe(&self, row: &Row) -> (String, Span) {
        match self.source_of(row).and_then(|id| self.scop.loops.get(id.index())) {
            Some(source) => (source.name.clone(), source.span),
            None => (String::new(), self.scop.span),
        }
    }

    /// The loop over the values of `row`, which the statements then no longer need.
    pub fn point_loop(&mut self, row: &Row, plan: Plan, coincident: bool) -> Loop {
        let (name, span) = self.describe(row);
        for (id, function) in row.iter() {
            self.progress_mut(id).freedom.fix(function);
        }
        let values = row.iter().map(|(id, function)| (id, function.to_aff())).collect();
        Loop { values, plan, coincident, name, span }
    }

    /// The loop over runs of `size` values of `row`.
    pub fn tile_loop(&mut self, row: &Row, size: i64) -> Result<Loop> {
        let (name, span) = self.describe(row);
        let mut values = Vec::new();
        for (id, function) in row.iter() {
            values.push((id, function.to_aff().floor_div(size)?));
            if let Some(dim) = function.dims().last() {
                let count = &mut self.progress_mut(id).trips.counts[dim];
                let tiles = (*count / size as f64).max(1.0);
                *count = count.min(size as f64);
                self.progress_mut(id).tiles.push((dim, tiles));
            }
        }
        let name = format!("{name}_tile");
        Ok(Loop { values, plan: Plan::InOrder, coincident: false, name, span })
    }

    /// A band of `loops` around what `body` plans. The body may split the statements.
    pub fn inside(
        &mut self,
        statements: &[StmtId],
        loops: Vec<Loop>,
        permutable: bool,
        body: impl FnOnce(&mut Self) -> Result<Tree>,
    ) -> Result<Tree> {
        let depth = statements.first().map_or(0, |&id| self.progress(id).outer.len());
        for (id, value) in loops.iter().flat_map(|next| &next.values) {
            self.progress_mut(*id).outer.push(value.clone());
        }
        let known = self.progress.len();
        let child = body(self)?;
        let family: Vec<_> = match known == self.progress.len() {
            true => statements.to_vec(),
            false => self.family(statements).collect(),
        };
        let member = |(k, next): (usize, Loop)| {
            let value = |id: &StmtId| (id.index(), self.progress(*id).outer[depth + k].clone());
            let Loop { plan, coincident, name, span, .. } = next;
            Member { plan, coincident, name, span, ..Member::new(family.iter().map(value)) }
        };
        Ok(Tree::band(loops.into_iter().enumerate().map(member).collect(), permutable, child))
    }

    /// `statements` and the pieces that have been split from them while they were planned.
    fn family(&self, statements: &[StmtId]) -> impl Iterator<Item = StmtId> {
        let is_descendant = move |mut id: StmtId| loop {
            if statements.contains(&id) {
                return true;
            }
            if self.progress(id).parent == id {
                return false;
            }
            id = self.progress(id).parent;
        };
        (0..self.progress.len() as u32).map(StmtId).filter(move |&id| is_descendant(id))
    }

    /// Replaces a statement by one new statement for each of `domains`, which partition its own.
    /// The statement itself is dropped once planning ends.
    pub fn split(&mut self, statement: StmtId, domains: Vec<Set>) -> Vec<StmtId> {
        if domains.len() == 1 {
            return vec![statement];
        }
        let whole = self.scop.statement(statement).clone();
        let piece =
            |domain| self.add_piece(statement, statement, Statement { domain, ..whole.clone() });
        let pieces = domains.into_iter().map(piece).collect();
        self.progress_mut(statement).is_split = true;
        pieces
    }

    /// Adds a statement that takes the place of `parent`, and has come as far as `like`.
    pub fn add_piece(&mut self, parent: StmtId, like: StmtId, piece: Statement) -> StmtId {
        self.progress.push(Progress { parent, ..self.progress(like).clone() });
        self.scop.add_statement(piece)
    }

    /// Forgets the pieces that were made since there were `count` statements.
    pub fn undo_splits(&mut self, count: usize) {
        self.progress.truncate(count);
        self.scop.statements.truncate(count);
    }

    pub fn was_split(&self, statement: StmtId) -> bool {
        self.progress(statement).is_split
    }

    pub fn remark(&mut self, kind: RemarkKind, span: Span, message: String) {
        self.report(Remark::new(kind, span, message));
    }

    pub fn report(&mut self, remark: Remark) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }
}

/// The dependences with both ends among `statements`.
pub(super) fn among(dependences: &[Dependence], statements: &[StmtId]) -> Vec<Dependence> {
    let is_inside =
        |d: &&Dependence| statements.contains(&d.source) && statements.contains(&d.sink);
    dependences.iter().filter(is_inside).cloned().collect()
}

/// Whether an expanded array was a scalar, or saves one element, that no inner loop uses.
fn is_innermost_scalar(scop: &Scop, array: MemoryId) -> bool {
    let touches = || {
        scop.statements.iter().flat_map(|own| {
            own.accesses
                .iter()
                .filter(|access| access.array == array)
                .map(move |access| (own, access))
        })
    };
    let is_saved =
        touches().any(|(statement, access)| access.is_write() && statement.origin.is_none());
    touches().all(|(statement, access)| {
        (is_saved || access.original.1.as_ref().is_some_and(Vec::is_empty))
            && statement.depth() == scop.array(array).extents.len()
    })
}

fn was_small(scop: &Scop, array: MemoryId) -> bool {
    let mut accesses = scop.statements.iter().flat_map(|statement| &statement.accesses);
    let original = accesses.find(|access| access.array == array).map(|a| scop.array(a.original.0));
    original.is_some_and(|original| !original.extents.is_empty() && original.is_small())
}

fn repeating_loops(scop: &Scop) -> Vec<LoopId> {
    let mut loops: Vec<LoopId> = (0..scop.loops.len() as u32).map(LoopId).collect();
    for statement in scop.statements.iter().filter(|statement| statement.origin.is_some()) {
        let subscripts = || {
            statement.accesses.iter().flat_map(|access| {
                let columns = access.likely.iter().map(|[_, column]| column);
                access.original.1.iter().flatten().chain(columns)
            })
        };
        for (dim, id) in statement.loops.iter().enumerate() {
            if subscripts().any(|subscript| subscript.involves_dim(dim)) {
                loops.retain(|other| other != id);
            }
        }
    }
    loops
}
