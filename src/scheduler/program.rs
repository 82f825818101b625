//! Pluto's integer program for one row of a band, and Feautrier's for a row where no band exists.
//!
//! The unknowns, minimised in this order, are: a bound on how fast any distance grows with the
//! sizes; a bound on the constant part of any distance; the sum of the coefficients' magnitudes;
//! the sum of the negative ones; then for each statement its coefficients, innermost first and each
//! as a positive and a negative part, and its shift. Feautrier's program bounds no distance. Its
//! first unknown counts the edges that the row leaves open, and each of those has a last one.

use rustc_hash::FxHashSet;

use super::{Freedom, Linear};
use crate::deps::cone::Cone;
use crate::presburger::{Budget, IntegerProgram, Result};

const GROWTH: usize = 1;
const UNCARRIED: usize = 1;
const DISTANCE: usize = 2;
const MAGNITUDE: usize = 3;
const NEGATIVE: usize = 4;

/// The rows among which the program looks.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// How many of a function's first coefficients are those of the cones' first parameters.
    pub n_params: usize,
    /// The most that the magnitudes of one function's coefficients add up to.
    pub coefficients: i64,
    pub shift: i64,
    /// How many programs one search for an independent row may solve.
    pub attempts: usize,
}

/// What the distances along a row must be.
#[derive(Clone, Copy, Default)]
pub(super) struct Demands {
    /// At least zero: validity.
    pub forward: bool,
    /// As small as can be: proximity.
    pub near: bool,
    /// Zero: coincidence.
    pub level: bool,
}

/// Pairs of instances of two statements, which are given by their positions in the program.
#[derive(Clone, Copy)]
pub(super) struct Edge<'a> {
    pub source: usize,
    pub sink: usize,
    /// Columns: 1, the parameters, the source's dimensions, the sink's.
    pub cone: &'a Cone,
    pub demands: Demands,
}

#[derive(Clone)]
pub(super) struct Program {
    /// For each statement, its first column and the number of its coefficients.
    blocks: Vec<(usize, usize)>,
    width: usize,
    limits: Limits,
    /// With the constraints that all rows of the band share.
    valid: IntegerProgram,
}

/// The statements that the next row must advance: those with the most loops to go.
fn deepest(freedoms: &[Freedom]) -> impl Iterator<Item = usize> {
    let rank = rank(freedoms);
    (0..freedoms.len()).filter(move |&k| freedoms[k].rank() == rank)
}

pub(super) fn rank(freedoms: &[Freedom]) -> usize {
    freedoms.iter().map(Freedom::rank).max().unwrap_or(0)
}

/// The first of the deepest statements that its `function` does not advance.
pub(super) fn stalled<'f>(
    freedoms: &[Freedom],
    function: impl Fn(usize) -> Option<&'f Linear>,
) -> Option<usize> {
    deepest(freedoms).find(|&k| function(k).and_then(|own| freedoms[k].along(own)).is_none())
}

impl Program {
    /// The program for statements with so many dimensions.
    pub fn new(
        depths: &[usize],
        edges: &[Edge],
        limits: Limits,
        budget: &Budget,
    ) -> Result<Program> {
        let mut program = Program::unconstrained(depths, limits, 0);
        program.require(edges, budget)?;
        Ok(program)
    }

    fn unconstrained(depths: &[usize], limits: Limits, spare_columns: usize) -> Program {
        let mut width = NEGATIVE + 1;
        let block = |depth: &usize| {
            let (first, length) = (width, limits.n_params + depth);
            width += 2 * length + 1;
            (first, length)
        };
        let blocks = depths.iter().map(block).collect();
        width += spare_columns;
        let mut program = Program { blocks, width, limits, valid: IntegerProgram::new(width - 1) };
        program.define_sums();
        program
    }

    fn define_sums(&mut self) {
        let (mut magnitude, mut negative) = (vec![0; self.width], vec![0; self.width]);
        (magnitude[MAGNITUDE], negative[NEGATIVE]) = (1, 1);
        for &(first, length) in &self.blocks {
            let shift = first + 2 * length;
            magnitude[first..shift].fill(-1);
            (first..shift).step_by(2).for_each(|column| negative[column] = -1);
            let limits =
                [(first..shift, self.limits.coefficients), (shift..shift + 1, self.limits.shift)];
            for (columns, largest) in limits {
                let mut limit = vec![0; self.width];
                limit[0] = largest;
                limit[columns].fill(-1);
                self.valid.add_inequality(&limit);
            }
        }
        self.valid.add_inequality(&magnitude);
        self.valid.add_inequality(&negative);
    }

    pub fn require(&mut self, edges: &[Edge], budget: &Budget) -> Result<()> {
        let mut seen = FxHashSet::default();
        for edge in edges {
            for row in self.constraints(edge) {
                budget.spend(self.width as u64 / 8)?;
                if row.iter().any(|&entry| entry < 0) && !seen.contains(&row) {
                    // The row is kept several times, so this also bounds the memory.
                    budget.spend(8 * self.width as u64)?;
                    self.valid.add_inequality(&row);
                    seen.insert(row);
                }
            }
        }
        Ok(())
    }

    /// Adds `factor` times statement `k`'s function at `point`, whose weight is `weight`.
    fn add_value<'p>(
        &self,
        row: &mut [i64],
        (k, factor): (usize, i64),
        weight: i64,
        point: impl DoubleEndedIterator<Item = &'p i64>,
    ) {
        let (first, length) = self.blocks[k];
        for (place, coordinate) in point.rev().enumerate() {
            row[first + 2 * place] -= factor * coordinate;
            row[first + 2 * place + 1] += factor * coordinate;
        }
        row[first + 2 * length] += factor * weight;
    }

    /// The sink's value less the source's, at one generator of an edge.
    fn distance(&self, edge: &Edge, generator: &[i64]) -> Vec<i64> {
        let depth = |k: usize| self.blocks[k].1 - self.limits.n_params;
        let params = || generator[1..].iter().take(self.limits.n_params);
        let (rest, at_sink) = generator.split_at(generator.len() - depth(edge.sink));
        let at_source = &rest[rest.len() - depth(edge.source)..];
        let mut distance = vec![0; self.width];
        self.add_value(&mut distance, (edge.sink, 1), generator[0], params().chain(at_sink));
        self.add_value(&mut distance, (edge.source, -1), generator[0], params().chain(at_source));
        distance
    }

    /// At each generator the distance meets the demands. A near one is within the bound that is
    /// being minimised.
    fn constraints(&self, edge: &Edge) -> Vec<Vec<i64>> {
        let Demands { forward, near, level } = edge.demands;
        let rays = edge.cone.rays().map(|ray| (ray, level));
        let lines = edge.cone.lines().filter(|_| forward || level).map(|line| (line, true));
        let mut rows = Vec::new();
        for (generator, is_level) in rays.chain(lines) {
            let distance = self.distance(edge, generator);
            let opposite: Vec<i64> = distance.iter().map(|entry| -entry).collect();
            let bounded = |mut row: Vec<i64>| {
                match generator[0] {
                    0 => row[GROWTH] = 1,
                    weight => row[DISTANCE] = weight,
                }
                row
            };
            match (forward, near) {
                _ if is_level => rows.extend([distance, opposite]),
                (true, true) => rows.extend([distance, bounded(opposite)]),
                (true, false) => rows.push(distance),
                (false, true) => rows.extend([bounded(distance), bounded(opposite)]),
                (false, false) => {}
            }
        }
        rows
    }

    /// Each statement's function.
    fn row(&self, solution: &[i64]) -> Vec<Linear> {
        let function = |&(first, length): &(usize, usize)| {
            let unknowns = &solution[first - 1..];
            let parts = unknowns[..2 * length].chunks(2).rev();
            Linear {
                coefficients: parts.map(|p| p[1] - p[0]).collect(),
                shift: unknowns[2 * length],
            }
        };
        self.blocks.iter().map(function).collect()
    }

    /// The constraint that statement `k`'s function grows along `direction`, or against it.
    fn advances(&self, k: usize, sign: i64, direction: &[i64]) -> Vec<i64> {
        let mut row = vec![0; self.width];
        row[0] = -1;
        self.add_value(&mut row, (k, sign), 0, direction.iter());
        row
    }

    /// The best valid row that is independent of the earlier ones, which leave these `freedoms`.
    ///
    /// Independence is not convex. Nearly always it is enough to ask that each statement advance
    /// along the sum of its free directions; the search then tries each direction and sign.
    pub fn next_row(&self, freedoms: &[Freedom], budget: &Budget) -> Result<Option<Vec<Linear>>> {
        let mut forwards = self.valid.clone();
        for k in deepest(freedoms) {
            let mut sum = vec![0; self.blocks[k].1];
            for direction in freedoms[k].directions() {
                sum.iter_mut().zip(direction).for_each(|(total, step)| *total += step);
            }
            forwards.add_inequality(&self.advances(k, 1, &sum));
        }
        if let Some(solution) = forwards.lexmin(budget)? {
            return Ok(Some(self.row(&solution)));
        }
        let mut open = vec![self.valid.clone()];
        for _ in 0..self.limits.attempts {
            let Some(mut attempt) = open.pop() else { break };
            let Some(solution) = attempt.lexmin(budget)? else {
                continue;
            };
            let row = self.row(&solution);
            let Some(k) = stalled(freedoms, |k| row.get(k)) else {
                return Ok(Some(row));
            };
            for sign in [-1, 1] {
                for direction in freedoms[k].directions().iter().rev() {
                    let mut branch = attempt.clone();
                    branch.add_inequality(&self.advances(k, sign, direction));
                    open.push(branch);
                }
            }
        }
        Ok(None)
    }

    /// Feautrier's row: it keeps all `edges` forward, and carries as many as it can. If it can carry
    /// none whole, it carries a part of as many as it can, which leaves each with one dimension less.
    pub fn carrying_row(
        depths: &[usize],
        edges: &[Edge],
        limits: Limits,
        budget: &Budget,
    ) -> Result<Option<Vec<Linear>>> {
        let mut base = Program::unconstrained(depths, limits, edges.len());
        base.require(edges, budget)?;
        let first_spare = base.width - edges.len();
        let mut count = vec![0; base.width];
        count[UNCARRIED] = 1;
        count[first_spare..].fill(-1);
        base.valid.add_inequality(&count);
        for is_whole in [true, false] {
            let mut program = base.valid.clone();
            for (k, edge) in edges.iter().enumerate() {
                budget.spend(edge.cone.size() * base.width as u64 / 16)?;
                let generators = edge.cone.rays().filter(|ray| ray[0] > 0 || !is_whole);
                let mut distances: Vec<_> =
                    generators.map(|ray| base.distance(edge, ray)).collect();
                if !is_whole {
                    let sum = |column| distances.iter().map(|own: &Vec<i64>| own[column]).sum();
                    distances = vec![(0..base.width).map(sum).collect()];
                }
                for mut positive in distances {
                    (positive[0], positive[first_spare + k]) = (-1, 1);
                    program.add_inequality(&positive);
                }
            }
            if let Some(solution) = program.lexmin(budget)?
                && solution[UNCARRIED - 1] < edges.len() as i64
            {
                return Ok(Some(base.row(&solution)));
            }
        }
        Ok(None)
    }
}
