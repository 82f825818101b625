//! Reductions whose terms may be reordered: a workgroup shares the terms, and joins them in a tree.
//!
//! Each point of the nest gets a workgroup, whose first invocation runs all but the reductions.

use super::Mapper;
use super::grid::{Draft, MANY_POINTS, WARP};
use super::nest::{Axis, Nest};
use crate::ir::device::Spread;
use crate::ir::{Access, ArrayId, CompareOp, Expr, ExprKind, For, Stmt, StmtKind, VarId};
use crate::lower::make::{
    Code, Range, add, buffer, ceil_div, counter, less, load, scale, substitute, twin,
};
use crate::lower::place::offset_of;
use crate::lower::poly::Poly;
use crate::lower::reduction::{Fold, carried_folds, may_reorder};
use crate::lower::usage::{
    Usage, VarSet, all_touches, any_stmt, has_loop, map_all, visit_all, visit_nodes,
};

/// How many workgroups share a reduction that has no parallel loop around it.
const PARTS: i64 = 256;

struct Tree<'n> {
    nest: &'n Nest,
    draft: Draft,
    assigned: VarSet,
    /// The arrays that the first invocation may have written so far, unseen by the others.
    stored: Vec<ArrayId>,
    bytes: usize,
    /// Whether neighbouring terms lie closer together than neighbouring points.
    coalesces: bool,
}

fn reads(stmts: &[Stmt], var: VarId) -> usize {
    let mut count = 0;
    visit_nodes(stmts, |node| count += usize::from(*node.kind() == ExprKind::Var(var)));
    count
}

fn is_long(stmt: &Stmt) -> bool {
    let StmtKind::For(counted) = &stmt.kind else { return false };
    Range::of(counted).trips(counted.step).as_int().is_none_or(|trips| trips >= WARP)
}

/// The innermost long loop, if nothing but loops and guards is around it.
fn terms_loop(stmt: &mut Stmt) -> Option<&mut For> {
    if !stmt.bodies().any(|body| any_stmt(body, &mut is_long)) {
        return match (is_long(stmt), &mut stmt.kind) {
            (true, StmtKind::For(counted)) => Some(counted),
            _ => None,
        };
    }
    let body = match &mut stmt.kind {
        StmtKind::For(counted) => &mut counted.body,
        StmtKind::If(_, then, otherwise) if otherwise.is_empty() => then,
        _ => return None,
    };
    match body.as_mut_slice() {
        [only] => terms_loop(only),
        _ => None,
    }
}

impl Mapper<'_> {
    pub(super) fn tree_mapping(&mut self, nest: &Nest) -> Option<Draft> {
        let points = self.points(nest);
        if points >= MANY_POINTS || !has_loop(&nest.body) {
            return None;
        }
        let mut draft = Draft::new(&mut self.function, nest.span);
        draft.size[0] =
            self.largest_workgroup().min(if points > PARTS { 4 * WARP } else { 8 * WARP });
        self.point_axes(&mut draft, &nest.axes.iter().collect::<Vec<_>>(), 0);
        let assigned = Usage::of(&nest.body).assigned;
        let mut tree =
            Tree { nest, draft, assigned, stored: Vec::new(), bytes: 0, coalesces: false };
        let body = self.share(&nest.body, &mut tree)?;
        let Tree { mut draft, bytes, coalesces, .. } = tree;
        let pays = coalesces || points <= PARTS;
        if draft.spreads.is_empty()
            || !pays
            || bytes > self.settings.target.workgroup_bytes as usize
        {
            return None;
        }
        draft.code.when(Expr::all(nest.domain(|_| true)), body);
        draft.method = ", which share the terms of each reduction and join them in a tree".into();
        Some(draft)
    }

    fn share(&mut self, stmts: &[Stmt], tree: &mut Tree) -> Option<Vec<Stmt>> {
        let mut code = tree.draft.code.nested();
        let is_first = Expr::compare(CompareOp::Eq, tree.draft.lane(0), Expr::int(0));
        let mut alone = Vec::new();
        for stmt in stmts {
            let own = std::slice::from_ref(stmt);
            let shared = match &stmt.kind {
                StmtKind::For(_) => self.reduce(stmt, tree),
                StmtKind::If(test, then, otherwise)
                    if has_loop(own) && test.is_plain() && !tree.assigned.occurs_in(test) =>
                {
                    let branches = StmtKind::If(
                        test.clone(),
                        self.share(then, tree)?,
                        self.share(otherwise, tree)?,
                    );
                    Some(vec![Stmt::new(branches, stmt.span)])
                }
                _ => None,
            };
            if let Some(shared) = shared {
                code.when(is_first.clone(), std::mem::take(&mut alone));
                code.stmts.extend(shared);
                continue;
            }
            if !tree.nest.axes.is_empty() && any_stmt(own, &mut is_long) {
                return None;
            }
            all_touches(own, |touch| {
                tree.stored.extend(touch.is_store.then_some(touch.access.array))
            });
            alone.push(stmt.clone());
        }
        code.when(is_first, alone);
        Some(code.stmts)
    }

    /// The variables that a loop folds terms into, if it does nothing else that lasts.
    fn folds(&self, counted: &For, kernel: &[Stmt]) -> Option<Vec<(VarId, Fold)>> {
        let usage = Usage::of(&counted.body);
        let folds = carried_folds(&counted.body, &usage).ok()?;
        let mut is_pure =
            !any_stmt(&counted.body, &mut |stmt| matches!(stmt.kind, StmtKind::Store(..)));
        for var in usage.assigned.iter() {
            let ty = self.function.var(var).ty;
            is_pure &= match folds.iter().find(|(own, _)| *own == var) {
                Some((_, fold)) => {
                    ty.bytes() >= 4
                        && may_reorder(ty, self.settings.float)
                        && fold.is_commutative(ty)
                }
                None => reads(kernel, var) == reads(&counted.body, var),
            };
        }
        (is_pure && !folds.is_empty()).then_some(folds)
    }

    /// The whole workgroup's code for a loop, if that is a reduction.
    fn reduce(&mut self, stmt: &Stmt, tree: &mut Tree) -> Option<Vec<Stmt>> {
        let StmtKind::For(counted) = &stmt.kind else { return None };
        let folds = self.folds(counted, &tree.nest.body)?;
        let mut terms = [stmt.clone()];
        let usage = Usage::of(&terms);
        let is_input = |var: &VarId| tree.assigned.contains(*var) && !usage.assigned.contains(*var);
        let inputs: Vec<VarId> = usage.exposed.iter().filter(is_input).collect();
        let mut is_fresh = true;
        all_touches(&terms, |touch| is_fresh &= !tree.stored.contains(&touch.access.array));
        if !is_fresh || inputs.iter().any(|var| self.function.var(*var).ty.bytes() < 4) {
            return None;
        }
        let (lanes, lane) = (tree.draft.size[0], tree.draft.lane(0));
        let shared = terms_loop(&mut terms[0])?;
        let is_along = |offset: &Poly, var| {
            offset.slope(var).and_then(|s| s.as_int()).is_some_and(|s| s.abs() == 1)
        };
        all_touches(&shared.body, |touch| {
            let offset = offset_of(&self.function, touch.access);
            let moves = |axis: &Axis| offset.uses(axis.counter) && !is_along(&offset, axis.counter);
            tree.coalesces |= is_along(&offset, shared.counter) && tree.nest.axes.iter().any(moves);
        });
        shared.start = shared.start.plus(&scale(&lane, shared.step));
        shared.step = shared.step.checked_mul(lanes)?;
        let spread = Spread { invocations: lanes as u64, run: 1, period: u64::MAX };
        tree.draft.spreads.push((shared.counter, spread));

        let mut code = Code::new(stmt.span);
        self.broadcast(&inputs, tree, &mut code);
        let mut partials = Vec::new();
        for &(var, fold) in &folds {
            let partial = twin(&mut self.function, var, 1);
            rename(&mut terms, var, partial, &self.function.read(partial));
            code.assign(partial, fold.identity(self.function.var(var).ty));
            partials.push((partial, self.workgroup_array(var, lanes, tree)));
        }
        code.stmts.extend(terms);
        let at = |array, place: &Expr| Access::proved(array, vec![place.clone()]);
        let read = |array, place: &Expr| self.function.load(at(array, place));
        for &(partial, array) in &partials {
            code.store(at(array, &lane), self.function.read(partial));
        }
        code.push(StmtKind::Barrier);
        for distance in (0..lanes.ilog2()).rev().map(|level| 1 << level) {
            let mut step = code.nested();
            for (&(_, fold), &(_, array)) in folds.iter().zip(&partials) {
                step.store(
                    at(array, &lane),
                    fold.apply(read(array, &lane), read(array, &add(&lane, distance))),
                );
            }
            code.when(less(&lane, &Expr::int(distance)), step.stmts);
            code.push(StmtKind::Barrier);
        }
        for (&(var, fold), &(_, array)) in folds.iter().zip(&partials) {
            code.assign(var, fold.apply(self.function.read(var), read(array, &Expr::int(0))));
        }
        Some(code.stmts)
    }

    fn workgroup_array(&mut self, like: VarId, length: i64, tree: &mut Tree) -> ArrayId {
        let (name, ty) = (self.named(like, "shared"), self.function.var(like).ty);
        let array = buffer(&mut self.function, &name, ty, Expr::int(length), tree.nest.span);
        tree.bytes += (length as usize * ty.bytes()).next_multiple_of(16);
        tree.draft.shared.push(array);
        array
    }

    /// Gives all invocations the first one's value of each of `vars`.
    fn broadcast(&mut self, vars: &[VarId], tree: &mut Tree, code: &mut Code) {
        let (mut send, mut receive) = (code.nested(), code.nested());
        for &var in vars {
            let place = Access::proved(self.workgroup_array(var, 1, tree), vec![Expr::int(0)]);
            send.store(place.clone(), self.function.read(var));
            receive.assign(var, self.function.load(place));
        }
        if !vars.is_empty() {
            code.when(Expr::compare(CompareOp::Eq, tree.draft.lane(0), Expr::int(0)), send.stmts);
            code.push(StmtKind::Barrier);
            code.stmts.append(&mut receive.stmts);
        }
    }

    /// Cuts a long reduction that is in no loop into a nest of parts, between what comes before it
    /// and a reduction of the parts' results. One workgroup would leave most of the device idle.
    pub(super) fn partial_sums(&mut self, nest: &Nest, code: &mut Code) -> Option<[Nest; 3]> {
        if !nest.axes.is_empty() || self.host_loops > 0 {
            return None;
        }
        let is_long = |stmt: &Stmt| match &stmt.kind {
            StmtKind::For(counted) => {
                let length = Range::of(counted).length();
                length.as_int().is_none_or(|length| length > PARTS)
                    && self.estimate(&length) > 4 * PARTS
            }
            _ => false,
        };
        let at = nest.body.iter().position(is_long)?;
        let (before, rest) = nest.body.split_at(at);
        let StmtKind::For(counted) = &rest[0].kind else { return None };
        let (result, fold) = self.only_reduction(counted)?;
        let is_closed = |stmts: &[Stmt]| {
            let assigned = Usage::of(&nest.body).assigned;
            Usage::of(stmts).exposed.iter().all(|var| !assigned.contains(var))
        };
        let range = Range::of(counted);
        if !is_closed(&rest[..1])
            || !is_closed(&rest[1..])
            || !range.length().is_plain()
            || counted.step != 1
        {
            return None;
        }
        let (ty, span) = (self.function.array(result.array).element, rest[0].span);
        let name = format!("{}_parts", self.function.array(result.array).name);
        let parts = buffer(&mut self.function, &name, ty, Expr::int(PARTS), span);
        self.buffer(parts);
        self.reserve(parts, code);

        let (part, sum) =
            (counter(&mut self.function, "part"), self.function.add_var("sum", ty, 1));
        let own = Access::proved(parts, vec![Expr::counter(part)]);
        let mut terms = counted.body.clone();
        let (old, new) = (load(result.clone(), ty, 1), self.function.read(sum));
        map_all(&mut terms, |e| e.rewrite(&mut |node| (*node == old).then(|| new.clone())));
        for stmt in &mut terms {
            stmt.visit_mut(&mut |inner| {
                if let StmtKind::Store(_, value) = &inner.kind {
                    inner.kind = StmtKind::Assign(sum, value.clone());
                }
            });
        }
        // Part `p` takes run `p` of every `PARTS` runs, so that a workgroup's loads are neighbours.
        let run = if has_loop(&terms) { 1 } else { self.largest_workgroup() };
        let (first, mut inner) = (counter(&mut self.function, "first"), Code::new(span));
        let within =
            Range::new(Expr::counter(first), add(&Expr::counter(first), run).least(&range.end));
        inner.repeat(counted.counter, &within, 1, terms);
        let mut each = Code::new(span);
        each.assign(sum, fold.identity(ty));
        let firsts =
            Range::new(range.start.plus(&scale(&Expr::counter(part), run)), range.end.clone());
        each.repeat(first, &firsts, run * PARTS, inner.stmts);
        each.store(own.clone(), new);
        let all = Range::below(ceil_div(&range.length(), run).least(&Expr::int(PARTS)));
        let axes = vec![Axis { counter: part, range: all.clone(), hull: all.clone() }];

        let (mut join, mut after) = (Code::new(span), Code::new(span));
        join.store(result, fold.apply(old, load(own, ty, 1)));
        after.repeat(part, &all, 1, join.stmts);
        after.stmts.extend_from_slice(&rest[1..]);
        Some([
            Nest::serial(before.to_vec()),
            Nest { axes, guards: Vec::new(), body: each.stmts, span },
            Nest::serial(after.stmts),
        ])
    }

    /// The one element that a loop stores to, if it only folds terms into that.
    fn only_reduction(&self, counted: &For) -> Option<(Access, Fold)> {
        let usage = Usage::of(&counted.body);
        let (mut stores, mut touched) = (Vec::new(), Vec::new());
        visit_all(&counted.body, |stmt| {
            if let StmtKind::Store(to, _) = &stmt.kind {
                stores.push((to, Fold::of(stmt)));
            }
        });
        all_touches(&counted.body, |touch| touched.push(touch.access.array));
        let &[(result, Some((fold, _)))] = stores.as_slice() else { return None };
        let ty = self.function.array(result.array).element;
        let changing = usage.changing(counted.counter);
        let is_reduction = touched.iter().filter(|array| **array == result.array).count() == 2
            && result
                .index
                .iter()
                .all(|subscript| subscript.is_plain() && !changing.occurs_in(subscript))
            && usage.carried().iter().next().is_none()
            && ty.bytes() >= 4
            && may_reorder(ty, self.settings.float)
            && fold.is_commutative(ty);
        is_reduction.then(|| (result.clone(), fold.joining()))
    }
}

/// Makes `stmts` assign `new` and read `value` in place of `old`.
fn rename(stmts: &mut [Stmt], old: VarId, new: VarId, value: &Expr) {
    map_all(stmts, |e| substitute(e, old, value));
    for stmt in stmts {
        stmt.visit_mut(&mut |inner| match &mut inner.kind {
            StmtKind::Assign(var, _) if *var == old => *var = new,
            _ => {}
        });
    }
}
