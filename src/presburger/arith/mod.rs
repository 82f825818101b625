//! Exact integers, and rows and matrices of them.

mod fraction;
mod gcd;
mod int;
mod matrix;
pub(super) mod row;

pub(super) use fraction::Fraction;
pub use int::Int;
pub(super) use matrix::Matrix;
