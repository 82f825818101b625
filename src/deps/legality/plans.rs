//! Checks what a tree's plans promise. See [`Plan`] for the meaning of each.

use super::pairs::{ahead, distances, forward, same_element, tied};
use super::program::{Program, Reference};
use super::refuse;
use super::witness::{ConflictKind, Witness};
use crate::ir::Plan;
use crate::presburger::{Aff, Constraint, Map, Result};
use crate::scop::{Home, MemoryId};
use crate::tree::{Member, Tree};

/// The planned loops and the private arrays of a tree, by their rows in its flat schedule.
pub(super) struct Outline<'a> {
    loops: Vec<PlannedLoop<'a>>,
    /// The row at which each innermost body begins, and its statements.
    bodies: Vec<(usize, Vec<usize>)>,
    /// An array, a statement, and how many rows of its time tell the copies of the array apart.
    pub private: Vec<(MemoryId, usize, usize)>,
}

struct PlannedLoop<'a> {
    member: &'a Member,
    row: usize,
    statements: Vec<usize>,
}

impl PlannedLoop<'_> {
    fn holds(&self, a: &Reference, b: &Reference) -> bool {
        self.statements.contains(&a.statement) && self.statements.contains(&b.statement)
    }
}

impl<'a> Outline<'a> {
    pub fn of(tree: &'a Tree, statements: usize) -> Outline<'a> {
        let mut outline = Outline { loops: Vec::new(), bodies: Vec::new(), private: Vec::new() };
        outline.visit(tree, 0, &(0..statements).collect::<Vec<_>>());
        outline
    }

    fn visit(&mut self, tree: &'a Tree, row: usize, statements: &[usize]) {
        match tree {
            Tree::Leaf => {}
            Tree::Band(band, child) => {
                for (k, member) in band.members.iter().enumerate() {
                    if !matches!(member.plan, Plan::InOrder | Plan::Unroll(_)) {
                        self.loops.push(PlannedLoop {
                            member,
                            row: row + k,
                            statements: statements.to_vec(),
                        });
                    }
                }
                // A statement with only one value of the last member is not inside its loop.
                let moves = |last: &Member| {
                    statements.iter().all(|&s| last.value(s).as_constant().is_none())
                };
                if !child.has_band() && band.members.last().is_some_and(moves) {
                    self.bodies.push((row + band.members.len(), statements.to_vec()));
                }
                self.visit(child, row + band.members.len(), statements);
            }
            Tree::Sequence(children) => {
                for (filter, child) in children {
                    self.visit(child, row + 1, filter);
                }
            }
            Tree::Local(array, child) => {
                let array = MemoryId(*array as u32);
                self.private.extend(statements.iter().map(|&s| (array, s, row)));
                self.visit(child, row, statements);
            }
        }
    }

    pub fn check(&self, program: &Program) -> Result<Option<Witness>> {
        for array in program.arrays() {
            let references = program.distinct(array);
            for a in &references {
                for b in references.iter().filter(|b| a.writes || b.writes) {
                    for planned in self.loops.iter().filter(|planned| planned.holds(a, b)) {
                        refuse!(self.check_pair(program, planned, a, b)?);
                    }
                }
            }
        }
        Ok(None)
    }

    /// Checks the touches by `a` that come before touches by `b` in one run of the loop.
    fn check_pair(
        &self,
        program: &Program,
        planned: &PlannedLoop,
        a: &Reference,
        b: &Reference,
    ) -> Result<Option<Witness>> {
        let (row, name) = (planned.row, planned.member.name.clone());
        let pairs = same_element(a, b)?;
        let apart = distances(&program.times[a.statement], &program.times[b.statement], &pairs);
        let in_one_run = tied(&pairs, &apart[..row])?;
        let carried = ahead(&in_one_run, &apart[row])?;
        match &planned.member.plan {
            Plan::InOrder | Plan::Unroll(_) => Ok(None),
            Plan::Threads(threads) => {
                let op = program.statement(a).reduction.map(|reduction| reduction.op);
                let home = program.scop.array(a.array).home;
                let mut shared = threads.reductions.iter();
                let is_combined = shared.any(|r| Home::Array(r.0) == home && Some(r.1) == op);
                // Lowering finds the reductions into variables by itself.
                if (is_combined || matches!(home, Home::Var(_))) && program.commute(a, b) {
                    return Ok(None);
                }
                program.conflict(ConflictKind::Threads(name), (a, b), &carried)
            }
            Plan::Vector | Plan::Jam(_) => {
                if carried.is_empty(program.budget)? {
                    return Ok(None);
                }
                if program.commute(a, b) && stays(program, a, row)? && stays(program, b, row)? {
                    return Ok(None);
                }
                // The rows past the schedule only break ties; they are no loops.
                let loops = &apart[..program.schedule_length];
                let reordered = self.reordered_in_lockstep(planned, (a, b), carried, loops)?;
                program.conflict(ConflictKind::Lockstep(name), (a, b), &reordered)
            }
            Plan::Product { .. } => {
                let reduction = program.statement(a).reduction;
                let updates = |r: &Reference| {
                    reduction.is_some_and(|x| [x.read, x.write].contains(&r.access))
                };
                let is_update = a.statement == b.statement && updates(a) && updates(b);
                // Only loops that do not move the element may separate two of its updates.
                let time = &program.times[a.statement];
                let moves = |d: usize| a.element.iter().any(|s| s.involves_dim(d));
                let dims = 0..program.statement(a).depth();
                let is_free = |r: usize| dims.clone().any(|d| moves(d) && time[r].involves_dim(d));
                let rows = (row..apart.len()).filter(|&r| !is_update || is_free(r));
                let apart: Vec<Aff> = rows.map(|r| apart[r].clone()).collect();
                for pairs in forward(&in_one_run, &apart, program.budget)? {
                    refuse!(program.conflict(
                        ConflictKind::Product(name.clone()),
                        (a, b),
                        &pairs
                    )?);
                }
                Ok(None)
            }
        }
    }

    /// Those of the `carried` pairs whose second touch may come first, once the loop's iterations
    /// are lined up by the rows inside it.
    fn reordered_in_lockstep(
        &self,
        planned: &PlannedLoop,
        (a, b): (&Reference, &Reference),
        carried: Map,
        apart: &[Aff],
    ) -> Result<Map> {
        let mut reordered = Map::empty(carried.space().clone());
        let mut open = carried;
        let mut jammed = Vec::new();
        let holds_both = |own: &[usize]| own.contains(&a.statement) && own.contains(&b.statement);
        let body = self.bodies.iter().find(|body| holds_both(&body.1));
        let body = body.filter(|_| planned.member.plan != Plan::Vector);
        let rows = apart.iter().enumerate().take(body.map_or(usize::MAX, |body| body.0));
        for (row, distance) in rows.skip(planned.row + 1) {
            reordered = reordered.union(&ahead(&open, &-distance)?)?;
            let inner = self.loops.iter().find(|l| l.row == row && l.holds(a, b));
            let plan = inner.map(|inner| &inner.member.plan);
            // An inner loop in lockstep does not order its own iterations either.
            open = match plan {
                Some(Plan::Vector | Plan::Jam(_)) => {
                    open.constrain(&[Constraint::NonNegative(distance.clone())])?
                }
                _ => tied(&open, std::slice::from_ref(distance))?,
            };
            if let Some(Plan::Jam(_)) = plan {
                jammed.push(distance.clone());
            }
        }
        // What is left is one statement. Its jammed copies run in order; its lanes read, then write.
        if planned.member.plan == Plan::Vector && a.writes {
            reordered = reordered.union(&tied(&open, &jammed)?)?;
        }
        Ok(reordered)
    }
}

/// Whether `r` touches the same element in instances that differ only in `row` of their time.
fn stays(program: &Program, r: &Reference, row: usize) -> Result<bool> {
    let pairs = Map::from_domain_and_range(&r.touches, &r.touches);
    let time = &program.times[r.statement];
    let mut others = distances(time, time, &pairs);
    others.remove(row);
    let moved = distances(&r.element, &r.element, &pairs);
    Ok(forward(&tied(&pairs, &others)?, &moved, program.budget)?.is_empty())
}
