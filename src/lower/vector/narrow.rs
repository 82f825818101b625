//! Undoes C's promotion of small integers where the result stays the same, so that more fit a vector.

use super::packed::{summed, with_clamps};
use super::survey::{varying_in, widest_in};
use crate::ir::analysis::{Usage, VarSet, visit_all, visit_nodes};
use crate::ir::{
    BinaryOp, Expr, ExprKind, Function, Stmt, StmtKind, Storage, Type, UnaryOp, VarId,
};
use crate::lower::Lowering;
use crate::lower::location::offset_of;
use crate::lower::make::{ADD, MUL, SUB, constant_of, integer_type, number};

/// The least and the greatest value.
pub(super) type Interval = (i128, i128);

/// What may be done to a body, beyond narrowing its expressions.
#[derive(Clone, Default)]
pub(in crate::lower) struct Permits {
    /// The variables that outlive it, and so keep their types.
    pub shared: VarSet,
    /// Whether it is sure to be widened, so that it may hold packed operations.
    pub packs: bool,
    /// The positions of the updates whose terms may be summed in groups.
    pub sums: Vec<usize>,
    /// Whether a vector has too few lanes for more than one group of distances.
    pub lacks_distances: bool,
}

fn hull(a: Interval, b: Interval) -> Interval {
    (a.0.min(b.0), a.1.max(b.1))
}

impl Lowering<'_> {
    pub(in crate::lower) fn narrow(
        &mut self,
        mut body: Vec<Stmt>,
        counter: VarId,
        permits: &Permits,
    ) -> Vec<Stmt> {
        let mut has_small = false;
        visit_nodes(&body, |node| {
            has_small |= matches!(node.kind(), ExprKind::Cast(a)
                if a.ty().is_integer() && node.ty().is_integer() && a.ty().bytes().min(node.ty().bytes()) < 4);
        });
        if !has_small {
            return body;
        }
        // Only variables that live from one of the body's own statements to another may change type.
        let usage = Usage::of(&body);
        let mut free = usage.assigned;
        free.remove_all(&usage.exposed);
        free.remove_all(&permits.shared);
        free.remove_all(
            &body.iter().filter(|stmt| stmt.update.is_some()).flat_map(Stmt::assignee).collect(),
        );
        for nested in body.iter().flat_map(Stmt::bodies) {
            free.remove_all(&Usage::of(nested).assigned);
        }
        // The positions of sums must stay.
        if permits.packs && permits.sums.is_empty() {
            super::packed::join_clamps(&mut body, &free);
        }
        let mut attempt = |least_bytes, sums: &[usize]| {
            let mut narrower = Narrower {
                function: self.function,
                least_bytes,
                permits,
                free: &free,
                renamed: Vec::new(),
            };
            narrower.stmts(&body, sums)
        };
        for sums in [&permits.sums[..], &[]] {
            let narrowest = attempt(1, sums);
            let (bytes, mut are_all_summed) = (widest(&narrowest, counter), true);
            visit_all(&narrowest, |stmt| {
                are_all_summed &= stmt.update.is_none() || summed(stmt).is_some()
            });
            if sums.is_empty() || bytes <= 2 && are_all_summed {
                // Types narrower than the widest that remains would only cost conversions.
                return if bytes == 1 || !sums.is_empty() {
                    narrowest
                } else {
                    attempt(bytes, sums)
                };
            }
        }
        unreachable!("the last attempt sums nothing")
    }
}

fn widest(body: &[Stmt], counter: VarId) -> usize {
    let varying = varying_in(body, counter, Usage::of(body).carried());
    let mut widest = 1;
    visit_all(body, |stmt| {
        if let StmtKind::Assign(_, e) | StmtKind::Store(_, e) | StmtKind::If(e, ..) = &stmt.kind {
            let e = stmt.term().filter(|_| summed(stmt).is_some()).map_or(e, |(_, term)| term);
            widest = widest.max(widest_in(e, counter, &varying));
        }
    });
    widest
}

pub(super) struct Narrower<'a> {
    function: &'a mut Function,
    pub least_bytes: usize,
    pub permits: &'a Permits,
    free: &'a VarSet,
    /// A free variable, the one that holds its value from then on, and that value's range.
    renamed: Vec<(VarId, VarId, Interval)>,
}

impl Narrower<'_> {
    fn stmts(&mut self, stmts: &[Stmt], sums: &[usize]) -> Vec<Stmt> {
        let mut out = stmts.to_vec();
        for (at, stmt) in out.iter_mut().enumerate() {
            stmt.map_exprs(|e| self.resolve(e));
            match &mut stmt.kind {
                StmtKind::Assign(_, value) | StmtKind::Store(_, value)
                    if let Some(update) = stmt.update =>
                {
                    let (result, term) = update.fold.sides(value);
                    let term = with_clamps(term);
                    let packed = sums.contains(&at).then(|| self.summand(&term)).flatten();
                    *value = update
                        .fold
                        .apply(result.clone(), packed.unwrap_or_else(|| self.same(&term)));
                }
                StmtKind::Assign(var, value)
                    if self.free.contains(*var) && value.ty().is_integer() =>
                {
                    *value = with_clamps(value);
                    let range = self.range(value);
                    let ty = self.fit(range, value.ty(), true);
                    let narrow = self.function.add_var(self.function.var(*var).name.clone(), ty, 1);
                    self.renamed.push((*var, narrow, range));
                    (*var, *value) = (narrow, self.low(value, ty));
                }
                StmtKind::Assign(_, e) | StmtKind::Store(_, e) | StmtKind::If(e, ..) => {
                    *e = self.same(&with_clamps(e))
                }
                _ => {}
            }
            for body in stmt.bodies_mut() {
                *body = self.stmts(body, &[]);
            }
        }
        out
    }

    /// `e` with renamed variables, and with known elements of constant tables.
    fn resolve(&self, e: &Expr) -> Expr {
        let e = e.with_values(&|var| {
            let (_, narrow, _) = self.renamed.iter().rfind(|entry| entry.0 == var)?;
            Some(self.function.read(*narrow).cast(self.function.var(var).ty))
        });
        e.rewrite(&mut |node| {
            let ExprKind::Load(access) = node.kind() else {
                return None;
            };
            let Storage::Constant(values) = &self.function.array(access.array).storage else {
                return None;
            };
            let at = usize::try_from(offset_of(self.function, access).as_int()?).ok()?;
            values.get(at).copied().map(Expr::constant)
        })
    }

    /// The narrowest type that holds `range`, which lies within `wide`.
    fn fit(&self, range: Interval, wide: Type, prefers_signed: bool) -> Type {
        let sizes =
            [1, 2, 4, 8].into_iter().filter(|b| (self.least_bytes..=wide.bytes()).contains(b));
        let mut types =
            sizes.flat_map(|b| [prefers_signed, !prefers_signed].map(|s| integer_type(b, s)));
        types.find(|ty| ty.holds(range)).unwrap_or(wide)
    }

    pub fn range(&self, e: &Expr) -> Interval {
        use BinaryOp::*;
        let all = e.ty().range();
        let range = match e.kind() {
            ExprKind::Const(value) => value.as_integer().map_or(all, |value| (value, value)),
            ExprKind::Var(var) => self.renamed.iter().find(|r| r.1 == *var).map_or(all, |r| r.2),
            ExprKind::Cast(a) if !a.ty().is_float() && e.ty() != Type::Bool => self.range(a),
            ExprKind::Select(_, a, b) => hull(self.range(a), self.range(b)),
            ExprKind::Unary(op @ (UnaryOp::Neg | UnaryOp::Abs), a) => match (op, self.range(a)) {
                (UnaryOp::Neg, (least, greatest)) => (-greatest, -least),
                (_, (least, greatest)) => (0, greatest.max(-least)),
            },
            ExprKind::Unary(UnaryOp::CountOnes | UnaryOp::LeadingZeros, _) => {
                (0, e.ty().bits().into())
            }
            ExprKind::Binary(op, a, b) => {
                let (a, b) = (self.range(a), self.range(b));
                let shift = (b.0 == b.1 && (0..i128::from(e.ty().bits().min(32))).contains(&b.0))
                    .then_some(b.0);
                match (op, shift) {
                    (Add(_), _) => (a.0 + b.0, a.1 + b.1),
                    (Sub(_), _) => (a.0 - b.1, a.1 - b.0),
                    (Mul(_), _) => {
                        let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
                        let products = corners.map(|(x, y)| x.saturating_mul(y)).map(|p| (p, p));
                        products.into_iter().fold(products[0], hull)
                    }
                    (Div, _) if b.0 == b.1 && b.0 > 0 => (a.0 / b.0, a.1 / b.0),
                    (Div, _) if a.0 >= 0 && b.0 >= 0 => (0, a.1),
                    (Rem, _) if b.0 > 0 => (a.0.clamp(1 - b.1, 0), a.1.clamp(0, b.1 - 1)),
                    (Min, _) => (a.0.min(b.0), a.1.min(b.1)),
                    (Max, _) => (a.0.max(b.0), a.1.max(b.1)),
                    (And, _) if a.0 >= 0 && b.0 >= 0 => (0, a.1.min(b.1)),
                    (And, _) if a.0 >= 0 || b.0 >= 0 => (0, if a.0 >= 0 { a.1 } else { b.1 }),
                    (Or | Xor, _) if a.0 >= 0 && b.0 >= 0 => {
                        (0, (a.1.max(b.1) as u128 + 1).next_power_of_two() as i128 - 1)
                    }
                    (Shl, Some(by)) => (a.0 << by, a.1 << by),
                    (Shr, Some(by)) => (a.0 >> by, a.1 >> by),
                    _ => all,
                }
            }
            _ => all,
        };
        if hull(all, range) == all { range } else { all }
    }

    /// The value of `e` in its own type, from narrower operands.
    fn same(&self, e: &Expr) -> Expr {
        match e.kind() {
            ExprKind::Load(_) | ExprKind::Packed(..) => e.clone(),
            _ if e.ty().is_integer() => self.low(e, e.ty()),
            ExprKind::Compare(op, a, b) if a.ty().is_integer() && a.ty() != Type::I64 => {
                let ty = self.fit(hull(self.range(a), self.range(b)), a.ty(), true);
                Expr::compare(*op, self.low(a, ty), self.low(b, ty))
            }
            ExprKind::Cast(a) if a.ty().is_integer() => {
                self.low(a, self.fit(self.range(a), a.ty(), true)).cast(e.ty())
            }
            _ => e.map_operands(|operand| self.same(operand)),
        }
    }

    /// The low bits of the integer `e`, as a `ty` that is no wider.
    pub fn low(&self, e: &Expr, ty: Type) -> Expr {
        use BinaryOp::*;
        if let Some(value) = constant_of(e) {
            return Expr::constant(value.cast(ty));
        }
        let both = |op, a, b, ty| Expr::binary(op, self.low(a, ty), self.low(b, ty));
        let count = |b: &Expr, ty: Type| {
            let by = constant_of(b)?.as_integer()?;
            (0..i128::from(ty.bits())).contains(&by).then(|| number(ty, 1, by as i64))
        };
        let exact = match e.kind() {
            // Arithmetic on counters costs nothing as it is.
            ExprKind::Cast(a) if a.ty() == Type::I64 => a.clone(),
            ExprKind::Cast(a) if a.ty().is_integer() && a.ty().bytes() >= ty.bytes() => {
                self.low(a, ty)
            }
            ExprKind::Cast(a) if !a.ty().is_float() => self.same(a),
            ExprKind::Select(c, a, b) => {
                Expr::choose(self.same(c), self.low(a, ty), self.low(b, ty))
            }
            ExprKind::Unary(UnaryOp::Abs, a) => {
                let (least, greatest) = hull(self.range(a), self.range(e));
                let wide = if e.ty().is_signed() {
                    self.fit((least.min(-1), greatest), e.ty(), true)
                } else {
                    e.ty()
                };
                Expr::unary(UnaryOp::Abs, self.low(a, wide))
            }
            ExprKind::Unary(UnaryOp::CountOnes, a) => {
                let narrow = self.fit(self.range(a), e.ty(), false);
                Expr::unary(UnaryOp::CountOnes, self.low(a, narrow))
            }
            ExprKind::Unary(op @ (UnaryOp::Neg | UnaryOp::Not), a) => {
                Expr::unary(*op, self.low(a, ty))
            }
            ExprKind::Binary(Shr | Div, ..) if let Some(average) = self.average(e) => average,
            ExprKind::Binary(Min | Max, ..)
                if let Some(saturated) = self.saturated(e, self.range(e)) =>
            {
                self.low(&saturated, ty)
            }
            ExprKind::Binary(Min, a, b) if self.range(a).1 <= self.range(b).0 && b.is_plain() => {
                self.low(a, ty)
            }
            ExprKind::Binary(Max, a, b) if self.range(a).0 >= self.range(b).1 && b.is_plain() => {
                self.low(a, ty)
            }
            ExprKind::Binary(Add(_), a, b) => both(ADD, a, b, ty),
            ExprKind::Binary(Sub(_), a, b) => both(SUB, a, b, ty),
            ExprKind::Binary(Mul(_), a, b) => both(MUL, a, b, ty),
            ExprKind::Binary(op @ (And | Or | Xor), a, b) => both(*op, a, b, ty),
            ExprKind::Binary(Shl, a, b) if let Some(by) = count(b, ty) => {
                Expr::binary(Shl, self.low(a, ty), by)
            }
            ExprKind::Binary(Shr, a, b)
                if let wide = self.fit(self.range(a), e.ty(), false)
                    && let Some(by) = count(b, wide) =>
            {
                Expr::binary(Shr, self.low(a, wide), by)
            }
            ExprKind::Binary(op @ (Min | Max), a, b) => {
                both(*op, a, b, self.fit(hull(self.range(a), self.range(b)), e.ty(), true))
            }
            ExprKind::Binary(op @ (Div | Rem), a, b) if self.range(b).0 >= 0 => {
                both(*op, a, b, self.fit(hull(self.range(a), self.range(b)), e.ty(), false))
            }
            ExprKind::Load(_) | ExprKind::Packed(..) => e.clone(),
            _ => e.map_operands(|operand| self.same(operand)),
        };
        exact.cast(ty)
    }
}
