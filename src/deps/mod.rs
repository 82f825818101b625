//! Dependences, dataflow and the legality checker.

pub(crate) mod legality;
//! Dependences: which instances must keep their order, and whether a new schedule keeps it.

pub(crate) mod cone;
pub(crate) mod graph;
pub(crate) mod memory;
