//! Rearranges arithmetic as far as the float mode allows.

use rustc_hash::FxHashMap;

use super::Lowering;
use super::make::{ADD, MUL, SUB, constant_of, number, splat};
use crate::ir::analysis::{Usage, VarSet, changed, has_counted_loop, has_load};
use crate::ir::{
    BinaryOp, Expr, ExprKind, FloatMode, MathFn, Plan, Stmt, StmtKind, UnaryOp, Value, VarId, eval,
};

impl Lowering<'_> {
    pub(super) fn relax(&self, stmts: &mut [Stmt]) {
        self.arithmetic().stmts(stmts);
    }

    /// The rearranger for code outside any loop.
    pub(super) fn arithmetic(&self) -> Arithmetic {
        Arithmetic {
            float: self.float,
            has_fma: self.machine.has_fma,
            changing: None,
            delays: FxHashMap::default(),
        }
    }
}

pub(super) struct Arithmetic {
    float: FloatMode,
    has_fma: bool,
    /// The variables that change in the nearest loop around.
    changing: Option<VarSet>,
    /// How many operations after the previous iteration's results a variable is ready. A
    /// variable that does not wait for them is absent.
    delays: FxHashMap<VarId, u32>,
}

/// A term of a sum, and whether it is subtracted.
type Term = (Expr, bool);

impl Arithmetic {
    fn stmts(&mut self, stmts: &mut [Stmt]) {
        for stmt in stmts {
            match &mut stmt.kind {
                StmtKind::For(counted) if matches!(counted.plan, Plan::Product { .. }) => {}
                StmtKind::For(counted) => self.repeated(&mut counted.body, Some(counted.counter)),
                StmtKind::While(_, body) => self.repeated(body, None),
                StmtKind::Assign(_, value) | StmtKind::Store(_, value) => {
                    *value = self.expr(value);
                    self.note_delay(stmt);
                }
                _ => stmt.bodies_mut().for_each(|body| self.stmts(body)),
            }
        }
    }

    fn repeated(&self, body: &mut [Stmt], counter: Option<VarId>) {
        let (usage, mut changing) = (Usage::of(body), changed(body));
        changing.extend(counter);
        let mut inner =
            Arithmetic { changing: Some(changing), delays: FxHashMap::default(), ..*self };
        if !has_counted_loop(body) {
            // One dry run tells true recurrences from values that are only passed on.
            inner.delays.extend(usage.carried().iter().map(|var| (var, 1)));
            body.iter().for_each(|stmt| inner.note_delay(stmt));
        }
        inner.stmts(body);
    }

    fn note_delay(&mut self, stmt: &Stmt) {
        if let StmtKind::Assign(var, value) = &stmt.kind {
            match self.delay(value) {
                0 => self.delays.remove(var),
                delay => self.delays.insert(*var, delay),
            };
        }
    }

    fn delay(&self, e: &Expr) -> u32 {
        match e.kind() {
            _ if self.delays.is_empty() => 0,
            ExprKind::Var(var) => self.delays.get(var).copied().unwrap_or(0),
            _ => {
                let mut latest = 0;
                e.for_each_operand(|operand| latest = latest.max(self.delay(operand)));
                latest + u32::from(latest > 0)
            }
        }
    }

    pub fn expr(&self, e: &Expr) -> Expr {
        let (is_float, is_free) =
            (e.ty().is_float(), !e.ty().is_float() || self.float == FloatMode::Relaxed);
        match e.kind() {
            ExprKind::Load(_) | ExprKind::Var(_) | ExprKind::Const(_) => e.clone(),
            ExprKind::Binary(BinaryOp::Add(_) | BinaryOp::Sub(_), ..) if is_float && is_free => {
                self.sum(e)
            }
            ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), ..)
                if !is_float && self.delay(e) > 0 =>
            {
                let mut operands = Vec::new();
                self.operands(e, *op, &mut operands);
                operands.sort_by_cached_key(|operand| self.delay(operand));
                let chain = operands.into_iter().reduce(|a, b| Expr::binary(*op, a, b));
                chain.unwrap_or_else(|| e.clone())
            }
            // Only a signalling NaN could tell these from the instruction.
            ExprKind::Math(function @ (MathFn::Fmin | MathFn::Fmax), sides)
                if is_free
                    && let Some(at) = sides.iter().position(|side| {
                        constant_of(side).and_then(Value::as_float).is_some_and(|x| !x.is_nan())
                    }) =>
            {
                let op = if *function == MathFn::Fmin { BinaryOp::Min } else { BinaryOp::Max };
                Expr::binary(op, self.expr(&sides[1 - at]), sides[at].clone())
            }
            ExprKind::Binary(BinaryOp::Div, a, b) if let Some(inverse) = self.reciprocal(b) => {
                Expr::binary(MUL, self.expr(a), inverse)
            }
            _ => e.map_operands(|operand| self.expr(operand)),
        }
    }

    fn operands(&self, e: &Expr, op: BinaryOp, found: &mut Vec<Expr>) {
        match e.kind() {
            ExprKind::Binary(inner, a, b) if *inner == op => {
                self.operands(a, op, found);
                self.operands(b, op, found);
            }
            _ => found.push(self.expr(e)),
        }
    }

    /// What to multiply by instead of dividing by `divisor`.
    fn reciprocal(&self, divisor: &Expr) -> Option<Expr> {
        let (ty, lanes) = (divisor.ty(), divisor.lanes());
        if !ty.is_float() {
            return None;
        }
        if let Some(value) = constant_of(divisor) {
            let inverse = eval::binary(BinaryOp::Div, Value::from_int(ty, 1), value)?;
            let is_normal = |value: Value| value.as_float().is_some_and(|v| (v as f32).is_normal());
            let is_allowed =
                eval::exact_reciprocal(value).is_some() || self.float == FloatMode::Relaxed;
            return (is_allowed && is_normal(value) && is_normal(inverse))
                .then(|| splat(Expr::constant(inverse), lanes));
        }
        let changing = self.changing.as_ref()?;
        if self.float == FloatMode::Strict || has_load(divisor) || changing.occurs_in(divisor) {
            return None;
        }
        let invert = |e: &Expr| Expr::binary(BinaryOp::Div, number(ty, e.lanes(), 1), e.clone());
        Some(match divisor.kind() {
            ExprKind::Splat(scalar) => splat(invert(scalar), lanes),
            _ => invert(divisor),
        })
    }

    /// Adds the terms that wait for the previous iteration last, and fuses products.
    fn sum(&self, e: &Expr) -> Expr {
        let mut terms = Vec::new();
        self.terms(e, false, &mut terms);
        terms.sort_by_cached_key(|term| self.delay(&term.0));
        let signed = |(e, negative): Term| match negative {
            true => Expr::unary(UnaryOp::Neg, e),
            false => e,
        };
        let fused = |(product, negative): &Term, addend: &Term| match product.kind() {
            ExprKind::Binary(BinaryOp::Mul(_), a, b) if self.has_fma => {
                let operands =
                    vec![signed((a.clone(), *negative)), b.clone(), signed(addend.clone())];
                Some(Expr::new(e.ty(), e.lanes(), ExprKind::Math(MathFn::Fma, operands)))
            }
            _ => None,
        };
        let total = terms.into_iter().reduce(|total, term| {
            let sum = fused(&term, &total).or_else(|| fused(&total, &term));
            let sum = sum.unwrap_or_else(|| match (total, term) {
                ((a, true), (b, false)) => Expr::binary(SUB, b, a),
                (total, (b, true)) => Expr::binary(SUB, signed(total), b),
                ((a, false), (b, false)) => Expr::binary(ADD, a, b),
            });
            (sum, false)
        });
        total.map_or_else(|| e.clone(), signed)
    }

    fn terms(&self, e: &Expr, negative: bool, found: &mut Vec<Term>) {
        match e.kind() {
            ExprKind::Binary(op @ (BinaryOp::Add(_) | BinaryOp::Sub(_)), a, b) => {
                self.terms(a, negative, found);
                let negative = negative != matches!(op, BinaryOp::Sub(_));
                // Other brackets shorten the chain of additions, and stay.
                if self.delay(b) > 0 || is_sum_of_products(b) {
                    self.terms(b, negative, found);
                } else {
                    found.push((self.expr(b), negative));
                }
            }
            _ => found.push((self.expr(e), negative)),
        }
    }
}

fn is_sum_of_products(e: &Expr) -> bool {
    match e.kind() {
        ExprKind::Binary(BinaryOp::Add(_) | BinaryOp::Sub(_), a, b) => {
            is_sum_of_products(a) && is_sum_of_products(b)
        }
        kind => matches!(kind, ExprKind::Binary(BinaryOp::Mul(_), ..)),
    }
}
