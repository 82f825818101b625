//! Cranelift's arithmetic as expressions, and the conditions under which it traps.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Inst, InstructionData, Opcode, Value};

use super::{Lift, Lifter};
use crate::frontend::clif::make::{
    ADD, MUL, SUB, as_truth, binary, cast, compare, not, number, reinterpret, truth, unsigned,
};
use crate::ir::{self, BinaryOp, CompareOp, Expr, ExprKind, MathFn, Type, UnaryOp};

fn math(function: MathFn, operands: Vec<Expr>) -> Expr {
    Expr::new(operands[0].ty(), 1, ExprKind::Math(function, operands))
}

/// Keeps conditions as `Bool`, where the model can see them.
fn bitwise(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    match (op, as_truth(&a), as_truth(&b)) {
        (BinaryOp::Xor | BinaryOp::And, Some(holds), Some(one)) if one.as_int() == Some(1) => {
            if op == BinaryOp::Xor { not(holds) } else { holds }
        }
        (BinaryOp::And | BinaryOp::Or, Some(a), Some(b)) => binary(op, a, b),
        _ => binary(op, a, b),
    }
}

fn compare_floats(condition: FloatCC, a: Expr, b: Expr) -> Expr {
    use FloatCC::*;
    let test = |op| Expr::compare(op, a.clone(), b.clone());
    let either = |x, y| Expr::binary(BinaryOp::Or, test(x), test(y));
    match condition {
        Equal => test(CompareOp::Eq),
        NotEqual => test(CompareOp::Ne),
        LessThan => test(CompareOp::Lt),
        LessThanOrEqual => test(CompareOp::Le),
        GreaterThan => test(CompareOp::Gt),
        GreaterThanOrEqual => test(CompareOp::Ge),
        Ordered => either(CompareOp::Lt, CompareOp::Ge),
        OrderedNotEqual => either(CompareOp::Lt, CompareOp::Gt),
        Unordered => not(either(CompareOp::Lt, CompareOp::Ge)),
        UnorderedOrEqual => not(either(CompareOp::Lt, CompareOp::Gt)),
        UnorderedOrLessThan => not(test(CompareOp::Ge)),
        UnorderedOrLessThanOrEqual => not(test(CompareOp::Gt)),
        UnorderedOrGreaterThan => not(test(CompareOp::Le)),
        UnorderedOrGreaterThanOrEqual => not(test(CompareOp::Lt)),
    }
}

/// `fmin` and `fmax`, which give a NaN for a NaN and put -0 below +0.
fn extreme(is_max: bool, a: Expr, b: Expr) -> Expr {
    let wins = if is_max { CompareOp::Ge } else { CompareOp::Le };
    for (limit, other) in [(&a, &b), (&b, &a)] {
        if let ExprKind::Const(value) = limit.kind()
            && let Some(number) = value.as_float().filter(|number| !number.is_nan())
            && (number != 0.0 || number.is_sign_positive() == is_max)
        {
            let holds = Expr::compare(wins, limit.clone(), other.clone());
            return Expr::choose(holds, limit.clone(), other.clone());
        }
    }
    let mirror = |e: Expr| if is_max { e } else { Expr::unary(UnaryOp::Neg, e) };
    let (a, b) = (mirror(a), mirror(b));
    let real = |number| Expr::constant(ir::Value::from_float(a.ty(), number));
    // `Max` gives `b` for two zeros or a NaN. Adding a zero with the sign of `a`, or its NaN, mends that.
    let finite =
        Expr::binary(BinaryOp::Max, real(-1.0), Expr::binary(BinaryOp::Min, real(1.0), a.clone()));
    let zero = Expr::binary(MUL, finite, real(0.0));
    mirror(Expr::binary(ADD, Expr::binary(BinaryOp::Max, a, b), zero))
}

/// The operation of an instruction that reports overflow, and whether it is signed.
fn reports_overflow(opcode: Opcode) -> Option<(BinaryOp, bool)> {
    Some(match opcode {
        Opcode::SaddOverflow => (ADD, true),
        Opcode::SsubOverflow => (SUB, true),
        Opcode::SmulOverflow => (MUL, true),
        Opcode::UaddOverflow | Opcode::UaddOverflowTrap => (ADD, false),
        Opcode::UsubOverflow => (SUB, false),
        Opcode::UmulOverflow => (MUL, false),
        _ => return None,
    })
}

impl Lifter<'_> {
    pub(super) fn unsupported<T>(&self, inst: Inst) -> Lift<T> {
        let opcode = self.flow.opcode(inst);
        let name = opcode.to_string();
        match opcode {
            _ if name.starts_with("atomic") || opcode == Opcode::Fence => self
                .refuse(format!("`{name}` must stay where it is"), Some("move it out of the loop")),
            _ => self.refuse(format!("the optimiser does not know `{name}`"), None),
        }
    }

    /// Whether a value is not zero.
    pub(super) fn condition(&mut self, value: Value) -> Lift<Expr> {
        let holds = truth(self.expr(value)?);
        match self.is_fixed(value) && self.element_size(value).is_some() {
            true => self.flag(holds),
            false => Ok(holds),
        }
    }

    /// A condition on invariants, tested before the call. The model need not bound them then.
    pub(super) fn flag(&mut self, holds: Expr) -> Lift<Expr> {
        Ok(truth(self.precomputed(cast(holds, Type::I8))?))
    }

    /// Adds the hazards under which an instruction traps.
    pub(super) fn note_traps(&mut self, inst: Inst) -> Lift<()> {
        let (opcode, operands) = (self.flow.opcode(inst), self.flow.function.dfg.inst_args(inst));
        match opcode {
            Opcode::Sdiv | Opcode::Srem | Opcode::Udiv | Opcode::Urem => {
                let divisor = self.expr(operands[1])?;
                // A quotient by -1 may overflow.
                let faulty = if opcode == Opcode::Sdiv { &[0, -1][..] } else { &[0] };
                let is = |&n| compare(CompareOp::Eq, divisor.clone(), number(divisor.ty(), n));
                self.hazards.extend(faulty.iter().map(is));
            }
            Opcode::UaddOverflowTrap => {
                let (a, b) = (self.expr(operands[0])?, self.expr(operands[1])?);
                let overflows = self.overflows(inst, (ADD, false), a, b);
                self.hazards.push(overflows);
            }
            _ if self.flow.is_pure(inst) => {}
            _ => return self.unsupported(inst),
        }
        Ok(())
    }

    fn overflows(
        &mut self,
        inst: Inst,
        (op, is_signed): (BinaryOp, bool),
        a: Expr,
        b: Expr,
    ) -> Expr {
        let view = |e: Expr| if is_signed { e } else { unsigned(e) };
        let (a, b) = (view(a), view(b));
        let (least, greatest) = a.ty().range();
        let outside = |e: Expr, least: i128, greatest: i128| {
            let end = |op, n: i128| compare(op, e.clone(), number(e.ty(), n as i64));
            binary(BinaryOp::Or, end(CompareOp::Lt, least), end(CompareOp::Gt, greatest))
        };
        if a.ty().bits() < 64 {
            let wide = if is_signed || op != MUL { Type::I64 } else { Type::U64 };
            return outside(binary(op, cast(a, wide), cast(b, wide)), least, greatest);
        }
        let operands = self.flow.function.dfg.inst_args(inst);
        let is_data = operands.iter().any(|&value| self.invariants.is_data(value));
        if is_data
            && op != MUL
            && operands.iter().all(|&value| self.invariants.is_data(value) || self.is_fixed(value))
        {
            let result = binary(op, a.clone(), b.clone());
            let differ = |x: &Expr, y: &Expr| binary(BinaryOp::Xor, x.clone(), y.clone());
            return match (op, is_signed) {
                (ADD, false) => compare(CompareOp::Lt, result, a),
                (_, false) => compare(CompareOp::Lt, a, b),
                _ => {
                    let other = if op == ADD { differ(&b, &result) } else { differ(&b, &a) };
                    compare(
                        CompareOp::Lt,
                        binary(BinaryOp::And, differ(&a, &result), other),
                        Expr::int(0),
                    )
                }
            };
        }
        // Counters and running sums are assumed to be far too small.
        let limit = match op {
            MUL => 1 << 31,
            _ if is_data => (1 << 62) - 1,
            _ => 1 << 39,
        };
        let least = if is_signed { -limit } else { 0 };
        self.hazards.extend([&a, &b].map(|e| outside(e.clone(), least, limit)));
        match (op, is_signed) {
            (SUB, false) => compare(CompareOp::Lt, a, b),
            _ => Expr::bool(false),
        }
    }

    fn compare_integers(&mut self, condition: IntCC, operands: [Value; 2]) -> Lift<Expr> {
        use IntCC::*;
        let op = match condition {
            Equal => CompareOp::Eq,
            NotEqual => CompareOp::Ne,
            SignedLessThan | UnsignedLessThan => CompareOp::Lt,
            SignedLessThanOrEqual | UnsignedLessThanOrEqual => CompareOp::Le,
            SignedGreaterThan | UnsignedGreaterThan => CompareOp::Gt,
            SignedGreaterThanOrEqual | UnsignedGreaterThanOrEqual => CompareOp::Ge,
        };
        if let Some([a, b]) = self.offsets(condition, operands)? {
            return Ok(compare(op, a, b));
        }
        let is_signed = matches!(condition, Equal | NotEqual) || condition.unsigned() != condition;
        let view = |e: Expr| if is_signed { e } else { unsigned(e) };
        let holds = compare(op, view(self.expr(operands[0])?), view(self.expr(operands[1])?));
        let is_wide = self.type_of(operands[0])? == Type::I64;
        let has_address = is_wide && operands.iter().any(|&v| self.element_size(v).is_some());
        match has_address && operands.iter().all(|&v| self.is_fixed(v)) {
            true => self.flag(holds),
            false => Ok(holds),
        }
    }

    /// The operation that defines a value, on the expressions of its operands.
    pub(super) fn operation(&mut self, value: Value) -> Lift<Expr> {
        let (dfg, ty) = (&self.flow.function.dfg, self.type_of(value)?);
        let inst = dfg.value_def(value).unwrap_inst();
        let float = |bits| Expr::constant(ir::Value::from_bits(ty, bits));
        let result = match dfg.insts[inst] {
            InstructionData::UnaryImm { imm, .. } => number(ty, imm.bits()),
            InstructionData::UnaryIeee32 { imm, .. } => float(imm.bits().into()),
            InstructionData::UnaryIeee64 { imm, .. } => float(imm.bits()),
            InstructionData::IntCompare { cond, args, .. } => self.compare_integers(cond, args)?,
            InstructionData::FloatCompare { cond, args, .. } => {
                compare_floats(cond, self.expr(args[0])?, self.expr(args[1])?)
            }
            InstructionData::Ternary { opcode: Opcode::Select, args } => {
                Expr::choose(self.condition(args[0])?, self.expr(args[1])?, self.expr(args[2])?)
            }
            // An accumulator waits less as the second operand.
            InstructionData::Binary {
                opcode: opcode @ (Opcode::Fmin | Opcode::Fmax),
                mut args,
            } => {
                args.sort_by_key(|&operand| self.definition(operand).is_none());
                extreme(opcode == Opcode::Fmax, self.expr(args[0])?, self.expr(args[1])?)
            }
            data => {
                let operands = dfg.inst_args(inst).iter().map(|&operand| self.expr(operand));
                let operands = operands.collect::<Lift<Vec<Expr>>>()?;
                let result = match (reports_overflow(data.opcode()), operands.as_slice()) {
                    (Some((op, _)), [a, b]) if value == dfg.first_result(inst) => {
                        Some(binary(op, a.clone(), b.clone()))
                    }
                    (Some(kind), [a, b]) => Some(self.overflows(inst, kind, a.clone(), b.clone())),
                    (_, [a]) => of_one(data.opcode(), a.clone(), ty),
                    (_, [a, b]) => of_two(data.opcode(), a.clone(), b.clone()),
                    _ => of_three(data.opcode(), operands),
                };
                result.map_or_else(|| self.unsupported(inst), Ok)?
            }
        };
        Ok(cast(result, ty))
    }
}

/// The caller casts the result to `ty`.
fn of_one(opcode: Opcode, a: Expr, ty: Type) -> Option<Expr> {
    use Opcode::*;
    Some(match opcode {
        Ineg => binary(SUB, number(ty, 0), a),
        Fneg => Expr::unary(UnaryOp::Neg, a),
        Iabs | Fabs => Expr::unary(UnaryOp::Abs, a),
        Bnot if ty.is_integer() => Expr::unary(UnaryOp::Not, a),
        Popcnt => a.cast(ty).count_ones(),
        Clz => a.cast(ty).leading_zeros(),
        Ctz => a.cast(ty).trailing_zeros(),
        Bmask => binary(SUB, number(ty, 0), cast(truth(a), ty)),
        Sextend | Ireduce | Fpromote | Fdemote | FcvtFromSint | FcvtToSintSat => a,
        Uextend | FcvtFromUint => unsigned(a),
        FcvtToUintSat => a.cast(unsigned(number(ty, 0)).ty()),
        Bitcast => reinterpret(a, ty),
        Sqrt => math(MathFn::Sqrt, vec![a]),
        Ceil => math(MathFn::Ceil, vec![a]),
        Floor => math(MathFn::Floor, vec![a]),
        Trunc => math(MathFn::Trunc, vec![a]),
        Nearest => math(MathFn::Rint, vec![a]),
        _ => return None,
    })
}

fn of_two(opcode: Opcode, a: Expr, b: Expr) -> Option<Expr> {
    use Opcode::*;
    let ty = a.ty();
    let both_unsigned = |op, a, b| binary(op, unsigned(a), unsigned(cast(b, ty)));
    Some(match opcode {
        Fadd => Expr::binary(ADD, a, b),
        Fsub => Expr::binary(SUB, a, b),
        Fmul => Expr::binary(MUL, a, b),
        Fdiv => Expr::binary(BinaryOp::Div, a, b),
        Fcopysign => math(MathFn::Copysign, vec![a, b]),
        _ if ty.is_float() => return None,
        Iadd => binary(ADD, a, b),
        Isub => binary(SUB, a, b),
        Imul => binary(MUL, a, b),
        Sdiv => binary(BinaryOp::Div, a, b),
        Srem => binary(BinaryOp::Rem, a, b),
        Smin => binary(BinaryOp::Min, a, b),
        Smax => binary(BinaryOp::Max, a, b),
        Udiv => both_unsigned(BinaryOp::Div, a, b),
        Urem => both_unsigned(BinaryOp::Rem, a, b),
        Umin => both_unsigned(BinaryOp::Min, a, b),
        Umax => both_unsigned(BinaryOp::Max, a, b),
        Band => bitwise(BinaryOp::And, a, b),
        Bor => bitwise(BinaryOp::Or, a, b),
        Bxor => bitwise(BinaryOp::Xor, a, b),
        Ishl => binary(BinaryOp::Shl, a, cast(b, ty)),
        Sshr => binary(BinaryOp::Shr, a, cast(b, ty)),
        Ushr => both_unsigned(BinaryOp::Shr, a, b),
        Rotl | Rotr => {
            let (count, back) = (cast(b.clone(), ty), binary(SUB, number(ty, 0), cast(b, ty)));
            let (left, right) = if opcode == Rotl { (count, back) } else { (back, count) };
            let high = both_unsigned(BinaryOp::Shl, a.clone(), left);
            binary(BinaryOp::Or, high, both_unsigned(BinaryOp::Shr, a, right))
        }
        _ => return None,
    })
}

fn of_three(opcode: Opcode, operands: Vec<Expr>) -> Option<Expr> {
    match (opcode, operands.as_slice()) {
        (Opcode::Fma, _) => Some(math(MathFn::Fma, operands)),
        (Opcode::Bitselect, [mask, a, b]) if mask.ty().is_integer() => {
            let differences = binary(BinaryOp::Xor, a.clone(), b.clone());
            Some(binary(BinaryOp::Xor, b.clone(), binary(BinaryOp::And, differences, mask.clone())))
        }
        _ => None,
    }
}
