//! Closures for expressions. The commonest operations have their own, to spare slow builds a call.

use super::races::Touch;
use super::{Eval, State, Translator};
use crate::ir::{
    Access, BinaryOp, CallError, CompareOp, Expr, ExprKind, MathFn, Type, Value, eval,
};

/// What an access gives in place of an address when its lane is off, or when it traps.
pub(super) const NOWHERE: u64 = 0;

impl<'f> Translator<'f> {
    pub(super) fn expr(&self, e: &Expr) -> Eval<'f> {
        match e.kind() {
            ExprKind::Load(access) => self.load(access, e.ty()),
            ExprKind::Binary(op, a, b) => self.binary(*op, e, self.expr(a), self.expr(b)),
            ExprKind::Compare(op, a, b) => compare(*op, a.ty(), self.expr(a), self.expr(b)),
            ExprKind::Select(c, a, b) => {
                select(c.lanes(), [self.expr(c), self.expr(a), self.expr(b)])
            }
            ExprKind::Bitcast(a) if a.lanes() != e.lanes() => self.regroup(a, e),
            ExprKind::Any(a) => over_lanes(a.lanes(), 0, self.expr(a), |all, _, bit| all | bit),
            ExprKind::Packed(op, a, b) => {
                let (op, from, to, a, b) = (*op, a.ty(), e.ty(), self.expr(a), self.expr(b));
                let term: Eval = Box::new(move |s| {
                    op.term(Value::from_bits(from, a(s)), Value::from_bits(from, b(s))) as u64
                });
                let sum =
                    over_lanes(op.group(), op.group(), term, |sum, _, term| sum.wrapping_add(term));
                Box::new(move |s| Value::from_bits(to, sum(s)).bits())
            }
            ExprKind::Unary(_, a) | ExprKind::Cast(a) | ExprKind::Bitcast(a) => {
                convert(e, a.ty(), self.expr(a))
            }
            ExprKind::Math(function, arguments) => self.math(*function, e.ty(), arguments),
            ExprKind::Splat(a) => self.expr(a),
            ExprKind::Shuffle(a, b, picks) => self.pick(&[a, b], picks),
            ExprKind::Extract(a, lane) => self.pick(&[a], &[*lane]),
            _ => self.leaf(e),
        }
    }

    fn leaf(&self, e: &Expr) -> Eval<'f> {
        match *e.kind() {
            ExprKind::Const(value) => {
                let bits = value.bits();
                Box::new(move |_| bits)
            }
            ExprKind::Var(var) => match (self.slots[var.index()], e.lanes()) {
                (slot, 1) => self.watch_read(var, Box::new(move |s| s.slots[slot])),
                (slot, _) => Box::new(move |s| s.slots[slot + s.lane]),
            },
            ExprKind::Length(array) => Box::new(move |s| s.arrays[array.index()].length),
            ExprKind::Address(array) => Box::new(move |s| s.arrays[array.index()].address as u64),
            _ if e.lanes() == 1 => Box::new(|_| 0),
            _ => Box::new(|s| s.lane as u64),
        }
    }

    /// The offset of lane 0 from the start of the array.
    ///
    /// For `Pointed` memory it is the element's address.
    pub(super) fn offset(&self, access: &Access) -> Eval<'f> {
        if self.function.is_pointed(access.array) {
            let (address, offset) = (self.expr(&access.index[0]), self.expr(&access.index[1]));
            let bytes = self.function.array(access.array).element.bytes() as u64;
            return Box::new(move |s| address(s).wrapping_add(offset(s).wrapping_mul(bytes)));
        }
        let mut offset = self.expr(&access.index[0]);
        for (at, extent) in access.index[1..].iter().zip(&self.function.array(access.array).inner) {
            let (at, extent) = (self.expr(at), self.expr(extent));
            offset = Box::new(move |s| offset(s).wrapping_mul(extent(s)).wrapping_add(at(s)));
        }
        offset
    }

    /// The address of the current lane's element, which is in bounds, or else `NOWHERE`.
    pub(super) fn address(&self, access: &Access) -> Eval<'f> {
        let mut offset = self.offset(access);
        if let Some(lanes) = &access.lanes {
            let (stride, is_gather) = (self.expr(&lanes.stride), lanes.stride.lanes() > 1);
            offset = Box::new(move |s| {
                let steps = if is_gather { 1 } else { s.lane as u64 };
                offset(s).wrapping_add(stride(s).wrapping_mul(steps))
            });
        }
        let (this, array, checked) = (*self, access.array, access.checked);
        let bytes = self.function.array(array).element.bytes() as u64;
        let is_pointed = self.function.is_pointed(array);
        let address: Eval = Box::new(move |s| {
            let offset = offset(s);
            let (memory, offset) = if is_pointed {
                (this.reached(s, array, offset), 0)
            } else {
                (s.arrays[array.0 as usize], offset)
            };
            if offset < memory.length {
                return memory.address as u64 + offset * bytes;
            }
            s.fail(this.out_of_bounds(array, checked, offset));
            NOWHERE
        });
        match access.lanes.as_ref().and_then(|lanes| lanes.mask.as_ref()) {
            Some(mask) => {
                let mask = self.expr(mask);
                Box::new(move |s| if mask(s) != 0 { address(s) } else { NOWHERE })
            }
            None => address,
        }
    }

    fn load(&self, access: &Access, ty: Type) -> Eval<'f> {
        let address = self.watch_element(access.array, Touch::Read, self.address(access));
        macro_rules! load {
            ($at:ident => $read:expr) => {
                Box::new(move |s| match address(s) {
                    NOWHERE => 0,
                    // SAFETY: `address` gives only elements of live arrays, which have type `ty`.
                    $at => unsafe { $read },
                })
            };
        }
        match ty {
            Type::F64 | Type::I64 | Type::U64 => load!(at => (at as *const u64).read_unaligned()),
            Type::F32 | Type::U32 => load!(at => (at as *const u32).read_unaligned() as u64),
            Type::I32 => load!(at => (at as *const i32).read_unaligned() as u64),
            _ => load!(at => Value::read(ty, at as usize).bits()),
        }
    }

    fn binary(&self, op: BinaryOp, e: &Expr, a: Eval<'f>, b: Eval<'f>) -> Eval<'f> {
        let (ty, span) = (e.ty(), self.span);
        macro_rules! arithmetic {
            ($wrapping:ident, $op:tt) => {
                match ty {
                    Type::I64 | Type::U64 => return Box::new(move |s| a(s).$wrapping(b(s))),
                    Type::I32 => return Box::new(move |s| a(s).$wrapping(b(s)) as i32 as u64),
                    Type::F64 => return Box::new(move |s| (f64::from_bits(a(s)) $op f64::from_bits(b(s))).to_bits()),
                    _ => {}
                }
            };
        }
        let lazy = ty == Type::Bool && e.lanes() == 1;
        match op {
            BinaryOp::Add(_) => arithmetic!(wrapping_add, +),
            BinaryOp::Sub(_) => arithmetic!(wrapping_sub, -),
            BinaryOp::Mul(_) => arithmetic!(wrapping_mul, *),
            BinaryOp::And if lazy => return Box::new(move |s| if a(s) != 0 { b(s) } else { 0 }),
            BinaryOp::Or if lazy => return Box::new(move |s| if a(s) != 0 { 1 } else { b(s) }),
            _ => {}
        }
        Box::new(move |s| {
            match eval::binary(op, Value::from_bits(ty, a(s)), Value::from_bits(ty, b(s))) {
                Some(value) => value.bits(),
                None => {
                    s.fail(CallError::DivisionByZero { span });
                    0
                }
            }
        })
    }

    fn math(&self, function: MathFn, ty: Type, arguments: &[Expr]) -> Eval<'f> {
        let arguments: Vec<Eval> = arguments.iter().map(|argument| self.expr(argument)).collect();
        Box::new(move |s| {
            let mut values = [Value::from_bits(ty, 0); 3];
            for (value, argument) in values.iter_mut().zip(&arguments) {
                *value = Value::from_bits(ty, argument(s));
            }
            function.apply(&values).bits()
        })
    }

    /// The bits of `a` in the wider or narrower lanes of `e`.
    fn regroup(&self, a: &Expr, e: &Expr) -> Eval<'f> {
        let (from, to, value) = (a.ty(), e.ty(), self.expr(a));
        if let group @ 2.. = a.lanes() / e.lanes() {
            let low = u64::MAX >> (64 - from.bits());
            let word = over_lanes(group, group, value, move |word, k, part| {
                word | (part & low) << (k * from.bits())
            });
            return Box::new(move |s| Value::from_bits(to, word(s)).bits());
        }
        let group = usize::from(e.lanes() / a.lanes());
        Box::new(move |s| {
            let lane = s.lane;
            s.lane = lane / group;
            let word = value(s);
            s.lane = lane;
            Value::from_bits(to, word >> (lane % group * to.bytes() * 8)).bits()
        })
    }

    /// Lane `l` is lane `picks[l]` of the operands laid end to end.
    fn pick(&self, operands: &[&Expr], picks: &[u8]) -> Eval<'f> {
        let width = usize::from(operands[0].lanes());
        let loads =
            operands.iter().any(|e| e.any(&mut |node| matches!(node.kind(), ExprKind::Load(_))));
        let operands: Vec<Eval> = operands.iter().map(|operand| self.expr(operand)).collect();
        let picks = picks.to_vec();
        Box::new(move |s| {
            let lane = s.lane;
            let compute = |s: &mut State, pick: usize| {
                s.lane = pick % width;
                operands[pick / width](s)
            };
            if loads && lane == 0 {
                // The machine also loads the lanes that are not picked.
                (0..width * operands.len()).for_each(|pick| _ = compute(s, pick));
            }
            let result = compute(s, picks[lane % picks.len()].into());
            s.lane = lane;
            result
        })
    }
}

/// Folds `count` lanes of `value`, from `pitch` times the current lane on, each with its number.
fn over_lanes<'f>(
    count: u8,
    pitch: u8,
    value: Eval<'f>,
    fold: impl Fn(u64, u32, u64) -> u64 + 'f,
) -> Eval<'f> {
    Box::new(move |s| {
        let lane = s.lane;
        let result = (0..count).fold(0, |result, k| {
            s.lane = lane * usize::from(pitch) + usize::from(k);
            fold(result, k.into(), value(s))
        });
        s.lane = lane;
        result
    })
}

fn compare<'f>(op: CompareOp, ty: Type, a: Eval<'f>, b: Eval<'f>) -> Eval<'f> {
    macro_rules! signed {
        ($op:tt) => { Box::new(move |s| ((a(s) as i64) $op (b(s) as i64)) as u64) };
    }
    match op {
        CompareOp::Lt if ty.is_signed() => signed!(<),
        CompareOp::Le if ty.is_signed() => signed!(<=),
        CompareOp::Ge if ty.is_signed() => signed!(>=),
        _ => Box::new(move |s| {
            eval::compare(op, Value::from_bits(ty, a(s)), Value::from_bits(ty, b(s))).into()
        }),
    }
}

fn select(lanes: u8, [condition, a, b]: [Eval<'_>; 3]) -> Eval<'_> {
    if lanes == 1 {
        return Box::new(move |s| if condition(s) != 0 { a(s) } else { b(s) });
    }
    Box::new(move |s| match (condition(s), a(s), b(s)) {
        (0, _, otherwise) => otherwise,
        (_, then, _) => then,
    })
}

/// `e` has one operand, of type `from`.
fn convert<'f>(e: &Expr, from: Type, a: Eval<'f>) -> Eval<'f> {
    let to = e.ty();
    match *e.kind() {
        ExprKind::Unary(op, _) => {
            Box::new(move |s| eval::unary(op, Value::from_bits(from, a(s))).bits())
        }
        ExprKind::Bitcast(_) => Box::new(move |s| Value::from_bits(to, a(s)).bits()),
        _ if matches!(to, Type::I64 | Type::U64) && !from.is_float() => a,
        _ => Box::new(move |s| Value::from_bits(from, a(s)).cast(to).bits()),
    }
}
