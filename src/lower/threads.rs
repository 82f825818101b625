//! Threaded loops: an estimate of their work, and private copies for their reductions.

use super::instructions::size;
use super::make::{
    ADD, Code, MUL, Range, UNREMARKED, add, buffer, choose, counter, load, quotient, scale,
    substitute, twin,
};
use super::{Lowering, Refusal};
use crate::ir::analysis::{Usage, VarSet, assigned, map_all, visit_all};
use crate::ir::{
    Access, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, Facts, Fold, For, Function, Machine,
    Offsets, Partial, Plan, Span, Stmt, StmtKind, Type, Value, VarId,
};

/// Assumed for a loop whose count of iterations depends on data.
const UNKNOWN_TRIPS: f64 = 8.0;

pub(super) fn real(value: f64) -> Expr {
    Expr::constant(Value::from_float(Type::F64, value))
}

pub(super) fn product(a: Expr, b: Expr) -> Expr {
    Expr::binary(MUL, a.cast(Type::F64), b.cast(Type::F64))
}

/// The cost of statements with each counter at the middle of its range.
struct Estimate {
    middles: Vec<(VarId, Expr)>,
    unknown: VarSet,
    lanes: f64,
}

impl Estimate {
    fn inside(counted: &For, machine: &Machine) -> Estimate {
        let lanes = f64::from((machine.vector_bits / 128).max(1));
        Estimate { middles: Vec::new(), unknown: assigned(&counted.body), lanes }
    }

    fn known(&self, e: &Expr) -> Option<Expr> {
        let middles = self.middles.iter().rev();
        let e = middles.fold(e.clone(), |e, (var, middle)| match e.uses(*var) {
            true => substitute(&e, *var, middle),
            false => e,
        });
        let is_safe = e.is_plain() && !e.any(&mut Expr::is_call);
        (is_safe && !self.unknown.occurs_in(&e)).then_some(e)
    }

    /// The number of iterations, and the cost of one.
    fn of_loop(&mut self, counted: &For, code: &mut Code, function: &mut Function) -> (Expr, Expr) {
        let Some((start, end)) = self.known(&counted.start).zip(self.known(&counted.end)) else {
            self.unknown.insert(counted.counter);
            return (real(UNKNOWN_TRIPS), self.of(&counted.body, code, function));
        };
        let range = Range::new(start, end);
        let middle = add(&range.start.plus(&range.end), -1).floor_div(2);
        self.middles.push((counted.counter, code.bind(function, "middle", middle)));
        let work = self.of(&counted.body, code, function);
        self.middles.pop();
        // The middle of a skewed tile may be empty while the tile is not.
        (range.trips(counted.step).greatest(&Expr::int(1)), work)
    }

    fn of(&mut self, stmts: &[Stmt], code: &mut Code, function: &mut Function) -> Expr {
        let (mut flat, mut loops) = (0, Vec::new());
        for stmt in stmts {
            match &stmt.kind {
                StmtKind::For(counted) => {
                    let (trips, mut work) = self.of_loop(counted, code, function);
                    if matches!(counted.plan, Plan::Vector | Plan::Product { .. }) {
                        work = product(work, real(1.0 / self.lanes));
                    }
                    loops.push(product(trips, work));
                }
                StmtKind::While(_, body) => {
                    loops.push(product(real(UNKNOWN_TRIPS), self.of(body, code, function)));
                }
                StmtKind::Assign(..) | StmtKind::Store(..) => {
                    flat += size(std::slice::from_ref(stmt));
                }
                _ => {
                    flat += 3;
                    loops.extend(stmt.bodies().map(|body| self.of(body, code, function)));
                }
            }
        }
        (loops.into_iter()).fold(real(flat as f64), |a, b| Expr::binary(ADD, a, b))
    }
}

/// Fills in the work of each threaded loop, in code that is not lowered any further.
pub(crate) fn weigh_threads(function: &mut Function, stmts: &mut Vec<Stmt>, machine: &Machine) {
    for mut stmt in std::mem::take(stmts) {
        match &mut stmt.kind {
            StmtKind::For(counted) if counted.plan == Plan::threads() => {
                let mut code = Code::new(stmt.span);
                let (_, work) =
                    Estimate::inside(counted, machine).of_loop(counted, &mut code, function);
                let work = code.bind(function, "work", work);
                let (mut readers, first) = (vec![work.clone()], stmts.len());
                for middle in code.stmts.into_iter().rev() {
                    if let StmtKind::Assign(var, value) = &middle.kind
                        && readers.iter().any(|reader| reader.uses(*var))
                    {
                        readers.push(value.clone());
                        stmts.insert(first, middle);
                    }
                }
                counted.plan = Plan::Threads(work);
            }
            _ => stmt.bodies_mut().for_each(|body| weigh_threads(function, body, machine)),
        }
        stmts.push(stmt);
    }
}

/// The code around the chunks of a loop with reductions.
struct Chunks {
    /// Numbers a chunk, while it runs and while its results are joined.
    chunk: VarId,
    count: Expr,
    before: Code,
    start: Code,
    finish: Code,
    join: Code,
    buffers: Vec<ArrayId>,
}

impl Lowering<'_> {
    /// The loop with its work filled in and no reductions left, and whether it had any.
    pub(super) fn share_out(
        &mut self,
        counted: &For,
        span: Span,
    ) -> Result<(Vec<Stmt>, bool), Refusal> {
        let (usage, facts) = (Usage::of(&counted.body), &counted.facts);
        let is_delayed = |stmt: &Stmt| facts.partial(stmt) == Some(&Partial::Delayed);
        let variables = self.accumulators(counted, &usage, is_delayed)?;
        let mut arrays: Vec<(ArrayId, Fold, &Offsets)> = Vec::new();
        visit_all(&counted.body, |stmt| {
            if let (StmtKind::Store(to, _), Some(update)) = (&stmt.kind, stmt.update)
                && let Some(partial) = facts.partial(stmt)
            {
                if let Some(known) = arrays.iter().find(|known| known.0 == to.array) {
                    return assert_eq!(
                        known.1,
                        update.fold.joining(),
                        "copies are joined in one way"
                    );
                }
                let Partial::Copied(offsets) = partial else {
                    panic!(
                        "threads update `{}` without copies",
                        self.function.array(to.array).name
                    );
                };
                arrays.push((to.array, update.fold.joining(), offsets));
            }
        });
        let mut code = Code::new(span);
        let (trips, work) = self.trips_and_work(counted, &mut code);
        let range = Range::of(counted);
        if variables.is_empty() && arrays.is_empty() {
            code.planned(
                counted.counter,
                &range,
                counted.step,
                Plan::Threads(work),
                counted.body.clone(),
            );
            return Ok((code.stmts, false));
        }

        // The count of chunks depends only on sizes, so the result is the same from run to run.
        let total = code.bind(self.function, "work", product(trips, work));
        let trips = code.bind(self.function, "trips", range.trips(counted.step));
        let pays = Expr::compare(CompareOp::Ge, total.clone(), real(Machine::WORTH_THREADS));
        let most = Expr::int(self.machine.threads as i64).least(&trips.greatest(&Expr::int(1)));
        let mut chunks = Chunks {
            chunk: counter(self.function, "chunk"),
            count: code.bind(self.function, "chunks", choose(pays, most, Expr::int(1))),
            start: code.nested(),
            finish: code.nested(),
            join: code.nested(),
            before: code,
            buffers: Vec::new(),
        };
        let mut body = counted.body.clone();
        for (var, fold) in variables {
            self.split_variable(var, fold, &mut body, &mut chunks);
        }
        for (array, join, offsets) in arrays {
            self.split_array((array, offsets), (join, facts), &mut body, &mut chunks);
        }

        let border = |k: i64| {
            let done = quotient(&trips.times(&add(&Expr::counter(chunks.chunk), k)), &chunks.count);
            range.start.plus(&scale(&done, counted.step))
        };
        let mut task = chunks.start;
        let own = Range::new(
            task.bind(self.function, "first", border(0)).greatest(&range.start),
            task.bind(self.function, "end", border(1)).least(&range.end),
        );
        task.repeat(counted.counter, &own, counted.step, body);
        task.stmts.extend(chunks.finish.stmts);
        let all = Range::below(chunks.count.clone());
        let share = Expr::binary(BinaryOp::Div, total, chunks.count.cast(Type::F64));
        let mut scope = Code::new(span);
        scope.planned(chunks.chunk, &all, 1, Plan::Threads(share), task.stmts);
        scope.repeat(chunks.chunk, &all, 1, chunks.join.stmts);
        chunks.buffers.iter().for_each(|array| scope.enclose(*array));
        chunks.before.when(range.is_inhabited(), scope.stmts);
        Ok((chunks.before.stmts, true))
    }

    /// About how many operations a whole loop does, as `F64`.
    pub(super) fn work(&mut self, counted: &For, code: &mut Code) -> Expr {
        let (trips, each) = self.trips_and_work(counted, code);
        product(trips, each)
    }

    fn trips_and_work(&mut self, counted: &For, code: &mut Code) -> (Expr, Expr) {
        let mut estimate = Estimate::inside(counted, self.machine);
        estimate.of_loop(counted, code, self.function)
    }

    fn split_variable(&mut self, var: VarId, fold: Fold, body: &mut [Stmt], chunks: &mut Chunks) {
        let ty = self.function.var(var).ty;
        let own = twin(self.function, var, 1);
        let read = self.function.read(own);
        map_all(body, |e| substitute(e, var, &read));
        for stmt in body {
            stmt.visit_mut(&mut |inner| match &mut inner.kind {
                StmtKind::Assign(target, _) if *target == var => *target = own,
                _ => {}
            });
        }
        let slots = Expr::int(self.machine.threads as i64);
        let partial = buffer(self.function, "partial", ty, slots, chunks.join.span);
        let slot = Access::proved(partial, vec![Expr::counter(chunks.chunk)]);
        chunks.buffers.push(partial);
        chunks.start.assign(own, fold.identity(ty));
        chunks.finish.store(slot.clone(), read);
        (chunks.join).assign(var, fold.apply(self.function.read(var), load(slot, ty, 1)));
    }

    fn split_array(
        &mut self,
        (array, (least, greatest)): (ArrayId, &Offsets),
        (join, facts): (Fold, &Facts),
        body: &mut [Stmt],
        chunks: &mut Chunks,
    ) {
        let (name, ty) =
            (self.function.array(array).name.clone(), self.function.array(array).element);
        let mut updated = Range::new(least.clone(), add(greatest, 1));
        if !self.function.lacks_length(array) {
            // The bounds hold all that is updated, but may hold more than the array does.
            let length = Expr::new(Type::I64, 1, ExprKind::Length(array));
            updated = Range::new(updated.start.greatest(&Expr::int(0)), updated.end.least(&length));
        }
        let most = add(&updated.length(), 63).greatest(&Expr::int(0));
        let first = chunks.before.bind(self.function, "first", updated.start);
        let length = updated.end.minus(&first).greatest(&Expr::int(0));
        let length = chunks.before.bind(self.function, "length", length);
        // Copies start on cache lines of their own.
        let pitch = scale(&add(&length, 63).floor_div(64), 64);
        let all = pitch.times(&chunks.count);
        let copies = buffer(self.function, &name, ty, all, chunks.join.span);
        self.capacities.push((copies, vec![most, Expr::int(self.machine.threads as i64)]));
        chunks.buffers.push(copies);
        let base = Expr::counter(chunks.chunk).times(&pitch);
        let copy = |offset: &Expr| Access::proved(copies, vec![base.plus(offset)]);
        for stmt in body {
            stmt.visit_mut(&mut |inner| {
                if let StmtKind::Store(to, _) = &inner.kind
                    && to.array == array
                    && facts.partial(inner).is_some()
                    && let Some((fold, term)) = inner.term()
                {
                    let own = copy(&self.function.offset(to).minus(&first));
                    let value = fold.apply(load(own.clone(), ty, 1), term.clone());
                    let copied = StmtKind::Store(own, value);
                    if !to.checked {
                        return inner.kind = copied;
                    }
                    // Outside the array, the store as written fails.
                    let [offset, length] = [
                        self.function.offset(to),
                        Expr::new(Type::I64, 1, ExprKind::Length(array)),
                    ]
                    .map(|e| e.cast(Type::U64));
                    let [copied, failing] =
                        [copied, inner.kind.clone()].map(|kind| vec![Stmt::new(kind, inner.span)]);
                    *inner = Stmt::new(
                        StmtKind::If(Expr::compare(CompareOp::Lt, offset, length), copied, failing),
                        inner.span,
                    );
                }
            });
        }

        let (element, elements) = (counter(self.function, "element"), Range::below(length));
        let own = copy(&Expr::counter(element));
        let shared = Access::proved(array, vec![first.plus(&Expr::counter(element))]);
        let joined = join.apply(load(shared.clone(), ty, 1), load(own.clone(), ty, 1));
        let (mut start, mut merge) = (Code::new(UNREMARKED), Code::new(UNREMARKED));
        start.store(own.clone(), join.identity(ty));
        merge.store(shared, joined);
        if !self.function.is_private(array) {
            // The range may reach past the array, so only what a chunk has changed is touched.
            let [new, old] = [load(own, ty, 1), join.identity(ty)].map(bits);
            let always = std::mem::take(&mut merge.stmts);
            merge.when(Expr::compare(CompareOp::Ne, new, old), always);
        }
        for (code, body) in [(&mut chunks.start, start.stmts), (&mut chunks.join, merge.stmts)] {
            let mut helper = Code::new(UNREMARKED);
            helper.planned(element, &elements, 1, Plan::Vector, body);
            code.stmts.extend(helper.stmts);
        }
    }
}

/// A number as an integer, which tells the two zeros apart.
fn bits(e: Expr) -> Expr {
    match e.ty() {
        Type::F32 => Expr::new(Type::I32, 1, ExprKind::Bitcast(e)),
        Type::F64 => Expr::new(Type::I64, 1, ExprKind::Bitcast(e)),
        _ => e,
    }
}
