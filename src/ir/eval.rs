//! What each scalar operation computes. The interpreter and every constant folder share this.

use super::{BinaryOp, CompareOp, Expr, ExprKind, Type, UnaryOp, Value, VarId};

fn single(value: Value) -> f32 {
    f32::from_bits(value.bits() as u32)
}

fn double(value: Value) -> f64 {
    f64::from_bits(value.bits())
}

impl Value {
    /// This value converted to `ty` as by Rust's `as`; to `Bool`, whether it is not zero.
    pub fn cast(self, ty: Type) -> Value {
        if self.ty() == ty {
            return self;
        }
        let Some(float) = self.as_float() else {
            return match (self.ty(), ty) {
                (Type::U64, Type::F32) => Value::from(self.bits() as f32),
                (Type::U64, Type::F64) => Value::from(self.bits() as f64),
                _ => Value::from_int(ty, self.bits() as i64),
            };
        };
        match ty {
            Type::Bool => Value::from(float != 0.0),
            Type::F32 | Type::F64 => Value::from_float(ty, float),
            _ => {
                let (least, greatest) = ty.range();
                Value::from_bits(ty, (float as i128).clamp(least, greatest) as u64)
            }
        }
    }
}

pub(crate) fn unary(op: UnaryOp, a: Value) -> Value {
    let (ty, bits) = (a.ty(), a.bits());
    let sign = 1 << (ty.bits() - 1);
    let result = match op {
        UnaryOp::Neg if ty.is_float() => bits ^ sign,
        UnaryOp::Abs if ty.is_float() => bits & !sign,
        UnaryOp::Neg => bits.wrapping_neg(),
        UnaryOp::Abs if ty.is_signed() => (bits as i64).unsigned_abs(),
        UnaryOp::Abs => bits,
        UnaryOp::Not if ty == Type::Bool => bits ^ 1,
        UnaryOp::Not => !bits,
        UnaryOp::CountOnes => bits.count_ones().into(),
        UnaryOp::LeadingZeros => (bits.leading_zeros() + ty.bits() - 64).into(),
    };
    Value::from_bits(ty, result)
}

/// `None` for an integer division by zero.
pub(crate) fn binary(op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    use BinaryOp::*;
    macro_rules! float {
        ($x:expr, $y:expr) => {{
            let (x, y) = ($x, $y);
            return Some(match op {
                Add(_) => Value::from(x + y),
                Sub(_) => Value::from(x - y),
                Mul(_) => Value::from(x * y),
                Div => Value::from(x / y),
                Min => {
                    if x < y {
                        a
                    } else {
                        b
                    }
                }
                Max => {
                    if x > y {
                        a
                    } else {
                        b
                    }
                }
                And => Value::from_bits(a.ty(), a.bits() & b.bits()),
                Or => Value::from_bits(a.ty(), a.bits() | b.bits()),
                Xor => Value::from_bits(a.ty(), a.bits() ^ b.bits()),
                Rem | FloorDiv | FloorMod | Shl | Shr => return None,
            });
        }};
    }
    let ty = a.ty();
    match ty {
        Type::F32 => float!(single(a), single(b)),
        Type::F64 => float!(double(a), double(b)),
        _ => {}
    }
    let (x, y, signed) = (a.bits(), b.bits(), ty.is_signed());
    let result = match op {
        Add(_) => x.wrapping_add(y),
        Sub(_) => x.wrapping_sub(y),
        Mul(_) => x.wrapping_mul(y),
        Div | Rem | FloorDiv | FloorMod if y == 0 => return None,
        Div if signed => (x as i64).wrapping_div(y as i64) as u64,
        Rem if signed => (x as i64).wrapping_rem(y as i64) as u64,
        FloorDiv if signed => (x as i64).wrapping_div_euclid(y as i64) as u64,
        FloorMod if signed => (x as i64).wrapping_rem_euclid(y as i64) as u64,
        Div | FloorDiv => x / y,
        Rem | FloorMod => x % y,
        Min if compare(CompareOp::Lt, a, b) => x,
        Max if compare(CompareOp::Gt, a, b) => x,
        Min | Max => y,
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        Shl => x << (y as u32 % ty.bits()),
        Shr if signed => (x as i64 >> (y as u32 % ty.bits())) as u64,
        Shr => x >> (y as u32 % ty.bits()),
    };
    Some(Value::from_bits(ty, result))
}

pub(crate) fn compare(op: CompareOp, a: Value, b: Value) -> bool {
    macro_rules! test {
        ($x:expr, $y:expr) => {
            match op {
                CompareOp::Eq => $x == $y,
                CompareOp::Ne => $x != $y,
                CompareOp::Lt => $x < $y,
                CompareOp::Le => $x <= $y,
                CompareOp::Gt => $x > $y,
                CompareOp::Ge => $x >= $y,
            }
        };
    }
    match a.ty() {
        Type::F32 => test!(single(a), single(b)),
        Type::F64 => test!(double(a), double(b)),
        Type::U64 => test!(a.bits(), b.bits()),
        _ => test!(a.bits() as i64, b.bits() as i64),
    }
}

/// The value of a scalar expression that reads no memory, unless it traps or a variable is unknown.
pub(crate) fn expr(e: &Expr, var: &dyn Fn(VarId) -> Option<Value>) -> Option<Value> {
    let of = |operand| expr(operand, var);
    match e.kind() {
        ExprKind::Const(value) => Some(*value),
        ExprKind::Var(id) => var(*id),
        ExprKind::Unary(op, a) => Some(unary(*op, of(a)?)),
        ExprKind::Binary(op, a, b) => match (op, of(a)?) {
            (BinaryOp::And, left) if left == Value::from(false) => Some(left),
            (BinaryOp::Or, left) if left == Value::from(true) => Some(left),
            (_, left) => binary(*op, left, of(b)?),
        },
        ExprKind::Compare(op, a, b) => Some(compare(*op, of(a)?, of(b)?).into()),
        ExprKind::Select(c, a, b) => of(if of(c)?.bits() != 0 { a } else { b }),
        ExprKind::Cast(a) => Some(of(a)?.cast(e.ty())),
        ExprKind::Bitcast(a) => Some(Value::from_bits(e.ty(), of(a)?.bits())),
        ExprKind::Math(function, arguments) => {
            let values: Option<Vec<Value>> = arguments.iter().map(of).collect();
            Some(function.apply(&values?))
        }
        _ => None,
    }
}

/// `e` as a constant, if it reads nothing and does not trap.
pub(crate) fn folded(e: Expr) -> Expr {
    expr(&e, &|_| None).map_or(e, Expr::constant)
}

/// What to multiply by instead of dividing by a float, with the same bits for every dividend.
///
/// That takes a power of two. Both numbers are normal in either type, so no mode flushes them.
pub(crate) fn exact_reciprocal(divisor: Value) -> Option<Value> {
    let value = divisor.as_float()?;
    let is_power_of_two = value.to_bits() << 12 == 0;
    let are_normal = [value, 1.0 / value].iter().all(|&v| (v as f32).is_normal());
    (is_power_of_two && are_normal).then(|| Value::from_float(divisor.ty(), 1.0 / value))
}
