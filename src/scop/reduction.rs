//! Recognising `x = x op e`, however it is written.

use super::{AccessKind, MemoryAccess, Reduction, Statement};
use crate::ir::{
    BinaryOp, Expr, ExprKind, FloatMode, Fold, MathFn, Overflow, Stmt, StmtKind, Value,
};

const ADD: BinaryOp = BinaryOp::Add(Overflow::Wraps);

fn slot_read(e: &Expr) -> Option<usize> {
    match e.kind() {
        ExprKind::Load(access) => Statement::slot_of(access),
        _ => None,
    }
}

fn same_element(a: &MemoryAccess, b: &MemoryAccess) -> bool {
    a.array == b.array && a.index.is_some() && a.index == b.index
}

/// The operator of a reduction that `op` can be a step of.
fn family(op: BinaryOp) -> Option<BinaryOp> {
    use BinaryOp::*;
    match op {
        Add(overflow) | Sub(overflow) => Some(Add(overflow)),
        Mul(_) | Min | Max | And | Or | Xor => Some(op),
        _ => None,
    }
}

impl Statement {
    /// Marks the statement as a reduction if it is one, and brings its body into that form.
    ///
    /// A `?:` that picks the lesser or greater of two values becomes `Min` or `Max` where that
    /// gives the same bits, and the reads that it repeated go.
    pub fn find_reduction(&mut self, float: FloatMode) {
        self.reduction = None;
        let Some((write, value)) = self.assignment() else {
            return;
        };
        let mut value = value.clone();
        if value.any(&mut |node| matches!(node.kind(), ExprKind::Select(..))) {
            value = self.with_extrema(&value);
        }
        let reorderable = !value.ty().is_float() || float == FloatMode::Relaxed;
        let written = &self.accesses[write];
        let is_reused = |k| written.index.iter().flatten().all(|aff| !aff.involves_dim(k));
        let may_regroup = reorderable && (0..self.depth()).any(is_reused);
        if may_regroup && let Some(update) = self.with_condition_inside(&value, write) {
            value = update;
        }
        if may_regroup && let Some(update) = self.with_condition_in_extremum(&value, write) {
            value = update;
        }
        let found = self.as_update(&value, write, may_regroup);
        if let Some((op, x, e)) = &found {
            value = Expr::binary(*op, x.clone(), e.clone());
        }
        let store = StmtKind::Store(Statement::slot(write), value);
        self.body = vec![Stmt::new(store, self.body[0].span)];
        self.drop_unused_reads();
        let update = self.assignment().filter(|_| found.is_some());
        if let Some((write, value)) = update
            && let ExprKind::Binary(op, x, _) = value.kind()
            && let (Some(op), Some(read)) = (family(*op), slot_read(x))
        {
            // Which of two equal or unordered floats wins depends on their order.
            let picks_float = value.ty().is_float() && matches!(op, BinaryOp::Min | BinaryOp::Max);
            self.reduction =
                Some(Reduction { op, reorderable: reorderable && !picks_float, read, write });
        } else {
            self.reduction = self.float_extremum(reorderable);
        }
    }

    /// How its terms enter their result, if they may do so in any order.
    pub fn fold(&self) -> Option<Fold> {
        let reduction = self.reduction.filter(|reduction| reduction.reorderable)?;
        let (_, value) = self.assignment().expect("a reduction is one assignment");
        let folds = [true, false].into_iter().filter_map(|is_first| Fold::of(value, is_first));
        let mut folds = folds.filter(|fold| slot_read(fold.sides(value).0) == Some(reduction.read));
        Some(folds.next().expect("a reduction has the form `x op e`"))
    }

    /// The write of `x` in `x = x op e`.
    pub fn accumulator(&self) -> Option<&MemoryAccess> {
        self.reduction.map(|reduction| &self.accesses[reduction.write])
    }

    /// `test ? x op e : x` as `x op (test ? e : nothing)`.
    fn with_condition_inside(&self, value: &Expr, write: usize) -> Option<Expr> {
        let ExprKind::Select(test, then, otherwise) = value.kind() else {
            return None;
        };
        let target = |e: &Expr| {
            let read = &self.accesses[slot_read(e)?];
            same_element(read, &self.accesses[write]).then_some(read)
        };
        let is_inverted = target(then).is_some();
        let (update, x) = if is_inverted { (otherwise, then) } else { (then, otherwise) };
        if target(x)?.guarded || test.any(&mut |node| target(node).is_some()) {
            return None;
        }
        let update = self.with_condition_inside(update, write).unwrap_or_else(|| update.clone());
        let (op, _, term) = self.as_update(&update, write, true)?;
        let nothing = op.neutral(value.ty());
        let (a, b) = if is_inverted { (nothing, term) } else { (term, nothing) };
        let picks_float = value.ty().is_float() && matches!(op, BinaryOp::Min | BinaryOp::Max);
        (!picks_float).then(|| Expr::binary(op, x.clone(), Expr::choose(test.clone(), a, b)))
    }

    /// The same for a float minimum or maximum that keeps `x` when its term is a NaN.
    fn with_condition_in_extremum(&self, value: &Expr, write: usize) -> Option<Expr> {
        let is_target = |e: &Expr| {
            slot_read(e).is_some_and(|k| same_element(&self.accesses[k], &self.accesses[write]))
        };
        let ExprKind::Select(test, update, x) = value.kind() else { return None };
        if !value.ty().is_float()
            || !is_target(x)
            || self.accesses[slot_read(x)?].guarded
            || test.any(&mut |node| is_target(node))
        {
            return None;
        }
        let update =
            self.with_condition_in_extremum(update, write).unwrap_or_else(|| update.clone());
        let term = |e: &Expr| {
            Expr::choose(
                test.clone(),
                e.clone(),
                Expr::constant(Value::from_float(value.ty(), f64::NAN)),
            )
        };
        match update.kind() {
            ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), e, old) if is_target(old) => {
                Some(Expr::binary(*op, term(e), x.clone()))
            }
            ExprKind::Math(function @ (MathFn::Fmin | MathFn::Fmax), sides) => {
                let e = &sides[1 - sides.iter().position(is_target)?];
                Some(Expr::new(value.ty(), 1, ExprKind::Math(*function, vec![x.clone(), term(e)])))
            }
            _ => None,
        }
    }

    /// `x = e < x ? e : x`, `x = fmin(x, e)` and the like. These skip a NaN term wherever it comes,
    /// so their order decides no more than the sign of a zero.
    fn float_extremum(&self, reorderable: bool) -> Option<Reduction> {
        let (write, value) = self.assignment()?;
        let target = |e: &Expr| {
            slot_read(e).filter(|&k| same_element(&self.accesses[k], &self.accesses[write]))
        };
        let (op, x, e) = match value.kind() {
            ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), e, x) => (*op, x, e),
            ExprKind::Math(function @ (MathFn::Fmin | MathFn::Fmax), sides) => {
                let op = if *function == MathFn::Fmin { BinaryOp::Min } else { BinaryOp::Max };
                let [a, b] = sides.as_slice() else {
                    return None;
                };
                if target(a).is_some() { (op, a, b) } else { (op, b, a) }
            }
            _ => return None,
        };
        let read = target(x)
            .filter(|_| value.ty().is_float() && !e.any(&mut |node| target(node).is_some()))?;
        Some(Reduction { op, reorderable, read, write })
    }

    /// Whether two parts of the body always have the same value.
    fn are_equal(&self, a: &Expr, b: &Expr) -> bool {
        let canonical = |e: &Expr| {
            e.rewrite(&mut |node| {
                let read = &self.accesses[slot_read(node)?];
                let first = self.accesses.iter().position(|a| same_element(a, read))?;
                Some(Statement::load(first, node.ty()))
            })
        };
        a.size() == b.size() && canonical(a) == canonical(b)
    }

    fn with_extrema(&self, e: &Expr) -> Expr {
        let e = e.map_operands(|operand| self.with_extrema(operand));
        e.as_extremum(|a, b| self.are_equal(a, b)).unwrap_or(e)
    }

    /// `op`, `x` and `e`, if `value` can be written `x op e` with `x` the element written.
    fn as_update(
        &self,
        value: &Expr,
        write: usize,
        may_regroup: bool,
    ) -> Option<(BinaryOp, Expr, Expr)> {
        let is_target = |e: &Expr| {
            slot_read(e).is_some_and(|k| same_element(&self.accesses[k], &self.accesses[write]))
        };
        let mut reads = 0;
        value.visit(&mut |node| reads += usize::from(is_target(node)));
        if reads != 1 || value.ty() == crate::ir::Type::Bool {
            return None;
        }
        split_update(&value.in_own_type(), &is_target, may_regroup)
    }

    /// Removes the reads through placeholders that the body no longer holds.
    fn drop_unused_reads(&mut self) {
        let Some((write, value)) = self.assignment() else {
            return;
        };
        let is_needed = |a: &MemoryAccess| a.kind != AccessKind::Read || a.index.is_none();
        let mut is_used: Vec<bool> = self.accesses.iter().map(is_needed).collect();
        value.visit(&mut |node| slot_read(node).into_iter().for_each(|k| is_used[k] = true));
        if is_used.iter().all(|&used| used) {
            return;
        }
        let position = |k: usize| is_used[..k].iter().filter(|&&used| used).count();
        let value =
            value.rewrite(&mut |node| Some(Statement::load(position(slot_read(node)?), node.ty())));
        self.body[0].kind = StmtKind::Store(Statement::slot(position(write)), value);
        let mut is_used = is_used.into_iter();
        self.accesses.retain(|_| is_used.next().unwrap_or(true));
    }
}

fn split_update(
    value: &Expr,
    is_target: &dyn Fn(&Expr) -> bool,
    may_regroup: bool,
) -> Option<(BinaryOp, Expr, Expr)> {
    let ExprKind::Binary(op, a, b) = value.kind() else {
        return None;
    };
    let (op, kind) = (*op, family(*op)?);
    let picks_float = value.ty().is_float() && matches!(op, BinaryOp::Min | BinaryOp::Max);
    let commutes = op == kind && !picks_float;
    if is_target(a) {
        return Some((op, a.clone(), b.clone()));
    }
    if is_target(b) && commutes {
        return Some((op, b.clone(), a.clone()));
    }
    if !may_regroup || picks_float {
        return None;
    }
    // `(x + e) + rest` is `x + (e + rest)`, and `(x - e) + rest` is `x - (e - rest)`.
    let left = split_update(a, is_target, true).map(|inner| (inner, b));
    let right = || split_update(b, is_target, true).filter(|_| commutes).map(|inner| (inner, a));
    let ((inner, x, e), rest) = left.or_else(right)?;
    let join = match (inner, op) {
        (BinaryOp::Add(_), BinaryOp::Add(_)) | (BinaryOp::Sub(_), BinaryOp::Sub(_)) => ADD,
        (BinaryOp::Add(_), BinaryOp::Sub(_)) | (BinaryOp::Sub(_), BinaryOp::Add(_)) => {
            BinaryOp::Sub(Overflow::Wraps)
        }
        (BinaryOp::Mul(_), BinaryOp::Mul(_)) => BinaryOp::Mul(Overflow::Wraps),
        _ if inner == op => op,
        _ => return None,
    };
    Some((inner, x, Expr::binary(join, e, rest.clone())))
}
