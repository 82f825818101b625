//! Units other than the main one: wide code, and the bodies of threaded loops.
//!
//! A unit is built in place, where it can read any value. Once dead code is gone it is moved out,
//! and the values that it reads and gives back travel through a frame on its caller's stack.

use rustc_hash::FxHashSet;

use super::builder::{Builder, Context, Origin, ScopeKind};
use super::{
    Address, Call, CallKind, CallTarget, Generator, Import, Node, Program, Reg, Regs, Routine, Ty,
    Unit, frame, visit,
};
use crate::ir::{Type, VarId};

#[derive(Debug)]
pub(in crate::backend::cpu) struct Inline {
    unit: u32,
    slot: usize,
    /// The frame's address in the caller.
    frame: Reg,
    /// The unit's body, and the caller's nodes that run it.
    pub(super) bodies: [Vec<Node>; 2],
    /// Each value that it gives back: inside the unit, and in the caller.
    pub(super) outputs: Vec<(Reg, Reg)>,
}

impl Builder<'_> {
    /// Builds a unit's body from its parameters; `body` gives the values to hand back.
    fn inline(
        &mut self,
        generator: Generator,
        threaded: bool,
        body: impl FnOnce(&mut Self, [Reg; 4]) -> Regs,
    ) -> Inline {
        let (slot, frame) = (self.context.outgoing as usize, self.outgoing(0));
        self.program.stack_slots.push(0);
        let unit = self.program.units.len() as u32;
        self.open(ScopeKind::Plain);
        let parameters = [(); 4].map(|()| self.opaque(Ty::WORD, Origin::Counters));
        self.program.units.push(Unit { generator, parameters, body: Vec::new() });
        let caller = self.context;
        self.context = Context {
            generator,
            level: self.scopes.len() as u32 - 1,
            seat: parameters[1],
            threaded: threaded || caller.threaded,
            outgoing: self.program.stack_slots.len() as u32 - 1,
            simd: false,
            spare: None,
        };
        let values = body(self, parameters);
        self.context = caller;
        Inline {
            unit,
            slot,
            frame,
            bodies: [self.close(), Vec::new()],
            outputs: values.iter().map(|&value| (value, value)).collect(),
        }
    }

    /// Runs `body`, which assigns `vars`, as a unit of its own.
    pub fn call_unit(
        &mut self,
        generator: Generator,
        vars: &[VarId],
        body: impl FnOnce(&mut Self),
    ) {
        let checks = self.checks;
        let mut inline = self.inline(generator, false, |this, _| {
            body(this);
            this.current(vars)
        });
        for (output, result) in inline.outputs.iter_mut().zip(self.renew(vars)) {
            output.1 = result;
        }
        let status = self.opaque(Ty::scalar(Type::U32), Origin::Data);
        inline.bodies[1].push(Node::Call(Box::new(Call {
            target: CallTarget::Unit(self.import(Import::Unit(inline.unit))),
            arguments: Regs::from_elem(inline.frame, 1),
            result: Some(status),
            kind: self.call_kind(checks),
        })));
        self.push(Node::Inline(Box::new(inline)));
    }

    /// A unit can fail only if there are more checks than before it was built.
    fn call_kind(&self, checks_before: usize) -> CallKind {
        if self.checks > checks_before { CallKind::Fallible } else { CallKind::Effect }
    }

    /// Shares `trips` iterations among the threads. `body` runs those from a first to an end.
    pub fn launch_unit(
        &mut self,
        generator: Generator,
        trips: Reg,
        work: Reg,
        body: impl FnOnce(&mut Self, Reg, Reg),
    ) {
        self.program.uses_threads = true;
        let checks = self.checks;
        let mut inline = self.inline(generator, true, |this, parameters| {
            body(this, parameters[2], parameters[3]);
            Regs::new()
        });
        self.open(ScopeKind::Plain);
        let workspace = self.frame_word(frame::WORKSPACE);
        let entry = self.import(Import::Unit(inline.unit));
        let arguments = [workspace, entry, inline.frame, trips, work];
        let status = Some(self.opaque(Ty::scalar(Type::U32), Origin::Data));
        self.push_call(Routine::Launch, &arguments, status, self.call_kind(checks));
        inline.bodies[1] = self.close();
        self.push(Node::Inline(Box::new(inline)));
    }
}

/// Moves every unit out of `main`, and makes that the program's first.
pub(super) fn finish(program: &mut Program, mut main: Unit) {
    move_out(program, &mut main.body);
    program.units[0] = main;
}

fn move_out(program: &mut Program, nodes: &mut Vec<Node>) {
    for node in nodes.iter_mut() {
        for body in node.bodies_mut() {
            move_out(program, body);
        }
    }
    if !nodes.iter().any(|node| matches!(node, Node::Inline(_))) {
        return;
    }
    for node in std::mem::take(nodes) {
        match node {
            Node::Inline(inline) => separate(program, *inline, nodes),
            _ => nodes.push(node),
        }
    }
}

fn separate(program: &mut Program, inline: Inline, caller: &mut Vec<Node>) {
    let [mut body, call] = inline.bodies;
    let own_frame = program.units[inline.unit as usize].parameters[0];
    let load = |frame, word, to| Node::Load {
        to,
        address: Address::word(frame, word),
        mask: None,
        volatile: false,
    };
    let store =
        |frame, word, value| Node::Store { address: Address::word(frame, word), value, mask: None };
    let outputs = inline.outputs.iter().enumerate();
    body.extend((outputs.clone()).map(|(word, output)| store(own_frame, word, output.0)));
    // Values are numbered in order, so all that come before the parameters are the caller's.
    let (mut inputs, mut seen) = (Vec::new(), FxHashSet::default());
    visit(&body, &mut |node| {
        node.for_each_use(program, |reg| {
            if reg < own_frame && !program.is_constant(reg) && seen.insert(reg) {
                inputs.push((inline.outputs.len() + inputs.len(), reg));
            }
        });
    });
    let size = &mut program.stack_slots[inline.slot];
    *size = (*size).max(8 * (inline.outputs.len() + inputs.len()));
    caller.extend(inputs.iter().map(|&(word, reg)| store(inline.frame, word, reg)));
    caller.extend(call);
    caller.extend(outputs.map(|(word, output)| load(inline.frame, word, output.1)));
    body.splice(..0, inputs.iter().map(|&(word, reg)| load(own_frame, word, reg)));
    program.units[inline.unit as usize].body = body;
}
