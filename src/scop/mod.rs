//! From loops to a polyhedral model, and back.
//!
//! `detect` finds regions. For each, `normalize`, `pointers` and `canonical` simplify a copy of the
//! statements, `walk` runs them symbolically, `layout` recovers the arrays' shapes, `check` turns all
//! that was assumed into run-time tests, and `assemble` builds the sets. `install` puts
//! the new code behind those tests.

mod assemble;
mod candidate;
mod canonical;
mod check;
mod detect;
mod install;
mod instantiate;
mod layout;
mod likely;
mod liveness;
mod model;
mod normalize;
mod pointers;
mod print;
mod reduction;
mod refusal;
mod rows;
mod scalarize;
mod scratch;
mod symbolic;
mod usage;
mod walk;
mod whole;
mod work;

pub(crate) use detect::{Aim, Settings, detect};
pub(crate) use install::{NewCode, Region, install};
pub(crate) use model::{
    AccessKind, Array, Home, LoopId, MemoryAccess, MemoryId, Origin, Reduction, Scop, SourceLoop,
    Statement, StmtId, View,
};
pub(crate) use scratch::{FREE_SCRATCH, Scratch};
