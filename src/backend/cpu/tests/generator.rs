//! Seeded random programs, of every operation on every type.

use fastrand::Rng;

use crate::ir::{
    Access, ArrayDecl, ArrayId, BinaryOp, CompareOp, Event, Expr, ExprKind, For, Formal, Function,
    Label, Lanes, MathFn, Overflow, Plan, Span, Stmt, StmtKind, Storage, Type, UnaryOp, Value,
    VarId,
};

pub(super) const TYPES: [Type; 11] = {
    use Type::*;
    [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64]
};
/// Each array has this many rows of `COLUMNS`. Accesses stay near the middle one.
pub(super) const ROWS: i64 = 64;
pub(super) const COLUMNS: i64 = 29;
/// The value of the argument that serves as a run-time stride.
pub(super) const STRIDE: i64 = -5;

pub(super) fn edge_value(rng: &mut Rng, ty: Type) -> Value {
    let power = 1u64 << rng.u32(..ty.bits());
    let near_power = (power as i64).wrapping_add(rng.i64(-1..=1));
    let sign = if rng.bool() { 1 } else { -1 };
    let special = [0.0, 0.5, 1.5, 2.5, 0.49999999999999994, f64::INFINITY, f64::NAN, 1e30];
    match (ty.is_float(), rng.u8(..4)) {
        (_, 0) => Value::from_int(ty, rng.i64(-3..4)),
        (_, 1) => Value::from_int(ty, near_power.wrapping_mul(sign)),
        (true, 2) => Value::from_float(ty, special[rng.usize(..8)].copysign(sign as f64)),
        (true, _) => Value::from_float(ty, (rng.f64() - 0.5) * power as f64 * 4.0),
        (false, _) if ty == Type::Bool => Value::from(rng.bool()),
        (false, _) => Value::from_bits(ty, rng.u64(..)),
    }
}

/// The function takes the number of columns, a stride, an input of each type and an output of each.
pub(super) struct Generator {
    rng: Rng,
    pub function: Function,
    bits: u16,
    /// The lanes of the current region's vectors, or 1 outside a region.
    lanes: u8,
    /// Whether code may trap, call and jump.
    irregular: bool,
    /// The depth of expressions. At 1 a failure points straight at its operation.
    depth: u32,
    vars: Vec<VarId>,
    counters: Vec<VarId>,
    labels: u32,
    line: u32,
}

impl Generator {
    pub fn new(seed: u64, bits: u16, irregular: bool, depth: u32) -> Generator {
        let mut function = Function::empty("random");
        for name in ["columns", "stride"] {
            let var = function.add_var(name, Type::I64, 1);
            function.arguments.push(Formal::Scalar(var));
        }
        for (role, element) in ["in", "out"].iter().flat_map(|role| TYPES.map(|ty| (role, ty))) {
            let array = function.add_array(ArrayDecl {
                name: format!("{role}_{element}"),
                element,
                rows: Some(Expr::int(ROWS)),
                inner: vec![Expr::counter(VarId(0))],
                storage: Storage::Argument,
                span: Span::default(),
            });
            function.arguments.push(Formal::Array(array));
        }
        Generator {
            rng: Rng::with_seed(seed),
            function,
            bits,
            lanes: 1,
            irregular,
            depth,
            vars: Vec::new(),
            counters: Vec::new(),
            labels: 0,
            line: 0,
        }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn ty(&mut self, lanes: u8) -> Type {
        let fits = |ty: &Type| ty.bits() * u32::from(lanes) <= self.bits.into();
        let types: Vec<Type> = TYPES.into_iter().filter(fits).collect();
        self.pick(&types)
    }

    /// A small affine function of the counters.
    fn affine(&mut self) -> Expr {
        let mut sum = Expr::int(self.rng.i64(-2..3));
        for counter in self.counters.clone() {
            let factor = self.pick(&[0, 0, 1, 1, -1]);
            if factor != 0 {
                sum = sum.plus(&Expr::counter(counter).times(&Expr::int(factor)));
            }
        }
        sum
    }

    fn access(&mut self, ty: Type, lanes: u8, output: bool, depth: u32) -> Access {
        let position = TYPES.iter().position(|&t| t == ty).unwrap();
        let array = ArrayId((position + usize::from(output) * TYPES.len()) as u32);
        let row = self.affine().plus(&Expr::int(ROWS / 2));
        let column = self.affine().times(&Expr::int(self.pick(&[1, 1, 3])));
        let mut access = Access::proved(array, vec![row, column]);
        if self.irregular && self.lanes == 1 {
            access.checked = self.rng.bool();
            if access.checked && self.rng.u8(..60) == 0 {
                access.index[1] = self.expr(Type::I64, 1, 0);
            }
        }
        if lanes > 1 {
            let stride = match self.pick(&[1, 1, 1, 1, -1, -1, 0, 2, 3, 4, -2, -3, 5, STRIDE]) {
                STRIDE => Expr::counter(VarId(1)),
                0 if output => Expr::int(1),
                stride => Expr::int(stride),
            };
            let mask =
                (depth > 0 && self.rng.u8(..3) == 0).then(|| self.expr(Type::Bool, lanes, depth));
            access.lanes = Some(Box::new(Lanes { stride, mask }));
        }
        access
    }

    fn load(&mut self, ty: Type, lanes: u8, output: bool, depth: u32) -> Expr {
        Expr::new(ty, lanes, ExprKind::Load(self.access(ty, lanes, output, depth)))
    }

    fn splat(scalar: Expr, lanes: u8) -> Expr {
        match lanes {
            1 => scalar,
            _ => Expr::new(scalar.ty(), lanes, ExprKind::Splat(scalar)),
        }
    }

    fn leaf(&mut self, ty: Type, lanes: u8) -> Expr {
        let mut vars = self.vars.clone();
        vars.retain(|&var| {
            (self.function.var(var).ty, self.function.var(var).lanes) == (ty, lanes)
        });
        match self.rng.u8(..12) {
            0 => Self::splat(Expr::constant(edge_value(&mut self.rng, ty)), lanes),
            1 if lanes > 1 => Self::splat(self.leaf(ty, 1), lanes),
            2 if lanes > 1 && ty.is_integer() => Expr::new(ty, lanes, ExprKind::LaneIndex),
            3 => Self::splat(self.affine().cast(ty), lanes),
            4..=8 if !vars.is_empty() => {
                let var = self.pick(&vars);
                self.function.read(var)
            }
            choice => self.load(ty, lanes, choice == 9, 0),
        }
    }

    fn edge(&mut self, ty: Type, lanes: u8) -> Expr {
        Self::splat(Expr::constant(edge_value(&mut self.rng, ty)), lanes)
    }

    fn expr(&mut self, ty: Type, lanes: u8, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf(ty, lanes);
        };
        let other = self.ty(lanes);
        match self.rng.u8(..16) {
            0 => self.load(ty, lanes, false, depth.max(u32::from(ty != Type::Bool))),
            1 if other.is_float() => {
                // A clamp can spare a conversion its tests.
                let mut clamped = self.expr(other, lanes, depth);
                for _ in 0..self.rng.u8(1..4) {
                    let op = self.pick(&[BinaryOp::Min, BinaryOp::Max]);
                    clamped = Expr::binary(op, clamped, self.edge(other, lanes));
                }
                clamped.cast(ty)
            }
            1 | 2 => self.expr(other, lanes, depth).cast(ty),
            3 => {
                let chooser = self.pick(&[1, lanes, lanes]);
                let condition =
                    self.expr(Type::Bool, chooser, depth.max(u32::from(ty != Type::Bool)));
                let mut sides = [(); 2].map(|()| self.expr(ty, lanes, depth));
                if ty != Type::Bool && self.rng.u8(..3) == 0 {
                    // One side uses an earlier choice on the same condition.
                    let earlier =
                        Expr::choose(condition.clone(), sides[0].clone(), self.leaf(ty, lanes));
                    let op = self.pick(&[
                        BinaryOp::Sub(Overflow::Wraps),
                        BinaryOp::Mul(Overflow::Wraps),
                        BinaryOp::Max,
                    ]);
                    sides[self.rng.usize(..2)] = Expr::binary(op, earlier, self.leaf(ty, lanes));
                }
                let [a, b] = sides;
                Expr::choose(condition, a, b)
            }
            4 | 5 if lanes > 1 => self.shuffle(ty, lanes, depth),
            4 if self.lanes > 1 && ty.bits() * u32::from(self.lanes) <= self.bits.into() => {
                let vector = self.expr(ty, self.lanes, depth);
                Expr::new(ty, 1, ExprKind::Extract(vector, self.rng.u8(..self.lanes)))
            }
            6 if other.bytes() == ty.bytes() && ![ty, other].contains(&Type::Bool) => {
                Expr::new(ty, lanes, ExprKind::Bitcast(self.load(other, lanes, false, 0)))
            }
            7 => {
                let op = match ty {
                    Type::Bool => UnaryOp::Not,
                    Type::F32 | Type::F64 => self.pick(&[UnaryOp::Neg, UnaryOp::Abs]),
                    Type::U32 | Type::U64 if self.rng.u8(..3) == 0 => UnaryOp::LeadingZeros,
                    _ if !ty.is_signed() && self.rng.bool() => UnaryOp::CountOnes,
                    _ => self.pick(&[UnaryOp::Neg, UnaryOp::Abs, UnaryOp::Not]),
                };
                Expr::unary(op, self.expr(ty, lanes, depth))
            }
            8..=12 if ty == Type::Bool => {
                use CompareOp::*;
                let (ops, a) = ([Eq, Ne, Lt, Le, Gt, Ge], self.expr(other, lanes, depth));
                if self.rng.u8(..3) > 0 {
                    return Expr::compare(self.pick(&ops), a, self.expr(other, lanes, depth));
                }
                // Often an interval.
                let [b, c] = [(); 2]
                    .map(|()| Expr::compare(self.pick(&ops), a.clone(), self.edge(other, lanes)));
                Expr::binary(self.pick(&[BinaryOp::And, BinaryOp::Or]), b, c)
            }
            8..=11 if ty.is_float() => self.math(ty, lanes, depth),
            _ => self.binary(ty, lanes, depth),
        }
    }

    fn binary(&mut self, ty: Type, lanes: u8, depth: u32) -> Expr {
        use BinaryOp::*;
        let (add, sub, mul) = (Add(Overflow::Wraps), Sub(Overflow::Wraps), Mul(Overflow::Wraps));
        let op = match ty {
            Type::Bool => self.pick(&[And, Or, Xor]),
            Type::F32 | Type::F64 => self.pick(&[add, sub, mul, Div, Min, Max]),
            _ => self.pick(&[
                add, sub, mul, Div, Rem, FloorDiv, FloorMod, Min, Max, And, Or, Xor, Shl, Shr,
            ]),
        };
        let a = self.expr(ty, lanes, depth);
        if ty.is_integer() && matches!(op, Add(_) | Or | Xor) && self.rng.u8(..4) == 0 {
            // A rotation, or nearly one.
            let left = self.rng.i64(1..ty.bits().into());
            let right = i64::from(ty.bits()) - left - i64::from(self.rng.u8(..4) == 0);
            let [high, low] = [(Shl, left), (Shr, right)].map(|(shift, count)| {
                Expr::binary(
                    shift,
                    a.clone(),
                    Self::splat(Expr::constant(Value::from_int(ty, count)), lanes),
                )
            });
            return Expr::binary(op, high, low);
        }
        let may_trap = self.irregular && self.lanes == 1 && matches!(op, Div | Rem);
        let b = if !ty.is_integer() || !matches!(op, Div | Rem | FloorDiv | FloorMod) {
            self.expr(ty, lanes, depth)
        } else if may_trap && self.rng.bool() {
            let odd = Expr::constant(Value::from_int(ty, i64::from(self.rng.u8(..8) > 0)));
            Expr::binary(Or, self.expr(ty, 1, depth), odd)
        } else {
            let least = if matches!(op, Div | Rem) { i128::MIN } else { 1 };
            let divisor = std::iter::repeat_with(|| edge_value(&mut self.rng, ty)).find(|value| {
                value.as_integer().is_some_and(|d| d != 0 && (least..1 << 63).contains(&d))
            });
            Self::splat(Expr::constant(divisor.unwrap()), lanes)
        };
        Expr::binary(op, a, b)
    }

    fn math(&mut self, ty: Type, lanes: u8, depth: u32) -> Expr {
        use MathFn::*;
        let function = if self.irregular && self.lanes == 1 && self.rng.bool() {
            self.pick(&[
                Exp, Exp2, Expm1, Log, Log2, Log10, Log1p, Cbrt, Sin, Cos, Tan, Asin, Acos, Atan,
                Sinh, Cosh, Tanh, Erf, Erfc, Pow, Atan2, Hypot, Fmod,
            ])
        } else {
            self.pick(&[Sqrt, Floor, Ceil, Trunc, Round, Rint, Fmin, Fmax, Copysign, Fma, Fma, Fma])
        };
        let argument = |position| match (function, position) {
            // The sign of a computed NaN is not fixed, and a signalling one may have been quieted.
            (Copysign, 1) | (Pow | Hypot, _) => self.load(ty, lanes, false, 0),
            (Fma, _) if self.rng.u8(..4) == 0 => {
                Expr::unary(UnaryOp::Neg, self.expr(ty, lanes, depth))
            }
            _ => self.expr(ty, lanes, depth),
        };
        let arguments = (0..function.arity()).map(argument).collect();
        Expr::new(ty, lanes, ExprKind::Math(function, arguments))
    }

    /// Random picks, or one of the regular patterns that have instructions of their own.
    fn shuffle(&mut self, ty: Type, lanes: u8, depth: u32) -> Expr {
        let n = usize::from(lanes);
        let group = 1 << self.rng.u32(..lanes.ilog2());
        let block = (16 / ty.bytes()).min(n);
        let (shift, high, kind) = (self.rng.usize(..2 * n), self.rng.usize(..2), self.rng.u8(..9));
        let random: Vec<usize> = (0..n).map(|_| self.rng.usize(..2 * n)).collect();
        let pick = |l: usize| match kind {
            0 => random[l],
            1 => random[l] % n,
            2 => l + shift,
            3 => l ^ group,
            4 => random[l / group] / group * group + l % group,
            5 => l + n * (random[l] % 2),
            6 => l / block * block + high * block / 2 + l % block / 2 + n * (l % 2),
            7 => random[l / block] % n / block * block + l % block + n * (2 * l / n),
            _ => l / block * block + random[l % block] % block + n * (l % block * 2 / block),
        };
        let picks = (0..n).map(|l| (pick(l) % (2 * n)) as u8).collect();
        let (a, b) = (self.expr(ty, lanes, depth), self.expr(ty, lanes, depth));
        Expr::new(ty, lanes, ExprKind::Shuffle(a, b, picks))
    }

    pub fn at_next_line(&mut self, kind: StmtKind) -> Stmt {
        self.line += 1;
        Stmt::new(kind, Span { line: self.line, ..Span::default() })
    }

    fn store(&mut self, value: Expr) -> StmtKind {
        StmtKind::Store(self.access(value.ty(), value.lanes(), true, 1), value)
    }

    /// A list with variables of its own, enough at times to exhaust the registers.
    pub fn scope(&mut self, nesting: u32, count: usize) -> Vec<Stmt> {
        self.scope_around(|this| (0..count).map(|_| this.statement(nesting)).collect())
    }

    pub fn scope_around(&mut self, inside: impl FnOnce(&mut Self) -> Vec<Stmt>) -> Vec<Stmt> {
        let outer = self.vars.len();
        let mut kinds = Vec::new();
        let favourite = self.ty(self.lanes);
        for _ in 0..if self.depth > 1 { self.pick(&[2, 6, 40]) } else { 0 } {
            let ty = if self.rng.bool() { favourite } else { self.ty(self.lanes) };
            let var = self.function.add_var("v", ty, self.lanes);
            kinds.push(StmtKind::Assign(var, self.leaf(ty, self.lanes)));
            self.vars.push(var);
        }
        let mut list: Vec<Stmt> = kinds.into_iter().map(|kind| self.at_next_line(kind)).collect();
        list.extend(inside(self));
        for var in self.vars.split_off(outer) {
            let access = self.access(self.function.var(var).ty, self.lanes, true, 0);
            let store = StmtKind::Store(access, self.function.read(var));
            list.push(self.at_next_line(store));
        }
        list
    }

    fn list(&mut self, nesting: u32) -> Vec<Stmt> {
        let count = self.pick(&[1, 2, 3, 4, if nesting == 0 { 30 } else { 2 }]);
        (0..count).map(|_| self.statement(nesting)).collect()
    }

    fn counted(&mut self, body: impl FnOnce(&mut Self) -> Vec<Stmt>) -> StmtKind {
        let counter = self.function.add_var("i", Type::I64, 1);
        let start = self.affine().greatest(&Expr::int(0));
        let end = self.affine().plus(&Expr::int(4)).least(&Expr::int(5));
        self.counters.push(counter);
        let body = body(self);
        self.counters.pop();
        StmtKind::For(For {
            counter,
            start,
            end,
            step: self.pick(&[1, 1, 2]),
            plan: Plan::InOrder,
            facts: Default::default(),
            body,
        })
    }

    fn block(&mut self, body: impl FnOnce(&mut Self) -> Vec<Stmt>) -> StmtKind {
        self.labels += 1;
        let body = body(self);
        self.labels -= 1;
        StmtKind::Block(Label(self.labels), body)
    }

    /// A jump in either arm of a branch, alone or after other statements.
    fn exit(&mut self) -> StmtKind {
        let mut arms = [0, 1].map(|_| match self.rng.u8(..4) {
            0 => vec![self.statement(0)],
            _ => Vec::new(),
        });
        let exit = match self.rng.u8(..30) {
            0 => StmtKind::Return(None),
            _ => StmtKind::Exit(Label(self.rng.u32(..self.labels))),
        };
        arms[self.rng.usize(..2)].push(self.at_next_line(exit));
        let [then, otherwise] = arms;
        StmtKind::If(self.expr(Type::Bool, 1, 1), then, otherwise)
    }

    /// A loop with `break` and `continue`, around more of them.
    pub fn loop_with_jumps(&mut self, nesting: u32) -> Stmt {
        let pass = |this: &mut Self| {
            let mut body = this.scope(0, 3);
            for _ in 0..3 {
                let (exit, at) = (this.exit(), this.rng.usize(..=body.len()));
                body.insert(at, this.at_next_line(exit));
            }
            let at = this.rng.usize(..=body.len());
            body.splice(at..at, (nesting > 0).then(|| this.loop_with_jumps(nesting - 1)));
            body
        };
        let whole = self.block(|this| {
            let counted = this.counted(|this| {
                let block = this.block(pass);
                vec![this.at_next_line(block), this.statement(0)]
            });
            vec![this.at_next_line(counted)]
        });
        self.at_next_line(whole)
    }

    /// A load that only Cranelift compiles, so that nests become units of their own.
    pub fn volatile_copy(&mut self) -> Stmt {
        let from = Access { volatile: true, ..self.access(Type::I32, 1, false, 0) };
        let store = self.store(self.function.load(from));
        self.at_next_line(store)
    }

    fn irregular_statement(&mut self, nesting: u32) -> StmtKind {
        let ty = self.ty(1);
        let checked = |access| Access { checked: true, ..access };
        match self.rng.u8(..7) {
            0 | 1 if nesting > 0 => {
                let trips = self.function.add_var("trips", Type::I64, 1);
                let step = StmtKind::Assign(trips, Expr::counter(trips).plus(&Expr::int(1)));
                let mut body = vec![self.at_next_line(step)];
                body.extend(self.list(nesting - 1));
                StmtKind::While(
                    Expr::counter(trips).at_most(&self.affine().plus(&Expr::int(3))),
                    body,
                )
            }
            2 if nesting > 0 => self.block(|this| this.list(nesting - 1)),
            3 => StmtKind::Fill {
                to: checked(self.access(ty, 1, true, 0)),
                value: self.leaf(ty, 1),
                count: self.affine().greatest(&Expr::int(0)),
            },
            4 => StmtKind::Copy {
                to: checked(self.access(ty, 1, true, 0)),
                from: checked(self.access(ty, 1, true, 0)),
                count: self.affine().plus(&Expr::int(4)),
            },
            _ if self.labels > 0 => self.exit(),
            _ => StmtKind::Event(Event::Fallback(self.rng.u32(..4))),
        }
    }

    fn statement(&mut self, nesting: u32) -> Stmt {
        let lanes = self.pick(&[1, self.lanes, self.lanes, self.lanes]);
        let kind = match self.rng.u8(..12) {
            0..=3 if nesting > 0 => self.counted(|this| this.list(nesting - 1)),
            4 | 5 if nesting > 0 => {
                let condition = self.expr(Type::Bool, 1, 2);
                let otherwise = if self.rng.bool() { self.list(nesting - 1) } else { Vec::new() };
                StmtKind::If(condition, self.list(nesting - 1), otherwise)
            }
            6 if nesting > 0 && self.lanes == 1 && self.bits > 64 => self.region(nesting - 1, 3),
            7 | 8 if self.irregular && self.lanes == 1 => self.irregular_statement(nesting),
            9 => {
                let ty = self.ty(lanes);
                let value = self.expr(ty, lanes, self.depth);
                self.store(value)
            }
            _ if self.vars.is_empty() => {
                let ty = self.ty(lanes);
                let value = self.expr(ty, lanes, self.depth);
                self.store(value)
            }
            _ => {
                let var = self.vars[self.rng.usize(..self.vars.len())];
                let (ty, lanes) = (self.function.var(var).ty, self.function.var(var).lanes);
                let depth = self.rng.u32(..=self.depth);
                StmtKind::Assign(var, self.expr(ty, lanes, depth))
            }
        };
        self.at_next_line(kind)
    }

    pub fn region(&mut self, nesting: u32, count: usize) -> StmtKind {
        let fewer = self.pick(&[0, 1, 2, 2, 3, 3, 3, 4, 5]);
        self.lanes = ((self.bits / 8) >> fewer).max(2) as u8;
        let body = self.scope(nesting, count);
        self.lanes = 1;
        StmtKind::Simd { bits: self.bits, body }
    }
}
