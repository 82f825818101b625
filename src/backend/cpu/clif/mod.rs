//! A unit as Cranelift IR: its control flow and memory accesses.

mod loops;
pub(super) mod neon;
mod operations;
mod shuffle;

use cranelift_codegen::ir::{
    self, AbiParam, Block, BlockArg, InstBuilder, MemFlagsData, Signature, StackSlotData,
    StackSlotKind, Value, types,
};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::ssa::{
    Address, Call, CallKind, CallTarget, Def, If, Node, Op, Program, Reg, Ty, Unit, visit,
};
use crate::ir::Type;

/// Checks have been made where they are needed.
const FLAGS: MemFlagsData = MemFlagsData::new().with_notrap();

/// The signature of `runtime::Entry`.
pub(super) fn unit_signature(isa: &dyn TargetIsa) -> Signature {
    let is_x86 = isa.name() == "x64";
    let mut signature =
        Signature::new(if is_x86 { CallConv::SystemV } else { isa.default_call_conv() });
    signature.params.extend([AbiParam::new(types::I64); 4]);
    signature.returns.push(AbiParam::new(types::I32));
    signature
}

pub(super) fn lane_type(element: Type) -> ir::Type {
    match element {
        Type::F32 => types::F32,
        Type::F64 => types::F64,
        _ => [types::I8, types::I16, types::I32, types::I64][element.bytes().ilog2() as usize],
    }
}

/// A whole register of `lane`s.
fn vector_of(lane: ir::Type) -> ir::Type {
    lane.by(16 / lane.bytes()).expect("every scalar type has a vector of 128 bits")
}

fn type_of(ty: Ty) -> ir::Type {
    let lane = lane_type(ty.element);
    if ty.is_vector() { vector_of(lane) } else { lane }
}

struct Translator<'a> {
    program: &'a Program,
    builder: FunctionBuilder<'a>,
    isa: &'a dyn TargetIsa,
    values: FxHashMap<Reg, Value>,
    labels: FxHashMap<usize, Block>,
    slots: FxHashMap<u32, ir::StackSlot>,
    /// The block that returns its parameter.
    exit: Block,
    /// The integers, or vectors of them, that something reads other than to widen them.
    read_narrow: FxHashSet<Reg>,
    /// How many loops are around the node in hand.
    depth: usize,
    /// Present inside an innermost loop.
    preheader: Option<loops::Preheader>,
}

/// Writes `unit` into `function`, which is empty.
pub(super) fn translate(
    program: &Program,
    unit: &Unit,
    isa: &dyn TargetIsa,
    function: &mut ir::Function,
    context: &mut FunctionBuilderContext,
) {
    function.signature = unit_signature(isa);
    let mut builder = FunctionBuilder::new(function, context);
    let (entry, exit) = (builder.create_block(), builder.create_block());
    builder.append_block_params_for_function_params(entry);
    let status = builder.append_block_param(exit, types::I32);
    builder.switch_to_block(entry);
    let parameters = builder.block_params(entry).iter().copied();
    let mut translator = Translator {
        values: unit.parameters.into_iter().zip(parameters).collect(),
        labels: FxHashMap::default(),
        preheader: None,
        depth: 0,
        read_narrow: read_narrow(program, unit),
        slots: FxHashMap::default(),
        program,
        builder,
        isa,
        exit,
    };
    translator.nodes(&unit.body);
    translator.succeed();
    let mut builder = translator.builder;
    builder.switch_to_block(exit);
    builder.ins().return_(&[status]);
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
}

fn read_narrow(program: &Program, unit: &Unit) -> FxHashSet<Reg> {
    let mut found = FxHashSet::default();
    visit(&unit.body, &mut |node| {
        let widened = match *node {
            Node::Pure(to) if matches!(program.def(to), Def::Op(Op::Convert, _)) => {
                Some(program.ty(to).element)
            }
            _ => None,
        };
        node.for_each_use(program, |reg| {
            let ty = program.ty(reg);
            // x86 converts only 32 bits to a `double`.
            let is_narrow = |to: Type| to.bytes() <= ty.element.bytes() || to == Type::F64;
            if ty.element.is_integer() && widened.is_none_or(is_narrow) {
                found.insert(reg);
            }
        });
    });
    found
}

impl Translator<'_> {
    fn get(&mut self, reg: Reg) -> Value {
        match self.program.constant_bytes(reg) {
            Some(bytes) => {
                self.constant(type_of(self.program.ty(reg)), std::array::from_fn(|at| bytes[at]))
            }
            None => *self.values.get(&reg).expect("a value is defined before its use"),
        }
    }

    fn arguments(&mut self, regs: impl IntoIterator<Item = Reg>) -> SmallVec<[BlockArg; 4]> {
        regs.into_iter().map(|reg| self.get(reg).into()).collect()
    }

    fn block(&mut self, parameters: impl IntoIterator<Item = Reg>) -> Block {
        let block = self.builder.create_block();
        for reg in parameters {
            let ty = type_of(self.program.ty(reg));
            self.values.insert(reg, self.builder.append_block_param(block, ty));
        }
        block
    }

    fn label(&mut self, label: usize) -> Block {
        if let Some(&block) = self.labels.get(&label) {
            return block;
        }
        let block = self.block(self.program.labels[label].iter().copied());
        self.labels.insert(label, block);
        block
    }

    fn succeed(&mut self) {
        let zero = self.builder.ins().iconst(types::I32, 0);
        self.builder.ins().jump(self.exit, &[zero.into()]);
    }

    fn fail_if(&mut self, condition: Value, status: impl FnOnce(&mut Self) -> Value) {
        let (failed, rest) = (self.builder.create_block(), self.builder.create_block());
        self.builder.ins().brif(condition, failed, &[], rest, &[]);
        self.builder.set_cold_block(failed);
        self.builder.switch_to_block(failed);
        let status = status(self);
        self.builder.ins().jump(self.exit, &[status.into()]);
        self.builder.switch_to_block(rest);
    }

    /// Starts a block for whatever follows a jump, which nothing reaches.
    fn unreachable(&mut self) {
        let block = self.builder.create_block();
        self.builder.switch_to_block(block);
    }

    fn nodes(&mut self, nodes: &[Node]) {
        for (position, node) in nodes.iter().enumerate() {
            self.node(node);
            let leaves = matches!(node, Node::Return | Node::Jump { .. });
            if leaves && !matches!(nodes.get(position + 1), Some(Node::Label(_))) {
                self.unreachable();
            }
        }
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Pure(reg) => {
                let Def::Op(op, operands) = self.program.def(*reg) else {
                    panic!("a pure node has no operation");
                };
                let value = self.pure(op, self.program.ty(*reg), &operands);
                self.values.insert(*reg, value);
            }
            Node::Load { mask: Some(_), .. } | Node::Store { mask: Some(_), .. } => {
                panic!("Cranelift has no masked accesses")
            }
            Node::Inline(_) => panic!("a unit is left in its caller's body"),
            Node::Load { to, address, .. } => {
                let value = self.load(*to, address);
                self.values.insert(*to, value);
            }
            Node::Store { address, value, .. } => self.store(address, *value),
            // Cranelift has no prefetch.
            Node::Prefetch(_) | Node::Open(_) => {}
            Node::If(branch) => self.branch(branch),
            Node::Loop(counted) => self.repeat(counted),
            Node::Call(call) => self.call(call),
            Node::Fail { condition, status } => {
                let condition = self.get(*condition);
                self.fail_if(condition, |this| {
                    this.builder.ins().iconst(types::I32, i64::from(*status))
                });
            }
            Node::Return => self.succeed(),
            Node::Jump { label, values } => {
                let (target, values) = (self.label(*label), self.arguments(values.iter().copied()));
                self.builder.ins().jump(target, &values);
            }
            Node::Label(label) => {
                let block = self.label(*label);
                self.builder.switch_to_block(block);
            }
        }
    }

    fn pure(&mut self, op: Op, ty: Ty, operands: &[Reg]) -> Value {
        match op {
            Op::Stack(slot) => {
                // Cranelift aligns its frame only to 16.
                let size = self.program.stack_slots[slot as usize] as u32 + 48;
                let data = StackSlotData::new(StackSlotKind::ExplicitSlot, size, 4);
                let slot = *self
                    .slots
                    .entry(slot)
                    .or_insert_with(|| self.builder.create_sized_stack_slot(data));
                let beyond = self.builder.ins().stack_addr(types::I64, slot, 48);
                self.builder.ins().band_imm_s(beyond, -64)
            }
            _ => {
                let values: SmallVec<[Value; 3]> = operands.iter().map(|&r| self.get(r)).collect();
                self.operation(op, ty, self.program.ty(operands[0]), &values)
            }
        }
    }

    /// The same integer, at no cost. Cranelift would otherwise compute it again as part of each instruction
    /// that reads it, and keep its operands alive for that.
    fn opaque(&mut self, word: Value) -> Value {
        let ty = self.builder.func.dfg.value_type(word);
        self.builder.ins().bitcast(ty, MemFlagsData::new(), word)
    }

    /// Made anew for each access, so that Cranelift folds it into the instruction.
    fn address(&mut self, address: &Address) -> Value {
        let base = self.get(address.base);
        let base = self.opaque(base);
        let Some((index, scale)) = address.index else {
            return base;
        };
        let mut index = self.get(index);
        if scale > 1 {
            index = self.builder.ins().ishl_imm_u(index, i64::from(scale.ilog2()));
        }
        self.builder.ins().iadd(base, index)
    }

    /// A number as long as a vector that fills only part of a register. A float stays in that register.
    fn partial(ty: Ty) -> Option<ir::Type> {
        [types::I16, types::F32, types::F64]
            .into_iter()
            .find(|part| ty.is_vector() && part.bytes() as usize == ty.bytes())
    }

    fn load(&mut self, to: Reg, address: &Address) -> Value {
        let (ty, pointer) = (self.program.ty(to), self.address(address));
        let is_narrow = ty.element.is_integer() && ty.element.bytes() < 8;
        if is_narrow && (!ty.is_vector() || ty.bytes() == 8) && !self.read_narrow.contains(&to) {
            let (ins, offset, word) = (self.builder.ins(), address.offset, types::I64);
            return match (ty.element, ty.is_vector()) {
                (Type::I8, true) => ins.sload8x8(FLAGS, pointer, offset),
                (Type::U8, true) => ins.uload8x8(FLAGS, pointer, offset),
                (Type::I16, true) => ins.sload16x4(FLAGS, pointer, offset),
                (Type::U16, true) => ins.uload16x4(FLAGS, pointer, offset),
                (Type::I32, true) => ins.sload32x2(FLAGS, pointer, offset),
                (_, true) => ins.uload32x2(FLAGS, pointer, offset),
                (Type::I8, false) => ins.sload8(word, FLAGS, pointer, offset),
                (Type::U8, false) => ins.uload8(word, FLAGS, pointer, offset),
                (Type::I16, false) => ins.sload16(word, FLAGS, pointer, offset),
                (Type::U16, false) => ins.uload16(word, FLAGS, pointer, offset),
                (Type::I32, false) => ins.sload32(FLAGS, pointer, offset),
                (_, false) => ins.uload32(FLAGS, pointer, offset),
            };
        }
        // Without AVX, Cranelift would fold this into a `cmpps`, which faults if it is unaligned.
        if ty.bytes() == 16 && ty.element.is_float() && !self.isa.has_native_fma() {
            let bytes = self.builder.ins().load(types::I8X16, FLAGS, pointer, address.offset);
            return self.bitcast(bytes, type_of(ty));
        }
        let Some(part) = Self::partial(ty) else {
            return self.builder.ins().load(type_of(ty), FLAGS, pointer, address.offset);
        };
        let bits = self.builder.ins().load(part, FLAGS, pointer, address.offset);
        let vector = self.builder.ins().splat(vector_of(part), bits);
        self.bitcast(vector, type_of(ty))
    }

    fn store(&mut self, address: &Address, reg: Reg) {
        let mut value = self.get(reg);
        if let Some(part) = Self::partial(self.program.ty(reg)) {
            let parts = self.bitcast(value, vector_of(part));
            value = self.builder.ins().extractlane(parts, 0);
        }
        let pointer = self.address(address);
        self.builder.ins().store(FLAGS, value, pointer, address.offset);
    }

    fn branch(&mut self, branch: &If) {
        let condition = self.get(branch.condition);
        let join = self.block(branch.merged.iter().map(|merged| merged.result));
        let blocks = [0, 1].map(|arm| {
            let is_empty = branch.arms[arm].is_empty() && branch.merged.is_empty();
            if is_empty { join } else { self.builder.create_block() }
        });
        self.builder.ins().brif(condition, blocks[0], &[], blocks[1], &[]);
        if branch.is_lopsided && blocks[1] != join {
            self.builder.set_cold_block(blocks[1]);
        }
        for arm in (0..2).filter(|&arm| blocks[arm] != join) {
            self.builder.switch_to_block(blocks[arm]);
            self.nodes(&branch.arms[arm]);
            let values = self.arguments(branch.merged.iter().map(|merged| merged.from[arm]));
            self.builder.ins().jump(join, &values);
        }
        self.builder.switch_to_block(join);
    }

    fn call(&mut self, call: &Call) {
        let arguments: SmallVec<[Value; 6]> = call.arguments.iter().map(|&r| self.get(r)).collect();
        let instruction = match call.target {
            CallTarget::Unit(unit) => {
                let signature = self.builder.import_signature(unit_signature(self.isa));
                let (unit, unused) = (self.get(unit), self.builder.ins().iconst(types::I64, 0));
                self.builder.ins().call_indirect(
                    signature,
                    unit,
                    &[arguments[0], unused, unused, unused],
                )
            }
            CallTarget::Pointer(pointer) | CallTarget::Host(pointer) => {
                let parameter = |reg: &Reg| AbiParam::new(type_of(self.program.ty(*reg)));
                let mut signature = Signature::new(match call.target {
                    CallTarget::Host(_) => self.isa.default_call_conv(),
                    _ => self.builder.func.signature.call_conv,
                });
                signature.params.extend(call.arguments.iter().map(parameter));
                signature.returns.extend(call.result.iter().map(parameter));
                let (signature, pointer) =
                    (self.builder.import_signature(signature), self.get(pointer));
                self.builder.ins().call_indirect(signature, pointer, &arguments)
            }
        };
        if let Some(result) = call.result {
            let value = self.builder.inst_results(instruction)[0];
            self.values.insert(result, value);
            if call.kind == CallKind::Fallible {
                self.fail_if(value, |_| value);
            }
        }
    }
}
