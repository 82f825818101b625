//! Pluto's scheduler: from dependences to bands of loops that may be permuted and tiled.
//!
//! It works on one strongly connected component and one band at a time. The optimiser calls it
//! level by level, since which row goes outermost, and what is fused, depend on the machine.
//! [`whole`] makes those choices from the constraints alone.

mod band;
mod edges;
mod program;
mod row;
mod shift;
mod whole;

pub(crate) use band::{Problem, find_band};
pub(crate) use row::{Carries, Freedom, Linear, Row};
pub(crate) use shift::{mirror, shift_after};
pub(crate) use whole::schedule;
