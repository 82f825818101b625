//! Why a transformation or an import is refused.

use std::fmt::Display;

use super::Witness;
use crate::presburger;

/// A refused transformation or import. The model is as it was before.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The function has no loops that fit the polyhedral model, for the reason given.
    #[error("there are no loops to transform: {0}")]
    NoRegion(String),
    /// The request is malformed, or does not fit the program.
    #[error("{place}: {cause}")]
    #[non_exhaustive]
    Invalid {
        /// The statement, array or key at fault.
        place: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The result would differ from the original's.
    #[error("the transformation is illegal: {0}")]
    Illegal(Box<Witness>),
    /// The check could not be finished, as when its budget runs out.
    #[error("the transformation could not be checked: {0}")]
    Unchecked(#[from] presburger::Error),
}

impl Error {
    pub(crate) fn invalid(place: impl Display, cause: impl Display) -> Error {
        Error::Invalid { place: place.to_string(), cause: cause.to_string() }
    }

    /// The checker's verdict as a result.
    pub(crate) fn unless_legal(verdict: Option<Witness>) -> Result<(), Error> {
        verdict.map_or(Ok(()), |witness| Err(Error::Illegal(Box::new(witness))))
    }
}
