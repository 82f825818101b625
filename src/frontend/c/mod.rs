//! C source to loop IR. `docs/input.md` describes the subset.
//!
//! ```
//! let source = "double sum(int n, const double *x) {
//!     double s = 0;
//!     for (int i = 0; i < n; i++) s += x[i];
//!     return s;
//! }";
//! let function = polylift::frontend::c::parse(source, None)?;
//! let outcome = function.interpret(polylift::args![3, &[1.0, 2.0, 4.0]])?;
//! assert_eq!(outcome.value(), Some(7.0.into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod file;
mod lex;
mod literal;
mod lower;
mod preprocess;
mod prototype;
mod sources;
mod syntax;
mod unit;

pub use error::{Error, ErrorKind};

pub use file::File;
pub use sources::Place;

use crate::ir::Function;

/// Translates one function of a C file, with the helpers that it calls inlined.
///
/// Without a name it takes the only function that holds `#pragma scop`, or else the only one that
/// no other calls. Declarations that the function does not use are skipped, whatever they hold.
/// It reads no file, so only the built-in headers may be included; [`File`] can read the others.
///
/// # Errors
///
/// An [`Error`] names the construct and its place if the text is not C, is outside the subset or is
/// past a limit, and says so if there is no such function.
pub fn parse(source: &str, function: Option<&str>) -> Result<Function, Error> {
    File::alone(source).function(function)
}
