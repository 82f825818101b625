//! Calls from a function's loops back into Rust.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::{CallError, Callee, Effect, InProcess, RawArgument, Span, Type, Value};

type HostFn = dyn Fn(&HostCall<'_>) -> Option<Value> + Send + Sync;

/// The Rust closure behind a callee.
///
/// A function with bare pointers calls machine code instead. A call's first argument is then the
/// address, the other scalars are passed on, and the arrays only say what the callee touches.
#[derive(Clone)]
pub(crate) struct Host(pub Arc<HostFn>);

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Host")
    }
}

/// The arguments of one call to the host, by position.
///
/// Arrays may overlap, so they are reached an element at a time. Each method gives `None` for an
/// argument of the wrong kind, an index past the end, or what the declared [`Effect`] forbids.
#[derive(Debug)]
pub struct HostCall<'a> {
    arguments: &'a [(Type, bool, RawArgument)],
    effect: Effect,
    /// Keeps it on one thread, since `set` takes a shared reference.
    _not_sync: std::marker::PhantomData<std::cell::Cell<()>>,
}

impl HostCall<'_> {
    /// A scalar argument.
    pub fn scalar(&self, position: usize) -> Option<Value> {
        let &(ty, is_array, raw) = self.arguments.get(position)?;
        (!is_array).then(|| Value::from_bits(ty, raw.bits))
    }

    /// How many elements an array argument has, from the element that was passed on.
    pub fn length(&self, position: usize) -> Option<usize> {
        let &(_, is_array, raw) = self.arguments.get(position)?;
        is_array.then_some(raw.length as usize)
    }

    /// An element of an array argument.
    pub fn get(&self, position: usize, index: usize) -> Option<Value> {
        let (ty, address) = self.element(position, index)?;
        // SAFETY: `invoke`'s caller promises that the array may be read.
        (self.effect != Effect::Pure).then(|| unsafe { Value::read(ty, address) })
    }

    /// Stores `value`, cast to the elements' type, in an array argument.
    pub fn set(&self, position: usize, index: usize, value: impl Into<Value>) -> Option<()> {
        let (ty, address) = self.element(position, index)?;
        // SAFETY: `invoke`'s caller promises that under this effect the array may be written.
        let write = || unsafe { value.into().cast(ty).write(address) };
        self.effect.writes().then(write)
    }

    fn element(&self, position: usize, index: usize) -> Option<(Type, usize)> {
        let &(ty, _, raw) = self.arguments.get(position)?;
        (index < self.length(position)?).then(|| (ty, raw.bits as usize + index * ty.bytes()))
    }
}

impl Effect {
    /// Whether the callee may write the arrays passed to it.
    pub(crate) fn writes(self) -> bool {
        matches!(self, Effect::WritesArguments | Effect::Anything)
    }
}

impl Callee {
    /// Whether it may write the arrays passed to it. A C function reaches memory by addresses.
    pub(crate) fn writes_arguments(&self) -> bool {
        self.effect.writes() && self.external.is_none()
    }

    #[cfg(feature = "jit")]
    pub(crate) fn fails_assertion(&self) -> bool {
        self.external.as_ref().is_some_and(|own| own.in_process == InProcess::FailsAssertion)
    }

    /// The error when a call of it fails.
    pub(crate) fn failure(&self, span: Span) -> CallError {
        let callee = self.name.clone();
        match self.external.as_ref().map(|external| external.in_process) {
            Some(InProcess::Missing) => CallError::NotSupplied { callee, span },
            Some(InProcess::FailsAssertion) => CallError::AssertionFailed { span },
            _ => CallError::HostFailed { callee, span },
        }
    }

    /// Calls the host with each argument's type, whether it is an array, and its bits.
    ///
    /// # Safety
    /// Each array may be read over its whole length, and written if the effect allows that.
    pub(crate) unsafe fn invoke(
        &self,
        arguments: &[(Type, bool, RawArgument)],
        span: Span,
    ) -> Result<u64, CallError> {
        let effect = match self.external.as_ref().map(|external| external.in_process) {
            None => self.effect,
            Some(InProcess::Supplied) => Effect::ReadsArguments,
            Some(_) => return Err(self.failure(span)),
        };
        let call = HostCall { arguments, effect, _not_sync: std::marker::PhantomData };
        // A panic must not unwind through generated code.
        let result = catch_unwind(AssertUnwindSafe(|| (self.host.0)(&call)));
        match (result, self.returns) {
            (Ok(Some(value)), Some(ty)) => Ok(value.cast(ty).bits()),
            (Ok(Some(_)), None) => Ok(0),
            _ => Err(self.failure(span)),
        }
    }
}
