//! The loop IR: what front ends make, the optimiser rewrites and back ends compile.

mod buffer;
pub mod build;
mod call;
#[cfg(feature = "gpu")]
pub(crate) mod device;
pub(crate) mod eval;
mod expr;
mod function;
mod host;
mod index;
mod interpret;
mod machine;
mod math;
mod print;
mod remark;
mod stmt;
#[cfg(test)]
mod tests;
mod types;
mod verify;

pub use buffer::{Buffer, Element};
pub(crate) use call::RawArgument;
pub use call::{Argument, CallError, Outcome, Parameter, Signature};
pub use expr::Expr;
pub(crate) use expr::{Access, BinaryOp, CompareOp, ExprKind, Lanes, Overflow, UnaryOp};
pub(crate) use function::{ArrayDecl, ArrayId, Callee, CalleeId, Formal, Label, Storage, VarId};
pub use function::{Effect, Function};
pub(crate) use host::Host;
pub use host::HostCall;
pub use machine::FloatMode;
pub(crate) use machine::Machine;
pub(crate) use math::MathFn;
pub use remark::{Remark, RemarkKind};
pub(crate) use stmt::{CallArgument, Event, For, Plan, Stmt, StmtKind, Threads};
pub use types::{Span, Type, Value};
pub use verify::{VerifyError, verify};
