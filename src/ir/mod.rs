//! The loop IR: what front ends make, the optimiser rewrites and back ends compile.
//!
//! A [`Function`] comes from a [front end](crate::frontend) or from the [builder](build). It can be
//! printed, and run by the reference interpreter with the same [`Argument`]s as a compiled kernel.
//!
//! ```
//! use polylift::ir::{CallError, Type};
//! use polylift::{args, frontend::c};
//!
//! let function = c::parse("int at(const int *a, int i) { return a[i]; }", None)?;
//! assert_eq!(function.signature().returns(), Some(Type::I32));
//! assert_eq!(function.interpret(args![&[5, 7], 1])?.value(), Some(7.into()));
//! assert!(matches!(function.interpret(args![&[5, 7], 2]), Err(CallError::OutOfBounds { .. })));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod analysis;
mod bits;
mod buffer;
pub mod build;
mod call;
pub(crate) mod cost;
#[cfg(feature = "gpu")]
pub(crate) mod device;
pub(crate) mod eval;
mod expr;
mod extremum;
mod function;
mod host;
mod index;
mod interface;
mod interpret;
mod layout;
mod machine;
mod math;
mod plan;
mod pointees;
mod print;
mod remark;
mod signature;
mod stmt;
#[cfg(test)]
mod tests;
mod types;
mod update;
mod verify;

pub use buffer::{Buffer, Element};
pub use call::{Argument, CallError, Outcome};
pub(crate) use expr::{
    Access, BinaryOp, CompareOp, Expr, ExprKind, Lanes, Overflow, PackedOp, UnaryOp,
};
pub(crate) use function::{
    ArrayDecl, ArrayId, Callee, CalleeId, Formal, Label, Storage, VarId, typed_index,
};
pub use function::{Effect, Function};
pub(crate) use host::Host;
pub use host::HostCall;
pub(crate) use interface::{
    Declared, External, Global, InProcess, Interface, Linkage, Prototype, Role,
};
pub use layout::{Layout, Member};
pub use machine::FloatMode;
pub(crate) use machine::Machine;
#[cfg(feature = "jit")]
pub(crate) use machine::{Capabilities, InstructionSet};
pub(crate) use math::MathFn;
#[cfg(feature = "jit")]
pub(crate) use math::{is_signalling, quiet_nan_bits};
pub(crate) use plan::{Facts, Offsets, Operands, Partial, Plan, Reduction};
pub use pointees::Pointees;
#[cfg(feature = "jit")]
pub(crate) use pointees::{Block, bytes_after};
pub use remark::{Remark, RemarkKind};
#[cfg(feature = "jit")]
pub(crate) use signature::RawArguments;
pub use signature::{Parameter, RawArgument, Signature};
pub(crate) use stmt::{CallArgument, Event, For, ScratchBlock, Stmt, StmtKind};
pub use types::{Span, Type, Value};
pub(crate) use update::{Fold, Update};
pub(crate) use verify::verify_rewritten;
pub use verify::{VerifyError, verify};
