//! Index-set splitting, for loops that are parallel but for the iterations on one hyperplane.

use super::fusion::Cluster;
use super::planner::{Context, Planner};
use crate::deps::cone::Vector;
use crate::deps::memory::Dependence;
use crate::ir::{Remark, RemarkKind};
use crate::presburger::{Aff, Constraint, Result, Set};
use crate::scheduler::{Carries, Row};
use crate::scop::StmtId;
use crate::tree::Tree;

impl Planner<'_> {
    /// Cuts a statement into the iterations before, on and after a hyperplane that holds one end
    /// of each dependence that a loop carries. None of the three then depends on itself there.
    pub fn split_at_hyperplanes(
        &mut self,
        cluster: &Cluster,
        dependences: &[Dependence],
        context: Context,
    ) -> Result<Option<Tree>> {
        let &[statement] = cluster.statements.as_slice() else {
            return Ok(None);
        };
        // The diagonal of a blocked nest is too small a part of it to be worth more code.
        let least_work = if context.blockings > 0 { 32768.0 } else { 64.0 };
        if context.splits >= 2 || cluster.work < least_work {
            return Ok(None);
        }
        for axis in cluster.axes.iter().filter(|axis| axis.carries == Carries::Order) {
            let Some(dim) = axis.row.get(statement).and_then(|f| f.only_dim()) else {
                continue;
            };
            let carried: Vec<_> = axis.row.carried(dependences).collect();
            let domains = self.sides(statement, dim, &carried)?;
            if domains.len() < 2 {
                continue;
            }
            let (domains, on_plane): (Vec<_>, Vec<_>) = domains.into_iter().unzip();
            let pieces = self.split(statement, domains);
            for (&piece, _) in pieces.iter().zip(on_plane).filter(|(_, on_plane)| *on_plane) {
                let trips = &mut self.progress_mut(piece).trips;
                (trips.counts[dim], trips.is_short[dim]) = (1.0, true);
            }
            self.report(self.split_remark(&axis.row));
            let dependences = self.open_dependences(&pieces)?;
            let context = Context { splits: context.splits + 1, ..context };
            return self.plan(&pieces, &dependences, context).map(Some);
        }
        Ok(None)
    }

    /// The parts of a statement before, on and after its hyperplane, if it has one, each with
    /// whether it is the part on the plane.
    pub fn sides(
        &self,
        statement: StmtId,
        dim: usize,
        carried: &[&Dependence],
    ) -> Result<Vec<(Set, bool)>> {
        let Some(plane) = self.hyperplane(statement, dim, carried) else {
            return Ok(Vec::new());
        };
        let sides = [
            Constraint::NonNegative(-&plane - 1),
            Constraint::Zero(plane.clone()),
            Constraint::NonNegative(plane - 1),
        ];
        let mut domains = Vec::new();
        for side in sides {
            let domain =
                self.scop.statement(statement).domain.constrain(std::slice::from_ref(&side))?;
            if !domain.is_empty(self.budget)? {
                domains.push((domain, matches!(side, Constraint::Zero(_))));
            }
        }
        Ok(domains)
    }

    pub fn split_remark(&self, row: &Row) -> Remark {
        let (name, span) = self.describe(row);
        let message =
            format!("loop `{name}` is split around the one iteration that others depend on");
        Remark::new(RemarkKind::Split, span, message)
    }

    /// A function that is zero at one end of each dependence: `dim`, less a constant and at most
    /// one parameter or loop that is already fixed.
    fn hyperplane(&self, statement: StmtId, dim: usize, carried: &[&Dependence]) -> Option<Aff> {
        let (n_params, depth) = (self.scop.params.len(), self.scop.statement(statement).depth());
        let open = self.open_dims(statement);
        let fixed = (0..depth).filter(|other| !open.contains(other)).map(|other| n_params + other);
        let partners = fixed.chain(0..n_params).map(Some).chain([None]);
        partners.into_iter().find_map(|partner| {
            let mut plane = vec![0; n_params + depth];
            plane[n_params + dim] = 1;
            partner.into_iter().for_each(|column| plane[column] = -1);
            let (params, dims) = plane.split_at(n_params);
            let value_at = |dependence: &Dependence, end: usize| {
                let mut function = Vector::from_elem(0, 1 + n_params + 2 * depth);
                function[1..=n_params].copy_from_slice(params);
                function[1 + n_params + end * depth..][..depth].copy_from_slice(dims);
                dependence.cone.interval(&function).constant()
            };
            let first = carried.first()?;
            let holds_all = |&value: &i64| {
                carried.iter().all(|d| (0..2).any(|end| value_at(d, end) == Some(value)))
            };
            let value = (0..2).filter_map(|end| value_at(first, end)).find(holds_all)?;
            Some(Aff::from_coefficients(-value, params, dims))
        })
    }
}
