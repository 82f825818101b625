//! Translating expressions.

use super::builder::{Binding, Builder, Origin};
use super::lanes::Strided;
use super::polynomial::Polynomial;
use super::{Def, Op, Reg, Regs, Rounding, Ty, signed, unsigned};
use crate::ir::analysis::certain_loads;
use crate::ir::{
    Access, BinaryOp, CompareOp, Expr, ExprKind, Lanes, MathFn, Type, UnaryOp, Value, VarId,
    is_signalling, quiet_nan_bits,
};

fn type_of(e: &Expr) -> Ty {
    Ty { element: e.ty(), lanes: e.lanes() }
}

/// Truth values are bytes in memory.
fn in_memory(ty: Ty) -> Ty {
    match ty.element {
        Type::Bool => ty.with(Type::U8),
        _ => ty,
    }
}

impl Builder<'_> {
    /// The type in which a variable is carried across control flow.
    pub fn carried_type(&self, var: VarId) -> Ty {
        let declared = self.function.var(var);
        self.stored_type(Ty { element: declared.ty, lanes: declared.lanes })
    }

    /// A mask's lanes are taken to be as wide as the register allows, as its data's likely are.
    fn stored_type(&self, ty: Ty) -> Ty {
        if ty.element != Type::Bool || !ty.is_vector() || self.machine.can.mask_registers {
            return ty;
        }
        let register = usize::from(self.machine.vector_bits / 8);
        ty.with(signed((register / usize::from(ty.lanes)).clamp(1, 8)))
    }

    pub fn read(&mut self, var: VarId) -> Reg {
        match self.vars[var.index()].clone() {
            Binding::Zero => self.bits(self.carried_type(var), 0),
            Binding::Reg(reg) => reg,
            Binding::Index(polynomial) => self.compute(&polynomial),
        }
    }

    /// A scalar `I64` expression, kept symbolic.
    pub fn index(&mut self, e: &Expr) -> Polynomial {
        let polynomial = match e.kind() {
            ExprKind::Const(value) => return (value.bits() as i64).into(),
            ExprKind::Var(var) => match &self.vars[var.index()] {
                Binding::Zero => return 0.into(),
                Binding::Reg(reg) => return self.symbol(*reg),
                Binding::Index(polynomial) => return polynomial.clone(),
            },
            ExprKind::Unary(UnaryOp::Neg, a) => self.index(a).scaled(-1),
            ExprKind::Binary(BinaryOp::Add(_), a, b) => self.index(a).plus(1, &self.index(b)),
            ExprKind::Binary(BinaryOp::Sub(_), a, b) => self.index(a).plus(-1, &self.index(b)),
            ExprKind::Binary(BinaryOp::Mul(_), a, b) => {
                let [a, b] = [a, b].map(|factor| {
                    let factor = self.index(factor);
                    self.collapse_data(factor)
                });
                self.product(&a, &b)
            }
            _ => {
                let reg = self.operation(e);
                return self.symbol(reg);
            }
        };
        self.bounded(polynomial)
    }

    pub fn value(&mut self, e: &Expr) -> Reg {
        if type_of(e) == Ty::WORD {
            let polynomial = self.index(e);
            self.compute(&polynomial)
        } else {
            self.operation(e)
        }
    }

    /// The value of an expression, with truth values as the numbers 0 and 1.
    pub fn number(&mut self, e: &Expr) -> Reg {
        let value = self.value(e);
        match e.ty() {
            Type::Bool => self.truth_to_number(value, Type::U8),
            _ => value,
        }
    }

    /// The inverse of `number`.
    fn number_as(&mut self, number: Reg, ty: Type) -> Reg {
        match ty {
            Type::Bool => self.compare_with(CompareOp::Ne, number, 0),
            _ => number,
        }
    }

    fn operation(&mut self, e: &Expr) -> Reg {
        let ty = type_of(e);
        match e.kind() {
            ExprKind::Const(value) => self.bits(ty, value.bits()),
            ExprKind::Var(var) => self.read(*var),
            ExprKind::Load(access) => self.load_access(ty, access),
            ExprKind::Unary(op, a) => {
                let a = self.value(a);
                self.unary(*op, a)
            }
            ExprKind::Binary(op, a, b) if ty.element == Type::Bool => self.logic(*op, a, b),
            ExprKind::Binary(op, a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                self.binary(*op, a, b)
            }
            ExprKind::Compare(op, a, b) => {
                let (a, b) = (self.number(a), self.number(b));
                self.compare(*op, a, b)
            }
            ExprKind::Select(condition, a, b) => self.choice(condition, a, b),
            ExprKind::Cast(a) | ExprKind::Bitcast(a) => {
                let value = self.value(a);
                match (a.ty(), ty.element) {
                    (from, to) if from == to => value,
                    _ if a.lanes() != e.lanes() => self.reinterpret(value, ty),
                    (Type::Bool, to) => self.truth_to_number(value, to),
                    (_, Type::Bool) => self.number_as(value, Type::Bool),
                    (_, to) if matches!(e.kind(), ExprKind::Cast(_)) => self.convert(value, to),
                    _ => self.reinterpret(value, ty),
                }
            }
            ExprKind::Math(function, arguments) => {
                let arguments: Regs = arguments.iter().map(|a| self.value(a)).collect();
                self.math(*function, &arguments)
            }
            ExprKind::Length(array) => self.arrays[array.index()].length,
            ExprKind::Address(array) => self.arrays[array.index()].base,
            _ => self.lane_operation(e),
        }
    }

    fn lane_operation(&mut self, e: &Expr) -> Reg {
        let ty = type_of(e);
        match e.kind() {
            ExprKind::Splat(a) => {
                let scalar = self.number(a);
                let vector = self.splat(scalar, ty.lanes);
                self.number_as(vector, ty.element)
            }
            ExprKind::Any(a) => {
                let mask = self.value(a);
                self.any(mask)
            }
            ExprKind::Packed(op, a, b) => {
                let operands = [self.value(a), self.value(b)];
                self.op(Op::Packed(*op), ty, &operands)
            }
            ExprKind::Extract(a, lane) => {
                let vector = self.number(a);
                let scalar = self.extract(vector, *lane);
                self.number_as(scalar, ty.element)
            }
            ExprKind::Shuffle(a, b, picks) => {
                let (a, b) = (self.value(a), self.value(b));
                let picks: Vec<_> = picks.iter().map(|&pick| Some(usize::from(pick))).collect();
                match ty.element {
                    Type::Bool => self.shuffle_masks(a, b, &picks),
                    _ => self.shuffle(a, b, &picks),
                }
            }
            _ => {
                let lane = |lane: u8| {
                    let bits = Value::from_int(ty.element, lane.into()).bits();
                    bits.to_le_bytes().into_iter().take(ty.element.bytes())
                };
                let bytes: Vec<u8> = (0..ty.lanes).flat_map(lane).collect();
                self.vector_of_bytes(ty, &bytes)
            }
        }
    }

    fn logic(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Reg {
        let left = self.value(a);
        if a.lanes() == 1 && matches!(op, BinaryOp::And | BinaryOp::Or) {
            let decided = self.bits(self.ty(left), u64::from(op == BinaryOp::Or));
            let results = self.branch(left, |this, taken| {
                let open = taken == (op == BinaryOp::And);
                Regs::from_elem(if open { this.value(b) } else { decided }, 1)
            });
            return results[0];
        }
        let right = self.value(b);
        let (left, right) = self.alike(left, right);
        let op = match op {
            BinaryOp::Min => BinaryOp::And,
            BinaryOp::Max => BinaryOp::Or,
            _ => op,
        };
        self.binary(op, left, right)
    }

    /// Two masks in one form: the narrower lanes are widened, since that is the cheaper way.
    fn alike(&mut self, a: Reg, b: Reg) -> (Reg, Reg) {
        let element = self.ty(a).element.max(self.ty(b).element);
        (self.convert(a, element), self.convert(b, element))
    }

    fn choice(&mut self, condition: &Expr, a: &Expr, b: &Expr) -> Reg {
        let chooser = self.value(condition);
        if condition.lanes() > 1 {
            let (a, b) = (self.value(a), self.value(b));
            let (a, b) = self.alike(a, b);
            return self.select(chooser, a, b);
        }
        let ty = self.stored_type(type_of(a));
        self.load_shared([a, b].map(certain_loads));
        let results = self.branch(chooser, |this, taken| {
            let value = this.value(if taken { a } else { b });
            Regs::from_elem(this.convert(value, ty.element), 1)
        });
        results[0]
    }

    fn strided(
        &mut self,
        ty: Ty,
        access: &Access,
        (offset, stride, mask): (Polynomial, &Expr, Option<Reg>),
    ) -> Strided {
        let strided = Strided {
            ty,
            first: self.location(access.array, &offset),
            stride: self.index(stride),
            mask,
        };
        if access.checked {
            self.check_lanes(&strided, &offset);
        }
        strided
    }

    fn mask_of(&mut self, lanes: &Lanes) -> Option<Reg> {
        let mask = lanes.mask.as_ref().map(|mask| self.value(mask));
        mask.filter(|&mask| matches!(self.program.constant(mask), None | Some(0)))
    }

    /// Any load, with its check, unless its result is at hand.
    pub fn load_access(&mut self, ty: Ty, access: &Access) -> Reg {
        let (held, offset) = (in_memory(ty), self.offset(access));
        let lanes =
            access.lanes.as_ref().map(|lanes| (self.value(&lanes.stride), self.mask_of(lanes)));
        let key = (
            self.arrays[access.array.index()],
            offset.clone(),
            lanes,
            access.checked,
            ty,
            self.changed_at(access.array),
        );
        if let Some(&(loaded, place)) = self.accessed.get(&key)
            && self.is_available(place)
            && !access.volatile
        {
            return loaded;
        }
        let loaded = match access.lanes.as_ref().zip(lanes) {
            None => {
                let location = self.locate_offset(access, offset);
                self.load(held, &location, None, access.volatile)
            }
            Some((own, (_, mask))) if own.stride.lanes() == 1 => {
                let strided = self.strided(held, access, (offset, &own.stride, mask));
                self.load_lanes(&strided)
            }
            Some((own, (distances, mask))) => {
                let by_lane =
                    mask.is_none().then(|| self.gather_by_lane(held, access, &own.stride));
                by_lane
                    .flatten()
                    .unwrap_or_else(|| self.guarded_gather(held, access, distances, mask))
            }
        };
        let loaded = self.number_as(loaded, ty.element);
        // `load` keeps the others.
        if access.checked || lanes.is_some() {
            self.accessed.insert(key, (loaded, self.here(Origin::Data)));
        }
        loaded
    }

    pub fn store_access(&mut self, access: &Access, value: &Expr) {
        let value = self.number(value);
        match &access.lanes {
            Some(lanes) => {
                let (offset, mask) = (self.offset(access), self.mask_of(lanes));
                let strided = self.strided(self.ty(value), access, (offset, &lanes.stride, mask));
                self.store_lanes(&strided, value);
            }
            None => {
                let location = self.locate(access);
                self.store(&location, value, None);
            }
        }
    }

    fn math(&mut self, function: MathFn, arguments: &[Reg]) -> Reg {
        let (x, ty) = (arguments[0], self.ty(arguments[0]));
        let (rounds, fuses) = (self.machine.has_rounding, self.machine.has_fma);
        let routine = match function {
            MathFn::Sqrt => return self.op(Op::Sqrt, ty, &[x]),
            MathFn::Floor if rounds => return self.op(Op::Round(Rounding::Down), ty, &[x]),
            MathFn::Ceil if rounds => return self.op(Op::Round(Rounding::Up), ty, &[x]),
            MathFn::Trunc if rounds => return self.op(Op::Round(Rounding::TowardZero), ty, &[x]),
            MathFn::Rint if rounds => return self.op(Op::Round(Rounding::Nearest), ty, &[x]),
            MathFn::Fma if fuses => return self.fused(x, arguments[1], arguments[2]),
            MathFn::Round => return self.round_half_away(x),
            MathFn::Copysign => return self.copy_sign(x, arguments[1]),
            MathFn::Fmin => return self.extreme_number(BinaryOp::Min, x, arguments[1]),
            MathFn::Fmax => return self.extreme_number(BinaryOp::Max, x, arguments[1]),
            _ if ty.is_vector() => {
                return self.by_lane(ty, arguments, |this, scalars| this.math(function, scalars));
            }
            _ => super::Routine::Math(function, ty.element),
        };
        self.call_pure(routine, arguments, ty)
    }

    fn fused(&mut self, a: Reg, b: Reg, c: Reg) -> Reg {
        let [(a, minus_a), (b, minus_b), (c, negate_addend)] =
            [a, b, c].map(|reg| match self.program.def(reg) {
                Def::Op(Op::Neg, operands) => (operands[0], true),
                _ => (reg, false),
            });
        let op = Op::Fma { negate_product: minus_a != minus_b, negate_addend };
        self.op(op, self.ty(a), &[a, b, c])
    }

    fn copy_sign(&mut self, magnitude: Reg, sign: Reg) -> Reg {
        let ty = self.ty(magnitude);
        let [magnitude, sign] =
            [magnitude, sign].map(|r| self.view(r, unsigned(ty.element.bytes())));
        let bit = 1 << (ty.element.bits() - 1);
        let magnitude = self.by(BinaryOp::And, magnitude, !bit);
        let sign = self.by(BinaryOp::And, sign, bit);
        let both = self.or(magnitude, sign);
        self.reinterpret(both, ty)
    }

    /// Adding the float just below one half rounds a tie up, and nothing less than a tie.
    fn round_half_away(&mut self, x: Reg) -> Reg {
        let ty = self.ty(x);
        let almost_half = self.bits(ty, Value::from_float(ty.element, 0.5).bits() - 1);
        let nudge = self.copy_sign(almost_half, x);
        let nudged = self.add(x, nudge);
        self.math(MathFn::Trunc, &[nudged])
    }

    /// `fmin` or `fmax`, which pass over a quiet NaN and give a NaN for a signalling one.
    fn extreme_number(&mut self, op: BinaryOp, x: Reg, y: Reg) -> Reg {
        let is_nan = self.compare(CompareOp::Ne, y, y);
        let extreme = self.binary(op, x, y);
        let extreme = self.select(is_nan, x, extreme);
        let tests = [x, y].map(|operand| self.is_signalling(operand));
        let Some(signals) = tests.into_iter().flatten().reduce(|a, b| self.or(a, b)) else {
            return extreme;
        };
        let nan = self.bits(self.ty(x), Value::from_float(self.ty(x).element, f64::NAN).bits());
        self.select(signals, nan, extreme)
    }

    /// `None` if `x` cannot be a signalling NaN, as the result of arithmetic never is.
    fn is_signalling(&mut self, x: Reg) -> Option<Reg> {
        let element = self.ty(x).element;
        match self.program.def(x) {
            _ if self.function.ignores_signalling => None,
            Def::Op(Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Fma { .. } | Op::Sqrt, _) => None,
            Def::Constant(bits) if !is_signalling(Value::from_bits(element, bits)) => None,
            _ => {
                // With the quiet bit flipped, only those lie above the least quiet NaN.
                let (least_quiet, quiet) = quiet_nan_bits(element);
                let bits = self.view(x, signed(element.bytes()));
                let magnitude = self.by(BinaryOp::And, bits, (1 << (element.bits() - 1)) - 1);
                let flipped = self.by(BinaryOp::Xor, magnitude, quiet);
                Some(self.compare_with(CompareOp::Gt, flipped, least_quiet))
            }
        }
    }
}
