//! From the expression of one iteration to that of a vector of them.

use super::gather::Gather;
use crate::ir::analysis::{Poly, VarSet, certain_loads};
use crate::ir::{Access, BinaryOp, CompareOp, Expr, ExprKind, Function, Type, VarId};
use crate::lower::context::is_exact;
use crate::lower::make::{
    ADD, MUL, Shape, both, less, load, not, number, splat, substitute, with_lanes, wrapping,
};

use crate::lower::location::offset_of;

/// The lanes that evaluate an expression. No mask means all lanes.
#[derive(Clone, Default)]
pub(in crate::lower) struct Mask {
    /// The lanes that are iterations of the loop. There is at least one.
    pub live: Option<Expr>,
    /// The lanes that the conditions around the expression let through. There may be none.
    pub taken: Option<Expr>,
}

impl Mask {
    pub fn live(live: Option<Expr>) -> Mask {
        Mask { live, taken: None }
    }

    pub fn and(&self, condition: Expr) -> Mask {
        Mask { live: self.live.clone(), taken: both(self.taken.clone(), Some(condition)) }
    }

    pub fn active(&self) -> Option<Expr> {
        both(self.live.clone(), self.taken.clone())
    }
}

pub(in crate::lower) struct Widener<'a> {
    pub function: &'a Function,
    pub shape: Shape,
    pub counter: VarId,
    /// The counter's value in lane 0, and how it grows from lane to lane.
    pub first: Expr,
    pub step: i64,
    /// The counter, and the variables that `vectors` replace.
    pub varying: &'a VarSet,
    pub vectors: &'a [(VarId, VarId)],
    /// Accesses that every live lane may make, whatever the conditions.
    pub safe: &'a [Access],
}

/// Whether `e` is computed in vectors: it varies, or it has an operation that only vectors have.
pub(super) fn is_wide(e: &Expr, varying: &VarSet) -> bool {
    varying.occurs_in(e) || e.any(&mut needs_vectors)
}

fn needs_vectors(node: &Expr) -> bool {
    node.is_call() || matches!(node.kind(), ExprKind::Packed(..))
}

/// How an `I64` expression grows with `counter`, if by a constant and nothing else in it varies.
pub(super) fn counter_slope(e: &Expr, counter: VarId, varying: &VarSet) -> Option<i64> {
    if e.ty() != Type::I64 || !e.uses(counter) || !e.is_plain() || e.any(&mut needs_vectors) {
        return None;
    }
    let poly = Poly::of(e);
    let is_other = &mut |node: &Expr| matches!(node.kind(), ExprKind::Var(var) if *var != counter && varying.contains(*var));
    poly.slope(counter)?.as_int().filter(|_| !e.any(is_other))
}

/// `(op, limit)` if `e` means `counter op limit`, with a limit that does not vary.
pub(super) fn counter_comparison(
    e: &Expr,
    counter: VarId,
    varying: &VarSet,
) -> Option<(CompareOp, Poly)> {
    let ExprKind::Compare(op, a, b) = e.kind() else {
        return None;
    };
    let difference = (is_exact(a) && is_exact(b)).then(|| a.minus(b))?;
    let slope = counter_slope(&difference, counter, varying)?;
    let rest = Poly::of(&difference).with(counter, &Poly::int(0));
    match slope {
        1 => Some((*op, rest.scaled(-1))),
        -1 => Some((op.mirrored(), rest)),
        _ => None,
    }
}

/// Half the lanes of `e`, from `first` on. Its 64-bit operations are done on halves.
fn half(e: &Expr, first: u8) -> Expr {
    let lanes = e.lanes() / 2;
    match e.kind() {
        ExprKind::Splat(scalar) => splat(scalar.clone(), lanes),
        ExprKind::LaneIndex => Expr::binary(
            ADD,
            Expr::new(e.ty(), lanes, ExprKind::LaneIndex),
            number(e.ty(), lanes, first.into()),
        ),
        _ if e.ty().bytes() == 8 => {
            Expr::new(e.ty(), lanes, e.map_operands(|operand| half(operand, first)).kind().clone())
        }
        _ => Expr::new(
            e.ty(),
            lanes,
            ExprKind::Shuffle(e.clone(), e.clone(), (first..first + lanes).collect()),
        ),
    }
}

impl Widener<'_> {
    pub fn expr(&self, e: &Expr, mask: &Mask) -> Expr {
        let lanes = self.shape.lanes;
        // Every live lane then loads, so each needs its true subscript too.
        if mask.taken.is_some()
            && matches!(e.kind(), ExprKind::Load(access) if self.safe.contains(access))
        {
            return self.expr(e, &Mask::live(mask.live.clone()));
        }
        if !is_wide(e, self.varying) && !self.needs_mask(e, mask) {
            return splat(self.uniform(e, mask), lanes);
        }
        match e.kind() {
            ExprKind::Var(var) => match self.vectors.iter().find(|pair| pair.0 == *var) {
                Some((_, vector)) => self.function.read(*vector),
                None => self.progression(e, Type::I64, 1),
            },
            ExprKind::Load(access)
                if let Some(gather) =
                    Gather::of(self.function, access, self.counter, self.varying) =>
            {
                self.gather(access, gather, e.ty(), mask)
            }
            ExprKind::Load(access) => {
                let wide = self.access(access, mask);
                match wide.lanes {
                    Some(ref own)
                        if own.stride.as_int().is_none()
                            && self.function.strided.contains(&access.array) =>
                    {
                        self.load_view(wide, e.ty())
                    }
                    Some(_) => self.load_words(wide, e.ty()),
                    None if self.needs_mask(e, mask) => {
                        load(with_lanes(wide, Expr::int(0), mask.active()), e.ty(), lanes)
                    }
                    None => splat(self.uniform(&load(wide, e.ty(), 1), mask), lanes),
                }
            }
            ExprKind::Cast(a)
                if e.ty().is_integer()
                    && let Some(slope) = counter_slope(a, self.counter, self.varying) =>
            {
                self.progression(a, e.ty(), slope)
            }
            ExprKind::Compare(..)
                if let Some((op, limit)) = counter_comparison(e, self.counter, self.varying) =>
            {
                self.compare_counter(op, limit)
            }
            ExprKind::Select(condition, a, b)
                if !self.varying.occurs_in(condition)
                    && !e.any(&mut needs_vectors)
                    && !self.needs_mask(condition, mask) =>
            {
                Expr::choose(self.uniform(condition, mask), self.expr(a, mask), self.expr(b, mask))
            }
            ExprKind::Select(condition, a, b) => {
                let mut safe = self.safe.to_vec();
                if mask.taken.is_none() {
                    let others = certain_loads(b);
                    let shared = certain_loads(a)
                        .into_iter()
                        .filter(|own| others.iter().any(|other| other.access == own.access));
                    safe.extend(shared.map(|own| own.access.clone()));
                }
                let (condition, arms) = (
                    self.expr(condition, mask),
                    Widener { safe: &safe, first: self.first.clone(), ..*self },
                );
                let a = arms.expr(a, &mask.and(condition.clone()));
                let b = arms.expr(b, &mask.and(not(condition.clone())));
                Expr::choose(condition, a, b)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) if e.ty() == Type::Bool => {
                let a = self.expr(a, mask);
                let undecided = if *op == BinaryOp::And { a.clone() } else { not(a.clone()) };
                Expr::binary(*op, a, self.expr(b, &mask.and(undecided)))
            }
            // A lane that is off may hold a zero.
            ExprKind::Binary(op, a, b)
                if e.traps_here()
                    && let Some(active) = mask.active() =>
            {
                let (dividend, divisor) = (self.expr(a, mask), self.expr(b, mask));
                let is_evaluated = mask.taken.is_none() && !is_wide(b, self.varying);
                Expr::binary(
                    *op,
                    dividend,
                    if is_evaluated {
                        divisor
                    } else {
                        Expr::choose(active, divisor, number(e.ty(), lanes, 1))
                    },
                )
            }
            _ => {
                let wide = e.map_operands(|operand| self.expr(operand, mask));
                Expr::new(e.ty(), lanes, wide.kind().clone())
            }
        }
    }

    fn gather(&self, access: &Access, gather: Gather, ty: Type, mask: &Mask) -> Expr {
        let base = Access { index: vec![self.uniform(&gather.base, mask)], ..access.clone() };
        let active = mask.active();
        let (distance, lanes) = (self.expr(&gather.distance, mask), self.shape.lanes);
        if distance.ty().bytes() <= self.shape.bytes || lanes == 2 {
            return load(with_lanes(base, distance, active), ty, lanes);
        }
        let [low, high] = [0, lanes / 2].map(|first| {
            let active = active.as_ref().map(|active| half(active, first));
            load(with_lanes(base.clone(), half(&distance, first), active), ty, lanes / 2)
        });
        Expr::new(ty, lanes, ExprKind::Shuffle(low, high, (0..lanes).collect()))
    }

    /// A load from a host's view, whose stride is most often that of a dense, a broadcast or a reversed one.
    fn load_view(&self, access: Access, ty: Type) -> Expr {
        let (lanes, any) = (self.shape.lanes, self.load_words(access.clone(), ty));
        let Some(own) = access.lanes.as_ref().filter(|own| own.mask.is_none()) else { return any };
        let first = Access { lanes: None, ..access.clone() };
        [-1, 0, 1].into_iter().fold(any, |otherwise, stride| {
            let value = match stride {
                0 => splat(load(first.clone(), ty, 1), lanes),
                _ => load(with_lanes(first.clone(), Expr::int(stride), None), ty, lanes),
            };
            Expr::choose(
                Expr::compare(CompareOp::Eq, own.stride.clone(), Expr::int(stride)),
                value,
                otherwise,
            )
        })
    }

    /// A load whose lanes are each one element, or else a word of several (see `words`).
    fn load_words(&self, access: Access, ty: Type) -> Expr {
        let (element, lanes) = (self.function.array(access.array).element, self.shape.lanes);
        match (ty.bytes() / element.bytes()) as u8 {
            1 => load(access, ty, lanes),
            width => Expr::new(
                ty,
                lanes,
                ExprKind::Bitcast(load(
                    with_lanes(access, Expr::int(1), None),
                    element,
                    lanes * width,
                )),
            ),
        }
    }

    /// The same for a store.
    pub fn store_words(&self, access: Access, value: Expr) -> (Access, Expr) {
        let element = self.function.array(access.array).element;
        match (value.ty().bytes() / element.bytes()) as u8 {
            1 => (access, value),
            width => (
                with_lanes(access, Expr::int(1), None),
                Expr::new(element, value.lanes() * width, ExprKind::Bitcast(value)),
            ),
        }
    }

    /// The access of all lanes. It stays scalar if they all touch one element.
    pub fn access(&self, access: &Access, mask: &Mask) -> Access {
        let slope = offset_of(self.function, access).slope(self.counter);
        let stride = slope.expect("the lanes are evenly spaced").scaled(self.step);
        let first = access
            .map_operands(|at| self.uniform(&substitute(at, self.counter, &self.first), mask));
        match stride.as_int() {
            Some(0) => first,
            _ => with_lanes(first, self.uniform(&stride.expr(), mask), mask.active()),
        }
    }

    /// Whether `e` may trap where no lane takes it, or loads there with no length to test against.
    fn needs_mask(&self, e: &Expr, mask: &Mask) -> bool {
        let is_unsafe = &mut |node: &Expr| matches!(node.kind(), ExprKind::Load(access) if !self.safe.contains(access) && (self.function.has_bare_pointers || self.function.lacks_length(access.array)));
        mask.taken.is_some() && (e.may_trap() || e.any(is_unsafe))
    }

    /// A scalar that may be evaluated even if no lane takes it.
    pub fn uniform(&self, e: &Expr, mask: &Mask) -> Expr {
        if mask.taken.is_none() {
            return e.clone();
        }
        e.rewrite(&mut |node| match node.kind() {
            ExprKind::Load(access) if !self.safe.contains(access) => {
                let offset = self.uniform(&self.function.offset(access), mask);
                let length = Expr::new(Type::I64, 1, ExprKind::Length(access.array));
                let is_inside = Expr::all([Expr::int(0).at_most(&offset), less(&offset, &length)]);
                let flat = Access::proved(access.array, vec![offset]);
                Some(Expr::choose(is_inside, load(flat, node.ty(), 1), number(node.ty(), 1, 0)))
            }
            _ => None,
        })
    }

    /// The values of `e`, which grows by `slope` with the counter, as a vector of `ty`.
    fn progression(&self, e: &Expr, ty: Type, slope: i64) -> Expr {
        let lanes = self.shape.lanes;
        let mut steps = Expr::new(ty, lanes, ExprKind::LaneIndex);
        let step = slope.wrapping_mul(self.step);
        if step != 1 {
            steps = Expr::binary(MUL, steps, number(ty, lanes, step));
        }
        // The parts of a strip then share what changes.
        let first = Poly::of(&substitute(e, self.counter, &self.first));
        let steps = Expr::binary(ADD, steps, number(ty, lanes, first.constant));
        let first = wrapping(&Poly { constant: 0, ..first }.expr()).cast(ty);
        Expr::binary(ADD, splat(first, lanes), steps)
    }

    /// Compares lane numbers instead of counters, which would need 64 bits each.
    fn compare_counter(&self, op: CompareOp, limit: Poly) -> Expr {
        use CompareOp::*;
        let distance = limit.minus(&Poly::of(&self.first));
        if self.step == 1 {
            return self.shape.compare_lanes(op, &distance.expr());
        }
        let down = distance.expr().floor_div(self.step);
        let up = distance.offset(self.step - 1).expr().floor_div(self.step);
        let compare = |op, limit| self.shape.compare_lanes(op, limit);
        match op {
            Lt | Ge => compare(op, &up),
            Le | Gt => compare(op, &down),
            Eq => Expr::binary(BinaryOp::And, compare(Ge, &up), compare(Le, &down)),
            Ne => Expr::binary(BinaryOp::Or, compare(Lt, &up), compare(Gt, &down)),
        }
    }
}
