//! Describes the iterations of a `While` by their number.

use super::opaque::is_unchanged;
use crate::ir::analysis::{Poly, VarSet, any_stmt, assigned, loads, map_all};
use crate::ir::{
    Access, BinaryOp, CompareOp, Expr, ExprKind, For, Overflow, Stmt, StmtKind, Type, VarId, eval,
};
use crate::lower::Lowering;
use crate::lower::make::{ADD, Code, SUB, add, choose, constant_of, counter, less, load, scale};

/// A loop's induction variables, which keep their first values while the iterations are counted.
pub(super) struct Counting {
    pub number: VarId,
    /// Each with its step.
    pub inductions: Vec<(Expr, i64)>,
    /// The other variables that differ between iterations.
    pub changing: VarSet,
}

/// A `While` as a `For` over the numbers of its iterations.
pub(super) struct Counted {
    pub counting: Counting,
    pub in_order: For,
    /// Whether it runs at all.
    starts: Expr,
    /// What finds its count, and what moves its induction variables to their last values.
    before: Code,
    after: Vec<Stmt>,
}

impl Counted {
    pub fn known_trips(&self) -> Option<i64> {
        self.in_order.end.as_int().filter(|_| self.starts.as_int() == Some(1))
    }

    /// What replaces the `While`, given the `code` that runs its iterations.
    pub fn around(self, code: Vec<Stmt>) -> Vec<Stmt> {
        let mut whole = self.before.nested();
        whole.when(self.starts, [self.before.stmts, code, self.after].concat());
        whole.stmts
    }
}

/// The `c` of a `value` that is `var + c`.
pub(super) fn step_of(var: VarId, value: &Expr) -> Option<i64> {
    let ExprKind::Binary(op @ (BinaryOp::Add(_) | BinaryOp::Sub(_)), own, step) = value.kind()
    else {
        return None;
    };
    let step = i64::try_from(constant_of(step)?.as_integer()?)
        .ok()
        .filter(|step| (1..=1 << 16).contains(&step.unsigned_abs()))?;
    (*own.kind() == ExprKind::Var(var)).then_some(if matches!(op, BinaryOp::Add(_)) {
        step
    } else {
        -step
    })
}

impl Counting {
    fn moves(&self, e: &Expr) -> bool {
        e.any(&mut |node| self.inductions.iter().any(|own| own.0 == *node))
    }

    /// An integer as an `I64` in terms of the number. It is exact if no induction variable wraps.
    fn wide(&self, e: &Expr) -> Expr {
        use BinaryOp::{Add, Mul, Sub};
        match e.kind() {
            _ if let Some((_, step)) = self.inductions.iter().find(|own| own.0 == *e) => {
                e.clone().cast(Type::I64).plus(&scale(&Expr::counter(self.number), *step))
            }
            _ if let Some(value) = constant_of(e) => Expr::constant(value.cast(Type::I64)),
            ExprKind::Cast(a) if a.ty().is_integer() && e.ty().bytes() == 8 => self.wide(a),
            ExprKind::Binary(op @ (Add(overflow) | Sub(overflow) | Mul(overflow)), a, b)
                if self.moves(e) && (*overflow == Overflow::Absent || e.ty().bytes() == 8) =>
            {
                Expr::binary(*op, self.wide(a), self.wide(b))
            }
            _ => self.expr(e).cast(Type::I64),
        }
    }

    /// `e` in the iteration with the number.
    pub fn expr(&self, e: &Expr) -> Expr {
        e.rewrite(&mut |node| match node.kind() {
            ExprKind::Var(_) if self.moves(node) => Some(self.wide(node).cast(node.ty())),
            ExprKind::Load(access) => Some(load(self.access(access), node.ty(), 1)),
            _ => None,
        })
    }

    fn access(&self, access: &Access) -> Access {
        Access { index: access.index.iter().map(|at| self.wide(at)).collect(), ..access.clone() }
    }

    /// The same for what a statement itself evaluates.
    fn statement(&self, stmt: &mut Stmt) {
        match &mut stmt.kind {
            StmtKind::Store(to, value) => (*to, *value) = (self.access(to), self.expr(value)),
            _ => stmt.map_exprs(|e| self.expr(e)),
        }
    }

    /// After how many iterations a comparison fails, given that it holds in the first.
    fn trips(&self, test: &Expr) -> Option<Expr> {
        let ExprKind::Compare(op, a, _) = test.kind() else { return None };
        // An unsigned number that may step over its bound may also wrap around, and then go on.
        let meets_bound = || {
            let slope = Poly::of(&self.wide(a)).slope(self.number).and_then(|slope| slope.as_int());
            matches!((op, slope), (CompareOp::Lt, Some(1)) | (CompareOp::Gt, Some(-1)))
        };
        self.sure_trips(test).filter(|_| a.ty().is_signed() || meets_bound())
    }

    /// For how many iterations it is sure to hold.
    pub fn sure_trips(&self, test: &Expr) -> Option<Expr> {
        use CompareOp::*;
        let ExprKind::Compare(op, a, b) = test.kind() else { return None };
        if !a.ty().is_integer() || self.changing.occurs_in(test) || self.moves(b) {
            return None;
        }
        let (own, bound) = (self.wide(a), b.clone().cast(Type::I64));
        let slope = Poly::of(&own).slope(self.number)?.as_int()?;
        let first = crate::lower::make::substitute(&own, self.number, &Expr::int(0));
        let (high, low) = if slope > 0 { (bound, first) } else { (first, bound) };
        // A signed test that holds with its sides in the wrong order has overflowed.
        let high = if a.ty().is_signed() { high.greatest(&low) } else { high };
        let distance = Expr::binary(SUB, high, low);
        // Only a loop that never ends in practice has so far to go that the distance wraps.
        let endless = Expr::int(1 << 40);
        let distance = match a.ty().bytes() {
            8 => choose(less(&distance, &Expr::int(0)), endless.clone(), distance.least(&endless)),
            _ => distance,
        };
        match (op, slope.signum()) {
            (Lt, 1) | (Gt, -1) => Some(add(&add(&distance, -1).floor_div(slope.abs()), 1)),
            (Le, 1) | (Ge, -1) => Some(add(&distance.floor_div(slope.abs()), 1)),
            _ => None,
        }
    }

    /// How many iterations begin before an induction variable would wrap.
    pub fn room(&self) -> Vec<Expr> {
        let narrow = self.inductions.iter().filter(|(var, _)| var.ty().bytes() < 8);
        let room = |(var, step): &(Expr, i64)| {
            let (now, (least, greatest)) = (var.clone().cast(Type::I64), var.ty().range());
            let distance = if *step > 0 {
                Expr::int(greatest as i64).minus(&now)
            } else {
                now.minus(&Expr::int(least as i64))
            };
            distance.floor_div(step.abs())
        };
        narrow.map(room).collect()
    }

    /// Moves the induction variables on by `count` iterations.
    pub fn advance(&self, count: &Expr, code: &mut Code) {
        for (var, step) in &self.inductions {
            if let ExprKind::Var(id) = *var.kind() {
                code.assign(id, Expr::binary(ADD, var.clone(), scale(count, *step).cast(var.ty())));
            }
        }
    }
}

impl Lowering<'_> {
    /// For a `While` that counts to a fixed bound. The statement `before` it may give its first value.
    pub(super) fn as_counted(&mut self, before: Option<&Stmt>, stmt: &Stmt) -> Option<Counted> {
        let StmtKind::While(test, whole) = &stmt.kind else { return None };
        let (counting, mut body) = self.counting(test, whole)?;
        let mut is_fixed = true;
        loads(test, true, &mut |bound| is_fixed &= is_unchanged(bound.access, &body));
        let each: Option<Vec<Expr>> =
            test.conjuncts().iter().map(|part| counting.trips(part)).collect();
        let trips = each.filter(|_| is_fixed)?.into_iter().reduce(|a, b| a.least(&b))?;
        let first = before.and_then(|before| match &before.kind {
            StmtKind::Assign(var, value) if counting.moves(&self.function.read(*var)) => {
                Some((*var, Expr::constant(eval::expr(value, &|_| None)?)))
            }
            _ => None,
        });
        let known = |e: &Expr| {
            e.with_values(&|var| first.clone().filter(|own| own.0 == var).map(|own| own.1))
        };
        let folded =
            |e: &Expr| eval::expr(&known(e), &|_| None).map_or_else(|| known(e), Expr::constant);
        let (mut before, mut after) = (Code::new(stmt.span), Code::new(stmt.span));
        let trips = before.bind(self.function, "trips", folded(&trips));
        counting.advance(&trips, &mut after);
        map_all(&mut body, known);
        map_all(&mut after.stmts, known);
        let mut in_order = For::new(counting.number, (Expr::int(0), trips), 1, body);
        in_order.facts.is_opaque = true;
        Some(Counted { counting, in_order, starts: folded(test), before, after: after.stmts })
    }

    /// For an innermost `While` without exits whose test reads a variable that it steps: how it counts,
    /// and the rest of its body in terms of the iteration's number.
    fn counting(&mut self, test: &Expr, body: &[Stmt]) -> Option<(Counting, Vec<Stmt>)> {
        let inductions =
            Vec::from_iter(body.iter().rev().map_while(|last| self.induction(last, test)));
        let (work, steps) = body.split_at(body.len() - inductions.len());
        let (changing, stepped) = (assigned(work), assigned(steps));
        let is_other = &mut |inner: &Stmt| {
            !matches!(inner.kind, StmtKind::Assign(..) | StmtKind::Store(..) | StmtKind::If(..))
        };
        if stepped.len() < inductions.len()
            || !stepped.is_disjoint(&changing)
            || any_stmt(work, is_other)
        {
            return None;
        }
        let tested = stepped.iter().find(|&var| test.uses(var))?;
        let number = counter(self.function, &self.function.var(tested).name.clone());
        let (counting, mut body) = (Counting { number, inductions, changing }, work.to_vec());
        body.iter_mut().for_each(|top| top.visit_mut(&mut |inner| counting.statement(inner)));
        Some((counting, body))
    }

    /// The variable that `stmt` steps and by how much, unless it could wrap while `test` holds.
    fn induction(&self, stmt: &Stmt, test: &Expr) -> Option<(Expr, i64)> {
        let StmtKind::Assign(var, next) = &stmt.kind else { return None };
        let (step, now) = (step_of(*var, next)?, self.function.read(*var));
        let is_promised = matches!(
            next.kind(),
            ExprKind::Binary(BinaryOp::Add(Overflow::Absent) | BinaryOp::Sub(Overflow::Absent), ..)
        );
        let stops_in_time = step == 1
            && matches!(test.kind(), ExprKind::Compare(CompareOp::Lt, own, _) if *own == now);
        let wraps_harmlessly = now.ty().bytes() == 8 && !test.uses(*var);
        (is_promised || stops_in_time || wraps_harmlessly).then_some((now, step))
    }
}
