//! The reference interpreter.
//!
//! A function is first turned into closures, one a node, which pass values as `Value::bits`. A
//! vector expression is a scalar closure that is run once for each lane. Every plan runs in order,
//! and `races` reports a threaded loop for which the order would matter.
//!
//! An expression that traps records the trap and gives zero; a statement looks for one before it
//! changes memory. Every access is tested, so even a wrong optimisation stays inside its arrays.

mod exprs;
mod races;
mod stmts;
#[cfg(test)]
mod tests;
#[cfg(all(test, feature = "gpu"))]
mod workgroup;

#[cfg(all(test, feature = "gpu"))]
pub(super) use workgroup::Workgroup;

use super::{
    Argument, ArrayId, Buffer, CallError, Event, Formal, Function, Label, Outcome, RawArgument,
    Span, Storage, Value, verify,
};

type Eval<'f> = Box<dyn Fn(&mut State) -> u64 + 'f>;
type Run<'f> = Box<dyn Fn(&mut State) -> Flow + 'f>;

#[derive(Clone, Copy)]
enum Flow {
    Next,
    Exit(Label),
    /// A return or a trap.
    Stop,
}

#[derive(Clone, Copy, Default)]
struct Memory {
    address: usize,
    length: u64,
    /// How many teams were running when it was made. It is private to a member of each of those.
    first_team: usize,
}

impl Memory {
    fn of(array: &RawArgument) -> Memory {
        Memory { address: array.bits as usize, length: array.length, first_team: 0 }
    }
}

struct State {
    /// One for each lane of each variable.
    slots: Box<[u64]>,
    arrays: Box<[Memory]>,
    /// The bytes that a `Reserve` has set aside for each array.
    reserved: rustc_hash::FxHashMap<super::ArrayId, u64>,
    /// The lane being computed.
    lane: usize,
    trap: Option<CallError>,
    returned: u64,
    events: Vec<Event>,
    races: races::Races,
}

impl State {
    fn new(slots: usize, arrays: usize) -> State {
        State {
            slots: vec![0; slots].into(),
            arrays: vec![Memory::default(); arrays].into(),
            reserved: Default::default(),
            lane: 0,
            trap: None,
            returned: 0,
            events: Vec::new(),
            races: races::Races::default(),
        }
    }

    fn fail(&mut self, error: CallError) -> Flow {
        self.trap.get_or_insert(error);
        Flow::Stop
    }

    #[inline(always)]
    fn trapped(&self) -> bool {
        self.trap.is_some()
    }
}

/// Makes the closures for one statement's own expressions.
#[derive(Clone, Copy)]
struct Translator<'f> {
    function: &'f Function,
    /// The first slot of each variable.
    slots: &'f [usize],
    /// For each variable, whether the iterations of some threaded loop have their own.
    private: &'f [bool],
    /// For each array, whether some statement may store to it.
    written: &'f [bool],
    /// Whether the statement may run beside others.
    in_team: bool,
    span: Span,
}

impl Translator<'_> {
    /// The elements of `array`'s type from `address` to the end of the memory there.
    fn reached(&self, s: &State, array: ArrayId, address: u64) -> Memory {
        let (interface, is_written) = (&self.function.interface, self.written[array.index()]);
        let size = |array| self.function.array(array).element.bytes() as u64;
        let own =
            interface.reachable.iter().filter(|own| *own.1 || !is_written).map(|(&other, _)| {
                let memory = s.arrays[other.index()];
                (memory.length * size(other))
                    .saturating_sub(address.wrapping_sub(memory.address as u64))
            });
        let lent = interface.pointees.map(|list| {
            let Memory { address: blocks, length, .. } = s.arrays[list.index()];
            let blocks = std::ptr::with_exposed_provenance(blocks);
            // SAFETY: the signature's check lets only `Pointees` or null be this argument.
            unsafe {
                super::pointees::bytes_after(blocks, length as usize, address, is_written.into())
            }
        });
        let bytes = own.chain(lent).max().unwrap_or(0);
        Memory { address: address as usize, length: bytes / size(array), first_team: 0 }
    }

    fn out_of_bounds(&self, array: ArrayId, checked: bool, offset: u64) -> CallError {
        let (array, span) = (self.function.array(array).name.clone(), self.span);
        if checked {
            return CallError::OutOfBounds { array, span };
        }
        let problem = format!(
            "an unchecked access to `{array}` at offset {} is out of bounds",
            offset as i64
        );
        CallError::Malformed { problem, span }
    }
}

impl Function {
    /// Runs the function slowly, as written. Compiled code must give the same results and errors.
    ///
    /// In an optimised function, a race between the iterations of a threaded loop is a
    /// [`CallError::Malformed`].
    pub fn interpret<'a>(
        &self,
        arguments: impl IntoIterator<Item = Argument<'a>>,
    ) -> Result<Outcome, CallError> {
        verify(self).map_err(|error| CallError::Malformed {
            problem: error.message().to_owned(),
            span: error.span(),
        })?;
        let arguments = self.signature().check(arguments)?;
        // SAFETY: the function is verified, and the arguments are checked.
        unsafe { self.interpret_unchecked(&arguments) }
    }

    /// # Safety
    /// The function is valid, and may do with each array argument all that its body does.
    pub(super) unsafe fn interpret_unchecked(
        &self,
        arguments: &[RawArgument],
    ) -> Result<Outcome, CallError> {
        let mut slots = vec![0];
        for var in &self.vars {
            slots.push(slots[slots.len() - 1] + usize::from(var.lanes));
        }
        let mut state = State::new(slots[self.vars.len()], self.arrays.len());
        for (formal, raw) in self.arguments.iter().zip(arguments) {
            match formal {
                Formal::Scalar(var) => state.slots[slots[var.index()]] = raw.bits,
                Formal::Array(array) => state.arrays[array.index()] = Memory::of(raw),
            }
        }
        let mut tables = Vec::new();
        for (array, memory) in self.arrays.iter().zip(&mut state.arrays) {
            if let Storage::Constant(values) = &array.storage {
                let mut table = Buffer::zeroed(array.element, values.len()).ok_or_else(|| {
                    CallError::OutOfMemory { array: array.name.clone(), span: array.span }
                })?;
                for (index, value) in values.iter().enumerate() {
                    table.set(index, *value);
                }
                (memory.address, memory.length) = (table.address(), values.len() as u64);
                tables.push(table);
            }
        }
        let (private, span) = (&races::private_variables(self), Span::default());
        let translator = Translator {
            function: self,
            slots: &slots,
            private,
            written: &self.written_arrays(),
            in_team: false,
            span,
        };
        translator.body(&self.body)(&mut state);
        let value = self.returns.map(|ty| Value::from_bits(ty, state.returned));
        state.trap.map_or(Ok(Outcome::new(value, state.events)), Err)
    }
}
