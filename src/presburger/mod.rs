//! Exact integer sets and relations with parameters, in isl's notation and under isl's names.
//!
//! A [`Set`] or a [`Map`] lives in one [`Space`]; a [`UnionSet`] or a [`UnionMap`] spans several.
//! All are immutable, cheap to clone, and tied to no context. Each operation that can be costly
//! takes a [`Budget`], and ends with an error when that runs out.
//!
//! ```
//! use polylift::presburger::{Budget, Map};
//!
//! let budget = &Budget::default();
//! let writes: Map = "[n] -> { W[i] -> A[i mod 4] : 0 <= i < n }".parse()?;
//! let reads: Map = "[n] -> { R[j] -> A[j] : 0 <= j < 4 and n >= 4 }".parse()?;
//! let last_writer = reads.apply_range(&writes.reverse(), budget)?.lexmax(budget)?;
//!
//! let expected: Map =
//!     "[n] -> { R[j] -> W[n - 1 - (n - 1 - j) mod 4] : 0 <= j < 4 and n >= 4 }".parse()?;
//! assert!(last_writer.is_equal(&expected, budget)?);
//! # Ok::<(), polylift::presburger::Error>(())
//! ```

mod aff;
mod allowance;
mod arith;
mod boxes;
mod budget;
mod closure;
mod compose;
mod conjunction;
mod dimensions;
mod error;
mod flow;
mod function;
mod map;
mod nesting;
mod notation;
mod points;
mod relation;
mod set;
mod shared;
mod solve;
mod space;
#[cfg(test)]
mod tests;
mod union;
mod union_map;

pub use aff::{Aff, Constraint, Term};
pub(crate) use allowance::Allowance;
pub use arith::Int;
pub use boxes::{FixedBox, StrideInfo};
pub use budget::Budget;
pub(crate) use conjunction::{Conjunction, Probe, to_i64s};
pub use dimensions::DimType;
pub use error::{Error, Result};
pub(crate) use flow::dataflow_with_kills;
pub use flow::{Flow, dataflow};
pub use function::{
    PwAff, PwMultiAff, PwQPolynomial, QPolynomial, UnionPwMultiAff, UnionPwQPolynomial,
};
pub use map::Map;
pub use notation::Literal;
pub(crate) use notation::{excess_length, is_keyword};
pub use points::Point;
pub use set::Set;
pub use solve::Extremum;
pub(crate) use solve::{ConstraintStack, IntegerProgram};
pub use space::{Params, Space, Tuple};
pub use union_map::{UnionMap, UnionSet};
