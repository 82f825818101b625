//! Dependences, dataflow and the legality checker.

pub(crate) mod legality;
