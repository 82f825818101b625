//! Runs the iterations of a loop in the lanes of vectors.
//!
//! A strip is as many iterations as fit a few vectors, its *parts*. The iterations after the last
//! whole strip run under a mask or in a vector that overlaps it, if that is quicker than one by one.

mod borders;
mod branches;
mod channels;
mod counting;
mod diagonal;
mod gather;
mod masking;
mod narrow;
mod opaque;
mod packed;
mod passed;
mod ragged;
mod searches;
mod sheets;
mod skip;
mod staged;
mod strip;
mod survey;
mod unplanned;
mod widen;
mod words;

pub(super) use branches::join_branches;
pub(super) use sheets::Sheet;
pub(super) use survey::widest_in;
pub(super) use unplanned::Reads;
pub(super) use widen::{Mask, Widener};
pub(super) use words::contended;

use super::instructions::size;
use super::jam::{check_copyable, unroll_short_loops};
use super::location::offset_of;
use super::make::{
    ADD, Code, MUL, Range, Shape, add, choose, constant_of, counter, less, substitute, wrapping,
};
use super::registers::MOST_TRANSPOSED;
use super::{Lowering, Refusal};
use crate::ir::analysis::{
    Poly, Usage, all_touches, greatest_length, has_counted_loop, map_all, visit_all,
};
use crate::ir::cost::Spacing;
use crate::ir::{
    Access, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, FloatMode, For, MathFn, PackedOp,
    Partial, Span, Stmt, StmtKind, Type, VarId,
};
use narrow::Permits;
use passed::Passed;
use strip::Strips;
use survey::Survey;

/// Loops with fewer vectors than this do not gain from aligning their stores.
const WORTH_ALIGNING: i64 = 12;

/// How a loop is cut into strips.
struct Layout {
    shape: Shape,
    parts: usize,
    /// Whether the last iterations may run under a mask.
    has_masks: bool,
    /// No more iterations than this run one by one after the strips.
    few: i64,
    /// A run of no more than this is over before vectors would pay.
    too_short: i64,
}

impl Lowering<'_> {
    /// The code, and the shape of its strips in words.
    pub(super) fn vectorize(
        &mut self,
        counted: &For,
        span: Span,
    ) -> Result<(Vec<Stmt>, String), Refusal> {
        self.vectorize_in(&[], counted, span)
    }

    /// The same inside the loops `around`, through all of which partial results then last.
    pub(super) fn vectorize_in(
        &mut self,
        around: &[&For],
        counted: &For,
        span: Span,
    ) -> Result<(Vec<Stmt>, String), Refusal> {
        if self.machine.vector_bits == 0 {
            return Err("the options or the target allow no vectors".into());
        }
        let body = searches::without_breaks(&counted.body, self.function);
        let counted = &For { body, ..counted.clone() };
        check_copyable(counted, &Usage::of(&counted.body))?;
        let most_trips = greatest_length(&counted.start, &counted.end)
            .map_or(u64::MAX, |length| (length.max(0) as u64).div_ceil(counted.step as u64));
        let together =
            counted.facts.reach.map_or(u64::MAX, |reach| u64::from(reach) / counted.step as u64);
        if most_trips.min(together) < 2 {
            return Err("it has at most one iteration".into());
        }
        let (prepared, survey, passed) = self.prepare(counted, most_trips.min(together))?;
        let Layout { shape, parts, has_masks, few, too_short } =
            self.layout(&prepared, (&survey, &passed), most_trips, together)?;
        let mut range = Range::of(&prepared);
        let likely = counted
            .facts
            .likely_trips
            .map_or(most_trips, |likely| most_trips.min(4 * u64::from(likely)));
        let aligned = (has_masks && likely >= (WORTH_ALIGNING * i64::from(shape.lanes)) as u64)
            .then(|| self.aligned_start(&prepared, &survey, &range, shape))
            .flatten();
        let overlap = (!has_masks && passed.is_empty())
            .then(|| self.overlap(&prepared, &survey, shape.lanes))
            .flatten();
        let rest = counter(self.function, "rest");

        let (mut whole, mut code) = (Code::new(span), Code::new(span));
        let mut strips = Strips::new(self, &prepared, &survey, shape, parts, &mut whole);
        strips.is_reversed = passed.is_empty() && survey.is_reversed(&prepared);
        strips.start_passing(passed, &mut whole);
        if let Some(start) = aligned {
            let start = code.bind(strips.function(), "aligned", start).greatest(&range.start);
            strips.masked(&Range::new(range.start, start.clone().least(&range.end)), &mut code);
            range.start = start;
        }
        if !(has_masks && counted.facts.is_erratic) {
            range = strips.whole(&range, parts, &mut code);
        }
        let exceeds =
            |range: &Range, trips: i64| less(&Expr::int(trips * counted.step), &range.length());
        let (lanes, mut tail) = (i64::from(shape.lanes), code.nested());
        let mut has_tail = Expr::bool(false);
        if !has_masks && parts > 1 {
            range = strips.whole(&range, 1, &mut code);
        }
        if has_masks && few < lanes * parts as i64 - 1 {
            strips.masked(&range, &mut tail);
            has_tail = if few > 0 { exceeds(&range, few) } else { Expr::bool(true) };
        } else if let Some((few, is_repeatable)) = overlap {
            strips.whole(&Range::new(add(&range.end, -lanes), range.end.clone()), 1, &mut tail);
            has_tail = Expr::all([
                exceeds(&range, few),
                exceeds(&Range::of(&prepared), lanes - 1),
                is_repeatable,
            ]);
        }
        if !tail.stmts.is_empty() {
            code.when(has_tail.clone(), tail.stmts);
            range.start =
                choose(has_tail, range.end.clone(), range.start.clone()).greatest(&range.start);
        }
        let scalar = |start: Expr, code: &mut Code| {
            if few > 0 {
                code.repeat(
                    counted.counter,
                    &Range::new(start, counted.end.clone()),
                    counted.step,
                    counted.body.clone(),
                );
            }
        };
        let is_long =
            if few > 0 { exceeds(&Range::of(counted), too_short) } else { Expr::bool(true) };
        if around.is_empty() {
            whole.stmts.append(&mut code.stmts);
            strips.finish(&mut whole);
            if is_long.as_int().is_none() {
                code.assign(rest, counted.start.clone());
                whole.assign(
                    rest,
                    std::mem::replace(
                        &mut range.start,
                        Expr::counter(rest).greatest(&counted.start),
                    ),
                );
            }
            code.when(is_long, whole.stmts);
            scalar(range.start, &mut code);
        } else {
            scalar(range.start, &mut code);
            sheets::wrap(around, &mut code);
            whole.stmts.append(&mut code.stmts);
            strips.finish(&mut whole);
            code.when(
                Expr::all(around.iter().map(|own| Range::of(own).is_inhabited())),
                whole.stmts,
            );
        }
        let words = match parts {
            1 => format!("vectors of {} lanes", shape.lanes),
            _ => format!("vectors of {} lanes, {parts} at a time", shape.lanes),
        };
        Ok((code.stmts, words))
    }

    /// The loop as it is widened: simplified, with words and narrow types, and with no variable
    /// passing between iterations.
    fn prepare(
        &mut self,
        counted: &For,
        most_trips: u64,
    ) -> Result<(For, Survey, Vec<Passed>), Refusal> {
        let mut prepared = For { body: self.simplified(counted), ..counted.clone() };
        let passed = if counted.facts.passes { self.pass_on(&mut prepared)? } else { Vec::new() };
        if let Some(words) = self.in_words(&prepared).filter(|_| most_trips > 16) {
            prepared.body = words.body;
            prepared.end = add(&prepared.end, -i64::from(words.overreaches) * counted.step);
        }
        let mut permits = Permits {
            shared: counted
                .facts
                .shared
                .iter()
                .chain(passed.iter().flat_map(Passed::variables))
                .collect(),
            packs: true,
            sums: self.sums_in_groups(&prepared, most_trips),
            lacks_distances: false,
        };
        let wide = std::mem::take(&mut prepared.body);
        prepared.body = self.narrow(wide.clone(), counted.counter, &permits);
        let mut survey = self.survey(&prepared)?;
        if survey.widest == 2
            && self.machine.vector_bits / 16 <= PackedOp::Distances.group().into()
            && !permits.sums.is_empty()
        {
            permits.lacks_distances = true;
            prepared.body = self.narrow(wide.clone(), counted.counter, &permits);
            survey = self.survey(&prepared)?;
        }
        if survey.widest > 2 && prepared.body.iter().any(|stmt| packed::summed(stmt).is_some()) {
            prepared.body =
                self.narrow(wide, counted.counter, &Permits { sums: Vec::new(), ..permits });
            survey = self.survey(&prepared)?;
        }
        Ok((prepared, survey, passed))
    }

    /// For a loop of at most so many iterations, of which so many may run `together`.
    fn layout(
        &self,
        counted: &For,
        (survey, passed): (&Survey, &[Passed]),
        most_trips: u64,
        together: u64,
    ) -> Result<Layout, Refusal> {
        let bytes = survey.widest;
        let mut full =
            (u64::from(self.machine.vector_bits) / 8 / bytes as u64).min(1 << together.ilog2());
        let is_nest = has_counted_loop(&counted.body) || survey.has_search;
        if !survey.is_dense && has_counted_loop(&counted.body) {
            full = full.min(MOST_TRANSPOSED.into());
        }
        let gathers =
            !is_nest && survey.transfers.iter().any(|own| own.spacing == Spacing::Gathered);
        let has_masks = survey.is_dense
            && !survey.has_words
            && !gathers
            && passed.is_empty()
            && self.machine.can.mask(survey.narrowest);
        let lanes = match has_masks {
            _ if most_trips >= full => full,
            true => most_trips.next_power_of_two(),
            false => 1 << most_trips.ilog2(),
        } as u8;
        self.check_gain(&counted.body, survey, lanes)?;
        let likely = counted.facts.likely_trips.map_or(u64::MAX, u64::from);
        let most_parts = (most_trips.min(together).min(likely) / u64::from(lanes)).clamp(1, 64);
        let is_all_masked = has_masks && counted.facts.is_erratic;
        let parts = if gathers || is_all_masked {
            1
        } else {
            self.parts(counted, survey).min(1 << most_parts.ilog2())
        };
        let few = match has_masks {
            true if is_all_masked => 0,
            true => self.too_few_for_masks(counted, survey, lanes),
            false => i64::from(lanes) - 1,
        };
        // Gathers gain so little that it takes several to pay for joining the lanes.
        let too_short = if gathers && survey.accumulators > 0 { 3 * i64::from(lanes) } else { few };
        if most_trips <= too_short as u64 {
            return Err("it has too few iterations".into());
        }
        Ok(Layout { shape: Shape { lanes, bytes }, parts, has_masks, few, too_short })
    }

    /// The most iterations that are quicker one by one than under a mask.
    fn too_few_for_masks(&self, counted: &For, survey: &Survey, lanes: u8) -> i64 {
        if has_counted_loop(&counted.body) || survey.has_search {
            return 0;
        }
        // Without mask registers a masked store is slow. With them, so is a load of what it may have written.
        let (mut stored, loaded) = stored_and_loaded(&counted.body);
        stored.retain(|array| !self.machine.can.mask_registers || loaded.contains(array));
        let masked = self.cycles(&counted.body, survey, lanes)
            + 14.0 * stored.len() as f64
            + 5.0 * survey.accumulators as f64;
        let few = (masked / self.cycles(&counted.body, survey, 1)) as i64;
        if few < 2 { 0 } else { few.min(i64::from(lanes) - 1) }
    }

    /// For a last vector that repeats some iterations: the most that are quicker one by one, and the
    /// condition under which repeating them changes nothing. None if it never pays, or never holds.
    fn overlap(&self, counted: &For, survey: &Survey, lanes: u8) -> Option<(i64, Expr)> {
        let few = (self.cycles(&counted.body, survey, lanes)
            / self.cycles(&counted.body, survey, 1)) as i64;
        (counted.facts.is_parallel
            && counted.step == 1
            && survey.accumulators == 0
            && few + 4 <= i64::from(lanes))
        .then_some(())?;
        let (stored, loaded) = stored_and_loaded(&counted.body);
        let address = |array| Expr::new(Type::I64, 1, ExprKind::Address(array));
        let mut apart = Vec::new();
        for (&output, &input) in
            stored.iter().flat_map(|output| loaded.iter().map(move |input| (output, input)))
        {
            (output != input).then_some(())?;
            // The run-time check lets an operation work in place.
            if self.function.may_overlap(output) && self.function.may_overlap(input) {
                apart.push(Expr::compare(CompareOp::Ne, address(output), address(input)));
            }
        }
        Some((few, Expr::all(apart)))
    }

    /// The positions in the body of the sums that may take their terms several lanes at a time.
    fn sums_in_groups(&self, counted: &For, most_trips: u64) -> Vec<usize> {
        let changing = Usage::of(&counted.body).changing(counted.counter);
        let is_sum = |stmt: &Stmt| {
            let moves = matches!(&stmt.kind, StmtKind::Store(to, _) if to.operands().any(|at| changing.occurs_in(at)));
            counted.facts.partial(stmt) == Some(&Partial::Delayed)
                && !moves
                && stmt.update.is_some_and(|update| update.fold.is_sum())
        };
        let positions =
            0..if self.machine.can.sum_lanes && most_trips >= 16 { counted.body.len() } else { 0 };
        positions.filter(|&at| is_sum(&counted.body[at])).collect()
    }

    /// The body without short loops and branches.
    fn simplified(&self, counted: &For) -> Vec<Stmt> {
        let mut body = counted.body.clone();
        if counted.facts.is_parallel {
            ragged::follow_windows(&mut body, counted);
        }
        let mut body = unroll_short_loops(body);
        map_all(&mut body, |e| in_narrow_steps(e, counted.counter));
        if self.float == FloatMode::Relaxed {
            map_all(&mut body, square_instead_of_pow);
        }
        branches::to_selects(body)
    }

    /// Whether lanes that skip a store, to an element that they have loaded, had better store it back.
    fn rewrites(&self, to: &Access, ty: Type) -> bool {
        !self.machine.can.mask_registers
            && self.function.is_private(to.array)
            && self.function.array(to.array).element == ty
    }

    /// Enough vectors to hide the latency of recurrences, and few enough for the registers.
    fn parts(&self, counted: &For, survey: &Survey) -> usize {
        let size = size(&counted.body).max(1);
        let wanted = if survey.has_search {
            (64 / size).clamp(1, 2)
        } else if has_counted_loop(&counted.body) {
            let mut written = 0;
            visit_all(&counted.body, |stmt| {
                if let StmtKind::For(inner) = &stmt.kind {
                    let carried = Usage::of(&inner.body).carried();
                    let is_write = |s: &&Stmt| match &s.kind {
                        StmtKind::Assign(var, _) => carried.contains(*var),
                        kind => !matches!(kind, StmtKind::For(_)),
                    };
                    written = written.max(inner.body.iter().filter(is_write).count());
                }
            });
            let fit = usize::from(self.machine.can.vector_registers) / 2 / written.max(1);
            fit.min(400 / size).min(if survey.is_dense { 4 } else { survey.widest / 4 })
        } else if let Some(each) = 8usize.checked_div(survey.accumulators) {
            each.min(48 / size).min(4)
        } else if self.machine.vectors_in_line() > 2 {
            // Narrow vectors do so little that the loop's own instructions count.
            (48 / size).min(self.machine.vectors_in_line())
        } else {
            // A strip as long as a recurrence's distance passes its values on in registers.
            counted.facts.reach.filter(|&reach| reach <= 32).map_or(1, |_| (48 / size).min(4))
        };
        1 << wanted.max(1).ilog2()
    }

    /// The first iteration whose store is aligned, if starting there pays.
    ///
    /// Not with reductions: the order of their terms must not depend on addresses.
    fn aligned_start(
        &self,
        counted: &For,
        survey: &Survey,
        range: &Range,
        shape: Shape,
    ) -> Option<Expr> {
        let is_nest = has_counted_loop(&counted.body) || survey.has_search;
        if survey.accumulators > 0 || is_nest || counted.step != 1 {
            return None;
        }
        let access =
            survey.leading_store.as_ref().filter(|_| self.machine.wants_aligned_stores())?;
        let element = self.function.array(access.array).element.bytes() as i64;
        let address = Expr::new(Type::I64, 1, ExprKind::Address(access.array));
        let offset = substitute(&self.function.offset(access), counted.counter, &range.start);
        let position = address.floor_div(element).plus(&offset);
        let lanes = i64::from(shape.lanes);
        let falls = offset_of(self.function, access).coefficient(counted.counter) < 0;
        let ahead = if falls { add(&position, 1) } else { Expr::int(0).minus(&position) };
        let ahead = Expr::binary(BinaryOp::And, ahead, Expr::int(lanes - 1));
        let is_short = less(&range.length(), &Expr::int(WORTH_ALIGNING * lanes));
        Some(range.start.plus(&choose(is_short, Expr::int(0), ahead)))
    }
}

/// The array of each store in `body`, and each array that it loads from.
fn stored_and_loaded(body: &[Stmt]) -> (Vec<ArrayId>, Vec<ArrayId>) {
    let (mut stored, mut loaded) = (Vec::new(), Vec::new());
    all_touches(body, |touch| match touch.access.array {
        array if touch.is_store => stored.push(array),
        array => loaded.extend((!loaded.contains(&array)).then_some(array)),
    });
    (stored, loaded)
}

/// `e` with each narrowed multiple of `counter` computed in the narrow type, if the factor is no constant.
fn in_narrow_steps(e: &Expr, counter: VarId) -> Expr {
    e.rewrite(&mut |node| {
        let (ExprKind::Cast(wide), ty) = (node.kind(), node.ty()) else { return None };
        (wide.ty() == Type::I64
            && ty.is_integer()
            && ty.bytes() < 8
            && wide.uses(counter)
            && wide.is_plain())
        .then_some(())?;
        let (step, first) = Poly::of(wide).divided_by(&Expr::counter(counter));
        (step.as_int().is_none() && !step.uses(counter) && !first.uses(counter)).then(|| {
            let [step, first, counter] =
                [step.expr(), first.expr(), Expr::counter(counter)].map(|e| wrapping(&e).cast(ty));
            Expr::binary(ADD, Expr::binary(MUL, counter, step), first)
        })
    })
}

fn square_instead_of_pow(e: &Expr) -> Expr {
    e.rewrite(&mut |node| match node.kind() {
        ExprKind::Math(MathFn::Pow, sides) if constant_of(&sides[1])?.as_float() == Some(2.0) => {
            Some(Expr::binary(MUL, sides[0].clone(), sides[0].clone()))
        }
        _ => None,
    })
}
