//! Whether a loop can run in vectors, and what they will hold.

use super::gather::{Gather, is_indirect};
use super::packed::summed;
use super::ragged::Ragged;
use super::widen::{counter_comparison, counter_slope, is_wide};
use crate::ir::FloatMode;
use crate::ir::analysis::{
    Poly, Touch, Usage, VarSet, has_counted_loop, has_load, touches, visit_all,
};
use crate::ir::cost::{self, Spacing, Transfer};
use crate::ir::{Access, Expr, ExprKind, For, Plan, Stmt, StmtKind, Type, VarId};
use crate::ir::{Fold, Partial};
use crate::lower::location::offset_of;
use crate::lower::math::has_call;
use crate::lower::{Lowering, Refusal};

pub(super) struct Survey {
    /// The counter, and the variables that differ from lane to lane.
    pub varying: VarSet,
    /// The variables that the loop reduces into.
    pub folds: Vec<(VarId, Fold)>,
    /// How many reductions there are, into variables or elements.
    pub accumulators: usize,
    /// In bytes: of all elements in vectors, and of those in memory.
    pub widest: usize,
    pub narrowest: usize,
    /// Whether every access is quick under a mask, given its size: no lanes lie a stride apart.
    pub is_dense: bool,
    /// The first store to neighbours that each iteration makes.
    pub leading_store: Option<Access>,
    /// Whether it holds a loop whose iterations cannot be counted.
    pub has_search: bool,
    /// The accesses that each iteration has made so far.
    made: Vec<Access>,
    /// Whether some lanes are words of several elements.
    pub has_words: bool,
    /// How many of the transfers run down through memory.
    pub backwards: usize,
    pub transfers: Vec<Transfer>,
}

/// The size of the widest element among the vectors that `e` needs; 0 if it needs none.
pub(in crate::lower) fn widest_in(e: &Expr, counter: VarId, varying: &VarSet) -> usize {
    let own = e.ty().bytes();
    match e.kind() {
        ExprKind::Var(var) if varying.contains(*var) => own,
        ExprKind::Load(access) if access.operands().any(|at| varying.occurs_in(at)) => own,
        ExprKind::Load(_) => 0,
        ExprKind::Packed(_, a, b) => {
            widest_in(a, counter, varying).max(widest_in(b, counter, varying)).max(a.ty().bytes())
        }
        ExprKind::Compare(..) if counter_comparison(e, counter, varying).is_some() => 1,
        ExprKind::Cast(a)
            if e.ty().is_integer() && counter_slope(a, counter, varying).is_some() =>
        {
            own
        }
        _ => {
            let mut widest = 0;
            e.for_each_operand(|operand| widest = widest.max(widest_in(operand, counter, varying)));
            if widest == 0 && !has_call(e) { 0 } else { widest.max(own) }
        }
    }
}

/// The counter, the `carried` variables, and those that get their values from either.
pub(super) fn varying_in(body: &[Stmt], counter: VarId, carried: VarSet) -> VarSet {
    fn spread(stmts: &[Stmt], is_masked: bool, varying: &mut VarSet) -> bool {
        let mut grew = false;
        for stmt in stmts {
            let mut varies = is_masked;
            stmt.for_each_expr(|e| varies = varies || is_wide(e, varying));
            match &stmt.kind {
                StmtKind::Assign(var, _) if varies => grew |= varying.insert(*var),
                _ => stmt.bodies().for_each(|body| grew |= spread(body, varies, varying)),
            }
        }
        grew
    }
    let mut varying = carried;
    varying.insert(counter);
    while spread(body, false, &mut varying) {}
    varying
}

impl Survey {
    /// Whether the last iteration of a vector had better take its first lane, as memory then needs no
    /// shuffles. Comparisons of the counter know only the usual order.
    pub fn is_reversed(&self, counted: &For) -> bool {
        let mut compares = has_counted_loop(&counted.body);
        crate::ir::analysis::visit_nodes(&counted.body, |node| {
            compares |= counter_comparison(node, counted.counter, &self.varying).is_some()
        });
        2 * self.backwards > self.transfers.len() && !compares && !self.has_words
    }
}

impl Lowering<'_> {
    pub(super) fn survey(&mut self, counted: &For) -> Result<Survey, Refusal> {
        let usage = Usage::of(&counted.body);
        let is_delayed = |stmt: &Stmt| counted.facts.partial(stmt) == Some(&Partial::Delayed);
        let folds = self.accumulators(counted, &usage, is_delayed)?;
        let mut survey = Survey {
            varying: varying_in(&counted.body, counted.counter, usage.carried()),
            accumulators: folds.len(),
            folds,
            widest: 1,
            narrowest: 8,
            is_dense: true,
            leading_store: None,
            has_search: false,
            made: Vec::new(),
            has_words: false,
            backwards: 0,
            transfers: Vec::new(),
        };
        self.survey_stmts(&counted.body, counted, (false, true), &mut survey)?;
        Ok(survey)
    }

    /// The cycles of one pass over the body in so many lanes.
    pub(super) fn cycles(&self, body: &[Stmt], survey: &Survey, lanes: u8) -> f64 {
        let lanes = f64::from(lanes);
        let mut cycles = cost::ITERATION
            + survey
                .transfers
                .iter()
                .map(|&transfer| self.machine.transfer(transfer, lanes))
                .sum::<f64>();
        visit_all(body, |stmt| {
            stmt.for_each_expr(|e| cycles += self.arithmetic_cycles(e, survey, lanes));
            if let StmtKind::If(test, ..) = &stmt.kind
                && lanes == 1.0
                && (has_load(test)
                    || !test
                        .read_vars()
                        .iter()
                        .all(|var| !survey.varying.contains(var) || self.context.is_counter(*var)))
            {
                cycles += cost::BRANCH;
            }
            // In order, each term waits for the one before.
            if let Some((fold, term)) = stmt.term()
                && lanes == 1.0
                && term.ty().is_float()
                && survey.accumulators > 0
            {
                cycles = cycles.max(fold.apply(term.clone(), term.clone()).latency());
            }
        });
        cycles
    }

    fn arithmetic_cycles(&self, e: &Expr, survey: &Survey, lanes: f64) -> f64 {
        if matches!(e.kind(), ExprKind::Load(_)) || !is_wide(e, &survey.varying) {
            return 0.0;
        }
        let mut cycles = self.machine.issue(
            e,
            (lanes, &|operand| is_wide(operand, &survey.varying)),
            self.float,
        );
        e.for_each_operand(|operand| cycles += self.arithmetic_cycles(operand, survey, lanes));
        cycles
    }

    /// Refuses vectors that would be no quicker than single iterations.
    pub(super) fn check_gain(
        &self,
        body: &[Stmt],
        survey: &Survey,
        lanes: u8,
    ) -> Result<(), Refusal> {
        let is_slow = |transfer: &Transfer| match transfer.spacing {
            _ if !transfer.is_masked => false,
            Spacing::Dense | Spacing::Near(_) => {
                transfer.is_store && !self.machine.can.mask(transfer.element.bytes())
            }
            spacing => spacing == Spacing::Far || spacing == Spacing::Gathered && survey.has_search,
        };
        let has_slow_masks = survey.transfers.iter().any(is_slow);
        // Around inner loops, vectors also hide latency, and rows are transposed in blocks.
        let is_nest = has_counted_loop(body) || survey.has_search;
        if is_nest && !has_slow_masks
            || self.cycles(body, survey, lanes)
                < 0.9 * f64::from(lanes) * self.cycles(body, survey, 1)
        {
            return Ok(());
        }
        let mut call = None;
        crate::ir::analysis::visit_nodes(body, |node| {
            call = call.take().or_else(|| self.lane_by_lane(node))
        });
        Err(call.unwrap_or_else(|| match () {
            () if has_slow_masks => {
                "this processor has no fast conditional loads and stores for it".into()
            }
            () if !survey.is_dense => {
                "it does little but touch elements that are not neighbours".into()
            }
            () => "this processor has no quick vector form of its arithmetic".into(),
        }))
    }

    fn survey_stmts(
        &mut self,
        stmts: &[Stmt],
        counted: &For,
        (is_masked, is_top): (bool, bool),
        survey: &mut Survey,
    ) -> Result<(), Refusal> {
        for stmt in stmts {
            let (mut varies, mut has_vectors) = (false, false);
            stmt.for_each_expr(|e| {
                varies |= is_wide(e, &survey.varying);
                has_vectors |= e.any(&mut |node| node.lanes() > 1);
            });
            if has_vectors {
                return Err("a loop around it is vectorised".into());
            }
            // Under a condition, even a division that the lanes share is done in vectors.
            stmt.for_each_expr(|e| {
                e.visit(&mut |node| {
                    if node.traps_here()
                        && !matches!(node.kind(), ExprKind::Load(_))
                        && (is_masked || e.any(&mut crate::ir::analysis::is_lazy))
                    {
                        node.visit(&mut |part| {
                            survey.widest = survey.widest.max(part.ty().bytes())
                        });
                    }
                })
            });
            if is_masked
                && !varies
                && let StmtKind::If(test, ..) | StmtKind::While(test, _) = &stmt.kind
                && test.may_trap()
            {
                return Err("a test that may fail is made only in some iterations".into());
            }
            let mut found = Vec::new();
            touches(stmt, &mut |touch| found.push(touch));
            // Lanes that have left a loop no longer evaluate its test.
            let is_masked = is_masked || varies && matches!(stmt.kind, StmtKind::While(..));
            for touch in found {
                self.survey_access(stmt, touch, counted, (is_masked, is_top), survey)?;
            }
            let width = match &stmt.kind {
                _ if let Some((_, a, _)) = summed(stmt) => widest_in(
                    stmt.term().expect("it is an update").1,
                    counted.counter,
                    &survey.varying,
                )
                .max(a.ty().bytes()),
                StmtKind::Assign(var, e) if survey.varying.contains(*var) => {
                    widest_in(e, counted.counter, &survey.varying).max(e.ty().bytes())
                }
                StmtKind::Store(_, e) => {
                    widest_in(e, counted.counter, &survey.varying).max(e.ty().bytes())
                }
                StmtKind::If(e, ..) => widest_in(e, counted.counter, &survey.varying),
                StmtKind::While(e, _) => {
                    survey.has_search = true;
                    widest_in(e, counted.counter, &survey.varying)
                }
                StmtKind::For(inner) if matches!(inner.plan, Plan::Product { .. }) => {
                    return Err("a loop inside it is blocked".into());
                }
                StmtKind::For(inner) if varies => {
                    let ragged = Ragged::of(inner, counted.counter, &survey.varying)
                        .ok_or("the bounds of a loop inside it vary irregularly")?;
                    widest_in(&ragged.condition(), counted.counter, &survey.varying)
                }
                _ => 0,
            };
            survey.widest = survey.widest.max(width);
            for body in stmt.bodies() {
                let made = survey.made.len();
                self.survey_stmts(body, counted, (is_masked || varies, false), survey)?;
                survey.made.truncate(made);
            }
        }
        Ok(())
    }

    /// Why `node` calls the library for each lane, if it does.
    fn lane_by_lane(&self, node: &Expr) -> Option<Refusal> {
        let ExprKind::Math(function, _) = node.kind() else { return None };
        if function.is_instruction() || function.has_vector_form(self.machine, self.float) {
            return None;
        }
        let name = format!("{}{}", function.name(), if node.ty() == Type::F32 { "f" } else { "" });
        Some(match function.has_vector_form(self.machine, FloatMode::Relaxed) {
            true => Refusal::needs_relaxed(format!("`{name}` on vectors would round differently")),
            false => format!("it does little but call `{name}`, which has no vector form").into(),
        })
    }

    fn survey_access(
        &mut self,
        stmt: &Stmt,
        touch: Touch,
        counted: &For,
        (is_masked, is_top): (bool, bool),
        survey: &mut Survey,
    ) -> Result<(), Refusal> {
        let (access, counter) = (touch.access, counted.counter);
        let name = &self.function.array(access.array).name;
        if access.volatile {
            return Err(format!("`{name}` is volatile").into());
        }
        let indirect = || format!("data decide which elements of `{name}` it touches").into();
        let is_skipped = (is_masked || !touch.is_certain) && !survey.made.contains(access);
        if !is_masked && touch.is_certain && !is_indirect(access, counter, &survey.varying) {
            survey.made.push(access.clone());
        }
        // What all lanes share is computed whether or not one of them needs it.
        let mut is_shared_trap = |node: &Expr| node.traps_here() && !survey.varying.occurs_in(node);
        if access.operands().any(|at| has_call(at) || is_skipped && at.any(&mut is_shared_trap)) {
            return Err(indirect());
        }
        let transfer = |spacing| Transfer {
            spacing,
            element: touch.ty,
            is_store: touch.is_store,
            is_masked: is_skipped
                || is_masked && touch.is_store && !self.rewrites(access, touch.ty),
        };
        if let Some(gather) = Gather::of(self.function, access, counter, &survey.varying) {
            if touch.is_store {
                return Err(match is_indirect(access, counter, &survey.varying) {
                    true => indirect(),
                    false => format!("the elements of `{name}` are not evenly spaced").into(),
                });
            }
            survey.widest =
                survey.widest.max(gather.width(counter, &survey.varying)).max(touch.ty.bytes());
            survey.transfers.push(transfer(Spacing::Gathered));

            return Ok(());
        }
        let slope = offset_of(self.function, access).slope(counter).expect("it is no gather");
        let width = (touch.ty.bytes() / self.function.array(access.array).element.bytes()) as i64;
        let stride = slope.scaled(counted.step).as_int().map(|stride| stride / width);
        survey.has_words |= width > 1;
        survey.transfers.extend((stride != Some(0)).then(|| transfer(Spacing::of(stride))));
        match stride {
            Some(0) if touch.is_store => {
                if counted.facts.partial(stmt).is_none() {
                    return Err(format!("its iterations write one element of `{name}`").into());
                }
                survey.accumulators += 1;
                return Ok(());
            }
            Some(0) => {
                // If it may trap, or there is no length to test, each lane loads under its own mask.
                if (self.function.lacks_length(access.array) || access.checked)
                    && (is_masked || !touch.is_certain)
                {
                    let mut note = |node: &Expr| {
                        if has_load(node) {
                            survey.widest = survey.widest.max(node.ty().bytes());
                        }
                    };
                    stmt.for_each_expr(|e| e.visit(&mut note));
                }
                return Ok(());
            }
            Some(step @ (1 | -1)) => {
                survey.backwards += usize::from(step < 0);
                if touch.is_store && is_top {
                    survey.leading_store.get_or_insert_with(|| access.clone());
                }
            }
            _ => survey.is_dense = false,
        }
        let bytes = touch.ty.bytes();
        survey.narrowest = survey.narrowest.min(bytes);
        let moving = access.index.iter().enumerate().filter(|(_, at)| Poly::of(at).uses(counter));
        self.lane_subscripts.extend(moving.map(|(at, _)| (access.array, at)));
        Ok(())
    }
}
