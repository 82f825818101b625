//! Why a function could not be compiled.

use std::fmt;

use crate::frontend::c;
use crate::ir::Span;
use crate::transform::Witness;

/// Why a function could not be compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    span: Span,
    witness: Option<Box<Witness>>,
    /// The file that the span counts in, if the C front end named one.
    file: Option<Box<str>>,
}

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input or an option is wrong.
    Malformed,
    /// The input is valid, but past a limit of size or of work.
    Limit,
    /// The input is valid, but uses something that polylift does not offer.
    Unsupported,
    /// A schedule or a layout that the user gave would change the result.
    Illegal,
    /// The flag given to [`Options::cancel_on`](crate::Options::cancel_on) was set.
    Cancelled,
    /// A bug in polylift, found before it could give a wrong result.
    Internal,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Error {
        Error {
            kind,
            message: message.to_string(),
            span: Span::default(),
            witness: None,
            file: None,
        }
    }

    pub(crate) fn at(self, span: Span) -> Error {
        Error { span, ..self }
    }

    pub(super) fn with_witness(self, witness: Box<Witness>) -> Error {
        Error { witness: Some(witness), ..self }
    }

    /// For [`ErrorKind::Illegal`], a run of the program that would go wrong.
    pub fn witness(&self) -> Option<&Witness> {
        self.witness.as_deref()
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause in words, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The place in the source, if there is one.
    pub fn span(&self) -> Option<Span> {
        (self.span.line() > 0).then_some(self.span)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.iter().try_for_each(|name| write!(f, "{name}, "))?;
        if let Some(span) = self.span() {
            write!(f, "line {}: ", span.line())?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<c::Error> for Error {
    fn from(error: c::Error) -> Error {
        let kind = match error.kind() {
            c::ErrorKind::Limit => ErrorKind::Limit,
            c::ErrorKind::Unsupported => ErrorKind::Unsupported,
            _ => ErrorKind::Malformed,
        };
        Error {
            file: error.file().map(Box::from),
            ..Error::new(kind, error.message()).at(error.span())
        }
    }
}
