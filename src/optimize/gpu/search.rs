//! Dividing statements into kernels, and finding the sequential loops that set parallel ones free.
//!
//! A component becomes one kernel over its parallel rows, unless that leaves the device idle. Then
//! each row of its band is tried as a loop on the host, and so is the wavefront across all of them,
//! and so is a split at a hyperplane. A rough model of time picks among these.

use super::costs::{LATENCY, LAUNCH, REUSE, THROUGHPUT};
use crate::deps::cone::{Vector, dot};
use crate::deps::graph::components;
use crate::deps::memory::Dependence;
use crate::ir::device::Mapping;
use crate::ir::{Plan, Remark, RemarkKind};
use crate::optimize::planner::{Loop, Planner, among};
use crate::presburger::Result;
use crate::scheduler::{Carries, Linear, Problem, Row, find_band};
use crate::scop::StmtId;

/// Every loop that is not short counts as this long, so that small sizes get the plan of large ones.
const LEAST_TRIPS: f64 = 256.0;
/// After so many host loops have been tried, a component tries only its first.
const MOST_TRIALS: usize = 256;

pub(super) struct Search<'a> {
    pub planner: Planner<'a>,
    mapping: Mapping,
    /// Whether the statements around a temporary stay in one kernel.
    keeps_temporaries: bool,
    trials: usize,
}

pub(super) enum Piece {
    Kernel(Kernel),
    /// A loop on the host, which takes so many nanoseconds in all.
    Sequential {
        step: Loop,
        body: Vec<Piece>,
        time: f64,
        remark: Option<Remark>,
    },
}

/// Statements whose instances run in the source's order wherever `grid` has one value.
pub(super) struct Kernel {
    pub statements: Vec<StmtId>,
    pub grid: Vec<Row>,
    /// The instances in one invocation, and in all, where those of a product count for less.
    pub steps: f64,
    pub work: f64,
    pub remark: Option<Remark>,
}

impl Piece {
    pub fn statements(&self) -> Vec<StmtId> {
        match self {
            Piece::Kernel(kernel) => kernel.statements.clone(),
            Piece::Sequential { body, .. } => body.iter().flat_map(Piece::statements).collect(),
        }
    }

    fn time(&self) -> f64 {
        match self {
            Piece::Kernel(kernel) => {
                LAUNCH + (kernel.steps * LATENCY).max(kernel.work * THROUGHPUT)
            }
            Piece::Sequential { time, .. } => *time,
        }
    }
}

pub(super) fn time(pieces: &[Piece]) -> f64 {
    pieces.iter().map(Piece::time).sum()
}

/// The sum of the rows of a band, along which every dependence that the band carries advances.
fn wavefront(band: &[Row]) -> Row {
    let sum = |(id, first): (StmtId, &Linear)| {
        let mut sum = first.clone();
        for function in band[1..].iter().filter_map(|row| row.get(id)) {
            sum.shift += function.shift;
            sum.coefficients.iter_mut().zip(&function.coefficients).for_each(|(a, b)| *a += b);
        }
        (id, sum)
    };
    band[0].iter().map(sum).collect()
}

impl<'a> Search<'a> {
    pub fn new(mut planner: Planner<'a>, mapping: Mapping, keeps_temporaries: bool) -> Search<'a> {
        for id in (0..planner.scop.statements.len() as u32).map(StmtId) {
            let trips = &mut planner.progress_mut(id).trips;
            for (count, _) in
                trips.counts.iter_mut().zip(&trips.is_short).filter(|(_, short)| !**short)
            {
                *count = count.max(LEAST_TRIPS);
            }
        }
        Search { planner, mapping, keeps_temporaries, trials: 0 }
    }

    fn is_tied(&self, dependence: &Dependence) -> bool {
        self.planner.is_tied(dependence)
            || self.planner.binds_loop(dependence)
            || (self.keeps_temporaries && self.planner.expanded.contains(&dependence.array))
    }

    /// The pieces that run `statements`, in order.
    pub fn divide(
        &mut self,
        statements: &[StmtId],
        dependences: &[Dependence],
    ) -> Result<Vec<Piece>> {
        self.planner.budget.spend(statements.len() as u64 + dependences.len() as u64)?;
        let ordering = dependences.iter().filter(|d| d.is_ordering()).map(|d| (d.source, d.sink));
        let ties = dependences.iter().filter(|d| self.is_tied(d)).map(|d| (d.sink, d.source));
        let mut pieces = Vec::new();
        for component in components(statements, ordering.chain(ties)) {
            pieces.extend(self.component(&component, &among(dependences, &component))?);
        }
        self.fuse(pieces, statements, dependences)
    }

    /// Runs `attempt`, and then forgets the loops that it gave to `statements`.
    pub fn tentatively<T>(
        &mut self,
        statements: &[StmtId],
        attempt: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let saved: Vec<_> =
            statements.iter().map(|&id| self.planner.progress(id).clone()).collect();
        let result = attempt(self);
        for (&id, progress) in statements.iter().zip(saved) {
            *self.planner.progress_mut(id) = progress;
        }
        result
    }

    fn component(
        &mut self,
        statements: &[StmtId],
        dependences: &[Dependence],
    ) -> Result<Vec<Piece>> {
        let planner = &self.planner;
        let problem = Problem {
            scop: planner.scop,
            statements,
            freedoms: statements.iter().map(|&id| planner.progress(id).freedom.clone()).collect(),
            dependences,
            is_tied: &|dependence| planner.is_tied(dependence),
        };
        let (grid, carrying): (Vec<Row>, Vec<Row>) =
            find_band(problem, Vec::new(), planner.budget)?
                .into_iter()
                .partition(|row| row.carries(dependences) == Carries::Nothing);
        let serial_loops = planner.rank(statements).saturating_sub(grid.len());
        let kernel = self.kernel(statements, grid);
        // A change must pay well, since the model is rough.
        let mut to_beat = (LAUNCH + (kernel.steps * LATENCY).max(kernel.work * THROUGHPUT)) / 2.0;
        let least = LAUNCH + kernel.work * THROUGHPUT;
        let mut best = vec![Piece::Kernel(kernel)];
        if serial_loops == 0 || to_beat <= least {
            return Ok(best);
        }
        let mut consider = |pieces: Option<Vec<Piece>>, to_beat: &mut f64| {
            if let Some(pieces) = pieces.filter(|pieces| time(pieces) < *to_beat) {
                (*to_beat, best) = (0.9 * time(&pieces), pieces);
            }
        };
        let split = self
            .tentatively(statements, |search| search.split(statements, &carrying, dependences))?;
        consider(split, &mut to_beat);
        if serial_loops < 2 {
            return Ok(best);
        }
        let mut rows = carrying.clone();
        rows.extend((carrying.len() > 1).then(|| wavefront(&carrying)));
        for (k, row) in rows.iter().enumerate() {
            let trips = self.trips(row);
            if trips * LAUNCH >= to_beat || (k > 0 && self.trials > MOST_TRIALS) {
                continue;
            }
            let piece = self.tentatively(statements, |search| {
                let mut step = search.planner.point_loop(row, Plan::InOrder, false);
                let remark = (k == carrying.len()).then(|| {
                    step.name = "wave".into();
                    let message = "the loops run in wavefronts, each of which is parallel";
                    Remark::new(RemarkKind::Reordered, step.span, message)
                });
                search.sequential((step, trips), statements, &row.open(dependences), remark)
            })?;
            consider(Some(vec![piece]), &mut to_beat);
        }
        if self.mapping == Mapping::Tuned {
            consider(self.blocked(statements, &carrying)?, &mut to_beat);
        }
        if rows.is_empty() {
            consider(self.as_written(statements, dependences)?, &mut to_beat);
        }
        Ok(best)
    }

    fn kernel(&mut self, statements: &[StmtId], grid: Vec<Row>) -> Kernel {
        let cost = |&id: &StmtId| {
            let is_product =
                grid.len() > 1 && self.planner.has_product_shape(id, &self.planner.open_dims(id));
            self.work(&[id]) / if is_product { REUSE } else { 1.0 }
        };
        let work = statements.iter().map(cost).sum();
        let steps = self.tentatively(statements, |search| {
            grid.iter().for_each(|row| _ = search.planner.point_loop(row, Plan::InOrder, true));
            search.work(statements)
        });
        Kernel { statements: statements.to_vec(), grid, steps, work, remark: None }
    }

    fn work(&self, statements: &[StmtId]) -> f64 {
        let instances = |&id: &StmtId| -> f64 {
            self.planner.open_dims(id).iter().map(|&dim| self.planner.trips(id, dim)).product()
        };
        statements.iter().map(instances).sum()
    }

    /// About how many values a row takes.
    pub fn trips(&self, row: &Row) -> f64 {
        let values = |(id, function): (StmtId, &Linear)| {
            let along = |direction: &Vector| {
                let moved = direction.iter().enumerate().filter(|(_, step)| **step != 0);
                let room = moved
                    .map(|(dim, step)| (self.planner.trips(id, dim) - 1.0) / step.abs() as f64);
                dot(direction, &function.coefficients).abs() as f64 * room.fold(f64::MAX, f64::min)
            };
            1.0 + self.planner.progress(id).freedom.directions().iter().map(along).sum::<f64>()
        };
        row.iter().map(values).fold(1.0, f64::max)
    }

    /// Puts a loop on the host around its statements.
    pub fn enter(&mut self, step: &Loop) {
        self.trials += 1;
        for (id, value) in &step.values {
            self.planner.progress_mut(*id).outer.push(value.clone());
        }
    }

    /// A loop on the host, inside which the dependences that are still `open` remain.
    fn sequential(
        &mut self,
        (step, trips): (Loop, f64),
        statements: &[StmtId],
        open: &[Dependence],
        remark: Option<Remark>,
    ) -> Result<Piece> {
        self.enter(&step);
        let body = self.divide(statements, open)?;
        Ok(Piece::Sequential { time: trips * time(&body), step, body, remark })
    }

    /// For a component whose band carries nothing: the source's first loop that does, on the host.
    fn as_written(
        &mut self,
        statements: &[StmtId],
        dependences: &[Dependence],
    ) -> Result<Option<Vec<Piece>>> {
        let Some(level) = dependences.iter().map(|dependence| dependence.level).min() else {
            return Ok(None);
        };
        let open: Vec<_> = dependences.iter().filter(|d| d.level != level).cloned().collect();
        let function = |&id: &StmtId| {
            let statement = self.planner.scop.statement(id);
            Some((id, Linear::from_aff(&statement.schedule[level], statement.depth())?))
        };
        let row: Option<Row> = statements.iter().map(function).collect();
        let trips = row.map_or(LEAST_TRIPS, |row| self.trips(&row));
        let piece = self.tentatively(statements, |search| {
            let step = search.planner.source_loop(statements, level);
            search.sequential((step, trips), statements, &open, None)
        })?;
        Ok(Some(vec![piece]))
    }

    /// The pieces of statements that are cut around a hyperplane, if that frees one of their rows.
    fn split(
        &mut self,
        statements: &[StmtId],
        rows: &[Row],
        dependences: &[Dependence],
    ) -> Result<Option<Vec<Piece>>> {
        let planner = &mut self.planner;
        let is_piece = |id: StmtId| planner.progress(id).parent != id;
        if statements.iter().any(|&id| is_piece(planner.progress(id).parent)) {
            return Ok(None);
        }
        let Some((parts, remark)) =
            planner.cut_at_hyperplane(statements, rows.iter(), dependences)?
        else {
            return Ok(None);
        };
        for part in &parts {
            for &dim in &part.confined {
                let fixed = Linear::dim(planner.scop.statement(part.id).depth(), dim);
                planner.progress_mut(part.id).freedom.fix(&fixed);
            }
        }
        let parts: Vec<StmtId> = parts.iter().map(|part| part.id).collect();
        let dependences = planner.open_dependences(&parts)?;
        let mut pieces = self.divide(&parts, &dependences)?;
        if let Some(Piece::Kernel(first)) = pieces.first_mut() {
            first.remark = Some(remark);
        }
        Ok(Some(pieces))
    }
}
