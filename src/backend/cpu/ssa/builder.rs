//! The state of the translation, and where each value goes: numbered, and out of every loop in
//! which it does not change.

use rustc_hash::{FxHashMap, FxHashSet};

use super::address::{Location, Stepping};
use super::control::OpenBlock;
use super::locals::Reservation;
use super::polynomial::Polynomial;
use super::reach::Reach;
use super::survey::Survey;
use super::{Address, Def, Generator, Import, Node, Op, Operands, Program, Reg, Ty, frame};
use crate::ir::{ArrayId, CallError, Capabilities, Event, Function, Machine, Span, Value};

/// As far as the lanes of the widest vector reach, at the longest stride that is shuffled.
pub(super) const SPARE_BYTES: usize = 256;

/// The least predictable thing that a value depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// It could be computed on entry.
    Arguments,
    Counters,
    Data,
}

/// Where a value is defined.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// The position of its scope in `Builder::scopes`.
    pub level: u32,
    /// The serial number of that scope, which tells whether it is still open.
    pub serial: u32,
    /// How many loops are around it.
    pub depth: u32,
    pub origin: Origin,
}

/// A list of nodes that is being written.
pub(super) struct Scope {
    pub nodes: Vec<Node>,
    serial: u32,
    depth: u32,
    pub kind: ScopeKind,
}

pub(super) enum ScopeKind {
    Plain,
    /// The body of a loop; an innermost counted one steps pointers.
    Loop(Option<Box<Stepping>>),
}

/// The unit that is being written.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub generator: Generator,
    /// The level of its outermost scope. No value is hoisted above it or reused from there.
    pub level: u32,
    pub seat: Reg,
    pub threaded: bool,
    /// The stack slot that all its calls share: see `Builder::outgoing`.
    pub outgoing: u32,
    /// Whether it is inside a `Simd` region.
    pub simd: bool,
    /// Its entry of `Program::stack_slots` for accesses that must have no effect.
    pub spare: Option<u32>,
}

/// What a variable holds. Indices stay symbolic, so that addresses can take them apart.
#[derive(Clone, Default)]
pub(super) enum Binding {
    #[default]
    Zero,
    Reg(Reg),
    Index(Polynomial),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Array {
    pub base: Reg,
    pub length: Reg,
}

/// What identifies a load, and the time of the last store that might have changed its result.
pub(super) type LoadKey = (Address, Ty, Option<Reg>, u32);

/// The same for a load that may take several instructions: its array, its offset, the stride or the
/// distances of its lanes with their mask, and whether it is checked.
pub(super) type AccessKey = (Array, Polynomial, Option<(Reg, Option<Reg>)>, bool, Ty, u32);

pub(super) struct Builder<'a> {
    pub function: &'a Function,
    pub machine: &'a Machine,
    pub survey: Survey,
    pub program: Program,
    pub places: Vec<Placement>,
    pub scopes: Vec<Scope>,
    serials: u32,
    pub context: Context,
    numbered: FxHashMap<(Ty, Def), Reg>,
    interned_bytes: FxHashMap<Box<[u8]>, u32>,
    /// The entries of `Program::imports` that are routines.
    routines: Vec<usize>,
    /// The positions in `Program::events`.
    pub events: FxHashMap<Event, usize>,
    pub computed: FxHashMap<Polynomial, Reg>,
    pub loaded: FxHashMap<LoadKey, (Reg, Placement)>,
    pub accessed: FxHashMap<AccessKey, (Reg, Placement)>,
    /// Where each whole vector of integers was loaded from, and when that had last changed.
    pub loaded_from: FxHashMap<Reg, (Location, u32)>,
    /// The truth value or mask for which each of these numbers is 0 or 1.
    pub truths: FxHashMap<Reg, Reg>,
    /// The divisors by which any number may be divided.
    pub harmless_divisors: FxHashSet<Reg>,
    /// The conditions known to be false, since a check has passed.
    pub passed: FxHashMap<Reg, Placement>,
    /// For each class of memory, the time of its last store. Arguments are one class, the first.
    pub stored_at: Vec<u32>,
    /// The last time at which any memory may have changed.
    pub clobbered_at: u32,
    pub time: u32,
    pub vars: Vec<Binding>,
    pub arrays: Vec<Array>,
    pub blocks: Vec<OpenBlock>,
    pub reach: Reach,
    /// How many checks have been built.
    pub checks: usize,
    pub reservations: Vec<Reservation>,
    pub reserved: FxHashMap<ArrayId, super::locals::Reserved>,
    /// The reachable local arrays that are alive.
    pub alive: Vec<ArrayId>,
    pub scratch_depth: usize,
    pub main_frame: Reg,
    pub span: Span,
    /// The first thing found that cannot be compiled.
    pub unsupported: Option<&'static str>,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a Function, machine: &'a Machine) -> Builder<'a> {
        Builder {
            function,
            machine,
            survey: Survey::new(function),
            program: Program {
                instruction_set: machine.can.instruction_set,
                permutes_bytes: machine.can.permute_bytes,
                stack_slots: vec![0],
                ..Program::default()
            },
            places: Vec::new(),
            scopes: Vec::new(),
            serials: 0,
            context: Context {
                generator: Generator::Cranelift,
                level: 0,
                seat: Reg(0),
                threaded: false,
                outgoing: 0,
                simd: false,
                spare: None,
            },
            numbered: FxHashMap::default(),
            interned_bytes: FxHashMap::default(),
            routines: Vec::new(),
            events: FxHashMap::default(),
            computed: FxHashMap::default(),
            loaded: FxHashMap::default(),
            accessed: FxHashMap::default(),
            loaded_from: FxHashMap::default(),
            truths: FxHashMap::default(),
            harmless_divisors: FxHashSet::default(),
            passed: FxHashMap::default(),
            stored_at: vec![0; function.arrays.len() + 1],
            clobbered_at: 0,
            time: 0,
            vars: vec![Binding::Zero; function.vars.len()],
            arrays: vec![Array::default(); function.arrays.len()],
            blocks: Vec::new(),
            reach: Reach::default(),
            checks: 0,
            reservations: Vec::new(),
            reserved: FxHashMap::default(),
            alive: Vec::new(),
            scratch_depth: 0,
            main_frame: Reg(0),
            span: Span::default(),
            unsupported: None,
        }
    }

    pub fn ty(&self, reg: Reg) -> Ty {
        self.program.ty(reg)
    }

    pub fn place(&self, reg: Reg) -> Placement {
        self.places[reg.index()]
    }

    pub fn generator(&self) -> Generator {
        self.context.generator
    }

    /// What the current unit may use. Cranelift reaches only its own part of any machine.
    pub fn can(&self) -> &'a Capabilities {
        match self.generator() {
            Generator::Cranelift if self.best_generator() == Generator::X86 => {
                &Capabilities::PORTABLE
            }
            _ => &self.machine.can,
        }
    }

    pub fn open(&mut self, kind: ScopeKind) {
        let outside = self.scopes.last().map_or(0, |scope| scope.depth);
        self.serials += 1;
        self.scopes.push(Scope {
            nodes: Vec::new(),
            serial: self.serials,
            depth: outside + u32::from(matches!(kind, ScopeKind::Loop(_))),
            kind,
        });
    }

    pub fn close(&mut self) -> Vec<Node> {
        self.scopes.pop().expect("only an open scope is closed").nodes
    }

    pub fn push(&mut self, node: Node) {
        let level = self.scopes.len() - 1;
        self.scopes[level].nodes.push(node);
    }

    fn place_at(&self, level: usize, origin: Origin) -> Placement {
        let scope = &self.scopes[level];
        Placement { level: level as u32, serial: scope.serial, depth: scope.depth, origin }
    }

    pub fn here(&self, origin: Origin) -> Placement {
        self.place_at(self.scopes.len() - 1, origin)
    }

    /// Whether what was computed at `place` is at hand in the current unit.
    pub fn is_available(&self, place: Placement) -> bool {
        let scope = self.scopes.get(place.level as usize);
        place.level >= self.context.level && scope.is_some_and(|s| s.serial == place.serial)
    }

    fn define(&mut self, ty: Ty, def: Def, place: Placement) -> Reg {
        self.program.values.push((ty, def));
        self.places.push(place);
        Reg(self.places.len() as u32 - 1)
    }

    /// A value that a node of the current scope will define.
    pub fn opaque(&mut self, ty: Ty, origin: Origin) -> Reg {
        self.define(ty, Def::Opaque, self.here(origin))
    }

    /// A value that the node of the scope at `level` will define.
    pub fn opaque_at(&mut self, ty: Ty, level: usize) -> Reg {
        self.define(ty, Def::Opaque, self.place_at(level, Origin::Counters))
    }

    fn floating(&mut self, ty: Ty, def: Def) -> Reg {
        if let Some(&reg) = self.numbered.get(&(ty, def)) {
            return reg;
        }
        let reg = self.define(ty, def, self.place_at(0, Origin::Arguments));
        self.numbered.insert((ty, def), reg);
        reg
    }

    /// The low bits of `bits` in every lane.
    pub fn bits(&mut self, ty: Ty, bits: u64) -> Reg {
        self.floating(ty, Def::Constant(Value::from_bits(ty.element, bits).bits()))
    }

    pub fn int(&mut self, value: i64) -> Reg {
        self.bits(Ty::WORD, value as u64)
    }

    pub fn float(&mut self, ty: Ty, value: f64) -> Reg {
        self.bits(ty, Value::from_float(ty.element, value).bits())
    }

    /// The value of a scalar constant, or of each lane of a uniform one.
    pub fn known(&self, reg: Reg) -> Option<Value> {
        Some(Value::from_bits(self.ty(reg).element, self.program.constant(reg)?))
    }

    pub fn intern(&mut self, bytes: &[u8]) -> u32 {
        if let Some(&entry) = self.interned_bytes.get(bytes) {
            return entry;
        }
        let entry = self.program.bytes.len() as u32;
        self.program.bytes.push(bytes.into());
        self.interned_bytes.insert(bytes.into(), entry);
        entry
    }

    pub fn vector_of_bytes(&mut self, ty: Ty, bytes: &[u8]) -> Reg {
        let entry = self.intern(bytes);
        self.floating(ty, Def::Bytes(entry))
    }

    /// The result of an operation, if it is at hand.
    pub fn numbered_op(&self, op: Op, ty: Ty, operands: &[Reg]) -> Option<Reg> {
        let reg = self.numbered.get(&(ty, Def::Op(op, Operands::new(operands))));
        reg.copied().filter(|&reg| self.is_available(self.place(reg)))
    }

    /// An operation that the current unit can do, just outside the outermost loop in which
    /// its operands do not change.
    pub fn op(&mut self, op: Op, ty: Ty, operands: &[Reg]) -> Reg {
        if let Some(reg) = self.numbered_op(op, ty, operands) {
            return reg;
        }
        let def = Def::Op(op, Operands::new(operands));
        let (mut needed, mut origin) = (self.context.level, Origin::Arguments);
        for &operand in operands {
            needed = needed.max(self.place(operand).level);
            origin = origin.max(self.place(operand).origin);
        }
        let mut level = needed as usize;
        // An integer division must stay behind the test of its divisor.
        if matches!(op, Op::Div | Op::Rem) && !ty.element.is_float() {
            origin = Origin::Data;
            if !self.harmless_divisors.contains(&operands[1]) {
                level = self.scopes.len() - 1;
            }
        }
        while (self.scopes.get(level + 1)).is_some_and(|s| !matches!(s.kind, ScopeKind::Loop(_))) {
            level += 1;
        }
        let reg = self.define(ty, def, self.place_at(level, origin));
        self.scopes[level].nodes.push(Node::Pure(reg));
        self.numbered.insert((ty, def), reg);
        reg
    }

    /// An operation on values known on entry that is computed nowhere, unless it is recomputed.
    pub fn detached(&mut self, op: Op, operands: &[Reg]) -> Reg {
        let def = Def::Op(op, Operands::new(operands));
        self.define(self.ty(operands[0]), def, self.here(Origin::Arguments))
    }

    /// The address of a new piece of the current unit's stack.
    pub fn stack_slot(&mut self, bytes: usize) -> Reg {
        self.program.stack_slots.push(bytes);
        let slot = self.program.stack_slots.len() as u32 - 1;
        self.op(Op::Stack(slot), Ty::WORD, &[])
    }

    /// The address of `SPARE_BYTES` whose contents do not matter.
    pub fn spare_slot(&mut self) -> Reg {
        let slot = *self.context.spare.get_or_insert_with(|| {
            self.program.stack_slots.push(SPARE_BYTES);
            self.program.stack_slots.len() as u32 - 1
        });
        self.op(Op::Stack(slot), Ty::WORD, &[])
    }

    /// The address of `bytes` for one call or one check. They share it, so that the frame stays small.
    pub fn outgoing(&mut self, bytes: usize) -> Reg {
        let size = &mut self.program.stack_slots[self.context.outgoing as usize];
        *size = bytes.max(*size);
        self.op(Op::Stack(self.context.outgoing), Ty::WORD, &[])
    }

    /// A load that is not shared with any other.
    pub fn fetch(&mut self, ty: Ty, address: Address, origin: Origin) -> Reg {
        let to = self.opaque(ty, origin);
        self.push(Node::Load { to, address, mask: None, volatile: false });
        to
    }

    /// A store to memory that only `fetch` reads.
    pub fn put(&mut self, address: Address, value: Reg) {
        self.push(Node::Store { address, value, mask: None });
    }

    pub fn frame_word(&mut self, word: usize) -> Reg {
        self.fetch(Ty::WORD, Address::word(self.main_frame, word), Origin::Data)
    }

    pub fn import(&mut self, import: Import) -> Reg {
        let imports = &self.program.imports;
        let same = |&entry: &usize| matches!((&imports[entry], &import), (Import::Routine(a), Import::Routine(b)) if a == b);
        let entry = self.routines.iter().copied().find(same).unwrap_or_else(|| {
            let entry = self.program.imports.len();
            self.routines.extend(matches!(import, Import::Routine(_)).then_some(entry));
            self.program.imports.push(import);
            entry
        });
        let table = self.frame_word(frame::IMPORTS);
        self.fetch(Ty::WORD, Address::word(table, entry), Origin::Data)
    }

    /// Stops the call with `fault` if `condition` holds.
    pub fn fail_if(&mut self, condition: Reg, fault: impl FnOnce(&Self) -> CallError) {
        let passed = self.passed.get(&condition);
        if self.program.constant(condition) == Some(0)
            || passed.is_some_and(|&place| self.is_available(place))
        {
            return;
        }
        self.passed.insert(condition, self.here(Origin::Data));
        self.checks += 1;
        let fault = fault(self);
        if self.program.faults.last() != Some(&fault) {
            self.program.faults.push(fault);
        }
        let status = self.program.faults.len() as u32;
        self.push(Node::Fail { condition, status });
    }

    /// Forgets all loads.
    pub fn clobber_memory(&mut self) {
        self.time += 1;
        self.clobbered_at = self.time;
    }
}
