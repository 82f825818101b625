//! Pluto's integer program for one row of a band.
//!
//! The unknowns, minimised in this order, are: a bound on how fast any distance grows with the
//! sizes; a bound on the constant part of any distance; the sum of the coefficients' magnitudes;
//! the sum of the negative ones; then for each statement its coefficients, innermost first and each
//! as a positive and a negative part, and its shift.

use rustc_hash::FxHashSet;

use super::{Linear, Problem, Row};
use crate::deps::memory::Dependence;
use crate::presburger::{Budget, IntegerProgram, Result};

const GROWTH: usize = 1;
const DISTANCE: usize = 2;
const MAGNITUDE: usize = 3;
const NEGATIVE: usize = 4;

/// Steeper skews and longer shifts make tiles too thin to be of use.
const LARGEST_COEFFICIENTS: i64 = 12;
const LARGEST_SHIFT: i64 = 64;
/// How many programs one search for an independent row may solve.
const MOST_ATTEMPTS: usize = 12;

pub(super) struct Program {
    /// For each statement, its first column and its depth.
    blocks: Vec<(usize, usize)>,
    width: usize,
    /// With the constraints that all rows of the band share.
    valid: IntegerProgram,
}

impl Program {
    pub fn new(problem: &Problem, budget: &Budget) -> Result<Program> {
        let mut width = NEGATIVE + 1;
        let block = |&id| {
            let (first, depth) = (width, problem.scop.statement(id).depth());
            width += 2 * depth + 1;
            (first, depth)
        };
        let blocks = problem.statements.iter().map(block).collect();
        let mut program = Program { blocks, width, valid: IntegerProgram::new(width - 1) };
        program.define_sums();
        let mut seen = FxHashSet::default();
        for dependence in problem.dependences.iter().filter(|d| d.is_ordering()) {
            for row in program.constraints(problem, dependence) {
                budget.spend(width as u64 / 8)?;
                if row.iter().any(|&entry| entry < 0) && !seen.contains(&row) {
                    // The row is kept several times, so this also bounds the memory.
                    budget.spend(8 * width as u64)?;
                    program.valid.add_inequality(&row);
                    seen.insert(row);
                }
            }
        }
        Ok(program)
    }

    fn define_sums(&mut self) {
        let (mut magnitude, mut negative) = (vec![0; self.width], vec![0; self.width]);
        (magnitude[MAGNITUDE], negative[NEGATIVE]) = (1, 1);
        for &(first, depth) in &self.blocks {
            let shift = first + 2 * depth;
            magnitude[first..shift].fill(-1);
            (first..shift).step_by(2).for_each(|column| negative[column] = -1);
            let limits = [(first..shift, LARGEST_COEFFICIENTS), (shift..shift + 1, LARGEST_SHIFT)];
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

    /// Adds `factor` times statement `k`'s function at `point`, whose weight is `weight`.
    fn add_value(&self, row: &mut [i64], k: usize, factor: i64, weight: i64, point: &[i64]) {
        let (first, depth) = self.blocks[k];
        for (place, coordinate) in point.iter().rev().enumerate() {
            row[first + 2 * place] -= factor * coordinate;
            row[first + 2 * place + 1] += factor * coordinate;
        }
        row[first + 2 * depth] += factor * weight;
    }

    /// At each generator the distance is at least zero, and at most the bound being minimised.
    fn constraints(&self, problem: &Problem, dependence: &Dependence) -> Vec<Vec<i64>> {
        let position = |id| problem.statements.iter().position(|&other| other == id);
        let (Some(source), Some(sink)) = (position(dependence.source), position(dependence.sink))
        else {
            return Vec::new();
        };
        let is_tied = (problem.is_tied)(dependence);
        let rays = dependence.cone.rays().map(|ray| (ray, is_tied));
        let mut rows = Vec::new();
        for (generator, is_level) in rays.chain(dependence.cone.lines().map(|line| (line, true))) {
            let (rest, at_sink) = generator.split_at(generator.len() - self.blocks[sink].1);
            let at_source = &rest[rest.len() - self.blocks[source].1..];
            let mut distance = vec![0; self.width];
            self.add_value(&mut distance, sink, 1, generator[0], at_sink);
            self.add_value(&mut distance, source, -1, generator[0], at_source);
            let mut bounded: Vec<i64> = distance.iter().map(|entry| -entry).collect();
            match generator[0] {
                _ if is_level => {}
                0 => bounded[GROWTH] = 1,
                weight => bounded[DISTANCE] = weight,
            }
            rows.extend([distance, bounded]);
        }
        rows
    }

    fn row(&self, problem: &Problem, solution: &[i64]) -> Row {
        let function = |&(first, depth): &(usize, usize)| {
            let unknowns = &solution[first - 1..];
            let parts = unknowns[..2 * depth].chunks(2).rev();
            Linear {
                coefficients: parts.map(|p| p[1] - p[0]).collect(),
                shift: unknowns[2 * depth],
            }
        };
        problem.statements.iter().copied().zip(self.blocks.iter().map(function)).collect()
    }

    /// The constraint that statement `k`'s function grows along `direction`, or against it.
    fn advances(&self, k: usize, sign: i64, direction: &[i64]) -> Vec<i64> {
        let mut row = vec![0; self.width];
        row[0] = -1;
        self.add_value(&mut row, k, sign, 0, direction);
        row
    }

    /// The best valid row that is independent of the earlier ones.
    ///
    /// Independence is not convex. Nearly always it is enough to ask that each statement advance
    /// along the sum of its free directions; the search then tries each direction and sign.
    pub fn next_row(&self, problem: &Problem, budget: &Budget) -> Result<Option<Row>> {
        let mut forwards = self.valid.clone();
        for k in problem.deepest() {
            let mut sum = vec![0; self.blocks[k].1];
            for direction in problem.freedoms[k].directions() {
                sum.iter_mut().zip(direction).for_each(|(total, step)| *total += step);
            }
            forwards.add_inequality(&self.advances(k, 1, &sum));
        }
        if let Some(solution) = forwards.lexmin(budget)? {
            return Ok(Some(self.row(problem, &solution)));
        }
        let mut open = vec![self.valid.clone()];
        for _ in 0..MOST_ATTEMPTS {
            let Some(mut attempt) = open.pop() else { break };
            let Some(solution) = attempt.lexmin(budget)? else {
                continue;
            };
            let row = self.row(problem, &solution);
            let Some(k) = problem.stalled(&row) else {
                return Ok(Some(row));
            };
            for sign in [-1, 1] {
                for direction in problem.freedoms[k].directions().iter().rev() {
                    let mut branch = attempt.clone();
                    branch.add_inequality(&self.advances(k, sign, direction));
                    open.push(branch);
                }
            }
        }
        Ok(None)
    }
}
