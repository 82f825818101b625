//! Vectors for innermost loops that no plan covers, where no dependence test is needed: counted
//! loops in which each iteration has its own elements, loops whose iterations mostly do nothing
//! (`skip`), and the free work of the others (`staged`). An innermost `While` that counts and has
//! no exit becomes a `For`, even if it gets no vectors.

use rustc_hash::FxHashMap;

use super::counting::{Counting, step_of};
use super::opaque::is_unchanged;
use crate::ir::analysis::{Usage, all_touches, any_stmt, assigned, loads, visit_nodes};
use crate::ir::{
    BinaryOp, CompareOp, Event, Expr, ExprKind, Facts, FloatMode, Fold, For, Overflow, Plan,
    RemarkKind, Span, Stmt, StmtKind, Update, VarId,
};
use crate::lower::Lowering;
use crate::lower::location::offset_of;
use crate::lower::make::{Code, counter};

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
    pub(in crate::lower) fn vectorize_unplanned(&mut self, code: Vec<Stmt>) -> Vec<Stmt> {
        let has_while = any_stmt(&code, &mut |stmt| matches!(stmt.kind, StmtKind::While(..)));
        self.reads = if has_while { reads(&code) } else { Reads::default() };
        self.unplanned(code)
    }

    pub(in crate::lower) fn unplanned(&mut self, stmts: Vec<Stmt>) -> Vec<Stmt> {
        if self.machine.vector_bits == 0 {
            return stmts;
        }
        let mut out = Vec::with_capacity(stmts.len());
        for mut stmt in stmts {
            if let Some(code) = self.counted(&stmt) {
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

    /// For an innermost `While` without exits whose test reads a variable that it steps: how it counts,
    /// and the rest of its body in terms of the iteration's number.
    pub(super) fn counting(&mut self, test: &Expr, body: &[Stmt]) -> Option<(Counting, Vec<Stmt>)> {
        let inductions =
            Vec::from_iter(body.iter().rev().map_while(|last| self.induction(last, test)));
        let (work, steps) = body.split_at(body.len() - inductions.len());
        let (changing, stepped) = (assigned(work), assigned(steps));
        let is_other = &mut |inner: &Stmt| {
            !matches!(inner.kind, StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::If(..))
        };
        if stepped.len() < inductions.len()
            || !stepped.is_disjoint(&changing)
            || any_stmt(work, is_other)
        {
            return None;
        }
        let tested = stepped.iter().find(|&var| test.uses(var))?;
        let number = counter(self.function, &self.function.var(tested).name.clone());
        let (counting, mut body) = (Counting { number, inductions, changing }, work.to_vec());
        body.iter_mut().for_each(|top| top.visit_mut(&mut |inner| counting.statement(inner)));
        Some((counting, body))
    }

    /// A `While` that counts, as a `For`: in vectors if it can be, and else in order.
    fn counted(&mut self, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let StmtKind::While(test, whole) = &stmt.kind else { return None };
        let ((counting, body), mut code) = (self.counting(test, whole)?, Code::new(stmt.span));
        let mut is_fixed = true;
        loads(test, true, &mut |bound| is_fixed &= is_unchanged(bound.access, &body));
        let each: Option<Vec<Expr>> =
            test.conjuncts().iter().map(|part| counting.trips(part)).collect();
        let trips = each.filter(|_| is_fixed)?.into_iter().reduce(|a, b| a.least(&b))?;
        let trips = code.bind(self.function, "trips", trips);
        let in_order = For::new(counting.number, (Expr::int(0), trips.clone()), 1, body);
        let made = self.in_vectors(in_order.clone(), &counting, stmt.span);
        code.stmts.extend(made.unwrap_or_else(|| {
            self.unplanned(vec![Stmt::new(StmtKind::For(in_order), stmt.span)])
        }));
        counting.advance(&trips, &mut code);
        let mut guarded = code.nested();
        guarded.when(test.clone(), code.stmts);
        Some(guarded.stmts)
    }

    /// Such a loop in vectors, if it only accumulates variables and stores to elements of its own.
    fn in_vectors(
        &mut self,
        mut counted: For,
        counting: &Counting,
        span: Span,
    ) -> Option<Vec<Stmt>> {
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
        counted.facts = Facts { shared, is_erratic: !has_stores, ..Facts::delaying([u32::MAX]) };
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

    /// The variable that `stmt` steps and by how much, unless it could wrap while `test` holds.
    fn induction(&self, stmt: &Stmt, test: &Expr) -> Option<(Expr, i64)> {
        let StmtKind::Assign(var, next) = &stmt.kind else { return None };
        let (step, now) = (step_of(*var, next)?, self.function.read(*var));
        let is_promised = matches!(
            next.kind(),
            ExprKind::Binary(BinaryOp::Add(Overflow::Absent) | BinaryOp::Sub(Overflow::Absent), ..)
        );
        let stops_in_time = step == 1
            && matches!(test.kind(), ExprKind::Compare(CompareOp::Lt, own, _) if *own == now);
        let wraps_harmlessly = now.ty().bytes() == 8 && !test.uses(*var);
        (is_promised || stops_in_time || wraps_harmlessly).then_some((now, step))
    }

    /// Whether `body` stores. None unless all that it does to each written array is to one element,
    /// which moves with the iteration.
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
            offset
                .slope(counting.number)
                .and_then(|slope| slope.as_int())
                .is_some_and(|slope| slope != 0)
                && !offset.any(&mut is_unsteady)
                && others.all(|other| offset_of(self.function, other.access) == offset)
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
