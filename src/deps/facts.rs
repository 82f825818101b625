//! States the facts of a finished tree's plans: which updates are reductions of each loop, and how
//! long their terms may stay in partial results.
//!
//! Whoever made the tree chose the plans; what lowering may do with reductions is decided only
//! here, from the accesses as they end up. The legality checker proves it again on its own.

use super::bounds::Values;
use super::memory::Pair;
use crate::ir::{Partial, Plan, Reduction};
use crate::presburger::{Aff, Budget, Result};
use crate::scop::{MemoryAccess, MemoryId, Scop, StmtId};
use crate::tree::{Member, Subscripts, Tree};

/// Whether threads may get copies of an array that they all update.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Copies {
    OfArrays,
    OnlyOfVariables,
}

/// Lists each planned loop's reductions. A plan may give way to a simpler or a quicker one with
/// the same promise.
pub(crate) fn state(scop: &Scop, tree: &mut Tree, copies: Copies, budget: &Budget) -> Result<()> {
    let statements: Vec<usize> = (0..scop.statements.len()).collect();
    let times = tree.flat_schedules(statements.len());
    let declared_in = statements.iter().map(|&s| tree.locals(s)).collect();
    let mut walk = Walk { scop, times, copies, budget, declared_in, jams: Vec::new() };
    walk.visit(tree, 0, &statements)
}

struct Walk<'a> {
    scop: &'a Scop,
    times: Vec<Vec<Aff>>,
    copies: Copies,
    budget: &'a Budget,
    /// By statement, the arrays declared around it, each with the number of rows above that.
    declared_in: Vec<Vec<(usize, usize)>>,
    /// The rows of the jammed loops around the node in hand, each with whether the jam is to stay.
    jams: Vec<(usize, bool)>,
}

/// One loop: its row of the flat schedule, and the statements in it.
#[derive(Clone, Copy)]
struct Run<'a> {
    row: usize,
    statements: &'a [usize],
}

impl Walk<'_> {
    fn visit(&mut self, tree: &mut Tree, row: usize, statements: &[usize]) -> Result<()> {
        match tree {
            Tree::Leaf => {}
            Tree::Sequence(children) => {
                for (filter, child) in children {
                    self.visit(child, row + 1, filter)?;
                }
            }
            Tree::Mark(_, child) => self.visit(child, row, statements)?,
            Tree::Band(band, child) => {
                self.band(&mut band.members, child, Run { row, statements })?
            }
        }
        Ok(())
    }

    fn band(&mut self, members: &mut [Member], child: &mut Tree, run: Run) -> Result<()> {
        let [member, inner @ ..] = members else {
            return self.visit(child, run.row, run.statements);
        };
        let within = Run { row: run.row + 1, ..run };
        // A temporary that could not shrink back to a scalar cannot be passed.
        if !member.passed.iter().all(|&array| self.scop.arrays[array].is_variable()) {
            (member.plan, member.passed) = (Plan::InOrder, Vec::new());
        }
        let Plan::Jam(copies) = member.plan else {
            member.reductions = self.reductions(member, run)?;
            let is_unbounded = |own: &Reduction<Subscripts>| matches!(&own.partial, Partial::Copied(bounds) if bounds.lowers.is_empty() || bounds.uppers.is_empty());
            if member.reductions.iter().any(is_unbounded) {
                (member.plan, member.reductions) = (Plan::InOrder, Vec::new());
            }
            return self.band(inner, child, within);
        };
        self.jams.push((run.row, true));
        self.band(inner, child, within)?;
        if self.jams.pop().is_some_and(|(_, stays)| !stays) {
            member.plan = Plan::InOrder;
        } else if self.jams.is_empty()
            && let Some(columns) = only_loop(inner, child)
            && (&columns.plan, columns.coincident) == (&Plan::InOrder, false)
            && let Some(reductions) = self.on_diagonals([member, columns], run)?
        {
            (member.plan, member.reductions) = (Plan::Diagonal(copies), reductions);
        }
        Ok(())
    }

    /// The statements whose terms may be reordered, with what they update. An array that each
    /// iteration has to itself is left out.
    fn updates(&self, run: Run) -> Vec<(usize, &MemoryAccess)> {
        let update = |&s: &usize| {
            let statement = &self.scop.statements[s];
            statement.fold().and(statement.accumulator()).map(|accumulator| (s, accumulator))
        };
        let updates = run.statements.iter().filter_map(update);
        updates.filter(|(_, to)| self.is_shared(to.array, run)).collect()
    }

    fn reductions(&mut self, member: &Member, run: Run) -> Result<Vec<Reduction<Subscripts>>> {
        if matches!(member.plan, Plan::InOrder | Plan::Unroll(_)) {
            return Ok(Vec::new());
        }
        let (mut listed, mut spoiled) = (Vec::new(), Vec::new());
        for (s, to) in self.updates(run) {
            let partial = match member.plan {
                Plan::Vector if self.stays(s, member) || self.lanes_collide(member, s, run)? => {
                    Some(self.in_lanes(s, run, &mut spoiled)?)
                }
                Plan::Threads(_) => self.on_threads(member, to.array, run)?,
                _ => None,
            };
            listed.extend(partial.map(|partial| Reduction { statement: s as u32, partial }));
        }
        self.jams.iter_mut().for_each(|(row, stays)| *stays &= !spoiled.contains(row));
        Ok(listed)
    }

    /// Partial sums in lanes are worth more than a jam around them, so each jam that would rule
    /// them out is `spoiled`.
    fn in_lanes(
        &self,
        s: usize,
        run: Run,
        spoiled: &mut Vec<usize>,
    ) -> Result<Partial<Subscripts>> {
        if self.is_followed(s, run, None)? {
            return Ok(Partial::Joined);
        }
        for &(jam, _) in &self.jams {
            if self.is_followed(s, run, Some(jam))? {
                spoiled.push(jam);
            }
        }
        Ok(Partial::Delayed)
    }

    fn on_threads(
        &self,
        member: &Member,
        array: MemoryId,
        run: Run,
    ) -> Result<Option<Partial<Subscripts>>> {
        let declared = self.scop.array(array);
        let is_variable = declared.is_variable();
        let can_copy =
            self.copies == Copies::OfArrays && !member.coincident && declared.extents.len() == 1;
        let users: Vec<(usize, usize, &MemoryAccess)> = self.touches(array, run).collect();
        let first = users[0].0;
        if !(is_variable || can_copy) || !users.iter().all(|&(s, k, _)| self.commute(first, (s, k)))
        {
            return Ok(None);
        }
        if is_variable {
            return Ok(Some(Partial::Delayed));
        }
        let mut is_carried = false;
        for &(a, _, to) in &users {
            for &(b, _, other) in &users {
                let (pair, distances) = self.pair(a, b);
                let order = (&distances[..run.row], &distances[run.row]);
                is_carried = is_carried || pair.may_follow(order, to, other)?;
            }
        }
        if !is_carried {
            return Ok(None);
        }
        let subscripts = users.iter().flat_map(|&(s, _, to)| {
            to.index
                .iter()
                .flatten()
                .map(move |subscript| (&self.scop.statements[s].domain, subscript))
        });
        let values = Values::of(subscripts, self.budget)?;
        let mut bounds = Subscripts { lowers: Vec::new(), uppers: Vec::new() };
        for (sign, valid) in [(-1, &mut bounds.lowers), (1, &mut bounds.uppers)] {
            for bound in values.candidates(sign) {
                valid
                    .extend(values.is_bounded_by(bound, sign, self.budget)?.then(|| bound.clone()));
            }
        }
        Ok(Some(Partial::Copied(bounds)))
    }

    /// The reductions of a jammed loop if it ran along diagonals; none if its lanes would collide.
    fn on_diagonals(
        &self,
        loops: [&Member; 2],
        run: Run,
    ) -> Result<Option<Vec<Reduction<Subscripts>>>> {
        let (mut listed, updates) = (Vec::new(), self.updates(run));
        for &(s, to) in &updates {
            if loops.iter().all(|member| self.stays(s, member)) {
                if self.is_followed(s, run, None)? {
                    return Ok(None);
                }
                listed.push(Reduction { statement: s as u32, partial: Partial::Delayed });
                continue;
            }
            for &(t, other) in updates.iter().filter(|(_, other)| other.array == to.array) {
                for (a, b, first, second) in [(s, t, to, other), (t, s, other, to)] {
                    let (pair, distances) = self.pair(a, b);
                    if pair.may_follow(
                        (&distances[..run.row], &distances[run.row]),
                        first,
                        second,
                    )? {
                        return Ok(None);
                    }
                }
            }
        }
        Ok(Some(listed))
    }

    /// Whether all iterations of the loop see one copy of `array`.
    fn is_shared(&self, array: MemoryId, run: Run) -> bool {
        let is_local = |s: &usize| {
            self.declared_in[*s].iter().any(|&(own, rows)| own == array.index() && rows > run.row)
        };
        !run.statements.iter().any(is_local)
    }

    /// Whether what `s` updates depends on none of the dimensions that `member` does.
    fn stays(&self, s: usize, member: &Member) -> bool {
        let (value, dims) = (member.value(s), 0..self.scop.statements[s].depth());
        let moves = |subscript: &Aff| {
            dims.clone().any(|d| subscript.involves_dim(d) && value.involves_dim(d))
        };
        !self.accumulator(s).index.iter().flatten().any(moves)
    }

    /// Whether two lanes of one vector may update one element.
    fn lanes_collide(&self, member: &Member, s: usize, run: Run) -> Result<bool> {
        let to = self.accumulator(s);
        let (pair, mut distances) = self.pair(s, s);
        let lead = distances.remove(run.row);
        Ok(!member.coincident && pair.may_follow((&distances, &lead), to, to)?)
    }

    /// Whether anything but an update of its own kind may touch the element that `s` has updated,
    /// later in one run of the loop, or in the runs that the jam in row `jam` adds to that.
    fn is_followed(&self, s: usize, run: Run, jam: Option<usize>) -> Result<bool> {
        let to = self.accumulator(s);
        let own = self.declared_in[s].iter().find(|(array, _)| *array == to.array.index());
        if jam.zip(own).is_some_and(|(jam, &(_, rows))| rows > jam) {
            return Ok(false);
        }
        for (t, _, other) in
            self.touches(to.array, run).filter(|&(t, k, _)| !self.commute(s, (t, k)))
        {
            let (pair, distances) = self.pair(s, t);
            let is_free = |row: &usize| {
                jam.is_some_and(|jam| *row >= jam) && self.jams.iter().any(|own| own.0 == *row)
            };
            let tied = |end: usize| {
                Vec::from_iter(
                    (0..end).filter(|row| !is_free(row)).map(|row| distances[row].clone()),
                )
            };
            for row in jam.map_or(run.row..distances.len(), |jam| jam..jam + 1) {
                let is_behind =
                    distances[row].as_constant().is_some_and(|lead| !lead.is_positive());
                if !is_behind
                    && pair.may_follow((&tied(row.max(run.row)), &distances[row]), to, other)?
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn accumulator(&self, s: usize) -> &MemoryAccess {
        self.scop.statements[s].accumulator().expect("an update has an accumulator")
    }

    /// The accesses to `array` in a loop, each after its statement and its number there.
    fn touches(
        &self,
        array: MemoryId,
        run: Run,
    ) -> impl Iterator<Item = (usize, usize, &MemoryAccess)> {
        let all = run.statements.iter().flat_map(|&s| {
            self.scop.statements[s]
                .accesses
                .iter()
                .enumerate()
                .map(move |(k, access)| (s, k, access))
        });
        all.filter(move |(_, _, access)| access.array == array)
    }

    /// Whether access `k` of `t` belongs to an update of the same kind as `s`.
    fn commute(&self, s: usize, (t, k): (usize, usize)) -> bool {
        let [first, second] = [s, t].map(|s| &self.scop.statements[s]);
        let joins = first.fold().zip(second.fold());
        second.reduction.is_some_and(|own| k == own.read || k == own.write)
            && joins.is_some_and(|(a, b)| a.joining() == b.joining())
    }

    /// Two statements, and by how much the second is later in each row.
    fn pair(&self, a: usize, b: usize) -> (Pair<'_>, Vec<Aff>) {
        let pair = Pair::new(self.scop, StmtId(a as u32), StmtId(b as u32), self.budget);
        let rows = self.times[a].iter().zip(&self.times[b]);
        let distances = rows.map(|(a, b)| pair.difference(a, b)).collect();
        (pair, distances)
    }
}

/// The one loop that `members` and `tree` come to, if it comes first.
fn only_loop<'a>(members: &'a [Member], tree: &'a Tree) -> Option<&'a Member> {
    match (members, tree) {
        ([only], _) => (!tree.has_band()).then_some(only),
        ([], Tree::Band(band, child)) => only_loop(&band.members, child),
        ([], Tree::Mark(_, child)) => only_loop(&[], child),
        _ => None,
    }
}
