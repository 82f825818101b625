//! Other tools' formats, in and out.

pub(crate) mod isl_tree;
pub(crate) mod jscop;
