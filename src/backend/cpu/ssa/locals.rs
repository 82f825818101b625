//! Local arrays: small ones on the stack, the others in the workspace's scratch memory.

use rustc_hash::FxHashMap;

use super::builder::{Array, Builder, Origin};

use super::{Address, Def, Op, Reg, Regs, Routine, Ty, frame};
use crate::ir::{ArrayId, BinaryOp, CallError, CompareOp, Expr, ScratchBlock, Stmt, Type};

/// Up to this many bytes are cleared without a call.
const CLEARED_IN_LINE: usize = 256;

/// Blocks that are used together start in different sets of the cache.
const STAGGER: i64 = 17 * 64;

/// Where a `Reserve` has put an array.
#[derive(Clone, Copy)]
pub(super) struct Reserved {
    address: Reg,
    /// The distance from one thread's block to the next, if each has one.
    pitch: Option<Reg>,
}

/// Scratch memory that is obtained on entry, so that a lack of it leaves the arguments unchanged.
pub(super) struct Reservation {
    array: ArrayId,
    /// Whether the array's life begins.
    reached: Reg,
    bytes: Reg,
    depth: usize,
    threaded: bool,
}

impl Builder<'_> {
    pub fn local(&mut self, array: ArrayId, zeroed: bool, body: &[Stmt]) {
        let size = self.function.array(array).element.bytes();
        let depth = self.scratch_depth;
        let (base, length, bytes) = match self.survey.stack.length(array) {
            Some(length) => {
                let bytes = (length * size).next_multiple_of(8);
                let base = self.stack_slot(bytes);
                (base, self.int(length as i64), self.int(bytes as i64))
            }
            None => self.scratch(array),
        };
        self.arrays[array.index()] = Array { base, length };
        self.touch(array);
        if zeroed {
            self.clear(base, bytes);
        }
        let outer = self.alive.len();
        self.alive.extend(self.function.may_overlap(array).then_some(array));
        self.statements(body);
        self.alive.truncate(outer);
        self.scratch_depth = depth;
    }

    /// Lays the blocks out in one piece of scratch, those of each thread together.
    pub fn reserve(&mut self, blocks: &[ScratchBlock], body: &[Stmt]) {
        let (mut ends, mut offsets) = ([Expr::int(0), Expr::int(0)], Vec::new());
        for block in blocks {
            let end = &mut ends[usize::from(block.is_per_thread)];
            let lines = block.bytes.plus(&Expr::int(STAGGER + 63)).floor_div(64);
            offsets.push(std::mem::replace(end, end.plus(&lines.times(&Expr::int(64)))));
        }
        let [shared, pitch] = ends;
        let bytes = self.value(&shared.plus(&pitch.times(&Expr::int(self.machine.threads as i64))));
        let depth = self.next_scratch_depth();
        let base = self.ask(Routine::Obtain, self.context.seat, depth, bytes);
        for (block, offset) in blocks.iter().zip(offsets) {
            let offset =
                self.value(&if block.is_per_thread { shared.plus(&offset) } else { offset });
            let pitch = block.is_per_thread.then(|| self.value(&pitch));
            let place = Reserved { address: self.add(base, offset), pitch };
            self.reserved.extend(block.arrays.iter().map(|&array| (array, place)));
        }
        let is_found = self.compare_with(CompareOp::Ne, base, 0);
        self.if_value(is_found, body, &[]);
        self.scratch_depth = depth;
    }

    fn next_scratch_depth(&mut self) -> usize {
        self.scratch_depth += 1;
        self.program.scratch_depths = self.program.scratch_depths.max(self.scratch_depth);
        self.scratch_depth - 1
    }

    fn clear(&mut self, base: Reg, bytes: Reg) {
        let (zero, one) = (self.int(0), self.int(1));
        match self.program.constant(bytes).map(|bytes| bytes as usize) {
            Some(bytes @ ..=CLEARED_IN_LINE) => {
                (0..bytes.div_ceil(8)).for_each(|word| self.put(Address::word(base, word), zero));
            }
            _ => self.call_writer(Routine::Fill, &[base, zero, bytes, one]),
        }
    }

    fn saturating_product(&mut self, a: Reg, b: Reg) -> Reg {
        let high = self.multiply_high(a, b);
        let overflows = self.compare_with(CompareOp::Ne, high, 0);
        let (greatest, product) = (self.bits(self.ty(a), u64::MAX), self.mul(a, b));
        self.select(overflows, greatest, product)
    }

    /// The address, length and size in bytes of an array that is not on the stack.
    fn scratch(&mut self, array: ArrayId) -> (Reg, Reg, Reg) {
        let declared = self.function.array(array);
        let mut length = None;
        for extent in declared.rows.iter().chain(&declared.inner) {
            let extent = self.value(extent);
            let extent = self.by(BinaryOp::Max, extent, 0);
            let extent = self.view(extent, Type::U64);
            length = Some(length.map_or(extent, |outer| self.saturating_product(outer, extent)));
        }
        let size = self.bits(Ty::scalar(Type::U64), declared.element.bytes() as u64);
        let length = length.unwrap_or_else(|| self.bits(self.ty(size), 0));
        let bytes = self.saturating_product(length, size);
        let base = match self.reserved.get(&array).copied() {
            Some(Reserved { address, pitch: None }) => address,
            Some(Reserved { address, pitch: Some(pitch) }) => {
                let own = self.mul(self.context.seat, pitch);
                self.add(address, own)
            }
            None => {
                let depth = self.next_scratch_depth();
                self.plan_reservation(array, bytes, depth);
                self.request(Routine::Obtain, self.context.seat, depth, bytes, array)
            }
        };
        (base, self.view(length, Type::I64), bytes)
    }

    fn ask(&mut self, how: Routine, seat: Reg, depth: usize, bytes: Reg) -> Reg {
        let (workspace, depth) = (self.frame_word(frame::WORKSPACE), self.int(depth as i64));
        self.call(how, &[workspace, seat, depth, bytes], Type::I64)
    }

    fn request(
        &mut self,
        how: Routine,
        seat: Reg,
        depth: usize,
        bytes: Reg,
        array: ArrayId,
    ) -> Reg {
        let answer = self.ask(how, seat, depth, bytes);
        let failed = self.compare_with(CompareOp::Eq, answer, 0);
        self.fail_if(failed, |this| CallError::OutOfMemory {
            array: this.function.array(array).name.clone(),
            span: this.function.array(array).span,
        });
        answer
    }

    /// Notes the array if its size, and the branches that lead to it, are known on entry.
    fn plan_reservation(&mut self, array: ArrayId, bytes: Reg, depth: usize) {
        if let Some(reached) = self.reach.condition
            && self.place(bytes).origin == Origin::Arguments
        {
            self.reservations.push(Reservation {
                array,
                reached,
                bytes,
                depth,
                threaded: self.context.threaded,
            });
        }
    }

    pub fn reserve_scratch(&mut self) {
        let mut copies = FxHashMap::default();
        for reservation in std::mem::take(&mut self.reservations) {
            let [reached, bytes] = [reservation.reached, reservation.bytes]
                .map(|reg| self.recompute(reg, &mut copies));
            let nothing = self.bits(self.ty(bytes), 0);
            let bytes = self.select(reached, bytes, nothing);
            let seats = if reservation.threaded { self.machine.threads } else { 1 };
            let seats = self.int(seats as i64);
            let (depth, array) = (reservation.depth, reservation.array);
            self.request(Routine::Reserve, seats, depth, bytes, array);
        }
    }

    /// Computes a value that depends only on the arguments again, here.
    fn recompute(&mut self, wanted: Reg, copies: &mut FxHashMap<Reg, Reg>) -> Reg {
        let mut pending = vec![wanted];
        while let Some(&reg) = pending.last() {
            let copy = match self.program.def(reg) {
                Def::Op(op, operands) => {
                    if let Some(missing) = operands.iter().find(|o| !copies.contains_key(*o)) {
                        pending.push(*missing);
                        continue;
                    }
                    let operands: Regs = operands.iter().map(|operand| copies[operand]).collect();
                    match op {
                        Op::And => self.and(operands[0], operands[1]),
                        Op::Or => self.or(operands[0], operands[1]),
                        Op::Xor => self.xor(operands[0], operands[1]),
                        _ => self.op(op, self.ty(reg), &operands),
                    }
                }
                _ => reg,
            };
            copies.insert(reg, copy);
            pending.pop();
        }
        copies[&wanted]
    }
}
