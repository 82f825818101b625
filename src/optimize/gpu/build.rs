//! From the pieces that the search chose to a schedule tree.

use super::search::{Kernel, Piece, Search};
use crate::ir::{Plan, Remark};
use crate::optimize::planner::Loop;
use crate::scop::StmtId;
use crate::tree::{Layout, Member, Tree};

fn filter(statements: &[StmtId]) -> Vec<usize> {
    statements.iter().map(|id| id.index()).collect()
}

impl Search<'_> {
    pub(super) fn build(&mut self, pieces: &[Piece], remarks: &mut Vec<Remark>) -> Tree {
        let mut children = Vec::new();
        for piece in pieces {
            let statements = piece.statements();
            let child = match piece {
                Piece::Kernel(kernel) => {
                    remarks.extend(kernel.remark.clone());
                    self.kernel_tree(kernel)
                }
                Piece::Sequential { step, body, remark, .. } => {
                    remarks.extend(remark.clone());
                    let member = self.member(step, &statements, Layout::Atomic);
                    Tree::band(vec![member], false, self.build(body, remarks))
                }
            };
            children.push((filter(&statements), child));
        }
        Tree::sequence(children)
    }

    /// A part of a split statement has the value of the whole.
    fn member(&self, step: &Loop, statements: &[StmtId], layout: Layout) -> Member {
        let value = |&part: &StmtId| {
            let wholes = std::iter::successors(Some(part), |&id| {
                Some(self.planner.progress(id).parent).filter(|&parent| parent != id)
            });
            let mut values = wholes.filter_map(|id| step.values.iter().find(|(own, _)| *own == id));
            (part.index(), values.next().map(|(_, value)| value.clone()).unwrap_or_default())
        };
        let Loop { plan, coincident, name, span, .. } = step;
        let (plan, coincident, name, span) = (plan.clone(), *coincident, name.clone(), *span);
        Member { plan, coincident, name, span, layout, ..Member::new(statements.iter().map(value)) }
    }

    fn kernel_tree(&mut self, kernel: &Kernel) -> Tree {
        let mut members = Vec::new();
        for row in &kernel.grid {
            let step = self.planner.point_loop(row, Plan::Vector, true);
            members.push(self.member(&step, &kernel.statements, Layout::Atomic));
        }
        let dims: Vec<_> = members.iter().map(|member| member.values.clone()).collect();
        let is_in_grid = |step: &Loop| {
            let agrees = |values: &Vec<_>| {
                step.values.iter().all(|(id, v)| values.get(id.index()) == Some(v))
            };
            dims.iter().any(agrees)
        };
        Tree::band(members, true, self.source_order(&kernel.statements, 0, &is_in_grid))
    }

    /// The statements' own schedules from position `level` on, less the loops that are `fixed`.
    fn source_order(
        &mut self,
        statements: &[StmtId],
        level: usize,
        fixed: &dyn Fn(&Loop) -> bool,
    ) -> Tree {
        let time = |id: &StmtId| self.planner.scop.statement(*id).schedule.get(level).cloned();
        let Some(times) = statements.iter().map(time).collect::<Option<Vec<_>>>() else {
            return Tree::Leaf;
        };
        let Some(constants) =
            times.iter().map(|time| time.as_constant()).collect::<Option<Vec<_>>>()
        else {
            let step = self.planner.source_loop(statements, level);
            let member = (!fixed(&step)).then(|| self.member(&step, statements, Layout::Default));
            let inner = self.source_order(statements, level + 1, fixed);
            return Tree::band(Vec::from_iter(member), false, inner);
        };
        let mut ordered: Vec<_> = constants.into_iter().zip(statements).collect();
        ordered.sort();
        let mut children = Vec::new();
        for group in ordered.chunk_by(|a, b| a.0 == b.0) {
            let group: Vec<StmtId> = group.iter().map(|(_, id)| **id).collect();
            children.push((filter(&group), self.source_order(&group, level + 1, fixed)));
        }
        Tree::sequence(children)
    }
}
