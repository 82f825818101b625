//! From a schedule tree to the loops that run its instances in order.
//!
//! Each disjunct of each statement is first written over its own times and projected once, from
//! the inside out (`project`). The tree is then walked from the outside in (`generate`). At each
//! member the pieces are put in order (`order`), cut where that is wanted (`separate`), and given
//! one loop over their hull (`bounds`). Whatever a piece needs and the code around it does not
//! yet ensure becomes a guard, as far out as all the pieces under it agree. So the heuristics
//! decide only how the code looks: any hull and any cut give the same trace.

mod ast;
mod bounds;
mod condition;
mod context;
mod emit;
mod generate;
mod listing;
mod order;
mod piece;
mod project;
mod region;
mod separate;
mod syntax;

pub(crate) use generate::MAX_PATH;
pub(crate) use listing::{Listing, Part};
pub(crate) use region::region;
pub use syntax::{AstExpr, AstNode, AstOp};

#[cfg(test)]
mod region_tests;
#[cfg(test)]
mod tests;
