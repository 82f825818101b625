//! Unrolling, and unroll and jam.

use super::instructions::size;
use super::make::{Code, Range, add, counter, not, twin};
use super::{Lowering, Refusal};
use crate::ir::analysis::{
    Poly, Usage, VarSet, any_stmt, extreme, extremes, has_counted_loop, has_load, map_all,
};
use crate::ir::{BinaryOp, Expr, Facts, For, Function, Plan, Span, Stmt, StmtKind, VarId};

/// The most instructions that copies of a body may come to.
const LARGEST_UNROLLED: usize = 2000;

/// Inner loops with no more iterations than this, and no more instructions in all, are written out.
const SHORT_TRIPS: i64 = 16;
const SHORT_SIZE: usize = 256;

/// One of the iterations that run together.
struct Iteration {
    counter: VarId,
    value: Expr,
    /// Its own variables, each after the one that it stands for.
    private: Vec<(VarId, VarId, Expr)>,
}

impl Iteration {
    fn at(counter: VarId, value: Expr) -> Iteration {
        let private = Vec::new();
        Iteration { counter, value, private }
    }

    fn expr(&self, e: &Expr) -> Expr {
        e.with_values(&|var| match self.private.iter().find(|p| p.0 == var) {
            Some((_, _, read)) => Some(read.clone()),
            None => (var == self.counter).then(|| self.value.clone()),
        })
    }

    fn own(&self, var: VarId) -> VarId {
        self.private.iter().find(|p| p.0 == var).map_or(var, |p| p.1)
    }

    fn stmts(&self, stmts: &[Stmt]) -> Vec<Stmt> {
        let mut copy = stmts.to_vec();
        map_all(&mut copy, |e| self.expr(e));
        for stmt in &mut copy {
            stmt.visit_mut(&mut |inner| match &mut inner.kind {
                StmtKind::Assign(var, _) => *var = self.own(*var),
                StmtKind::For(counted) => {
                    counted.facts.shared =
                        counted.facts.shared.iter().map(|var| self.own(var)).collect();
                }
                _ => {}
            });
        }
        copy
    }
}

/// Writes out the loops in `stmts` that have a few iterations, known now, and no plan to keep.
pub(super) fn unroll_short_loops(stmts: Vec<Stmt>) -> Vec<Stmt> {
    unroll_where(stmts, &|_| true)
}

/// The same for those that run in order, and lie in no loop in lockstep or product.
pub(super) fn unroll_scalar_loops(stmts: Vec<Stmt>) -> Vec<Stmt> {
    unroll_where(stmts, &|counted| matches!(counted.plan, Plan::InOrder | Plan::Threads(_)))
}

fn unroll_where(stmts: Vec<Stmt>, is_open: &dyn Fn(&For) -> bool) -> Vec<Stmt> {
    let mut out = Vec::with_capacity(stmts.len());
    for mut stmt in stmts {
        if matches!(&stmt.kind, StmtKind::For(counted) if !is_open(counted)) {
            out.push(stmt);
            continue;
        }
        for body in stmt.bodies_mut() {
            *body = unroll_where(std::mem::take(body), is_open);
        }
        match &stmt.kind {
            StmtKind::For(counted) if let Some(trips) = short_trips(counted) => {
                for k in 0..trips {
                    let value = add(&counted.start, k * counted.step);
                    out.extend(Iteration::at(counted.counter, value).stmts(&counted.body));
                }
            }
            _ => out.push(stmt),
        }
    }
    out
}

fn short_trips(counted: &For) -> Option<i64> {
    let is_free =
        matches!(counted.plan, Plan::InOrder | Plan::Unroll(_) | Plan::Jam(_) | Plan::Diagonal(_));
    if !is_free || !is_straight(&counted.body) || has_load(&counted.start) {
        return None;
    }
    let length = Poly::of(&counted.end).distance(&Poly::of(&counted.start))?;
    let trips = (length.max(0) + counted.step - 1) / counted.step;
    let is_short = trips <= SHORT_TRIPS && trips as usize * size(&counted.body) <= SHORT_SIZE;
    (is_short && !Usage::of(&counted.body).assigned.occurs_in(&counted.start)).then_some(trips)
}

pub(super) fn is_straight(stmts: &[Stmt]) -> bool {
    use StmtKind::*;
    !any_stmt(stmts, &mut |stmt| {
        !matches!(stmt.kind, Assign(..) | Store(..) | If(..) | Prefetch(_))
    })
}

/// About how many instructions `stmts` come to, once the loops among them are unrolled as planned.
fn unrolled_size(stmts: &[Stmt]) -> usize {
    let growth = |stmt: &Stmt| {
        let copies = match &stmt.kind {
            StmtKind::For(For { plan: Plan::Unroll(copies), .. }) => usize::from(*copies),
            _ => 1,
        };
        let grown = |body: &Vec<Stmt>| (copies.max(1) * unrolled_size(body)) - size(body);
        stmt.bodies().map(grown).sum::<usize>()
    };
    size(stmts) + stmts.iter().map(growth).sum::<usize>()
}

/// Refuses a loop whose bounds could not be evaluated a second time, or whose body cannot be copied.
pub(super) fn check_copyable(counted: &For, usage: &Usage) -> Result<(), Refusal> {
    let changes = |bound: &Expr| has_load(bound) || usage.assigned.occurs_in(bound);
    if changes(&counted.start) || changes(&counted.end) {
        return Err("its body may change its bounds".into());
    }
    let mut problem = None;
    any_stmt(&counted.body, &mut |stmt| {
        problem = match &stmt.kind {
            StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::If(..) => None,
            StmtKind::Prefetch(_) | StmtKind::For(_) | StmtKind::While(..) => None,
            StmtKind::Call { .. } => Some("it calls a function"),
            StmtKind::Local { .. } => Some("each iteration has an array of its own"),
            StmtKind::Fill { .. } | StmtKind::Copy { .. } => Some("it fills or copies memory"),
            _ => Some("it holds a jump"),
        };
        problem.is_some()
    });
    problem.map_or(Ok(()), |problem| Err(problem.into()))
}

impl Lowering<'_> {
    /// Runs groups of `count` iterations together: in lockstep if `jam`, else one after another.
    pub(super) fn interleave(
        &mut self,
        counted: &For,
        span: Span,
        (count, jam): (u8, bool),
    ) -> Result<(Vec<Stmt>, usize), Refusal> {
        let usage = Usage::of(&counted.body);
        check_copyable(counted, &usage)?;
        if any_stmt(&counted.body, &mut |stmt| matches!(stmt.kind, StmtKind::While(..))) {
            return Err("it holds a loop whose iterations cannot be counted".into());
        }
        // Copies of one statement must run in order, and a jam would mix them at its loop.
        let is_opaque =
            &mut |stmt: &Stmt| matches!(&stmt.kind, StmtKind::For(inner) if inner.facts.is_opaque);
        if jam && !counted.facts.is_parallel && any_stmt(&counted.body, is_opaque) {
            return Err(
                "its iterations depend on each other, around a loop that runs as written".into()
            );
        }
        let count = usize::from(count).min(LARGEST_UNROLLED / unrolled_size(&counted.body).max(1));
        if count < 2 {
            return Err("its body is too large to copy".into());
        }
        let value = |k: usize| add(&Expr::counter(counted.counter), k as i64 * counted.step);
        let mut group =
            Vec::from_iter((0..count).map(|k| Iteration::at(counted.counter, value(k))));
        let mut body = Code::new(span);
        if jam && has_counted_loop(&counted.body) {
            let private = self.private_variables(counted, &usage)?;
            for iteration in &mut group[..count - 1] {
                for var in private.iter() {
                    let own = twin(self.function, var, self.function.var(var).lanes);
                    iteration.private.push((var, own, self.function.read(own)));
                }
            }
            let mut lockstep = Lockstep {
                function: self.function,
                group: &group,
                step: counted.step,
                private,
                is_parallel: counted.facts.is_parallel,
            };
            lockstep.run(&counted.body, &mut body);
        } else {
            body.stmts = group.iter().flat_map(|i| i.stmts(&counted.body)).collect();
        }
        let (firsts, rest) = Range::of(counted).groups(counted.step, count as i64);
        let mut code = Code::new(span);
        code.repeat(counted.counter, &firsts, counted.step * count as i64, body.stmts);
        code.repeat(counted.counter, &rest, counted.step, counted.body.clone());
        Ok((code.stmts, count))
    }

    fn private_variables(&self, counted: &For, usage: &Usage) -> Result<VarSet, Refusal> {
        let has_own_plan = &mut |stmt: &Stmt| {
            matches!(&stmt.kind, StmtKind::For(inner)
                if matches!(inner.plan, Plan::Threads(_) | Plan::Product { .. }))
        };
        if any_stmt(&counted.body, has_own_plan) {
            return Err("a loop inside it is threaded or blocked".into());
        }
        let mut private = usage.assigned.clone();
        let shared = self.accumulators(counted, usage, |_| true)?;
        private.remove_all(&shared.into_iter().map(|(var, _)| var).collect());
        Ok(private)
    }
}

struct Lockstep<'a> {
    function: &'a mut Function,
    group: &'a [Iteration],
    step: i64,
    private: VarSet,
    is_parallel: bool,
}

impl Lockstep<'_> {
    fn run(&mut self, stmts: &[Stmt], code: &mut Code) {
        let is_flat = |stmt: &Stmt| !has_counted_loop(std::slice::from_ref(stmt));
        for run in stmts.chunk_by(|a, b| is_flat(a) && is_flat(b)) {
            code.span = run[0].span;
            match &run[0].kind {
                StmtKind::For(inner) => self.inner_loop(inner, run, code),
                StmtKind::If(condition, then, otherwise) if !is_flat(&run[0]) => {
                    self.branch(condition, [then, otherwise], run, code);
                }
                _ => self.in_order(run, code),
            }
        }
    }

    fn jammed(&mut self, stmts: &[Stmt], outer: &Code) -> Vec<Stmt> {
        let mut code = outer.nested();
        self.run(stmts, &mut code);
        code.stmts
    }

    /// Runs `stmts` for one iteration after another, which keeps every dependence too.
    fn in_order(&mut self, stmts: &[Stmt], code: &mut Code) {
        (code.stmts).extend(self.group.iter().flat_map(|i| i.stmts(stmts)));
    }

    /// The same for what `make` makes, as a loop if the iterations need no variables of their own.
    fn rolled(&mut self, of: &[Stmt], code: &mut Code, make: impl Fn(&Iteration, &mut Code)) {
        let usage = Usage::of(of);
        let is_used = |var| usage.exposed.contains(var) || usage.assigned.contains(var);
        if self.private.iter().any(is_used) {
            return self.group.iter().for_each(|i| make(i, code));
        }
        let (first, member) = (&self.group[0], counter(self.function, "member"));
        let mut body = code.nested();
        make(&Iteration::at(first.counter, Expr::counter(member)), &mut body);
        let end = add(&first.value, self.group.len() as i64 * self.step);
        code.repeat(member, &Range::new(first.value.clone(), end), self.step, body.stmts);
    }

    fn is_shared(&self, e: &Expr) -> bool {
        !e.uses(self.group[0].counter) && self.is_predictable(e)
    }

    /// Whether `e` has its value before any iteration runs.
    fn is_predictable(&self, e: &Expr) -> bool {
        !self.private.occurs_in(e) && !has_load(e)
    }

    fn branch(&mut self, condition: &Expr, sides: [&[Stmt]; 2], whole: &[Stmt], code: &mut Code) {
        if self.is_shared(condition) {
            let [then, otherwise] = sides.map(|side| self.jammed(side, code));
            return code.branch(condition.clone(), then, otherwise);
        }
        if !self.is_predictable(condition) {
            return self.in_order(whole, code);
        }
        let mut apart = code.nested();
        self.rolled(whole, &mut apart, |i, code| code.stmts.extend(i.stmts(whole)));
        let mut rest = apart.stmts;
        for (side, condition) in [(sides[1], not(condition.clone())), (sides[0], condition.clone())]
        {
            if has_counted_loop(side) {
                let all = Expr::all(self.group.iter().map(|i| i.expr(&condition)));
                let mut choice = code.nested();
                choice.branch(all, self.jammed(side, code), rest);
                rest = choice.stmts;
            }
        }
        code.stmts.extend(rest);
    }

    /// Jams the range that all iterations have in common, and runs what lies around it in order.
    fn inner_loop(&mut self, inner: &For, whole: &[Stmt], code: &mut Code) {
        let (same_start, same_end) = (self.is_shared(&inner.start), self.is_shared(&inner.end));
        let can_split = self.is_predictable(&inner.start) && self.is_predictable(&inner.end);
        if !(can_split && (inner.step == 1 || same_start && same_end)) {
            return self.in_order(whole, code);
        }
        let tightest = |bound: &Expr, op| {
            let all = self.group.iter().flat_map(|i| extremes(&i.expr(bound), op));
            extreme(all, op).expect("a group has an iteration")
        };
        let common =
            Range::new(tightest(&inner.start, BinaryOp::Max), tightest(&inner.end, BinaryOp::Min));
        // What lies around the common range is short, so it is not worth a plan.
        let part = |i: &Iteration, range: Range, code: &mut Code| {
            code.repeat(inner.counter, &range, 1, i.stmts(&inner.body));
        };
        if !same_start {
            self.rolled(whole, code, |i, code| {
                let end = i.expr(&inner.end).least(&common.start);
                part(i, Range::new(i.expr(&inner.start), end), code);
            });
        }
        let body = self.jammed(&inner.body, code);
        // What the jammed loop carries, its copies now pass among themselves.
        let is_parallel = inner.facts.is_parallel && self.is_parallel;
        let copies = |var| self.group.iter().map(move |i| i.own(var));
        let shared = inner.facts.shared.iter().flat_map(copies).collect();
        code.counted(For {
            plan: inner.plan.clone(),
            facts: Facts { is_parallel, shared, ..inner.facts.clone() },
            ..For::new(inner.counter, (common.start.clone(), common.end.clone()), inner.step, body)
        });
        if !same_end {
            let start = common.start.greatest(&common.end);
            self.rolled(whole, code, |i, code| {
                part(i, Range::new(start.clone(), i.expr(&inner.end)), code);
            });
        }
    }
}
