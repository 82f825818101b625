//! Checks what a tree's plans promise, and the facts that they state. See [`Plan`] for the meaning
//! of each.
//!
//! The tree's own order has been proved by now. A plan departs from that order only among the
//! instances of one run of its loop, so each check looks for two touches of one element in one run,
//! not both reads, that the plan would let change places.

use super::pairs::between;
use super::program::{Program, Reference};
use super::refuse;
use super::search::{Search, among_pairs};
use super::witness::{ConflictKind, Witness};
use crate::ir::{Partial, Plan};
use crate::presburger::{Aff, Constraint, Map, Result};
use crate::scop::MemoryId;
use crate::tree::{Member, Subscripts, Tree};

/// The loops of a tree that have plans or facts, and its private arrays, by their rows in its flat
/// schedule.
pub(super) struct Outline<'a> {
    /// Each before those inside it.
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

    /// What the plan does with the terms of the update that `r` belongs to.
    fn partial(&self, program: &Program, r: &Reference) -> Option<&Partial<Subscripts>> {
        let listed =
            self.member.reductions.iter().find(|own| own.statement as usize == r.statement);
        listed.filter(|_| program.reduces(r)).map(|listed| &listed.partial)
    }

    fn delays(&self, program: &Program, r: &Reference) -> bool {
        self.partial(program, r).is_some_and(|partial| *partial != Partial::Joined)
    }

    fn kind(&self) -> ConflictKind {
        let name = self.member.name.clone();
        match self.member.plan {
            Plan::Threads(_) => ConflictKind::Threads(name),
            Plan::Product { .. } => ConflictKind::Product(name),
            _ => ConflictKind::Lockstep(name),
        }
    }
}

impl<'a> Outline<'a> {
    pub fn of(tree: &'a Tree, statements: usize) -> Outline<'a> {
        let mut outline = Outline { loops: Vec::new(), bodies: Vec::new(), private: Vec::new() };
        outline.visit(tree, 0, &(0..statements).collect::<Vec<_>>(), false);
        outline
    }

    fn visit(&mut self, tree: &'a Tree, row: usize, statements: &[usize], mut in_lockstep: bool) {
        match tree {
            Tree::Leaf => {}
            Tree::Band(band, child) => {
                for (k, member) in band.members.iter().enumerate() {
                    in_lockstep |= member.plan.is_lockstep();
                    if in_lockstep && member.coincident
                        || !matches!(member.plan, Plan::InOrder | Plan::Unroll(_))
                    {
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
                self.visit(child, row + band.members.len(), statements, in_lockstep);
            }
            Tree::Sequence(children) => {
                for (filter, child) in children {
                    self.visit(child, row + 1, filter, in_lockstep);
                }
            }
            Tree::Mark(array, child) => {
                let array = MemoryId(*array as u32);
                self.private.extend(statements.iter().map(|&s| (array, s, row)));
                self.visit(child, row, statements, in_lockstep);
            }
        }
    }

    pub fn check(&self, program: &Program) -> Result<Option<Witness>> {
        for array in program.arrays() {
            let references = program.distinct(array);
            for &a in &references {
                for &b in references.iter().filter(|b| a.writes || b.writes) {
                    refuse!(self.check_pair(program, a, b)?);
                }
                for planned in self.loops.iter().filter(|planned| planned.delays(program, a)) {
                    refuse!(check_copies(program, planned, a)?);
                }
            }
        }
        Ok(None)
    }

    /// Checks the touches by `a` that come before touches by `b`, in each loop around both.
    fn check_pair(
        &self,
        program: &Program,
        a: &Reference,
        b: &Reference,
    ) -> Result<Option<Witness>> {
        let around = Vec::from_iter(self.loops.iter().filter(|planned| planned.holds(a, b)));
        if around.is_empty() {
            return Ok(None);
        }
        let pair = Pair { program, a, b, apart: program.apart(a, b), around: &around };
        let mut kind = ConflictKind::SameTime;
        let found = among_pairs((a, b), program.budget, |whole| {
            let is_late = |planned: &&&PlannedLoop| {
                a.writes && planned.delays(program, a) && !program.commute(a, b)
            };
            for planned in around.iter().filter(is_late) {
                kind = ConflictKind::Delayed(planned.member.name.clone());
                refuse!(pair.later(whole.clone(), planned.row)?);
            }
            let (mut run, mut row) = (whole, 0);
            for planned in &around {
                if !run.tie_all(&pair.apart[row..planned.row])? {
                    break;
                }
                (kind, row) = (planned.kind(), planned.row);
                refuse!(self.check_run(&pair, planned, &mut run)?);
            }
            Ok(None)
        })?;
        found.map_or(Ok(None), |pairs| program.conflict(kind, (a, b), &pairs))
    }

    /// The pairs in one `run` of a loop that its plan or its facts get wrong.
    fn check_run(
        &self,
        pair: &Pair,
        planned: &PlannedLoop,
        run: &mut Search,
    ) -> Result<Option<Map>> {
        let (&Pair { program, a, b, .. }, row) = (pair, planned.row);
        let (member, distance) = (planned.member, &pair.apart[row]);
        let commute = program.commute(a, b);
        let are_listed = commute && [a, b].iter().all(|r| planned.partial(program, r).is_some());
        match member.plan {
            Plan::Product { .. } => return pair.blocked(run.clone(), row),
            Plan::Threads(_) if commute && [a, b].iter().all(|r| planned.delays(program, r)) => {
                return Ok(None);
            }
            Plan::Threads(_) | Plan::InOrder | Plan::Unroll(_) => return run.find_ahead(distance),
            _ if member.coincident => return run.find_ahead(distance),
            // Lowering keeps the order of these by itself.
            Plan::Vector
                if member.passed.contains(&a.array.index())
                    && program.scop.array(a.array).is_variable()
                    && self
                        .bodies
                        .iter()
                        .any(|body| body.0 == row + 1 && body.1 == planned.statements) =>
            {
                return Ok(None);
            }
            // Each copy of a jammed update reads and writes before the next does.
            Plan::Jam(_) if commute => return Ok(None),
            _ => {}
        }
        let Some(mut carried) = run.ahead(distance)? else {
            return Ok(None);
        };
        if let Some(reach) = member.reach.filter(|_| member.plan == Plan::Vector)
            && !carried.assume(Constraint::lt(distance.clone(), Aff::constant(i64::from(reach))))?
        {
            return Ok(None);
        }
        // A diagonal keeps the order of all pairs that a jam keeps: none goes back along the columns.
        let lanes = match member.plan {
            Plan::Diagonal(_) => row..row + 2,
            _ => row..row + 1,
        };
        if are_listed && stays(program, a, &lanes)? && stays(program, b, &lanes)? {
            return Ok(None);
        }
        self.reordered_in_lockstep(pair, planned, carried)
    }

    /// Some `open` pairs, which the loop carries, whose second touch may come first once its
    /// iterations are lined up by the rows inside it.
    fn reordered_in_lockstep(
        &self,
        pair: &Pair,
        planned: &PlannedLoop,
        mut open: Search,
    ) -> Result<Option<Map>> {
        let (a, b, is_vector) = (pair.a, pair.b, planned.member.plan == Plan::Vector);
        let holds_both = |own: &[usize]| own.contains(&a.statement) && own.contains(&b.statement);
        let body = self.bodies.iter().find(|body| !is_vector && holds_both(&body.1));
        // The rows past the schedule only break ties; they are no loops.
        let end = body.map_or(pair.program.schedule_length, |body| body.0);
        let mut jammed = Vec::new();
        for (row, distance) in pair.apart.iter().enumerate().take(end).skip(planned.row + 1) {
            refuse!(open.find_ahead(&-distance)?);
            let inner =
                pair.around.iter().find(|inner| inner.row == row).map(|inner| &inner.member.plan);
            jammed.extend(
                matches!(inner, Some(Plan::Jam(_) | Plan::Diagonal(_))).then_some(distance),
            );
            // An inner loop in lockstep does not order its own iterations either.
            if !inner.is_some_and(Plan::is_lockstep) && !open.tie(distance)? {
                return Ok(None);
            }
        }
        // What is left is one statement. Its jammed copies run in order; its lanes read, then write.
        match is_vector && a.writes && open.tie_all(jammed)? {
            true => open.find(),
            false => Ok(None),
        }
    }
}

/// Two references, and the loops around both.
struct Pair<'a> {
    program: &'a Program<'a>,
    a: &'a Reference,
    b: &'a Reference,
    apart: Vec<Aff>,
    around: &'a [&'a PlannedLoop<'a>],
}

impl Pair<'_> {
    /// Pairs whose second touch follows the first before the loop in `row` ends. A jam around that
    /// loop joins the runs of several of its own iterations.
    fn later(&self, mut open: Search, row: usize) -> Result<Option<Map>> {
        let is_jam = |own: usize| {
            self.around
                .iter()
                .any(|l| l.row == own && matches!(l.member.plan, Plan::Jam(_) | Plan::Diagonal(_)))
        };
        if !open
            .tie_all((0..row).filter(|&outer| !is_jam(outer)).map(|outer| &self.apart[outer]))?
        {
            return Ok(None);
        }
        let free = (0..self.apart.len()).filter(|&own| own >= row || is_jam(own));
        open.find_forward(free.map(|own| self.apart[own].clone()))
    }

    /// Pairs that blocking the nest from `row` on may reorder. Two touches of an element must be
    /// spelled alike in the same loops, and only loops that do not move it may separate them.
    fn blocked(&self, run: Search, row: usize) -> Result<Option<Map>> {
        let (a, b, statement) = (self.a, self.b, self.program.statement(self.a));
        let [time, other] = [a, b].map(|r| &self.program.times[r.statement]);
        let is_shared =
            |(x, y): (&Aff, &Aff)| x == y || x.as_constant().and(y.as_constant()).is_some();
        let is_update =
            a.exact && b.exact && a.element == b.element && time.iter().zip(other).all(is_shared);
        let moves = |d: usize| a.element.iter().any(|s| s.involves_dim(d));
        let is_free =
            |r: usize| (0..statement.depth()).any(|d| moves(d) && time[r].involves_dim(d));
        let rows = (row..self.apart.len()).filter(|&r| !is_update || is_free(r));
        run.find_forward(rows.map(|r| self.apart[r].clone()))
    }
}

/// Whether `r` touches the same element in instances that differ only in these `rows` of their time.
fn stays(program: &Program, r: &Reference, rows: &std::ops::Range<usize>) -> Result<bool> {
    let anywhere = Reference { element: Vec::new(), ..r.clone() };
    let mut others = program.apart(r, r);
    others.drain(rows.clone());
    let moved = among_pairs((&anywhere, &anywhere), program.budget, |mut pairs| {
        match pairs.tie_all(&others)? {
            true => pairs.find_forward(between((r, &r.element), (r, &r.element))),
            false => Ok(None),
        }
    })?;
    Ok(moved.is_none())
}

/// Checks that an update stays within the copies that threads have of its array.
fn check_copies(
    program: &Program,
    planned: &PlannedLoop,
    r: &Reference,
) -> Result<Option<Witness>> {
    for other in program.touching(r.array).filter(|other| other.writes && r.writes) {
        if let Some(Partial::Copied(Subscripts { lowers, uppers })) =
            planned.partial(program, other)
        {
            let subscript = r.element.last().expect("a copied array has one subscript");
            let below = lowers.iter().map(|least| Constraint::lt(subscript.clone(), least.clone()));
            let above = uppers.iter().map(|most| Constraint::lt(most.clone(), subscript.clone()));
            for outside in below.chain(above) {
                refuse!(program.out_of_bounds(r, &r.touches.constrain(&[outside])?)?);
            }
        }
    }
    Ok(None)
}
