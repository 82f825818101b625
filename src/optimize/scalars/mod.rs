//! Getting temporaries out of the scheduler's way.
//!
//! A scalar that every iteration reuses chains all iterations together. Each of its lifetimes is
//! therefore forwarded into its one reader, moved into the array element where it ends up, or given
//! a subscript for each loop around it. `storage` takes those subscripts away again wherever the
//! final schedule allows.

mod accumulator;
mod expand;
mod forward;
mod lifetime;

pub(super) use expand::expand;
#[cfg(feature = "gpu")]
pub(super) use expand::expand_where;
pub(super) use forward::forward;
#[cfg(feature = "gpu")]
pub(super) use lifetime::touched;
