//! Why a C file was refused.

use crate::ir::Span;

pub(super) type Result<T> = std::result::Result<T, Error>;

/// A refusal, with its cause and place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, Span, String, Option<String>)>);

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not valid C.
    Malformed,
    /// It is C, but outside the subset.
    Unsupported,
    /// It is past a limit on size or nesting.
    Limit,
    /// The function asked for is not there, or none was named and several are.
    NoFunction,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, span: Span, message: impl Into<String>) -> Error {
        Error(Box::new((kind, span, message.into(), None)))
    }

    pub(super) fn in_file(mut self, name: Option<&str>) -> Error {
        self.0.3 = name.map(String::from);
        self
    }

    /// The file that its span counts in, unless that is a text without a name.
    pub fn file(&self) -> Option<&str> {
        self.0.3.as_deref()
    }

    /// The kind of refusal.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// The place in the source text. Its line is 0 if the file as a whole is at fault.
    pub fn span(&self) -> Span {
        self.0.1
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.2
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.file().map_or(Ok(()), |name| write!(f, "{name}, "))?;
        match self.span().line() {
            0 => f.write_str(self.message()),
            line => write!(f, "line {line}, column {}: {}", self.span().column(), self.message()),
        }
    }
}

impl std::error::Error for Error {}

pub(super) fn malformed<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Error::new(ErrorKind::Malformed, span, message))
}

/// `what` names the construct, in the singular.
pub(super) fn unsupported<T>(span: Span, what: impl std::fmt::Display) -> Result<T> {
    Err(Error::new(ErrorKind::Unsupported, span, format!("{what} is not supported")))
}

pub(super) fn past_limit<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Error::new(ErrorKind::Limit, span, message))
}
