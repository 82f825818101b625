//! Machine code behind a safe call.

use super::pipeline::Pipeline;
use super::{Error, ErrorKind, Options, Report};
use crate::backend::cpu;
use crate::ir::{Argument, CallError, Function, Outcome, RawArgument, Signature};

/// A function as machine code for this processor.
///
/// Several threads may call it at once. Dropping it frees the code.
#[derive(Debug)]
pub struct Kernel {
    pub(super) code: cpu::Code,
    pub(super) report: Report,
}

/// Optimises a function and makes machine code of it.
///
/// A loop that cannot be optimised is no error: it compiles as written, and
/// [`Kernel::report`] says why. The [crate's documentation](crate) has an example.
pub fn compile(function: &Function, options: &Options) -> Result<Kernel, Error> {
    let (code, report) = Pipeline::run(function, options, |pipeline| {
        pipeline.optimize()?;
        let (function, machine) = (&pipeline.function, &pipeline.machine);
        let generate = |_: &mut Report| cpu::compile(function, machine, options.verify);
        Ok(pipeline.report.time("machine code", generate)?)
    })?;
    Ok(Kernel { code, report })
}

impl Kernel {
    /// Runs the function. [`args!`](crate::args) makes the arguments from numbers and slices.
    ///
    /// Arguments of the wrong type or length are refused before anything runs. An access out of
    /// bounds or an integer division by zero ends the call with an error, and leaves unspecified the
    /// arrays that the function writes. Below `Effort::Full` they are as the source would leave them.
    #[inline]
    pub fn call<'a>(
        &self,
        arguments: impl IntoIterator<Item = Argument<'a>>,
    ) -> Result<Outcome, CallError> {
        self.code.call(arguments)
    }

    /// Runs the function without checking its arguments.
    ///
    /// ```
    /// use polylift::{Options, frontend::c, ir::RawArgument};
    ///
    /// let source = "void twice(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] *= 2; }";
    /// let kernel = polylift::compile(&c::parse(source, None)?, &Options::new())?;
    /// let mut a = [1, 2, 3];
    /// // SAFETY: `n` is an `int`, and `a` has `n` of those, which may be written.
    /// unsafe { kernel.call_raw(&[RawArgument::scalar(3i32), RawArgument::array(a.as_mut_ptr(), 3)]) }?;
    /// assert_eq!(a, [2, 4, 6]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Safety
    /// There is one argument for each parameter, of exactly its type. Each array has no fewer elements
    /// than its extents ask for, and could be borrowed for the call: mutably, if it
    /// [is written](crate::ir::Parameter::is_written). Arrays may overlap each other.
    pub unsafe fn call_raw(&self, arguments: &[RawArgument]) -> Result<Outcome, CallError> {
        // SAFETY: the caller's promise.
        unsafe { self.code.run(arguments) }
    }

    /// What the function takes and returns.
    pub fn signature(&self) -> &Signature {
        &self.code.signature
    }

    /// What the compilation did.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl From<cpu::Error> for Error {
    fn from(error: cpu::Error) -> Error {
        let kind = match error {
            cpu::Error::Processor(_) | cpu::Error::Unlinkable(_) => ErrorKind::Unsupported,
            cpu::Error::Threads(_) | cpu::Error::Memory(_) => ErrorKind::Limit,
            _ => ErrorKind::Internal,
        };
        Error::new(kind, error)
    }
}
