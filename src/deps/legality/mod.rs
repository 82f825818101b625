//! The legality checker.

mod witness;

pub(crate) use witness::small_point;
pub use witness::{ConflictKind, Fault, Instance, Location, Source, Witness};
