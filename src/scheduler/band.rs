//! Finding the outermost band of a component: as many independent rows as keep every dependence.

use super::program::{Demands, Edge, Limits, Program, rank, stalled};
use super::{Freedom, Linear, Row};
use crate::deps::memory::Dependence;
use crate::presburger::{Budget, Result};
use crate::scop::{Scop, StmtId};

/// Steeper skews and longer shifts make tiles too thin to be of use.
const LIMITS: Limits = Limits { n_params: 0, coefficients: 12, shift: 64, attempts: 12 };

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
    fn rank(&self) -> usize {
        rank(&self.freedoms)
    }

    fn fix(&mut self, row: &Row) {
        for (freedom, &statement) in self.freedoms.iter_mut().zip(self.statements) {
            if let Some(function) = row.get(statement) {
                freedom.fix(function);
            }
        }
    }

    /// The dependence as the integer program takes it, if it orders two of the statements.
    fn edge<'d>(&self, dependence: &'d Dependence) -> Option<Edge<'d>> {
        let position = |id| self.statements.iter().position(|&other| other == id);
        let (source, sink) = (position(dependence.source)?, position(dependence.sink)?);
        let demands = Demands { forward: true, near: true, level: (self.is_tied)(dependence) };
        dependence.is_ordering().then_some(Edge { source, sink, cone: &dependence.cone, demands })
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
        let advances = stalled(&self.freedoms, |k| row.get(self.statements[k])).is_none();
        advances && row.is_valid(self.dependences) && keeps_ties()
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
    let (scop, statements) = (problem.scop, problem.statements);
    let depths = statements.iter().map(|&id| scop.statement(id).depth());
    for dim in 0..depths.clone().min().unwrap_or(0) {
        if let Some(row) = problem.source_row(dim).filter(|_| problem.rank() > 0) {
            problem.fix(&row);
            band.push(row);
        }
    }
    if problem.rank() > 0 {
        let edges: Vec<Edge> = problem.dependences.iter().filter_map(|d| problem.edge(d)).collect();
        let program = Program::new(&Vec::from_iter(depths), &edges, LIMITS, budget)?;
        while problem.rank() > 0 {
            let Some(functions) = program.next_row(&problem.freedoms, budget)? else {
                break;
            };
            let row = statements.iter().copied().zip(functions).collect();
            problem.fix(&row);
            band.push(row);
        }
    }
    Ok(band)
}
