//! Functions that have an expression on each of some disjoint sets.

mod floors;
mod multi;
mod piecewise;
mod polynomial;
mod single;
mod union;

pub use multi::PwMultiAff;
pub use polynomial::{PwQPolynomial, QPolynomial, UnionPwQPolynomial};
pub use single::PwAff;
pub use union::UnionPwMultiAff;
