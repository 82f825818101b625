//! Skips, a few vectors at a time, the iterations that would do nothing.
//!
//! In a search, or in the hunt for a least element and its place, an iteration changes nothing but
//! the counters unless some condition *wakes* it. Until one does, all other variables are constant,
//! so the conditions of many iterations can be tested at once. The loop's own code runs the rest,
//! and so meets every exit and trap by itself.

use super::counting::{Counting, step_of};
use super::narrow::Permits;
use super::widen::{Mask, Widener};
use crate::ir::analysis::{Usage, VarSet, all_touches, greatest_length, has_load, loads};
use crate::ir::{
    Access, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, For, Machine, RemarkKind, Stmt, StmtKind,
    Type, VarId,
};
use crate::lower::Lowering;
use crate::lower::location::offset_of;
use crate::lower::make::{Code, Shape, add, choose, counter, less, load, not, substitute};
use crate::lower::reduction::in_any_lane;

/// The vectors that are tested together.
const PARTS: i64 = 2;
/// Where nothing can be skipped, ever longer stretches run untested, up to this many iterations.
const LONGEST_STRETCH: i64 = 2048;
/// A search that skips fewer iterations than this has not paid for itself.
const WORTH_A_SEARCH: i64 = 6;
/// A shorter loop gains nothing.
const SHORTEST: i64 = 48;
const FIRST_STRETCH: i64 = 8;
/// Limits on the nodes of one value and of all conditions, and on the statements of a body.
const LARGEST_VALUE: usize = 64;
const LARGEST_TEST: usize = 300;
const LONGEST_BODY: usize = 48;

/// The path of an iteration that nothing wakes, in terms of the variables at its start.
#[derive(Default)]
struct Quiet {
    values: Vec<(VarId, Expr)>,
    wakes: Vec<Expr>,
    /// The values that may trap, those that are overwritten too.
    fallible: Vec<Expr>,
}

impl Quiet {
    fn of(body: &[Stmt]) -> Option<Quiet> {
        let (mut quiet, mut is_volatile) = (Quiet::default(), false);
        all_touches(body, |touch| is_volatile |= touch.access.volatile);
        if is_volatile || body.len() > LONGEST_BODY {
            return None;
        }
        for stmt in body {
            match &stmt.kind {
                StmtKind::Assign(var, value) => {
                    let old = quiet.resolve(&Expr::new(value.ty(), 1, ExprKind::Var(*var)));
                    let value =
                        Some(quiet.resolve(value)).filter(|value| value.size() <= LARGEST_VALUE)?;
                    let value = quiet.unless_woken(value, &old);
                    quiet.fallible.extend(value.may_trap().then(|| value.clone()));
                    quiet.values.retain(|own| own.0 != *var);
                    quiet.values.push((*var, value));
                }
                StmtKind::If(test, _, otherwise) if otherwise.is_empty() => {
                    quiet.wakes.push(quiet.resolve(test))
                }
                StmtKind::If(test, then, _) if then.is_empty() => {
                    quiet.wakes.push(not(quiet.resolve(test)))
                }
                _ => return None,
            }
        }
        Some(quiet)
    }

    fn resolve(&self, e: &Expr) -> Expr {
        e.with_values(&|var| self.values.iter().find(|own| own.0 == var).map(|own| own.1.clone()))
    }

    /// `old`, if `value` is that but under a condition.
    fn unless_woken(&mut self, value: Expr, old: &Expr) -> Expr {
        let beats = |op, new: &Expr| {
            Expr::compare(
                if op == BinaryOp::Min { CompareOp::Lt } else { CompareOp::Gt },
                new.clone(),
                old.clone(),
            )
        };
        self.wakes.push(match value.kind() {
            _ if !matches!(old.kind(), ExprKind::Var(_)) => return value,
            ExprKind::Select(test, _, kept) if kept == old => test.clone(),
            ExprKind::Select(test, kept, _) if kept == old => not(test.clone()),
            ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), new, kept) if kept == old => {
                beats(*op, new)
            }
            ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), kept, new)
                if kept == old && old.ty().is_integer() =>
            {
                beats(*op, new)
            }
            _ => return value,
        });
        old.clone()
    }
}

impl Lowering<'_> {
    fn touches(&self, stmt: &Stmt, test: impl Fn(crate::ir::ArrayId) -> bool) -> bool {
        let mut found = false;
        crate::ir::analysis::all_touches(std::slice::from_ref(stmt), |touch| {
            found |= test(touch.access.array)
        });
        found
    }

    /// The code for an innermost loop that runs in order, if it has iterations to skip.
    pub(super) fn skipping(&mut self, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let (body, counted) = match &stmt.kind {
            StmtKind::While(_, body) => (body, None),
            StmtKind::For(counted)
                if counted.plan == crate::ir::Plan::InOrder && counted.step == 1 =>
            {
                (&counted.body, Some(counted))
            }
            _ => return None,
        };
        let is_nest = body.iter().any(|inner| {
            inner.contains(&|kind| {
                matches!(kind, StmtKind::For(_) | StmtKind::While(..) | StmtKind::Local { .. })
            })
        });
        let is_pointed = self.touches(stmt, |array| self.function.is_pointed(array));
        let Quiet { values, mut wakes, fallible } =
            Quiet::of(body).filter(|_| !is_nest && !is_pointed && self.machine.vector_bits > 0)?;
        // A woken iteration may have left some of its loads out.
        let may_end_early = self.function.has_bare_pointers
            || self.touches(stmt, |array| self.function.may_end_early(array));
        if may_end_early && !wakes.is_empty() {
            return None;
        }
        let mut usage = Usage::of(body);
        stmt.for_each_expr(|e| usage.exposed.extend(e.read_vars()));
        let mut inductions = Vec::new();
        // A value that only a woken iteration uses must not be able to trap in the others.
        if !fallible
            .iter()
            .all(|value| wakes.iter().any(|wake| wake.any(&mut |node| node == value)))
        {
            return None;
        }
        for (var, value) in &values {
            if usage.exposed.contains(var) && *value.kind() != ExprKind::Var(*var) {
                inductions.push((self.function.read(*var), step_of(*var, value)?));
            }
        }
        let mut code = Code::new(stmt.span);
        let (mut counting, mut limits) = (
            Counting {
                number: counter(self.function, "ahead"),
                inductions,
                changing: VarSet::default(),
            },
            Vec::new(),
        );
        let position = counter(self.function, "position");
        let (now, test) = (
            Expr::counter(position),
            match &stmt.kind {
                StmtKind::While(test, _) => Some(test),
                _ => None,
            },
        );
        if let Some(counted) = counted {
            let is_fixed = |bound: &Expr| !has_load(bound) && !usage.assigned.occurs_in(bound);
            if !is_fixed(&counted.start)
                || !is_fixed(&counted.end)
                || greatest_length(&counted.start, &counted.end).is_some_and(|most| most < SHORTEST)
            {
                return None;
            }
            wakes.iter_mut().for_each(|wake| *wake = substitute(wake, counted.counter, &now));
            counting.inductions.push((now.clone(), 1));
            limits.push(counted.end.minus(&now));
            code.assign(position, counted.start.clone());
        }
        for part in
            test.into_iter().flat_map(Expr::conjuncts).filter(|part| part.as_int() != Some(1))
        {
            match counting.sure_trips(&part).filter(|_| part.is_plain()) {
                Some(trips) => limits.push(trips),
                None => wakes.push(not(part)),
            }
        }
        if wakes.iter().map(Expr::size).sum::<usize>() > LARGEST_TEST {
            return None;
        }
        // Without lengths, only what each quiet iteration reads is known to exist.
        let mut is_conditional = false;
        wakes.iter().for_each(|wake| {
            loads(wake, true, &mut |touch| {
                is_conditional |=
                    !touch.is_certain && self.function.may_end_early(touch.access.array)
            })
        });
        if is_conditional {
            return None;
        }
        let wakes = wakes
            .iter()
            .map(|wake| counting.expr(wake))
            .reduce(|a, b| Expr::binary(BinaryOp::Or, a, b))?;
        let wakes = self.within_arrays(&wakes, counting.number, &mut limits)?;
        let (mut search, width) =
            self.search(&wakes, counting.number, limits.into_iter().chain(counting.room()), &code)?;
        // The last quiet iteration runs again, for the temporaries that it leaves.
        let skipped = Expr::counter(counting.number);
        counting.advance(&add(&skipped, -1).greatest(&Expr::int(0)), &mut search);
        let stretch = counter(self.function, "stretch");
        let doubled =
            Expr::counter(stretch).times(&Expr::int(2)).least(&Expr::int(LONGEST_STRETCH));
        search.assign(
            stretch,
            choose(less(&skipped, &Expr::int(WORTH_A_SEARCH)), doubled, Expr::int(2)),
        );
        code.assign(stretch, Expr::int(FIRST_STRETCH));
        let mut untested = code.nested();
        let goes_on = match (counted, test) {
            (Some(counted), _) => {
                let stop = now.plus(&Expr::counter(stretch)).least(&counted.end);
                let stop = untested.bind(self.function, "stop", stop);
                untested.counted(For { start: now.clone(), end: stop.clone(), ..counted.clone() });
                untested.assign(position, stop);
                less(&now, &counted.end)
            }
            (_, test) => {
                let (test, mut body) = (test.expect("it is a `While`"), body.clone());
                untested.assign(position, Expr::counter(stretch));
                body.push(Stmt::new(StmtKind::Assign(position, add(&now, -1)), stmt.span));
                let is_due = less(&Expr::int(0), &now);
                untested.push(StmtKind::While(Expr::all([is_due, test.clone()]), body));
                // If the stretch is not used up, the test has just failed.
                Expr::all([now.at_most(&Expr::int(0)), test.clone()])
            }
        };
        // The first stretch stands apart, so that a loop which ends in it prepares no search.
        code.stmts.extend(untested.stmts.iter().cloned());
        code.push(StmtKind::While(goes_on, [search.stmts, untested.stmts].concat()));
        if let Some(counted) = counted {
            let long = std::mem::take(&mut code.stmts);
            code.branch(
                less(&counted.end.minus(&counted.start), &Expr::int(SHORTEST)),
                vec![stmt.clone()],
                long,
            );
        }
        let message = format!(
            "this loop tests {width} iterations at a time in vectors, and skips those that do nothing"
        );
        self.remark(RemarkKind::Vectorized, stmt.span, message);
        Some(code.stmts)
    }

    /// `wakes` without checks, and for each load the count of iterations that keep it in its array.
    fn within_arrays(&self, wakes: &Expr, number: VarId, limits: &mut Vec<Expr>) -> Option<Expr> {
        let (mut accesses, mut reads_ahead) = (Vec::new(), false);
        loads(wakes, true, &mut |touch| {
            accesses.extend((!accesses.contains(&touch.access)).then_some(touch.access))
        });
        for access in accesses {
            let offset = offset_of(self.function, access);
            let slope = offset
                .slope(number)?
                .as_int()
                .filter(|_| !access.volatile && access.operands().all(Expr::is_plain))?;
            let first = substitute(&offset.expr(), number, &Expr::int(0));
            reads_ahead |= slope != 0;
            if self.function.may_end_early(access.array) {
                limits.extend((slope != 0).then(|| self.within_page(access.array, &first, slope)));
                continue;
            }
            let length = Expr::new(Type::I64, 1, ExprKind::Length(access.array));
            let is_inside = Expr::compare(
                CompareOp::Lt,
                first.clone().cast(Type::U64),
                length.clone().cast(Type::U64),
            );
            let room = match slope {
                0 => Expr::int(1 << 40),
                1.. => add(&length.minus(&first), slope - 1).floor_div(slope),
                _ => add(&first.floor_div(-slope), 1),
            };
            limits.push(choose(is_inside, room, Expr::int(0)));
        }
        let unchecked = wakes.rewrite(&mut |node| match node.kind() {
            ExprKind::Load(access) => {
                Some(load(Access { checked: false, ..access.clone() }, node.ty(), 1))
            }
            _ => None,
        });
        ((reads_ahead || self.function.has_bare_pointers)
            && !unchecked.may_trap()
            && !unchecked.any(&mut Expr::is_call))
        .then_some(unchecked)
    }

    /// The iterations from offset `first` on that stay on the page which the one before has touched.
    fn within_page(&self, array: ArrayId, first: &Expr, slope: i64) -> Expr {
        let size = self.function.array(array).element.bytes() as i64;
        let base = Expr::new(Type::I64, 1, ExprKind::Address(array));
        let before = base.plus(&add(first, -slope).times(&Expr::int(size)));
        let below = Expr::binary(BinaryOp::And, before, Expr::int(Machine::SMALLEST_PAGE - 1));
        let room =
            if slope > 0 { Expr::int(Machine::SMALLEST_PAGE - 1).minus(&below) } else { below };
        room.floor_div(slope.abs() * size)
    }

    /// Code that counts the quiet iterations in `number`, and how many it tests at a time.
    fn search(
        &mut self,
        wakes: &Expr,
        number: VarId,
        limits: impl Iterator<Item = Expr>,
        outer: &Code,
    ) -> Option<(Code, i64)> {
        let (mut probe, one_is_quiet) = (outer.nested(), not(wakes.clone()));
        probe.bind(self.function, "wakes", wakes.clone());
        let body = self.narrow(probe.stmts, number, &Permits::default());
        let probe = For::new(number, (Expr::int(0), Expr::int(0)), 1, body);
        let survey = self.survey(&probe).ok().filter(|survey| survey.is_dense)?;
        let StmtKind::Assign(_, wakes) = &probe.body.first()?.kind else { return None };
        let shape = Shape {
            lanes: (usize::from(self.machine.vector_bits) / 8 / survey.widest) as u8,
            bytes: survey.widest,
        };
        let (mut safe, width, ahead) =
            (Vec::new(), PARTS * i64::from(shape.lanes), Expr::counter(number));
        loads(wakes, true, &mut |touch| safe.push(touch.access.clone()));
        let (mut code, mut step) = (outer.nested(), outer.nested());
        let last =
            code.bind(self.function, "last", add(&limits.reduce(|a, b| a.least(&b))?, -width));
        let part = |start: &Expr, part: i64| {
            let first = add(start, part * i64::from(shape.lanes));
            let widener = Widener {
                function: self.function,
                shape,
                counter: number,
                first,
                step: 1,
                varying: &survey.varying,
                vectors: &[],
                safe: &safe,
            };
            widener.expr(wakes, &Mask::default())
        };
        let is_quiet =
            |start: &Expr| not(in_any_lane(&Vec::from_iter((0..PARTS).map(|k| part(start, k)))));
        code.assign(number, Expr::int(0));
        step.assign(number, add(&ahead, width));
        code.push(StmtKind::While(Expr::all([ahead.at_most(&last), is_quiet(&ahead)]), step.stmts));
        // The last vectors overlap those before them.
        let mut rest = outer.nested();
        rest.assign(number, add(&last, width));
        code.when(
            Expr::all([Expr::int(0).at_most(&last), less(&last, &ahead), is_quiet(&last)]),
            rest.stmts,
        );
        // Single tests find the lane. Unlike the loop's own iterations, they do not wait for each other.
        let mut step = outer.nested();
        step.assign(number, add(&ahead, 1));
        code.push(StmtKind::While(
            Expr::all([less(&ahead, &add(&last, width)), one_is_quiet]),
            step.stmts,
        ));
        Some((code, width))
    }
}
