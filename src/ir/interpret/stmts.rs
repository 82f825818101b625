//! Closures for statements.

use super::exprs::NOWHERE;
use super::races::{Touch, is_threaded};
use super::{Eval, Flow, Memory, Run, State, Translator};
use crate::ir::{
    Access, ArrayId, Buffer, CallArgument, CallError, CalleeId, Expr, For, RawArgument,
    ScratchBlock, Stmt, StmtKind, Value, VarId,
};

/// Fills local arrays that need not be zeroed, so that a read before a write shows.
const JUNK: u64 = 0x5a5a_5a5a_5a5a_5a5a;

/// The address of a range with the given count of elements, or `None` after a trap.
type Range<'f> = Box<dyn Fn(&mut State, u64, u64) -> Option<usize> + 'f>;

#[inline(always)]
fn finish(s: &State) -> Flow {
    if s.trapped() { Flow::Stop } else { Flow::Next }
}

fn each_lane(s: &mut State, lanes: u8, value: &Eval) -> Vec<u64> {
    let values = (0..lanes.into()).map(|lane| {
        s.lane = lane;
        value(s)
    });
    let values = values.collect();
    s.lane = 0;
    values
}

impl<'f> Translator<'f> {
    pub(super) fn body(&self, body: &[Stmt]) -> Run<'f> {
        let mut steps = Vec::new();
        for stmt in body {
            steps.push(Translator { span: stmt.span, ..*self }.stmt(&stmt.kind));
        }
        if steps.len() == 1 {
            return steps.remove(0);
        }
        let steps = steps.into_boxed_slice();
        Box::new(move |s| {
            let mut rest = &*steps;
            while let [step, later @ ..] = rest {
                match step(s) {
                    Flow::Next => rest = later,
                    flow => return flow,
                }
            }
            Flow::Next
        })
    }

    fn stmt(&self, kind: &StmtKind) -> Run<'f> {
        match kind {
            StmtKind::Assign(var, value) => self.watch_assignment(*var, self.assign(*var, value)),
            StmtKind::Store(to, value) => self.store(to, value),
            StmtKind::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.expr(condition), self.body(then), self.body(otherwise));
                Box::new(move |s| match condition(s) {
                    _ if s.trapped() => Flow::Stop,
                    0 => otherwise(s),
                    _ => then(s),
                })
            }
            StmtKind::For(counted) => self.counted(counted),
            StmtKind::While(condition, body) => {
                let (condition, body) = (self.expr(condition), self.body(body));
                Box::new(move |s| {
                    while condition(s) != 0 && !s.trapped() {
                        match body(s) {
                            Flow::Next => {}
                            flow => return flow,
                        }
                    }
                    finish(s)
                })
            }
            &StmtKind::Block(label, ref body) => {
                let body = self.body(body);
                Box::new(move |s| match body(s) {
                    Flow::Exit(left) if left == label => Flow::Next,
                    flow => flow,
                })
            }
            &StmtKind::Exit(label) => Box::new(move |_| Flow::Exit(label)),
            StmtKind::Return(value) => {
                let value = self.expr(value.as_ref().unwrap_or(&Expr::int(0)));
                Box::new(move |s| {
                    s.returned = value(s);
                    Flow::Stop
                })
            }
            StmtKind::Local { array, zeroed, body } => self.local(*array, *zeroed, self.body(body)),
            &StmtKind::View { array, ref address, ref body } => {
                let (this, address, body) = (*self, self.expr(address), self.body(body));
                Box::new(move |s| {
                    let address = address(s);
                    s.arrays[array.index()] = this.reached(s, array, address);
                    if s.trapped() { Flow::Stop } else { body(s) }
                })
            }
            StmtKind::Fill { to, value, count } => self.fill(to, value, count),
            StmtKind::Copy { to, from, count } => self.copy(to, from, count),
            StmtKind::Call { callee, arguments, result } => {
                let call = self.call(*callee, arguments, *result);
                result.iter().fold(call, |call, &var| self.watch_assignment(var, call))
            }
            &StmtKind::Event(event) => Box::new(move |s| {
                if !s.events.contains(&event) {
                    s.events.push(event);
                }
                Flow::Next
            }),
            StmtKind::Prefetch(_) | StmtKind::Barrier => Box::new(|_| Flow::Next),
            StmtKind::Reserve(blocks, body) => self.reserve(blocks, self.body(body)),
            StmtKind::Simd { body, .. } => self.body(body),
        }
    }

    fn assign(&self, var: VarId, value: &Expr) -> Run<'f> {
        let (slot, lanes, value) = (self.slots[var.index()], value.lanes(), self.expr(value));
        if lanes == 1 {
            return Box::new(move |s| {
                s.slots[slot] = value(s);
                finish(s)
            });
        }
        Box::new(move |s| {
            let values = each_lane(s, lanes, &value);
            s.slots[slot..slot + values.len()].copy_from_slice(&values);
            finish(s)
        })
    }

    fn store(&self, to: &Access, value: &Expr) -> Run<'f> {
        let (ty, lanes) = (value.ty(), value.lanes());
        let address = self.watch_element(to.array, Touch::Write, self.address(to));
        let value = self.expr(value);
        let write = move |s: &State, bits, at| {
            if at != NOWHERE && !s.trapped() {
                // SAFETY: `address` gave an element of this type, and the verifier and the check
                // of the arguments have shown that its array may be written.
                unsafe { Value::from_bits(ty, bits).write(at as usize) };
            }
        };
        if lanes == 1 {
            return Box::new(move |s| {
                let (bits, at) = (value(s), address(s));
                write(s, bits, at);
                finish(s)
            });
        }
        Box::new(move |s| {
            let values = each_lane(s, lanes, &value);
            for (bits, at) in values.into_iter().zip(each_lane(s, lanes, &address)) {
                write(s, bits, at);
            }
            finish(s)
        })
    }

    fn counted(&self, counted: &For) -> Run<'f> {
        if !is_threaded(counted) {
            return self.in_order(counted, self.body(&counted.body));
        }
        let body = Translator { in_team: true, ..*self }.body(&counted.body);
        self.as_team(self.in_order(counted, self.as_member(counted.counter, body)))
    }

    fn in_order(&self, counted: &For, body: Run<'f>) -> Run<'f> {
        let body = self.watch_counter(counted.counter, body);
        let (start, end) = (self.expr(&counted.start), self.expr(&counted.end));
        let (slot, step) = (self.slots[counted.counter.index()], counted.step);
        Box::new(move |s| {
            let (mut at, end) = (start(s) as i64, end(s) as i64);
            while at < end && !s.trapped() {
                s.slots[slot] = at as u64;
                match body(s) {
                    Flow::Next => at = at.saturating_add(step),
                    flow => return flow,
                }
            }
            finish(s)
        })
    }

    /// Only notes the sizes, so that each array can be held to its block's.
    fn reserve(&self, blocks: &[ScratchBlock], body: Run<'f>) -> Run<'f> {
        let sized = |block: &ScratchBlock| (block.arrays.clone(), self.expr(&block.bytes));
        let blocks: Vec<(Vec<ArrayId>, Eval)> = blocks.iter().map(sized).collect();
        Box::new(move |s| {
            for (arrays, bytes) in &blocks {
                let bytes = bytes(s);
                s.reserved.extend(arrays.iter().map(|&array| (array, bytes)));
            }
            body(s)
        })
    }

    fn local(&self, array: ArrayId, zeroed: bool, body: Run<'f>) -> Run<'f> {
        let (declared, span) = (self.function.array(array), self.span);
        let extents: Vec<Eval> =
            declared.rows.iter().chain(&declared.inner).map(|e| self.expr(e)).collect();
        Box::new(move |s| {
            let times = |product: u64, extent: &Eval| {
                product.saturating_mul((extent(s) as i64).max(0) as u64)
            };
            let length = extents.iter().fold(1, times);
            let bytes = length.saturating_mul(declared.element.bytes() as u64);
            let fits = s.reserved.get(&array).is_none_or(|&reserved| bytes <= reserved);
            let buffer = fits.then(|| Buffer::zeroed(declared.element, length as usize));
            let Some(mut buffer) = buffer.flatten() else {
                return s.fail(CallError::OutOfMemory { array: declared.name.clone(), span });
            };
            if !zeroed {
                let junk = Value::from_bits(declared.element, JUNK);
                (0..buffer.len()).for_each(|index| _ = buffer.set(index, junk));
            }
            let memory =
                Memory { address: buffer.address_mut(), length, first_team: s.races.teams.len() };
            let outer = std::mem::replace(&mut s.arrays[array.index()], memory);
            let flow = body(s);
            s.arrays[array.index()] = outer;
            flow
        })
    }

    /// Takes the offset and the count.
    fn range(&self, access: &Access, touch: Touch) -> Range<'f> {
        let (this, array, checked) = (*self, access.array, access.checked);
        let bytes = self.function.array(array).element.bytes();
        Box::new(move |s, offset, count| {
            let (memory, offset) = match this.function.is_pointed(array) {
                true => (this.reached(s, array, offset), 0),
                false => (s.arrays[array.index()], offset),
            };
            if offset.checked_add(count).is_none_or(|end| end > memory.length) {
                s.fail(this.out_of_bounds(array, checked, offset));
            } else if this.in_team {
                for at in offset..offset + count {
                    this.record(s, array, touch, memory.address + at as usize * bytes);
                }
            }
            (!s.trapped()).then(|| memory.address + offset as usize * bytes)
        })
    }

    fn fill(&self, to: &Access, value: &Expr, count: &Expr) -> Run<'f> {
        let (ty, range) = (value.ty(), self.range(to, Touch::Write));
        let (offset, value, count) = (self.offset(to), self.expr(value), self.expr(count));
        Box::new(move |s| {
            let (offset, value, count) = (offset(s), Value::from_bits(ty, value(s)), count(s));
            if count != 0
                && let Some(start) = range(s, offset, count)
            {
                for index in 0..count as usize {
                    // SAFETY: the range is in bounds, in an array of this type that may be written.
                    unsafe { value.write(start + index * ty.bytes()) };
                }
            }
            finish(s)
        })
    }

    fn copy(&self, to: &Access, from: &Access, count: &Expr) -> Run<'f> {
        let bytes = self.function.array(to.array).element.bytes();
        let (to_range, from_range) = (self.range(to, Touch::Write), self.range(from, Touch::Read));
        let (to, from, count) = (self.offset(to), self.offset(from), self.expr(count));
        Box::new(move |s| {
            let (to, from, count) = (to(s), from(s), count(s));
            if count != 0
                && let Some(to) = to_range(s, to, count)
                && let Some(from) = from_range(s, from, count)
            {
                // SAFETY: both ranges are in bounds and have one type, and `to` may be written.
                unsafe { std::ptr::copy(from as *const u8, to as *mut u8, count as usize * bytes) };
            }
            finish(s)
        })
    }

    fn call(&self, callee: CalleeId, arguments: &[CallArgument], result: Option<VarId>) -> Run<'f> {
        let (callee, span) = (&self.function.callees[callee.index()], self.span);
        let translate = |argument: &CallArgument| match argument {
            CallArgument::Scalar(e) => (e.ty(), self.expr(e), None),
            CallArgument::Array(access) => {
                let ty = self.function.array(access.array).element;
                (ty, self.offset(access), Some((access.array, self.range(access, Touch::Read))))
            }
        };
        let arguments: Vec<_> = arguments.iter().map(translate).collect();
        let result = result.map(|var| self.slots[var.index()]);
        Box::new(move |s| {
            let mut passed = Vec::new();
            for (ty, value, array) in &arguments {
                let mut raw = RawArgument { bits: value(s), length: 0 };
                if let Some((array, range)) = array {
                    let Some(address) = range(s, raw.bits, 0) else {
                        return Flow::Stop;
                    };
                    raw.length = s.arrays[array.index()].length - raw.bits;
                    raw.bits = address as u64;
                }
                passed.push((*ty, array.is_some(), raw));
            }
            if s.trapped() {
                return Flow::Stop;
            }
            // SAFETY: each array is the tail of a live one, which is writable if the effect writes.
            match (unsafe { callee.invoke(&passed, span) }, result) {
                (Err(error), _) => return s.fail(error),
                (Ok(bits), Some(slot)) => s.slots[slot] = bits,
                (Ok(_), None) => {}
            }
            Flow::Next
        })
    }
}
