//! Linear and integer programming over plain rows.

mod lattice;
mod program;
mod search;
mod solver;
mod stack;
mod tableau;

pub(super) use lattice::{Lattice, reduce_basis};
pub(crate) use program::IntegerProgram;
pub use solver::Extremum;
pub(super) use solver::Solver;
pub(crate) use stack::ConstraintStack;
pub(super) use tableau::{CONSTANT, DENOMINATOR, FIRST, Tableau};
