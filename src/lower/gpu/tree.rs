//! Reductions whose terms may be reordered: a workgroup shares the terms, and joins them in a tree.
//!
//! Each point of the nest gets a team of invocations, whose first runs all but the reductions. A team
//! is a whole workgroup, or one of its columns if neighbouring points read neighbouring elements.

use super::Mapper;
use super::fold::{carried_folds, may_reorder};
use super::grid::{Draft, MANY_POINTS, WARP};
use super::nest::{Axis, Nest};
use super::parts::PARTS;
use crate::ir::Fold;
use crate::ir::analysis::{
    Poly, Usage, VarSet, all_touches, any_stmt, has_counted_loop, map_all, visit_nodes,
};
use crate::ir::device::Spread;
use crate::ir::{Access, ArrayId, CompareOp, Expr, ExprKind, For, Stmt, StmtKind, VarId};
use crate::lower::location::offset_of;
use crate::lower::make::{Code, Range, add, buffer, less, scale, substitute, twin};

/// The points in a workgroup of columns.
const COLUMNS: i64 = 16;

struct Tree<'n> {
    nest: &'n Nest,
    draft: Draft,
    assigned: VarSet,
    /// The points in a workgroup, and the dimension along which each one's team lies.
    columns: i64,
    team: usize,
    /// Whether this invocation's point is in the nest, as far as that differs within a workgroup.
    is_inside: Expr,
    /// About how many terms the longest reduction has.
    terms: i64,
    /// The arrays that the first invocation may have written so far, unseen by the others.
    stored: Vec<ArrayId>,
    bytes: usize,
    /// Whether neighbouring terms lie closer together than neighbouring points.
    coalesces: bool,
}

impl Tree<'_> {
    fn is_first(&self) -> Expr {
        let is_first = Expr::compare(CompareOp::Eq, self.draft.lane(self.team), Expr::int(0));
        Expr::all([is_first, self.is_inside.clone()])
    }

    fn column(&self) -> Expr {
        if self.columns == 1 { Expr::int(0) } else { self.draft.lane(0) }
    }

    fn is_uniform(&self, e: &Expr) -> bool {
        let varies = self.columns > 1 && e.uses(self.nest.axes[0].counter);
        e.is_plain() && !self.assigned.occurs_in(e) && !varies
    }
}

fn reads(stmts: &[Stmt], var: VarId) -> usize {
    let mut count = 0;
    visit_nodes(stmts, |node| count += usize::from(*node.kind() == ExprKind::Var(var)));
    count
}

pub(super) fn is_long(stmt: &Stmt) -> bool {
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
        if points >= MANY_POINTS || !has_counted_loop(&nest.body) {
            return None;
        }
        let has_columns =
            nest.axes.len() == 1 && points > PARTS && self.largest_workgroup() > COLUMNS;
        self.tree_over(nest, 1).or_else(|| has_columns.then(|| self.tree_over(nest, COLUMNS))?)
    }

    /// The mapping with so many points in each workgroup.
    fn tree_over(&mut self, nest: &Nest, columns: i64) -> Option<Draft> {
        let (mut draft, is_few) =
            (Draft::new(&mut self.function, nest.span), self.points(nest) <= PARTS);
        let (mut is_wanted, mut is_inside) =
            (Expr::all(nest.domain(|_| columns == 1)), Expr::bool(true));
        if columns == 1 {
            draft.size[0] = self.largest_workgroup().min(if is_few { 8 * WARP } else { 4 * WARP });
            self.point_axes(&mut draft, &nest.axes.iter().collect::<Vec<_>>(), 0);
        } else {
            draft.size = [columns, self.largest_workgroup() / columns, 1];
            let place = self.tile_axis(&mut draft, &nest.axes[0], 0, columns).plus(&draft.lane(0));
            draft.code.assign(nest.axes[0].counter, place);
            std::mem::swap(&mut is_wanted, &mut is_inside);
        }
        let mut tree = Tree {
            nest,
            draft,
            assigned: Usage::of(&nest.body).assigned,
            columns,
            team: usize::from(columns > 1),
            is_inside,
            terms: 0,
            stored: Vec::new(),
            bytes: 0,
            coalesces: false,
        };
        let body = self.share(&nest.body, &mut tree)?;
        let Tree { mut draft, bytes, coalesces, terms, .. } = tree;
        let pays = is_few || (terms >= 2 * WARP && coalesces == (columns == 1));
        if draft.spreads.is_empty()
            || !pays
            || bytes > self.settings.target.workgroup_bytes as usize
        {
            return None;
        }
        draft.code.when(is_wanted, body);
        draft.method = ", which share the terms of each reduction and join them in a tree".into();
        Some(draft)
    }

    fn share(&mut self, stmts: &[Stmt], tree: &mut Tree) -> Option<Vec<Stmt>> {
        let mut code = tree.draft.code.nested();
        let is_first = tree.is_first();
        let mut alone = Vec::new();
        for stmt in stmts {
            let own = std::slice::from_ref(stmt);
            let shared = match &stmt.kind {
                StmtKind::For(_) => self.reduce(stmt, tree),
                StmtKind::If(test, then, otherwise)
                    if has_counted_loop(own) && tree.is_uniform(test) =>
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
        let (lanes, lane) = (tree.draft.size[tree.team], tree.draft.lane(tree.team));
        let shared = terms_loop(&mut terms[0])?;
        let is_along = |offset: &Poly, var| {
            offset.slope(var).and_then(|s| s.as_int()).is_some_and(|s| s.abs() == 1)
        };
        all_touches(&shared.body, |touch| {
            let offset = offset_of(&self.function, touch.access);
            let moves = |axis: &Axis| offset.uses(axis.counter) && !is_along(&offset, axis.counter);
            tree.coalesces |= is_along(&offset, shared.counter) && tree.nest.axes.iter().any(moves);
        });
        tree.terms = tree.terms.max(self.estimate(&Range::of(shared).trips(shared.step)));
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
            partials.push((partial, self.workgroup_array(var, lanes * tree.columns, tree)));
        }
        code.when(tree.is_inside.clone(), terms.into());
        let lane = scale(&lane, tree.columns).plus(&tree.column());
        let at = |array, place: &Expr| Access::proved(array, vec![place.clone()]);
        let read = |array, place: &Expr| self.function.load(at(array, place));
        for &(partial, array) in &partials {
            code.store(at(array, &lane), self.function.read(partial));
        }
        code.push(StmtKind::Barrier);
        for distance in (0..lanes.ilog2()).rev().map(|level| tree.columns << level) {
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
            code.assign(var, fold.apply(self.function.read(var), read(array, &tree.column())));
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

    /// Gives all of a team its first invocation's value of each of `vars`.
    fn broadcast(&mut self, vars: &[VarId], tree: &mut Tree, code: &mut Code) {
        let (mut send, mut receive) = (code.nested(), code.nested());
        for &var in vars {
            let place =
                Access::proved(self.workgroup_array(var, tree.columns, tree), vec![tree.column()]);
            send.store(place.clone(), self.function.read(var));
            receive.assign(var, self.function.load(place));
        }
        if !vars.is_empty() {
            code.when(tree.is_first(), send.stmts);
            code.push(StmtKind::Barrier);
            code.stmts.append(&mut receive.stmts);
        }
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
