//! The verifier. A function that passes has these properties:
//!
//! - Statements nest at most `MAX_NESTING` deep and expressions at most `MAX_DEPTH`, so passes may
//!   recurse. An input has at most `MAX_NODES` of both.
//! - Every variable, array and callee that is named exists, and is used at its declared type.
//! - Each operation has operands of the types and lanes that it is defined for.
//! - Each argument is listed once; scalar arguments and loops' counters are never assigned.
//! - Extents are `I64`, read no memory and cannot trap. An argument's use only scalar arguments, a
//!   table's are constants that fit its contents, and nothing assigns the variables in a local
//!   array's while it lives.
//! - A local array is used only inside its `Local`, which is not inside another for the same array.
//! - The same holds for a view and its `View`. Nothing asks where `Pointed` memory starts or ends.
//! - Tables are never written.
//! - An access has one subscript for each extent, or just one. It has lanes exactly when its value
//!   is a vector.
//! - An `Exit` lies inside its `Block`, and labels differ from those around them.
//! - No `Exit` or `Return` leaves a threaded loop or a `Simd`.
//! - A `Return` has a value of the function's type, or none if it has none.
//! - Vectors occur only inside `Simd`, which holds only what its documentation lists.

use super::call::place;
use super::{
    Access, ArrayDecl, ArrayId, BinaryOp, CallArgument, CalleeId, Expr, ExprKind, For, Formal,
    Function, Label, Plan, Span, Stmt, StmtKind, Storage, Type, UnaryOp, VarId,
};

const MAX_NESTING: usize = 256;
const MAX_DEPTH: usize = 512;
const MAX_NODES: usize = 1 << 22;

/// Why a function is not valid IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", place(span))]
pub struct VerifyError {
    message: String,
    span: Span,
}

impl VerifyError {
    pub(super) fn new(message: String, span: Span) -> VerifyError {
        VerifyError { message, span }
    }

    /// The rule that is broken, in words.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The statement or declaration that breaks it.
    pub fn span(&self) -> Span {
        self.span
    }
}

/// Tests that a function is well formed. What the builder and the front ends make always is.
pub fn verify(function: &Function) -> Result<(), VerifyError> {
    verify_within(function, MAX_NODES)
}

/// The same after optimisation, which may grow a function past the limit on input.
pub(crate) fn verify_rewritten(function: &Function) -> Result<(), VerifyError> {
    verify_within(function, usize::MAX)
}

fn verify_within(function: &Function, room: usize) -> Result<(), VerifyError> {
    let mut verifier = Verifier {
        function,
        span: Span::default(),
        room,
        nesting: 0,
        frozen: vec![0; function.vars.len()],
        live: vec![false; function.arrays.len()],
        labels: Vec::new(),
        outlined: false,
        simd: None,
    };
    let checked = verifier.declarations().and_then(|()| verifier.body(&function.body));
    checked.map_err(|message| VerifyError { message, span: verifier.span })
}

impl Expr {
    /// Whether this node itself may divide by zero or lie out of bounds.
    pub(crate) fn traps_here(&self) -> bool {
        match self.kind() {
            ExprKind::Load(access) => access.checked,
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) => {
                !self.ty().is_float()
                    && !matches!(divisor.kind(), ExprKind::Const(value) if value.bits() != 0)
            }
            _ => false,
        }
    }

    pub(crate) fn may_trap(&self) -> bool {
        self.any(&mut Expr::traps_here)
    }

    /// Whether it reads no memory and cannot trap, so that it may be evaluated anywhere.
    pub(crate) fn is_plain(&self) -> bool {
        !self.any(&mut |node| node.traps_here() || matches!(node.kind(), ExprKind::Load(_)))
    }

    /// The variables that it reads, once for each time.
    pub(crate) fn read_vars(&self) -> Vec<VarId> {
        let mut vars = Vec::new();
        self.visit(&mut |node| {
            if let ExprKind::Var(var) = node.kind() {
                vars.push(*var);
            }
        });
        vars
    }
}

type Checked<T = ()> = Result<T, String>;

fn require(holds: bool, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}

struct Verifier<'f> {
    function: &'f Function,
    span: Span,
    /// How many more statements and nodes it may have.
    room: usize,
    nesting: usize,
    /// For each variable, how many reasons there are not to assign it here.
    frozen: Vec<u32>,
    live: Vec<bool>,
    /// The blocks that an `Exit` here may leave.
    labels: Vec<Label>,
    /// Inside a threaded loop or a `Simd`.
    outlined: bool,
    simd: Option<u16>,
}

impl<'f> Verifier<'f> {
    fn declarations(&mut self) -> Checked {
        for formal in &self.function.arguments {
            match *formal {
                Formal::Scalar(var) => {
                    require(self.assignable(var)?.1 == 1, "an argument is a vector")?;
                    self.frozen[var.index()] += 1;
                }
                Formal::Array(array) => {
                    let is_argument = matches!(self.declared(array)?.storage, Storage::Argument);
                    let listed = std::mem::replace(&mut self.live[array.index()], true);
                    require(is_argument && !listed, "an array is wrongly listed as an argument")?;
                }
            }
        }
        for (index, array) in self.function.arrays.iter().enumerate() {
            self.span = array.span;
            match &array.storage {
                Storage::Argument if !self.live[index] => {}
                Storage::Argument => {
                    let given = self.extents(array)?.iter().all(|var| self.frozen[var.index()] > 0);
                    require(given, "an argument's extents may use only scalar arguments")?;
                }
                Storage::Constant(values) => {
                    let mut extents = array.rows.iter().chain(&array.inner);
                    let length =
                        extents.try_fold(1i64, |product, e| product.checked_mul(e.as_int()?));
                    require(
                        length == Some(values.len() as i64),
                        "a table does not fit its extents",
                    )?;
                    require(
                        values.iter().all(|value| value.ty() == array.element),
                        "a table mixes types",
                    )?;
                    self.live[index] = true;
                }
                Storage::Pointed => self.live[index] = true,
                Storage::Local => {}
            }
        }
        Ok(())
    }

    fn declared(&self, array: ArrayId) -> Checked<&'f ArrayDecl> {
        self.function
            .arrays
            .get(array.index())
            .ok_or_else(|| format!("there is no array {}", array.0))
    }

    fn alive(&self, array: ArrayId) -> Checked<&'f ArrayDecl> {
        let declared = self.declared(array)?;
        if !self.live[array.index()] {
            return Err(format!("`{}` is used outside its life", declared.name));
        }
        Ok(declared)
    }

    fn var(&self, var: VarId) -> Checked<(Type, u8)> {
        let declared = self.function.vars.get(var.index());
        declared.map(|v| (v.ty, v.lanes)).ok_or_else(|| format!("there is no variable {}", var.0))
    }

    fn assignable(&self, var: VarId) -> Checked<(Type, u8)> {
        let shape = self.var(var)?;
        if self.frozen[var.index()] > 0 {
            let name = &self.function.var(var).name;
            return Err(format!(
                "`{name}` is assigned, but is an argument, a loop's counter or in an extent"
            ));
        }
        Ok(shape)
    }

    /// Gives the variables that the extents use.
    fn extents(&mut self, array: &ArrayDecl) -> Checked<Vec<VarId>> {
        let mut vars = Vec::new();
        for extent in array.rows.iter().chain(&array.inner) {
            self.root(extent)?;
            let fits = shape(extent) == INDEX && extent.is_plain();
            require(fits, "an extent must be an i64 that reads no memory and cannot trap")?;
            vars.extend(extent.read_vars());
        }
        Ok(vars)
    }

    fn body(&mut self, body: &[Stmt]) -> Checked {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(format!("statements nest more than {MAX_NESTING} deep"));
        }
        for stmt in body {
            self.span = stmt.span;
            self.own_parts(stmt)?;
            match &stmt.kind {
                StmtKind::For(counted) => self.counted(counted)?,
                StmtKind::Local { array, body, .. } => {
                    let declared = self.declared(*array)?;
                    self.life(
                        *array,
                        matches!(declared.storage, Storage::Local) && declared.rows.is_some(),
                        body,
                    )?
                }
                StmtKind::View { array, body, .. } => {
                    let declared = self.declared(*array)?;
                    self.life(
                        *array,
                        matches!(declared.storage, Storage::Argument) && declared.rows.is_none(),
                        body,
                    )?
                }
                StmtKind::Block(label, body) => {
                    self.labels.push(*label);
                    self.body(body)?;
                    self.labels.pop();
                }
                StmtKind::Simd { bits, body } => {
                    self.simd = Some(*bits);
                    self.outline(body)?;
                    self.simd = None;
                }
                _ => {
                    for inner in stmt.bodies() {
                        self.body(inner)?;
                    }
                }
            }
        }
        self.nesting -= 1;
        Ok(())
    }

    fn outline(&mut self, body: &[Stmt]) -> Checked {
        let outer = (std::mem::take(&mut self.labels), self.outlined);
        self.outlined = true;
        self.body(body)?;
        (self.labels, self.outlined) = outer;
        Ok(())
    }

    fn counted(&mut self, counted: &For) -> Checked {
        self.frozen[counted.counter.index()] += 1;
        match counted.plan {
            Plan::Threads(_) => self.outline(&counted.body)?,
            _ => self.body(&counted.body)?,
        }
        self.frozen[counted.counter.index()] -= 1;
        Ok(())
    }

    fn life(&mut self, array: ArrayId, fits: bool, body: &[Stmt]) -> Checked {
        let declared = self.declared(array)?;
        require(
            fits && !self.live[array.index()],
            "only a local array with extents or a view can begin its life, and only once",
        )?;
        let vars = self.extents(declared)?;
        vars.iter().for_each(|var| self.frozen[var.index()] += 1);
        self.live[array.index()] = true;
        self.body(body)?;
        self.live[array.index()] = false;
        vars.iter().for_each(|var| self.frozen[var.index()] -= 1);
        Ok(())
    }

    /// All of a statement but its bodies.
    fn own_parts(&mut self, stmt: &Stmt) -> Checked {
        use StmtKind::*;
        let mut operands = self.count(1);
        stmt.for_each_expr(|e| {
            if operands.is_ok() {
                operands = self.root(e);
            }
        });
        operands?;
        let suits_simd = match &stmt.kind {
            Assign(..) | Prefetch(_) | If(..) | While(..) | Store(..) => true,
            For(counted) => !matches!(counted.plan, Plan::Threads(_)),
            _ => false,
        };
        require(
            suits_simd || self.simd.is_none(),
            "this kind of statement cannot stand in vector code",
        )?;
        match &stmt.kind {
            Assign(var, value) => self.same(self.assignable(*var)?, value),
            Store(to, value) => self.same((self.written(to, value.lanes())?, value.lanes()), value),
            If(condition, ..) | While(condition, _) => self.same((Type::Bool, 1), condition),
            For(counted) => {
                require(self.assignable(counted.counter)? == INDEX, "a counter must be an i64")?;
                require(counted.step > 0, "a loop's step must be positive")?;
                if let Plan::Threads(work) = &counted.plan {
                    self.same((Type::F64, 1), work)?;
                }
                self.same(INDEX, &counted.start).and(self.same(INDEX, &counted.end))
            }
            Block(label, _) => {
                require(!self.labels.contains(label), "a block has the label of one around it")
            }
            Exit(label) => require(self.labels.contains(label), "an exit is outside its block"),
            Return(value) => {
                require(!self.outlined, "a return is inside a threaded loop")?;
                let fits = value.as_ref().map(shape) == self.function.returns.map(|ty| (ty, 1));
                require(fits, "a return does not have the function's type")
            }
            Fill { to, value, count } => {
                self.same((self.written(to, 1)?, 1), value).and(self.same(INDEX, count))
            }
            Copy { to, from, count } => {
                require(
                    self.written(to, 1)? == self.access(from, 1)?,
                    "a copy is between two types",
                )?;
                self.same(INDEX, count)
            }
            Call { callee, arguments, result } => self.call(*callee, arguments, *result),
            Prefetch(access) => self.access(access, 1).map(drop),
            Simd { bits, .. } => {
                require(matches!(bits, 128 | 256 | 512), "vectors have 128, 256 or 512 bits")
            }
            Reserve(blocks, _) => blocks.iter().try_for_each(|block| {
                block.arrays.iter().try_for_each(|array| self.declared(*array).map(drop))?;
                self.same(INDEX, &block.bytes)
            }),
            View { address, .. } => self.same(INDEX, address),
            Local { .. } | Event(_) | Barrier => Ok(()),
        }
    }

    fn call(&self, callee: CalleeId, arguments: &[CallArgument], result: Option<VarId>) -> Checked {
        let callee = self.function.callees.get(callee.index()).ok_or("there is no such callee")?;
        for argument in arguments {
            match argument {
                CallArgument::Array(access)
                    if self
                        .function
                        .is_pointed(self.alive(access.array).map(|_| access.array)?) =>
                {
                    return Err("a call takes an array that has no end".into());
                }
                CallArgument::Array(access) if callee.writes_arguments() => {
                    _ = self.written(access, 1)?
                }
                CallArgument::Array(access) => _ = self.access(access, 1)?,
                CallArgument::Scalar(_) => {}
            }
        }
        let result = result.map(|var| self.assignable(var)).transpose()?;
        require(
            result.is_none() || result == callee.returns.map(|ty| (ty, 1)),
            "a call's result has the wrong type",
        )
    }

    fn same(&self, (ty, lanes): (Type, u8), e: &Expr) -> Checked {
        if shape(e) == (ty, lanes) {
            return Ok(());
        }
        let text = self.function.show(e);
        Err(format!(
            "`{text}` has {} lanes of {}, where {lanes} of {ty} are needed",
            e.lanes(),
            e.ty()
        ))
    }

    /// Gives the type of the elements.
    fn access(&self, access: &Access, lanes: u8) -> Checked<Type> {
        let array = self.alive(access.array)?;
        if matches!(array.storage, Storage::Pointed) {
            require(
                access.index.len() == 2 && lanes == 1 && access.checked,
                "an access through an address must be a checked scalar one, with an offset",
            )?;
        } else if access.index.len() != 1 && access.index.len() != array.rank() {
            return Err(format!(
                "`{}` has {} extents, but {} subscripts",
                array.name,
                array.rank(),
                access.index.len()
            ));
        }
        access.index.iter().try_for_each(|at| self.same(INDEX, at))?;
        require(access.lanes.is_some() == (lanes > 1), "exactly the vector accesses have lanes")?;
        if let Some(placed) = &access.lanes {
            let ty = placed.stride.ty();
            let is_gather = placed.stride.lanes() > 1 && ty.is_integer();
            self.same(if is_gather { (ty, lanes) } else { INDEX }, &placed.stride)?;
            placed.mask.iter().try_for_each(|mask| self.same((Type::Bool, lanes), mask))?;
        }
        Ok(array.element)
    }

    fn written(&self, access: &Access, lanes: u8) -> Checked<Type> {
        let array = self.declared(access.array)?;
        if matches!(array.storage, Storage::Constant(_)) {
            return Err(format!("the table `{}` is written", array.name));
        }
        self.access(access, lanes)
    }

    fn count(&mut self, nodes: usize) -> Checked {
        let too_many = || format!("the function has more than {MAX_NODES} operations");
        self.room = self.room.checked_sub(nodes).ok_or_else(too_many)?;
        Ok(())
    }

    fn root(&mut self, e: &Expr) -> Checked {
        if e.depth() > MAX_DEPTH {
            return Err(format!("an expression nests more than {MAX_DEPTH} deep"));
        }
        self.count(e.size())?;
        let mut result = Ok(());
        e.visit(&mut |node| {
            if result.is_ok() {
                result = self.node(node);
            }
        });
        result
    }

    fn node(&self, e: &Expr) -> Checked {
        let (ty, lanes) = shape(e);
        let bits = u32::from(lanes) * ty.bits();
        let fits = lanes == 1 || (lanes > 1 && self.simd.is_some_and(|width| bits <= width.into()));
        require(fits, "a vector is outside vector code, or wider than its registers")?;
        let like = |operand: &Expr| self.same((ty, lanes), operand);
        let defined = match e.kind() {
            ExprKind::Const(value) => (value.ty(), 1) == (ty, lanes),
            ExprKind::Var(var) => self.var(*var)? == (ty, lanes),
            ExprKind::Load(access) => self.access(access, lanes)? == ty,
            ExprKind::Unary(op, a) => {
                like(a)?;
                match op {
                    UnaryOp::Not => !ty.is_float(),
                    UnaryOp::Neg | UnaryOp::Abs => ty != Type::Bool,
                    UnaryOp::CountOnes => ty.is_integer() && !ty.is_signed(),
                    UnaryOp::LeadingZeros => matches!(ty, Type::U32 | Type::U64),
                }
            }
            ExprKind::Binary(op, a, b) => {
                like(a).and(like(b))?;
                binary_is_defined(*op, ty, b)
            }
            ExprKind::Compare(_, a, b) => {
                self.same(shape(a), b)?;
                (Type::Bool, a.lanes()) == (ty, lanes)
            }
            ExprKind::Select(c, a, b) => {
                like(a).and(like(b))?;
                c.ty() == Type::Bool && (c.lanes() == 1 || c.lanes() == lanes)
            }
            ExprKind::Cast(a) => a.lanes() == lanes,
            ExprKind::Bitcast(a) => {
                u32::from(a.lanes()) * a.ty().bits() == bits && (a.lanes() == 1) == (lanes == 1)
            }
            ExprKind::Math(function, arguments) => {
                arguments.iter().try_for_each(like)?;
                ty.is_float() && arguments.len() == function.arity()
            }
            ExprKind::Length(array) | ExprKind::Address(array) => {
                !matches!(self.alive(*array)?.storage, Storage::Pointed) && (ty, lanes) == INDEX
            }
            ExprKind::Splat(a) => shape(a) == (ty, 1),
            ExprKind::LaneIndex => ty.is_integer(),
            ExprKind::Shuffle(a, b, picks) => {
                self.same(shape(a), b)?;
                a.ty() == ty
                    && picks.len() == usize::from(lanes)
                    && picks.iter().all(|pick| pick / 2 < a.lanes())
            }
            ExprKind::Extract(a, lane) => (a.ty(), 1) == (ty, lanes) && *lane < a.lanes(),
            ExprKind::Any(a) => (a.ty(), ty, lanes) == (Type::Bool, Type::Bool, 1) && a.lanes() > 1,
            ExprKind::Packed(op, a, b) => {
                self.same(shape(a), b)?;
                lanes > 1
                    && a.lanes() == lanes * op.group()
                    && match op {
                        super::PackedOp::Products => (a.ty(), ty) == (Type::I16, Type::I32),
                        super::PackedOp::Distances => (a.ty(), ty) == (Type::U8, Type::U64),
                        super::PackedOp::Average => {
                            a.ty() == ty && matches!(ty, Type::U8 | Type::U16)
                        }
                        _ => a.ty() == ty && ty.is_integer() && ty.bytes() <= 2,
                    }
            }
        };
        if defined {
            return Ok(());
        }
        Err(format!("`{}` is not defined here for {lanes} lanes of {ty}", self.function.show(e)))
    }
}

const INDEX: (Type, u8) = (Type::I64, 1);

fn shape(e: &Expr) -> (Type, u8) {
    (e.ty(), e.lanes())
}

fn binary_is_defined(op: BinaryOp, ty: Type, right: &Expr) -> bool {
    use BinaryOp::*;
    match op {
        Add(_) | Sub(_) | Mul(_) | Div | Min | Max => ty != Type::Bool,
        Rem | Shl | Shr => ty.is_integer(),
        And | Or | Xor => !ty.is_float(),
        FloorDiv | FloorMod => {
            let divisor = match right.kind() {
                ExprKind::Splat(scalar) => scalar,
                _ => right,
            };
            ty.is_integer() && divisor.as_int().is_some_and(|divisor| divisor > 0)
        }
    }
}
