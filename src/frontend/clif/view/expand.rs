//! Instructions that the loop IR lacks, in terms of those that it has.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{
    BlockCall, Function, Inst, InstBuilder, InstructionData, Opcode, Value, types,
};

use super::{LEFT, View, new_block};
use crate::frontend::clif::{prune, scalar_type};

/// A longer table of branches is not made a chain of tests.
const LONGEST_TABLE: usize = 16;

pub(super) fn is_needed(function: &Function, inst: Inst) -> bool {
    use Opcode::*;
    let dfg = &function.dfg;
    match dfg.insts[inst] {
        InstructionData::BranchTable { table, .. } => {
            dfg.jump_tables[table].as_slice().len() <= LONGEST_TABLE
        }
        data => {
            matches!(
                data.opcode(),
                Umulhi | Smulhi | Bswap | FcvtToSint | FcvtToUint | SelectSpectreGuard
            ) && dfg
                .inst_args(inst)
                .iter()
                .all(|&value| scalar_type(dfg.value_type(value)).is_some())
        }
    }
}

impl View {
    pub(super) fn expand(&mut self, inst: Inst) {
        if !is_needed(&self.function, inst) {
            return;
        }
        let dfg = &self.function.dfg;
        let (opcode, operands) = (
            dfg.insts[inst].opcode(),
            Vec::from_iter(dfg.inst_args(inst).iter().map(|&v| dfg.resolve_aliases(v))),
        );
        if opcode == Opcode::BrTable {
            return self.test_each_case(inst);
        }
        let (result, before, location) =
            (dfg.first_result(inst), dfg.num_insts(), self.function.srcloc(inst));
        let (ty, x) = (dfg.value_type(result), operands[0]);
        let at = &mut FuncCursor::new(&mut self.function).with_srcloc(location).at_inst(inst);
        let value = match opcode {
            Opcode::SelectSpectreGuard if prune::constant(at.func, operands[1]) == Some(0) => {
                at.ins().trapnz(x, LEFT);
                operands[2]
            }
            Opcode::SelectSpectreGuard => at.ins().select(x, operands[1], operands[2]),
            Opcode::FcvtToSint | Opcode::FcvtToUint => {
                truncated(at, x, ty, opcode == Opcode::FcvtToSint)
            }
            Opcode::Umulhi | Opcode::Smulhi => {
                high_product(at, [x, operands[1]], opcode == Opcode::Smulhi)
            }
            _ => swapped(at, x),
        };
        self.notes.has_spectre_guards |= opcode == Opcode::SelectSpectreGuard;
        if !matches!(opcode, Opcode::SelectSpectreGuard | Opcode::FcvtToSint | Opcode::FcvtToUint) {
            // About a third are constants.
            self.notes.emulation +=
                (self.function.dfg.num_insts() - before) * 2 / 3 * ty.bits() as usize;
        }
        self.function.dfg.clear_results(inst);
        self.function.dfg.change_to_alias(result, value);
        self.function.layout.remove_inst(inst);
    }

    fn test_each_case(&mut self, inst: Inst) {
        let (location, function) = (self.function.srcloc(inst), &mut self.function);
        let InstructionData::BranchTable { arg, table, .. } = function.dfg.insts[inst] else {
            unreachable!("it is a `br_table`")
        };
        let mut block = function.layout.inst_block(inst).expect("it is in the layout");
        function.layout.remove_inst(inst);
        let pool = &function.dfg.value_lists;
        let edge = |call: &BlockCall| (call.block(pool), Vec::from_iter(call.args(pool)));
        let edges = Vec::from_iter(function.dfg.jump_tables[table].all_branches().iter().map(edge));
        for (case, (to, passed)) in (0..).zip(&edges[1..]).filter(|case| *case.1 != edges[0]) {
            let next = new_block(function);
            let mut at = FuncCursor::new(function).with_srcloc(location).at_bottom(block);
            let matches = at.ins().icmp_imm_u(IntCC::Equal, arg, case);
            at.ins().brif(matches, *to, passed, next, &[]);
            block = next;
        }
        FuncCursor::new(function).at_bottom(block).ins().jump(edges[0].0, &edges[0].1);
    }
}

/// `x & mask`, with `mask` cut to the width of `x`.
fn masked(at: &mut FuncCursor, x: Value, mask: u64) -> Value {
    let unused = 64 - at.func.dfg.value_type(x).bits();
    at.ins().band_imm_u(x, (mask << unused >> unused) as i64)
}

fn swapped(at: &mut FuncCursor, mut x: Value) -> Value {
    let masks = [(8, 0x00ff_00ff_00ff_00ff), (16, 0x0000_ffff_0000_ffff), (32, 0xffff_ffff)];
    for (width, mask) in masks.into_iter().take(at.func.dfg.value_type(x).bytes().ilog2() as usize)
    {
        let high = at.ins().ushr_imm_u(x, width);
        let [low, high] = [x, high].map(|half| masked(at, half, mask));
        let low = at.ins().ishl_imm_u(low, width);
        x = at.ins().bor(low, high);
    }
    x
}

fn high_product(at: &mut FuncCursor, factors: [Value; 2], is_signed: bool) -> Value {
    let ty = at.func.dfg.value_type(factors[0]);
    if let Some(wide) = ty.double_width().filter(|_| ty != types::I64) {
        let [a, b] = factors
            .map(|x| if is_signed { at.ins().sextend(wide, x) } else { at.ins().uextend(wide, x) });
        let product = at.ins().imul(a, b);
        let high = at.ins().ushr_imm_u(product, i64::from(ty.bits()));
        return at.ins().ireduce(ty, high);
    }
    // Long multiplication by halves. No sum of a product and a half can carry.
    let halves = |at: &mut FuncCursor, x| (masked(at, x, 0xffff_ffff), at.ins().ushr_imm_u(x, 32));
    let plus_product = |at: &mut FuncCursor, sum, a, b| {
        let product = at.ins().imul(a, b);
        at.ins().iadd(product, sum)
    };
    let [(a_low, a_high), (b_low, b_high)] = factors.map(|x| halves(at, x));
    let lowest = at.ins().imul(a_low, b_low);
    let carry = at.ins().ushr_imm_u(lowest, 32);
    let first = plus_product(at, carry, a_high, b_low);
    let (middle, carry) = halves(at, first);
    let second = plus_product(at, middle, a_low, b_high);
    let more = at.ins().ushr_imm_u(second, 32);
    let high = plus_product(at, carry, a_high, b_high);
    let mut high = at.ins().iadd(high, more);
    for [x, other] in [factors, [factors[1], factors[0]]].into_iter().filter(|_| is_signed) {
        let sign = at.ins().sshr_imm_u(x, 63);
        let excess = at.ins().band(sign, other);
        high = at.ins().isub(high, excess);
    }
    high
}

/// A conversion that traps wherever the instruction would, and at the least value too.
fn truncated(at: &mut FuncCursor, x: Value, ty: types::Type, is_signed: bool) -> Value {
    let end = 2f64.powi((ty.bits() - u32::from(is_signed)) as i32);
    for (holds, limit) in
        [(FloatCC::GreaterThan, if is_signed { -end } else { -1.0 }), (FloatCC::LessThan, end)]
    {
        let limit = match at.func.dfg.value_type(x) {
            types::F32 => at.ins().f32const(limit as f32),
            _ => at.ins().f64const(limit),
        };
        let fits = at.ins().fcmp(holds, x, limit);
        at.ins().trapz(fits, LEFT);
    }
    if is_signed { at.ins().fcvt_to_sint_sat(ty, x) } else { at.ins().fcvt_to_uint_sat(ty, x) }
}
