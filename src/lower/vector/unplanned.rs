//! Vectors for innermost loops that no plan covers, where no dependence test is needed: counted
//! loops in which each iteration has its own elements, loops whose iterations mostly do nothing
//! (`skip`), and the free work of the others (`staged`). An innermost `While` that counts and has
//! no exit becomes a `For`, even if it gets no vectors.

use rustc_hash::FxHashMap;

use super::counting::{Counted, Counting};
use crate::ir::analysis::{Usage, all_touches, any_stmt, visit_nodes};
use crate::ir::{
    Event, Expr, ExprKind, Facts, FloatMode, Fold, Plan, RemarkKind, Span, Stmt, StmtKind, Update,
    VarId,
};
use crate::lower::Lowering;
use crate::lower::jam::unroll_scalar_loops;
use crate::lower::location::offset_of;

/// How often each variable is read.
pub(in crate::lower) type Reads = FxHashMap<VarId, usize>;

fn reads(stmts: &[Stmt]) -> Reads {
    let mut reads = Reads::default();
    visit_nodes(stmts, |node| {
        if let ExprKind::Var(var) = node.kind() {
            *reads.entry(*var).or_default() += 1;
        }
    });
    reads
}

impl Lowering<'_> {
    /// For the code of a region.
    pub(in crate::lower) fn vectorize_unplanned(&mut self, mut code: Vec<Stmt>) -> Vec<Stmt> {
        let has_while = any_stmt(&code, &mut |stmt| matches!(stmt.kind, StmtKind::While(..)));
        if has_while {
            self.tidy_opaque_loops(&mut code, false);
        }
        let code = unroll_scalar_loops(code);
        self.reads = if has_while { reads(&code) } else { Reads::default() };
        self.unplanned(code)
    }

    pub(in crate::lower) fn unplanned(&mut self, stmts: Vec<Stmt>) -> Vec<Stmt> {
        if self.machine.vector_bits == 0 {
            return stmts;
        }
        let mut out = Vec::with_capacity(stmts.len());
        for mut stmt in stmts {
            if let Some(code) = self.counted(out.last(), &stmt) {
                out.extend(code);
                continue;
            }
            if let Some(code) = self.skipping(&stmt).or_else(|| self.staging(&stmt)) {
                self.has_changed = true;
                out.extend(code);
                continue;
            }
            if !matches!(&stmt.kind, StmtKind::For(own) if !matches!(own.plan, Plan::InOrder | Plan::Threads(_)))
            {
                stmt.bodies_mut().for_each(|body| *body = self.unplanned(std::mem::take(body)));
            }
            out.push(stmt);
        }
        out
    }

    /// For code outside the regions.
    pub(in crate::lower) fn skip_in_searches(
        &mut self,
        stmts: &mut [Stmt],
        is_region: &dyn Fn(&Stmt) -> bool,
    ) {
        for stmt in stmts.iter_mut().filter(|stmt| !is_region(stmt)) {
            let Some(code) = self.skipping(stmt) else {
                stmt.bodies_mut().for_each(|body| self.skip_in_searches(body, is_region));
                continue;
            };
            let event = Stmt::new(StmtKind::Event(Event::Optimized), stmt.span);
            stmt.kind = StmtKind::If(
                Expr::bool(true),
                [vec![event], self.enclose_vectors(code)].concat(),
                Vec::new(),
            );
        }
    }

    /// A `While` that counts, as a `For`: in vectors if it can be, and else in order.
    fn counted(&mut self, before: Option<&Stmt>, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let counted = self.as_counted(before, stmt)?;
        let made = self.in_vectors(&counted, stmt.span).unwrap_or_else(|| {
            self.unplanned(vec![Stmt::new(StmtKind::For(counted.in_order.clone()), stmt.span)])
        });
        Some(counted.around(made))
    }

    /// Such a loop in vectors, if it only accumulates variables and stores to elements of its own.
    fn in_vectors(&mut self, whole: &Counted, span: Span) -> Option<Vec<Stmt>> {
        let (mut counted, counting) = (whole.in_order.clone(), &whole.counting);
        let (usage, own) = (Usage::of(&counted.body), reads(&counted.body));
        let has_stores = self.stores_apart(&counted.body, counting)?;
        for top in &mut counted.body {
            top.visit_mut(&mut |inner| {
                let is_carried = inner.assignee().is_some_and(|own| usage.exposed.contains(own));
                inner.update = self.as_update(inner).filter(|_| is_carried);
            });
        }
        let shared =
            usage.assigned.iter().filter(|var| own.get(var) != self.reads.get(var)).collect();
        counted.plan = Plan::Vector;
        counted.facts = Facts {
            shared,
            is_erratic: !has_stores && whole.known_trips().is_none(),
            ..Facts::delaying([u32::MAX])
        };
        if has_stores {
            // Only later is it known which words other threads may touch.
            self.survey(&counted).ok()?;
            return Some(vec![Stmt::new(StmtKind::For(counted), span)]);
        }
        let (vectors, shape) =
            self.vectorize(&counted, span).and_then(|made| self.unless_unbounded(made)).ok()?;
        self.remark(
            RemarkKind::Vectorized,
            span,
            format!("{} runs in {shape}", self.name(counting.number)),
        );
        self.has_changed = true;
        Some(vectors)
    }

    /// Whether `body` stores. None unless all that it does to each written array is to elements that
    /// move with the iteration, and lie closer together than they move.
    fn stores_apart(&self, body: &[Stmt], counting: &Counting) -> Option<bool> {
        let mut touches = Vec::new();
        all_touches(body, |touch| touches.push(touch));
        let is_written =
            |array| touches.iter().any(|touch| touch.is_store && touch.access.array == array);
        let mut is_unsteady = |node: &Expr| match node.kind() {
            ExprKind::Var(var) => counting.changing.contains(var),
            kind => matches!(kind, ExprKind::Load(from) if is_written(from.array)),
        };
        let mut stores = touches.iter().filter(|touch| touch.is_store).peekable();
        let has_stores = stores.peek().is_some();
        let are_apart = stores.all(|store| {
            let offset = offset_of(self.function, store.access);
            let mut others =
                touches.iter().filter(|other| other.access.array == store.access.array);
            let step = offset
                .slope(counting.number)
                .and_then(|slope| slope.as_int())
                .map_or(0, i64::unsigned_abs);
            !offset.any(&mut is_unsteady)
                && others.all(|other| {
                    offset_of(self.function, other.access)
                        .distance(&offset)
                        .is_some_and(|apart| apart.unsigned_abs() < step)
                })
        });
        are_apart.then_some(has_stores)
    }

    /// What the model would say of `x = x op e`.
    fn as_update(&self, stmt: &Stmt) -> Option<Update> {
        let StmtKind::Assign(var, value) = &stmt.kind else { return None };
        let fold = Fold::of(value, true).filter(|_| value.ty() != crate::ir::Type::Bool)?;
        let (result, term) = fold.sides(value);
        let is_free = !value.ty().is_float() || self.float == FloatMode::Relaxed && fold.is_sum();
        (is_free && *result.kind() == ExprKind::Var(*var) && !term.uses(*var))
            .then_some(Update { statement: u32::MAX, fold })
    }
}
