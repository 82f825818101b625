//! The loops as written, as the Cranelift IR that a simple JIT would make of them: flat arrays,
//! and a bounds check before each access.

mod operations;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self as clif, AbiParam, Block, ExtFuncData, ExternalName, InstBuilder, MemFlagsData, Signature,
    TrapCode, UserFuncName, Value, types,
};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::FxHashMap;

pub(crate) use operations::{constant, operation, type_of};

use crate::ir::{
    self, Access, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, Formal, Function, Label, Stmt,
    StmtKind, Storage, Type,
};

/// The error says what has no translation.
type Written<T = ()> = Result<T, &'static str>;

struct Writer<'a> {
    function: &'a Function,
    builder: FunctionBuilder<'a>,
    vars: Vec<Variable>,
    /// Each array's address and length.
    arrays: FxHashMap<ArrayId, [Value; 2]>,
    labels: FxHashMap<Label, Block>,
}

/// Local arrays follow the function's own arguments.
pub(crate) fn print(function: &Function, target: TargetFrontendConfig) -> Written<String> {
    if function.has_pointed() {
        return Err("an access through an address");
    }
    let ids = (0..function.arrays.len() as u32).map(ArrayId);
    let locals = ids.filter(|&array| matches!(function.array(array).storage, Storage::Local));
    let formals = function.arguments.iter().copied().chain(locals.map(Formal::Array));
    let mut signature = Signature::new(target.default_call_conv);
    for formal in formals.clone() {
        match formal {
            Formal::Scalar(var) => {
                signature.params.push(AbiParam::new(type_of(function.var(var).ty)))
            }
            Formal::Array(_) => signature.params.extend([AbiParam::new(types::I64); 2]),
        }
    }
    signature.returns.extend(function.returns.map(|ty| AbiParam::new(type_of(ty))));
    let name = function.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let mut out = clif::Function::with_name_signature(UserFuncName::testcase(name), signature);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut out, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let vars: Vec<_> =
        function.vars.iter().map(|var| builder.declare_var(type_of(var.ty))).collect();
    let (mut arrays, mut next) = (FxHashMap::default(), 0);
    for formal in formals {
        let given = &builder.block_params(entry)[next..];
        next += if let Formal::Array(_) = formal { 2 } else { 1 };
        match formal {
            Formal::Scalar(var) => builder.def_var(vars[var.index()], given[0]),
            Formal::Array(array) => _ = arrays.insert(array, [given[0], given[1]]),
        }
    }
    let mut writer = Writer { function, builder, vars, arrays, labels: FxHashMap::default() };
    writer.list(&function.body)?;
    let zero = function
        .returns
        .map(|ty| constant(&mut writer.builder.cursor(), ir::Value::from_int(ty, 0)));
    writer.builder.ins().return_(zero.as_slice());
    writer.builder.seal_all_blocks();
    writer.builder.finalize(target);
    out.dfg.resolve_all_aliases();
    Ok(out.to_string())
}

impl Writer<'_> {
    /// Ends the present block with a jump, and goes on in `next`.
    fn jump(&mut self, to: Block, next: Block) {
        self.builder.ins().jump(to, &[]);
        self.builder.switch_to_block(next);
    }

    fn list(&mut self, list: &[Stmt]) -> Written {
        list.iter().try_for_each(|stmt| self.statement(stmt))
    }

    fn branch(&mut self, test: &Expr, mut arm: impl FnMut(&mut Self, bool) -> Written) -> Written {
        let test = self.expr(test)?;
        let [then, otherwise, after] = [(); 3].map(|()| self.builder.create_block());
        self.builder.ins().brif(test, then, &[], otherwise, &[]);
        self.builder.switch_to_block(then);
        arm(self, true)?;
        self.jump(after, otherwise);
        arm(self, false)?;
        self.jump(after, after);
        Ok(())
    }

    fn repeat(&mut self, test: &Expr, body: impl FnOnce(&mut Self) -> Written) -> Written {
        let [head, inside, after] = [(); 3].map(|()| self.builder.create_block());
        self.jump(head, head);
        let test = self.expr(test)?;
        self.builder.ins().brif(test, inside, &[], after, &[]);
        self.builder.switch_to_block(inside);
        body(self)?;
        self.jump(head, after);
        Ok(())
    }

    fn assign(&mut self, var: Variable, value: &Expr) -> Written {
        self.expr(value).map(|value| self.builder.def_var(var, value))
    }

    fn statement(&mut self, stmt: &Stmt) -> Written {
        match &stmt.kind {
            StmtKind::Assign(var, value) => self.assign(self.vars[var.index()], value)?,
            StmtKind::Store(to, value) => {
                let (value, address) = (self.expr(value)?, self.address(to)?);
                self.builder.ins().store(MemFlagsData::trusted(), value, address, 0);
            }
            StmtKind::If(test, then, otherwise) => {
                self.branch(test, |this, holds| this.list(if holds { then } else { otherwise }))?;
            }
            StmtKind::While(test, body) => self.repeat(test, |this| this.list(body))?,
            StmtKind::For(counted) => {
                let (var, counter) =
                    (self.vars[counted.counter.index()], Expr::counter(counted.counter));
                let (limit, end) = self.counter();
                self.assign(limit, &counted.end)?;
                self.assign(var, &counted.start)?;
                self.repeat(&Expr::compare(CompareOp::Lt, counter.clone(), end), |this| {
                    this.list(&counted.body)?;
                    this.assign(var, &counter.plus(&Expr::int(counted.step)))
                })?;
            }
            StmtKind::Block(label, body) => {
                let after = self.builder.create_block();
                self.labels.insert(*label, after);
                self.list(body)?;
                self.jump(after, after);
            }
            StmtKind::Exit(label) => {
                let unreachable = self.builder.create_block();
                self.jump(self.labels[label], unreachable);
            }
            StmtKind::Return(value) => {
                let value = value.as_ref().map(|value| self.expr(value)).transpose()?;
                self.builder.ins().return_(value.as_slice());
                let unreachable = self.builder.create_block();
                self.builder.switch_to_block(unreachable);
            }
            StmtKind::Local { array, zeroed, body } => {
                if *zeroed {
                    self.clear(*array)?;
                }
                self.list(body)?;
            }
            StmtKind::Call { .. } => return Err("a call to the host"),
            _ => return Err("an array that is filled or copied as a whole"),
        }
        Ok(())
    }

    fn clear(&mut self, array: ArrayId) -> Written {
        let declared = self.function.array(array);
        let extents = declared.rows.iter().chain(&declared.inner);
        let size = extents.fold(Expr::int(1), |size, extent| size.times(extent));
        let (var, counter) = self.counter();
        self.assign(var, &Expr::int(0))?;
        self.repeat(&Expr::compare(CompareOp::Lt, counter.clone(), size), |this| {
            let address = this.address(&Access::checked(array, vec![counter.clone()]))?;
            let zero =
                constant(&mut this.builder.cursor(), ir::Value::from_int(declared.element, 0));
            this.builder.ins().store(MemFlagsData::trusted(), zero, address, 0);
            this.assign(var, &counter.plus(&Expr::int(1)))
        })
    }

    /// A new `I64` variable, and the expression that reads it.
    fn counter(&mut self) -> (Variable, Expr) {
        let (id, var) = (ir::VarId(self.vars.len() as u32), self.builder.declare_var(types::I64));
        self.vars.push(var);
        (var, Expr::counter(id))
    }

    fn address(&mut self, access: &Access) -> Written<Value> {
        let [base, length] = *self.arrays.get(&access.array).ok_or("a constant table")?;
        let offset = self.expr(&self.function.offset(access))?;
        let outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, offset, length);
        self.builder.ins().trapnz(outside, TrapCode::HEAP_OUT_OF_BOUNDS);
        let size = self.function.array(access.array).element.bytes() as i64;
        let bytes = self.builder.ins().imul_imm_s(offset, size);
        Ok(self.builder.ins().iadd(base, bytes))
    }

    fn choice(&mut self, test: &Expr, a: &Expr, b: &Expr) -> Written<Value> {
        let result = self.builder.declare_var(type_of(a.ty()));
        self.branch(test, |this, holds| this.assign(result, if holds { a } else { b }))?;
        Ok(self.builder.use_var(result))
    }

    fn expr(&mut self, e: &Expr) -> Written<Value> {
        match e.kind() {
            ExprKind::Var(var) => return Ok(self.builder.use_var(self.vars[var.index()])),
            ExprKind::Address(array) => {
                return Ok(self.arrays.get(array).ok_or("a constant table")?[0]);
            }
            ExprKind::Load(from) => {
                let address = self.address(from)?;
                return Ok(self.builder.ins().load(
                    type_of(e.ty()),
                    MemFlagsData::trusted(),
                    address,
                    0,
                ));
            }
            ExprKind::Select(test, a, b) if !a.is_plain() || !b.is_plain() => {
                return self.choice(test, a, b);
            }
            ExprKind::Binary(BinaryOp::And, a, b) if e.ty() == Type::Bool && !b.is_plain() => {
                return self.choice(a, b, &Expr::bool(false));
            }
            ExprKind::Binary(BinaryOp::Or, a, b) if e.ty() == Type::Bool && !b.is_plain() => {
                return self.choice(a, &Expr::bool(true), b);
            }
            _ => {}
        }
        let mut operands = Vec::new();
        e.for_each_operand(|operand| operands.push(self.expr(operand)));
        let operands = operands.into_iter().collect::<Written<Vec<Value>>>()?;
        match (operation(&mut self.builder.cursor(), e, &operands), e.kind()) {
            (Some(value), _) => Ok(value),
            (None, ExprKind::Math(math, _)) => Ok(self.call(math.name(), e.ty(), &operands)),
            _ => Err("an operation that Cranelift lacks"),
        }
    }

    fn call(&mut self, name: &str, ty: Type, operands: &[Value]) -> Value {
        let mut signature = Signature::new(self.builder.func.signature.call_conv);
        signature.params.resize(operands.len(), AbiParam::new(type_of(ty)));
        signature.returns.push(AbiParam::new(type_of(ty)));
        let name = ExternalName::testcase([name, if ty == Type::F32 { "f" } else { "" }].concat());
        let signature = self.builder.import_signature(signature);
        let callee = ExtFuncData { name, signature, colocated: false, patchable: false };
        let callee = self.builder.import_function(callee);
        let call = self.builder.ins().call(callee, operands);
        self.builder.inst_results(call)[0]
    }
}
