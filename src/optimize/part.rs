//! One strongly connected component: its band, and where in the nest each row would best go.

use super::estimate::{Steps, Stride, steps, steps_of, stride};
use super::planner::{Context, Planner};
use super::search::Choice;
use crate::deps::cone::{Vector, unit};
use crate::deps::memory::Dependence;
use crate::presburger::Result;
use crate::scheduler::{Carries, Linear, Problem, Row, find_band};
use crate::scop::{MemoryAccess, MemoryId, StmtId};

pub(super) struct Part {
    pub statements: Vec<StmtId>,
    pub band: Vec<Axis>,
    pub work: f64,
    /// Its one statement is a product, which lowering blocks by itself.
    pub is_product: bool,
    /// It holds a product that blocking may set free.
    pub hides_product: bool,
    /// No loop that suits its accesses can be vectorised, so the innermost one is a recurrence.
    pub is_recurrence: bool,
}

/// A row of a band, with what moving along it costs.
#[derive(Clone)]
pub(super) struct Axis {
    pub row: Row,
    pub carries: Carries,
    pub role: Role,
    pub trips: f64,
    /// Grows with the distance in memory from one iteration to the next.
    pub cost: f64,
    pub worst_stride: Stride,
    pub is_short: bool,
    /// Whether its iterations could fill vectors, were it the innermost row of the band.
    pub is_vectorizable: bool,
    /// Whether an access that the inner loops move stays put along it.
    pub has_reuse: bool,
    pub moves: Vec<Move>,
}

/// Where a row belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It may come next.
    Outer,
    /// It fills the vectors, and comes next: any loops left go inside it.
    Lanes,
    /// It fills the vectors, after the outer rows.
    LanesLater,
    /// It goes inside some other row.
    Inner,
}

/// How an access moves along a row.
#[derive(Clone, PartialEq)]
pub(super) struct Move {
    pub array: MemoryId,
    pub steps: Steps,
    /// All that the access touches in the remaining loops.
    pub elements: f64,
}

impl Part {
    pub fn new(
        planner: &Planner,
        statements: Vec<StmtId>,
        dependences: Vec<Dependence>,
        context: Context,
    ) -> Result<Part> {
        let problem = Problem {
            scop: planner.scop,
            statements: &statements,
            freedoms: statements.iter().map(|&id| planner.progress(id).freedom.clone()).collect(),
            dependences: &dependences,
            is_tied: &|dependence| planner.is_tied(dependence),
        };
        let wished = match statements.as_slice() {
            &[only] => rows_by_sum(planner, only),
            _ => Vec::new(),
        };
        let rows = find_band(problem, wished, planner.budget)?;
        // Each row is weighed inside all the others, against every dependence.
        let cuts: u64 = dependences.iter().map(|d| 20 + d.cone.cost_of_cut()).sum();
        let accesses = statements.iter().map(|&id| planner.scop.statement(id).accesses.len());
        let (rank, accesses) = (planner.rank(&statements) as u64, accesses.sum::<usize>() as u64);
        let rows_squared = (rows.len() * rows.len()) as u64;
        planner.budget.spend((1 + rows_squared) * cuts / 2 + 20 * rank * rank * accesses)?;
        Ok(Part::with_band(planner, statements, &rows, &dependences, context))
    }

    pub fn with_band(
        planner: &Planner,
        statements: Vec<StmtId>,
        rows: &[Row],
        dependences: &[Dependence],
        context: Context,
    ) -> Part {
        let is_product = !context.in_lockstep
            && planner.is_product(&statements, dependences)
            && !planner.departs(Choice::NoRegisterTile, &statements);
        let band = (0..rows.len()).map(|k| Axis::new(planner, rows, k, dependences)).collect();
        let work = planner.total_work(&statements);
        let hides_product = !is_product
            && !planner.choices.contains(&Choice::NoRegisterTile)
            && !context.is_tiled
            && context.blockings < 2
            && statements.iter().any(|&id| planner.has_product_shape(id, &planner.open_dims(id)));
        let mut part =
            Part { hides_product, statements, band, work, is_product, is_recurrence: false };
        match is_product {
            true => part.keep_batch_rows(planner),
            false => part.assign_roles(planner, context),
        }
        part
    }

    /// A product shares only those loops with its neighbours that leave it a product.
    fn keep_batch_rows(&mut self, planner: &Planner) {
        let statement = self.statements[0];
        self.band.retain(|axis| {
            let dim = axis.row.get(statement).and_then(|function| function.only_dim());
            let mut dims = planner.open_dims(statement);
            dims.retain(|&other| Some(other) != dim);
            axis.carries == Carries::Nothing && planner.stays_product(&self.statements, &dims)
        });
    }

    fn assign_roles(&mut self, planner: &Planner, context: Context) {
        let is_whole = self.band.len() == planner.rank(&self.statements);
        let lanes = if context.in_vector { None } else { self.lanes(planner, is_whole) };
        let mut inner: Vec<bool> = self.band.iter().map(|axis| axis.is_short).collect();
        match lanes {
            Some(lanes) if self.band[lanes].carries == Carries::Nothing => {
                for (axis, is_inner) in self.band.iter().zip(&mut inner) {
                    *is_inner |= self.sums_nearby(planner, axis)
                        && !axis.is_short
                        && !planner.departs(Choice::InnermostLanes, &self.statements);
                }
                if let Some(across) = self
                    .transposed_row(lanes)
                    .filter(|_| context.is_tiled && !planner.settings.is_for_c)
                {
                    inner[across] = true;
                }
            }
            Some(_) => {}
            None if is_whole && !context.in_vector => {
                self.is_recurrence = planner.rank(&self.statements) > 1;
                let recurrent = self.cheapest(|axis| !axis.is_short && !axis.is_vectorizable);
                if let Some(contiguous) = recurrent.or(self.cheapest(|axis| !axis.is_short)) {
                    inner[contiguous] = true;
                }
            }
            None => {}
        }
        let has_outer = (0..inner.len()).any(|k| !inner[k] && Some(k) != lanes);
        let last_resort = self.band.iter().position(|axis| !axis.is_short).unwrap_or(0);
        for (k, axis) in self.band.iter_mut().enumerate() {
            axis.role = match Some(k) == lanes {
                true if has_outer => Role::LanesLater,
                true => Role::Lanes,
                false if !inner[k] || (!has_outer && lanes.is_none() && k == last_resort) => {
                    Role::Outer
                }
                false => Role::Inner,
            };
        }
        // Lanes that depend on one another must be innermost, but for short loops inside a sum.
        let has_only_short = |k: usize| {
            self.band[k].carries == Carries::Reductions
                && self.band.iter().enumerate().all(|(other, axis)| other == k || axis.is_short)
        };
        if lanes.is_some_and(|k| self.band[k].carries != Carries::Nothing && !has_only_short(k))
            && self.band.len() > 1
        {
            for axis in &mut self.band {
                axis.role = match axis.role {
                    Role::Lanes | Role::LanesLater => Role::LanesLater,
                    _ if axis.is_short && has_outer => Role::Inner,
                    _ => Role::Outer,
                };
            }
        }
    }

    /// The row with the lowest cost among those that pass `test`; the later one wins a tie.
    fn cheapest(&self, test: impl Fn(&Axis) -> bool) -> Option<usize> {
        let cost = |&k: &usize| {
            let axis = &self.band[k];
            axis.cost * if axis.carries == Carries::Reductions { 1.6 } else { 1.0 }
        };
        let passing = (0..self.band.len()).rev().filter(|&k| test(&self.band[k]));
        passing.min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    /// The row whose iterations should fill the vectors.
    fn lanes(&self, planner: &Planner, is_whole: bool) -> Option<usize> {
        let guess = self.likeliest_lanes(planner, is_whole);
        let is_chosen = |&k: &usize| {
            let axis = &self.band[k];
            let is_fit = axis.is_vectorizable
                && axis.trips >= 2.0
                && (is_whole || axis.carries == Carries::Nothing);
            let is_plausible = axis.worst_stride <= Stride::Near
                || guess.is_none_or(|guess| {
                    self.band[guess].trips < 16.0 || axis.cost < 2.0 * self.band[guess].cost
                });
            is_fit
                && Some(k) != guess
                && is_plausible
                && planner
                    .source_of(&axis.row)
                    .is_some_and(|id| planner.departs(Choice::Lanes(id), &self.statements))
        };
        let searches = self.statements.iter().any(|&id| planner.scop.statement(id).has_loop());
        (0..self.band.len())
            .rev()
            .find(is_chosen)
            .or(guess)
            .filter(|_| !(searches && planner.departs(Choice::NoLanes, &self.statements)))
    }

    fn likeliest_lanes(&self, planner: &Planner, is_whole: bool) -> Option<usize> {
        let is_single = planner.rank(&self.statements) == 1;
        let best = self.cheapest(|axis| {
            axis.is_vectorizable
                && (!axis.is_short || is_single)
                && (is_whole || axis.carries == Carries::Nothing)
        })?;
        let axis = &self.band[best];
        let nearest = self.cheapest(|axis| !axis.is_short).unwrap_or(best);
        let is_near = axis.worst_stride <= Stride::Near;
        // A recurrence along the rows is vectorised across them, but from outside.
        let crosses_recurrence = axis.carries == Carries::Nothing
            && self.band.iter().any(|other| !other.is_vectorizable && !other.is_short);
        (is_near || (is_whole && !crosses_recurrence && axis.cost <= self.band[nearest].cost))
            .then_some(best)
    }

    /// A parallel row that is contiguous where the lanes are not. Inside the vector loop, it lets
    /// square blocks be transposed in registers.
    fn transposed_row(&self, lanes: usize) -> Option<usize> {
        let is_contiguous = |next: &Move| matches!(&next.steps[..], [outer @ .., 1 | -1] if outer.iter().all(|&s| s == 0));
        let is_crossed = |array: MemoryId| {
            self.band[lanes].moves.iter().any(|next| next.array == array && !is_contiguous(next))
        };
        let is_far = matches!(self.band[lanes].worst_stride, Stride::Far(_));
        (0..self.band.len()).filter(|&k| is_far && k != lanes).find(|&k| {
            let axis = &self.band[k];
            axis.carries == Carries::Nothing
                && axis.moves.iter().any(|next| is_contiguous(next) && is_crossed(next.array))
        })
    }

    /// Whether a row only accumulates, from memory close by. Inside the vector loop it then keeps
    /// the sums in registers.
    fn sums_nearby(&self, planner: &Planner, axis: &Axis) -> bool {
        let stays = |id: StmtId, access: &MemoryAccess| {
            let freedom = &planner.progress(id).freedom;
            let direction = axis.row.get(id).and_then(|function| freedom.along(function));
            direction.is_none_or(|d| stride(planner.scop, access, &d) == Stride::Zero)
        };
        let stores_in_place = |&id: &StmtId| {
            planner.stored_accesses(id).all(|access| !access.is_write() || stays(id, access))
                && !planner.scop.statement(id).pinned
        };
        let accumulates = |&id: &StmtId| {
            let mut accesses = planner.scop.statement(id).accesses.iter();
            accesses.any(|access| access.is_write() && stays(id, access))
        };
        axis.worst_stride <= Stride::Near
            && self.statements.iter().all(stores_in_place)
            && self.statements.iter().any(accumulates)
    }
}

/// For a sum into an element such as `x[i + j]`, rows that finish one element at a time: the
/// subscript, and the shorter of its loops in either direction.
fn rows_by_sum(planner: &Planner, id: StmtId) -> Vec<Row> {
    let (statement, open) = (planner.scop.statement(id), planner.open_dims(id));
    let sum = statement.reduction.map(|reduction| &statement.accesses[reduction.write]);
    let mut rows = Vec::new();
    for subscript in sum.iter().flat_map(|sum| sum.index.iter().flatten()) {
        let involved = open.iter().filter(|&&dim| subscript.involves_dim(dim));
        let mut both = Linear { shift: 0, coefficients: vec![0; statement.depth()].into() };
        for &dim in involved {
            both.coefficients[dim] = subscript.dim_coefficient(dim).to_i64().unwrap_or(0);
        }
        if let [a, b] = both.dims().collect::<Vec<_>>()[..]
            && subscript.is_affine()
            && both.coefficients.iter().all(|step| step.abs() <= 1)
        {
            let shorter = if planner.trips(id, a) < planner.trips(id, b) { a } else { b };
            let forwards = Linear::dim(statement.depth(), shorter);
            let mut backwards = forwards.clone();
            backwards.coefficients[shorter] = -1;
            rows.extend([both, forwards, backwards].map(|row| Row::from_iter([(id, row)])));
        }
    }
    rows
}

impl Axis {
    fn new(planner: &Planner, band: &[Row], k: usize, dependences: &[Dependence]) -> Axis {
        let row = &band[k];
        let others = || band.iter().enumerate().filter(move |(j, _)| *j != k).map(|(_, row)| row);
        let mut axis = Axis {
            row: row.clone(),
            carries: row.carries(dependences),
            role: Role::Outer,
            trips: 1.0,
            cost: 0.0,
            worst_stride: Stride::Zero,
            is_short: true,
            is_vectorizable: true,
            has_reuse: false,
            moves: Vec::new(),
        };
        let most_work = row.iter().map(|(id, _)| planner.work(id)).fold(1.0, f64::max);
        for (id, function) in row.iter() {
            let mut freedom = planner.progress(id).freedom.clone();
            others().filter_map(|other| other.get(id)).for_each(|other| freedom.fix(other));
            if let Some(direction) = freedom.along(function) {
                axis.add_statement(planner, id, &direction, planner.work(id) / most_work);
            }
        }
        if axis.carries != Carries::Nothing {
            let carried: Vec<_> = row.carried(dependences).cloned().collect();
            let innermost = others().fold(carried, |open, other| other.open(&open));
            axis.is_vectorizable = row.carried(&innermost).all(|d| planner.suits_lanes(row, d));
        }
        axis
    }

    /// Counts the accesses of a statement that does `share` of the busiest one's work.
    fn add_statement(&mut self, planner: &Planner, id: StmtId, direction: &Vector, share: f64) {
        let dims = planner.open_dims(id);
        let is_busy = share >= 0.1;
        if let Some(dim) = direction.iter().position(|&step| step != 0).filter(|_| is_busy) {
            self.trips = self.trips.max(planner.trips(id, dim));
            self.is_short &= planner.is_short(id, dim);
        }
        let mut moving = (0..direction.len()).filter(|&dim| direction[dim] != 0);
        if is_busy && moving.all(|dim| planner.progress(id).trips.is_block[dim]) {
            (self.cost, self.worst_stride) =
                (self.cost + 100.0, self.worst_stride.max(Stride::Far(0)));
        }
        for access in planner.stored_accesses(id) {
            let stride = stride(planner.scop, access, direction);
            self.cost += share
                * match stride {
                    Stride::Zero => 0.5,
                    Stride::Unit => 1.0,
                    Stride::Near => 3.0,
                    Stride::Far(subscripts) => 8.0 + subscripts as f64,
                    Stride::Irregular => 4.0,
                }
                * if access.is_write() { 1.25 } else { 1.0 };
            if is_busy {
                self.worst_stride = self.worst_stride.max(stride);
                let moves_inside = |&dim: &usize| {
                    direction[dim] == 0
                        && !planner.is_short(id, dim)
                        && super::estimate::stride(
                            planner.scop,
                            access,
                            &unit(direction.len(), dim),
                        ) != Stride::Zero
                };
                self.has_reuse |= stride == Stride::Zero && dims.iter().any(moves_inside);
            }
        }
        for access in &planner.scop.statement(id).accesses {
            let likely = || steps_of(access.likely.as_ref()?, direction);
            if let Some(steps) =
                steps(access, direction).or_else(likely).filter(|s| s.iter().any(|&s| s != 0))
            {
                let elements = planner.elements(id, access, &dims);
                let next = Move { array: access.array, steps, elements };
                if !self.moves.contains(&next) {
                    self.moves.push(next);
                }
            }
        }
    }
}
