//! The verifier of device programs. Besides all that holds for any function:
//!
//! - The host function stores nothing.
//! - A kernel holds only `Assign`, `Store`, `If`, `For`, `While`, `Block`, `Exit` and `Barrier`. It
//!   has no checked access, and asks for no array's length or address.
//! - Each access has one subscript. Subscripts and bounds are constants, or `I32` cast to `I64`,
//!   and a counter is read only through a cast to `I32`.
//! - All invocations of a workgroup reach a barrier together: only `If` and `For` are around it,
//!   and what they test is the same for all.

use super::{Kernel, Program, Space};
use crate::ir::{Access, Expr, ExprKind, Plan, Stmt, StmtKind, Type, VarId, VerifyError, verify};

impl Program {
    pub fn verify(&self) -> Result<(), VerifyError> {
        verify(&self.host)?;
        let mut stores = None;
        for stmt in &self.host.body {
            stmt.visit(&mut |inner| {
                if let StmtKind::Store(..) | StmtKind::Fill { .. } | StmtKind::Copy { .. } =
                    inner.kind
                {
                    stores = Some(inner.span);
                }
            });
        }
        if let Some(span) = stores {
            return Err(VerifyError::new("the host function writes memory".into(), span));
        }
        self.kernels.iter().try_for_each(|kernel| {
            verify(&kernel.function)?;
            let uniform = kernel.scalars.iter().chain(&kernel.group_id).copied().collect();
            let mut verifier =
                Verifier { kernel, uniform, counters: Vec::new(), assigned: Vec::new() };
            verifier.body(&kernel.function.body, true)
        })
    }
}

struct Verifier<'k> {
    kernel: &'k Kernel,
    /// The variables that have one value in a whole workgroup.
    uniform: Vec<VarId>,
    counters: Vec<VarId>,
    assigned: Vec<VarId>,
}

fn is_narrow(index: &Expr) -> bool {
    match index.kind() {
        ExprKind::Const(_) => index.as_int().is_some_and(|value| i32::try_from(value).is_ok()),
        ExprKind::Cast(inner) => inner.ty() == Type::I32,
        _ => false,
    }
}

fn is_flat(access: &Access) -> bool {
    !access.checked && matches!(access.index.as_slice(), [only] if is_narrow(only))
}

impl Verifier<'_> {
    fn body(&mut self, body: &[Stmt], is_convergent: bool) -> Result<(), VerifyError> {
        for stmt in body {
            let mut is_uniform = is_convergent;
            stmt.for_each_expr(|e| is_uniform &= self.is_uniform(e));
            let fail = |problem: &str| Err(VerifyError::new(problem.into(), stmt.span));
            if !self.suits_device(stmt) {
                return fail("a kernel holds something that a device cannot run");
            }
            let defined = match &stmt.kind {
                StmtKind::Barrier if !is_convergent => return fail("a barrier may diverge"),
                StmtKind::Assign(var, _) => Some(*var),
                StmtKind::For(counted) => {
                    self.counters.push(counted.counter);
                    Some(counted.counter)
                }
                StmtKind::While(..) | StmtKind::Block(..) => {
                    is_uniform = false;
                    None
                }
                _ => None,
            };
            if let Some(var) = defined {
                self.uniform.retain(|other| *other != var);
                let is_reassigned = self.assigned.contains(&var);
                self.uniform.extend((is_uniform && !is_reassigned).then_some(var));
                self.assigned.extend(matches!(stmt.kind, StmtKind::Assign(..)).then_some(var));
            }
            stmt.bodies().try_for_each(|inner| self.body(inner, is_uniform))?;
        }
        Ok(())
    }

    fn is_uniform(&self, e: &Expr) -> bool {
        !e.any(&mut |node| match node.kind() {
            ExprKind::Var(var) => !self.uniform.contains(var),
            kind => matches!(kind, ExprKind::Load(_)),
        })
    }

    fn suits_device(&self, stmt: &Stmt) -> bool {
        use StmtKind::*;
        let mut suits = match &stmt.kind {
            Assign(..) | If(..) | While(..) | Block(..) | Exit(_) | Barrier => true,
            Store(to, _) => {
                let space = self.kernel.arrays[to.array.index()];
                is_flat(to) && !matches!(space, Space::Buffer { is_written: false, .. })
            }
            For(counted) => {
                counted.plan == Plan::InOrder
                    && is_narrow(&counted.start)
                    && is_narrow(&counted.end)
            }
            _ => false,
        };
        stmt.for_each_expr(|e| suits &= self.is_device_expr(e));
        suits
    }

    fn is_device_expr(&self, e: &Expr) -> bool {
        let mut suits = match e.kind() {
            ExprKind::Cast(a) if e.ty() == Type::I32 && matches!(a.kind(), ExprKind::Var(_)) => {
                return true;
            }
            ExprKind::Var(var) => !self.counters.contains(var),
            ExprKind::Load(from) => is_flat(from),
            ExprKind::Length(_) | ExprKind::Address(_) => false,
            _ => true,
        };
        e.for_each_operand(|operand| suits &= self.is_device_expr(operand));
        suits
    }
}
