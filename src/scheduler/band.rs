//! Finding the outermost band of a component: as many independent rows as keep every dependence.

use super::program::Program;
use super::{Freedom, Linear, Row};
use crate::deps::memory::Dependence;
use crate::presburger::{Budget, Result};
use crate::scop::{Scop, StmtId};

/// Statements that must share a loop, and what is already decided about them.
pub(crate) struct Problem<'a> {
    pub scop: &'a Scop,
    pub statements: &'a [StmtId],
    /// What the outer rows leave free, for each of `statements`.
    pub freedoms: Vec<Freedom>,
    /// Those among `statements` that the outer rows leave open.
    pub dependences: &'a [Dependence],
    /// Whether a dependence's two ends must stay in one iteration.
    pub is_tied: &'a dyn Fn(&Dependence) -> bool,
}

impl Problem<'_> {
    /// The statements that the next row must advance: those with the most loops to go.
    pub(super) fn deepest(&self) -> impl Iterator<Item = usize> {
        let rank = self.rank();
        (0..self.statements.len()).filter(move |&k| self.freedoms[k].rank() == rank)
    }

    fn rank(&self) -> usize {
        self.freedoms.iter().map(Freedom::rank).max().unwrap_or(0)
    }

    fn fix(&mut self, row: &Row) {
        for (freedom, &statement) in self.freedoms.iter_mut().zip(self.statements) {
            if let Some(function) = row.get(statement) {
                freedom.fix(function);
            }
        }
    }

    /// The first of the deepest statements that `row` does not advance.
    pub(super) fn stalled(&self, row: &Row) -> Option<usize> {
        self.deepest().find(|&k| {
            row.get(self.statements[k]).and_then(|f| self.freedoms[k].along(f)).is_none()
        })
    }

    /// The source's loops at one depth, if they serve as they are.
    fn source_row(&self, dim: usize) -> Option<Row> {
        let function = |&id: &StmtId| {
            let depth = self.scop.statement(id).depth();
            (dim < depth).then(|| (id, Linear::dim(depth, dim)))
        };
        let row: Row = self.statements.iter().map(function).collect::<Option<_>>()?;
        self.serves(&row).then_some(row)
    }

    fn serves(&self, row: &Row) -> bool {
        let keeps_ties = || row.carried(self.dependences).all(|d| !(self.is_tied)(d));
        self.stalled(row).is_none() && row.is_valid(self.dependences) && keeps_ties()
    }
}

/// Rows that may be permuted, tiled and run in wavefronts. There may be none.
///
/// Most rows are loops of the source, which a few dot products confirm. Only skewing, shifting,
/// reversal and the alignment of unlike nests need the integer program.
/// Those of the `wished` rows that serve come first.
pub(crate) fn find_band(
    mut problem: Problem,
    wished: Vec<Row>,
    budget: &Budget,
) -> Result<Vec<Row>> {
    let mut band = Vec::new();
    for row in wished {
        if problem.rank() > 0 && problem.serves(&row) {
            problem.fix(&row);
            band.push(row);
        }
    }
    let depths = problem.statements.iter().map(|&id| problem.scop.statement(id).depth());
    for dim in 0..depths.min().unwrap_or(0) {
        if let Some(row) = problem.source_row(dim).filter(|_| problem.rank() > 0) {
            problem.fix(&row);
            band.push(row);
        }
    }
    if problem.rank() > 0 {
        let program = Program::new(&problem, budget)?;
        while problem.rank() > 0 {
            let Some(row) = program.next_row(&problem, budget)? else {
                break;
            };
            problem.fix(&row);
            band.push(row);
        }
    }
    Ok(band)
}
