//! The invocations of one workgroup: each runs alone from one barrier to the next.
//!
//! A barrier orders only workgroup memory. So all the invocations of a dispatch are one team for
//! the buffers, and those of a workgroup are one for its own arrays, from barrier to barrier.

use super::races::{Races, Team};
use super::{Memory, State, Translator};
use crate::ir::device::{Kernel, Space};
use crate::ir::{ArrayId, CallError, Expr, RawArgument, Span, Stmt, StmtKind, Value};

/// The position of the team that starts afresh at each barrier.
const BETWEEN_BARRIERS: usize = 1;

/// Runs the workgroups of one dispatch, one after another.
pub(crate) struct Workgroup<'k> {
    kernel: &'k Kernel,
    scalars: &'k [Value],
    /// Kernels have no vectors, so each variable's slot is its number.
    slots: Vec<usize>,
    /// All false: each invocation has its own `State`.
    private: Vec<bool>,
    /// Each with its number in the dispatch.
    invocations: Vec<(i64, State)>,
    started: i64,
    races: Races,
}

fn has_barrier(stmt: &Stmt) -> bool {
    stmt.kind == StmtKind::Barrier || stmt.bodies().flatten().any(has_barrier)
}

fn translator<'f>(kernel: &'f Kernel, slots: &'f [usize], private: &'f [bool]) -> Translator<'f> {
    Translator {
        function: &kernel.function,
        slots,
        private,
        written: &[],
        in_team: true,
        span: Span::default(),
    }
}

/// Runs `code` in each invocation, as a member of the teams.
fn each<T>(
    invocations: &mut [(i64, State)],
    races: &mut Races,
    code: impl Fn(&mut State) -> T,
) -> Vec<T> {
    let run = |(number, state): &mut (i64, State)| {
        races.teams.iter_mut().for_each(|team| team.member = *number);
        std::mem::swap(&mut state.races, races);
        let result = code(state);
        std::mem::swap(&mut state.races, races);
        result
    };
    invocations.iter_mut().map(run).collect()
}

impl<'k> Workgroup<'k> {
    pub fn new(kernel: &'k Kernel, scalars: &'k [Value]) -> Workgroup<'k> {
        let slots = (0..=kernel.function.vars.len()).collect();
        let (private, mut races) = (vec![false; kernel.function.vars.len()], Races::default());
        races.teams = vec![Team::of("invocations"), Team::of("invocations")];
        // A tile stages whole chunks, whatever lies past the edges of its nest.
        races.loads_ahead = kernel.function.body.iter().any(has_barrier);
        Workgroup { kernel, scalars, slots, private, invocations: Vec::new(), started: 0, races }
    }

    /// # Safety
    /// `arrays` may be read and written as the kernel's arrays.
    pub unsafe fn run(&mut self, group: [u32; 3], arrays: &[RawArgument]) -> Result<(), CallError> {
        let Kernel { function, workgroup_size: [nx, ny, nz], .. } = self.kernel;
        let memory = |(array, raw): (ArrayId, &RawArgument)| {
            let first_team = match self.kernel.arrays[array.index()] {
                _ if self.kernel.atomic.contains(&array) => usize::MAX,
                Space::Buffer { is_written: false, .. } => usize::MAX,
                Space::Buffer { .. } => 0,
                Space::Workgroup { .. } => BETWEEN_BARRIERS,
            };
            Memory { first_team, ..Memory::of(raw) }
        };
        let invocation = |k: u32| {
            let mut state = State::new(function.vars.len(), 0);
            state.arrays = (0..).map(ArrayId).zip(arrays).map(memory).collect();
            let ids = self.kernel.group_id.iter().chain(&self.kernel.local_id);
            for (var, id) in ids.zip(group.into_iter().chain([k % nx, k / nx % ny, k / nx / ny])) {
                state.slots[var.index()] = id.into();
            }
            for (var, value) in self.kernel.scalars.iter().zip(self.scalars) {
                state.slots[var.index()] = value.bits();
            }
            (self.started + i64::from(k), state)
        };
        // Backwards, so that a dependence between invocations shows.
        self.invocations = (0..nx * ny * nz).rev().map(invocation).collect();
        self.started += i64::from(nx * ny * nz);
        self.races.teams[BETWEEN_BARRIERS].touched.clear();
        self.together(&function.body);
        self.invocations.iter_mut().find_map(|(_, state)| state.trap.take()).map_or(Ok(()), Err)
    }

    fn together(&mut self, body: &[Stmt]) {
        for run in body.chunk_by(|a, b| !has_barrier(a) && !has_barrier(b)) {
            match &run[0].kind {
                _ if !has_barrier(&run[0]) => {
                    let code = translator(self.kernel, &self.slots, &self.private).body(run);
                    each(&mut self.invocations, &mut self.races, code);
                }
                StmtKind::If(test, then, otherwise) => {
                    let taken = if self.agreed(test) != 0 { then } else { otherwise };
                    self.together(taken);
                }
                StmtKind::For(counted) => {
                    let range = self.agreed(&counted.start)..self.agreed(&counted.end);
                    for value in range.step_by(counted.step as usize) {
                        for (_, state) in &mut self.invocations {
                            state.slots[counted.counter.index()] = value as u64;
                        }
                        self.together(&counted.body);
                    }
                }
                // Another order after each barrier shows one that is missing.
                _ => {
                    self.invocations.reverse();
                    self.races.teams[BETWEEN_BARRIERS].touched.clear();
                }
            }
        }
    }

    fn agreed(&mut self, e: &Expr) -> i64 {
        let value = translator(self.kernel, &self.slots, &self.private).expr(e);
        let values = each(&mut self.invocations, &mut self.races, value);
        assert!(values.iter().all(|value| *value == values[0]), "invocations part at a barrier");
        values[0] as i64
    }
}
