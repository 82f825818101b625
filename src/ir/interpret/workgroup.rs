//! The invocations of one workgroup: each runs alone from one barrier to the next.

use super::{Memory, State, Translator};
use crate::ir::device::Kernel;
use crate::ir::{CallError, Expr, RawArgument, Span, Stmt, StmtKind, Value};

pub(crate) struct Workgroup<'k> {
    kernel: &'k Kernel,
    scalars: &'k [Value],
    /// Kernels have no vectors, so each variable's slot is its number.
    slots: Vec<usize>,
    invocations: Vec<State>,
}

fn has_barrier(stmt: &Stmt) -> bool {
    stmt.kind == StmtKind::Barrier || stmt.bodies().flatten().any(has_barrier)
}

impl<'k> Workgroup<'k> {
    pub fn new(kernel: &'k Kernel, scalars: &'k [Value]) -> Workgroup<'k> {
        let slots = (0..=kernel.function.vars.len()).collect();
        Workgroup { kernel, scalars, slots, invocations: Vec::new() }
    }

    /// # Safety
    /// `arrays` may be read and written as the kernel's arrays.
    pub unsafe fn run(&mut self, group: [u32; 3], arrays: &[RawArgument]) -> Result<(), CallError> {
        let Kernel { function, workgroup_size: [nx, ny, nz], .. } = self.kernel;
        let invocation = |k: u32| {
            let mut state = State::new(function.vars.len(), 0);
            state.arrays = arrays.iter().map(Memory::of).collect();
            let ids = self.kernel.group_id.iter().chain(&self.kernel.local_id);
            for (var, id) in ids.zip(group.into_iter().chain([k % nx, k / nx % ny, k / nx / ny])) {
                state.slots[var.index()] = id.into();
            }
            for (var, value) in self.kernel.scalars.iter().zip(self.scalars) {
                state.slots[var.index()] = value.bits();
            }
            state
        };
        // Backwards, so that a dependence between invocations shows.
        self.invocations = (0..nx * ny * nz).rev().map(invocation).collect();
        self.together(&function.body);
        self.invocations.iter_mut().find_map(|state| state.trap.take()).map_or(Ok(()), Err)
    }

    fn together(&mut self, body: &[Stmt]) {
        for run in body.chunk_by(|a, b| !has_barrier(a) && !has_barrier(b)) {
            match &run[0].kind {
                _ if !has_barrier(&run[0]) => {
                    let function = &self.kernel.function;
                    let code = Translator { function, slots: &self.slots, span: Span::default() }
                        .body(run);
                    self.invocations.iter_mut().for_each(|state| _ = code(state));
                }
                StmtKind::If(test, then, otherwise) => {
                    let taken = if self.agreed(test) != 0 { then } else { otherwise };
                    self.together(taken);
                }
                StmtKind::For(counted) => {
                    let range = self.agreed(&counted.start)..self.agreed(&counted.end);
                    for value in range.step_by(counted.step as usize) {
                        for state in &mut self.invocations {
                            state.slots[counted.counter.index()] = value as u64;
                        }
                        self.together(&counted.body);
                    }
                }
                // Another order after each barrier shows one that is missing.
                _ => self.invocations.reverse(),
            }
        }
    }

    fn agreed(&mut self, e: &Expr) -> i64 {
        let function = &self.kernel.function;
        let value = Translator { function, slots: &self.slots, span: Span::default() }.expr(e);
        let values: Vec<u64> = self.invocations.iter_mut().map(value).collect();
        assert!(values.iter().all(|value| *value == values[0]), "invocations part at a barrier");
        values[0] as i64
    }
}
