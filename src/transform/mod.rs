//! Schedules and layouts of your own, checked before they run.

pub(crate) mod copies;
mod error;

pub use crate::deps::legality::{ConflictKind, Fault, Instance, Location, Source, Witness};
pub use error::Error;
