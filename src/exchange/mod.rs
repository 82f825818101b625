//! Other tools' formats, in and out.

pub(crate) mod jscop;
