//! Statements that call out of the generated code or report to the caller.

use super::builder::{Array, Binding, Builder, Origin};
use super::{
    Address, Call, CallKind, CallSite, CallTarget, Import, Node, Reg, Regs, Routine, Ty, frame,
    unsigned,
};
use crate::ir::{Access, BinaryOp, CallArgument, CalleeId, CompareOp, Event, Expr, Type, VarId};

impl Builder<'_> {
    pub fn push_call(
        &mut self,
        routine: Routine,
        arguments: &[Reg],
        result: Option<Reg>,
        kind: CallKind,
    ) {
        let target = CallTarget::Pointer(self.import(Import::Routine(routine)));
        self.push(Node::Call(Box::new(Call { target, arguments: arguments.into(), result, kind })));
    }

    pub fn call_pure(&mut self, routine: Routine, arguments: &[Reg], returns: Ty) -> Reg {
        let result = self.opaque(returns, Origin::Data);
        self.push_call(routine, arguments, Some(result), CallKind::Pure);
        result
    }

    /// Calls a routine that returns a `returns`.
    pub fn call(&mut self, routine: Routine, arguments: &[Reg], returns: Type) -> Reg {
        let result = self.opaque(Ty::scalar(returns), Origin::Data);
        self.push_call(routine, arguments, Some(result), CallKind::Effect);
        result
    }

    /// Calls a routine that writes to arrays and returns nothing.
    pub fn call_writer(&mut self, routine: Routine, arguments: &[Reg]) {
        self.push_call(routine, arguments, None, CallKind::Effect);
        self.clobber_memory();
    }

    /// The address of the element at `offset`, after checking that `count` elements follow.
    fn range(&mut self, access: &Access, (array, offset): (Array, Reg), count: Reg) -> Reg {
        if access.checked {
            self.check_bounds(CompareOp::Gt, offset, array.length, access.array);
            let room = self.sub(array.length, offset);
            self.check_bounds(CompareOp::Gt, count, room, access.array);
        }
        let size = self.int(self.function.array(access.array).element.bytes() as i64);
        let bytes = self.mul(offset, size);
        self.add(array.base, bytes)
    }

    fn whole_offset(&mut self, access: &Access) -> (Array, Reg) {
        let offset = self.offset(access);
        (self.arrays[access.array.index()], self.compute(&offset))
    }

    pub fn fill(&mut self, to: &Access, value: &Expr, count: &Expr) {
        let offset = self.whole_offset(to);
        let (bits, count) = (self.word_of(value), self.value(count));
        let size = self.int(value.ty().bytes() as i64);
        let some = self.compare_with(CompareOp::Ne, count, 0);
        self.when(some, |this| {
            let start = this.range(to, offset, count);
            this.call_writer(Routine::Fill, &[start, bits, count, size]);
        });
    }

    pub fn copy(&mut self, to: &Access, from: &Access, count: &Expr) {
        let (target, source) = (self.whole_offset(to), self.whole_offset(from));
        let count = self.value(count);
        let size = self.int(self.function.array(to.array).element.bytes() as i64);
        let some = self.compare_with(CompareOp::Ne, count, 0);
        self.when(some, |this| {
            let (to, from) = (this.range(to, target, count), this.range(from, source, count));
            let bytes = this.mul(count, size);
            this.call_writer(Routine::Copy, &[to, from, bytes]);
        });
    }

    /// Passes two words for each argument, as `RawArgument`s, and takes the result from the first.
    pub fn call_host(&mut self, id: CalleeId, arguments: &[CallArgument], result: Option<VarId>) {
        let (mut words, mut kinds) = (Regs::new(), Vec::new());
        let zero = self.int(0);
        for argument in arguments {
            match argument {
                CallArgument::Scalar(e) => {
                    words.extend([self.word_of(e), zero]);
                    kinds.push((e.ty(), false));
                }
                CallArgument::Array(access) => {
                    let offset = self.whole_offset(access);
                    words.extend([
                        self.range(access, offset, zero),
                        self.sub(offset.0.length, offset.1),
                    ]);
                    kinds.push((self.function.array(access.array).element, true));
                }
            }
        }
        let callee = &self.function.callees[id.index()];
        if callee.fails_assertion() && !self.function.interface.is_linked {
            // With no call, the kernel can still be saved.
            let always = self.compare_with(CompareOp::Eq, zero, 0);
            return self.fail_if(always, |this| callee.failure(this.span));
        }
        let buffer = self.outgoing(8 * words.len().max(1));
        for (position, &word) in words.iter().enumerate() {
            self.put(Address::word(buffer, position), word);
        }
        let site = self.import(Import::Site(Box::new(CallSite {
            callee: callee.clone(),
            arguments: kinds,
            span: self.span,
        })));
        if self.function.interface.is_linked {
            // The site is then code, which passes the arguments on.
            let call = Call {
                target: CallTarget::Pointer(site),
                arguments: Regs::from_elem(buffer, 1),
                result: None,
                kind: CallKind::Effect,
            };
            self.push(Node::Call(Box::new(call)));
        } else {
            let status = self.call(Routine::CallHost, &[site, buffer], Type::U32);
            let failed = self.compare_with(CompareOp::Ne, status, 0);
            self.fail_if(failed, |this| callee.failure(this.span));
        }
        self.clobber_memory();
        if let Some(var) = result {
            let value = self.fetch(self.carried_type(var), Address::word(buffer, 0), Origin::Data);
            self.vars[var.index()] = Binding::Reg(value);
        }
    }

    /// Calls the C function at the first scalar argument with the others. Without any, it only
    /// keeps what follows from starting early.
    pub fn call_address(&mut self, arguments: &[CallArgument], result: Option<VarId>) {
        let mut scalars = Regs::new();
        for argument in arguments {
            // An array only says what the call touches. Its address is among the scalars.
            if let CallArgument::Scalar(e) = argument {
                scalars.push(self.value(e));
            }
        }
        if scalars.is_empty() {
            return self.call_writer(Routine::SpeculationBarrier, &[]);
        }
        let target = CallTarget::Host(scalars.remove(0));
        let value = result.map(|var| self.opaque(self.carried_type(var), Origin::Data));
        let call = Call { target, arguments: scalars, result: value, kind: CallKind::Effect };
        self.push(Node::Call(Box::new(call)));
        self.clobber_memory();
        if let Some((var, value)) = result.zip(value) {
            self.vars[var.index()] = Binding::Reg(value);
        }
    }

    pub fn event(&mut self, event: Event) {
        let events = &mut self.program.events;
        let position = *self.events.entry(event).or_insert_with(|| {
            events.push(event);
            events.len() - 1
        });
        let addresses = [frame::CLOCK, frame::EVENTS + position]
            .map(|word| Address::word(self.main_frame, word));
        let ty = Ty::scalar(unsigned(8));
        let [clock, seen] = addresses.map(|address| self.fetch(ty, address, Origin::Data));
        let (one, first) = (self.bits(ty, 1), self.binary(BinaryOp::Min, seen, clock));
        let later = self.add(clock, one);
        self.put(addresses[0], later);
        self.put(addresses[1], first);
    }
}
