//! Instructions, and a unit made of them, before its registers are allocated.

use super::forms::Form;

/// A virtual register; once allocated, the number of a real one.
pub type Register = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    General,
    Vector,
    Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Register(Register),
    Frame,
    /// The constants that follow the code.
    Pool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub base: Base,
    pub index: Option<(Register, u8)>,
    pub offset: i32,
}

impl Memory {
    pub fn at(base: Base, offset: i32) -> Memory {
        Memory { base, index: None, offset }
    }
}

/// What goes in the field `r/m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Memory(Memory),
    /// One element, in every lane.
    Broadcast(Memory),
}

/// How the allocator may rearrange operands, to save a copy or a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    None,
    /// `last` may change places with `tied`, or else with `first`.
    Commutes,
    /// `tied + first * last`.
    Fused,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub form: Form,
    /// The bytes of the general or vector registers that it works on.
    pub size: u8,
    pub result: Option<Register>,
    /// What the result's register must hold beforehand.
    pub tied: Option<Register>,
    pub first: Option<Register>,
    pub last: Option<Operand>,
    /// The vector that masks an AVX2 blend or store.
    pub selector: Option<Register>,
    /// An AVX-512 mask, and whether lanes that are off become zero.
    pub mask: Option<(Register, bool)>,
    pub immediate: i32,
    pub freedom: Freedom,
}

impl Instruction {
    pub fn new(form: Form, size: u8) -> Instruction {
        Instruction {
            form,
            size,
            result: None,
            tied: None,
            first: None,
            last: None,
            selector: None,
            mask: None,
            immediate: 0,
            freedom: Freedom::None,
        }
    }

    pub fn result(mut self, register: Register) -> Instruction {
        self.result = Some(register);
        self
    }

    pub fn tied(mut self, register: Register) -> Instruction {
        self.tied = Some(register);
        self
    }

    pub fn first(mut self, register: Register) -> Instruction {
        self.first = Some(register);
        self
    }

    pub fn last(mut self, operand: impl Into<Operand>) -> Instruction {
        self.last = Some(operand.into());
        self
    }

    pub fn selector(mut self, register: Register) -> Instruction {
        self.selector = Some(register);
        self
    }

    pub fn masked(mut self, mask: Register, zeroing: bool) -> Instruction {
        self.mask = Some((mask, zeroing));
        self
    }

    pub fn immediate(mut self, value: i32) -> Instruction {
        self.immediate = value;
        self
    }

    pub fn freedom(mut self, freedom: Freedom) -> Instruction {
        self.freedom = freedom;
        self
    }

    /// Calls `f` on each register that it reads.
    pub fn for_each_use(&mut self, mut f: impl FnMut(&mut Register)) {
        if let Some(tied) = &mut self.tied {
            f(tied);
        }
        if let Some(first) = &mut self.first {
            f(first);
        }
        if let Some(selector) = &mut self.selector {
            f(selector);
        }
        if let Some((mask, _)) = &mut self.mask {
            f(mask);
        }
        match &mut self.last {
            Some(Operand::Register(register)) => f(register),
            Some(Operand::Memory(memory) | Operand::Broadcast(memory)) => {
                if let Base::Register(base) = &mut memory.base {
                    f(base);
                }
                if let Some((index, _)) = &mut memory.index {
                    f(index);
                }
            }
            None => {}
        }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Operand {
        Operand::Register(register)
    }
}

impl From<Memory> for Operand {
    fn from(memory: Memory) -> Operand {
        Operand::Memory(memory)
    }
}

/// A test of the flags, numbered as in `jcc`.
#[derive(Clone, Copy, Debug)]
pub struct Condition(pub u8);

impl Condition {
    pub const BELOW: Condition = Condition(0x2);
    pub const EQUAL: Condition = Condition(0x4);
    pub const ABOVE: Condition = Condition(0x7);
    pub const LESS: Condition = Condition(0xc);
    pub const GREATER: Condition = Condition(0xf);

    pub fn opposite(self) -> Condition {
        Condition(self.0 ^ 1)
    }
}

/// Where a value can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Register(Class, Register),
    Frame(i32),
    Pool(i32),
    Immediate(i32),
}

#[derive(Clone, Copy, Debug)]
pub struct Virtual {
    pub class: Class,
    pub bytes: u8,
    /// Where a constant is found; later also where a value is spilled.
    pub home: Option<Location>,
}

/// One step of a unit. Calls, loops, branches, blocks and jumps give their index.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    Plain(Instruction),
    /// `mul`, `div` or `idiv` of `first` by `last`; the result is `rdx` if `high`, else `rax`.
    Double {
        instruction: Instruction,
        high: bool,
    },
    /// Returns a status, always or if the flags meet a condition.
    Return(Option<Condition>, i32),
    Call(usize),
    Enter(usize),
    Repeat(usize),
    If(usize),
    Else(usize),
    Join(usize),
    Open(usize),
    Jump(usize),
    Land(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Carry {
    pub initial: Register,
    pub current: Register,
    pub next: Register,
    pub result: Register,
}

#[derive(Clone, Copy, Debug)]
pub enum Test {
    /// The first value carried is a counter, which must be less than `bound`.
    Counter { bound: Register, may_be_empty: bool },
    /// The body ends by setting the flags.
    Flags(Condition),
}

#[derive(Debug)]
pub struct Loop {
    /// The position of its `Repeat`.
    pub end: usize,
    pub carried: Vec<Carry>,
    pub test: Test,
    /// Whether its head is worth aligning.
    pub is_hot: bool,
}

/// A call of the function at an address, with the System V convention.
#[derive(Clone, Debug)]
pub struct Call {
    pub target: Register,
    pub arguments: Vec<Register>,
    pub result: Option<Register>,
    /// Whether a result other than 0 is returned at once.
    pub fallible: bool,
}

#[derive(Debug)]
pub struct Branch {
    pub condition: Condition,
    /// The positions of its `Else` and its `Join`.
    pub middle: usize,
    pub end: usize,
    /// A result, and its value after each arm.
    pub merged: Vec<(Register, [Register; 2])>,
}

/// Items that only jumps leave. Its results count as defined at its `Open`.
#[derive(Debug)]
pub struct Block {
    /// The position of its `Land`.
    pub end: usize,
    pub results: Vec<Register>,
}

#[derive(Debug)]
pub struct Jump {
    pub condition: Option<Condition>,
    pub block: usize,
    /// One for each of the block's results.
    pub values: Vec<Register>,
}

/// The start of the frame: two vectors' room for moves, then the caller's stack pointer.
pub const SPARE_SLOTS: [i32; 2] = [0, 64];
pub const SAVED_STACK_POINTER: i32 = 128;
pub const RESERVED_FRAME: usize = 192;

/// A unit as instructions. The first four virtual registers are its parameters.
#[derive(Debug, Default)]
pub struct Selected {
    pub avx512: bool,
    pub items: Vec<Item>,
    pub loops: Vec<Loop>,
    pub branches: Vec<Branch>,
    pub blocks: Vec<Block>,
    pub jumps: Vec<Jump>,
    pub calls: Vec<Call>,
    pub virtuals: Vec<Virtual>,
    /// It starts with a register's worth of zeros.
    pub pool: Vec<u8>,
    pub frame_bytes: usize,
}

impl Selected {
    /// Calls `f` on each register that an item reads, and tells whether it is only copied.
    pub fn for_each_use(&self, item: &Item, mut f: impl FnMut(Register, bool)) {
        match *item {
            Item::Plain(mut instruction) | Item::Double { mut instruction, .. } => {
                instruction.for_each_use(|register| f(*register, false));
            }
            Item::Enter(index) | Item::Repeat(index) => {
                let (counted, enters) = (&self.loops[index], matches!(item, Item::Enter(_)));
                for carry in &counted.carried {
                    f(if enters { carry.initial } else { carry.next }, true);
                }
                if let Test::Counter { bound, .. } = counted.test {
                    let home = self.virtuals[bound as usize].home;
                    f(bound, matches!(home, Some(Location::Immediate(_))));
                }
            }
            Item::Call(index) => {
                let call = &self.calls[index];
                call.arguments.iter().chain([&call.target]).for_each(|&register| f(register, true));
            }
            Item::Jump(index) => self.jumps[index].values.iter().for_each(|&value| f(value, true)),
            Item::If(_) | Item::Return(..) | Item::Open(_) | Item::Land(_) => {}
            Item::Else(index) | Item::Join(index) => {
                let arm = usize::from(matches!(item, Item::Join(_)));
                (self.branches[index].merged.iter()).for_each(|(_, from)| f(from[arm], true));
            }
        }
    }

    /// Calls `f` on each register that an item is the first to write.
    pub fn for_each_result(&self, item: &Item, f: impl FnMut(Register)) {
        match *item {
            Item::Plain(instruction) | Item::Double { instruction, .. } => {
                instruction.result.into_iter().for_each(f);
            }
            Item::Enter(index) => self.loops[index].carried.iter().map(|c| c.current).for_each(f),
            Item::Repeat(index) => self.loops[index].carried.iter().map(|c| c.result).for_each(f),
            Item::Else(index) => self.branches[index].merged.iter().map(|m| m.0).for_each(f),
            Item::Call(index) => self.calls[index].result.into_iter().for_each(f),
            Item::Open(index) => self.blocks[index].results.iter().copied().for_each(f),
            Item::If(_) | Item::Join(_) | Item::Return(..) | Item::Jump(_) | Item::Land(_) => {}
        }
    }
}
