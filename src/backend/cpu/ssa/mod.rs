//! The form that both code generators read: structured SSA with machine addresses.
//!
//! Building it does all that Cranelift and the wide emitter should not each do for themselves:
//! value numbering, hoisting, address arithmetic, emulation of what the target lacks, run-time
//! checks, and the split into machine functions, called units.

mod address;
mod arithmetic;
mod bounds;
mod builder;
mod choice;
mod control;
mod convert;
mod counts;
mod divide;
mod effects;
mod expr;
mod indexed;
mod lanes;
mod locals;
mod masks;
mod outline;
mod pointed;
mod polynomial;
mod prune;
mod reach;
mod speculate;
mod stmt;
mod survey;

use smallvec::SmallVec;

use crate::ir::{
    CallError, Callee, CompareOp, Event, InstructionSet, MathFn, PackedOp, Span, Type,
};
pub(super) use stmt::build;

/// The words at the start of the main unit's frame. One word for each event follows.
pub(super) mod frame {
    pub const ARGUMENTS: usize = 0;
    pub const IMPORTS: usize = 1;
    pub const WORKSPACE: usize = 2;
    pub const RESULT: usize = 3;
    /// Counts events. Each event's word holds the count at which it was first seen.
    pub const CLOCK: usize = 4;
    pub const EVENTS: usize = 5;

    /// The word of an event that has not been seen.
    pub const UNSEEN: u64 = u64::MAX;

    /// Runs `call` on a fresh frame. With many kinds of event that allocates.
    #[inline]
    pub fn with_new<T>(
        (arguments, imports): (*const crate::ir::RawArgument, *const usize),
        events: usize,
        call: impl FnOnce(&mut [u64]) -> T,
    ) -> T {
        let mut few = [UNSEEN; 32];
        let mut many;
        let words = if EVENTS + events <= few.len() {
            &mut few[..EVENTS + events]
        } else {
            many = vec![UNSEEN; EVENTS + events];
            &mut many[..]
        };
        words[ARGUMENTS] = arguments.expose_provenance() as u64;
        words[IMPORTS] = imports.expose_provenance() as u64;
        (words[RESULT], words[CLOCK]) = (0, 0);
        call(words)
    }
}

/// A value, defined once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Reg(u32);

impl Reg {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A scalar, or a vector in the low bytes of a register whose other bytes are unspecified.
///
/// Vectors of `Bool` exist only in mask registers. Elsewhere a mask is a vector of
/// signed integers, 0 or -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ty {
    pub element: Type,
    pub lanes: u8,
}

impl Ty {
    pub const WORD: Ty = Ty::scalar(Type::I64);

    pub const fn scalar(element: Type) -> Ty {
        Ty { element, lanes: 1 }
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn bytes(self) -> usize {
        self.element.bytes() * usize::from(self.lanes)
    }

    pub fn with(self, element: Type) -> Ty {
        Ty { element, ..self }
    }
}

pub(super) fn signed(bytes: usize) -> Type {
    [Type::I8, Type::I16, Type::I32, Type::I64][bytes.ilog2() as usize]
}

pub(super) fn unsigned(bytes: usize) -> Type {
    [Type::U8, Type::U16, Type::U32, Type::U64][bytes.ilog2() as usize]
}

/// An operation without effects. Signedness is that of the first operand's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Add,
    Sub,
    Mul,
    /// The high half of an unsigned product.
    MulHigh,
    /// The product of the low halves of 64-bit lanes.
    MulLowHalves,
    Packed(PackedOp),
    /// A `U64` that is zero unless some lane of a mask is on. A mask in a vector fills whole 16 bytes.
    Any,
    /// For floats; or for scalar integers of 32 or 64 bits whose quotient exists.
    Div,
    Rem,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// The count is less than the width, or for scalars of 32 or 64 bits taken modulo that. A vector's count may be a scalar `U64`.
    Shl,
    Shr,
    /// To the left by a constant scalar, for 32 and 64 bits.
    Rotate,
    /// For scalars of 32 or 64 bits, and for vectors of bytes.
    CountOnes,
    /// For scalars of 32 or 64 bits.
    LeadingZeros,
    /// Each lane of the second vector of bytes, which is under 16, picks among the 16 of the first around it.
    LookUp,
    /// For floats.
    Neg,
    /// For floats and vectors.
    Abs,
    Sqrt,
    Round(Rounding),
    Fma {
        negate_product: bool,
        negate_addend: bool,
    },
    Compare(CompareOp),
    /// A vector's mask has lanes as wide as its own.
    Select,
    /// Between integers, between floats, or between a float and an integer of 32 or 64 bits, as Rust's `as`.
    Convert,
    /// From a float to an `I32` or `I64`. A NaN, or what is out of range, gives the least integer.
    TruncateOrLeast,
    /// The same bits. A vector may change its size.
    Reinterpret,
    Splat,
    /// Picks bytes of two vectors by an entry of `Program::bytes`.
    Shuffle(u32),
    Extract(u8),
    /// Replaces a lane other than the first, in a vector of at most 16 bytes.
    Insert(u8),
    Concat,
    /// The address of an entry of `Program::stack_slots`, aligned to 64.
    Stack(u32),
}

/// In a shuffle's picks, the first byte of the second operand.
pub(super) const SECOND: u8 = 64;
/// In a shuffle's picks, a byte that does not matter.
pub(super) const ANY: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Rounding {
    Nearest,
    Down,
    Up,
    TowardZero,
}

/// Up to three operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Operands([Reg; 3], u8);

impl Operands {
    fn new(regs: &[Reg]) -> Operands {
        let mut operands = Operands([Reg(0); 3], regs.len() as u8);
        operands.0[..regs.len()].copy_from_slice(regs);
        operands
    }
}

impl std::ops::Deref for Operands {
    type Target = [Reg];

    fn deref(&self) -> &[Reg] {
        &self.0[..usize::from(self.1)]
    }
}

/// Where a value comes from. Constants have no node: a generator makes them where it likes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Def {
    /// `Value::bits` in every lane.
    Constant(u64),
    /// An entry of `Program::bytes`: a vector's bytes, or a mask register's bits.
    Bytes(u32),
    Op(Op, Operands),
    /// A parameter, or the result of a load, a call or control flow.
    Opaque,
}

/// `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub base: Reg,
    pub index: Option<(Reg, u8)>,
    pub offset: i32,
}

impl Address {
    fn word(base: Reg, word: usize) -> Address {
        Address { base, index: None, offset: 8 * word as i32 }
    }

    fn regs(&self) -> impl Iterator<Item = Reg> {
        std::iter::once(self.base).chain(self.index.map(|(index, _)| index))
    }
}

pub(super) type Regs = SmallVec<[Reg; 4]>;

/// A step of a unit.
#[derive(Debug)]
pub(super) enum Node {
    /// Computes a value from its `Def::Op`.
    Pure(Reg),
    Load {
        to: Reg,
        address: Address,
        mask: Option<Reg>,
        volatile: bool,
    },
    Store {
        address: Address,
        value: Reg,
        mask: Option<Reg>,
    },
    Prefetch(Address),
    If(Box<If>),
    Loop(Box<Loop>),
    Call(Box<Call>),
    /// Returns `status` if `condition` holds.
    Fail {
        condition: Reg,
        status: u32,
    },
    Return,
    /// Starts the nodes that may jump to a label. Nothing after the label reads their values.
    Open(usize),
    /// Goes to an entry of `Program::labels` with its values.
    Jump {
        label: usize,
        values: Regs,
    },
    /// Reached only by jumps.
    Label(usize),
    /// A unit that is still in its caller's body. None is left in a finished program.
    Inline(Box<outline::Inline>),
}

#[derive(Debug)]
pub(super) struct If {
    pub condition: Reg,
    pub arms: [Vec<Node>; 2],
    pub merged: Vec<Merged>,
    /// Whether the second arm hardly ever runs.
    pub is_lopsided: bool,
}

/// A value that depends on which arm ran.
#[derive(Clone, Copy, Debug)]
pub(super) struct Merged {
    pub result: Reg,
    pub from: [Reg; 2],
}

#[derive(Debug)]
pub(super) struct Loop {
    pub control: Control,
    pub carried: Vec<Carried>,
    pub body: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Control {
    /// `for (counter = start; counter < end; counter += step)`.
    Counted { counter: Reg, start: Reg, end: Reg, step: i64, may_be_empty: bool },
    /// The body runs once, and again as long as this holds at its end.
    While(Reg),
}

impl Control {
    fn uses(self) -> Regs {
        match self {
            Control::Counted { start, end, .. } => [start, end][..].into(),
            Control::While(again) => [again][..].into(),
        }
    }
}

/// A value that goes from one iteration to the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Carried {
    pub initial: Reg,
    pub current: Reg,
    pub next: Reg,
    pub result: Reg,
}

#[derive(Debug)]
pub(super) struct Call {
    pub target: CallTarget,
    pub arguments: Regs,
    pub result: Option<Reg>,
    pub kind: CallKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CallKind {
    /// It may be dropped when its result is not used.
    Pure,
    Effect,
    /// Its result is a status, which the caller returns at once unless it is 0.
    Fallible,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum CallTarget {
    /// The address of a unit.
    Unit(Reg),
    /// The address of a function with the units' calling convention.
    Pointer(Reg),
    /// The address of a host's function, with the platform's. On x86-64 Windows the two differ.
    Host(Reg),
}

impl Node {
    /// Calls `f` on each value that this node itself reads, even after its bodies.
    pub fn for_each_use(&self, program: &Program, mut f: impl FnMut(Reg)) {
        match self {
            Node::Pure(reg) => program.operands(*reg).iter().copied().for_each(f),
            Node::Load { address, mask, .. } => address.regs().chain(*mask).for_each(f),
            Node::Store { address, value, mask } => {
                address.regs().chain([*value]).chain(*mask).for_each(f)
            }
            Node::Prefetch(address) => address.regs().for_each(f),
            Node::If(branch) => {
                f(branch.condition);
                branch.merged.iter().flat_map(|m| m.from).for_each(f);
            }
            Node::Loop(counted) => {
                let carried = counted.carried.iter().flat_map(|c| [c.initial, c.next]);
                carried.chain(counted.control.uses()).for_each(f);
            }
            Node::Call(call) => {
                let (CallTarget::Unit(target)
                | CallTarget::Pointer(target)
                | CallTarget::Host(target)) = call.target;
                f(target);
                call.arguments.iter().copied().for_each(f);
            }
            Node::Fail { condition, .. } => f(*condition),
            Node::Jump { values, .. } => values.iter().copied().for_each(f),
            Node::Return | Node::Open(_) | Node::Label(_) | Node::Inline(_) => {}
        }
    }

    pub fn bodies(&self) -> &[Vec<Node>] {
        match self {
            Node::If(branch) => &branch.arms,
            Node::Loop(counted) => std::slice::from_ref(&counted.body),
            Node::Inline(inline) => &inline.bodies,
            _ => &[],
        }
    }

    fn bodies_mut(&mut self) -> &mut [Vec<Node>] {
        match self {
            Node::If(branch) => &mut branch.arms,
            Node::Loop(counted) => std::slice::from_mut(&mut counted.body),
            Node::Inline(inline) => &mut inline.bodies,
            _ => &mut [],
        }
    }
}

/// Calls `f` on each node, then on those inside it.
pub(super) fn visit<'a>(nodes: &'a [Node], f: &mut impl FnMut(&'a Node)) {
    for node in nodes {
        f(node);
        node.bodies().iter().for_each(|body| visit(body, f));
    }
}

/// What turns a unit into machine code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Generator {
    #[default]
    Cranelift,
    /// polylift's own emitter.
    X86,
}

/// One machine function, with the signature of `runtime::Entry`.
#[derive(Debug, Default)]
pub(super) struct Unit {
    pub generator: Generator,
    /// The frame, the seat, and the first and the end of a range of iterations.
    pub parameters: [Reg; 4],
    pub body: Vec<Node>,
}

/// Something outside the code, whose address is in a table, so that the code holds no address.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) enum Import {
    Routine(Routine),
    Unit(u32),
    /// The elements of a constant array.
    Table(Box<[u64]>),
    #[serde(skip)]
    Site(Box<CallSite>),
}

/// A function that generated code calls.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) enum Routine {
    Obtain,
    Reserve,
    Launch,
    Fill,
    Copy,
    CallHost,
    BytesAfter,
    SpeculationBarrier,
    Math(MathFn, Type),
}

/// A call to the host.
pub(super) struct CallSite {
    pub callee: Callee,
    /// Each argument's type, and whether it is an array.
    pub arguments: Vec<(Type, bool)>,
    pub span: Span,
}

/// A function, ready for the generators.
#[derive(Default)]
pub(super) struct Program {
    values: Vec<(Ty, Def)>,
    /// The main unit is the first.
    pub units: Vec<Unit>,
    pub bytes: Vec<Box<[u8]>>,
    /// The size in bytes of each. A slot belongs to the unit that takes its address.
    pub stack_slots: Vec<usize>,
    /// The values that each label receives.
    pub labels: Vec<Regs>,
    pub imports: Vec<Import>,
    /// What each status means, from 1 on.
    pub faults: Vec<CallError>,
    pub events: Vec<Event>,
    /// How deeply local arrays on the heap nest.
    pub scratch_depths: usize,
    pub uses_threads: bool,
    /// What the generators may use.
    pub instruction_set: InstructionSet,
    pub permutes_bytes: bool,
    /// Whether the wide emitter must check its allocation of registers.
    pub is_checked: bool,
}

impl Program {
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn ty(&self, reg: Reg) -> Ty {
        self.values[reg.index()].0
    }

    pub fn def(&self, reg: Reg) -> Def {
        self.values[reg.index()].1
    }

    /// The bits of a scalar constant, or of each lane of a uniform one.
    pub fn constant(&self, reg: Reg) -> Option<u64> {
        match self.def(reg) {
            Def::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    fn is_constant(&self, reg: Reg) -> bool {
        matches!(self.def(reg), Def::Constant(_) | Def::Bytes(_))
    }

    fn operands(&self, reg: Reg) -> &[Reg] {
        match &self.values[reg.index()].1 {
            Def::Op(_, operands) => operands,
            _ => &[],
        }
    }

    /// The bytes of a constant, padded with zeros to a whole register of 64.
    pub fn constant_bytes(&self, reg: Reg) -> Option<[u8; 64]> {
        let (ty, mut bytes) = (self.ty(reg), [0; 64]);
        match self.def(reg) {
            Def::Constant(bits) if ty.is_vector() && ty.element == Type::Bool => {
                bytes[..8].copy_from_slice(&bits.wrapping_neg().to_le_bytes());
            }
            Def::Constant(bits) => {
                let size = ty.element.bytes();
                for lane in bytes[..ty.bytes().max(16)].chunks_mut(size) {
                    lane.copy_from_slice(&bits.to_le_bytes()[..size]);
                }
            }
            Def::Bytes(entry) => {
                let given = &self.bytes[entry as usize];
                bytes[..given.len()].copy_from_slice(given);
            }
            _ => return None,
        }
        Some(bytes)
    }
}
