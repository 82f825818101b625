//! Statements of the form `x = x op e`.

use super::make::{ADD, Code, MUL, shuffle};
use super::usage::{Usage, visit_all};
use crate::ir::{
    BinaryOp, Expr, ExprKind, FloatMode, Function, MathFn, Stmt, StmtKind, Type, Value, VarId,
};

/// An associative and commutative operation, or subtraction.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Binary(BinaryOp),
    Math(MathFn),
}

/// How a term enters a running result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fold {
    operator: Operator,
    /// Which operand a minimum or maximum prefers matters for NaNs.
    result_first: bool,
}

impl Fold {
    /// The fold for a condition that holds in any lane.
    pub const ANY: Fold = Fold { operator: Operator::Binary(BinaryOp::Or), result_first: true };

    /// The fold and the term, if `stmt` is `x = x op term`.
    pub fn of(stmt: &Stmt) -> Option<(Fold, &Expr)> {
        let (StmtKind::Assign(_, value) | StmtKind::Store(_, value)) = &stmt.kind else {
            return None;
        };
        let is_result = |e: &Expr| match (&stmt.kind, e.kind()) {
            (StmtKind::Assign(var, _), ExprKind::Var(read)) => var == read,
            (StmtKind::Store(to, _), ExprKind::Load(from)) => to == from,
            _ => false,
        };
        use BinaryOp::*;
        let (operator, a, b) = match value.kind() {
            ExprKind::Binary(Add(_), a, b) => (Operator::Binary(ADD), a, b),
            ExprKind::Binary(Mul(_), a, b) => (Operator::Binary(MUL), a, b),
            ExprKind::Binary(Sub(_), a, b) if is_result(a) => {
                (Operator::Binary(super::make::SUB), a, b)
            }
            ExprKind::Binary(op @ (Min | Max | And | Or | Xor), a, b) => {
                (Operator::Binary(*op), a, b)
            }
            ExprKind::Math(f @ (MathFn::Fmin | MathFn::Fmax), sides) => {
                (Operator::Math(*f), sides.first()?, sides.get(1)?)
            }
            _ => return None,
        };
        let result_first = is_result(a);
        let (result, term) = if result_first { (a, b) } else { (b, a) };
        let fold = Fold { operator, result_first };
        (is_result(result) && !term.any(&mut |node| is_result(node))).then_some((fold, term))
    }

    pub fn apply(self, result: Expr, term: Expr) -> Expr {
        let (a, b) = match self.result_first {
            true => (result, term),
            false => (term, result),
        };
        match self.operator {
            Operator::Binary(op) => Expr::binary(op, a, b),
            Operator::Math(f) => Expr::new(a.ty(), a.lanes(), ExprKind::Math(f, vec![a, b])),
        }
    }

    /// Whether the order of the terms is free as far as NaNs go: a float minimum or maximum must
    /// then keep its result when a term is one.
    #[cfg(feature = "gpu")]
    pub fn is_commutative(self, ty: Type) -> bool {
        let picks = matches!(self.operator, Operator::Binary(BinaryOp::Min | BinaryOp::Max));
        !(picks && ty.is_float() && self.result_first)
    }

    /// The same fold as `result op term`, where the order of the operands changes nothing.
    #[cfg(feature = "gpu")]
    pub fn with_result_first(self, ty: Type) -> Fold {
        let is_symmetric = !ty.is_float() || self.operator == Operator::Binary(ADD);
        Fold { result_first: self.result_first || is_symmetric, ..self }
    }

    /// The fold that joins partial results.
    pub fn joining(self) -> Fold {
        match self.operator {
            Operator::Binary(BinaryOp::Add(_) | BinaryOp::Sub(_)) => {
                Fold { operator: Operator::Binary(ADD), result_first: true }
            }
            _ => self,
        }
    }

    /// The partial result of no terms.
    pub fn identity(self, ty: Type) -> Expr {
        match self.operator {
            Operator::Math(_) => Expr::constant(Value::from_float(ty, f64::NAN)),
            Operator::Binary(op) => op.neutral(ty),
        }
    }

    /// Joins the partial results in the lanes of `vectors` into a scalar.
    pub fn across(self, function: &mut Function, code: &mut Code, vectors: &[Expr]) -> Expr {
        let join = self.joining();
        let mut total = code.bind(function, "total", join.pairwise(vectors));
        let mut distance = total.lanes() / 2;
        while distance > 0 {
            let other = shuffle(&total, &total, |lane| lane ^ distance);
            total = code.bind(function, "total", join.apply(total, other));
            distance /= 2;
        }
        Expr::new(total.ty(), 1, ExprKind::Extract(total, 0))
    }

    fn pairwise(self, values: &[Expr]) -> Expr {
        match values.split_at(values.len() / 2) {
            ([], rest) => rest[0].clone(),
            (left, right) => self.apply(self.pairwise(left), self.pairwise(right)),
        }
    }
}

/// Whether terms of type `ty` may enter a result in any order.
pub(super) fn may_reorder(ty: Type, float: FloatMode) -> bool {
    !ty.is_float() || float == FloatMode::Relaxed
}

/// How partial results of `var` are joined, if `body` does nothing with it but fold terms in.
pub(super) fn fold_into(var: VarId, body: &[Stmt]) -> Option<Fold> {
    let (mut found, mut only_folds) = (None, true);
    visit_all(body, |stmt| match &stmt.kind {
        StmtKind::Assign(target, _) if *target == var => {
            let join = Fold::of(stmt).map(|(fold, _)| fold.joining());
            only_folds &= join.is_some() && found.is_none_or(|other| Some(other) == join);
            found = join;
        }
        StmtKind::Call { result, .. } if *result == Some(var) => only_folds = false,
        _ => stmt.for_each_expr(|e| only_folds &= !e.uses(var)),
    });
    found.filter(|_| only_folds)
}

/// The variables that `body` carries from one iteration to the next, each with its fold; or the
/// first that is no reduction.
pub(super) fn carried_folds(body: &[Stmt], usage: &Usage) -> Result<Vec<(VarId, Fold)>, VarId> {
    let carried = usage.carried();
    let folds = carried.iter().map(|var| Ok((var, fold_into(var, body).ok_or(var)?)));
    folds.collect()
}
