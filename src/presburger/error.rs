//! Why an operation on sets failed.

/// The result of an operation on sets.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation on sets failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The [`Budget`](super::Budget) ran out.
    #[error("the operation budget ran out")]
    BudgetExhausted,
    /// The budget's cancellation flag was set.
    #[error("the operation was cancelled")]
    Cancelled,
    /// A literal is malformed.
    #[error("column {column}: {message}")]
    Syntax {
        /// Where, in characters, counting from 1.
        column: usize,
        /// What is wrong there.
        message: String,
    },
    /// The operands do not live in the spaces that the operation needs.
    #[error("{0}")]
    SpaceMismatch(String),
    /// An optimum or an enumeration does not exist. The text names the dimension.
    #[error("{0}")]
    Unbounded(String),
    /// A relation that should be a function maps some input to several outputs.
    #[error("the relation is not single-valued")]
    NotSingleValued,
    /// An exact integer does not fit the machine integer that was asked for.
    #[error("an integer does not fit in 64 bits")]
    Overflow,
    /// A position is out of range, or a divisor is not positive.
    #[error("{0}")]
    InvalidArgument(String),
}
