//! Finds the operations on narrow integers that processors have instructions for.
//!
//! C spells them in `int`, with clamps and shifts. They stand in a scalar body only until it is widened.

use super::narrow::{Interval, Narrower};
use crate::ir::StmtKind;
use crate::ir::analysis::{Usage, VarSet};
use crate::ir::{BinaryOp, CompareOp, Expr, ExprKind, PackedOp, Stmt, Type, UnaryOp};
use crate::lower::make::substitute;
use crate::lower::make::{constant_of, number};

/// A value with more nodes stays in its variable.
const LARGEST_JOINED: usize = 48;

/// The operation and its operands, if `stmt` is a sum whose lanes are added in groups.
pub(super) fn summed(stmt: &Stmt) -> Option<(PackedOp, &Expr, &Expr)> {
    match stmt.term()?.1.kind() {
        ExprKind::Packed(op, a, b) if op.group() > 1 => Some((*op, a, b)),
        _ => None,
    }
}

fn integer(e: &Expr) -> Option<i128> {
    constant_of(e)?.as_integer()
}

/// `e` with each choice between an integer and its limit as a minimum or a maximum.
pub(super) fn with_clamps(e: &Expr) -> Expr {
    use {BinaryOp::*, CompareOp::*};
    if matches!(e.kind(), ExprKind::Load(_)) {
        return e.clone();
    }
    let e = e.map_operands(with_clamps);
    if let ExprKind::Binary(op @ (Min | Max), limit, x) = e.kind()
        && e.ty().is_integer()
        && integer(limit).is_some()
    {
        return Expr::binary(*op, x.clone(), limit.clone());
    }
    if let ExprKind::Select(test, a, b) = e.kind()
        && let ExprKind::Compare(op @ (Lt | Le | Gt | Ge), x, limit) = test.kind()
        && e.ty().is_integer()
        && (a == limit || b == limit)
    {
        let (rest, is_upper) =
            if a == limit { (b, matches!(op, Gt | Ge)) } else { (a, matches!(op, Lt | Le)) };
        let (own, other) = if is_upper { (Min, Max) } else { (Max, Min) };
        let is_clamped = match rest.kind() {
            ExprKind::Binary(inner, y, bound) if *inner == other && y == x => integer(bound)
                .zip(integer(limit))
                .is_some_and(|(bound, limit)| (bound < limit) == is_upper),
            _ => rest == x,
        };
        if is_clamped {
            return Expr::binary(own, rest.clone(), limit.clone());
        }
    }
    e
}

/// Moves each sum or clamp that is held in one of the `free` variables into the next statement, if
/// that is its only use. A saturating sum is then one expression.
pub(super) fn join_clamps(body: &mut Vec<Stmt>, free: &VarSet) {
    let mut at = 0;
    while at + 1 < body.len() {
        match with_previous(&body[at..], free) {
            Some(joined) => {
                body.splice(at..at + 2, [joined]);
            }
            None => at += 1,
        }
    }
}

fn with_previous(stmts: &[Stmt], free: &VarSet) -> Option<Stmt> {
    use BinaryOp::*;
    let [Stmt { kind: StmtKind::Assign(var, value), .. }, next, rest @ ..] = stmts else {
        return None;
    };
    let value = with_clamps(Some(value).filter(|value| value.size() <= LARGEST_JOINED)?);
    if !free.contains(*var)
        || next.update.is_some()
        || !value.ty().is_integer()
        || value.may_trap()
        || !matches!(value.kind(), ExprKind::Binary(Add(_) | Sub(_) | Min | Max, ..))
    {
        return None;
    }
    let mut next = next.clone();
    let (is_dead, own) = match &mut next.kind {
        StmtKind::Assign(target, own) => (target == var, own),
        StmtKind::Store(to, own) if !to.operands().any(|at| at.uses(*var)) => (false, own),
        _ => return None,
    };
    let (clamped, mut uses) = (with_clamps(own), 0);
    clamped.visit(&mut |node| uses += usize::from(*node.kind() == ExprKind::Var(*var)));
    let is_clamped = clamped.any(&mut |node| matches!(node.kind(), ExprKind::Binary(Min | Max, a, _) if *a.kind() == ExprKind::Var(*var)));
    let is_only_use = uses == 1 && (is_dead || !Usage::of(rest).exposed.contains(*var));
    *own = substitute(&clamped, *var, &value);
    (is_only_use && (is_clamped || matches!(value.kind(), ExprKind::Binary(Min | Max, ..))))
        .then_some(next)
}

impl Narrower<'_> {
    /// `op` on `a` and `b` in the first of `types` that holds them and `result`.
    fn packed(
        &self,
        op: PackedOp,
        [a, b]: [&Expr; 2],
        result: Interval,
        types: &[Type],
    ) -> Option<Expr> {
        let holds = |ty: &&Type| {
            (self.least_bytes..a.ty().bytes()).contains(&ty.bytes())
                && [self.range(a), self.range(b), result].iter().all(|range| ty.holds(*range))
        };
        let ty = *types.iter().find(holds).filter(|_| self.permits.packs)?;
        Some(Expr::new(ty, 1, ExprKind::Packed(op, self.low(a, ty), self.low(b, ty))))
    }

    /// `(a + b + 1) >> 1`.
    pub fn average(&self, e: &Expr) -> Option<Expr> {
        let ExprKind::Binary(op, sum, by) = e.kind() else { return None };
        let ExprKind::Binary(BinaryOp::Add(_), both, one) = sum.kind() else { return None };
        let ExprKind::Binary(BinaryOp::Add(_), a, b) = both.kind() else { return None };
        let halves = matches!((op, integer(by)?), (BinaryOp::Shr, 1) | (BinaryOp::Div, 2));
        self.packed(PackedOp::Average, [a, b], (0, 0), &[Type::U8, Type::U16])
            .filter(|_| halves && integer(one) == Some(1))
    }

    /// A sum or a difference under clamps that leave no more than `result`, now saturating first.
    pub fn saturated(&self, e: &Expr, result: Interval) -> Option<Expr> {
        let (op, a, b) = match e.kind() {
            ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), inner, limit) => {
                return Some(Expr::binary(*op, self.saturated(inner, result)?, limit.clone()))
                    .filter(|_| integer(limit).is_some());
            }
            ExprKind::Binary(BinaryOp::Add(_), a, b) => (PackedOp::SaturatingAdd, a, b),
            ExprKind::Binary(BinaryOp::Sub(_), a, b) if e.ty().is_signed() => {
                (PackedOp::SaturatingSub, a, b)
            }
            _ => return None,
        };
        Some(
            self.packed(op, [a, b], result, &[Type::U8, Type::I8, Type::I16, Type::U16])?
                .cast(e.ty()),
        )
    }

    /// The term of an integer sum as a distance of bytes, or as a product of 16-bit numbers.
    pub fn summand(&self, term: &Expr) -> Option<Expr> {
        let mut core = term;
        while let ExprKind::Cast(a) = core.kind()
            && a.ty().is_integer()
            && core.ty().holds(self.range(a))
        {
            core = a;
        }
        let make = |op, a: &Expr, b: &Expr, ty: Type| {
            let fits =
                [a, b].iter().all(|e| ty.holds(self.range(e))) && core.ty().bytes() >= ty.bytes();
            let suits = if op == PackedOp::Distances {
                !self.permits.lacks_distances
            } else {
                term.ty().bytes() == 4
            };
            (fits && suits).then(|| {
                Expr::new(term.ty(), 1, ExprKind::Packed(op, self.low(a, ty), self.low(b, ty)))
            })
        };
        let whole = match core.kind() {
            _ if !term.ty().is_integer() || term.ty().bytes() < 4 => return None,
            _ if core.ty().bytes() < 4 => None,
            ExprKind::Unary(UnaryOp::Abs, difference)
                if core.ty().is_signed()
                    && let ExprKind::Binary(BinaryOp::Sub(_), a, b) = difference.kind() =>
            {
                make(PackedOp::Distances, a, b, Type::U8)
            }
            ExprKind::Binary(BinaryOp::Mul(_), a, b) => make(PackedOp::Products, a, b, Type::I16),
            _ => None,
        };
        let with = |value| number(core.ty(), 1, value);
        whole
            .or_else(|| make(PackedOp::Distances, core, &with(0), Type::U8))
            .or_else(|| make(PackedOp::Products, core, &with(1), Type::I16))
    }
}
