//! Cutting up statements with no parallel loop, which one workgroup would take too long over.
//!
//! A long reduction becomes a parallel loop over parts of its terms, and then a reduction of their
//! results. Any other nest of long loops leaves its outer one on the host, because drivers end
//! invocations that run for long.

use super::fold::{fold_of, may_reorder};
use super::grid::WARP;
use super::nest::{Axis, Nest};
use super::{Mapper, Refusal};
use crate::ir::Fold;
use crate::ir::analysis::{Usage, all_touches, any_stmt, has_counted_loop, visit_all};
use crate::ir::device::Mapping;
use crate::ir::{Access, Expr, For, Span, Stmt, StmtKind};
use crate::lower::make::{Code, Range, add, buffer, ceil_div, counter, scale};

/// How many workgroups share the terms.
pub(super) const PARTS: i64 = 256;

impl Mapper<'_> {
    /// Launches serial statements, cut wherever that pays and no variable crosses the cut.
    pub(super) fn launch_in_parts(
        &mut self,
        stmts: &[Stmt],
        code: &mut Code,
    ) -> Result<(), Refusal> {
        let assigned = Usage::of(stmts).assigned;
        let is_closed =
            |part: &[Stmt]| Usage::of(part).exposed.iter().all(|var| !assigned.contains(var));
        let mut waiting = Vec::new();
        for (k, stmt) in stmts.iter().enumerate() {
            let own = std::slice::from_ref(stmt);
            let is_long = any_stmt(own, &mut |inner| {
                self.long_reduction(inner).is_some()
                    || self.scatter_nests(&Nest::default(), inner).is_some()
                    || self.is_long_nest(inner)
            });
            let is_cut = is_long && is_closed(own) && is_closed(&stmts[k + 1..]);
            match &stmt.kind {
                StmtKind::If(test, then, otherwise) if is_cut && test.is_plain() => {
                    self.launch_whole(Nest::serial(std::mem::take(&mut waiting)), code)?;
                    let (mut first, mut second) = (code.nested(), code.nested());
                    self.launch_in_parts(then, &mut first)?;
                    self.launch_in_parts(otherwise, &mut second)?;
                    code.branch(test.clone(), first.stmts, second.stmts);
                }
                StmtKind::For(counted) if is_cut && let Some(folds) = self.long_reduction(stmt) => {
                    self.launch_whole(Nest::serial(std::mem::take(&mut waiting)), code)?;
                    let (parts, join) = self.parts(counted, folds, stmt.span, code);
                    self.launch_whole(parts, code)?;
                    waiting = join;
                }
                StmtKind::For(_)
                    if is_cut && let Some(nests) = self.scatter_nests(&Nest::default(), stmt) =>
                {
                    self.launch_whole(Nest::serial(std::mem::take(&mut waiting)), code)?;
                    nests.into_iter().try_for_each(|nest| self.launch_whole(nest, code))?;
                }
                StmtKind::For(counted)
                    if is_cut && self.is_long_nest(stmt) && is_closed(&counted.body) =>
                {
                    self.launch_whole(Nest::serial(std::mem::take(&mut waiting)), code)?;
                    let mut body = code.nested();
                    self.enter_loop(counted);
                    self.launch_in_parts(&counted.body, &mut body)?;
                    self.host_loops -= 1;
                    code.repeat(counted.counter, &Range::of(counted), counted.step, body.stmts);
                }
                _ => waiting.push(stmt.clone()),
            }
        }
        self.launch_whole(Nest::serial(waiting), code)
    }

    /// Whether `stmt` is a long loop around another, and has bounds that the host can compute.
    fn is_long_nest(&self, stmt: &Stmt) -> bool {
        let is_long = &mut |stmt: &Stmt| matches!(&stmt.kind, StmtKind::For(own) if self.estimate(&Range::of(own).trips(own.step)) >= WARP);
        let StmtKind::For(counted) = &stmt.kind else { return false };
        counted.start.is_plain()
            && counted.end.is_plain()
            && is_long(stmt)
            && any_stmt(&counted.body, is_long)
    }

    /// The elements that a long loop stores to, if it only folds terms into them. In a loop of the
    /// host, parts are worth their dispatches only for a nest.
    fn long_reduction(&self, stmt: &Stmt) -> Option<Vec<(Access, Fold)>> {
        let StmtKind::For(counted) = &stmt.kind else { return None };
        let (usage, length) = (Usage::of(&counted.body), Range::of(counted).length());
        let least = if has_counted_loop(&counted.body) { 16 } else { 4 * PARTS };
        let is_wanted = self.settings.target.mapping == Mapping::Tuned
            && (self.host_loops == 0 || self.is_long_nest(stmt));
        if !is_wanted
            || counted.step != 1
            || !length.is_plain()
            || self.estimate(&length) <= least
            || usage.carried().iter().next().is_some()
        {
            return None;
        }
        let (mut stores, mut touched) = (Vec::new(), Vec::new());
        visit_all(&counted.body, |stmt| {
            if let StmtKind::Store(to, _) = &stmt.kind {
                stores.push((to, fold_of(stmt)));
            }
        });
        all_touches(&counted.body, |touch| touched.push(touch.access.array));
        let changing = usage.changing(counted.counter);
        let reduction = |(result, fold): (&Access, Option<(Fold, &Expr)>)| {
            let (fold, ty) = (fold?.0, self.function.array(result.array).element);
            let is_free = touched.iter().filter(|array| **array == result.array).count() == 2
                && result.index.iter().all(|at| at.is_plain() && !changing.occurs_in(at))
                && ty.bytes() >= 4
                && may_reorder(ty, self.settings.float)
                && fold.is_commutative(ty);
            is_free.then(|| (result.clone(), fold.joining()))
        };
        stores
            .into_iter()
            .map(reduction)
            .collect::<Option<Vec<_>>>()
            .filter(|folds| !folds.is_empty())
    }

    /// The nest of the parts, and the loop that joins their results.
    fn parts(
        &mut self,
        counted: &For,
        folds: Vec<(Access, Fold)>,
        span: Span,
        host: &mut Code,
    ) -> (Nest, Vec<Stmt>) {
        let (part, mut terms) = (counter(&mut self.function, "part"), counted.body.clone());
        let [mut each, mut results, mut join, mut inner, mut after] = [span; 5].map(Code::new);
        for (result, fold) in folds {
            let declared = self.function.array(result.array).clone();
            let (name, ty) = (declared.name, declared.element);
            let parts =
                buffer(&mut self.function, &format!("{name}_parts"), ty, Expr::int(PARTS), span);
            self.buffer(parts);
            self.reserve(parts, host);
            let own = Access::proved(parts, vec![Expr::counter(part)]);
            let sum = self.in_variable(&mut terms, &result);
            each.assign(sum, fold.identity(ty));
            results.store(own.clone(), self.function.read(sum));
            join.store(
                result.clone(),
                fold.apply(self.function.load(result), self.function.load(own)),
            );
        }
        // Part `p` takes run `p` of every `PARTS` runs, so that a workgroup's loads are neighbours.
        let run = if has_counted_loop(&terms) { 1 } else { self.largest_workgroup() };
        let (range, first) = (Range::of(counted), counter(&mut self.function, "first"));
        let firsts =
            Range::new(range.start.plus(&scale(&Expr::counter(part), run)), range.end.clone());
        if run == 1 {
            each.repeat(counted.counter, &firsts, PARTS, terms);
        } else {
            let end = add(&Expr::counter(first), run).least(&range.end);
            inner.repeat(counted.counter, &Range::new(Expr::counter(first), end), 1, terms);
            each.repeat(first, &firsts, run * PARTS, inner.stmts);
        }
        each.stmts.append(&mut results.stmts);
        let all = Range::below(ceil_div(&range.length(), run).least(&Expr::int(PARTS)));
        after.repeat(part, &all, 1, join.stmts);
        let axes = vec![Axis { counter: part, range: all.clone(), hull: all }];
        (Nest { axes, body: each.stmts, span, ..Nest::default() }, after.stmts)
    }
}
