//! Counting the statement instances and the busy invocations of a dispatch, without running it.

use super::{Program, Recording};
use crate::ir::{Expr, Type, Value, VarId, eval};

/// A dispatch counts as parallel with this many busy invocations.
const ENOUGH: u64 = 64;

/// The loops that a kernel stands for, over the host function's variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Census {
    /// The variables whose values a launch passes.
    pub inputs: Vec<VarId>,
    pub work: Vec<Work>,
}

#[derive(Clone, Debug)]
pub(crate) enum Work {
    Instance,
    Branch(Expr, Vec<Work>, Vec<Work>),
    Loop { counter: VarId, start: Expr, end: Expr, step: i64, spread: Spread, body: Vec<Work> },
}

/// Each `period` iterations of a loop are dealt to `invocations`, `run` neighbours at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spread {
    pub invocations: u64,
    pub run: u64,
    pub period: u64,
}

impl Spread {
    pub const SERIAL: Spread = Spread { invocations: 1, run: 1, period: u64::MAX };
    pub const PARALLEL: Spread = Spread { invocations: 1, run: 1, period: 1 };

    fn invocations_for(self, iterations: u64) -> u64 {
        let in_last = (iterations % self.period).div_ceil(self.run).min(self.invocations);
        iterations / self.period * self.invocations + in_last
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    instances: f64,
    /// Never more than really are.
    busy: u64,
}

impl Work {
    fn depends_on(&self, var: VarId) -> bool {
        let any = |body: &[Work]| body.iter().any(|work| work.depends_on(var));
        match self {
            Work::Instance => false,
            Work::Branch(test, then, otherwise) => test.uses(var) || any(then) || any(otherwise),
            Work::Loop { start, end, body, .. } => start.uses(var) || end.uses(var) || any(body),
        }
    }
}

struct Counter {
    values: Vec<Option<Value>>,
}

impl Counter {
    fn value(&self, e: &Expr) -> i64 {
        eval::expr(e, &|var| self.values[var.index()]).map_or(0, |value| value.bits() as i64)
    }

    fn count(&mut self, body: &[Work]) -> Tally {
        let mut total = Tally::default();
        for work in body {
            let tally = self.count_one(work);
            total.instances += tally.instances;
            total.busy = total.busy.max(tally.busy);
        }
        total
    }

    fn count_one(&mut self, work: &Work) -> Tally {
        let (counter, start, end, step, spread, body) = match work {
            Work::Instance => return Tally { instances: 1.0, busy: 1 },
            Work::Branch(test, then, otherwise) => {
                return self.count(if self.value(test) != 0 { then } else { otherwise });
            }
            Work::Loop { counter, start, end, step, spread, body } => {
                (*counter, self.value(start), self.value(end), *step, *spread, body)
            }
        };
        let trips = (end.saturating_sub(start).max(0) as u64).div_ceil(step as u64);
        if !body.iter().any(|work| work.depends_on(counter)) {
            let once = self.count(body);
            let busy = once.busy.saturating_mul(spread.invocations_for(trips));
            return Tally { instances: once.instances * trips as f64, busy };
        }
        let (mut total, mut widest) = (Tally::default(), 0);
        for trip in 0..trips {
            let value = start + trip as i64 * step;
            self.values[counter.index()] = Some(Value::from_int(Type::I64, value));
            let tally = self.count(body);
            total.instances += tally.instances;
            widest = widest.max(tally.busy);
            if spread.invocations_for(trip + 1) > spread.invocations_for(trip) {
                total.busy = total.busy.saturating_add(tally.busy);
            }
        }
        Tally { busy: total.busy.max(widest), ..total }
    }
}

impl Program {
    /// The share of statement instances in dispatches of at least 64 busy invocations.
    pub fn parallel_share(&self, recording: &Recording) -> f64 {
        let mut counter = Counter { values: vec![None; self.host.vars.len()] };
        let mut known = rustc_hash::FxHashMap::default();
        let (mut parallel, mut all) = (0.0, 0.0);
        for dispatch in &recording.dispatches {
            let census = &self.kernels[dispatch.kernel].census;
            let count = || {
                for (var, value) in census.inputs.iter().zip(&dispatch.census_inputs) {
                    counter.values[var.index()] = Some(*value);
                }
                counter.count(&census.work)
            };
            let tally =
                known.entry((dispatch.kernel, &dispatch.census_inputs)).or_insert_with(count);
            all += tally.instances;
            if tally.busy >= ENOUGH {
                parallel += tally.instances;
            }
        }
        if all > 0.0 { parallel / all } else { 0.0 }
    }
}
