//! Exact integers, and rows and matrices of them.

mod gcd;
mod int;
mod matrix;
pub(super) mod row;

pub use int::Int;
pub(super) use matrix::Matrix;
