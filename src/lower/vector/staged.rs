//! Vectors for the part of a sequential loop that does not wait for earlier iterations.
//!
//! An expression is *free* if it reads only the counter, invariants and arrays that the loop does
//! not write. Costly ones, such as the bin of a histogram or the input of a filter, are computed for
//! a stretch of iterations into buffers, from which the loop then reads them in order.

use rustc_hash::FxHashSet;

use crate::ir::analysis::{
    Usage, VarSet, all_touches, any_stmt, greatest_length, is_lazy, loads, touches, visit_all,
};
use crate::ir::{
    Access, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, For, Plan, RemarkKind, Stmt, StmtKind,
    Type, VarId, cost,
};
use crate::lower::Lowering;
use crate::lower::jam::check_copyable;
use crate::lower::make::{Code, Range, UNREMARKED, add, buffer, counter, less, load, number};

/// The iterations of a stretch, and the fewest that are worth one.
const STRETCH: i64 = 256;
const SHORTEST: i64 = 32;
/// Variables are replaced by their values, which could otherwise explode.
const LARGEST_VALUE: usize = 200;
const MOST_BUFFERS: usize = 8;
/// The cycles of an expression that is worth a store and a load.
const COSTLY: f64 = 1.9;

struct Stager<'a, 'b> {
    lowering: &'a mut Lowering<'b>,
    counter: VarId,
    written: Vec<ArrayId>,
    assigned: VarSet,
    /// The loads that every iteration makes.
    certain: Vec<&'a Access>,
    /// The variables that now hold a free expression.
    values: Vec<(VarId, Expr)>,
    /// An iteration's place in its stretch.
    slot: Expr,
    buffers: Vec<(Expr, ArrayId)>,
}

impl Stager<'_, '_> {
    /// `e` with no variable that the loop assigns, if it is free and may be computed early.
    fn free(&self, e: &Expr, is_certain: bool) -> Option<Expr> {
        let e = e.with_values(&|var| {
            self.values.iter().find(|own| own.0 == var).map(|own| own.1.clone())
        });
        let mut is_free =
            e.size() <= LARGEST_VALUE && !self.assigned.occurs_in(&e) && !e.may_trap();
        is_free = is_free && (is_certain || !e.any(&mut Expr::is_call));
        if is_free {
            loads(&e, true, &mut |touch| {
                is_free &= !self.written.contains(&touch.access.array)
                    && (is_certain || self.certain.contains(&touch.access));
            });
        }
        is_free.then_some(e)
    }

    fn expr(&mut self, e: &Expr, is_certain: bool) -> Expr {
        let is_widening = matches!(e.kind(), ExprKind::Cast(a) if a.ty().bytes() < e.ty().bytes());
        let is_costly = |free: &Expr| {
            free.uses(self.counter) && self.lowering.issue_cycles([free], self.counter) >= COSTLY
        };
        let Some(free) = self.free(e, is_certain).filter(|free| !is_widening && is_costly(free))
        else {
            let mut is_first = true;
            return e.map_operands(|operand| {
                self.expr(operand, is_certain && (std::mem::take(&mut is_first) || !is_lazy(e)))
            });
        };
        let element = if e.ty() == Type::Bool { Type::I32 } else { e.ty() };
        let known = self.buffers.iter().find(|own| own.0 == free).map(|own| own.1);
        let array = known.unwrap_or_else(|| {
            let array =
                buffer(self.lowering.function, "staged", element, Expr::int(STRETCH), UNREMARKED);
            self.buffers.push((free, array));
            array
        });
        let staged = load(Access::proved(array, vec![self.slot.clone()]), element, 1);
        if e.ty() == Type::Bool {
            Expr::compare(CompareOp::Ne, staged, number(element, 1, 0))
        } else {
            staged
        }
    }

    fn stmts(&mut self, stmts: &mut [Stmt], is_certain: bool) {
        for stmt in stmts {
            let value = match &stmt.kind {
                StmtKind::Assign(_, value) if is_certain => self.free(value, true),
                _ => None,
            };
            // If nothing reads it in the end, the back end drops it.
            if value.is_none() {
                stmt.map_exprs(|e| self.expr(e, is_certain));
            }
            stmt.bodies_mut().for_each(|body| self.stmts(body, false));
            if let Some(var) = stmt.assignee() {
                self.values.retain(|own| own.0 != var);
                self.values.extend(value.map(|value| (var, value)));
            }
        }
    }
}

impl Lowering<'_> {
    /// The code for an innermost loop that runs in order, if enough of its work is free.
    pub(super) fn staging(&mut self, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let StmtKind::For(counted) = &stmt.kind else { return None };
        let is_other = &mut |inner: &Stmt| {
            !matches!(inner.kind, StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::If(..))
        };
        if counted.plan != Plan::InOrder
            || counted.step != 1
            || any_stmt(&counted.body, is_other)
            || greatest_length(&counted.start, &counted.end).is_some_and(|most| most < SHORTEST)
        {
            return None;
        }
        let usage = Usage::of(&counted.body);
        check_copyable(counted, &usage).ok()?;
        let (mut written, mut certain) = (Vec::new(), Vec::new());
        all_touches(&counted.body, |touch| {
            written.extend(touch.is_store.then_some(touch.access.array))
        });
        counted.body.iter().for_each(|top| {
            touches(top, &mut |touch| certain.extend(touch.is_certain.then_some(touch.access)))
        });

        let first = counter(self.function, "stretch");
        let (slot, mut serial) =
            (Expr::counter(counted.counter).minus(&Expr::counter(first)), counted.body.clone());
        let mut stager = Stager {
            lowering: self,
            counter: counted.counter,
            written,
            assigned: usage.assigned.clone(),
            certain,
            values: Vec::new(),
            slot,
            buffers: Vec::new(),
        };
        stager.stmts(&mut serial, true);
        let Stager { buffers, slot, written, .. } = stager;
        // While a recurrence waits, the processor does the free work by itself.
        let saved = self.issue_cycles(buffers.iter().map(|own| &own.0), counted.counter)
            - 0.6 * buffers.len() as f64;
        if !(1..=MOST_BUFFERS).contains(&buffers.len())
            || saved < 1.0 + 1.2 * waiting(&serial, &usage.carried(), &written)
        {
            return None;
        }

        let mut fill = Code::new(stmt.span);
        for (value, array) in &buffers {
            fill.store(
                Access::proved(*array, vec![slot.clone()]),
                value.clone().cast(self.function.array(*array).element),
            );
        }
        let own = Range::new(
            Expr::counter(first),
            add(&Expr::counter(first), STRETCH).least(&counted.end),
        );
        let fill = For::new(counted.counter, (own.start.clone(), own.end.clone()), 1, fill.stmts);
        let (stmts, shape) = self.vectorize(&fill, stmt.span).ok()?;
        let (mut stretch, mut staged, mut code) =
            (Code { stmts, span: stmt.span }, Code::new(stmt.span), Code::new(stmt.span));
        stretch.repeat(counted.counter, &own, 1, serial);
        staged.repeat(first, &Range::of(counted), STRETCH, stretch.stmts);
        buffers.iter().for_each(|own| staged.enclose(own.1));
        code.branch(
            less(&Range::of(counted).length(), &Expr::int(SHORTEST)),
            vec![stmt.clone()],
            staged.stmts,
        );
        let message = format!(
            "{} computes in {shape} what does not wait for earlier iterations",
            self.name(counted.counter)
        );
        self.remark(RemarkKind::Vectorized, stmt.span, message);
        Some(code.stmts)
    }

    /// The cycles for which scalar code for these expressions keeps the core busy in a loop.
    fn issue_cycles<'e>(&self, all: impl IntoIterator<Item = &'e Expr>, counter: VarId) -> f64 {
        fn distinct<'e>(e: &'e Expr, nodes: &mut FxHashSet<&'e Expr>) {
            if nodes.insert(e) && !matches!(e.kind(), ExprKind::Load(_)) {
                e.for_each_operand(|operand| distinct(operand, nodes));
            }
        }
        let mut nodes = FxHashSet::default();
        all.into_iter().for_each(|e| distinct(e, &mut nodes));
        let cycles = |node: &Expr| match node.kind() {
            _ if !node.uses(counter) => 0.0,
            ExprKind::Load(_) => cost::SIMPLE,
            // Addresses take these in.
            ExprKind::Binary(BinaryOp::Add(_) | BinaryOp::Sub(_), ..) if node.ty() == Type::I64 => {
                0.0
            }
            _ => self.machine.issue(node, (1.0, &|_| false), self.float),
        };
        nodes.into_iter().map(cycles).sum()
    }
}

/// About how many cycles an iteration waits for the one before it.
fn waiting(body: &[Stmt], carried: &VarSet, written: &[ArrayId]) -> f64 {
    fn wait(e: &Expr, known: &[(VarId, f64)], written: &[ArrayId]) -> Option<f64> {
        match e.kind() {
            ExprKind::Var(var) => known.iter().rfind(|own| own.0 == *var).map(|own| own.1),
            // Where data choose the element, neighbouring iterations seldom meet.
            ExprKind::Load(from) => (written.contains(&from.array)
                && from.operands().all(Expr::is_plain))
            .then_some(0.0),
            _ => {
                let mut longest = None;
                e.for_each_operand(|operand| {
                    longest = [longest, wait(operand, known, written)]
                        .into_iter()
                        .flatten()
                        .reduce(f64::max)
                });
                longest.map(|longest| longest + e.latency())
            }
        }
    }
    let (mut known, mut longest) = (Vec::from_iter(carried.iter().map(|var| (var, 0.0))), 0.0f64);
    visit_all(body, |stmt| {
        if let StmtKind::Assign(_, value) | StmtKind::Store(_, value) = &stmt.kind
            && let Some(cycles) = wait(value, &known, written)
        {
            known.extend(stmt.assignee().map(|var| (var, cycles)));
            if stmt.assignee().map_or(carried.is_empty(), |var| carried.contains(var)) {
                longest = longest.max(cycles);
            }
        }
    });
    longest
}
