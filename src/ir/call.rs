//! Passing Rust's values to a function, and what comes back.

use std::any::Any;
use std::marker::PhantomData;

use smallvec::SmallVec;

use super::{Buffer, Element, Event, Span, Type, Value};

/// Makes an array of [`Argument`](crate::ir::Argument)s from numbers, slices and vectors.
///
/// ```
/// let (x, mut y) = (vec![1.0; 8], vec![0.0; 8]);
/// let arguments = polylift::args![x.len(), 2.0, &x, &mut y];
/// assert_eq!(arguments.len(), 4);
/// ```
#[macro_export]
macro_rules! args {
    ($($argument:expr),* $(,)?) => { [$($crate::ir::Argument::from($argument)),*] };
}

/// One argument of a call: a number, a borrowed array, a part of another argument, or null.
///
/// A number may have any integer type for an integer, and either float type for a float, as long
/// as its value is kept exactly. Arrays are flat, in row-major order.
#[derive(Debug)]
pub struct Argument<'a>(pub(super) Passed<'a>, PhantomData<&'a mut ()>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Passed<'a> {
    Scalar(Value),
    Array(Memory),
    Null,
    Alias {
        position: usize,
        offset: usize,
    },
    /// The address and the length of the list in some `Pointees`.
    Pointees(usize, usize),
    /// An array that is not in the host's memory, and whether it is borrowed mutably.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only a GPU has such memory"))]
    Elsewhere(&'a (dyn Any + Send + Sync), bool),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Memory {
    pub ty: Type,
    pub address: usize,
    pub length: usize,
    pub mutable: bool,
}

impl Argument<'_> {
    /// The array passed at `position` in the same call, from `offset` elements on.
    ///
    /// This is how two arguments overlap.
    pub fn alias(position: usize, offset: usize) -> Self {
        Argument(Passed::Alias { position, offset }, PhantomData)
    }

    /// A null pointer, for which `None` also stands. Any access through it is out of bounds.
    ///
    /// It may be passed for a pointer, and for an array with extents that
    /// [is optional](super::Parameter::is_optional).
    pub fn null() -> Self {
        Argument(Passed::Null, PhantomData)
    }

    pub(super) fn pointees(address: usize, count: usize) -> Self {
        Argument(Passed::Pointees(address, count), PhantomData)
    }

    /// The caller vouches that the elements stay borrowed, or that nothing reads them.
    #[inline]
    pub(crate) fn array(ty: Type, address: usize, length: usize, mutable: bool) -> Self {
        let memory = Memory { ty, address, length, mutable };
        Argument(Passed::Array(memory), PhantomData)
    }
}

#[cfg(feature = "gpu")]
impl<'a> Argument<'a> {
    pub(crate) fn elsewhere(handle: &'a (dyn Any + Send + Sync), mutable: bool) -> Self {
        Argument(Passed::Elsewhere(handle, mutable), PhantomData)
    }

    /// What was given to `elsewhere`.
    pub(crate) fn handle<T: 'static>(&self) -> Option<(&'a T, bool)> {
        let Passed::Elsewhere(handle, mutable) = self.0 else { return None };
        Some(((handle as &dyn Any).downcast_ref()?, mutable))
    }

    pub(crate) fn reborrow(&mut self) -> Argument<'_> {
        Argument(self.0, PhantomData)
    }
}

impl From<Value> for Argument<'_> {
    #[inline]
    fn from(value: Value) -> Self {
        Argument(Passed::Scalar(value), PhantomData)
    }
}

impl<'a, T: Into<Argument<'a>>> From<Option<T>> for Argument<'a> {
    #[inline]
    fn from(array: Option<T>) -> Self {
        array.map_or(Argument::null(), T::into)
    }
}

macro_rules! scalar_arguments {
    ($($rust:ty),*) => {$(
        impl From<$rust> for Argument<'_> {
            #[inline]
            fn from(value: $rust) -> Self {
                Value::from(value).into()
            }
        }
    )*};
}

scalar_arguments!(bool, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64);

impl From<usize> for Argument<'_> {
    #[inline]
    fn from(value: usize) -> Self {
        (value as u64).into()
    }
}

impl From<isize> for Argument<'_> {
    #[inline]
    fn from(value: isize) -> Self {
        (value as i64).into()
    }
}

impl<'a, T: Element> From<&'a [T]> for Argument<'a> {
    #[inline]
    fn from(slice: &'a [T]) -> Self {
        Argument::array(T::TYPE, slice.as_ptr().expose_provenance(), slice.len(), false)
    }
}

impl<'a, T: Element> From<&'a mut [T]> for Argument<'a> {
    #[inline]
    fn from(slice: &'a mut [T]) -> Self {
        Argument::array(T::TYPE, slice.as_mut_ptr().expose_provenance(), slice.len(), true)
    }
}

impl<'a, T: Element> From<&'a Vec<T>> for Argument<'a> {
    #[inline]
    fn from(vector: &'a Vec<T>) -> Self {
        vector.as_slice().into()
    }
}

impl<'a, T: Element> From<&'a mut Vec<T>> for Argument<'a> {
    #[inline]
    fn from(vector: &'a mut Vec<T>) -> Self {
        vector.as_mut_slice().into()
    }
}

impl<'a, T: Element, const N: usize> From<&'a [T; N]> for Argument<'a> {
    #[inline]
    fn from(array: &'a [T; N]) -> Self {
        array.as_slice().into()
    }
}

impl<'a, T: Element, const N: usize> From<&'a mut [T; N]> for Argument<'a> {
    #[inline]
    fn from(array: &'a mut [T; N]) -> Self {
        array.as_mut_slice().into()
    }
}

impl<'a> From<&'a Buffer> for Argument<'a> {
    #[inline]
    fn from(buffer: &'a Buffer) -> Self {
        Argument::array(buffer.ty(), buffer.address(), buffer.len(), false)
    }
}

impl<'a> From<&'a mut Buffer> for Argument<'a> {
    #[inline]
    fn from(buffer: &'a mut Buffer) -> Self {
        Argument::array(buffer.ty(), buffer.address_mut(), buffer.len(), true)
    }
}

/// Why a call was refused, or stopped.
///
/// A refused call changes nothing. A stopped one leaves what it had written until then.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub enum CallError {
    /// Refused: too few or too many arguments.
    #[error("the function takes {expected} arguments, but {given} were given")]
    ArgumentCount {
        /// How many the function takes.
        expected: usize,
        /// How many the call gave.
        given: usize,
    },
    /// Refused: an argument has the wrong type or length, or is not mutable.
    #[error("argument `{name}` {problem}")]
    BadArgument {
        /// The parameter's name.
        name: String,
        /// What is wrong, in words.
        problem: String,
    },
    /// Refused: the GPU cannot run this call, and falling back to the CPU is switched off.
    #[error("the call cannot run on the GPU: {reason}")]
    NotOnDevice {
        /// Why not, in words.
        reason: String,
    },
    /// The GPU was lost, or had too little memory. The arrays are untouched.
    #[error("the call failed on the GPU: {problem}")]
    DeviceFailed {
        /// What went wrong, in words.
        problem: String,
    },
    /// An access lay outside its array.
    #[error("{}an access to `{array}` is out of bounds", place(span))]
    OutOfBounds {
        /// The array's name.
        array: String,
        /// The statement.
        span: Span,
    },
    /// An integer was divided by zero.
    #[error("{}an integer is divided by zero", place(span))]
    DivisionByZero {
        /// The statement.
        span: Span,
    },
    /// A local array could not be allocated.
    #[error("{}there is not enough memory for `{array}`", place(span))]
    OutOfMemory {
        /// The array's name.
        array: String,
        /// Its declaration.
        span: Span,
    },
    /// A function of the host gave `None` or panicked.
    #[error("{}the host's function `{callee}` failed", place(span))]
    HostFailed {
        /// The callee's name.
        callee: String,
        /// The call.
        span: Span,
    },
    /// A C function without a body was reached: see [`Function::supply`](super::Function::supply).
    #[error("{}`{callee}` has no body in this file, and was not supplied", place(span))]
    NotSupplied {
        /// The function's name.
        callee: String,
        /// The call.
        span: Span,
    },
    /// The condition of an `assert` was false.
    #[error("{}an assertion fails", place(span))]
    AssertionFailed {
        /// The statement.
        span: Span,
    },
    /// The interpreter found that the function breaks a rule of the IR: a bug in what made it.
    #[error("{}malformed function: {problem}", place(span))]
    Malformed {
        /// The rule that is broken.
        problem: String,
        /// The statement.
        span: Span,
    },
}

/// The start of a message about `span`.
pub(super) fn place(span: &Span) -> String {
    match span.line {
        0 => String::new(),
        line => format!("line {line}: "),
    }
}

impl CallError {
    /// Where the function stopped, unless the call was refused.
    pub fn span(&self) -> Option<Span> {
        match self {
            CallError::ArgumentCount { .. }
            | CallError::BadArgument { .. }
            | CallError::NotOnDevice { .. }
            | CallError::DeviceFailed { .. } => None,
            CallError::OutOfBounds { span, .. }
            | CallError::DivisionByZero { span }
            | CallError::OutOfMemory { span, .. }
            | CallError::HostFailed { span, .. }
            | CallError::NotSupplied { span, .. }
            | CallError::AssertionFailed { span }
            | CallError::Malformed { span, .. } => Some(*span),
        }
    }
}

/// What a finished call gives back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    value: Option<Value>,
    /// Each event once, in the order first seen.
    pub(crate) events: SmallVec<[Event; 4]>,
}

impl Outcome {
    pub(crate) fn new(value: Option<Value>, events: impl IntoIterator<Item = Event>) -> Outcome {
        Outcome { value, events: events.into_iter().collect() }
    }

    /// The usual outcome, which is quick to make.
    #[cfg(feature = "jit")]
    #[inline]
    pub(crate) fn without_fallback(value: Option<Value>, is_optimized: bool) -> Outcome {
        Outcome {
            value,
            events: SmallVec::from_buf_and_len([Event::Optimized; 4], is_optimized.into()),
        }
    }

    /// The returned value, if the function returns one.
    pub fn value(&self) -> Option<Value> {
        self.value
    }

    /// Whether any transformed code ran.
    pub fn optimized(&self) -> bool {
        self.events.contains(&Event::Optimized)
    }
}
