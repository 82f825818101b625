//! Whether the iterations of a loop may run in lockstep, given the loops planned inside it.

use super::estimate::{Stride, stride};
use super::planner::Planner;
use super::search::Choice;
use crate::deps::memory::{Dependence, DependenceKind};
use crate::ir::{Expr, ExprKind, Plan, Type};
use crate::scheduler::{Linear, Row};
use crate::scop::{MemoryAccess, MemoryId, Statement, StmtId};
use crate::tree::{Member, Tree};

/// The least distance of `dependence` along `row`, if that leaves room for a vector.
fn reach(row: &Row, dependence: &Dependence) -> Option<u8> {
    row.distance(dependence).least.filter(|&least| least >= 4).map(|least| least.min(128) as u8)
}

impl Planner<'_> {
    /// Gives `plan` to member `position` of the band at the root of `tree`, which scans `row`,
    /// unless a dependence forbids it.
    pub fn run_in_lockstep(
        &mut self,
        tree: &mut Tree,
        position: usize,
        plan: Plan,
        row: &Row,
        dependences: &[Dependence],
    ) {
        let Tree::Band(band, child) = tree else {
            return;
        };
        if matches!(plan, Plan::Vector | Plan::Jam(_)) {
            let (inner, is_vector) = (&band.members[position + 1..], plan == Plan::Vector);
            let is_kept = |dependence: &&Dependence| match dependence.kind {
                DependenceKind::Reduction if is_vector && is_unrolled(inner, child) => {
                    self.suits_lanes(row, dependence)
                }
                _ if is_vector && (child.has_band() || !inner.is_empty()) => false,
                DependenceKind::Reduction => !is_vector || self.suits_lanes(row, dependence),
                _ => self.is_kept((*dependence).clone(), inner, child, is_vector),
            };
            let is_innermost = is_vector && inner.is_empty() && !child.has_band();
            let (passed, broken): (Vec<_>, Vec<_>) = row
                .carried(dependences)
                .filter(|d| !is_kept(d))
                .partition(|d| is_innermost && self.is_passed(row, d.array));
            let reach = broken.iter().map(|d| reach(row, d).filter(|_| is_innermost)).min();
            if let Some(Some(reach)) = reach {
                band.members[position].reach = Some(reach);
            } else if let Some(obstacle) = broken.into_iter().min_by_key(|d| self::reach(row, d)) {
                if is_vector {
                    self.report_recurrence(row, std::slice::from_ref(obstacle));
                }
                return;
            }
            let own = &mut band.members[position].passed;
            own.extend(passed.iter().map(|d| d.array.index()));
            own.sort_unstable();
            own.dedup();
        }
        if plan != Plan::InOrder {
            band.members[position].plan = plan;
        }
    }

    /// Whether an innermost loop could be vectorised although it carries `dependence`.
    pub fn suits_lanes(&self, row: &Row, dependence: &Dependence) -> bool {
        let stays_put = |id| {
            let statement = self.scop.statement(id);
            let along = |function: &Linear| {
                let mut direction = function.coefficients.clone();
                direction.iter_mut().for_each(|step| *step = step.signum());
                function.only_dim().map(|_| direction)
            };
            let sum = statement.reduction.map(|reduction| &statement.accesses[reduction.write]);
            sum.zip(row.get(id).and_then(along))
                .is_some_and(|(sum, direction)| stride(self.scop, sum, &direction) == Stride::Zero)
        };
        let is_kept = match dependence.kind {
            DependenceKind::Reduction => stays_put(dependence.source) && stays_put(dependence.sink),
            _ if reach(row, dependence).is_some() => true,
            _ if dependence.source == dependence.sink => self.reads_ahead(dependence),
            _ => dependence.source < dependence.sink,
        };
        is_kept || self.is_passed(row, dependence.array)
    }

    /// Whether lanes along `row` could pass a scalar on: one statement of the source's innermost
    /// loop assigns it, from a term that does not depend on the scalar's own past.
    fn is_passed(&self, row: &Row, scalar: MemoryId) -> bool {
        let statements = Vec::from_iter(row.iter().map(|(id, _)| id));
        let touching = |array: MemoryId, writes: bool| {
            let touches =
                move |access: &MemoryAccess| access.array == array && access.is_write() == writes;
            statements
                .iter()
                .map(|&id| self.scop.statement(id))
                .filter(move |own| own.accesses.iter().any(touches))
        };
        let [writer] = Vec::from_iter(touching(scalar, true))[..] else { return false };
        let is_scalar = |access: &MemoryAccess| self.scop.array(access.original.0).is_variable();
        let is_innermost = |(id, function): (StmtId, &Linear)| {
            let own = self.scop.statement(id);
            own.loops == writer.loops
                && function.only_dim().is_some_and(|dim| dim + 1 == own.depth())
        };
        let Some((write, value)) = writer.assignment() else { return false };
        if !is_scalar(&writer.accesses[write])
            || value.ty() == Type::Bool
            || !row.iter().all(is_innermost)
        {
            return false;
        }
        let is_old = |e: &Expr| matches!(e.kind(), ExprKind::Load(from) if Statement::slot_of(from).is_some_and(|k| writer.accesses[k].array == scalar));
        let holds = matches!(value.kind(), ExprKind::Select(_, a, b) if is_old(a) || is_old(b));
        let own_reads = writer.accesses.iter().filter(|access| access.array == scalar).count() - 1;
        // What nothing else reads is a reduction, or a search.
        if own_reads > usize::from(holds || writer.fold().is_some())
            || own_reads == 1 && touching(scalar, false).count() == 1
        {
            return false;
        }
        let place = |own: &Statement| {
            statements.iter().position(|&id| std::ptr::eq(self.scop.statement(id), own))
        };
        let (mut sources, mut next) = (vec![writer], 0);
        while let Some(&source) = sources.get(next) {
            for read in source.accesses.iter().filter(|access| !access.is_write()) {
                if read.array == scalar && next > 0 {
                    return false;
                }
                // An element passes a value on only to later statements of the iteration.
                let feeds = |other: &&Statement| is_scalar(read) || place(other) < place(source);
                for other in touching(read.array, true).filter(feeds) {
                    sources.extend(
                        (!sources.iter().any(|known| std::ptr::eq(*known, other))).then_some(other),
                    );
                }
            }
            next += 1;
        }
        !self.departs(Choice::NoPassing, &statements)
    }

    /// An assignment loads all its lanes before it stores any.
    fn reads_ahead(&self, dependence: &Dependence) -> bool {
        dependence.kind == DependenceKind::AfterRead
            && self.scop.statement(dependence.source).assignment().is_some()
    }

    /// Whether `members` and then `tree` put the source first even if both ends of a dependence
    /// are in one iteration of the loop around them.
    fn is_kept(
        &self,
        dependence: Dependence,
        members: &[Member],
        tree: &Tree,
        is_vector: bool,
    ) -> bool {
        let (source, sink) = (dependence.source, dependence.sink);
        if self.was_split(source) || self.was_split(sink) {
            return false;
        }
        if let [member, rest @ ..] = members {
            let function = |id| {
                let depth = self.scop.statement(id).depth();
                Some((id, Linear::from_aff(&member.value(id.index()), depth)?))
            };
            let ends = if source == sink { vec![source] } else { vec![source, sink] };
            let Some(row) = ends.into_iter().map(function).collect::<Option<Row>>() else {
                return false;
            };
            let distance = row.distance(&dependence);
            let may_cross = match member.plan {
                Plan::InOrder | Plan::Unroll(_) => true,
                _ => !is_vector,
            };
            // Iterations in lockstep meet in the loops inside them, however far apart they are.
            let meets_inside = member.plan.is_lockstep()
                && (!rest.is_empty() || tree.has_band() || leaves_loop(member, tree));
            let open =
                if meets_inside { Some(dependence.clone()) } else { row.leaves_open(&dependence) };
            return distance.is_non_negative()
                && (may_cross || distance.is_zero())
                && self.is_one_loop(member)
                && open
                    .filter(|_| is_vector || !rest.is_empty() || !is_loop_body(member, tree))
                    .is_none_or(|open| self.is_kept(open, rest, tree, is_vector));
        }
        match tree {
            Tree::Band(band, child) => self.is_kept(dependence, &band.members, child, is_vector),
            Tree::Mark(_, child) => self.is_kept(dependence, &[], child, is_vector),
            Tree::Sequence(children) => {
                let child = |id: StmtId| children.iter().position(|(f, _)| f.contains(&id.index()));
                match child(source).zip(child(sink)) {
                    Some((a, b)) if a == b => {
                        self.is_kept(dependence, &[], &children[a].1, is_vector)
                    }
                    order => order.is_some_and(|(a, b)| a < b),
                }
            }
            Tree::Leaf if source == sink => !is_vector || self.reads_ahead(&dependence),
            Tree::Leaf => source < sink,
        }
    }

    /// Whether a member becomes a single loop. If it were cut into pieces at points that move with
    /// the outer counter, neighbouring iterations would no longer line up.
    fn is_one_loop(&self, member: &Member) -> bool {
        let moving =
            member.values.iter().enumerate().filter(|(_, value)| value.as_constant().is_none());
        let mut statements = moving.map(|(k, value)| (&self.scop.statements[k].domain, value));
        let Some((domain, value)) = statements.next() else {
            return true;
        };
        domain.n_disjuncts() == 1
            && statements
                .all(|(other, its)| its == value && other.conjunctions().eq(domain.conjunctions()))
    }
}

/// Whether `tree` is the straight body of `member`'s loop, whose jammed copies then run in order.
fn is_loop_body(member: &Member, tree: &Tree) -> bool {
    matches!(tree, Tree::Sequence(_)) && !tree.has_band() && !leaves_loop(member, tree)
}

/// Whether a statement of `tree` has only one value of `member`. It leaves the loop, and is jammed on its own.
fn leaves_loop(member: &Member, tree: &Tree) -> bool {
    match tree {
        Tree::Sequence(children) => {
            let mut statements = children.iter().flat_map(|(filter, _)| filter);
            statements.any(|&k| member.value(k).as_constant().is_some())
        }
        Tree::Mark(_, child) => leaves_loop(member, child),
        _ => false,
    }
}

/// Whether no loop is left once lowering has written out the short ones.
fn is_unrolled(members: &[Member], tree: &Tree) -> bool {
    members.iter().all(|member| matches!(member.plan, Plan::Unroll(_)))
        && match tree {
            Tree::Leaf => true,
            Tree::Band(band, child) => is_unrolled(&band.members, child),
            Tree::Mark(_, child) => is_unrolled(&[], child),
            Tree::Sequence(children) => children.iter().all(|(_, child)| is_unrolled(&[], child)),
        }
}
