//! The statements of a strip of iterations, and the reductions that run through all strips.

use super::masking::{blend, is_blended, is_fresh, is_worth_skipping};
use super::opaque::is_unchanged;
use super::packed::summed;
use super::passed::{Passed, shifted};
use super::ragged::Ragged;
use super::survey::Survey;
use super::widen::{Mask, Widener, is_wide};
use crate::ir::analysis::{Usage, changed, map_all, touches, visit_all};
use crate::ir::{
    Access, BinaryOp, Expr, ExprKind, For, Function, PackedOp, Plan, Stmt, StmtKind, Type, VarId,
};
use crate::ir::{Fold, Partial};
use crate::lower::Lowering;
use crate::lower::location::offset_of;
use crate::lower::make::{
    ADD, Code, Range, Shape, add, ceil_div, load, not, number, splat, substitute, twin,
};
use crate::lower::reduction::{across, in_any_lane};

/// Partial results of a reduction into an element that the loop does not move.
struct Accumulator {
    to: Access,
    join: Fold,
    /// One for each part.
    partial: Vec<VarId>,
    /// The lanes that have had a term, unless every iteration has one.
    touched: Option<VarId>,
}

pub(super) struct Strips<'a, 'b> {
    lowering: &'a mut Lowering<'b>,
    counted: &'a For,
    survey: &'a Survey,
    shape: Shape,
    /// For each part, the vector that stands for each varying variable.
    vectors: Vec<Vec<(VarId, VarId)>>,
    accumulators: Vec<Accumulator>,
    /// The updates whose terms are summed several lanes at a time, each with a vector for each part.
    sums: Vec<(&'a Stmt, Vec<VarId>)>,
    /// Each with a vector of its values after the latest iterations.
    passed: Vec<(Passed, VarId)>,
    /// Accesses that every iteration has made by now.
    safe: Vec<Access>,
    /// Whether counters decide which lanes run the statement in hand. What the others skip may then be another thread's.
    is_guarded: bool,
    /// Whether the lanes run against the iterations.
    pub is_reversed: bool,
}

impl<'a, 'b> Strips<'a, 'b> {
    /// Also adds the start values of the reductions to `code`.
    pub fn new(
        lowering: &'a mut Lowering<'b>,
        counted: &'a For,
        survey: &'a Survey,
        shape: Shape,
        parts: usize,
        code: &mut Code,
    ) -> Self {
        let mut vectors = vec![Vec::new(); parts];
        let definite = Usage::of(&counted.body).definite;
        let mut sums = Vec::new();
        for stmt in &counted.body {
            if let Some((op, ..)) = summed(stmt) {
                let (ty, lanes) = (
                    if op == PackedOp::Products { Type::I32 } else { Type::U64 },
                    shape.lanes / op.group(),
                );
                let partial = Vec::from_iter(
                    (0..parts).map(|_| lowering.function.add_var("partial", ty, lanes)),
                );
                partial.iter().for_each(|var| code.assign(*var, number(ty, lanes, 0)));
                sums.push((stmt, partial));
            }
        }
        let is_summed = |var| sums.iter().any(|(stmt, _)| stmt.assignee() == Some(var));
        for var in survey.varying.iter().filter(|var| *var != counted.counter && !is_summed(*var)) {
            let ty = lowering.function.var(var).ty;
            let fold = survey.folds.iter().find(|fold| fold.0 == var);
            for part in &mut vectors {
                let vector = twin(lowering.function, var, shape.lanes);
                part.push((var, vector));
                match fold {
                    Some((_, fold)) => code.assign(vector, splat(fold.identity(ty), shape.lanes)),
                    None if is_blended(var, &counted.body) || !definite.contains(var) => {
                        code.assign(vector, number(ty, shape.lanes, 0));
                    }
                    None => {}
                }
            }
        }
        let mut strips = Strips {
            lowering,
            counted,
            survey,
            shape,
            vectors,
            accumulators: Vec::new(),
            sums,
            passed: Vec::new(),
            safe: Vec::new(),
            is_guarded: false,
            is_reversed: false,
        };
        strips.start_accumulators(code);
        strips
    }

    pub fn function(&mut self) -> &mut Function {
        self.lowering.function
    }

    pub fn start_passing(&mut self, passed: Vec<Passed>, code: &mut Code) {
        for own in passed {
            let latest = twin(self.lowering.function, own.var, self.shape.lanes);
            code.assign(latest, splat(self.lowering.function.read(own.var), self.shape.lanes));
            self.passed.push((own, latest));
        }
    }

    /// Gives each lane the value that a passed variable has at the start of its iteration.
    fn pass(&mut self, (passed, latest): (Passed, VarId), masks: &[Mask], code: &mut Code) {
        for (part, mask) in masks.iter().enumerate() {
            let wide = |var| self.widener(part).expr(&self.lowering.function.read(var), mask);
            let (terms, before) =
                ((wide(passed.term), passed.condition().map(wide)), wide(passed.before));
            let ExprKind::Var(before) = *before.kind() else { unreachable!("the mark varies") };
            let earlier = self.lowering.function.read(latest);
            let running = passed.running(&earlier, terms, self.lowering.function, code);
            let running = code.bind(self.lowering.function, "running", running);
            code.assign(before, shifted(&earlier, &running, 1));
            code.assign(latest, running);
        }
    }

    fn start_accumulators(&mut self, code: &mut Code) {
        let (body, lanes) = (&self.counted.body, self.shape.lanes);
        let changing = Usage::of(body).changing(self.counted.counter);
        let mut updates = Vec::new();
        visit_all(body, |stmt| {
            if let StmtKind::Store(to, _) = &stmt.kind
                && !to.operands().any(|at| changing.occurs_in(at))
                && self.may_delay(stmt)
                && summed(stmt).is_none()
                && let Some((fold, term)) = stmt.term()
            {
                let is_certain = body.iter().any(|top| std::ptr::eq(top, stmt));
                updates.push((to, fold.joining(), term.ty(), is_certain));
            }
        });
        for &(to, join, ty, _) in &updates {
            let same = || updates.iter().filter(|update| update.0 == to);
            if self.accumulators.iter().any(|known| known.to == *to) {
                continue;
            }
            let mut start = |ty, value| {
                let var = self.lowering.function.add_var("partial", ty, lanes);
                code.assign(var, splat(value, lanes));
                var
            };
            let partial = self.vectors.iter().map(|_| start(ty, join.identity(ty))).collect();
            let is_certain = same().any(|update| update.3);
            let touched = (!is_certain).then(|| start(Type::Bool, Expr::bool(false)));
            self.accumulators.push(Accumulator { to: to.clone(), join, partial, touched });
        }
    }

    fn may_delay(&self, stmt: &Stmt) -> bool {
        self.counted.facts.partial(stmt) == Some(&Partial::Delayed)
    }

    /// Runs the whole strips of `range`, and gives the iterations that are left.
    pub fn whole(&mut self, range: &Range, parts: usize, code: &mut Code) -> Range {
        let (step, size) = (self.counted.step, i64::from(self.shape.lanes) * parts as i64);
        let (firsts, rest) = range.groups(step, size);
        if firsts.is_inhabited().as_int() != Some(0) {
            let body = self.block(&self.counted.body, &vec![Mask::default(); parts], code);
            code.repeat(self.counted.counter, &firsts, step * size, body);
        }
        rest
    }

    /// The first strip of a loop that starts at zero.
    pub fn first(&mut self, outer: &Code) -> Vec<Stmt> {
        let mut body = self.block(&self.counted.body, &[Mask::default()], outer);
        map_all(&mut body, |e| substitute(e, self.counted.counter, &Expr::int(0)));
        body
    }

    /// Runs all of `range`, a vector at a time.
    pub fn masked(&mut self, range: &Range, code: &mut Code) {
        if range.is_inhabited().as_int() == Some(0) {
            return;
        }
        let (counter, step) = (self.counted.counter, self.counted.step);
        let left = ceil_div(&range.end.minus(&Expr::counter(counter)), step);
        let mut body = code.nested();
        let live = match self.is_reversed {
            true => self.shape.compare_lanes(
                crate::ir::CompareOp::Ge,
                &Expr::int(self.shape.lanes.into()).minus(&left),
            ),
            false => self.shape.first_lanes(&left),
        };
        let live = body.bind(self.lowering.function, "live", live);
        body.stmts.extend(self.block(&self.counted.body, &[Mask::live(Some(live))], code));
        code.repeat(counter, range, step * i64::from(self.shape.lanes), body.stmts);
    }

    /// Folds the partial results into their variables and elements.
    pub fn finish(self, code: &mut Code) {
        let function = &mut *self.lowering.function;
        for &(var, fold) in self.survey.folds.iter().filter(|_| self.sums.is_empty()) {
            let pairs = self.vectors.iter().flatten().filter(|pair| pair.0 == var);
            let partial = Vec::from_iter(pairs.map(|pair| function.read(pair.1)));
            let total = across(fold, function, code, &partial);
            code.assign(var, fold.apply(function.read(var), total));
        }
        for (passed, latest) in &self.passed {
            let latest = function.read(*latest);
            code.assign(
                passed.var,
                Expr::new(latest.ty(), 1, ExprKind::Extract(latest, self.shape.lanes - 1)),
            );
        }
        let mut stores = code.nested();
        for &(stmt, ref partial) in &self.sums {
            let (fold, term) = stmt.term().expect("a sum is an update");
            let partial = Vec::from_iter(partial.iter().map(|var| function.read(*var)));
            let total = across(fold, function, &mut stores, &partial).cast(term.ty());
            let mut update = Stmt::new(stmt.kind.clone(), stmt.span);
            if let StmtKind::Assign(_, value) | StmtKind::Store(_, value) = &mut update.kind {
                *value = fold.apply(fold.sides(value).0.clone(), total);
            }
            stores.stmts.push(update);
        }
        for accumulator in &self.accumulators {
            let partial = Vec::from_iter(accumulator.partial.iter().map(|var| function.read(*var)));
            let touched = accumulator.touched.map(|var| function.read(var));
            let (to, join) = (&accumulator.to, accumulator.join);
            fold_lanes_into(to, join, &partial, touched.as_slice(), function, &mut stores);
        }
        code.when(Range::of(self.counted).is_inhabited(), stores.stmts);
    }

    fn widener(&self, part: usize) -> Widener<'_> {
        let lanes = i64::from(self.shape.lanes);
        let (counter, step) = (self.counted.counter, self.counted.step);
        Widener {
            function: self.lowering.function,
            shape: self.shape,
            counter,
            first: add(
                &Expr::counter(counter),
                (part as i64 * lanes + if self.is_reversed { lanes - 1 } else { 0 }) * step,
            ),
            step: if self.is_reversed { -step } else { step },
            varying: &self.survey.varying,
            vectors: &self.vectors[part],
            safe: &self.safe,
        }
    }

    /// `e` for each part.
    fn wide(&self, e: &Expr, masks: &[Mask]) -> Vec<Expr> {
        let parts = masks.iter().enumerate();
        parts.map(|(part, mask)| self.widener(part).expr(e, mask)).collect()
    }

    fn uniform(&self, e: &Expr, masks: &[Mask]) -> Expr {
        self.widener(0).uniform(e, &masks[0])
    }

    fn block(&mut self, stmts: &[Stmt], masks: &[Mask], outer: &Code) -> Vec<Stmt> {
        let (mut code, known) = (outer.nested(), self.safe.clone());
        for stmt in stmts {
            if masks[0].taken.is_none() {
                touches(stmt, &mut |touch| {
                    if touch.is_certain && !self.safe.contains(touch.access) {
                        self.safe.push(touch.access.clone());
                    }
                });
            }
            code.span = stmt.span;
            if stmt.kind.is_loop() {
                self.forget_moved(std::slice::from_ref(stmt));
            }
            self.stmt(stmt, masks, &mut code);
            if stmt.bodies().next().is_none() {
                self.forget_moved(std::slice::from_ref(stmt));
            }
        }
        self.safe = known;
        self.forget_moved(stmts);
        code.stmts
    }

    /// An access is no longer safe if `own` may change its subscripts.
    fn forget_moved(&mut self, own: &[Stmt]) {
        let vars = changed(own);
        let moves = &mut |node: &Expr| match node.kind() {
            ExprKind::Var(var) => vars.contains(var),
            kind => matches!(kind, ExprKind::Load(from) if !is_unchanged(from, own)),
        };
        self.safe.retain(|access| !access.operands().any(|at| at.any(moves)));
    }

    fn stmt(&mut self, stmt: &Stmt, masks: &[Mask], code: &mut Code) {
        let varying = &self.survey.varying;
        match &stmt.kind {
            _ if let Some((op, a, b)) = summed(stmt) => self.sum(stmt, (op, [a, b]), masks, code),
            StmtKind::Assign(var, _)
                if let Some(own) = self.passed.iter().find(|own| own.0.before == *var) =>
            {
                self.pass(own.clone(), masks, code)
            }
            StmtKind::Assign(var, value) if !varying.contains(*var) => {
                code.assign(*var, value.clone())
            }
            StmtKind::Assign(var, value) => {
                let is_reduction = self.survey.folds.iter().any(|fold| fold.0 == *var);
                let keeps_lanes =
                    masks[0].taken.is_some() && !is_fresh(stmt, *var, &self.counted.body);
                let targets = self.vectors.iter().flatten().filter(|pair| pair.0 == *var);
                for (((_, target), value), mask) in targets.zip(self.wide(value, masks)).zip(masks)
                {
                    let lanes = if is_reduction {
                        mask.active()
                    } else {
                        mask.taken.clone().filter(|_| keeps_lanes)
                    };
                    code.assign(*target, blend(lanes, value, self.lowering.function.read(*target)));
                }
            }
            StmtKind::Store(to, value) => self.store(stmt, (to, value), masks, code),
            StmtKind::If(condition, then, otherwise) if !is_wide(condition, varying) => {
                let [then, otherwise] = [then, otherwise].map(|side| self.block(side, masks, code));
                code.branch(self.uniform(condition, masks), then, otherwise);
            }
            StmtKind::If(condition, then, otherwise) => {
                let is_data = |var: &VarId| *var != self.counted.counter && varying.contains(*var);
                let is_guard = condition.any(&mut |node| {
                    node.ty() == Type::Bool
                        && node.is_plain()
                        && node.uses(self.counted.counter)
                        && !node.read_vars().iter().any(is_data)
                });
                let was_guarded = self.is_guarded;
                self.is_guarded |= is_guard;
                let holds = self.wide(condition, masks).into_iter();
                let holds = Vec::from_iter(holds.map(|e| code.bind(self.function(), "holds", e)));
                let fails = holds.iter().cloned().map(not).collect();
                for (side, conditions) in [(then, holds), (otherwise, fails)] {
                    let masks = Vec::from_iter(masks.iter().zip(conditions).map(|(m, c)| m.and(c)));
                    let (is_costly, side) = (
                        is_worth_skipping(side, self.lowering.machine, self.shape.lanes),
                        self.block(side, &masks, code),
                    );
                    let active = Vec::from_iter(masks.iter().flat_map(Mask::active));
                    code.when(
                        if is_costly { in_any_lane(&active) } else { Expr::bool(true) },
                        side,
                    );
                }
                self.is_guarded = was_guarded;
            }
            StmtKind::For(inner) => match Ragged::of(inner, self.counted.counter, varying) {
                Some(ragged) => self.ragged_loop(inner, &ragged, masks, code),
                None => {
                    let [start, end] = [&inner.start, &inner.end].map(|e| self.uniform(e, masks));
                    self.inner_loop(inner, &Range::new(start, end), masks, code);
                }
            },
            StmtKind::While(test, body) => self.search(test, body, masks, code),
            _ => code.stmts.push(stmt.clone()),
        }
    }

    fn sum(
        &self,
        stmt: &Stmt,
        (op, operands): (PackedOp, [&Expr; 2]),
        masks: &[Mask],
        code: &mut Code,
    ) {
        let (_, partial) =
            self.sums.iter().find(|sum| std::ptr::eq(sum.0, stmt)).expect("it has partial sums");
        for (part, (var, mask)) in partial.iter().zip(masks).enumerate() {
            let [a, b] = operands.map(|e| {
                blend(
                    mask.active(),
                    self.widener(part).expr(e, mask),
                    number(e.ty(), self.shape.lanes, 0),
                )
            });
            let old = self.lowering.function.read(*var);
            let terms = Expr::new(old.ty(), old.lanes(), ExprKind::Packed(op, a, b));
            code.assign(*var, Expr::binary(ADD, old, terms));
        }
    }

    fn search(&mut self, test: &Expr, body: &[Stmt], masks: &[Mask], code: &mut Code) {
        let (function, lanes) = (&mut *self.lowering.function, self.shape.lanes);
        let goes_on = function.add_var("goes_on", Type::Bool, 1);
        let staying =
            Vec::from_iter(masks.iter().map(|_| function.add_var("stays", Type::Bool, lanes)));
        let stays = Vec::from_iter(staying.iter().map(|var| function.read(*var)));
        let inside = masks.iter().zip(&stays);
        let inside =
            inside.map(|(mask, stays)| Mask { taken: Some(stays.clone()), ..mask.clone() });
        let inside: Vec<Mask> = inside.collect();
        let retest = |this: &mut Self, masks: &[Mask], code: &mut Code| {
            for ((var, holds), mask) in staying.iter().zip(this.wide(test, masks)).zip(masks) {
                code.assign(*var, mask.and(holds.clone()).active().unwrap_or(holds));
            }
            code.assign(goes_on, in_any_lane(&stays));
        };
        if !is_wide(test, &self.survey.varying) && masks[0].taken.is_none() {
            let body = self.block(body, masks, code);
            return code.push(StmtKind::While(test.clone(), body));
        }
        retest(self, masks, code);
        let mut turn = code.nested();
        turn.stmts = self.block(body, &inside, code);
        retest(self, &inside, &mut turn);
        code.push(StmtKind::While(self.lowering.function.read(goes_on), turn.stmts));
    }

    fn inner_loop(&mut self, inner: &For, range: &Range, masks: &[Mask], code: &mut Code) {
        let body = self.block(&inner.body, masks, code);
        // Vector statements are not marked as updates, so a jam could not share their variables.
        let plan = match inner.plan {
            Plan::Jam(copies) | Plan::Diagonal(copies)
                if inner.facts.shared.is_empty() && Usage::of(&body).carried().is_empty() =>
            {
                Plan::Jam(copies)
            }
            Plan::Jam(copies) | Plan::Diagonal(copies) | Plan::Unroll(copies) => {
                Plan::Unroll(copies)
            }
            _ => Plan::InOrder,
        };
        code.planned(inner.counter, range, inner.step, plan, body);
    }

    fn ragged_loop(&mut self, inner: &For, ragged: &Ragged, masks: &[Mask], code: &mut Code) {
        let reach = (masks.len() as i64 * i64::from(self.shape.lanes) - 1) * self.counted.step;
        let pieces = match masks[0].taken {
            Some(_) => vec![(ragged.hull(reach), false)],
            None => ragged.pieces(reach),
        };
        let guarded = StmtKind::If(ragged.condition(), inner.body.clone(), Vec::new());
        let guarded = [Stmt::new(guarded, code.span)];
        for (range, is_shared) in pieces {
            if is_shared {
                self.inner_loop(inner, &range, masks, code);
            } else {
                let body = self.block(&guarded, masks, code);
                code.repeat(inner.counter, &range, 1, body);
            }
        }
    }

    fn store(
        &mut self,
        stmt: &Stmt,
        (to, value): (&Access, &Expr),
        masks: &[Mask],
        code: &mut Code,
    ) {
        if !offset_of(self.lowering.function, to).uses(self.counted.counter) {
            return self.reduce(stmt, to, masks, code);
        }
        let (mut values, mut masks) = (self.wide(value, masks), masks.to_vec());
        if masks[0].taken.is_some()
            && self.safe.contains(to)
            && !(self.is_guarded && self.lowering.in_threads)
            && self.lowering.rewrites(to, value.ty())
        {
            let old = self.wide(&load(to.clone(), value.ty(), 1), &masks);
            let blended = values.into_iter().zip(old).zip(&mut masks);
            values = blended.map(|((new, old), mask)| blend(mask.taken.take(), new, old)).collect();
        }
        if masks.len() > 1 {
            // All parts read before any writes.
            values = values.into_iter().map(|e| code.bind(self.function(), "value", e)).collect();
        }
        for (part, (value, mask)) in values.into_iter().zip(&masks).enumerate() {
            let widener = Widener { safe: &[], ..self.widener(part) };
            let (to, value) = widener.store_words(widener.access(to, mask), value);
            code.store(to, value);
        }
    }

    fn reduce(&mut self, stmt: &Stmt, to: &Access, masks: &[Mask], code: &mut Code) {
        let (fold, term) = stmt.term().expect("lanes store to one element only in a reduction");
        let may_delay = self.may_delay(stmt);
        let (terms, lanes) = (self.wide(term, masks), self.shape.lanes);
        let function = &mut *self.lowering.function;
        let Some(accumulator) = self.accumulators.iter().find(|known| may_delay && known.to == *to)
        else {
            let nothing = splat(fold.identity(term.ty()), lanes);
            let partial = Vec::from_iter(terms.into_iter().zip(masks).map(|(term, mask)| {
                blend(mask.active(), fold.apply(nothing.clone(), term), nothing.clone())
            }));
            let touched =
                Vec::from_iter(masks.iter().filter(|m| m.taken.is_some()).flat_map(Mask::active));
            return fold_lanes_into(to, fold.joining(), &partial, &touched, function, code);
        };
        for ((partial, term), mask) in accumulator.partial.iter().zip(terms).zip(masks) {
            let old = function.read(*partial);
            code.assign(*partial, blend(mask.active(), fold.apply(old.clone(), term), old));
            if let Some(touched) = accumulator.touched {
                let now = mask.active().unwrap_or_else(|| splat(Expr::bool(true), lanes));
                code.assign(touched, Expr::binary(BinaryOp::Or, function.read(touched), now));
            }
        }
    }
}

/// Folds partial results into an element; if there are `touched` masks, only if one has a lane on.
fn fold_lanes_into(
    to: &Access,
    join: Fold,
    partial: &[Expr],
    touched: &[Expr],
    function: &mut Function,
    code: &mut Code,
) {
    let total = across(join, function, code, partial);
    let mut update = code.nested();
    update.store(to.clone(), join.apply(load(to.clone(), total.ty(), 1), total));
    let is_touched = match touched {
        [] => Expr::bool(true),
        _ => in_any_lane(touched),
    };
    code.when(is_touched, update.stmts);
}
