//! From byte addresses to arrays and subscripts.
//!
//! An address is split into a sum of invariants, which names the array, and a multiple of the
//! element's size. Any such split is right; a poor one only makes two arrays of one, which the
//! run-time check then finds to overlap. A pointer that walks gets a *shadow*: a variable that
//! counts elements from its base.

use std::collections::BTreeMap;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Endianness, Inst, InstructionData, MemFlagsData, Opcode, Value};
use rustc_hash::FxHashMap;

use super::{Lift, Lifter, early};
use crate::frontend::clif::alike::place;
use crate::frontend::clif::make::{ADD, MUL, SUB, binary, cast, compare, unsigned};
use crate::frontend::clif::ssa::incoming;
use crate::frontend::clif::{Passed, Source};
use crate::ir::{Access, ArrayId, BinaryOp, CompareOp, Expr, ExprKind, Type, VarId};

/// A constant from here on is an address that the host has built into its code.
const BUILT_IN_ADDRESS: u64 = 1 << 32;
/// A constant from here on is one too, if there is no other base.
const LOW_ADDRESS: i64 = 1 << 16;
/// Pointers are compared by their offsets while those are at most this.
const FARTHEST_OFFSET: i64 = 1 << 39;
/// How many parameters in a row a pointer may be passed through.
const DEEPEST_WALK: usize = 200;

/// The number `sum(base) + bytes + unit * elements`, modulo the size of its type.
#[derive(Clone)]
pub struct Split {
    /// Invariants, in order.
    base: Vec<VarId>,
    bytes: i64,
    pub elements: Expr,
}

#[derive(Default)]
pub struct Memory {
    /// By base, bytes past the base, and size of an element.
    arrays: BTreeMap<(Vec<VarId>, i64, i64), ArrayId>,
    /// By value and unit.
    pub shadows: BTreeMap<(Value, i64), Split>,
    /// The shadows that the edges into each parameter assign.
    pub own_shadows: FxHashMap<Value, Vec<(i64, Split)>>,
    /// The values that accesses go through, with the size of the elements.
    pointers: FxHashMap<Value, i64>,
    pub early: BTreeMap<VarId, early::Load>,
    /// Whether it is too late for a new shadow.
    pub is_complete: bool,
    /// Whether the access in hand may fault, as those to a heap do, and whether one such has had a narrow offset.
    may_fault: bool,
    pub has_heap: bool,
    depth: usize,
}

impl Split {
    fn of(elements: Expr) -> Split {
        Split { base: Vec::new(), bytes: 0, elements }
    }

    fn at(base: Expr) -> Split {
        Split { base: base.read_vars(), ..Split::of(Expr::int(0)) }
    }

    fn plus(mut self, other: Split) -> Split {
        self.base.extend(other.base);
        self.base.sort_unstable();
        self.bytes = self.bytes.wrapping_add(other.bytes);
        Split { elements: binary(ADD, self.elements, other.elements), ..self }
    }

    /// The same, with less than one element in `bytes`.
    fn rounded(self, unit: i64) -> Split {
        let elements = binary(ADD, self.elements, Expr::int(self.bytes.div_euclid(unit)));
        Split { base: self.base, bytes: self.bytes.rem_euclid(unit), elements }
    }

    /// How far it lies past the origin of another: some elements, and an invariant count of bytes.
    fn beyond(mut self, from: &Split, unit: i64) -> (Expr, Expr) {
        self.bytes = self.bytes.wrapping_sub(from.bytes);
        let missing = without(&from.base, &self.base);
        self.base = without(&self.base, &from.base);
        let rest = self.rounded(unit);
        let gap = binary(SUB, rest.origin(), sum(&missing));
        (rest.elements, gap)
    }

    fn origin(&self) -> Expr {
        binary(ADD, sum(&self.base), Expr::int(self.bytes))
    }
}

fn sum(vars: &[VarId]) -> Expr {
    vars.iter().fold(Expr::int(0), |sum, &var| binary(ADD, sum, Expr::counter(var)))
}

/// The members of `all` that are left when each of `some` has taken one away.
fn without(all: &[VarId], some: &[VarId]) -> Vec<VarId> {
    let mut left = all.to_vec();
    for var in some {
        left.iter().position(|other| other == var).map(|at| left.remove(at));
    }
    left
}

/// An `I64` whose low `bits` are those of `e`.
fn congruent(e: &Expr, bits: u32) -> Expr {
    match e.kind() {
        _ if let Some(number) = e.as_int() => Expr::int(number << (64 - bits) >> (64 - bits)),
        ExprKind::Binary(BinaryOp::Shl, a, b)
            if let Some(count @ 0..16) =
                b.as_int().filter(|&count| count < e.ty().bits().into()) =>
        {
            binary(MUL, congruent(a, bits), Expr::int(1 << count))
        }
        ExprKind::Binary(op @ (ADD | SUB | MUL), a, b) => {
            binary(*op, congruent(a, bits), congruent(b, bits))
        }
        ExprKind::Binary(op @ (BinaryOp::Or | BinaryOp::Xor), a, b) if b.as_int().is_some() => {
            binary(*op, congruent(a, bits), congruent(b, bits))
        }
        _ => cast(e.clone(), Type::I64),
    }
}

fn is_multiple(e: Expr, unit: i64) -> Expr {
    compare(CompareOp::Eq, binary(BinaryOp::And, e, Expr::int(unit - 1)), Expr::int(0))
}

impl Lifter<'_> {
    /// The type that a load or a store has in memory.
    pub(super) fn element(&self, inst: Inst) -> Lift<Type> {
        let dfg = &self.flow.function.dfg;
        Ok(match self.flow.opcode(inst) {
            Opcode::Load => self.type_of(dfg.first_result(inst))?,
            Opcode::Store => self.type_of(dfg.inst_args(inst)[0])?,
            Opcode::Uload8 => Type::U8,
            Opcode::Uload16 => Type::U16,
            Opcode::Uload32 => Type::U32,
            Opcode::Sload8 | Opcode::Istore8 => Type::I8,
            Opcode::Sload16 | Opcode::Istore16 => Type::I16,
            Opcode::Sload32 | Opcode::Istore32 => Type::I32,
            _ => return self.unsupported(inst),
        })
    }

    /// The address operand and the offset of an access that may be moved.
    fn movable_place(&mut self, inst: Inst) -> Lift<(Value, i64)> {
        let dfg = &self.flow.function.dfg;
        let (Some(flags), Some(place)) =
            (dfg.insts[inst].memflags_data(dfg), place(self.flow.function, inst))
        else {
            return self.unsupported(inst);
        };
        if flags.explicit_endianness() == Some(Endianness::Big) {
            return self.refuse("an access is big-endian", None);
        }
        self.memory.may_fault = !flags.notrap();
        if !flags.notrap() && !self.notes.checks_heap {
            if self.promises.no_faults {
                self.assume("accesses that are not marked `notrap` are taken not to fault, as `Embedder::assume_no_faults` promises".into());
                return Ok(place);
            }
            let help = "mark it `notrap`, as `MemFlagsData::trusted` does, or call `Embedder::heap` or `Embedder::assume_no_faults`";
            let reason = "an access may fault, and that trap must leave memory as written";
            return self.refuse(reason, Some(help));
        }
        Ok(place)
    }

    pub(super) fn address(&mut self, inst: Inst) -> Lift<Expr> {
        let (pointer, offset) = self.movable_place(inst)?;
        Ok(binary(ADD, self.expr(pointer)?, Expr::int(offset)))
    }

    pub(super) fn note_early_load(&mut self, inst: Inst) -> Lift<()> {
        let dfg = &self.flow.function.dfg;
        let (var, (pointer, offset)) =
            (self.variable(dfg.first_result(inst))?, self.movable_place(inst)?);
        self.memory.pointers.entry(self.flow.alike.first(pointer)).or_insert(1);
        let flags = dfg.insts[inst].memflags_data(dfg).unwrap_or(MemFlagsData::new());
        let size = self.element(inst)?.bytes() as i64;
        let in_slot = self.definition(pointer).is_some_and(|inst| match dfg.insts[inst] {
            InstructionData::StackAddr { stack_slot, offset: first, .. } => {
                let room = i64::from(self.flow.function.sized_stack_slots[stack_slot].size) - size;
                (0..=room).contains(&(i64::from(first) + offset))
            }
            _ => false,
        });
        let first = early::Load { is_safe: false, is_constant: true, span: self.span };
        let load = self.memory.early.entry(var).or_insert(first);
        load.is_safe |= in_slot || (flags.notrap() && flags.can_move());
        load.is_constant &= flags.readonly();
        Ok(())
    }

    pub(super) fn access(&mut self, inst: Inst) -> Lift<Access> {
        let (pointer, offset) = self.movable_place(inst)?;
        self.element_at(pointer, offset, self.element(inst)?)
    }

    /// The element that holds the byte at `offset` behind a pointer, in the array that other
    /// accesses have made of its base.
    pub(super) fn byte_at(&mut self, pointer: Value, offset: i64) -> Lift<Access> {
        let unit = self.element_size(pointer).unwrap_or(1);
        let element = [Type::U8, Type::I16, Type::I32, Type::I64][unit.ilog2() as usize];
        self.element_at(pointer, offset / unit * unit, element)
    }

    pub(super) fn element_at(
        &mut self,
        pointer: Value,
        offset: i64,
        element: Type,
    ) -> Lift<Access> {
        let unit = element.bytes() as i64;
        let mut split = self.split(pointer, unit)?;
        if split.base.is_empty() && split.bytes >= LOW_ADDRESS {
            let base = self.precomputed(Expr::int(std::mem::take(&mut split.bytes)))?;
            split.base = base.read_vars();
        }
        split.bytes = split.bytes.wrapping_add(offset);
        let mut split = split.rounded(unit);
        for var in &mut split.base {
            *var = self.first_alike(*var)?;
        }
        split.base.sort_unstable();
        split.elements = self.unified(&split.elements)?;
        let key = (split.base.clone(), split.bytes, unit);
        if !self.memory.arrays.contains_key(&key) {
            let names = split.base.iter().map(|&var| self.function.var(var).name.as_str());
            let names: Vec<&str> = names.collect();
            let first = names.first().copied().unwrap_or("memory");
            // Several arrays may be cut from one base, and a reason must tell them apart.
            let name = match self.has_array(first) {
                false => first.to_owned(),
                true if names.len() > 1 => names.join("_plus_"),
                true if split.bytes != 0 => format!("{first}_plus_{}", split.bytes),
                true => format!("{first}_as_{element}"),
            };
            let array = self.add_array(name, element, Passed::Word(split.origin()));
            self.memory.arrays.insert(key.clone(), array);
            if unit > 1 {
                self.require(is_multiple(split.origin(), unit), "an array is not aligned");
            }
        }
        Ok(Access::checked(self.memory.arrays[&key], vec![split.elements]))
    }

    /// A number of bytes, of which the top `unused` bits will be shifted out. A narrow one need only
    /// be right modulo the size of its type, as `extended` checks the whole sum.
    fn wide(&mut self, value: Value, unused: u32) -> Lift<Expr> {
        let e = self.expr(value)?;
        Ok(if e.ty().bytes() < 8 {
            congruent(&e, e.ty().bits().saturating_sub(unused).max(1))
        } else {
            e
        })
    }

    /// The operation and the operands of a value that may be taken apart.
    fn parts(&self, value: Value) -> Option<(Opcode, &[Value])> {
        let inst = self.definition(value).filter(|_| self.is_written_out(value))?;
        Some((self.flow.opcode(inst), self.flow.function.dfg.inst_args(inst)))
    }

    fn split(&mut self, value: Value, unit: i64) -> Lift<Split> {
        let split = match self.memory.shadows.get(&(value, unit)) {
            Some(shadow) => shadow.clone(),
            None => self.take_apart(value, unit)?,
        };
        if !split.base.is_empty() {
            let known = self.memory.pointers.entry(self.flow.alike.first(value)).or_insert(unit);
            *known = unit.max(*known);
        }
        Ok(split)
    }

    fn take_apart(&mut self, value: Value, unit: i64) -> Lift<Split> {
        if let Some(bytes) = self.constant(value) {
            return Ok(match bytes.unsigned_abs() < BUILT_IN_ADDRESS {
                true => Split { bytes, ..Split::of(Expr::int(0)) },
                false => Split::at(self.precomputed(Expr::int(bytes))?),
            });
        }
        let parts = self.parts(value).map(|(opcode, operands)| (opcode, operands.to_vec()));
        match parts.as_ref().map(|(opcode, operands)| (*opcode, operands.as_slice())) {
            Some((Opcode::Iadd, &[a, b])) => {
                let is_moving = !self.is_fixed(value);
                Ok(self.summand(a, unit, is_moving)?.plus(self.summand(b, unit, is_moving)?))
            }
            Some((Opcode::Isub, &[a, b])) => {
                let subtracted = match self.constant(b) {
                    Some(bytes) => Split { bytes: bytes.wrapping_neg(), ..Split::of(Expr::int(0)) },
                    None => Split::of(binary(SUB, Expr::int(0), self.in_units(b, unit)?)),
                };
                Ok(self.split(a, unit)?.plus(subtracted))
            }
            Some((Opcode::Bor, &[a, b])) if self.is_sum(a, b) && unit > 1 => {
                Ok(self.split(a, unit)?.plus(self.split(b, unit)?))
            }
            Some((Opcode::Uextend, &[narrow]))
                if self.memory.may_fault
                    && self.type_of(narrow)? == Type::I32
                    && !self.invariants.is_data(narrow) =>
            {
                self.memory.has_heap = true;
                self.extended(narrow, false, unit)
            }
            Some(_) if unit == 1 => Ok(Split::of(self.wide(value, 0)?)),
            Some((Opcode::Ineg, &[a])) => {
                Ok(Split::of(binary(SUB, Expr::int(0), self.in_units(a, unit)?)))
            }
            Some((Opcode::Ishl, &[a, b])) if let Some(count) = self.constant(b) => {
                let count = count & i64::from(self.type_of(value)?.bits() - 1);
                self.multiple(a, 1 << count, unit)
            }
            Some((Opcode::Imul, &[a, b])) => self.product(value, [a, b], unit),
            Some((opcode @ (Opcode::Uextend | Opcode::Sextend), &[narrow])) => {
                self.extended(narrow, opcode == Opcode::Sextend, unit)
            }
            _ if self.is_fixed(value) => self.leaf(value, unit),
            _ if self.definition(value).is_none() => self.shadow(value, unit),
            _ if unit == 1 => Ok(Split::of(self.wide(value, 0)?)),
            _ => self.irregular_address(),
        }
    }

    fn irregular_address<T>(&self) -> Lift<T> {
        let reason = "an address is not a base that the loop leaves alone plus a multiple of the \
                      element's size";
        self.refuse(reason, Some("keep each array's base outside the loop, and index it"))
    }

    /// A pointer that is cut from a larger block before all loops is an array of its own.
    fn summand(&mut self, value: Value, unit: i64, is_moved: bool) -> Lift<Split> {
        let split = self.split(value, unit)?;
        let is_cut = is_moved
            && !self.is_inside(value)
            && self.flow.loops.innermost_loop(self.flow.block_of(value)).is_none()
            && !split.base.is_empty()
            && split.elements.as_int().is_none()
            && self.type_of(value)? == Type::I64;
        if !is_cut {
            return Ok(split);
        }
        Ok(Split::at(self.source(Source::Value(value), Type::I64, value.to_string())?))
    }

    /// An invariant is part of the base unless the host multiplies it somewhere.
    fn leaf(&mut self, value: Value, unit: i64) -> Lift<Split> {
        let e = self.expr(value)?;
        if self.flow.is_scaled[value] {
            return Ok(Split::of(self.quotient(cast(e, Type::I64), unit)?));
        }
        Ok(match e.kind() {
            // A part of a stack slot.
            ExprKind::Binary(ADD, slot, offset)
                if let (Some(bytes), Type::I64) = (offset.as_int(), e.ty()) =>
            {
                Split { bytes, ..Split::at(self.precomputed(slot.clone())?) }
            }
            _ => Split::at(self.precomputed(cast(unsigned(e), Type::I64))?),
        })
    }

    fn quotient(&mut self, bytes: Expr, unit: i64) -> Lift<Expr> {
        if unit == 1 {
            return Ok(bytes);
        }
        self.require(
            is_multiple(bytes.clone(), unit),
            "a stride is not a whole number of elements",
        );
        self.precomputed(binary(BinaryOp::Shr, bytes, Expr::int(unit.ilog2().into())))
    }

    fn multiple(&mut self, value: Value, factor: i64, unit: i64) -> Lift<Split> {
        let shared = 1 << factor.trailing_zeros().min(unit.ilog2());
        let elements = match unit / shared {
            1 => self.wide(value, factor.trailing_zeros())?,
            rest => self.in_units(value, rest)?,
        };
        Ok(Split::of(binary(MUL, elements, Expr::int(factor / shared))))
    }

    fn product(&mut self, value: Value, [a, b]: [Value; 2], unit: i64) -> Lift<Split> {
        let either = [(a, b), (b, a)];
        if let Some((other, factor)) =
            either.iter().find_map(|&(x, y)| Some((x, self.constant(y)?)))
        {
            return self.multiple(other, factor, unit);
        }
        let is_scaled = |&&(_, y): &&(Value, Value)| self.low_zeros(y) >= unit.ilog2();
        let is_stride = |&&(x, y): &&(Value, Value)| self.is_fixed(y) && !self.is_fixed(x);
        match either.iter().find(is_scaled).or_else(|| either.iter().find(is_stride)) {
            Some(&(x, y)) => Ok(Split::of(binary(MUL, self.wide(x, 0)?, self.in_units(y, unit)?))),
            None if self.is_fixed(value) => {
                let bytes = self.wide(value, 0)?;
                Ok(Split::of(self.quotient(bytes, unit)?))
            }
            None => self.irregular_address(),
        }
    }

    /// Whether `a | b` is `a + b`.
    fn is_sum(&self, a: Value, b: Value) -> bool {
        self.constant(b).is_some_and(|bits| bits >= 0 && bits >> self.low_zeros(a).min(63) == 0)
    }

    /// How many of a value's low bits are plainly zero.
    fn low_zeros(&self, value: Value) -> u32 {
        match self.parts(value) {
            _ if let Some(number) = self.constant(value) => number.trailing_zeros(),
            Some((Opcode::Iadd | Opcode::Isub | Opcode::Bor, &[a, b])) => {
                self.low_zeros(a).min(self.low_zeros(b))
            }
            Some((Opcode::Imul, &[a, b])) => self.low_zeros(a) + self.low_zeros(b),
            Some((Opcode::Ishl, &[a, b])) => {
                self.low_zeros(a) + (self.constant(b).unwrap_or(0) & 7) as u32
            }
            Some((Opcode::Uextend | Opcode::Sextend | Opcode::Ineg, &[a])) => self.low_zeros(a),
            _ => 0,
        }
    }

    /// A byte offset of fewer than 64 bits equals its split as long as that lies in its type.
    fn extended(&mut self, narrow: Value, is_signed: bool, unit: i64) -> Lift<Split> {
        let split = self.split(narrow, unit)?;
        let bits = self.type_of(narrow)?.bits();
        let least = if is_signed { -1 << (bits - 1) } else { 0 };
        let bytes = binary(MUL, split.elements.clone(), Expr::int(unit));
        let whole = binary(ADD, split.origin(), bytes);
        self.hazards.push(compare(CompareOp::Lt, whole.clone(), Expr::int(least)));
        self.hazards.push(compare(CompareOp::Ge, whole, Expr::int(least + (1 << bits))));
        Ok(split)
    }

    /// A number of bytes as a number of elements.
    pub(super) fn in_units(&mut self, value: Value, unit: i64) -> Lift<Expr> {
        if unit == 1 {
            return self.wide(value, 0);
        }
        let split = self.split(value, unit)?;
        self.distance(&Split::of(Expr::int(0)), split, unit)
    }

    /// The elements from the origin of `from` to `to`.
    fn distance(&mut self, from: &Split, to: Split, unit: i64) -> Lift<Expr> {
        let (elements, gap) = to.beyond(from, unit);
        let gap = match gap.as_int() {
            Some(0) => gap,
            Some(_) => return self.irregular_address(),
            None => self.quotient(gap, unit).and_then(|elements| self.precomputed(elements))?,
        };
        Ok(binary(ADD, elements, gap))
    }

    fn shadow(&mut self, parameter: Value, unit: i64) -> Lift<Split> {
        let flow = self.flow;
        let position = flow.function.dfg.value_def(parameter).num();
        let edges = incoming(flow.function, &flow.cfg, flow.block_of(parameter), position);
        let mut edges: Vec<_> =
            edges.filter_map(|(from, v)| Some((flow.order[from], v?))).collect();
        edges.sort_unstable();
        let is_possible = !self.memory.is_complete && self.memory.depth < DEEPEST_WALK;
        let Some(&(_, first)) = edges.first().filter(|_| is_possible) else {
            return self.irregular_address();
        };
        self.memory.depth += 1;
        let hazards = self.hazards.len();
        let mut split = self.split(first, unit)?.rounded(unit);
        if unit == 1 && split.base.is_empty() {
            split.elements = self.wide(parameter, 0)?;
            self.memory.shadows.insert((parameter, unit), split.clone());
            self.memory.depth -= 1;
            return Ok(split);
        }
        let var = self.function.add_var(parameter.to_string(), Type::I64, 1);
        split.elements = Expr::counter(var);
        self.memory.shadows.insert((parameter, unit), split.clone());
        self.memory.own_shadows.entry(parameter).or_default().push((unit, split.clone()));
        for (_, value) in edges {
            self.shadow_value(&split, value, unit)?;
        }
        self.hazards.truncate(hazards);
        self.memory.depth -= 1;
        Ok(split)
    }

    /// What an edge that passes `value` gives to a shadow.
    pub(super) fn shadow_value(&mut self, shadow: &Split, value: Value, unit: i64) -> Lift<Expr> {
        let split = self.split(value, unit)?;
        if !without(&shadow.base, &split.base).is_empty() {
            let help = Some("give each array a pointer of its own");
            return self.refuse("a pointer goes from one array to another", help);
        }
        self.distance(shadow, split, unit)
    }

    /// The size of the elements that a value points to, if the section goes through it.
    pub(super) fn element_size(&self, value: Value) -> Option<i64> {
        match self.parts(value) {
            _ if let Some(&unit) = self.memory.pointers.get(&self.flow.alike.first(value)) => {
                Some(unit)
            }
            Some((Opcode::Iadd, &[a, b])) => self.element_size(a).or_else(|| self.element_size(b)),
            Some((Opcode::Isub, &[a, _])) => self.element_size(a),
            _ => None,
        }
    }

    /// Addresses are too large for the model, so two are compared by their offsets from one base.
    /// Gives those, unless neither operand is an address that moves.
    pub(super) fn offsets(
        &mut self,
        condition: IntCC,
        operands: [Value; 2],
    ) -> Lift<Option<[Expr; 2]>> {
        let moving = operands.into_iter().filter(|&v| !self.is_fixed(v));
        let mut sized = moving.filter_map(|value| Some((value, self.element_size(value)?)));
        let (Some((pointer, unit)), Type::I64) = (sized.next(), self.type_of(operands[0])?) else {
            return Ok(None);
        };
        let from = self.split(pointer, unit)?.rounded(unit);
        let origin = from.origin();
        let is_low = compare(CompareOp::Lt, unsigned(origin.clone()), unsigned(Expr::int(1 << 62)));
        self.require(is_low, "an address is too large");
        let least = match condition {
            IntCC::Equal | IntCC::NotEqual => Expr::int(-FARTHEST_OFFSET),
            _ => {
                let room = binary(BinaryOp::Min, origin, Expr::int(1 << 32));
                self.precomputed(binary(SUB, Expr::int(0), room))?
            }
        };
        let mut offset = |value| {
            let (elements, gap) = self.split(value, unit)?.beyond(&from, unit);
            let gap = if gap.as_int().is_some() { gap } else { self.precomputed(gap)? };
            let offset = binary(ADD, binary(MUL, elements, Expr::int(unit)), gap);
            self.hazards.push(compare(CompareOp::Lt, offset.clone(), least.clone()));
            self.hazards.push(compare(CompareOp::Gt, offset.clone(), Expr::int(FARTHEST_OFFSET)));
            Ok(offset)
        };
        Ok(Some([offset(operands[0])?, offset(operands[1])?]))
    }
}
